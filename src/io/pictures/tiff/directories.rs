//! `tiff-reader` parses every tag of every image first, and rejects a file if any tag is huge or broken, such as
//! Photoshop's layers. So it is given a copy with only the needed tags.

use tiff_reader::ByteOrder;
use tiff_reader::header::TiffHeader;

/// The tags of the samples and their colours, of GeoTIFF, of GDAL, and of LERC.
const NEEDED: [u16; 35] = [
    254, 256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 284, 317, 320, 322, 323, 324, 325, 332, 338, 339, 347, 529,
    530, 531, 532, 33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113, 50674,
];
/// The most images to keep. A mask comes right after the overviews at the latest, and there are fewer overviews than
/// this.
const MOST_IMAGES: usize = 64;

pub(super) struct Trimmed {
    pub bytes: Vec<u8>,
    /// The chain of directories points past the end of the file.
    pub is_cut: bool,
}

/// Keeps the first entry of each needed tag, except the tag `dropped`.
pub(super) fn trimmed(original: &[u8], header: &TiffHeader, dropped: Option<u16>) -> Trimmed {
    // A directory is a count, entries, and the next one's offset. An entry is a tag, a type, a count and a value.
    let (count_size, word) = if header.is_bigtiff() { (8, 8) } else { (2, 4) };
    let is_big: bool = header.byte_order == ByteOrder::BigEndian;
    let number = |at: usize, size: usize| -> Option<usize> {
        let (digits, add) =
            (original.get(at..)?.get(..size)?.iter(), |sum: u64, &digit: &u8| sum << 8 | u64::from(digit));
        if is_big { digits.fold(0, add) } else { digits.rfold(0, add) }.try_into().ok()
    };
    // The offset at which a directory's entries end, and the link to the next directory that is stored there.
    let link_of = |start: usize| -> Option<(usize, usize)> {
        let link: usize = number(start, count_size)?.checked_mul(4 + 2 * word)?.checked_add(start + count_size)?;
        Some((link, number(link, word)?))
    };
    let mut copy: Trimmed = Trimmed { bytes: original.to_vec(), is_cut: false };
    let mut starts: Vec<usize> = vec![header.first_ifd_offset as usize];
    while let Some(&start) = starts.last()
        && let Some((link, next)) = link_of(start)
    {
        let mut entries: Vec<usize> = (start + count_size..link).step_by(4 + 2 * word).collect();
        let mut wanted: Vec<u16> = NEEDED.into_iter().filter(|&tag| dropped != Some(tag)).collect();
        entries.retain(|&entry| wanted.extract_if(.., |tag| number(entry, 2) == Some((*tag).into())).count() > 0);
        copy.is_cut = next != 0 && link_of(next).is_none();
        let is_last: bool = next == 0 || copy.is_cut || starts.contains(&next) || starts.len() == MOST_IMAGES;

        let mut directory: Vec<u8> = vec![0; count_size];
        directory[if is_big { count_size - 1 } else { 0 }] = entries.len() as u8;
        entries.iter().for_each(|&entry| directory.extend(&original[entry..][..4 + 2 * word]));
        directory.extend(if is_last { &[0; 8][..word] } else { &original[link..][..word] });
        copy.bytes[start..][..directory.len()].copy_from_slice(&directory);
        if is_last {
            break;
        }
        starts.push(next);
    }
    copy
}
