//! Culling is invisible: the default frame, expanded and drawn as an engine would, shows what an unculled one does.

use basrelief::glam::{DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::level::*;
use super::world::*;

/// The nearness of the front faces at every pixel. Each pixel is ray cast, so nothing needs clipping.
fn nearness(mesh: &Mesh, eye: &Eye) -> Vec<f64> {
    let forward = (eye.target - eye.at).normalize();
    let right = forward.cross(DVec3::Y).normalize();
    let (size, focal) = (DVec2::new(SIZE[0].into(), SIZE[1].into()), 100.0 / 30_f64.to_radians().tan());
    let mut nearest = vec![0.0_f64; (SIZE[0] * SIZE[1]) as usize];
    for corners in triangles(mesh).map(|triangle| triangle.map(|corner| corner.as_dvec3())) {
        let [a, b, c] = corners.map(|corner| corner - eye.at);
        let (sides, volume, depths) =
            ([c.cross(b), a.cross(c), b.cross(a)], a.dot(c.cross(b)), [a, b, c].map(|it| it.dot(forward)));
        if volume <= 0.0 || depths.iter().all(|&depth| depth <= 0.0) {
            continue;
        }
        let [p, q, r] = corners.map(|corner| eye.pixel(corner) + size / 2.0);
        let in_front = depths.iter().all(|&depth| depth > 0.0);
        let [low, high] =
            if in_front { [p.min(q).min(r), (p.max(q).max(r) + 1.0).min(size)] } else { [DVec2::ZERO, size] };
        for (x, y) in (low.y as u32..high.y as u32).flat_map(|y| (low.x as u32..high.x as u32).map(move |x| (x, y))) {
            let at = (DVec2::new(x.into(), y.into()) + 0.5 - size / 2.0) / focal;
            let weights = sides.map(|side| side.dot(forward + right * at.x + right.cross(forward) * at.y));
            let near = weights.iter().sum::<f64>() / volume;
            if weights.iter().all(|&weight| weight >= 0.0) && near < 100.0 {
                let pixel = &mut nearest[(y * SIZE[0] + x) as usize];
                *pixel = pixel.max(near);
            }
        }
    }
    nearest
}

/// Returns the triangle counts with and without culling, and the count of covered pixels.
#[track_caller]
fn assert_invisible(scene: &Scene, eye: &Eye, name: impl std::fmt::Debug) -> [usize; 3] {
    let mut tessellator = quick();
    let [culled, all] =
        [eye.view(), eye.view().culling(false)].map(|view| whole(&tessellator.frame(scene, &view).unwrap()));
    let [ours, truth] = [&culled, &all].map(|mesh| nearness(mesh, eye));
    let changed = ours.iter().zip(&truth).filter(|(a, b)| (**a - **b).abs() > 1e-6 * **b).count();
    assert_eq!(changed, 0, "{name:?}: {eye:?}");
    [culled.triangles.len(), all.triangles.len(), truth.iter().filter(|&&near| near > 0.0).count()]
}

#[test]
fn solids_look_the_same_from_outside_and_inside() {
    let mut sums = [0; 3];
    for seed in seeds(36) {
        let rng = &mut Rng::with_seed(seed);
        let midlevel = rng.f64();
        let scene = if seed % 5 == 4 { World::closed(rng, midlevel).scene } else { solid(seed) };
        for distance in [0.5, 1.6, 2.2, 4.0] {
            let counts = assert_invisible(&scene, &Eye::new(direction(rng) * distance, direction(rng) * 1.2), seed);
            sums = [0, 1, 2].map(|index| sums[index] + counts[index]);
        }
    }
    assert!(sums[0] < sums[1] * 9 / 10 && sums[2] > 100_000, "{sums:?}");
}

#[test]
fn a_step_shows_from_below_the_polygons_that_it_is_between() {
    let mut scene = Scene::new();
    for (z, lift) in [(0.0, 0.0), (-1.0, 0.2)] {
        let map = HeightMap::from_fn(64, 64, |x, _| lift + 0.002 * (x as f32 * 0.2).sin()).unwrap();
        let material =
            scene.add_material(Material::new(map).wrap(Wrap::Clamp).midlevel(0.0).height_scale(1.0)).unwrap();
        scene.add_polygon(Polygon::quad([0.0, 0.0, z], DVec3::X, DVec3::NEG_Z, [1.0; 2]), material).unwrap();
    }
    assert!(assert_invisible(&scene, &Eye::new([0.5, -0.2, 2.0], [0.5, 0.0, -1.0]), "step")[2] > 500);
}

#[test]
fn the_renderer_draws_that_step_with_culling_off_too() {
    let mut scene = Scene::new();
    for (z, lift) in [(0.0, 0.01), (-1.0, 0.2)] {
        let material = scene.add_material(Material::new(level_map(lift)).midlevel(0.0).height_scale(1.0)).unwrap();
        scene.add_polygon(Polygon::quad([0.0, 0.0, z], DVec3::X, DVec3::NEG_Z, [1.0; 2]), material).unwrap();
    }
    let (eye, mut tessellator) = (Eye::new([0.5, -0.2, 2.0], [0.5, 0.0, -1.0]), quick());
    for view in [eye.view(), eye.view().culling(false)] {
        let (frame, mut picture) =
            (tessellator.frame(&scene, &view).unwrap(), raster::Picture::new(SIZE[0], SIZE[1]).unwrap());
        raster::Renderer::new().background(raster::Background::Transparent).draw(&frame, &mut picture).unwrap();
        let expected = nearness(&whole(&frame), &eye).iter().filter(|&&near| near > 0.0).count();
        let drawn = picture.pixels().iter().filter(|pixel| pixel[3] > 0).count();
        assert!(expected > 500 && drawn.abs_diff(expected) < 60, "{drawn} for {expected}");
    }
}

#[test]
fn surroundings_are_whole_and_coarser_while_the_view_keeps_its_bound() {
    for seed in seeds(4) {
        let (rng, mut world) = (&mut Rng::with_seed(seed), World::default());
        let hills =
            HeightMap::from_fn(257, 257, |x, z| (x as f32 * 0.3).sin() * (z as f32 * 0.2).cos() + rng.f32() * 0.3);
        world.terrain(hills.unwrap(), 1.0, DVec3::ZERO);
        let at = DVec3::new(between(rng, 100.0, 150.0), 4.0, between(rng, 100.0, 150.0));
        let eye = Eye::new(at, at + direction(rng).with_y(0.0).normalize() * 20.0 - DVec3::Y * 4.0);
        let view = if seed % 2 == 0 { eye.view() } else { eye.view().sun_shadow_view([1.0, 2.0, 0.5]) };
        let (mut tessellator, unculled) = (quick(), view.clone().culling(false));
        let all = tessellator.frame(&world.scene, &unculled).unwrap().triangle_count();

        let frame = tessellator.frame(&world.scene, &view.surroundings(8.0)).unwrap();
        let (worst, uncovered) = world.pixel_error(&frame, &eye);
        assert!(worst <= frame.error() + 1e-3 && frame.error() <= 1.0 && uncovered == 0, "{seed}: {worst}");
        assert!(frame.triangle_count() < all * 9 / 10, "{seed}: {} of {all}", frame.triangle_count());
        assert!(inner_open_edges([&whole(&frame)], [0.0; 3].into(), [256.0; 3].into()).is_empty(), "{seed}");
        // A camera that has turned round is within the coarser tolerance.
        let turned = Eye::new(at, 2.0 * at - eye.target - DVec3::Y * 8.0);
        let (worst, uncovered) = world.pixel_error(&frame, &turned);
        assert!(worst <= 8.0 * 2.0 && uncovered == 0, "{seed}: {worst}");
    }
    let view = Eye::new([0.0, 1.0, 2.0], [0.0; 3]).view().surroundings(0.5);
    assert_eq!(quick().frame(&Scene::new(), &view).unwrap_err().subject(), "coarseness");
}
