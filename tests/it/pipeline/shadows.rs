//! The tolerance bounds how far a shadow moves, and casters get no more detail than that needs.

use basrelief::geometry::{Aabb, ClipSpace, ConvexVolume, Frustum};
use basrelief::glam::dcamera::rh::proj::directx;
use basrelief::glam::{DAffine3, DMat4, DQuat, DVec2, DVec3, dvec3};
use basrelief::*;
use fastrand::Rng;

use super::level::seeds;
use super::rooms::*;
use super::world::*;

/// Each sample of a polygon that the frame has: where it truly is, and where the frame puts it.
pub fn samples(world: &World, frame: &Frame, id: PolygonId) -> Vec<(DVec3, DVec3)> {
    let meshes: Vec<Mesh> =
        frame.pieces().filter(|piece| piece.polygon() == id).map(|piece| expanded(&piece)).collect();
    let all = world.faces[&id].samples(&world.scene, &meshes.iter().collect::<Vec<_>>());
    all.into_iter().filter_map(|(truth, found)| Some((truth, found?))).collect()
}

/// From −2 to 2 along x and y, facing +Z.
pub fn wall(world: &mut World, rng: &mut Rng, at: DVec3, scale: f64) -> PolygonId {
    let look = world.look(rough_map(rng, 90, 90), scale, 0.5, Wrap::Repeat);
    let corners = [[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [-2.0, 2.0, 0.0]].map(|corner| at + DVec3::from(corner));
    world.flat(&look, corners, [DVec2::ZERO, DVec2::X, DVec2::Y], true)
}

#[test]
fn shadows_on_their_own_polygon_keep_to_the_tolerance_under_any_light() {
    let mut needed = 0;
    for seed in seeds(12) {
        let (rng, mut world) = (&mut Rng::with_seed(seed), World::default());
        let id = wall(&mut world, rng, DVec3::ZERO, 0.03);
        let eye = Eye::new((direction(rng) * 0.5 + DVec3::Z) * between(rng, 3.0, 5.0), direction(rng));
        // The bound holds down to an altitude of 9.5°, or 27° for a light of unknown direction.
        let altitude = between(rng, if seed % 6 == 5 { 27.0 } else { 14.0 }, 35.0).to_radians();
        let sun = (DVec2::from_angle(rng.f64() * 7.0) * altitude.cos()).extend(altitude.sin());
        let lamp = sun * 12.0;
        let to_world = DAffine3::from_rotation_translation(DQuat::from_rotation_arc(DVec3::Z, sun), lamp);
        let matrix = directx::orthographic(-4.0, 4.0, -4.0, 4.0, 20.0, 1.0) * DMat4::from(to_world.inverse());
        let (view, is_lamp) = match seed % 6 {
            0 => (eye.view().sun_shadow_view(sun), false),
            1 => (
                eye.view().shadow_view(Frustum::orthographic(lamp, [0.0; 3], DVec3::Z, 8.0, 1.0, 0.0..20.0).unwrap()),
                false,
            ),
            2 => (eye.view().shadow_view(Frustum::from_matrix(matrix, ClipSpace::ZeroToOne).unwrap()), false),
            3 => (
                eye.view().shadow_view(Frustum::perspective(lamp, [0.0; 3], DVec3::Z, 1.0, 1.0, 1.0..20.0).unwrap()),
                true,
            ),
            4 => (eye.view().lamp_shadow_view(lamp, 20.0), true),
            _ => (eye.view().shadow_view(ConvexVolume::default()), false),
        };
        let moved = |view: &View| -> f64 {
            let mut tessellator = quick();
            let seen = samples(&world, &tessellator.frame(&world.scene, view).unwrap(), id);
            let pixels = seen.into_iter().filter(|(truth, _)| eye.sees(*truth)).map(|(truth, found)| {
                let towards = if is_lamp { lamp - found } else { sun };
                eye.pixel(found - towards * (found.z - truth.z) / towards.z).distance(eye.pixel(truth))
            });
            pixels.fold(0.0, f64::max)
        };
        let [lit, unlit] = [view, eye.view()].map(|view| moved(&view.pixel_error(0.25)) / 0.25);
        assert!(lit <= 1.02, "{seed}: {lit} of the tolerance");
        needed += usize::from(unlit > 1.2);
    }
    assert!(needed > 6, "only {needed} cases would fail without a shadow view");
}

/// The camera looks down at a floor, on which a wall far behind it casts a shadow.
#[test]
fn an_unseen_caster_has_the_detail_of_where_its_shadow_falls() {
    let (rng, mut world) = (&mut Rng::with_seed(1), World::default());
    let id = wall(&mut world, rng, dvec3(0.0, 6.0, 12.0), 0.1);
    let paint = world.scene.add_material(Material::plain()).unwrap();
    world
        .scene
        .add_polygon(Polygon::quad([-90.0, 0.0, 90.0], DVec3::X * 180.0, DVec3::Z * -180.0, [1.0; 2]), paint)
        .unwrap();
    let (eye, pixel) = (Eye::new([0.0, 3.0, 0.0], [0.0, 0.0, -4.0]), 30_f64.to_radians().tan() / 100.0);
    let (near, far) = (dvec3(0.1, 6.0, 15.0).normalize(), dvec3(0.3, 1.0, 10.0).normalize());
    let mut tessellator = quick();
    let frame = tessellator.frame(&world.scene, &eye.view().sun_shadow_view(near)).unwrap();
    let errors = samples(&world, &frame, id).into_iter().filter_map(|(truth, found)| {
        let shadow = truth - near * truth.y / near.y;
        eye.sees(shadow).then(|| (found - truth).reject_from(near).length() / shadow.distance(eye.at) / pixel)
    });
    assert!((0.1..=1.0).contains(&errors.fold(0.0, f64::max)));

    let mut cost = |view: View| all_triangles(&tessellator.frame(&world.scene, &view.pixel_error(0.5)).unwrap());
    let [nearby, distant] = [near, far].map(|sun| cost(eye.view().sun_shadow_view(sun)));
    assert!(distant * 4 < nearby && distant > 2, "{distant} against {nearby}");
    assert!(cost(eye.view().extra_view(ConvexVolume::default())) > distant * 4);
}

#[test]
fn nothing_is_spent_on_shadows_past_their_distance() {
    let (rng, mut world) = (&mut Rng::with_seed(2), World::default());
    wall(&mut world, rng, DVec3::ZERO, 0.1);
    wall(&mut world, rng, dvec3(30.0, 0.0, 7.5), 0.1);
    let (view, mut tessellator) = (Eye::new([0.0, 0.0, 6.0], [0.0; 3]).view(), quick());
    let mut cost = |view: View| all_triangles(&tessellator.frame(&world.scene, &view).unwrap());
    let [short, long] = [2.0, 7.0].map(|it| cost(view.clone().sun_shadow_view([4.0, 0.0, 1.0]).shadow_distance(it)));
    assert!(short == cost(view) && long > 2 * short, "{short} and {long}");
}

#[test]
fn a_pattern_of_a_few_pixels_gets_no_triangles_for_its_shadows() {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::new(rough_map(&mut Rng::with_seed(3), 64, 64))).unwrap();
    scene.add_polygon(Polygon::quad([-2.0, -2.0, 0.0], DVec3::X * 4.0, DVec3::Y * 4.0, [40.0; 2]), material).unwrap();
    let view = Eye::new([0.0, 0.0, 6.0], [0.0; 3]).view().sun_shadow_view([5.0, 0.0, 1.0]);
    assert_eq!(quick().frame(&scene, &view).unwrap().triangle_count(), 2);
}

