//! Random flights, teleports, edits and tiny budgets. `BASRELIEF_SOAK_FRAMES=100000` asks for a long run.

use basrelief::glam::{DVec3, Vec3};
use basrelief::{Scene, View};
use fastrand::Rng;

use super::engine::Engine;
use super::level::solid;
use super::world::*;
use crate::counting::held_by_this_thread;

const FRAMES_A_WORLD: u64 = 100;

fn worlds() -> std::ops::Range<u64> {
    0..std::env::var("BASRELIEF_SOAK_FRAMES").map_or(1200, |count| count.parse().unwrap()) / FRAMES_A_WORLD
}

/// A closed scene and a camera, which both keep changing.
struct History {
    rng: Rng,
    scene: Scene,
    eye: Eye,
    velocity: [DVec3; 2],
    /// One bit for each of the view's options.
    options: u16,
}

impl History {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let scene = if seed % 3 == 1 { solid(rng.u64(..)) } else { World::closed(&mut rng, 0.5).scene };
        Self { eye: Eye::orbiting(&mut rng), rng, scene, velocity: [DVec3::ZERO; 2], options: 0 }
    }

    fn cache_bytes(&mut self) -> usize {
        [0, 3_000, 30_000, 300_000, 3_000_000][self.rng.usize(..5)]
    }

    fn culls(&self) -> bool {
        self.options & 1 == 0
    }

    fn step(&mut self) -> View {
        let Self { rng, scene, eye, velocity, options } = self;
        let (id, material) = scene.materials().next().unwrap();
        let map = material.heights().unwrap();
        match rng.u8(..32) {
            0 | 1 => *eye = Eye::orbiting(rng),
            2..6 => *velocity = [0.05, 0.2].map(|speed| direction(rng) * speed),
            6 => *velocity = [DVec3::ZERO; 2],
            7 | 8 => {
                let corner = [map.width(), map.height()].map(|side| rng.u32(..side - 3));
                scene.write_heights(id, corner, 4, &[rng.f32() * 1.2; 16]).unwrap();
            }
            9 => scene.set_material(id, material.clone().midlevel(rng.f64())).unwrap(),
            10 => {
                let (id, polygon, material) = scene.polygons().nth(rng.usize(..6)).unwrap();
                let polygon = polygon.clone();
                scene.remove_polygon(id).unwrap();
                scene.add_polygon(polygon, material).unwrap();
            }
            11..14 => *options = rng.u16(..) & rng.u16(..),
            _ => {}
        }
        *eye = Eye::new(eye.at + velocity[0], eye.target + velocity[1]);
        let has = |bit: u8| self.options >> bit & 1 != 0;
        let mut view = self.eye.view().culling(self.culls()).pixel_error(if has(1) { 5.0 } else { 2.0 });
        if has(2) {
            view = view.max_triangles(1500);
        }
        if has(3) {
            view = view.sun_shadow_view([0.3, 1.0, 0.2]);
        }
        if has(4) {
            view = view.max_new_triangles(300);
        }
        if has(5) {
            view = if has(6) { view.orthographic(3.0) } else { view.fov_degrees(25.0) };
        }
        view.occlusion(has(8) || has(9)).prefilter(has(10)).detail(!(has(6) && has(7)))
    }
}

#[test]
fn a_waiting_frame_is_that_of_a_new_tessellator() {
    for seed in worlds() {
        let (mut history, mut engine) = (History::new(seed), Engine::default());
        let mut tessellator = quick().cache_bytes(history.cache_bytes());
        for step in 0..FRAMES_A_WORLD {
            let view = history.step();
            if step % 40 == 39 {
                tessellator = tessellator.cache_bytes(history.cache_bytes());
            }
            let frame = tessellator.frame(&history.scene, &view).unwrap();
            engine.follow(&frame, (seed, step));
            engine.assert_fresh(&frame, &history.scene, &view, (seed, step));
        }
    }
}

#[test]
fn a_stream_stays_closed_within_its_memory_and_settles() {
    for seed in worlds() {
        // One thread does all the work, so that its allocation count is complete. Every fourth world has real threads.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| {
            stream(seed);
            if seed % 4 == 2 {
                // The thread's working memory has grown to fit this flight, so a second one must leave nothing behind.
                let before = held_by_this_thread();
                stream(seed);
                let left = held_by_this_thread() - before;
                assert!(left < 4096, "{seed}: {left} bytes");
            }
        });
    }
}

fn stream(seed: u64) {
    let (mut history, pool, mut engine) = (History::new(!seed), HeldPool::default(), Engine::default());
    let (budget, threaded) = (history.cache_bytes(), seed % 4 == 3);
    let mut tessellator = if threaded { quick().streaming() } else { pool.stream(quick()) }.cache_bytes(budget);
    let mut view = history.step();
    for step in 0..2 * FRAMES_A_WORLD {
        view = history.step();
        if history.rng.bool() {
            pool.run();
        }
        if history.rng.u8(..60) == 0 {
            tessellator.warm(&history.scene, &view).unwrap();
        }
        engine.follow(&tessellator.frame(&history.scene, &view).unwrap(), (seed, step));
        assert!(history.culls() || open_edges(engine.meshes()) == [[Vec3::ZERO; 2]; 0], "{seed}: {step}");
        assert!(tessellator.cache_stats().bytes <= budget && tessellator.cut_bytes() < 3_000_000, "{seed}: {step}");
    }
    if !threaded {
        assert!(pool.comes_to_rest(&mut tessellator, &history.scene, &[view]), "{seed}");
    }
    drop((tessellator, history));
    pool.run();
}
