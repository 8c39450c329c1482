//! Read access to a scene's instances.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::prototype::Prototype;
use super::store::{Family, Instance, Marks, Relief, Variant};
use super::stretch::Stretch;
use super::template::Template;
use crate::error::{Error, ErrorKind, Result};
use crate::key::mix;
use crate::scene::faces::Shape;
use crate::scene::footprint::takes_relief;
use crate::scene::handle::{InstanceId, MaterialId, PrototypeId, Slots};
use crate::scene::log::Revision;
use crate::scene::model::check_count;
use crate::scene::polygon::Polygon;
use crate::scene::tree::{box_around, moved_box};
use crate::scene::weld::WELD_UNIT;
use crate::scene::world::Scene;
use crate::threads::alone;

/// An instance, with its variant and its prototype.
#[derive(Clone, Copy)]
pub(crate) struct InstanceRef<'a> {
    pub id: InstanceId,
    scene: &'a Scene,
    instance: &'a Instance,
    variant: &'a Variant<Scene>,
    family: &'a Family<Scene>,
    pub(super) marks: Option<&'a Marks<Scene>>,
}

impl Scene {
    /// A prototype.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn prototype(&self, id: PrototypeId) -> Result<&Prototype> {
        Ok(&self.instances.prototypes.get(id.0)?.prototype)
    }

    /// Every prototype, with instances or without.
    pub fn prototypes(&self) -> impl Iterator<Item = (PrototypeId, &Prototype)> {
        self.instances.prototypes.iter().map(|(handle, family)| (PrototypeId(handle), &*family.prototype))
    }

    /// Whether an instance is [hidden](Self::hide_instance).
    ///
    /// # Errors
    /// The handle is stale.
    pub fn is_instance_hidden(&self, id: InstanceId) -> Result<bool> {
        Ok(self.instances.all.get(id.0)?.room.is_none())
    }

    /// Every instance, hidden or not, with its prototype and its transform.
    pub fn instances(&self) -> impl Iterator<Item = (InstanceId, PrototypeId, [[f64; 3]; 4])> {
        self.instances.all.iter().map(|(handle, instance)| {
            let family: u32 = self.instances.variants[instance.variant].family;
            let prototype: PrototypeId = PrototypeId(self.instances.prototypes.handle(family));
            (InstanceId(handle), prototype, instance.transform.to_cols_array_2d())
        })
    }

    /// The mask that [`set_instance_mask`](Self::set_instance_mask) gave an instance.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn instance_mask(&self, id: InstanceId) -> Result<Option<u32>> {
        Ok(self.instances.all.get(id.0)?.query_mask)
    }

    #[inline]
    pub(super) fn instance_at(&self, slot: u32) -> InstanceRef<'_> {
        let (id, instance) = (InstanceId(self.instances.all.handle(slot)), &self.instances.all[slot]);
        let variant: &Variant<Self> = &self.instances.variants[instance.variant];
        let (family, marks) = (&self.instances.prototypes[variant.family], self.instances.marks.get(&slot));
        InstanceRef { id, scene: self, instance, variant, family, marks }
    }

    /// From an instance's prototype to the world.
    pub(crate) fn transform_of(&self, id: InstanceId) -> Result<DAffine3> {
        Ok(self.instances.all.get(id.0)?.transform)
    }

    /// `None` if it has been hidden or removed.
    #[inline]
    pub(crate) fn shown_instance(&self, id: InstanceId) -> Option<InstanceRef<'_>> {
        self.instances.all.find(id.0)?.room.map(|_| self.instance_at(id.0.slot))
    }

    pub(crate) fn shown_instances(&self) -> impl Iterator<Item = InstanceRef<'_>> {
        self.instances.all.iter().filter_map(|(handle, _)| self.shown_instance(InstanceId(handle)))
    }

    /// Calls `found` with each shown instance whose box in the hierarchy is `wanted`. That box may be larger than the
    /// instance's own [bounds](InstanceRef::bounds).
    #[inline]
    pub(crate) fn for_each_instance<'a>(
        &'a self,
        wanted: impl Fn([DVec3; 2]) -> bool,
        mut found: impl FnMut(InstanceRef<'a>),
    ) {
        self.instances.boxes.root().search(&wanted, &mut |slot| found(self.instance_at(slot)));
    }

    /// Each shown instance as a scene of its own, in world space.
    pub(crate) fn instances_apart(&self) -> Result<Vec<Self>> {
        check_count(self.shown_instances().map(|instance| instance.polygon_count()).sum(), "bake")?;
        Ok(self.shown_instances().map(|instance| instance.template_at(instance.transform()).whole()).collect())
    }

    /// Like [`polygon`](Self::polygon), for an instance's polygon.
    pub(in crate::scene) fn instanced_polygon(&self, id: InstanceId, index: u32) -> Result<(&Polygon, MaterialId)> {
        self.instances.all.get(id.0)?;
        let Some((polygon, material)) = self.instance_at(id.0.slot).family.prototype.polygons.get(index as usize)
        else {
            let (cause, remedy) = ("its prototype has no such polygon", "count from 0");
            return Err(Error::new(ErrorKind::StaleHandle, id.polygon(index as usize), cause, remedy));
        };
        Ok((polygon, *material))
    }

    /// As [`has_relief`](Self::has_relief), for an instance's polygon.
    pub(in crate::scene) fn instanced_has_relief(&self, id: InstanceId, index: u32) -> Result<bool> {
        let (polygon, material) = self.instanced_polygon(id, index)?;
        let shape: Shape = Shape::new(&polygon.clone().moved(&self.instance_at(id.0.slot).transform()));
        Ok(takes_relief(&shape.faces(), material, self.material(material)?))
    }
}

