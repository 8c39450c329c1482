//! The parts of one cut or bake.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::kinds::{Geometry, Part, SeamVertex};
use super::list::List;
use crate::scene::FacetId;
use crate::tessellator::view::CAMERA;

#[derive(Default)]
pub(crate) struct Parts {
    list: List<Part>,
    /// The facets that the engine hides. The camera draws no seam that touches one of them.
    concealed: Arc<FxHashSet<FacetId>>,
}

impl std::ops::Deref for Parts {
    type Target = List<Part>;

    #[inline]
    fn deref(&self) -> &List<Part> {
        &self.list
    }
}

impl std::ops::DerefMut for Parts {
    #[inline]
    fn deref_mut(&mut self) -> &mut List<Part> {
        &mut self.list
    }
}

impl Parts {
    pub fn insert_seam(&mut self, seam: Part) -> u32 {
        let mask: u32 = self.seam_mask(&seam);
        self.insert(seam, mask)
    }

    /// The views that may see a part, if it is a seam.
    fn seam_mask(&self, part: &Part) -> u32 {
        let is_concealed = |vertex: &SeamVertex| self.concealed.contains(&self[vertex.part].facet);
        match &part.geometry {
            Geometry::Seam(mesh) if !self.concealed.is_empty() && mesh.vertices.iter().any(is_concealed) => !CAMERA,
            _ => u32::MAX,
        }
    }

    pub fn concealed(&self) -> &Arc<FxHashSet<FacetId>> {
        &self.concealed
    }

    /// Replaces the facets that are hidden from the camera. The seams must be up to date.
    pub fn conceal(&mut self, facets: &Arc<FxHashSet<FacetId>>) {
        self.concealed = Arc::clone(facets);
        let seams = self.all().filter(|(_, part)| matches!(part.geometry, Geometry::Seam(_)));
        let masks: Vec<(u32, u32)> = seams.map(|(slot, seam)| (slot, self.seam_mask(seam))).collect();
        masks.into_iter().for_each(|(slot, mask)| self.set_mask(slot, mask));
    }

    /// The memory of the parts, excluding patches.
    pub fn bytes(&self) -> usize {
        let own = |(_, part): (u32, &Part)| match &part.geometry {
            Geometry::Seam(mesh) => size_of_val(&*mesh.vertices) + size_of_val(&*mesh.triangles) + 32,
            _ => 0,
        };
        self.list.bytes() + self.all().map(own).sum::<usize>()
    }
}
