//! Terrain from a well-behaved height source.

use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use basrelief::glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use basrelief::raster::{Renderer, ViewMode};
use basrelief::*;
use fastrand::Rng;

use super::ground::*;
use super::queries::first_hit;
use super::shading::from_above;
use crate::pipeline::engine::Engine;
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

pub type Fetched = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// Each wave's amplitude, and its frequencies along x and z in radians per sample.
const WAVES: [[f64; 3]; 4] = [[900.0, 0.000_13, 0.000_09], [40.0, 0.004, 0.006], [4.0, 0.05, 0.03], [0.2, 0.6, 0.9]];

/// A source of analytic heights, which records each fetch.
#[derive(Clone, Default)]
pub struct Waves(pub Arc<Mutex<Vec<(HeightTile, ThreadId)>>>);

impl Waves {
    pub fn at(x: f64, z: f64) -> f32 {
        WAVES.iter().map(|[size, along_x, along_z]| size * (x * along_x).sin() * (z * along_z).cos()).sum::<f64>()
            as f32
    }

    pub fn point([x, z]: [i64; 2]) -> DVec3 {
        DVec3::new(x as f64, Self::at(x as f64, z as f64).into(), z as f64)
    }

    /// The same heights as a grid, with no layers.
    pub fn ground(size: [u32; 2]) -> Ground {
        let base = Grid::new(size, false, |x, z| Self::at(x.into(), z.into()));
        Ground { base, cell: DVec2::ONE, scale: 1.0, details: Vec::new(), softness: None }
    }
}

impl HeightSource for Waves {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        let [first, last] = [tile.first(), tile.last()].map(|it| DVec2::from(it.map(f64::from)));
        let (middle, half, step) = (first.midpoint(last), (last - first) / 2.0, f64::from(tile.step()));
        let (mut low, mut high, mut error) = (-1e-3, 1e-3, 1e-3);
        // At the world's edge a cell's far corners are clamped to the edge, so they are less than a step away.
        let is_ragged = (0..2).any(|axis| !(tile.last()[axis] - tile.first()[axis]).is_multiple_of(tile.step()));
        for [size, along_x, along_z] in WAVES {
            let (value, reach) =
                ((middle.x * along_x).sin() * (middle.y * along_z).cos(), half.dot(DVec2::new(along_x, along_z)));
            (low, high) = (low + size * (value - reach).max(-1.0), high + size * (value + reach).min(1.0));
            let slip = if is_ragged { step * (along_x + along_z) / 4.0 } else { 0.0 };
            error += size * (step * step * (along_x * along_x + along_z * along_z) / 8.0 + slip).min(2.0);
        }
        TileBounds::new(low as f32, high as f32, error as f32)
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Fetched {
        self.0.lock().unwrap().push((tile, std::thread::current().id()));
        heights.iter_mut().zip(tile.samples()).for_each(|(height, [x, z])| *height = Self::at(x.into(), z.into()));
        Ok(())
    }
}

pub fn scene_of(heights: &TiledHeights, [width, height]: [u32; 2]) -> (Scene, MaterialId) {
    let mut scene = Scene::new();
    let id = scene.add_material(Material::tiled_terrain(heights.clone())).unwrap();
    scene.add_polygon(Polygon::ground([f64::from(width - 1), f64::from(height - 1)]), id).unwrap();
    (scene, id)
}

pub fn eye_over(rng: &mut Rng, size: [u32; 2]) -> Eye {
    let [from, to] = [(); 2].map(|()| Waves::point(size.map(|side| rng.u32(..side).into())));
    Eye::new(from + DVec3::Y * between(rng, 1.0, 8.0).exp2(), to)
}

pub fn cracks<'a>(meshes: impl IntoIterator<Item = &'a Mesh>, [width, height]: [u32; 2]) -> usize {
    inner_open_edges(meshes, Vec3::ZERO, Vec3::new((width - 1) as f32, 0.0, (height - 1) as f32)).len()
}

#[test]
fn every_finest_sample_is_within_the_tolerance() {
    let mut measured = 0;
    for (seed, size) in seeds(6).zip([[1025, 1025], [700, 333], [129, 257], [2, 40]].into_iter().cycle()) {
        let (rng, source) = (&mut Rng::with_seed(seed), Waves::default());
        let heights = TiledHeights::new(size[0], size[1], source.clone()).unwrap();
        let (scene, eye, mut tessellator) = (scene_of(&heights, size).0, eye_over(rng, size), Tessellator::new());
        let frame = tessellator.frame(&scene, &eye.view().culling(false)).unwrap();
        let mesh = whole(&frame);
        let (worst, count) = pixel_error(&mesh, &eye, (DVec2::ONE, 0.0), Waves::point);
        assert!(worst <= frame.error() + 0.01 && frame.error() <= 1.0, "{seed}: {worst} in {frame:?}");
        measured += count;
        assert!(cracks([&mesh], size) == 0 && heights.take_errors().is_empty(), "{seed}");
        assert!(size[0] < 1000 || source.0.lock().unwrap().iter().any(|(tile, _)| tile.level() > 0), "{seed}");
    }
    assert!(measured > 10_000, "{measured}");
}