#[test]
fn steps_between_patches_cast_no_shadow() {
    // No slope of these waves is as steep as the sun's altitude.
    let wave = |x: u32, y: u32| {
        0.5 + 0.5 * (x as f32 / 600.0 * std::f32::consts::TAU).sin() * (y as f32 / 600.0 * std::f32::consts::TAU).sin()
    };
    let mut scene = Scene::new();
    let material =
        scene.add_material(Material::new(HeightMap::from_fn(600, 600, wave).unwrap()).height_scale(0.05)).unwrap();
    scene.add_polygon(Polygon::quad([-3.0, -3.0, 0.0], DVec3::X * 6.0, DVec3::Y * 6.0, [3.0; 2]), material).unwrap();
    let sun = dvec3(1.0, 0.4, 0.2);
    let view = Eye::new([0.0, 0.0, 3.0], [0.0; 3]).view().sun_shadow_view(sun);
    let mut tessellator = quick();
    let frame = tessellator.frame(&scene, &view).unwrap();
    let [lit, shaded] = [false, true].map(|on| drawn(&frame, &view, &mut renderer().sun(sun).shadows(on)));
    assert!(frame.piece_count() > 20 && differing(&lit, &shaded) == 0, "{}", differing(&lit, &shaded));
}

#[test]
fn culling_changes_no_shadow_and_none_is_drawn_past_the_distance() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, mut tessellator) = (Rooms::new(rng, true), quick());
        for index in 0..3 {
            let (view, sun) = (rooms.eye(rng).view().pixel_error(4.0), direction(rng));
            let mut picture = |view: View, shadows: bool| {
                let frame = tessellator.frame(&rooms.scene, &view.clone().sun_shadow_view(sun)).unwrap();
                drawn(&frame, &view, &mut renderer().sun(sun).shadows(shadows))
            };
            let [on, off] = [true, false].map(|on| picture(view.clone().shadow_distance(8.0).culling(on), true));
            assert_eq!(differing(&on, &off), 0, "{seed}, view {index}");
            let [on, off] = [true, false].map(|on| picture(view.clone().shadow_distance(0.0), on));
            assert_eq!(differing(&on, &off), 0, "{seed}, view {index}");
        }
    }
}

#[test]
fn a_caster_is_kept_for_a_receiver_that_is_not_in_the_scene() {
    let (rng, mut world) = (&mut Rng::with_seed(1), World::default());
    wall(&mut world, rng, DVec3::Z * 8.0, 0.3);
    let view = Eye::new([0.0, 0.0, 3.0], DVec3::ZERO).view().sun_shadow_view([0.1, 0.0, 1.0]).occlusion(true);
    let casters = |view: &View| -> usize {
        quick().frame(&world.scene, view).unwrap().pieces().map(|piece| piece.triangle_count()).sum()
    };
    let boxed = |low: [f64; 3], high: [f64; 3]| casters(&view.clone().shadow_receivers(Aabb::new(low, high)));
    assert_eq!((casters(&view), boxed([50.0, -2.0, 7.0], [54.0, 2.0, 9.0])), (0, 0));
    assert!(boxed([-2.0, -2.0, -1.0], [2.0, 2.0, 0.0]) > 100);
    assert!(boxed([f64::NEG_INFINITY; 3], [f64::INFINITY; 3]) > 100);
}
