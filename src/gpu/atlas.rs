//! A mip chain as one texture: its finest level on the left, and the others down a column beside it.
//!
//! Hardware mip levels round odd sizes down, which would shift the maps of a 1025-sample terrain. These are the
//! software renderer's own levels, borders included, so both renderers read the same texels.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::height::Wrap;
use crate::shading::{MipChain, MipLevel};

/// The shader asks for no level past this many.
const LEVELS: usize = 18;

/// `Map` in `shaders/maps.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Layout {
    wrap: [u32; 2],
    texels: f32,
    padding: f32,
    levels: [[f32; 4]; LEVELS],
}

pub(super) struct Atlas {
    pub view: wgpu::TextureView,
    pub layout: Layout,
    /// The chain's finest levels that are too large for the device.
    skipped: usize,
    /// Of each of the others.
    corners: Vec<UVec2>,
}

fn arrange(levels: &[MipLevel]) -> (Vec<UVec2>, UVec2) {
    let (mut next, mut size) = (UVec2::ZERO, UVec2::ONE);
    let corners = levels.iter().map(|level| {
        let (corner, end) = (next, next + level.size + 2);
        next = if corner == UVec2::ZERO { UVec2::new(end.x, 0) } else { UVec2::new(corner.x, end.y) };
        size = size.max(end);
        corner
    });
    (corners.collect(), size)
}

pub(super) fn texture(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("basrelief"),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

impl Atlas {
    fn blank(device: &wgpu::Device, size: UVec2) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        texture(device, size, wgpu::TextureFormat::R32Uint, usage)
    }

    /// Stands for a map that a material lacks.
    pub fn absent(device: &wgpu::Device) -> Self {
        Self { view: Self::blank(device, UVec2::ONE), layout: Layout::zeroed(), skipped: 0, corners: Vec::new() }
    }

    /// Room for `chain`, to be filled by [`write`](Self::write).
    pub fn new(device: &wgpu::Device, chain: &MipChain) -> Self {
        let (longest, last) = (device.limits().max_texture_dimension_2d, chain.levels.len() - 1);
        let skipped: usize =
            (0..last).find(|&skip| arrange(&chain.levels[skip..]).1.max_element() <= longest).unwrap_or(last);
        let (corners, size) = arrange(&chain.levels[skipped..]);
        let layout: Layout = Layout {
            wrap: chain.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 0,
                Wrap::Clamp => 1,
                Wrap::Mirror => 2,
            }),
            texels: chain.size.as_vec2().element_product(),
            padding: 0.0,
            levels: std::array::from_fn(|level| {
                let kept: usize = level.saturating_sub(chain.first as usize).clamp(skipped, last);
                let (corner, density) = (corners[kept - skipped].as_vec2(), chain.levels[kept].density);
                [corner.x, corner.y, density.x, density.y]
            }),
        };
        Self { view: Self::blank(device, size), layout, skipped, corners }
    }

    /// Sends the finest level's texels from `first` up to `end`, and all that depend on them. Returns how many bytes.
    pub fn write(&self, queue: &wgpu::Queue, chain: &MipChain, first: UVec2, end: UVec2) -> usize {
        let send = |((halvings, level), corner): ((usize, &MipLevel), &UVec2)| {
            let (first, end) = (first >> halvings as u32, ((end - 1) >> halvings as u32) + 1);
            // A texel on the rim may be copied to the border on either side.
            let on_rim = first.cmpeq(UVec2::ZERO) | end.cmpeq(level.size);
            let (first, end) =
                (UVec2::select(on_rim, UVec2::ZERO, first + 1), UVec2::select(on_rim, level.size + 2, end + 1));
            let origin = wgpu::Origin3d { x: corner.x + first.x, y: corner.y + first.y, z: 0 };
            queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
                bytemuck::cast_slice(&level.texels[first.y as usize * level.stride() + first.x as usize..]),
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(level.stride() as u32 * 4), ..Default::default() },
                extent(end - first),
            );
            (end - first).element_product() as usize * 4
        };
        chain.levels.iter().enumerate().skip(self.skipped).zip(&self.corners).map(send).sum()
    }
}
