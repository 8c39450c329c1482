//! The lanes of one page of nodes, with accessors for single nodes.

use fearless_simd::Level;
use glam::DVec3;

use super::group::{Annex, BEHIND, Group, RESTLESS, SAFETY};
use super::verdict::{EARLY_SHARE, LINGER_FRAMES, Tested};
use super::viewer::Viewer;
use crate::geometry::Aabb;
use crate::simd::bits;
use crate::simd::dispatch;
use crate::tessellator::cut::facing::Facing;
use crate::tessellator::cut::gauge::Gauge;
use crate::tessellator::cut::shell::Shell;
use crate::tessellator::pool::PAGE;
use crate::tessellator::view::{CAMERA, LANES, LATER, Scope, set_lane};

#[derive(Default)]
pub(crate) struct Lanes {
    /// The largest error on screen in each group, as of its last test, and a bit for each group whose value is stale.
    largest: [f32; PAGE / LANES],
    stale: u32,
    groups: [Group; PAGE / LANES],
    annexes: [Annex; PAGE / LANES],
}

impl Lanes {
    fn lane(&mut self, place: usize) -> (&mut Group, usize) {
        (&mut self.groups[place / LANES], place % LANES)
    }

    /// Also invalidates the node's decision, so that the next test marks it `RESTLESS`.
    pub fn set_shell(&mut self, place: usize, shell: &Shell) {
        let (annex, lane) = (&mut self.annexes[place / LANES], place % LANES);
        (annex.relief[lane], annex.inset[lane], annex.seen[lane]) = (shell.relief as f32, shell.inset as f32, 0);
        annex.repeat[lane] = shell.repeat.min(1e12) as f32;
        annex.pads.iter_mut().zip(shell.pads).for_each(|(lanes, pad)| lanes[lane] = pad as f32 * SAFETY);
        annex.hiding.forget(lane);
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

    /// Moves a shell that has no `Facing`, and keeps its decision valid.
    pub fn set_centre(&mut self, place: usize, centre: DVec3) {
        self.annexes[place / LANES].hiding.forget(place % LANES);
        set_lane(&mut self.groups[place / LANES].centre, place % LANES, centre);
    }

    /// Resets the lane for a new node, which shows nothing. `lead` is its parent's.
    pub fn reset(&mut self, place: usize, lead: f32) {
        self.set_facing(place, &Facing::default());
        let (group, lane) = self.lane(place);
        (group.lead[lane], group.tended_pixels[lane], group.deadline[lane], group.idle[lane]) =
            (lead, 0.0, 0.0, LINGER_FRAMES);
        (group.pads[0][lane], group.pads[1][lane]) = (0.0, 0.0);
    }

    /// Hides the node from the camera, or shows it again.
    pub fn conceal(&mut self, place: usize, is_concealed: bool) {
        self.annexes[place / LANES].concealed[place % LANES] = if is_concealed { CAMERA } else { 0 };
    }

    /// Returns whether the pads have changed.
    pub fn set_pads(&mut self, place: usize, pads: [f64; 2]) -> bool {
        let (group, lane) = self.lane(place);
        let pads: [f32; 2] = pads.map(|pad| pad as f32 * SAFETY);
        let is_new: bool = pads != [0, 1].map(|which| std::mem::replace(&mut group.pads[which][lane], pads[which]));
        if is_new {
            self.annexes[place / LANES].hiding.forget(lane);
        }
        is_new
    }

    pub(in crate::tessellator::cut) fn set_facing(&mut self, place: usize, facing: &Facing) {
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

    /// Returns whether a shown part with this error is still within the tolerance. If so, later tests check that too.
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

    /// Stores the ranges in which the node's decision holds, and clears `RESTLESS`.
    pub fn calm(&mut self, place: usize, gauge: &Gauge) {
        let (group, lane) = self.lane(place);
        let bounds = group.calm.as_flattened_mut().iter_mut().zip(gauge.calm.as_flattened());
        bounds.for_each(|(lanes, &bound)| lanes[lane] = bound);
        group.status[lane] &= !RESTLESS;
    }

    /// The node's flags: `NEEDED` if a view sees it or its seams, `AHEAD` if the predicted view does, `LATER` if it is
    /// occluded, `EXPIRED` if none of these has held for a long time, and `RESTLESS` if its last decision may no longer
    /// hold.
    pub fn status(&self, place: usize) -> u32 {
        self.groups[place / LANES].status[place % LANES]
    }

    /// The views that may see the front of the node's part.
    pub fn views(&self, place: usize) -> u32 {
        let status: u32 = self.status(place);
        (status % LATER) & if status & BEHIND != 0 { !CAMERA } else { u32::MAX }
    }

    pub fn pixels(&self, place: usize) -> f32 {
        self.groups[place / LANES].pixels[place % LANES]
    }

    pub fn lead(&self, place: usize) -> f32 {
        self.groups[place / LANES].lead[place % LANES]
    }

    /// The box around its shell.
    pub fn bounds(&self, place: usize) -> Aabb {
        let (group, lane) = (&self.groups[place / LANES], place % LANES);
        let (centre, half) =
            (DVec3::from(group.centre.map(|it| it[lane])), DVec3::from(group.half.map(|it| it[lane].into())));
        Aabb::new(centre - half, centre + half)
    }

    /// The allowed width, which grows with the distance from the eye.
    pub fn widest(&self, place: usize) -> f32 {
        self.groups[place / LANES].allowed[1][place % LANES]
    }

    /// Tests the nodes at the places in `used`. `frames` is the number of frames since the cut was last tended, or 0.
    pub fn test(&mut self, viewer: &Viewer<'_>, used: u64, frames: f32) -> Tested {
        dispatch!(Level::new(), simd => {
            let mut all: Tested = Tested::default();
            for (index, (group, annex)) in self.groups.iter_mut().zip(&mut self.annexes).enumerate() {
                let used: u64 = used >> (index * LANES) & 0xff;
                if used != 0 {
                    let (own, largest) = group.test(annex, simd, viewer, frames, Scope::All(used));
                    all.changed |= (own.changed & used) << (index * LANES);
                    all.only_seen |= (own.only_seen & used) << (index * LANES);
                    all.urgent |= (own.urgent & used) << (index * LANES);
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
        let (group, annex) = (&mut self.groups[place / LANES], &mut self.annexes[place / LANES]);
        let scope: Scope = Scope::Again(1 << (place % LANES));
        self.largest[place / LANES] = dispatch!(Level::new(), simd => group.test(annex, simd, viewer, 0.0, scope).1);
    }

    /// The largest error on screen. Unused places have an error of zero.
    pub fn largest_error(&mut self) -> f32 {
        for index in bits(std::mem::take(&mut self.stale).into()).map(|index| index as usize) {
            self.largest[index] = dispatch!(Level::new(), simd => self.groups[index].largest_error(simd));
        }
        self.largest.into_iter().fold(0.0, f32::max)
    }
}
