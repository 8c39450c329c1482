//! A reference for a stamped wall, computed only from the manual's description.

use basrelief::glam::{DMat2, DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use basrelief::*;
use fastrand::Rng;

use crate::pipeline::world::{between, direction, rough_map, triangles};

/// Samples along a side of each material's map, which repeats once a unit.
pub const SAMPLES: u32 = 40;

pub fn bowl(side: u32) -> Brush {
    let at = |index: u32| 2.0 * (index as f32 + 1.0) / (side as f32 + 1.0) - 1.0;
    Brush::new(HeightMap::from_fn(side, side, |x, y| (1.0 - at(x).powi(2) - at(y).powi(2)).max(0.0)).unwrap()).unwrap()
}

/// Smooth, stepped or noisy, and seldom square. Its values are from 0 to 1.
pub fn random_brush(rng: &mut Rng) -> Brush {
    let (width, height, kind) = (rng.u32(1..14), rng.u32(1..14), rng.u8(..3));
    let value = |x: u32, y: u32| match kind {
        0 => 0.5 + 0.5 * (x as f32 * 0.6).sin() * (y as f32 * 0.4).cos(),
        1 => f32::from(x + 2 * y < width + height),
        _ => rng.f32(),
    };
    Brush::new(HeightMap::from_fn(width, height, value).unwrap()).unwrap()
}

/// In any mode, and not yet placed.
pub fn random_stamp(rng: &mut Rng, largest: f64) -> Stamp {
    let (make, radius) = ([Stamp::add, Stamp::cut, Stamp::flatten][rng.usize(..3)], between(rng, 0.1, 1.0));
    let depth = radius * largest * between(rng, -0.1, 0.3);
    make(&random_brush(rng), radius * largest, depth).turn_degrees(between(rng, 0.0, 360.0))
}

/// A random stamp where a random ray hits the solid around the origin.
pub fn shot(rng: &mut Rng, scene: &Scene, largest: f64) -> Stamp {
    let (from, to) = (direction(rng) * 9.0, direction(rng) * 0.3);
    random_stamp(rng, largest).on(&scene.cast_ray(&Ray::new(from, to - from).unwrap()).expect("the solid is closed"))
}

/// Three unit squares in a row, which face +Z: two materials, and a plain one.
pub struct Wall {
    pub scene: Scene,
    reliefs: [(HeightMap, f64); 2],
    pub stamps: Vec<Stamp>,
}

impl Wall {
    pub fn bare(rng: &mut Rng) -> Self {
        let (mut scene, reliefs) = (Scene::new(), [0.04, -0.02].map(|scale| (rough_map(rng, SAMPLES, SAMPLES), scale)));
        let materials = reliefs.iter().map(|(map, scale)| Material::new(map.clone()).height_scale(*scale));
        for (x, material) in materials.chain([Material::plain()]).enumerate() {
            let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(DVec2::from);
            let polygon = Polygon::new(corners.map(|it| it.extend(0.0) + DVec3::X * x as f64)).uvs(corners);
            let material = scene.add_material(material).unwrap();
            scene.add_polygon(polygon, material).unwrap();
        }
        Self { scene, reliefs, stamps: Vec::new() }
    }

    /// Stamps that overlap, tilt and fade out. Each is centred on the polygons' plane, which every relief crosses.
    pub fn random(rng: &mut Rng) -> Self {
        let mut wall = Self::bare(rng);
        for _ in 0..rng.usize(1..7) {
            let (point, stamp) = (dvec3(between(rng, 0.0, 3.0), rng.f64(), 0.0), random_stamp(rng, 0.5));
            // A small stamp could lie where the relief is all on one side of the polygon.
            let leans = rng.bool() && point.x - 2.0 > 3.0 * stamp.radius();
            let reach = if leans { stamp.radius() * between(rng, 0.2, 1.0) } else { 1.0 };
            wall.add(stamp.at(point, DVec3::Z + direction(rng) * if leans { 0.9 } else { 0.0 }).reach(reach));
        }
        wall
    }

    pub fn add(&mut self, stamp: Stamp) -> StampId {
        self.stamps.push(stamp.clone());
        self.scene.add_stamp(stamp).unwrap()
    }

    /// Every sample of the two reliefs, and a finer grid on the plain square, each where it truly is.
    pub fn points(&self) -> Vec<DVec3> {
        let grid = |count: u32| (0..count * count).map(move |index| (index % count, index / count));
        let samples = self.reliefs.iter().zip([0.0, 1.0]).flat_map(|((map, scale), left)| {
            grid(SAMPLES).map(move |(x, y)| {
                let place = (dvec2(x.into(), y.into()) + 0.5) / f64::from(SAMPLES) + DVec2::X * left;
                place.extend((f64::from(map.get(x, y).unwrap()) - 0.5) * scale)
            })
        });
        let plain = grid(101).map(|(x, y)| ((dvec2(x.into(), y.into()) + 0.5) / 101.0 + DVec2::X * 2.0).extend(0.0));
        samples.chain(plain).map(|point| self.stamps.iter().fold(point, pressed)).collect()
    }
}

/// A point of a wall that faces +Z, as displaced by a stamp.
pub fn pressed(point: DVec3, stamp: &Stamp) -> DVec3 {
    let facing = stamp.facing().normalize();
    let up = DQuat::from_axis_angle(facing, stamp.get_turn_degrees().to_radians())
        * DVec3::Y.reject_from(facing).normalize();
    let (step, map) = (point.with_z(stamp.point().z) - stamp.point(), stamp.brush().heights());
    let size = dvec2(map.width().into(), map.height().into());
    let spacing = 2.0 * stamp.radius() / (size.max_element() + 1.0);
    let texel = dvec2(step.dot(up.cross(facing)), -step.dot(up)) / spacing + (size - 1.0) / 2.0;
    let near = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| texel.floor() + corner);
    let share = |sample: DVec2| (1.0 - (sample - texel).abs()).element_product();
    let read = |at: DVec2| if at.min_element() < 0.0 { 0.0 } else { map.get(at.x as u32, at.y as u32).unwrap_or(0.0) };
    let value: f64 = near.into_iter().map(|sample| f64::from(read(sample)) * share(sample)).sum();
    let smooth = |share: f64| 3.0 * share.clamp(0.0, 1.0).powi(2) - 2.0 * share.clamp(0.0, 1.0).powi(3);
    let strength = value * smooth(2.0 - 2.0 * step.dot(facing).abs() / stamp.get_reach());
    point.with_z(match stamp.mode() {
        StampMode::Add => point.z + stamp.depth() * strength * smooth(4.0 * facing.z + 1.0),
        StampMode::Cut => point.z - stamp.depth() * strength * smooth(4.0 * facing.z + 1.0),
        _ => {
            let level = stamp.point().z - (stamp.depth() + step.dot(facing)) / facing.z;
            point.z + (level - point.z) * strength * smooth(4.0 * facing.z - 1.0)
        }
    })
}

