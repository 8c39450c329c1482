//! A game's frame loop at 60 Hz, with a streamed camera that walks and looks around.

use std::time::{Duration, Instant};

use basrelief::{Frame, Piece, Scene, Tessellator, View};

use crate::level::level;
use crate::scenes::{self, STEPS, Shot};
use crate::timing::{MIB, milliseconds, quantile};

pub const TICK: Duration = Duration::from_micros(16_667);

/// Applies a walk's non-default view settings.
pub type Switches = fn(View) -> View;

pub struct Sample {
    pub milliseconds: f64,
    pub error: f64,
    pub triangles: f64,
    pub new_triangles: f64,
}

/// The first view, and two laps after it: one on a cold cache, and one with every patch cached.
pub struct Laps {
    pub load_milliseconds: f64,
    pub cold: Vec<Sample>,
    pub warm: Vec<Sample>,
}

impl Laps {
    pub fn new(tessellator: &mut Tessellator, shot: &Shot, switches: Switches) -> Self {
        Self::along(tessellator, &shot.scene, &(0..STEPS).map(|step| switches(shot.view(step))).collect::<Vec<View>>())
    }

    pub fn along(tessellator: &mut Tessellator, scene: &Scene, views: &[View]) -> Self {
        let load_milliseconds: f64 = milliseconds(|| tessellator.warm(scene, &views[0]).unwrap());
        let cold: Vec<Sample> = lap(tessellator, scene, views);
        views.iter().rev().for_each(|view| tessellator.warm(scene, view).unwrap());
        Self { load_milliseconds, cold, warm: lap(tessellator, scene, views) }
    }

    /// A quantile of the warm lap.
    pub fn quantile(&self, figure: fn(&Sample) -> f64, share: f64) -> f64 {
        quantile(self.warm.iter().map(figure), share)
    }

    pub fn mean_milliseconds(&self) -> f64 {
        self.warm.iter().map(|sample| sample.milliseconds).sum::<f64>() / f64::from(STEPS)
    }

    /// The percentage of the cold lap that is within 2 px.
    pub fn sharp(&self) -> f64 {
        100.0 * self.cold.iter().filter(|sample| sample.error <= 2.0).count() as f64 / f64::from(STEPS)
    }
}

/// Times all that an engine does before it uploads.
fn sample(tessellator: &mut Tessellator, scene: &Scene, view: &View) -> Sample {
    let start: Instant = Instant::now();
    let frame: Frame<'_> = tessellator.frame(scene, view).unwrap();
    let appeared: Vec<Piece<'_>> = frame.appeared().collect();
    let new_triangles: f64 = appeared.iter().map(Piece::triangle_count).sum::<usize>() as f64;
    let (error, triangles) = (frame.error(), frame.triangle_count() as f64);
    Sample { milliseconds: start.elapsed().as_secs_f64() * 1e3, error, triangles, new_triangles }
}

pub fn lap(tessellator: &mut Tessellator, scene: &Scene, views: &[View]) -> Vec<Sample> {
    let start: Instant = Instant::now();
    let on_tick = |(step, view): (u32, &View)| -> Sample {
        std::thread::sleep((TICK * step).saturating_sub(start.elapsed()));
        sample(tessellator, scene, view)
    };
    (0..).zip(views).map(on_tick).collect()
}

fn walk(shot: &Shot) {
    let (mut tessellator, scene) = (Tessellator::new().streaming(), &shot.scene);
    let (laps, cut_bytes) = (Laps::new(&mut tessellator, shot, |view| view), tessellator.cut_bytes());

    let last: View = shot.view(STEPS - 1);
    let still: f64 = quantile((0..STEPS).map(|_| sample(&mut tessellator, scene, &last).milliseconds), 0.5);
    // The baseline keeps the patch cache, but rebuilds the cut in every frame.
    let anew = (0..STEPS).step_by(12).map(|step| {
        tessellator.close_channel(0);
        sample(&mut tessellator, scene, &shot.view(step)).milliseconds
    });
    let anew: f64 = quantile(anew, 0.5);

    let median = |figure: fn(&Sample) -> f64| laps.quantile(figure, 0.5);
    let (typical, mean, load) =
        (median(|sample| sample.milliseconds), laps.mean_milliseconds(), laps.load_milliseconds);
    println!(
        "walk/{}: {} polygons, {:.0} triangles, {:.1}% new each frame\n  \
         median {typical:.2} ms, mean {mean:.2}, 99th percentile {:.1}, still {still:.4}; \
         cut anew {anew:.1} ms, {:.0}× the median\n  \
         first view {load:.0} ms; {:.0}% of a cold walk within 2 px; cut {:.1} MiB",
        shot.name,
        scene.polygons().count(),
        median(|sample| sample.triangles),
        median(|sample| 100.0 * sample.new_triangles / sample.triangles),
        laps.quantile(|sample| sample.milliseconds, 0.99),
        anew / typical,
        laps.sharp(),
        cut_bytes as f64 / MIB,
    );
}

pub fn all() {
    [level(false), level(true), scenes::town(500), scenes::floor(), scenes::mountain()].iter().for_each(walk);
}
