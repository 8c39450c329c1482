//! Height sources. `examples/terrain.c` has one that fails and is retried.

use std::ffi::c_void;
use std::ptr::{dangling_mut, null, null_mut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use basrelief::{HeightSource, HeightTile, Layer, Layers, Material, Polygon, TileBounds, TiledHeights};
use basrelief_c::*;

use crate::calls::{Wall, defaults, filled, made, ok, refused, view};
use crate::jobs::{Queue, context, enqueue};
use crate::reference::{camera, expanded, map, scene};

/// Neither side ends with a whole tile.
const SAMPLES: [u32; 2] = [1500, 1100];
const GROUND: [f64; 2] = [6.0, 4.0];
const SIDE: u32 = BASRELIEF_HEIGHT_TILE_SIDE;

fn height([column, row]: [u32; 2]) -> f32 {
    0.1 * (column as f32 * 0.011).sin() * (row as f32 * 0.007).cos()
}

fn error(step: u32) -> f32 {
    3e-6 * (step * step) as f32
}

unsafe extern "C" fn bounds(_: *mut c_void, tile: *const BasreliefHeightTile, out: *mut BasreliefTileBounds) {
    unsafe { *out = BasreliefTileBounds { low: -0.1, high: 0.1, error: error(1 << (*tile).level) } }
}

unsafe extern "C" fn fetch(_: *mut c_void, tile: *const BasreliefHeightTile, heights: *mut f32) -> i32 {
    let BasreliefHeightTile { first, last, step, place, .. } = unsafe { *tile };
    for index in 0..SIDE * SIDE {
        let at = |axis: usize| (first[axis] + [index % SIDE, index / SIDE][axis] * step).min(last[axis]);
        unsafe { heights.add(index as usize).write(height([0, 1].map(at))) }
    }
    i32::from(place.map(|at| at * (SIDE - 1) * step) != first)
}

unsafe extern "C" fn release(count: *mut c_void) {
    unsafe { &*count.cast::<AtomicUsize>() }.fetch_add(1, SeqCst);
}

unsafe extern "C" fn no_bounds(_: *mut c_void, _: *const BasreliefHeightTile, _: *mut BasreliefTileBounds) {}

unsafe extern "C" fn no_heights(_: *mut c_void, _: *const BasreliefHeightTile, _: *mut f32) -> i32 {
    0
}

struct Waves;

impl HeightSource for Waves {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        TileBounds::new(-0.1, 0.1, error(tile.step()))
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        heights.iter_mut().zip(tile.samples()).for_each(|(out, at)| *out = height(at));
        Ok(())
    }
}

fn source() -> BasreliefHeightSource {
    BasreliefHeightSource { bounds: Some(bounds), fetch: Some(fetch), ..defaults(basrelief_height_source_init) }
}

fn counted(releases: &AtomicUsize) -> BasreliefHeightSource {
    BasreliefHeightSource { release: Some(release), context: context(releases), ..source() }
}

fn tiled(source: BasreliefHeightSource) -> Box<BasreliefTiledHeights> {
    made(|out| unsafe { basrelief_tiled_heights_new(SAMPLES[0], SAMPLES[1], &source, out) })
}

fn terrain(heights: &BasreliefTiledHeights) -> BasreliefMaterial {
    BasreliefMaterial { tiled_heights: heights, ..defaults(basrelief_material_init_terrain) }
}

/// Ground takes the place of the wall.
fn landscape(material: BasreliefMaterial) -> Wall {
    let (mut own, ground) = (Wall::new(), BasreliefPolygon { ground: GROUND, ..defaults(basrelief_polygon_init) });
    ok(unsafe { basrelief_scene_set_polygon(Some(&mut own.scene), own.polygon, &ground, own.material) });
    ok(unsafe { basrelief_scene_set_material(Some(&mut own.scene), own.material, &material) });
    own
}

