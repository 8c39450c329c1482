//! Times a player's sweeps through the level, compared with `triangles_in` on their boxes and with `parry3d` on a bake.

use std::hint::black_box;

use basrelief::geometry::Aabb;
use basrelief::glam::{DQuat, DVec3, dvec3};
use basrelief::{Baker, Brush, Capsule, Contact, HeightMap, Hit, Query, Ray, Scene, Stamp, Triangle};
use fastrand::Rng;
use parry3d::math::{Pose, Vector};
use parry3d::query::{ShapeCastOptions, cast_shapes};
use parry3d::shape::{Capsule as PeerCapsule, TriMesh};

use crate::timing::{MIB, milliseconds, quantile};
use crate::{HEAP, level};

const TOLERANCE: f64 = 0.01;
const RADIUS: f64 = 0.3;
/// From the centre of the capsule's lower end to that of its upper one.
const AXIS: DVec3 = dvec3(0.0, 1.2, 0.0);
/// The gap that the player keeps. Each sweep then starts clear of both meshes, which differ by up to two tolerances.
const SKIN: f64 = 2.0 * TOLERANCE;
/// The distance moved per frame at 5 m/s and 60 Hz, which is also the length of the ground probe.
const STEP: f64 = 5.0 / 60.0;
const FRAMES: usize = 3600;
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Move {
    from: DVec3,
    by: DVec3,
}

impl Move {
    fn sweep(self, query: &Query<'_>, radius: f64) -> Option<Contact> {
        query.sweep(&Capsule::new(self.from, self.from + AXIS, radius).unwrap(), self.by).unwrap()
    }

