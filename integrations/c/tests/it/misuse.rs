//! Mistakes are refused with a status and a message, and leave everything usable.

use std::ptr::{dangling_mut, null, null_mut};

use basrelief_c::*;

use crate::calls::{SIDE, Wall, defaults, filled, made, message, ok, quad, refused, view, written};

#[test]
fn null_is_refused_or_ignored() {
    let mut own: Wall = Wall::new();
    unsafe {
        refused(basrelief_scene_new(None), BASRELIEF_ERROR_ARGUMENT, "out");
        refused(basrelief_view_init(null_mut(), size_of::<BasreliefView>()), BASRELIEF_ERROR_ARGUMENT, "view");
        refused(basrelief_height_map_from_u8(2, 2, null(), Some(&mut null_mut())), BASRELIEF_ERROR_ARGUMENT, "values");
        refused(basrelief_scene_add_polygon(None, &quad(), own.material, None), BASRELIEF_ERROR_ARGUMENT, "scene");
        refused(
            basrelief_scene_add_polygon(Some(&mut own.scene), null(), own.material, None),
            BASRELIEF_ERROR_ARGUMENT,
            "polygon",
        );
        refused(
            basrelief_scene_move_polygon(Some(&mut own.scene), own.polygon, null()),
            BASRELIEF_ERROR_ARGUMENT,
            "transform",
        );
        refused(
            basrelief_frame_new(None, Some(&own.scene), &view(), Some(&mut null_mut())),
            BASRELIEF_ERROR_ARGUMENT,
            "tessellator",
        );
        refused(basrelief_frame_expand(None, null()), BASRELIEF_ERROR_ARGUMENT, "frame");
        refused(basrelief_mesh_from_map(None, null(), Some(&mut null_mut())), BASRELIEF_ERROR_ARGUMENT, "map");
    }
    basrelief_height_map_free(None);
    basrelief_scene_free(None);
    basrelief_tessellator_free(None);
    basrelief_frame_free(None);
    basrelief_mesh_free(None);
}

#[test]
fn a_bad_view_gives_no_frame_and_frees_the_tessellator() {
    let mut own: Wall = Wall::new();
    let planes: [[f64; 4]; 64] = [[0.0, 1.0, 0.0, 0.0]; 64];
    for (view, status, subject) in [
        (BasreliefView { struct_size: 0, ..view() }, BASRELIEF_ERROR_ARGUMENT, "init function"),
        (BasreliefView { struct_size: usize::MAX, ..view() }, BASRELIEF_ERROR_ARGUMENT, "init function"),
        (BasreliefView { forward: [0.0; 3], ..view() }, BASRELIEF_ERROR_VIEW, "camera"),
        (BasreliefView { width: 0, ..view() }, BASRELIEF_ERROR_VIEW, "empty"),
        (BasreliefView { pixel_error: f64::NAN, ..view() }, BASRELIEF_ERROR_SETTING, "pixel error"),
        (BasreliefView { flags: 1 << 40, ..view() }, BASRELIEF_ERROR_UNSUPPORTED, "view flags"),
        (BasreliefView { clip_plane_count: 1, ..view() }, BASRELIEF_ERROR_ARGUMENT, "clip_planes"),
        (
            BasreliefView { clip_planes: planes.as_ptr().cast(), clip_plane_count: 64, ..view() },
            BASRELIEF_ERROR_LIMIT,
            "clip planes",
        ),
    ] {
        let mut frame: *mut BasreliefFrame = dangling_mut();
        refused(
            unsafe { basrelief_frame_new(Some(&mut own.tessellator), Some(&own.scene), &view, Some(&mut frame)) },
            status,
            subject,
        );
        assert!(frame.is_null());
    }
    assert!(own.frame(&view()).1.triangle_count > 2);
}

