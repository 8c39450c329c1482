//! Detail layers.

use basrelief::limits::LAYERS;
use basrelief::{HeightMap, Layer};

use crate::color_map::BasreliefColorMap;
use crate::height_map::BasreliefHeightMap;
use crate::pointers::{optional, required};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_LIMIT, BasreliefStatus, Failure, Result};

/// The maximum number of layers in a material.
pub const BASRELIEF_LIMIT_LAYERS: usize = 16;

const _: () = assert!(BASRELIEF_LIMIT_LAYERS == LAYERS);

/// One repeating detail of a material: gravel, rock, mud or plaster. It displaces the surface by
/// `weight * (value - 0.5) * depth`. The weight is the product of `weights`, `slopes` and `altitudes`, each of which
/// counts as 1 if it is NULL.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefLayer {
    /// Set by `basrelief_layer_init`.
    pub struct_size: usize,
    /// Required. The map must have no holes.
    pub heights: *const BasreliefHeightMap,
    /// The size of one repeat of the heights, in world units. The default is 1.
    pub repeat: f64,
    /// The default is 0.05.
    pub depth: f64,
    /// Colours that repeat with the heights, or NULL. They cut no holes.
    pub color_map: *const BasreliefColorMap,
    /// 3 floats, or NULL: linear red, green and blue that multiply the colour map, or give the colour if there is none.
    pub tint: *const f32,
    /// Weights from 0 to 1, in a map of any size with the same texture coordinates as the material's heights.
    pub weights: *const BasreliefHeightMap,
    /// 3 numbers in degrees: the minimum and maximum angle between the base and its polygon, from 0 to 90, and the
    /// width of the ramp around each. A limit of 0 or 90 has no ramp.
    pub slopes: *const f64,
    /// 3 numbers in world units: the minimum and maximum height of the base above its polygon, which may be infinite,
    /// and the width of the ramp around each.
    pub altitudes: *const f64,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefLayer {
    const NAME: &'static str = "layer";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefLayer {
    const DEFAULT: Self = Self {
        struct_size: 0,
        heights: std::ptr::null(),
        repeat: 1.0,
        depth: 0.05,
        color_map: std::ptr::null(),
        tint: std::ptr::null(),
        weights: std::ptr::null(),
        slopes: std::ptr::null(),
        altitudes: std::ptr::null(),
    };
}

/// Fills a layer with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_layer_init(layer: *mut BasreliefLayer, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(layer, size) }
}

unsafe fn layer(given: BasreliefLayer) -> Result<Layer> {
    // SAFETY: by the contract, each pointer is NULL, a live handle, or 3 numbers.
    unsafe {
        let heights: HeightMap = required("heights", given.heights.as_ref())?.0.clone();
        let mut layer: Layer = Layer::new(heights, given.repeat, given.depth);
        if let Some(map) = given.color_map.as_ref() {
            layer = layer.color_map(map.0.clone());
        }
        if let Some(tint) = optional::<[f32; 3]>("tint", given.tint.cast())? {
            layer = layer.tint(tint);
        }
        if let Some(map) = given.weights.as_ref() {
            layer = layer.weights(map.0.clone());
        }
        if let Some([from, to, blend]) = optional::<[f64; 3]>("slopes", given.slopes.cast())? {
            layer = layer.slopes(from, to, blend);
        }
        if let Some([from, to, blend]) = optional::<[f64; 3]>("altitudes", given.altitudes.cast())? {
            layer = layer.altitudes(from, to, blend);
        }
        Ok(layer)
    }
}

/// Checks the count before any layer is read.
pub(crate) unsafe fn read_layers(first: *const BasreliefLayer, count: usize) -> Result<Vec<Layer>> {
    if count > LAYERS {
        let cause: String = format!("{count} are past the limit of {LAYERS}");
        return Err(Failure::new(BASRELIEF_ERROR_LIMIT, "layers", cause, "use fewer, or part the material"));
    }
    // SAFETY: by the contract, there are `count` layers.
    let read = |index: usize| unsafe { layer(sized::read_element("layers", first, index)?) };
    (0..count).map(|index| read(index).map_err(|failure| failure.within(format!("layer {index}")))).collect()
}
