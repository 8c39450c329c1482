//! Pictures in, through `image`, and PNG out.

use std::io::{Cursor, Write};
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader};

use super::Outputs;
use super::source::Source;
use crate::error::{ErrorKind, Result};
use crate::height::ColorMap;
use crate::shading::Picture;

/// What the bytes say that they are, or else what the name says. TGA has no signature.
pub(super) fn format_of(source: &Source) -> Option<ImageFormat> {
    let by_name = || (source.extension == "tga").then_some(ImageFormat::Tga);
    let big_tiff: bool = source.bytes.starts_with(b"II+\0") || source.bytes.starts_with(b"MM\0+");
    match image::guess_format(&source.bytes) {
        _ if big_tiff => Some(ImageFormat::Tiff),
        Ok(format) if format.reading_enabled() || format == ImageFormat::OpenExr => Some(format),
        _ => by_name(),
    }
}

pub(super) fn decode(source: &Source) -> Result<DynamicImage> {
    let Some(format) = format_of(source) else {
        if source.bytes.starts_with(b"PK\x03\x04") || source.bytes.starts_with(b"\x1f\x8b") {
            return Err(source.error(ErrorKind::Unsupported, "it is an archive", "unpack it first"));
        }
        let remedy: &str = "save it as PNG, JPEG, TIFF, TGA, BMP, WebP or PGM; for headerless heights give --encoding";
        return Err(source.error(ErrorKind::Unsupported, "it is not a picture in a known format", remedy));
    };
    if format == ImageFormat::Jpeg && !jpeg_is_whole(&source.bytes) {
        return Err(source.damaged("the JPEG has no end marker"));
    }
    let failed = |error: ImageError| match error {
        ImageError::Unsupported(what) => source.error(ErrorKind::Unsupported, what, "save it as PNG"),
        other => source.damaged(other),
    };
    let decoder = ImageReader::with_format(Cursor::new(&source.bytes), format).into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    source.check_claim(width, height, decoder.total_bytes())?;
    DynamicImage::from_decoder(decoder).map_err(failed)
}

/// The decoder fills in a cut JPEG with grey, which would pass for a plateau.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    // Segments before the first scan are skipped by their lengths, as one may hold a whole thumbnail.
    let mut rest: &[u8] = &bytes[2..];
    while let [0xFF, 0xC0..=0xD9 | 0xDB..=0xFE, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == [0xFF, 0xD9])
}

pub(super) fn decode_color(source: &Source) -> Result<ColorMap> {
    let mut map: ColorMap = ColorMap::try_from(decode(source)?).map_err(|error| source.blame(error))?;
    map.file = is_portable(source).then(|| source.bytes[..].into());
    Ok(map)
}

/// Whether a glTF file can hold it as it is.
pub(super) fn is_portable(source: &Source) -> bool {
    matches!(format_of(source), Some(ImageFormat::Png | ImageFormat::Jpeg))
}

impl Picture {
    /// Writes a PNG file, whole or not at all.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        ColorMap::from_rgba8(self.width(), self.height(), self.as_bytes())?.save_png(path)
    }
}

impl ColorMap {
    /// Reads a PNG, JPEG, TIFF, TGA, BMP, WebP or PNM file.
    ///
    /// # Errors
    /// The file is missing, damaged, in another format or past the [`limits`](crate::limits).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        decode_color(&Source::read(path.as_ref())?)
    }

    /// Writes a PNG file, whole or not at all.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let outputs: Outputs = Outputs::new();
        outputs.stage(path, |file| self.write_png(file))?;
        outputs.commit()
    }

    /// Encodes the picture as PNG, without alpha if it is opaque.
    ///
    /// # Errors
    /// `out` fails.
    pub fn write_png(&self, out: impl Write) -> std::io::Result<()> {
        self.encode_png(out, CompressionType::Fast)
    }

    pub(super) fn encode_png(&self, out: impl Write, compression: CompressionType) -> std::io::Result<()> {
        let encoder = PngEncoder::new_with_quality(out, compression, FilterType::Adaptive);
        let written = if self.pixels().iter().all(|pixel| pixel[3] == u8::MAX) {
            let rgb: Vec<[u8; 3]> = self.pixels().iter().map(|&[r, g, b, _]| [r, g, b]).collect();
            encoder.write_image(rgb.as_flattened(), self.width(), self.height(), ExtendedColorType::Rgb8)
        } else {
            encoder.write_image(self.pixels().as_flattened(), self.width(), self.height(), ExtendedColorType::Rgba8)
        };
        written.map_err(|error| match error {
            ImageError::IoError(error) => error,
            other => std::io::Error::other(other),
        })
    }
}
