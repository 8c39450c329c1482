//! Prefiltering: the bound holds against one mip level, seams stay closed, and holes stay as they are.

use basrelief::glam::{DVec2, DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::engine::Engine;
use super::level::seeds;
use super::packs::{pack_of, with_packs};
use super::world::*;

fn gravel(rng: &mut Rng, [width, height]: [u32; 2]) -> HeightMap {
    HeightMap::from_fn(width, height, |x, y| 0.3 * (x as f32 / 9.0).sin() * (y as f32 / 7.0).cos() + 0.6 * rng.f32())
        .unwrap()
}

/// Ground of two repeats a side, with one unit between samples and the first at the origin.
fn ground(map: HeightMap, wrap: Wrap) -> (World, PolygonId) {
    let (mut world, size) = (World::default(), DVec2::new(map.width().into(), map.height().into()));
    let look = world.look(map, 30.0, 0.0, wrap);
    let uvs = [DVec2::ZERO, DVec2::Y * 2.0, DVec2::X * 2.0];
    let id = world.flat(&look, uvs.map(|uv| uv * size - 0.5).map(|at| DVec3::new(at.x, 0.0, at.y)), uvs, true);
    (world, id)
}

/// The tent-filtered value at a sample of a repeating map. The weights fall to zero at a distance of `texel` samples.
fn tent(map: &HeightMap, [x, y]: [i64; 2], texel: i64) -> f64 {
    let term = |dx: i64, dy: i64| {
        let value =
            map.get((x + dx).rem_euclid(map.width().into()) as u32, (y + dy).rem_euclid(map.height().into()) as u32);
        f64::from(value.unwrap()) * ((texel - dx.abs()) * (texel - dy.abs())) as f64
    };
    (-texel..=texel).flat_map(|dy| (-texel..=texel).map(move |dx| term(dx, dy))).sum::<f64>() / texel.pow(4) as f64
}

#[test]
fn the_bound_holds_against_the_level_of_a_pixel() {
    for (seed, is_packed) in seeds(6).flat_map(|seed| [(seed, false), (seed, true)]) {
        let rng = &mut Rng::with_seed(seed);
        let (size, texel) = ([rng.u32(64..130), [64, 128, 97][rng.usize(..3)]], 2 << (seed % 3));
        let map = gravel(rng, size);
        let (world, id) = ground(map.clone(), Wrap::Repeat);
        // The view looks down at 30°, so a vertical step appears almost at full size in the picture.
        let (pixel, middle) =
            (texel as f64 * between(rng, 1.01, 1.99), DVec3::new(size[0].into(), 0.0, size[1].into()));
        let view = View::look_at(middle + DVec3::new(0.0, 500.0, 866.0), middle, SIZE).orthographic(200.0 * pixel);
        let pack = is_packed.then(|| pack_of(&world.scene, 0.004));
        let (view, mut tessellator) = (view.pixel_error(0.1), with_packs(&pack));
        let exact = tessellator.frame(&world.scene, &view).unwrap().triangle_count();
        let frame = tessellator.frame(&world.scene, &view.prefilter(true)).unwrap();
        let (mesh, mut worst) = (whole(&frame), 0.0_f64);
        for (truth, found) in world.faces[&id].samples(&world.scene, &[&mesh]) {
            let cell = [truth.x, truth.z].map(|at| at.round() as i64);
            if (0..2).all(|axis| cell[axis] % i64::from(size[axis]) % texel == 0) {
                worst = worst.max((found.unwrap().y - 30.0 * tent(&map, cell, texel)).abs() * 0.866 / pixel);
            }
        }
        assert!(worst <= frame.error() + 1e-4 && frame.error() <= 0.1, "{seed}: {worst} in {frame:?}");
        assert!(frame.triangle_count() * 3 < exact, "{seed}: {frame:?} against {exact}");
        assert_eq!(tessellator.cache_stats().meshed == 0, is_packed, "{seed}");
    }
}

#[test]
fn seams_stay_closed_between_levels() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.u32(150..330), rng.u32(150..330)];
        let (mut world, _) = ground(gravel(rng, size), [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][rng.usize(..3)]);
        let (material, mut tessellator, mut engine) =
            (world.scene.materials().next().unwrap().0, quick(), Engine::default());
        for step in 0..3 {
            let view = View::look_at([20.0 * f64::from(step), 60.0, 0.0], [300.0, 0.0, 300.0], [96, 60]);
            let view = view.culling(false).prefilter(true);
            let frame = tessellator.frame(&world.scene, &view).unwrap();
            engine.follow(&frame, seed);
            engine.assert_fresh(&frame, &world.scene, &view, seed);
            let far = Vec3::new(size[0] as f32, 0.0, size[1] as f32) * 2.0 - 0.5;
            assert!(inner_open_edges(engine.meshes(), Vec3::splat(-0.5), far).is_empty(), "{seed}");
            world.scene.write_heights(material, [rng.u32(..140), rng.u32(..140)], 3, &[2.0; 9]).unwrap();
        }
    }
}

#[test]
fn holes_stay_as_they_are() {
    let rng = &mut Rng::with_seed(0);
    let mut map = gravel(rng, [1100, 80]);
    for corner in [[30, 30], [510, 3], [515, 60]] {
        map.write(corner, 1, &[f32::NAN]).unwrap();
    }
    let (world, _) = ground(map, Wrap::Clamp);
    let view = View::look_at([1100.0, 900.0, 900.0], [1100.0, 0.0, 80.0], SIZE).orthographic(1800.0).pixel_error(0.5);
    let [(exact, count), (filtered, fewer)] = [false, true].map(|on| {
        let mesh = whole(&quick().frame(&world.scene, &view.clone().prefilter(on)).unwrap());
        let rims = inner_open_edges([&mesh], Vec3::splat(-0.5), Vec3::new(2199.5, 0.0, 159.5));
        let area = triangles(&mesh).map(|[a, b, c]| f64::from((b - a).cross(c - a).y) / 2.0).sum::<f64>();
        ((rims.is_empty(), area.round()), mesh.triangles.len())
    });
    // Each hole removes the four cells around its sample.
    assert_eq!([exact, filtered], [(false, 2200.0 * 160.0 - 12.0); 2]);
    assert!(fewer < count, "{fewer} against {count}");
}
