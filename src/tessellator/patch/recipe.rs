//! Everything that a patch depends on. Its digest is the cache key.

use super::blank::{Blank, Content, ROUNDING_SHARE};
use super::fit::Fit;
use super::library::Library;
use super::press::Press;
use super::tiles::{Tile, tiles_under};
use crate::field::Field;
use crate::tessellator::pack::Pack;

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
