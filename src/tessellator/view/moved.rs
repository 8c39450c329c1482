//! Transforms a camera and its [`Sight`] into an instance's own space. Every transform here is rigid.

use glam::{DAffine3, DVec3, Vec4};

use super::camera::Camera;
use super::depths::Depths;
use super::shadow::Light;
use super::sight::Sight;
use crate::geometry::{ConvexVolume, Plane};

fn moved_planes<'a>(planes: &'a [Plane], transform: &'a DAffine3) -> impl Iterator<Item = Plane> + 'a {
    planes.iter().map(|plane| {
        let normal: DVec3 = transform.matrix3 * plane.normal();
        Plane::new(normal, plane.offset() - normal.dot(transform.translation)).unwrap_or(*plane)
    })
}

impl Camera {
    pub(crate) fn moved(&self, transform: &DAffine3) -> Self {
        let (eye, axes) = (transform.transform_point3(self.eye), transform.matrix3 * self.axes);
        Self { eye, axes, clip_planes: moved_planes(&self.clip_planes, transform).collect(), ..*self }
    }
}

impl Depths {
    /// Sets the eye and axes to the given ones, transformed. The buffer's contents are unchanged.
    pub(crate) fn move_from(&mut self, (eye, axes): (DVec3, [DVec3; 3]), transform: &DAffine3) {
        (self.eye, self.axes) = (transform.transform_point3(eye), axes.map(|axis| transform.matrix3 * axis));
    }

    pub(crate) fn stance(&self) -> (DVec3, [DVec3; 3]) {
        (self.eye, self.axes)
    }
}

impl Sight {
    /// Sets this sight to `world`, transformed. It must be a clone of `world`, but may have been transformed before.
    pub fn move_from(&mut self, world: &Self, transform: &DAffine3) {
        (self.eye, self.obstacles.eye) =
            [world.eye, world.obstacles.eye].map(|it| transform.transform_point3(it)).into();
        for (own, (_, volume, _)) in self.volumes.iter_mut().zip(&world.volumes) {
            own.1 = ConvexVolume::new(moved_planes(volume.planes(), transform));
        }
        // These planes are relative to the eye, so only the rotation applies.
        let turned = |plane: &Vec4| (transform.matrix3 * plane.truncate().as_dvec3()).as_vec3().extend(plane.w);
        for (own, planes) in [
            (&mut self.planes, &world.planes),
            (&mut self.lighting.receivers, &world.lighting.receivers),
            (&mut self.obstacles.receivers, &world.obstacles.receivers),
            (&mut self.obstacles.planes, &world.obstacles.planes),
        ] {
            own.iter_mut().zip(planes).for_each(|(own, plane)| *own = turned(plane));
        }
        for ((_, own), &(_, light)) in self.lighting.lights.iter_mut().zip(&world.lighting.lights) {
            *own = match light {
                Light::Sun { towards, is_fitted } => Light::Sun { towards: transform.matrix3 * towards, is_fitted },
                Light::Axis(axis) => Light::Axis(transform.matrix3 * axis),
                Light::Lamp { place, range } => Light::Lamp { place: transform.matrix3 * place, range },
                Light::None | Light::Unknown => light,
            };
        }
        let own = self.obstacles.depths.iter_mut().chain(self.obstacles.shades.iter_mut().map(|shade| &mut shade.1));
        let depths = world.obstacles.depths.iter().chain(world.obstacles.shades.iter().map(|shade| &shade.1));
        own.zip(depths).for_each(|(own, depths)| own.move_from(depths.stance(), transform));
    }
}
