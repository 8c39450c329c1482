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
/// More rectangles than this are sent as the one around them.
const MOST_RECTANGLES: usize = 32;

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

    /// Sends some rectangles of the finest level, each from its first texel up to its end, and all the texels that depend
    /// on them. Returns how many bytes.
    pub fn write(&self, queue: &wgpu::Queue, chain: &MipChain, changed: &[(UVec2, UVec2)]) -> usize {
        let write_level = |((halvings, level), &corner): ((usize, &MipLevel), &UVec2)| -> usize {
            let send = |(first, end): (UVec2, UVec2)| -> usize {
                let origin = wgpu::Origin3d { x: corner.x + first.x, y: corner.y + first.y, z: 0 };
                let bytes_per_row: Option<u32> = Some(level.stride() as u32 * 4);
                queue.write_texture(
                    wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
                    bytemuck::cast_slice(&level.texels[first.y as usize * level.stride() + first.x as usize..]),
                    wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
                    extent(end - first),
                );
                (end - first).element_product() as usize * 4
            };
            let halved =
                |&(first, end): &(UVec2, UVec2)| (first >> halvings as u32, ((end - 1) >> halvings as u32) + 1);
            to_send(changed.iter().map(halved).collect(), level.size).into_iter().map(send).sum()
        };
        chain.levels.iter().enumerate().skip(self.skipped).zip(&self.corners).map(write_level).sum()
    }
}

/// Rectangles of a level with its border that hold some `changed` texels of it, and their copies in the border.
fn to_send(mut changed: Vec<(UVec2, UVec2)>, size: UVec2) -> Vec<(UVec2, UVec2)> {
    let area = |&(first, end): &(UVec2, UVec2)| u64::from((end - first).element_product());
    let around = changed.iter().copied().reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
    let Some(around) = around else { return changed };
    if changed.len() > MOST_RECTANGLES || changed.iter().map(area).sum::<u64>() >= area(&around) {
        changed = vec![around];
    }
    if changed == [(UVec2::ZERO, size)] {
        return vec![(UVec2::ZERO, size + 2)];
    }
    changed.iter_mut().for_each(|(first, end)| (*first, *end) = (*first + 1, *end + 1));
    // A texel on the rim may be copied to the border on either side.
    for axis in (0..2).filter(|&axis| around.0[axis] == 0 || around.1[axis] == size[axis]) {
        let beyond: UVec2 = UVec2::AXES[axis] * (size + 1);
        changed.extend([(UVec2::ZERO, size + 2 - beyond), (beyond, size + 2)]);
    }
    changed
}