#[test]
fn a_bad_edit_changes_nothing() {
    let (mut own, other): (Wall, Wall) = (Wall::new(), Wall::new());
    let before = own.expanded(&view());
    let (scene, plain) = (&mut *own.scene, defaults(basrelief_material_init));
    let (bare, wrong_wrap) = (BasreliefPolygon { uvs: null(), ..quad() }, BasreliefMaterial { wrap: [0, 9], ..plain });
    unsafe {
        refused(
            basrelief_scene_add_polygon(Some(scene), &bare, own.material, None),
            BASRELIEF_ERROR_POLYGON,
            "texture coordinates",
        );
        refused(
            basrelief_scene_add_polygon(Some(scene), &quad(), other.material, None),
            BASRELIEF_ERROR_STALE_ID,
            "material",
        );
        refused(
            basrelief_scene_set_material(Some(scene), own.material, &wrong_wrap),
            BASRELIEF_ERROR_UNSUPPORTED,
            "wrap",
        );
        refused(
            basrelief_scene_write_heights(Some(scene), own.material, SIDE, 0, 1, 1, &0.0),
            BASRELIEF_ERROR_MAP,
            "height edit",
        );
        refused(
            basrelief_scene_write_heights(Some(scene), own.material, 0, 0, u32::MAX, u32::MAX, &0.0),
            BASRELIEF_ERROR_LIMIT,
            "height map",
        );
    }
    refused(basrelief_scene_remove_material(Some(scene), own.material), BASRELIEF_ERROR_SETTING, "material");
    refused(
        basrelief_scene_remove_polygon(Some(scene), BasreliefPolygonId::default()),
        BASRELIEF_ERROR_STALE_ID,
        "polygon",
    );
    assert!(own.expanded(&view()) == before);

    let tolerant = BasreliefPolygon { flags: BASRELIEF_POLYGON_TOLERANT, ..bare };
    ok(unsafe { basrelief_scene_add_polygon(Some(&mut own.scene), &tolerant, own.material, None) });
    ok(basrelief_scene_remove_polygon(Some(&mut own.scene), own.polygon));
    refused(basrelief_scene_remove_polygon(Some(&mut own.scene), own.polygon), BASRELIEF_ERROR_STALE_ID, "polygon");
}

#[test]
fn a_frame_holds_its_sources_and_outlives_their_handles() {
    let mut own: Wall = Wall::new();
    let wanted = own.expanded(&view());
    let (frame, info) = own.frame(&view());
    refused(basrelief_scene_remove_polygon(Some(&mut own.scene), own.polygon), BASRELIEF_ERROR_BUSY, "scene");
    refused(basrelief_tessellator_close_channel(Some(&mut own.tessellator), 0), BASRELIEF_ERROR_BUSY, "tessellator");
    basrelief_height_map_free(Some(own.map));
    basrelief_scene_free(Some(own.scene));
    basrelief_tessellator_free(Some(own.tessellator));
    let expand = || {
        written(info.vertex_count, info.triangle_count, |buffers| unsafe {
            basrelief_frame_expand(Some(&frame), &buffers)
        })
    };
    std::thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| assert!(expand() == wanted));
        }
    });
}

#[test]
fn bad_buffers_are_left_unwritten() {
    let mut own: Wall = Wall::new();
    let (frame, info) = own.frame(&view());
    let mesh = made(|out| unsafe { basrelief_mesh_from_map(Some(&own.map), null(), out) });
    let meshed = filled(|out, size| unsafe { basrelief_mesh_info(Some(&mesh), out, size) });
    let left =
        written(info.vertex_count.max(meshed.vertex_count), info.triangle_count.max(meshed.triangle_count), |good| {
            for (buffers, status, subject) in [
                (
                    BasreliefBuffers { vertex_capacity: info.vertex_count - 1, ..good },
                    BASRELIEF_ERROR_CAPACITY,
                    "vertex_capacity",
                ),
                (BasreliefBuffers { triangle_capacity: 1, ..good }, BASRELIEF_ERROR_CAPACITY, "triangle_capacity"),
                (BasreliefBuffers { indices: null_mut(), ..good }, BASRELIEF_ERROR_ARGUMENT, "indices"),
                (
                    BasreliefBuffers { normals: good.positions.wrapping_add(3), ..good },
                    BASRELIEF_ERROR_ARGUMENT,
                    "overlaps",
                ),
                (
                    BasreliefBuffers { uvs: good.uvs.wrapping_byte_add(1), ..good },
                    BASRELIEF_ERROR_ARGUMENT,
                    "misaligned",
                ),
                (BasreliefBuffers { first_index: u64::MAX, ..good }, BASRELIEF_ERROR_SETTING, "first_index"),
                (BasreliefBuffers { origin: [f64::NAN; 3], ..good }, BASRELIEF_ERROR_SETTING, "origin"),
            ] {
                refused(unsafe { basrelief_frame_expand(Some(&frame), &buffers) }, status, subject);
            }
            refused(
                unsafe { basrelief_frame_expand_piece(Some(&frame), info.piece_count, &good) },
                BASRELIEF_ERROR_ARGUMENT,
                "index",
            );
            refused(unsafe { basrelief_mesh_copy_part(Some(&mesh), 0, &good) }, BASRELIEF_ERROR_ARGUMENT, "normals");
            BASRELIEF_OK
        });
    assert!(left.positions.iter().all(|&position| position == [7.0; 3]));
}

#[test]
fn each_thread_has_its_own_message() {
    refused(basrelief_scene_new(None), BASRELIEF_ERROR_ARGUMENT, "out");
    assert_eq!(std::thread::spawn(message).join().unwrap(), "");
    assert!(message().starts_with("out"));
}