    fn peer_sweep(self, mesh: &TriMesh) -> Option<f64> {
        let narrow = |vector: DVec3| Vector::from_array(vector.as_vec3().to_array());
        let shape: PeerCapsule = PeerCapsule::new(Vector::ZERO, narrow(AXIS), RADIUS as f32);
        let (pose, options) =
            (Pose::from_translation(narrow(self.from)), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit = cast_shapes(&Pose::IDENTITY, Vector::ZERO, mesh, &pose, narrow(self.by), &shape, options).unwrap();
        hit.map(|hit| hit.time_of_impact.into())
    }

    /// The bounding box of the swept capsule.
    fn bounds(self) -> Aabb {
        let start: [DVec3; 2] = [self.from, self.from + AXIS];
        Aabb::from_points(start.into_iter().flat_map(|end| [end, end + self.by])).padded(RADIUS)
    }
}

/// Records the sweeps of a player who runs at random, slides along obstacles and follows the ground. Returns the
/// forward sweeps and the downward sweeps.
fn record(scene: &Scene) -> [Vec<Move>; 2] {
    let (query, mut rng) = (scene.query().tolerance(TOLERANCE).unwrap(), Rng::with_seed(1));
    let (mut at, mut heading, mut moves) = (dvec3(20.0, 0.4, 28.0), DVec3::X, [Vec::new(), Vec::new()]);
    for frame in 0..FRAMES {
        if frame % 60 == 0 {
            heading = DQuat::from_rotation_y((rng.f64() - 0.5) * 4.0) * heading;
        }
        for (list, mut by, tries) in [(0, heading * STEP, 3), (1, DVec3::NEG_Y * STEP, 1)] {
            for _ in 0..tries {
                let Some(direction) = by.try_normalize() else { break };
                moves[list].push(Move { from: at, by: by + direction * SKIN });
                let Some(contact) = Move { from: at, by }.sweep(&query, RADIUS + SKIN) else {
                    at += by;
                    break;
                };
                at += by * contact.fraction();
                by = (by * (1.0 - contact.fraction())).reject_from_normalized(contact.normal());
            }
        }
    }
    moves
}

fn baked(scene: &Scene) -> TriMesh {
    let baked = Baker::new().tolerance(TOLERANCE).limit_depth(false).bake(scene).unwrap();
    let (mut vertices, mut indices) = (Vec::<Vector>::new(), Vec::<[u32; 3]>::new());
    for (_, mesh) in baked.meshes() {
        indices.extend(mesh.triangles.iter().map(|triangle| triangle.map(|index| index + vertices.len() as u32)));
        vertices.extend(mesh.positions.iter().map(|&position| Vector::from_array(position)));
    }
    vertices.shrink_to_fit();
    indices.shrink_to_fit();
    TriMesh::new(vertices, indices).unwrap()
}

/// The mean time of one call.
fn microseconds<T>(moves: &[Move], mut run: impl FnMut(Move) -> T) -> f64 {
    milliseconds(|| moves.iter().for_each(|&it| _ = black_box(run(it)))) * 1e3 / moves.len() as f64
}

fn least(rounds: usize, time: impl FnMut() -> f64) -> f64 {
    std::iter::repeat_with(time).take(rounds).fold(f64::INFINITY, f64::min)
}

/// The mean time and count of the triangles in the boxes of some sweeps.
fn boxes(query: &Query<'_>, moves: &[Move]) -> (f64, usize) {
    let (mut triangles, mut count) = (Vec::<Triangle>::new(), 0);
    let round = || {
        count = 0;
        microseconds(moves, |it| {
            query.triangles_in(&it.bounds(), &mut triangles).unwrap();
            count += triangles.len();
        })
    };
    (least(2, round), count / moves.len())
}

pub fn compare() {
    let [ahead, down] = record(&level::level(true).scene);
    // A new scene, so that the first round finds nothing cached.
    let mut scene: Scene = level::level(true).scene;
    // The long sweeps reach more of the level in one round than the default budget holds.
    scene.set_query_cache_bytes(1 << 30);
    let (exact, coarse) = (scene.query(), scene.query().tolerance(TOLERANCE).unwrap());
    let all: Vec<Move> = [&ahead[..], &down].concat();
    let first: Vec<f64> = all.iter().map(|it| milliseconds(|| it.sweep(&coarse, RADIUS)) * 1e3).collect();
    let [mean, slow, slowest] =
        [first.iter().sum::<f64>() / all.len() as f64, quantile(first.iter().copied(), 0.99), quantile(first, 1.0)];
    let cached: f64 = scene.query_bytes() as f64 / MIB;
    println!(
        "collision: from cold a sweep takes {mean:.1} µs, {slow:.0} at the 99th percentile and {slowest:.0} at most; {cached:.1} MiB are cached"
    );

    let (before, mut mesh) = (HEAP.current_usage(), None);
    let baking: f64 = milliseconds(|| mesh = Some(baked(&level::level(true).scene))) / 1e3;
    let (mesh, held) = (mesh.unwrap(), (HEAP.current_usage() - before) as f64 / MIB);
    println!("parry3d: {} triangles in {held:.0} MiB, baked and built in {baking:.1} s", mesh.num_triangles());

    let dashes: Vec<Move> = ahead.iter().step_by(4).map(|it| Move { by: it.by.normalize() * 5.0, ..*it }).collect();
    println!(
        "| Sweeps | Stopped | At 1 cm | `parry3d` | At full resolution | `triangles_in` | Its triangles | Share | At 1 cm | Its triangles |"
    );
    for (name, moves) in [("All of a walk", &all), ("Ahead", &ahead), ("Down", &down), ("5 m ahead", &dashes)] {
        let (mut own, mut peer) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            own = own.min(microseconds(moves, |it| it.sweep(&coarse, RADIUS)));
            peer = peer.min(microseconds(moves, |it| it.peer_sweep(&mesh)));
        }
        let stops = |it: &&Move| it.sweep(&coarse, RADIUS).is_some();
        let agreed: usize = moves.iter().filter(|it| stops(it) == it.peer_sweep(&mesh).is_some()).count();
        // Only a sweep that ends or passes within the tolerances can stop on one mesh and not on the other.
        assert!(agreed * 10 >= moves.len() * 8, "{name}: {agreed} of {} agree", moves.len());
        let stopped: usize = moves.iter().filter(stops).count() * 100 / moves.len();

        let some: Vec<Move> = moves.iter().copied().step_by(moves.len() / 40).collect();
        let fine: f64 = least(2, || microseconds(&some, |it| it.sweep(&exact, RADIUS)));
        print!("| {name} | {stopped}% | {own:.1} µs | {peer:.1} µs | {fine:.0} µs |");
        if moves[0].by.length() > 1.0 {
            // Such a box can hold more triangles than the limit.
            println!(" | | | | |");
            continue;
        }
        let [(full, many), (rough, few)] = [&exact, &coarse].map(|query| boxes(query, &some));
        println!(" {full:.0} µs | {many} | 1/{:.0} | {rough:.0} µs | {few} |", full / own);
    }
    println!("{:.0} MiB are cached after the long sweeps", scene.query_bytes() as f64 / MIB);
    let nearest: f64 = least(ROUNDS, || {
        microseconds(&down, |it| coarse.closest_point(&basrelief::Capsule::sphere(it.from, 0.0).unwrap(), 1.0))
    });
    println!("the closest point to the capsule's lower centre takes {nearest:.1} µs");
    among_holes(scene, &all);
}

/// The same walk, with bullet holes at the points that the player touches. No two holes overlap.
fn among_holes(mut scene: Scene, moves: &[Move]) {
    let bowl = |x: u32, y: u32| (1.0 - (x as f32 / 7.5 - 1.0).powi(2) - (y as f32 / 7.5 - 1.0).powi(2)).max(0.0);
    let hole: Stamp = Stamp::cut(&Brush::new(HeightMap::from_fn(16, 16, bowl).unwrap()).unwrap(), 0.02, 0.01);
    let mut hits: Vec<Hit> = Vec::new();
    for contact in moves.iter().filter_map(|it| it.sweep(&scene.query().tolerance(TOLERANCE).unwrap(), RADIUS)) {
        if hits.len() < 1000 && hits.iter().all(|hit| hit.position().distance(contact.position()) > 0.2) {
            hits.extend(
                scene.cast_ray(&Ray::new(contact.position() + contact.normal() * 0.1, -contact.normal()).unwrap()),
            );
        }
    }
    hits.iter().for_each(|hit| _ = scene.add_stamp(hole.clone().on(hit)).unwrap());
    let (query, some) =
        (scene.query().tolerance(TOLERANCE).unwrap(), moves.iter().copied().step_by(10).collect::<Vec<Move>>());
    let time: f64 = least(ROUNDS, || microseconds(&some, |it| it.sweep(&query, RADIUS)));
    println!("among {} bullet holes a sweep takes {time:.1} µs", hits.len());
}
