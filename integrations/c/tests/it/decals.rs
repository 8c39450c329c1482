//! Decals, against the same ones in Rust.

use std::collections::HashMap;
use std::ptr::{null, null_mut};

use basrelief::glam::{DAffine3, DVec3};
use basrelief::{Decal, Decals, Mesh, Prototype, Tessellator};
use basrelief_c::*;

use crate::calls::{Wall, defaults, filled, made, ok, refused, shape, view, written};
use crate::reference::{camera, triangles, unbuilt, wall};

fn scorch() -> BasreliefDecal {
    BasreliefDecal {
        point: [2.0, 1.0, 0.0],
        size: [1.0, 0.6, 0.5],
        turn_degrees: 20.0,
        ..defaults(basrelief_decal_init)
    }
}

fn wanted_scorch() -> Decal {
    Decal::new([2.0, 1.0, 0.0], DVec3::Z, [1.0, 0.6, 0.5]).turn_degrees(20.0)
}

fn added(decals: &mut BasreliefDecals, scene: Option<&BasreliefScene>, decal: BasreliefDecal) -> BasreliefDecalId {
    let mut id: BasreliefDecalId = Default::default();
    ok(unsafe { basrelief_decals_add(Some(decals), scene, &decal, Some(&mut id)) });
    id
}

/// An engine that knows the decals by their deltas: each piece's vertices in its own space, and its transform.
#[derive(Default)]
struct Engine(HashMap<u64, (String, [f64; 12])>);

fn print(mesh: &Mesh, coordinates: Vec<[f32; 3]>, projection: &[f64]) -> String {
    format!("{:?}", (&mesh.positions, &mesh.normals, &mesh.triangles, coordinates, projection))
}

impl Engine {
    fn follow(&mut self, decals: &mut BasreliefDecals, frame: &BasreliefFrame) -> BasreliefDecalsInfo {
        ok(basrelief_decals_update(Some(decals), Some(frame)));
        let (decals, frame) = (Some(&*decals), Some(frame));
        let info: BasreliefDecalsInfo = filled(|out, size| unsafe { basrelief_decals_info(decals, frame, out, size) });
        let mut removed: Vec<u64> = vec![0; info.removed_count];
        ok(unsafe { basrelief_decals_removed(decals, frame, removed.as_mut_ptr(), removed.len()) });
        assert!(removed.iter().all(|id| self.0.remove(id).is_some()));
        for index in 0..info.piece_count {
            let piece = filled(|out, size| unsafe { basrelief_decals_piece(decals, frame, index, out, size) });
            let mesh: Mesh = written(piece.vertex_count, piece.triangle_count, |buffers| unsafe {
                let buffers = BasreliefBuffers { flags: BASRELIEF_BUFFERS_UNPLACED, ..buffers };
                basrelief_decals_expand_piece(decals, frame, index, &buffers)
            });
            let mut vertices: Vec<[f32; 4]> = vec![[7.0; 4]; piece.vertex_count];
            let first: *mut f32 = vertices.as_mut_ptr().cast::<f32>().wrapping_add(1);
            ok(unsafe { basrelief_decals_coordinates(decals, frame, index, first, 16, vertices.len()) });
            assert!(vertices.iter().all(|vertex| vertex[0] == 7.0));
            let own: String = print(&mesh, vertices.iter().map(|&[_, u, v, w]| [u, v, w]).collect(), &piece.projection);
            match self.0.insert(piece.id, (own.clone(), piece.transform)) {
                None => assert!(index < info.appeared_count),
                Some((before, transform)) => {
                    assert!(index >= info.appeared_count && before == own);
                    assert_eq!(transform != piece.transform, index < info.appeared_count + info.moved_count);
                }
            }
        }
        assert_eq!(self.0.len(), info.piece_count);
        info
    }

    #[track_caller]
    fn assert_has(&self, scene: &basrelief::Scene, decal: Decal) {
        let (mut tessellator, mut decals, mut mesh) = (Tessellator::new(), Decals::new(), Mesh::new());
        decals.add(decal).unwrap();
        let frame = tessellator.frame(scene, &camera()).unwrap();
        let pieces = decals.update(&frame).unwrap().pieces().map(|piece| {
            piece.unplaced().expand_into([0.0; 3], &mut mesh);
            print(&mesh, piece.coordinates().collect(), piece.projection().as_flattened())
        });
        let mut all: [Vec<String>; 2] = [pieces.collect(), self.0.values().map(|it| it.0.clone()).collect()];
        all.iter_mut().for_each(|it| it.sort());
        assert!(!all[0].is_empty() && all[0] == all[1]);
    }
}

