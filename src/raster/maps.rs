//! The mip chains that the renderer keeps from draw to draw. It holds on to none of the maps themselves.

use rustc_hash::FxHashMap;

use crate::field::{LAYER_WRAP, Layer};
use crate::height::{ColorMap, Heights, Wrap};
use crate::scene::Material;
use crate::shading::{ChainKey, ColorChain, LIGHTMAP_WRAP, MipChain, SlopeMap};

/// A chain that is out of view stays for this many draws, unless such chains together outgrow this many bytes.
const MOST_IDLE_DRAWS: u64 = 600;
const MOST_IDLE_BYTES: usize = 256 << 20;
/// The slopes that a larger map's chain leaves out are worked out from the heights while shading, so that chain
/// takes a third of a byte a sample.
const MOST_SLOPE_TEXELS: u64 = 2049 * 2049;

struct Entry<T> {
    value: T,
    last_draw: u64,
}

#[derive(Default)]
pub(super) struct Maps {
    colors: FxHashMap<ChainKey, Entry<ColorChain>>,
    slopes: FxHashMap<ChainKey, Entry<SlopeMap>>,
    draw: u64,
    decals: FxHashMap<ChainKey, Entry<MipChain>>,
}

impl Maps {
    /// Starts a draw: builds or refreshes the chains of `materials`, and drops some others. Each material
    /// comes with whether its slopes are needed.
    pub fn require<'a>(&mut self, materials: impl Iterator<Item = (&'a Material, bool)> + Clone) {
        self.draw += 1;
        let last_draw: u64 = self.draw;
        for (material, _) in materials.clone() {
            for (map, wrap) in color_maps(material) {
                self.colors.entry(ChainKey::of_colors(map, wrap)).and_modify(|entry| entry.last_draw = last_draw);
            }
            for heights in height_maps(material) {
                self.slopes.entry(ChainKey::of_heights(heights)).and_modify(|entry| entry.last_draw = last_draw);
            }
        }
        // Only now is it known which versions are no longer wanted, and can be turned into newer ones.
        for (map, wrap) in materials.clone().flat_map(|(material, _)| color_maps(material)) {
            renew(&mut self.colors, ChainKey::of_colors(map, wrap), last_draw, |older| {
                let mut colors: ColorChain = older.unwrap_or_else(|| ColorChain::new(map, wrap));
                colors.refresh(map);
                colors
            });
        }
        // The colours of layers can rest on slopes, even where no relief shows.
        let sloped = materials.filter(|(material, displaced)| *displaced || material.composite.is_some());
        for heights in sloped.flat_map(|(material, _)| height_maps(material)) {
            renew(&mut self.slopes, ChainKey::of_heights(heights), last_draw, |older| {
                let mut slopes: SlopeMap = older.unwrap_or_else(|| SlopeMap::blank(heights, MOST_SLOPE_TEXELS));
                slopes.refresh(heights);
                slopes
            });
        }
        drop_idle(&mut self.colors, last_draw, ColorChain::bytes);
        drop_idle(&mut self.slopes, last_draw, SlopeMap::bytes);
    }

    pub fn colors(&self, material: &Material) -> Option<&MipChain> {
        Some(&self.colors.get(&ChainKey::of_colors(material.color.as_ref()?, material.wrap))?.value.chain)
    }

    pub fn lightmap(&self, material: &Material) -> Option<&MipChain> {
        Some(&self.colors.get(&ChainKey::of_colors(material.lightmap.as_ref()?, LIGHTMAP_WRAP))?.value.chain)
    }

    pub fn layer_colors(&self, layer: &Layer) -> Option<&MipChain> {
        Some(&self.colors.get(&ChainKey::of_colors(layer.color.as_ref()?, LAYER_WRAP))?.value.chain)
    }

    pub fn slopes(&self, heights: Heights<'_>) -> Option<&SlopeMap> {
        Some(&self.slopes.get(&ChainKey::of_heights(heights))?.value)
    }
}

/// Sees that there is a chain for `key`. `make` is given that of another version which this draw does not want, if any.
fn renew<T>(entries: &mut FxHashMap<ChainKey, Entry<T>>, key: ChainKey, draw: u64, make: impl FnOnce(Option<T>) -> T) {
    if !entries.contains_key(&key) {
        let superseded = |other: &ChainKey, entry: &mut Entry<T>| other.is_akin(key) && entry.last_draw < draw;
        let older: Option<T> = entries.extract_if(superseded).next().map(|(_, entry)| entry.value);
        entries.insert(key, Entry { value: make(older), last_draw: draw });
    }
}

/// Its own, its lightmap, and its layers'.
fn color_maps(material: &Material) -> impl Iterator<Item = (&ColorMap, [Wrap; 2])> {
    let layers = material.detail().iter().map(|layer| (&layer.color, LAYER_WRAP));
    let all = [(&material.color, material.wrap), (&material.lightmap, LIGHTMAP_WRAP)].into_iter().chain(layers);
    all.filter_map(|(map, wrap)| Some((map.as_ref()?, wrap)))
}

/// Its own, and its layers'.
fn height_maps(material: &Material) -> impl Iterator<Item = Heights<'_>> {
    let terms = material.composite.iter().flat_map(|composite| &composite.terms);
    material.base_heights().into_iter().chain(terms.map(|term| term.heights.placed().heights))
}

/// Drops the longest unused first. Colours and slopes each get half of the bytes.
fn drop_idle<T>(entries: &mut FxHashMap<ChainKey, Entry<T>>, draw: u64, bytes: impl Fn(&T) -> usize) {
    loop {
        let idle = || entries.values().filter(|entry| entry.last_draw < draw);
        let Some(oldest) = idle().map(|entry| entry.last_draw).min() else { return };
        if draw - oldest <= MOST_IDLE_DRAWS
            && idle().map(|entry| bytes(&entry.value)).sum::<usize>() <= MOST_IDLE_BYTES / 2
        {
            return;
        }
        entries.retain(|_, entry| entry.last_draw > oldest);
    }
}

impl Maps {
    /// Adds the chains of decals to the draw that has been started. They are weighted by alpha.
    pub fn require_decals<'a>(&mut self, maps: impl Iterator<Item = &'a crate::height::ColorMap>) {
        let last_draw: u64 = self.draw;
        for map in maps {
            let build = || {
                let pixels: Vec<u8> = map.pixels().iter().flat_map(|&pixel| weighted(pixel)).collect();
                let weighted = crate::height::ColorMap::from_rgba8(map.width(), map.height(), pixels);
                Entry { value: MipChain::from_colors(&weighted.expect("it has the size"), LIGHTMAP_WRAP), last_draw }
            };
            self.decals.entry(ChainKey::of_colors(map, LIGHTMAP_WRAP)).or_insert_with(build).last_draw = last_draw;
        }
        drop_idle(&mut self.decals, last_draw, MipChain::bytes);
    }

    pub fn decal(&self, map: &crate::height::ColorMap) -> Option<&MipChain> {
        Some(&self.decals.get(&ChainKey::of_colors(map, LIGHTMAP_WRAP))?.value)
    }
}

fn weighted([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let root: f32 = (f32::from(alpha) / 255.0).sqrt();
    [red, green, blue, 255].map(|channel| (f32::from(channel) * root + 0.5) as u8)
}
