//! The GPU's pictures, compared with the software renderer's.

use basrelief::geometry::Plane;
use basrelief::glam::DAffine3;
use basrelief::raster::{AntiAliasing, Background};
use basrelief::{ErrorKind, Wrap};

use super::*;
use crate::pipeline::cameras::rig::Rig;
use crate::pipeline::instances::{affine, prototype_of, rigid};
use crate::pipeline::world::Eye;

#[test]
fn every_kind_of_material_matches() {
    let holed =
        HeightMap::from_fn(64, 64, |x, y| if x / 8 == 2 && y / 8 == 3 { f32::NAN } else { (x as f32 * 0.2).sin() });
    let cases = [
        ("repeating", vec![stone()]),
        ("mirrored", vec![stone().wrap(Wrap::Mirror)]),
        ("clamped", vec![stone().wrap_each(Wrap::Clamp, Wrap::Repeat)]),
        ("inverted", vec![stone().height_scale(-0.1).tint([0.9, 0.3, 0.1, 1.0])]),
        ("turned", vec![stone().uv_transform([0.6, 0.5], [-0.5, 0.6], [7.3, -41.0]).lightmap(stripes(9, 14))]),
        ("faded", vec![stone().edge_fade(0.5).midlevel(0.1), stone().edge_fade(0.5), Material::plain()]),
        (
            "mapped apart",
            vec![
                stone()
                    .height_uv_transform([1.7, 0.4], [-0.4, 1.7], [0.2, 0.1])
                    .height_wrap(Wrap::Mirror, Wrap::Repeat),
            ],
        ),
        ("relative", vec![stone().relative_depth(0.02, 0.2)]),
        ("holed", vec![Material::new(holed.unwrap())]),
    ];
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for (name, materials) in cases {
        for rounded in [false, true] {
            let scene = cube(materials.clone(), DVec3::ZERO, rounded);
            // Without perspective a face has one mip level, so the pictures differ only by rounding.
            let view = view_of_cube(DVec3::ZERO).orthographic(4.0);
            assert!(compare(&mut gpu, name, &scene, &view, Renderer::new()).1 < 0.003, "{name}");
        }
    }
}

#[test]
fn every_kind_of_view_matches() {
    let (scene, view) = (cube([stone()], DVec3::ZERO, false), view_of_cube(DVec3::ZERO));
    let plane = |normal: [f64; 3], offset: f64| Plane::new(normal, offset).unwrap();
    let cases = [
        ("orthographic", view.clone().orthographic(3.5)),
        ("orthographic and cut", view.clone().orthographic(3.5).depth_range(2.5, 3.6)),
        ("cut near and far", view.clone().depth_range(2.3, 3.2)),
        ("clipped", view.clone().clip_plane(plane([-1.0, -0.3, 0.0], 0.6)).clip_plane(plane([0.0, 1.0, 0.0], 0.5))),
        ("reflected", View::look_at([2.0, 0.5, 3.0], [0.0, -2.0, 0.0], SIZE).reflected(plane([0.0, 1.0, 0.0], 1.2))),
        ("without detail", view.clone().detail(false)),
        ("without culling", view.clone().culling(false)),
        ("grazing", View::look_at([0.9, 1.1, 0.9], [0.0, 0.9, 0.0], SIZE)),
    ];
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for (name, view) in cases {
        compare(&mut gpu, name, &scene, &view, Renderer::new());
        compare(&mut gpu, name, &scene, &view, Renderer::new().mode(ViewMode::Depth));
    }
    let far = DVec3::new(3e9, -7e8, 123_456_789.3);
    compare(&mut gpu, "far from the origin", &cube([stone()], far, false), &view_of_cube(far), Renderer::new());
}

#[test]
fn an_engines_matrices_match() {
    let (scene, mut gpu) = (cube([stone()], DVec3::ZERO, false), Offscreen::new(BUDGET).unwrap());
    for seed in 0..16 {
        let mut rig =
            Rig::random(&mut fastrand::Rng::with_seed(seed), Eye::new([2.0, 1.7, 2.6], [0.0; 3]), seed % 3 > 0);
        rig.size = SIZE;
        compare(&mut gpu, &format!("matrices {seed}"), &scene, &rig.view(), Renderer::new());
    }
}

