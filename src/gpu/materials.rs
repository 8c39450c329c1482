//! The textures and bind groups of a scene's materials. Each stays for as long as the scene has a use for it.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::util::DeviceExt;

use super::atlas::{Atlas, Layout};
use super::patch_buffer::PatchBuffer;
use crate::height::{ColorMap, Heights, Wrap};
use crate::scene::{Material, MaterialId};
use crate::shading::{ChainKey, ColorChain, LIGHTMAP_WRAP, MipChain, SlopeMap, encode_srgb};
use crate::tessellator::Frame;

/// A larger height map is shaded from half of its resolution, or from a quarter.
const MOST_SLOPE_TEXELS: u64 = 4097 * 4097;
/// The values that edge fades need are thinned to this many a side, which every device takes.
const LONGEST_HEIGHTS: u32 = 2046;

#[derive(Clone, Copy)]
enum Source<'a> {
    Slopes(Heights<'a>),
    Colors(&'a ColorMap, [Wrap; 2]),
    Heights(Heights<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    kind: u8,
    chain: ChainKey,
}

impl<'a> Source<'a> {
    /// In the order of `Material::maps` in the shader.
    fn all(material: &'a Material, has_fades: bool) -> [Option<Self>; 4] {
        [
            material.base_heights().map(Self::Slopes),
            material.color.as_ref().map(|map| Self::Colors(map, material.wrap)),
            material.lightmap.as_ref().map(|map| Self::Colors(map, LIGHTMAP_WRAP)),
            material.base_heights().filter(|_| has_fades).map(Self::Heights),
        ]
    }

    fn key(self) -> Key {
        match self {
            Self::Slopes(heights) => Key { kind: 0, chain: ChainKey::of_heights(heights) },
            Self::Heights(heights) => Key { kind: 1, chain: ChainKey::of_heights(heights) },
            Self::Colors(map, wrap) => Key { kind: 2, chain: ChainKey::of_colors(map, wrap) },
        }
    }
}

/// `Material` in `shaders/maps.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    tint: [f32; 3],
    midlevel: f32,
    maps: [Layout; 4],
}

struct Bound {
    group: wgpu::BindGroup,
    /// What it was made from.
    uniforms: Uniforms,
    views: [wgpu::TextureView; 4],
    double_sided: bool,
}

struct Map {
    atlas: Atlas,
    kept: Option<Kept>,
}

/// A chain that is also kept here, so that an edit works out and sends only what it touched.
enum Kept {
    Slopes(SlopeMap),
    /// Only of a map that has been written to. Most never are, and their chains are large.
    Colors(ColorChain),
}

pub(super) struct Materials {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    absent: Atlas,
    maps: FxHashMap<Key, Map>,
    bound: FxHashMap<MaterialId, Bound>,
    wanted: FxHashSet<Key>,
}

pub(super) fn layout(device: &wgpu::Device, others: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let ty = wgpu::BufferBindingType::Uniform;
    let uniform = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let types = std::iter::once(&uniform).chain(others).zip(0..);
    let entries: Vec<_> =
        types.map(|(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("basrelief"), entries: &entries })
}

pub(super) fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("basrelief"), layout, entries: &entries })
}

