//! A scene's materials at one moment, which a frame can keep while the scene is edited.

use std::sync::Arc;

use super::handle::{MaterialId, Slots};
use super::material::Material;
use super::world::Scene;

pub(crate) struct Materials(Slots<Arc<Material>>);

impl Materials {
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

impl Scene {
    pub(crate) fn shared_materials(&self) -> &Arc<Materials> {
        self.shared_materials.get_or_init(|| Arc::new(Materials(self.materials.map(|used| Arc::clone(&used.material)))))
    }
}
