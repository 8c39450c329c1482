//! The camera and settings that a cut is updated for.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::geometry::Aabb;
use crate::mesher::Effort;
use crate::scene::FacetId;
use crate::tessellator::supply::Pressure;
use crate::tessellator::view::{CAMERA, Camera, LEAST_SLANT, Lens, Sight};

/// A window is halved while it is wider than this share of its distance, since one tolerance serves all of it.
const WIDEST_ANGLE: f64 = 0.4;

#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    pub camera: &'a Camera,
    pub sight: &'a Sight,
    /// The facets that the engine hides from the camera.
    pub concealed: &'a Arc<FxHashSet<FacetId>>,
    /// Something in the camera's volume may be hidden.
    pub may_hide: bool,
    /// In pixels.
    pub tolerance: f64,
    pub detail: bool,
    pub prefilter: bool,
    pub effort: Effort,
    /// `None` when the frame waits for its patches.
    pub streaming: Option<Streaming>,
}

#[derive(Clone, Copy)]
pub(crate) struct Streaming {
    pub pressure: Pressure,
    /// The most triangles that the update may add.
    pub most_new: usize,
    /// There is enough memory to keep nodes that leave the view.
    pub has_room: bool,
    /// This update *tends* the cut: it also does the deferrable work, which is coarsening and planning ahead. Batching
    /// that over a few frames builds most seams and visits most nodes only once.
    pub is_tending: bool,
    /// The camera has moved without a jump since the cut was last tended.
    pub is_steady: bool,
}

impl Streaming {
    /// Whether nodes that leave the view are kept for a while, and occluded nodes are built.
    pub fn lingers(self) -> bool {
        self.pressure == Pressure::None && self.has_room
    }
}

impl Goal<'_> {
    /// Whether levels may be finer than necessary, so that they arrive early and seldom change.
    pub(super) fn is_at_ease(&self) -> bool {
        self.streaming.is_some_and(|streaming| streaming.pressure == Pressure::None)
    }

    pub fn lingers(&self) -> bool {
        self.streaming.is_some_and(Streaming::lingers)
    }

    pub(super) fn is_tending(&self) -> bool {
        !self.is_at_ease() || self.streaming.is_some_and(|streaming| streaming.is_tending)
    }

    /// Whether work that is not urgent may be left to later frames.
    pub(super) fn puts_off(&self) -> bool {
        self.lingers() && self.streaming.is_some_and(|streaming| streaming.is_steady)
    }

    /// The most triangles that the update may add.
    pub fn most_new(&self) -> usize {
        self.streaming.map_or(usize::MAX, |streaming| streaming.most_new)
    }

    /// Whether a patch may stand in for a coarser one.
    pub fn allows_finer(&self) -> bool {
        self.streaming.is_some_and(|streaming| streaming.pressure < Pressure::Over)
    }

    /// Whether the camera sees all of a box, and `error`, in world units, is too much for every node in it.
    pub(super) fn forbids_throughout(&self, bounds: &Aabb, error: f64) -> bool {
        let farthest: f64 = (bounds.min() - self.camera.eye).abs().max((bounds.max() - self.camera.eye).abs()).length();
        let depth: f64 = if self.camera.perspective { farthest.max(self.camera.near) } else { 1.0 };
        let loosest: f64 = self.tolerance * f64::from(self.sight.unseen_coarseness.unwrap_or(1.0));
        error * f64::from(LEAST_SLANT) * self.camera.focal > loosest * depth
            && !self.may_hide
            && self.sight.overlaps(*bounds).next() == Some((CAMERA, true))
    }

    /// The maximum width of a window: `[a, b]` allows `a + b × distance`. A window much wider than the picture would
    /// lie mostly outside it.
    pub(super) fn widest(&self) -> [f64; 2] {
        let picture: f64 = 2.0 * self.camera.half_extent(0.0).max_element();
        if self.camera.perspective { [0.0, WIDEST_ANGLE.min(picture)] } else { [picture / 2.0, 0.0] }
    }

    /// The maximum width of a window in pixels, at the centre of the sharpest eye's picture.
    pub fn widest_in_pixels(&self) -> f64 {
        let focal = |lens: &Lens| lens.focal * if lens.perspective { lens.shift.extend(1.0).length() } else { 1.0 };
        self.widest().iter().sum::<f64>() * self.camera.lenses().map(focal).fold(0.0, f64::max)
    }
}
