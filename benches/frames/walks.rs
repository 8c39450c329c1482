//! A game's frame loop at 60 Hz, with a streamed camera that walks and looks around.

use std::time::{Duration, Instant};

use basrelief::{Frame, Piece, Scene, Tessellator, View};

use crate::level::level;
use crate::scenes::{self, STEPS, Shot};
use crate::timing::{MIB, milliseconds, quantile};

const TICK: Duration = Duration::from_micros(16_667);

struct Sample {
    milliseconds: f64,
    error: f64,
    triangles: f64,
    new_triangles: f64,
}

/// All that an engine does before it uploads.
fn sample(tessellator: &mut Tessellator, scene: &Scene, view: &View) -> Sample {
    let start: Instant = Instant::now();
    let frame: Frame<'_> = tessellator.frame(scene, view).unwrap();
    let appeared: Vec<Piece<'_>> = frame.appeared().collect();
    let new_triangles: f64 = appeared.iter().map(Piece::triangle_count).sum::<usize>() as f64;
    let (error, triangles) = (frame.error(), frame.triangle_count() as f64);
    Sample { milliseconds: start.elapsed().as_secs_f64() * 1e3, error, triangles, new_triangles }
}

fn lap(tessellator: &mut Tessellator, shot: &Shot) -> Vec<Sample> {
    let start: Instant = Instant::now();
    let on_tick = |step: u32| -> Sample {
        std::thread::sleep((TICK * step).saturating_sub(start.elapsed()));
        sample(tessellator, &shot.scene, &shot.view(step))
    };
    (0..STEPS).map(on_tick).collect()
}

fn walk(shot: &Shot) {
    let (mut tessellator, scene) = (Tessellator::new().streaming(), &shot.scene);
    let load: f64 = milliseconds(|| tessellator.warm(scene, &shot.view(0)).unwrap());
    let sharp: usize = lap(&mut tessellator, shot).iter().filter(|sample| sample.error <= 2.0).count();
    (0..STEPS).rev().for_each(|step| tessellator.warm(scene, &shot.view(step)).unwrap());
    let (warm, cut_bytes) = (lap(&mut tessellator, shot), tessellator.cut_bytes());

    let last: View = shot.view(STEPS - 1);
    let still: f64 = quantile((0..STEPS).map(|_| sample(&mut tessellator, scene, &last).milliseconds), 0.5);
    // The baseline has the same cache, and keeps nothing else.
    let anew = (0..STEPS).step_by(12).map(|step| {
        tessellator.close_channel(0);
        sample(&mut tessellator, scene, &shot.view(step)).milliseconds
    });
    let anew: f64 = quantile(anew, 0.5);

    let median = |figure: fn(&Sample) -> f64| quantile(warm.iter().map(figure), 0.5);
    let times = warm.iter().map(|sample| sample.milliseconds);
    let (typical, mean) = (median(|sample| sample.milliseconds), times.clone().sum::<f64>() / f64::from(STEPS));
    println!(
        "walk/{}: {} polygons, {:.0} triangles, {:.1}% new each frame\n  \
         median {typical:.2} ms, mean {mean:.2}, 99th percentile {:.1}, still {still:.4}; \
         cut anew {anew:.1} ms, {:.0}× the median\n  \
         first view {load:.0} ms; {:.0}% of a cold walk within 2 px; cut {:.1} MiB",
        shot.name,
        scene.polygons().count(),
        median(|sample| sample.triangles),
        median(|sample| 100.0 * sample.new_triangles / sample.triangles),
        quantile(times, 0.99),
        anew / typical,
        100.0 * sharp as f64 / f64::from(STEPS),
        cut_bytes as f64 / MIB,
    );
}

pub fn all() {
    [level(false), level(true), scenes::town(500), scenes::floor(), scenes::mountain()].iter().for_each(walk);
}
