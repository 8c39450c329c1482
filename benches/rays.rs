//! Rays on the displaced surface, compared with `parry3d` on the same triangles at full resolution.
//!
//! Both cast the same rays on one thread, and must agree. Each time is the least of several alternating rounds. A wedge
//! scene then shows how a polygon's number of repeats affects the time of a ray. Arguments choose scenes by name.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::time::Instant;

use basrelief::geometry::Aabb;
use basrelief::glam::{DVec2, DVec3, Vec3Swizzles};
use basrelief::{HeightMap, Material, Polygon, Ray, Result, Scene, View};
use fastrand::Rng;
use parry3d::math::Vector;
use parry3d::query::{Ray as PeerRay, RayCast};
use parry3d::shape::TriMesh;
use peak_alloc::PeakAlloc;
use rustc_hash::FxHashMap;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const PICTURE: [u32; 2] = [320, 180];
const RAYS: u32 = PICTURE[0] * PICTURE[1];
const ROUNDS: usize = 7;
const WEDGE_RAYS: usize = 4000;
/// Far less than the seams of the cube and of the ball need.
const SMALL_CACHE: usize = 300_000;

/// A scene, a camera's place and its target.
type Setting = (Scene, [[f64; 3]; 2]);

fn scene_of(polygons: impl IntoIterator<Item = Polygon>, material: Material) -> Result<Scene> {
    let mut scene = Scene::new();
    let material = scene.add_material(material)?;
    polygons.into_iter().try_for_each(|polygon| scene.add_polygon(polygon, material).map(drop))?;
    Ok(scene)
}

fn terrain() -> Result<Setting> {
    let map = HeightMap::open("data/mountain_height.png")?;
    let scene = scene_of([Polygon::terrain(&map, [1.0, 1.0])], Material::terrain(map).height_scale(250.0))?;
    Ok((scene, [[100.0, 260.0, 950.0], [512.0, 60.0, 512.0]]))
}

fn floor() -> Result<Setting> {
    let floor = Polygon::quad([-2.0, 0.0, 2.0], [4.0, 0.0, 0.0], [0.0, 0.0, -4.0], [2.0, 2.0]);
    let scene = scene_of([floor], Material::new(HeightMap::open("data/rock_height.png")?).height_scale(0.15))?;
    Ok((scene, [[-1.0, 0.7, 1.8], [0.0, 0.0, 0.6]]))
}

/// Every edge has a mitre and a bevel.
fn cube() -> Result<Setting> {
    let faces = (0..6).map(|face| {
        let [out, right, up] = [0, 1, 2].map(|step| DVec3::AXES[(face + step) % 3]);
        let [out, right] = [out, right].map(|axis| if face < 3 { axis } else { -axis });
        Polygon::quad(out - right - up, right * 2.0, up * 2.0, [0.5, 0.5])
    });
    let scene = scene_of(faces, Material::new(HeightMap::open("data/bricks_height.png")?).height_scale(0.08))?;
    Ok((scene, [[2.0, 1.6, 2.4], [0.0; 3]]))
}

/// 512 polygons with smooth normals.
fn ball() -> Result<Setting> {
    let corner = |(x, y): (u32, u32)| {
        let (around, down) = (f64::from(x % 32) / 32.0 * TAU, f64::from(y) / 32.0 * TAU);
        let position = DVec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin());
        (position, DVec2::new(x.into(), y.into()) * 3.0 / 32.0)
    };
    let quads = (0..512).map(|i| (i % 32, i / 32)).map(|(x, y)| [(x, y), (x, y + 1), (x + 1, y + 1), (x + 1, y)]);
    let polygons = quads.map(|quad| quad.map(corner)).map(|quad| {
        Polygon::new(quad.map(|corner| corner.0)).normals(quad.map(|corner| corner.0)).uvs(quad.map(|corner| corner.1))
    });
    let scene = scene_of(polygons, Material::new(HeightMap::open("data/rock_height.png")?).height_scale(0.1))?;
    Ok((scene, [[1.2, 0.9, 1.5], [0.0; 3]]))
}

