//! The area that a georeferenced map covers, and the cropping of a colour map to a height map's area.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};

use crate::error::Result;
use crate::height::{ColorMap, check_size};
use crate::scene::rect_around;

/// A terrain's file stores a colour map whole if the heights cover at least this share of it. Below that, most of the
/// file would be unused pixels.
const LEAST_USED_SHARE: f64 = 0.25;

/// A map's georeferencing, after it has been oriented with north at the top.
#[derive(Clone, Copy, Debug)]
pub(in crate::io) struct Area {
    /// From columns and rows, with (0, 0) at the middle of the first sample, to the file's coordinates.
    pub(super) to_coordinates: DAffine2,
    pub(super) size: UVec2,
}

/// How a colour map's area relates to a height map's.
pub(in crate::io) enum Fit {
    /// They cover the same area, to within a sample.
    Same,
    /// They do not overlap, so they probably use different coordinate systems.
    Unrelated,
    /// The colours resampled to the heights' area. Pixels outside the original colour map are transparent.
    Cut { map: ColorMap, is_complete: bool },
}

impl Area {
    /// Fits `colors`, which covers the area `own`, so that it spans this area from the first sample to the last.
    pub fn fit(&self, colors: &ColorMap, own: &Self) -> Result<Fit> {
        let to_pixels: DAffine2 = own.to_coordinates.inverse() * self.to_coordinates;
        let (cells, last_pixel) = (self.size.as_dvec2() - 1.0, own.size.as_dvec2() - 1.0);
        let shares: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let corners: [DVec2; 4] = shares.map(|share| to_pixels.transform_point2(share * cells));
        let pixels_in_cell: DVec2 = DVec2::new(to_pixels.matrix2.x_axis.length(), to_pixels.matrix2.y_axis.length());
        let slack: f64 = pixels_in_cell.max_element().max(1.0);
        if shares.iter().zip(corners).all(|(share, corner)| corner.abs_diff_eq(share * last_pixel, slack)) {
            return Ok(Fit::Same);
        }
        let [low, high] = rect_around(corners);
        if !(to_pixels.is_finite() && low.cmplt(last_pixel).all() && high.cmpgt(DVec2::ZERO).all()) {
            return Ok(Fit::Unrelated);
        }
        // Keep the pixel size, unless the result would be more than twice as wide as the colour map.
        let wanted: DVec2 = cells * pixels_in_cell;
        let shrink: f64 = (2.0 * f64::from(own.size.max_element()) / wanted.max_element()).min(1.0);
        let size: UVec2 = (wanted * shrink).round().as_uvec2().max(UVec2::ONE);
        check_size("colour map", size.x, size.y, None)?;
        let color_at = |index: u32| -> [u8; 4] {
            let share: DVec2 = (UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5) / size.as_dvec2();
            let pixel: DVec2 = to_pixels.transform_point2(share * cells).round();
            pixel
                .cmpge(DVec2::ZERO)
                .all()
                .then(|| colors.get(pixel.x as u32, pixel.y as u32))
                .flatten()
                .unwrap_or([0; 4])
        };
        let mut map: ColorMap =
            ColorMap::from_rgba8(size.x, size.y, (0..size.x * size.y).flat_map(color_at).collect::<Vec<u8>>())?;
        let is_complete: bool = low.cmpge(DVec2::splat(-slack)).all() && high.cmple(last_pixel + slack).all();
        let to_own_uv: DAffine2 = DAffine2::from_scale(own.size.as_dvec2().recip())
            * DAffine2::from_translation(DVec2::splat(0.5))
            * to_pixels
            * DAffine2::from_scale(cells);
        if is_complete && to_own_uv.matrix2.determinant().abs() >= LEAST_USED_SHARE {
            map.uncropped = Some(Arc::new((colors.clone(), to_own_uv)));
        }
        Ok(Fit::Cut { map, is_complete })
    }
}
