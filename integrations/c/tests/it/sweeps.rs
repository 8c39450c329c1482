//! Sweeps, closest points and filters, against the same ones in Rust.

use std::ptr::{null, null_mut};

use basrelief::glam::DAffine3;
use basrelief::{Capsule, Contact, Scene};
use basrelief_c::*;

use crate::calls::{Wall, defaults, filled, made, ok, quad, refused, shape};
use crate::reference::wall;

const PLAYER: BasreliefCapsule = BasreliefCapsule { start: [1.0, 0.5, 5.0], end: [1.0, 1.2, 5.0], radius: 0.3 };
const AHEAD: [f64; 3] = [0.5, 0.0, -9.0];

fn swept(own: &Wall, query: *const BasreliefQuery) -> BasreliefContact {
    filled(|out, size| unsafe {
        basrelief_scene_sweep(Some(&own.scene), query, Some(&PLAYER), AHEAD.as_ptr(), out, size)
    })
}

fn closest(own: &Wall, query: &BasreliefQuery, shape: BasreliefCapsule, within: f64) -> BasreliefContact {
    filled(|out, size| unsafe {
        basrelief_scene_closest_point(Some(&own.scene), query, Some(&shape), within, out, size)
    })
}

#[test]
fn contacts_are_the_librarys() {
    let (mut own, scene): (Wall, Scene) = (Wall::new(), wall());
    ok(basrelief_scene_set_query_cache_bytes(Some(&mut own.scene), 1 << 20));
    let assert_same = |found: BasreliefContact, wanted: basrelief::Result<Option<Contact>>| {
        let wanted: Contact = wanted.unwrap().unwrap();
        assert_eq!((found.polygon, found.material), (own.polygon, own.material));
        assert_eq!(
            [found.distance, found.fraction, found.depth],
            [wanted.distance(), wanted.fraction(), wanted.depth()]
        );
        let vectors = [wanted.position(), wanted.normal(), wanted.face_normal()].map(|it| it.to_array());
        assert_eq!([found.position, found.normal, found.face_normal], vectors);
    };
    let player: Capsule = Capsule::new(PLAYER.start, PLAYER.end, PLAYER.radius).unwrap();
    assert_same(swept(&own, null()), scene.query().sweep(&player, AHEAD));
    for tolerance in [0.0, 0.05] {
        let query = BasreliefQuery { tolerance, ..defaults(basrelief_query_init) };
        let (wanted, point) = (scene.query().tolerance(tolerance).unwrap(), [2.0, 1.0, 0.5]);
        let ball = |radius: f64| BasreliefCapsule { start: point, end: point, radius };
        assert_same(swept(&own, &query), wanted.sweep(&player, AHEAD));
        assert_same(
            closest(&own, &query, ball(0.0), f64::INFINITY),
            wanted.closest_point(&basrelief::Capsule::sphere(point, 0.0).unwrap(), f64::INFINITY),
        );
        assert_same(
            closest(&own, &query, ball(0.9), 0.0),
            wanted.closest_point(&Capsule::sphere(point, 0.9).unwrap(), 0.0),
        );
        assert_eq!(closest(&own, &query, PLAYER, 1.0).polygon.value, 0);
    }
}

