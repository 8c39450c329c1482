//! What the views make of eight shells: who sees them, how large they are on screen, and whether they face away.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::group::{Group, NEEDED, flag, load};
use super::viewer::Viewer;
use crate::tessellator::cut::goal::LEAST_SLANT;
use crate::tessellator::view::{AHEAD, ROUNDING, Vectors};

/// A group's shells, relative to the eye.
#[derive(Clone, Copy)]
pub(super) struct Shells<S: Simd> {
    centre: Vectors<S>,
    corners: [Vectors<S>; 4],
    up: Vectors<S>,
    thickness: f32x8<S>,
    /// The most that rounding moves a point.
    rounding: f32x8<S>,
    /// That, and the bulge.
    slack: f32x8<S>,
}

impl Group {
    #[inline(always)]
    pub fn shells<S: Simd>(&self, simd: S, centre: Vectors<S>, rounding: f32x8<S>) -> Shells<S> {
        let [a, b, c, d] = &self.corners;
        let corners: [Vectors<S>; 4] =
            [Vectors::load(simd, a), Vectors::load(simd, b), Vectors::load(simd, c), Vectors::load(simd, d)];
        let (up, thickness) = (Vectors::load(simd, &self.up), load(simd, &self.thickness));
        Shells { centre, corners, up, thickness, rounding, slack: rounding + load(simd, &self.bulge) }
    }

