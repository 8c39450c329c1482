//! Sweeps and closest points.

use basrelief::glam::{DAffine3, DQuat};
use basrelief::{Capsule, Contact, ErrorKind, Layer, Layers, Prototype, Query, TiledHeights};

use super::distances::{clearance, is_near, point_to_segment};
use super::*;
use crate::layers::ground::Ground;
use crate::layers::sources::{self, Waves};
use crate::pipeline::level::{seeds, solid};
use crate::stamps::solids::stamped_solid;

/// A sphere, an upright capsule or a slanted one, near a point.
pub fn any_shape(rng: &mut Rng, near: DVec3, size: f64) -> Capsule {
    let (start, radius) = (near + any_direction(rng) * rng.f64() * size, [0.02, 0.1, 0.3][rng.usize(..3)] * size);
    let axis = [DVec3::ZERO, DVec3::Y, any_direction(rng)][rng.usize(..3)] * rng.f64() * size;
    Capsule::new(start, start + axis, radius).unwrap()
}

pub fn moved(shape: &Capsule, by: DVec3) -> Capsule {
    Capsule::new(shape.ends()[0] + by, shape.ends()[1] + by, shape.radius()).unwrap()
}

fn assert_touches(name: &str, contact: &Contact, shape: &Capsule, triangles: &[Corners], error: f64) {
    let reach = point_to_segment(contact.position(), shape.ends());
    assert!(is_near(triangles, contact.position(), error), "{name}: {contact:?}");
    if reach > 1e-6 {
        let on_axis = contact.position() + contact.normal() * reach;
        assert!(point_to_segment(on_axis, shape.ends()) < 1e-7, "{name}: {contact:?}");
    }
    assert!((contact.depth() - (shape.radius() - reach).max(0.0)).abs() < 1e-7, "{name}: {contact:?}");
}

/// Tests a sweep and a closest point against some triangles, which may be `error` from the query's. Returns the sweep's
/// end.
pub fn assert_agrees(
    name: &str,
    query: &Query<'_>,
    (shape, motion): (&Capsule, DVec3),
    triangles: &[Corners],
    error: f64,
) -> Option<Contact> {
    let (name, radius, error) = (&format!("{name}: {shape:?} by {motion}"), shape.radius(), error + 1e-7);
    let nearest = query.closest_point(shape, f64::INFINITY).unwrap().unwrap();
    let gap = radius + nearest.distance() - nearest.depth();
    let truth = clearance(triangles, shape, DVec3::ZERO, gap + 2.0 * error);
    assert!((gap - truth).abs() <= error, "{name}: the gap is {truth}, not {gap}");
    assert_touches(name, &nearest, shape, triangles, error);
    assert!(
        nearest.distance() < 1e-6 || query.closest_point(shape, nearest.distance() * 0.999).unwrap().is_none(),
        "{name}"
    );

    // The shape penetrates no deeper than at its start, and stops only where it touches.
    let (found, core) = (query.sweep(shape, motion).unwrap(), gap.min(radius));
    let way = motion * found.map_or(1.0, |contact| contact.fraction());
    let least = clearance(triangles, shape, way, radius);
    assert!(least >= core - error - 2e-5 * radius, "{name}: it came within {least} before {found:?}");
    let contact = found?;
    assert_touches(name, &contact, &moved(shape, way), triangles, error);
    let reach = point_to_segment(contact.position(), moved(shape, way).ends());
    assert!(reach <= core.max(radius / 16.0) + 1e-5 * radius, "{name}: it stopped {reach} from {contact:?}");
    assert!(
        contact.normal().dot(motion) < 0.0 && (contact.distance() - way.length()).abs() < 1e-9,
        "{name}: {contact:?}"
    );
    Some(contact)
}

