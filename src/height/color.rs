//! A colour map.

use std::sync::Arc;

use glam::DVec2;

use super::map::check_size;
use crate::error::Result;
use crate::key::fresh_stamp;

/// An sRGB picture with straight alpha, top row first. Clones share their pixels.
#[derive(Clone)]
pub struct ColorMap {
    width: u32,
    height: u32,
    pixels: Arc<Vec<u8>>,
    stamp: u64,
    /// The PNG or JPEG file that it was read from, which a baked file copies.
    #[cfg(feature = "io")]
    pub(crate) file: Option<Arc<[u8]>>,
}

impl ColorMap {
    /// Takes four bytes a pixel: red, green, blue, alpha.
    ///
    /// # Errors
    /// The map is empty, too large, or `bytes` does not fit its size.
    pub fn from_rgba8(width: u32, height: u32, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes: Vec<u8> = bytes.into();
        check_size("colour map", width, height, Some((bytes.len(), 4)))?;
        Ok(Self {
            width,
            height,
            pixels: Arc::new(bytes),
            stamp: fresh_stamp(),
            #[cfg(feature = "io")]
            file: None,
        })
    }

    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixels, row after row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.pixels.as_chunks().0
    }

    /// Whether the pixel at coordinates from 0 to 1 has less alpha than `cutoff`.
    pub(crate) fn is_cut_at(&self, uv: DVec2, cutoff: f32) -> bool {
        let pixel = |at: f64, count: u32| ((at * f64::from(count)) as u32).min(count - 1) as usize;
        let index: usize = pixel(uv.y, self.height) * self.width as usize + pixel(uv.x, self.width);
        f32::from(self.pixels()[index][3]) < cutoff * 255.0
    }

    /// Equal only for maps with the same pixels.
    pub(crate) fn stamp(&self) -> u64 {
        self.stamp
    }
}

impl std::fmt::Debug for ColorMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ColorMap({}x{})", self.width, self.height)
    }
}