/// Projects each point along Z onto the triangles.
pub fn found_on(corners: impl Iterator<Item = [DVec3; 3]>, points: &[DVec3]) -> Vec<Option<DVec3>> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[a].x.total_cmp(&points[b].x));
    let mut found = vec![None::<DVec3>; points.len()];
    for [a, b, c] in corners.filter(|[a, b, c]| (b - a).cross(c - a).z > 1e-12) {
        let (low, high, solve) =
            (a.min(b).min(c) - 1e-6, a.max(b).max(c) + 1e-6, DMat2::from_cols((b - a).xy(), (c - a).xy()).inverse());
        let [first, last] = [low.x, high.x].map(|x| order.partition_point(|&index| points[index].x < x));
        for &index in order[first..last].iter().filter(|&&index| (low.y..high.y).contains(&points[index].y)) {
            let shares = solve * (points[index] - a).xy();
            let here = a + (b - a) * shares.x + (c - a) * shares.y;
            let is_nearer =
                found[index].is_none_or(|other| here.distance(points[index]) < other.distance(points[index]));
            if shares.min_element().min(1.0 - shares.element_sum()) > -1e-3 && is_nearer {
                found[index] = Some(here);
            }
        }
    }
    found
}

pub fn corners(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> + '_ {
    triangles(mesh).map(|triangle| triangle.map(|corner| corner.as_dvec3()))
}

/// The z of the surface at (x, y).
pub fn offset_at(scene: &Scene, x: f64, y: f64) -> f64 {
    scene.cast_ray(&Ray::new([x, y, 9.0], DVec3::NEG_Z).unwrap()).unwrap().position().z
}

/// A plain square of side 2 around the origin, which faces +Z.
pub fn plaster() -> (Scene, PolygonId, MaterialId) {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::plain()).unwrap();
    let polygon = scene.add_polygon(square(), material).unwrap();
    (scene, polygon, material)
}

pub fn square() -> Polygon {
    Polygon::quad([-1.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [2.0, 2.0])
}
