//! The data that shading needs from a facet, stored outside the scene so that a frame can outlive an edit.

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
    /// The cells under the facet, if it has relief and they are known.
    pub cells: Option<CellRect>,
    pub material: MaterialId,
    /// The first polygon of the facet's surface.
    pub polygon: PolygonId,
    pub fades: Box<[Fade]>,
    /// In order. The facet's own basis has none; the basis of each part has the imprints that overlap that part.
    pub imprints: Box<[Arc<Imprint>]>,
}

impl Basis {
    /// A facet's own basis. It is computed on first use, and again after a nearby edit.
    pub fn of(scene: &Scene, id: FacetId) -> &Arc<Self> {
        let &Facet { chart, cells, is_level, material, ref surveyed, .. } = scene.facet(id);
        surveyed.basis.get(|| {
            scene.outline(id);
            let (cells, polygon) = (cells.filter(|_| !is_level), scene.first_polygon(id));
            Arc::new(Self { chart, cells, material, polygon, fades: fades(scene, id).into(), imprints: Box::default() })
        })
    }

    /// This facet's basis with some of its imprints, which must be in order.
    pub fn with<'a>(self: &Arc<Self>, imprints: impl IntoIterator<Item = &'a Arc<Imprint>>) -> Arc<Self> {
        let imprints: Box<[Arc<Imprint>]> = imprints.into_iter().cloned().collect();
        if imprints.is_empty() { Arc::clone(self) } else { Arc::new(Self { imprints, ..Self::clone(self) }) }
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self { chart: self.chart.transformed(transform), ..self.clone() }
    }

    /// Like [`normal`](super::normal), but for the `relief` that the triangles were built from, and with the imprints
    /// only if they were `pressed` into the triangles.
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
