//! Closed solids as a level editor makes them. Each side is subdivided separately, so nearly every edge has a
//! T-junction.

use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

/// A parallelogram on one side of a solid, with that side's texture mapping.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The side's corner, right and up.
    side: [DVec3; 3],
    uvs: [DVec2; 3],
    /// Its lowest and highest corner on the side, from 0 to 1.
    part: [DVec2; 2],
    pub material: usize,
}

impl Tile {
    pub fn whole(side: [DVec3; 3], uvs: [DVec2; 3], material: usize) -> Self {
        Self { side, uvs, part: [DVec2::ZERO, DVec2::ONE], material }
    }

    pub fn halves(self, rng: &mut Rng) -> [Self; 2] {
        let (axis, mut halves) = (rng.usize(..2), [self; 2]);
        let share = if rng.bool() { 0.5 } else { between(rng, 0.1, 0.9) };
        let line = self.part[0].lerp(self.part[1], share)[axis];
        (halves[0].part[1][axis], halves[1].part[0][axis]) = (line, line);
        halves
    }

    /// A quad or two triangles, with every corner moved by up to `jitter`.
    pub fn polygons(&self, rng: &mut Rng, jitter: f64) -> Vec<Polygon> {
        let ([corner, right, up], [s, t, u], [low, high]) = (self.side, self.uvs, self.part);
        let places = [low, low.with_x(high.x), high, low.with_y(high.y)];
        let positions = places.map(|at| corner + right * at.x + up * at.y + direction(rng) * jitter);
        let uvs = places.map(|at| s + (t - s) * at.x + (u - s) * at.y);
        let outlines: &[&[usize]] = if rng.bool() { &[&[0, 1, 2, 3]] } else { &[&[0, 1, 2], &[0, 2, 3]] };
        let polygon = |outline: &&[usize]| {
            Polygon::new(outline.iter().map(|&it| positions[it])).uvs(outline.iter().map(|&it| uvs[it]))
        };
        outlines.iter().map(polygon).collect()
    }
}

/// A cube or a leaning box around the origin, turned or not, in three materials.
pub fn tiles(rng: &mut Rng) -> Vec<Tile> {
    let turn = DAffine3::from_quat(DQuat::from_scaled_axis(direction(rng) * f64::from(rng.u8(..2))));
    let lean =
        DAffine3::from_cols(DVec3::X, DVec3::new([0.0, 0.0, 0.6][rng.usize(..3)], 1.0, 0.0), DVec3::Z, DVec3::ZERO);
    let mut tiles: Vec<Tile> = cube_sides()
        .map(|side| Tile::whole(side.map(|it| (turn * lean).transform_vector3(it)), random_uvs(rng), rng.usize(..3)))
        .collect();
    for _ in 0..rng.usize(1..20) {
        let [first, mut second] = tiles.swap_remove(rng.usize(..tiles.len())).halves(rng);
        if rng.u8(..4) == 0 {
            second.material = rng.usize(..3);
        }
        tiles.extend([first, second]);
    }
    tiles
}

/// Two reliefs, and a third material that is plain or nearly flat.
pub fn materials(rng: &mut Rng, scene: &mut Scene) -> [MaterialId; 3] {
    let mut relief = |scale: f64| {
        let (width, height) = (rng.u32(4..40), rng.u32(4..40));
        Material::new(rough_map(rng, width, height)).height_scale(scale).midlevel(rng.f64())
    };
    let [first, second, level] = [0.12, 0.05, 1e-4].map(&mut relief);
    let third = if rng.bool() { Material::plain() } else { level };
    [first, second.edge_fade([0.0, 0.3][rng.usize(..2)]), third].map(|material| scene.add_material(material).unwrap())
}

/// By the seed: loose polygons, one model, or two models and some loose polygons; exact, or with sloppy corners.
pub fn solid(seed: u64) -> Scene {
    let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
    let (materials, jitter) = (materials(rng, &mut scene), if seed % 4 == 3 { 3e-6 } else { 0.0 });
    let mut bodies: [Vec<(Polygon, MaterialId)>; 3] = Default::default();
    for tile in tiles(rng) {
        let body = [0, 1, rng.usize(..3)][seed as usize % 3];
        bodies[body].extend(tile.polygons(rng, jitter).into_iter().map(|it| (it, materials[tile.material])));
    }
    let [loose, models @ ..] = bodies;
    for (polygon, material) in loose {
        scene.add_polygon(polygon, material).unwrap();
    }
    for polygons in models {
        scene.add_model(Model::new(polygons).unwrap()).unwrap();
    }
    scene
}

/// The seeds of a property test. `BASRELIEF_FUZZ_SEEDS` asks for more.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("BASRELIEF_FUZZ_SEEDS").map_or(count, |count| count.parse().unwrap())
}
