//! Each call gives what the Rust library gives.

use std::collections::HashMap;
use std::ptr::{null, null_mut};

use basrelief::geometry::{ConvexVolume, Plane};
use basrelief::{Baker, Effort, HeightMap, Material, Mesh, Mesher, Polygon, Scene, Tessellator, View, Wrap};
use basrelief_c::*;

use crate::calls::{SIDE, Wall, defaults, filled, heights, made, ok, quad, view, written};
use crate::reference::{camera, expanded, map, polygon, scene, wall};

#[test]
fn every_setting_of_a_view_arrives() {
    let (clip, mirror): ([f64; 4], [f64; 4]) = ([-1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.25]);
    let plane = |[a, b, c, d]: [f64; 4]| Plane::new([a, b, c], d).unwrap();
    let (backwards, behind) = ([-0.5, 0.0, -1.0], View::look_at([0.5, 1.0, 3.0], [0.0, 1.0, 2.0], [320, 200]));
    let pairs: [(BasreliefView, View); 9] = [
        (view(), camera()),
        (
            BasreliefView { fov_degrees: 20.0, up: [1.0, 1.0, 0.0], ..view() },
            camera().fov_degrees(20.0).up([1.0, 1.0, 0.0]),
        ),
        (
            BasreliefView { orthographic_height: 1.0, pixel_error: 3.0, ..view() },
            camera().orthographic(1.0).pixel_error(3.0),
        ),
        (BasreliefView { near_distance: 2.9, far_distance: 3.0, ..view() }, camera().depth_range(2.9, 3.0)),
        (BasreliefView { max_triangles: 100, ..view() }, camera().max_triangles(100)),
        (BasreliefView { flags: BASRELIEF_VIEW_NO_DETAIL, ..view() }, camera().detail(false)),
        (BasreliefView { flags: BASRELIEF_VIEW_NO_CULLING, far_distance: 0.5, ..view() }, camera().culling(false)),
        (BasreliefView { clip_planes: clip.as_ptr(), clip_plane_count: 1, ..view() }, camera().clip_plane(plane(clip))),
        (BasreliefView { mirror: mirror.as_ptr(), forward: backwards, ..view() }, behind.reflected(plane(mirror))),
    ];
    for (given, wanted) in pairs {
        assert!(Wall::new().expanded(&given) == expanded(&wall(), &wanted), "{wanted:?}");
    }
}

#[test]
fn the_switches_and_the_shadow_distance_arrive() {
    let sun = BasreliefShadowView { planes: null(), plane_count: 0, towards_sun: [-1.0, 0.0, 0.1] };
    let lit = BasreliefView { shadow_views: &raw const sun, shadow_view_count: 1, ..view() };
    let small = BasreliefView { width: 16, height: 10, pixel_error: 0.05, ..view() };
    let count = |view: BasreliefView| Wall::new().frame(&view).1.triangle_count;
    assert!(count(BasreliefView { shadow_distance: 0.1, ..lit }) < count(lit));
    assert!(count(BasreliefView { flags: BASRELIEF_VIEW_PREFILTER, ..small }) < count(small));
    let flags: u64 = BASRELIEF_VIEW_OCCLUSION | BASRELIEF_VIEW_TWO_SIDED_SHADOWS;
    assert_eq!(count(BasreliefView { flags, ..lit }), count(lit));
}

