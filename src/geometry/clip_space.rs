//! Clipping in homogeneous coordinates, before the division by w.

use glam::DVec4;

use super::Lerp;
use super::clip::{clip_in_place, trim};
use super::plane::{Placement, rounding};

/// The clip space that a projection matrix maps into: `-w <= x, y <= w`, and one of two ranges of depth.
///
/// Reversed and infinite depth use the same bounds. Clipping in this space needs no camera, and is correct for vertices
/// behind the eye, unlike clipping after the division by w. [`Frustum`](super::Frustum) has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClipSpace {
    /// `0 <= z <= w`, as in Direct3D, Metal and WebGPU, and in Vulkan with a viewport of negative height.
    #[default]
    ZeroToOne,
    /// `-w <= z <= w`, as in OpenGL and WebGL.
    MinusOneToOne,
    /// `0 <= z <= w`, with y going down the picture, as in Vulkan. It clips as [`ZeroToOne`](Self::ZeroToOne) does.
    ZeroToOneYDown,
}

impl ClipSpace {
    /// The low and high bounds of x, y and z. A point is inside if all its dot products with them are non-negative.
    pub(super) fn bounds(self) -> [DVec4; 6] {
        let [x, y, z, w] = DVec4::AXES;
        [w + x, w - x, w + y, w - y, if self == Self::MinusOneToOne { w + z } else { z }, w - z]
    }

    /// The sign of y at the top of the picture.
    pub(crate) fn upwards(self) -> f64 {
        if self == Self::ZeroToOneYDown { -1.0 } else { 1.0 }
    }

    /// Cuts `polygon` down to its part in view, with the guarantees of [`clip_polygon`](super::clip_polygon).
    ///
    /// `position` gives a vertex's homogeneous coordinates. Attributes come out perspective-correct.
    /// `scratch` is working space; keep it between calls to avoid allocation.
    pub fn clip_polygon<V: Lerp>(self, polygon: &mut Vec<V>, position: impl Fn(&V) -> DVec4, scratch: &mut Vec<V>) {
        // Clip in depth first, to remove the part behind the eye.
        for bound in self.bounds().into_iter().rev() {
            clip_in_place(polygon, |vertex| place(bound, position(vertex)), scratch);
        }
    }

    /// The part of a segment in view, in the same direction. `position` gives a vertex's homogeneous coordinates.
    pub fn clip_segment<V: Lerp>(self, segment: [V; 2], position: impl Fn(&V) -> DVec4) -> Option<[V; 2]> {
        self.bounds().into_iter().rev().try_fold(segment, |rest, bound| trim(rest, |end| place(bound, position(end))))
    }
}

#[inline]
fn place(bound: DVec4, point: DVec4) -> Placement {
    Placement::new(bound.dot(point), rounding(point.abs().max_element()))
}
