//! The tolerance and the filter of rays, sweeps and closest points.

use basrelief::Query;

use crate::ids::{BasreliefInstanceId, BasreliefModelId, BasreliefPolygonId};
use crate::pointers::{optional, slice};
use crate::scene::{BasreliefScene, World, edit};
use crate::sized::{self, Growing, Input};
use crate::status::{BasreliefStatus, Result, flags};

/// What a ray, a sweep or a closest point sees of a scene. NULL stands for the defaults: everything, at full resolution.
/// An id that is stale ignores nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefQuery {
    /// Set by `basrelief_query_init`.
    pub struct_size: usize,
    /// Unless it is 0, the default, a coarser surface is searched, which is within this distance of the true one.
    pub tolerance: f64,
    /// Only what has one of these bits in its `query_mask` is seen. The default is all 32.
    pub mask: u64,
    /// Polygons to pass through.
    pub ignored_polygons: *const BasreliefPolygonId,
    /// Elements in `ignored_polygons`.
    pub ignored_polygon_count: usize,
    /// Models to pass through.
    pub ignored_models: *const BasreliefModelId,
    /// Elements in `ignored_models`.
    pub ignored_model_count: usize,
    /// Instances to pass through.
    pub ignored_instances: *const BasreliefInstanceId,
    /// Elements in `ignored_instances`.
    pub ignored_instance_count: usize,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefQuery {
    const NAME: &'static str = "query";
}

// SAFETY: it starts with its size.
unsafe impl Input for BasreliefQuery {
    const DEFAULT: Self = Self {
        struct_size: 0,
        tolerance: 0.0,
        mask: u32::MAX as u64,
        ignored_polygons: std::ptr::null(),
        ignored_polygon_count: 0,
        ignored_models: std::ptr::null(),
        ignored_model_count: 0,
        ignored_instances: std::ptr::null(),
        ignored_instance_count: 0,
    };
}

pub(crate) unsafe fn read_query(world: &World, given: *const BasreliefQuery) -> Result<Query<'_>> {
    // SAFETY: by the contract.
    let given: BasreliefQuery = unsafe { sized::read_or_default(given)? };
    // SAFETY: by the contract, each array has that many elements.
    let (polygons, models, instances) = unsafe {
        (
            slice("ignored_polygons", given.ignored_polygons, given.ignored_polygon_count)?,
            slice("ignored_models", given.ignored_models, given.ignored_model_count)?,
            slice("ignored_instances", given.ignored_instances, given.ignored_instance_count)?,
        )
    };
    _ = flags("query mask", given.mask, u32::MAX.into())?;
    let query: Query<'_> = world.scene.query().tolerance(given.tolerance)?.mask(given.mask as u32);
    let query = polygons.iter().filter_map(|&id| world.ids.polygon(id).ok()).fold(query, Query::ignore_polygon);
    let query = models.iter().filter_map(|&id| world.ids.model(id).ok()).fold(query, Query::ignore_model);
    Ok(instances.iter().filter_map(|&id| world.ids.instance(id).ok()).fold(query, Query::ignore_instance))
}

/// Fills a query with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_query_init(query: *mut BasreliefQuery, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(query, size) }
}

/// Gives all of an instance one `query_mask` in place of its materials', or with NULL theirs again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_set_instance_mask(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefInstanceId,
    mask: *const u32,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        Ok(world.scene.set_instance_mask(world.ids.instance(id)?, unsafe { optional("mask", mask)? })?)
    })
}

/// Sets how many bytes the scene may keep of the triangles that queries with a tolerance have needed. The default is
/// 64 MiB. It changes their speed, and never their answers.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_set_query_cache(scene: Option<&mut BasreliefScene>, bytes: usize) -> BasreliefStatus {
    edit(scene, |world| {
        world.scene.set_query_cache(bytes);
        Ok(())
    })
}
