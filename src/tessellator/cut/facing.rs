//! Whether a part has turned wholly away from the camera. That is known only once it is built: a step or a mitre can
//! face any way, whatever the slopes of the height map.

use glam::{DMat3, DVec2, DVec3};

use crate::scene::Facet;
use crate::tessellator::view::Camera;

/// A piece of relief in its facet's own space: grid coordinates relative to the chart's origin, and offset.
pub(crate) struct Slab {
    pub cells: [DVec2; 2],
    pub lowest_offset: f64,
    /// The least and greatest change of offset a cell, along each axis. This is the relief's cone of normals.
    pub slopes: [DVec2; 2],
}

/// The camera in a facet's own space.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    /// The eye, or the direction towards an orthographic camera.
    at: DVec3,
    perspective: bool,
}

impl Viewpoint {
    /// `None` for a facet that has no such space, because its direction varies or does not leave its front.
    pub fn new(camera: &Camera, facet: &Facet) -> Option<Self> {
        let (position, direction) = (&facet.chart.position, facet.chart.direction.base);
        if facet.chart.is_curved() || direction.dot(facet.normal) < 0.1 {
            return None;
        }
        let at: DVec3 =
            DMat3::from_cols(position.du, position.dv, direction).inverse() * towards(camera, position.base);
        Some(Self { at, perspective: camera.perspective })
    }

    /// Whether the eye is below the plane of every triangle that the slab can hold.
    pub fn is_behind(self, slab: &Slab) -> bool {
        let (steps, height, margin) = match self.perspective {
            true => (slab.cells.map(|corner| self.at.truncate() - corner), self.at.z - slab.lowest_offset, 0.0),
            false => ([self.at.truncate(); 2], self.at.z, 1e-3),
        };
        let falls = steps.into_iter().flat_map(|step| slab.slopes.map(|slope| step * slope));
        slab.slopes.iter().all(|slope| slope.is_finite())
            && height + margin < falls.fold(DVec2::INFINITY, DVec2::min).element_sum()
    }
}

/// From a point towards the camera.
fn towards(camera: &Camera, point: DVec3) -> DVec3 {
    if camera.perspective { camera.eye - point } else { camera.axes.z_axis }
}

/// Whether the camera sees only the back of the undisplaced facet.
pub(crate) fn sees_back_of_plane(camera: &Camera, facet: &Facet) -> bool {
    let towards: DVec3 = towards(camera, facet.corners[0].position);
    facet.normal.dot(towards) < -1e-4 * towards.length()
}

/// Whether the camera sees only the back of each triangle, even once its corners are rounded to `f32`.
pub(crate) fn shows_only_backs(camera: &Camera, mut triangles: impl Iterator<Item = [DVec3; 3]>) -> bool {
    triangles.all(|[a, b, c]| {
        let (towards, size) = (towards(camera, a), (b - a).abs().element_sum() + (c - a).abs().element_sum());
        let rounding: f64 = (a.abs().max((a - camera.eye).abs()).element_sum() + size) * 4.0 * f64::from(f32::EPSILON);
        (b - a).cross(c - a).dot(towards) < -rounding * size * towards.length()
    })
}
