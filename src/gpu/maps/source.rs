//! The sources of the maps on the GPU, and their mip chains.

use glam::{UVec2, Vec4};

use crate::height::{CellRect, ColorMap, Heights, SampleGrid, Wrap};
use crate::scene::Brush;
use crate::shading::{ChainKey, ColorChain, DECAL_WRAP, HeightChain, MipChain, Quantity, SlopeMap};

/// A larger height map is shaded at half or a quarter of its resolution.
const MOST_HEIGHT_TEXELS: u64 = 4097 * 4097;
/// A brush's chains keep their borders of zeros, and are not read through a wrap mode.
const BRUSH_WRAP: [Wrap; 2] = [Wrap::Clamp; 2];

#[derive(Clone, Copy)]
pub(in crate::gpu) enum Source<'a> {
    Slopes(Heights<'a>),
    Values(Heights<'a>),
    Colors(&'a ColorMap, [Wrap; 2]),
    Decal(&'a ColorMap),
    BrushValues(&'a Brush),
    /// The square root of each channel of [`Brush::color_levels`], in a byte.
    BrushColors(&'a Brush),
}

/// Texels that hold a height map's values, as the bits of an `f32`.
pub(super) struct Values;

impl Quantity for Values {
    fn build_square(window: &[f32], rect: CellRect, shift: u32, out: &mut [i32], stride: usize) {
        let ([columns, rows], side) = ((rect.cells() - 1).to_array().map(|count| count as usize), 1_usize << shift);
        for (top, out) in (0..rows).step_by(side).zip(out.chunks_mut(stride)) {
            for (left, texel) in (0..columns).step_by(side).zip(out) {
                let (width, height) = (side.min(columns - left), side.min(rows - top));
                let samples =
                    (top..top + height).flat_map(|row| &window[(row + 1) * (columns + 2) + left + 1..][..width]);
                *texel = (samples.sum::<f32>() / (width * height) as f32).to_bits() as i32;
            }
        }
    }

    fn mean(texels: [i32; 4]) -> i32 {
        (bytemuck::cast::<_, [f32; 4]>(texels).iter().sum::<f32>() / 4.0).to_bits() as i32
    }
}

pub(super) enum Chain {
    Slopes(SlopeMap),
    Values(HeightChain<Values>),
    Colors(ColorChain),
    Brush(MipChain),
}

impl Source<'_> {
    /// A number for the kind of source, and the key of its map.
    pub(super) fn name(self) -> (u8, ChainKey) {
        match self {
            Self::Slopes(heights) => (0, ChainKey::of_heights(heights)),
            Self::Values(heights) => (1, ChainKey::of_heights(heights)),
            Self::Colors(map, wrap) => (2, ChainKey::of_colors(map, wrap)),
            Self::Decal(map) => (3, ChainKey::of_colors(map, DECAL_WRAP)),
            Self::BrushValues(brush) => (4, ChainKey::of_heights(Heights::new(brush.heights(), BRUSH_WRAP))),
            Self::BrushColors(brush) => (5, ChainKey::of_colors(brush.paint(), BRUSH_WRAP)),
        }
    }

    /// Whether to keep a CPU copy of the chain, so that an edit recomputes and uploads only the texels that it changed.
    /// Most colour maps are never written to, and their chains are large.
    pub(super) fn expects_edits(self) -> bool {
        if let Self::Colors(map, _) = self { map.stamp() != map.lineage() } else { true }
    }

    pub(super) fn chain(self) -> Chain {
        let mut chain: Chain = match self {
            Self::Slopes(heights) => Chain::Slopes(SlopeMap::blank(heights, MOST_HEIGHT_TEXELS)),
            Self::Values(heights) => Chain::Values(HeightChain::blank(heights, MOST_HEIGHT_TEXELS)),
            Self::Colors(map, wrap) => Chain::Colors(ColorChain::new(map, wrap)),
            Self::Decal(map) => Chain::Colors(ColorChain::weighted(map, DECAL_WRAP)),
            Self::BrushValues(brush) => {
                let levels = brush.height_levels().map(|level| level.values.as_slice());
                brush_chain(brush.heights().size().into(), levels, f32::to_bits)
            }
            Self::BrushColors(brush) => {
                let levels = brush.color_levels().iter().map(|level| level.values.as_slice());
                let bytes =
                    |light: Vec4| u32::from_le_bytes(light.to_array().map(|it| (it.sqrt() * 255.0 + 0.5) as u8));
                brush_chain(brush.paint().size(), levels, bytes)
            }
        };
        chain.refresh(self);
        chain
    }
}

/// Each of the `levels` includes its border.
fn brush_chain<'a, T: Copy + 'a>(
    size: UVec2,
    levels: impl Iterator<Item = &'a [T]>,
    encode: impl Fn(T) -> u32,
) -> Chain {
    let mut chain: MipChain = MipChain::blank(size, BRUSH_WRAP, 0);
    for (level, values) in chain.levels.iter_mut().zip(levels) {
        let (stride, rows) = (level.stride(), values.chunks(level.size.x as usize + 2));
        let pairs =
            level.texels.chunks_mut(stride).zip(rows).flat_map(|(texels, values)| texels.iter_mut().zip(values));
        pairs.for_each(|(texel, &value)| *texel = encode(value) as i32);
    }
    Chain::Brush(chain)
}

impl Chain {
    pub fn levels(&self) -> &MipChain {
        match self {
            Self::Slopes(it) => &it.chain,
            Self::Values(it) => &it.chain,
            Self::Colors(it) => &it.chain,
            Self::Brush(it) => it,
        }
    }

    /// Updates the chain to another version of its source. Returns the first texel and exclusive end of each changed
    /// rectangle.
    pub fn refresh(&mut self, source: Source<'_>) -> Vec<(UVec2, UVec2)> {
        match (self, source) {
            (Self::Slopes(it), Source::Slopes(heights)) => it.refresh(heights),
            (Self::Values(it), Source::Values(heights)) => it.refresh(heights),
            (Self::Colors(it), Source::Colors(map, _)) => it.refresh(map),
            _ => Vec::new(),
        }
    }
}
