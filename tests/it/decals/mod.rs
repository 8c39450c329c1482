//! Decals, tested against a brute-force search of the frame's triangles.

mod cases;
mod oracle;
mod pictures;
mod refusals;
mod tracking;

use basrelief::glam::{DAffine3, DVec3};
use basrelief::*;

use crate::pipeline::world::*;

const IDENTITY: [[f64; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];

fn bricks() -> Material {
    Material::new(HeightMap::from_fn(32, 16, |x, y| f32::from(x > 3 && y > 3)).unwrap()).height_scale(0.06)
}

/// From the origin to (4, 2, 0), facing +Z.
fn wall(material: Material) -> Scene {
    let mut scene = Scene::new();
    let material = scene.add_material(material).unwrap();
    scene.add_polygon(Polygon::quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [8.0, 8.0]), material).unwrap();
    scene
}

fn before_the_wall() -> View {
    View::look_at([2.0, 1.0, 2.5], [2.0, 1.0, 0.0], SIZE)
}

fn on_the_wall(x: f64, y: f64, side: f64) -> Decal {
    Decal::new([x, y, 0.0], DVec3::Z, [side, side, 0.2])
}

fn transform_of(scene: &Scene, id: InstanceId) -> Option<DAffine3> {
    scene.instances().find(|it| it.0 == id).map(|it| DAffine3::from_cols_array_2d(&it.2))
}
