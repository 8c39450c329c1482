//! A query's filter, and the wrapper that applies it to a probe.

use glam::{DVec2, DVec3, DVec4, Vec4};
use smallvec::SmallVec;

use super::boxes::Boxes;
use super::probe::{Hull, Piece, Probe};
use crate::geometry::{Side, split_polygon_by};
use crate::scene::{Facet, FacetId, InstanceId, InstanceRef, ModelId, PolygonId, Scene};
use crate::surface::SurfacePoint;

#[derive(Clone, Debug)]
pub(super) struct Filter {
    pub mask: u32,
    pub polygons: SmallVec<[PolygonId; 1]>,
    pub models: SmallVec<[ModelId; 1]>,
    pub instances: SmallVec<[InstanceId; 2]>,
}

impl Default for Filter {
    fn default() -> Self {
        Self { mask: u32::MAX, polygons: SmallVec::new(), models: SmallVec::new(), instances: SmallVec::new() }
    }
}

/// How much of a facet passes a filter.
enum Left {
    All,
    Nothing,
    /// All but some polygons of a merged surface. Each ignored face is the region in front of all the planes in its
    /// list.
    Without(Vec<Vec<DVec4>>),
}

impl Filter {
    /// False if the filter rejects a whole instance, whatever its materials are.
    pub fn may_see(&self, instance: &InstanceRef<'_>) -> bool {
        instance.query_mask().unwrap_or(u32::MAX) & self.mask != 0 && !self.instances.contains(&instance.id)
    }

    /// Whether the mask accepts a facet.
    #[inline]
    fn shares_bits(&self, scene: &Scene, instance: Option<&InstanceRef<'_>>, facet: &Facet) -> bool {
        instance.and_then(InstanceRef::query_mask).unwrap_or(scene.material_of(facet).query_mask) & self.mask != 0
    }

    /// How much of a facet passes. If there is an `instance`, `scene` is its variant.
    #[inline]
    fn leaves(&self, scene: &Scene, instance: Option<&InstanceRef<'_>>, id: FacetId) -> Left {
        let is_listed = || scene.first_polygon(id).model().is_some_and(|model| self.models.contains(&model));
        if !self.shares_bits(scene, instance, scene.facet(id)) || (!self.models.is_empty() && is_listed()) {
            return Left::Nothing;
        }
        let mut faces: Vec<Vec<DVec4>> = Vec::new();
        for &polygon in self.polygons.iter().filter(|it| it.instance() == instance.map(|instance| instance.id)) {
            let Some(share) = scene.share_of(id, polygon) else { return Left::Nothing };
            faces.extend(share.into_iter().filter_map(|face| planes_across(scene.facet(id), face)));
        }
        match faces.iter().any(Vec::is_empty) {
            true => Left::Nothing,
            false if faces.is_empty() => Left::All,
            false => Left::Without(faces),
        }
    }
}

/// The planes through those edges of a face that cross a facet, or `None` if the face is outside the facet. The face
/// gets no plane at the facet's own edges, so it includes the seams there.
fn planes_across(facet: &Facet, face: &[DVec3]) -> Option<Vec<DVec4>> {
    let [low, high] = facet.bounds(0.0);
    let (thickness, mut planes) = (low.distance(high) * 1e-6, Vec::new());
    for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
        let Some(inward) = facet.normal.cross(to - from).try_normalize() else { continue };
        let mut distances = facet.corners.iter().map(|corner| (corner.position - from).dot(inward));
        if distances.clone().all(|distance| distance <= thickness) {
            return None;
        } else if distances.any(|distance| distance < -thickness) {
            planes.push(inward.extend(-from.dot(inward)));
        }
    }
    Some(planes)
}

/// A probe that receives only the triangles that pass a filter. A seam is filtered with the facet that shades it.
pub(super) struct Filtered<'a, P> {
    /// Pass triangles to it directly only if [`sees_all`](Self::sees_all) is true for their facet.
    pub probe: &'a mut P,
    filter: &'a Filter,
    scene: &'a Scene,
    instance: Option<&'a InstanceRef<'a>>,
    /// The last facet that was tested. `left` caches the result.
    facet: Option<FacetId>,
    left: Left,
}

