//! All that keeps the camera from seeing what is in its volume.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::Vec4;

use super::builder::View;
use super::camera::Camera;
use super::depths::{Depths, Footprints};
use super::vectors::{Cuboids, ROUNDING, from_eye};
use crate::tessellator::pool::bits;

#[derive(Default)]
pub(crate) struct Obstacles {
    pub depths: Depths,
    /// If the engine has named all that can be seen: those volumes, as ranges of `planes`.
    openings: Option<Vec<Range<usize>>>,
    planes: Vec<Vec4>,
    /// How far outside those a strip can be from its patch: `[a, b]` is `a + b × distance`.
    margin: [f32; 2],
    /// The frames that this update stands for, to what is in view but hidden. Infinite if that goes at once.
    pub frames: f32,
    /// What is hidden is built for [later](super::LATER).
    pub keeps_hidden: bool,
}

impl Obstacles {
    /// Takes the view's openings. `margin` is in pixels.
    pub fn open(&mut self, view: &View, camera: &Camera, margin: f64) {
        self.planes.clear();
        self.margin = camera.pixel_width().map(|width| (width * margin) as f32);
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
        self.depths.is_in_use() || self.openings.is_some()
    }

    /// Those of some `lanes` whose boxes are hidden. If a box is, so is each box inside it.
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
                if self.depths.is_in_use() && hidden != lanes {
                    let footprints: Footprints = self.depths.project(simd, boxes);
                    for lane in bits(lanes & !hidden) {
                        hidden |= u64::from(self.depths.hide(footprints.get(lane as usize))) << lane;
                    }
                }
                hidden
            },
        )
    }
}
