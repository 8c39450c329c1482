//! JPEG. `image` runs the same decoder leniently, and so fills in a cut file with grey that would pass for a plateau.

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Raster, Samples};
use crate::error::{ErrorKind, Result};
use crate::io::source::Source;

pub(super) fn decode(source: &Source) -> Result<Raster> {
    let failed = |error: DecodeErrors| match error {
        DecodeErrors::Unsupported(what) => source.error(ErrorKind::Unsupported, format!("{what:?}"), "save it as PNG"),
        other => source.damaged(other),
    };
    // Stray bytes between the headers are common and lose nothing, so only the scans are read strictly.
    let options: DecoderOptions =
        DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&source.bytes[..]), options);
    decoder.decode_headers().map_err(failed)?;
    let (width, height) = decoder.info().map_or((0, 0), |info| (u32::from(info.width), u32::from(info.height)));
    let colors: ColorSpace =
        if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    let count: usize = colors.num_components();
    source.check_claim(width, height, u64::from(width) * u64::from(height) * count as u64)?;
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colors));
    Ok(Raster { width, height, count, samples: Samples::Bytes(decoder.decode().map_err(failed)?) })
}
