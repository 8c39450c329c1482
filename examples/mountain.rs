//! A mountain from one polygon. As the camera draws back, the same tolerance on screen takes fewer triangles.
//!
//! `cargo run --release --example mountain` writes `mountain.png`.

use basrelief::raster::{AntiAliasing, Picture, Renderer};
use basrelief::{ColorMap, HeightMap, Material, Polygon, Scene, Tessellator, View};

fn main() -> basrelief::Result<()> {
    let heights = HeightMap::open("data/mountain_height.png")?;
    let ground = Polygon::terrain(&heights, [1.0, 1.0]);
    let land = Material::terrain(heights).color_map(ColorMap::open("data/mountain_color.jpg")?).height_scale(190.0);
    let mut scene = Scene::new();
    let land = scene.add_material(land)?;
    scene.add_polygon(ground, land)?;

    let from = |z: f64| View::look_at([600.0, 130.0, z], [520.0, 80.0, 430.0], [1280, 720]).fov_degrees(35.0);
    let mut tessellator = Tessellator::new();
    for z in [1_000.0, 4_000.0, 16_000.0, 64_000.0] {
        let frame = tessellator.frame(&scene, &from(z))?;
        println!("from z = {z}: {} triangles, within {:.2} px", frame.triangle_count(), frame.error());
    }

    // From the ground, ridges hide most of it.
    let ground = scene.ground_at(450.0, 590.0).map_or(0.0, |hit| hit.position().y);
    for occlusion in [false, true] {
        let view =
            View::look_at([450.0, ground + 6.0, 590.0], [512.0, ground, 512.0], [1280, 720]).occlusion(occlusion);
        println!(
            "on foot, with occlusion {occlusion}: {} triangles",
            tessellator.frame(&scene, &view)?.triangle_count()
        );
    }

    let mut renderer = Renderer::new().sun([-1.0, 0.5, 0.5]).shadows(true).haze(4000.0).anti_aliasing(AntiAliasing::X4);
    let mut picture = Picture::new(1280, 720)?;
    renderer.draw(&tessellator.frame(&scene, &renderer.with_shadow_casters(from(1150.0)))?, &mut picture)?;
    picture.save_png("mountain.png")
}
