//! The samples and the tolerance that a patch or a tile is made from, and their cache key.

use xxhash_rust::xxh3::xxh3_128;

use super::packed::Layout;
use crate::field::Reading;
use crate::height::{CellRect, Extent, Mip};
use crate::key::mix;
use crate::mesher::Effort;
use crate::tessellator::pack::PackId;

pub(crate) type Digest = u128;

/// The share of a derived patch's tolerance that is kept for rounding its values to levels.
pub(super) const ROUNDING_SHARE: f64 = 0.03;

/// The part of a recipe that is independent of the facet's outline: a window, its samples and a tolerance.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Blank {
    /// Moved into the first repeat.
    pub window: CellRect,
    pub content: Content,
    /// In map values.
    pub tolerance: f32,
    /// The mip level that the error is measured against. It is level 0 for a window that is [meshed](Content::Meshed)
    /// by itself.
    pub mip: Mip,
    /// The key of the imprints that are [pressed](super::Press) into the patch, if any. The patch may then err by one
    /// step more.
    pub pressed: Option<u64>,
}

/// Where a patch's mesh comes from. For one window, equal keys mean equal samples.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// One flat polygon replaces all the samples, which are at most `error` from it.
    Flat { value: f32, error: f32 },
    /// The window's own samples are meshed.
    Meshed { key: u64, effort: Effort, shared_borders: bool },
    /// The patch is cut from the tiles under the window. `key` and `range` cover all samples that those tiles depend
    /// on. With a `pack`, only the tiles that it lacks are meshed.
    Derived { key: u64, effort: Effort, range: [f32; 2], pack: Option<PackId> },
    /// A reading of a composite is meshed.
    Read { key: u64, effort: Effort, shared_borders: bool, reading: Reading },
}

impl Content {
    pub fn flat(samples: Extent) -> Self {
        Self::Flat { value: samples.low.midpoint(samples.high), error: Self::flat_error(samples) }
    }

    pub fn flat_error(samples: Extent) -> f32 {
        let value: f32 = samples.low.midpoint(samples.high);
        (samples.high - value).max(value - samples.low)
    }

    pub fn is_flat(self) -> bool {
        matches!(self, Self::Flat { .. })
    }

    pub fn pack(self) -> Option<PackId> {
        if let Self::Derived { pack, .. } = self { pack } else { None }
    }

    pub(super) fn effort(self) -> Effort {
        match self {
            Self::Flat { .. } => Effort::Fast,
            Self::Meshed { effort, .. } | Self::Derived { effort, .. } | Self::Read { effort, .. } => effort,
        }
    }
}

impl Blank {
    /// A frame's tolerances come in steps of √2, so that a moving camera keeps finding its patches.
    pub fn step(step: i32) -> f32 {
        let power: f64 = f64::from_bits(((step >> 1).clamp(-1000, 1000) as i64 + 1023).cast_unsigned() << 52);
        // Just under √2, so that no step is above the power that it stands for.
        (power * if step & 1 == 1 { std::f64::consts::SQRT_2 - 1e-6 } else { 1.0 }) as f32
    }

    /// The highest step that is not above a tolerance.
    pub fn step_within(tolerance: f32) -> i32 {
        let even: i32 = 2 * ((f64::from(tolerance).to_bits() >> 52) as i32 - 1023);
        even + i32::from(Self::step(even + 1) <= tolerance)
    }

    /// The tolerance `steps` steps above the blank's.
    pub fn coarser(&self, steps: i32) -> f32 {
        Self::step(Self::step_within(self.tolerance.max(1e-30)) + steps)
    }

    /// The finest tolerance at which a derived patch over a window has enough levels for a span of values.
    pub fn finest_derived(window: CellRect, span: f64) -> f32 {
        (span / f64::from(Layout::new(window.cells()).top_level()) * 0.502 / ROUNDING_SHARE) as f32
    }

    pub fn new(window: CellRect, content: Content, tolerance: f32, mip: Mip) -> Self {
        Self { window, content, tolerance, mip, pressed: None }
    }

    /// Whether the patch is one flat polygon, which is built immediately and has no tolerance.
    pub fn is_level(&self) -> bool {
        self.content.is_flat() && self.pressed.is_none()
    }

    /// `fit` is the [key](super::Fit::key) of the rest of the recipe.
    pub fn digest(&self, fit: u128) -> Digest {
        let (first, cells, tolerance) = (self.window.first, self.window.cells(), u64::from(self.tolerance.to_bits()));
        let sampled = |kind: u8, key: u64, effort: Effort| -> [u64; 4] {
            [u64::from_le_bytes([kind, effort as u8, self.mip.0, 0, 0, 0, 0, 0]), key, first.x as u64, first.y as u64]
        };
        let [a, b, c, d] = match self.content {
            Content::Flat { value, error } => [0, value.to_bits().into(), error.to_bits().into(), 0],
            Content::Meshed { key, effort, shared_borders } => sampled(1 + u8::from(shared_borders), key, effort),
            Content::Derived { key, effort, pack: None, .. } => sampled(3, key, effort),
            Content::Derived { key, effort, pack: Some(pack), .. } => sampled(4, mix(key, pack), effort),
            Content::Read { key, effort, shared_borders, reading } => match reading {
                Reading::Sum(_) => sampled(5 + u8::from(shared_borders), key, effort),
                Reading::Base(level) => sampled(7, mix(key, level as u64), effort),
            },
        };
        let (size, pressed) = (cells.to_array().map(|it| it as u64), self.pressed.unwrap_or(0));
        let words: [u64; 10] = [a, b, c, d, size[0], size[1], tolerance, fit as u64, (fit >> 64) as u64, pressed];
        xxh3_128(bytemuck::cast_slice(&words))
    }
}
