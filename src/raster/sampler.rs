//! Bilinear samples of a mip chain, for a run of blocks at a time.
//!
//! A *run* is up to sixteen blocks of one surface. Sampling one block is a long dependency chain that ends in likely
//! cache misses. Doing each step for the whole run in a short loop lets the processor overlap the blocks.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8};
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::detail::Detail;
use super::gather::{Places, Rows};
use super::lanes::{
    Floats, HalfFloats, HalfInts, Ints, LANES, confine, floats, ints, join, lerp, set_lanes, to_floats, to_ints,
};
use crate::height::{Wrap, within_two_repeats};
use crate::scene::Linear;
use crate::shading::{MipChain, MipLevel};

/// The most blocks in a run. One vector holds a value for each.
pub(super) const RUN: usize = LANES;
/// Texels are prefetched this many blocks before they are read.
const BLOCKS_AHEAD: usize = 8;

/// The positions of a run's samples on a surface, and their sizes.
#[derive(Clone, Copy)]
pub(super) struct Spots<'a, S: Simd> {
    /// The grid coordinates of each block's samples.
    pub grids: &'a [[Floats<S>; 2]],
    /// For each block: how much of the surface one sample covers, in square world units.
    pub areas: Floats<S>,
}

/// The fields of a mip level that a tap needs, small enough to stay in registers.
#[derive(Clone, Copy)]
struct Level<'a> {
    rows: Rows<'a>,
    stride: i32,
    density: Vec2,
}

/// The texel addresses and bilinear fractions of a block's samples on one mip level.
#[derive(Clone, Copy)]
pub(super) struct Tap<'a, S: Simd> {
    places: Places<'a>,
    /// The bilinear fractions across and down.
    fractions: [Floats<S>; 2],
}

/// Working memory for one run: each block's tap on its own level, and on the next level if it blends into that one.
pub(super) type Taps<'a, S> = [[Option<Tap<'a, S>>; RUN]; 2];

impl<'a, S: Simd> Tap<'a, S> {
    /// `at` is from 0 to 1.
    #[inline(always)]
    fn new(level: Level<'a>, at: [Floats<S>; 2]) -> Self {
        let (x, y) = (at[0] * level.density.x + 0.5, at[1] * level.density.y + 0.5);
        let (column, row) = (to_ints(x), to_ints(y));
        let places: Places<'a> = level.rows.places(row * level.stride + column);
        Self { places, fractions: [x - to_floats(column), y - to_floats(row)] }
    }

    #[inline(always)]
    fn read<T: Texels<N>, const N: usize>(&self) -> [Floats<S>; N] {
        let (simd, [across, down]) = (self.fractions[0].token(), &self.fractions);
        let low: [HalfFloats<S>; N] = T::blend(self.places.gather_half(simd, 0), [across.split().0, down.split().0]);
        join(low, T::blend(self.places.gather_half(simd, 1), [across.split().1, down.split().1]))
    }
}

/// A texel format with `N` channels.
pub(super) trait Texels<const N: usize> {
    /// Interpolates four texels that are in reading order.
    fn blend<S: Simd>(texels: [HalfInts<S>; 4], fractions: [HalfFloats<S>; 2]) -> [HalfFloats<S>; N];

    /// Computes the values of a level that is finer than the chain's first stored level.
    fn unkept<S: Simd>(&self, _level: u32, at: [Floats<S>; 2]) -> [Floats<S>; N] {
        [floats(at[0].token(), 0.0); N]
    }
}

/// The mapping from a surface's grid coordinates to a map's texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    wrap: [Wrap; 2],
    /// Each texture coordinate, as an affine function of the grid coordinates.
    rows: [Vec3; 2],
}

impl Placing {
    pub fn new(coordinates: Linear<DVec2>, wrap: [Wrap; 2]) -> Self {
        let Linear { base, du, dv } = coordinates;
        let base: DVec2 = within_two_repeats(base, wrap);
        Self { wrap, rows: [0, 1].map(|axis| DVec3::new(du[axis], dv[axis], base[axis]).as_vec3()) }
    }

