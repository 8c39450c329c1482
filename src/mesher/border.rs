//! The vertices along a line of samples that two meshes share.

use super::grid::round_up;

/// The height at `index` on the segment between two samples of a line.
pub(super) fn height_between(samples: &[f32], from: usize, to: usize, index: usize) -> f64 {
    let (start, end) = (f64::from(samples[from]), f64::from(samples[to]));
    start + (end - start) * (index - from) as f64 / (to - from) as f64
}

/// The largest distance of a sample from the polyline through `kept`, leaving out holes.
pub(super) fn line_error(samples: &[f32], kept: &[u16]) -> f32 {
    let mut largest: f64 = 0.0;
    for pair in kept.windows(2) {
        let (from, to) = (usize::from(pair[0]), usize::from(pair[1]));
        for index in from + 1..to {
            largest = largest.max((height_between(samples, from, to, index) - f64::from(samples[index])).abs());
        }
    }
    round_up(largest)
}

/// The vertices to keep along one border: both ends, the ends of each run of valid samples, and enough between them to
/// stay within `tolerance`. The result depends only on that line of samples and the tolerance.
pub(crate) fn border_vertices(samples: &[f32], tolerance: f32) -> Vec<u16> {
    simplify_line(samples, tolerance, |_| false)
}

/// [`border_vertices`], keeping the `required` samples as well.
pub(super) fn simplify_line(samples: &[f32], tolerance: f32, required: impl Fn(usize) -> bool) -> Vec<u16> {
    // The margin keeps rounding error in the slopes below from exceeding the tolerance.
    let tolerance: f64 = f64::from(tolerance.max(0.0)) * (1.0 - 1e-6);
    let mut kept: Vec<u16> = Vec::new();
    let mut from: usize = 0;
    while from < samples.len() {
        if !samples[from].is_nan() || from == 0 || from + 1 == samples.len() {
            kept.push(from as u16);
        }
        // Advance to the furthest sample for which the segment from `from` is within the tolerance of all samples
        // between.
        let (mut lowest, mut highest) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut furthest: usize = from + 1;
        for (to, &sample) in samples.iter().enumerate().skip(from + 1) {
            let (rise, run) = (f64::from(sample) - f64::from(samples[from]), (to - from) as f64);
            if rise.is_nan() || lowest > highest {
                break;
            }
            if (lowest..=highest).contains(&(rise / run)) {
                furthest = to;
            }
            if required(to) {
                break;
            }
            lowest = lowest.max((rise - tolerance) / run);
            highest = highest.min((rise + tolerance) / run);
        }
        from = furthest;
    }
    kept
}