#[test]
fn shadow_views_are_told_apart() {
    let right_half: [f64; 4] = [1.0, 0.0, 0.0, -3.0];
    let shadows: [BasreliefShadowView; 2] = [
        BasreliefShadowView { planes: right_half.as_ptr(), plane_count: 1, towards_sun: [0.0; 3] },
        BasreliefShadowView { planes: null(), plane_count: 0, towards_sun: [-1.0, 0.0, 0.1] },
    ];
    let given = BasreliefView { fov_degrees: 5.0, shadow_views: shadows.as_ptr(), shadow_view_count: 2, ..view() };
    let volume: ConvexVolume = ConvexVolume::new([Plane::new([1.0, 0.0, 0.0], -3.0).unwrap()]);
    let wanted: View = camera().fov_degrees(5.0).shadow_view(volume).sun_shadow_view([-1.0, 0.0, 0.1]);

    let (scene, mut tessellator, mut own) = (wall(), Tessellator::new(), Wall::new());
    let (frame, info) = own.frame(&given);
    let pieces: Vec<basrelief::Piece<'_>> = tessellator.frame(&scene, &wanted).unwrap().appeared().collect();
    assert!(info.piece_count == pieces.len() && pieces.iter().any(|piece| !piece.is_in_view()));
    for (index, wanted) in pieces.iter().enumerate() {
        let piece: BasreliefPiece =
            filled(|out, size| unsafe { basrelief_frame_piece(Some(&frame), index, out, size) });
        assert_eq!((piece.polygon, piece.material), (own.polygon, own.material));
        assert_eq!((piece.low, piece.high), (wanted.bounds().min().into(), wanted.bounds().max().into()));
        assert_eq!(piece.in_view == 1, wanted.is_in_view());
        assert_eq!([1, 2].map(|bit| piece.shadow_views & bit != 0), [0, 1].map(|view| wanted.is_in_shadow_view(view)));
    }
}

