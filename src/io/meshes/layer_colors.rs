//! One colour texture for a material whose layers have colours, since no file format can blend them.

use glam::{DAffine2, DMat2, DVec2, UVec2, Vec4};
use rayon::prelude::*;

use crate::bake::Source;
use crate::error::Result;
use crate::field::{Composite, Grain, LAYER_WRAP, Reading};
use crate::height::{CellRect, ColorMap, Mip, Wrap};
use crate::scene::{Material, rect_around};
use crate::shading::{ColorChain, MipChain, MipLevel, decode_srgb, encode_srgb};

/// An optional colour map times a tint, filtered to the size of the output's texels.
struct Paint {
    chain: Option<MipChain>,
    tint: Vec4,
    /// From the grid to its texture coordinates.
    to_uv: DAffine2,
    level: u32,
}

impl Paint {
    /// `texel` is the size of an output texel, in cells.
    fn new(map: Option<&ColorMap>, wrap: [Wrap; 2], tint: Vec4, to_uv: DAffine2, texel: DVec2) -> Self {
        let chain: Option<MipChain> = map.map(|map| ColorChain::new(map, wrap).chain);
        let texels: f64 = chain.as_ref().map_or(1.0, |chain| chain.size.as_dvec2().element_product());
        let covered: f64 = texels * to_uv.matrix2.determinant().abs() * texel.element_product();
        Self { chain, tint, to_uv, level: (covered.log2() / 2.0).round() as u32 }
    }

    /// The linear colour at a point. `light` is the table from sRGB bytes to linear values.
    fn at(&self, grid: DVec2, light: &[f32; 256]) -> Vec4 {
        let Some(chain) = &self.chain else { return self.tint };
        let level: &MipLevel = chain.level(self.level);
        let place: DVec2 = self.to_uv.transform_point2(grid) * level.size.as_dvec2() - 0.5;
        let texel = |step: DVec2| -> Vec4 {
            let at = |axis: usize| {
                chain.wrap[axis].sample((place.floor() + step)[axis] as i64, level.size[axis]) as usize + 1
            };
            let [red, green, blue, alpha] = level.texels[at(1) * level.stride() + at(0)].to_le_bytes().map(usize::from);
            Vec4::new(light[red], light[green], light[blue], alpha as f32 / 255.0)
        };
        let within = (place - place.floor()).as_vec2();
        let rows: [Vec4; 2] = [DVec2::ZERO, DVec2::Y].map(|row| texel(row).lerp(texel(row + DVec2::X), within.x));
        rows[0].lerp(rows[1], within.y) * self.tint
    }
}

/// Blends the layers' colours over the area that the faces use, with one texel per cell up to `longest_side`. Also
/// returns the transform from the height map's coordinates to the texture's. `None` if no layer has a colour.
pub(super) fn layer_colors(
    material: &Material,
    sources: &[&Source],
    longest_side: u32,
) -> Result<Option<(ColorMap, DAffine2)>> {
    let composite: Option<&Composite> = material.composite.as_deref();
    let has_colors: bool = material.layer_list().iter().any(|layer| layer.shown_tint().is_some());
    let Some((composite, first)) = composite.zip(sources.first()).filter(|_| has_colors) else { return Ok(None) };
    let corners = sources.iter().flat_map(|it| it.footprint.iter().map(|&corner| it.chart.height_uv.at(corner)));
    let [low, high] = rect_around(corners).map(|uv| composite.grid.at(uv));
    let cells: DVec2 = (high - low).max(DVec2::ONE);
    let size: UVec2 =
        (cells * (f64::from(longest_side) / cells.max_element()).min(1.0)).round().as_uvec2().max(UVec2::ONE);
    let texel: DVec2 = cells / size.as_dvec2();
    let mip: Mip = Mip(texel.min_element().log2() as u8);
    let (grain, _): (Grain, f64) = composite.grain(CellRect::around(low, high), Reading::Sum(mip));

    let uv = first.chart.uv.rebased(-first.chart.origin);
    let to_uv: DAffine2 = DAffine2::from_mat2_translation(DMat2::from_cols(uv.du, uv.dv), uv.base);
    let base: Paint = Paint::new(material.colors(), material.wrap, material.tint.into(), to_uv, texel);
    let paints = material.layer_list().iter().zip(&composite.terms).map(|(layer, term)| {
        let map = term.heights.placed();
        let to_uv: DAffine2 = map.ruler.texture_coordinates(DVec2::ZERO, map.heights.size.as_dvec2()).into();
        Some(Paint::new(layer.color.as_ref(), LAYER_WRAP, layer.shown_tint()?.extend(1.0), to_uv, texel))
    });
    let paints: Vec<Option<Paint>> = paints.collect();

    let light: [f32; 256] = std::array::from_fn(|byte| decode_srgb(byte as f64 / 255.0) as f32);
    let pixel = |number: u32| -> [u8; 4] {
        let grid: DVec2 = low + (UVec2::new(number % size.x, number / size.x).as_dvec2() + 0.5) * texel;
        let (own, mut sum, mut total) = (base.at(grid, &light), Vec4::ZERO, 0.0_f32);
        for (share, paint) in composite.shares(grid, &grain).zip(&paints).filter(|&(share, _)| share > 0.0) {
            (sum, total) = (sum + paint.as_ref().map_or(own, |paint| paint.at(grid, &light)) * share, total + share);
        }
        let color: Vec4 = (sum + own * (1.0 - total).max(0.0)) / total.max(1.0);
        color.truncate().map(encode_srgb).extend(own.w).to_array().map(|band| (band * 255.0 + 0.5) as u8)
    };
    let pixels: Vec<[u8; 4]> = (0..size.element_product()).into_par_iter().with_min_len(4096).map(pixel).collect();
    let from_grid: DAffine2 = DAffine2::from_scale_angle_translation(cells, 0.0, low).inverse();
    Ok(Some((
        ColorMap::from_rgba8(size.x, size.y, pixels.into_flattened())?,
        from_grid * DAffine2::from(composite.grid),
    )))
}
