//! A scene's edits. The cost of each is proportional to what it changes, not to the size of the scene.

use std::fmt::Display;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::body::{Body, Placed, Use};
use super::changes::Origin;
use super::faces::{Shape, Surface};
use super::footprint::{takes_relief, untextured};
use super::girth::rounded_depth;
use super::handle::{LOOSE, MaterialId, ModelId, PolygonId};
use super::log::Edit;
use super::material::Material;
use super::materials::Used;
use super::model::{Model, check_count};
use super::polygon::Polygon;
use super::world::Scene;
use crate::error::{Error, ErrorKind, Result};
use crate::height::CellRect;

impl Scene {
    /// Adds a material.
    ///
    /// # Errors
    /// A setting is out of range or not finite.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let (material, (bodies, prototypes)) = (Arc::new(material.prepared()?), Default::default());
        self.shared_materials.take();
        let (origin, depth) = (Origin::new(self.materials.inserted(), &material), rounded_depth(material.reach()));
        Ok(MaterialId(self.materials.insert(Used { depth, is_written: false, material, origin, bodies, prototypes })))
    }

    /// Replaces a material on all its polygons. Cached patches stay useful where the heights are the same.
    ///
    /// # Errors
    /// The handle is stale, a setting is unusable, or a polygon is incompatible with the new material.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        let material: Material = self.fit_material(id, material)?;
        self.materials[id.0.slot].origin.follow(&material);
        self.change_material(id, Arc::new(material), None);
        Ok(())
    }

    /// Prepares a replacement for material `id`, and checks it against every body and prototype that uses `id`.
    pub(super) fn fit_material(&self, id: MaterialId, material: Material) -> Result<Material> {
        self.materials.get(id.0)?;
        let material: Material = material.prepared()?;
        for &body in &self.materials[id.0.slot].bodies {
            check_use(&self.bodies[body], body == LOOSE, id, &material, |slot| self.polygon_in(body, slot))?;
        }
        self.check_prototypes(id, &material)?;
        Ok(material)
    }

    /// Removes a material that no polygon uses.
    ///
    /// # Errors
    /// The handle is stale, or the material is in use.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        let users = self.materials.get(id.0)?.bodies.iter().map(|&body| self.bodies[body].uses[&id].polygons.len());
        let count: usize = users.sum::<usize>() + self.prototype_polygons_with(id);
        if count > 0 {
            return Err(Error::new(
                ErrorKind::InvalidSetting,
                id,
                format!("{count} polygons use it"),
                "remove them first",
            ));
        }
        self.materials.remove(id.0.slot);
        self.shared_materials.take();
        Ok(())
    }

    /// Installs a checked material. If `written` is `Some`, only those samples have changed; otherwise anything may
    /// have.
    pub(super) fn change_material(&mut self, id: MaterialId, material: Arc<Material>, written: Option<CellRect>) {
        self.shared_materials.take();
        let used: &mut Used = &mut self.materials[id.0.slot];
        used.material = material;
        // Hysteresis: a depth up to twice the need is kept, so that fluctuating heights do not resize every shell.
        let is_as_deep: bool = (used.depth / 2.0..=used.depth).contains(&used.material.reach());
        written.into_iter().for_each(|rect| self.log.add(Edit::Heights(id, rect)));
        if written.is_some() && !std::mem::replace(&mut self.materials[id.0.slot].is_written, true) {
            self.forget_query_bounds(id);
        }
        if written.is_none() || !is_as_deep {
            self.refresh_users(id, written.is_none());
        }
        self.press_users(id);
        self.refresh_prototypes(id, written);
    }

    /// Adds a model. It is joined to the polygons and models that it touches.
    ///
    /// # Errors
    /// A material's handle is stale, the scene would pass a [limit](crate::limits), or a material has relief and none
    /// of its polygons has usable texture coordinates.
    pub fn add_model(&mut self, model: Model) -> Result<ModelId> {
        let Model(body) = model;
        check_count(self.polygon_count + body.polygons.len(), "scene")?;
        for &id in body.uses.keys() {
            check_use(&body, false, id, self.material(id)?, |slot| format!("polygon {slot}"))?;
        }
        Ok(self.insert_model(body))
    }

    /// Adds a body that has already been checked.
    pub(super) fn insert_model(&mut self, mut body: Body) -> ModelId {
        body.margin = body.uses.iter().map(|(&id, used)| self.margin_of(id, used)).fold(body.margin, f64::max);
        self.polygon_count += body.polygons.len();
        let id: ModelId = ModelId(self.bodies.insert(body));
        for material in self.bodies[id.0.slot].uses.keys() {
            self.materials[material.0.slot].bodies.insert(id.0.slot);
        }
        self.bodies[id.0.slot].bounds().into_iter().for_each(|bounds| self.forget(bounds));
        self.move_model_box(id.0.slot);
        self.press_body(id.0.slot);
        id
    }

    /// Removes a model, with all its polygons.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_model(&mut self, id: ModelId) -> Result<()> {
        if let Some(bounds) = self.bodies.get(id.0)?.listed {
            self.forget(bounds);
            self.models.remove(bounds, id.0.slot);
        }
        let body: Body = self.bodies.remove(id.0.slot);
        self.polygon_count -= body.polygons.len();
        for material in body.uses.keys() {
            self.materials[material.0.slot].bodies.remove(&id.0.slot);
        }
        Ok(())
    }

    /// Adds a loose polygon: one that belongs to no model, and has pieces of its own in every frame.
    ///
    /// # Errors
    /// The material's handle is stale, or the polygon is degenerate, not finite, past a [limit](crate::limits) or
    /// without the texture coordinates that its material needs.
    pub fn add_polygon(&mut self, polygon: Polygon, material: MaterialId) -> Result<PolygonId> {
        check_count(self.polygon_count + 1, "scene")?;
        let slot: u32 = self.bodies[LOOSE].polygons.next_slot();
        let surface: Surface = self.loose_surface(slot, &polygon, material)?;
        self.bodies[LOOSE].polygons.insert(Placed::new(polygon, material));
        self.enlist(LOOSE, slot);
        self.attach(LOOSE, vec![surface]);
        Ok(self.polygon_in(LOOSE, slot))
    }

    /// Replaces a polygon's shape and material, and keeps its handle. A polygon of a model stays in it.
    ///
    /// # Errors
    /// A handle is stale, or as for [`add_polygon`](Self::add_polygon).
    pub fn set_polygon(&mut self, id: PolygonId, polygon: Polygon, material: MaterialId) -> Result<()> {
        self.placed(id)?;
        if id.model().is_some() {
            polygon.check(id)?;
            polygon.check_with(self.material(material)?, id)?;
            self.edit_model(id, Some((polygon, material)));
        } else {
            let surface: Surface = self.loose_surface(id.polygon.slot, &polygon, material)?;
            self.replace(id, &[id.polygon.slot], Some((polygon, material)));
            self.attach(LOOSE, vec![surface]);
        }
        Ok(())
    }

    /// Gives a polygon a new [transform](Polygon::transform).
    ///
    /// # Errors
    /// As for [`set_polygon`](Self::set_polygon).
    pub fn move_polygon(&mut self, id: PolygonId, transform: [[f64; 3]; 4]) -> Result<()> {
        let placed: &Placed = self.placed(id)?;
        self.set_polygon(id, placed.polygon.clone().transform(transform), placed.material)
    }

    /// Removes a polygon.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_polygon(&mut self, id: PolygonId) -> Result<()> {
        self.placed(id)?;
        match id.model() {
            Some(_) => self.edit_model(id, None),
            None => self.replace(id, &[id.polygon.slot], None),
        }
        Ok(())
    }

    /// Checks a loose polygon, and splits it into faces.
    fn loose_surface(&self, slot: u32, polygon: &Polygon, id: MaterialId) -> Result<Surface> {
        let (material, name) = (self.material(id)?, format_args!("polygon {slot}"));
        polygon.check(name)?;
        polygon.check_with(material, name)?;
        let shape: Shape = Shape::new(polygon);
        if shape.normal.is_none() && !polygon.tolerant {
            let remedy: &str = "give three or more corners that are not in a line";
            return Err(Error::new(ErrorKind::InvalidPolygon, name, "it has no area", remedy));
        }
        let surface: Surface = Surface::of_one(slot, &shape);
        match polygon.tolerant || material.field().is_none() || takes_relief(&surface.faces, id, material) {
            true => Ok(surface),
            false => Err(untextured(name)),
        }
    }

    fn edit_model(&mut self, id: PolygonId, new: Option<(Polygon, MaterialId)>) {
        let (body, is_removed) = (id.owner.slot, new.is_none());
        let sets: Vec<Vec<u32>> = self.bodies[body].affected(id.polygon.slot);
        self.replace(id, &sets.concat(), new);
        for mut set in sets {
            set.retain(|&slot| !(is_removed && slot == id.polygon.slot));
            let surfaces: Vec<Surface> = self.bodies[body].merged(set);
            self.attach(body, surfaces);
        }
        self.move_model_box(body);
    }

    /// Detaches the surfaces of the `affected` polygons, and replaces or removes one of them.
    fn replace(&mut self, id: PolygonId, affected: &[u32], new: Option<(Polygon, MaterialId)>) {
        let (body, slot, stays) = (id.owner.slot, id.polygon.slot, new.is_some());
        for &slot in affected {
            self.forget_around(body, slot);
            self.bodies[body].detach(slot);
        }
        let material: MaterialId = self.bodies[body].polygons[slot].material;
        if self.bodies[body].remove_use(slot) {
            self.materials[material.0.slot].bodies.remove(&body);
        }
        self.polygon_count -= 1;
        self.bodies[body].replace(slot, new);
        if stays {
            self.enlist(body, slot);
        }
    }

    fn enlist(&mut self, body: u32, slot: u32) {
        self.polygon_count += 1;
        if self.bodies[body].add_use(slot) {
            self.materials[self.bodies[body].polygons[slot].material.0.slot].bodies.insert(body);
        }
    }

    pub(super) fn attach(&mut self, body: u32, surfaces: Vec<Surface>) {
        let (firsts, materials) = (surfaces.iter().map(|it| it.polygons[0]).collect::<Vec<u32>>(), &self.materials);
        let depth = |id: MaterialId| if body == LOOSE { materials[id.0.slot].depth } else { 0.0 };
        self.bodies[body].attach(surfaces, |id, face| face.girth.reach(depth(id)));
        for first in firsts {
            self.forget_around(body, first);
            if body != LOOSE {
                let id: MaterialId = self.bodies[body].polygons[first].material;
                self.bodies[body].margin =
                    self.bodies[body].margin.max(self.margin_of(id, &self.bodies[body].uses[&id]));
            }
            self.press_polygon(body, first);
        }
    }

    /// Invalidates everything that depends on the faces stored in a polygon's slot.
    pub(super) fn forget_around(&mut self, body: u32, slot: u32) {
        for index in 0..self.bodies[body].polygons[slot].faces.len() {
            self.forget(self.bodies[body].polygons[slot].faces[index].bounds(0.0));
        }
    }

    /// Updates a material's users after its depth has changed. With `remade`, anything else may have changed too.
    fn refresh_users(&mut self, id: MaterialId, remade: bool) {
        let used: &mut Used = &mut self.materials[id.0.slot];
        let (depth, before) = (rounded_depth(used.material.reach()), used.depth);
        used.depth = depth;
        for body in used.bodies.iter().copied().collect::<Vec<u32>>() {
            let slots: Vec<u32> = self.bodies[body].uses[&id].polygons.iter().copied().collect();
            for &slot in &slots {
                self.forget_around(body, slot);
                if remade {
                    self.bodies[body].polygons[slot].faces.iter_mut().for_each(|face| drop(face.facet.take()));
                }
            }
            match body {
                _ if depth == before => {}
                LOOSE => self.bodies[LOOSE].pad(&slots, |_, face| face.girth.reach(depth)),
                _ => self.refit_margin(body, id, before),
            }
        }
    }

    /// Updates a model's margin after one material's depth has changed.
    fn refit_margin(&mut self, body: u32, changed: MaterialId, depth_before: f64) {
        let held: &Body = &self.bodies[body];
        let (own, was_widest) =
            (&held.uses[&changed], held.uses[&changed].girth.widest_reach(depth_before) >= held.margin);
        let mut margin: f64 = self.margin_of(changed, own).max(if was_widest { 0.0 } else { held.margin });
        for (&id, used) in &held.uses {
            // No other material can need more than the model's previous margin.
            if margin >= held.margin {
                break;
            }
            margin = margin.max(self.margin_of(id, used));
        }
        self.bodies[body].margin = margin;
        self.move_model_box(body);
    }

    fn margin_of(&self, id: MaterialId, used: &Use) -> f64 {
        used.girth.widest_reach(self.materials[id.0.slot].depth)
    }

    /// Updates a body's bounding box in the scene's hierarchy, if the body is a model.
    pub(super) fn move_model_box(&mut self, body: u32) {
        let bounds: Option<[DVec3; 2]> = self.bodies[body].bounds().filter(|_| body != LOOSE);
        std::mem::replace(&mut self.bodies[body].listed, bounds)
            .into_iter()
            .for_each(|it| self.models.remove(it, body));
        self.models.extend(bounds.map(|bounds| (bounds, body)).into_iter().collect());
    }
}

