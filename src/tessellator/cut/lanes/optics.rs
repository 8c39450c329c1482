//! Eight shells as one eye sees them: their size on screen, and whether they face away.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::group::{Group, load};
use super::viewer::Eye;
use crate::tessellator::view::{LEAST_SLANT, ROUNDING, Vectors};

/// A group's shells, relative to the eye.
#[derive(Clone, Copy)]
pub(super) struct Shells<S: Simd> {
    pub centre: Vectors<S>,
    pub corners: [Vectors<S>; 4],
    pub up: Vectors<S>,
    pub thickness: f32x8<S>,
    /// The most that rounding moves a point.
    pub rounding: f32x8<S>,
    /// `rounding` plus the bulge.
    slack: f32x8<S>,
}

/// Where some shells are in the picture.
#[derive(Clone, Copy)]
pub(super) struct Screen<S: Simd> {
    /// The least and greatest place along each axis, at depth 1.
    places: [[f32x8<S>; 2]; 2],
    /// The most that [`slant`](Self::slant) gives for any direction.
    pub secant: f32x8<S>,
    /// The most pixels that one unit across the line of sight covers.
    pub scale: f32x8<S>,
    /// From the eye; 0 for an orthographic camera.
    pub distance: f32x8<S>,
}

impl<S: Simd> Screen<S> {
    /// The most that a step moves a point of the shell, as a share of `scale`.
    #[cfg_attr(optimized, inline(always))]
    pub fn slant(&self, eye: &Eye, shells: &Shells<S>, step: Vectors<S>) -> f32x8<S> {
        if eye.is_all_around {
            return self.secant * shells.across_sight(step, self.distance);
        }
        let ([left, right], [bottom, top], [x, y, z]) = (self.places[0], self.places[1], eye.turn(step).0);
        let across: f32x8<S> = (x - left * z).abs().max((x - right * z).abs());
        let upright: f32x8<S> = (y - bottom * z).abs().max((y - top * z).abs());
        (across * across + upright * upright).sqrt()
    }
}

impl<S: Simd> Shells<S> {
    /// The largest component of a step across the line of sight to any point of the shell. No point is nearer than
    /// `distance`.
    #[cfg_attr(optimized, inline(always))]
    fn across_sight(&self, step: Vectors<S>, distance: f32x8<S>) -> f32x8<S> {
        let (length, mut arm) = (step.length(), f32x8::splat(distance.token(), 0.0));
        for corner in self.corners {
            arm = arm.max(step.cross(corner.plus(self.centre)).length());
        }
        let arm: f32x8<S> = arm + step.cross(self.up).length() * self.thickness + length * self.slack;
        length.min(arm / distance.max(1e-20))
    }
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

    /// The most pixels by which one unit of error moves any point of the shell that is in the picture, and the share of
    /// its depth by which that unit can approach the eye.
    #[cfg_attr(optimized, inline(always))]
    pub fn magnification<S: Simd>(
        &self,
        simd: S,
        eye: &Eye,
        shells: &Shells<S>,
        screen: &Screen<S>,
    ) -> (f32x8<S>, f32x8<S>) {
        let is_flat: mask32x8<S> = u32x8::load_array_ref(simd, &self.is_curved).simd_eq(u32x8::splat(simd, 0));
        let slant: f32x8<S> = is_flat.select(screen.slant(eye, shells, shells.up).max(LEAST_SLANT), screen.secant);
        let one: f32x8<S> = f32x8::splat(simd, 1.0);
        let towards: f32x8<S> =
            if eye.is_all_around { one } else { is_flat.select(shells.up.along(eye.axes[2]).abs(), one) };
        ((slant * screen.scale).max(1e-20), towards * screen.scale * eye.pixel_growth)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn screen<S: Simd>(&self, simd: S, eye: &Eye, shells: &Shells<S>) -> Screen<S> {
        let (zero, one, up) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0), eye.turn(shells.up));
        let mut screen: Screen<S> =
            Screen { places: [[zero; 2]; 2], secant: one, scale: f32x8::splat(simd, eye.focal), distance: zero };
        if !eye.perspective {
            return screen;
        }
        // Bounds in the camera's space, and on screen at depth 1.
        let (huge, tiny) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, 1e-20));
        let (mut low, mut high) = (Vectors([huge; 3]), Vectors([-huge; 3]));
        let (mut first, mut last) = ([huge; 2], [-huge; 2]);
        let lifts: [Vectors<S>; 2] = [up.times(shells.thickness), up.times(-shells.thickness)];
        for corner in shells.corners {
            let corner: Vectors<S> = eye.turn(corner.plus(shells.centre));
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
        let distance: f32x8<S> = in_view.max(in_world).sqrt();
        // An eye that may turn can have the shell anywhere in its picture, as if the shell reached behind the eye.
        let nearest: f32x8<S> = if eye.is_all_around { zero } else { low.0[2] - shells.slack };
        let (is_in_front, spread) = (nearest.simd_gt(tiny), shells.slack / nearest.max(tiny));
        let mut secant: f32x8<S> = one;
        for axis in 0..2 {
            let (least, most) = (f32x8::splat(simd, eye.window[0][axis]), f32x8::splat(simd, eye.window[1][axis]));
            let from: f32x8<S> =
                is_in_front.select((first[axis] - spread * (first[axis].abs() + 1.0)).max(least).min(most), least);
            let to: f32x8<S> =
                is_in_front.select((last[axis] + spread * (last[axis].abs() + 1.0)).max(least).min(most), most);
            (secant, screen.places[axis]) = (secant + (from * from).max(to * to), [from, to]);
        }
        let secant: f32x8<S> = secant.sqrt();
        Screen { secant, scale: screen.scale / nearest.max(distance / secant).max(eye.near), distance, ..screen }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_behind<S: Simd>(&self, simd: S, eye: &Eye, shells: &Shells<S>) -> mask32x8<S> {
        // An orthographic camera is only a direction, so the part's position and size do not matter.
        let [x, y, z] = eye.axes[2];
        let (away, share, rounding) = match eye.perspective {
            true => (shells.centre, 1.0, shells.rounding),
            false => (
                Vectors([f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)]),
                0.0,
                f32x8::splat(simd, 10.0 * ROUNDING),
            ),
        };
        let mut place: [f32x8<S>; 3] = [rounding; 3];
        for (axis, at) in place.iter_mut().enumerate() {
            *at = load(simd, &self.lift[axis]) * share - Vectors::load(simd, &self.rows[axis]).dot(away);
        }
        let mut fall: f32x8<S> = rounding * -100.0;
        for (axis, at) in place.into_iter().enumerate().take(2) {
            let half: f32x8<S> = load(simd, &self.facing_half[axis]) * share + rounding;
            let (near, far, [a, b]) = (at - half, at + half, &self.slopes[axis]);
            fall +=
                (near * load(simd, a)).min(near * load(simd, b)).min((far * load(simd, a)).min(far * load(simd, b)));
        }
        place[2].simd_lt(fall)
    }
}
