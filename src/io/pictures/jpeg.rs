//! JPEG. `image` runs the same decoder leniently, and so fills in a cut file with grey that would pass for a plateau.

use rustc_hash::FxHashMap;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Raster, Samples};
use crate::error::{ErrorKind, Result};
use crate::io::source::Source;

const START_OF_SCAN: u8 = 0xDA;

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
    // A block of 8x8 pixels takes a bit at the least. The decoder would find that out only after allocating.
    if u64::from(width) * u64::from(height) / (64 * 8) > source.bytes.len() as u64 {
        return Err(source.too_short_for(width, height));
    }
    if decoder.info().is_some_and(|info| info.sof.is_progressive()) && !has_last_scans(&source.bytes) {
        return Err(source.damaged("its last scans are missing"));
    }
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colors));
    Ok(Raster { width, height, count, samples: Samples::Bytes(decoder.decode().map_err(failed)?) })
}

/// Whether a progressive file's scans bring each component's 64 coefficients down to their last bit. Without the later ones
/// it is still a valid JPEG, though a blurred one, so even a strict decoder takes it.
fn has_last_scans(mut rest: &[u8]) -> bool {
    let mut finished: FxHashMap<u8, u64> = FxHashMap::default();
    let is_marker = |pair: &[u8]| matches!(pair, [0xFF, 0xC0..=0xCF | 0xD9..=0xFE]);
    while let Some(at) = rest.windows(2).position(is_marker)
        && let [_, marker @ (..=0xD8 | 0xDA..), high, low, ref after @ ..] = rest[at..]
        && let Some((segment, after)) = after.split_at_checked(usize::from(u16::from_be_bytes([high, low])).max(2) - 2)
    {
        if let (START_OF_SCAN, [_, components @ .., first, last, bits]) = (marker, segment) {
            let band: u64 = (*first..=*last.min(&63)).filter(|_| bits & 15 == 0).map(|index| 1 << index).sum();
            components.iter().step_by(2).for_each(|&component| *finished.entry(component).or_default() |= band);
        }
        rest = after;
    }
    finished.values().all(|&coefficients| coefficients == u64::MAX)
}
