//! The test that every node gets in every frame, eight at a time: who sees it, and what the camera allows it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8, u32x8};
use glam::DVec3;

use super::facing::Facing;
use super::gauge::Gauge;
use super::goal::Goal;
use super::shell::Shell;
use crate::simd::dispatch;
use crate::tessellator::pool::{PAGE, bits};
use crate::tessellator::view::{AHEAD, CAMERA, LANES, ROUNDING, Sight, Vectors, set_lane};

/// An error along the line of sight hardly moves on screen, but it still shows in depth and in shadows.
const LEAST_SLANT: f32 = 0.3;
/// A streamed node stays as it is until the error and the width that it is allowed have grown this much past the point
/// where it could be coarser.
const HYSTERESIS: [f32; 2] = [1.15, 1.25];
/// A streamed node that grows on screen orders its next patch this many frames early.
const LEAD_FRAMES: f32 = 12.0;
/// It shows that patch this share of its lead early, so that it need not be visited before the cut is next tended.
const EARLY_SHARE: f32 = 0.3;
/// It never plans for less than this share of its tolerance.
const LEAST_LEAD: f32 = 0.75;
/// A streamed node that leaves the view is kept for this many frames, since a head that turns soon turns back.
const LINGER_FRAMES: f32 = 240.0;
/// A node that shrinks to this share at once is new or has been out of view, which tells nothing of what comes next.
const JUMP: f32 = 0.7;
/// Covers the rounding of the test itself.
const SAFETY: f32 = 1.0 + 1.0 / (1 << 16) as f32;

/// The bits of a [status](Lanes::status), beside those of the views that see the node.
pub(super) const NEEDED: u32 = 1 << 30;
pub(super) const RESTLESS: u32 = 1 << 29;
pub(super) const EXPIRED: u32 = 1 << 28;
const BEHIND: u32 = 1 << 27;

type Floats = [f32; LANES];

/// One page of nodes.
#[derive(Default)]
pub(super) struct Lanes {
    /// The largest error on screen in each group, as of its last test, and a bit for each group where that is stale.
    largest: [f32; PAGE / LANES],
    stale: u32,
    groups: [Group; PAGE / LANES],
}

/// One bit for each place of a page.
#[derive(Clone, Copy, Default)]
pub(super) struct Tested {
    /// It is restless or late, or has another status.
    pub changed: u64,
    /// Nothing has changed but who sees it.
    pub only_seen: u64,
    /// It is needed or ahead.
    pub wanted: u64,
    pub expired: u64,
}

#[derive(Default)]
#[repr(C, align(64))]
struct Group {
    // All that is read of nodes that are far out of view comes first.
    centre: [[f64; LANES]; 3],
    half: [Floats; 3],
    /// How far outside the shell its relief can be, and how far the seams that need it.
    pads: [Floats; 2],
    status: [u32; LANES],
    /// For how many frames it has been neither needed nor ahead.
    idle: Floats,
    // The rest of its `Shell`.
    corners: [[Floats; 3]; 4],
    up: [Floats; 3],
    thickness: Floats,
    bulge: Floats,
    is_curved: [u32; LANES],
    // The `Facing` of what it shows. `lift` is the shell's centre in that space.
    rows: [[Floats; 3]; 3],
    lift: [Floats; 3],
    facing_half: [Floats; 2],
    slopes: [[Floats; 2]; 2],
    /// As in `Gauge`.
    calm: [[Floats; 2]; 2],
    allowed: [Floats; 2],
    /// Pixels for one unit of error, and the share of the depth that one unit takes away.
    pixels: Floats,
    approach: Floats,
    /// `pixels`, when the cut was last tended.
    tended_pixels: Floats,
    /// The share of today's allowed error that it plans for.
    lead: Floats,
    /// The error of what it shows, while it puts off showing something finer; else 0.
    deadline: Floats,
    /// Of what the camera draws for it, in world units.
    error: Floats,
}

/// A goal, as the test takes it.
#[derive(Clone, Copy)]
pub(super) struct Viewer<'a> {
    sight: &'a Sight,
    /// Right, up and forward.
    axes: [[f32; 3]; 3],
    perspective: bool,
    focal: f32,
    half: [f32; 2],
    near: f32,
    tolerance: f32,
    widest: [f32; 2],
    culls_backs: bool,
    is_at_ease: bool,
    lingers: bool,
    is_tending: bool,
    leads: bool,
    has_detail: bool,
}

