//! The strips or tiles of an image.

use std::ops::Range;

use tiff_reader::{Ifd, RasterLayout};

use crate::error::Result;
use crate::io::source::Source;

/// A tile may be this many bytes larger than its whole image.
const TILE_OVERHANG: u64 = 1 << 28;

/// Rejects an image whose declared size or tile size is too large.
pub(super) fn check_claims(source: &Source, image: &Ifd) -> Result<()> {
    let bits: u16 = image.bits_per_sample().ok().and_then(|bits| bits.first().copied()).unwrap_or(1);
    let each: u64 = u64::from(image.samples_per_pixel()) * u64::from(bits.div_ceil(8));
    let bytes = |width: u32, height: u32| (u64::from(width) * u64::from(height)).saturating_mul(each);
    let whole: u64 = bytes(image.width(), image.height());
    source.check_claim(image.width(), image.height(), whole)?;
    match image.tile_width().zip(image.tile_height()) {
        Some((width, height)) if bytes(width, height).saturating_sub(whole) > TILE_OVERHANG => {
            Err(source.damaged(format!("its tiles of {width}x{height} are far larger than the image")))
        }
        _ => Ok(()),
    }
}

/// A strip or a tile.
pub(super) struct Block {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub bands: Range<usize>,
}

/// The blocks that a sparse file leaves out.
pub(super) fn absent_blocks(image: &Ifd, layout: &RasterLayout) -> Vec<Block> {
    let (size, offsets) = match image.tile_width().zip(image.tile_height()) {
        Some((width, height)) => ([width, height], image.tile_offsets()),
        None => ([image.width(), image.rows_per_strip()], image.strip_offsets()),
    };
    let [width, height] = size.map(|side| side.max(1) as usize);
    let (across, down) = (layout.width.div_ceil(width), layout.height.div_ceil(height));
    let block = |index: usize| -> Block {
        let (column, row, plane) = (index % across * width, index / across % down * height, index / across / down);
        Block {
            columns: column..layout.width.min(column + width),
            rows: row..layout.height.min(row + height),
            bands: if layout.planar_configuration == 1 { 0..layout.samples_per_pixel } else { plane..plane + 1 },
        }
    };
    let places = offsets.into_iter().flatten().enumerate();
    places.filter(|(_, offset)| *offset == 0).map(|(index, _)| block(index)).collect()
}

/// Whether a block has an offset but a length of zero. `tiff-reader` would read it as a block of zeros.
pub(super) fn lacks_a_length(image: &Ifd) -> bool {
    let offsets = image.tile_offsets().or_else(|| image.strip_offsets()).into_iter().flatten();
    let lengths = image.tile_byte_counts().or_else(|| image.strip_byte_counts()).into_iter().flatten();
    offsets.zip(lengths).any(|(offset, length)| offset != 0 && length == 0)
}
