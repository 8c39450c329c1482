//! The search for the finest tolerance that fits a cap on triangles.

use crate::error::Result;

/// The search ends at a mesh with at least this fraction of the cap.
const CLOSE_ENOUGH: f64 = 0.97;
const MOST_TRIALS: usize = 24;
/// The triangle count is assumed proportional to the tolerance to this power, until two trials give a better estimate.
const USUAL_SLOPE: f64 = -1.3;

/// A tolerance and the triangles that it gave.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub tolerance: f64,
    pub triangles: usize,
}

/// Searches between the tolerance `finest` and the trial `fits`, which is within the cap, starting at `guess`. Returns
/// the finest trial found to fit. That is always the last one for which `count` was within the cap, or else `fits`.
pub(crate) fn search(
    cap: usize,
    finest: f64,
    mut fits: Trial,
    mut guess: f64,
    mut count: impl FnMut(f64) -> Result<usize>,
) -> Result<Trial> {
    let aim: f64 = cap as f64 * (1.0 + CLOSE_ENOUGH) / 2.0;
    // A tolerance below this is treated as zero.
    let negligible: f64 = fits.tolerance * 1e-8;
    let mut too_fine: Option<f64> = None;
    let mut last: Option<Trial> = None;
    for _ in 0..MOST_TRIALS {
        if fits.tolerance <= finest
            || fits.triangles as f64 >= cap as f64 * CLOSE_ENOUGH
            || too_fine.is_some_and(|tolerance| tolerance.max(negligible) * 1.005 > fits.tolerance)
        {
            break;
        }
        let tolerance: f64 = match too_fine.map(|tolerance| tolerance.max(negligible)) {
            // Stay well inside the bracket, so that it shrinks even where the counts are discontinuous.
            Some(low) => {
                let margin: f64 = (fits.tolerance / low).powf(0.15);
                guess.max(low * margin).min(fits.tolerance / margin)
            }
            None if guess <= finest.max(negligible) => finest,
            None => guess.min(fits.tolerance * 0.99),
        };
        let trial: Trial = Trial { tolerance, triangles: count(tolerance)? };
        if trial.triangles <= cap {
            fits = trial;
        } else {
            too_fine = Some(tolerance);
        }
        let slope: f64 = last
            .map(|last| (trial.triangles as f64 / last.triangles as f64).ln() / (tolerance / last.tolerance).ln())
            .filter(|slope| slope.is_finite())
            .map_or(USUAL_SLOPE, |slope| slope.min(-0.01));
        guess = tolerance * (aim / trial.triangles as f64).powf(1.0 / slope).clamp(1.0 / 8.0, 8.0);
        last = Some(trial);
    }
    // A result near the cap is not good enough if the requested tolerance also fits.
    if fits.tolerance > finest && fits.tolerance < 1.25 * finest && too_fine != Some(finest) {
        let trial: Trial = Trial { tolerance: finest, triangles: count(finest)? };
        fits = if trial.triangles <= cap { trial } else { fits };
    }
    Ok(fits)
}
