//! What shading needs of a facet, held apart from the scene so that a frame can outlive an edit.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3};

use super::fade::{fades, fades_at};
use super::normal::tilted;
use super::trims::Fade;
use crate::field::Grain;
use crate::height::CellRect;
use crate::key::mix;
use crate::scene::{Chart, Facet, FacetId, Imprint, Material, MaterialId, PolygonId, Scene};

#[derive(Clone)]
pub(crate) struct Basis {
    pub chart: Chart,
    /// The cells under it, if it has relief and they are known.
    pub cells: Option<CellRect>,
    pub material: MaterialId,
    /// The first of its surface.
    pub polygon: PolygonId,
    pub fades: Box<[Fade]>,
    /// In order. A facet's own has none: each part has those that lie on it.
    pub imprints: Box<[Arc<Imprint>]>,
}

impl Basis {
    /// It is worked out when first asked for, and again after an edit nearby.
    pub fn of(scene: &Scene, id: FacetId) -> &Arc<Self> {
        let &Facet { chart, cells, is_level, material, ref surveyed, .. } = scene.facet(id);
        surveyed.basis.get(|| {
            scene.outline(id);
            let (cells, polygon) = (cells.filter(|_| !is_level), scene.first_polygon(id));
            Arc::new(Self { chart, cells, material, polygon, fades: fades(scene, id).into(), imprints: Box::default() })
        })
    }

    /// A facet's own with some of its imprints, which are in order.
    pub fn with<'a>(self: &Arc<Self>, imprints: impl IntoIterator<Item = &'a Arc<Imprint>>) -> Arc<Self> {
        let imprints: Box<[Arc<Imprint>]> = imprints.into_iter().cloned().collect();
        if imprints.is_empty() { Arc::clone(self) } else { Arc::new(Self { imprints, ..Self::clone(self) }) }
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self { chart: self.chart.transformed(transform), ..self.clone() }
    }

    /// As [`normal`](super::normal) gives it, with the `relief` that the triangles have, and its imprints if they are
    /// `pressed` into those.
    pub fn normal(&self, grid: DVec2, relief: Option<(&Material, &Grain)>, pressed: bool) -> DVec3 {
        tilted(&self.chart, &self.fades, grid, relief, if pressed { self.imprints.iter() } else { [].iter() })
    }

    /// Each fade as `x × u + y × v + z`, for grid coordinates counted from `origin`.
    pub fn fades_at(&self, origin: DVec2) -> impl ExactSizeIterator<Item = Vec3> {
        fades_at(&self.fades, origin - self.chart.origin)
    }

    /// A hash of its fades and imprints.
    pub fn key(&self) -> u64 {
        let fades = self.fades.iter().flat_map(|fade| [fade.base, fade.du, fade.dv]).map(f64::to_bits);
        fades.chain(self.imprints.iter().map(|imprint| imprint.key)).fold(0, mix)
    }
}
