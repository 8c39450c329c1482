//! Reads the per-eye part of a view: the camera and its occluder depths.

use basrelief::View;
use basrelief::geometry::ClipSpace;
use basrelief::glam::{DMat4, DVec3};
use basrelief::limits::PICTURE_SIDE;

use crate::pointers::{optional, required, slice};
use crate::status::{BASRELIEF_ERROR_LIMIT, Failure, Result};
use crate::view::{
    BASRELIEF_CLIP_MINUS_ONE_TO_ONE, BASRELIEF_CLIP_ZERO_TO_ONE, BASRELIEF_CLIP_ZERO_TO_ONE_Y_DOWN, BasreliefClipSpace,
    BasreliefView,
};

fn clip_space(value: BasreliefClipSpace) -> Result<ClipSpace> {
    match value {
        BASRELIEF_CLIP_ZERO_TO_ONE => Ok(ClipSpace::ZeroToOne),
        BASRELIEF_CLIP_MINUS_ONE_TO_ONE => Ok(ClipSpace::MinusOneToOne),
        BASRELIEF_CLIP_ZERO_TO_ONE_Y_DOWN => Ok(ClipSpace::ZeroToOneYDown),
        _ => Err(Failure::unknown("clip_space", value.into())),
    }
}

fn from_directions(given: &BasreliefView) -> View {
    // A zero right axis keeps the camera unmirrored. A direction, unlike a target point, stays precise far from the
    // origin.
    let axes: [[f64; 3]; 4] = [[0.0; 3], given.up, (-DVec3::from(given.forward)).to_array(), given.eye];
    let view: View = View::from_transform(axes, [given.width, given.height])
        .fov_degrees(given.fov_degrees)
        .depth_range(given.near_distance, given.far_distance);
    if given.orthographic_height == 0.0 { view } else { view.orthographic(given.orthographic_height) }
}

unsafe fn from_matrices(given: &BasreliefView) -> Result<View> {
    let matrix = |name: &str, numbers: *const f64| -> Result<DMat4> {
        // SAFETY: by the contract, it is NULL or has 16 numbers.
        Ok(DMat4::from_cols_array(&required(name, unsafe { optional(name, numbers.cast())? })?))
    };
    let build: fn(DMat4, DMat4, ClipSpace, [u32; 2]) -> View =
        if given.left_handed == 0 { View::from_matrices } else { View::from_left_handed_matrices };
    let view: View = build(
        matrix("view_matrix", given.view_matrix)?,
        matrix("projection_matrix", given.projection_matrix)?,
        clip_space(given.clip_space)?,
        [given.width, given.height],
    );
    let keeps_depth: bool = given.far_distance == f64::INFINITY;
    Ok(if keeps_depth { view } else { view.depth_range(given.near_distance, given.far_distance) })
}

pub(crate) unsafe fn read_camera(given: &BasreliefView) -> Result<View> {
    let has_matrices: bool = !(given.view_matrix.is_null() && given.projection_matrix.is_null());
    // SAFETY: by the contract.
    let view: View = if has_matrices { unsafe { from_matrices(given)? } } else { from_directions(given) };
    let [columns, rows] = given.occluder_size;
    if given.occluder_depths.is_null() && given.occluder_size == [0; 2] {
        return Ok(view);
    }
    if columns.max(rows) > PICTURE_SIDE {
        let cause: String = format!("{columns}x{rows} is past {PICTURE_SIDE} a side");
        return Err(Failure::new(BASRELIEF_ERROR_LIMIT, "occluder_size", cause, "give a coarser grid"));
    }
    // SAFETY: by the contract, it has a depth for each cell.
    let depths: &[f32] = unsafe { slice("occluder_depths", given.occluder_depths, (columns * rows) as usize)? };
    Ok(view.occluder_depths(given.occluder_size, depths))
}