#[test]
fn both_eyes_of_a_frame_match_and_share_one_upload() {
    let (scene, mut gpu) = (cube([stone()], DVec3::ZERO, false), Offscreen::new(BUDGET).unwrap());
    let eyes = [-2.0, 2.0].map(|x| View::look_at([x, 1.7, 2.6], [0.0; 3], SIZE));
    let mut tessellator = Tessellator::new();
    let frame = tessellator.frame(&scene, &eyes[0].clone().stereo(&eyes[1])).unwrap();
    let uploads = eyes.each_ref().map(|eye| {
        let (frame, mut expected) = (frame.seen_from(eye).unwrap(), Picture::new(SIZE[0], SIZE[1]).unwrap());
        Renderer::new().draw(&frame, &mut expected).unwrap();
        let (picture, stats) = draw(&mut gpu, &frame);
        assert_alike("stereo", expected.as_bytes(), picture.as_bytes());
        stats.uploaded_patches
    });
    assert!(uploads[0] > 0 && uploads[1] == 0, "{uploads:?}");
}

#[test]
fn instances_match_near_and_far_and_a_move_uploads_nothing() {
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for seed in 0..4 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let materials = [stone(), stone().edge_fade(0.5).double_sided(true), Material::plain()];
        let (mut scene, view) =
            (cube(materials, DVec3::ZERO, seed % 2 == 1), view_of_cube(DVec3::ZERO).pixel_error(0.5));
        let prototype = prototype_of(&mut scene);
        let places = [[1.0, 0.0, 0.0], [-9.0, -3.0, -4.0], [-8.0, -5.0, -16.0], [-90.0, -15.0, -70.0]];
        // The renderers interpolate the normals of a plain curved face a little differently if it is stretched.
        let mut shape =
            || if seed % 2 == 0 { affine(rng, 0.0) } else { rigid(rng, 0.0) * DAffine3::from_scale([-0.8; 3].into()) };
        let transforms = places.map(|at| DAffine3::from_translation(at.into()) * shape());
        let ids = transforms.map(|it| scene.add_instance(prototype, it.to_cols_array_2d()).unwrap());
        assert!(compare(&mut gpu, "instances", &scene, &view, Renderer::new()).0.uploaded_patches > 0);
        compare(&mut gpu, "their normals", &scene, &view, Renderer::new().mode(ViewMode::Normals));
        compare(
            &mut gpu,
            "their wires",
            &scene,
            &view.clone().pixel_error(3.0),
            Renderer::new().mode(ViewMode::Wireframe),
        );
        compare(&mut gpu, "plain ones", &scene, &view.clone().detail(false), Renderer::new());

        // The camera moves with the instances, so that no level changes.
        let motion = rigid(rng, 50.0);
        for (id, transform) in ids.into_iter().zip(transforms) {
            scene.move_instance(id, (motion * transform).to_cols_array_2d()).unwrap();
        }
        let eye = motion.transform_point3(DVec3::new(2.0, 1.7, 2.6));
        let view = View::look_at(eye, motion.translation, SIZE).up(motion.matrix3.y_axis).pixel_error(0.5);
        assert_eq!(compare(&mut gpu, "moved", &scene, &view, Renderer::new()).0.uploaded_patches, 0);
    }
}

#[test]
fn the_inside_of_a_double_sided_cube_matches() {
    let scene = cube([stone().double_sided(true)], DVec3::ZERO, false);
    let view = View::look_at([0.1, 0.2, 0.3], [1.0, -0.6, -1.0], SIZE);
    compare(&mut Offscreen::new(BUDGET).unwrap(), "inside", &scene, &view, Renderer::new());
}

#[test]
fn every_setting_matches() {
    let ((scene, _), view) =
        (terrain(129), View::look_at([40.0, 50.0, 150.0], [64.0, 10.0, 64.0], SIZE).pixel_error(2.0));
    let cases = [
        ("lit otherwise", Renderer::new().sun([-1.0, 0.3, 0.2]).ambient(0.6).haze(120.0)),
        ("solid", Renderer::new().background(Background::Solid([9, 80, 33])).haze(120.0)),
        ("transparent", Renderer::new().background(Background::Transparent).anti_aliasing(AntiAliasing::X4)),
        ("sixteen samples", Renderer::new().anti_aliasing(AntiAliasing::X16)),
        ("wireframe", Renderer::new().mode(ViewMode::Wireframe)),
        ("level", Renderer::new().mode(ViewMode::Level)),
        ("normals", Renderer::new().mode(ViewMode::Normals)),
        ("depth", Renderer::new().mode(ViewMode::Depth)),
    ];
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for (name, software) in cases {
        compare(&mut gpu, name, &scene, &view, software);
    }
    assert_eq!(gpu.shade_like(&Renderer::new().ambient(2.0)).unwrap_err().kind(), ErrorKind::InvalidSetting);
    let wrong_size = gpu.draw(&Tessellator::new().frame(&scene, &view).unwrap(), &mut Picture::new(3, 3).unwrap());
    assert_eq!(wrong_size.unwrap_err().kind(), ErrorKind::InvalidSetting);
}