/// A prism with an edge of 28°. Its relief is 0.1 deep however often it repeats, so its mitres move ever more cells.
fn wedge(repeats: f64, has_lids: bool) -> Result<Scene> {
    let at = |index: usize, y: f64| [[1.0, y, 0.0], [-1.0, y, -0.5], [-1.0, y, 0.5]].map(DVec3::from)[index % 3];
    let sides = (0..3).map(|i| Polygon::quad(at(i, -1.0), at(i + 1, -1.0) - at(i, -1.0), DVec3::Y * 2.0, [repeats; 2]));
    let lids = [[0, 1, 2].map(|i| at(i, 1.0)), [2, 1, 0].map(|i| at(i, -1.0))].into_iter().filter(|_| has_lids);
    let lids = lids.map(|lid| Polygon::new(lid).uvs(lid.map(|corner| corner.xz() * repeats / 2.0)));
    scene_of(sides.chain(lids), Material::new(HeightMap::open("data/rock_height.png")?).height_scale(0.1))
}

fn narrow(vector: DVec3) -> Vector {
    Vector::from_array(vector.as_vec3().to_array())
}

/// The whole surface, with its vertices shared.
fn peer_mesh(scene: &Scene) -> Result<TriMesh> {
    let mut triangles = Vec::new();
    scene.triangles_in(&Aabb::new(DVec3::NEG_INFINITY, DVec3::INFINITY), &mut triangles)?;
    let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |corner: DVec3| {
        *numbers.entry(narrow(corner).to_array().map(f32::to_bits)).or_insert_with(|| {
            vertices.push(narrow(corner));
            vertices.len() as u32 - 1
        })
    };
    let mut indices: Vec<[u32; 3]> = triangles.iter().map(|triangle| triangle.corners().map(&mut number)).collect();
    vertices.shrink_to_fit();
    indices.shrink_to_fit();
    Ok(TriMesh::new(vertices, indices).expect("the scene has triangles"))
}

fn camera_rays([eye, target]: [[f64; 3]; 2]) -> Result<Vec<Ray>> {
    let view = View::look_at(eye, target, PICTURE);
    let pixels = (0..RAYS).map(|index| [index % PICTURE[0], index / PICTURE[0]].map(|at| f64::from(at) + 0.5));
    // `parry3d` hits both sides of a triangle, so these rays must too.
    pixels.map(|pixel| Ray::new(eye, view.ray_through(pixel)?.expect("nothing clips the view").direction())).collect()
}

/// From anywhere around the scene's box to anywhere in it.
fn scattered_rays(scene: &Scene) -> Result<Vec<Ray>> {
    let ([low, high], mut rng) = (scene.bounds().expect("the scene has polygons"), Rng::with_seed(1));
    let margin = low.distance(high) / 4.0;
    let mut within = |low: DVec3, high: DVec3| low + (high - low) * DVec3::new(rng.f64(), rng.f64(), rng.f64());
    let ends = (0..RAYS).map(|_| (within(low - margin, high + margin), within(low, high)));
    ends.map(|(from, to)| Ray::new(from, to - from)).collect()
}

/// From what the camera sees to a low sun.
fn shadow_rays(scene: &Scene, camera: &[Ray]) -> Result<Vec<Ray>> {
    let hits = camera.iter().filter_map(|ray| scene.cast_ray(ray));
    hits.map(|hit| Ray::new(hit.position() + hit.face_normal() * hit.distance() * 1e-4, [0.8, 0.35, 0.3])).collect()
}

/// The time for a ray, in nanoseconds.
fn time<R>(rays: &[R], answer: impl Fn(&R) -> f64) -> f64 {
    let start = Instant::now();
    black_box(rays.iter().map(answer).sum::<f64>());
    start.elapsed().as_secs_f64() * 1e9 / rays.len() as f64
}

fn nearest(scene: &Scene, ray: &Ray) -> f64 {
    black_box(scene.cast_ray(ray)).map_or(f64::INFINITY, |hit| hit.distance())
}

fn any(is_blocked: bool) -> f64 {
    if is_blocked { 0.0 } else { f64::INFINITY }
}

/// Prints each side's time per ray. An answer is a distance, or infinity for a miss.
fn compare(label: &str, rays: &[Ray], own: impl Fn(&Ray) -> f64, peer: impl Fn(&PeerRay) -> f64) {
    let peer_rays: Vec<PeerRay> =
        rays.iter().map(|ray| PeerRay::new(narrow(ray.origin()), narrow(ray.direction()))).collect();
    let answers: Vec<[f64; 2]> = rays.iter().zip(&peer_rays).map(|(ray, its)| [own(ray), peer(its)]).collect();
    let hits = answers.iter().filter(|[own, _]| own.is_finite()).count();
    let differing = answers.iter().filter(|[own, peer]| (own - peer).abs() > 1e-3 * own.min(*peer).max(1.0)).count();
    assert!(differing * 200 < rays.len(), "{label}: {differing} answers differ");

    let mut least = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        least = [least[0].min(time(rays, &own)), least[1].min(time(&peer_rays, &peer))];
    }
    let ([own, peer], count) = (least, rays.len());
    println!(
        "  {label:<10} {own:6.0} ns, parry3d {peer:6.0} ns: {:5.2}x its speed ({count} rays, {hits} hit, {differing} differ)",
        peer / own
    );
}

