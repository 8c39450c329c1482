//! Shades each sample of a finished tile once.
//!
//! Colours stay in the picture's encoding, which is approximated as the square root of linear light. So multiplying a
//! colour by the square root of the incident light lights it in linear space, with no conversion.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec3};

use super::camera::{Camera, NOTHING};
use super::decals::{Paint, Paints, Run, paint};
use super::lanes::{Floats, Ints, LANES, Mask, Vectors, confine, floats, ints};
use super::layers::Shares;
use super::resolve::pack_color;
use super::sampler::{RUN, Spots, Taps};
use super::shadow::ShadowMaps;
use super::surface::Surface;
use super::tile::{BLOCKS, BY_SQUARES, Fragment, Shown, TILE_BLOCKS, Tile};
use crate::shading::{Background, CLAY, INK, LEVEL_COLORS, Light, Settings, ViewMode, WIRE_HALF_WIDTH};

/// A Bayer matrix, which keeps the sky's slow gradient from showing bands.
const DITHER: [f32; LANES] = [0.0, 8.0, 2.0, 10.0, 12.0, 4.0, 14.0, 6.0, 3.0, 11.0, 1.0, 9.0, 15.0, 7.0, 13.0, 5.0];

pub(super) struct Shader<'a> {
    pub camera: &'a Camera,
    pub settings: &'a Settings,
    pub toward_sun: Vec3,
    pub shadows: Option<&'a ShadowMaps>,
    /// For the depth view: the least and greatest distance in the picture.
    pub distances: [f32; 2],
    /// Looks up a surface by the name that tiles store.
    pub surface: &'a (dyn Fn(i32) -> Cow<'a, Surface<'a>> + Sync),
    pub decals: Option<&'a Paints<'a>>,
}

/// The intermediate results of the shading stages, for each fragment of a run.
struct Stages<'a, S: Simd> {
    grids: [[Floats<S>; 2]; RUN],
    taps: Taps<'a, S>,
    slopes: [[Floats<S>; 2]; RUN],
    shares: Shares<S>,
    /// The colours, and a scratch buffer of the same size.
    colors: [[[Floats<S>; 3]; RUN]; 2],
    /// The normal's cosine with the sun, reduced by shadows, and its cosine with the zenith.
    cosines: [[Floats<S>; 2]; RUN],
}

