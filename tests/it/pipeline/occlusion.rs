//! Occlusion changes no pixel, and culls as much as expected.

use basrelief::glam::{DVec2, DVec3, dvec3};
use basrelief::*;
use fastrand::Rng;

use super::engine::Engine;
use super::level::seeds;
use super::rooms::*;
use super::world::*;

/// Draws some views with and without occlusion. Returns the fraction of the triangles that occlusion keeps.
#[track_caller]
pub fn compare(scene: &Scene, views: impl Iterator<Item = (View, raster::Renderer)>, seed: u64) -> f64 {
    let (mut tessellator, mut kept) = (quick(), [0; 2]);
    for (index, (view, mut renderer)) in views.enumerate() {
        let [off, on] = [0, 1].map(|channel| {
            let view = renderer.with_shadow_casters(view.clone()).occlusion(channel == 1).channel(channel);
            let frame = tessellator.frame(scene, &view).unwrap();
            kept[channel as usize] += all_triangles(&frame);
            drawn(&frame, &view, &mut renderer)
        });
        assert_eq!(differing(&off, &on), 0, "{seed}, view {index}");
    }
    kept[1] as f64 / kept[0].max(1) as f64
}

pub fn mean(shares: impl Iterator<Item = f64>) -> f64 {
    let shares: Vec<f64> = shares.collect();
    shares.iter().sum::<f64>() / shares.len() as f64
}

#[test]
fn no_pixel_changes_in_random_rooms() {
    let kept = mean(seeds(10).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let rooms = Rooms::new(rng, seed % 5 > 0);
        compare(&rooms.scene, (0..8).map(|_| (rooms.view(rng).prefilter(seed % 2 == 0), renderer())), seed)
    }));
    assert!(kept < 0.92, "{kept}");
}

#[test]
fn no_shadow_changes_in_random_rooms() {
    let kept = mean(seeds(5).map(|seed| {
        let rng = &mut Rng::with_seed(!seed);
        let rooms = Rooms::new(rng, seed % 5 > 0);
        let view = |_| {
            let view = rooms.view(rng).pixel_error(4.0).shadow_distance([5.0, f64::INFINITY][rng.usize(..2)]);
            (view, renderer().shadows(true).sun(direction(rng)))
        };
        compare(&rooms.scene, (0..4).map(view), seed)
    }));
    assert!(kept < 0.97, "{kept}");
}

#[test]
fn no_pixel_changes_under_extreme_cameras() {
    let rng = &mut Rng::with_seed(5);
    let (rooms, hills) = (Rooms::new(rng, false), ridges(rng));
    for (scene, eye) in [(&rooms.scene, rooms.eye(rng)), (&hills, hiker(&hills, rng)), (&Scene::new(), rooms.eye(rng))]
    {
        let sized = |size: [u32; 2]| View::look_at(eye.at, eye.target, size).pixel_error(3.0);
        let views = [
            sized([1, 1]),
            sized([3, 900]),
            sized([900, 2]),
            sized(SIZE).fov_degrees(179.0),
            sized(SIZE).fov_degrees(0.001),
            sized(SIZE).orthographic(1e-9),
            sized(SIZE).orthographic(1e12).depth_range(-1e12, f64::INFINITY),
            sized(SIZE).depth_range(1e-30, 1e-20),
            sized(SIZE).pixel_error(1e30),
            View::look_at(eye.at, eye.at - DVec3::Y, SIZE).pixel_error(3.0),
            View::look_at(DVec3::splat(1e11), eye.target, SIZE),
        ];
        let lit = |(index, view): (usize, View)| {
            (
                view.prefilter(true).lamp_shadow_view(eye.at, f64::INFINITY),
                renderer().shadows(index % 2 == 0).sun(DVec3::Y),
            )
        };
        compare(scene, views.into_iter().enumerate().map(lit), 0);
    }
}