/// At full resolution, and at a tolerance against both its own triangles and the true ones. Returns how many stopped.
fn assert_all_agree(name: &str, scene: &Scene, region: &Aabb, size: f64, rng: &mut Rng) -> usize {
    let tolerance = [0.004, 0.02, 0.06][rng.usize(..3)] * size;
    let (exact, coarse) = (scene.query(), scene.query().tolerance(tolerance).unwrap());
    let (fine, rough) = (triangles_in(scene, region), triangles_of(&coarse, region));
    let inner: Vec<&Corners> = fine.iter().filter(|it| region.padded(-4.0 * size).contains(it[0])).collect();
    let mut stopped = 0;
    for _ in 0..6 {
        let triangle = *inner[rng.usize(..inner.len())];
        let target = any_point_on(rng, triangle);
        let shape = any_shape(rng, target, size);
        let motion = (target - shape.ends()[0] + any_direction(rng) * 0.2 * size) * rng.f64() * 2.0;
        stopped += usize::from(assert_agrees(name, &exact, (&shape, motion), &fine, 0.0).is_some());
        assert_agrees(&format!("{name} at {tolerance}"), &coarse, (&shape, motion), &rough, 0.0);
        assert_agrees(&format!("{name} within {tolerance}"), &coarse, (&shape, motion), &fine, tolerance);
    }
    stopped
}

#[test]
fn shapes_meet_the_triangles_of_every_kind_of_surface() {
    for seed in seeds(2) {
        let rng = &mut Rng::with_seed(seed);
        let map = if seed % 2 == 0 { waves(40, 33) } else { noise(seed, 13, 18) };
        let scenes = models::all(&map).chain(models::awkward(&map)).chain([("solid", solid(seed))]);
        let stopped =
            scenes.map(|(name, scene)| assert_all_agree(&format!("{seed}, {name}"), &scene, &everywhere(), 0.6, rng));
        assert!(stopped.sum::<usize>() > 60);
    }
}

#[test]
fn shapes_meet_stamps() {
    let stopped = seeds(6).map(|seed| {
        assert_all_agree(&format!("{seed}"), &stamped_solid(seed), &everywhere(), 0.6, &mut Rng::with_seed(seed))
    });
    assert!(stopped.sum::<usize>() > 6);
}

#[test]
fn shapes_meet_layers_and_height_sources() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let ground = Ground::random(rng);
        let around = |middle: DVec3, reach: f64| Aabb::new(middle, middle).padded(reach);
        let mut stopped = assert_all_agree("layers", &ground.scene().0, &around(ground.anywhere(rng), 2.2), 0.4, rng);

        let heights = TiledHeights::new(1 << 20, 1 << 20, Waves::default()).unwrap();
        let (mut scene, id) = sources::scene_of(&heights, [1 << 20; 2]);
        let middle = Waves::point([rng.i64(1000..900_000), rng.i64(1000..900_000)]);
        stopped += assert_all_agree("source", &scene, &around(middle, 30.0), 6.0, rng);
        let layers = Layers::new([f64::from((1 << 20) - 1); 2], [Layer::new(waves(16, 16), 2.0, 0.1)]);
        scene.set_material(id, Material::tiled_terrain(heights).layers(layers)).unwrap();
        stopped += assert_all_agree("source with layers", &scene, &around(middle, 5.0), 1.0, rng);
        assert!(stopped > 3, "{seed}");
    }
}

#[test]
fn shapes_meet_instances_and_name_them() {
    for seed in seeds(3) {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), scene_of([unit_floor()], Material::plain()));
        let material = scene.add_material(Material::new(waves(20, 24)).height_scale(0.1)).unwrap();
        let cube = Prototype::new(models::cube().into_iter().map(|face| (face, material))).unwrap();
        let cube = scene.add_prototype(cube).unwrap();
        let mut place = |scale: DVec3| {
            let (turn, at) = (DQuat::from_scaled_axis(any_direction(rng)), any_direction(rng) * 1.5);
            scene
                .add_instance(cube, DAffine3::from_scale_rotation_translation(scale, turn, at).to_cols_array_2d())
                .unwrap()
        };
        let first = [DVec3::splat(0.5), DVec3::splat(0.5), DVec3::new(-0.4, 0.8, 0.6)].map(&mut place)[0];
        assert!((0..3).map(|_| assert_all_agree("instances", &scene, &everywhere(), 0.8, rng)).sum::<usize>() > 3);

        let (query, ball) = (scene.query().tolerance(0.02).unwrap(), Capsule::sphere([9.0, 0.0, 0.0], 0.1).unwrap());
        assert_eq!(query.sweep(&ball, DVec3::X * 9.0).unwrap(), None);
        scene.move_instance(first, DAffine3::from_translation(DVec3::X * 14.0).to_cols_array_2d()).unwrap();
        let contact = scene.query().tolerance(0.02).unwrap().sweep(&ball, DVec3::X * 9.0).unwrap().unwrap();
        assert!((contact.polygon(), contact.material()) == (first.polygon(3), material), "{contact:?}");
        assert!((contact.distance() - 3.9).abs() < 0.11 && contact.face_normal().x < -0.8, "{contact:?}");
    }
}

