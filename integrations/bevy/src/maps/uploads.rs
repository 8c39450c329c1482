//! Uploads regions of images. Bevy itself uploads a whole image for any change.

use std::ops::Range;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_asset::{RenderAssets, prepare_assets};
use bevy::render::render_resource::{
    Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo, TextureFormat, TextureUsages,
};
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

/// A region of an uncompressed image. As a message, it reports a write that bypassed Bevy's change tracking.
#[derive(Message, Clone, Copy)]
pub(crate) struct Region {
    pub image: AssetId<Image>,
    pub layer: u32,
    pub level: u32,
    pub rect: URect,
}

impl Region {
    /// The byte range of each row in the image's data, which stores all mip levels of one layer before the next layer.
    pub fn rows(self, image: &Image) -> impl Iterator<Item = Range<usize>> + use<> {
        let texel: usize = image.texture_descriptor.format.block_copy_size(None).unwrap_or(0) as usize;
        let size = |level: u32| (image.size() >> level).max(UVec2::ONE).as_usizevec2();
        let before = |level: u32| (0..level).map(|finer| size(finer).element_product()).sum::<usize>();
        let first: usize = self.layer as usize * before(image.texture_descriptor.mip_level_count) + before(self.level);
        let (width, URect { min, max }) = (size(self.level).x, self.rect);
        let at = move |row: u32, column: u32| (first + row as usize * width + column as usize) * texel;
        (min.y..max.y).map(move |row| at(row, min.x)..at(row, max.x))
    }
}

struct Upload {
    region: Region,
    /// The size and format of the image that the bytes were read from.
    shape: (Extent3d, TextureFormat),
    bytes: Vec<u8>,
}

#[derive(Resource, Default)]
struct Uploads(Vec<Upload>);

pub(crate) fn upload_regions(app: &mut App) {
    app.add_message::<Region>();
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        let send = send.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuImage>);
        render.init_resource::<Uploads>().add_systems(ExtractSchedule, extract).add_systems(Render, send);
    }
}

/// Uploads that are waiting for their texture are read again, so that they never overwrite a later change.
fn extract(mut regions: Extract<MessageReader<Region>>, images: Extract<Res<Assets<Image>>>, mut all: ResMut<Uploads>) {
    let read = |region: Region| -> Option<Upload> {
        let image: &Image = images.get(region.image)?;
        let data: &[u8] =
            image.data.as_ref().filter(|_| image.asset_usage.contains(RenderAssetUsages::RENDER_WORLD))?;
        let rows: Vec<&[u8]> = region.rows(image).map(|row| data.get(row)).collect::<Option<_>>()?;
        let shape = (image.texture_descriptor.size, image.texture_descriptor.format);
        region.rect.max.cmple(image.size()).all().then(|| Upload { region, shape, bytes: rows.concat() })
    };
    all.0 = all.0.iter().map(|waiting| waiting.region).chain(regions.read().copied()).filter_map(read).collect();
}

fn send(mut all: ResMut<Uploads>, textures: Res<RenderAssets<GpuImage>>, queue: Res<RenderQueue>) {
    all.0.retain(|Upload { region: Region { image, layer, level, rect }, shape, bytes }| {
        let fits = |GpuImage { texture, .. }: &&GpuImage| (texture.size(), texture.format()) == *shape;
        let Some(GpuImage { texture, .. }) = textures.get(*image).filter(fits) else { return true };
        if texture.usage().contains(TextureUsages::COPY_DST) {
            let origin: Origin3d = Origin3d { x: rect.min.x, y: rect.min.y, z: *layer };
            queue.write_texture(
                TexelCopyTextureInfo { mip_level: *level, origin, ..texture.as_image_copy() },
                bytes,
                TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / rect.height()), ..default() },
                Extent3d { width: rect.width(), height: rect.height(), depth_or_array_layers: 1 },
            );
        }
        false
    });
}
