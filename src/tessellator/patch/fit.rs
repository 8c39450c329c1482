//! How a facet modifies the patch over one window: cuts, pins, trims and bend.

use glam::{DVec2, DVec3, I64Vec2, Vec2Swizzles};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use crate::scene::{Chart, Facet, GRID_UNIT, Linear};
use crate::surface::{Trims, steady};

/// One edge of the footprint.
#[derive(Clone, Copy)]
pub(crate) struct EdgeCut {
    pub edge: u8,
    /// The signed distance from the edge in cells, positive inside.
    pub depth: Linear<f64>,
    /// Vertices this near the edge count as on it.
    pub epsilon: f64,
}

/// Fits a patch to its facet. Only features that reach the window are listed, so the fit of most patches is empty.
/// Coordinates are relative to the window's first sample.
#[derive(Clone, Default)]
pub(crate) struct Fit {
    pub cuts: SmallVec<[EdgeCut; 4]>,
    /// A *pin* is a point on a cut that needs a vertex, because a neighbour's corner lies there. Each is an edge and a
    /// distance [along](EdgeCut::along) it. They are sorted.
    pub pins: SmallVec<[(u8, f64); 2]>,
    pub trims: Trims,
    /// The squared change of direction for a step (u, v) is at most `x u² + y u v + z v²`.
    pub bend: Option<DVec3>,
    /// The material's midlevel and height scale if the trims need them, and 0 otherwise.
    pub midlevel: f64,
    pub scale: f64,
    /// The fades scale the relief by at most `2^(−damping / 2)`, so the mesher's tolerance can be divided by that
    /// factor.
    pub damping: u8,
}

impl EdgeCut {
    pub fn new(facet: &Facet, edge: usize, first: I64Vec2) -> Self {
        let [from, to] = facet.edge(edge).map(|corner| corner.grid);
        // In integer units the constant term is exact, so it is the same in every repeat.
        let units = |value: f64| i128::from((value / GRID_UNIT) as i64);
        let (along, start) = (to - from, first.as_dvec2() - from);
        let cross: i128 = units(along.x) * units(start.y) - units(along.y) * units(start.x);
        let scale: f64 = if facet.flipped { 1.0 } else { -1.0 } / along.length();
        let inward: DVec2 = along.perp() * scale + 0.0;
        // The band that counts as on the edge must be short where the edge crosses a window's side at a slant.
        let epsilon: f64 = (1e-3 * inward.abs().min_element().min(facet.thinness)).clamp(1e-10, 1e-4);
        let base: f64 = cross as f64 * (GRID_UNIT * GRID_UNIT) * scale + 0.0;
        Self { edge: edge as u8, depth: Linear { base, du: inward.x, dv: inward.y }, epsilon }
    }

    /// How far along the edge a point is, in cells.
    pub fn along(&self, point: DVec2) -> f64 {
        DVec2::new(self.depth.du, self.depth.dv).perp_dot(point)
    }
}

impl Fit {
    /// The share of the tolerance reserved for fading. Bending gets the same share.
    pub const PRODUCT_SHARE: f64 = 0.2;

    /// The [bend](Self::bend) of a chart.
    pub fn bend_of(chart: &Chart) -> Option<DVec3> {
        let Linear { du, dv, .. } = chart.direction;
        let trace: f64 = du.length_squared() + dv.length_squared();
        let form: DVec3 = DVec3::new(du.length_squared(), 2.0 * du.dot(dv), dv.length_squared());
        // The added slack exceeds the rounding error.
        chart
            .is_curved()
            .then(|| (form + DVec3::new(trace, 0.0, trace) / 1024.0).map(|value| steady(value, trace * 16.0)))
    }

    /// The most that the direction changes over a step.
    pub fn turn(&self, step: DVec2) -> f64 {
        self.bend.map_or(0.0, |form| form.dot(step.xxy() * step.xyy()).max(0.0).sqrt())
    }

    /// The [damping](Self::damping) of a facet.
    pub fn damping_of(facet: &Facet) -> u8 {
        // The factor covers the rounding of the share.
        (-2.0 * (facet.peak * 1.001).log2()).clamp(0.0, 40.0) as u8
    }

    /// The largest factor by which the fades scale the mesher's error.
    pub fn gain(&self) -> f64 {
        0.5_f64.powi(i32::from(self.damping / 2))
            * if self.damping % 2 == 1 { std::f64::consts::FRAC_1_SQRT_2 } else { 1.0 }
    }

    /// The share of the tolerance that is left for the mesher after fading and bending.
    pub fn mesher_share(&self) -> f64 {
        1.0 - Self::PRODUCT_SHARE * f64::from(u8::from(self.bend.is_some()) + u8::from(!self.trims.fades.is_empty()))
    }

    /// Replaces a point's map value by its offset, which is the form that the trims use.
    #[inline]
    pub(super) fn to_offset(&self, at: DVec3) -> DVec3 {
        at.with_z((at.z - self.midlevel) * self.scale)
    }

    /// A hash of all fields.
    pub fn key(&self) -> u128 {
        let mut numbers: SmallVec<[f64; 128]> = SmallVec::new();
        let mut add = |more: &[f64]| numbers.extend_from_slice(more);
        add(&[self.cuts.len() as f64, self.pins.len() as f64, self.midlevel, self.scale, self.damping.into()]);
        for EdgeCut { edge, depth, epsilon } in &self.cuts {
            add(&[f64::from(*edge), depth.base, depth.du, depth.dv, *epsilon]);
        }
        self.pins.iter().for_each(|&(edge, along)| add(&[edge.into(), along]));
        self.trims.numbers(&mut add);
        self.bend.iter().for_each(|bend| add(&bend.to_array()));
        xxh3_128(bytemuck::cast_slice(&numbers))
    }
}