impl Materials {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering);
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2);
        let atlas = wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout(device, &[sampler, atlas, atlas, atlas, atlas]),
            sampler: device.create_sampler(&Default::default()),
            absent: Atlas::absent(device),
            maps: FxHashMap::default(),
            bound: FxHashMap::default(),
            wanted: FxHashSet::default(),
        }
    }

    pub fn bind_group(&self, id: MaterialId) -> Option<&wgpu::BindGroup> {
        Some(&self.bound.get(&id)?.group)
    }

    pub fn is_double_sided(&self, id: MaterialId) -> bool {
        self.bound.get(&id).is_some_and(|bound| bound.double_sided)
    }

    pub fn clear(&mut self) {
        self.maps.clear();
        self.bound.clear();
    }

    /// Brings the materials `in_view` up to date. Returns how many bytes that sent.
    pub fn update(&mut self, frame: &Frame<'_>, patches: &PatchBuffer) -> usize {
        self.wanted.clear();
        self.wanted.extend(
            frame
                .materials
                .iter()
                .flat_map(|(id, it)| Source::all(it, patches.has_fades(id)))
                .flatten()
                .map(Source::key),
        );
        let mut sent: usize = 0;
        for (id, material) in patches.materials().map(|id| (id, &frame.materials[id])) {
            sent += Source::all(material, patches.has_fades(id))
                .into_iter()
                .flatten()
                .map(|source| self.require(source))
                .sum::<usize>();
            self.bind(id, material, patches.has_fades(id));
        }
        self.maps.retain(|key, _| self.wanted.contains(key));
        self.bound.retain(|&id, _| frame.materials.get(id).is_some());
        sent
    }

    fn require(&mut self, source: Source<'_>) -> usize {
        let key: Key = source.key();
        if self.maps.contains_key(&key) {
            return 0;
        }
        // It takes over from an earlier version of the map, if the scene no longer has that.
        let superseded = |other: &Key, _: &mut Map| {
            other.kind == key.kind && other.chain.is_akin(key.chain) && !self.wanted.contains(other)
        };
        let older = self.maps.extract_if(superseded).next().and_then(|(_, map)| Some((map.kept?, map.atlas)));
        let (sent, atlas, kept): (usize, Atlas, Option<Kept>) = match (source, older) {
            (Source::Colors(map, _), Some((Kept::Colors(mut colors), atlas))) => {
                let changed: Vec<(UVec2, UVec2)> = colors.refresh(map);
                (atlas.write(&self.queue, &colors.chain, &changed), atlas, Some(Kept::Colors(colors)))
            }
            (Source::Colors(map, wrap), _) => {
                let colors: ColorChain = ColorChain::new(map, wrap);
                let (sent, atlas) = self.send_whole(&colors.chain);
                (sent, atlas, (map.stamp() != map.lineage()).then_some(Kept::Colors(colors)))
            }
            (Source::Slopes(heights), Some((Kept::Slopes(mut slopes), atlas))) => {
                let changed: Vec<(UVec2, UVec2)> = slopes.refresh(heights);
                (atlas.write(&self.queue, &slopes.chain, &changed), atlas, Some(Kept::Slopes(slopes)))
            }
            (Source::Slopes(heights), _) => {
                let mut slopes: SlopeMap = SlopeMap::blank(heights, MOST_SLOPE_TEXELS);
                slopes.refresh(heights);
                let (sent, atlas) = self.send_whole(&slopes.chain);
                (sent, atlas, Some(Kept::Slopes(slopes)))
            }
            (Source::Heights(heights), _) => {
                let (sent, atlas) = self.send_whole(&values(heights));
                (sent, atlas, None)
            }
        };
        self.maps.insert(key, Map { atlas, kept });
        sent
    }

    fn send_whole(&self, chain: &MipChain) -> (usize, Atlas) {
        let atlas: Atlas = Atlas::new(&self.device, chain);
        (atlas.write(&self.queue, chain, &[(UVec2::ZERO, chain.levels[0].size)]), atlas)
    }

    fn bind(&mut self, id: MaterialId, material: &Material, has_fades: bool) {
        let find = |source: Option<Source<'_>>| Some(&self.maps.get(&source?.key())?.atlas);
        let atlases: [&Atlas; 4] = Source::all(material, has_fades).map(|source| find(source).unwrap_or(&self.absent));
        let uniforms: Uniforms = Uniforms {
            tint: [0, 1, 2].map(|channel| encode_srgb(material.tint[channel])),
            midlevel: material.midlevel as f32,
            maps: atlases.map(|atlas| atlas.layout),
        };
        let views: [&wgpu::TextureView; 4] = atlases.map(|atlas| &atlas.view);
        let double_sided: bool = material.double_sided;
        let is_current =
            |it: &Bound| it.uniforms == uniforms && it.views.each_ref() == views && it.double_sided == double_sided;
        if self.bound.get(&id).is_some_and(is_current) {
            return;
        }
        let buffer: wgpu::Buffer = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("basrelief material"),
            contents: bytemuck::bytes_of(&uniforms),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let resources = [buffer.as_entire_binding(), wgpu::BindingResource::Sampler(&self.sampler)];
        let resources = resources.into_iter().chain(views.map(wgpu::BindingResource::TextureView));
        let group: wgpu::BindGroup = bind(&self.device, &self.layout, resources);
        self.bound.insert(id, Bound { group, uniforms, views: views.map(Clone::clone), double_sided });
    }
}

/// The bits of the map's values, as a chain of one level.
fn values(heights: Heights<'_>) -> MipChain {
    use rayon::prelude::*;
    let size: UVec2 = heights.size;
    let shift: u32 = size.max_element().div_ceil(LONGEST_HEIGHTS).next_power_of_two().ilog2();
    let mut chain: MipChain = MipChain::blank(size, heights.wrap, shift);
    chain.levels.truncate(1);
    let rows: u32 = chain.levels[0].size.y;
    chain.levels[0].rows_mut(0, rows).for_each(|(y, row)| {
        row.iter_mut()
            .zip(0..)
            .for_each(|(texel, x): (_, i64)| *texel = heights.at(x << shift, i64::from(y) << shift).to_bits() as i32);
    });
    chain.fill_borders();
    chain
}
