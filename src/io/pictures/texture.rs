//! The finest level of a game's texture, from DDS or KTX2. `dds` decodes the texels of both.

use std::io::Read;

use dds::header::{Dx9Header, Dx9PixelFormat, Dx10Header, DxgiFormat, Header, ParseOptions, PixelFormatFlags};
use dds::{Channels, ColorFormat, DecodeOptions, Format, ImageViewMut, PixelInfo, Precision, Size};
use ktx2::SupercompressionScheme;

use super::{Raster, Samples};
use crate::error::{Error, ErrorKind, Result};
use crate::io::source::Source;

pub(super) fn decode_dds(source: &Source) -> Result<Raster> {
    let mut rest: &[u8] = &source.bytes;
    let options: ParseOptions = ParseOptions::new_permissive(Some(rest.len() as u64));
    let header: Header = Header::read(&mut rest, &options).map_err(|error| source.damaged(error))?;
    if header.is_cube_map() || header.is_volume() || header.array_size() > 1 {
        return Err(not_one_picture(source));
    }
    let (format, swizzle) = grey_format(&header)
        .map_or_else(|| Format::from_header(&header).map(|it| (it, "")), Ok)
        .map_err(|error| unsupported(source, error))?;
    Ok(arranged(decode(source, rest.len() as u64, &mut rest, header.size(), format)?, b"", swizzle.as_bytes()))
}

/// The format and swizzle of grey textures that `dds` does not recognise. Writers disagree on the luminance masks, but
/// not on the byte layout.
fn grey_format(header: &Header) -> Option<(Format, &'static str)> {
    match header {
        Header::Dx9(Dx9Header { pixel_format: Dx9PixelFormat::Mask(mask), .. }) => {
            mask.flags.contains(PixelFormatFlags::LUMINANCE).then_some(())?;
            match (u32::from(mask.rgb_bit_count), mask.flags.contains(PixelFormatFlags::ALPHAPIXELS)) {
                (8, false) => Some((Format::R8_UNORM, "")),
                (16, true) => Some((Format::R8G8_UNORM, "rrrg")),
                _ => None,
            }
        }
        Header::Dx10(Dx10Header { dxgi_format, .. }) => match *dxgi_format {
            DxgiFormat::R8_UINT => Some((Format::R8_UNORM, "")),
            DxgiFormat::R16_UINT | DxgiFormat::D16_UNORM => Some((Format::R16_UNORM, "")),
            DxgiFormat::D32_FLOAT => Some((Format::R32_FLOAT, "")),
            _ => None,
        },
        Header::Dx9(_) => None,
    }
}

pub(super) fn decode_ktx2(source: &Source) -> Result<Raster> {
    let file = ktx2::Reader::new(&source.bytes[..]).map_err(|error| source.damaged(error))?;
    let header: ktx2::Header = file.header();
    if header.pixel_depth.max(header.layer_count).max(header.face_count) > 1 {
        return Err(not_one_picture(source));
    }
    let format: Format = match header.format {
        Some(named) => format_of(named).ok_or_else(|| unsupported(source, format!("its texels are {named:?}")))?,
        None => return Err(unsupported(source, "its texels are Basis Universal")),
    };
    let level: ktx2::Level<'_> = file.levels().next().ok_or_else(|| source.damaged("it has no levels"))?;
    let mut texels: Box<dyn Read> = match header.supercompression_scheme {
        None => Box::new(level.data),
        Some(SupercompressionScheme::ZLIB) => Box::new(flate2::read::ZlibDecoder::new(level.data)),
        Some(SupercompressionScheme::Zstandard) => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(level.data).map_err(|error| source.damaged(error))?)
        }
        Some(other) => return Err(unsupported(source, format!("it is packed as {other:?}"))),
    };
    let length: u64 =
        header.supercompression_scheme.map_or(level.data.len() as u64, |_| level.uncompressed_byte_length);
    let size: Size = Size::new(header.pixel_width, header.pixel_height.max(1));
    let value = |wanted: &str| file.key_value_data().find(|(key, _)| *key == wanted).map_or(&[][..], |(_, it)| it);
    Ok(arranged(decode(source, length, &mut texels, size, format)?, value("KTXorientation"), value("KTXswizzle")))
}

fn unsupported(source: &Source, cause: impl std::fmt::Display) -> Error {
    source.error(ErrorKind::Unsupported, cause, "save it as R8, R16, RGBA8, floats or BC4")
}

fn not_one_picture(source: &Source) -> Error {
    source.error(ErrorKind::Unsupported, "it is an array, a cube map or a volume", "save the one picture alone")
}

/// `length` is the number of bytes that `texels` yields.
fn decode(source: &Source, length: u64, texels: &mut dyn Read, size: Size, format: Format) -> Result<Raster> {
    let channels: Channels = if format.channels() == Channels::Alpha { Channels::Rgba } else { format.channels() };
    // These formats interpolate between their 8-bit endpoints, so they need more than 8 bits.
    let is_finer: bool =
        matches!(format, Format::BC4_UNORM | Format::BC4_SNORM | Format::BC5_UNORM | Format::BC5_SNORM);
    let color: ColorFormat = ColorFormat::new(channels, if is_finer { Precision::U16 } else { format.precision() });
    let decoded: u64 = size.pixels().saturating_mul(color.bytes_per_pixel().into());
    source.check_claim(size.width, size.height, decoded)?;
    if PixelInfo::from(format).surface_bytes(size).is_none_or(|needed| needed > length) {
        return Err(source.too_short_for(size.width, size.height));
    }
    let mut bytes: Vec<u8> = vec![0; decoded as usize];
    let view = ImageViewMut::new(&mut bytes, size, color).ok_or_else(|| source.damaged("it has no texels"))?;
    dds::decode(texels, view, format, &DecodeOptions::default()).map_err(|error| source.damaged(error))?;
    let mut raster: Raster = Raster {
        width: size.width,
        height: size.height,
        count: channels.count().into(),
        samples: Samples::from_bytes(bytes, color.precision.size().into()),
    };
    if format.channels() == Channels::Alpha {
        raster = arranged(raster, b"", b"aaaa");
    }
    Ok(raster)
}