/// Refuses a material that is incompatible with a body's polygons. Every `loose` polygon must have usable texture
/// coordinates; in a model, one is enough. The polygons' coordinates are checked one by one only if their common bounds
/// fail.
fn check_use<N: Display>(
    body: &Body,
    loose: bool,
    id: MaterialId,
    material: &Material,
    name: impl Fn(u32) -> N,
) -> Result<()> {
    let Use { polygons, uvs: [low, high], has_height_uvs, .. } = &body.uses[&id];
    let corners: [DVec2; 4] = [*low, *high, DVec2::new(low.x, high.y), DVec2::new(high.x, low.y)];
    if corners.into_iter().any(|uv| material.check_uvs([uv; 2], "").is_err())
        || (*has_height_uvs && material.check_apart().is_err())
    {
        polygons.iter().try_for_each(|&slot| body.polygons[slot].polygon.check_with(material, name(slot)))?;
    }
    let is_usable = |&slot: &u32| -> bool {
        let placed: &Placed = &body.polygons[slot];
        placed.polygon.tolerant || takes_relief(&body.polygons[placed.surface].faces, id, material)
    };
    if material.field().is_none() || (!loose && polygons.iter().any(is_usable)) {
        return Ok(());
    }
    polygons.iter().filter(|slot| !is_usable(slot)).min().map_or(Ok(()), |&slot| Err(untextured(name(slot))))
}
