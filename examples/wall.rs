//! A brick wall from one polygon, and a protruding button that stays visible when the wall faces away from the camera.
//!
//! `cargo run --release --example wall` writes `wall.png` and `button.png`.

use basrelief::raster::{AntiAliasing, Picture, Renderer};
use basrelief::{ColorMap, HeightMap, Material, Polygon, Scene, Tessellator, View};

fn main() -> basrelief::Result<()> {
    let mut scene = Scene::new();
    let bricks = Material::new(HeightMap::open("data/bricks_height.png")?)
        .color_map(ColorMap::open("data/bricks_color.jpg")?)
        .height_scale(0.035);
    let bricks = scene.add_material(bricks)?;
    scene.add_polygon(Polygon::quad([0.0; 3], [3.6, 0.0, 0.0], [0.0, 1.8, 0.0], [4.0, 2.0]), bricks)?;

    let button = Material::new(HeightMap::open("data/button_height.png")?).height_scale(0.12).midlevel(0.0);
    let button = scene.add_material(button.tint([0.8, 0.55, 0.12, 1.0]))?;
    let plate =
        scene.add_polygon(Polygon::quad([3.6, 0.7, 0.0], [0.4, 0.0, 0.0], [0.0, 0.4, 0.0], [1.0; 2]), button)?;

    let mut tessellator = Tessellator::new();
    let mut renderer = Renderer::new().sun([1.0, 0.6, 0.5]).shadows(true).anti_aliasing(AntiAliasing::X4);
    let mut picture = Picture::new(1280, 720)?;

    // The wall faces +Z. The second camera is just behind its plane, and the third sees only back faces.
    for (eye, file) in
        [([4.7, 1.1, 0.8], Some("wall.png")), ([4.6, 0.95, -0.03], Some("button.png")), ([3.8, 0.9, -20.0], None)]
    {
        let view = View::look_at(eye, [3.5, 0.9, 0.0], [1280, 720]).fov_degrees(45.0).prefilter(true);
        let frame = tessellator.frame(&scene, &renderer.with_shadow_casters(view))?;
        let of_button = frame.pieces().filter(|piece| piece.is_in_view() && piece.polygon() == plate);
        let of_button: usize = of_button.map(|piece| piece.triangle_count()).sum();
        println!("from {eye:?}: {} triangles, {of_button} of them the button's", frame.triangle_count());
        if let Some(file) = file {
            renderer.draw(&frame, &mut picture)?;
            picture.save_png(file)?;
        }
    }
    Ok(())
}