    /// The texture coordinates at `grid`.
    #[inline(always)]
    pub fn unwrapped<S: Simd>(&self, [u, v]: [Floats<S>; 2]) -> [Floats<S>; 2] {
        let [x, y] = self.rows;
        [u * x.x + v * x.y + x.z, u * y.x + v * y.y + y.z]
    }

    /// The texture coordinates at `grid`, wrapped into 0 to 1.
    #[inline(always)]
    pub fn wrapped<S: Simd>(&self, grid: [Floats<S>; 2]) -> [Floats<S>; 2] {
        let [x, y] = self.unwrapped(grid);
        [wrap(x, self.wrap[0]), wrap(y, self.wrap[1])]
    }
}

/// A mip chain, with its mapping onto a surface.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a> {
    chain: &'a MipChain,
    pub placing: Placing,
    /// Texels in one square world unit.
    density: f32,
    /// Whether this map's texels coincide with those of the map sampled just before it, so that it can reuse that map's
    /// taps.
    follows: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(chain: &'a MipChain, coordinates: Linear<DVec2>, cell_area: f64) -> Self {
        let texels: f64 = coordinates.du.perp_dot(coordinates.dv).abs() * chain.size.as_dvec2().element_product();
        Self {
            chain,
            placing: Placing::new(coordinates, chain.wrap),
            density: (texels / cell_area) as f32,
            follows: false,
        }
    }

    /// Reuses the taps of `leader` if their texels coincide. The caller must always sample this map just after
    /// `leader`.
    pub fn after(self, leader: Option<&Self>) -> Self {
        let layout = |map: &Self| (map.chain.size, map.chain.first, map.placing.wrap);
        // To within the rounding of `f32`.
        let lies_on = |leader: &&Self| {
            let close = |(own, other): (&Vec3, Vec3)| {
                own.truncate().abs_diff_eq(other.truncate(), other.truncate().length() * 2e-7)
                    && (own.z - other.z).abs() < 3e-7
            };
            layout(&self) == layout(leader) && self.placing.rows.iter().zip(leader.placing.rows).all(close)
        };
        leader.filter(lies_on).map_or(self, |leader| Self { chain: self.chain, follows: true, ..*leader })
    }

    #[inline(always)]
    fn level(&self, level: i32) -> Level<'a> {
        let level: &'a MipLevel = self.chain.level(level as u32);
        Level { rows: Rows::new(&level.texels, level.stride()), stride: level.stride() as i32, density: level.density }
    }

    /// Fills `out` for each block of the run.
    #[cfg_attr(optimized, inline(always))]
    pub fn sample<S: Simd, T: Texels<N>, const N: usize>(
        self,
        texels: &T,
        Spots { grids, areas }: Spots<'_, S>,
        [own, coarser]: &mut Taps<'a, S>,
        out: &mut [[Floats<S>; N]; RUN],
    ) {
        let (simd, count) = (areas.token(), grids.len().min(RUN));
        let Detail { levels, blends } = Detail::new(areas * self.density);
        let present: u64 = (1 << count) - 1;
        let fading: u64 = floats(simd, blends).simd_gt(0.0).to_bitmask() & present;
        self.aim(ints(simd, levels), present, grids, own);
        own[..count.min(BLOCKS_AHEAD)].iter().flatten().for_each(|tap| tap.places.prefetch());
        self.aim(ints(simd, levels) + 1, fading, grids, coarser);
        for (block, out) in out[..count].iter_mut().enumerate() {
            if let Some(Some(ahead)) = own[..count].get(block + BLOCKS_AHEAD) {
                ahead.places.prefetch();
            }
            if fading >> block & 1 != 0 {
                coarser[block].iter().for_each(|tap| tap.places.prefetch());
            }
            if let Some(tap) = &own[block] {
                *out = tap.read::<T, N>();
            }
        }

        for block in set_lanes(ints(simd, levels).simd_lt(self.chain.first as i32).to_bitmask() & present) {
            out[block] = texels.unkept(levels[block] as u32, self.placing.wrapped(grids[block]));
        }
        for block in set_lanes(fading) {
            let level: u32 = levels[block] as u32 + 1;
            let next: [Floats<S>; N] = match &coarser[block] {
                Some(tap) if level >= self.chain.first => tap.read::<T, N>(),
                _ => texels.unkept(level, self.placing.wrapped(grids[block])),
            };
            for (value, next) in out[block].iter_mut().zip(next) {
                *value = lerp(*value, next, floats(simd, blends[block]));
            }
        }
    }

    /// Sets the taps of the blocks whose bits are in `blocks`, a level at a time.
    #[cfg_attr(optimized, inline(always))]
    fn aim<S: Simd>(
        &self,
        levels: Ints<S>,
        mut blocks: u64,
        grids: &[[Floats<S>; 2]],
        taps: &mut [Option<Tap<'a, S>>; RUN],
    ) {
        while let Some(first) = set_lanes(blocks).next() {
            let (level, same) = (self.level(levels[first]), levels.simd_eq(levels[first]).to_bitmask() & blocks);
            blocks &= !same;
            if self.follows {
                set_lanes(same).for_each(|block| taps[block].iter_mut().for_each(|tap| tap.places.move_to(level.rows)));
                continue;
            }
            for block in set_lanes(same) {
                taps[block] = Some(Tap::new(level, self.placing.wrapped(grids[block])));
            }
        }
    }
}

