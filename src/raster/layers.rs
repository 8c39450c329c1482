//! Shading a composite: the base's slopes and colour, blended with each layer's by its share.

use fearless_simd::prelude::*;
use glam::{DVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::heights::{Magnified, slopes_at};
use super::lanes::{Floats, floats};
use super::maps::Maps;
use super::sampler::{Colors, Placing, RUN, Sampler, Spots, Taps};
use super::slopes::Relief;
use crate::field::{Base, Composite, Grain, Layer, Mapped, Mix, Placed, Ruler, Term};
use crate::height::{Lanes, Mip};
use crate::shading::encode_srgb;

type Run<S, const N: usize> = [[Floats<S>; N]; RUN];

/// A composite as it is mapped onto one surface.
#[derive(Clone)]
pub(super) struct Layered<'a> {
    composite: &'a Composite,
    origin: DVec2,
    /// In square world units.
    cell_area: f32,
    /// `None` under a level patch of a height source, which is at `level`.
    base: Option<Placed<'a>>,
    level: f32,
    /// The slopes of the base, if it is a map. A height source's slopes are computed from the patch's own samples.
    base_slopes: Option<Relief<'a>>,
    layers: Vec<LayerMaps<'a>>,
}

#[derive(Clone)]
struct LayerMaps<'a> {
    term: &'a Term,
    slopes: Option<Relief<'a>>,
    colors: Option<Sampler<'a>>,
    /// Encoded as the picture is; `None` if the layer shows the material's colour.
    tint: Option<Vec3>,
}

/// The layers' weights, which [`Layered::slopes`] computes for the later stages of a run's shading.
pub(super) struct Shares<S: Simd> {
    /// For each block in turn, one entry per layer.
    mixes: Vec<Mix<Floats<S>>>,
    /// One bit for each layer that has a non-zero weight at some sample.
    present: u32,
    /// Each block's offsets. They are valid only if `has_offsets` was set.
    pub offsets: Vec<Floats<S>>,
}

impl<S: Simd> Shares<S> {
    pub fn new() -> Self {
        Self { mixes: Vec::new(), present: 0, offsets: Vec::new() }
    }
}

/// A map that is read without a mip chain.
struct Direct<'a>(Magnified<'a>, Placing);

impl Direct<'_> {
    #[inline(always)]
    fn values<S: Simd>(&self, grid: [Floats<S>; 2]) -> Floats<S> {
        self.0.values(self.1.wrapped(grid))
    }
}

