//! Clips the rare triangles that leave the guard band, or cross the near plane, the far plane or a user's clip plane.

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, IVec2, Vec3, Vec3A};

use super::camera::{Camera, VIEW_PLANES};
use super::lanes::{LANES, Vectors, load_positions, padded};
use super::large::{Corner, LargeTriangle};
use super::triangles::Triangles;
use crate::geometry::{Lerp, clip_polygon_by};
use crate::limits;

/// The planes that triangles are clipped against: the view's, and then the user's.
pub(super) const CUTTING_PLANES: usize = VIEW_PLANES + limits::CLIP_PLANES;

/// A vertex in homogeneous space.
///
/// It carries the same clearances that gave its outcode, and is snapped by the same arithmetic as an unclipped vertex.
/// So a clipped triangle and its unclipped neighbour agree on every vertex that they share.
#[derive(Clone, Copy)]
struct Homogeneous {
    point: DVec3,
    grid: DVec2,
    clearances: [f64; CUTTING_PLANES],
}

impl Lerp for Homogeneous {
    fn lerp(self, other: Self, t: f64) -> Self {
        Self {
            point: Lerp::lerp(self.point, other.point, t),
            grid: self.grid + (other.grid - self.grid) * t,
            clearances: std::array::from_fn(|plane| Lerp::lerp(self.clearances[plane], other.clearances[plane], t)),
        }
    }
}

#[derive(Default)]
pub(super) struct Clipper {
    polygon: Vec<Homogeneous>,
    spare: Vec<Homogeneous>,
    corners: Vec<Corner>,
}

impl Clipper {
    /// Clips `triangle` and adds the result to `out`. Returns whether any of it was left.
    #[cfg_attr(optimized, inline(always))]
    pub fn cut<S: Simd>(
        &mut self,
        simd: S,
        camera: &Camera,
        part: &Triangles,
        triangle: [u32; 3],
        out: &mut Vec<LargeTriangle>,
    ) -> bool {
        let positions: [Vec3A; 3] = triangle.map(|index| part.positions[index as usize]);
        let position: Vectors<S> = load_positions(simd, &padded(&positions));
        let point: Vectors<S> = camera.transform(position);
        let mut clearances: [[f32; LANES]; CUTTING_PLANES] = [[1.0; LANES]; CUTTING_PLANES];
        for (out, clearance) in clearances.iter_mut().zip(camera.clearances(point)) {
            *out = clearance.to_array();
        }
        for (out, &plane) in clearances[VIEW_PLANES..].iter_mut().zip(&part.planes) {
            *out = position.affine(plane).to_array();
        }
        self.polygon.clear();
        for (lane, index) in triangle.into_iter().enumerate() {
            self.polygon.push(Homogeneous {
                point: Vec3::new(point.x[lane], point.y[lane], point.z[lane]).as_dvec3(),
                grid: part.grid.get(index as usize).copied().unwrap_or_default().as_dvec2(),
                clearances: std::array::from_fn(|plane| clearances[plane][lane].into()),
            });
        }
        self.clip();
        self.corners.clear();
        for vertices in self.polygon.chunks(LANES) {
            let mut points: [Vec3A; LANES] = [Vec3A::ONE; LANES];
            for (point, vertex) in points.iter_mut().zip(vertices) {
                *point = vertex.point.as_vec3a().with_z((vertex.point.z as f32).max(camera.near));
            }
            let (x, y, nearness) = camera.snap(load_positions(simd, &points));
            for (lane, vertex) in vertices.iter().enumerate() {
                let at: IVec2 = IVec2::new(x[lane], y[lane]);
                self.corners.push(Corner { at, nearness: nearness[lane], grid: vertex.grid.as_vec2() });
            }
        }
        for rim in self.corners.windows(2).skip(1) {
            out.extend(LargeTriangle::new(camera, [self.corners[0], rim[0], rim[1]]));
        }
        self.corners.len() >= 3
    }

    fn clip(&mut self) {
        for plane in 0..CUTTING_PLANES {
            if !self.polygon.iter().all(|vertex| vertex.clearances[plane] >= 0.0) {
                clip_polygon_by(&self.polygon, |vertex| vertex.clearances[plane], 0.0, &mut self.spare);
                std::mem::swap(&mut self.polygon, &mut self.spare);
            }
        }
    }
}
