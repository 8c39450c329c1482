//! The material that blends layers' colours and slopes.

use basrelief::limits::LAYERS;
use basrelief::{HeightMap, Layer, Material as Heights, Wrap};
use bevy::math::FloatOrd;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, ShaderType};
use bevy::shader::ShaderRef;

use super::derived::{Derived, Recipe};
use super::layer_maps::size_of;
use crate::api::{ReliefLayer, ReliefLayers};
use crate::level::{Shading, Surface, wrap_of};

const SHADER: &str = "embedded://bevy_basrelief/look/layers.wgsl";

pub(crate) type Layered = ExtendedMaterial<StandardMaterial, LayerBlend>;

/// One layer's uniforms. `layers.wgsl` documents the fields.
#[derive(Clone, Copy, Default, ShaderType)]
struct Term {
    tint: Vec4,
    slopes: Vec4,
    altitudes: Vec4,
    repeats: Vec2,
    heights: Vec2,
    weights_size: IVec2,
    weights_layer: i32,
    color_layer: i32,
    depth: f32,
}

#[derive(Clone, ShaderType)]
struct Blend {
    terms: [Term; LAYERS],
    uv_transform: Mat3,
    size: Vec2,
    base_size: IVec2,
    wrap: UVec2,
    height_scale: f32,
    midlevel: f32,
    softness: f32,
    count: u32,
    is_terrain: u32,
    has_slopes: u32,
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(crate) struct LayerBlend {
    #[uniform(100)]
    blend: Blend,
    #[texture(101, dimension = "2d_array", filterable = false)]
    base: Handle<Image>,
    #[texture(102, dimension = "2d_array", filterable = false)]
    weights: Handle<Image>,
    #[texture(103, dimension = "2d_array")]
    colors: Handle<Image>,
    #[texture(104, dimension = "2d_array")]
    #[sampler(105)]
    details: Handle<Image>,
}

impl MaterialExtension for LayerBlend {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

/// Appends an image to `list` and returns its index, or −1 if there is no image.
fn enlist(list: &mut Vec<AssetId<Image>>, image: Option<&Handle<Image>>) -> i32 {
    list.extend(image.map(Handle::id));
    image.map_or(-1, |_| list.len() as i32 - 1)
}

impl LayerBlend {
    /// `heights` is the scene's material for the surface.
    pub(super) fn new(surface: &Surface, heights: &Heights, derived: &mut Derived<'_>) -> Option<Self> {
        let (relief, uv_transform) = (&surface.stuff.formula.relief, surface.stuff.formula.uv_transform);
        let given: &ReliefLayers = relief.layers.as_ref()?;
        let (mut terms, mut weights, mut colors) = ([Term::default(); LAYERS], Vec::new(), Vec::new());
        let texels = |map: Option<&HeightMap>| map.map_or(IVec2::ONE, |map| size_of(map).as_ivec2());
        let term = |(own, layer): (&ReliefLayer, &Layer)| -> Term {
            let tint: Option<Color> = own.tint.or(own.color_map.as_ref().map(|_| Color::WHITE));
            let ([slopes, altitudes], [low, high]) = (layer.ramps(), layer.heights().range().unwrap_or_default());
            Term {
                tint: tint.map_or(Vec4::ZERO, |tint| tint.to_linear().to_vec3().extend(1.0)),
                slopes: slopes.into(),
                altitudes: altitudes.into(),
                repeats: given.size / own.repeat,
                heights: Vec2::new(low - 0.5, high - low) * own.depth,
                weights_size: texels(layer.get_weights()),
                weights_layer: enlist(&mut weights, own.weights.as_ref()),
                color_layer: enlist(&mut colors, own.color_map.as_ref()),
                depth: own.depth.abs(),
            }
        };
        let layers = heights.get_layers().into_iter().flat_map(basrelief::Layers::as_slice);
        terms.iter_mut().zip(given.list.iter().zip(layers).map(term)).for_each(|(slot, term)| *slot = term);
        // Only slope and altitude rules read the base, and its GPU copy may be large.
        let has_rules: bool = given.list.iter().any(|layer| layer.slopes.is_some() || layer.altitudes.is_some());
        let base: Option<AssetId<Image>> = relief.base().filter(|_| has_rules);
        let blend: Blend = Blend {
            terms,
            uv_transform: uv_transform.into(),
            size: given.size,
            base_size: texels(base.and(heights.heights())),
            wrap: wrap_of(relief)
                .map(|wrap| u32::from(wrap == Wrap::Repeat) + 2 * u32::from(wrap == Wrap::Mirror))
                .into(),
            height_scale: base.map_or(0.0, |_| relief.height_scale),
            midlevel: relief.midlevel,
            softness: given.softness.unwrap_or(0.0),
            count: given.list.len() as u32,
            is_terrain: heights.is_terrain().into(),
            has_slopes: (surface.shading != Shading::Vertices).into(),
        };
        let details = given.list.iter().map(|layer| (layer.height_map.id(), FloatOrd(layer.depth / layer.repeat)));
        Some(Self {
            blend,
            base: derived.get(Recipe::Samples(Vec::from_iter(base)))?,
            weights: derived.get(Recipe::Samples(weights))?,
            colors: derived.get(Recipe::Colors(colors))?,
            details: derived.get(Recipe::Details(details.collect()))?,
        })
    }
}
