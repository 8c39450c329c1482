//! Paints decals over a surface's colours, before it is lit.
//!
//! A decal's triangles are the frame's own, and its coordinates are affine in space. So the triangles are not drawn
//! again: each sample of a surface with decals computes its decal coordinates from its depth.

use fearless_simd::prelude::*;
use glam::{DAffine3, DVec2, DVec3, DVec4, IVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::camera::{Camera, Rect};
use super::lanes::{BLOCK_SHIFT, Floats, Mask, Vectors, apply_tint, floats};
use super::maps::Maps;
use super::sampler::{Colors, RUN, Sampler, Spots, Taps};
use super::tile::{Fragment, Tile};
use crate::decal::{Decal, DecalFrame, DecalId};
use crate::height::ColorMap;
use crate::scene::{Linear, moved_box};
use crate::shading::encode_srgb;
use crate::tessellator::Piece;

/// The decals on the surfaces of one draw.
#[derive(Default)]
pub(super) struct Coverage<'a> {
    /// The decals from the bottom one up, each with the map from the world to its coordinates.
    decals: Vec<(&'a Decal, DAffine3)>,
    /// For each surface name: ascending indices into `decals`.
    surfaces: FxHashMap<i32, Vec<u32>>,
}

impl<'a> Coverage<'a> {
    /// `pieces` yields each piece that is drawn, with the name of its first surface.
    pub fn new(frame: DecalFrame<'a>, pieces: impl Iterator<Item = (Piece<'a>, i32)>) -> Self {
        let (mut found, mut projections) = (Vec::<((i32, DecalId), i32)>::new(), FxHashMap::default());
        for (piece, name) in pieces {
            for mark in frame.on(piece.id()) {
                projections.entry(mark.decal()).or_insert_with(|| mark.world_projection());
                found.extend(mark.excerpt().span_numbers().map(|span| (frame.rank(mark.decal()), name + span as i32)));
            }
        }
        found.sort_unstable();
        found.dedup();
        let mut coverage: Self = Self::default();
        for same in found.chunk_by(|a, b| a.0 == b.0) {
            let ((_, id), place) = (same[0].0, coverage.decals.len() as u32);
            let Some(decal) = frame.settings(id) else { continue };
            coverage.decals.push((decal, projections[&id]));
            same.iter().for_each(|&(_, name)| coverage.surfaces.entry(name).or_default().push(place));
        }
        coverage
    }

    pub fn maps(&self) -> impl Iterator<Item = &'a ColorMap> + Clone {
        self.decals.iter().filter_map(|(decal, _)| decal.color.as_ref())
    }
}

/// The decals of a [`Coverage`], prepared for one camera.
pub(super) struct Paints<'a> {
    /// `None` for a decal that cannot be on the screen.
    paints: Vec<Option<Paint<'a>>>,
    surfaces: &'a FxHashMap<i32, Vec<u32>>,
}

impl<'a> Paints<'a> {
    pub fn new(coverage: &'a Coverage<'a>, eye: DVec3, camera: &Camera, maps: &'a Maps) -> Self {
        let from_eye: DAffine3 = DAffine3::from_translation(eye);
        let paints = coverage.decals.iter().map(|(decal, it)| Paint::new(decal, *it * from_eye, camera, maps));
        Self { paints: paints.collect(), surfaces: &coverage.surfaces }
    }

    /// The decals on a surface that may overlap `blocks`, from the bottom one up.
    pub fn on(&self, surface: i32, blocks: Rect) -> Vec<&Paint<'a>> {
        let all = self.surfaces.get(&surface).into_iter().flatten().flat_map(|&place| &self.paints[place as usize]);
        all.filter(|paint| paint.blocks.intersect(blocks).is_some()).collect()
    }
}

/// One decal, prepared for one camera.
pub(super) struct Paint<'a> {
    /// The decal's coordinates, as affine functions of homogeneous coordinates.
    rows: [Vec4; 3],
    /// The blocks that the decal's box may cover.
    blocks: Rect,
    map: Option<Sampler<'a>>,
    /// The factor that turns a texel into a colour from 0 to 255 and the square root of alpha. The colour is
    /// premultiplied by that root.
    tint: Vec4,
}

impl<'a> Paint<'a> {
    /// `projection` takes positions that are relative to the eye.
    fn new(decal: &Decal, projection: DAffine3, camera: &Camera, maps: &'a Maps) -> Option<Self> {
        let placed: DAffine3 = Some(projection.inverse()).filter(DAffine3::is_finite)?;
        let [low, high] = moved_box([DVec3::ZERO, DVec3::ONE], &placed).map(|end| end.as_vec3());
        let row = |axis: usize| -> DVec4 { projection.matrix3.row(axis).extend(projection.translation[axis]) };
        let (across, area) = (
            Linear { base: DVec2::ZERO, du: DVec2::X, dv: DVec2::Y },
            placed.matrix3.x_axis.cross(placed.matrix3.y_axis).length(),
        );
        let color: Vec3 = Vec3::from_slice(&decal.tint).map(encode_srgb) * 255.0;
        Some(Self {
            rows: [0, 1, 2].map(|axis| camera.of_homogeneous(row(axis))),
            blocks: camera.footprint(low, high)?.samples.coarsen(BLOCK_SHIFT),
            map: decal.color.as_ref().and_then(|map| Some(Sampler::new(maps.decal(map)?, across, area))),
            tint: color.extend(1.0) * decal.tint[3].sqrt() / Colors::FULL,
        })
    }
}

