//! Points and boxes, eight at a time.
//!
//! Positions are made relative to the eye in `f64`, and all other arithmetic is `f32`. No operation is fused or
//! approximated, so every processor gives the same results.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use glam::{DVec3, Vec4};

use crate::geometry::Plane;

pub(crate) const LANES: usize = 8;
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

    #[inline(always)]
    pub fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self([f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)])
    }

    /// Broadcasts one lane.
    #[inline(always)]
    pub fn lane(self, simd: S, lane: usize) -> Self {
        Self::splat(simd, [self.0[0][lane], self.0[1][lane], self.0[2][lane]])
    }

    /// The vectors from the eye to eight points.
    #[cfg_attr(optimized, inline(always))]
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
    pub fn cross(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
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

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// The L1 norm, which is an upper bound on the length.
    #[inline(always)]
    pub fn size(self) -> f32x8<S> {
        self.0[0].abs() + self.0[1].abs() + self.0[2].abs()
    }
}

/// Puts a vector in one lane.
pub(crate) fn set_lane<T: Copy>(lanes: &mut [[T; LANES]; 3], lane: usize, vector: impl Into<[T; 3]>) {
    lanes.iter_mut().zip(vector.into()).for_each(|(lanes, value)| lanes[lane] = value);
}

/// A plane relative to the eye: its normal, and the eye's signed distance from it.
pub(super) fn from_eye(plane: &Plane, eye: DVec3) -> Vec4 {
    plane.normal().extend(plane.distance(eye)).as_vec4()
}

/// `bit` in the lanes where the mask is set, and 0 elsewhere.
#[inline(always)]
pub(crate) fn flag<S: Simd>(simd: S, mask: mask32x8<S>, bit: u32) -> u32x8<S> {
    mask.select(u32x8::splat(simd, bit), u32x8::splat(simd, 0))
}

/// The lanes in which any of `bits` is set.
#[inline(always)]
pub(crate) fn has<S: Simd>(simd: S, flags: u32x8<S>, bits: u32) -> mask32x8<S> {
    !(flags & bits).simd_eq(u32x8::splat(simd, 0))
}

/// Eight boxes, relative to the eye.
#[derive(Clone, Copy)]
pub(crate) struct Cuboids<S: Simd> {
    pub centre: Vectors<S>,
    pub half: Vectors<S>,
}

impl<S: Simd> Cuboids<S> {
    /// From the lowest and highest corners of up to eight boxes in world space.
    #[cfg_attr(optimized, inline(always))]
    pub fn around(simd: S, boxes: impl Iterator<Item = [DVec3; 2]>, eye: DVec3) -> Self {
        let (mut centre, mut half) = ([[0.0; LANES]; 3], [[0.0; LANES]; 3]);
        for (lane, [low, high]) in boxes.enumerate() {
            set_lane(&mut centre, lane, (low.midpoint(high) - eye).as_vec3());
            set_lane(&mut half, lane, ((high - low) / 2.0).as_vec3());
        }
        Self { centre: Vectors::load(simd, &centre), half: Vectors::load(simd, &half) }
    }

    /// An upper bound on the distance of each box's points from the eye.
    #[inline(always)]
    pub fn size(self) -> f32x8<S> {
        self.centre.size() + self.half.size()
    }

    #[inline(always)]
    pub fn padded(self, pad: f32x8<S>) -> Self {
        Self { half: self.half.plus(Vectors([pad; 3])), ..self }
    }

    /// The signed distance of each centre from a plane, and each box's half extent along the normal.
    #[inline(always)]
    pub fn against(self, plane: Vec4) -> [f32x8<S>; 2] {
        let normal: glam::Vec3 = plane.truncate();
        [self.centre.along(normal.into()) + plane.w, self.half.along(normal.abs().into())]
    }

    /// The boxes that are not entirely more than `slack` behind any of the planes.
    #[cfg_attr(optimized, inline(always))]
    pub fn meet(self, simd: S, planes: &[Vec4], slack: f32x8<S>) -> mask32x8<S> {
        let mut inside: mask32x8<S> = mask32x8::splat(simd, true);
        for &plane in planes {
            let [middle, spread] = self.against(plane);
            inside &= (middle + spread).simd_ge(-slack);
        }
        inside
    }
}