impl<'a> Viewer<'a> {
    pub fn new(goal: &Goal<'a>) -> Self {
        let (camera, axes) = (goal.camera, goal.camera.axes);
        Self {
            sight: goal.sight,
            axes: [axes.x_axis, axes.y_axis, -axes.z_axis].map(|axis| axis.as_vec3().into()),
            perspective: camera.perspective,
            focal: (camera.focal as f32).max(1e-20) * SAFETY,
            half: camera.half_extent(0.0).as_vec2().into(),
            near: (camera.near as f32).max(1e-15),
            tolerance: (goal.tolerance as f32).min(1e15) / SAFETY,
            widest: goal.widest().map(|width| (width as f32).min(1e30)),
            culls_backs: goal.culling,
            is_at_ease: goal.is_at_ease(),
            lingers: goal.lingers(),
            leads: goal.is_at_ease() && goal.streaming.is_some_and(|streaming| streaming.is_steady),
            has_detail: goal.detail,
            is_tending: !goal.is_at_ease() || goal.streaming.is_some_and(|streaming| streaming.is_tending),
        }
    }

    #[inline(always)]
    fn turn<S: Simd>(&self, vectors: Vectors<S>) -> Vectors<S> {
        Vectors([vectors.along(self.axes[0]), vectors.along(self.axes[1]), vectors.along(self.axes[2])])
    }
}

impl Lanes {
    fn lane(&mut self, place: usize) -> (&mut Group, usize) {
        (&mut self.groups[place / LANES], place % LANES)
    }

    /// The node is then restless.
    pub fn set_shell(&mut self, place: usize, shell: &Shell) {
        let (group, lane) = self.lane(place);
        let moved: DVec3 = shell.centre - DVec3::from(group.centre.map(|axis| axis[lane]));
        for (lift, row) in group.lift.iter_mut().zip(&group.rows) {
            lift[lane] += moved.as_vec3().dot(row.map(|axis| axis[lane]).into());
        }
        set_lane(&mut group.centre, lane, shell.centre);
        set_lane(&mut group.half, lane, shell.half.as_vec3());
        group.corners.iter_mut().zip(shell.corners).for_each(|(lanes, corner)| set_lane(lanes, lane, corner.as_vec3()));
        set_lane(&mut group.up, lane, shell.up.as_vec3());
        (group.thickness[lane], group.bulge[lane]) = (shell.thickness as f32, shell.bulge as f32);
        (group.is_curved[lane], group.calm[0][0][lane]) = (shell.is_curved.into(), f32::INFINITY);
    }

    /// For a new node, which shows nothing. `lead` is its parent's.
    pub fn reset(&mut self, place: usize, lead: f32) {
        self.set_facing(place, &Facing::default());
        let (group, lane) = self.lane(place);
        (group.lead[lane], group.tended_pixels[lane], group.deadline[lane], group.idle[lane]) =
            (lead, 0.0, 0.0, LINGER_FRAMES);
        (group.pads[0][lane], group.pads[1][lane]) = (0.0, 0.0);
    }

    /// Returns whether they are new.
    pub fn set_pads(&mut self, place: usize, pads: [f64; 2]) -> bool {
        let (group, lane) = self.lane(place);
        let pads: [f32; 2] = pads.map(|pad| pad as f32 * SAFETY);
        pads != [0, 1].map(|which| std::mem::replace(&mut group.pads[which][lane], pads[which]))
    }

    pub fn set_facing(&mut self, place: usize, facing: &Facing) {
        let (group, lane) = self.lane(place);
        let from_base: DVec3 = DVec3::from(group.centre.each_ref().map(|axis| axis[lane])) - facing.base;
        group.rows.iter_mut().zip(facing.rows).for_each(|(lanes, row)| set_lane(lanes, lane, row.as_vec3()));
        set_lane(&mut group.lift, lane, facing.rows.map(|row| row.dot(from_base) as f32));
        for axis in 0..2 {
            group.facing_half[axis][lane] = facing.half[axis] as f32;
            (0..2).for_each(|end| group.slopes[axis][end][lane] = facing.slopes[end][axis] as f32);
        }
    }

    pub fn set_error(&mut self, place: usize, error: f32) {
        let before: f32 = std::mem::replace(&mut self.groups[place / LANES].error[place % LANES], error);
        self.stale |= u32::from(before != error) << (place / LANES);
    }