/// One tile or four, with ridges across them. Some have holes, and some have a negative height scale.
pub fn ridges(rng: &mut Rng) -> Scene {
    let (mut scene, tiles, holes) = (Scene::new(), rng.u32(1..3), rng.u8(..3) == 0);
    let (side, phase, scale) = (384 / tiles, rng.f32() * 9.0, [14.0, -14.0][rng.usize(..2)]);
    for (left, top) in (0..tiles * tiles).map(|tile| (tile % tiles * side, tile / tiles * side)) {
        let map = HeightMap::from_fn(side + 1, side + 1, |x, z| match ((left + x) as f32, (top + z) as f32) {
            (x, z) if holes && x % 90.0 < 9.0 && z % 70.0 < 14.0 => f32::NAN,
            (x, z) => {
                (x / 19.0 + phase).sin() * (z / 41.0).cos()
                    + (z / 23.0).sin()
                    + (x * 0.7).sin() * (z * 0.9).sin() * 0.04
            }
        })
        .unwrap();
        let ground = Polygon::terrain(&map, [1.0, 1.0]).translate([left.into(), 0.0, top.into()]);
        let material = scene.add_material(Material::terrain(map).height_scale(scale)).unwrap();
        scene.add_polygon(ground, material).unwrap();
    }
    scene
}

/// Mostly a little above the ground; sometimes under it, or beside the map.
pub fn hiker(scene: &Scene, rng: &mut Rng) -> Eye {
    let at = DVec2::new(between(rng, -30.0, 410.0), between(rng, -30.0, 410.0));
    let down = Ray::new([at.x, 99.0, at.y], DVec3::NEG_Y).unwrap();
    let ground = scene.cast_ray(&down).map_or(between(rng, -30.0, 30.0), |hit| hit.position().y);
    let at = dvec3(at.x, ground + [-2.0, 0.3, 2.0, 2.0, 6.0][rng.usize(..5)], at.y);
    Eye::new(at, dvec3(192.0, at.y, 192.0) + direction(rng) * 80.0)
}

#[test]
fn no_pixel_changes_among_hills() {
    let kept = mean(seeds(4).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let scene = ridges(rng);
        let view = |_| {
            let Eye { at, target } = hiker(&scene, rng);
            let view = View::look_at(at, target, [480, 300])
                .pixel_error([0.3, 1.0, 3.0][rng.usize(..3)])
                .prefilter(rng.bool());
            let view = view.up(DVec3::Y + direction(rng) * 0.3).depth_range([0.01, 3.0][rng.usize(..2)], 1e4);
            (view, renderer())
        };
        compare(&scene, (0..8).map(view), seed)
    }));
    assert!(kept < 0.94, "{kept}");
}

#[test]
fn a_kept_cut_is_that_of_a_new_tessellator() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let (mut rooms, mut tessellator, mut engine) = (Rooms::new(rng, true), quick(), Engine::default());
        let mut eye = rooms.eye(rng);
        for step in 0..16 {
            eye = if step % 6 == 5 { rooms.eye(rng) } else { Eye::new(eye.at + direction(rng) * 0.3, eye.target) };
            let polygons: Vec<PolygonId> = rooms.scene.polygons().map(|it| it.0).filter(|_| rng.u8(..9) == 0).collect();
            if step % 5 == 4 {
                rooms.scene.remove_polygon(polygons[0]).unwrap();
            }
            let view = eye.view().pixel_error(4.0).occlusion(step != 7);
            let view = view.hidden_polygons(polygons.into_iter().filter(|_| step % 4 > 1));
            let view = if seed % 3 == 1 { view.sun_shadow_view([0.3, 1.0, 0.5]) } else { view };
            let frame = tessellator.frame(&rooms.scene, &view).unwrap();
            engine.follow(&frame, (seed, step));
            engine.assert_fresh(&frame, &rooms.scene, &view, (seed, step));
        }
    }
}

