//! Bounding boxes in the pages of a pool, and their visibility in each view.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8, u32x8};
use glam::DVec3;

use super::hiding::{Hiding, Scope};
use super::sight::{AHEAD, CAMERA, LATER, Sight};
use super::vectors::{Cuboids, LANES, ROUNDING, Vectors, flag, has, set_lane};
use crate::geometry::Aabb;
use crate::simd::bits;
use crate::simd::dispatch;
use crate::tessellator::pool::PAGE;

/// What a box bounds, which decides the views that it is tested against.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// A part. Only the frame's own views are tested.
    Part,
    /// A seam of the scene. The view [ahead](AHEAD) is tested too.
    Seam,
    /// A group of facets. It can also be marked for [later](LATER).
    Branch,
}

/// The boxes of one page of a pool, and the views that see each.
#[derive(Default)]
pub(crate) struct Boxes {
    groups: [Group; PAGE / LANES],
    /// Stored separately, since most views do not use it.
    hiding: [Hiding; PAGE / LANES],
}

#[derive(Default)]
#[repr(align(32))]
struct Group {
    centre: [[f64; LANES]; 3],
    half: [[f32; LANES]; 3],
    /// The views that are allowed to see each box.
    mask: [u32; LANES],
    views: [u32; LANES],
}

impl Boxes {
    /// The box is in no view until the next [test](Self::test).
    pub fn set(&mut self, place: usize, bounds: Aabb, mask: u32) {
        let (group, lane) = (&mut self.groups[place / LANES], place % LANES);
        let half: DVec3 = (bounds.max() - bounds.center()).max(bounds.center() - bounds.min());
        set_lane(&mut group.centre, lane, bounds.center());
        set_lane(&mut group.half, lane, half.as_vec3());
        (group.mask[lane], group.views[lane]) = (if bounds.is_empty() { 0 } else { mask }, 0);
        self.hiding[place / LANES].forget(lane);
    }

    pub fn mask(&self, place: usize) -> u32 {
        self.groups[place / LANES].mask[place % LANES]
    }

    pub fn set_mask(&mut self, place: usize, mask: u32) {
        self.groups[place / LANES].mask[place % LANES] = mask;
    }

    pub fn views(&self, place: usize) -> u32 {
        self.groups[place / LANES].views[place % LANES]
    }

    /// Tests the boxes at the places in `used`. Returns the places whose set of views has changed.
    pub fn test(&mut self, sight: &Sight, kind: Kind, used: u64) -> impl Iterator<Item = u32> + use<> {
        bits(dispatch!(Level::new(), simd => self.test_with(simd, sight, kind, used)) & used)
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_with<S: Simd>(&mut self, simd: S, sight: &Sight, kind: Kind, used: u64) -> u64 {
        let (asked, scope): (u32, fn(u64) -> Scope) = match kind {
            Kind::Part => (!(AHEAD | LATER), Scope::All),
            Kind::Seam => (!LATER, Scope::All),
            Kind::Branch => (u32::MAX, Scope::Outer),
        };
        let mut changed: u64 = 0;
        for (index, (group, hiding)) in self.groups.iter_mut().zip(&mut self.hiding).enumerate() {
            let used: u64 = used >> (index * LANES) & 0xff;
            if used == 0 {
                continue;
            }
            let boxes: Cuboids<S> =
                Cuboids { centre: Vectors::to(simd, &group.centre, sight.eye), half: Vectors::load(simd, &group.half) };
            let (slack, mut views): (f32x8<S>, _) = (boxes.size() * ROUNDING, u32x8::splat(simd, 0));
            for (bit, planes) in sight.views().filter(|(bit, _)| bit & asked != 0) {
                views |= flag(simd, boxes.meet(simd, planes, slack), bit);
            }
            views &= u32x8::load_array_ref(simd, &group.mask);
            let before: u32x8<S> = u32x8::load_array_ref(simd, &group.views);
            let is_tested: mask32x8<S> = mask32x8::from_bitmask(simd, used);
            if sight.obstacles.is_active() {
                let blocked: u32x8<S> = sight.blocked(simd, boxes, [views & !AHEAD, before], hiding, scope(used));
                let is_hidden: mask32x8<S> = has(simd, blocked, CAMERA);
                views &= !(blocked | flag(simd, is_hidden, AHEAD));
                views |= flag(simd, is_hidden, if sight.obstacles.keeps_hidden { LATER & asked } else { 0 });
            }
            changed |= (!views.simd_eq(before)).to_bitmask() << (index * LANES);
            is_tested.select(views, before).store_array(&mut group.views);
        }
        changed
    }
}
