//! Instances, the deltas that tell of them, and snapshots.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::ptr::null;

use basrelief::geometry::{ConvexVolume, Plane};
use basrelief::glam::{DAffine3, DQuat, DVec3};
use basrelief::{Frame, InstanceId, Mesh, Piece, Prototype, PrototypeId, Tessellator, View};
use basrelief_c::*;

use crate::calls::{Wall, defaults, filled, made, ok, piece_at, quad, refused, shape, view, whole, written};
use crate::reference::{camera, triangles, unbuilt};

/// One that is near, one that is near and mirrored, and two that are far.
const PLACES: [([f64; 3], f64); 4] =
    [([0.0; 3], 1.0), ([7.0, 1.5, -1.0], -1.0), ([90.0, 0.0, -300.0], 1.0), ([150.0, 0.0, -300.0], 1.0)];

fn placed(instance: usize, turn: f64) -> DAffine3 {
    let (place, mirror) = PLACES[instance];
    DAffine3::from_scale_rotation_translation(DVec3::new(mirror, 1.0, 1.0), DQuat::from_rotation_z(turn), place.into())
}

fn props() -> (Wall, BasreliefPrototypeId, [BasreliefInstanceId; 4]) {
    let (mut own, mut id): (Wall, BasreliefPrototypeId) = (Wall::unbuilt(), Default::default());
    let mut prototype = made(|out| unsafe { basrelief_prototype_new(&shape(own.material), out) });
    ok(basrelief_scene_add_prototype(Some(&mut own.scene), Some(&mut prototype), Some(&mut id)));
    basrelief_prototype_free(Some(prototype));
    let mut instances: [BasreliefInstanceId; 4] = Default::default();
    for (index, out) in instances.iter_mut().enumerate() {
        let transform: [f64; 12] = placed(index, 0.0).to_cols_array();
        ok(unsafe { basrelief_scene_add_instance(Some(&mut own.scene), id, transform.as_ptr(), Some(out)) });
    }
    (own, id, instances)
}

fn sorted(ids: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut ids: Vec<u64> = ids.collect();
    ids.sort_unstable();
    ids
}

/// All that is known of a piece but its ids, which differ from scene to scene.
fn print(frame: &BasreliefFrame, index: usize, instances: &[BasreliefInstanceId]) -> String {
    let piece: BasreliefPiece = piece_at(frame, index);
    let meshes: [Mesh; 2] = [0, BASRELIEF_BUFFERS_UNPLACED].map(|flags| {
        written(piece.vertex_count, piece.triangle_count, |buffers| unsafe {
            basrelief_frame_expand_piece(Some(frame), index, &BasreliefBuffers { flags, ..buffers })
        })
    });
    let owner = (instances.iter().position(|&it| it == piece.owner.instance), piece.owner.polygon_index);
    let views: [bool; 4] =
        [piece.in_view, piece.was_in_view, piece.shadow_views, piece.previous_shadow_views].map(|bits| bits == 1);
    let (transforms, boxes) = (
        [piece.transform, piece.previous_transform],
        [[piece.low, piece.high], [piece.unplaced_low, piece.unplaced_high]],
    );
    let meshes = meshes.map(|mesh| (mesh.positions, mesh.normals, mesh.triangles));
    format!("{:?}", (owner, views, transforms, boxes, piece.is_patch == 1, meshes))
}

fn print_wanted(piece: Piece<'_>, instances: &[InstanceId]) -> String {
    let meshes = [piece, piece.unplaced()].map(|piece| {
        let mut mesh: Mesh = Mesh::new();
        piece.expand_into([0.0; 3], &mut mesh);
        (mesh.positions, mesh.normals, mesh.triangles)
    });
    let owner = (instances.iter().position(|&it| Some(it) == piece.instance()), piece.polygon().index().unwrap());
    let views: [bool; 4] =
        [piece.is_in_view(), piece.was_in_view(), piece.is_in_shadow_view(0), piece.was_in_shadow_view(0)];
    let transforms = [piece.transform(), piece.previous_transform()].map(|it| it.as_flattened().to_vec());
    let boxes = [piece.bounds(), piece.unplaced().bounds()].map(|it| [it.min().to_array(), it.max().to_array()]);
    format!("{:?}", (owner, views, transforms, boxes, piece.patch().is_some(), meshes))
}

