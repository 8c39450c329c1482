//! A walk through the benchmarks' level, compared with the software renderer's pictures.

#[path = "../../../benches/frames/level.rs"]
mod generated;

use basrelief::Effort;

use super::*;

#[test]
fn a_walk_through_the_level_matches() {
    let (mut shot, mut gpu, mut tessellator) =
        (generated::level(true), Offscreen::new(BUDGET).unwrap(), Tessellator::new().effort(Effort::Fast));
    let colors = ColorMap::open(format!("{}/data/bricks_color.jpg", env!("CARGO_MANIFEST_DIR"))).unwrap();
    shot.scene
        .set_material(shot.material, shot.scene.material(shot.material).unwrap().clone().color_map(colors))
        .unwrap();
    for step in 0..24 {
        let eye = shot.eye + shot.flight * f64::from(step) / 90.0;
        let view = View::look_at(eye, eye + shot.forward.with_x((f64::from(step) / 4.0).sin()), SIZE)
            .occlusion(true)
            .prefilter(true);
        let frame = tessellator.frame(&shot.scene, &view).unwrap();
        compare_frame(&mut gpu, &format!("level {step}"), &frame, Renderer::new());
    }
}
