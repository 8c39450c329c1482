//! The triangles in a box, for a physics engine.

use glam::{DVec2, DVec3, Vec4};

use super::Query;
use super::boxes::Boxes;
use super::probe::{Hull, Piece, Probe, padded, shared};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Aabb;
use crate::limits;
use crate::scene::{InstanceRef, MaterialId, PolygonId, Scene, moved_box};

/// One triangle of the displaced surface, from [`Scene::triangles_in`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    corners: [DVec3; 3],
    polygon: PolygonId,
    material: MaterialId,
}

impl Triangle {
    /// In world space, counter-clockwise from the front.
    pub fn corners(&self) -> [DVec3; 3] {
        self.corners
    }

    /// The polygon whose relief the triangle is part of. On a model's merged surface, it is the polygon under the
    /// triangle's centre.
    pub fn polygon(&self) -> PolygonId {
        self.polygon
    }

    /// That polygon's material.
    pub fn material(&self) -> MaterialId {
        self.material
    }
}

impl Scene {
    /// Replaces the contents of `out` with the triangles of the displaced surface that touch a box. They are the same
    /// triangles that rays hit, at the height map's full resolution. They are not clipped, each appears once, and none
    /// is degenerate. For fewer triangles, give a [query](Self::query) a tolerance.
    ///
    /// ```
    /// use basrelief::geometry::Aabb;
    /// use basrelief::{HeightMap, Material, Polygon, Scene};
    ///
    /// let hills = HeightMap::from_fn(65, 65, |x, z| (x as f32 * 0.2).sin() * (z as f32 * 0.3).cos())?;
    /// let mut scene = Scene::new();
    /// let material = scene.add_material(Material::terrain(hills.clone()))?;
    /// scene.add_polygon(Polygon::terrain(&hills, [1.0, 1.0]), material)?;
    ///
    /// let mut triangles = Vec::new();
    /// scene.triangles_in(&Aabb::new([10.1, -2.0, 20.1], [12.9, 2.0, 21.9]), &mut triangles)?;
    /// assert_eq!(triangles.len(), 3 * 2 * 2);
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    ///
    /// # Errors
    /// There are more than [`limits::QUERY_TRIANGLES`]. `out` is then empty.
    pub fn triangles_in(&self, region: &Aabb, out: &mut Vec<Triangle>) -> Result<()> {
        self.query().triangles_in(region, out)
    }
}

impl Query<'_> {
    /// As [`Scene::triangles_in`]. The triangles do not depend on the box, so those of two boxes fit together.
    ///
    /// # Errors
    /// As for [`Scene::triangles_in`].
    pub fn triangles_in(&self, region: &Aabb, out: &mut Vec<Triangle>) -> Result<()> {
        out.clear();
        let mut gather: Gather<'_> =
            Gather { scene: self.scene, instance: None, region: *region, near: *region, out, overflowed: false };
        self.walk(None, &mut gather);
        for (_, instance) in self.instances_met(&gather) {
            // The region may be infinite, so it is clipped to the instance's box before it is transformed.
            let [low, high] = padded(instance.bounds());
            let shared: [DVec3; 2] = [region.min().max(low), region.max().min(high)];
            let [low, high] = padded(moved_box(shared, &instance.placement().inverse()));
            (gather.scene, gather.instance, gather.near) = (instance.scene(), Some(instance), Aabb::new(low, high));
            self.walk(Some(&instance), &mut gather);
        }
        if gather.overflowed {
            out.clear();
            let cause: String = format!("it holds more than the limit of {} triangles", limits::QUERY_TRIANGLES);
            return Err(Error::new(
                ErrorKind::LimitExceeded,
                "query box",
                cause,
                "use a smaller box, a tolerance or a bake",
            ));
        }
        Ok(())
    }
}

/// The probe that collects the triangles in a box.
struct Gather<'a> {
    scene: &'a Scene,
    /// The instance that `scene` is the variant of, if any.
    instance: Option<InstanceRef<'a>>,
    region: Aabb,
    /// The region in the space of `scene`, or a box around it.
    near: Aabb,
    out: &'a mut Vec<Triangle>,
    overflowed: bool,
}

impl Probe for Gather<'_> {
    type Aim = DVec3;

    fn enters(&self, [low, high]: [DVec3; 2]) -> Option<f64> {
        self.near.intersects(&Aabb::new(low, high)).then_some(0.0)
    }

    fn aim(&self, origin: DVec3) -> DVec3 {
        origin
    }

    fn enters_each(&self, &origin: &DVec3, boxes: &Boxes) -> Vec4 {
        Vec4::from_array(std::array::from_fn(|lane| {
            self.enters(boxes.get(lane, origin)).map_or(f32::INFINITY, |_| 0.0)
        }))
    }

    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        shared([self.near.min(), self.near.max()], bounds)
    }

    fn limit(&self) -> f64 {
        if self.overflowed { f64::NEG_INFINITY } else { f64::INFINITY }
    }

    fn reaches(&self, hull: &Hull<'_>) -> bool {
        !self.overflowed && self.near.intersects(&Aabb::from_points(hull.points.iter().copied()).padded(hull.margin))
    }

    fn take(&mut self, piece: &Piece) {
        let placed = |point: DVec3| self.instance.map_or(point, |it| it.placement().transform_point3(point));
        let [a, b, c] = piece.corners.map(|corner| placed(corner.position));
        if !self.overflowed && piece.has_area() && self.region.touches([a, b, c]) {
            self.overflowed = self.out.len() == limits::QUERY_TRIANGLES;
            let own = || piece.corners.iter().filter(|corner| corner.facet == piece.facet);
            let middle: DVec2 = own().map(|corner| corner.grid).sum::<DVec2>() / own().count() as f64;
            let (polygon, material) =
                (self.scene.polygon_at(piece.facet, middle), self.scene.facet(piece.facet).material);
            let polygon: PolygonId = self.instance.map_or(polygon, |instance| instance.id.copy_of(polygon));
            self.out.extend((!self.overflowed).then_some(Triangle { corners: [a, b, c], polygon, material }));
        }
    }
}
