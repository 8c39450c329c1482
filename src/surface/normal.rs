//! The normal that the relief is shaded with.

use glam::{DVec2, DVec3, Vec2};

use super::fade::{Fade, Fading, fades, fades_at};
use crate::field::Grain;
use crate::scene::{Chart, Facet, FacetId, Material, Scene};

/// The unit normal of a facet's relief at a point, given relative to the chart's origin.
///
/// It tilts the interpolated direction, as a normal map would, so it is smooth from facet to facet. It rests on no
/// sample farther than one from the corners of the point's cell.
pub(crate) fn normal(scene: &Scene, id: FacetId, grid: DVec2) -> DVec3 {
    let facet: &Facet = scene.facet(id);
    tilted(&facet.chart, fades(scene, id), grid, facet.cells.map(|_| (scene.material_of(facet), Grain::EXACT)))
}

/// Without `relief`, it is the plain surface's.
pub(super) fn tilted(chart: &Chart, fades: &[Fade], grid: DVec2, relief: Option<(&Material, &Grain)>) -> DVec3 {
    let slope: Option<Vec2> = relief.and_then(|relief| slope(relief, fades, chart.origin, grid + chart.origin));
    let up: DVec3 = chart.direction.at(grid).normalize_or(DVec3::Y);
    (up - chart.uphill(up, slope.unwrap_or_default().as_dvec2())).normalize_or(up)
}

/// The change of offset a cell, fades included. They count from `origin`.
fn slope((material, grain): (&Material, &Grain), fades: &[Fade], origin: DVec2, grid: DVec2) -> Option<Vec2> {
    let (change, value) = material.field()?.shading(grid, grain);
    let slope: Vec2 = change * material.units.scale as f32;
    let fading: Fading<f32> = Fading::new(fades_at(fades, grid - origin), [0.0; 2]);
    if fading.share == 1.0 {
        return Some(slope);
    }
    let rise: f64 = material.offset(value());
    Some(fading.slope(slope.into(), rise as f32).into())
}
