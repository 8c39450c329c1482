//! The same scene and camera, through the Rust library.

use basrelief::{HeightMap, Material, MaterialId, Mesh, Polygon, Scene, Tessellator, View};

use crate::calls::{CORNERS, SIDE, TRIANGLES, UVS, heights};

pub fn map() -> HeightMap {
    HeightMap::from_f32(SIDE, SIDE, heights()).unwrap()
}

pub fn polygon() -> Polygon {
    Polygon::new(CORNERS.map(|corner| corner.map(f64::from))).uvs(UVS.map(|uv| uv.map(f64::from)))
}

pub fn scene(material: Material, polygon: Polygon) -> (Scene, MaterialId) {
    let mut scene: Scene = Scene::new();
    let material: MaterialId = scene.add_material(material).unwrap();
    scene.add_polygon(polygon, material).unwrap();
    (scene, material)
}

pub fn triangles() -> Mesh {
    let mut mesh: Mesh = Mesh::new();
    (mesh.positions, mesh.uvs, mesh.triangles) = (CORNERS.into(), UVS.into(), TRIANGLES.into());
    mesh
}

/// The wall's material, and no polygon.
pub fn unbuilt() -> (Scene, MaterialId) {
    let mut scene: Scene = Scene::new();
    let material: MaterialId = scene.add_material(Material::new(map()).height_scale(0.3)).unwrap();
    (scene, material)
}

pub fn wall() -> Scene {
    scene(Material::new(map()).height_scale(0.3), polygon()).0
}

pub fn camera() -> View {
    View::look_at([0.5, 1.0, 3.0], [1.0, 1.0, 2.0], [320, 200])
}

pub fn expanded(scene: &Scene, view: &View) -> Mesh {
    let mut mesh: Mesh = Mesh::new();
    Tessellator::new().frame(scene, view).unwrap().expand_into(&mut mesh);
    assert!(!mesh.triangles.is_empty());
    mesh
}
