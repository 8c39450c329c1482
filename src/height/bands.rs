//! Decoded pictures, and how their channels become heights.

use glam::DVec2;
use image::DynamicImage;

use super::map::check_size;
use super::{ColorMap, HeightMap};
use crate::error::{Error, ErrorKind, Result};

/// The samples of a picture with one band (grey), two (grey, alpha), three (RGB) or more (RGB, alpha, others).
#[derive(Clone, Copy)]
pub(crate) struct Bands<'a, T> {
    pub width: u32,
    pub height: u32,
    pub count: usize,
    /// Interleaved, row after row.
    pub values: &'a [T],
}

/// The index of the alpha band in a picture with `count` bands.
pub(crate) fn alpha_band(count: usize) -> Option<usize> {
    match count {
        1 | 3 => None,
        2 => Some(1),
        _ => Some(3),
    }
}

/// A type of sample.
pub(crate) trait Level: Copy + PartialEq + Into<f32> {
    /// The value of white; `None` for a type whose values are measurements.
    const WHITE: Option<f32>;

    fn map(width: u32, height: u32, values: impl Iterator<Item = Self>) -> Result<HeightMap>;
}

impl Level for u8 {
    const WHITE: Option<f32> = Some(255.0);

    fn map(width: u32, height: u32, values: impl Iterator<Item = Self>) -> Result<HeightMap> {
        u16::map(width, height, values.map(|value| u16::from(value) * 257))
    }
}

impl Level for u16 {
    const WHITE: Option<f32> = Some(65535.0);

    fn map(width: u32, height: u32, values: impl Iterator<Item = Self>) -> Result<HeightMap> {
        HeightMap::from_u16(width, height, values.collect::<Vec<u16>>())
    }
}

impl Level for f32 {
    const WHITE: Option<f32> = None;

    fn map(width: u32, height: u32, values: impl Iterator<Item = Self>) -> Result<HeightMap> {
        HeightMap::from_f32(width, height, values.collect::<Vec<f32>>())
    }
}

/// The luma that JPEG stores, which is unaffected by its chroma noise.
fn luma<T: Level>(pixel: &[T]) -> f32 {
    0.299 * pixel[0].into() + 0.587 * pixel[1].into() + 0.114 * pixel[2].into()
}

impl<T: Level> Bands<'_, T> {
    pub fn pixels(&self) -> std::slice::ChunksExact<'_, T> {
        self.values.chunks_exact(self.count)
    }

    pub fn band(&self, band: usize) -> Result<HeightMap> {
        T::map(self.width, self.height, self.pixels().map(|pixel| pixel[band]))
    }

    /// The picture's grey values. Fails if it is ambiguous which channel holds the heights.
    pub fn grey(&self) -> Result<HeightMap> {
        let ambiguous = |cause: &str, remedy: &str| Err(Error::new(ErrorKind::Ambiguous, "height map", cause, remedy));
        let varies = |band: usize| self.pixels().any(|pixel| pixel[band] != self.values[band]);
        let is_hole = |pixel: &[T]| pixel[0].into().is_nan();
        if self.count < 3 || self.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[0] == pixel[2] || is_hole(pixel)) {
            if alpha_band(self.count).is_some_and(|alpha| !varies(0) && varies(alpha)) {
                return ambiguous(
                    "its grey is flat and only its alpha varies",
                    "read the alpha with --channel a, or the grey with --channel r",
                );
            }
            return self.band(0);
        }
        // A dull colour map with its heights in alpha can look like noisy grey.
        if alpha_band(self.count).is_some_and(varies) || !self.is_noisy_grey() {
            return ambiguous(
                "the picture is coloured, so its heights could be in any channel",
                "choose one with --channel r|g|b|a, or unpack a map tile with --encoding terrain-rgb|terrarium",
            );
        }
        self.brightness()
    }

    /// The luma as heights. The picture must have at least three bands.
    pub fn brightness(&self) -> Result<HeightMap> {
        match T::WHITE {
            Some(white) => u16::map(
                self.width,
                self.height,
                self.pixels().map(|pixel| (luma(pixel) / white * 65535.0 + 0.5) as u16),
            ),
            None => f32::map(self.width, self.height, self.pixels().map(luma)),
        }
    }

    /// Whether the channels differ by no more than lossy compression or dithering leaves in a grey picture.
    fn is_noisy_grey(&self) -> bool {
        let lumas = self.pixels().map(luma).filter(|value| value.is_finite());
        let (low, high) = lumas.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let step: f32 = T::WHITE.unwrap_or(high - low) / 255.0;
        let (mut sum, mut tint, mut strong): (f64, DVec2, usize) = (0.0, DVec2::ZERO, 0);
        for pixel in self.pixels() {
            let [r, g, b]: [f32; 3] = [0, 1, 2].map(|band| pixel[band].into());
            let spread: f32 = r.max(g).max(b) - r.min(g).min(b);
            if spread.is_finite() {
                sum += f64::from(spread);
                tint += DVec2::new((r - g).into(), (b - g).into());
                strong += usize::from(spread > 32.0 * step);
            }
        }
        // In a low-contrast picture, a slight colour difference may carry all the information.
        let allowed: f32 = ((high - low) / 8.0).min(8.0 * step).max(2.0 * step);
        // Noise averages out, and a tint does not.
        let tint: f64 = tint.abs().max_element().max((tint.x - tint.y).abs());
        let count: f64 = self.pixels().len() as f64;
        sum <= f64::from(allowed) * count && tint <= f64::from(2.0 * step) * count && strong as f64 <= count / 1000.0
    }
}

