//! The set of views that a frame is culled against.

use std::ops::Range;

use glam::{DVec3, Vec4};

use super::builder::View;
use super::camera::Camera;
use super::lighting::Lighting;
use super::obstacles::Obstacles;
use super::shadow::Light;
use super::vectors::from_eye;
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume};

/// The camera's bit in a set of views. Shadow view `i` has bit `i + 1`.
pub(crate) const CAMERA: u32 = 1;
/// The bit of the view predicted for a moving, streamed camera.
pub(crate) const AHEAD: u32 = 1 << 31;
/// The bit for geometry that is in a streamed camera's volume, but occluded.
pub(crate) const LATER: u32 = 1 << 26;

/// The volumes of a frame's views, with their lights and obstacles.
#[derive(Clone, Default)]
pub(crate) struct Sight {
    pub eye: DVec3,
    /// Each view's bit and volume, and its range of `planes`. The camera has one for each eye.
    pub(super) volumes: Vec<(u32, ConvexVolume, Range<usize>)>,
    pub(super) planes: Vec<Vec4>,
    /// If false, every view sees everything.
    pub culls: bool,
    /// The factor on the tolerance out of the camera's view, if there is one.
    pub unseen_coarseness: Option<f32>,
    /// The views whose whole contents need the camera's levels.
    pub sharp: u32,
    pub lighting: Lighting,
    pub obstacles: Obstacles,
}

impl Sight {
    /// A camera that sees everything.
    pub fn everywhere() -> Self {
        let mut sight: Self = Self::default();
        sight.add(CAMERA, ConvexVolume::default());
        sight
    }

    /// `margin` widens the picture, in pixels. `bounds` are the scene's.
    pub fn reset(&mut self, view: &View, camera: &Camera, margin: f64, bounds: Option<[DVec3; 2]>) -> Result<()> {
        (self.eye, self.culls, self.sharp) = (camera.eye, view.culling, CAMERA | AHEAD);
        self.unseen_coarseness = Some(view.unseen_coarseness as f32).filter(|&factor| factor > 1.0);
        self.volumes.clear();
        self.planes.clear();
        for eye in camera.eyes() {
            self.add(CAMERA, eye.volume(margin, f64::INFINITY)?);
        }
        self.lighting.reset(view, camera, margin, bounds)?;
        for (shadow, bit) in view.shadows.iter().zip((1..).map(|index| CAMERA << index)) {
            let volume: ConvexVolume = self.lighting.add(bit, shadow, camera, margin)?;
            self.sharp |= if matches!(shadow.light, Light::None | Light::Unknown) { bit } else { 0 };
            self.add(bit, volume);
        }
        Ok(())
    }

    pub fn add(&mut self, bit: u32, volume: ConvexVolume) {
        let first: usize = self.planes.len();
        self.planes.extend(volume.planes().iter().map(|plane| from_eye(plane, self.eye)));
        self.volumes.push((bit, volume, first..self.planes.len()));
    }

    /// Each view's bit, and the planes that it culls by.
    #[inline(always)]
    pub fn views(&self) -> impl Iterator<Item = (u32, &[Vec4])> {
        self.bounded_views().map(|(bit, planes)| (bit, if self.culls { planes } else { &[] }))
    }

    /// As [`views`](Self::views) with culling on. Levels are chosen from these, since culling must not change a level.
    #[inline(always)]
    pub fn bounded_views(&self) -> impl Iterator<Item = (u32, &[Vec4])> {
        self.volumes.iter().map(|(bit, _, planes)| (*bit, &self.planes[planes.clone()]))
    }

    /// The bit of each view that may see a box, and whether the view contains the whole box. Obstacles are ignored.
    pub fn overlaps(&self, bounds: Aabb) -> impl Iterator<Item = (u32, bool)> {
        self.volumes.iter().filter_map(move |(bit, volume, _)| {
            Some((*bit, volume.straddled(&bounds, if self.culls { u32::MAX } else { 0 })? == 0))
        })
    }
}
