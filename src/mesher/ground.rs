//! A map's heights in world units. They are read one part at a time, so that the part stays in the CPU cache and the
//! whole map is never copied.

use std::cell::RefCell;

use fearless_simd::Level;

use super::grid::{Grid, LEVEL_REACH, Rect};
use super::scan::LANES;
use crate::height::{Extent, HeightMap, SampleGrid};
use crate::simd::dispatch;

/// A thread keeps a buffer of up to this many samples for its next part.
const KEPT_SAMPLES: usize = 1 << 18;

thread_local! {
    static SAMPLES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub map: &'a HeightMap,
    pub scale: f64,
}

impl Ground<'_> {
    /// The whole grid, with no samples loaded.
    pub fn grid(self) -> Grid<'static> {
        let Extent { low, high, holes } = self.map.extent();
        let mut ends: [f32; 2] = [low, high];
        self.scale_all(&mut ends);
        let extent: Extent = Extent { holes, ..if low <= high { Extent::of(&ends) } else { Extent::EMPTY } };
        let (columns, rows) = (self.map.width() as i32, self.map.height() as i32);
        let held: Rect = Rect { first: [0; 2], last: [-1; 2] };
        Grid { samples: &[], held, stride: 0, columns, rows, extent, shift: 0, level: Level::new() }
    }

    #[inline(always)]
    fn scale_all(self, values: &mut [f32]) {
        // Both branches give the same heights if the scale is exact in `f32`, and the first is faster.
        match self.scale as f32 {
            short if f64::from(short) == self.scale => {
                values.iter_mut().for_each(|value| *value = *value * short + 0.0)
            }
            _ => values.iter_mut().for_each(|value| *value = (f64::from(*value) * self.scale + 0.0) as f32),
        }
    }

    /// Fills `out` with the heights of a row, starting at a column.
    pub fn read_row(self, [column, row]: [i32; 2], out: &mut [f32]) {
        self.map.read_row(column as u32, row as u32, out);
        dispatch!(Level::new(), _simd => self.scale_all(out));
    }

    pub fn at(self, place: [i32; 2]) -> f32 {
        let mut height: [f32; 1] = [0.0];
        self.read_row(place, &mut height);
        height[0]
    }

    /// Calls `work` with `grid`, loaded with all the samples that triangles within `rect` need.
    pub fn with_part<T>(self, grid: &Grid, rect: Rect, work: impl FnOnce(Grid) -> T) -> T {
        let margin: i32 = LEVEL_REACH + 1;
        let held: Rect = Rect { first: rect.first.map(|at| at - margin), last: rect.last.map(|at| at + margin) };
        let held: Rect = held.within(grid.rect());
        let [stride, rows] = [0, 1].map(|axis| (held.last[axis] - held.first[axis] + 1) as usize);
        let mut samples: Vec<f32> = SAMPLES.take();
        let length: usize = stride * rows + LANES;
        samples.resize(samples.len().max(length), 0.0);
        let (lines, spare) = samples[..length].split_at_mut(stride * rows);
        spare.fill(0.0);
        for (row, line) in (held.first[1]..).zip(lines.chunks_exact_mut(stride)) {
            self.read_row([held.first[0], row], line);
        }
        let result: T = work(Grid { samples: &samples[..length], held, stride, ..*grid });
        if samples.capacity() <= KEPT_SAMPLES {
            SAMPLES.set(samples);
        }
        result
    }
}