/// [`Bands`] of any type of sample.
pub(crate) enum AnyBands<'a> {
    Bytes(Bands<'a, u8>),
    Words(Bands<'a, u16>),
    Floats(Bands<'a, f32>),
}

impl<'a> AnyBands<'a> {
    pub fn of(image: &'a DynamicImage) -> Result<Self> {
        let (width, height, count) = (image.width(), image.height(), usize::from(image.color().channel_count()));
        check_size("height map", width, height, None)?;
        // An image's buffer may be longer than its pixels need.
        let length: usize = width as usize * height as usize * count;
        if let Some(flat) = image.as_flat_samples_u8() {
            Ok(Self::Bytes(Bands { width, height, count, values: &flat.samples[..length] }))
        } else if let Some(flat) = image.as_flat_samples_u16() {
            Ok(Self::Words(Bands { width, height, count, values: &flat.samples[..length] }))
        } else if let Some(flat) = image.as_flat_samples_f32() {
            Ok(Self::Floats(Bands { width, height, count, values: &flat.samples[..length] }))
        } else {
            let cause: String = format!("its samples are {:?}", image.color());
            Err(Error::new(ErrorKind::Unsupported, "height map", cause, "convert it to 16-bit or float samples"))
        }
    }
}

/// Reads integer samples as 0 to 1 and keeps floats. A coloured picture is refused.
impl TryFrom<&DynamicImage> for HeightMap {
    type Error = Error;

    fn try_from(image: &DynamicImage) -> Result<Self> {
        match AnyBands::of(image)? {
            AnyBands::Bytes(bands) => bands.grey(),
            AnyBands::Words(bands) => bands.grey(),
            AnyBands::Floats(bands) => bands.grey(),
        }
    }
}

/// Treats the samples as sRGB.
impl TryFrom<DynamicImage> for ColorMap {
    type Error = Error;

    fn try_from(image: DynamicImage) -> Result<Self> {
        let (width, height) = (image.width(), image.height());
        check_size("colour map", width, height, None)?;
        let mut bytes: Vec<u8> = image.into_rgba8().into_raw();
        bytes.truncate(width as usize * height as usize * 4);
        Self::from_rgba8(width, height, bytes)
    }
}

impl From<&ColorMap> for image::RgbaImage {
    fn from(map: &ColorMap) -> Self {
        let width: usize = map.width() as usize;
        Self::from_fn(map.width(), map.height(), |x, y| image::Rgba(map.pixels()[y as usize * width + x as usize]))
    }
}
