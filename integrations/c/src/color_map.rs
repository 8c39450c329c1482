//! Colour maps.

use basrelief::ColorMap;

use crate::guard::{create, free};
use crate::height_map::samples;
use crate::status::BasreliefStatus;

/// An image, top row first, whose alpha can cut holes in a material. It may be freed once its materials are added.
pub struct BasreliefColorMap(pub(crate) ColorMap);

/// Copies `width * height` pixels of 4 bytes: red, green, blue and straight alpha.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_color_map_from_rgba8(
    width: u32,
    height: u32,
    values: *const u8,
    out: Option<&mut *mut BasreliefColorMap>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let pixels: &[[u8; 4]] = unsafe { samples("colour map", width, height, values.cast())? };
        Ok(BasreliefColorMap(ColorMap::from_rgba8(width, height, pixels.as_flattened())?))
    })
}

/// Copies an alpha map of `width * height` bytes into a white image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_color_map_from_alpha8(
    width: u32,
    height: u32,
    values: *const u8,
    out: Option<&mut *mut BasreliefColorMap>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let alphas: &[u8] = unsafe { samples("colour map", width, height, values)? };
        let pixels: Vec<[u8; 4]> = alphas.iter().map(|&alpha| [255, 255, 255, alpha]).collect();
        Ok(BasreliefColorMap(ColorMap::from_rgba8(width, height, pixels.into_flattened())?))
    })
}

/// Frees a colour map.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_color_map_free(map: Option<Box<BasreliefColorMap>>) {
    free(map);
}
