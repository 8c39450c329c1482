//! Tests the scans against a brute-force evaluation of every sample in `f64`.

use fastrand::Rng;
use fearless_simd::Level;

use super::{Bands, Batch, Cutoff, Fits, Found, Gauge, LANES, Scanner, Search};
use crate::height::Extent;
use crate::mesher::grid::{Bound, Grid, Point, Rect};

const SIDE: i32 = 150;
/// The grid's samples are a part of a larger one's.
const HELD: Rect = Rect { first: [37, 11], last: [36 + SIDE, 10 + SIDE] };

/// For each sample in scope that is in or on a triangle: its barycentric weights, its position and the error there.
fn samples_under(grid: &Grid, scope: Rect, corners: [Point; 3]) -> Vec<([f64; 3], [i32; 2], f64)> {
    let mut found = Vec::new();
    for (x, y) in (scope.first[1]..=scope.last[1]).flat_map(|y| (scope.first[0]..=scope.last[0]).map(move |x| (x, y))) {
        let [a, b, c] = corners.map(|it| [it.x - (x << grid.shift), it.y - (y << grid.shift)].map(f64::from));
        let areas = [(b, c), (c, a), (a, b)].map(|(from, to)| to[0] * from[1] - from[0] * to[1]);
        if areas.iter().all(|area| *area >= 0.0) {
            let shares = areas.map(|area| area / areas.iter().sum::<f64>());
            let height: f64 = (0..3).map(|k| shares[k] * f64::from(corners[k].height)).sum();
            let sample = grid.samples[((y - HELD.first[1]) * SIDE + x - HELD.first[0]) as usize];
            found.push((shares, [x, y], height - f64::from(sample)));
        }
    }
    found
}

/// A triangle of any size. About half are slivers.
fn random_triangle(rng: &mut Rng, grid: &Grid) -> [Point; 3] {
    loop {
        let reach = 2 << rng.u32(..7) << grid.shift;
        let [low, high] = [HELD.first, HELD.last].map(|place| place.map(|at| at << grid.shift));
        let a = [0, 1].map(|axis| rng.i32(low[axis]..=high[axis]));
        let mut near = |to: [i32; 2], by: i32| [0, 1].map(|k| (to[k] + rng.i32(-by..=by)).clamp(low[k], high[k]));
        let b = near(a, reach);
        let c = if a[0] % 2 == 0 { near([(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], 1) } else { near(a, reach) };
        if (b[1] - a[1]) * (c[0] - a[0]) > (b[0] - a[0]) * (c[1] - a[1]) {
            return [a, b, c].map(|[x, y]| Point { x, y, height: grid.surface_at(x, y) });
        }
    }
}

fn for_random_batches(mut check: impl FnMut(&Grid, Rect, Bound, &Batch)) {
    for seed in 0..90 {
        let mut rng = Rng::with_seed(seed);
        let (offset, cliff, noise) = ([0.0, 3000.0][rng.usize(..2)], [0.0, 40.0][rng.usize(..2)], rng.f32().powi(4));
        let mut height = |x: f32, y: f32| (x / 31.0).sin() * (y / 23.0).cos() + noise * rng.f32();
        let places = (0..SIDE * SIDE).map(|index| ((index % SIDE) as f32, (index / SIDE) as f32));
        let mut samples: Vec<f32> = places.map(|(x, y)| offset + height(x, y) + cliff * f32::from(x > y)).collect();
        let extent = Extent::of(&samples);
        samples.extend([f32::NAN; LANES]);
        let (shift, level) = (rng.u32(..3), Level::new());
        let grid = Grid {
            samples: &samples,
            held: HELD,
            stride: SIDE as usize,
            columns: 300,
            rows: 300,
            extent,
            shift,
            level,
        };
        let mut batch = Batch::default();
        batch.load((0..rng.usize(1..=LANES)).map(|_| random_triangle(&mut rng, &grid)));
        let scope = HELD.without([(); 4].map(|()| rng.bool()));
        check(&grid, scope, Bound::new([0.05, 0.5][rng.usize(..2)], extent), &batch);
    }
}

fn largest(samples: &[([f64; 3], [i32; 2], f64)]) -> f64 {
    samples.iter().map(|sample| sample.2.abs()).fold(0.0, f64::max)
}

#[test]
fn the_worst_sample_is_found_and_its_error_is_never_understated() {
    for_random_batches(|grid, scope, bound, batch| {
        let mut found = Found::default();
        Scanner::default().worst(batch, grid, &scope, bound, Search::All, &mut found);
        for lane in batch.lanes() {
            let (samples, error) = (samples_under(grid, scope, batch.triangle(lane)), f64::from(found.errors[lane]));
            let (truth, room) = (largest(&samples), f64::from(bound.threshold / 32.0 + bound.slack));
            assert!(error + f64::from(bound.slack) >= truth && error <= truth + room, "{error} for {truth}");
            let place = grid.place(found.indices[lane] as u32);
            assert!(truth <= room || samples.iter().any(|it| it.1 == place && it.2.abs() >= truth - room));
        }
    });
}

#[test]
fn a_fit_never_understates_an_error_and_pulls_as_its_samples_do() {
    let (mut banded, mut compared) = (0, 0);
    for_random_batches(|grid, scope, bound, batch| {
        let (bands, threshold) = (Bands::new(grid, bound), f64::from(bound.threshold));
        banded += usize::from(bands.is_some());
        let [plain, with_bands] = [None, bands.as_ref()].map(|bands| {
            let (gauge, mut fits) = (Gauge { grid, scope, bands, scale: 1.0 / bound.threshold }, Fits::default());
            assert!(Scanner::default().fit(batch, &gauge, &mut { Cutoff::NONE }, &mut fits));
            fits.fits
        });
        for lane in batch.lanes() {
            let samples = samples_under(grid, scope, batch.triangle(lane));
            let truth = (largest(&samples) - f64::from(bound.slack)) / threshold;
            assert!(f64::from(plain[lane].error) >= truth);
            assert!(f64::from(with_bands[lane].error) >= truth.min(1.0));

            // The scan of a longer triangle may include samples that graze it.
            let Rect { first, last } = grid.box_of(&batch.triangle(lane));
            if truth > 0.5 && (last[0] - first[0] + last[1] - first[1] + 4) << (2 * grid.shift) < 1000 {
                let slope = |error: f64| (error / threshold).powi(5) + 0.08 / 3.0 * error / threshold;
                let pull = |k: usize| samples.iter().map(|it| it.0[k] * slope(it.2)).sum::<f64>();
                let size: f64 = samples.iter().map(|it| slope(it.2).abs()).sum();
                let weight = (largest(&samples) / threshold).powi(2) + 0.15;
                (0..3).for_each(|k| assert!((f64::from(plain[lane].pulls[k]) / weight - pull(k)).abs() < 0.02 * size));
                compared += 1;
            }
        }
    });
    assert!(banded > 5 && compared > 50, "{banded}, {compared}");
}
