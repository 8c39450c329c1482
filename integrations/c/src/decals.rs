//! Sets of decals, and their edits.

use std::collections::HashMap;
use std::sync::OnceLock;

use basrelief::{Decal, DecalFrame, DecalId, DecalPieceId, Decals};

use crate::frame::{BasreliefFrame, with_listed};
use crate::guard::{create, free, guard};
use crate::ids::BasreliefInstanceId;
use crate::pointers::{argument, required};
use crate::scene::{BasreliefScene, world};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_STALE_ID, BasreliefStatus, Failure, Result, flags};
use crate::transform::{IDENTITY, columns};

/// The decal skips all instances, so that a road marking does not appear on a cart.
pub const BASRELIEF_DECAL_OFF_INSTANCES: u64 = 1;

/// A box that projects an image onto the frame's geometry inside it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefDecal {
    /// Set by `basrelief_decal_init`.
    pub struct_size: usize,
    /// The centre of the box: a point on a surface.
    pub point: [f64; 3],
    /// The direction that the surface faces. The image is projected in the opposite direction. The default is +Z.
    pub facing: [f64; 3],
    /// The image's width and height, and the box's depth, which must contain all the relief. The default is 1 each.
    pub size: [f64; 3],
    /// The direction of the image's top. All 0 gives +Y, or -Z on a level floor or ceiling.
    pub up: [f64; 3],
    /// Rotates the image counter-clockwise from `up`.
    pub turn_degrees: f64,
    /// Polygons whose plain normal is more than this angle from `facing` are skipped. From 0 to 180; the default is 80.
    pub facing_limit_degrees: f64,
    /// If not 0, the decal applies only to this instance, and moves, rotates and scales with it.
    pub instance: BasreliefInstanceId,
    /// The instance's transform at the time when the box was specified. The default is the identity, for a box in the
    /// prototype's space.
    pub instance_transform: [f64; 12],
    /// Any `BASRELIEF_DECAL_` flags.
    pub flags: u64,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefDecal {
    const NAME: &'static str = "decal";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefDecal {
    const DEFAULT: Self = Self {
        struct_size: 0,
        point: [0.0; 3],
        facing: [0.0, 0.0, 1.0],
        size: [1.0; 3],
        up: [0.0; 3],
        turn_degrees: 0.0,
        facing_limit_degrees: 80.0,
        instance: BasreliefInstanceId { value: 0 },
        instance_transform: IDENTITY,
        flags: 0,
    };
}

/// Fills a decal with its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decal_init(decal: *mut BasreliefDecal, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(decal, size) }
}

unsafe fn read_decal(given: *const BasreliefDecal, scene: Option<&BasreliefScene>) -> Result<Decal> {
    // SAFETY: the caller meets the same requirements.
    let given: BasreliefDecal = unsafe { sized::read(given)? };
    let has = flags("decal flags", given.flags, BASRELIEF_DECAL_OFF_INSTANCES)?;
    let decal: Decal = Decal::new(given.point, given.facing, given.size).turn_degrees(given.turn_degrees);
    let decal: Decal = if given.up == [0.0; 3] { decal } else { decal.up(given.up) };
    let decal: Decal = decal.facing_limit_degrees(given.facing_limit_degrees);
    match (given.instance.value != 0, has(BASRELIEF_DECAL_OFF_INSTANCES)) {
        (false, false) => Ok(decal),
        (false, true) => Ok(decal.off_instances()),
        (true, false) => {
            Ok(decal.following(world(scene)?.ids.instance(given.instance)?, columns(&given.instance_transform)))
        }
        (true, true) => Err(argument("BASRELIEF_DECAL_OFF_INSTANCES", "the decal has an instance", "clear either")),
    }
}

/// A decal in a set. Decals added later have greater values.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefDecalId {
    /// For comparing and hashing.
    pub value: u64,
}

