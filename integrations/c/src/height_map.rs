//! Height maps.

use basrelief::HeightMap;
use basrelief::limits::{MAP_SAMPLES, MAP_SIDE};

use crate::guard::{create, free};
use crate::pointers::slice;
use crate::status::{BASRELIEF_ERROR_LIMIT, BasreliefStatus, Failure, Result};

/// A grid of heights, top row first. Materials share its samples, so it may be freed once they are added.
pub struct BasreliefHeightMap(pub(crate) HeightMap);

/// Checks the size before any sample is read or copied.
pub(crate) unsafe fn samples<'a, T>(subject: &str, width: u32, height: u32, values: *const T) -> Result<&'a [T]> {
    let count: u64 = u64::from(width) * u64::from(height);
    if width.max(height) > MAP_SIDE || count > MAP_SAMPLES {
        let cause: String = format!("{width}x{height} is past {MAP_SIDE} samples a side or {MAP_SAMPLES} in all");
        return Err(Failure::new(BASRELIEF_ERROR_LIMIT, subject, cause, "cut it into tiles or scale it down"));
    }
    // SAFETY: by the contract, `values` holds this many.
    unsafe { slice("values", values, count as usize) }
}

/// Copies `width * height` heights. NaN and infinities are holes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_height_map_from_f32(
    width: u32,
    height: u32,
    values: *const f32,
    out: Option<&mut *mut BasreliefHeightMap>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let values: &[f32] = unsafe { samples("height map", width, height, values)? };
        Ok(BasreliefHeightMap(HeightMap::from_f32(width, height, values)?))
    })
}

/// Copies `width * height` levels, and reads 0 to 65535 as 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_height_map_from_u16(
    width: u32,
    height: u32,
    values: *const u16,
    out: Option<&mut *mut BasreliefHeightMap>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let values: &[u16] = unsafe { samples("height map", width, height, values)? };
        Ok(BasreliefHeightMap(HeightMap::from_u16(width, height, values)?))
    })
}

/// Copies `width * height` levels, and reads 0 to 255 as 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_height_map_from_u8(
    width: u32,
    height: u32,
    values: *const u8,
    out: Option<&mut *mut BasreliefHeightMap>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let values: &[u8] = unsafe { samples("height map", width, height, values)? };
        Ok(BasreliefHeightMap(HeightMap::from_u8(width, height, values)?))
    })
}

/// Frees a height map.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_height_map_free(map: Option<Box<BasreliefHeightMap>>) {
    free(map);
}
