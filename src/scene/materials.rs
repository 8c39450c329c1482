//! The materials in a scene, and snapshots of them for frames.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::changes::Origin;
use super::girth::STEEPEST_MITRE;
use super::handle::{MaterialId, Slots};
use super::hold::Held;
use super::material::Material;

/// A material in a scene, with the bodies and prototypes that use it.
pub(super) struct Used {
    pub material: Arc<Material>,
    pub origin: Origin,
    /// The farthest that the material moves a surface, rounded up so that most edits do not change it.
    pub depth: f64,
    /// The heights have been written to. Until then, queries bound the material's facets by the actual heights.
    pub is_written: bool,
    /// The slots of the bodies that use the material. `prototypes` is the same for prototypes.
    pub bodies: FxHashSet<u32>,
    pub prototypes: FxHashSet<u32>,
}

impl Used {
    /// The [influence](super::Scene::influence) of a facet that has its relief, in a model with this hold.
    pub fn influence(&self, held: &Held) -> f64 {
        self.material.edge_fade.max(held.width(self.depth)).max(STEEPEST_MITRE * self.depth)
    }

    /// The same material, with no users.
    pub fn unused(&self) -> Self {
        let (origin, bodies, prototypes) = Default::default();
        Self { material: Arc::clone(&self.material), origin, depth: self.depth, is_written: false, bodies, prototypes }
    }
}

/// A snapshot of a scene's materials, which a frame can keep while the scene is edited.
pub(crate) struct Materials(Slots<Arc<Material>>);

impl Materials {
    pub(super) fn of(materials: &Slots<Used>) -> Self {
        Self(materials.map(|used| Arc::clone(&used.material)))
    }

    #[cfg(feature = "gpu")]
    pub fn get(&self, id: MaterialId) -> Option<&Material> {
        self.0.find(id.0).map(Arc::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.0.iter().map(|(handle, material)| (MaterialId(handle), &**material))
    }
}

impl std::ops::Index<MaterialId> for Materials {
    type Output = Material;

    #[inline]
    fn index(&self, id: MaterialId) -> &Material {
        &self.0[id.0.slot]
    }
}
