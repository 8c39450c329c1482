//! Normal maps made from heights. With one, shading holds still as the triangles change.

use basrelief::{HeightMap, TopView, Wrap};
use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use crate::materials::MaterialKey;

/// Steepness is rounded to this many steps for each doubling, so that like entities share a normal map.
const STEPS: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NormalMapKey {
    pub image: AssetId<Image>,
    wrap: [Wrap; 2],
    /// The size of one repeat in height scales, along u and v, in steps.
    breadth: [i32; 2],
    inverted: bool,
}

impl NormalMapKey {
    /// `None` where the relief has no height or no extent.
    pub fn new(material: &MaterialKey, repeat_size: Vec2) -> Option<Self> {
        let breadth: Vec2 = (repeat_size / material.height_scale.0.abs()).map(|ratio| ratio.log2() * STEPS);
        breadth.is_finite().then(|| Self {
            image: material.image,
            wrap: material.wrap,
            breadth: breadth.round().as_ivec2().to_array(),
            inverted: material.height_scale.0 < 0.0,
        })
    }

    pub fn image(&self, map: &HeightMap) -> basrelief::Result<Image> {
        let mut size: UVec2 = UVec2::new(map.width(), map.height());
        let cell_size = [0, 1].map(|axis| f64::from(self.breadth[axis] as f32 / STEPS).exp2() / f64::from(size[axis]));
        let view: TopView<'_> =
            TopView::new(map).height_scale(if self.inverted { -1.0 } else { 1.0 }).cell_size(cell_size);
        let mut pixels: Vec<[u8; 4]> = view.wrap(self.wrap[0], self.wrap[1]).normal_map()?.pixels().to_vec();

        let extent: Extent3d = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        let mut image: Image =
            Image::new_uninit(extent, TextureDimension::D2, TextureFormat::Rgba8Unorm, RenderAssetUsages::RENDER_WORLD);
        while size != UVec2::ONE {
            let level: Vec<[u8; 4]>;
            (level, size) = halved(&pixels[pixels.len() - size.element_product() as usize..], size);
            pixels.extend(level);
            image.texture_descriptor.mip_level_count += 1;
        }
        image.data = Some(pixels.into_flattened());
        let [address_mode_u, address_mode_v] = self.wrap.map(|wrap| match wrap {
            Wrap::Repeat => ImageAddressMode::Repeat,
            _ => ImageAddressMode::ClampToEdge,
        });
        let linear: ImageSamplerDescriptor = ImageSamplerDescriptor::linear();
        image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor { address_mode_u, address_mode_v, ..linear });
        Ok(image)
    }
}

/// The next mip level. Bevy's shader normalises what it reads.
fn halved(pixels: &[[u8; 4]], size: UVec2) -> (Vec<[u8; 4]>, UVec2) {
    let half: UVec2 = (size / 2).max(UVec2::ONE);
    let at = |column: u32, row: u32| pixels[(row.min(size.y - 1) * size.x + column.min(size.x - 1)) as usize];
    let mean = |index: u32| -> [u8; 4] {
        let (column, row) = (index % half.x * 2, index / half.x * 2);
        let [a, b, c, d] = [at(column, row), at(column + 1, row), at(column, row + 1), at(column + 1, row + 1)];
        std::array::from_fn(|band| ((a[band] as u32 + b[band] as u32 + c[band] as u32 + d[band] as u32 + 2) / 4) as u8)
    };
    ((0..half.element_product()).map(mean).collect(), half)
}
