//! Chooses how an instance is shown, from the error and width that the camera allows it.

use crate::scene::{InstanceRef, Relief};
use crate::tessellator::cut::{Gauge, Goal};
use crate::tessellator::patch::Blank;

/// An instance whose polygons are narrower than this many pixels gains too little from a cut of its own, however large
/// it is.
const FEWEST_PIXELS: f64 = 8.0;

/// Identifies a LOD.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct LodKey {
    /// A hash of the LOD's inputs, except for the heights.
    pub template: u64,
    pub heights: u64,
    pub level: Level,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Level {
    /// `step` is a [step of tolerance](Blank::step) of the deepest material. `pixel` is the base-2 logarithm of the
    /// width that the relief is prefiltered to.
    Relief { step: i32, pixel: Option<i32> },
    /// With `detail`, the LOD is shaded as if it had relief.
    Plain { detail: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wish {
    Nothing,
    Lod(LodKey),
    Cut,
}

impl LodKey {
    pub fn new(instance: &InstanceRef<'_>, level: Level) -> Self {
        let [template, heights] = match level {
            Level::Plain { .. } => [instance.plain_key(), 0],
            Level::Relief { .. } => instance.template_keys(),
        };
        Self { template, heights, level }
    }

    pub fn is_plain(self) -> bool {
        matches!(self.level, Level::Plain { .. })
    }

    /// Whether the key is for an instance's current variant and materials. Its heights may be outdated.
    pub fn fits(self, instance: &InstanceRef<'_>) -> bool {
        self.template == Self::new(instance, self.level).template
    }

    /// The same LOD, some steps coarser.
    pub fn coarser(self, steps: i32) -> Self {
        match self.level {
            Level::Relief { step, pixel } => Self { level: Level::Relief { step: step + steps, pixel }, ..self },
            Level::Plain { .. } => self,
        }
    }
}

/// `widest` is the width that the gauge allows.
pub(super) fn choose(instance: &InstanceRef<'_>, gauge: &mut Gauge, widest: f32, goal: &Goal<'_>) -> Wish {
    let Relief { depth, has_holes, scale, .. } = instance.relief();
    // All instances share the plain LOD, so it cannot have any stamp's colours.
    if !goal.detail || (!has_holes && !instance.has_stamps() && gauge.allows_error(depth)) {
        return Wish::Lod(LodKey::new(instance, Level::Plain { detail: goal.detail }));
    }
    let pixels: f64 = goal.widest_in_pixels();
    let dense: f64 = pixels / (FEWEST_PIXELS * (instance.polygon_count() as f64).sqrt());
    if !gauge.allows_width(2.0 * instance.radius() * dense.min(1.0)) {
        return Wish::Cut;
    }
    let span: f64 = (2.0 * depth / scale).clamp(1e-30, 1e30).max(1e-30);
    // A tolerance above the whole relief changes nothing more.
    let step: i32 = Blank::step_within(gauge.tolerance(span, scale).min(2.0 * span as f32));
    let pixel: Option<i32> = goal.prefilter.then(|| {
        // Rounding can put the guess one off.
        let guess: i32 = (f64::from(widest) / pixels).log2().clamp(-200.0, 200.0).floor() as i32;
        (guess - 1..=guess + 1).rev().find(|&it| gauge.allows_width(f64::from(it).exp2() * pixels)).unwrap_or(-1000)
    });
    Wish::Lod(LodKey::new(instance, Level::Relief { step, pixel }))
}
