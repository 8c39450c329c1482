//! What must not change the picture, and what is refused.

use basrelief::glam::DVec3;
use basrelief::raster::{AntiAliasing, ViewMode};
use basrelief::{ErrorKind, limits};

use super::*;

fn random_views(seed: u64, count: usize) -> impl Iterator<Item = View> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(move |index| {
        let mut within = |half: f64| (random.f64() * 2.0 - 1.0) * half;
        let view = View::look_at([within(4.0), 0.8 + within(0.75), within(4.0)], [within(1.0), 0.0, within(1.0)], SIZE);
        if index % 4 == 3 { view.orthographic(3.0) } else { view }
    })
}

#[test]
fn culling_leaves_the_picture_unchanged() {
    let scene = yard();
    for (index, view) in random_views(1, 8).enumerate() {
        let renderer = || {
            Renderer::new().shadows(index % 2 == 1).mode(if index == 4 { ViewMode::Depth } else { ViewMode::Shaded })
        };
        let culled = picture(renderer(), &scene, &view);
        assert!(culled == picture(renderer().occlusion_culling(false), &scene, &view.culling(false)), "view {index}");
    }
}

#[test]
fn a_wall_hides_the_cost_of_what_stands_behind_it() {
    let (scene, view) = (yard(), View::look_at([0.3, 0.7, 0.6], [0.0, 0.5, 0.0], SIZE).pixel_error(0.2));
    let (with, fewer) = draw(&mut Renderer::new(), &scene, &view);
    let (without, all) = draw(&mut Renderer::new().occlusion_culling(false), &scene, &view);
    assert!(with == without);
    assert!(fewer.occluded_patches > 0 && all.occluded_patches == 0);
    assert!(fewer.triangles * 3 < all.triangles * 2, "{fewer:?} {all:?}");
}

#[test]
fn the_guard_band_saves_clips_and_keeps_the_picture() {
    let (scene, view) = (yard(), View::look_at([2.0, 1.2, 3.0], [0.0; 3], SIZE));
    let (banded, few) = draw(&mut Renderer::new(), &scene, &view);
    let (unbanded, many) = draw(&mut Renderer::new().guard_band(0), &scene, &view);
    assert!(many.clipped_triangles > 50 && few.clipped_triangles * 20 < many.clipped_triangles, "{few:?} {many:?}");
    assert!(differing(&banded, &unbanded, 8) < 20);
}

#[test]
fn threads_and_earlier_draws_change_nothing() {
    let scene = yard();
    let renderer = || Renderer::new().shadows(true).anti_aliasing(AntiAliasing::X4);
    let [one, five] = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut used = renderer();
    for view in random_views(2, 4) {
        assert_eq!(
            one.install(|| draw(&mut renderer(), &scene, &view)),
            five.install(|| draw(&mut used, &scene, &view))
        );
    }
}

#[test]
fn an_edit_shows_as_it_would_to_a_new_renderer() {
    // Both materials start from one map, so the edit creates a second version of it.
    let (mut scene, heights) = (Scene::new(), bumps());
    let [edited, _] = [-1.0, 1.0].map(|x| {
        let material = scene.add_material(Material::new(heights.clone()).height_scale(0.2)).unwrap();
        scene.add_polygon(floor(0.9, 1.0).translate([x, 0.0, 0.0]), material).unwrap();
        material
    });
    let (mut renderer, view) = (Renderer::new(), from_above(128).orthographic(4.0));
    let mut before = draw(&mut renderer, &scene, &view).0;
    for corner in [[0, 0], [30, 20]] {
        scene.write_heights(edited, corner, 4, &[1.0; 16]).unwrap();
        let after = draw(&mut renderer, &scene, &view).0;
        assert!(after == picture(Renderer::new(), &scene, &view) && after != before);
        assert!(places(&after).all(|(x, y, pixel)| x < 64 || Some(pixel) == before.get(x, y)));
        before = after;
    }
}

