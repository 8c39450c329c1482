//! A mountain reflected in water: one view is clipped at the surface, and another is its mirror image.
//!
//! `cargo run --release --example water` writes `water.png`.

use basrelief::geometry::Plane;
use basrelief::raster::{Background, Picture, Renderer};
use basrelief::{ColorMap, HeightMap, Material, Polygon, Scene, Tessellator, View};

const WATER: [u8; 4] = [30, 70, 96, 255];

fn main() -> basrelief::Result<()> {
    let (heights, colors) = (HeightMap::open("data/mountain_height.png")?, ColorMap::open("data/mountain_color.jpg")?);
    let (mut scene, ground) = (Scene::new(), Polygon::terrain(&heights, [1.0, 1.0]));
    let land = scene.add_material(Material::terrain(heights).color_map(colors).height_scale(190.0))?;
    scene.add_polygon(ground, land)?;

    // Both views share one cache.
    let mut tessellator = Tessellator::new();
    let mut draw = |view: View, background: Background| -> basrelief::Result<Picture> {
        let mut renderer = Renderer::new().sun([1.0, 0.5, 0.3]).shadows(true).background(background);
        let mut picture = Picture::new(1280, 720)?;
        renderer.draw(&tessellator.frame(&scene, &renderer.with_shadow_casters(view))?, &mut picture)?;
        Ok(picture)
    };
    let surface = Plane::through([0.0, 12.0, 0.0], [0.0, 1.0, 0.0])?;
    let view = View::look_at([1100.0, 40.0, 950.0], [520.0, 40.0, 450.0], [1280, 720]).fov_degrees(32.0);
    let above = draw(view.clone().clip_plane(surface), Background::default())?;
    let cover = draw(view.clone().clip_plane(surface), Background::Transparent)?;
    let mirrored = draw(view.reflected(surface).channel(1), Background::default())?;

    // The camera is level, so every pixel below the middle row that land does not cover is water.
    let mut pixels = above.pixels().to_vec();
    for index in (1280 * 360..1280 * 720).filter(|&index| cover.pixels()[index][3] == 0) {
        let reflection = mirrored.pixels()[index];
        pixels[index] = std::array::from_fn(|band| reflection[band].midpoint(WATER[band]));
    }
    ColorMap::from_rgba8(1280, 720, pixels.into_flattened())?.save_png("water.png")
}
