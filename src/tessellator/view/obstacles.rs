//! Everything that hides geometry inside the camera's volume: depth buffers, and the engine's visible volumes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::{DVec3, Vec4};

use super::builder::View;
use super::camera::Camera;
use super::depths::{Depths, Footprints};
use super::vectors::{Cuboids, LANES, ROUNDING, Vectors, from_eye};
use crate::geometry::Plane;
use crate::simd::bits;

/// For each of three halvings of a box, the side that each of the eight parts is on.
const HALVINGS: [[f32; LANES]; 3] = [
    [-1.0, -1.0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0],
    [-1.0, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0, 1.0],
    [-1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0],
];
/// A box whose half extents add up to less than this share of the picture's width is not worth subdividing.
const LEAST_PARTED: f64 = 1.0 / 32.0;

#[derive(Clone, Default)]
pub(crate) struct Obstacles {
    /// One depth buffer per eye, or none.
    pub depths: Vec<Depths>,
    /// For each sun that has one: the bit of its view, and the depth buffer drawn from it.
    pub shades: Vec<(u32, Depths)>,
    pub(super) eye: DVec3,
    /// Planes around all visible shadow receivers, valid for as long as the depth buffers are.
    pub(super) receivers: Vec<Vec4>,
    /// The obstacles have changed, so results from the last update are invalid.
    pub is_new: bool,
    /// The engine's visible volumes, if it gave any, as ranges of `planes`.
    openings: Option<Vec<Range<usize>>>,
    pub(super) planes: Vec<Vec4>,
    /// The margin on those volumes for the strip beside a patch: `[a, b]` is `a + b × distance`.
    margin: [f32; 2],
    /// [`LEAST_PARTED`] in the same form.
    least_parted: [f32; 2],
    /// The frames that this update adds to the time that a box has been hidden. Infinite if hidden boxes are culled at
    /// once.
    pub frames: f32,
    /// Hidden patches are built for [later](super::LATER).
    pub keeps_hidden: bool,
}

impl Obstacles {
    /// Reads the view's visible volumes. Call it after the depths are drawn. `margin` is in pixels.
    pub fn open(&mut self, view: &View, camera: &Camera, margin: f64, receivers: &[Plane]) {
        self.eye = camera.eye;
        self.receivers.clear();
        self.receivers.extend(receivers.iter().map(|plane| from_eye(plane, camera.eye)));
        self.planes.clear();
        self.margin = camera.pixel_width().map(|width| (width * margin) as f32);
        self.least_parted = camera.pixel_width().map(|width| (width * LEAST_PARTED * f64::from(camera.size[0])) as f32);
        let mut ranges: Vec<Range<usize>> = self.openings.take().unwrap_or_default();
        ranges.clear();
        if let Some(volumes) = view.openings.as_ref().filter(|_| view.culling) {
            for volume in volumes.iter() {
                let first: usize = self.planes.len();
                self.planes.extend(volume.planes().iter().map(|plane| from_eye(plane, camera.eye)));
                ranges.push(first..self.planes.len());
            }
            self.openings = Some(ranges);
        }
    }

    #[inline(always)]
    pub fn is_active(&self) -> bool {
        !self.depths.is_empty() || self.openings.is_some()
    }

    /// Returns the `lanes` whose boxes are hidden from the camera, tested whole or in eighths.
    #[inline(always)]
    pub(super) fn hide_in_parts<S: Simd>(&self, simd: S, boxes: Cuboids<S>, lanes: u64) -> u64 {
        self.in_parts(simd, boxes, lanes, &|boxes, lanes| self.hide(simd, boxes, lanes))
    }

    /// Returns the `lanes` whose boxes the sun of a view cannot reach.
    #[inline(always)]
    pub(super) fn shade<S: Simd>(&self, simd: S, view: u32, boxes: Cuboids<S>, lanes: u64) -> u64 {
        let Some((_, depths)) = self.shades.iter().find(|shade| shade.0 == view) else { return 0 };
        self.in_parts(simd, boxes, lanes, &|boxes, lanes| self.behind(simd, depths, boxes, lanes))
    }

    /// Returns the `lanes` whose boxes pass a test, or whose eighths all do. An eighth covers fewer cells and has its
    /// own depth, so it passes more often.
    #[inline(never)]
    fn in_parts<S: Simd>(&self, simd: S, boxes: Cuboids<S>, lanes: u64, test: &dyn Fn(Cuboids<S>, u64) -> u64) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut passed: u64 = test(boxes, lanes);
                let width: f32x8<S> = boxes.centre.size() * self.least_parted[1] + self.least_parted[0];
                let is_large: u64 = boxes.half.size().simd_gt(width).to_bitmask();
                for lane in bits(lanes & is_large & !passed).map(|lane| lane as usize) {
                    let mut half: [f32; 3] = [0, 1, 2].map(|axis| boxes.half.0[axis][lane]);
                    let mut centre: Vectors<S> = boxes.centre.lane(simd, lane);
                    for signs in HALVINGS {
                        let axis: usize = glam::Vec3::from(half).max_position();
                        half[axis] /= 2.0;
                        centre.0[axis] += f32x8::load_array(simd, signs) * half[axis];
                    }
                    passed |=
                        u64::from(test(Cuboids { centre, half: Vectors::splat(simd, half) }, 0xff) == 0xff) << lane;
                }
                passed
            },
        )
    }

    /// Returns the `lanes` whose boxes are hidden from every eye. If a box is hidden, so is every box inside it.
    #[inline(never)]
    pub(super) fn hide<S: Simd>(&self, simd: S, boxes: Cuboids<S>, lanes: u64) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut hidden: u64 = 0;
                if let Some(openings) = &self.openings {
                    let slack: f32x8<S> = boxes.size() * (self.margin[1] + ROUNDING) + self.margin[0];
                    let mut is_open: mask32x8<S> = mask32x8::from_bitmask(simd, !lanes);
                    for planes in openings {
                        is_open |= boxes.meet(simd, &self.planes[planes.clone()], slack);
                        if is_open.all_true() {
                            break;
                        }
                    }
                    hidden = lanes & !is_open.to_bitmask();
                }
                if !self.depths.is_empty() && hidden != lanes {
                    hidden |= self.depths.iter().fold(lanes & !hidden, |left, depths| match left {
                        0 => 0,
                        _ => self.behind(simd, depths, boxes, left),
                    });
                }
                hidden
            },
        )
    }

    /// Returns the `lanes` whose boxes are behind a depth buffer.
    #[inline(never)]
    fn behind<S: Simd>(&self, simd: S, depths: &Depths, boxes: Cuboids<S>, lanes: u64) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let shift: Vectors<S> = Vectors::splat(simd, (self.eye - depths.eye).as_vec3().into());
                let footprints: Footprints =
                    depths.project(simd, Cuboids { centre: boxes.centre.plus(shift), ..boxes });
                bits(lanes)
                    .fold(0, |hidden, lane| hidden | u64::from(depths.hide(footprints.get(lane as usize))) << lane)
            },
        )
    }
}