#[test]
fn a_decal_is_added_moved_and_removed_as_in_rust() {
    let (mut own, mut decals, mut engine) = (Wall::new(), made(|out| basrelief_decals_new(out)), Engine::default());
    let id: BasreliefDecalId = added(&mut decals, None, scorch());
    engine.follow(&mut decals, &own.frame(&view()).0);
    engine.assert_has(&wall(), wanted_scorch());
    let snapshot = made(|out| basrelief_frame_snapshot(Some(&own.frame(&view()).0), out));
    assert_eq!(engine.follow(&mut decals, &snapshot).appeared_count, 0);

    let other = BasreliefDecal { up: [1.0, 1.0, 0.0], flags: BASRELIEF_DECAL_OFF_INSTANCES, ..scorch() };
    ok(unsafe { basrelief_decals_set(Some(&mut decals), None, id, &other) });
    engine.follow(&mut decals, &snapshot);
    engine.assert_has(&wall(), wanted_scorch().up([1.0, 1.0, 0.0]));

    ok(basrelief_decals_remove(Some(&mut decals), id));
    assert_eq!(engine.follow(&mut decals, &snapshot).piece_count, 0);
    basrelief_decals_free(Some(decals));
}

#[test]
fn a_decal_follows_its_instance() {
    let (mut own, mut decals, mut engine) = (Wall::unbuilt(), made(|out| basrelief_decals_new(out)), Engine::default());
    let (mut prototype, mut instance): (BasreliefPrototypeId, BasreliefInstanceId) = Default::default();
    let mut prepared = made(|out| unsafe { basrelief_prototype_new(&shape(own.material), out) });
    ok(basrelief_scene_add_prototype(Some(&mut own.scene), Some(&mut prepared), Some(&mut prototype)));
    let [then, now] = [0.3, 0.301].map(|x| DAffine3::from_translation(DVec3::X * x));
    let instance_transform: [f64; 12] = then.to_cols_array();
    let scene = Some(&mut *own.scene);
    ok(unsafe { basrelief_scene_add_instance(scene, prototype, instance_transform.as_ptr(), Some(&mut instance)) });
    added(&mut decals, Some(&own.scene), BasreliefDecal { instance, instance_transform, ..scorch() });
    engine.follow(&mut decals, &own.frame(&view()).0);
    ok(unsafe { basrelief_scene_move_instance(Some(&mut own.scene), instance, now.to_cols_array().as_ptr()) });
    assert!(engine.follow(&mut decals, &own.frame(&view()).0).moved_count > 0);

    let (mut scene, material) = unbuilt();
    let prototype = scene.add_prototype(Prototype::from_meshes([(&triangles(), material)]).unwrap()).unwrap();
    let instance = scene.add_instance(prototype, now.to_cols_array_2d()).unwrap();
    engine.assert_has(&scene, wanted_scorch().following(instance, then.to_cols_array_2d()));
}

#[test]
fn misuse_is_refused() {
    let (mut own, mut decals) = (Wall::new(), made(|out| basrelief_decals_new(out)));
    let (instance, mut id) = (BasreliefInstanceId { value: u64::MAX }, BasreliefDecalId::default());
    for (scene, decal, status, subject) in [
        (None, BasreliefDecal { size: [0.0; 3], ..scorch() }, BASRELIEF_ERROR_SETTING, "size"),
        (None, BasreliefDecal { facing_limit_degrees: -1.0, ..scorch() }, BASRELIEF_ERROR_SETTING, "facing limit"),
        (None, BasreliefDecal { flags: 2, ..scorch() }, BASRELIEF_ERROR_UNSUPPORTED, "decal flags"),
        (None, BasreliefDecal { instance, ..scorch() }, BASRELIEF_ERROR_ARGUMENT, "scene"),
        (None, BasreliefDecal { instance, flags: 1, ..scorch() }, BASRELIEF_ERROR_ARGUMENT, "OFF_INSTANCES"),
        (Some(&*own.scene), BasreliefDecal { instance, ..scorch() }, BASRELIEF_ERROR_STALE_ID, "instance id"),
    ] {
        refused(unsafe { basrelief_decals_add(Some(&mut decals), scene, &decal, Some(&mut id)) }, status, subject);
    }
    refused(basrelief_decals_remove(Some(&mut decals), id), BASRELIEF_ERROR_STALE_ID, "decal id");
    refused(basrelief_decals_update(Some(&mut decals), None), BASRELIEF_ERROR_ARGUMENT, "frame");

    added(&mut decals, None, scorch());
    let (frame, mut floats) = (own.frame(&view()).0, [0.0_f32; 3]);
    let status = unsafe { basrelief_decals_expand_piece(Some(&decals), Some(&frame), 0, null()) };
    refused(status, BASRELIEF_ERROR_STALE_ID, "frame");
    ok(basrelief_decals_update(Some(&mut decals), Some(&frame)));
    for (index, out, stride, capacity, status, subject) in [
        (9999, floats.as_mut_ptr(), 0, 1, BASRELIEF_ERROR_ARGUMENT, "index"),
        (0, floats.as_mut_ptr(), 0, 1, BASRELIEF_ERROR_CAPACITY, "capacity"),
        (0, floats.as_mut_ptr(), 8, 9999, BASRELIEF_ERROR_ARGUMENT, "stride"),
        (0, floats.as_mut_ptr(), usize::MAX, 9999, BASRELIEF_ERROR_ARGUMENT, "coordinates"),
        (0, null_mut(), 0, 9999, BASRELIEF_ERROR_ARGUMENT, "coordinates"),
    ] {
        let found = unsafe { basrelief_decals_coordinates(Some(&decals), Some(&frame), index, out, stride, capacity) };
        refused(found, status, subject);
    }
}
