//! JPEG. `image` runs the same decoder leniently, and fills a truncated file with grey, which would look like a
//! plateau.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Raster, Samples};
use crate::error::{ErrorKind, Result};
use crate::io::source::Source;

const PROGRESSIVE_FRAME: u8 = 0xC2;
const END_OF_IMAGE: u8 = 0xD9;
const START_OF_SCAN: u8 = 0xDA;

pub(super) fn decode(source: &Source) -> Result<Raster> {
    let failed = |error: DecodeErrors| match error {
        DecodeErrors::Unsupported(what) => source.error(ErrorKind::Unsupported, format!("{what:?}"), "save it as PNG"),
        other => source.damaged(other),
    };
    // Stray bytes between the headers are common and harmless, so only the scans are read strictly.
    let options: DecoderOptions =
        DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let bytes: Cow<'_, [u8]> =
        made_strict(&source.bytes).ok_or_else(|| source.damaged("its last scans are missing"))?;
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options);
    decoder.decode_headers().map_err(failed)?;
    let (width, height) = decoder.info().map_or((0, 0), |info| (u32::from(info.width), u32::from(info.height)));
    let colors: ColorSpace =
        if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    let count: usize = colors.num_components();
    source.check_claim(width, height, u64::from(width) * u64::from(height) * count as u64)?;
    // An 8x8 block takes at least one bit. The decoder would detect a shorter file only after allocating.
    if u64::from(width) * u64::from(height) / (64 * 8) > source.bytes.len() as u64 {
        return Err(source.too_short_for(width, height));
    }
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colors));
    Ok(Raster { width, height, count, samples: Samples::Bytes(decoder.decode().map_err(failed)?) })
}

/// Even a strict decoder accepts a truncated progressive file, and gives a blurred picture. Returns `None` if the scans
/// do not refine every coefficient to its last bit. Otherwise it inserts an invalid Huffman code after the last scan,
/// so that the decoder fails if that scan is truncated.
fn made_strict(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let (mut finished, mut is_progressive) = (FxHashMap::<u8, u64>::default(), false);
    let to_marker = |rest: &[u8]| rest.windows(2).position(|pair| matches!(pair, [0xFF, 0xC0..=0xCF | 0xD9..=0xFE]));
    let (mut at, mut end_of_scans) = (to_marker(bytes).unwrap_or(0), 0);
    while let [0xFF, marker, high, low, ref after @ ..] = bytes[at..]
        && marker != END_OF_IMAGE
        && let Some(segment) = after.get(..usize::from(u16::from_be_bytes([high, low])).saturating_sub(2))
    {
        at += 4 + segment.len();
        at += to_marker(&bytes[at..]).unwrap_or(bytes.len() - at);
        is_progressive |= marker == PROGRESSIVE_FRAME;
        if let (START_OF_SCAN, [_, components @ .., first, last, bits]) = (marker, segment) {
            let band: u64 = (*first..=*last.min(&63)).filter(|_| bits & 15 == 0).map(|index| 1 << index).sum();
            components.iter().step_by(2).for_each(|&component| *finished.entry(component).or_default() |= band);
            end_of_scans = at;
        }
    }
    if !is_progressive {
        return Some(bytes.into());
    }
    let padded = || [&bytes[..end_of_scans], [[0xFF, 0]; 1024].as_flattened(), &bytes[end_of_scans..]].concat().into();
    finished.values().all(|&coefficients| coefficients == u64::MAX).then(padded)
}
