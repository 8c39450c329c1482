//! Rays against the displaced surface.

use basrelief::{Hit, Query, Ray};

use crate::guard::guard;
use crate::ids::{BasreliefMaterialId, BasreliefOwner, BasreliefPolygonId};
use crate::pointers::required;
use crate::query::{BasreliefQuery, read_query};
use crate::scene::{BasreliefScene, World, world};
use crate::sized::{self, Growing, Input};
use crate::status::{BasreliefStatus, Result, flags};

/// The ray ignores back faces, as a camera does.
pub const BASRELIEF_RAY_FRONT_FACES_ONLY: u64 = 1;

/// A half-line or a segment. Distances along it are in world units.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefRay {
    /// Set by `basrelief_ray_init`.
    pub struct_size: usize,
    /// The default is the origin of the world.
    pub origin: [f64; 3],
    /// Of any length but 0. The default is -z.
    pub direction: [f64; 3],
    /// The default is 0. A ray that starts on a surface needs a small positive value, or it may hit that surface.
    pub near_distance: f64,
    /// The default is infinity.
    pub far_distance: f64,
    /// Any `BASRELIEF_RAY_` flags.
    pub flags: u64,
    /// The filter and tolerance. NULL, the default, tests the whole scene at full resolution.
    pub query: *const BasreliefQuery,
}

// SAFETY: it holds only numbers and a raw pointer.
unsafe impl Growing for BasreliefRay {
    const NAME: &'static str = "ray";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, query);
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefRay {
    const DEFAULT: Self = Self {
        struct_size: 0,
        origin: [0.0; 3],
        direction: [0.0, 0.0, -1.0],
        near_distance: 0.0,
        far_distance: f64::INFINITY,
        flags: 0,
        query: std::ptr::null(),
    };
}

/// A point of the displaced surface. After a miss every field is 0, so test `polygon.value`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefHit {
    /// The polygon whose relief it is on.
    pub polygon: BasreliefPolygonId,
    /// That polygon's material.
    pub material: BasreliefMaterialId,
    /// From the ray's origin.
    pub distance: f64,
    /// In world space.
    pub position: [f64; 3],
    /// The smooth unit normal that the surface is shaded with.
    pub normal: [f64; 3],
    /// The front-facing unit normal of the triangle that was hit. Use it for bounces.
    pub face_normal: [f64; 3],
    /// Texture coordinates, after the material's transform and before wrapping.
    pub uv: [f64; 2],
    /// Lightmap coordinates.
    pub lightmap_uv: [f64; 2],
    /// The model or instance of the polygon.
    pub owner: BasreliefOwner,
    /// The polygon's unit normal at this point, without relief. Use it to aim a stamp or a decal.
    pub plain_normal: [f64; 3],
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefHit {
    const NAME: &'static str = "hit";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, owner);
}

fn described(world: &World, hit: Option<Hit>) -> BasreliefHit {
    let Some(hit) = hit else { return BasreliefHit::default() };
    let (polygon, owner) = world.ids.numbers().polygon(hit.polygon());
    BasreliefHit {
        polygon,
        material: world.ids.numbers().material(hit.material()),
        distance: hit.distance(),
        position: hit.position().to_array(),
        normal: hit.normal().to_array(),
        face_normal: hit.face_normal().to_array(),
        uv: hit.uv().to_array(),
        lightmap_uv: hit.lightmap_uv().to_array(),
        owner,
        plain_normal: hit.plain_normal().to_array(),
    }
}

unsafe fn read_ray(world: &World, given: *const BasreliefRay) -> Result<(Ray, Query<'_>)> {
    // SAFETY: by the contract.
    let given: BasreliefRay = unsafe { sized::read(given)? };
    let has = flags("ray flags", given.flags, BASRELIEF_RAY_FRONT_FACES_ONLY)?;
    let ray: Ray = Ray::new(given.origin, given.direction)?.range(given.near_distance, given.far_distance)?;
    let ray: Ray = if has(BASRELIEF_RAY_FRONT_FACES_ONLY) { ray.front_faces_only() } else { ray };
    // SAFETY: by the contract.
    Ok((ray, unsafe { read_query(world, given.query)? }))
}

/// Fills a ray with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_ray_init(ray: *mut BasreliefRay, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(ray, size) }
}

/// Finds a ray's first hit on the displaced surface. Nothing is tessellated, and a miss is not an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_cast_ray(
    scene: Option<&BasreliefScene>,
    ray: *const BasreliefRay,
    out: *mut BasreliefHit,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let world: &World = world(scene)?;
        // SAFETY: by the contract.
        unsafe {
            let (ray, query) = read_ray(world, ray)?;
            sized::write(described(world, query.cast_ray(&ray)), out, size)
        }
    })
}

/// Writes 1 if a ray hits the surface anywhere, or else 0. It stops at the first hit that it finds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_is_blocked(
    scene: Option<&BasreliefScene>,
    ray: *const BasreliefRay,
    out: Option<&mut u32>,
) -> BasreliefStatus {
    guard(|| {
        // SAFETY: by the contract.
        let (ray, query) = unsafe { read_ray(world(scene)?, ray)? };
        *required("out", out)? = query.is_blocked(&ray).into();
        Ok(())
    })
}

/// Finds the highest surface at `x` and `z`, with y up. The hit's distance has no meaning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_ground_at(
    scene: Option<&BasreliefScene>,
    x: f64,
    z: f64,
    out: *mut BasreliefHit,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let world: &World = world(scene)?;
        // SAFETY: by the contract.
        unsafe { sized::write(described(world, world.scene.ground_at(x, z)), out, size) }
    })
}
