//! The attachments of a caller's render pass.

use wgpu::TextureFormat;

/// The formats of the render pass that a [`Renderer`](super::Renderer) draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub(super) color: TextureFormat,
    pub(super) depth: TextureFormat,
    pub(super) samples: u32,
    pub(super) reversed_depth: bool,
}

impl Target {
    /// One colour attachment and a depth attachment, with one sample a pixel.
    ///
    /// sRGB and floating-point formats get linear light; others get sRGB-encoded values. Depth runs from 0 at the
    /// view's near plane to 1 at its far plane, so clear it to 1.
    pub fn new(color: TextureFormat, depth: TextureFormat) -> Self {
        Self { color, depth, samples: 1, reversed_depth: false }
    }

    /// The attachments' sample count.
    #[must_use]
    pub fn samples(mut self, count: u32) -> Self {
        self.samples = count;
        self
    }

    /// Depth runs from 1 at the near plane to 0 at the far plane, so clear it to 0. With a floating-point format,
    /// reversed depth is precise at any distance.
    #[must_use]
    pub fn reversed_depth(mut self, on: bool) -> Self {
        self.reversed_depth = on;
        self
    }

    pub(super) fn is_linear(self) -> bool {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        self.color.has_srgb_suffix() || matches!(self.color, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }
}
