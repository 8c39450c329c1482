//! Bullet holes in the level, all along the walk and in its view.

use std::time::Duration;

use basrelief::glam::{DQuat, DVec3, Vec2};
use basrelief::{Brush, Frame, HeightMap, Hit, Ray, Scene, Stamp, Tessellator, View};
use fastrand::Rng;

use crate::HEAP;
use crate::level::level;
use crate::scenes::{STEPS, Shot};
use crate::timing::{MIB, milliseconds, quantile};
use crate::walks::{Laps, TICK};

const HOLES: u32 = 1000;
/// How many more are shot one at a time.
const SINGLES: u32 = 40;

fn brush() -> Brush {
    let depth = |x: u32, y: u32| {
        let at: Vec2 = Vec2::new(x as f32, y as f32) / 31.5 - 1.0;
        (1.0 - at.length() * (1.15 + 0.15 * (at.to_angle() * 7.0).sin())).max(0.0).powf(1.5)
    };
    Brush::new(HeightMap::from_fn(64, 64, depth).unwrap()).unwrap()
}

/// A hole 6 cm wide and 2 cm deep, where a shot from some step of the walk hits.
fn hole(shot: &Shot, brush: &Brush, step: u32, rng: &mut Rng) -> Stamp {
    let eye: DVec3 = shot.eye + shot.flight * (f64::from(step) / f64::from(STEPS));
    let mut spread = |angle: f64| (rng.f64() * 2.0 - 1.0) * angle;
    let mut fire = || -> Option<Hit> {
        let aim: DVec3 = DQuat::from_rotation_y(spread(0.7)) * DQuat::from_rotation_x(spread(0.4)) * shot.forward;
        shot.scene.cast_ray(&Ray::new(eye, aim).unwrap())
    };
    let hit: Hit = std::iter::repeat_with(&mut fire).flatten().next().unwrap();
    Stamp::cut(brush, 0.03, 0.02).on(&hit).turn_degrees(spread(180.0))
}

fn heap() -> f64 {
    HEAP.current_usage() as f64 / MIB
}

/// The walk's laps, and the memory that the tessellator holds after them. Its cache has room for everything.
fn walk(shot: &Shot) -> (Laps, Tessellator, f64) {
    let (before, mut tessellator) = (heap(), Tessellator::new().streaming());
    let laps: Laps = Laps::new(&mut tessellator, shot, |view| view);
    (laps, tessellator, heap() - before)
}

/// Shoots once while a stream stands still. Returns the patches that this builds, and the frames until one has the hole.
fn single(scene: &mut Scene, stamp: Stamp, tessellator: &mut Tessellator, view: &View) -> [f64; 2] {
    tessellator.warm(scene, view).unwrap();
    let point: DVec3 = stamp.point();
    let ids = |frame: &Frame<'_>| -> usize {
        let near = frame.pieces().filter(|piece| piece.bounds().padded(0.03).contains(point));
        near.map(|piece| piece.triangle_count()).sum()
    };
    let (before, built) = (ids(&tessellator.frame(scene, view).unwrap()), tessellator.cache_stats().misses);
    scene.add_stamp(stamp).unwrap();
    let shown = (1..60).find(|_| {
        let frame: Frame<'_> = tessellator.frame(scene, view).unwrap();
        let is_shown: bool = ids(&frame) != before || frame.pending_patches() == 0;
        std::thread::sleep(if is_shown { Duration::ZERO } else { TICK });
        is_shown
    });
    tessellator.warm(scene, view).unwrap();
    [(tessellator.cache_stats().misses - built) as f64, shown.unwrap_or(60).into()]
}

pub fn all() {
    let (mut shot, rng) = (level(true), &mut Rng::with_seed(1));
    let (bare, mut tessellator, held_bare) = walk(&shot);
    let (brush, mut singles) = (brush(), Vec::<[f64; 2]>::new());
    for step in (0..SINGLES).map(|number| number * STEPS / SINGLES) {
        let (stamp, view) = (hole(&shot, &brush, step, rng), shot.view(step));
        singles.push(single(&mut shot.scene, stamp, &mut tessellator, &view));
    }
    let pieces: usize = tessellator.frame(&shot.scene, &shot.view(STEPS / 2)).unwrap().piece_count();
    drop(tessellator);
    shot.scene
        .stamps()
        .map(|(id, _)| id)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|id| shot.scene.remove_stamp(id).unwrap());

    let holes: Vec<Stamp> = (0..HOLES).map(|number| hole(&shot, &brush, number * STEPS / HOLES, rng)).collect();
    let before: f64 = heap();
    let adding: f64 = milliseconds(|| holes.iter().for_each(|it| _ = shot.scene.add_stamp(it.clone()).unwrap()));
    let in_scene: f64 = heap() - before;
    let (stamped, _tessellator, held) = walk(&shot);

    println!("{HOLES} holes: {:.1} µs each to add", adding * 1e3 / f64::from(HOLES));
    println!("  memory: {in_scene:.2} MiB in the scene; the tessellator has {held:.1} MiB against {held_bare:.1}");
    println!("  together {:.1} MB more", (in_scene + held - held_bare) * MIB / 1e6);
    let figures: [(&str, fn(&Laps) -> f64); 4] = [
        ("median warm frame, ms", |laps| laps.quantile(|it| it.milliseconds, 0.5)),
        ("mean warm frame, ms", Laps::mean_milliseconds),
        ("median triangles", |laps| laps.quantile(|it| it.triangles, 0.5)),
        ("cold frames within 2 px, %", Laps::sharp),
    ];
    for (name, figure) in figures {
        let [with, without] = [&stamped, &bare].map(figure);
        println!("  {name}: {with:.3} against {without:.3}, {:.2}×", with / without);
    }
    for (name, which) in [("patches built", 0), ("frames until it shows", 1)] {
        let [median, most] = [0.5, 1.0].map(|share| quantile(singles.iter().map(|it| it[which]), share));
        println!("one hole among {pieces} pieces, {name}: median {median}, at most {most}");
    }
}
