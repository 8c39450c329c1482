//! Sun shadows: depth maps drawn from the sun, one for each slice of the view's distance.

use fearless_simd::prelude::*;
use glam::{DVec4, UVec2, Vec2, Vec3, Vec4Swizzles};

use super::camera::{Camera, Lens, Winding};
use super::gather::Rows;
use super::lanes::{Floats, Mask, Vectors, confine, floats, to_floats, to_ints};
use super::pass::{Expand, Job, Pass};
use super::resolve::Canvas;
use super::survey::{Bounds, Survey};
use crate::shading::shadows::{FADE, MARGIN, MOST_CASCADES, NORMAL_OFFSET, SUN_OFFSET, map_side};

struct Cascade {
    camera: Camera,
    /// The inclusive range of distances from the eye that this cascade is used for.
    reach: [f32; 2],
    /// The larger side of a texel.
    texel: f32,
}

#[derive(Default)]
pub(super) struct ShadowMaps {
    cascades: Vec<Cascade>,
    /// The view's shadow distance.
    farthest: f32,
    /// For each cascade: the bits of the nearness to the sun, row after row.
    maps: [Vec<i32>; MOST_CASCADES],
}

impl ShadowMaps {
    /// Draws the `casters` into maps that cover every sample that `eye` sees. `survey` must use the sun's axes.
    pub fn draw(
        &mut self,
        pass: &mut Pass,
        eye: &Camera,
        survey: &Survey,
        casters: impl Iterator<Item = (usize, [Vec3; 2])> + Clone,
        expand: Expand<'_>,
    ) {
        let side: u32 = map_side(eye.size.as_uvec2());
        // Slices end at powers of two. If there are too many, the nearest slices, which cover the least area, share a
        // map.
        let octaves: usize = survey.octaves().count();
        let each: usize = octaves.div_ceil(MOST_CASCADES).clamp(1, 2);
        let mut slices: [Bounds; MOST_CASCADES] = [Bounds::EMPTY; MOST_CASCADES];
        for (index, bounds) in survey.octaves().enumerate() {
            let slice: &mut Bounds = &mut slices[((octaves - 1 - index) / each).min(MOST_CASCADES - 1)];
            *slice = slice.union(bounds);
        }
        self.cascades.clear();
        self.farthest = survey.farthest;
        for (&bounds, map) in slices.iter().take(octaves.div_ceil(each)).zip(&mut self.maps) {
            let cascade: Cascade = Cascade::fit(bounds, survey.axes, side, eye);
            map.resize(side as usize * side as usize, 0);
            let canvas: Canvas<'_, i32> = Canvas::new(map, side as usize, 0);
            pass.select(&cascade.camera, casters.clone());
            pass.run(Job {
                camera: &cascade.camera,
                expand,
                occlusion: true,
                edges: false,
                finish: &|tile| canvas.put(tile, &tile.nearness, |nearness| nearness.to_bits() as i32),
            });
            self.cascades.push(cascade);
        }
    }

    /// The share of the sun that reaches each `wanted` position, `distance` from the eye.
    #[cfg_attr(optimized, inline(always))]
    pub fn sunlight<S: Simd>(
        &self,
        wanted: Mask<S>,
        position: Vectors<S>,
        normal: Vectors<S>,
        distance: Floats<S>,
    ) -> Floats<S> {
        let mut share: Floats<S> = floats(distance.token(), 1.0);
        for (cascade, map) in self.cascades.iter().zip(&self.maps) {
            let members: Mask<S> = wanted & distance.simd_ge(cascade.reach[0]) & distance.simd_le(cascade.reach[1]);
            if members.any_true() {
                share = members.select(cascade.sunlight(map, position, normal), share);
            }
        }
        let faded: Floats<S> = confine(distance * (FADE * self.farthest).recip() + (1.0 - 1.0 / FADE), 0.0, 1.0);
        share + (floats(distance.token(), 1.0) - share) * faded
    }
}

impl Cascade {
    fn fit(bounds: Bounds, axes: [Vec3; 3], side: u32, eye: &Camera) -> Self {
        // Texels much finer than the eye's samples would add no detail, and their bias would be lost in rounding.
        let spacing: f32 = eye.sample_spacing() * if eye.perspective { bounds.high.w } else { 1.0 };
        let finest: f32 = (spacing / 4.0).max(bounds.low.abs().max(bounds.high.abs()).max_element() * 1e-6);
        let texel: Vec2 = ((bounds.high - bounds.low).xy() / (side as f32 - 2.0 * MARGIN)).max(Vec2::splat(finest));
        let texel: Vec2 = texel.max(Vec2::splat(texel.max_element() / 2.0));
        let (centre, half) = (bounds.low.midpoint(bounds.high), texel * side as f32 / 2.0);
        let across = |axis: usize| -> DVec4 { axes[axis].extend(-centre[axis]).as_dvec4() / f64::from(half[axis]) };
        let lens: Lens = Lens {
            rows: [across(0), across(1), (-axes[2]).extend(centre.z).as_dvec4()],
            perspective: false,
            near: f32::MIN.into(),
            far: f64::INFINITY,
        };
        let mut camera: Camera = Camera::new(&lens, UVec2::splat(side), side);
        // A wall casts a shadow whichever side the sun is on.
        camera.winding = Winding::Either;
        Self { camera, reach: [bounds.low.w, bounds.high.w], texel: texel.max_element() }
    }

    /// Percentage-closer filtering over 4×4 texels, with a box filter three texels wide.
    #[cfg_attr(optimized, inline(always))]
    fn sunlight<S: Simd>(&self, map: &[i32], position: Vectors<S>, normal: Vectors<S>) -> Floats<S> {
        let simd: S = position.x.token();
        let point: Vectors<S> = self.camera.transform(position + normal * floats(simd, self.texel * NORMAL_OFFSET));
        let nearness: Floats<S> = -point.z + self.texel * SUN_OFFSET;
        let (side, centre) = (self.camera.size.x, self.camera.centre.x);
        let x: Floats<S> = confine(point.x + (centre - 1.0), 0.0, side as f32 - 4.0);
        let y: Floats<S> = confine(point.y + (centre - 1.0), 0.0, side as f32 - 4.0);
        let (column, row) = (to_ints(x), to_ints(y));
        let (across, down) = (x - to_floats(column), y - to_floats(row));
        let (none, one) = (floats(simd, 0.0), floats(simd, 1.0));
        let (rows, mut sum) = (Rows::new(map, side as usize), none);
        for (top, row_weights) in [(row, [one - down, one]), (row + 2, [one, down])] {
            for (left, weights) in [(column, [one - across, one]), (column + 2, [one, across])] {
                for (corner, texel) in rows.places(top * side + left).gather(simd).into_iter().enumerate() {
                    let blocker: Floats<S> = texel.bitcast();
                    sum += nearness.simd_ge(blocker).select(weights[corner % 2] * row_weights[corner / 2], none);
                }
            }
        }
        sum * (1.0 / 9.0)
    }
}