/// Wraps a finite texture coordinate into 0 to 1.
#[inline(always)]
fn wrap<S: Simd>(value: Floats<S>, wrap: Wrap) -> Floats<S> {
    match wrap {
        Wrap::Repeat => value - value.floor(),
        Wrap::Clamp => confine(value, 0.0, 1.0),
        Wrap::Mirror => (value - (value * 0.5).round_ties_even() * 2.0).abs(),
    }
}

/// Red, green, blue and optionally alpha, in their stored encoding, from 0 to [`Colors::FULL`].
pub(super) struct Colors;

impl Colors {
    pub const FULL: f32 = 255.0 * 256.0;
}

impl Texels<3> for Colors {
    #[inline(always)]
    fn blend<S: Simd>(texels: [HalfInts<S>; 4], fractions: [HalfFloats<S>; 2]) -> [HalfFloats<S>; 3] {
        let [red, green, blue, _] = <Self as Texels<4>>::blend(texels, fractions);
        [red, green, blue]
    }
}

impl Texels<4> for Colors {
    /// Blends two channels in each 32-bit lane at once, with four weights that add up to 256.
    #[cfg_attr(optimized, inline(always))]
    fn blend<S: Simd>(texels: [HalfInts<S>; 4], [across, down]: [HalfFloats<S>; 2]) -> [HalfFloats<S>; 4] {
        let (across, down): (HalfInts<S>, HalfInts<S>) = ((across * 256.0).to_int(), (down * 256.0).to_int());
        let (across, down): (u16x16<S>, u16x16<S>) = ((across | across << 16).bitcast(), (down | down << 16).bitcast());
        let both: u16x16<S> = (across * down) >> 8;
        let weights: [u16x16<S>; 4] = [both - across - down + 256, across - both, down - both, both];
        let [mut whole, mut green_alpha] = [u16x16::splat(both.token(), 0); 2];
        for (texel, weight) in texels.into_iter().zip(weights) {
            let texel: u16x16<S> = texel.bitcast();
            (whole, green_alpha) = (whole + texel * weight, green_alpha + (texel >> 8) * weight);
        }
        // The sums wrap, so subtracting the high bytes' sum once is equivalent to masking each texel.
        let red_blue: u32x8<S> = (whole - (green_alpha << 8)).bitcast();
        let green_alpha: u32x8<S> = green_alpha.bitcast();
        [
            (red_blue & 0xffff).bitcast::<HalfInts<S>>().to_float(),
            (green_alpha & 0xffff).bitcast::<HalfInts<S>>().to_float(),
            (red_blue >> 16).bitcast::<HalfInts<S>>().to_float(),
            (green_alpha >> 16).bitcast::<HalfInts<S>>().to_float(),
        ]
    }
}
