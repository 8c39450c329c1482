//! Writes pictures as PNG.

use std::io::Write;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageError};

use crate::error::Result;
use crate::height::ColorMap;
use crate::io::Outputs;
use crate::shading::Picture;

impl Picture {
    /// Writes a PNG file atomically.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        ColorMap::from_rgba8(self.width(), self.height(), self.as_bytes())?.save_png(path)
    }
}

impl ColorMap {
    /// Writes a PNG file atomically.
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

    pub(in crate::io) fn encode_png(&self, out: impl Write, compression: CompressionType) -> std::io::Result<()> {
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
