//! Images of four bytes a texel that the plugin makes, with their mip chains.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};

use crate::maps::Region;

pub(super) type Texel = [u8; 4];

/// A zeroed image. Its data stays in the main world, where it is edited.
pub(super) fn blank(size: UVec2, layers: usize, levels: u32, format: TextureFormat) -> Image {
    let extent: Extent3d = Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers.max(1) as u32 };
    let mut image: Image = Image::new_uninit(extent, TextureDimension::D2, format, RenderAssetUsages::default());
    let texels: usize = (0..levels).map(|level| level_size(size, level).as_usizevec2().element_product()).sum();
    image.texture_descriptor.mip_level_count = levels;
    image.data = Some(vec![0; 4 * texels * layers.max(1)]);
    image
}

/// An image with a layer for each picture, and a full mip chain.
pub(super) fn chained(
    size: UVec2,
    pictures: &[Vec<Texel>],
    format: TextureFormat,
    wrap: [ImageAddressMode; 2],
) -> Image {
    let mut image: Image = blank(size, pictures.len(), size.max_element().ilog2() + 1, format);
    for (picture, layer) in pictures.iter().zip(0..) {
        let all = Region { image: AssetId::default(), layer, level: 0, rect: URect { min: UVec2::ZERO, max: size } };
        write(&mut image, all, picture);
    }
    let [address_mode_u, address_mode_v] = wrap;
    let linear: ImageSamplerDescriptor = ImageSamplerDescriptor::linear();
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor { address_mode_u, address_mode_v, ..linear });
    image
}

/// Makes shaders see the image as an array, even if it has one layer.
pub(super) fn as_array(image: Image) -> Image {
    let view = TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() };
    Image { texture_view_descriptor: Some(view), ..image }
}

fn level_size(size: UVec2, level: u32) -> UVec2 {
    (size >> level).max(UVec2::ONE)
}

/// Writes a region and updates the coarser mip levels over it. Returns all the regions that were written.
pub(super) fn write(image: &mut Image, mut region: Region, texels: &[Texel]) -> Vec<Region> {
    put(image, region, texels);
    let mut written: Vec<Region> = vec![region];
    for level in region.level + 1..image.texture_descriptor.mip_level_count {
        let URect { min, max } = region.rect;
        region = Region {
            level,
            rect: URect { min: min / 2, max: ((max + 1) / 2).min(level_size(image.size(), level)) },
            ..region
        };
        if region.rect.is_empty() {
            break;
        }
        put(image, region, &means(image, region));
        written.push(region);
    }
    written
}

fn put(image: &mut Image, region: Region, texels: &[Texel]) {
    for (row, line) in region.rows(image).zip(texels.chunks_exact(region.rect.width() as usize)) {
        image.data.iter_mut().for_each(|data| data[row.clone()].copy_from_slice(line.as_flattened()));
    }
}

/// Averages a region's texels from the next finer level. Bevy's shader renormalises the normals that it reads.
fn means(image: &Image, region: Region) -> Vec<Texel> {
    let (URect { min, max }, level) = (region.rect, region.level - 1);
    let finer =
        Region { level, rect: URect { min: min * 2, max: (max * 2).min(level_size(image.size(), level)) }, ..region };
    let data: &[u8] = image.data.as_deref().unwrap_or_default();
    let rows: Vec<&[Texel]> = finer.rows(image).map(|row| data[row].as_chunks().0).collect();
    // Average in linear space, approximating sRGB with a gamma of 2.
    let is_encoded: bool = image.texture_descriptor.format.is_srgb();
    let mut out: Vec<Texel> = Vec::with_capacity(region.rect.size().element_product() as usize);
    for pair in rows.chunks(2) {
        for (upper, lower) in pair[0].chunks(2).zip(pair[pair.len() - 1].chunks(2)) {
            let (a, b, c, d) = (upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]);
            let mean = |band: usize| -> u8 {
                let (a, b, c, d) = (a[band] as u32, b[band] as u32, c[band] as u32, d[band] as u32);
                match is_encoded && band < 3 {
                    true => (((a * a + b * b + c * c + d * d) as f32).sqrt() / 2.0 + 0.5) as u8,
                    false => ((a + b + c + d + 2) / 4) as u8,
                }
            };
            out.push([mean(0), mean(1), mean(2), mean(3)]);
        }
    }
    out
}
