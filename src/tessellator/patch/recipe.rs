//! Everything that a patch depends on. Its digest is the cache key.

use xxhash_rust::xxh3::xxh3_128;

use super::fit::Fit;
use super::library::Library;
use super::packed::Layout;
use super::press::Press;
use super::tiles::{Tile, tiles_under};
use crate::field::{Field, Reading};
use crate::height::{CellRect, Extent, Mip};
use crate::key::mix;
use crate::mesher::Effort;
use crate::tessellator::pack::{Pack, PackId};

pub(crate) type Digest = u128;

/// The share of a derived patch's tolerance that is kept for rounding its values to levels.
const ROUNDING_SHARE: f64 = 0.03;

/// The tolerance of a pack's tiles for one [step](Blank::step). It is what an unfitted patch needs, minus a margin that
/// also keeps it below what a damped patch needs. Stored packs depend on these values.
pub(crate) fn packed_tolerance(step: i32) -> f32 {
    Blank::step(step) * 0.9699
}

/// The highest [`packed_tolerance`] that is not above a tolerance.
fn packed_within(tolerance: f32) -> f32 {
    let step: i32 = Blank::step_within(tolerance);
    packed_tolerance(step + i32::from(packed_tolerance(step + 1) <= tolerance))
}

/// The inputs of a patch. They include neither the polygon's position nor the camera, so equal walls have equal
/// recipes.
pub(crate) struct Recipe {
    pub blank: Blank,
    /// Relative to the window's first sample.
    pub fit: Fit,
    /// The imprints whose key is in `blank.pressed`.
    pub press: Option<Press>,
}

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
    /// The key of the imprints that are [pressed](Press) into the patch, if any. The patch may then err by one step
    /// more.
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

    /// `fit` is the [key](Fit::key) of the rest of the recipe.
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

impl Fit {
    /// The tolerance of a derived patch's tiles, as a share of the patch's tolerance.
    pub fn tile_share(&self) -> f64 {
        (self.mesher_share() - ROUNDING_SHARE) / self.gain()
    }
}

impl Recipe {
    /// The tiles that the patch is built from, in order. They are not yet meshed.
    pub fn tiles<'a>(&self, field: Field<'a>, library: &'a Library) -> impl Iterator<Item = Tile> + 'a {
        let Blank { window, content, tolerance, mip, .. } = self.blank;
        let tolerance: f32 = (f64::from(tolerance) * self.fit.tile_share()) as f32;
        // A tile that the pack lacks gets the same tolerance, so that its sides match its neighbours'.
        let pack: Option<&Pack> = content.pack().and_then(|id| library.pack(id));
        let tolerance: f32 = if pack.is_some() { packed_within(tolerance) } else { tolerance };
        field.map().filter(|_| matches!(content, Content::Derived { .. })).into_iter().flat_map(move |heights| {
            tiles_under(window, mip, heights)
                .map(move |tile| Tile::new(tile, mip, heights, tolerance, content.effort(), pack))
        })
    }

    /// The most that rounding to levels may move a value.
    pub(super) fn most_rounding(&self) -> f64 {
        let share: f64 = match self.blank.content {
            Content::Derived { .. } => ROUNDING_SHARE * 0.999,
            Content::Meshed { shared_borders: false, .. } | Content::Read { shared_borders: false, .. } => {
                self.fit.mesher_share() / 8.0
            }
            _ => 0.0,
        };
        f64::from(self.blank.tolerance) * share
    }
}
