//! Everything that a patch depends on. Its digest is the cache key.

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use super::fit::Fit;
use crate::height::{CellRect, Extent};
use crate::mesher::Effort;

pub(crate) type Digest = u128;

/// It holds nothing about the polygon's position or the camera, so equal walls have equal recipes.
#[derive(Clone)]
pub(crate) struct Recipe {
    /// Moved into the first repeat. Everything else is relative to its first sample.
    pub window: CellRect,
    pub content: Content,
    /// In map values.
    pub tolerance: f32,
    pub fit: Fit,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// One level stands for all the samples, which are at most `error` from it.
    Flat { value: f32, error: f32 },
    /// Equal keys over one window mean equal samples.
    Meshed { key: u64, effort: Effort, shared_borders: bool },
}

impl Content {
    pub fn flat(samples: Extent) -> Self {
        Self::Flat { value: samples.low.midpoint(samples.high), error: Self::flat_error(samples) }
    }

    pub fn flat_error(samples: Extent) -> f32 {
        let value: f32 = samples.low.midpoint(samples.high);
        (samples.high - value).max(value - samples.low)
    }
}

impl Recipe {
    /// A frame's tolerances come in steps of √2, so that a moving camera keeps finding its patches.
    pub fn step(step: i32) -> f32 {
        // Just under √2, so that no step is above the power that it stands for.
        (f64::from(step >> 1).exp2() * if step & 1 == 1 { std::f64::consts::SQRT_2 - 1e-6 } else { 1.0 }) as f32
    }

    /// The digest that it would have with this tolerance.
    pub fn digest_at(&self, tolerance: f32) -> Digest {
        let mut words: SmallVec<[u64; 128]> = SmallVec::new();
        let (first, cells) = (self.window.first, self.window.cells());
        words.extend([cells.x, cells.y].map(|count| count as u64));
        match self.content {
            Content::Flat { value, error } => {
                // The tolerance matters to a level patch only where a fade tilts it.
                let tolerance: f32 = if self.fit.trims.fades.is_empty() { 0.0 } else { tolerance };
                words.extend([0, value.to_bits(), error.to_bits(), tolerance.to_bits()].map(u64::from));
            }
            Content::Meshed { key, effort, shared_borders } => {
                let modes: u32 = u32::from_le_bytes([1, effort as u8, shared_borders.into(), 0]);
                words.extend([modes.into(), key, first.x as u64, first.y as u64, tolerance.to_bits().into()]);
            }
        }
        self.fit.numbers(|values| words.extend(values.iter().map(|value| value.to_bits())));
        xxh3_128(bytemuck::cast_slice(&words))
    }
}