impl<'a, P: Probe> Filtered<'a, P> {
    /// If there is an `instance`, `scene` is its variant.
    pub fn new(probe: &'a mut P, filter: &'a Filter, scene: &'a Scene, instance: Option<&'a InstanceRef<'a>>) -> Self {
        Self { probe, filter, scene, instance, facet: None, left: Left::All }
    }

    /// Whether any part of a facet passes the filter.
    #[inline]
    pub fn sees(&mut self, id: FacetId) -> bool {
        if self.facet != Some(id) {
            (self.facet, self.left) = (Some(id), self.filter.leaves(self.scene, self.instance, id));
        }
        !matches!(self.left, Left::Nothing)
    }

    #[inline]
    pub fn sees_all(&mut self, id: FacetId, facet: &Facet) -> bool {
        match self.filter.models.is_empty() && self.filter.polygons.is_empty() {
            true => self.filter.shares_bits(self.scene, self.instance, facet),
            false => self.sees(id) && matches!(self.left, Left::All),
        }
    }
}

impl<P: Probe> Probe for Filtered<'_, P> {
    type Aim = P::Aim;

    #[inline]
    fn enters(&self, bounds: [DVec3; 2]) -> Option<f64> {
        self.probe.enters(bounds)
    }

    #[inline(always)]
    fn aim(&self, origin: DVec3) -> P::Aim {
        self.probe.aim(origin)
    }

    #[inline(always)]
    fn enters_each(&self, aim: &P::Aim, boxes: &Boxes) -> Vec4 {
        self.probe.enters_each(aim, boxes)
    }

    #[inline]
    fn wants_order(&self) -> bool {
        self.probe.wants_order()
    }

    #[inline]
    fn heading(&self) -> DVec3 {
        self.probe.heading()
    }

    #[inline]
    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        self.probe.within(bounds)
    }

    #[inline]
    fn limit(&self) -> f64 {
        self.probe.limit()
    }

    #[inline]
    fn reaches(&self, hull: &Hull<'_>) -> bool {
        self.probe.reaches(hull)
    }

    #[inline]
    fn passes(&self, line: [DVec3; 2], radius: f64, beyond: f64) -> Option<[f64; 2]> {
        self.probe.passes(line, radius, beyond)
    }

    #[inline]
    fn take(&mut self, piece: &Piece) {
        self.sees(piece.facet);
        match &self.left {
            Left::All => self.probe.take(piece),
            Left::Nothing => {}
            Left::Without(faces) => {
                outside(self.scene.facet(piece.facet), piece, faces).iter().for_each(|part| self.probe.take(part));
            }
        }
    }
}

/// The parts of a piece that are over none of `faces`.
#[cold]
fn outside(facet: &Facet, piece: &Piece, faces: &[Vec<DVec4>]) -> Vec<Piece> {
    let grid = |weights: DVec3| -> DVec2 { piece.grid_at(facet, weights) };
    // Each corner of a part is stored as barycentric weights in the piece.
    let mut parts: Vec<Vec<DVec3>> = vec![DVec3::AXES.to_vec()];
    for planes in faces {
        for mut rest in std::mem::take(&mut parts) {
            for plane in planes {
                let distance = |&weights: &DVec3| plane.dot(facet.chart.position.at(grid(weights)).extend(1.0));
                let (mut front, mut back): (Vec<DVec3>, Vec<DVec3>) = (Vec::new(), Vec::new());
                if split_polygon_by(&rest, distance, piece.slack, &mut front, &mut back) != Side::On {
                    parts.extend(Some(back).filter(|back| !back.is_empty()));
                    rest = front;
                }
            }
        }
    }
    if matches!(&parts[..], [whole] if *whole == DVec3::AXES) {
        return vec![*piece];
    }
    let corner = |at: DVec3| SurfacePoint { position: piece.position_at(at), facet: piece.facet, grid: grid(at) };
    let fans = parts.iter().flat_map(|part| (2..part.len()).map(move |last| [part[0], part[last - 1], part[last]]));
    fans.map(|triangle| Piece { corners: triangle.map(corner), ..*piece }).collect()
}
