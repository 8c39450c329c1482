//! The triangles of a whole map, extrapolated from small squares of it.

use glam::DVec2;
use rayon::prelude::*;

use super::grid::Rect;
use super::ground::Ground;
use super::job::Job;
use super::tiling::mesh_part;
use crate::estimate::Estimate;

/// Cells along a side of each square.
const SIDE: i32 = 64;
/// Multiples of this step, modulo 1, cover the unit square evenly (the R2 sequence).
const STEP: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);

pub(super) fn sampled_triangles(ground: Ground, job: &Job) -> usize {
    let cells: [i32; 2] = job.grid.rect().last;
    let size: [i32; 2] = cells.map(|cells| cells.min(SIDE));
    let triangles_in = |number: usize| -> usize {
        let share: DVec2 = (STEP * number as f64 + 0.5).fract();
        let first: [i32; 2] = [0, 1].map(|axis| (share[axis] * f64::from(cells[axis] - size[axis] + 1)) as i32);
        let square: Rect = Rect { first, last: [0, 1].map(|axis| first[axis] + size[axis]) };
        mesh_part(ground, job, square).triangles.len()
    };
    let sampled: usize = (0..Estimate::SAMPLES).into_par_iter().map(triangles_in).sum();
    let squares: f64 = (0..2).map(|axis| f64::from(cells[axis]) / f64::from(size[axis])).product();
    (sampled as f64 / Estimate::SAMPLES as f64 * squares) as usize
}