fn ground_at(own: &Wall, sample: [u32; 2]) -> f64 {
    let [x, z] = [0, 1].map(|axis| f64::from(sample[axis]) / f64::from(SAMPLES[axis] - 1) * GROUND[axis]);
    filled(|out, size| unsafe { basrelief_scene_ground_at(Some(&own.scene), x, z, out, size) }).position[1]
}

#[test]
fn a_source_under_a_layer_gives_the_librarys_frame() {
    let (heights, maps): (Box<BasreliefTiledHeights>, Wall) = (tiled(source()), Wall::new());
    let layer = BasreliefLayer { heights: &raw const *maps.map, ..defaults(basrelief_layer_init) };
    let mut own: Wall =
        landscape(BasreliefMaterial { layers: &layer, layer_count: 1, layers_size: GROUND, ..terrain(&heights) });
    let material: Material = Material::tiled_terrain(TiledHeights::new(SAMPLES[0], SAMPLES[1], Waves).unwrap());
    let material: Material = material.layers(Layers::new(GROUND, [Layer::new(map(), 1.0, 0.05)]));
    assert!(own.expanded(&view()) == expanded(&scene(material, Polygon::ground(GROUND)).0, &camera()));
    ok(basrelief_tiled_heights_take_error(Some(&heights)));
}

#[test]
fn the_budget_bounds_the_tiles_that_are_kept() {
    let heights: Box<BasreliefTiledHeights> = tiled(source());
    let tiles = || {
        let mut bytes: usize = 1;
        ok(basrelief_tiled_heights_bytes(Some(&heights), Some(&mut bytes)));
        bytes / (65 << 10)
    };
    assert_eq!(tiles(), 0);
    let own: Wall = landscape(terrain(&heights));
    for sample in (0..12 * 9).map(|tile: u32| [tile % 12 * 128 + 60, tile / 12 * 128 + 60]) {
        assert!((ground_at(&own, sample) - f64::from(height(sample))).abs() < 1e-6);
    }
    assert!(tiles() >= 12 * 9);
    ok(basrelief_tiled_heights_set_cache_bytes(Some(&heights), 0));
    assert_eq!(tiles(), 64);
}

#[test]
fn a_fetch_that_writes_nothing_is_reported_for_each_level_in_order() {
    let heights: Box<BasreliefTiledHeights> = tiled(BasreliefHeightSource { fetch: Some(no_heights), ..source() });
    let mut own: Wall = landscape(terrain(&heights));
    assert!(ground_at(&own, [60, 60]).abs() < 1e-6);
    for level in 0..=4 {
        let subject: String = format!("tile 0, 0 of level {level}");
        refused(basrelief_tiled_heights_take_error(Some(&heights)), BASRELIEF_ERROR_SOURCE, &subject);
    }
    ok(basrelief_tiled_heights_take_error(Some(&heights)));
    assert!(own.frame(&view()).1.triangle_count > 0);
}

#[test]
fn a_source_is_released_once_whichever_user_goes_last() {
    for last in 0..5 {
        let (releases, queue): (AtomicUsize, Queue) = Default::default();
        let heights: Box<BasreliefTiledHeights> = tiled(counted(&releases));
        let mut own: Wall = landscape(terrain(&heights));
        let settings = BasreliefTessellatorSettings {
            spawn: Some(enqueue),
            spawn_context: context(&queue),
            ..defaults(basrelief_tessellator_settings_init)
        };
        own.tessellator = made(|out| unsafe { basrelief_tessellator_new(&settings, out) });
        let frame: Box<BasreliefFrame> = own.frame(&view()).0;
        let snapshot: Box<BasreliefFrame> = made(|out| basrelief_frame_snapshot(Some(&frame), out));
        drop(frame);
        let tasks: Vec<Box<BasreliefTask>> = std::mem::take(&mut queue.lock().unwrap());
        assert!(!tasks.is_empty());

        let mut users: Vec<Box<dyn FnOnce()>> = vec![
            Box::new(|| basrelief_tiled_heights_free(Some(heights))),
            Box::new(|| basrelief_scene_free(Some(own.scene))),
            Box::new(|| basrelief_frame_free(Some(snapshot))),
            Box::new(|| basrelief_tessellator_free(Some(own.tessellator))),
            Box::new(|| tasks.into_iter().for_each(|task| ok(basrelief_task_run(Some(task))))),
        ];
        let kept: Box<dyn FnOnce()> = users.remove(last);
        users.into_iter().for_each(|end| end());
        // The others need not hold it.
        assert!(last >= 2 || releases.load(SeqCst) == 0);
        kept();
        assert_eq!(releases.load(SeqCst), 1);
    }
}