impl<'a> Layered<'a> {
    /// Grid coordinates are relative to `origin`. `level` is the offset of a patch that is level.
    pub fn new(
        (composite, layers): (&'a Composite, &'a [Layer]),
        (grain, level): (&'a Grain, f64),
        maps: &'a Maps,
        origin: DVec2,
        cell_area: f64,
    ) -> Self {
        let layer = |(term, layer): (&'a Term, &'a Layer)| {
            let Placed { heights, ruler } = term.heights.placed();
            let coordinates: Ruler = ruler.texture_coordinates(origin, heights.size.as_dvec2());
            LayerMaps {
                term,
                slopes: Relief::new(term.heights.placed(), maps, origin, cell_area),
                colors: maps.layer_colors(layer).map(|chain| Sampler::new(chain, coordinates.into(), cell_area)),
                tint: layer.shown_tint().map(|tint| tint.map(encode_srgb)),
            }
        };
        let is_map: bool = matches!(composite.base, Base::Map(_));
        Self {
            composite,
            origin,
            cell_area: cell_area as f32,
            base: composite.base_of(grain),
            level: level as f32,
            base_slopes: is_map.then(|| Relief::new(composite.base.placed(), maps, origin, cell_area)).flatten(),
            layers: composite.terms.iter().zip(layers).map(layer).collect(),
        }
    }

    fn direct(&self, Placed { heights, ruler }: Placed<'a>) -> Direct<'a> {
        Direct(
            Magnified::new(heights),
            Placing::new(ruler.texture_coordinates(self.origin, heights.size.as_dvec2()).into(), heights.wrap),
        )
    }

    /// Computes the change of offset per grid cell. With `has_offsets`, also computes the offsets.
    #[inline(never)]
    pub fn slopes<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        taps: &mut Taps<'a, S>,
        (shares, has_offsets): (&mut Shares<S>, bool),
        out: &mut Run<S, 2>,
    ) {
        let simd: S = spots.areas.token();
        simd.vectorize(
            #[inline(always)]
            || {
                self.base_slopes(spots, taps, out);
                self.share(spots, out, has_offsets, shares);
                let mut own: Run<S, 2> = [[floats(simd, 0.0); 2]; RUN];
                for (index, layer) in self.layers.iter().enumerate() {
                    let Some(slopes) = layer.slopes.as_ref().filter(|_| shares.present >> index & 1 != 0) else {
                        continue;
                    };
                    slopes.slopes(spots, taps, &mut own);
                    let scale: Vec2 = layer.term.heights.ruler.step.as_vec2() * layer.term.depth;
                    for (([x, y], own), mixes) in out.iter_mut().zip(&own).zip(shares.mixes.chunks(self.layers.len())) {
                        (*x, *y) =
                            (*x + own[0] * mixes[index].weight * scale.x, *y + own[1] * mixes[index].weight * scale.y);
                    }
                }
            },
        );
    }

    #[cfg_attr(optimized, inline(always))]
    fn base_slopes<S: Simd>(&self, spots: Spots<'_, S>, taps: &mut Taps<'a, S>, out: &mut Run<S, 2>) {
        let simd: S = spots.areas.token();
        let Some(base) = self.base else { return out.fill([floats(simd, 0.0); 2]) };
        if let Some(slopes) = &self.base_slopes {
            slopes.slopes(spots, taps, out);
        } else {
            let Direct(_, placing) = self.direct(base);
            for (&grid, slope) in spots.grids.iter().zip(out.iter_mut()) {
                *slope = slopes_at(simd, base.heights, placing.wrapped(grid), 1);
            }
        }
        let scale: Vec2 = (base.ruler.step * self.composite.scale).as_vec2();
        for [x, y] in &mut out[..spots.grids.len()] {
            (*x, *y) = (*x * scale.x, *y * scale.y);
        }
    }

    /// Fills `shares`, given the base's slopes.
    #[cfg_attr(optimized, inline(always))]
    fn share<S: Simd>(&self, spots: Spots<'_, S>, slopes: &Run<S, 2>, has_offsets: bool, shares: &mut Shares<S>) {
        let (simd, composite, count) = (spots.areas.token(), self.composite, self.layers.len());
        let (none, all) = (floats(simd, 0.0), floats(simd, 1.0));
        let has_altitudes: bool = has_offsets || self.layers.iter().any(|layer| layer.term.altitudes.is_some());
        let base: Option<Direct<'a>> = self.base.filter(|_| has_altitudes).map(|base| self.direct(base));
        let (per_cell, zero) = (composite.cell.recip().as_vec2(), composite.offset(0.0) as f32);

        // For each layer, its weight map and its heights at the level of the last block.
        let (mut level, mut filtered) = (None, SmallVec::<[[Option<Direct<'a>>; 2]; 4]>::new());
        shares.present = 0;
        shares.mixes.clear();
        shares.offsets.clear();
        for (block, (&grid, [x, y])) in spots.grids.iter().zip(slopes).enumerate() {
            let mip: Mip = Mip((((spots.areas[block] / self.cell_area) as u64).max(1).ilog2() / 2) as u8);
            if level.replace(mip) != Some(mip) {
                let has_heights: bool = has_offsets || composite.softness.is_some();
                let direct = |map: Option<&'a Mapped>| map.map(|map| self.direct(map.filtered(mip)));
                let maps = |&LayerMaps { term, .. }: &LayerMaps<'a>| {
                    [term.weights.as_ref(), has_heights.then_some(&term.heights)]
                };
                filtered = self.layers.iter().map(|layer| maps(layer).map(direct)).collect();
            }
            let altitude: Floats<S> = match &base {
                Some(base) => (base.values(grid) * composite.scale as f32 + zero).or(none),
                None => floats(simd, self.level),
            };
            let (x, y) = (*x * per_cell.x, *y * per_cell.y);
            let steepness: Floats<S> = (x * x + y * y).sqrt();
            for (LayerMaps { term, .. }, [weights, heights]) in self.layers.iter().zip(&filtered) {
                let mut weight: Floats<S> = term.weight(all, altitude, steepness);
                if let Some(weights) = weights.as_ref().filter(|_| weight.simd_gt(0.0).any_true()) {
                    weight *= weights.values(grid);
                }
                let value: Floats<S> = match heights {
                    Some(heights) if weight.simd_gt(0.0).any_true() => heights.values(grid),
                    _ => floats(simd, 0.5),
                };
                shares.mixes.push(term.mix(weight, value));
            }
            let (mixes, mut offset) = (&mut shares.mixes[block * count..], altitude);
            composite.share(mixes);
            for (index, mix) in mixes.iter().enumerate() {
                shares.present |= u32::from(mix.weight.simd_gt(0.0).any_true()) << index;
                offset += mix.weight * mix.height;
            }
            shares.offsets.push(offset);
        }
    }

    /// Blends the layers' colours into the material's. On entry the colours times `tint` are from 0 to 1; on return the
    /// colours themselves are.
    #[inline(never)]
    pub fn colors<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        taps: &mut Taps<'a, S>,
        (shares, tint): (&Shares<S>, Vec3),
        [out, own]: &mut [Run<S, 3>; 2],
    ) {
        let simd: S = spots.areas.token();
        simd.vectorize(
            #[inline(always)]
            || {
                // Colours are encoded as the square root of light, and are blended in linear light.
                let (none, all, count) = (floats(simd, 0.0), floats(simd, 1.0), self.layers.len());
                let mut totals: [Floats<S>; RUN] = [none; RUN];
                for (block, color) in out[..spots.grids.len()].iter_mut().enumerate() {
                    let mut colored: Floats<S> = none;
                    for (layer, mix) in self.layers.iter().zip(&shares.mixes[block * count..]) {
                        totals[block] += mix.weight;
                        colored += if layer.tint.is_some() { mix.weight } else { none };
                    }
                    totals[block] = all / totals[block].max(1.0);
                    for (channel, tint) in color.iter_mut().zip((tint * tint).to_array()) {
                        *channel = *channel * *channel * tint * (all - colored * totals[block]).max(0.0);
                    }
                }
                for (index, layer) in self.layers.iter().enumerate() {
                    let Some(mut tint) = layer.tint.filter(|_| shares.present >> index & 1 != 0) else { continue };
                    match layer.colors {
                        Some(colors) => {
                            colors.sample(&Colors, spots, taps, own);
                            tint /= Colors::FULL;
                        }
                        None => own.fill([all; 3]),
                    }
                    for (block, mixes) in shares.mixes.chunks(count).enumerate() {
                        for (channel, tint) in (tint * tint).to_array().into_iter().enumerate() {
                            let color: Floats<S> = own[block][channel];
                            out[block][channel] += color * color * tint * (mixes[index].weight * totals[block]);
                        }
                    }
                }
                for channel in out[..spots.grids.len()].as_flattened_mut() {
                    *channel = channel.sqrt();
                }
            },
        );
    }
}
