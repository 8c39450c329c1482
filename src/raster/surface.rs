//! A *surface* is the shading data for a facet, or for one part of it: its chart in single precision, and its maps.

use fearless_simd::prelude::*;
use glam::{DMat3, DVec2, DVec3, I64Vec2, Mat3, Vec3, Vec4};
use smallvec::SmallVec;

use super::camera::Camera;
use super::heights::values_at;
use super::imprints::Imprinted;
use super::lanes::{Floats, Vectors, confine, floats, inverse_root};
use super::layers::{Layered, Shares};
use super::maps::Maps;
use super::sampler::{Colors, RUN, Sampler, Spots, Taps};
use super::slopes::Relief;
use crate::field::{Field, Grain, Placed, Ruler};
use crate::height::Heights;
use crate::scene::{FacetId, Linear, Material};
use crate::shading::{MOST_STRETCH, encode_srgb};
use crate::surface::Fading;
use crate::tessellator::{Form, Frame, Geometry, Piece, Span};

#[derive(Clone)]
pub(super) struct Surface<'a> {
    /// The grid coordinates as affine functions of homogeneous coordinates; `None` if triangles interpolate them
    /// instead.
    pub grid_from_point: Option<[Vec4; 2]>,
    /// The area that a sample covers on a plane facing the eye; in perspective, at a distance of one.
    facing_area: f32,
    /// The factor by which an oblique view enlarges that area; in perspective, per unit of distance.
    stretch: f32,
    /// The tint, encoded as the picture is, from 0 to 1.
    tint: Vec3,
    /// `None` on a seam.
    pub level: Option<u8>,
    /// The displacement direction at the chart's origin, and its change per cell.
    direction: [Vec3; 3],
    curved: bool,
    /// The undisplaced position's change per cell.
    tangents: [Vec3; 2],
    /// Where the direction is constant: how the normal tilts for a unit of slope along each axis.
    tilts: [Vec3; 2],
    /// `tilts` in a basis whose first axis is along the first tilt: that tilt's length, and the second tilt's two
    /// components.
    upright_tilts: Vec3,
    height_scale: f32,
    midlevel: f32,
    /// For each edge that the relief fades toward: the remaining share, as an affine function of the grid coordinates.
    fades: SmallVec<[Vec3; 4]>,
    /// Set for a height map whose relief shows.
    relief: Option<Relief<'a>>,
    /// Set for a composite, with whether its relief shows.
    layered: Option<(Box<Layered<'a>>, bool)>,
    /// The colour map and the lightmap.
    colors: [Option<Sampler<'a>>; 2],
    imprinted: Option<Box<Imprinted>>,
}

/// The front of a piece, or the back of a double-sided piece, which is drawn with reversed winding.
#[derive(Clone, Copy)]
pub(super) struct PieceSide<'a> {
    pub piece: Piece<'a>,
    pub is_back: bool,
}

impl<'a> PieceSide<'a> {
    pub fn all(frame: &Frame<'a>) -> Vec<Self> {
        let mut sides: Vec<Self> = Vec::with_capacity(frame.piece_count());
        sides.extend(frame.pieces().map(|piece| Self { piece, is_back: false }));
        if frame.materials.iter().any(|(_, material)| material.double_sided) {
            let pieces = frame.pieces().filter(|piece| frame.materials[piece.material()].double_sided);
            sides.extend(pieces.map(|piece| Self { piece, is_back: true }));
        }
        sides
    }

    /// Whether triangles must interpolate the grid coordinates, because no single affine map gives them from position.
    pub fn interpolates_grid(&self) -> bool {
        let Form::Part(_, part) = self.piece.form else { return true };
        !part.follows_chart() || (!part.is_plain && part.basis.chart.is_curved())
    }

    /// The piece's facet, if one `Surface` can shade all such pieces of that facet. Only their `level` would differ.
    pub fn spanned_facet(&self) -> Option<FacetId> {
        let Form::Part(_, part) = self.piece.form else { return None };
        (part.follows_chart()
            && !part.basis.chart.is_curved()
            && part.basis.imprints.is_empty()
            && self.piece.tiled_patch().is_none())
        .then_some(part.facet)
    }
}

