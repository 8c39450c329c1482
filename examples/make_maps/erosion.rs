//! Rivers cut into rising ground, by the stream power law: faster where it is steep and much water passes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::grid::Grid;

/// One time step. The border is fixed, and drains all the water. Returns the fraction of the map that drains through
/// each texel.
pub fn erode(ground: &mut Grid<f32>, uplift: &Grid<f32>, time: f32, random: &mut fastrand::Rng) -> Grid<f32> {
    let (side, cell) = (ground.side, 1.0 / ground.side as f32);
    let flows: Vec<[usize; 2]> = flows(ground, random);
    let mut drained: Grid<f32> = ground.map(|_| cell * cell);
    for &[from, to] in flows.iter().rev() {
        drained.values[to] += drained.values[from];
    }
    for [from, to] in flows {
        let distance: f32 = if [1, side].contains(&from.abs_diff(to)) { cell } else { cell * 2f32.sqrt() };
        let (rise, below) = (uplift.values[from], ground.values[to]);
        // The constant stands for rockfall, which keeps slopes finite where no water gathers.
        let cutting: f32 = time * (0.62 + 48.0 * drained.values[from].sqrt()) / distance;
        ground.values[from] = (ground.values[from] + time * rise + cutting * below) / (1.0 + cutting);
    }
    drained
}

/// Each inner texel and the neighbour that it drains to, from the sea upwards. A basin drains over its lowest rim.
fn flows(ground: &Grid<f32>, random: &mut fastrand::Rng) -> Vec<[usize; 2]> {
    let (side, heights) = (ground.side, &ground.values);
    let on_border = |index: usize| [index % side, index / side].iter().any(|&at| at == 0 || at == side - 1);
    let around = |index: usize| {
        [1, side, side - 1, side + 1].into_iter().flat_map(move |step| [index.wrapping_sub(step), index + step])
    };
    // Heights are not negative, so their bits are in the same order.
    let entry = |index: usize| Reverse((heights[index].to_bits(), index));
    let mut queued: Vec<bool> = (0..side * side).map(on_border).collect();
    let mut flooded: Vec<bool> = queued.clone();
    let mut shore: BinaryHeap<_> = (0..side * side).filter(|&index| queued[index]).map(entry).collect();
    let mut flows: Vec<[usize; 2]> = Vec::new();
    while let Some(Reverse((_, here))) = shore.pop() {
        if !flooded[here] {
            // Randomness keeps the valleys from aligning with the grid.
            let pull = |(turn, next): (usize, usize)| {
                let slope: f32 = (heights[here] - heights[next]) * if turn < 4 { 1.0 } else { 0.707 };
                flooded[next].then(|| (slope * (0.25 + random.f32()), next))
            };
            let steepest = around(here).enumerate().filter_map(pull).max_by(|a, b| a.0.total_cmp(&b.0));
            flows.extend(steepest.map(|(_, next)| [here, next]));
            flooded[here] = true;
        }
        for next in around(here).filter(|&next| next < side * side) {
            if !std::mem::replace(&mut queued[next], true) {
                shore.push(entry(next));
            }
        }
    }
    flows
}
