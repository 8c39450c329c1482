//! Lays out a mip chain in a rectangle of a texture: the finest level on the left, and the others in a column beside
//! it.
//!
//! Hardware mip levels round odd sizes down, which would shift the maps of a 1025-sample terrain. These are the
//! software renderer's own levels, borders included, so both renderers read the same texels.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::TextureUsages;

use crate::gpu::device::{Gpu, extent};
use crate::height::Wrap;
use crate::shading::{MipChain, MipLevel};

/// More changed rectangles than this are uploaded as their bounding rectangle.
const MOST_RECTANGLES: usize = 32;

/// The location of a chain: `Map` in `maps.wgsl`. All zeros means that there is no map.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(in crate::gpu) struct Map {
    pub(super) corner: UVec2,
    /// The size of level 0, even if that level is omitted.
    size: UVec2,
    /// The first and last level that are stored.
    first: u32,
    last: u32,
    wrap: [u32; 2],
}

pub(super) fn texture(gpu: &Gpu, size: UVec2) -> wgpu::TextureView {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
    gpu.texture(extent(size), wgpu::TextureFormat::R32Uint, usage)
}

impl Map {
    /// The possible layouts of a chain, from all its levels down to only the last. With `is_one_level`, each layout
    /// stores only its finest level.
    pub(super) fn choices(chain: &MipChain, is_one_level: bool) -> impl Iterator<Item = Self> + use<> {
        let (size, end) = (chain.size, chain.first + chain.levels.len() as u32);
        let wrap: [u32; 2] = chain.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 0,
            Wrap::Clamp => 1,
            Wrap::Mirror => 2,
        });
        let last = move |first: u32| if is_one_level { first } else { end - 1 };
        (chain.first..end).map(move |first| Self { corner: UVec2::ZERO, size, first, last: last(first), wrap })
    }

    fn size_of(&self, level: u32) -> UVec2 {
        ((self.size - 1) >> level) + 1
    }

    /// The corner of a level, border included. Each level in the column gets three extra rows: two for its border, and
    /// one because its size may be rounded up.
    fn corner_of(&self, level: u32) -> UVec2 {
        let finest: UVec2 = self.size_of(self.first);
        let beside = |above: u32| UVec2::new(finest.x + 2, finest.y - (finest.y >> above) + 3 * above);
        self.corner + (level - self.first).checked_sub(1).map_or(UVec2::ZERO, beside)
    }

    /// The size of the whole layout in texels.
    pub(super) fn room(&self) -> UVec2 {
        (self.first..=self.last).map(|it| self.corner_of(it) + self.size_of(it) + 2).fold(self.corner, UVec2::max)
            - self.corner
    }

    pub(in crate::gpu) fn words(self) -> [u32; 8] {
        bytemuck::cast(self)
    }

    /// Uploads the `changed` rectangles of the chain's finest level, each given as its first texel and exclusive end,
    /// and the texels of the other levels that depend on them. Returns the number of bytes.
    pub(super) fn write(
        &self,
        gpu: &Gpu,
        to: &wgpu::TextureView,
        chain: &MipChain,
        changed: &[(UVec2, UVec2)],
    ) -> usize {
        let write_level = |number: u32| -> usize {
            let (level, corner, halvings): (&MipLevel, UVec2, u32) =
                (chain.level(number), self.corner_of(number), number - chain.first);
            let send = |(first, end): (UVec2, UVec2)| -> usize {
                let origin = wgpu::Origin3d { x: corner.x + first.x, y: corner.y + first.y, z: 0 };
                let bytes_per_row: Option<u32> = Some(level.stride() as u32 * 4);
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo { origin, ..to.texture().as_image_copy() },
                    bytemuck::cast_slice(&level.texels[first.y as usize * level.stride() + first.x as usize..]),
                    wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
                    extent(end - first),
                );
                (end - first).element_product() as usize * 4
            };
            let halved = |&(first, end): &(UVec2, UVec2)| (first >> halvings, ((end - 1) >> halvings) + 1);
            to_send(changed.iter().map(halved).collect(), level.size).into_iter().map(send).sum()
        };
        (self.first..=self.last).map(write_level).sum()
    }
}

/// The rectangles to upload, in a level's coordinates with its border. They cover the `changed` texels and their copies
/// in the border.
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
    // A texel on the level's edge may be copied to the border on either side.
    for axis in (0..2).filter(|&axis| around.0[axis] == 0 || around.1[axis] == size[axis]) {
        let beyond: UVec2 = UVec2::AXES[axis] * (size + 1);
        changed.extend([(UVec2::ZERO, size + 2 - beyond), (beyond, size + 2)]);
    }
    changed
}
