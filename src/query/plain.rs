//! The triangles of a facet without relief.

use super::probe::{Kind, Piece, Probe};
use crate::scene::{Facet, FacetId, Outline, Scene};
use crate::surface::{SurfacePoint, slack};

impl Scene {
    pub(super) fn hand_plain(&self, id: FacetId, probe: &mut impl Probe) {
        let (facet, outline): (&Facet, &Outline) = (self.facet(id), self.outline(id));
        for triangle in &outline.triangles {
            let corners: [SurfacePoint; 3] = triangle.map(|number| {
                let point = &outline.points[number as usize];
                SurfacePoint { position: point.position, facet: id, grid: point.grid - facet.chart.origin }
            });
            probe.take(&Piece::new(corners, Kind::Face, slack(facet, 0.0)));
        }
    }
}
