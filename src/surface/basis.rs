//! What shading needs of a facet, held apart from the scene so that a frame can outlive an edit.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3};

use super::fade::{Fade, fades, fades_at};
use super::normal::tilted;
use crate::field::Grain;
use crate::height::CellRect;
use crate::key::mix;
use crate::scene::{Chart, Facet, FacetId, Material, MaterialId, PolygonId, Scene};

#[derive(Clone)]
pub(crate) struct Basis {
    pub chart: Chart,
    /// The cells under it, if it has relief and they are known.
    pub cells: Option<CellRect>,
    pub material: MaterialId,
    /// The first of its surface.
    pub polygon: PolygonId,
    pub fades: Box<[Fade]>,
}

impl Basis {
    /// It is worked out when first asked for, and again after an edit nearby.
    pub fn of(scene: &Scene, id: FacetId) -> &Arc<Self> {
        let &Facet { chart, cells, material, ref surveyed, .. } = scene.facet(id);
        surveyed.basis.get(|| {
            scene.outline(id);
            Arc::new(Self { chart, cells, material, polygon: scene.first_polygon(id), fades: fades(scene, id).into() })
        })
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self { chart: self.chart.transformed(transform), ..self.clone() }
    }

    /// As [`normal`](super::normal) gives it. `relief` is given if the point is on a patch.
    pub fn normal(&self, grid: DVec2, relief: Option<(&Material, &Grain)>) -> DVec3 {
        tilted(&self.chart, &self.fades, grid, relief)
    }

    /// Each fade as `x × u + y × v + z`, for grid coordinates counted from `origin`.
    pub fn fades_at(&self, origin: DVec2) -> impl ExactSizeIterator<Item = Vec3> {
        fades_at(&self.fades, origin - self.chart.origin)
    }

    /// A hash of its fades.
    pub fn fades_key(&self) -> u64 {
        self.fades.iter().flat_map(|fade| [fade.base, fade.du, fade.dv]).map(f64::to_bits).fold(0, mix)
    }
}
