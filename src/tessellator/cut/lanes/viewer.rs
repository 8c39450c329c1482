//! The camera and the settings, in the form that the SIMD test uses.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::group::SAFETY;
use crate::tessellator::cut::goal::Goal;
use crate::tessellator::view::{Camera, Sight, Vectors};

#[derive(Clone, Copy)]
pub(crate) struct Viewer<'a> {
    pub(super) sight: &'a Sight,
    pub(super) first: Eye,
    pub(super) second: Option<Eye>,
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

/// One eye of the camera.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    /// The vector from this eye to the first eye, which all positions are relative to.
    pub to_first: Vec3,
    /// Right, up and forward.
    pub axes: [[f32; 3]; 3],
    pub perspective: bool,
    pub is_all_around: bool,
    pub focal: f32,
    /// How much wider a pixel is for each unit of distance.
    pub pixel_growth: f32,
    /// The least and the greatest place in its picture.
    pub window: [[f32; 2]; 2],
    pub near: f32,
}

impl<'a> Viewer<'a> {
    pub fn new(goal: &Goal<'a>) -> Self {
        let camera: &Camera = goal.camera;
        Self {
            sight: goal.sight,
            first: Eye::new(camera, camera),
            second: camera.eyes().nth(1).map(|second| Eye::new(&second, camera)),
            tolerance: (goal.tolerance as f32).min(1e15) / SAFETY,
            widest: goal.widest().map(|width| (width as f32).min(1e30)),
            culls_backs: goal.sight.culls && !camera.is_all_around,
            may_hide: goal.may_hide,
            is_at_ease: goal.is_at_ease(),
            lingers: goal.lingers(),
            leads: goal.is_at_ease() && goal.streaming.is_some_and(|streaming| streaming.is_steady),
            is_tending: goal.is_tending(),
        }
    }
}

impl Eye {
    fn new(camera: &Camera, first: &Camera) -> Self {
        Self {
            to_first: (first.eye - camera.eye).as_vec3(),
            axes: [camera.axes.x_axis, camera.axes.y_axis, -camera.axes.z_axis].map(|axis| axis.as_vec3().into()),
            perspective: camera.perspective,
            is_all_around: camera.is_all_around,
            focal: (camera.focal as f32).max(1e-20) * SAFETY,
            pixel_growth: if camera.perspective { (camera.focal.recip() as f32).min(1e20) } else { 0.0 },
            window: camera.window(0.0).map(|place| place.as_vec2().into()),
            near: (camera.near as f32).max(1e-15),
        }
    }

    #[inline(always)]
    pub fn turn<S: Simd>(&self, vectors: Vectors<S>) -> Vectors<S> {
        Vectors([vectors.along(self.axes[0]), vectors.along(self.axes[1]), vectors.along(self.axes[2])])
    }
}