impl<'a> Shader<'a> {
    /// Fills the tile's colours.
    #[cfg_attr(optimized, inline(always))]
    pub fn shade<S: Simd>(&self, simd: S, tile: &mut Tile) {
        let zero: Floats<S> = floats(simd, 0.0);
        let mut stages: Stages<'a, S> = Stages {
            grids: [[zero; 2]; RUN],
            taps: [[None; RUN]; 2],
            slopes: [[zero; 2]; RUN],
            shares: Shares::new(),
            colors: [[[zero; 3]; RUN]; 2],
            cosines: [[zero; 2]; RUN],
        };
        let mut fragments: Vec<Fragment> = std::mem::take(&mut tile.fragments);
        self.split(simd, tile, &mut fragments);
        for fragments in fragments.chunk_by(|a, b| a.surface == b.surface) {
            let surface: &Surface<'a> = &(self.surface)(fragments[0].surface);
            let paints: Vec<&Paint<'a>> = self.decals.map_or(Vec::new(), |it| it.on(fragments[0].surface, tile.blocks));
            for run in fragments.chunks(RUN) {
                self.shade_run(simd, tile, (surface, &paints), run, &mut stages);
            }
        }
        tile.fragments = fragments;
    }

    /// Lists the fragments of the tile's blocks by surface, and paints the background between them.
    ///
    /// They are listed square by square, since a square run reads few cache lines of a map at any rotation.
    #[cfg_attr(optimized, inline(always))]
    fn split<S: Simd>(&self, simd: S, tile: &mut Tile, fragments: &mut Vec<Fragment>) {
        fragments.clear();
        // The samples that are on the screen, for each column of blocks and for each row.
        let (mut columns, mut rows) = ([0; TILE_BLOCKS], [0; TILE_BLOCKS]);
        for (step, (column, row)) in (0..).zip(columns.iter_mut().zip(&mut rows)) {
            *column = self.camera.on_screen(tile.blocks.first + IVec2::X * step);
            *row = self.camera.on_screen(tile.blocks.first + IVec2::Y * step);
        }
        for &block in &BY_SQUARES {
            let block: usize = usize::from(block) % BLOCKS;
            let on_screen: u16 = columns[block % TILE_BLOCKS] & rows[block / TILE_BLOCKS];
            let mut left: u16 = floats(simd, tile.nearness[block].0).simd_gt(NOTHING).to_bitmask() as u16 & on_screen;
            if left != on_screen {
                tile.color[block].0 = match self.settings.background {
                    Background::Transparent => [0; LANES],
                    _ => pack_color(self.backdrop(simd, tile.place(block)), ints(simd, 255)).to_array(),
                };
            }
            while left != 0 {
                let (surface, members) = match tile.shown {
                    Shown::One(surface) => (surface, left),
                    _ => {
                        let names: &[i32; LANES] = &tile.surface[block].0;
                        let surface: i32 = names[left.trailing_zeros() as usize % LANES];
                        (surface, left & ints(simd, *names).simd_eq(surface).to_bitmask() as u16)
                    }
                };
                left &= !members;
                fragments.push(Fragment { surface, block: block as u16, members });
            }
        }
        if tile.shown == Shown::Several {
            fragments.sort_unstable_by_key(|fragment| i64::from(fragment.surface) << 16 | fragment.square() as i64);
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn shade_run<S: Simd>(
        &self,
        simd: S,
        tile: &mut Tile,
        (surface, paints): (&Surface<'a>, &[&Paint<'a>]),
        run: &[Fragment],
        stages: &mut Stages<'a, S>,
    ) {
        let Stages { grids, taps, slopes, shares, colors, cosines } = stages;
        let spots: Spots<'_, S> = self.locate(simd, tile, surface, run, grids);
        surface.slopes(spots, taps, shares, slopes);
        let Settings { mode, haze, ambient, .. } = *self.settings;
        let tint: Vec3 = match mode {
            ViewMode::Normals | ViewMode::Depth => return self.show_unlit(tile, surface, run, spots, slopes),
            ViewMode::Shaded => {
                let mut tint: Vec3 = surface.colors(spots, taps, shares, colors);
                if !paints.is_empty() {
                    let run: Run<'_, S> = Run { camera: self.camera, tile, fragments: run, areas: spots.areas };
                    tint = paint(paints, run, tint, &mut colors[0]);
                }
                tint * surface.lightmap(spots, taps, colors)
            }
            ViewMode::Wireframe | ViewMode::Level => {
                colors[0].fill([floats(simd, 1.0); 3]);
                if mode == ViewMode::Level { level_color(surface.level) } else { CLAY }
            }
        };
        let count: usize = run.len().min(spots.grids.len()).min(RUN);
        surface.cosines(spots, slopes, [self.toward_sun, Vec3::Y], cosines);
        if let Some(shadows) = self.shadows {
            for index in 0..count {
                let normal: Vectors<S> = surface.normal(&spots.grids[index], slopes[index]);
                let facing: Mask<S> = run[index].mask(simd) & cosines[index][0].simd_gt(0.0);
                let point: Vectors<S> = self.point(simd, tile, &run[index]);
                cosines[index][0] *= shadows.sunlight(facing, self.camera.position(point), normal, point.z);
            }
        }
        let (light, colors) = (Light::new(ambient, tint * tint), &mut colors[0]);
        let overlaid: bool = mode == ViewMode::Wireframe || (mode == ViewMode::Shaded && haze.is_some());
        for index in 0..count {
            let [x, y, z] = colors[index];
            let color: Vectors<S> = Vectors { x, y, z } * lit(&light, cosines[index]);
            if overlaid {
                colors[index] = [color.x, color.y, color.z];
            } else {
                store(tile, &run[index], color);
            }
        }
        if overlaid {
            self.overlay(simd, tile, run, colors);
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn show_unlit<S: Simd>(
        &self,
        tile: &mut Tile,
        surface: &Surface<'_>,
        run: &[Fragment],
        spots: Spots<'_, S>,
        slopes: &[[Floats<S>; 2]],
    ) {
        let simd: S = spots.areas.token();
        for ((fragment, grid), &slope) in run.iter().zip(spots.grids).zip(slopes) {
            let color: Vectors<S> = if self.settings.mode == ViewMode::Normals {
                (surface.normal(grid, slope) + Vectors::splat(simd, Vec3::ONE)) * floats(simd, 127.5)
            } else {
                Vectors::along(Vec3::splat(255.0), self.depth_shade(self.point(simd, tile, fragment).z))
            };
            store(tile, fragment, color);
        }
    }

    /// The homogeneous coordinates of a fragment's samples.
    #[inline(always)]
    fn point<S: Simd>(&self, simd: S, tile: &Tile, fragment: &Fragment) -> Vectors<S> {
        self.camera.unproject(tile.place(fragment.block()), floats(simd, tile.nearness[fragment.block()].0))
    }

    #[cfg_attr(optimized, inline(always))]
    fn locate<'b, S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        surface: &Surface<'_>,
        run: &[Fragment],
        grids: &'b mut [[Floats<S>; 2]; RUN],
    ) -> Spots<'b, S> {
        let (mut blocks, mut nearness) = ([0; RUN], [1.0; RUN]);
        for ((fragment, block), nearness) in run.iter().zip(&mut blocks).zip(&mut nearness) {
            *block = fragment.block.into();
            *nearness = tile.nearness[fragment.block()].0[fragment.members.trailing_zeros() as usize % LANES];
        }
        if let Some(rows) = surface.grid_from_point {
            let places: [Ints<S>; 2] = tile.places(ints(simd, blocks));
            let [u, v] = [self.camera.over_blocks(rows[0], places), self.camera.over_blocks(rows[1], places)];
            for (index, (fragment, grid)) in run.iter().zip(grids.iter_mut()).enumerate() {
                let distance: Floats<S> = self.camera.distance(floats(simd, tile.nearness[fragment.block()].0));
                *grid = [u.at(index, distance), v.at(index, distance)];
            }
        } else {
            for (fragment, grid) in run.iter().zip(grids.iter_mut()) {
                let weight: Floats<S> =
                    if self.camera.perspective { self.point(simd, tile, fragment).z } else { floats(simd, 1.0) };
                for (coordinate, layer) in grid.iter_mut().zip(&tile.grid) {
                    // Zero the other lanes, whose stale coordinates would fetch distant texels needlessly.
                    *coordinate =
                        fragment.mask(simd).select(floats(simd, layer[fragment.block()].0) * weight, floats(simd, 0.0));
                }
            }
        }
        Spots { grids: &grids[..run.len()], areas: surface.areas(self.camera, floats(simd, nearness)) }
    }

    /// Adds wires or haze, and stores the colours.
    #[cfg_attr(optimized, inline(always))]
    fn overlay<S: Simd>(&self, simd: S, tile: &mut Tile, run: &[Fragment], colors: &[[Floats<S>; 3]; RUN]) {
        let haze: f32 = self.settings.haze.map_or(0.0, |reach| (1.0 / reach) as f32);
        let half_width: f32 = WIRE_HALF_WIDTH * (1 << self.settings.anti_aliasing.shift()) as f32;
        for (fragment, &[x, y, z]) in run.iter().zip(colors) {
            let color: Vectors<S> = if self.settings.mode == ViewMode::Wireframe {
                let edge: Floats<S> = floats(simd, tile.edge_distance[fragment.block()].0);
                Vectors { x, y, z }.lerp(Vectors::splat(simd, INK), confine(-edge + (half_width + 0.5), 0.0, 1.0) * 0.9)
            } else {
                let clear: Floats<S> = visibility(self.point(simd, tile, fragment).z * haze);
                self.backdrop(simd, tile.place(fragment.block())).lerp(Vectors { x, y, z }, clear)
            };
            store(tile, fragment, color);
        }
    }

    /// 1 at the nearest sample and 0 at the farthest, linear in between.
    #[inline(always)]
    fn depth_shade<S: Simd>(&self, distance: Floats<S>) -> Floats<S> {
        let [near, far] = self.distances;
        // Limit the range, so that a picture of constant depth is white and not amplified rounding noise.
        let range: f32 = (far - near).max(far.abs() * 1e-3).max(f32::MIN_POSITIVE);
        (distance - near) / -range + 1.0
    }

    /// The background colours behind a block. Haze also fades to these.
    #[cfg_attr(optimized, inline(always))]
    fn backdrop<S: Simd>(&self, simd: S, block: IVec2) -> Vectors<S> {
        let [horizon, zenith] = match self.settings.background {
            Background::Solid(color) => return Vectors::splat(simd, to_vec(color)),
            Background::Sky { horizon, zenith } => [horizon, zenith],
            Background::Transparent => Background::CLEAR_DAY,
        };
        let (x, y) = self.camera.block_samples(simd, block);
        let ray: Vectors<S> = self.camera.ray(x, y);
        let low: Floats<S> = -confine(ray.y / ray.dot(ray).sqrt(), 0.0, 1.0) + 1.0;
        let dither: Floats<S> = (floats(simd, DITHER) - 7.5) * (1.0 / 16.0);
        Vectors::splat(simd, to_vec(zenith))
            + Vectors::along(to_vec(horizon) - to_vec(zenith), low * low * low)
            + Vectors::along(Vec3::ONE, dither)
    }
}

