//! The mip chains that the renderer caches between draws. The cache holds no references to the maps themselves.

use rustc_hash::FxHashMap;

use crate::field::{LAYER_WRAP, Layer};
use crate::height::{ColorMap, Heights, Wrap};
use crate::scene::Material;
use crate::shading::{ChainKey, ColorChain, DECAL_WRAP, LIGHTMAP_WRAP, MipChain, SlopeMap};

/// An unused chain is kept for this many draws, unless the unused chains of one kind exceed this many bytes.
const MOST_IDLE_DRAWS: u64 = 600;
const MOST_IDLE_BYTES: usize = 128 << 20;
/// A larger map's chain omits its finest levels, whose slopes are computed from the heights while shading. The chain
/// then takes as little as a third of a byte per sample.
const MOST_SLOPE_TEXELS: u64 = 2049 * 2049;

struct Entry<T> {
    value: T,
    last_draw: u64,
}

#[derive(Default)]
pub(super) struct Maps {
    colors: FxHashMap<ChainKey, Entry<ColorChain>>,
    slopes: FxHashMap<ChainKey, Entry<SlopeMap>>,
    /// These chains have premultiplied alpha.
    decals: FxHashMap<ChainKey, Entry<ColorChain>>,
    draw: u64,
}

impl Maps {
    /// Starts a draw: builds or refreshes the chains of `materials`, and evicts idle chains. Each material comes with
    /// whether its slopes are needed.
    pub fn require<'a>(&mut self, materials: impl Iterator<Item = (&'a Material, bool)> + Clone) {
        self.draw += 1;
        let last_draw: u64 = self.draw;
        let colors = materials.clone().flat_map(|(material, _)| color_maps(material));
        require_colors(&mut self.colors, colors, last_draw, ColorChain::new);
        for heights in materials.clone().flat_map(|(material, _)| height_maps(material)) {
            self.slopes.entry(ChainKey::of_heights(heights)).and_modify(|entry| entry.last_draw = last_draw);
        }
        // The colours of layers can depend on slopes, even where no relief shows.
        let sloped = materials.filter(|(material, displaced)| *displaced || material.composite.is_some());
        for heights in sloped.flat_map(|(material, _)| height_maps(material)) {
            renew(&mut self.slopes, ChainKey::of_heights(heights), last_draw, |older| {
                let mut slopes: SlopeMap = older.unwrap_or_else(|| SlopeMap::blank(heights, MOST_SLOPE_TEXELS));
                slopes.refresh(heights);
                slopes
            });
        }
        drop_idle(&mut self.slopes, last_draw, SlopeMap::bytes);
    }

    /// Builds or refreshes the chains of decals. Call it after [`require`](Self::require) has started the draw.
    pub fn require_decals<'a>(&mut self, maps: impl Iterator<Item = &'a ColorMap> + Clone) {
        require_colors(&mut self.decals, maps.map(|map| (map, DECAL_WRAP)), self.draw, ColorChain::weighted);
    }

    pub fn decal(&self, map: &ColorMap) -> Option<&MipChain> {
        Some(&self.decals.get(&ChainKey::of_colors(map, DECAL_WRAP))?.value.chain)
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

fn require_colors<'a>(
    entries: &mut FxHashMap<ChainKey, Entry<ColorChain>>,
    maps: impl Iterator<Item = (&'a ColorMap, [Wrap; 2])> + Clone,
    draw: u64,
    build: fn(&ColorMap, [Wrap; 2]) -> ColorChain,
) {
    for (map, wrap) in maps.clone() {
        entries.entry(ChainKey::of_colors(map, wrap)).and_modify(|entry| entry.last_draw = draw);
    }
    // The loop above marked the versions in use. Only the other versions may be updated into newer ones.
    for (map, wrap) in maps {
        renew(entries, ChainKey::of_colors(map, wrap), draw, |older| {
            let mut colors: ColorChain = older.unwrap_or_else(|| build(map, wrap));
            colors.refresh(map);
            colors
        });
    }
    drop_idle(entries, draw, ColorChain::bytes);
}

/// Ensures that there is a chain for `key`. `make` receives the chain of another version that this draw does not use,
/// if there is one.
fn renew<T>(entries: &mut FxHashMap<ChainKey, Entry<T>>, key: ChainKey, draw: u64, make: impl FnOnce(Option<T>) -> T) {
    if !entries.contains_key(&key) {
        let superseded = |other: &ChainKey, entry: &mut Entry<T>| other.is_akin(key) && entry.last_draw < draw;
        let older: Option<T> = entries.extract_if(superseded).next().map(|(_, entry)| entry.value);
        entries.insert(key, Entry { value: make(older), last_draw: draw });
    }
}

/// A material's colour map, its lightmap and its layers' colour maps.
fn color_maps(material: &Material) -> impl Iterator<Item = (&ColorMap, [Wrap; 2])> + Clone {
    let layers = material.layer_list().iter().map(|layer| (&layer.color, LAYER_WRAP));
    let all = [(&material.color, material.wrap), (&material.lightmap, LIGHTMAP_WRAP)].into_iter().chain(layers);
    all.filter_map(|(map, wrap)| Some((map.as_ref()?, wrap)))
}

/// A material's height map and its layers' height maps.
fn height_maps(material: &Material) -> impl Iterator<Item = Heights<'_>> {
    let terms = material.composite.iter().flat_map(|composite| &composite.terms);
    material.base_heights().into_iter().chain(terms.map(|term| term.heights.placed().heights))
}

/// Evicts idle chains, least recently used first.
fn drop_idle<T>(entries: &mut FxHashMap<ChainKey, Entry<T>>, draw: u64, bytes: impl Fn(&T) -> usize) {
    loop {
        let idle = || entries.values().filter(|entry| entry.last_draw < draw);
        let Some(oldest) = idle().map(|entry| entry.last_draw).min() else { return };
        if draw - oldest <= MOST_IDLE_DRAWS && idle().map(|entry| bytes(&entry.value)).sum::<usize>() <= MOST_IDLE_BYTES
        {
            return;
        }
        entries.retain(|_, entry| entry.last_draw > oldest);
    }
}
