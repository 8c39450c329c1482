//! How texture space is divided into the windows that patches cover.

use glam::I64Vec2;

use crate::height::CellRect;
use crate::tessellator::patch::MESHED_CELLS;

/// Halves a window across its longer side. Returns that axis and the two halves, which share a line of samples.
///
/// The line is the roundest one near the middle (see [`roundest`]), counted from the start of a repeat. So, away from
/// their outlines, all polygons and all repeats get the same windows, and share their patches.
pub(super) fn halve(window: CellRect, periods: [Option<i64>; 2]) -> (usize, [CellRect; 2]) {
    let cells: I64Vec2 = window.cells();
    // Sides that differ only by the rim around a footprint count as equal.
    let axis: usize =
        usize::from(cells.y > cells.x + cells.x / 8 || (cells.y > MESHED_CELLS && cells.x <= MESHED_CELLS));
    let margin: i64 = (cells[axis] / 4).max(1);
    let (low, high) = (window.first[axis] + margin, window.last[axis] - margin);
    let line: i64 = match periods[axis] {
        Some(period) if (low - 1).div_euclid(period) < high.div_euclid(period) => {
            roundest((low - 1).div_euclid(period) + 1, high.div_euclid(period)) * period
        }
        Some(period) => low - low.rem_euclid(period) + roundest(low.rem_euclid(period), high.rem_euclid(period)),
        None => roundest(low, high),
    };
    let mut halves: [CellRect; 2] = [window; 2];
    (halves[0].last[axis], halves[1].first[axis]) = (line, line);
    (axis, halves)
}

/// The number from `low` to `high` that the highest power of two divides.
fn roundest(low: i64, high: i64) -> i64 {
    if low <= 0 && high >= 0 { 0 } else { high & (-1 << ((low - 1) ^ high).ilog2()) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn roundest_matches_a_search() {
        for low in -70..70_i64 {
            for high in low..70 {
                assert_eq!(Some(super::roundest(low, high)), (low..=high).max_by_key(|n| n.trailing_zeros()));
            }
        }
    }
}
