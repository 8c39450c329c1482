//! Edits, large worlds and streaming.

use std::time::Instant;

use basrelief::glam::DVec3;
use basrelief::{CacheStats, Frame, HeightMap, Material, Model, Polygon, Scene, Tessellator, View};

use crate::HEAP;
use crate::scenes::{self, STEPS, Shot};
use crate::stages::Screen;
use crate::timing::{MIB, milliseconds, quantile};

const BUDGET: usize = 64 << 20;
/// A flight's far plane. Only the large terrain extends past it.
const FAR: f64 = 3000.0;

/// Craters at random places in view, each timed from the write to the finished frame.
pub fn edit() {
    let (mut shot, mut random) = (scenes::mountain(), fastrand::Rng::with_seed(0));
    let (view, mut tessellator) = (shot.view(0), Tessellator::new());
    let cold = (0..5).map(|_| milliseconds(|| Tessellator::new().frame(&shot.scene, &view).map(drop).unwrap()));
    let cold: f64 = quantile(cold, 0.5);
    tessellator.warm(&shot.scene, &view).unwrap();
    let mut times: Vec<f64> = Vec::new();
    while times.len() < 100 {
        let map: &HeightMap = shot.scene.material(shot.material).unwrap().heights().unwrap();
        let corner: [u32; 2] = [map.width(), map.height()].map(|side| random.u32(..side - 4));
        let (floor, misses) = (map.get(corner[0], corner[1]).unwrap() * 0.9, tessellator.cache_stats().misses);
        let time: f64 = milliseconds(|| {
            shot.scene.write_heights(shot.material, corner, 4, &[floor; 16]).unwrap();
            tessellator.frame(&shot.scene, &view).map(drop).unwrap()
        });
        times.extend((tessellator.cache_stats().misses > misses).then_some(time));
    }
    let [median, slow] = [0.5, 0.95].map(|share| quantile(times.clone(), share));
    println!(
        "edit: cold frame {cold:.0} ms; 4×4 edit {median:.1} ms (1/{:.0}), 95th percentile {slow:.1} ms (1/{:.0})",
        cold / median,
        cold / slow
    );
}

/// The far plane keeps the same part in view. The two towns alternate, so that drift in the machine's speed affects
/// both.
pub fn town() {
    let mut towns = [10_000, 100_000].map(|polygons| (scenes::town(polygons), Tessellator::new(), Vec::new(), 0));
    for step in 0..STEPS {
        for (shot, tessellator, times, triangles) in &mut towns {
            let view: View = shot.view(step).depth_range(0.1, 120.0);
            times.push(milliseconds(|| *triangles = tessellator.frame(&shot.scene, &view).unwrap().triangle_count()));
        }
    }
    let [small, large] = towns.map(|(shot, _, times, triangles)| {
        let time: f64 = quantile(times, 0.5);
        println!("town: {} polygons, {triangles} triangles in view, {time:.2} ms", shot.scene.polygons().count());
        time
    });
    println!("town: ten times the polygons take {:.2}× the time", large / small);
}

