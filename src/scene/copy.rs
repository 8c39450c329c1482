//! Copies of a scene, for a bake that must modify or split it.

use std::ops::Range;

use glam::DMat3;

use super::body::Body;
use super::handle::ModelId;
use super::materials::Used;
use super::model::Model;
use super::world::Scene;
use crate::error::Result;

impl Scene {
    /// The same materials under the same handles, and no polygons.
    fn emptied(&self) -> Self {
        Self { materials: self.materials.map(Used::unused), ..Self::new() }
    }

    /// Copies the stamps that belong to no instance into `other`.
    fn press_into(&self, other: &mut Self) {
        let stamps = self.stamps().filter(|(_, stamp)| stamp.instance().is_none());
        stamps.for_each(|(id, stamp)| other.insert_stamp(id, stamp.clone()));
    }

    /// A copy without instances, in which this scene's material, polygon and facet ids are valid.
    pub(crate) fn copy(&self) -> Self {
        let bodies = self.bodies.map(Body::copy);
        let mut copy: Self = Self { bodies, polygon_count: self.polygon_count, ..self.emptied() };
        for (handle, used) in self.materials.iter() {
            copy.materials[handle.slot].bodies.clone_from(&used.bodies);
        }
        self.bodies.iter().for_each(|(handle, _)| copy.move_model_box(handle.slot));
        self.press_into(&mut copy);
        copy
    }

    /// A scene with one model, made of a range of this model's polygons. It has the same hold, along `axes`.
    pub(crate) fn part(&self, id: ModelId, polygons: Range<usize>, axes: DMat3) -> Result<Self> {
        let placed = polygons.filter_map(|index| self.placed(id.polygon(index)).ok());
        let model: Model = Model::new(placed.map(|placed| (placed.polygon.clone(), placed.material)))?;
        let mut part: Self = self.emptied();
        part.add_model(model.hold_along(self.bodies.get(id.0)?.held.hold, axes)?)?;
        self.press_into(&mut part);
        Ok(part)
    }
}