/// A set of decals, and their triangles in the frames of one channel. It references no scene or frame.
#[derive(Default)]
pub struct BasreliefDecals {
    pub(crate) decals: Decals,
    ids: HashMap<u64, DecalId>,
    /// The pieces of the last update: those that appeared, and then those that moved.
    pub(crate) changed: Vec<DecalPieceId>,
    /// The remaining pieces, listed on first use.
    pub(crate) unchanged: OnceLock<Vec<DecalPieceId>>,
    /// An edit panicked partway.
    broken: bool,
}

impl BasreliefDecals {
    pub(crate) fn usable(decals: Option<&Self>) -> Result<&Self> {
        let decals: &Self = required("decals", decals)?;
        if decals.broken { Err(Failure::broken("decals")) } else { Ok(decals) }
    }

    fn change(decals: Option<&mut Self>, change: impl FnOnce(&mut Self) -> Result) -> Result {
        Self::usable(decals.as_deref())?;
        let decals: &mut Self = required("decals", decals)?;
        decals.broken = true;
        let done: Result = change(decals);
        decals.broken = false;
        done
    }

    fn id(&self, BasreliefDecalId { value }: BasreliefDecalId) -> Result<DecalId> {
        let (cause, remedy) = ("it was removed, or belongs to another set", "use the id that this set gave for it");
        let stale = || Failure::new(BASRELIEF_ERROR_STALE_ID, format!("decal id {value}"), cause, remedy);
        self.ids.get(&value).copied().ok_or_else(stale)
    }
}

/// Makes an empty set of decals.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_decals_new(out: Option<&mut *mut BasreliefDecals>) -> BasreliefStatus {
    create(out, || Ok(BasreliefDecals::default()))
}

/// Frees a set of decals.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_decals_free(decals: Option<Box<BasreliefDecals>>) {
    free(decals);
}

/// Adds a decal. Like every edit, this takes effect at the next update. `scene` may be NULL if the decal has no
/// `instance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_add(
    decals: Option<&mut BasreliefDecals>,
    scene: Option<&BasreliefScene>,
    decal: *const BasreliefDecal,
    out: Option<&mut BasreliefDecalId>,
) -> BasreliefStatus {
    guard(|| {
        BasreliefDecals::change(decals, |set| {
            let out: &mut BasreliefDecalId = required("out", out)?;
            // SAFETY: by the contract.
            let id: DecalId = set.decals.add(unsafe { read_decal(decal, scene)? })?;
            out.value = id.into();
            set.ids.insert(out.value, id);
            Ok(())
        })
    })
}

/// Replaces a decal, for example to move it. `scene` may be NULL if the decal has no `instance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_set(
    decals: Option<&mut BasreliefDecals>,
    scene: Option<&BasreliefScene>,
    id: BasreliefDecalId,
    decal: *const BasreliefDecal,
) -> BasreliefStatus {
    guard(|| {
        // SAFETY: by the contract.
        let decal: Decal = unsafe { read_decal(decal, scene)? };
        BasreliefDecals::change(decals, |set| Ok(set.decals.set(set.id(id)?, decal)?))
    })
}

/// Removes a decal.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_decals_remove(
    decals: Option<&mut BasreliefDecals>,
    id: BasreliefDecalId,
) -> BasreliefStatus {
    guard(|| {
        BasreliefDecals::change(decals, |set| {
            set.decals.remove(set.id(id)?)?;
            set.ids.remove(&id.value);
            Ok(())
        })
    })
}

/// Applies the decals to a frame. Read their pieces with that frame or its snapshot, until the next update.
///
/// Any frame is accepted. For the next frame of the same channel, the cost depends on its deltas and the decals that
/// they touch. For any other frame, or after a decal was added or moved, the bounding box of every piece in view is
/// also tested. After `BASRELIEF_ERROR_LIMIT` there is nothing to read, and the next deltas are relative to the last
/// successful update.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_decals_update(
    decals: Option<&mut BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
) -> BasreliefStatus {
    with_listed(frame, |_, listed| {
        BasreliefDecals::change(decals, |set| {
            let marks: DecalFrame<'_> = set.decals.update(&listed.frame)?;
            set.changed.clear();
            set.changed.extend(marks.appeared().chain(marks.moved()).map(|piece| piece.id()));
            set.unchanged = OnceLock::new();
            Ok(())
        })
    })
}