/// A wall from x = −3 to 3 at z = 0, and a rough one of another map behind it. Returns the latter too.
pub fn screened(screen: Material) -> (Scene, PolygonId) {
    let mut scene = Scene::new();
    let rough = Material::new(rough_map(&mut Rng::with_seed(1), 100, 100)).height_scale(0.2);
    let [screen, rough] = [screen, rough].map(|material| scene.add_material(material).unwrap());
    scene.add_polygon(Polygon::quad([-3.0, -3.0, 0.0], DVec3::X * 6.0, DVec3::Y * 6.0, [1.0; 2]), screen).unwrap();
    let behind = scene.add_polygon(Polygon::quad([-1.0, -1.0, -2.0], DVec3::X * 2.0, DVec3::Y * 2.0, [2.0; 2]), rough);
    (scene, behind.unwrap())
}

pub fn from(x: f64) -> View {
    Eye::new([x, 0.0, 1.5], [0.0, 0.0, -2.0]).view()
}

pub fn shows(frame: &Frame, polygon: PolygonId) -> bool {
    frame.pieces().any(|piece| piece.polygon() == polygon && piece.is_in_view())
}

#[test]
fn only_what_is_opaque_hides_and_nothing_hidden_is_built() {
    let holed = ColorMap::from_rgba8(2, 1, vec![9, 9, 9, 255, 9, 9, 9, 0]).unwrap();
    let cases = [
        (Material::plain(), false),
        (Material::plain().see_through(true), true),
        (Material::plain().tint([1.0, 1.0, 1.0, 0.5]), true),
        (Material::plain().color_map(holed).alpha_cutoff(0.5), true),
    ];
    for (screen, is_seen) in cases {
        let ((scene, behind), mut tessellator) = (screened(screen), quick());
        assert_eq!(shows(&tessellator.frame(&scene, &from(0.0).occlusion(true)).unwrap(), behind), is_seen);
        assert_eq!(tessellator.cache_stats().misses > 0, is_seen);
        assert!(shows(&tessellator.frame(&scene, &from(0.0)).unwrap(), behind));
        assert!(shows(&tessellator.frame(&scene, &from(0.0).occlusion(true).culling(false)).unwrap(), behind));
    }
}

#[test]
fn a_stream_builds_what_is_hidden_last_and_once() {
    let (scene, behind) = screened(Material::new(rough_map(&mut Rng::with_seed(2), 60, 60)));
    let (pool, hidden, beside) = (HeldPool::default(), from(0.0).occlusion(true), from(0.0));
    let mut tessellator = pool.stream(quick());
    tessellator.warm(&scene, &hidden).unwrap();
    let built = tessellator.cache_stats().misses;
    let frame = tessellator.frame(&scene, &hidden).unwrap();
    assert!(frame.pending_patches() == 0 && !shows(&frame, behind));
    assert!(pool.comes_to_rest(&mut tessellator, &scene, &[hidden]) && tessellator.cache_stats().misses > built);
    // No job runs from here on, so every patch shown was built while it was hidden.
    let frame = tessellator.frame(&scene, &beside).unwrap();
    assert!(frame.error() <= 1.0 && frame.pending_patches() == 0 && shows(&frame, behind), "{frame:?}");
}

#[test]
fn a_cache_too_small_for_what_is_hidden_neither_thrashes_nor_blurs() {
    for seed in seeds(3) {
        let (rng, pool) = (&mut Rng::with_seed(seed), HeldPool::default());
        let (rooms, mut ample) = (Rooms::new(rng, true), quick());
        let view = rooms.eye(rng).view().pixel_error(3.0).occlusion(true);
        ample.warm(&rooms.scene, &view).unwrap();
        let mut tessellator = pool.stream(quick()).cache_bytes(ample.cache_stats().bytes * 5 / 2 + 20_000);
        assert!(pool.comes_to_rest(&mut tessellator, &rooms.scene, std::slice::from_ref(&view)), "{seed}");
        assert!(tessellator.frame(&rooms.scene, &view).unwrap().error() <= 3.0, "{seed}");
    }
}

