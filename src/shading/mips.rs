//! Mip chains.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::height::{ColorMap, Heights, Wrap};

/// The mip level follows a sample's area on the polygon, with the stretch from an oblique view limited to this factor.
/// At more oblique angles the visible relief is mostly slopes that face the eye.
pub(crate) const MOST_STRETCH: f32 = 6.0;
/// The fraction of each octave over which one level blends into the next. Elsewhere one bilinear sample is enough.
pub(crate) const MIP_FADE: f32 = 0.125;
pub(crate) const LIGHTMAP_WRAP: [Wrap; 2] = [Wrap::Clamp; 2];
pub(crate) const DECAL_WRAP: [Wrap; 2] = [Wrap::Clamp; 2];
/// The minimum number of a level's rows for one parallel task.
pub(super) const ROWS_A_TASK: usize = 64;

/// Identifies the map, and the version of it, that a chain was made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ChainKey {
    lineage: u64,
    /// Clones of a map that were edited separately have the same lineage but different content.
    content: u64,
    wrap: [Wrap; 2],
}

impl ChainKey {
    pub fn of_colors(map: &ColorMap, wrap: [Wrap; 2]) -> Self {
        Self { lineage: map.lineage(), content: map.stamp(), wrap }
    }

    pub fn of_heights(heights: Heights<'_>) -> Self {
        Self { lineage: heights.source.lineage(), content: heights.source.whole().key, wrap: heights.wrap }
    }

    /// Whether both keys are for versions of the same map, so that a chain for one can be updated for the other.
    pub fn is_akin(self, other: Self) -> bool {
        (self.lineage, self.wrap) == (other.lineage, other.wrap)
    }
}

/// Texels with a border of one all round, so that a bilinear sample never has to wrap.
pub(crate) struct MipLevel {
    pub size: UVec2,
    /// Texels per unit of texture coordinate. Less than `size` where an odd size was rounded up.
    pub density: Vec2,
    stride: usize,
    pub texels: Vec<i32>,
}

impl MipLevel {
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The rows from `first` up to `end`, each without its border.
    pub fn rows_mut(&mut self, first: u32, end: u32) -> impl IndexedParallelIterator<Item = (u32, &mut [i32])> {
        let (stride, width) = (self.stride, self.size.x as usize);
        let rows: &mut [i32] = &mut self.texels[(first as usize + 1) * stride..(end as usize + 1) * stride];
        (first..end).into_par_iter().zip(rows.par_chunks_mut(stride).map(move |row| &mut row[1..=width]))
    }

    fn fill_border(&mut self, wrap: [Wrap; 2]) {
        let (stride, size) = (self.stride(), self.size);
        let source = |axis: usize, index: i64| wrap[axis].sample(index, size[axis]) as usize + 1;
        for row in self.texels.chunks_exact_mut(stride) {
            (row[0], row[size.x as usize + 1]) = (row[source(0, -1)], row[source(0, size.x.into())]);
        }
        for (from, to) in [(source(1, -1), 0), (source(1, size.y.into()), size.y as usize + 1)] {
            self.texels.copy_within(from * stride..(from + 1) * stride, to * stride);
        }
    }
}

/// A map at every power-of-two reduction from `first` on.
pub(crate) struct MipChain {
    pub wrap: [Wrap; 2],
    /// Of level 0, even if that is not kept.
    pub size: UVec2,
    pub first: u32,
    pub levels: Vec<MipLevel>,
}

impl MipChain {
    pub fn blank(size: UVec2, wrap: [Wrap; 2], first: u32) -> Self {
        let last: u32 = size.max_element().next_power_of_two().ilog2().max(first);
        let levels = (first..=last).map(|level| {
            let density: Vec2 = size.as_vec2() / (1 << level) as f32;
            let size: UVec2 = density.ceil().as_uvec2();
            // A power-of-two stride would cause cache conflict misses between rows.
            let stride: usize = (size.x + 2 + size.x / 64) as usize;
            MipLevel { size, density, stride, texels: vec![0; stride * (size.y as usize + 2)] }
        });
        Self { wrap, size, first, levels: levels.collect() }
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(level.texels.as_slice())).sum()
    }

    /// Propagates the finest level's texels from `first` up to `end` to the coarser levels.
    pub fn reduce(&mut self, mut first: UVec2, mut end: UVec2, mean: impl Fn([i32; 4]) -> i32 + Sync) {
        for level in 1..self.levels.len() {
            let (finer, coarser) = self.levels.split_at_mut(level);
            let finer: &MipLevel = &finer[level - 1];
            (first, end) = (first / 2, (end + 1) / 2);
            coarser[0].rows_mut(first.y, end.y).with_min_len(ROWS_A_TASK).for_each(|(y, row)| {
                let [above, below] = [2 * y, (2 * y + 1).min(finer.size.y - 1)]
                    .map(|y| &finer.texels[(y as usize + 1) * finer.stride() + 1..][..finer.size.x as usize]);
                for (texel, x) in row[first.x as usize..end.x as usize].iter_mut().zip(first.x as usize..) {
                    let (left, right) = (2 * x, (2 * x + 1).min(above.len() - 1));
                    *texel = mean([above[left], above[right], below[left], below[right]]);
                }
            });
        }
    }

    pub fn fill_borders(&mut self) {
        self.levels.iter_mut().for_each(|level| level.fill_border(self.wrap));
    }

    /// The stored level that is nearest to `level`.
    #[inline(always)]
    pub fn level(&self, level: u32) -> &MipLevel {
        &self.levels[(level.saturating_sub(self.first) as usize).min(self.levels.len() - 1)]
    }
}
