//! The normal that the relief is shaded with.

use glam::{DVec2, DVec3, Vec2};

use super::fade::{Fading, fades_at};
use crate::scene::{Chart, Facet, FacetId, Material, Scene};

/// The unit normal at a point of a facet, given relative to the chart's origin: of its relief if `displaced`.
///
/// It tilts the interpolated direction, as a normal map would, so it is smooth from facet to facet. It rests on no
/// sample farther than one from the corners of the point's cell.
pub(crate) fn normal(scene: &Scene, id: FacetId, grid: DVec2, displaced: bool) -> DVec3 {
    let chart @ Chart { direction, origin, .. } = &scene.facet(id).chart;
    let slope: DVec2 = if displaced { slope(scene, id, grid + origin).as_dvec2() } else { DVec2::ZERO };
    let up: DVec3 = direction.at(grid).normalize_or(DVec3::Y);
    (up - chart.uphill(up, slope)).normalize_or(up)
}

/// The change of offset a cell, edge fades included.
fn slope(scene: &Scene, id: FacetId, grid: DVec2) -> Vec2 {
    let facet: &Facet = scene.facet(id);
    let material: &Material = scene.material_of(facet);
    let Some(heights) = facet.cells.and(material.height_source()) else { return Vec2::ZERO };
    let slope: Vec2 = heights.gradient(grid) * material.height_scale as f32;
    let fading: Fading<f32> = Fading::new(fades_at(scene, id, grid), [0.0; 2]);
    if fading.share == 1.0 {
        return slope;
    }
    fading.slope(slope.into(), material.offset(heights.at(grid.x.round() as i64, grid.y.round() as i64)) as f32).into()
}
