//! Which views see what, eight things at a time.
//!
//! Places are made relative to the eye in `f64`, and the rest is `f32`. Nothing is fused or approximated, so every
//! processor comes to the same answers.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8, u32x8};
use glam::{DVec3, Vec4};

use crate::geometry::{Aabb, ConvexVolume};
use crate::simd::dispatch;
use crate::tessellator::pool::{PAGE, bits};

pub(crate) const LANES: usize = 8;
/// The camera's bit in a set of views. Shadow view `i` has bit `i + 1`.
pub(crate) const CAMERA: u32 = 1;
/// The bit of the views that a streamed camera is heading for.
pub(crate) const AHEAD: u32 = 1 << 31;
/// Rounding moves a point by less than this share of its distance from the eye.
pub(crate) const ROUNDING: f32 = 1e-6;

/// Eight vectors.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd>(pub [f32x8<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self([f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z)])
    }

    /// From the eye to some points.
    #[inline(always)]
    pub fn to(simd: S, points: &[[f64; LANES]; 3], eye: DVec3) -> Self {
        let mut steps: [[f32; LANES]; 3] = [[0.0; LANES]; 3];
        for axis in 0..3 {
            for lane in 0..LANES {
                steps[axis][lane] = (points[axis][lane] - eye[axis]) as f32;
            }
        }
        Self::load(simd, &steps)
    }

    #[inline(always)]
    pub fn along(self, [x, y, z]: [f32; 3]) -> f32x8<S> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }

    #[inline(always)]
    pub fn times(self, factor: f32x8<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].min(other.0[1]), self.0[2].min(other.0[2])])
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self([self.0[0].max(other.0[0]), self.0[1].max(other.0[1]), self.0[2].max(other.0[2])])
    }

    /// The sum of the coordinates' sizes, which is no less than the length.
    #[inline(always)]
    pub fn size(self) -> f32x8<S> {
        self.0[0].abs() + self.0[1].abs() + self.0[2].abs()
    }
}

/// Puts a vector in one lane.
pub(crate) fn set_lane<T: Copy>(lanes: &mut [[T; LANES]; 3], lane: usize, vector: impl Into<[T; 3]>) {
    lanes.iter_mut().zip(vector.into()).for_each(|(lanes, value)| lanes[lane] = value);
}

/// The volumes of a frame's views.
#[derive(Default)]
pub(crate) struct Sight {
    pub eye: DVec3,
    /// Each view's bit and volume, and its range of `planes`.
    volumes: Vec<(u32, ConvexVolume, Range<usize>)>,
    /// Each a normal, and the eye's distance in front of it.
    planes: Vec<Vec4>,
}

impl Sight {
    pub fn reset(&mut self, eye: DVec3, volumes: impl Iterator<Item = (u32, ConvexVolume)>) {
        self.eye = eye;
        self.volumes.clear();
        self.planes.clear();
        for (bit, volume) in volumes {
            let first: usize = self.planes.len();
            self.planes.extend(volume.planes().iter().map(|it| it.normal().extend(it.distance(eye)).as_vec4()));
            self.volumes.push((bit, volume, first..self.planes.len()));
        }
    }

    /// Each view's bit and planes.
    #[inline(always)]
    pub fn views(&self) -> impl Iterator<Item = (u32, &[Vec4])> {
        self.volumes.iter().map(|(bit, _, planes)| (*bit, &self.planes[planes.clone()]))
    }

    pub fn volumes(&self) -> impl Iterator<Item = &ConvexVolume> {
        self.volumes.iter().map(|(_, volume, _)| volume)
    }
}

/// The boxes of one page of a pool, and who sees them.
#[derive(Default)]
pub(crate) struct Boxes([Group; PAGE / LANES]);

#[derive(Default)]
#[repr(align(32))]
struct Group {
    centre: [[f64; LANES]; 3],
    half: [[f32; LANES]; 3],
    /// The views that may see it.
    mask: [u32; LANES],
    views: [u32; LANES],
}

impl Boxes {
    /// Nothing sees it until the next [test](Self::test).
    pub fn set(&mut self, place: usize, bounds: Aabb, mask: u32) {
        let (group, lane) = (&mut self.0[place / LANES], place % LANES);
        let half: DVec3 = (bounds.max() - bounds.center()).max(bounds.center() - bounds.min());
        set_lane(&mut group.centre, lane, bounds.center());
        set_lane(&mut group.half, lane, half.as_vec3());
        (group.mask[lane], group.views[lane]) = (if bounds.is_empty() { 0 } else { mask }, 0);
    }

    pub fn mask(&self, place: usize) -> u32 {
        self.0[place / LANES].mask[place % LANES]
    }

    pub fn set_mask(&mut self, place: usize, mask: u32) {
        self.0[place / LANES].mask[place % LANES] = mask;
    }

    pub fn views(&self, place: usize) -> u32 {
        self.0[place / LANES].views[place % LANES]
    }

    /// Tests the boxes at the places in `used` against some `views`. Returns those whose answer has changed.
    pub fn test(&mut self, sight: &Sight, views: u32, used: u64) -> impl Iterator<Item = u32> + use<> {
        bits(dispatch!(Level::new(), simd => self.test_with(simd, sight, views, used)) & used)
    }

    #[inline(always)]
    fn test_with<S: Simd>(&mut self, simd: S, sight: &Sight, asked: u32, used: u64) -> u64 {
        let mut changed: u64 = 0;
        for (index, group) in self.0.iter_mut().enumerate() {
            if (used >> (index * LANES)) as u8 == 0 {
                continue;
            }
            let (centre, half) = (Vectors::to(simd, &group.centre, sight.eye), Vectors::load(simd, &group.half));
            let (slack, none) = ((centre.size() + half.size()) * -ROUNDING, u32x8::splat(simd, 0));
            let mut views: u32x8<S> = none;
            for (bit, planes) in sight.views().filter(|(bit, _)| bit & asked != 0) {
                let mut inside: mask32x8<S> = mask32x8::splat(simd, true);
                for plane in planes {
                    let normal: glam::Vec3 = plane.truncate();
                    inside &= (centre.along(normal.into()) + half.along(normal.abs().into()) + plane.w).simd_ge(slack);
                }
                views |= inside.select(u32x8::splat(simd, bit), none);
            }
            views &= u32x8::load_array_ref(simd, &group.mask);
            changed |= (!views.simd_eq(u32x8::load_array_ref(simd, &group.views))).to_bitmask() << (index * LANES);
            views.store_array(&mut group.views);
        }
        changed
    }
}