#[test]
fn pieces_and_deltas_are_the_librarys_in_a_frame_and_in_its_snapshot() {
    let ((mut own, _, ids), (mut scene, material), mut tessellator) = (props(), unbuilt(), Tessellator::new());
    let prototype: PrototypeId =
        scene.add_prototype(Prototype::from_meshes([(&triangles(), material)]).unwrap()).unwrap();
    let handles: [InstanceId; 4] =
        std::array::from_fn(|index| scene.add_instance(prototype, placed(index, 0.0).to_cols_array_2d()).unwrap());
    let everything: [f64; 4] = [0.0, 1.0, 0.0, 100.0];
    let light = BasreliefShadowView { planes: everything.as_ptr(), plane_count: 1, towards_sun: [0.0; 3] };
    let volume = ConvexVolume::new([Plane::new(DVec3::Y, 100.0).unwrap()]);
    // Pieces that only moved, that did both, that only switched, and that did neither.
    let mut kinds: [usize; 4] = [0; 4];
    for step in 0..4 {
        for index in [0, 2] {
            let transform: DAffine3 = placed(index, 0.01 * f64::from(step));
            let numbers: [f64; 12] = transform.to_cols_array();
            ok(unsafe { basrelief_scene_move_instance(Some(&mut own.scene), ids[index], numbers.as_ptr()) });
            scene.move_instance(handles[index], transform.to_cols_array_2d()).unwrap();
        }
        let x: f64 = [0.5, 0.5, -1.0, 1.5][step as usize];
        let given =
            BasreliefView { forward: [x, 0.0, -1.0], shadow_views: &raw const light, shadow_view_count: 1, ..view() };
        let seen: View = View::look_at(camera().eye(), [0.5 + x, 1.0, 2.0], [320, 200]).shadow_view(volume.clone());
        let ((frame, info), wanted): (_, Frame<'_>) = (own.frame(&given), tessellator.frame(&scene, &seen).unwrap());
        let snapshot = made(|out| basrelief_frame_snapshot(Some(&frame), out));
        let (moved_end, switched_end) =
            (info.first_moved + info.moved_count, info.first_switched + info.switched_count);
        let lists: [(Range<usize>, Vec<Piece<'_>>); 4] = [
            (0..info.appeared_count, wanted.appeared().collect()),
            (info.first_moved..moved_end, wanted.moved().collect()),
            (info.first_switched..switched_end, wanted.switched().collect()),
            (0..info.piece_count, wanted.pieces().collect()),
        ];
        for (range, pieces) in lists {
            let wanted: HashSet<String> = pieces.iter().map(|&piece| print_wanted(piece, &handles)).collect();
            assert_eq!(range.len(), pieces.len());
            for frame in [&frame, &snapshot] {
                assert!(range.clone().map(|index| print(frame, index, &ids)).collect::<HashSet<String>>() == wanted);
            }
        }
        let keys: HashSet<u64> = (0..info.piece_count).map(|index| piece_at(&frame, index).mesh_key).collect();
        assert_eq!(keys.len(), wanted.pieces().map(|piece| piece.mesh_key()).collect::<HashSet<u64>>().len());
        assert!(keys.len() < info.piece_count);
        let ends: [usize; 5] = [info.first_moved, info.first_switched, moved_end, switched_end, info.piece_count];
        kinds = std::array::from_fn(|kind| kinds[kind] + ends[kind + 1] - ends[kind]);
    }
    assert!(!kinds.contains(&0), "{kinds:?}");
}

#[test]
fn a_hit_names_its_instance_until_that_is_hidden_or_removed() {
    let (mut own, prototype, [near, mirrored, far @ ..]) = props();
    let hits: [BasreliefHit; 3] = [own.hit(3.0, 0.2), own.hit(0.5, 1.5), own.hit(6.5, 3.0)];
    let owners = hits.map(|hit| (hit.owner.instance, hit.owner.polygon_index, hit.owner.model.value, hit.material));
    assert_eq!(owners, [(near, 0, 0, own.material), (near, 1, 0, own.material), (mirrored, 1, 0, own.material)]);
    let values = hits.iter().map(|hit| hit.polygon.value).chain([near.value, mirrored.value, prototype.value]);
    assert_eq!(values.collect::<HashSet<u64>>().len(), 6);
    let status: BasreliefStatus = basrelief_scene_remove_polygon(Some(&mut own.scene), hits[0].polygon);
    refused(status, BASRELIEF_ERROR_UNSUPPORTED, "move the instance");

    for (hidden, polygon) in [(1, BasreliefPolygonId::default()), (0, hits[0].polygon)] {
        ok(basrelief_scene_hide_instance(Some(&mut own.scene), near, hidden));
        assert_eq!(own.hit(3.0, 0.2).polygon, polygon);
    }
    let scene: &mut BasreliefScene = &mut own.scene;
    refused(basrelief_scene_remove_prototype(Some(scene), prototype), BASRELIEF_ERROR_SETTING, "4 instances");
    for (transform, status) in [(null(), BASRELIEF_ERROR_ARGUMENT), ([f64::NAN; 12].as_ptr(), BASRELIEF_ERROR_SETTING)]
    {
        refused(unsafe { basrelief_scene_move_instance(Some(scene), near, transform) }, status, "transform");
        refused(unsafe { basrelief_scene_add_instance(Some(scene), prototype, transform, None) }, status, "transform");
    }
    let confused = BasreliefInstanceId { value: prototype.value };
    refused(basrelief_scene_remove_instance(Some(scene), confused), BASRELIEF_ERROR_STALE_ID, "instance");
    for instance in [near, mirrored].into_iter().chain(far) {
        ok(basrelief_scene_remove_instance(Some(scene), instance));
        refused(basrelief_scene_hide_instance(Some(scene), instance, 1), BASRELIEF_ERROR_STALE_ID, "instance");
    }
    ok(basrelief_scene_remove_prototype(Some(scene), prototype));
    refused(basrelief_scene_remove_prototype(Some(scene), prototype), BASRELIEF_ERROR_STALE_ID, "prototype");
    assert_eq!(own.frame(&view()).1.piece_count, 0);
}

#[test]
fn a_snapshot_outlasts_edits_frames_and_its_sources_on_another_thread() {
    let (mut own, prototype, instances) = props();
    let (frame, info) = own.frame(&view());
    let read = move |frame: &BasreliefFrame| -> (Mesh, String) {
        (whole(frame), (0..info.piece_count).map(|index| format!("{:?}", piece_at(frame, index))).collect())
    };
    let (wanted, snapshot) = (read(&frame), made(|out| basrelief_frame_snapshot(Some(&frame), out)));
    basrelief_frame_free(Some(frame));

    ok(unsafe { basrelief_scene_write_heights(Some(&mut own.scene), own.material, 5, 5, 1, 1, &0.0) });
    instances.into_iter().for_each(|instance| ok(basrelief_scene_remove_instance(Some(&mut own.scene), instance)));
    ok(basrelief_scene_remove_prototype(Some(&mut own.scene), prototype));
    ok(basrelief_scene_remove_material(Some(&mut own.scene), own.material));
    let next = made(|out| basrelief_frame_snapshot(Some(&own.frame(&view()).0), out));
    drop(own);

    let render = move || {
        let count: usize = filled(|out, size| unsafe { basrelief_frame_info(Some(&next), out, size) }).removed_count;
        let mut removed: Vec<u64> = vec![0; count];
        ok(unsafe { basrelief_frame_removed(Some(&next), removed.as_mut_ptr(), count) });
        assert_eq!(sorted(removed.into_iter()), sorted((0..info.piece_count).map(|it| piece_at(&snapshot, it).id)));
        read(&snapshot)
    };
    assert!(std::thread::spawn(render).join().unwrap() == wanted && info.piece_count > 0);
}

#[test]
fn a_stream_under_edits_names_only_what_is_there_and_its_deltas_add_up() {
    let ((mut own, prototype, mut ids), mut held) = (props(), HashMap::<u64, (u32, [f64; 12])>::new());
    let settings =
        BasreliefTessellatorSettings { streaming_microseconds: 2000, ..defaults(basrelief_tessellator_settings_init) };
    own.tessellator = made(|out| unsafe { basrelief_tessellator_new(&settings, out) });
    let sun = BasreliefShadowView { planes: null(), plane_count: 0, towards_sun: [-1.0, 0.5, 0.3] };
    let mut loose: BasreliefPolygonId = BasreliefPolygonId::default();
    for step in 0..120_usize {
        let (scene, index): (&mut BasreliefScene, usize) = (&mut own.scene, step % 4);
        let transform: [f64; 12] = placed((step / 9 + index) % 4, 0.02 * step as f64).to_cols_array();
        match step % 7 {
            0 => {
                ok(basrelief_scene_remove_instance(Some(scene), ids[index]));
                ok(unsafe {
                    basrelief_scene_add_instance(Some(scene), prototype, transform.as_ptr(), Some(&mut ids[index]))
                });
            }
            1 => ok(basrelief_scene_hide_instance(Some(scene), ids[index], u32::from(step % 3 == 0))),
            2 => ok(unsafe { basrelief_scene_add_polygon(Some(scene), &quad(), own.material, Some(&mut loose)) }),
            6 => ok(basrelief_scene_remove_polygon(Some(scene), std::mem::take(&mut loose))),
            _ => ok(unsafe { basrelief_scene_move_instance(Some(scene), ids[index], transform.as_ptr()) }),
        }
        let (frame, info) = own.frame(&BasreliefView {
            forward: [(step as f64 * 0.2).sin(), 0.0, -1.0],
            shadow_views: &raw const sun,
            shadow_view_count: 1,
            max_new_triangles: 500,
            ..view()
        });
        let mut removed: Vec<u64> = vec![0; info.removed_count];
        ok(unsafe { basrelief_frame_removed(Some(&frame), removed.as_mut_ptr(), removed.len()) });
        assert!(removed.iter().all(|id| held.remove(id).is_some()));
        let state = |index: usize| {
            let piece: BasreliefPiece = piece_at(&frame, index);
            assert!(piece.polygon == loose || ids.contains(&piece.owner.instance));
            (piece.id, (piece.in_view | piece.shadow_views << 1, piece.transform))
        };
        held.extend((0..info.first_switched + info.switched_count).map(state));
        assert!(held.len() == info.piece_count && held == (0..info.piece_count).map(state).collect(), "step {step}");
    }
}
