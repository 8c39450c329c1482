//! Shades and paints the stamps on a surface. They cover little of most pictures, so this code is scalar.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::{DVec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::lanes::{Floats, LANES, apply_tint, floats};
use super::sampler::{RUN, Spots};
use crate::scene::{Imprint, Look, Rect, rect_around, rects_meet};
use crate::shading::encode_srgb;

/// The imprints on one surface.
#[derive(Clone)]
pub(super) struct Imprinted {
    /// In the order in which they are applied.
    pub imprints: Box<[Arc<Imprint>]>,
    /// The origin of the surface's grid coordinates, relative to the chart's origin.
    pub origin: DVec2,
    /// In square world units.
    pub cell_area: f64,
    /// The offset in world units for one unit of the values whose slopes the surface gives.
    pub scale: f64,
}

/// The samples of one block, and the imprints that may lie on them.
struct Block<'a> {
    index: usize,
    grids: [DVec2; LANES],
    /// The number of cells that each sample covers.
    cells: f64,
    imprints: SmallVec<[&'a Imprint; 4]>,
}

impl Imprinted {
    #[cfg_attr(optimized, inline(always))]
    fn for_each_block<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        wanted: fn(&Imprint) -> bool,
        mut visit: impl FnMut(Block<'_>),
    ) {
        let (mut grids, mut rects) = ([[DVec2::ZERO; LANES]; RUN], [[DVec2::ZERO; 2]; RUN]);
        for ((out, rect), [u, v]) in grids.iter_mut().zip(&mut rects).zip(spots.grids) {
            let (u, v): ([f32; LANES], [f32; LANES]) = (u.to_array(), v.to_array());
            *out = std::array::from_fn(|lane| DVec2::new(u[lane].into(), v[lane].into()) + self.origin);
            *rect = rect_around(out.iter().copied().filter(|grid| grid.is_finite()));
        }
        let (rects, areas): (&[Rect], [f32; RUN]) = (&rects[..spots.grids.len()], spots.areas.to_array());
        let all: Rect = rect_around(rects.iter().filter(|rect| rect[0].x <= rect[1].x).flatten().copied());
        let near = self.imprints.iter().map(Arc::as_ref).filter(|it| rects_meet(it.rect, all) && wanted(it));
        let near: SmallVec<[&Imprint; 16]> = near.collect();
        for (index, &rect) in rects.iter().enumerate().filter(|_| !near.is_empty()) {
            let imprints: SmallVec<[&Imprint; 4]> =
                near.iter().copied().filter(|it| rects_meet(it.rect, rect)).collect();
            if !imprints.is_empty() {
                visit(Block { index, grids: grids[index], cells: f64::from(areas[index]) / self.cell_area, imprints });
            }
        }
    }

    /// Applies the imprints to the slopes of a run of blocks. `offsets` returns one block's offsets without imprints.
    #[cfg_attr(optimized, inline(always))]
    pub fn slopes<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        offsets: impl Fn(usize) -> Floats<S>,
        out: &mut [[Floats<S>; 2]; RUN],
    ) {
        self.for_each_block(spots, Imprint::has_depth, |Block { index, grids, cells, imprints }| {
            let ([mut across, mut down], offsets) = (out[index].map(|it| it.to_array()), offsets(index).to_array());
            for lane in 0..LANES {
                let slope: DVec2 = DVec2::new(across[lane].into(), down[lane].into()) * self.scale;
                let own: Look = Look { offset: if offsets[lane].is_nan() { 0.0 } else { offsets[lane].into() }, slope };
                let look: Look = imprints.iter().fold(own, |look, it| it.shaded(grids[lane], cells, look));
                [across[lane], down[lane]] = (look.slope / self.scale).as_vec2().into();
            }
            out[index] = [across, down].map(|lanes| floats(spots.areas.token(), lanes));
        });
    }

    /// Paints the imprints over `colors`. `tint` is the pending factor that scales `colors` to 0 to 255, and the result
    /// is the factor that is pending afterwards.
    #[cfg_attr(optimized, inline(always))]
    pub fn paint<S: Simd>(&self, spots: Spots<'_, S>, tint: Vec3, colors: &mut [[Floats<S>; 3]; RUN]) -> Vec3 {
        let mut left: Vec3 = tint;
        self.for_each_block(
            spots,
            |it| it.tint.is_some(),
            |Block { index, grids, cells, imprints }| {
                apply_tint(&mut left, colors);
                let mut channels: [[f32; LANES]; 3] = colors[index].map(|channel| channel.to_array());
                for (imprint, tint) in imprints.into_iter().filter_map(|it| Some((it, it.tint?))) {
                    let factor: Vec4 = (tint.truncate().map(encode_srgb) * 255.0).powf(2.0).extend(1.0) * tint.w;
                    for (lane, &grid) in grids.iter().enumerate() {
                        let over: Vec4 = imprint.color(grid, cells) * factor;
                        (0..3).for_each(|it| {
                            channels[it][lane] =
                                (channels[it][lane].powi(2) * (1.0 - over.w).max(0.0) + over[it]).sqrt()
                        });
                    }
                }
                colors[index] = channels.map(|lanes| floats(spots.areas.token(), lanes));
            },
        );
        left
    }
}