/// A level floor of many triangles, a plain one beside it, and a wall at x = 6. All are turned.
fn room(turn: DQuat) -> Scene {
    let place = |polygon: Polygon| polygon.transform(DAffine3::from_quat(turn).to_cols_array_2d());
    let floor = |x: f64| place(Polygon::quad([x, 0.0, 2.0], [4.0, 0.0, 0.0], [0.0, 0.0, -4.0], [1.0, 1.0]));
    let mut scene =
        scene_of([floor(-2.0)], Material::new(HeightMap::from_fn(40, 40, |_, _| 0.5).unwrap()).midlevel(0.5));
    let wall = place(Polygon::quad([6.0, 0.0, -2.0], [0.0, 0.0, 4.0], [0.0, 3.0, 0.0], [1.0, 1.0]));
    add(&mut scene, [floor(2.0), wall], Material::plain());
    scene
}

#[test]
fn a_shape_on_or_in_the_floor_slides_and_leaves_but_goes_no_deeper() {
    for turn in [DQuat::IDENTITY, DQuat::from_scaled_axis(DVec3::new(0.3, 0.9, -0.4))] {
        let scene = room(turn);
        for (tolerance, depth) in
            [0.0, 0.01].into_iter().flat_map(|it| [0.0, 1e-12, 1e-6, 1e-3, 0.2].map(|depth| (it, depth)))
        {
            let (query, name) = (scene.query().tolerance(tolerance).unwrap(), format!("{depth} deep at {tolerance}"));
            let player = Capsule::new(turn * DVec3::Y * (0.3 - depth), turn * DVec3::Y * 1.5, 0.3).unwrap();
            // An engine's motion has the rounding of `f32`.
            let sweep = |motion: DVec3| query.sweep(&player, (turn * motion).as_vec3().as_dvec3()).unwrap();
            for free in [DVec3::new(5.0, 0.0, 0.7), DVec3::NEG_Z * 1e-4, DVec3::Y, DVec3::new(1.0, 1e-3, 0.0)] {
                assert_eq!(sweep(free), None, "{name}: {free}");
            }
            for into in [DVec3::NEG_Y, DVec3::NEG_Y * 1e-7, DVec3::new(1.0, -1e-3, 0.0)] {
                let floor = sweep(into).unwrap();
                assert!(floor.distance() < 1e-5 && (floor.depth() - depth).abs() < 1e-8, "{name}: {floor:?}");
                assert!(floor.normal().distance(turn * DVec3::Y) < 5e-3, "{name}: {floor:?}");
            }
            let wall = sweep(DVec3::X * 8.0).unwrap();
            assert!((wall.distance() - 5.7 - depth).abs() < 1e-5, "{name}: {wall:?}");
            assert!(wall.normal().distance(turn * DVec3::NEG_X) < 1e-6, "{name}: {wall:?}");
        }
    }
}

#[test]
fn a_shape_through_the_floor_can_rise_out_of_it_and_not_fall() {
    let (scene, sunk) = (room(DQuat::IDENTITY), Capsule::new([0.31, -0.2, 0.13], [0.31, 1.0, 0.13], 0.3).unwrap());
    let contact = scene.query().closest_point(&sunk, 0.0).unwrap().unwrap();
    assert!((contact.depth() - 0.3).abs() < 1e-9 && contact.normal().distance(DVec3::Y) < 1e-9, "{contact:?}");
    assert_eq!(scene.query().sweep(&sunk, DVec3::Y).unwrap(), None);
    assert_eq!(scene.query().sweep(&sunk, DVec3::NEG_Y).unwrap().map(|contact| contact.distance()), Some(0.0));
}