#[test]
fn relief_has_no_pinholes() {
    let scene = scene_of([(floor(20.0, 30.0), Material::new(bumps()).height_scale(0.2))]);
    let mut random = fastrand::Rng::with_seed(3);
    for guard_band in [0, 4096].repeat(3) {
        let view =
            View::look_at([random.f64(), 0.2 + 2.0 * random.f64(), 1.0], [0.0, -0.8, 0.0], [400, 300]).pixel_error(3.0);
        assert!(picture(unlit().guard_band(guard_band), &scene, &view).pixels().iter().all(|pixel| pixel[3] == 255));
    }
}

#[test]
fn a_wall_far_from_the_origin_looks_the_same() {
    let [near, far] = [DVec3::ZERO, DVec3::new(131_072.0, 0.0, -262_144.0)].map(|place| {
        let scene = scene_of([(floor(2.0, 3.0).translate(place), Material::new(bumps()).height_scale(0.125))]);
        picture(Renderer::new().shadows(true), &scene, &View::look_at(place + DVec3::new(0.5, 1.0, 2.0), place, SIZE))
    });
    assert!(differing(&near, &far, 2) < 10);
}

#[test]
fn pictures_of_any_shape_are_drawn_whole() {
    let scene = scene_of([(floor(1e4, 1.0), Material::plain().tint([1.0, 0.0, 0.0, 1.0]))]);
    for size in [[1, 1], [1, 300], [300, 1], [128, 128], [129, 5], [limits::PICTURE_SIDE, 2]] {
        for anti_aliasing in [AntiAliasing::Off, AntiAliasing::X4, AntiAliasing::X16] {
            let view = View::look_at([0.0, 1.0, 0.0], [0.0; 3], size).fov_degrees(20.0);
            let drawn = picture(unlit().anti_aliasing(anti_aliasing).guard_band(limits::GUARD_BAND), &scene, &view);
            assert!(drawn.pixels().iter().all(|&pixel| pixel == [255, 0, 0, 255]), "{size:?} {anti_aliasing:?}");
        }
    }
}

#[test]
fn a_camera_in_or_under_the_ground_is_no_error() {
    let scene = scene_of([(floor(3.0, 2.0), Material::new(bumps()).height_scale(0.4))]);
    for mode in [ViewMode::Shaded, ViewMode::Wireframe, ViewMode::Depth] {
        let [inside, under] = [0.0, -50.0].map(|y| {
            picture(unlit().mode(mode).shadows(true), &scene, &View::look_at([0.0, y, 0.0], [1.0, 0.0, 0.3], SIZE))
        });
        assert!(inside.pixels().iter().any(|pixel| pixel[3] == 255));
        assert!(under.pixels().iter().all(|pixel| pixel[3] == 0));
    }
}

#[test]
fn bad_settings_are_refused_by_name_and_nothing_is_drawn() {
    let (scene, mut tessellator) = (yard(), Tessellator::new());
    let frame = tessellator.frame(&scene, &from_above(8)).unwrap();
    for (subject, mut renderer, side) in [
        ("guard band", Renderer::new().guard_band(limits::GUARD_BAND + 1), 8),
        ("sun", Renderer::new().sun([0.0; 3]), 8),
        ("sun", Renderer::new().sun([f64::NAN, 1.0, 0.0]), 8),
        ("ambient light", Renderer::new().ambient(f32::NAN), 8),
        ("haze", Renderer::new().haze(0.0), 8),
        ("picture size", Renderer::new(), 9),
    ] {
        let mut picture = Picture::new(side, side).unwrap();
        let error = renderer.draw(&frame, &mut picture).unwrap_err();
        assert_eq!((error.kind(), error.subject()), (ErrorKind::InvalidSetting, subject));
        assert!(picture.as_bytes().iter().all(|&byte| byte == 0));
    }
    assert_eq!(Picture::new(0, 4).unwrap_err().kind(), ErrorKind::InvalidSetting);
    assert_eq!(Picture::new(u32::MAX, u32::MAX).unwrap_err().kind(), ErrorKind::LimitExceeded);
}