#[test]
fn edits_arrive() {
    let mut own: Wall = Wall::new();
    let material = BasreliefMaterial {
        height_map: &raw const *own.map,
        height_scale: -0.2,
        midlevel: 0.25,
        uv_transform: [0.75, 0.25, 0.0, 1.5, 0.125, -0.25],
        wrap: [BASRELIEF_WRAP_MIRROR, BASRELIEF_WRAP_CLAMP],
        flags: BASRELIEF_MATERIAL_TERRAIN,
        ..defaults(basrelief_material_init)
    };
    let normals: [[f32; 3]; 4] = [[-0.25, 0.0, 1.0], [0.25, 0.0, 1.0], [0.25, 0.0, 1.0], [-0.25, 0.0, 1.0]];
    let curved = BasreliefPolygon { normals: normals.as_ptr().cast(), ..quad() };
    let place: [[f64; 3]; 4] = [[0.5, 0.0, 0.25], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
    let dent: [f32; 6] = [0.0, 0.1, f32::NAN, 0.3, 0.4, 0.5];
    unsafe {
        ok(basrelief_scene_set_material(Some(&mut own.scene), own.material, &material));
        ok(basrelief_scene_set_polygon(Some(&mut own.scene), own.polygon, &curved, own.material));
        ok(basrelief_scene_move_polygon(Some(&mut own.scene), own.polygon, place.as_ptr().cast()));
        ok(basrelief_scene_write_heights(Some(&mut own.scene), own.material, 10, 20, 3, 2, dent.as_ptr()));
    }
    let material: Material =
        Material::terrain(map()).height_scale(-0.2).midlevel(0.25).wrap_each(Wrap::Mirror, Wrap::Clamp);
    let curved: Polygon = polygon().normals(normals.map(|normal| normal.map(f64::from))).transform(place);
    let (mut wanted, id) = scene(material.uv_transform([0.75, 0.25], [0.0, 1.5], [0.125, -0.25]), curved);
    wanted.write_heights(id, [10, 20], 3, &dent).unwrap();
    assert!(own.expanded(&view()) == expanded(&wanted, &camera()));

    ok(basrelief_scene_remove_polygon(Some(&mut own.scene), own.polygon));
    ok(basrelief_scene_remove_material(Some(&mut own.scene), own.material));
    assert_eq!(own.expanded(&view()), Mesh::new());
}

#[test]
fn deltas_add_up_to_each_frame() {
    let (mut own, mut held): (Wall, HashMap<u64, Mesh>) = (Wall::new(), HashMap::new());
    let mut partial: usize = 0;
    for step in 0..8 {
        let view = BasreliefView { eye: [0.5, 1.0, 3.0 - 0.3 * f64::from(step)], ..view() };
        let (frame, info) = own.frame(&view);
        let mut removed: Vec<u64> = vec![0; info.removed_count];
        ok(unsafe { basrelief_frame_removed(Some(&frame), removed.as_mut_ptr(), removed.len()) });
        assert!(removed.iter().all(|id| held.remove(id).is_some()));
        for index in 0..info.piece_count {
            let piece: BasreliefPiece =
                filled(|out, size| unsafe { basrelief_frame_piece(Some(&frame), index, out, size) });
            let expand = |buffers| unsafe { basrelief_frame_expand_piece(Some(&frame), index, &buffers) };
            let mesh: Mesh = written(piece.vertex_count, piece.triangle_count, expand);
            let earlier: Option<Mesh> = held.insert(piece.id, mesh.clone());
            assert!(earlier == (index >= info.appeared_count).then_some(mesh));
        }
        assert_eq!(held.values().map(|mesh| mesh.triangles.len()).sum::<usize>(), info.triangle_count);
        partial += usize::from((1..info.piece_count).contains(&info.appeared_count));
    }
    assert!(partial > 0);
}

#[test]
fn a_warmed_stream_is_complete_and_a_closed_channel_starts_anew() {
    let mut own: Wall = Wall::new();
    let settings = BasreliefTessellatorSettings {
        flags: BASRELIEF_TESSELLATOR_STREAMING,
        ..defaults(basrelief_tessellator_settings_init)
    };
    own.tessellator = made(|out| unsafe { basrelief_tessellator_new(&settings, out) });
    let view = BasreliefView { channel: 5, ..view() };
    assert!(own.frame(&view).1.pending_patches > 0);
    ok(unsafe { basrelief_tessellator_warm(Some(&mut own.tessellator), Some(&own.scene), &view) });
    assert_eq!(own.frame(&view).1.pending_patches, 0);
    assert_eq!(own.frame(&view).1.appeared_count, 0);
    ok(basrelief_tessellator_close_channel(Some(&mut own.tessellator), 5));
    let info: BasreliefFrameInfo = own.frame(&view).1;
    assert_eq!(info.appeared_count, info.piece_count);
    let stats = filled(|out, size| unsafe { basrelief_tessellator_cache_stats(Some(&mut own.tessellator), out, size) });
    assert!(stats.hits > 0 && stats.patches > 0 && stats.bytes <= stats.peak_bytes);
    let mut bytes: usize = 0;
    ok(basrelief_tessellator_cut_bytes(Some(&mut own.tessellator), Some(&mut bytes)));
    assert!(bytes > 0);
}

#[test]
fn a_stream_without_threads_takes_more_frames_under_a_cap() {
    let [free, capped] = [0, 1].map(|max_new_triangles| {
        let mut own: Wall = Wall::new();
        let settings = BasreliefTessellatorSettings {
            streaming_microseconds: 1_000_000_000,
            ..defaults(basrelief_tessellator_settings_init)
        };
        own.tessellator = made(|out| unsafe { basrelief_tessellator_new(&settings, out) });
        let view = BasreliefView { max_new_triangles, ..view() };
        (0..100).take_while(|_| own.frame(&view).1.pending_patches > 0).count()
    });
    assert!(free == 1 && (2..100).contains(&capped), "{free} {capped}");
}

#[test]
fn structs_of_the_first_release_are_still_read() {
    let mut own: Wall = Wall::new();
    let settings = BasreliefTessellatorSettings {
        struct_size: 2 * size_of::<usize>() + 8,
        streaming_microseconds: 1,
        ..defaults(basrelief_tessellator_settings_init)
    };
    own.tessellator = made(|out| unsafe { basrelief_tessellator_new(&settings, out) });
    let view = BasreliefView { struct_size: std::mem::offset_of!(BasreliefView, max_new_triangles), ..view() };
    assert_eq!(own.frame(&view).1.pending_patches, 0);
}

#[test]
fn a_map_is_meshed_alike_from_every_type() {
    let levels: Vec<u8> = heights().iter().map(|height| (height * 255.0) as u8).collect();
    let wide: Vec<u16> = levels.iter().map(|&level| u16::from(level) * 257).collect();
    let settings = BasreliefMesherSettings {
        tolerance: 0.2,
        height_scale: 9.0,
        cell_size: [2.0, 3.0],
        longest_edge: 40.0,
        skirt_depth: 1.0,
        effort: BASRELIEF_EFFORT_FAST,
        flags: BASRELIEF_MESHER_NORMALS | BASRELIEF_MESHER_UVS | BASRELIEF_MESHER_LOCKED_BORDERS,
        ..defaults(basrelief_mesher_settings_init)
    };
    let mesher: Mesher =
        Mesher::new().tolerance(0.2).height_scale(9.0).cell_size([2.0, 3.0]).longest_edge(40.0).skirt(1.0);
    let mesher: Mesher = mesher.effort(Effort::Fast).normals(true).uvs(true).locked_borders(true);
    let wanted = mesher.mesh(&HeightMap::from_u8(SIDE, SIDE, &levels).unwrap()).unwrap();
    for map in [
        made(|out| unsafe { basrelief_height_map_from_u8(SIDE, SIDE, levels.as_ptr(), out) }),
        made(|out| unsafe { basrelief_height_map_from_u16(SIDE, SIDE, wide.as_ptr(), out) }),
    ] {
        let mesh = made(|out| unsafe { basrelief_mesh_from_map(Some(&map), &settings, out) });
        let info = filled(|out, size| unsafe { basrelief_mesh_info(Some(&mesh), out, size) });
        let copy = |buffers| unsafe {
            basrelief_mesh_copy_part(Some(&mesh), 0, &BasreliefBuffers { tangents: null_mut(), ..buffers })
        };
        let mut copied: Mesh = written(info.vertex_count, info.triangle_count, copy);
        copied.tangents.clear();
        assert!(copied == wanted.mesh && (info.error, info.tolerance) == (wanted.error, 0.2));
    }
}

#[test]
fn a_bake_is_copied_to_its_origin_and_first_index() {
    let own: Wall = Wall::new();
    let settings = BasreliefBakeSettings { max_triangles: 300, ..defaults(basrelief_bake_settings_init) };
    let mesh = made(|out| unsafe { basrelief_mesh_from_scene(Some(&own.scene), &settings, out) });
    let part: BasreliefMeshPart = filled(|out, size| unsafe { basrelief_mesh_part(Some(&mesh), 0, out, size) });
    let copied: Mesh = written(part.vertex_count, part.triangle_count, |buffers| unsafe {
        basrelief_mesh_copy_part(
            Some(&mesh),
            0,
            &BasreliefBuffers { origin: [1.0, 0.0, 0.0], first_index: 10, ..buffers },
        )
    });
    let (_, mut wanted) = Baker::new().max_triangles(300).bake(&wall()).unwrap().into_meshes().next().unwrap();
    wanted.positions.iter_mut().for_each(|position| position[0] -= 1.0);
    wanted.triangles.as_flattened_mut().iter_mut().for_each(|index| *index += 10);
    assert!(copied == wanted && part.material == own.material);
}

#[test]
fn rays_hit_alike() {
    let (own, scene): (Wall, Scene) = (Wall::new(), wall());
    let cast = |ray: &BasreliefRay| -> BasreliefHit {
        let hit: BasreliefHit =
            filled(|out, size| unsafe { basrelief_scene_cast_ray(Some(&own.scene), ray, out, size) });
        let mut blocked: u32 = 7;
        ok(unsafe { basrelief_scene_is_blocked(Some(&own.scene), ray, Some(&mut blocked)) });
        assert_eq!(blocked, u32::from(hit.polygon.value != 0));
        hit
    };
    let ray = BasreliefRay { origin: [0.7, 0.6, -2.0], direction: [1.0, 0.5, 2.0], ..defaults(basrelief_ray_init) };
    let (hit, wanted) = (cast(&ray), scene.cast_ray(&basrelief::Ray::new(ray.origin, ray.direction).unwrap()).unwrap());
    assert_eq!((hit.polygon, hit.material, hit.distance), (own.polygon, own.material, wanted.distance()));
    assert_eq!(
        [hit.position, hit.normal, hit.face_normal],
        [wanted.position(), wanted.normal(), wanted.face_normal()].map(<[f64; 3]>::from)
    );
    assert_eq!([hit.uv, hit.lightmap_uv], [wanted.uv(), wanted.lightmap_uv()].map(<[f64; 2]>::from));
    for miss in [
        BasreliefRay { flags: BASRELIEF_RAY_FRONT_FACES_ONLY, ..ray },
        BasreliefRay { far_distance: 1.0, ..ray },
        BasreliefRay { near_distance: 4.0, ..ray },
    ] {
        assert_eq!(cast(&miss).polygon.value, 0);
    }
    let ground = filled(|out, size| unsafe { basrelief_scene_ground_at(Some(&own.scene), 0.3, 0.02, out, size) });
    assert_eq!(ground.position, scene.ground_at(0.3, 0.02).unwrap().position().to_array());
}
