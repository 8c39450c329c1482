//! The scenes that are measured, from the maps in `data`.

use basrelief::glam::{DQuat, DVec3, dvec3};
use basrelief::{ColorMap, HeightMap, Material, MaterialId, Polygon, Scene, View};

pub const SIZE: [u32; 2] = [1920, 1080];
/// The frames of a flight.
pub const STEPS: u32 = 360;
/// The spacing of the town's houses.
const PLOT: f64 = 12.0;

pub struct Shot {
    pub name: &'static str,
    pub scene: Scene,
    pub material: MaterialId,
    pub eye: DVec3,
    pub forward: DVec3,
    /// From the start of a flight to its end.
    pub flight: DVec3,
}

impl Shot {
    /// The eye and its direction. The camera turns half a radian to each side as it moves, and reverses at the flight's
    /// end.
    pub fn pose(&self, step: u32) -> [DVec3; 2] {
        let share: f64 = f64::from(STEPS - (step % (2 * STEPS)).abs_diff(STEPS)) / f64::from(STEPS);
        let (eye, turn) = (self.eye + self.flight * share, 0.5 * (share * std::f64::consts::TAU).sin());
        [eye, DQuat::from_rotation_y(turn) * self.forward]
    }

    pub fn view(&self, step: u32) -> View {
        let [eye, forward] = self.pose(step);
        View::look_at(eye, eye + forward, SIZE)
    }
}

pub fn heights(name: &str) -> HeightMap {
    HeightMap::open(format!("{}/data/{name}_height.png", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn colors(name: &str) -> ColorMap {
    ColorMap::open(format!("{}/data/{name}_color.jpg", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn with_bricks() -> (Scene, MaterialId) {
    let mut scene: Scene = Scene::new();
    let bricks: Material = Material::new(heights("bricks")).color_map(colors("bricks")).height_scale(0.035);
    let material: MaterialId = scene.add_material(bricks).unwrap();
    (scene, material)
}

/// A brick floor of side 18, seen from knee height.
pub fn floor() -> Shot {
    let (mut scene, material) = with_bricks();
    scene.add_polygon(Polygon::quad([-9.0, 0.0, 9.0], DVec3::X * 18.0, DVec3::Z * -18.0, [20.0; 2]), material).unwrap();
    let (eye, forward, flight) = (dvec3(-1.0, 0.5, 6.0), dvec3(0.4, -0.35, -1.0), dvec3(2.0, 0.0, -9.0));
    Shot { name: "floor", scene, material, eye, forward, flight }
}

pub fn mountain() -> Shot {
    let map: HeightMap = heights("mountain");
    terrain(Material::terrain(map).color_map(colors("mountain")))
}

/// A flight over the mountains of a map whose cells are one unit wide.
pub fn terrain(material: Material) -> Shot {
    let map: &HeightMap = material.heights().unwrap();
    let (mut scene, ground, side) = (Scene::new(), Polygon::terrain(map, [1.0; 2]), f64::from(map.width()));
    let material: MaterialId = scene.add_material(material.height_scale(190.0)).unwrap();
    scene.add_polygon(ground, material).unwrap();
    let (eye, flight) = (dvec3(0.3 * side, 210.0, 0.95 * side), dvec3(0.3 * side, 0.0, -0.5 * side));
    Shot { name: "mountain", scene, material, eye, forward: dvec3(0.3, -0.45, -1.0), flight }
}

/// Brick houses of five polygons each, on a square of plots around the camera.
pub fn town(polygons: usize) -> Shot {
    let (mut scene, material) = with_bricks();
    let (houses, up) = (polygons / 5, DVec3::Y * 5.4);
    let side: usize = (houses as f64).sqrt().ceil() as usize;
    let [east, north] = [DVec3::X * 7.2, DVec3::Z * -7.2];
    for house in 0..houses {
        let [x, z] = [house % side, house / side].map(|index| (index as f64 - (side / 2) as f64) * PLOT);
        let mut corner: DVec3 = dvec3(x, 0.0, z);
        for along in [east, north, -east, -north] {
            scene.add_polygon(Polygon::quad(corner, along, up, [8.0, 6.0]), material).unwrap();
            corner += along;
        }
        scene.add_polygon(Polygon::quad(dvec3(x, 0.0, z) + up, east, north, [8.0; 2]), material).unwrap();
    }
    let (eye, forward) = (dvec3(9.6, 1.7, 2.4), dvec3(0.2, 0.0, -1.0));
    Shot { name: "town", scene, material, eye, forward, flight: DVec3::Z * -30.0 }
}
