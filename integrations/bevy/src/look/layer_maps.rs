//! The texture arrays that layers are drawn from. With arrays, sixteen layers need no more bindings than one.

use basrelief::{HeightMap, TopView, Wrap};
use bevy::image::ImageAddressMode;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;

use super::mips::{self, Texel};
use crate::maps::{Region, places};

/// Marks a hole, since shaders cannot reliably test for NaN. `layers.wgsl` tests for it with `LOWEST`.
const HOLE: f32 = -3e38;

pub(super) struct Picture {
    size: UVec2,
    texels: Vec<Texel>,
}

pub(super) fn size_of(map: &HeightMap) -> UVec2 {
    UVec2::new(map.width(), map.height())
}

fn values(map: &HeightMap) -> impl Iterator<Item = f32> {
    places(URect { min: UVec2::ZERO, max: size_of(map) }).map(|at| map.get(at.x, at.y).unwrap_or(f32::NAN))
}

pub(super) fn sample_texels(values: impl Iterator<Item = f32>) -> Vec<Texel> {
    values.map(|value| if value.is_finite() { value } else { HOLE }.to_le_bytes()).collect()
}

/// A texture array with each map's raw values in the top left corner of its layer.
pub(super) fn samples(maps: &[&HeightMap]) -> Image {
    let size: UVec2 = maps.iter().map(|map| size_of(map)).fold(UVec2::ONE, UVec2::max);
    let mut image: Image = mips::blank(size, maps.len(), 1, TextureFormat::R32Float);
    for (map, layer) in maps.iter().zip(0..) {
        let rect: URect = URect { min: UVec2::ZERO, max: size_of(map) };
        let all: Region = Region { image: AssetId::default(), layer, level: 0, rect };
        mips::write(&mut image, all, &sample_texels(values(map)));
    }
    mips::as_array(image)
}

impl Picture {
    /// A layer's normals, with its heights normalised into alpha. `steepness` is its depth divided by its repeat.
    pub fn of_detail(map: &HeightMap, steepness: f32) -> Option<Self> {
        let (size, [low, high]) = (size_of(map), map.range()?);
        let view: TopView<'_> = TopView::new(map).height_scale(steepness.into()).wrap(Wrap::Repeat, Wrap::Repeat);
        let normals = view.cell_size(size.as_dvec2().recip().to_array()).normal_map().ok()?;
        let texel =
            |(&[x, y, z, _], value): (&Texel, f32)| [x, y, z, ((value - low) / (high - low) * 255.0 + 0.5) as u8];
        Some(Self { size, texels: normals.pixels().iter().zip(values(map)).map(texel).collect() })
    }

    /// An image that cannot be read gives white, with a warning.
    pub fn of_colors(id: AssetId<Image>, image: &Image) -> Self {
        let (size, count) = (image.size(), image.size().as_usizevec2().element_product());
        let texels: Option<Vec<Texel>> = match image.texture_descriptor.format {
            TextureFormat::Rgba8UnormSrgb => {
                image.data.as_ref().and_then(|it| Some(it.as_chunks().0.get(..count)?.into()))
            }
            _ => places(URect { min: UVec2::ZERO, max: size })
                .map(|at| image.get_color_at(at.x, at.y).ok().map(|color| color.to_srgba().to_u8_array()))
                .collect(),
        };
        texels.filter(|_| count > 0).map(|texels| Self { size, texels }).unwrap_or_else(|| {
            warn!("a layer is drawn without its colour map, image {id}: it cannot be read; give an uncompressed one that has RenderAssetUsages::MAIN_WORLD");
            Self { size: UVec2::ONE, texels: vec![[255; 4]] }
        })
    }

    /// Resamples bilinearly, with repeat wrapping.
    fn enlarged(self, size: UVec2) -> Vec<Texel> {
        if size == self.size {
            return self.texels;
        }
        let at = |place: UVec2| {
            let place: UVec2 = place % self.size;
            Vec4::from(self.texels[(place.y * self.size.x + place.x) as usize].map(f32::from))
        };
        let texel = |place: UVec2| -> Texel {
            let point: Vec2 = ((place.as_vec2() + 0.5) / size.as_vec2() + 1.0) * self.size.as_vec2() - 0.5;
            let (first, share): (UVec2, Vec2) = (point.as_uvec2(), point.fract());
            let [upper, lower] = [first, first + UVec2::Y].map(|left| at(left).lerp(at(left + UVec2::X), share.x));
            (upper.lerp(lower, share.y) + 0.5).to_array().map(|band| band as u8)
        };
        places(URect { min: UVec2::ZERO, max: size }).map(texel).collect()
    }
}

/// A repeating texture array, with every picture enlarged to the largest size.
pub(super) fn repeating(pictures: Vec<Picture>, format: TextureFormat) -> Image {
    let size: UVec2 = pictures.iter().map(|picture| picture.size).fold(UVec2::ONE, UVec2::max);
    let layers: Vec<Vec<Texel>> = pictures.into_iter().map(|picture| picture.enlarged(size)).collect();
    mips::as_array(mips::chained(size, &layers, format, [ImageAddressMode::Repeat; 2]))
}
