//! The bind groups of a scene's materials. Each is created when its material is first seen, and kept while the scene
//! has that material.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::{BindingResource, BufferUsages, ShaderStages};

use crate::field::{LAYER_WRAP, Layer, Mapped, Term};
use crate::gpu::device::{Gpu, INTEGERS, UNIFORM, extent};
use crate::gpu::maps::{Key, Library, Map, Source, User};
use crate::limits::LAYERS;
use crate::scene::{self, Material, MaterialId};
use crate::shading::{LIGHTMAP_WRAP, encode_srgb};

/// `Material` in `material.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    tint: Vec3,
    midlevel: f32,
    scale: f32,
    softness: f32,
    layer_count: u32,
    is_tiled: u32,
    maps: [Map; 4],
    layers: [LayerUniforms; LAYERS],
}

/// `Layer` in `material.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct LayerUniforms {
    maps: [Map; 4],
    ramps: [[f32; 4]; 2],
    tint: Vec3,
    has_color: f32,
    /// The mip levels of the layer's heights and weights, relative to the level of the composite's grid.
    levels: [f32; 2],
    depth: f32,
    padding: f32,
}

impl LayerUniforms {
    fn new(term: &Term, layer: &Layer, maps: [Map; 4]) -> Self {
        let level = |map: Option<&Mapped>| map.map_or(0.0, |map| map.ruler.step.min_element().log2() as f32);
        Self {
            maps,
            ramps: layer.ramps(),
            tint: layer.shown_tint().unwrap_or_default().map(encode_srgb),
            has_color: layer.shown_tint().map_or(0.0, |_| 1.0),
            levels: [Some(&term.heights), term.weights.as_ref()].map(level),
            depth: term.depth,
            padding: 0.0,
        }
    }
}

fn layers(material: &Material) -> impl Iterator<Item = (&Term, &Layer)> {
    material.composite.iter().flat_map(|it| &it.terms).zip(material.layer_list())
}

/// A material's four maps, then four for each layer, in the shader's order.
fn sources(material: &Material, has_offsets: bool) -> impl Iterator<Item = Option<(Source<'_>, User)>> {
    let own: [Option<Source<'_>>; 4] = [
        material.base_heights().map(Source::Slopes),
        material.color.as_ref().map(|map| Source::Colors(map, material.wrap)),
        material.base_heights().filter(|_| has_offsets).map(Source::Values),
        material.lightmap.as_ref().map(|map| Source::Colors(map, LIGHTMAP_WRAP)),
    ];
    // A layer's heights are needed only for offsets, or to blend the layers by height.
    let has_heights: bool = has_offsets || material.composite.as_ref().is_some_and(|it| it.softness.is_some());
    let layers = layers(material).flat_map(move |(term, layer)| {
        let heights = term.heights.placed().heights;
        let colors = layer.color.as_ref().map(|map| Source::Colors(map, LAYER_WRAP));
        let weights = term.weights.as_ref().map(|map| Source::Values(map.placed().heights));
        [Some(Source::Slopes(heights)), colors, has_heights.then_some(Source::Values(heights)), weights]
    });
    own.into_iter().map(|it| it.zip(Some(User::Material))).chain(layers.map(|it| it.zip(Some(User::Layer))))
}

/// A material's bind group.
pub(super) struct Bound {
    pub group: wgpu::BindGroup,
    pub is_double_sided: bool,
    pub is_layered: bool,
    /// The inputs that the bind group was made from.
    uniforms: Uniforms,
    keys: Vec<Option<Key>>,
    has_offsets: bool,
}

