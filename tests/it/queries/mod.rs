//! Rays, ground heights, boxes and shapes, against brute force.

mod agreement;
mod caching;
mod cases;
mod coarse;
mod distances;
mod filters;
mod models;
mod regions;
mod repeats;
mod seams;
mod shapes;
mod usage;

use basrelief::geometry::Aabb;
use basrelief::glam::{DVec3, Vec3};
use basrelief::{Baker, Effort, HeightMap, Material, Polygon, Query, Ray, Scene, Triangle};
use fastrand::Rng;

type Corners = [DVec3; 3];

fn scene_of(polygons: impl IntoIterator<Item = Polygon>, material: Material) -> Scene {
    let mut scene = Scene::new();
    add(&mut scene, polygons, material);
    scene
}

fn add(scene: &mut Scene, polygons: impl IntoIterator<Item = Polygon>, material: Material) {
    let material = scene.add_material(material).unwrap();
    for polygon in polygons {
        scene.add_polygon(polygon, material).unwrap();
    }
}

/// From 0 to 1 along x and z, facing +Y, with u along +X and v along +Z.
fn unit_floor() -> Polygon {
    Polygon::quad([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [1.0, 1.0])
}

fn noise(seed: u64, width: u32, height: u32) -> HeightMap {
    let mut rng = Rng::with_seed(seed);
    HeightMap::from_u16(width, height, (0..width * height).map(|_| rng.u16(..)).collect::<Vec<u16>>()).unwrap()
}

/// Waves that repeat, from 0 to 1.
fn waves(width: u32, height: u32) -> HeightMap {
    let wave = |index: u32, count: u32| (index as f32 / count as f32 * std::f32::consts::TAU + 0.4).sin();
    HeightMap::from_fn(width, height, |x, y| 0.5 + 0.3 * wave(x, width) * wave(y, height) + 0.2 * wave(2 * x, width))
        .unwrap()
}

fn ray(origin: impl Into<DVec3>, direction: impl Into<DVec3>) -> Ray {
    Ray::new(origin, direction).unwrap()
}

fn any_direction(rng: &mut Rng) -> DVec3 {
    let (y, angle) = (rng.f64() * 2.0 - 1.0, rng.f64() * std::f64::consts::TAU);
    DVec3::new(angle.cos() * (1.0 - y * y).sqrt(), y, angle.sin() * (1.0 - y * y).sqrt())
}

fn any_point(rng: &mut Rng, [low, high]: [DVec3; 2]) -> DVec3 {
    low + (high - low) * DVec3::new(rng.f64(), rng.f64(), rng.f64())
}

/// A point of a triangle, at least a few hundredths of its height from each edge.
fn any_point_on(rng: &mut Rng, [a, b, c]: Corners) -> DVec3 {
    let shares = DVec3::new(rng.f64(), rng.f64(), rng.f64()) + 0.05;
    (a * shares.x + b * shares.y + c * shares.z) / shares.element_sum()
}

fn everywhere() -> Aabb {
    Aabb::new(DVec3::NEG_INFINITY, DVec3::INFINITY)
}

fn triangles_in(scene: &Scene, region: &Aabb) -> Vec<Corners> {
    triangles_of(&scene.query(), region)
}

fn triangles_of(query: &Query<'_>, region: &Aabb) -> Vec<Corners> {
    let mut triangles = Vec::new();
    query.triangles_in(region, &mut triangles).unwrap();
    triangles.iter().map(Triangle::corners).collect()
}

/// The scene baked at tolerance 0.
fn baked(scene: &Scene) -> Vec<Corners> {
    let baked = Baker::new().limit_depth(false).tolerance(0.0).effort(Effort::Fast).bake(scene).unwrap();
    let triangles = baked.meshes().flat_map(|(_, mesh)| {
        mesh.triangles
            .iter()
            .map(|triangle| triangle.map(|index| Vec3::from(mesh.positions[index as usize]).as_dvec3()))
    });
    triangles.collect()
}

fn area([a, b, c]: Corners) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// Möller and Trumbore's test. A positive `spare` grows the triangle by that fraction, and a negative one shrinks it.
fn distance_to([a, b, c]: Corners, ray: &Ray, spare: f64) -> Option<f64> {
    let (p, q) = (ray.direction().cross(c - a), (ray.origin() - a).cross(b - a));
    let determinant = p.dot(b - a);
    let [u, v, t] = [p.dot(ray.origin() - a), q.dot(ray.direction()), q.dot(c - a)].map(|value| value / determinant);
    (determinant.abs() > 1e-14 && u.min(v).min(1.0 - u - v) >= -spare && t >= 0.0).then_some(t)
}

/// Infinity for a miss.
fn nearest(triangles: &[Corners], ray: &Ray, spare: f64) -> f64 {
    triangles.iter().filter_map(|&triangle| distance_to(triangle, ray, spare)).fold(f64::INFINITY, f64::min)
}

fn cast(scene: &Scene, ray: &Ray) -> f64 {
    scene.cast_ray(ray).map_or(f64::INFINITY, |hit| hit.distance())
}
