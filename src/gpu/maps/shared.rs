//! One atlas texture for many maps. A shader can bind only a few textures, and a sample may need the maps of 16 layers
//! and of any number of stamps and decals.

use glam::UVec2;
use guillotiere::{AllocId, AtlasAllocator, size2};

use super::atlas::texture;
use crate::gpu::device::Gpu;

const FIRST_SIDE: i32 = 256;
/// A square texture with this side takes 1 GiB.
const LONGEST_SIDE: u32 = 16_384;

pub(super) struct Shared {
    pub view: wgpu::TextureView,
    allocator: AtlasAllocator,
}

impl Shared {
    pub fn new(gpu: &Gpu) -> Self {
        let allocator: AtlasAllocator = AtlasAllocator::new(size2(FIRST_SIDE, FIRST_SIDE));
        Self { view: texture(gpu, UVec2::splat(FIRST_SIDE as u32)), allocator }
    }

    /// Allocates a rectangle of this size, and returns its id and corner.
    pub fn allocate(&mut self, size: UVec2) -> Option<(AllocId, UVec2)> {
        let found = self.allocator.allocate(size2(size.x as i32, size.y as i32))?;
        Some((found.id, found.rectangle.min.to_u32().to_array().into()))
    }

    /// Grows the texture until the rectangle fits. Existing maps keep their positions. `None` if the largest texture
    /// has no room.
    pub fn allocate_by_growing(&mut self, gpu: &Gpu, size: UVec2) -> Option<(AllocId, UVec2)> {
        let longest: i32 = gpu.device.limits().max_texture_dimension_2d.min(LONGEST_SIDE) as i32;
        let mut larger: Self = Self { view: self.view.clone(), allocator: self.allocator.clone() };
        let found: (AllocId, UVec2) = loop {
            let [width, height] = larger.allocator.size().to_array();
            let doubled = if width <= height { size2(2 * width, height) } else { size2(width, 2 * height) };
            larger.allocator.grow(Some(doubled).filter(|it| it.width <= longest)?);
            if let Some(found) = larger.allocate(size) {
                break found;
            }
        };
        larger.view = texture(gpu, larger.allocator.size().to_u32().to_array().into());
        let (from, to) = (self.view.texture(), larger.view.texture());
        gpu.submit(|encoder| encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size()));
        *self = larger;
        Some(found)
    }

    pub fn free(&mut self, id: AllocId) {
        self.allocator.deallocate(id);
    }
}
