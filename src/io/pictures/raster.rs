//! The samples that a decoder gives.

use image::DynamicImage;

use crate::error::Result;
use crate::height::{AnyBands, Bands, ColorMap, Level};

/// Interleaved, row after row.
pub(in crate::io) enum Samples {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    Floats(Vec<f32>),
}

impl Samples {
    /// From samples of 1, 2 or 4 bytes each, in this machine's byte order.
    pub fn from_bytes(bytes: Vec<u8>, each: usize) -> Self {
        match each {
            1 => Self::Bytes(bytes),
            2 => Self::Words(bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect()),
            _ => Self::Floats(bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()),
        }
    }
}

pub(in crate::io) struct Raster {
    pub width: u32,
    pub height: u32,
    /// Samples in a pixel.
    pub count: usize,
    pub samples: Samples,
}

impl From<DynamicImage> for Raster {
    fn from(image: DynamicImage) -> Self {
        let (width, height, color) = (image.width(), image.height(), image.color());
        let count: usize = color.channel_count().into();
        let samples: Samples = match image {
            // Most height maps have this type, and going through bytes would copy them twice.
            DynamicImage::ImageLuma16(grey) => Samples::Words(grey.into_raw()),
            other => Samples::from_bytes(other.into_bytes(), usize::from(color.bytes_per_pixel()) / count),
        };
        Self { width, height, count, samples }
    }
}

impl Raster {
    pub fn bands(&self) -> AnyBands<'_> {
        let Self { width, height, count, .. } = *self;
        match &self.samples {
            Samples::Bytes(values) => AnyBands::Bytes(Bands { width, height, count, values }),
            Samples::Words(values) => AnyBands::Words(Bands { width, height, count, values }),
            Samples::Floats(values) => AnyBands::Floats(Bands { width, height, count, values }),
        }
    }

    /// The stored value that reads as 1; `None` where values are measurements.
    pub fn white(&self) -> Option<f32> {
        match self.samples {
            Samples::Bytes(_) => u8::WHITE,
            Samples::Words(_) => u16::WHITE,
            Samples::Floats(_) => f32::WHITE,
        }
    }

    /// The stored value of one band of the pixel at this index.
    #[inline]
    pub fn at(&self, pixel: usize, band: usize) -> f32 {
        let index: usize = pixel * self.count + band;
        match &self.samples {
            Samples::Bytes(values) => values[index].into(),
            Samples::Words(values) => values[index].into(),
            Samples::Floats(values) => values[index],
        }
    }

    /// The first three bands as colours, or the first as grey if there are fewer. `alpha` is the index of the alpha
    /// band.
    pub fn colors(&self, alpha: Option<usize>) -> Result<ColorMap> {
        ColorMap::from_rgba8(self.width, self.height, self.color_pixels(alpha).into_flattened())
    }

    pub fn color_pixels(&self, alpha: Option<usize>) -> Vec<[u8; 4]> {
        let scale: f32 = 255.0 / self.white().unwrap_or(1.0);
        let [red, green, blue] = if self.count < 3 { [0; 3] } else { [0, 1, 2] };
        let color = |pixel: usize| -> [u8; 4] {
            let level = |band: usize| (self.at(pixel, band) * scale + 0.5) as u8;
            [level(red), level(green), level(blue), alpha.map_or(u8::MAX, level)]
        };
        (0..self.width as usize * self.height as usize).map(color).collect()
    }
}