/// The player keeps no gap to the ground, so nearly every sweep starts on the surface.
#[test]
fn a_player_who_slides_over_rough_ground_neither_sticks_nor_sinks() {
    let floor = Polygon::quad([-8.0, 0.0, 8.0], [16.0, 0.0, 0.0], [0.0, 0.0, -16.0], [12.0; 2]);
    let scene = scene_of([floor], Material::new(noise(7, 32, 32)).height_scale(0.03));
    for tolerance in [0.0, 0.01] {
        let query = scene.query().tolerance(tolerance).unwrap();
        let mut player = Capsule::new([-5.0, 0.5, 0.0], [-5.0, 1.7, 0.0], 0.3).unwrap();
        for _ in 0..200 {
            for mut motion in [DVec3::new(0.05, 0.0, 0.01), DVec3::NEG_Y * 0.01] {
                for _ in 0..if motion.y < 0.0 { 1 } else { 4 } {
                    let contact = query.sweep(&player, motion).unwrap();
                    player = moved(&player, motion * contact.map_or(1.0, |it| it.fraction()));
                    let Some(contact) = contact else { break };
                    motion = (motion * (1.0 - contact.fraction())).reject_from_normalized(contact.normal());
                }
            }
        }
        let rest = query.closest_point(&player, 0.1).unwrap().unwrap();
        assert!(player.ends()[0].x > 4.0 && rest.depth() < 1e-4 && rest.distance() < 0.02, "{player:?} on {rest:?}");
    }
}

#[test]
fn unusable_input_is_refused_and_extreme_input_is_answered() {
    let (scene, ball) =
        (scene_of(models::cube(), Material::new(noise(1, 9, 9))), Capsule::sphere([5.0, 0.0, 0.0], 0.5).unwrap());
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1e300] {
        let errors = [
            Capsule::new([bad; 3], DVec3::ZERO, 1.0).err(),
            Capsule::sphere(DVec3::ZERO, bad).err(),
            scene.query().tolerance(bad).err(),
            scene.query().sweep(&ball, [0.0, bad, 0.0]).err(),
            Capsule::sphere([0.0, 0.0, bad], 0.0).err(),
            scene.query().closest_point(&ball, -bad.abs()).err(),
        ];
        assert_eq!(errors.map(|error| error.map(|it| it.kind())), [Some(ErrorKind::InvalidSetting); 6], "{bad}");
    }
    assert!(scene.query().sweep(&Capsule::sphere(DVec3::ZERO, 0.0).unwrap(), DVec3::X).is_err());
    assert_eq!(
        Scene::new()
            .query()
            .closest_point(&basrelief::Capsule::sphere(DVec3::ZERO, 0.0).unwrap(), f64::INFINITY)
            .unwrap(),
        None
    );
    for tolerance in [-0.0, 5e-324, 1e-30, 0.1, 1e300] {
        let query = scene.query().tolerance(tolerance).unwrap();
        assert_eq!([DVec3::ZERO, DVec3::splat(5e-324)].map(|motion| query.sweep(&ball, motion).unwrap()), [None; 2]);
        for (start, radius) in [(5.0, 1e-300), (5.0, 1e-9), (1e11, 0.5), (1e12, 1e11)] {
            let ball = Capsule::sphere([start, 0.1, 0.2], radius).unwrap();
            let stop =
                query.sweep(&ball, DVec3::NEG_X * 2e12).unwrap().unwrap_or_else(|| panic!("{ball:?} at {tolerance}"));
            assert!((stop.distance() - (start - radius)).abs() < 3.0 + radius * 1e-8, "{ball:?}: {stop:?}");
            assert!(query.closest_point(&ball, f64::INFINITY).unwrap().is_some());
        }
    }
}