#[test]
fn edits_show_and_send_only_what_they_touch() {
    let ((mut scene, id), view) = (terrain(513), View::look_at([256.0, 500.0, 500.0], [256.0, 0.0, 256.0], SIZE));
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    let whole = compare(&mut gpu, "before", &scene, &view, Renderer::new()).0.uploaded_map_bytes;
    for corner in [[280, 270], [0, 0], [483, 483]] {
        scene.write_heights(id, corner, 30, &[0.9; 900]).unwrap();
        let sent = compare(&mut gpu, "edited", &scene, &view, Renderer::new()).0.uploaded_map_bytes;
        assert!(sent > 0 && sent < whole / 10, "{sent} of {whole}");
        assert_eq!(draw(&mut gpu, &Tessellator::new().frame(&scene, &view).unwrap()).0, cold(&scene, &view));
    }
    let recoloured = scene.material(id).unwrap().clone().tint([0.2, 0.9, 0.4, 1.0]).height_scale(30.0);
    scene.set_material(id, recoloured).unwrap();
    assert_eq!(compare(&mut gpu, "recoloured", &scene, &view, Renderer::new()).0.uploaded_map_bytes, 0);
}

#[test]
fn paint_shows_and_sends_only_what_it_touches() {
    let mut scene = cube([stone().color_map(stripes(900, 700))], DVec3::ZERO, false);
    let (id, view) = (scene.materials().next().unwrap().0, view_of_cube(DVec3::ZERO).orthographic(4.0));
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    let whole = compare(&mut gpu, "before", &scene, &view, Renderer::new()).0.uploaded_map_bytes;
    for (stroke, corner) in [[0, 0], [300, 300], [880, 300], [880, 680]].into_iter().enumerate() {
        scene.write_colors(id, corner, 60, &[[255, 0, 60 * stroke as u8, 255]; 3600]).unwrap();
        let sent = compare(&mut gpu, "painted", &scene, &view, Renderer::new()).0.uploaded_map_bytes;
        assert!(sent > 0 && (stroke == 0 || sent < whole / 10), "{sent} of {whole}");
        assert_eq!(draw(&mut gpu, &Tessellator::new().frame(&scene, &view).unwrap()).0, cold(&scene, &view));
    }
}

#[test]
fn an_empty_frame_is_all_background() {
    let mut expected = Picture::new(SIZE[0], SIZE[1]).unwrap();
    let (scene, view) = (Scene::new(), View::look_at([0.0; 3], [0.0, 0.3, -1.0], SIZE));
    Renderer::new().draw(&Tessellator::new().frame(&scene, &view).unwrap(), &mut expected).unwrap();
    assert_alike("empty", expected.as_bytes(), cold(&scene, &view).as_bytes());
}

#[test]
fn a_patch_with_more_vertices_than_16_bits_can_count_matches() {
    let (mut rng, mut scene) = (fastrand::Rng::with_seed(1), Scene::new());
    let map = HeightMap::from_fn(257, 257, |_, _| rng.f32()).unwrap();
    let id = scene.add_material(Material::terrain(map.clone()).height_scale(0.5)).unwrap();
    scene.add_polygon(Polygon::terrain(&map, [1.0; 2]), id).unwrap();
    let view = View::look_at([245.0, 30.0, 260.0], [245.0, 0.0, 245.0], SIZE);
    // Only a wide view has so large a patch. A narrow one then shows its last vertices.
    let mut tessellator = Tessellator::new().effort(basrelief::Effort::Fast);
    let frame = tessellator.frame(&scene, &view.clone().orthographic(3000.0).pixel_error(0.0)).unwrap();
    assert!(frame.pieces().any(|piece| piece.vertex_count() > 1 << 16));
    let (frame, mut gpu) = (frame.seen_from(&view.orthographic(20.0)).unwrap(), Offscreen::new(BUDGET).unwrap());
    for mode in [ViewMode::Shaded, ViewMode::Wireframe] {
        compare_frame(&mut gpu, "wide", &frame, Renderer::new().mode(mode));
    }
}
