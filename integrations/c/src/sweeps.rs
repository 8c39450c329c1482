//! Spheres and capsules against the displaced surface.

use basrelief::{Capsule, Contact, Query};

use crate::guard::guard;
use crate::ids::{BasreliefMaterialId, BasreliefOwner, BasreliefPolygonId};
use crate::pointers::{optional, required};
use crate::query::{BasreliefQuery, read_query};
use crate::scene::{BasreliefScene, World, world};
use crate::sized::{self, Growing};
use crate::status::BasreliefStatus;

/// All points within a radius of a segment. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefCapsule {
    /// The centre of one round end, in world space.
    pub start: [f64; 3],
    /// The centre of the other end. For a sphere, it equals `start`.
    pub end: [f64; 3],
    /// More than 0.
    pub radius: f64,
}

/// The point where a shape touches the surface or is nearest to it. With no contact every field is 0, so test
/// `polygon.value`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefContact {
    /// The polygon whose relief it is on.
    pub polygon: BasreliefPolygonId,
    /// That polygon's material.
    pub material: BasreliefMaterialId,
    /// How far a swept shape went, or how far the closest point is from the shape. It is never negative.
    pub distance: f64,
    /// The fraction of its motion that a swept shape completed.
    pub fraction: f64,
    /// The penetration depth. Moving the shape this far along `normal` separates it from the contact.
    pub depth: f64,
    /// The point of the surface, in world space.
    pub position: [f64; 3],
    /// The unit vector from `position` to the shape's axis. Use it as the normal for sliding.
    pub normal: [f64; 3],
    /// The unit normal of the triangle, on its front side.
    pub face_normal: [f64; 3],
    /// The model or instance of the polygon.
    pub owner: BasreliefOwner,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefContact {
    const NAME: &'static str = "contact";
}

fn described(world: &World, contact: Option<Contact>) -> BasreliefContact {
    let Some(contact) = contact else { return BasreliefContact::default() };
    let (polygon, owner) = world.ids.numbers().polygon(contact.polygon());
    BasreliefContact {
        polygon,
        material: world.ids.numbers().material(contact.material()),
        distance: contact.distance(),
        fraction: contact.fraction(),
        depth: contact.depth(),
        position: contact.position().to_array(),
        normal: contact.normal().to_array(),
        face_normal: contact.face_normal().to_array(),
        owner,
    }
}

/// Moves a shape by `motion`, which is 3 numbers, and finds the first contact that stops it. A shape that rests on a
/// surface can slide along it or leave it. A shape that starts inside the surface may move in any direction that takes
/// it no deeper.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_sweep(
    scene: Option<&BasreliefScene>,
    query: *const BasreliefQuery,
    shape: Option<&BasreliefCapsule>,
    motion: *const f64,
    out: *mut BasreliefContact,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let (world, shape): (&World, &BasreliefCapsule) = (world(scene)?, required("shape", shape)?);
        let shape: Capsule = Capsule::new(shape.start, shape.end, shape.radius)?;
        // SAFETY: by the contract.
        unsafe {
            let motion: [f64; 3] = required("motion", optional("motion", motion.cast())?)?;
            sized::write(described(world, read_query(world, query)?.sweep(&shape, motion)?), out, size)
        }
    })
}

/// Finds the surface point that is nearest to a shape, or deepest inside it, up to the distance `within`, which may be
/// 0 or infinite. Here a sphere may have a radius of 0, to query a point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_closest_point(
    scene: Option<&BasreliefScene>,
    query: *const BasreliefQuery,
    shape: Option<&BasreliefCapsule>,
    within: f64,
    out: *mut BasreliefContact,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let (world, &BasreliefCapsule { start, end, radius }) = (world(scene)?, required("shape", shape)?);
        // SAFETY: by the contract.
        let query: Query<'_> = unsafe { read_query(world, query)? };
        let found: Option<Contact> = query.closest_point(&Capsule::new(start, end, radius)?, within)?;
        // SAFETY: by the contract.
        unsafe { sized::write(described(world, found), out, size) }
    })
}
