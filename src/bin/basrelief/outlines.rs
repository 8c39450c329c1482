//! A scene's polygons in world space.

use basrelief::glam::{DAffine3, DVec3};
use basrelief::{Prototype, Scene};

/// The corners of each polygon, including the polygons of instances.
pub fn outlines(scene: &Scene) -> impl Iterator<Item = Vec<DVec3>> {
    let instances = scene.instances().flat_map(|(_, prototype, columns)| {
        let (transform, prototype) = (DAffine3::from_cols_array_2d(&columns), scene.prototype(prototype));
        let polygons = prototype.into_iter().flat_map(Prototype::polygons);
        polygons.map(move |(polygon, _)| polygon.corners().map(|corner| transform.transform_point3(corner)).collect())
    });
    scene.polygons().map(|(_, polygon, _)| polygon.corners().collect()).chain(instances)
}