/// A floor of square tiles, added one by one and as a model. Each time is the least of five.
pub fn adding() {
    let heights: HeightMap = scenes::heights("bricks");
    let [small, large] = [50_u32, 158].map(|side| {
        let corner = |tile: u32| [f64::from(tile % side), 0.0, f64::from(tile / side)];
        let tiles =
            (0..side * side).map(|tile| Polygon::quad(corner(tile), [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [1.0; 2]));
        let round = |_| -> DVec3 {
            let [mut loose, mut whole] = [Scene::new(), Scene::new()];
            let [own, its] = [&mut loose, &mut whole]
                .map(|scene| scene.add_material(Material::new(heights.clone()).height_scale(0.035)).unwrap());
            let mut model: Option<Model> = None;
            DVec3::new(
                milliseconds(|| tiles.clone().try_for_each(|tile| loose.add_polygon(tile, own).map(drop)).unwrap()),
                milliseconds(|| model = Some(Model::new(tiles.clone().map(|tile| (tile, its))).unwrap())),
                milliseconds(|| whole.add_model(model.unwrap()).unwrap()),
            )
        };
        let times: DVec3 = (0..5).map(round).fold(DVec3::INFINITY, DVec3::min);
        let (DVec3 { x: loose, y: built, z: joined }, count) = (times, side * side);
        println!(
            "adding: {count} tiles, loose {loose:.1} ms; a model {built:.1} ms to build and {joined:.3} ms to add"
        );
        times
    });
    println!("adding: ten times the tiles take {:.1}× the time loose, to build and to add", large / small);
}

/// Flies from a cold cache, drawing each frame, and prints the slow frames' share of the work.
fn fly(shot: &Shot, label: &str) {
    let (mut tessellator, mut screen) = (Tessellator::new().cache_bytes(BUDGET).streaming(), Screen::new());
    let (mut tessellating, mut whole, mut errors): (Vec<f64>, Vec<f64>, Vec<f64>) = Default::default();
    for step in 0..STEPS {
        let view: View = shot.view(step).depth_range(1e-3, FAR);
        let start: Instant = Instant::now();
        let frame: Frame<'_> = tessellator.frame(&shot.scene, &view).unwrap();
        tessellating.push(start.elapsed().as_secs_f64() * 1e3);
        screen.draw(&frame);
        whole.push(start.elapsed().as_secs_f64() * 1e3);
        errors.push(frame.error());
    }
    let (slow, frame) = (quantile(tessellating.drain(1..), 0.99), quantile(whole, 0.5));
    println!(
        "{label}: tessellation p99 {slow:.2} ms, 1/{:.0} of the median frame of {frame:.1} ms; median error {:.2} px; \
         cache peak {:.1} MiB",
        frame / slow,
        quantile(errors, 0.5),
        tessellator.cache_stats().peak_bytes as f64 / MIB
    );
}

pub fn streaming() {
    for shot in [scenes::floor(), scenes::mountain()] {
        fly(&shot, &format!("streaming/{}", shot.name));
    }
}

/// The mountain, mirrored to 16385 × 16385 samples.
pub fn large_terrain() {
    const SIDE: u32 = 16_385;
    let tile: HeightMap = scenes::heights("mountain");
    let before: usize = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let fold = |index: u32, last: u32| last - (index % (2 * last)).abs_diff(last);
    let sample = |index: u32| tile.get(fold(index % SIDE, tile.width() - 1), fold(index / SIDE, tile.height() - 1));
    let samples: Vec<u16> = (0..SIDE * SIDE).map(|index| (sample(index).unwrap() * 65_535.0) as u16).collect();
    let bytes: usize = size_of_val(samples.as_slice());
    fly(&scenes::terrain(Material::terrain(HeightMap::from_u16(SIDE, SIDE, samples).unwrap())), "terrain");
    let peak: f64 = (HEAP.peak_usage() - before) as f64;
    println!(
        "terrain: the heap peaked at {:.0} MiB, {:.2}× the samples, cache and renderer included",
        peak / MIB,
        peak / bytes as f64
    );
}

/// The cache's bytes per triangle, measured as the memory that is freed when the cache is emptied.
pub fn bytes_a_triangle() {
    for shot in [scenes::floor(), scenes::mountain()] {
        let mut tessellator: Tessellator = Tessellator::new();
        (0..4).for_each(|step| tessellator.warm(&shot.scene, &shot.view(step * STEPS / 4)).unwrap());
        tessellator.close_channel(0);
        let (CacheStats { bytes, triangles, .. }, before) = (tessellator.cache_stats(), HEAP.current_usage());
        let _emptied: Tessellator = tessellator.cache_bytes(0);
        let [counted, held] = [bytes, before - HEAP.current_usage()].map(|bytes| bytes as f64 / triangles as f64);
        println!("bytes/{}: {held:.2} a triangle by the allocator, {counted:.2} by the cache's count", shot.name);
    }
}