pub(super) struct Materials {
    gpu: Gpu,
    pub layout: wgpu::BindGroupLayout,
    /// A placeholder for a texture that a material lacks.
    absent: wgpu::TextureView,
    pub bound: FxHashMap<MaterialId, Bound>,
    /// The scene's materials at the last update. Every edit replaces them, so comparing pointers detects a change.
    followed: Weak<scene::Materials>,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        let layout =
            gpu.layout(&[UNIFORM, INTEGERS, INTEGERS, INTEGERS, INTEGERS].map(|it| (ShaderStages::FRAGMENT, it)));
        let absent =
            gpu.texture(extent(UVec2::ONE), wgpu::TextureFormat::R32Uint, wgpu::TextureUsages::TEXTURE_BINDING);
        Self { gpu: gpu.clone(), layout, absent, bound: FxHashMap::default(), followed: Weak::new() }
    }

    /// Applies the scene's edits, and binds the materials `in_view` that are not bound yet.
    pub fn follow(
        &mut self,
        materials: &Arc<scene::Materials>,
        in_view: impl Iterator<Item = MaterialId>,
        offset_users: &FxHashSet<MaterialId>,
        library: &mut Library,
    ) {
        let is_current =
            |id: &MaterialId| self.bound.get(id).is_some_and(|it| it.has_offsets == offset_users.contains(id));
        let mut stale: Vec<MaterialId> = in_view.filter(|id| !is_current(id)).collect();
        if !std::mem::replace(&mut self.followed, Arc::downgrade(materials)).ptr_eq(&self.followed) {
            stale.extend(self.bound.keys());
        }
        stale.sort_unstable();
        stale.dedup();
        let wanted =
            |id: MaterialId| materials.get(id).into_iter().flat_map(move |it| sources(it, offset_users.contains(&id)));
        let keys = |id: MaterialId| wanted(id).map(|it| it.map(|(source, user)| Key::new(source, user))).collect();
        let stale: Vec<(MaterialId, Vec<Option<Key>>, Option<Bound>)> =
            stale.into_iter().map(|id| (id, keys(id), self.bound.remove(&id))).collect();
        // Release all old versions of maps first, so that the new versions can reuse their entries.
        for (_, keys, old) in &stale {
            let replaced =
                old.iter().flat_map(|old| &old.keys).enumerate().filter(|(place, key)| keys.get(*place) != Some(key));
            replaced.filter_map(|(_, key)| *key).for_each(|key| library.release(key));
        }
        for (id, keys, old) in stale {
            let is_held = |place: usize| old.as_ref().is_some_and(|old| old.keys.get(place) == keys.get(place));
            let new = wanted(id).enumerate().filter(|(place, _)| !is_held(*place)).filter_map(|(_, source)| source);
            new.for_each(|(source, user)| _ = library.hold(source, user));
            let bound = materials.get(id).map(|it| self.bind(it, (keys, offset_users.contains(&id)), old, library));
            self.bound.extend(bound.map(|bound| (id, bound)));
        }
    }

    fn bind(
        &self,
        material: &Material,
        (keys, has_offsets): (Vec<Option<Key>>, bool),
        old: Option<Bound>,
        library: &Library,
    ) -> Bound {
        let found = |place: usize| keys[place].map_or((Map::default(), None), |key| library.get(key));
        let maps = |first: usize| -> [Map; 4] { std::array::from_fn(|place| found(first + place).0) };
        let mut uniforms: Uniforms = Uniforms {
            tint: Vec3::from_slice(&material.tint).map(encode_srgb),
            midlevel: material.midlevel as f32,
            scale: material.height_scale as f32,
            softness: material.composite.as_ref().and_then(|it| it.softness).unwrap_or(-1.0),
            layer_count: layers(material).count() as u32,
            is_tiled: material.tiled_heights().is_some().into(),
            maps: maps(0),
            ..Zeroable::zeroed()
        };
        for (index, (term, layer)) in layers(material).enumerate() {
            uniforms.layers[index] = LayerUniforms::new(term, layer, maps(4 + 4 * index));
        }
        let group =
            old.filter(|old| old.uniforms == uniforms && old.keys == keys).map(|old| old.group).unwrap_or_else(|| {
                let buffer: wgpu::Buffer =
                    self.gpu.buffer(size_of::<Uniforms>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
                self.gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&uniforms));
                let views = (0..4).map(|place| BindingResource::TextureView(found(place).1.unwrap_or(&self.absent)));
                self.gpu.bind(&self.layout, std::iter::once(buffer.as_entire_binding()).chain(views))
            });
        let (is_double_sided, is_layered) = (material.double_sided, material.composite.is_some());
        Bound { group, is_double_sided, is_layered, uniforms, keys, has_offsets }
    }
}
