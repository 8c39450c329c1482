//! Heights from a TIFF: a picture's levels, or a survey's measurements.

use super::{Channel, HeightReader};
use crate::error::Result;
use crate::height::HeightMap;
use crate::io::HeightFile;
use crate::io::pictures::{Raster, Tiff};
use crate::io::source::Source;

pub(super) fn decode(reader: &HeightReader, source: &Source) -> Result<HeightFile> {
    let tiff: Tiff<'_> = Tiff::open(source)?;
    let (survey, mask, alpha, is_cut) = (tiff.survey.clone(), tiff.mask()?, tiff.alpha(), tiff.is_cut);
    let is_picture: bool = tiff.has_levels() && (survey.is_none() || reader.is_packed());
    let raster: Raster = if is_picture { tiff.picture() } else { tiff.measurements(reader.nodata_value()) }?;
    let mut map: HeightMap =
        if is_picture { reader.heights_of(source, &raster) } else { reader.pick(source, &raster) }?;

    // To GDAL an alpha band is one more mask.
    let alpha: Option<usize> =
        alpha(raster.count).filter(|_| survey.is_some() && reader.channel != Some(Channel::Alpha));
    if mask.is_some() || alpha.is_some() {
        map = map.with_holes(|column, row, _| {
            let pixel: usize = row as usize * raster.width as usize + column as usize;
            mask.as_ref().is_some_and(|mask| mask[pixel] == 0)
                || alpha.is_some_and(|band| raster.at(pixel, band) == 0.0)
        });
    }
    let band: usize = reader.band(raster.count).unwrap_or(0);
    drop((raster, mask));
    let mut file: HeightFile = match survey {
        Some(survey) => survey.place(map, band).map_err(|error| source.blame(error))?,
        None => HeightFile::new(map),
    };
    file.warnings.extend(is_cut.then(|| "it is cut short after an image, so any mask is lost".into()));
    Ok(file)
}
