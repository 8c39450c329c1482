//! Decodes pictures, as heights or as colours, and writes PNG.

mod jpeg;
mod png;
mod raster;
mod texture;
mod tiff;

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

pub(super) use self::raster::{Raster, Samples};
pub(super) use self::tiff::Tiff;
use super::files::Files;
use super::height_file::HeightFile;
use super::source::Source;
use super::survey::area::{Area, Fit};
use crate::error::{ErrorKind, Result};
use crate::height::{ColorMap, alpha_band};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Dds,
    Jpeg,
    Ktx2,
    OpenExr,
    Tiff,
    /// One that `image` decodes.
    Other(ImageFormat),
}

/// Detects the format from the signature. TGA has none, so it is detected from the extension.
pub(super) fn format_of(source: &Source) -> Option<Format> {
    let begins = |signature: &[u8]| source.bytes.starts_with(signature);
    match image::guess_format(&source.bytes) {
        _ if begins(b"II+\0") || begins(b"MM\0+") => Some(Format::Tiff),
        _ if begins(b"\xABKTX 20\xBB") => Some(Format::Ktx2),
        Ok(ImageFormat::Dds) => Some(Format::Dds),
        Ok(ImageFormat::Jpeg) => Some(Format::Jpeg),
        Ok(ImageFormat::OpenExr) => Some(Format::OpenExr),
        Ok(ImageFormat::Tiff) => Some(Format::Tiff),
        Ok(format) if format.reading_enabled() => Some(Format::Other(format)),
        _ => (source.extension == "tga").then_some(Format::Other(ImageFormat::Tga)),
    }
}

/// Decodes any picture but TIFF and EXR, which have metadata and so have their own readers.
pub(super) fn decode(source: &Source) -> Result<Raster> {
    match format_of(source) {
        Some(Format::Dds) => texture::decode_dds(source),
        Some(Format::Jpeg) => jpeg::decode(source),
        Some(Format::Ktx2) => texture::decode_ktx2(source),
        Some(Format::Other(format)) => decode_other(source, format),
        Some(_) => Err(source.error(ErrorKind::Unsupported, "this format is read only as heights", "save it as PNG")),
        None if source.bytes.starts_with(b"PK\x03\x04") || source.bytes.starts_with(b"\x1f\x8b") => {
            Err(source.error(ErrorKind::Unsupported, "it is an archive", "unpack it first"))
        }
        None => Err(source.error(
            ErrorKind::Unsupported,
            "it is not a picture in a known format",
            "save it as PNG, JPEG, TIFF, TGA, BMP, WebP, PGM, DDS or KTX2; for headerless heights give --encoding",
        )),
    }
}

fn decode_other(source: &Source, format: ImageFormat) -> Result<Raster> {
    let failed = |error: ImageError| match error {
        ImageError::Unsupported(what) => source.error(ErrorKind::Unsupported, what, "save it as PNG"),
        other => source.damaged(other),
    };
    let decoder = ImageReader::with_format(Cursor::new(&source.bytes), format).into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    source.check_claim(width, height, decoder.total_bytes())?;
    DynamicImage::from_decoder(decoder).map(Raster::from).map_err(failed)
}

pub(super) fn decode_color(source: &Source) -> Result<ColorMap> {
    Ok(decode_placed_color(source)?.0)
}

/// Also returns the area that the picture covers, if it is georeferenced.
fn decode_placed_color(source: &Source) -> Result<(ColorMap, Option<Area>)> {
    let (mut map, area) = source.guarded(|| match format_of(source) {
        Some(Format::Tiff) => Tiff::open(source)?.colors(),
        _ => decode(source).and_then(|raster| Ok((raster.colors(alpha_band(raster.count))?, None))),
    })?;
    map.file = is_portable(source).then(|| source.bytes[..].into());
    Ok((map, area))
}

/// Whether a glTF file can embed the picture unchanged.
pub(super) fn is_portable(source: &Source) -> bool {
    matches!(format_of(source), Some(Format::Jpeg | Format::Other(ImageFormat::Png)))
}

impl ColorMap {
    /// Reads a PNG, JPEG, TIFF, TGA, BMP, WebP, PNM, DDS or KTX2 file. A GeoTIFF is oriented with north at the top, as
    /// heights are.
    ///
    /// # Errors
    /// The file is missing, is damaged, has another format or exceeds the [`limits`](crate::limits).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_in(&Files::disk(), path)
    }

    /// Reads one of `files`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_in(files: &Files, path: impl AsRef<Path>) -> Result<Self> {
        decode_color(&Source::read(files, path.as_ref())?)
    }
}

impl HeightFile {
    /// Reads a colour map for these heights. If both files are georeferenced, it is cropped to the area of the heights.
    /// Any assumptions are added to the notes and warnings.
    ///
    /// # Errors
    /// As for [`ColorMap::open`].
    pub fn open_colors_in(&mut self, files: &Files, path: impl AsRef<Path>) -> Result<ColorMap> {
        let source: Source = Source::read(files, path.as_ref())?;
        let (name, (map, own)) = (&source.name, decode_placed_color(&source)?);
        let Some((area, own)) = self.area.zip(own) else { return Ok(map) };
        match area.fit(&map, &own).map_err(|error| source.blame(error))? {
            Fit::Same => Ok(map),
            Fit::Unrelated => {
                let cause: &str = "lies elsewhere or in another coordinate system, so it is stretched over the heights";
                self.warnings.push(format!("{name} {cause}; warp it to their system"));
                Ok(map)
            }
            Fit::Cut { map, is_complete } => {
                self.notes.push(format!("{name} was placed on the heights by its coordinates"));
                let lack = || format!("{name} covers only a part of the heights, and the rest has no colour");
                self.warnings.extend((!is_complete).then(lack));
                Ok(map)
            }
        }
    }
}
