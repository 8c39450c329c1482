//! A TIFF as a colour map.

use super::{SIGNED, Tiff};
use crate::error::{ErrorKind, Result};
use crate::height::ColorMap;
use crate::io::pictures::{Raster, Samples};
use crate::io::survey::area::Area;

impl Tiff<'_> {
    /// Missing and masked pixels are transparent.
    pub fn colors(mut self) -> Result<(ColorMap, Option<Area>)> {
        let (source, survey, mask, alpha) = (self.source, self.survey.take(), self.mask()?, self.alpha());
        let (stored_count, is_signed) = (self.layout.samples_per_pixel, self.layout.sample_format == SIGNED);
        let raster: Raster = if self.has_levels() { self.picture() } else { self.measurements(None) }?;
        if is_signed || is_out_of_range(&raster, survey.is_some()) {
            let cause: &str = "its samples are not scaled for display, as in raw satellite data";
            return Err(source.error(
                ErrorKind::Ambiguous,
                cause,
                "scale it, as with `gdal_translate -ot Byte -scale`",
            ));
        }
        let mut pixels: Vec<[u8; 4]> = raster.color_pixels(alpha(raster.count));
        // A palette's nodata value is an index, which cannot be recovered from the expanded colours.
        let nodata: Option<f64> = survey.as_ref().and_then(|it| it.nodata(0)).filter(|_| raster.count == stored_count);
        let colors: usize = if raster.count < 3 { 1 } else { 3 };
        for (pixel, color) in pixels.iter_mut().enumerate() {
            let is_missing = |nodata: f64| (0..colors).all(|band| raster.at(pixel, band) == nodata as f32);
            if nodata.is_some_and(is_missing) || mask.as_ref().is_some_and(|mask| mask[pixel] == 0) {
                color[3] = 0;
            }
        }
        let map: ColorMap = ColorMap::from_rgba8(raster.width, raster.height, pixels.into_flattened())?;
        let Some(survey) = survey else { return Ok((map, None)) };
        survey.place_colors(map).map_err(|error| source.blame(error))
    }
}

/// Whether its first band would come out nearly all white, or in a survey nearly all black.
fn is_out_of_range(raster: &Raster, is_survey: bool) -> bool {
    let values = (0..raster.width as usize * raster.height as usize).map(|pixel| raster.at(pixel, 0));
    let shown = || values.clone().filter(|value| *value > 0.0);
    let is_mostly = |holds: fn(&f32) -> bool| 10 * shown().filter(holds).count() > 9 * shown().count();
    match raster.samples {
        Samples::Bytes(_) => false,
        Samples::Words(_) => is_survey && is_mostly(|value| *value < 4096.0),
        Samples::Floats(_) => is_mostly(|value| *value > 2.0),
    }
}
