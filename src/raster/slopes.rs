//! Sampling a height map's slopes.

use fearless_simd::prelude::*;
use glam::DVec2;

use super::heights::slopes_at;
use super::lanes::{Floats, HalfFloats, HalfInts, bilinear, floats, to_ints};
use super::maps::Maps;
use super::sampler::{RUN, Sampler, Spots, Taps, Texels};
use crate::field::{Placed, Ruler};
use crate::height::{Heights, Wrap};

/// A height map as it is mapped onto one surface.
#[derive(Clone)]
pub(super) struct Relief<'a> {
    pub heights: Heights<'a>,
    pub sampler: Sampler<'a>,
    /// Whether part of the surface may lie in a mirrored copy of the map, or past a clamped border.
    pub folded: bool,
}

impl<'a> Relief<'a> {
    /// Grid coordinates are relative to `origin`.
    pub fn new(Placed { heights, ruler }: Placed<'a>, maps: &'a Maps, origin: DVec2, cell_area: f64) -> Option<Self> {
        let coordinates: Ruler = ruler.texture_coordinates(origin, heights.size.as_dvec2());
        let sampler: Sampler<'a> = Sampler::new(&maps.slopes(heights)?.chain, coordinates.into(), cell_area);
        Some(Self { heights, sampler, folded: heights.wrap != [Wrap::Repeat; 2] })
    }

    /// The change of value per cell of the map.
    #[cfg_attr(optimized, inline(always))]
    pub fn slopes<S: Simd>(&self, spots: Spots<'_, S>, taps: &mut Taps<'a, S>, out: &mut [[Floats<S>; 2]; RUN]) {
        self.sampler.sample(&Slopes(self.heights), spots, taps, out);
        if self.folded {
            for (&grid, [x, y]) in spots.grids.iter().zip(out.iter_mut()) {
                let ([u, v], wrap) = (self.sampler.placing.unwrapped(grid), self.heights.wrap);
                (*x, *y) = (unfold(*x, u, wrap[0]), unfold(*y, v, wrap[1]));
            }
        }
    }
}

/// The change of value per cell along a row and along a column, before [`unfold`].
struct Slopes<'a>(Heights<'a>);

impl Texels<2> for Slopes<'_> {
    #[inline(always)]
    fn blend<S: Simd>([a, b, c, d]: [HalfInts<S>; 4], [across, down]: [HalfFloats<S>; 2]) -> [HalfFloats<S>; 2] {
        let x: [HalfFloats<S>; 4] =
            [(a << 16).bitcast(), (b << 16).bitcast(), (c << 16).bitcast(), (d << 16).bitcast()];
        let y: [HalfFloats<S>; 4] =
            [(a & !0xffff).bitcast(), (b & !0xffff).bitcast(), (c & !0xffff).bitcast(), (d & !0xffff).bitcast()];
        [bilinear(x, across, down), bilinear(y, across, down)]
    }

    #[inline(always)]
    fn unkept<S: Simd>(&self, level: u32, at: [Floats<S>; 2]) -> [Floats<S>; 2] {
        slopes_at(at[0].token(), self.0, at, 1 << level)
    }
}

/// A map is level past a clamped border, and slopes the other way in a mirrored copy.
#[inline(always)]
fn unfold<S: Simd>(slope: Floats<S>, coordinate: Floats<S>, wrap: Wrap) -> Floats<S> {
    match wrap {
        Wrap::Repeat => slope,
        Wrap::Clamp => (coordinate - 0.5).abs().simd_le(0.5).select(slope, floats(slope.token(), 0.0)),
        Wrap::Mirror => (to_ints(coordinate.floor()) & 1).simd_eq(0).select(slope, -slope),
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::height::HeightMap;
    use crate::raster::sampler::{RUN, Spots};
    use crate::shading::SlopeMap;
    use crate::simd::dispatch;

    fn noise(random: &mut fastrand::Rng, width: u32, height: u32) -> HeightMap {
        HeightMap::from_fn(width, height, |_, _| if random.u8(..) < 8 { f32::NAN } else { random.f32() }).unwrap()
    }

    fn built(heights: Heights<'_>, first: u32) -> SlopeMap {
        let mut slopes = SlopeMap::blank(heights, u64::from(heights.size.element_product()) >> (2 * first));
        slopes.refresh(heights);
        slopes
    }

    #[test]
    fn kept_and_worked_out_slopes_equal_the_height_maps_gradient() {
        let mut random = fastrand::Rng::with_seed(1);
        let map = noise(&mut random, 70, 9);
        for (wrap, first) in
            [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror].into_iter().flat_map(|wrap| [(wrap, 0), (wrap, 1)])
        {
            let heights = Heights::new(&map, [wrap; 2]);
            let (slopes, size) = (built(heights, first), DVec2::new(70.0, 9.0));
            for _ in 0..2000 {
                // Within half a cell of a clamped or mirrored border, the picture has a crease and the gradient a ramp.
                let inner =
                    DVec2::new(random.f64(), random.f64()) * if wrap == Wrap::Repeat { size } else { size - 1.0 };
                let point = inner + size * if wrap == Wrap::Clamp { 0.0 } else { f64::from(random.i8(-2..3)) };
                let coordinates = Ruler::IDENTITY.texture_coordinates(DVec2::ZERO, heights.size.as_dvec2());
                let sampler = Sampler::new(&slopes.chain, coordinates.into(), 1.0);
                let sampled = dispatch!(Level::new(), simd => {
                    let grid = point.as_vec2().to_array().map(|coordinate| floats(simd, coordinate));
                    let (spots, mut out) = (Spots { grids: &[grid], areas: floats(simd, 1.0) }, [grid; RUN]);
                    sampler.sample(&Slopes(heights), spots, &mut [[None; RUN]; 2], &mut out);
                    [0, 1].map(|axis| unfold(out[0][axis], sampler.placing.unwrapped(grid)[axis], wrap)[0])
                });
                assert!(heights.gradient(point).abs_diff_eq(sampled.into(), 5e-3), "{wrap:?} {first} {point}");
            }
        }
    }

    #[test]
    fn an_edit_rebuilds_only_what_it_touches_and_equals_a_cold_build() {
        let mut random = fastrand::Rng::with_seed(2);
        for (wrap, first) in [(Wrap::Repeat, 0), (Wrap::Clamp, 0), (Wrap::Repeat, 2), (Wrap::Mirror, 1)] {
            let mut map = noise(&mut random, 811, 530);
            let mut slopes = built(Heights::new(&map, [wrap; 2]), first);
            for corner in [[0, 0], [807, 526], [254, 255], [100, 300]] {
                map.write(corner, 4, &[0.0; 16].map(|_| random.f32())).unwrap();
                let heights = Heights::new(&map, [wrap; 2]);
                assert!((1..=6).contains(&slopes.refresh(heights).len()));
                let cold = built(heights, first);
                assert!(slopes.chain.levels.iter().zip(&cold.chain.levels).all(|(a, b)| a.texels == b.texels));
            }
        }
    }
}
