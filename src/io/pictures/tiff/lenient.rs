//! Blocks that libtiff reads and `tiff-reader` does not: a padded last strip, LZW without its end code, and the fax
//! codes. The crate `tiff` reads those, but neither sparse files nor the newer compressions.

use std::io::Cursor;

use image::ImageFormat;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff_reader::{ColorModel, Ifd, RasterLayout};

use super::blocks::absent_blocks;
use crate::io::pictures::{Raster, decode_other};
use crate::io::source::Source;

/// None, fax, LZW, Deflate, PackBits, and Deflate's legacy code.
const COMPRESSIONS: [u16; 7] = [1, 3, 4, 5, 8, 32773, 32946];

fn suits(image: &Ifd, layout: &RasterLayout) -> bool {
    COMPRESSIONS.contains(&image.compression()) && absent_blocks(image, layout).is_empty()
}

pub(super) fn picture(source: &Source, image: &Ifd, layout: &RasterLayout) -> Option<Raster> {
    suits(image, layout).then(|| decode_other(source, ImageFormat::Tiff).ok())?
}

/// Interleaved, in this machine's byte order.
pub(super) fn stored_bytes(source: &Source, image: &Ifd, layout: &RasterLayout) -> Option<Vec<u8>> {
    // The `tiff` crate would invert white-is-zero grey, and would not interleave planar bands.
    let is_plain: bool =
        matches!(image.color_model(), Ok(ColorModel::Grayscale { white_is_zero: false, .. } | ColorModel::Rgb { .. }))
            && (layout.planar_configuration == 1 || layout.samples_per_pixel == 1)
            && layout.bits_per_sample.is_multiple_of(8);
    (is_plain && suits(image, layout)).then_some(())?;
    let length: usize = layout.width * layout.height * layout.samples_per_pixel * layout.bytes_per_sample;
    let mut limits: Limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (length, source.bytes.len());
    let mut samples: DecodingResult = DecodingResult::U8(Vec::new());
    Decoder::new(Cursor::new(&source.bytes)).ok()?.with_limits(limits).read_image_to_buffer(&mut samples).ok()?;
    Some(samples.as_buffer(0).as_bytes().to_vec()).filter(|bytes| bytes.len() == length)
}