    /// The bits of the views, and the nodes that are needed or ahead.
    #[inline(always)]
    pub fn views<S: Simd>(
        &self,
        simd: S,
        viewer: &Viewer<'_>,
        centre: Vectors<S>,
        half: Vectors<S>,
        rounding: f32x8<S>,
    ) -> (u32x8<S>, mask32x8<S>) {
        let (own, seams) = (-(rounding + load(simd, &self.pads[0])), -(rounding + load(simd, &self.pads[1])));
        let (mut status, mut needed) = (u32x8::splat(simd, 0), mask32x8::splat(simd, false));
        for (bit, planes) in viewer.sight.views() {
            // What is ahead matters only until it is needed.
            if bit == AHEAD && needed.all_true() {
                break;
            }
            // How far the shell reaches in front of the plane that it is most behind. Its box tells for most.
            let (mut reach, mut least) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, f32::INFINITY));
            for plane in planes {
                let normal: glam::Vec3 = plane.truncate();
                let (middle, spread) = (centre.along(normal.into()) + plane.w, half.along(normal.abs().into()));
                (reach, least) = (reach.min(middle + spread), least.min(middle - spread));
            }
            let is_unsure: mask32x8<S> = reach.simd_ge(seams) & least.simd_lt(0.0);
            if bit != AHEAD && is_unsure.any_true() {
                let (shells, mut exact) = (self.shells(simd, centre, rounding), reach);
                for plane in planes {
                    let (normal, [a, b, c, d]) = (plane.truncate().to_array(), shells.corners);
                    let corner: f32x8<S> =
                        a.along(normal).max(b.along(normal)).max(c.along(normal).max(d.along(normal)));
                    let lift: f32x8<S> = shells.up.along(normal).abs() * shells.thickness + load(simd, &self.bulge);
                    exact = exact.min(corner + lift + (centre.along(normal) + plane.w));
                }
                reach = is_unsure.select(exact, reach);
            }
            if bit == AHEAD {
                status |= flag(simd, reach.simd_ge(seams) & !needed, AHEAD);
            } else {
                status |= flag(simd, reach.simd_ge(own), bit);
                needed |= reach.simd_ge(seams);
            }
        }
        status |= flag(simd, needed, NEEDED);
        (status, !status.simd_eq(u32x8::splat(simd, 0)))
    }

    /// The most pixels that one unit of error moves any point of the shell that is in the picture, the share of its depth
    /// that the unit takes away, and the shell's distance.
    #[inline(always)]
    pub fn magnification<S: Simd>(
        &self,
        simd: S,
        viewer: &Viewer<'_>,
        shells: &Shells<S>,
    ) -> (f32x8<S>, f32x8<S>, f32x8<S>) {
        let (zero, one, least_slant) =
            (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0), f32x8::splat(simd, LEAST_SLANT));
        let is_flat: mask32x8<S> = u32x8::load_array_ref(simd, &self.is_curved).simd_eq(u32x8::splat(simd, 0));
        let up: Vectors<S> = viewer.turn(shells.up);
        if !viewer.perspective {
            let slant: f32x8<S> = (up.0[0] * up.0[0] + up.0[1] * up.0[1]).sqrt().max(least_slant);
            return (is_flat.select(slant, one) * viewer.focal, zero, zero);
        }
        // Bounds in the camera's space, and on screen at depth 1.
        let (huge, tiny) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, 1e-20));
        let (mut low, mut high) = (Vectors([huge; 3]), Vectors([-huge; 3]));
        let (mut first, mut last) = ([huge; 2], [-huge; 2]);
        let lifts: [Vectors<S>; 2] = [up.times(shells.thickness), up.times(-shells.thickness)];
        for corner in shells.corners {
            let corner: Vectors<S> = viewer.turn(corner.plus(shells.centre));
            for lift in lifts {
                let point: Vectors<S> = corner.plus(lift);
                (low, high) = (low.min(point), high.max(point));
                let scale: f32x8<S> = one / point.0[2].max(tiny);
                for axis in 0..2 {
                    (first[axis], last[axis]) =
                        (first[axis].min(point.0[axis] * scale), last[axis].max(point.0[axis] * scale));
                }
            }
        }
        let (mut in_view, mut in_world) = (zero, zero);
        for axis in 0..3 {
            let gap: f32x8<S> = (low.0[axis].max(-high.0[axis]) - shells.slack).max(zero);
            let world_gap: f32x8<S> =
                (shells.centre.0[axis].abs() - load(simd, &self.half[axis]) - shells.rounding).max(zero);
            (in_view, in_world) = (in_view + gap * gap, in_world + world_gap * world_gap);
        }
        let (distance, nearest) = (in_view.max(in_world).sqrt(), low.0[2] - shells.slack);
        let (is_in_front, spread) = (nearest.simd_gt(tiny), shells.slack / nearest.max(tiny));
        let (mut secant, mut slant) = (one, zero);
        for axis in 0..2 {
            let half: f32x8<S> = f32x8::splat(simd, viewer.half[axis]);
            let from: f32x8<S> =
                is_in_front.select((first[axis] - spread * (first[axis].abs() + 1.0)).max(-half).min(half), -half);
            let to: f32x8<S> =
                is_in_front.select((last[axis] + spread * (last[axis].abs() + 1.0)).max(-half).min(half), half);
            let shift: f32x8<S> = (up.0[axis] - from * up.0[2]).abs().max((up.0[axis] - to * up.0[2]).abs());
            (secant, slant) = (secant + (from * from).max(to * to), slant + shift * shift);
        }
        let secant: f32x8<S> = secant.sqrt();
        let scale: f32x8<S> = one / nearest.max(distance / secant).max(f32x8::splat(simd, viewer.near));
        let slant: f32x8<S> = is_flat.select(slant.sqrt().max(least_slant), secant);
        ((slant * scale * viewer.focal).max(tiny), is_flat.select(up.0[2].abs(), one) * scale, distance)
    }

    #[inline(always)]
    pub fn is_behind<S: Simd>(&self, simd: S, viewer: &Viewer<'_>, shells: &Shells<S>) -> mask32x8<S> {
        // An orthographic camera is a direction, for which the part's place and size do not count.
        let [x, y, z] = viewer.axes[2];
        let (away, share, rounding) = match viewer.perspective {
            true => (shells.centre, 1.0, shells.rounding),
            false => (
                Vectors([f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)]),
                0.0,
                f32x8::splat(simd, 10.0 * ROUNDING),
            ),
        };
        let mut eye: [f32x8<S>; 3] = [rounding; 3];
        for (axis, at) in eye.iter_mut().enumerate() {
            *at = load(simd, &self.lift[axis]) * share - Vectors::load(simd, &self.rows[axis]).dot(away);
        }
        let mut fall: f32x8<S> = rounding * -100.0;
        for (axis, at) in eye.into_iter().enumerate().take(2) {
            let half: f32x8<S> = load(simd, &self.facing_half[axis]) * share + rounding;
            let (near, far, [a, b]) = (at - half, at + half, &self.slopes[axis]);
            fall +=
                (near * load(simd, a)).min(near * load(simd, b)).min((far * load(simd, a)).min(far * load(simd, b)));
        }
        eye[2].simd_lt(fall)
    }
}
