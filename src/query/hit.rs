//! The result of a ray cast.

use glam::{DVec2, DVec3};

use super::Ray;
use super::cast::Found;
use super::probe::Kind;
use crate::scene::{Facet, InstanceRef, MaterialId, PolygonId, Scene, Stamp};
use crate::surface::normal;

/// A point of the displaced surface, from [`Scene::cast_ray`] or [`Scene::ground_at`].
///
/// A bevel or step between two polygons belongs to the one whose texture it is drawn with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    distance: f64,
    position: DVec3,
    normal: DVec3,
    face_normal: DVec3,
    plain_normal: DVec3,
    uv: DVec2,
    lightmap_uv: DVec2,
    polygon: PolygonId,
    material: MaterialId,
}

impl Hit {
    pub(super) fn new(scene: &Scene, ray: &Ray, &Found { ref piece, weights, distance }: &Found) -> Self {
        let facet: &Facet = scene.facet(piece.facet);
        let grid: DVec2 = piece.grid_at(facet, weights);
        let face_normal: DVec3 = piece.area().normalize_or(facet.normal);
        let normal: DVec3 = match piece.kind {
            Kind::Face => normal(scene, piece.facet, grid),
            // Each side of a seam keeps its own normals, as in a frame.
            Kind::Strip { .. } | Kind::Cap => {
                let [a, b, c] = piece.corners.map(|corner| normal(scene, corner.facet, corner.grid));
                (a * weights.x + b * weights.y + c * weights.z).normalize_or(face_normal)
            }
        };
        let (uv, lightmap_uv) = (facet.chart.uv.at(grid), facet.chart.lightmap.at(grid));
        let (polygon, material) = (scene.polygon_at(piece.facet, grid), facet.material);
        let plain_normal: DVec3 = facet.chart.direction.at(grid).normalize_or(facet.normal);
        Self {
            distance,
            position: ray.at(distance),
            normal,
            face_normal,
            plain_normal,
            uv,
            lightmap_uv,
            polygon,
            material,
        }
    }

    /// Transforms a hit from the space of an instance's variant to world space. `ray` is in world space.
    pub(super) fn placed(self, instance: &InstanceRef<'_>, ray: &Ray) -> Self {
        let [normal, face_normal, plain_normal] =
            [self.normal, self.face_normal, self.plain_normal].map(|it| instance.placement().matrix3 * it);
        Self {
            position: ray.at(self.distance),
            normal,
            face_normal,
            plain_normal,
            polygon: instance.id.copy_of(self.polygon),
            ..self
        }
    }

    /// The distance from the ray's origin, in world units.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The position in world space.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// The smooth unit normal that the surface is shaded with, on its front side.
    pub fn normal(&self) -> DVec3 {
        self.normal
    }

    /// The unit normal of the triangle that was hit, on its front side. Use it for bounces. If it points along the ray,
    /// the ray hit the back of the triangle.
    pub fn face_normal(&self) -> DVec3 {
        self.face_normal
    }

    /// The unit normal that the polygon would have here without any relief. Use it to aim a decal.
    pub fn plain_normal(&self) -> DVec3 {
        self.plain_normal
    }

    /// Texture coordinates, after the material's transform and before wrapping.
    pub fn uv(&self) -> DVec2 {
        self.uv
    }

    /// The polygon's [lightmap coordinates](crate::Polygon::lightmap_uvs) here.
    pub fn lightmap_uv(&self) -> DVec2 {
        self.lightmap_uv
    }

    /// The polygon whose relief was hit.
    pub fn polygon(&self) -> PolygonId {
        self.polygon
    }

    /// That polygon's material.
    pub fn material(&self) -> MaterialId {
        self.material
    }
}

impl Stamp {
    /// Places the stamp at a hit, along the polygon's plain normal. If the hit is on an instance, the stamp
    /// [follows](Self::following) that instance.
    pub fn on(self, hit: &Hit) -> Self {
        let placed: Self = self.at(hit.position, hit.plain_normal);
        match hit.polygon.instance() {
            Some(instance) => placed.following(instance),
            None => placed.in_world(),
        }
    }
}
