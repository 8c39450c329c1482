//! Code that both renderers share, so that they draw the same picture: settings, light, mip chains and `Picture`.

mod colors;
mod heights;
mod light;
mod mips;
mod picture;
mod settings;
pub(crate) mod shadows;
mod slopes;

pub(crate) use colors::ColorChain;
#[cfg(feature = "gpu")]
pub(crate) use heights::{HeightChain, Quantity};
#[cfg(feature = "io")]
pub(crate) use light::decode_srgb;
pub(crate) use light::{CLAY, INK, LEVEL_COLORS, Light, WIRE_HALF_WIDTH, encode_srgb};
pub(crate) use mips::{ChainKey, DECAL_WRAP, LIGHTMAP_WRAP, MIP_FADE, MOST_STRETCH, MipChain, MipLevel};
pub use picture::Picture;
pub use settings::{AntiAliasing, Background, Settings, ViewMode};
pub(crate) use slopes::SlopeMap;
