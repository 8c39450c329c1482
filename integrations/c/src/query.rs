//! The tolerance and the filter of rays, sweeps and closest points.

use basrelief::Query;

use crate::ids::{BasreliefInstanceId, BasreliefModelId, BasreliefPolygonId};
use crate::pointers::{optional, slice};
use crate::scene::{BasreliefScene, World, edit};
use crate::sized::{self, Growing, Input};
use crate::status::{BasreliefStatus, Result, flags};

/// The filter and tolerance of a ray, a sweep or a closest-point query. NULL means the defaults: the whole scene, at
/// full resolution. Stale ids in the ignore lists are skipped.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefQuery {
    /// Set by `basrelief_query_init`.
    pub struct_size: usize,
    /// If not 0, the default, the query searches a coarser surface that is within this distance of the true surface.
    pub tolerance: f64,
    /// Only surfaces with one of these bits in their `query_mask` are tested. The default is all 32 bits.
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

// SAFETY: its first field is `struct_size`.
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

/// Overrides the `query_mask` of all an instance's materials. NULL removes the override.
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

/// Sets the byte budget for caching the triangles of queries that have a tolerance. The default is 64 MiB. It affects
/// their speed, never their results.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_set_query_cache_bytes(
    scene: Option<&mut BasreliefScene>,
    bytes: usize,
) -> BasreliefStatus {
    edit(scene, |world| {
        world.scene.set_query_cache_bytes(bytes);
        Ok(())
    })
}