impl<'a> InstanceRef<'a> {
    /// From the prototype's space to the world.
    pub fn transform(&self) -> DAffine3 {
        self.instance.transform
    }

    /// From the variant's space to the world. It is rigid.
    pub fn placement(&self) -> DAffine3 {
        self.instance.placement
    }

    /// From the space of the [plain template](Self::plain_template) to the world. It does not mirror.
    pub fn plain_placement(&self) -> DAffine3 {
        self.instance.transform * DAffine3::from_mat3(self.variant.stretch.handedness().0)
    }

    /// From the prototype's space to the variant's.
    pub fn stretch(&self) -> DMat3 {
        self.variant.stretch.0
    }

    /// From the prototype's space to the plain template's.
    pub fn plain_stretch(&self) -> DMat3 {
        self.variant.stretch.handedness().0
    }

    /// Changes whenever the instance moves or its relief changes.
    pub fn stamp(&self) -> u64 {
        mix(self.instance.stamp, self.family.heights_stamp)
    }

    /// `revision` must be an earlier revision of the instance's scene.
    pub fn has_moved_since(&self, revision: Revision) -> bool {
        self.instance.last_move > revision.moves
    }

    pub fn query_mask(&self) -> Option<u32> {
        self.instance.query_mask
    }

    pub fn relief(&self) -> Relief {
        self.marks.map_or(self.family.relief, |marks| marks.deepened(self.family.relief))
    }

    pub fn has_stamps(&self) -> bool {
        self.marks.is_some()
    }

    pub fn polygon_count(&self) -> usize {
        self.family.prototype.polygons.len()
    }

    /// The centre of the polygons' bounding sphere. The sphere does not depend on the rotation.
    pub fn centre(&self) -> DVec3 {
        self.instance.transform.transform_point3(self.family.prototype.centre())
    }

    pub(super) fn variant_centre(&self) -> DVec3 {
        self.variant.stretch.0 * self.family.prototype.centre()
    }

    /// The radius of the bounding sphere.
    pub fn radius(&self) -> f64 {
        self.family.prototype.radius * self.variant.most_stretch * (1.0 + 1e-5) + WELD_UNIT
    }

    /// A box around all its relief.
    pub fn bounds(&self) -> [DVec3; 2] {
        let [low, high] = moved_box(self.family.prototype.bounds, &self.instance.transform);
        let (centre, radius) = (self.centre(), self.radius());
        box_around([low.max(centre - radius), high.min(centre + radius)], self.relief().reach + radius * 1e-5)
    }

    /// A box around its shells. It is tighter than [`bounds`](Self::bounds), but visits every corner.
    pub(in crate::scene) fn close_bounds(&self) -> [DVec3; 2] {
        let corners = self.family.prototype.polygons.iter().flat_map(|(polygon, _)| polygon.corners());
        let placed = corners.map(|corner| self.instance.transform.transform_point3(corner));
        box_around(placed.chain([self.centre()]), self.relief().depth)
    }

    /// The variant's scene, with the instance's stamps, in the variant's space.
    pub fn scene(&self) -> &'a Scene {
        match self.marks {
            Some(marks) => &marks.scene,
            None => self.variant.scene.get_or_init(|| Box::new(alone(|| self.template().whole()))),
        }
    }

    /// The template from which the variant's scene is built.
    pub fn template(&self) -> Template {
        self.template_at(DAffine3::from_mat3(self.variant.stretch.0))
    }

    /// Two keys: one of the variant and its materials' current settings, and one of its current heights and stamps.
    pub fn template_keys(&self) -> [u64; 2] {
        let variant: u64 = self.scene.instances.variants.handle(self.instance.variant).stamp;
        [mix(variant, self.family.settings_stamp), mix(self.family.heights_stamp, self.marks.map_or(0, |it| it.key))]
    }

    /// The template for drawing without relief. Plain polygons can be stretched when they are drawn, so all variants
    /// share this template or its mirror image.
    pub fn plain_template(&self) -> Template {
        let mirror: DAffine3 = DAffine3::from_mat3(self.variant.stretch.handedness().0);
        Template { limit: None, ..Self { marks: None, ..*self }.template_at(mirror) }
    }

    /// The key of the [plain template](Self::plain_template).
    pub fn plain_key(&self) -> u64 {
        let Stretch(mirror) = self.variant.stretch.handedness();
        mix(self.family.settings_stamp, mirror.z_axis.z.to_bits())
    }

    fn template_at(&self, transform: DAffine3) -> Template {
        let Family { prototype, limit, .. } = self.family;
        let materials = prototype.materials.iter().map(|id| (id.0, self.scene.materials[id.0.slot].unused()));
        let materials = Slots::some_of("material", materials);
        let stamps = self.marks.iter().flat_map(|marks| &marks.stamps);
        let stamps = stamps.map(|id| (*id, self.scene.stamps.all[id].moved(&transform).in_world())).collect();
        Template { prototype: Arc::clone(prototype), transform, limit: *limit, materials, stamps }
    }
}