/// Applies KTX2's orientation, as in `rd`, and its swizzle, as in `rrrg`. Either may be empty.
fn arranged(raster: Raster, orientation: &[u8], swizzle: &[u8]) -> Raster {
    let Raster { width, height, count, .. } = raster;
    let (leftwards, upwards) = (orientation.first() == Some(&b'l'), orientation.get(1) == Some(&b'u'));
    // A single channel is read as grey, whatever the swizzle.
    let swizzle: Option<&[u8]> = swizzle.get(..4).filter(|letters| count > 1 && letters != b"rgba");
    if !leftwards && !upwards && swizzle.is_none() {
        return raster;
    }
    let (letters, white) = (swizzle.unwrap_or(&b"rgba"[..count]), raster.white().unwrap_or(1.0));
    let along = |count: u32, backwards: bool| (0..count).map(move |at| if backwards { count - 1 - at } else { at });
    let pixels = along(height, upwards)
        .flat_map(|row| along(width, leftwards).map(move |column| row as usize * width as usize + column as usize));
    let sample = |pixel: usize, letter: &u8| match b"rgba"[..count].iter().position(|band| band == letter) {
        Some(band) => raster.at(pixel, band),
        None if b"a1".contains(letter) => white,
        None => 0.0,
    };
    let values = pixels.flat_map(|pixel| letters.iter().map(move |letter| sample(pixel, letter)));
    let samples: Samples = match raster.samples {
        Samples::Bytes(_) => Samples::Bytes(values.map(|value| value as u8).collect()),
        Samples::Words(_) => Samples::Words(values.map(|value| value as u16).collect()),
        Samples::Floats(_) => Samples::Floats(values.collect()),
    };
    Raster { width, height, count: letters.len(), samples }
}

/// The Direct3D format with the same layout. sRGB makes no difference to the samples.
fn format_of(vulkan: ktx2::Format) -> Option<Format> {
    use ktx2::Format as Vk;
    Some(match vulkan {
        Vk::R8_UNORM | Vk::R8_SRGB | Vk::R8_UINT => Format::R8_UNORM,
        Vk::R8_SNORM => Format::R8_SNORM,
        Vk::R8G8_UNORM | Vk::R8G8_SRGB => Format::R8G8_UNORM,
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => Format::R8G8B8_UNORM,
        Vk::B8G8R8_UNORM | Vk::B8G8R8_SRGB => Format::B8G8R8_UNORM,
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Format::R8G8B8A8_UNORM,
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Format::B8G8R8A8_UNORM,
        Vk::R16_UNORM | Vk::R16_UINT | Vk::D16_UNORM => Format::R16_UNORM,
        Vk::R16_SNORM => Format::R16_SNORM,
        Vk::R16G16_UNORM => Format::R16G16_UNORM,
        Vk::R16G16B16A16_UNORM => Format::R16G16B16A16_UNORM,
        Vk::R16_SFLOAT => Format::R16_FLOAT,
        Vk::R16G16_SFLOAT => Format::R16G16_FLOAT,
        Vk::R16G16B16A16_SFLOAT => Format::R16G16B16A16_FLOAT,
        Vk::R32_SFLOAT | Vk::D32_SFLOAT => Format::R32_FLOAT,
        Vk::R32G32_SFLOAT => Format::R32G32_FLOAT,
        Vk::R32G32B32_SFLOAT => Format::R32G32B32_FLOAT,
        Vk::R32G32B32A32_SFLOAT => Format::R32G32B32A32_FLOAT,
        Vk::BC1_RGBA_UNORM_BLOCK | Vk::BC1_RGBA_SRGB_BLOCK => Format::BC1_UNORM,
        Vk::BC1_RGB_UNORM_BLOCK | Vk::BC1_RGB_SRGB_BLOCK => Format::BC1_UNORM,
        Vk::BC2_UNORM_BLOCK | Vk::BC2_SRGB_BLOCK => Format::BC2_UNORM,
        Vk::BC3_UNORM_BLOCK | Vk::BC3_SRGB_BLOCK => Format::BC3_UNORM,
        Vk::BC4_UNORM_BLOCK => Format::BC4_UNORM,
        Vk::BC4_SNORM_BLOCK => Format::BC4_SNORM,
        Vk::BC5_UNORM_BLOCK => Format::BC5_UNORM,
        Vk::BC5_SNORM_BLOCK => Format::BC5_SNORM,
        Vk::BC6H_UFLOAT_BLOCK => Format::BC6H_UF16,
        Vk::BC6H_SFLOAT_BLOCK => Format::BC6H_SF16,
        Vk::BC7_UNORM_BLOCK | Vk::BC7_SRGB_BLOCK => Format::BC7_UNORM,
        _ => return None,
    })
}