    /// Whether what it shows, with this error, is still within the tolerance. If so, it is tested for that from now on.
    pub fn set_deadline(&mut self, place: usize, error: Option<f32>) -> bool {
        let (group, lane) = self.lane(place);
        let lead: f32 = group.lead[lane];
        let error: Option<f32> =
            error.filter(|error| error * lead * SAFETY < group.allowed[0][lane] * ((lead - 1.0) * EARLY_SHARE + 1.0));
        group.deadline[lane] = error.map_or(0.0, |error| error.max(f32::MIN_POSITIVE));
        error.is_some()
    }

    pub fn gauge(&self, place: usize) -> Gauge {
        let (group, lane) = (&self.groups[place / LANES], place % LANES);
        Gauge::new(group.allowed[0][lane], group.allowed[1][lane])
    }

    /// The node is then no longer restless.
    pub fn calm(&mut self, place: usize, gauge: &Gauge) {
        let (group, lane) = self.lane(place);
        let bounds = group.calm.as_flattened_mut().iter_mut().zip(gauge.calm.as_flattened());
        bounds.for_each(|(lanes, &bound)| lanes[lane] = bound);
        group.status[lane] &= !RESTLESS;
    }

    /// [`NEEDED`] if a view sees it or its seams, [`AHEAD`] if the one ahead does, [`EXPIRED`] if none has for
    /// long, and [`RESTLESS`] if it may be decided otherwise than last time.
    pub fn status(&self, place: usize) -> u32 {
        self.groups[place / LANES].status[place % LANES]
    }

    /// The views that may see the front of what it shows.
    pub fn views(&self, place: usize) -> u32 {
        let status: u32 = self.status(place);
        (status % BEHIND) & if status & BEHIND != 0 { !CAMERA } else { u32::MAX }
    }

    pub fn pixels(&self, place: usize) -> f32 {
        self.groups[place / LANES].pixels[place % LANES]
    }

    pub fn lead(&self, place: usize) -> f32 {
        self.groups[place / LANES].lead[place % LANES]
    }

    /// The diagonal of its shell's box.
    pub fn width(&self, place: usize) -> f32 {
        2.0 * glam::Vec3::from(self.groups[place / LANES].half.map(|axis| axis[place % LANES])).length()
    }

    /// It grows with the distance from the eye.
    pub fn widest(&self, place: usize) -> f32 {
        self.groups[place / LANES].allowed[1][place % LANES]
    }

    /// Tests the nodes at the places in `used`, `frames` after the cut was last tended; or 0.
    pub fn test(&mut self, viewer: &Viewer<'_>, used: u64, frames: f32) -> Tested {
        dispatch!(Level::new(), simd => {
            let mut all: Tested = Tested::default();
            for (index, group) in self.groups.iter_mut().enumerate() {
                let used: u64 = used >> (index * LANES) & 0xff;
                if used != 0 {
                    let (own, largest) = group.test(simd, viewer, frames, viewer.lingers.then_some(used));
                    all.changed |= (own.changed & used) << (index * LANES);
                    all.only_seen |= (own.only_seen & used) << (index * LANES);
                    all.wanted |= (own.wanted & used) << (index * LANES);
                    all.expired |= (own.expired & used) << (index * LANES);
                    self.largest[index] = largest;
                }
            }
            all
        })
    }

    /// Tests one node again, after a change to its lanes.
    pub fn test_one(&mut self, viewer: &Viewer<'_>, place: usize) {
        let group: &mut Group = &mut self.groups[place / LANES];
        self.largest[place / LANES] = dispatch!(Level::new(), simd => group.test(simd, viewer, 0.0, None).1);
    }

    /// The largest error on screen. A place that is not in use has none.
    pub fn largest_error(&mut self) -> f32 {
        for index in bits(std::mem::take(&mut self.stale).into()).map(|index| index as usize) {
            self.largest[index] = dispatch!(Level::new(), simd => self.groups[index].largest_error(simd));
        }
        self.largest.into_iter().fold(0.0, f32::max)
    }
}

/// A group's shells, relative to the eye.
#[derive(Clone, Copy)]
struct Shells<S: Simd> {
    centre: Vectors<S>,
    corners: [Vectors<S>; 4],
    up: Vectors<S>,
    thickness: f32x8<S>,
    /// The most that rounding moves a point.
    rounding: f32x8<S>,
    /// That, and the bulge.
    slack: f32x8<S>,
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Floats) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

