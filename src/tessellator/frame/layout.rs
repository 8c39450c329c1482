//! Where each attribute lies in an interleaved vertex.

use crate::error::{Error, Result};

/// The attributes of a vertex, in the order that per-attribute arrays use.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Position,
    Normal,
    Uv,
    LightmapUv,
    HeightUv,
    Tangent,
}

pub(super) const ATTRIBUTES: usize = 6;
/// Each attribute's name, and its number of components.
pub(super) const NAMES: [&str; ATTRIBUTES] = ["position", "normal", "UV", "lightmap UV", "height UV", "tangent"];
pub(super) const WIDTHS: [usize; ATTRIBUTES] = [3, 3, 2, 2, 2, 4];

/// An engine's vertex format, for [`Buffers::interleaved`](super::Buffers::interleaved): its size, and the offset of
/// each wanted attribute, in bytes. Attributes are `f32`s in native byte order. Other bytes are not written.
///
/// ```
/// // struct Vertex { float position[3]; float normal[3]; uint32_t color; float uv[2]; };
/// let layout = basrelief::VertexLayout::new(36).position(0).normal(12).uv(28);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct VertexLayout {
    pub(super) stride: usize,
    pub(super) offsets: [Option<usize>; ATTRIBUTES],
}

impl VertexLayout {
    /// Vertices that start `stride` bytes apart, with no attribute yet.
    pub fn new(stride: usize) -> Self {
        Self { stride, offsets: [None; ATTRIBUTES] }
    }

    /// The offset of the position: three `f32`s.
    pub fn position(self, offset: usize) -> Self {
        self.with(Attribute::Position, offset)
    }

    /// The offset of the normal: three `f32`s, as for [`Buffers::normals`](super::Buffers::normals).
    pub fn normal(self, offset: usize) -> Self {
        self.with(Attribute::Normal, offset)
    }

    /// The offset of the texture coordinates: two `f32`s, as for [`Buffers::uvs`](super::Buffers::uvs).
    pub fn uv(self, offset: usize) -> Self {
        self.with(Attribute::Uv, offset)
    }

    /// The offset of the lightmap coordinates: two `f32`s, as for
    /// [`Buffers::lightmap_uvs`](super::Buffers::lightmap_uvs).
    pub fn lightmap_uv(self, offset: usize) -> Self {
        self.with(Attribute::LightmapUv, offset)
    }

    /// The offset of the height map's coordinates: two `f32`s, as for
    /// [`Buffers::height_uvs`](super::Buffers::height_uvs).
    pub fn height_uv(self, offset: usize) -> Self {
        self.with(Attribute::HeightUv, offset)
    }

    /// The offset of the tangent: four `f32`s, as for [`Buffers::tangents`](super::Buffers::tangents).
    pub fn tangent(self, offset: usize) -> Self {
        self.with(Attribute::Tangent, offset)
    }

    fn with(mut self, attribute: Attribute, offset: usize) -> Self {
        self.offsets[attribute as usize] = Some(offset);
        self
    }

    /// Rejects attributes that overlap or extend past the stride.
    pub(super) fn check(&self) -> Result<()> {
        if self.stride == 0 {
            return Err(Error::setting("vertex stride", 0, "the size of a vertex in bytes"));
        }
        let bytes = |index: usize| self.offsets[index].map(|first| first..first.saturating_add(4 * WIDTHS[index]));
        for (index, own) in (0..ATTRIBUTES).filter_map(|index| Some((index, bytes(index)?))) {
            if own.end > self.stride || (0..index).filter_map(bytes).any(|it| it.start < own.end && own.start < it.end)
            {
                let wanted: String = format!(
                    "one where its {} bytes are free and inside the stride of {}",
                    4 * WIDTHS[index],
                    self.stride
                );
                return Err(Error::setting(&format!("{} offset", NAMES[index]), own.start, &wanted));
            }
        }
        Ok(())
    }
}
