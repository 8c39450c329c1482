//! The camera and the settings, in the form that the test takes.

use fearless_simd::prelude::*;

use super::group::SAFETY;
use crate::tessellator::cut::goal::Goal;
use crate::tessellator::view::{Sight, Vectors};

#[derive(Clone, Copy)]
pub(crate) struct Viewer<'a> {
    pub(super) sight: &'a Sight,
    /// Right, up and forward.
    pub(super) axes: [[f32; 3]; 3],
    pub(super) perspective: bool,
    pub(super) focal: f32,
    /// How much wider a pixel is for each unit of distance.
    pub(super) pixel_growth: f32,
    pub(super) half: [f32; 2],
    pub(super) near: f32,
    pub(super) tolerance: f32,
    pub(super) widest: [f32; 2],
    pub(super) culls_backs: bool,
    /// Something in the camera's volume may be hidden.
    pub(super) may_hide: bool,
    pub(super) is_at_ease: bool,
    pub(super) lingers: bool,
    pub(super) is_tending: bool,
    pub(super) leads: bool,
}

impl<'a> Viewer<'a> {
    pub fn new(goal: &Goal<'a>) -> Self {
        let (camera, axes) = (goal.camera, goal.camera.axes);
        Self {
            sight: goal.sight,
            axes: [axes.x_axis, axes.y_axis, -axes.z_axis].map(|axis| axis.as_vec3().into()),
            perspective: camera.perspective,
            focal: (camera.focal as f32).max(1e-20) * SAFETY,
            pixel_growth: (camera.pixel_width()[1] as f32).min(1e20),
            half: camera.half_extent(0.0).as_vec2().into(),
            near: (camera.near as f32).max(1e-15),
            tolerance: (goal.tolerance as f32).min(1e15) / SAFETY,
            widest: goal.widest().map(|width| (width as f32).min(1e30)),
            culls_backs: goal.sight.culls,
            may_hide: goal.may_hide,
            is_at_ease: goal.is_at_ease(),
            lingers: goal.lingers(),
            leads: goal.is_at_ease() && goal.streaming.is_some_and(|streaming| streaming.is_steady),
            is_tending: goal.is_tending(),
        }
    }

    #[inline(always)]
    pub(super) fn turn<S: Simd>(&self, vectors: Vectors<S>) -> Vectors<S> {
        Vectors([vectors.along(self.axes[0]), vectors.along(self.axes[1]), vectors.along(self.axes[2])])
    }
}
