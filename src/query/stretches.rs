//! A ray's search of a strip at full resolution. The strip is divided into equal *stretches*, whose triangles are
//! cached.
//!
//! A stretch that is not cached is searched as for any other probe. Both paths produce the same triangles, and a ray's
//! choice among strip triangles does not depend on their order.

use std::cell::LazyCell;
use std::sync::Arc;

use super::bundle::Bundle;
use super::cache::{Key, Shelf};
use super::probe::Probe;
use super::strips::{Sides, Strip};
use crate::key::mix;

/// A stretch has at most this many cells, and at least half as many unless it is the whole strip.
const STRETCH_CELLS: f64 = 64.0;
/// Up to this many stretches, visiting each is faster than bounding their heights.
const FEWEST_STRETCHES: u64 = 4;

impl Shelf<'_> {
    /// Searches a strip. `key` gives the cache key of a stretch from its index.
    #[inline]
    pub fn visit_strip(&self, strip: &Strip, key: impl Fn(u64) -> Key, probe: &mut impl Probe) {
        if strip.is_stamped {
            return strip.visit(self.scene, probe);
        }
        let Some(wanted) = strip.wanted_by(probe) else { return };
        let (sides, is_backwards) = (LazyCell::new(|| strip.sides(self.scene)), strip.is_backwards(probe));
        let count: u64 = ((strip.cells / STRETCH_CELLS) as u64 + 1).next_power_of_two();
        let is_near = |span: [f64; 2], probe: &_| sides.may_reach_closely(span, probe);
        strip.for_each_stretch(wanted, [count, FEWEST_STRETCHES], &is_near, probe, &|number, span, probe| {
            let key: Key = key(number);
            match self.current(&key).or_else(|| self.earned(key, &sides, span)) {
                Some(bundle) => bundle.visit(probe),
                None => sides.visit(span, wanted, is_backwards, probe),
            }
        });
    }

    /// The bundle of a stretch that is not current. Returns it only if it is cached with unchanged heights, or enough
    /// rays have requested it.
    fn earned(&self, key: Key, sides: &Sides<'_>, span: [f64; 2]) -> Option<Arc<Bundle>> {
        let content = || sides.borders.iter().fold(0, |key, border| mix(key, border.key(span)));
        let is_unchanged: bool = self.held_content(&key).is_some_and(|held| held == content());
        (is_unchanged || self.cache().is_earned(&key))
            .then(|| self.renewed(key, content(), |collector| sides.fill(span, collector)))
    }
}