#[test]
fn rays_and_sweeps_pass_what_a_query_leaves_out() {
    let mut own: Wall = Wall::new();
    let (mut glass, mut pane, mut model, mut prototype, mut instance) = Default::default();
    let ahead = |z: f64| DAffine3::from_translation([0.0, 0.0, z].into()).to_cols_array();
    let material = BasreliefMaterial { query_mask: &2, ..defaults(basrelief_material_init) };
    unsafe {
        ok(basrelief_scene_add_material(Some(&mut own.scene), &material, Some(&mut glass)));
        ok(basrelief_scene_add_polygon(Some(&mut own.scene), &quad(), glass, Some(&mut pane)));
        ok(basrelief_scene_move_polygon(Some(&mut own.scene), pane, ahead(1.0).as_ptr()));
        let mut built = made(|out| basrelief_prototype_new(&shape(own.material), out));
        ok(basrelief_scene_add_prototype(Some(&mut own.scene), Some(&mut built), Some(&mut prototype)));
        ok(basrelief_scene_add_instance(Some(&mut own.scene), prototype, ahead(2.0).as_ptr(), Some(&mut instance)));
        ok(basrelief_scene_set_instance_mask(Some(&mut own.scene), instance, &4));
    }
    let found = |own: &Wall, query: BasreliefQuery| {
        let ray = BasreliefRay { origin: PLAYER.start, query: &query, ..defaults(basrelief_ray_init) };
        let hit: BasreliefHit =
            filled(|out, size| unsafe { basrelief_scene_cast_ray(Some(&own.scene), &ray, out, size) });
        let (contact, mut is_blocked) = (swept(own, &query), 2);
        ok(unsafe { basrelief_scene_is_blocked(Some(&own.scene), &ray, Some(&mut is_blocked)) });
        assert!(hit.material == contact.material && is_blocked == u32::from(hit.polygon.value != 0));
        (contact.material, contact.owner.instance, contact.owner.model)
    };
    let (all, none, loose) =
        (defaults(basrelief_query_init), BasreliefInstanceId::default(), BasreliefModelId::default());
    let without_instance = BasreliefQuery { ignored_instances: &instance, ignored_instance_count: 1, ..all };
    let polygons: [BasreliefPolygonId; 2] = [BasreliefPolygonId { value: u64::MAX }, pane];
    let without_pane =
        BasreliefQuery { ignored_polygons: polygons.as_ptr(), ignored_polygon_count: 2, ..without_instance };
    assert_eq!(found(&own, all), (own.material, instance, loose));
    assert_eq!(found(&own, without_instance), (glass, none, loose));
    assert_eq!(found(&own, without_pane), (own.material, none, loose));
    assert_eq!(found(&own, BasreliefQuery { mask: 3, ..all }), (glass, none, loose));
    assert_eq!(found(&own, BasreliefQuery { mask: 8, ..all }), Default::default());

    ok(basrelief_scene_remove_polygon(Some(&mut own.scene), own.polygon));
    let mut built = made(|out| unsafe { basrelief_model_new(&shape(own.material), out) });
    ok(basrelief_scene_add_model(Some(&mut own.scene), Some(&mut built), Some(&mut model)));
    let without_model = BasreliefQuery { mask: 1, ignored_models: &model, ignored_model_count: 1, ..all };
    assert_eq!(found(&own, without_pane), (own.material, none, model));
    assert_eq!(found(&own, without_model), Default::default());
    ok(unsafe { basrelief_scene_set_instance_mask(Some(&mut own.scene), instance, null()) });
    assert_eq!(found(&own, without_model), (own.material, instance, loose));
}

#[test]
fn unusable_sweeps_are_refused() {
    let (own, all, mut contact) = (Wall::new(), defaults(basrelief_query_init), BasreliefContact::default());
    let sweep = |query: BasreliefQuery, shape: Option<&BasreliefCapsule>, motion: *const f64, out| unsafe {
        basrelief_scene_sweep(Some(&own.scene), &query, shape, motion, out, size_of::<BasreliefContact>())
    };
    let (out, player, ahead) = (&raw mut contact, Some(&PLAYER), AHEAD.as_ptr());
    refused(sweep(all, None, ahead, out), BASRELIEF_ERROR_ARGUMENT, "shape");
    refused(sweep(all, player, null(), out), BASRELIEF_ERROR_ARGUMENT, "motion");
    refused(sweep(all, player, ahead, null_mut()), BASRELIEF_ERROR_ARGUMENT, "contact");
    refused(sweep(all, player, [f64::NAN; 3].as_ptr(), out), BASRELIEF_ERROR_SETTING, "motion");
    refused(sweep(all, Some(&BasreliefCapsule::default()), ahead, out), BASRELIEF_ERROR_SETTING, "radius");
    for (query, status, subject) in [
        (BasreliefQuery { tolerance: -1.0, ..all }, BASRELIEF_ERROR_SETTING, "tolerance"),
        (BasreliefQuery { mask: 1 << 32, ..all }, BASRELIEF_ERROR_UNSUPPORTED, "mask"),
        (BasreliefQuery { ignored_model_count: 1, ..all }, BASRELIEF_ERROR_ARGUMENT, "ignored_models"),
    ] {
        refused(sweep(query, player, ahead, out), status, subject);
    }
}
