//! Which views see eight nodes, and which need them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use glam::Vec4;

use super::group::{Annex, Group, NEEDED, load};
use super::viewer::Viewer;
use crate::tessellator::view::{AHEAD, CAMERA, Cuboids, LATER, Scope, flag, has};

impl Group {
    /// For each shell, the minimum over the planes of how far it reaches in front of the plane. With `is_exact`, the
    /// shell itself is measured wherever its box is inconclusive.
    #[cfg_attr(optimized, inline(always))]
    fn reach<S: Simd>(
        &self,
        simd: S,
        planes: &[Vec4],
        boxes: Cuboids<S>,
        rounding: f32x8<S>,
        is_exact: bool,
    ) -> f32x8<S> {
        let (mut reach, mut least) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, f32::INFINITY));
        for &plane in planes {
            let [middle, spread] = boxes.against(plane);
            (reach, least) = (reach.min(middle + spread), least.min(middle - spread));
        }
        let is_unsure: mask32x8<S> = reach.simd_ge(-(rounding + load(simd, &self.pads[1]))) & least.simd_lt(0.0);
        if !(is_exact && is_unsure.any_true()) {
            return reach;
        }
        let (shells, mut exact) = (self.shells(simd, boxes.centre, rounding), reach);
        for plane in planes {
            let (normal, [a, b, c, d]) = (plane.truncate().to_array(), shells.corners);
            let corner: f32x8<S> = a.along(normal).max(b.along(normal)).max(c.along(normal).max(d.along(normal)));
            let lift: f32x8<S> = shells.up.along(normal).abs() * shells.thickness + load(simd, &self.bulge);
            exact = exact.min(corner + lift + (boxes.centre.along(normal) + plane.w));
        }
        is_unsure.select(exact, reach)
    }

    /// The bits of the views that see each node, and `NEEDED`, `AHEAD` or `LATER` if one of those holds.
    #[cfg_attr(optimized, inline(always))]
    pub fn views<S: Simd>(
        &self,
        annex: &mut Annex,
        simd: S,
        viewer: &Viewer<'_>,
        (boxes, rounding): (Cuboids<S>, f32x8<S>),
        scope: Scope,
    ) -> u32x8<S> {
        let (own, seams) = (-(rounding + load(simd, &self.pads[0])), -(rounding + load(simd, &self.pads[1])));
        let (mut status, mut near, mut ahead) = (u32x8::splat(simd, 0), u32x8::splat(simd, 0), None);
        for (bit, planes) in viewer.sight.views() {
            if bit == AHEAD {
                ahead = Some(planes);
            } else {
                let reach: f32x8<S> = self.reach(simd, planes, boxes, rounding, true);
                (status, near) =
                    (status | flag(simd, reach.simd_ge(own), bit), near | flag(simd, reach.simd_ge(seams), bit));
            }
        }
        let mut is_hidden: mask32x8<S> = mask32x8::splat(simd, false);
        if viewer.may_hide {
            let blocked: u32x8<S> = annex.blocked(simd, viewer, boxes.padded(load(simd, &self.pads[1])), near, scope);
            (status, near, is_hidden) = (status & !blocked, near & !blocked, has(simd, blocked, CAMERA));
        }
        let is_needed: mask32x8<S> = has(simd, near, u32::MAX);
        status |= flag(simd, is_needed, NEEDED);
        if viewer.sight.obstacles.keeps_hidden {
            status |= flag(simd, is_hidden & !is_needed, LATER);
        }
        // The predicted view matters only for nodes that are not yet in the camera's volume.
        if let Some(planes) = ahead.filter(|_| !(is_needed | is_hidden).all_true()) {
            let is_ahead: mask32x8<S> = self.reach(simd, planes, boxes, rounding, false).simd_ge(seams);
            status |= flag(simd, is_ahead & !(is_needed | is_hidden), AHEAD);
        }
        status
    }
}

impl Annex {
    /// Returns the views, among those in `near`, that each box is hidden from.
    #[cfg_attr(optimized, inline(always))]
    fn blocked<S: Simd>(
        &mut self,
        simd: S,
        viewer: &Viewer<'_>,
        boxes: Cuboids<S>,
        near: u32x8<S>,
        scope: Scope,
    ) -> u32x8<S> {
        let mut blocked: u32x8<S> = u32x8::splat(simd, 0);
        if viewer.sight.obstacles.is_active() {
            blocked = viewer.sight.blocked(
                simd,
                boxes,
                [near, u32x8::load_array_ref(simd, &self.seen)],
                &mut self.hiding,
                scope,
            );
            (near & !blocked).store_array(&mut self.seen);
        }
        blocked | near & u32x8::load_array_ref(simd, &self.concealed)
    }
}
