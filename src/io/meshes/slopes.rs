//! The slopes of a height map on the facets of one material, and the fewest normal textures that represent them.
//!
//! A facet's *metric* is the matrix from the map's gradient, in value per cell, to the slope along the facet's tangent
//! and bitangent. It depends on the size of the texels on the facet, and on its fades. If each texel lies on only one
//! facet, a single texture is *painted* with each texel's own metric. If the map repeats, the material is split into a
//! few *variants* instead, each with one metric.

use glam::{DAffine2, DMat2, DVec2, DVec3, I64Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::canvas::Canvas;
use crate::bake::Source;
use crate::field::Ruler;
use crate::geometry::for_each_point_near;
use crate::scene::{Linear, Material};

/// Each variant costs a draw call, so one is added only if it reduces the mean normal error by this many radians.
const WORTH_A_VARIANT: f64 = 0.005;
const MOST_VARIANTS: usize = 4;
/// The variants are chosen among this many of the commonest metrics.
const CANDIDATES: usize = 48;
/// Facets that cover the map more than this many times in total are not painted individually.
const MOST_PAINTED_REPEATS: f64 = 4.0;
/// Texels up to this far outside a facet are painted with its metric, for texture filtering.
const MARGIN: f64 = 2.0;

/// A facet with its mapping onto its material's height map.
pub(super) struct Sloped<'a> {
    pub source: &'a Source,
    /// From its chart to the map's grid.
    pub to_grid: DAffine2,
    /// The metric without any fade.
    whole: DMat2,
}

impl<'a> Sloped<'a> {
    pub fn new(source: &'a Source, material: &Material) -> Self {
        let to_grid: DAffine2 = material.grid_from_uv().unwrap_or_default() * height_uv(source);
        let up: DVec3 = source.up(source.middle());
        let tangent: Vec4 = source.chart.tangent(up).into();
        let axes: [DVec3; 2] =
            [tangent.truncate().as_dvec3(), up.cross(tangent.truncate().as_dvec3()) * f64::from(tangent.w)];
        let column = |step: DVec2| DVec2::from(axes.map(|axis| axis.dot(source.chart.uphill(up, step))));
        let whole: DMat2 = DMat2::from_cols(column(DVec2::X), column(DVec2::Y)) * to_grid.matrix2.transpose();
        let is_mapped: bool = whole.is_finite() && to_grid.matrix2.determinant().abs() > 1e-9;
        Self { source, to_grid, whole: if is_mapped { whole * material.height_scale } else { DMat2::ZERO } }
    }

    pub fn is_mapped(&self) -> bool {
        self.whole != DMat2::ZERO
    }

    /// The strongest fade at a point, if any fade reduces the relief there.
    pub fn fade(&self, grid: DVec2) -> Option<&Linear<f64>> {
        self.source.fades.iter().filter(|fade| fade.at(grid) < 1.0).min_by(|a, b| a.at(grid).total_cmp(&b.at(grid)))
    }

    fn share(&self, grid: DVec2) -> f64 {
        self.fade(grid).map_or(1.0, |fade| fade.at(grid).max(0.0))
    }

    fn metric(&self, grid: DVec2) -> DMat2 {
        self.whole * self.share(grid)
    }

    fn triangles(&self) -> impl Iterator<Item = [DVec2; 3]> + '_ {
        self.source.footprint.windows(2).skip(1).map(|pair| [self.source.footprint[0], pair[0], pair[1]])
    }

    /// Samples of the facet's metric, each weighted by the area that it represents.
    fn probes(&self) -> impl Iterator<Item = (DMat2, f64)> + '_ {
        let (Linear { du, dv, .. }, count) =
            (self.source.chart.position, if self.source.fades.is_empty() { 1 } else { 64 });
        self.triangles().flat_map(move |[a, b, c]| {
            let area: f64 = du.cross(dv).length() * (b - a).perp_dot(c - a).abs() / f64::from(count);
            (0..count).map(move |step| {
                // Evenly spread over the triangle, by the golden ratio.
                let (out, across) =
                    (((f64::from(step) + 0.5) / f64::from(count)).sqrt(), (f64::from(step) * 0.618_034 + 0.5).fract());
                (self.metric(a.lerp(b.lerp(c, across), out)), area)
            })
        })
    }
}