#[test]
fn rays_hit_the_finest_level_up_to_the_edge() {
    for size in [[257, 385], [300, 131]] {
        let (rng, heights) = (&mut Rng::with_seed(0), TiledHeights::new(size[0], size[1], Waves::default()).unwrap());
        let (tiled, whole) = (scene_of(&heights, size).0, Waves::ground(size).scene().0);
        for _ in 0..200 {
            let eye = eye_over(rng, size);
            let ray = Ray::new(eye.at, eye.target - eye.at).unwrap();
            let [found, truth] =
                [&tiled, &whole].map(|scene| scene.cast_ray(&ray).map(|hit| (hit.position(), hit.normal())));
            assert!(
                found.zip(truth).is_some_and(|(a, b)| a.0.abs_diff_eq(b.0, 1e-6) && a.1.abs_diff_eq(b.1, 1e-5)),
                "{ray:?}"
            );
        }
        let corner = Waves::point(size.map(|side| i64::from(side) - 1));
        assert!(tiled.ground_at(corner.x, corner.z).unwrap().position().abs_diff_eq(corner, 1e-6));
    }
}

/// A source with layers that are chosen by slope, and the same as a grid.
fn layered(rng: &mut Rng, source: impl HeightSource) -> (Ground, Scene) {
    let mut ground = Waves::ground([257, 200]);
    for (size, repeat, slopes) in [([32, 32], 1.9, [0.0, 14.0, 6.0]), ([20, 27], 3.1, [14.0, 90.0, 6.0])] {
        ground.details.push(Detail { slopes: Some(slopes), ..Detail::new(rng, size, repeat, 0.15) });
    }
    let heights = TiledHeights::new(257, 200, source).unwrap();
    let (scene, _) = ground.scene_of(Material::tiled_terrain(heights).layers(ground.layers()));
    (ground, scene)
}

#[test]
fn layers_lie_on_a_source_as_on_a_map() {
    let rng = &mut Rng::with_seed(0);
    let (ground, scene) = layered(rng, Waves::default());
    for _ in 0..20 {
        let (target, away) = (ground.anywhere(rng), direction(rng).with_y(0.9));
        let hit = scene.cast_ray(&Ray::between(target + away, target - away).unwrap()).unwrap();
        assert!((hit.distance() - first_hit(&ground, target + away, target - away).unwrap()).abs() < 1e-3);
    }
    let normals = from_above(&scene, ground.anywhere(rng), Renderer::new().mode(ViewMode::Normals));
    assert!(normals.into_iter().all(|(at, pixel)| (pixel * 2.0 - 1.0).abs_diff_eq(ground.normal(at), 0.03)));
}

/// The eye is inside the bounds that the source gives for its tile, so the cut cannot be refined without the samples.
#[test]
fn a_stream_fetches_on_its_workers_alone() {
    for seed in seeds(2) {
        let (rng, source, mut engine) = (&mut Rng::with_seed(seed), Waves::default(), Engine::default());
        let ((ground, scene), pool) = (layered(rng, source.clone()), HeldPool::default());
        let feet = ground.anywhere(rng);
        let eye = Eye::new(feet + DVec3::Y * 1.7, feet + direction(rng).with_y(0.0) * 9.0);
        let (view, mut tessellator) =
            (eye.view().occlusion(seed % 2 == 1).culling(seed % 2 == 1), pool.stream(quick()));
        let mut picture = raster::Picture::new(SIZE[0], SIZE[1]).unwrap();
        for step in 0..30 {
            let frame = tessellator.frame(&scene, &view).unwrap();
            engine.follow(&frame, seed);
            assert!(seed % 2 == 1 || ground.cracks(engine.meshes()) == 0, "{seed}, {step}");
            if step < 6 {
                Renderer::new().draw(&frame, &mut picture).unwrap();
            }
            assert_eq!(source.0.lock().unwrap().len(), 0, "{seed}, {step}");
            pool.run();
            source.0.lock().unwrap().clear();
        }
        assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)), "{seed}");
        let (frame, waited) =
            (tessellator.frame(&scene, &view).unwrap(), quick().frame(&scene, &view).unwrap().triangle_count());
        assert!(frame.error() <= 1.0 && frame.triangle_count() < 2 * waited, "{seed}: {frame:?} against {waited}");
        let mut near = whole(&frame);
        near.triangles
            .retain(|it| Vec3::from(near.positions[it[0] as usize]).as_dvec3().xz().distance(feet.xz()) < 30.0);
        let (worst, count) = ground.pixel_error(&near, &eye);
        assert!(worst <= frame.error() + 0.02 && count > 1000, "{seed}: {worst} at {count} samples");
    }
}

#[test]
fn a_million_samples_a_side_keep_to_the_budget() {
    let (size, source) = ([(1 << 20) + 1; 2], Waves::default());
    let heights = TiledHeights::new(size[0], size[1], source.clone()).unwrap().cache_bytes(5 << 20);
    let (scene, mut tessellator) = (scene_of(&heights, size).0, quick().cache_bytes(8 << 20));
    for step in 1..6 {
        let at = Waves::point([step * 170_000, 500_000]) + DVec3::Y * 60.0;
        let view = View::look_at(at, at + DVec3::new(10.0, -2.0, 3.0), [96, 60]);
        let frame = tessellator.frame(&scene, &view).unwrap();
        assert!(frame.error() <= 1.0 && frame.triangle_count() > 1000, "{frame:?}");
        assert!(heights.bytes() <= 5 << 20 && tessellator.cache_stats().peak_bytes <= 8 << 20);
    }
    let fetched = source.0.lock().unwrap().len();
    assert!(fetched * 129 * 129 * 4 > 10 << 20 && fetched < 2000 && heights.take_errors().is_empty(), "{fetched}");
}
