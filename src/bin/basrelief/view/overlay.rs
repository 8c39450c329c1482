//! Copies the picture into the window's pixels, and draws text over it.

use basrelief::raster::Picture;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const HEIGHT: RasterHeight = RasterHeight::Size16;
const LETTER: [usize; 2] = [get_raster_width(FontWeight::Regular, HEIGHT), HEIGHT.val()];

/// Rows of `0x00RRGGBB`.
pub struct Screen<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    /// Screen pixels per font pixel, along each axis.
    pub zoom: usize,
}

impl Screen<'_> {
    /// Stretches the picture if its size differs from the screen's, which happens while frames fail to draw.
    pub fn show(&mut self, picture: &Picture) {
        let (columns, rows, height) =
            (picture.width() as usize, picture.height() as usize, self.pixels.len() / self.width);
        let pack = |[red, green, blue, _]: [u8; 4]| u32::from_be_bytes([0, red, green, blue]);
        for (y, row) in self.pixels.chunks_exact_mut(self.width).enumerate() {
            let source: &[[u8; 4]] = &picture.pixels()[y * rows / height * columns..][..columns];
            if columns == self.width {
                row.iter_mut().zip(source).for_each(|(pixel, &color)| *pixel = pack(color));
            } else {
                row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = pack(source[x * columns / self.width]));
            }
        }
    }

    /// White lines on a dark panel, in the top or the bottom left corner.
    pub fn write(&mut self, lines: &[impl AsRef<str>], at_bottom: bool) {
        let Some(letters) = lines.iter().map(|line| line.as_ref().chars().count() + 2).max() else { return };
        let panel: usize = lines.len() * LETTER[1] * self.zoom;
        let top: usize = if at_bottom { (self.pixels.len() / self.width).saturating_sub(panel) } else { 0 };
        let bands = self.pixels[top * self.width..].chunks_mut(self.width * LETTER[1] * self.zoom);
        for (line, band) in lines.iter().zip(bands) {
            let padded = " ".chars().chain(line.as_ref().chars()).chain(std::iter::repeat(' ')).take(letters);
            let raster = |letter: char| get_raster(letter, FontWeight::Regular, HEIGHT);
            let glyphs: Vec<_> = padded.filter_map(|letter| raster(letter).or_else(|| raster('?'))).collect();
            for (y, row) in band.chunks_exact_mut(self.width).enumerate() {
                for (glyph, cell) in glyphs.iter().zip(row.chunks_mut(LETTER[0] * self.zoom)) {
                    for (x, pixel) in cell.iter_mut().enumerate() {
                        let ink: u32 = glyph.pixel(x / self.zoom, y / self.zoom).unwrap_or(0).into();
                        *pixel = (*pixel >> 2 & 0x3f_3f3f) + ink * 3 / 4 * 0x01_0101;
                    }
                }
            }
        }
    }
}