#[inline(always)]
fn flag<S: Simd>(simd: S, mask: mask32x8<S>, bit: u32) -> u32x8<S> {
    mask.select(u32x8::splat(simd, bit), u32x8::splat(simd, 0))
}

impl Group {
    /// Returns the largest error too. With the lanes that are `used`, it does next to nothing if no view is near those.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, viewer: &Viewer<'_>, frames: f32, used: Option<u64>) -> (Tested, f32) {
        let (centre, half) = (Vectors::to(simd, &self.centre, viewer.sight.eye), Vectors::load(simd, &self.half));
        let rounding: f32x8<S> = (centre.size() + half.size()) * ROUNDING;
        let (mut status, wanted) = self.views(simd, viewer, centre, half, rounding);
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let idle: f32x8<S> =
            wanted.select(zero, load(simd, &self.idle) + if viewer.lingers { frames } else { LINGER_FRAMES });
        let (expired, before) = (idle.simd_ge(LINGER_FRAMES), u32x8::load_array_ref(simd, &self.status));
        idle.store_array(&mut self.idle);
        status |= flag(simd, expired, EXPIRED);

        let (mut is_due, mut largest) = (mask32x8::splat(simd, false), 0.0);
        let mut is_restless: mask32x8<S> = is_due;
        if used.is_none_or(|used| wanted.to_bitmask() & used != 0) {
            let (shells, mut lead) = (self.shells(simd, centre, rounding), load(simd, &self.lead));
            let (pixels, approach, distance) = self.magnification(simd, viewer, &shells);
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
            if viewer.is_at_ease {
                is_due = is_due & mask32x8::splat(simd, viewer.is_tending)
                    | load(simd, &self.error).simd_gt(error) & mask32x8::splat(simd, viewer.has_detail);
            }
            let soon: f32x8<S> = if viewer.is_tending { error * ((lead - 1.0) * EARLY_SHARE + 1.0) } else { error };
            is_due |= load(simd, &self.deadline).simd_gt(if viewer.is_at_ease { soon } else { zero });
            if viewer.culls_backs {
                status |= flag(simd, self.is_behind(simd, viewer, &shells) & wanted, BEHIND);
            }
            pixels.store_array(&mut self.pixels);
            approach.store_array(&mut self.approach);
            lead.store_array(&mut self.lead);
            largest = self.largest_error(simd);
        }
        status.store_array(&mut self.status);
        // What lingers out of view may stay as it is.
        let is_due: mask32x8<S> = if viewer.lingers { is_due & wanted } else { is_due };
        let changed: mask32x8<S> =
            is_due | !((status ^ before) & u32x8::splat(simd, !RESTLESS)).simd_eq(u32x8::splat(simd, 0));
        let is_calm: mask32x8<S> = !(is_due | is_restless & wanted | expired);
        (
            Tested {
                changed: changed.to_bitmask(),
                only_seen: if viewer.lingers { is_calm.to_bitmask() } else { 0 },
                wanted: wanted.to_bitmask(),
                expired: expired.to_bitmask(),
            },
            largest,
        )
    }

    #[inline(always)]
    fn shells<S: Simd>(&self, simd: S, centre: Vectors<S>, rounding: f32x8<S>) -> Shells<S> {
        let [a, b, c, d] = &self.corners;
        let corners: [Vectors<S>; 4] =
            [Vectors::load(simd, a), Vectors::load(simd, b), Vectors::load(simd, c), Vectors::load(simd, d)];
        let (up, thickness) = (Vectors::load(simd, &self.up), load(simd, &self.thickness));
        Shells { centre, corners, up, thickness, rounding, slack: rounding + load(simd, &self.bulge) }
    }

    #[inline(always)]
    fn largest_error<S: Simd>(&self, simd: S) -> f32 {
        let error: f32x8<S> = load(simd, &self.error);
        let left: f32x8<S> = f32x8::splat(simd, 1.0) - error * load(simd, &self.approach);
        (error * load(simd, &self.pixels) / left.max(f32x8::splat(simd, 1e-6))).reduce_max()
    }

    /// The bits of the views, and the nodes that are needed or ahead.
    #[inline(always)]
    fn views<S: Simd>(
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
    fn magnification<S: Simd>(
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
    fn is_behind<S: Simd>(&self, simd: S, viewer: &Viewer<'_>, shells: &Shells<S>) -> mask32x8<S> {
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
