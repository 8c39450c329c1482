//! Occlusion in a stream, among instances that move.

use basrelief::raster::Background;

use super::*;

fn at(x: f64, z: f64) -> [[f64; 3]; 4] {
    DAffine3::from_translation(DVec3::new(x, 0.0, z)).to_cols_array_2d()
}

/// A black sheet of this side around the origin, and a white slab with relief that is large enough for its own cut.
fn props(scene: &mut Scene, side: f64) -> [PrototypeId; 2] {
    let ripples = HeightMap::from_fn(32, 32, |x, y| ((x + y) % 5) as f32 / 5.0).unwrap();
    let black = scene.add_material(Material::plain().tint([0.0, 0.0, 0.0, 1.0])).unwrap();
    let white = scene.add_material(Material::new(ripples).height_scale(0.1)).unwrap();
    let sheet = Polygon::quad([-side / 2.0, -side / 2.0, 0.0], [side, 0.0, 0.0], [0.0, side, 0.0], [1.0; 2]);
    let slab = Polygon::quad([-1.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 0.0, -20.0], [1.0, 10.0]);
    [(sheet, black), (slab, white)].map(|it| scene.add_prototype(Prototype::new([it]).unwrap()).unwrap())
}

fn white_pixels(frame: &Frame) -> usize {
    let picture = drawn(&mut Renderer::new().ambient(1.0).background(Background::Solid([0; 3])), frame);
    picture.pixels().iter().filter(|pixel| pixel[0] > 128).count()
}

#[test]
fn what_a_move_uncovers_shows_in_that_very_frame() {
    for (door_moves, camera_speed) in [(false, 0.0), (true, 0.0), (false, 0.01), (true, 0.01)] {
        let mut scene = Scene::new();
        let ids = props(&mut scene, 4.0).map(|prototype| scene.add_instance(prototype, at(0.0, 0.0)).unwrap());
        let view = |step: u32| Eye::new([f64::from(step) * camera_speed, 0.0, 4.0], [0.0, 0.0, -90.0]).view();
        let (mut tessellator, mut all) = (HeldPool::default().stream(quick()), quick());
        scene.move_instance(ids[1], at(0.0, -0.5)).unwrap();
        for step in 0..90 {
            // The door stays shut for longer than a hidden piece is kept, and opens in a different phase of the
            // three-frame occluder cycle each time.
            let is_open = step % 31 == 28 || step == 89;
            let shift = if is_open { 3.0 } else { 0.0 };
            let (id, z) = if door_moves { (ids[0], 0.0) } else { (ids[1], -0.5) };
            scene.move_instance(id, at(shift, z)).unwrap();
            let frame = tessellator.frame(&scene, &view(step).occlusion(true)).unwrap();
            if is_open {
                let expected = white_pixels(&all.frame(&scene, &view(step)).unwrap());
                assert!(expected > 200 && white_pixels(&frame) > expected * 3 / 4, "{door_moves}, step {step}");
            } else if step == 27 {
                assert_eq!(frame.triangle_count(), 2, "the slab is hidden");
            }
        }
    }
}

#[test]
fn a_door_hides_nothing_while_it_moves_and_a_waiting_frame_has_it() {
    let mut scene = Scene::new();
    let [door, slab] = props(&mut scene, 40.0);
    let door = scene.add_instance(door, at(0.0, 0.0)).unwrap();
    scene.add_instance(slab, at(0.0, -0.5)).unwrap();
    let view = |step: u32| Eye::new([f64::from(step) * 0.01, 0.0, 4.0], [0.0, 0.0, -90.0]).view().occlusion(true);
    let mut tessellator = HeldPool::default().stream(quick());
    let mut triangles = |step: u32| {
        scene.move_instance(door, at(f64::from(step.min(9)) * 0.01, 0.0)).unwrap();
        let waiting = quick().frame(&scene, &view(step)).unwrap().triangle_count();
        [tessellator.frame(&scene, &view(step)).unwrap().triangle_count(), waiting]
    };
    let counts: Vec<[usize; 2]> = (0..50).map(&mut triangles).collect();
    assert!(counts[8][0] > 2 && counts[49][0] == 2 && counts.iter().all(|it| it[1] == 2), "{counts:?}");
}