/// The facet that a texel is painted for.
#[derive(Clone, Copy)]
struct Claim {
    facet: u32,
    /// How far outside the facet the texel is.
    outside: f32,
    share: f32,
}

/// The variants of one material.
pub(super) struct Variants {
    /// The metric of each variant's texture. A variant with a zero metric needs no texture.
    pub metrics: Vec<DMat2>,
    /// If the first variant is painted facet by facet, the claim on each texel.
    claims: Option<Vec<Claim>>,
    /// The map's RMS gradient along each axis, in value per cell.
    usual: DVec2,
}

impl Variants {
    pub fn new(facets: &[Sloped<'_>], canvas: &Canvas<'_>) -> Self {
        let spots = (0..4096).map(|step| (DVec2::new(0.754_877_666, 0.569_840_291) * f64::from(step)).fract());
        let usual: DVec2 = (spots.map(|uv| canvas.gradient(uv).powf(2.0)).sum::<DVec2>() / 4096.0).powf(0.5);
        let mut variants: Self = Self { metrics: Vec::new(), claims: None, usual };
        let kinds: Vec<(DMat2, f64)> = variants.kinds(facets);
        let error: f64 = variants.choose(&kinds);
        if (variants.metrics.len() > 1 || error > WORTH_A_VARIANT)
            && let Some(claims) = variants.painted(facets, canvas, error.max(2.0 * WORTH_A_VARIANT))
        {
            let area = |facet: &Sloped<'_>| facet.probes().map(|(_, area)| area).sum::<f64>();
            let unmapped: f64 = facets.iter().filter(|facet| !facet.is_mapped()).map(area).sum();
            let flat: Option<DMat2> = (unmapped > 0.01 * facets.iter().map(area).sum::<f64>()).then_some(DMat2::ZERO);
            let first: Option<DMat2> = kinds.iter().map(|kind| kind.0).find(|&metric| metric != DMat2::ZERO);
            (variants.metrics, variants.claims) = (first.into_iter().chain(flat).collect(), Some(claims));
        }
        variants
    }

    pub fn is_painted(&self) -> bool {
        self.claims.is_some()
    }

    /// The metric of one texel of a variant's texture.
    pub fn of_texel(&self, variant: usize, texel: usize, facets: &[Sloped<'_>]) -> DMat2 {
        let own = |claim: &Claim| Some(facets.get(claim.facet as usize)?.whole * f64::from(claim.share));
        self.claims
            .as_ref()
            .filter(|_| variant == 0)
            .and_then(|claims| own(&claims[texel]))
            .unwrap_or(self.metrics[variant])
    }

    /// The variant for a point of a facet.
    pub fn at(&self, facet: &Sloped<'_>, grid: DVec2) -> usize {
        if self.metrics.len() < 2 || self.is_painted() {
            return if facet.is_mapped() { 0 } else { self.metrics.len().saturating_sub(1) };
        }
        let own: [DVec3; 2] = self.normals(facet.metric(grid));
        let distances = self.metrics.iter().map(|&metric| distance(self.normals(metric), own)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(variant, _)| variant)
    }

    /// The normals that a metric gives for the RMS gradient along each axis.
    fn normals(&self, metric: DMat2) -> [DVec3; 2] {
        [metric.x_axis * self.usual.x, metric.y_axis * self.usual.y]
            .map(|slope| slope.extend(1.0).normalize_or(DVec3::Z))
    }

    /// The visibly different metrics, commonest first, each with its fraction of the area.
    fn kinds(&self, facets: &[Sloped<'_>]) -> Vec<(DMat2, f64)> {
        // Each bin keeps the metric of its largest probe, so that a uniform mapping is matched exactly.
        let mut bins: FxHashMap<[I64Vec2; 2], (DMat2, f64, f64)> = FxHashMap::default();
        for (metric, area) in facets.iter().flat_map(Sloped::probes).filter(|(_, area)| *area > 0.0) {
            let key = self.normals(metric).map(|normal| (normal.truncate() * 64.0).round().as_i64vec2());
            let (own, largest, sum) = bins.entry(key).or_insert((metric, area, 0.0));
            (*own, *largest, *sum) = (if area > *largest { metric } else { *own }, largest.max(area), *sum + area);
        }
        let total: f64 = bins.values().map(|bin| bin.2).sum();
        let mut kinds: Vec<(DMat2, f64)> = bins.into_values().map(|(metric, _, sum)| (metric, sum / total)).collect();
        kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
        kinds
    }

    /// Greedily adds the variant that reduces the error most, while the gain is worth a variant. Returns the remaining
    /// mean error.
    fn choose(&mut self, kinds: &[(DMat2, f64)]) -> f64 {
        let normals: Vec<[DVec3; 2]> = kinds.iter().map(|kind| self.normals(kind.0)).collect();
        let (mut errors, mut left) = (vec![f64::MAX; kinds.len()], f64::MAX);
        while self.metrics.len() < MOST_VARIANTS {
            let with = |new: usize| -> Vec<f64> {
                normals.iter().zip(&errors).map(|(&own, &error)| distance(own, normals[new]).min(error)).collect()
            };
            let mean = |new: usize| with(new).iter().zip(kinds).map(|(error, kind)| error * kind.1).sum::<f64>();
            let best = (0..kinds.len().min(CANDIDATES)).map(|new| (new, mean(new))).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((new, error)) = best.filter(|best| left - best.1 > WORTH_A_VARIANT) else { break };
            (errors, left) = (with(new), error);
            self.metrics.push(kinds[new].0);
        }
        if self.metrics.is_empty() { 0.0 } else { left }
    }

    /// Assigns each texel to a facet. `None` if facets that share texels differ by more than `allowed` on average.
    fn painted(&self, facets: &[Sloped<'_>], canvas: &Canvas<'_>, allowed: f64) -> Option<Vec<Claim>> {
        let to_texels = |facet: &Sloped<'_>| {
            DAffine2::from(Ruler::of_texels(canvas.size.into(), false))
                * canvas.from_height_uv
                * height_uv(facet.source)
        };
        let mapped = || (0..).zip(facets).filter(|(_, facet)| facet.is_mapped());
        let covered = |(_, facet): (u32, &Sloped<'_>)| -> f64 {
            let area: f64 = facet.triangles().map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum();
            area * to_texels(facet).matrix2.determinant().abs()
        };
        let (count, covered) = (canvas.size.element_product() as usize, mapped().map(covered).sum::<f64>());
        if covered > MOST_PAINTED_REPEATS * count as f64 {
            return None;
        }
        let (mut claims, mut conflict) = (vec![Claim { facet: u32::MAX, outside: f32::MAX, share: 0.0 }; count], 0.0);
        for (number, facet) in mapped() {
            for corners @ [a, b, c] in facet.triangles() {
                let texels: [DVec2; 3] = corners.map(|corner| to_texels(facet).transform_point2(corner));
                for_each_point_near(texels, MARGIN, |texel, weights, outside| {
                    let [column, row] = [0, 1].map(|axis| canvas.wrap[axis].sample(texel[axis], canvas.size[axis]));
                    let (index, grid) =
                        ((row * canvas.size.x + column) as usize, a * weights.x + b * weights.y + c * weights.z);
                    let (known, outside) = (&mut claims[index], outside as f32);
                    if outside < 0.0 && known.outside < 0.0 {
                        let other: DMat2 = facets[known.facet as usize].whole * f64::from(known.share);
                        conflict += distance(self.normals(other), self.normals(facet.metric(grid)));
                    } else if outside < known.outside {
                        *known = Claim { facet: number, outside, share: facet.share(grid) as f32 };
                    }
                });
            }
        }
        (covered > 0.0 && conflict <= allowed * covered).then_some(claims)
    }
}

/// From a facet's chart to the height map's coordinates.
fn height_uv(source: &Source) -> DAffine2 {
    let Linear { base, du, dv } = source.chart.height_uv;
    DAffine2::from_cols(du, dv, base)
}

/// Approximately the mean angle between two pairs of normals.
fn distance(a: [DVec3; 2], b: [DVec3; 2]) -> f64 {
    a[0].distance(b[0]).midpoint(a[1].distance(b[1]))
}
