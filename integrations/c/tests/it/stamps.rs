//! Stamps, against the same ones in Rust.

use std::ptr::null;

use basrelief::glam::DAffine3;
use basrelief::{Brush, HeightMap, Ray, Stamp};
use basrelief_c::*;

use crate::calls::{SIDE, Wall, defaults, filled, heights, made, ok, refused, shape};
use crate::reference::wall;

fn hit_at(own: &Wall, origin: [f64; 3]) -> BasreliefHit {
    let ray = BasreliefRay { origin, ..defaults(basrelief_ray_init) };
    filled(|out, size| unsafe { basrelief_scene_cast_ray(Some(&own.scene), &ray, out, size) })
}

fn add(own: &mut Wall, stamp: BasreliefStamp) -> (BasreliefStatus, BasreliefStampId) {
    let mut id = BasreliefStampId::default();
    (unsafe { basrelief_scene_add_stamp(Some(&mut own.scene), &stamp, Some(&mut id)) }, id)
}

fn hole(brush: &BasreliefBrush, hit: BasreliefHit) -> BasreliefStamp {
    let (point, facing, instance) = (hit.position, hit.plain_normal, hit.owner.instance);
    BasreliefStamp { brush, radius: 0.3, depth: 0.1, point, facing, instance, ..defaults(basrelief_stamp_init) }
}

#[test]
fn stamps_are_the_librarys() {
    let (mut own, mut scene) = (Wall::new(), wall());
    let brush = made(|out| basrelief_brush_new(Some(&own.map), out));
    let theirs = Brush::new(HeightMap::from_f32(SIDE, SIDE, heights()).unwrap()).unwrap();
    let (origin, beside) = ([2.0, 1.0, 3.0], [2.1, 1.07, 3.0]);
    let (hit, bare, mut ids) = (hit_at(&own, origin), hit_at(&own, beside).distance, Vec::new());
    let modes = [Stamp::cut, Stamp::add, Stamp::flatten];
    for (mode, wanted) in [BASRELIEF_STAMP_CUT, BASRELIEF_STAMP_ADD, BASRELIEF_STAMP_FLATTEN].into_iter().zip(modes) {
        let (up, turn_degrees, facing) = ([1.0, 1.0, 0.0], 40.0 * mode as f64, [0.4, 0.0, 1.0]);
        let (status, id) =
            add(&mut own, BasreliefStamp { mode, up, turn_degrees, facing, reach: 0.06, ..hole(&brush, hit) });
        ok(status);
        ids.push(id);
        let stamp = wanted(&theirs, 0.3, 0.1).at(hit.position, facing).up(up).turn_degrees(turn_degrees);
        scene.add_stamp(stamp.reach(0.06)).unwrap();
        let distance: f64 = scene.cast_ray(&Ray::new(beside, [0.0, 0.0, -1.0]).unwrap()).unwrap().distance();
        assert!(hit_at(&own, beside).distance == distance && distance != bare);
    }
    basrelief_brush_free(Some(brush));
    ids.iter().for_each(|&id| ok(basrelief_scene_remove_stamp(Some(&mut own.scene), id)));
    assert_eq!((hit_at(&own, beside).distance, hit.plain_normal), (bare, [0.0, 0.0, 1.0]));
    refused(basrelief_scene_remove_stamp(Some(&mut own.scene), ids[0]), BASRELIEF_ERROR_STALE_ID, "stamp");
}

#[test]
fn a_stamp_that_cannot_be_used_is_refused() {
    let mut own = Wall::new();
    let brush = made(|out| basrelief_brush_new(Some(&own.map), out));
    let fine: BasreliefStamp = hole(&brush, hit_at(&own, [2.0, 1.0, 3.0]));
    let instance = BasreliefInstanceId { value: u64::MAX };
    for (stamp, status, subject) in [
        (BasreliefStamp { brush: null(), ..fine }, BASRELIEF_ERROR_ARGUMENT, "stamp brush"),
        (BasreliefStamp { mode: 3, ..fine }, BASRELIEF_ERROR_UNSUPPORTED, "stamp mode"),
        (BasreliefStamp { flags: BASRELIEF_STAMP_WITHIN_INSTANCE, ..fine }, BASRELIEF_ERROR_ARGUMENT, "WITHIN"),
        (BasreliefStamp { radius: -1.0, ..fine }, BASRELIEF_ERROR_SETTING, "stamp radius"),
        (BasreliefStamp { instance, ..fine }, BASRELIEF_ERROR_STALE_ID, "instance"),
    ] {
        refused(add(&mut own, stamp).0, status, subject);
    }
}

#[test]
fn a_stamp_follows_its_instance_and_goes_with_it() {
    let (mut own, mut prototype, mut instance) = (Wall::new(), Default::default(), Default::default());
    let brush = made(|out| basrelief_brush_new(Some(&own.map), out));
    let shifted = |x: f64| DAffine3::from_translation([x, 0.0, 0.0].into()).to_cols_array();
    unsafe {
        let mut built = made(|out| basrelief_prototype_new(&shape(own.material), out));
        ok(basrelief_scene_add_prototype(Some(&mut own.scene), Some(&mut built), Some(&mut prototype)));
        ok(basrelief_scene_add_instance(Some(&mut own.scene), prototype, shifted(10.0).as_ptr(), Some(&mut instance)));
    }
    let hit: BasreliefHit = hit_at(&own, [12.0, 1.0, 3.0]);
    let (_, first) = add(&mut own, hole(&brush, hit));
    let sunk: f64 = hit_at(&own, [12.0, 1.0, 3.0]).distance - hit.distance;
    let (point, flags) = ([2.0, 1.0, 0.0], BASRELIEF_STAMP_WITHIN_INSTANCE);
    ok(add(&mut own, BasreliefStamp { point, flags, ..hole(&brush, hit) }).0);
    ok(unsafe { basrelief_scene_move_instance(Some(&mut own.scene), instance, shifted(20.0).as_ptr()) });
    assert!(sunk > 0.01 && (hit_at(&own, [22.0, 1.0, 3.0]).distance - hit.distance - 2.0 * sunk).abs() < 1e-4);
    ok(basrelief_scene_remove_instance(Some(&mut own.scene), instance));
    refused(basrelief_scene_remove_stamp(Some(&mut own.scene), first), BASRELIEF_ERROR_STALE_ID, "stamp");
}
