//! The texels of a normal texture, and their mapping onto a height map.

use glam::{DAffine2, DVec2, DVec3, UVec2};
use rayon::prelude::*;

use crate::error::Result;
use crate::height::{ColorMap, Heights, Wrap};

/// The most gradient samples that are averaged along each side of a texel.
const MOST_TAPS: f64 = 4.0;

/// Equal for canvases with the same heights, mapping and size.
pub(super) type CanvasKey = (u64, [Wrap; 2], [u64; 6], UVec2);

#[derive(Clone, Copy)]
pub(super) struct Canvas<'a> {
    pub heights: Heights<'a>,
    /// From the texture's coordinates to the height map's grid.
    to_grid: DAffine2,
    /// From the height map's coordinates to the texture's. It is usually the identity.
    pub from_height_uv: DAffine2,
    pub size: UVec2,
    pub wrap: [Wrap; 2],
}

impl<'a> Canvas<'a> {
    /// A canvas with one texel per cell. `used` is the bounding box of the faces' height map coordinates.
    pub fn new(heights: Heights<'a>, grid_from_uv: DAffine2, used: [DVec2; 2]) -> Self {
        let (mut first, mut span, mut wrap) =
            (grid_from_uv.translation, grid_from_uv.matrix2.diagonal(), [Wrap::Clamp; 2]);
        for axis in 0..2 {
            let is_inside: bool = used[0][axis] > -1e-6 && used[1][axis] < 1.0 + 1e-6;
            match heights.periods()[axis] {
                // A mirroring sampler would not negate the slopes, so the texture holds both halves of the period.
                Some(period) if !is_inside || period as f64 == span[axis] => {
                    (span[axis], wrap[axis]) = (period as f64, Wrap::Repeat)
                }
                // Beyond a clamped border the slope is zero, and not that of the last texel, so add a margin.
                None if !is_inside => (first[axis], span[axis]) = (first[axis] - 2.0, span[axis] + 4.0),
                _ => {}
            }
        }
        let to_grid: DAffine2 = DAffine2::from_scale_angle_translation(span, 0.0, first);
        let is_same: bool = to_grid == grid_from_uv;
        let from_height_uv: DAffine2 = if is_same { DAffine2::IDENTITY } else { to_grid.inverse() * grid_from_uv };
        Self { heights, to_grid, from_height_uv, size: span.round().as_uvec2().max(UVec2::ONE), wrap }
    }

    /// Enlarges the canvas to at least `least`, and then shrinks it to fit `longest_side`.
    pub fn sized(self, least: UVec2, longest_side: u32) -> Self {
        let size: DVec2 = self.size.max(least).as_dvec2();
        let size: DVec2 = size * (f64::from(longest_side) / size.max_element()).min(1.0);
        Self { size: size.round().as_uvec2().max(UVec2::ONE), ..self }
    }

    pub fn key(&self) -> CanvasKey {
        (self.heights.source.whole().key, self.heights.wrap, self.to_grid.to_cols_array().map(f64::to_bits), self.size)
    }

    /// The change in value per cell, averaged over the texel centred on `uv`.
    pub fn gradient(&self, uv: DVec2) -> DVec2 {
        self.mean_gradient(uv, DVec2::ONE)
    }

    /// As [`gradient`](Self::gradient), but the outermost texels sample the border itself, to match the next tile's.
    pub fn gradient_of_tile(&self, uv: DVec2) -> DVec2 {
        let is_outermost = (uv.min(1.0 - uv) * self.size.as_dvec2()).cmplt(DVec2::ONE) & self.size.cmpgt(UVec2::ONE);
        let texels: DVec2 = DVec2::select(is_outermost, DVec2::ZERO, DVec2::ONE);
        self.mean_gradient(DVec2::select(is_outermost, uv.round(), uv), texels)
    }

    /// The mean gradient over a rectangle of this many texels.
    fn mean_gradient(&self, uv: DVec2, texels: DVec2) -> DVec2 {
        let cells: DVec2 = self.to_grid.matrix2.diagonal() / self.size.as_dvec2() * texels;
        let middle: DVec2 = self.to_grid.transform_point2(uv);
        let taps: UVec2 = cells.ceil().clamp(DVec2::ONE, DVec2::splat(MOST_TAPS)).as_uvec2();
        let places = (0..taps.element_product())
            .map(|tap| (UVec2::new(tap % taps.x, tap / taps.x).as_dvec2() + 0.5) / taps.as_dvec2());
        let sum: DVec2 = places.map(|place| self.heights.gradient(middle + (place - 0.5) * cells).as_dvec2()).sum();
        sum / f64::from(taps.element_product())
    }

    /// Fills the texture. `rise` takes a texel's index and coordinates, and returns its slope along the tangent and the
    /// bitangent.
    pub fn paint(&self, rise: impl Fn(usize, DVec2) -> DVec2 + Sync) -> Result<ColorMap> {
        let (width, mut pixels) = (self.size.x as usize, vec![[0_u8; 4]; self.size.element_product() as usize]);
        pixels.par_iter_mut().enumerate().with_min_len(4096).for_each(|(number, pixel)| {
            let uv: DVec2 = (DVec2::new((number % width) as f64, (number / width) as f64) + 0.5) / self.size.as_dvec2();
            let normal: DVec3 = (-rise(number, uv)).extend(1.0).normalize_or(DVec3::Z);
            *pixel = (normal * 127.5 + 128.0).extend(255.0).to_array().map(|band| band as u8);
        });
        ColorMap::from_rgba8(self.size.x, self.size.y, pixels.into_flattened())
    }
}

/// The slope that a normal texture encodes at a point.
pub(super) fn rise_in(texture: &ColorMap, wrap: [Wrap; 2], uv: DVec2) -> DVec2 {
    let size: UVec2 = UVec2::new(texture.width(), texture.height());
    let place: DVec2 = uv * size.as_dvec2() - 0.5;
    let at = |step: DVec2| -> DVec3 {
        let [column, row] =
            [0, 1].map(|axis| wrap[axis].sample((place.floor() + step)[axis] as i64, size[axis]) as usize);
        let [red, green, blue, _] = texture.pixels()[row * size.x as usize + column].map(f64::from);
        DVec3::new(red, green, blue) - 127.5
    };
    let within: DVec2 = place - place.floor();
    let normal: DVec3 =
        at(DVec2::ZERO).lerp(at(DVec2::X), within.x).lerp(at(DVec2::Y).lerp(at(DVec2::ONE), within.x), within.y);
    -normal.truncate() / normal.z.max(4.0)
}