/// The piece's material, and whether its relief shows.
pub(super) fn material_use(piece: Piece<'_>) -> (&Material, bool) {
    let shows_relief: bool = match piece.form {
        Form::Part(_, part) => part.shows_relief,
        Form::Copied(copy) => (0..copy.chunk.span_count()).any(|span| copy.chunk.shows_relief(span)),
    };
    (&piece.materials[piece.material()], shows_relief)
}

impl<'a> Surface<'a> {
    pub fn new(eye: DVec3, side: PieceSide<'a>, span: usize, camera: &Camera, maps: &'a Maps) -> Self {
        let (PieceSide { piece, is_back }, Span { basis, grid_origin, shows_relief: displaced, .. }) =
            (side, side.piece.span(span));
        // With the origin under the eye, grid coordinates are most precise where samples are smallest.
        let origin: DVec2 = match side.spanned_facet() {
            Some(_) => (basis.chart.origin + basis.chart.grid_step(eye - basis.chart.position.base)).round(),
            None => grid_origin,
        };
        let (chart, material) = (basis.chart.rebased(origin), &piece.materials[basis.material]);
        let (follows_chart, is_seam) = match piece.form {
            Form::Part(_, part) => (part.follows_chart(), matches!(part.geometry, Geometry::Seam(_))),
            Form::Copied(_) => (false, false),
        };
        let Linear { du, dv, .. } = chart.position;
        let (base, up) = (chart.position.base - eye, chart.direction.base.normalize_or(DVec3::Y));
        let (cell_area, facing) = (du.cross(dv).length(), du.cross(dv).normalize_or(up));
        let sight: DVec3 = if camera.perspective { base } else { camera.forward().as_dvec3() };
        // Rows 0 and 1 of the inverse give the grid coordinates, and ignore any displacement along the direction.
        let inverse: DMat3 = DMat3::from_cols(du, dv, up).inverse();
        let duals: [DVec3; 2] = [inverse.row(0), inverse.row(1)];
        let heights: Option<Heights<'a>> = material.field().and_then(Field::map).filter(|_| displaced);
        let relief: Option<Relief<'a>> = heights.and_then(|heights| {
            let size: I64Vec2 = heights.size.as_i64vec2();
            let within: bool =
                follows_chart && basis.cells.is_some_and(|it| it.first.min_element() >= 0 && it.last.cmplt(size).all());
            let relief: Relief<'a> = Relief::new(Placed { heights, ruler: Ruler::IDENTITY }, maps, origin, cell_area)?;
            Some(Relief { folded: relief.folded && !within, ..relief })
        });
        let layered = piece.composite(&basis).map(|composite| {
            let patch = piece.tiled_patch().map_or((Grain::LEVEL, 0.0), |it| (it.patch.grain(), it.low_offset));
            (Box::new(Layered::new((composite, material.layer_list()), patch, maps, origin, cell_area)), displaced)
        });
        // Without relief, the slopes are those of the imprints alone, and in world units.
        let scale: f64 = if displaced { material.units.scale } else { 1.0 };
        let imprinted = || {
            Box::new(Imprinted {
                imprints: basis.imprints.clone(),
                origin: origin - basis.chart.origin,
                cell_area,
                scale,
            })
        };
        let sign: f64 = if is_back { -1.0 } else { 1.0 };
        let along: DVec3 = duals[0].normalize();
        let upright: DVec3 = DVec3::new(duals[0].length(), duals[1].dot(along), duals[1].cross(along).length());
        Self {
            grid_from_point: (!side.interpolates_grid())
                .then(|| duals.map(|dual| camera.of_homogeneous(dual.extend(-dual.dot(base))))),
            facing_area: camera.sample_spacing().powi(2),
            stretch: facing.dot(sight).abs().recip() as f32,
            tint: Vec3::from_slice(&material.tint).map(encode_srgb),
            level: (!is_seam).then_some(piece.level()),
            direction: [chart.direction.base, chart.direction.du, chart.direction.dv].map(|it| (it * sign).as_vec3()),
            curved: chart.is_curved(),
            // Scaled to a cell of unit area, so that products of them stay in range.
            tangents: [du, dv].map(|tangent| (tangent / cell_area.sqrt()).as_vec3()),
            tilts: duals.map(|dual| (dual * scale * sign).as_vec3()),
            upright_tilts: (upright * scale).as_vec3(),
            height_scale: (sign * scale / cell_area.sqrt()) as f32,
            midlevel: material.units.midlevel as f32,
            fades: basis.fades_at(origin).filter(|_| displaced).collect(),
            colors: [
                maps.colors(material).map(|chain| {
                    Sampler::new(chain, chart.uv, cell_area).after(relief.as_ref().map(|relief| &relief.sampler))
                }),
                maps.lightmap(material).map(|chain| Sampler::new(chain, chart.lightmap, cell_area)),
            ],
            relief,
            layered,
            imprinted: (!basis.imprints.is_empty()).then(imprinted),
        }
    }

    /// The area of the polygon that a sample covers. It is independent of the triangles, so it is stable when the
    /// tessellation changes.
    #[inline(always)]
    pub fn areas<S: Simd>(&self, camera: &Camera, nearness: Floats<S>) -> Floats<S> {
        let distance: Floats<S> =
            if camera.perspective { camera.distance(nearness) } else { floats(nearness.token(), 1.0) };
        distance * distance * self.facing_area * confine(distance * self.stretch, 1.0, MOST_STRETCH)
    }

    /// The change of value per cell.
    #[cfg_attr(optimized, inline(always))]
    pub fn slopes<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        taps: &mut Taps<'a, S>,
        shares: &mut Shares<S>,
        out: &mut [[Floats<S>; 2]; RUN],
    ) {
        self.own_slopes(spots, taps, shares, out);
        if let Some(imprinted) = &self.imprinted {
            let offsets = |block: usize| -> Floats<S> {
                let share: Floats<S> = Fading::new(self.fades.iter().copied(), spots.grids[block]).share;
                self.rises(spots.grids[block], shares, block) * share * imprinted.scale as f32
            };
            imprinted.slopes(spots, offsets, out);
        }
    }

    /// A block's values above the midlevel, before any fade.
    #[inline(always)]
    fn rises<S: Simd>(&self, grid: [Floats<S>; 2], shares: &Shares<S>, block: usize) -> Floats<S> {
        match (&self.relief, &self.layered) {
            (Some(it), _) => values_at(grid[0].token(), it.heights, it.sampler.placing.wrapped(grid)) - self.midlevel,
            (_, Some((_, true))) => shares.offsets[block] - self.midlevel,
            _ => floats(grid[0].token(), 0.0),
        }
    }

    /// The slopes of the material with its fades, before any imprints.
    #[cfg_attr(optimized, inline(always))]
    fn own_slopes<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        taps: &mut Taps<'a, S>,
        shares: &mut Shares<S>,
        out: &mut [[Floats<S>; 2]; RUN],
    ) {
        if let Some((layered, _)) = &self.layered {
            layered.slopes(spots, taps, (shares, !self.fades.is_empty() || self.imprinted.is_some()), out);
        }
        match (&self.relief, &self.layered) {
            (Some(relief), _) => relief.slopes(spots, taps, out),
            (_, Some((_, true))) => {}
            _ => return out.fill([floats(spots.areas.token(), 0.0); 2]),
        }
        if !self.fades.is_empty() {
            for (block, (&grid, slope)) in spots.grids.iter().zip(out).enumerate() {
                let fading: Fading<Floats<S>> = Fading::new(self.fades.iter().copied(), grid);
                if fading.share.simd_lt(1.0).any_true() {
                    *slope = fading.slope(*slope, self.rises(grid, shares, block));
                }
            }
        }
    }

    /// The unit shading normal, as the chart defines it.
    #[cfg_attr(optimized, inline(always))]
    pub fn normal<S: Simd>(&self, grid: &[Floats<S>; 2], [x, y]: [Floats<S>; 2]) -> Vectors<S> {
        let simd: S = x.token();
        let up: Vectors<S> = Vectors::splat(simd, self.direction[0]);
        if !self.curved {
            return (up - Vectors::along(self.tilts[0], x) - Vectors::along(self.tilts[1], y)).normalize();
        }
        let up: Vectors<S> =
            (up + Vectors::along(self.direction[1], grid[0]) + Vectors::along(self.direction[2], grid[1])).normalize();
        let [du, dv] = [Vectors::splat(simd, self.tangents[0]), Vectors::splat(simd, self.tangents[1])];
        let (across, along) = (dv.cross(up), up.cross(du));
        (up - (across * x + along * y) * (floats(simd, self.height_scale) / du.dot(across))).normalize()
    }

    /// The cosines between the shading normal and two unit `directions`, for a run of blocks.
    #[cfg_attr(optimized, inline(always))]
    pub fn cosines<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        slopes: &[[Floats<S>; 2]; RUN],
        directions: [Vec3; 2],
        out: &mut [[Floats<S>; 2]; RUN],
    ) {
        let blocks = spots.grids.iter().zip(slopes).zip(out);
        if self.curved {
            for ((grid, &slope), out) in blocks {
                let normal: Vectors<S> = self.normal(grid, slope);
                *out = [normal.dot_each(directions[0]), normal.dot_each(directions[1])];
            }
            return;
        }
        // Before normalisation the normal is affine in the slopes, and so are its dot products.
        let terms: Mat3 = Mat3::from_cols(-self.tilts[0], -self.tilts[1], self.direction[0]);
        let ([one, two], tilts) = (directions.map(|it| terms.transpose_mul_vec3(it)), self.upright_tilts);
        let level: f32 = self.direction[0].length_squared();
        for ((_, &[x, y]), out) in blocks {
            let (along, across) = (x * tilts.x + y * tilts.y, y * tilts.z);
            let unit: Floats<S> = inverse_root(along * along + (across * across + level));
            *out = [(x * one.x + y * one.y + one.z) * unit, (x * two.x + y * two.y + two.z) * unit];
        }
    }

    /// Samples the colour map, with layers and imprints. Returns the factor that gives the tinted colour from 0 to 255.
    ///
    /// `taps` and `shares` are as [`slopes`](Self::slopes) left them for the same spots.
    #[cfg_attr(optimized, inline(always))]
    pub fn colors<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        taps: &mut Taps<'a, S>,
        shares: &Shares<S>,
        colors: &mut [[[Floats<S>; 3]; RUN]; 2],
    ) -> Vec3 {
        let mut tint: Vec3 = self.tint;
        if let Some(map) = self.colors[0] {
            map.sample(&Colors, spots, taps, &mut colors[0]);
            tint /= Colors::FULL;
        } else {
            colors[0].fill([floats(spots.areas.token(), 1.0); 3]);
        }
        if let Some((layered, _)) = &self.layered {
            layered.colors(spots, taps, (shares, std::mem::replace(&mut tint, Vec3::ONE)), colors);
        }
        self.imprinted.as_ref().map_or(tint * 255.0, |imprinted| imprinted.paint(spots, tint * 255.0, &mut colors[0]))
    }

    /// Multiplies the colours by the lightmap. Returns a further factor that the caller must apply to them.
    #[cfg_attr(optimized, inline(always))]
    pub fn lightmap<S: Simd>(
        &self,
        spots: Spots<'_, S>,
        taps: &mut Taps<'a, S>,
        [colors, light]: &mut [[[Floats<S>; 3]; RUN]; 2],
    ) -> f32 {
        let Some(lightmap) = self.colors[1] else { return 1.0 };
        lightmap.sample(&Colors, spots, taps, light);
        for (color, &light) in colors.as_flattened_mut().iter_mut().zip(light.as_flattened()) {
            *color *= light;
        }
        Colors::FULL.recip()
    }
}
