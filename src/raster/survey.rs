//! The *survey*: bounds on the visible samples, which the shadow maps and the depth view are fitted to.
//!
//! Fitting them to the parts instead would let culling change the picture.

use fearless_simd::prelude::*;
use glam::{Vec3, Vec4};

use super::camera::{Camera, NOTHING};
use super::lanes::{Floats, Ints, LANES, Mask, Vectors, floats};
use super::tile::Tile;

/// One for each exponent of an `f32`.
const OCTAVES: usize = 256;

/// Bounds on the position along each of the survey's three axes, and on the distance.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec4,
    pub high: Vec4,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec4::INFINITY, high: Vec4::NEG_INFINITY };

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

#[derive(Clone)]
pub(super) struct Survey {
    pub axes: [Vec3; 3],
    /// Samples at a greater distance are left out.
    pub farthest: f32,
    /// Bounds on the samples in each octave of distance. An orthographic view puts all samples in one octave.
    octaves: [Bounds; OCTAVES],
}

impl Survey {
    pub fn new(axes: [Vec3; 3], farthest: f32) -> Self {
        Self { axes, farthest, octaves: [Bounds::EMPTY; OCTAVES] }
    }

    /// The octaves that hold a sample, nearest first.
    pub fn octaves(&self) -> impl Iterator<Item = Bounds> {
        self.octaves.iter().copied().filter(|bounds| bounds.low.w <= bounds.high.w)
    }

    pub fn whole(&self) -> Bounds {
        self.octaves().fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn merge(&mut self, other: &Self) {
        self.octaves.iter_mut().zip(&other.octaves).for_each(|(own, other)| *own = own.union(*other));
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn add<S: Simd>(&mut self, simd: S, camera: &Camera, tile: &Tile) {
        for block in tile.blocks.places() {
            let nearness: Floats<S> = floats(simd, tile.nearness[tile.index(block)].0);
            let mut left: Mask<S> =
                nearness.simd_gt(NOTHING) & Mask::from_bitmask(simd, camera.on_screen(block).into());
            let point: Vectors<S> = camera.unproject(block, nearness);
            let (position, distance) = (camera.position(point), point.z);
            left &= distance.simd_le(self.farthest);
            let [u, v, w] = self.axes;
            let values: [Floats<S>; 4] = [position.dot_each(u), position.dot_each(v), position.dot_each(w), distance];
            let exponent: Ints<S> = distance.bitcast();
            let octaves: Ints<S> = exponent >> 23 & if camera.perspective { OCTAVES as i32 - 1 } else { 0 };
            while left.any_true() {
                let octave: i32 = octaves[left.to_bitmask().trailing_zeros() as usize % LANES];
                let members: Mask<S> = left & octaves.simd_eq(octave);
                left &= !members;
                let bounds: &mut Bounds = &mut self.octaves[octave as usize];
                for (axis, value) in values.into_iter().enumerate() {
                    let (low, high) = (&mut bounds.low[axis], &mut bounds.high[axis]);
                    *low = members.select(value.min(*low), floats(simd, *low)).reduce_min();
                    *high = members.select(value.max(*high), floats(simd, *high)).reduce_max();
                }
            }
        }
    }
}