/// A run of fragments that is being shaded.
#[derive(Clone, Copy)]
pub(super) struct Run<'a, S: Simd> {
    pub camera: &'a Camera,
    pub tile: &'a Tile,
    pub fragments: &'a [Fragment],
    /// As in [`Spots`].
    pub areas: Floats<S>,
}

/// Blends `paints` into `colors`. `tint` is the pending factor that scales `colors` to 0 to 255, and the result is the
/// factor that is pending afterwards.
///
/// This is never inlined, so that shading without decals carries neither its code nor its stack space.
#[inline(never)]
pub(super) fn paint<S: Simd>(
    paints: &[&Paint<'_>],
    run: Run<'_, S>,
    mut tint: Vec3,
    colors: &mut [[Floats<S>; 3]; RUN],
) -> Vec3 {
    let simd: S = run.areas.token();
    simd.vectorize(
        #[inline(always)]
        || {
            let mut under: Under<S> = Under::new(simd);
            let mut texels: [[Floats<S>; 4]; RUN] = [[floats(simd, 0.0); 4]; RUN];
            let mut taps: Taps<'_, S> = [[None; RUN]; 2];
            for paint in paints {
                if under.find(paint, run) == 0 {
                    continue;
                }
                apply_tint(&mut tint, colors);
                let spots: Spots<'_, S> =
                    Spots { grids: &under.places[..under.count], areas: floats(simd, under.areas) };
                match paint.map {
                    Some(map) => map.sample(&Colors, spots, &mut taps, &mut texels),
                    None => texels.fill([floats(simd, Colors::FULL); 4]),
                }
                for (&(fragment, inside), texel) in under.fragments[..under.count].iter().zip(&texels) {
                    blend(&mut colors[fragment], inside, texel, paint.tint);
                }
            }
        },
    );
    tint
}

/// The fragments of a run that have samples inside one decal's box.
struct Under<S: Simd> {
    count: usize,
    /// Each fragment's index in the run, and its samples that are inside the box.
    fragments: [(usize, Mask<S>); RUN],
    /// The samples' coordinates in the decal's picture.
    places: [[Floats<S>; 2]; RUN],
    areas: [f32; RUN],
}

impl<S: Simd> Under<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (fragments, places) = ([(0, Mask::from_bitmask(simd, 0)); RUN], [[floats(simd, 0.0); 2]; RUN]);
        Self { count: 0, fragments, places, areas: [0.0; RUN] }
    }

    /// Collects the fragments under `paint`, and returns their number.
    #[cfg_attr(optimized, inline(always))]
    fn find(&mut self, paint: &Paint<'_>, Run { camera, tile, fragments, areas }: Run<'_, S>) -> usize {
        let (simd, areas) = (areas.token(), areas.to_array());
        self.count = 0;
        for (index, fragment) in fragments.iter().enumerate() {
            let block: IVec2 = tile.place(fragment.block());
            if paint.blocks.intersect(Rect { first: block, last: block }).is_none() {
                continue;
            }
            let point: Vectors<S> = camera.unproject(block, floats(simd, tile.nearness[fragment.block()].0));
            let [u, v, w] = [point.affine(paint.rows[0]), point.affine(paint.rows[1]), point.affine(paint.rows[2])];
            let inside: Mask<S> = fragment.mask(simd) & is_within(u) & is_within(v) & is_within(w);
            if inside.any_true() {
                let zero: Floats<S> = floats(simd, 0.0);
                self.places[self.count] = [inside.select(u, zero), inside.select(v, zero)];
                (self.fragments[self.count], self.areas[self.count]) = ((index, inside), areas[index]);
                self.count += 1;
            }
        }
        self.count
    }
}

#[inline(always)]
fn is_within<S: Simd>(coordinate: Floats<S>) -> Mask<S> {
    (coordinate - 0.5).abs().simd_le(0.5)
}

/// Blends in linear light. Every channel stores the square root of its value.
#[cfg_attr(optimized, inline(always))]
fn blend<S: Simd>(color: &mut [Floats<S>; 3], inside: Mask<S>, texel: &[Floats<S>; 4], tint: Vec4) {
    let root: Floats<S> = texel[3] * tint.w;
    let left: Floats<S> = (-(root * root) + 1.0).max(0.0);
    for (channel, below) in color.iter_mut().enumerate() {
        let above: Floats<S> = texel[channel] * tint[channel];
        *below = inside.select((*below * *below * left + above * above).sqrt(), *below);
    }
}
