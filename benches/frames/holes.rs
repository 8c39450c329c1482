//! Bullet holes in the level, all along the walk and in its view.

use std::time::Duration;

use basrelief::glam::{DQuat, DVec3, Vec2};
use basrelief::{Brush, Frame, HeightMap, Hit, Ray, Scene, Stamp, Tessellator, View};
use fastrand::Rng;

use crate::HEAP;
use crate::level::level;
use crate::scenes::{SIZE, STEPS, Shot};
use crate::timing::{milliseconds, quantile};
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

/// The memory of the level with some holes, and of a new tessellator that has made one frame of it, in MB.
fn memory(holes: &[Stamp], step: u32) -> f64 {
    let (before, mut shot, mut tessellator) = (HEAP.current_usage(), level(true), Tessellator::new());
    holes.iter().for_each(|hole| _ = shot.scene.add_stamp(hole.clone()).unwrap());
    tessellator.frame(&shot.scene, &shot.view(step)).unwrap();
    (HEAP.current_usage() - before) as f64 / 1e6
}

/// The walk's laps, and what the cache holds after them in MB. It has room for every level of every patch.
fn walk(shot: &Shot) -> (Laps, f64) {
    let mut tessellator: Tessellator = Tessellator::new().streaming();
    (Laps::new(&mut tessellator, shot, |view| view), tessellator.cache_stats().bytes as f64 / 1e6)
}

/// Adds one hole under a still camera. Returns a waiting frame's number of new patches, the number of patches meshed in
/// or out of view, and the number of the first streamed frame that shows the hole.
fn single(scene: &mut Scene, stamp: Stamp, [tessellator, waiting]: &mut [Tessellator; 2], view: &View) -> [f64; 3] {
    waiting.frame(scene, view).unwrap();
    tessellator.warm(scene, view).unwrap();
    let point: DVec3 = stamp.point();
    let triangles = |frame: &Frame<'_>| -> usize {
        let near = frame.pieces().filter(|piece| piece.bounds().padded(0.03).contains(point));
        near.map(|piece| piece.triangle_count()).sum()
    };
    let (before, built) = (triangles(&tessellator.frame(scene, view).unwrap()), waiting.cache_stats().meshed);
    scene.add_stamp(stamp).unwrap();
    let shown = (1..60).find(|_| {
        let frame: Frame<'_> = tessellator.frame(scene, view).unwrap();
        let is_shown: bool = triangles(&frame) != before || frame.pending_patches() == 0;
        std::thread::sleep(if is_shown { Duration::ZERO } else { TICK });
        is_shown
    });
    let new: usize = waiting.frame(scene, view).unwrap().appeared().filter(|piece| piece.patch().is_some()).count();
    [new as f64, (waiting.cache_stats().meshed - built) as f64, shown.unwrap_or(60).into()]
}

fn one_at_a_time(brush: &Brush, rng: &mut Rng) {
    let (mut shot, mut tessellators) = (level(true), [Tessellator::new().streaming(), Tessellator::new()]);
    let shoot = |step: u32| -> [f64; 3] {
        let (stamp, view) = (hole(&shot, brush, step, rng), shot.view(step));
        single(&mut shot.scene, stamp, &mut tessellators, &view)
    };
    let singles: Vec<[f64; 3]> = (0..SINGLES).map(|number| number * STEPS / SINGLES).map(shoot).collect();
    let pieces: usize = tessellators[1].frame(&shot.scene, &shot.view(STEPS)).unwrap().piece_count();
    for (name, which) in [("new patches in the frame", 0), ("patches meshed", 1), ("the frame that shows it", 2)] {
        let [median, most] = [0.5, 1.0].map(|share| quantile(singles.iter().map(|it| it[which]), share));
        println!("one hole among {pieces} pieces, {name}: median {median}, at most {most}");
    }
}

/// Fires many overlapping shots at one spot of a wall, from 2 m.
fn bursts(brush: &Brush, rng: &mut Rng) {
    let (mut shot, mut tessellator) = (level(true), Tessellator::new());
    let wall: Hit = shot.scene.cast_ray(&Ray::new(shot.eye, [-1.0, -0.1, -0.3]).unwrap()).unwrap();
    let eye: DVec3 = wall.position() + (wall.plain_normal() + DVec3::Z * 0.5).normalize() * 2.0;
    let view: View = View::look_at(eye, wall.position(), SIZE);
    let bare: usize = tessellator.frame(&shot.scene, &view).unwrap().triangle_count();
    for count in 1..=100 {
        let aim: DVec3 = wall.position() + DVec3::from([(); 3].map(|()| rng.f64() - 0.5)) * 0.12;
        let hit: Hit = shot.scene.cast_ray(&Ray::new(eye, aim - eye).unwrap()).unwrap();
        shot.scene.add_stamp(Stamp::cut(brush, 0.03, 0.02).on(&hit).turn_degrees(rng.f64() * 360.0)).unwrap();
        if [2, 10, 30, 100].contains(&(count + 1)) {
            tessellator.frame(&shot.scene, &view).unwrap();
        } else if [2, 10, 30, 100].contains(&count) {
            let mut triangles: usize = 0;
            let time: f64 =
                milliseconds(|| triangles = tessellator.frame(&shot.scene, &view).unwrap().triangle_count());
            println!("hole {count} within 12 cm: {time:.1} ms to build, {} triangles more than none", triangles - bare);
        }
    }
}

pub fn all() {
    let (mut shot, brush, rng) = (level(true), brush(), &mut Rng::with_seed(1));
    bursts(&brush, &mut Rng::with_seed(2));
    one_at_a_time(&brush, rng);
    let holes: Vec<Stamp> = (0..HOLES).map(|number| hole(&shot, &brush, number * STEPS / HOLES, rng)).collect();
    let more: Vec<f64> = (0..STEPS).step_by(30).map(|step| memory(&holes, step) - memory(&[], step)).collect();
    let [median, most] = [0.5, 1.0].map(|share| quantile(more.iter().copied(), share));
    println!("{HOLES} holes, with all that a frame needs of them: median {median:.1} MB, at most {most:.1} MB");

    let (bare, cached_bare) = walk(&shot);
    let adding: f64 = milliseconds(|| holes.iter().for_each(|it| _ = shot.scene.add_stamp(it.clone()).unwrap()));
    let (stamped, cached) = walk(&shot);
    println!("  {:.1} µs each to add", adding * 1e3 / f64::from(HOLES));
    println!("  cache after the walk: {cached:.1} MB against {cached_bare:.1}");
    let compare = |name: &str, figure: fn(&Laps) -> f64| {
        let [with, without] = [&stamped, &bare].map(figure);
        println!("  {name}: {with:.3} against {without:.3}, {:.2}×", with / without);
    };
    compare("median warm frame, ms", |laps| laps.quantile(|it| it.milliseconds, 0.5));
    compare("mean warm frame, ms", Laps::mean_milliseconds);
    compare("median triangles", |laps| laps.quantile(|it| it.triangles, 0.5));
    compare("median error of a cold frame, px", |laps| quantile(laps.cold.iter().map(|it| it.error), 0.5));
    compare("its 99th percentile", |laps| quantile(laps.cold.iter().map(|it| it.error), 0.99));
    compare("cold frames within 2 px, %", Laps::sharp);
}
