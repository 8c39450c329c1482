//! Brushes, and the stamps that press them into a scene.

use basrelief::{Brush, Stamp, StampId};

use crate::guard::{create, free};
use crate::height_map::BasreliefHeightMap;
use crate::ids::{BasreliefInstanceId, BasreliefStampId};
use crate::pointers::{argument, required};
use crate::scene::{BasreliefScene, World, edit};
use crate::sized::{self, Growing, Input};
use crate::status::{BasreliefStatus, Failure, Result, flags};

/// The stamp lowers the surface by `depth * value`.
pub const BASRELIEF_STAMP_CUT: u64 = 0;
/// The stamp raises the surface by `depth * value`.
pub const BASRELIEF_STAMP_ADD: u64 = 1;
/// The stamp moves the surface towards the plane `depth` behind `point`, and reaches the plane where the value is 1.
pub const BASRELIEF_STAMP_FLATTEN: u64 = 2;

/// The stamp's point and directions are in the space of its instance's prototype, and not in the world.
pub const BASRELIEF_STAMP_WITHIN_INSTANCE: u64 = 1;

/// The shape of a stamp: a height map in which 0 has no effect. It may be freed once its stamps are added.
pub struct BasreliefBrush(Brush);

/// Makes a brush from a height map, which may then be freed. Make one brush for each shape and reuse it.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_brush_new(
    heights: Option<&BasreliefHeightMap>,
    out: Option<&mut *mut BasreliefBrush>,
) -> BasreliefStatus {
    create(out, || Ok(BasreliefBrush(Brush::new(required("heights", heights)?.0.clone())?)))
}

/// Frees a brush.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_brush_free(brush: Option<Box<BasreliefBrush>>) {
    free(brush);
}

/// A brush that is pressed into the world at one point. Sizes are in world units.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefStamp {
    /// Set by `basrelief_stamp_init`.
    pub struct_size: usize,
    /// Required.
    pub brush: *const BasreliefBrush,
    /// `BASRELIEF_STAMP_CUT`, which is the default, `_ADD` or `_FLATTEN`.
    pub mode: u64,
    /// Half the length of the brush's longer side. The default is 1.
    pub radius: f64,
    /// The default is 0.
    pub depth: f64,
    /// The stamp's centre, such as a hit's `position`.
    pub point: [f64; 3],
    /// The direction out of the surface, such as a hit's `plain_normal`. The default is +Y.
    pub facing: [f64; 3],
    /// The direction of the brush's first row. All 0 gives +Y, or -Z on level ground.
    pub up: [f64; 3],
    /// Rotates the brush counter-clockwise from `up`.
    pub turn_degrees: f64,
    /// How far in front of and behind `point` surfaces are affected. The default, 0, gives `radius + |depth|`.
    pub reach: f64,
    /// If not 0, the stamp applies only to this instance, moves with it, and is removed with it.
    pub instance: BasreliefInstanceId,
    /// `BASRELIEF_STAMP_WITHIN_INSTANCE`, or 0.
    pub flags: u64,
}

// SAFETY: it holds only numbers and a raw pointer.
unsafe impl Growing for BasreliefStamp {
    const NAME: &'static str = "stamp";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefStamp {
    const DEFAULT: Self = Self {
        struct_size: 0,
        brush: std::ptr::null(),
        mode: BASRELIEF_STAMP_CUT,
        radius: 1.0,
        depth: 0.0,
        point: [0.0; 3],
        facing: [0.0, 1.0, 0.0],
        up: [0.0; 3],
        turn_degrees: 0.0,
        reach: 0.0,
        instance: BasreliefInstanceId { value: 0 },
        flags: 0,
    };
}

/// Fills a stamp with its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_stamp_init(stamp: *mut BasreliefStamp, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(stamp, size) }
}

unsafe fn read_stamp(world: &World, given: *const BasreliefStamp) -> Result<Stamp> {
    // SAFETY: the caller meets the same requirements.
    let given: BasreliefStamp = unsafe { sized::read(given)? };
    // SAFETY: the caller meets the same requirements.
    let BasreliefBrush(brush) = required("stamp brush", unsafe { given.brush.as_ref() })?;
    let has = flags("stamp flags", given.flags, BASRELIEF_STAMP_WITHIN_INSTANCE)?;
    let make: fn(&Brush, f64, f64) -> Stamp = match given.mode {
        BASRELIEF_STAMP_CUT => Stamp::cut,
        BASRELIEF_STAMP_ADD => Stamp::add,
        BASRELIEF_STAMP_FLATTEN => Stamp::flatten,
        other => return Err(Failure::unknown("stamp mode", other)),
    };
    let stamp: Stamp = make(brush, given.radius, given.depth).at(given.point, given.facing);
    let stamp: Stamp = if given.up == [0.0; 3] { stamp } else { stamp.up(given.up) }.turn_degrees(given.turn_degrees);
    let stamp: Stamp = if given.reach == 0.0 { stamp } else { stamp.reach(given.reach) };
    match (given.instance.value != 0, has(BASRELIEF_STAMP_WITHIN_INSTANCE)) {
        (false, false) => Ok(stamp),
        (false, true) => Err(argument("BASRELIEF_STAMP_WITHIN_INSTANCE", "the stamp has no instance", "give it one")),
        (true, false) => Ok(stamp.following(world.ids.instance(given.instance)?)),
        (true, true) => Ok(stamp.within(world.ids.instance(given.instance)?)),
    }
}

/// Applies a stamp to every surface within its reach, on top of all earlier stamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_add_stamp(
    scene: Option<&mut BasreliefScene>,
    stamp: *const BasreliefStamp,
    out: Option<&mut BasreliefStampId>,
) -> BasreliefStatus {
    edit(scene, |world| {
        let out: &mut BasreliefStampId = required("out", out)?;
        // SAFETY: by the contract.
        let stamp: Stamp = unsafe { read_stamp(world, stamp)? };
        let id: StampId = world.scene.add_stamp(stamp)?;
        *out = world.ids.insert_stamp(id, &world.scene);
        Ok(())
    })
}

/// Removes a stamp. Later stamps then apply to the surface without it.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_remove_stamp(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefStampId,
) -> BasreliefStatus {
    edit(scene, |world| Ok(world.scene.remove_stamp(world.ids.take_stamp(id)?)?))
}
