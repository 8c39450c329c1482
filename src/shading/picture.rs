//! The image that the renderers draw into.

use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// An sRGB picture with straight alpha: four bytes a pixel, top row first.
///
/// ```
/// let picture = basrelief::raster::Picture::new(640, 360)?;
/// assert_eq!(picture.get(639, 359), Some([0, 0, 0, 0]));
/// assert_eq!(picture.as_bytes().len(), 640 * 360 * 4);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// A transparent picture.
    ///
    /// # Errors
    /// A side is zero, or longer than [`limits::PICTURE_SIDE`].
    pub fn new(width: u32, height: u32) -> Result<Self> {
        if width.min(height) == 0 {
            return Err(Error::setting("picture size", format!("{width}x{height}"), "at least one pixel each way"));
        }
        if width.max(height) > limits::PICTURE_SIDE {
            let cause: String = format!("{width}x{height} is past the limit of {} pixels a side", limits::PICTURE_SIDE);
            return Err(Error::new(ErrorKind::LimitExceeded, "picture size", cause, "ask for a smaller picture"));
        }
        Ok(Self { width, height, pixels: vec![[0; 4]; width as usize * height as usize] })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Red, green, blue and alpha of one pixel; `None` outside the picture.
    pub fn get(&self, column: u32, row: u32) -> Option<[u8; 4]> {
        (column < self.width && row < self.height).then(|| self.pixels[(row * self.width + column) as usize])
    }

    /// The pixels, row after row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixels as bytes, row after row.
    pub fn as_bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// Converts the picture into its bytes, without copying them.
    pub fn into_bytes(self) -> Vec<u8> {
        self.pixels.into_flattened()
    }

    /// Fails unless the picture has the given size, which is a view's.
    pub(crate) fn check_size(&self, [width, height]: [u32; 2]) -> Result<()> {
        if (self.width, self.height) == (width, height) {
            return Ok(());
        }
        let size: String = format!("{}x{}", self.width, self.height);
        Err(Error::setting("picture size", size, &format!("the size of the view, {width}x{height}")))
    }

    /// Mutable access to the pixels, row after row.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

#[cfg(feature = "image")]
impl From<Picture> for image::RgbaImage {
    fn from(picture: Picture) -> Self {
        Self::from_raw(picture.width, picture.height, picture.into_bytes()).expect("a picture has four bytes a pixel")
    }
}
