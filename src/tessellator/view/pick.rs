//! The ray through a point of a view's picture.

use glam::{DVec2, DVec3};

use super::{Camera, View};
use crate::error::Result;
use crate::query::Ray;

impl View {
    /// The ray that picks what the picture shows at a point, counted in pixels from its top left corner. The middle
    /// of the first pixel is `[0.5, 0.5]`.
    ///
    /// Like the picture, the ray ignores back faces and is limited to the depth range and the clip planes. Returns
    /// `None` if they clip all of it. Distances are from the eye, or from the near plane in an orthographic view. A
    /// stereo view uses its first eye.
    ///
    /// # Errors
    /// The view is invalid, or the point is not finite.
    pub fn ray_through(&self, point: impl Into<DVec2>) -> Result<Option<Ray>> {
        let camera: Camera = Camera::new(self)?;
        let middle: DVec2 = DVec2::new(camera.size[0].into(), camera.size[1].into()) / 2.0;
        let place: DVec2 = (point.into() - middle) * DVec2::new(1.0, -1.0) / camera.focals() + camera.shift;
        let aside: DVec3 = camera.axes * place.extend(0.0);
        let forward: DVec3 = -camera.axes.z_axis;
        let (ray, mut near, mut far) = if camera.perspective {
            let stretch: f64 = (forward + aside).length();
            (Ray::new(camera.eye, forward + aside)?, camera.near * stretch, camera.far * stretch)
        } else {
            (Ray::new(camera.eye + aside + forward * camera.near, forward)?, 0.0, camera.far - camera.near)
        };
        for plane in &camera.clip_planes {
            let (clearance, rate) = (plane.distance(ray.origin()), plane.normal().dot(ray.direction()));
            if rate > 0.0 {
                near = near.max(-clearance / rate);
            } else if rate < 0.0 {
                far = far.min(-clearance / rate);
            } else if clearance < 0.0 {
                return Ok(None);
            }
        }
        Ok(ray.front_faces_only().range(near, far).ok())
    }
}
