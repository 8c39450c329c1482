//! The size on screen and the facing of eight nodes, combined over a camera's eyes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::group::{Annex, Group, load};
use super::optics::{Screen, Shells};
use super::shadows::Casters;
use super::viewer::{Eye, Viewer};
use crate::tessellator::view::{Cuboids, ROUNDING, Vectors};

#[derive(Clone, Copy)]
pub(super) struct Impression<S: Simd> {
    /// The [magnification](Group::magnification), including shadows.
    pub pixels: f32x8<S>,
    pub approach: f32x8<S>,
    /// As in [`Screen`].
    pub distance: f32x8<S>,
    /// The nodes are back-facing, and back faces are culled.
    pub is_behind: mask32x8<S>,
}

impl Group {
    /// The boxes are relative to the first eye.
    #[cfg_attr(optimized, inline(always))]
    pub fn impression<S: Simd>(
        &self,
        annex: &Annex,
        simd: S,
        viewer: &Viewer<'_>,
        boxes: Cuboids<S>,
        rounding: f32x8<S>,
    ) -> Impression<S> {
        let shells: Shells<S> = self.shells(simd, boxes.centre, rounding);
        let first: Impression<S> = self.seen_by(annex, simd, viewer, &viewer.first, boxes, &shells);
        let Some(eye) = &viewer.second else { return first };
        let second: Impression<S> = self.seen_by_second(annex, simd, viewer, eye, boxes, rounding);
        Impression {
            pixels: first.pixels.max(second.pixels),
            approach: first.approach.max(second.approach),
            distance: first.distance.min(second.distance),
            is_behind: first.is_behind & second.is_behind,
        }
    }

    /// Not inlined, so that the code for a single eye stays small.
    #[inline(never)]
    fn seen_by_second<S: Simd>(
        &self,
        annex: &Annex,
        simd: S,
        viewer: &Viewer<'_>,
        eye: &Eye,
        boxes: Cuboids<S>,
        rounding: f32x8<S>,
    ) -> Impression<S> {
        simd.vectorize(
            #[inline(always)]
            || {
                let step: Vectors<S> = Vectors::splat(simd, eye.to_first.into());
                let shells: Shells<S> = self.shells(simd, boxes.centre.plus(step), rounding + step.size() * ROUNDING);
                self.seen_by(annex, simd, viewer, eye, boxes, &shells)
            },
        )
    }

    #[cfg_attr(optimized, inline(always))]
    fn seen_by<S: Simd>(
        &self,
        annex: &Annex,
        simd: S,
        viewer: &Viewer<'_>,
        eye: &Eye,
        boxes: Cuboids<S>,
        shells: &Shells<S>,
    ) -> Impression<S> {
        let screen: Screen<S> = self.screen(simd, eye, shells);
        let (mut pixels, mut approach) = self.magnification(simd, eye, shells, &screen);
        if !viewer.sight.lighting.lights.is_empty() || viewer.sight.unseen_coarseness.is_some() {
            let boxes: Cuboids<S> = boxes.padded(shells.rounding + load(simd, &annex.pads[0]));
            let casters: Casters<'_, S> = Casters { group: self, annex, eye, boxes, shells, screen: &screen };
            (pixels, approach) = casters.magnification(simd, viewer, (pixels, approach));
        }
        let is_behind: mask32x8<S> =
            if viewer.culls_backs { self.is_behind(simd, eye, shells) } else { mask32x8::splat(simd, false) };
        Impression { pixels, approach, distance: screen.distance, is_behind }
    }
}
