//! Carries a mesh's attributes to the vertices of its relief.
//!
//! A *chart* is a connected set of triangles on which every attribute is one affine function. Each polygon passes its
//! chart coordinates to basrelief as the colour map's coordinates, and the chart's label as lightmap coordinates. Both
//! are returned with every vertex and every hit. They are continuous across a chart, so basrelief can merge its
//! polygons.

use bevy::math::{DMat2, DVec2, DVec3};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

/// A label is a column and a row, with this many columns, so that rounding cannot turn it into another label.
const LABEL_ROW: u32 = 4096;
/// How far each attribute may be from its chart's function: a fraction of a texel, and less than shading can show.
const SLACK: Corner = [Vec4::splat(2e-5), Vec4::splat(1e-3), Vec4::splat(1e-3)];

/// Both sets of texture coordinates, the tangent and the colour.
pub(super) type Corner = [Vec4; 3];

/// An attribute at the chart's origin, and its change along each of the chart's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Affine([Vec4; 3]);

impl Affine {
    #[inline]
    pub fn at(&self, [s, t]: [f32; 2]) -> Vec4 {
        self.0[0] + self.0[1] * s + self.0[2] * t
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Chart {
    /// The first set, and then the second.
    pub uvs: Affine,
    pub tangent: Affine,
    pub color: Affine,
}

/// A triangle's chart label, and its corners' chart coordinates.
#[derive(Clone, Copy)]
pub(super) struct Charted {
    pub label: [f64; 2],
    pub places: [DVec2; 3],
}

#[inline]
pub(crate) fn label_index([column, row]: [f32; 2]) -> usize {
    (column + 0.5) as usize + (row + 0.5) as usize * LABEL_ROW as usize
}

impl Chart {
    fn through([a, b, c]: [Corner; 3]) -> Self {
        let [uvs, tangent, color] = [0, 1, 2].map(|it| Affine([a[it], b[it] - a[it], c[it] - a[it]]));
        Self { uvs, tangent, color }
    }

    fn holds(&self, place: DVec2, corner: &Corner) -> bool {
        let misses = [self.uvs, self.tangent, self.color].into_iter().zip(corner).zip(SLACK);
        { misses }.all(|((map, &own), slack)| (map.at(place.as_vec2().into()) - own).abs().cmple(slack).all())
    }
}

/// Groups triangles into charts. Returns the charts, and each triangle's position in its chart.
pub(super) fn charts(triangles: &[[u32; 3]], positions: &[Vec3], corners: &[Corner]) -> (Vec<Chart>, Vec<Charted>) {
    let points = |triangle: usize| triangles[triangle].map(|vertex| positions[vertex as usize].as_dvec3());
    let key = |vertex: u32| (positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
    let edges = |triangle: usize| {
        let [a, b, c] = triangles[triangle].map(key);
        [[a, b], [b, c], [c, a]]
    };
    let by_edge: HashMap<[[u32; 3]; 2], usize> =
        (0..triangles.len()).flat_map(|triangle| edges(triangle).map(|edge| (edge, triangle))).collect();
    // Seed with the largest triangles, which give the most precise charts.
    let mut seeds: Vec<usize> = (0..triangles.len()).collect();
    seeds.sort_by_cached_key(|&triangle| {
        let [a, b, c] = points(triangle);
        std::cmp::Reverse((b - a).cross(c - a).length_squared().to_bits())
    });

    let (mut charts, mut placed) = (Vec::<Chart>::new(), vec![None::<Charted>; triangles.len()]);
    for seed in seeds {
        if placed[seed].is_some() {
            continue;
        }
        let chart: Chart = Chart::through(triangles[seed].map(|vertex| corners[vertex as usize]));
        let label: [f64; 2] = [charts.len() as u32 % LABEL_ROW, charts.len() as u32 / LABEL_ROW].map(f64::from);
        let [origin, along, across] = points(seed);
        let dots = |step: DVec3| DVec2::new(step.dot(along - origin), step.dot(across - origin));
        let solve: DMat2 = DMat2::from_cols(dots(along - origin), dots(across - origin));
        let solve: Option<DMat2> = (solve.determinant() > 0.0).then(|| solve.inverse());
        placed[seed] = Some(Charted { label, places: [DVec2::ZERO, DVec2::X, DVec2::Y] });
        let mut open: Vec<usize> = vec![seed];
        while let Some((triangle, solve)) = open.pop().zip(solve) {
            for &next in edges(triangle).iter().filter_map(|&[from, to]| by_edge.get(&[to, from])) {
                let places: [DVec2; 3] = points(next).map(|point| solve * dots(point - origin));
                let fits = |(&place, vertex): (&DVec2, u32)| {
                    place.abs().max_element() < f64::from(LABEL_ROW) && chart.holds(place, &corners[vertex as usize])
                };
                if placed[next].is_none() && places.iter().zip(triangles[next]).all(fits) {
                    placed[next] = Some(Charted { label, places });
                    open.push(next);
                }
            }
        }
        charts.push(chart);
    }
    (charts, placed.into_iter().flatten().collect())
}
