//! Heights at a mip level: every 2ᵐ-th sample, averaged with its neighbours.
//!
//! Levels are not stored: computing one costs far less than meshing it, and edits then have nothing to update.

use glam::I64Vec2;

use super::heights::{CellRect, Heights};

/// Level `m` has a texel of 2ᵐ cells. Level 0 is the samples themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mip(pub u8);

impl Mip {
    /// The coarsest level, up to this one, for which `fits` holds at that level and at all finer ones.
    pub fn coarsest_where(self, mut fits: impl FnMut(Self) -> bool) -> Self {
        (1..=self.0).map(Self).take_while(|&mip| fits(mip)).last().unwrap_or_default()
    }

    pub const COARSEST: Self = Self(5);

    /// The cells along a side of one texel.
    pub fn texel(self) -> i64 {
        1 << self.0
    }

    /// The samples that the level's values over `rect` depend on.
    pub fn support(self, rect: CellRect) -> CellRect {
        rect.grown(self.texel() - 1)
    }

    /// The cells from one value to the next. Along each axis `rect` must be whole texels, or less than one.
    pub fn stride(self, rect: CellRect) -> I64Vec2 {
        rect.cells().min(I64Vec2::splat(self.texel()))
    }

    /// The number of columns and rows of values over `rect`.
    pub fn size(self, rect: CellRect) -> [u32; 2] {
        (rect.cells() / self.stride(rect).max(I64Vec2::ONE) + 1).as_uvec2().into()
    }
}

impl Heights<'_> {
    /// Replaces `out` with a level's values over `rect`, row after row. The filter is a tent with a radius of one
    /// texel. Its terms are added in a fixed order, so neighbouring windows get equal values on their common side.
    pub fn read_mip(self, rect: CellRect, mip: Mip, out: &mut Vec<f32>) {
        if mip == Mip(0) {
            return self.read(rect, out);
        }
        let (support, stride, texel) = (mip.support(rect), mip.stride(rect), mip.texel());
        let weights: Vec<f32> =
            (1 - texel..texel).map(|at| (texel - at.abs()) as f32 / (texel * texel) as f32).collect();
        let (width, mut samples) = (support.cells().x as usize + 1, Vec::new());
        self.read(support, &mut samples);
        let mut means: Vec<f32> = vec![0.0; width];
        out.clear();
        for band in samples.windows(width * weights.len()).step_by(width * stride.y as usize) {
            means.fill(0.0);
            for (row, weight) in band.chunks_exact(width).zip(&weights) {
                means.iter_mut().zip(row).for_each(|(mean, sample)| *mean += sample * weight);
            }
            let mean = |near: &[f32]| near.iter().zip(&weights).map(|(mean, weight)| mean * weight).sum::<f32>();
            out.extend(means.windows(weights.len()).step_by(stride.x as usize).map(mean));
        }
    }
}
