//! Groups a dense prototype's polygons into small spatial cells, so that it can be processed in batches.

use std::ops::Range;

use glam::DVec3;

use crate::scene::faces::bisect;
use crate::scene::handle::MaterialId;
use crate::scene::polygon::Polygon;
use crate::scene::tree::box_around;

/// A prototype with more polygons than this is dense.
pub(crate) const DENSE: usize = 4096;
/// The most polygons in a batch, and in a cell.
const BATCH: usize = 512;
const CELL: usize = 32;

/// Empty unless the prototype is dense.
#[derive(Default)]
pub(super) struct Cells {
    pub all: Vec<Cell>,
    /// Each batch is a range of neighbouring cells, with their bounding box.
    pub batches: Vec<(Range<usize>, [DVec3; 2])>,
}

pub(super) struct Cell {
    /// The polygons' indices, ascending.
    pub polygons: Box<[u32]>,
    pub bounds: [DVec3; 2],
}

impl Cells {
    pub fn new(polygons: &[(Polygon, MaterialId)]) -> Self {
        let mut cells: Self = Self::default();
        if polygons.len() <= DENSE {
            return cells;
        }
        let boxes: Vec<[DVec3; 2]> = polygons.iter().map(|(polygon, _)| box_around(polygon.corners(), 0.0)).collect();
        let with_area = (0..polygons.len() as u32).filter(|&index| polygons[index as usize].0.corners().len() > 2);
        for batch in parted(with_area.collect(), BATCH, &boxes) {
            let first: usize = cells.all.len();
            for mut polygons in parted(batch, CELL, &boxes) {
                polygons.sort_unstable();
                let bounds: [DVec3; 2] = box_around(polygons.iter().flat_map(|&index| boxes[index as usize]), 0.0);
                cells.all.push(Cell { polygons: polygons.into(), bounds });
            }
            let bounds: [DVec3; 2] = box_around(cells.all[first..].iter().flat_map(|cell| cell.bounds), 0.0);
            cells.batches.push((first..cells.all.len(), bounds));
        }
        cells
    }

    /// The indices of the cells whose boxes are `wanted`, ascending.
    pub fn matching(&self, wanted: impl Fn([DVec3; 2]) -> bool) -> Vec<usize> {
        let near = self.batches.iter().filter(|(_, bounds)| wanted(*bounds)).flat_map(|(cells, _)| cells.clone());
        near.filter(|&cell| wanted(self.all[cell].bounds)).collect()
    }
}

/// Halves some polygons until no part has more than `most`.
fn parted(polygons: Vec<u32>, most: usize, boxes: &[[DVec3; 2]]) -> Vec<Vec<u32>> {
    match polygons.len() {
        0 => Vec::new(),
        count if count <= most => vec![polygons],
        _ => {
            let halves: [Vec<u32>; 2] = bisect(polygons, |index| boxes[index as usize].iter().sum());
            halves.into_iter().flat_map(|half| parted(half, most, boxes)).collect()
        }
    }
}