fn run(name: &str, build: fn() -> Result<Setting>) -> Result<()> {
    let (scene, camera) = build()?;
    let before_peer = HEAP.current_usage();
    // Built from a separate scene, so that the measured scene holds only what its rays needed.
    let mesh = peer_mesh(&build()?.0)?;
    let peer = (HEAP.current_usage() - before_peer) as f64;

    let camera = camera_rays(camera)?;
    let peer_nearest = |ray: &PeerRay| {
        let hit = black_box(mesh.cast_local_ray_and_get_normal(ray, f32::MAX, false));
        hit.map_or(f64::INFINITY, |hit| hit.time_of_impact.into())
    };
    println!("{name}: {} triangles", mesh.indices().len());
    let (scattered, shadow) = (scattered_rays(&scene)?, shadow_rays(&scene, &camera)?);
    compare("camera", &camera, |ray| nearest(&scene, ray), peer_nearest);
    compare("scattered", &scattered, |ray| nearest(&scene, ray), peer_nearest);
    compare("shadow", &shadow, |ray| any(scene.is_blocked(ray)), |ray| any(mesh.intersects_local_ray(ray, f32::MAX)));

    let (cached, with_scene) = (scene.query_bytes() as f64, HEAP.current_usage());
    drop(scene);
    let own = (with_scene - HEAP.current_usage()) as f64;
    println!("  memory     {:6.1} MB, parry3d {:6.1} MB: 1/{:.0} of it", own / 1e6, peer / 1e6, peer / own);
    println!("  cache      {:6.1} MB of that", cached / 1e6);
    let sets = [&camera[..], &scattered, &shadow];
    passes("first pass", build, sets, None, 0)?;
    passes("small cache", build, sets, Some(SMALL_CACHE), 2)?;
    passes("no cache", build, sets, Some(0), 1)
}

/// Prints the time for a ray of each set in a new scene with this budget, after some `earlier` passes.
fn passes(
    label: &str,
    build: fn() -> Result<Setting>,
    sets: [&[Ray]; 3],
    budget: Option<usize>,
    earlier: usize,
) -> Result<()> {
    let mut times = [0.0; 3];
    for (set, rays) in sets.into_iter().enumerate() {
        let mut scene = build()?.0;
        budget.into_iter().for_each(|bytes| scene.set_query_cache_bytes(bytes));
        for _ in 0..=earlier {
            times[set] = time(rays, |ray| if set < 2 { nearest(&scene, ray) } else { any(scene.is_blocked(ray)) });
        }
    }
    println!("  {label}: {:.0}, {:.0} and {:.0} ns for the three sets", times[0], times[1], times[2]);
    Ok(())
}

/// Times scattered rays one by one, once each on a new scene.
fn run_wedges() -> Result<()> {
    for (has_lids, repeats) in [(false, 10.0), (false, 1000.0), (true, 10.0), (true, 1000.0)] {
        println!("{} wedge, {repeats} repeats", if has_lids { "closed" } else { "open" });
        for (label, wants_nearest) in [("nearest hit", true), ("any hit", false)] {
            let scene = wedge(repeats, has_lids)?;
            let answer = |ray: &Ray| if wants_nearest { nearest(&scene, ray) } else { any(scene.is_blocked(ray)) };
            let rays = scattered_rays(&scene)?;
            let mut times: Vec<f64> = rays.chunks(1).take(WEDGE_RAYS).map(|ray| time(ray, answer) / 1e3).collect();
            times.sort_by(f64::total_cmp);
            let mean = times.iter().sum::<f64>() / WEDGE_RAYS as f64;
            let [median, slow, slowest] = [50, 99, 100].map(|percent| times[WEDGE_RAYS * percent / 100 - 1]);
            println!(
                "  {label}: median {median:.1} µs, mean {mean:.1}, 99th percentile {slow:.0}, slowest {slowest:.0}"
            );
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    let settings = [("terrain", terrain as fn() -> _), ("floor", floor), ("cube", cube), ("ball", ball)];
    settings.into_iter().filter(|(name, _)| is_chosen(name)).try_for_each(|(name, build)| run(name, build))?;
    if is_chosen("wedge") { run_wedges() } else { Ok(()) }
}
