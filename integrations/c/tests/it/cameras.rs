//! Matrices, two eyes, all directions, and what an engine knows to be hidden.

use std::ptr::{null, null_mut};

use basrelief::geometry::{ClipSpace, ConvexVolume, Plane};
use basrelief::glam::dcamera::rh::proj::directx;
use basrelief::glam::{DMat4, DVec3};
use basrelief::{Mesh, View};
use basrelief_c::*;

use crate::calls::{Wall, refused, view};
use crate::reference::{camera, expanded, wall};

const SIZE: [u32; 2] = [320, 200];

fn matrices(world_to_view: &DMat4, projection: &DMat4) -> BasreliefView {
    let [view_matrix, projection_matrix] = [world_to_view, projection].map(|matrix| matrix.as_ref().as_ptr());
    BasreliefView { view_matrix, projection_matrix, ..view() }
}

#[test]
fn matrices_arrive_with_their_clip_space_and_hand() {
    // At a slant, so that the near plane cuts the wall.
    let placed: DMat4 = DMat4::from_rotation_y(1.0) * DMat4::from_translation(-DVec3::new(-0.5, 1.0, 1.0));
    let lens: DMat4 = directx::perspective(1.0, 1.6, 3.5, 50.0);
    let (turned, flat) =
        (DMat4::from_scale([1.0, 1.0, -1.0].into()) * placed, DMat4::from_scale([1.0, 1.6, 0.1].into()));
    let (given, with) = (matrices(&placed, &lens), |space| View::from_matrices(placed, lens, space, SIZE));
    let pairs: [(BasreliefView, View); 5] = [
        (given, with(ClipSpace::ZeroToOne)),
        (BasreliefView { clip_space: BASRELIEF_CLIP_MINUS_ONE_TO_ONE, ..given }, with(ClipSpace::MinusOneToOne)),
        (
            BasreliefView { near_distance: 0.1, far_distance: 2.0, ..given },
            with(ClipSpace::ZeroToOne).depth_range(0.1, 2.0),
        ),
        (
            BasreliefView { left_handed: 1, ..matrices(&turned, &flat) },
            View::from_left_handed_matrices(turned, flat, ClipSpace::ZeroToOne, SIZE),
        ),
        // The grid hides the top half of the picture, so it tells which way y goes.
        (
            BasreliefView {
                clip_space: BASRELIEF_CLIP_ZERO_TO_ONE_Y_DOWN,
                occluder_depths: [0.1, 0.1, 0.1, f32::INFINITY].as_ptr(),
                occluder_size: [1, 4],
                ..given
            },
            with(ClipSpace::ZeroToOneYDown).occluder_depths([1, 4], [0.1, 0.1, 0.1, f32::INFINITY]),
        ),
    ];
    let mut seen: Vec<Mesh> = Vec::new();
    for (given, wanted) in pairs {
        let mesh: Mesh = Wall::new().expanded(&given);
        assert!(mesh == expanded(&wall(), &wanted) && !seen.contains(&mesh), "{wanted:?}");
        seen.push(mesh);
    }
}

#[test]
fn a_second_eye_and_all_directions_arrive() {
    let (left, narrow) = (BasreliefView { fov_degrees: 10.0, ..view() }, camera().fov_degrees(10.0));
    let mut right = BasreliefView { eye: [2.5, 1.0, 3.0], ..left };
    // Eyes that name each other are not followed round.
    right.stereo = &raw const right;
    let both: Mesh = Wall::new().expanded(&BasreliefView { stereo: &raw const right, ..left });
    let other: View = View::look_at([2.5, 1.0, 3.0], [3.0, 1.0, 2.0], SIZE).fov_degrees(10.0);
    assert!(both == expanded(&wall(), &narrow.clone().stereo(&other)) && both != expanded(&wall(), &narrow));

    let away = BasreliefView { forward: [0.0, 0.0, 1.0], flags: BASRELIEF_VIEW_ALL_AROUND, ..view() };
    assert!(Wall::new().expanded(&away) == expanded(&wall(), &camera().all_around(true)));
}

#[test]
fn what_the_engine_hides_is_left_out() {
    let (mut own, other): (Wall, Wall) = (Wall::new(), Wall::new());
    let (all, plane): (Mesh, [f64; 4]) = (own.expanded(&view()), [-1.0, 0.0, 0.0, 1.0]);
    let volume = BasreliefVolume { planes: plane.as_ptr(), plane_count: 1 };
    let portal = BasreliefView { visible_volumes: &raw const volume, visible_volume_count: 1, ..view() };
    let wanted: View = camera().visible_volumes([ConvexVolume::new([Plane::new([-1.0, 0.0, 0.0], 1.0).unwrap()])]);
    let part: Mesh = Wall::new().expanded(&portal);
    assert!(part == expanded(&wall(), &wanted) && part.triangles.len() < all.triangles.len());

    let ids: [BasreliefPolygonId; 2] = [other.polygon, own.polygon];
    let hiding = |hidden_polygon_count| BasreliefView { hidden_polygons: ids.as_ptr(), hidden_polygon_count, ..view() };
    assert_eq!([1, 2].map(|count| own.frame(&hiding(count)).1.triangle_count), [all.triangles.len(), 0]);
}

#[test]
fn a_bad_camera_is_refused() {
    let (mut own, one, none): (Wall, DMat4, DMat4) = (Wall::new(), DMat4::IDENTITY, DMat4::ZERO);
    let (good, blank) = (matrices(&one, &one), BasreliefView { struct_size: 0, ..view() });
    let grid = |occluder_size| BasreliefView { occluder_depths: &1.0, occluder_size, ..view() };
    for (view, status, subject) in [
        (BasreliefView { view_matrix: null(), ..good }, BASRELIEF_ERROR_ARGUMENT, "view_matrix"),
        (BasreliefView { projection_matrix: null(), ..good }, BASRELIEF_ERROR_ARGUMENT, "projection_matrix"),
        (BasreliefView { clip_space: 3, ..good }, BASRELIEF_ERROR_UNSUPPORTED, "clip_space"),
        (matrices(&one, &none), BASRELIEF_ERROR_VIEW, "projection matrix"),
        (BasreliefView { stereo: &raw const blank, ..view() }, BASRELIEF_ERROR_ARGUMENT, "init function"),
        (BasreliefView { struct_size: size_of::<BasreliefView>() - 1, ..view() }, BASRELIEF_ERROR_ARGUMENT, "size"),
        (grid([u32::MAX; 2]), BASRELIEF_ERROR_LIMIT, "occluder_size"),
        (grid([0; 2]), BASRELIEF_ERROR_VIEW, "occluder depths"),
        (BasreliefView { occluder_size: [2; 2], ..view() }, BASRELIEF_ERROR_ARGUMENT, "occluder_depths"),
        (BasreliefView { visible_volume_count: 1, ..view() }, BASRELIEF_ERROR_ARGUMENT, "visible_volumes"),
        (BasreliefView { hidden_polygon_count: 1, ..view() }, BASRELIEF_ERROR_ARGUMENT, "hidden_polygons"),
    ] {
        let (tessellator, scene) = (Some(&mut *own.tessellator), Some(&*own.scene));
        refused(unsafe { basrelief_frame_new(tessellator, scene, &view, Some(&mut null_mut())) }, status, subject);
    }
}
