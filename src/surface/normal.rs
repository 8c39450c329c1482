//! The normal that the relief is shaded with.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use super::fade::{Fading, fades, fades_at};
use super::trims::Fade;
use crate::field::Grain;
use crate::scene::{Chart, Facet, FacetId, Imprint, Look, Material, Near, Scene, rects_meet};

/// The unit normal of a facet's relief at a point, given relative to the chart's origin.
///
/// It tilts the interpolated direction, as a normal map would, so it is smooth from facet to facet. It depends only on
/// samples within one sample of the corners of the point's cell.
pub(crate) fn normal(scene: &Scene, id: FacetId, grid: DVec2) -> DVec3 {
    let facet: &Facet = scene.facet(id);
    let relief = facet.has_own_relief().then(|| (scene.material_of(facet), Grain::EXACT));
    let imprints: Near<'_> = facet.imprints.as_ref().map(|imprints| imprints.deep([grid; 2])).unwrap_or_default();
    tilted(&facet.chart, fades(scene, id), grid, relief, imprints.into_iter())
}

/// Without `relief` and `imprints`, the result is the plain surface's normal.
pub(super) fn tilted<'a>(
    chart: &Chart,
    fades: &[Fade],
    grid: DVec2,
    relief: Option<(&Material, &Grain)>,
    imprints: impl Iterator<Item = &'a Arc<Imprint>>,
) -> DVec3 {
    let mut imprints = imprints.filter(|imprint| rects_meet(imprint.rect, [grid; 2])).peekable();
    let own = relief.and_then(|relief| look(relief, fades, chart.origin, grid, imprints.peek().is_some()));
    let Look { slope, .. } = imprints.fold(own.unwrap_or_default(), |look, imprint| imprint.shaded(grid, 0.0, look));
    let up: DVec3 = chart.direction.at(grid).normalize_or(DVec3::Y);
    (up - chart.uphill(up, slope)).normalize_or(up)
}

/// A material's relief with its fades. Few points need the offset, so it is 0 unless it is `needed`.
fn look(
    (material, grain): (&Material, &Grain),
    fades: &[Fade],
    origin: DVec2,
    grid: DVec2,
    needed: bool,
) -> Option<Look> {
    let (change, value) = material.field()?.shading(grid + origin, grain);
    let slope: Vec2 = change * material.units.scale as f32;
    let fading: Fading<f32> = Fading::new(fades_at(fades, grid), [0.0; 2]);
    if fading.share == 1.0 && !needed {
        return Some(Look { offset: 0.0, slope: slope.as_dvec2() });
    }
    let rise: f64 = material.offset(value());
    let offset: f64 = if rise.is_nan() { 0.0 } else { rise * f64::from(fading.share) };
    Some(Look { offset, slope: Vec2::from(fading.slope(slope.into(), rise as f32)).as_dvec2() })
}
