//! Heights in the bytes of a Bevy image.

use std::ops::Range;

use basrelief::HeightMap;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat as Format;

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Byte,
    Short,
    Float,
}

/// The layout of the red channel in an image's first layer and mip level. `Image::get_color_at` would decode sRGB,
/// which Bevy assumes for every 8-bit file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Texels {
    pub size: UVec2,
    stride: usize,
    offset: usize,
    depth: Depth,
}

/// The texels of a rectangle, row by row. `max` is exclusive.
pub(crate) fn places(rect: URect) -> impl Iterator<Item = UVec2> {
    (rect.min.y..rect.max.y).flat_map(move |row| (rect.min.x..rect.max.x).map(move |column| UVec2::new(column, row)))
}

impl Texels {
    /// An image's layout, and the bytes of its first layer and mip level.
    pub fn of(image: &Image) -> Result<(Self, &[u8]), String> {
        let (depth, stride, offset) = match image.texture_descriptor.format {
            Format::R8Unorm | Format::R8Uint => (Depth::Byte, 1, 0),
            Format::Rg8Unorm | Format::Rg8Uint => (Depth::Byte, 2, 0),
            Format::Rgba8Unorm | Format::Rgba8UnormSrgb | Format::Rgba8Uint => (Depth::Byte, 4, 0),
            Format::Bgra8Unorm | Format::Bgra8UnormSrgb => (Depth::Byte, 4, 2),
            Format::R16Unorm | Format::R16Uint => (Depth::Short, 2, 0),
            Format::Rg16Unorm | Format::Rg16Uint => (Depth::Short, 4, 0),
            Format::Rgba16Unorm | Format::Rgba16Uint => (Depth::Short, 8, 0),
            Format::R32Float => (Depth::Float, 4, 0),
            Format::Rg32Float => (Depth::Float, 8, 0),
            Format::Rgba32Float => (Depth::Float, 16, 0),
            other => return Err(format!("{other:?} cannot be read; give 8-bit or 16-bit integers, or 32-bit floats")),
        };
        let length: usize = (image.width() as usize).saturating_mul(image.height() as usize).saturating_mul(stride);
        let bytes: Option<&[u8]> = image.data.as_ref().and_then(|data| data.get(..length));
        let bytes: &[u8] = bytes.ok_or("it has no data; give it RenderAssetUsages::MAIN_WORLD")?;
        Ok((Self { size: image.size(), stride, offset, depth }, bytes))
    }

    pub fn all(&self) -> URect {
        URect { min: UVec2::ZERO, max: self.size }
    }

    /// The bytes of some columns of a row.
    pub fn span(&self, row: u32, columns: Range<u32>) -> Range<usize> {
        let start = |column: u32| (row as usize * self.size.x as usize + column as usize) * self.stride;
        start(columns.start)..start(columns.end)
    }

    /// The `N` bytes of each height.
    fn channel<const N: usize>(&self, bytes: &[u8]) -> impl Iterator<Item = [u8; N]> {
        bytes.chunks_exact(self.stride).map(|pixel| pixel[self.offset..].as_chunks().0[0])
    }

    pub fn height_map(&self, bytes: &[u8]) -> Result<HeightMap, String> {
        let UVec2 { x: width, y: height } = self.size;
        let map: basrelief::Result<HeightMap> = match self.depth {
            Depth::Byte => {
                HeightMap::from_u8(width, height, self.channel::<1>(bytes).collect::<Vec<_>>().as_flattened())
            }
            Depth::Short => {
                HeightMap::from_u16(width, height, self.channel(bytes).map(u16::from_le_bytes).collect::<Vec<u16>>())
            }
            Depth::Float => {
                HeightMap::from_f32(width, height, self.channel(bytes).map(f32::from_le_bytes).collect::<Vec<f32>>())
            }
        };
        map.map_err(|error| error.to_string())
    }

    pub fn read(&self, bytes: &[u8], rect: URect) -> Vec<f32> {
        let mut values: Vec<f32> = Vec::with_capacity(rect.size().element_product() as usize);
        for line in (rect.min.y..rect.max.y).map(|row| &bytes[self.span(row, rect.min.x..rect.max.x)]) {
            match self.depth {
                Depth::Byte => values.extend(self.channel(line).map(|[byte]| f32::from(byte) / 255.0)),
                Depth::Short => {
                    values.extend(self.channel(line).map(|it| f32::from(u16::from_le_bytes(it)) / 65_535.0))
                }
                Depth::Float => values.extend(self.channel(line).map(f32::from_le_bytes)),
            }
        }
        values
    }

    /// Integer formats round to the nearest level.
    pub fn write(&self, bytes: &mut [u8], rect: URect, values: &[f32]) {
        for (place, value) in places(rect).zip(values) {
            let own: &mut [u8] = &mut bytes[self.span(place.y, place.x..place.x + 1)][self.offset..];
            match self.depth {
                Depth::Byte => own[0] = (value * 255.0).round() as u8,
                Depth::Short => own[..2].copy_from_slice(&((value * 65_535.0).round() as u16).to_le_bytes()),
                Depth::Float => own[..4].copy_from_slice(&value.to_le_bytes()),
            }
        }
    }
}