#[test]
fn a_stream_does_not_flicker_at_a_corner() {
    let ((scene, behind), pool) = (screened(Material::plain()), HeldPool::default());
    let views = [4.0, 7.0].map(|x| from(x).occlusion(true));
    assert_eq!(views.each_ref().map(|view| shows(&quick().frame(&scene, view).unwrap(), behind)), [false, true]);
    let mut tessellator = pool.stream(quick());
    tessellator.warm(&scene, &views[1]).unwrap();
    for step in 0..100 {
        assert!(shows(&tessellator.frame(&scene, &views[1 - step / 5 % 2]).unwrap(), behind), "{step}");
        pool.run();
    }
    assert!(pool.comes_to_rest(&mut tessellator, &scene, &views[..1]));
    assert!(!shows(&tessellator.frame(&scene, &views[0]).unwrap(), behind));
}

/// A camera path that moves and turns smoothly, so that the occluders are reused for several frames, with occasional
/// swerves.
pub fn stroll(mut eye: Eye, speed: f64, rng: &mut Rng) -> impl Iterator<Item = Eye> {
    let mut velocity = [DVec3::ZERO; 2];
    (0..).map(move |step| {
        if step % 14 == 0 {
            velocity = [speed, eye.at.distance(eye.target) * 0.03].map(|most| direction(rng) * most * rng.f64());
        }
        eye = Eye::new(eye.at + velocity[0], eye.target + velocity[1]);
        eye
    })
}

#[test]
fn no_pixel_changes_in_a_stream_through_plain_rooms() {
    let kept = mean(seeds(3).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, mut tessellator, mut kept) = (Rooms::new(rng, false), HeldPool::default().stream(quick()), [0; 2]);
        let mut renderer = renderer().shadows(seed % 3 == 0);
        for (step, eye) in stroll(rooms.eye(rng), 0.2, rng).take(42).enumerate() {
            let [off, on] = [0, 1].map(|channel| {
                let view = renderer.with_shadow_casters(eye.view().depth_range(0.2, 99.0));
                let frame = tessellator.frame(&rooms.scene, &view.occlusion(channel == 1).channel(channel)).unwrap();
                kept[channel as usize] += frame.triangle_count();
                drawn(&frame, &eye.view(), &mut renderer)
            });
            assert_eq!(differing(&off, &on), 0, "{seed}, step {step}");
        }
        kept[1] as f64 / kept[0].max(1) as f64
    }));
    assert!(kept < 0.95, "{kept}");
}

#[test]
fn a_stream_among_hills_has_whatever_a_ray_hits() {
    let mut hits = 0;
    for seed in seeds(2) {
        let rng = &mut Rng::with_seed(seed);
        let (scene, pool, mut engine) = (ridges(rng), HeldPool::default(), Engine::default());
        let (mut tessellator, picks) = (pool.stream(quick()), &mut rng.fork());
        for (step, eye) in stroll(hiker(&scene, rng), 1.0, rng).take(30).enumerate() {
            let view = eye.view().occlusion(true);
            let frame = tessellator.frame(&scene, &view).unwrap();
            engine.follow(&frame, (seed, step));
            // Seen from above, since the mesh is not quite at the height of the hit.
            let level = |point: DVec3| point.with_y(0.0);
            let boxes: Vec<_> = frame
                .pieces()
                .map(|it| geometry::Aabb::new(level(it.bounds().min()), level(it.bounds().max())))
                .collect();
            let rays = (0..200).filter_map(|_| view.ray_through([picks.f64() * 320.0, picks.f64() * 200.0]).unwrap());
            for hit in rays.filter_map(|ray| scene.cast_ray(&ray)).filter(|_| frame.pending_patches() == 0) {
                hits += 1;
                assert!(boxes.iter().any(|it| it.padded(1e-3).contains(level(hit.position()))), "{seed}, step {step}");
            }
            pool.run();
        }
    }
    assert!(hits > 1000, "{hits}");
}
