//! A round tower of 24 polygons: smooth normals on its side, a UV seam where the brick texture wraps, and a hard edge
//! to another material on top. It is drawn, and baked to a closed mesh.
//!
//! `cargo run --release --example curved` writes `curved.png` and `curved.glb`.

use basrelief::glam::{DVec3, Vec3Swizzles};
use basrelief::io::MeshWriter;
use basrelief::raster::{AntiAliasing, Picture, Renderer};
use basrelief::{Baker, ColorMap, HeightMap, Material, Polygon, Scene, Tessellator, View};

const SIDES: u32 = 22;

fn main() -> basrelief::Result<()> {
    let mut scene = Scene::new();
    let mut material = |name: &str, depth: f64| {
        let relief = Material::new(HeightMap::open(format!("data/{name}_height.png"))?).height_scale(depth);
        scene.add_material(relief.color_map(ColorMap::open(format!("data/{name}_color.jpg"))?).named(name))
    };
    let (bricks, rock) = (material("bricks", 0.035)?, material("rock", 0.08)?);

    // Polygons are joined where their corners are equal, so the last side reuses the first side's exact corners.
    let outward = |side: u32| DVec3::X.rotate_y(f64::from(side % SIDES) / f64::from(SIDES) * std::f64::consts::TAU);
    let rim = |side: u32, y: f64| outward(side) * 0.5 + DVec3::Y * y;
    for side in 0..SIDES {
        let corners = [(side, 0.0), (side + 1, 0.0), (side + 1, 0.6), (side, 0.6)];
        let polygon = Polygon::new(corners.map(|(side, y)| rim(side, y)))
            .normals(corners.map(|(side, _)| outward(side)))
            .uvs(corners.map(|(side, y)| [3.4 * f64::from(side) / f64::from(SIDES), -y / 0.9]));
        scene.add_polygon(polygon, bricks)?;
    }
    let top: Vec<DVec3> = (0..SIDES).map(|side| rim(side, 0.6)).collect();
    let bottom: Vec<DVec3> = (0..SIDES).rev().map(|side| rim(side, 0.0)).collect();
    for cap in [top, bottom] {
        scene.add_polygon(Polygon::new(cap.clone()).uvs(cap.iter().map(|corner| corner.xz())), rock)?;
    }

    let mut renderer = Renderer::new().sun([0.8, 0.6, 0.7]).shadows(true).anti_aliasing(AntiAliasing::X4);
    let view = View::look_at([1.8, 1.1, -0.2], [0.0, 0.27, 0.0], [1280, 720]).fov_degrees(32.0);
    let mut picture = Picture::new(1280, 720)?;
    renderer.draw(&Tessellator::new().frame(&scene, &renderer.with_shadow_casters(view))?, &mut picture)?;
    picture.save_png("curved.png")?;

    let baked = Baker::new().tolerance(0.002).bake(&scene)?;
    println!("baked to {} triangles, within {:.4} units", baked.triangle_count(), baked.error());
    MeshWriter::baked(&scene, [&baked]).save("curved.glb")
}