#[cfg_attr(optimized, inline(always))]
fn store<S: Simd>(tile: &mut Tile, fragment: &Fragment, color: Vectors<S>) {
    let simd: S = color.x.token();
    let (stored, packed) = (&mut tile.color[fragment.block()].0, pack_color(color, ints(simd, 255)));
    *stored = match fragment.members {
        u16::MAX => packed.to_array(),
        _ => fragment.mask(simd).select(packed, ints(simd, *stored)).to_array(),
    };
}

/// The lighting factor for an encoded colour.
#[inline(always)]
fn lit<S: Simd>(light: &Light, [sun, up]: [Floats<S>; 2]) -> Vectors<S> {
    let sky: Vectors<S> = Vectors::along(light.from_above, up) + Vectors::splat(sun.token(), light.all_round);
    (Vectors::along(light.sun, sun.max(0.0)) + sky).sqrt()
}

#[inline(always)]
fn to_vec(color: [u8; 3]) -> Vec3 {
    Vec3::new(color[0].into(), color[1].into(), color[2].into())
}

fn level_color(level: Option<u8>) -> Vec3 {
    to_vec(level.map_or([255; 3], |level| LEVEL_COLORS[usize::from(level) % LEVEL_COLORS.len()]))
}

/// About `2^-halvings`, and exact at 0 and 1.
#[inline(always)]
fn visibility<S: Simd>(halvings: Floats<S>) -> Floats<S> {
    let t: Floats<S> = confine(halvings, 0.0, 1e6);
    floats(t.token(), 1.0) / (((t * 0.067 + 0.24) * t + 0.693) * t + 1.0)
}
