//! Everything that a patch depends on. Its digest is the cache key.

use glam::{DVec2, DVec3, I64Vec2};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use crate::height::{CellRect, Extent, Wrap};
use crate::mesher::Effort;
use crate::scene::{Facet, GRID_UNIT, Linear, Material, Mitre, Neighbourhood};

pub(crate) type Digest = u128;

/// It holds nothing about the polygon's position or the camera, so equal walls have equal recipes.
#[derive(Clone)]
pub(crate) struct Recipe {
    /// Moved into the first repeat. Everything else is relative to its first sample.
    pub window: CellRect,
    pub relief: Relief,
    /// In map values.
    pub tolerance: f32,
    pub trims: Trims,
}

#[derive(Clone, Copy)]
pub(crate) enum Relief {
    /// One level stands for all the samples, which are at most `error` from it.
    Flat { value: f32, error: f32 },
    /// Equal keys over one window mean equal samples.
    Meshed { key: u64, wrap: [Wrap; 2], effort: Effort, shared_borders: bool },
}

/// One edge of the footprint.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub edge: u8,
    /// Cells inside the edge.
    pub depth: Linear<f64>,
    /// Vertices this near the edge count as on it.
    pub epsilon: f64,
}

/// What the polygon does to the patch. Only what reaches the window is listed, so most patches have none of it.
#[derive(Clone, Default)]
pub(crate) struct Trims {
    pub cuts: SmallVec<[Cut; 4]>,
    /// With offsets in map values from the midlevel.
    pub mitres: SmallVec<[Mitre; 4]>,
    pub fades: SmallVec<[Linear<f64>; 4]>,
    /// The squared change of direction for a step (u, v) is at most `x u² + y u v + z v²`.
    pub bend: Option<DVec3>,
    pub midlevel: f64,
}

impl Cut {
    pub fn new(facet: &Facet, edge: usize, first: I64Vec2) -> Self {
        let [from, to] = facet.edge(edge).map(|corner| corner.grid);
        // In whole units the constant term is exact, so it is the same in every repeat.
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
}

/// Rounds to about six digits of `scale`, so that a turned copy of a polygon gets the same numbers.
fn steady(value: f64, scale: f64) -> f64 {
    let unit: f64 = f64::from_bits((scale.abs() * 1.3).max(1e-200).to_bits() & (0x7ff << 52)) / f64::from(1 << 22);
    (value / unit).round() * unit + 0.0
}

fn steady_line(line: Linear<f64>) -> Linear<f64> {
    let scale: f64 = line.du.hypot(line.dv);
    Linear { base: steady(line.base, scale), du: steady(line.du, scale / 64.0), dv: steady(line.dv, scale / 64.0) }
}

impl Trims {
    /// Adds the mitres, fades and bend that reach a window. `first` is its first sample and `outline` its part of the
    /// footprint, both relative to the chart's origin; `offsets` bound its relief.
    pub fn add_neighbours(
        &mut self,
        facet: &Facet,
        material: &Material,
        near: &Neighbourhood,
        first: DVec2,
        outline: &[DVec2],
        offsets: [f64; 2],
    ) {
        let least = |line: &Linear<f64>| outline.iter().map(|&point| line.at(point)).fold(f64::INFINITY, f64::min);
        self.fades
            .extend(near.fades.iter().filter(|fade| least(fade) < 1.0).map(|fade| steady_line(fade.rebased(first))));
        for mitre in &near.mitres {
            if least(&mitre.distance) + (mitre.slope * offsets[0]).min(mitre.slope * offsets[1]) < 0.0 {
                let slope: f64 = mitre.slope * material.height_scale;
                self.mitres.push(Mitre {
                    distance: steady_line(mitre.distance.rebased(first)),
                    slope: steady(slope, slope),
                    inward: mitre.inward.map(|value| steady(value, mitre.inward.length())),
                });
            }
        }
        if !self.mitres.is_empty() || !self.fades.is_empty() {
            self.midlevel = material.midlevel;
        }
        if facet.chart.is_curved() {
            let (du, dv) = (facet.chart.direction.du, facet.chart.direction.dv);
            let trace: f64 = du.length_squared() + dv.length_squared();
            let form: DVec3 = DVec3::new(du.length_squared(), 2.0 * du.dot(dv), dv.length_squared());
            // The added slack outweighs the rounding.
            self.bend =
                Some((form + DVec3::new(trace, 0.0, trace) / 1024.0).map(|value| steady(value, trace * 1024.0)));
        }
    }

    /// The share of the tolerance that is left for the mesher after fading and bending.
    pub fn mesher_share(&self) -> f64 {
        1.0 - Self::PRODUCT_SHARE
            * (f64::from(u8::from(self.bend.is_some())) + f64::from(u8::from(!self.fades.is_empty())))
    }

    /// The share that fading takes, and that bending takes.
    pub const PRODUCT_SHARE: f64 = 0.2;
}

impl Relief {
    pub fn flat(samples: Extent) -> Self {
        Self::Flat { value: samples.low.midpoint(samples.high), error: Self::flat_error(samples) }
    }

    pub fn flat_error(samples: Extent) -> f32 {
        let value: f32 = samples.low.midpoint(samples.high);
        (samples.high - value).max(value - samples.low)
    }
}

impl Recipe {
    /// A frame's tolerances come in steps of √2, so that a moving camera keeps finding its patches.
    pub fn step(step: i32) -> f32 {
        // Just under √2, so that no step is above the power that it stands for.
        (f64::from(step >> 1).exp2() * if step & 1 == 1 { std::f64::consts::SQRT_2 - 1e-6 } else { 1.0 }) as f32
    }

    /// The digest that it would have with this tolerance.
    pub fn digest_at(&self, tolerance: f32) -> Digest {
        let mut words: SmallVec<[u64; 64]> = SmallVec::new();
        let (first, cells) = (self.window.first, self.window.cells());
        words.extend([cells.x, cells.y].map(|count| count as u64));
        let trims: &Trims = &self.trims;
        match self.relief {
            Relief::Flat { value, error } => {
                // The tolerance matters to a level patch only where a fade tilts it.
                let tolerance: f32 = if trims.fades.is_empty() { 0.0 } else { tolerance };
                words.extend([0, value.to_bits(), error.to_bits(), tolerance.to_bits()].map(u64::from));
            }
            Relief::Meshed { key, wrap, effort, shared_borders } => {
                let modes: [u8; 4] = [wrap[0] as u8, wrap[1] as u8, effort as u8, shared_borders.into()];
                words.extend([
                    key,
                    first.x as u64,
                    first.y as u64,
                    u32::from_le_bytes(modes).into(),
                    tolerance.to_bits().into(),
                ]);
            }
        }
        let mut add = |values: &[f64]| words.extend(values.iter().map(|value| value.to_bits()));
        add(&[trims.cuts.len() as f64, trims.mitres.len() as f64, trims.fades.len() as f64, trims.midlevel]);
        trims.cuts.iter().for_each(|Cut { edge, depth, epsilon }| {
            add(&[f64::from(*edge), depth.base, depth.du, depth.dv, *epsilon])
        });
        trims
            .mitres
            .iter()
            .for_each(|Mitre { distance: d, slope, inward }| add(&[d.base, d.du, d.dv, *slope, inward.x, inward.y]));
        trims.fades.iter().for_each(|fade| add(&[fade.base, fade.du, fade.dv]));
        trims.bend.iter().for_each(|bend| add(&bend.to_array()));
        xxh3_128(bytemuck::cast_slice(&words))
    }
}
