//! DDS and KTX2, written here from their specifications.

use std::io::Write;

use basrelief::io::{Channel, HeightReader};
use basrelief::{ColorMap, ErrorKind, HeightMap};

use super::samples::*;

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// `format` is the flags, FourCC, bit count and masks of a pixel format. `caps` is the header's `dwCaps2`.
pub fn dds(size: [u32; 2], format: [u32; 7], caps: u32, texels: &[u8]) -> Vec<u8> {
    let header = words(&[124, 0x1007, size[1], size[0], 0, 0, 1]);
    [b"DDS ", &header[..], &[0; 44], &words(&[32]), &words(&format), &words(&[0x1000, caps, 0, 0, 0]), texels].concat()
}

fn dx10(size: [u32; 2], format: u32, texels: &[u8]) -> Vec<u8> {
    let code = u32::from_le_bytes(*b"DX10");
    dds(size, [4, code, 0, 0, 0, 0, 0], 0, &[&words(&[format, 3, 0, 1, 0]), texels].concat())
}

pub fn ktx2(size: [u32; 2], format: u32, scheme: u32, pair: &str, texels: &[u8]) -> Vec<u8> {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    zlib.write_all(texels).unwrap();
    let packed = match scheme {
        2 => ruzstd::encoding::compress_to_vec(texels, ruzstd::encoding::CompressionLevel::Fastest),
        3 => zlib.finish().unwrap(),
        _ => texels.into(),
    };
    let mut pairs = [&words(&[pair.len() as u32]), pair.as_bytes()].concat();
    pairs.resize(pairs.len().next_multiple_of(4), 0);
    let header = words(&[format, 1, size[0], size[1], 0, 0, 1, 1, scheme, 104, 4, 108, pairs.len() as u32, 0, 0, 0, 0]);
    let level = words(&[108 + pairs.len() as u32, 0, packed.len() as u32, 0, texels.len() as u32, 0]);
    [b"\xABKTX 20\xBB\r\n\x1A\n", &header[..], &level, &words(&[4]), &pairs, &packed].concat()
}

pub const WRITER: &str = "KTXwriter\0tests\0";
pub const GREY_16: [u32; 7] = [0x20000, 0, 16, 0xFFFF, 0, 0, 0];

fn read(bytes: Vec<u8>) -> Vec<Option<f32>> {
    samples_of(&HeightReader::new().read("texture", bytes).unwrap())
}

#[test]
fn uncompressed_texels_keep_their_bits() {
    let picture = hills(5, 3);
    let (texels, right) = (picture.as_bytes(), samples_of(&HeightMap::try_from(&picture).unwrap()));
    for bytes in [dds([5, 3], GREY_16, 0, texels), dx10([5, 3], 56, texels)] {
        assert_eq!(read(bytes), right);
    }
    for scheme in [0, 2, 3] {
        assert_eq!(read(ktx2([5, 3], 70, scheme, WRITER, texels)), right);
    }
    let floats = [-3.5_f32, 8848.0].map(f32::to_le_bytes).concat();
    for bytes in [dx10([2, 1], 41, &floats), ktx2([2, 1], 100, 0, WRITER, &floats)] {
        assert_eq!(read(bytes), [Some(-3.5), Some(8848.0)]);
    }
    assert_eq!(read(dds([2, 1], [2, 0, 8, 0, 0, 0, 255], 0, &[0, 51])), [Some(0.0), Some(0.2)]);
    // Grey with the masks that Pillow writes, and with alpha.
    assert_eq!(
        read(dds([2, 1], [0x20000, 0, 8, 255 << 24, 255 << 24, 255 << 24, 0], 0, &[0, 51])),
        [Some(0.0), Some(0.2)]
    );
    assert_eq!(read(dds([2, 1], [0x20001, 0, 16, 255, 0, 0, 255 << 8], 0, &[0, 9, 51, 7])), [Some(0.0), Some(0.2)]);
}

#[test]
fn bc4_keeps_the_levels_between_its_ends() {
    // The two endpoints, and then the indices 0, 1, 2 and 7 in the first row.
    let block = [11, 10, 0b1000_1000, 0b0000_1110, 0, 0, 0, 0];
    let legacy = [4, u32::from_le_bytes(*b"ATI1"), 0, 0, 0, 0, 0];
    for bytes in [dds([4, 1], legacy, 0, &block), dx10([4, 1], 80, &block), ktx2([4, 1], 139, 0, WRITER, &block)] {
        for (got, right) in read(bytes).into_iter().zip([11.0, 10.0, 76.0 / 7.0, 71.0 / 7.0]) {
            assert!((got.unwrap() * 255.0 - right).abs() < 0.005, "{got:?}, not {right}");
        }
    }
}

#[test]
fn orientation_and_swizzle_hold() {
    assert_eq!(read(ktx2([1, 2], 9, 0, "KTXorientation\0ru\0", &[0, 255])), [Some(1.0), Some(0.0)]);
    let pair = ktx2([2, 1], 16, 0, "KTXswizzle\0rrrg\0", &[51, 255, 102, 0]);
    assert_eq!(read(pair.clone()), [Some(0.2), Some(0.4)]);
    assert_eq!(HeightReader::new().channel(Channel::Alpha).read("a", &pair[..]).unwrap().get(0, 0), Some(1.0));
    assert_eq!(
        ColorMap::open(Folder::new().write("a.ktx2", pair)).unwrap().pixels(),
        [[51, 51, 51, 255], [102, 102, 102, 0]]
    );
}

#[test]
fn what_is_not_one_whole_picture_is_refused() {
    for (bytes, kind, words) in [
        (dds([2, 2], GREY_16, 0xFE00, &[0; 48]), ErrorKind::Unsupported, "cube map"),
        (dds([9000, 9000], GREY_16, 0, &[0; 48]), ErrorKind::Corrupt, "cannot hold 9000x9000"),
        (ktx2([4, 4], 0, 0, WRITER, &[0; 16]), ErrorKind::Unsupported, "Basis Universal"),
        (ktx2([4, 4], 70, 2, WRITER, &[0; 16]), ErrorKind::Corrupt, "cannot hold 4x4"),
    ] {
        assert_refused(HeightReader::new().read("a.bin", bytes), kind, &["a.bin", words]);
    }
}
