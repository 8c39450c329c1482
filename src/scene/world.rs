//! The scene, and what can be read from it.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::adjacency::{Memo, Survey};
use super::body::{Body, Placed};
use super::chart::Linear;
use super::faces::Face;
use super::facet::{Facet, GridCorner};
use super::footprint::takes_relief;
use super::girth::{Girth, Room};
use super::handle::{FacetId, MaterialId, ModelId, PolygonId, Slots};
use super::hold::{Held, HeldFace, Hold};
use super::instances::Instances;
use super::log::{Edit, Log, Revision};
use super::material::Material;
use super::materials::{Materials, Used};
use super::polygon::Polygon;
use super::stamps::Stamps;
use super::tree::{BoxTree, box_around};
use crate::error::{Error, ErrorKind, Result};
use crate::height::Summary;

/// Coarse polygons, loose, in [models](super::Model) or in [instances](super::Prototype), and their materials. An edit
/// that fails changes nothing.
///
/// ```
/// use basrelief::{HeightMap, Material, Polygon, Scene};
///
/// let mut scene = Scene::new();
/// let hills = HeightMap::from_fn(65, 65, |x, z| (x as f32 * 0.2).sin() * (z as f32 * 0.3).cos())?;
/// let ground = Polygon::terrain(&hills, [2.0, 2.0]);
/// let grass = scene.add_material(Material::terrain(hills).height_scale(5.0))?;
/// scene.add_polygon(ground, grass)?;
///
/// scene.write_heights(grass, [30, 30], 2, &[-1.0; 4])?; // a 2×2 crater
/// # Ok::<(), basrelief::Error>(())
/// ```
pub struct Scene {
    pub(super) materials: Slots<Used>,
    /// A snapshot of `materials` for frames, made on first use after a change.
    pub(super) shared_materials: OnceLock<Arc<Materials>>,
    pub(super) bodies: Slots<Body>,
    /// The slots of the models that have faces.
    pub(super) models: BoxTree<u32>,
    pub(super) instances: Instances<Self>,
    pub(super) stamps: Stamps,
    pub(super) survey: Survey,
    pub(super) log: Log,
    pub(super) polygon_count: usize,
    /// For `query`. Edits do not clear it.
    pub(crate) query_cache: Memo,
    /// For `query`, at full resolution and at a tolerance.
    pub(crate) query_hierarchies: [Memo; 2],
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scene({} polygons, {} materials)", self.polygon_count, self.materials.len())
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        let mut bodies: Slots<Body> = Slots::new("model");
        bodies.insert(Body::new(Slots::new("polygon")));
        Self {
            materials: Slots::new("material"),
            shared_materials: OnceLock::new(),
            bodies,
            models: BoxTree::default(),
            instances: Instances::default(),
            stamps: Stamps::default(),
            survey: Survey::default(),
            log: Log::new(),
            polygon_count: 0,
            query_cache: Memo::default(),
            query_hierarchies: Default::default(),
        }
    }

    /// A material.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.materials.get(id.0)?.material)
    }

    /// Every material.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.materials.iter().map(|(handle, used)| (MaterialId(handle), &*used.material))
    }

    /// Every polygon, with its material: the loose ones, and then those of each model. Instances are not among them.
    pub fn polygons(&self) -> impl Iterator<Item = (PolygonId, &Polygon, MaterialId)> {
        self.bodies.iter().flat_map(|(owner, held)| {
            let id = move |polygon| PolygonId { owner, polygon, is_instanced: false };
            held.polygons.iter().map(move |(polygon, placed)| (id(polygon), &placed.polygon, placed.material))
        })
    }

    /// A polygon and its material. An instance's polygon is in its prototype's space.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn polygon(&self, id: PolygonId) -> Result<(&Polygon, MaterialId)> {
        match id.instance() {
            Some(instance) => self.instanced_polygon(instance, id.polygon.slot),
            None => self.placed(id).map(|placed| (&placed.polygon, placed.material)),
        }
    }

    /// Every model, with its [hold](super::Model::hold). [`PolygonId::model`] tells which model a polygon belongs to.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, Hold)> {
        self.bodies.iter().skip(1).map(|(handle, body)| (ModelId(handle), body.held.hold))
    }

    /// Whether a polygon has relief. It has none if its material is plain, or if the polygon or its texture coordinates
    /// have no area.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn has_relief(&self, id: PolygonId) -> Result<bool> {
        if let Some(instance) = id.instance() {
            return self.instanced_has_relief(instance, id.polygon.slot);
        }
        let Placed { material, surface, .. } = *self.placed(id)?;
        Ok(takes_relief(&self.bodies[id.owner.slot].polygons[surface].faces, material, self.material(material)?))
    }

    /// The lowest and highest corner of a box around every shell; `None` for an empty scene.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let facets = self.facets().map(|id| self.facet(id));
        let points = facets.flat_map(|facet| facet.shell(facet.pressed_anywhere(self.offsets(facet).0)));
        let instances = self.shown_instances().flat_map(|instance| instance.close_bounds());
        self.rough_bounds().map(|_| box_around(points.chain(instances), 0.0))
    }

    pub(crate) fn revision(&self) -> Revision {
        self.log.revision()
    }

    /// See [`Log::edits_since`].
    pub(crate) fn edits_since(&self, known: Revision) -> Option<impl Iterator<Item = Edit> + Clone> {
        self.log.edits_since(known)
    }

    pub(crate) fn shared_materials(&self) -> &Arc<Materials> {
        self.shared_materials.get_or_init(|| Arc::new(Materials::of(&self.materials)))
    }

    pub(super) fn placed(&self, id: PolygonId) -> Result<&Placed> {
        if id.is_instanced {
            let remedy: &str = "move the instance, or add its polygons as a model";
            return Err(Error::new(ErrorKind::Unsupported, id, "all instances of its prototype share it", remedy));
        }
        self.bodies.get(id.owner)?.polygons.get(id.polygon)
    }

    #[inline]
    pub(super) fn face(&self, id: FacetId) -> &Face {
        self.bodies[id.body].face(id.face)
    }

    #[inline]
    pub(crate) fn facet(&self, id: FacetId) -> &Facet {
        let Placed { faces, material, .. } = &self.bodies[id.body].polygons[id.face.surface];
        let face: &Face = &faces[id.face.index as usize];
        face.facet.get_or_init(|| {
            let material_there: &Material = &self.materials[material.0.slot].material;
            let mut facet: Facet = Facet::new(face, *material, material_there);
            let is_held = |held: HeldFace| face.corners.iter().all(|it| held.distance(it.position) == 0.0);
            let is_level: bool = (facet.peak == 0.0 && facet.limit.is_none()) || self.held(id).faces().any(is_held);
            // Only patches can have holes.
            if is_level && !self.offsets(&facet).1 {
                facet.cells = None;
            }
            Box::new(facet)
        })
    }

    /// The hold of a facet's model.
    #[inline]
    pub(crate) fn held(&self, id: FacetId) -> &Held {
        &self.bodies[id.body].held
    }

    /// Each carried attribute of a facet's polygons, as an affine map of its grid coordinates.
    pub(crate) fn carried(&self, id: FacetId) -> Vec<Linear<f64>> {
        let (facet, polygons) = (self.facet(id), &self.bodies[id.body].polygons);
        if polygons[id.face.surface].polygon.extras().carried.is_empty() {
            return Vec::new();
        }
        let at = |corner: &GridCorner| -> (DVec3, Vec<f64>) {
            let slot: u32 = self.polygon_at(id, corner.grid - facet.chart.origin).polygon.slot;
            (corner.position, polygons[slot].polygon.carried_at(corner.position))
        };
        let corners: Vec<(DVec3, Vec<f64>)> = facet.corners.iter().map(at).collect();
        let number = |corner: &GridCorner, place: usize| -> Option<f64> {
            corners.iter().find(|(position, _)| *position == corner.position)?.1.get(place).copied()
        };
        (0..corners[0].1.len()).map(|place| facet.through(|corner| number(corner, place).unwrap_or(0.0))).collect()
    }

    /// Whether an id from before some edits still refers to a facet, though possibly a different one.
    pub(crate) fn has_facet(&self, FacetId { body, face }: FacetId) -> bool {
        let placed: Option<&Placed> = self.bodies.at(body).and_then(|body| body.polygons.at(face.surface));
        placed.is_some_and(|placed| (face.index as usize) < placed.faces.len())
    }

    /// Every facet, in order.
    pub(crate) fn facets(&self) -> impl Iterator<Item = FacetId> {
        self.bodies.iter().flat_map(|(handle, body)| {
            let faces = body.polygons.iter().flat_map(|(polygon, _)| body.faces_of(polygon.slot));
            faces.map(move |(face, _)| FacetId { body: handle.slot, face })
        })
    }

    #[inline]
    pub(crate) fn material_of(&self, facet: &Facet) -> &Material {
        &self.materials[facet.material.0.slot].material
    }

    /// The material whose height grid the facet's cells refer to.
    #[inline]
    pub(crate) fn relief_of(&self, facet: &Facet) -> &Material {
        if facet.is_level { Material::level() } else { self.material_of(facet) }
    }

    /// Conservative: false only if nothing scales the relief of `facet`, which is facet `id` or its replacement.
    pub(crate) fn may_fade(&self, id: FacetId, facet: &Facet) -> bool {
        let material: &Material = self.material_of(facet);
        facet.has_own_relief()
            && (material.edge_fade > 0.0
                || material.relative_depth.is_some()
                || facet.is_scaled()
                || self.held(id).is_any())
    }

    /// The first polygon of a facet's surface.
    pub(crate) fn first_polygon(&self, id: FacetId) -> PolygonId {
        self.polygon_in(id.body, id.face.surface)
    }

    /// The polygon of a facet's surface that is nearest to a point, given relative to the chart's origin.
    pub(crate) fn polygon_at(&self, id: FacetId, grid: DVec2) -> PolygonId {
        let members = self.bodies[id.body].polygons[id.face.surface].members.as_ref();
        let nearest: Option<u32> = members.and_then(|members| members.at(self.facet(id).chart.position.at(grid)));
        self.polygon_in(id.body, nearest.unwrap_or(id.face.surface))
    }

    /// The convex faces that `polygon` covers in a facet's surface, each counter-clockwise. `None` if it is the
    /// surface's only polygon. An instance's polygon id refers to the matching polygon of this scene, which must be the
    /// instance's variant.
    pub(crate) fn share_of(&self, id: FacetId, polygon: PolygonId) -> Option<Vec<&[DVec3]>> {
        let (polygons, slot) = (&self.bodies[id.body].polygons, polygon.polygon.slot);
        let is_here = || polygon.is_instanced || self.polygon_in(id.body, slot) == polygon;
        let is_member = |placed: &&Placed| placed.surface == id.face.surface && is_here();
        let Some(placed) = polygons.at(slot).filter(is_member) else { return Some(Vec::new()) };
        Some(polygons[id.face.surface].members.as_ref()?.faces_of(slot, box_around(placed.polygon.corners(), 0.0)))
    }

    /// The facets of the surfaces that consist only of these polygons. Stale handles are ignored.
    pub(crate) fn facets_within(&self, polygons: &[PolygonId]) -> FxHashSet<FacetId> {
        let (mut slots, mut surfaces) = (FxHashSet::<[u32; 2]>::default(), FxHashSet::<[u32; 2]>::default());
        for (id, placed) in polygons.iter().filter_map(|&id| Some((id, self.placed(id).ok()?))) {
            slots.insert([id.owner.slot, id.polygon.slot]);
            surfaces.insert([id.owner.slot, placed.surface]);
        }
        surfaces.retain(|&[body, surface]| {
            let members = self.bodies[body].polygons[surface].members.as_ref();
            members.is_none_or(|members| members.polygons().all(|slot| slots.contains(&[body, slot])))
        });
        let facets = |[body, surface]: [u32; 2]| {
            self.bodies[body].faces_of(surface).map(move |(face, _)| FacetId { body, face })
        };
        surfaces.into_iter().flat_map(facets).collect()
    }

    pub(super) fn polygon_in(&self, body: u32, slot: u32) -> PolygonId {
        let (owner, polygon) = (self.bodies.handle(body), self.bodies[body].polygons.handle(slot));
        PolygonId { owner, polygon, is_instanced: false }
    }

    /// The offsets of the lowest and the highest value under a facet, and whether it has holes. Imprints do not count.
    pub(crate) fn offsets(&self, facet: &Facet) -> ([f64; 2], bool) {
        let material: &Material = self.relief_of(facet);
        let under = facet.cells.zip(material.field());
        let Summary { extent, .. } = under.map_or(Summary::EMPTY, |(cells, heights)| heights.summary(cells));
        (extent.range().map_or([0.0; 2], |range| range.map(|value| material.offset(value))), extent.holes)
    }

    /// The offset that the limit on depth scales a facet's relief towards; 0 without a limit. It stays inside the
    /// shell even if the material has changed since.
    pub(crate) fn pivot(&self, facet: &Facet) -> f64 {
        facet.limit.as_ref().map_or(0.0, |limit| limit.pivot.min(self.own_depth(facet)))
    }

    /// The greatest distance of a facet's relief from the facet, given its [offsets](Self::offsets).
    pub(crate) fn omitted(&self, facet: &Facet, [a, b]: [f64; 2]) -> f64 {
        let [down, up] = facet.pressed_anywhere([0.0; 2]);
        a.abs().max(b.abs()) * facet.peak
            + up.max(-down)
            + self.pivot(facet) * facet.limit.as_ref().map_or(0.0, |it| 1.0 - it.factors[0])
    }

    /// Whether a facet's relief may change without invalidating the bounds that queries have cached.
    pub(crate) fn may_change_unnoticed(&self, facet: &Facet) -> bool {
        facet.imprints.is_some() || self.materials[facet.material.0.slot].is_written
    }

    /// A bound on the size of the facet's offsets, which stays valid through small edits to its heights.
    #[inline]
    pub(crate) fn depth(&self, facet: &Facet) -> f64 {
        self.own_depth(facet) + facet.imprints.as_ref().map_or(0.0, |imprints| imprints.depth)
    }

    /// Like [`depth`](Self::depth), without the imprints.
    #[inline]
    pub(crate) fn own_depth(&self, facet: &Facet) -> f64 {
        if facet.has_own_relief() { self.materials[facet.material.0.slot].depth } else { 0.0 }
    }

    /// The [reach](Self::reach) of a large, flat facet with the shallowest relief that the scene has.
    pub(crate) fn least_full_reach(&self) -> f64 {
        let depths = self.materials.iter().map(|(_, used)| used.depth).filter(|&depth| depth > 0.0);
        depths.reduce(f64::min).map_or(0.0, |depth| Girth { room: Room::AMPLE, lean: 0.01 }.reach(depth))
    }

    /// No point of the facet's relief is farther than this from the facet, even where a mitre has moved it.
    pub(crate) fn reach(&self, id: FacetId) -> f64 {
        self.face(id).girth.reach(self.depth(self.facet(id)))
    }
}