#[test]
fn a_refused_source_is_not_released() {
    let releases: AtomicUsize = AtomicUsize::new(0);
    let good: BasreliefHeightSource = counted(&releases);
    for (side, source, status, subject) in [
        (1, good, BASRELIEF_ERROR_MAP, "height source"),
        (BASRELIEF_LIMIT_VIRTUAL_SIDE + 1, good, BASRELIEF_ERROR_LIMIT, "height source"),
        (9, BasreliefHeightSource { struct_size: 0, ..good }, BASRELIEF_ERROR_ARGUMENT, "init function"),
        (9, BasreliefHeightSource { bounds: None, ..good }, BASRELIEF_ERROR_ARGUMENT, "bounds"),
        (9, BasreliefHeightSource { fetch: None, ..good }, BASRELIEF_ERROR_ARGUMENT, "fetch"),
        (9, BasreliefHeightSource { bounds: Some(no_bounds), ..good }, BASRELIEF_ERROR_SOURCE, "its bounds"),
    ] {
        let mut heights: *mut BasreliefTiledHeights = dangling_mut();
        refused(unsafe { basrelief_tiled_heights_new(side, side, &source, Some(&mut heights)) }, status, subject);
        assert!(heights.is_null());
    }
    refused(unsafe { basrelief_tiled_heights_new(9, 9, &good, None) }, BASRELIEF_ERROR_ARGUMENT, "out");
    assert_eq!(releases.load(SeqCst), 0);
}

#[test]
fn misuse_of_tiled_heights_is_refused() {
    let heights: Box<BasreliefTiledHeights> = tiled(source());
    let mut own: Wall = landscape(terrain(&heights));
    let both = BasreliefMaterial { height_map: &raw const *own.map, ..terrain(&heights) };
    let mut set = |material| unsafe { basrelief_scene_set_material(Some(&mut own.scene), own.material, &material) };
    refused(set(both), BASRELIEF_ERROR_SETTING, "both");
    refused(set(BasreliefMaterial { alpha_cutoff: 0.5, ..terrain(&heights) }), BASRELIEF_ERROR_UNSUPPORTED, "holes");
    let edit = unsafe { basrelief_scene_write_heights(Some(&mut own.scene), own.material, 0, 0, 1, 1, &0.0) };
    refused(edit, BASRELIEF_ERROR_MAP, "no height map");
    let stranger: BasreliefMaterialId = Wall::new().material;
    refused(basrelief_scene_retry_heights(Some(&mut own.scene), stranger), BASRELIEF_ERROR_STALE_ID, "material");

    let status = unsafe { basrelief_tiled_heights_new(9, 9, null(), Some(&mut null_mut())) };
    refused(status, BASRELIEF_ERROR_ARGUMENT, "height source");
    refused(basrelief_tiled_heights_take_error(None), BASRELIEF_ERROR_ARGUMENT, "heights");
    refused(basrelief_tiled_heights_set_cache_bytes(None, 0), BASRELIEF_ERROR_ARGUMENT, "heights");
    refused(basrelief_tiled_heights_bytes(Some(&heights), None), BASRELIEF_ERROR_ARGUMENT, "out");
    basrelief_tiled_heights_free(None);
}
