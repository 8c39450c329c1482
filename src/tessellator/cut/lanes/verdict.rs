//! Decides from the test's results which nodes must be visited.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::group::{Annex, BEHIND, EXPIRED, Group, RESTLESS, load};
use super::impression::Impression;
use super::viewer::Viewer;
use crate::tessellator::view::{AHEAD, CAMERA, Cuboids, LATER, ROUNDING, Scope, Vectors, flag, has};

/// A streamed node keeps its level until its allowed error and width have grown by these factors past the point where
/// it could be coarser.
const HYSTERESIS: [f32; 2] = [1.15, 1.4];
/// A streamed node that grows on screen orders its next patch this many frames early.
const LEAD_FRAMES: f32 = 12.0;
/// The node shows that patch early by this share of its lead, so that it needs no visit before the cut is next tended.
pub(super) const EARLY_SHARE: f32 = 0.3;
/// A node never plans for less than this share of its tolerance.
const LEAST_LEAD: f32 = 0.75;
/// A streamed node that leaves the view is kept for this many frames, since a camera that turns away often turns back.
pub(super) const LINGER_FRAMES: f32 = 240.0;
/// If a node's previous size is below this share of its current size, it is new or was out of view, so its growth is
/// not extrapolated.
const JUMP: f32 = 0.7;

/// The results of a test, with one bit for each place of a page.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tested {
    /// The node's decision is invalid, its error is about to be too large, or its status has changed.
    pub changed: u64,
    /// At most the node's visibility has changed.
    pub only_seen: u64,
    /// Without a visit now, the frame would be wrong.
    pub urgent: u64,
    /// The node is needed now, soon or later.
    pub wanted: u64,
    pub expired: u64,
}

impl Group {
    /// Also returns the largest error. Most of the work is skipped for a lingering group that no view is near.
    #[cfg_attr(optimized, inline(always))]
    pub fn test<S: Simd>(
        &mut self,
        annex: &mut Annex,
        simd: S,
        viewer: &Viewer<'_>,
        frames: f32,
        scope: Scope,
    ) -> (Tested, f32) {
        let (centre, half) = (Vectors::to(simd, &self.centre, viewer.sight.eye), Vectors::load(simd, &self.half));
        let boxes: Cuboids<S> = Cuboids { centre, half };
        let rounding: f32x8<S> = boxes.size() * ROUNDING;
        let mut status: u32x8<S> = self.views(annex, simd, viewer, (boxes, rounding), scope);
        let wanted: mask32x8<S> = has(simd, status, u32::MAX);
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let idle: f32x8<S> =
            wanted.select(zero, load(simd, &self.idle) + if viewer.lingers { frames } else { LINGER_FRAMES });
        let (expired, before) = (idle.simd_ge(LINGER_FRAMES), u32x8::load_array_ref(simd, &self.status));
        idle.store_array(&mut self.idle);
        status |= flag(simd, expired, EXPIRED);

        let (mut is_due, mut largest) = (mask32x8::splat(simd, false), 0.0);
        let (mut is_restless, mut is_late) = (is_due, is_due);
        if !matches!(scope, Scope::All(used) if viewer.lingers && wanted.to_bitmask() & used == 0) {
            let Impression { pixels, approach, distance, is_behind } =
                self.impression(annex, simd, viewer, boxes, rounding);
            let mut lead: f32x8<S> = load(simd, &self.lead);
            if !viewer.leads {
                lead = one;
                pixels.store_array(&mut self.tended_pixels);
            } else if frames > 0.0 && viewer.is_tending {
                let shrinks: f32x8<S> = load(simd, &self.tended_pixels) / pixels;
                pixels.store_array(&mut self.tended_pixels);
                let ahead: f32x8<S> =
                    ((shrinks - 1.0) * (LEAD_FRAMES / frames) + 1.0).max(f32x8::splat(simd, LEAST_LEAD)).min(one);
                lead = shrinks.simd_gt(f32x8::splat(simd, JUMP)).select(ahead, one);
            }
            let error: f32x8<S> = f32x8::splat(simd, viewer.tolerance) / (pixels + approach * viewer.tolerance);
            let allowed: [f32x8<S>; 2] = [error * lead, distance * viewer.widest[1] + viewer.widest[0]];
            for which in 0..2 {
                let ([low, high], ease) = (&self.calm[which], if viewer.is_at_ease { HYSTERESIS[which] } else { 1.0 });
                is_due |= allowed[which].simd_lt(load(simd, low)) | allowed[which].simd_ge(load(simd, high) * ease);
                allowed[which].store_array(&mut self.allowed[which]);
            }
            status |= flag(simd, is_due, RESTLESS);
            is_restless = is_due;
            status |= flag(simd, is_behind & wanted, BEHIND);
            let is_seen: mask32x8<S> = (status & (CAMERA | BEHIND)).simd_eq(u32x8::splat(simd, CAMERA));
            is_late = load(simd, &self.calm[0][0]).simd_gt(error) & is_seen | load(simd, &self.deadline).simd_gt(error);
            if viewer.is_at_ease {
                is_due = is_due & mask32x8::splat(simd, viewer.is_tending) | is_late;
            }
            let soon: f32x8<S> = if viewer.is_tending { error * ((lead - 1.0) * EARLY_SHARE + 1.0) } else { error };
            is_due |= load(simd, &self.deadline).simd_gt(if viewer.is_at_ease { soon } else { zero });
            pixels.store_array(&mut self.pixels);
            approach.store_array(&mut self.approach);
            lead.store_array(&mut self.lead);
            largest = self.largest_error(simd);
        }
        status.store_array(&mut self.status);
        // Nodes that linger out of view need no update.
        let is_due: mask32x8<S> = if viewer.lingers { is_due & wanted } else { is_due };
        let differs = |bits: u32| !((status ^ before) & u32x8::splat(simd, bits)).simd_eq(u32x8::splat(simd, 0));
        let (changed, is_urgent) =
            (is_due | differs(!RESTLESS), is_late & wanted | differs(!(RESTLESS | AHEAD | LATER | EXPIRED)));
        let is_calm: mask32x8<S> = !(is_due | is_restless & wanted | expired);
        (
            Tested {
                changed: changed.to_bitmask(),
                only_seen: if viewer.lingers { is_calm.to_bitmask() } else { 0 },
                urgent: if viewer.lingers { is_urgent.to_bitmask() } else { u64::MAX },
                wanted: wanted.to_bitmask(),
                expired: expired.to_bitmask(),
            },
            largest,
        )
    }

    #[inline(always)]
    pub fn largest_error<S: Simd>(&self, simd: S) -> f32 {
        let error: f32x8<S> = load(simd, &self.error);
        let left: f32x8<S> = f32x8::splat(simd, 1.0) - error * load(simd, &self.approach);
        (error * load(simd, &self.pixels) / left.max(f32x8::splat(simd, 1e-6))).reduce_max()
    }
}
