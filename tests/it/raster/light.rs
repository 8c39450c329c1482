//! Sun, shadows, haze and the background.

use basrelief::glam::DVec3;
use basrelief::raster::ViewMode;

use super::*;

fn brightness(picture: &Picture, x: u32, y: u32) -> u8 {
    picture.get(x, y).unwrap()[1]
}

#[test]
fn sunlight_follows_the_cosine() {
    let scene = scene_of([(floor(1.0, 1.0), Material::plain().tint([0.3, 0.3, 0.3, 1.0]))]);
    let light = |sun: [f64; 3]| {
        f64::from(brightness(&picture(Renderer::new().sun(sun).ambient(0.0), &scene, &from_above(4)), 1, 1)).powi(2)
    };
    assert!((light([3_f64.sqrt(), 1.0, 0.0]) / light([0.0, 7.0, 0.0]) - 0.5).abs() < 0.01);
    assert_eq!(light([1.0, -1.0, 0.0]), 0.0);
}

#[test]
fn relief_on_a_sheared_polygon_is_lit_by_the_normals_that_it_shows() {
    let sheared = Polygon::quad([-5.0, 0.0, 2.0], [6.0, 0.5, 0.0], [4.0, 0.0, -4.0], [2.0, 3.0]);
    let scene = scene_of([(sheared, Material::new(bumps()).height_scale(0.3).tint([0.5, 0.5, 0.5, 1.0]))]);
    let sun = DVec3::new(0.5, 0.7, -0.3).normalize();
    let draw = |scene: &Scene, sun: DVec3, mode: ViewMode| {
        picture(Renderer::new().sun(sun).ambient(0.0).mode(mode), scene, &from_above(64))
    };
    let level = scene_of([(floor(1.0, 1.0), Material::plain().tint([0.5, 0.5, 0.5, 1.0]))]);
    let full = f64::from(brightness(&draw(&level, DVec3::Y, ViewMode::Shaded), 1, 1));
    let lit = draw(&scene, sun, ViewMode::Shaded);
    for (x, y, [red, green, blue, _]) in places(&draw(&scene, sun, ViewMode::Normals)) {
        let normal = DVec3::new(red.into(), green.into(), blue.into()) / 127.5 - 1.0;
        let light = (f64::from(brightness(&lit, x, y)) / full).powi(2);
        assert!((light - normal.dot(sun).max(0.0)).abs() < 0.015, "{x},{y}");
    }
}

#[test]
fn a_caster_that_the_camera_cannot_see_shades_exactly_its_shadow() {
    // Outside the view, and facing the sun or turned away from it.
    for right in [[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]] {
        let wall = Polygon::quad([2.0, 1.5, -right[2] / 2.0], right, [0.0, 1.0, 0.0], [1.0; 2]);
        let scene = scene_of([(floor(3.0, 1.0), Material::plain()), (wall, Material::plain())]);
        let [lit, shaded] =
            [false, true].map(|on| picture(Renderer::new().sun([1.0, 1.0, 0.0]).shadows(on), &scene, &from_above(100)));
        for (x, y, pixel) in places(&shaded) {
            let from_centre = (f64::from(x) - 49.5).abs().max((f64::from(y) - 49.5).abs());
            assert!(from_centre > 22.0 || pixel[1] < brightness(&lit, x, y) / 3 * 2, "{x},{y}");
            assert!(from_centre < 28.0 || Some(pixel) == lit.get(x, y), "{x},{y}");
        }
    }
}

#[test]
fn open_ground_does_not_shade_itself() {
    let scene = scene_of([(floor(300.0, 200.0), Material::new(bumps()).height_scale(0.01))]);
    let view = View::look_at([0.0, 1.0, 0.0], [1.0, 0.6, 2.0], SIZE);
    for sun in [[0.0, 1.0, 0.0], [1.0, 0.3, 0.2], [-0.2, 0.3, -1.0]] {
        let [lit, shaded] = [false, true].map(|on| picture(Renderer::new().sun(sun).shadows(on), &scene, &view));
        assert_eq!(differing(&lit, &shaded, 2), 0, "{sun:?}");
    }
}

#[test]
fn relief_shades_itself_under_a_low_sun() {
    // A step of 0.5 at x = 0, lit from 45° on its high side.
    let step = HeightMap::from_fn(129, 129, |x, _| f32::from(x >= 64) * 0.5).unwrap();
    let ground = Polygon::terrain(&step, [1.0 / 64.0; 2]).translate([-1.0, 0.0, -1.0]);
    let scene = scene_of([(ground, Material::terrain(step))]);
    let drawn = picture(Renderer::new().sun(DVec3::new(1.0, 1.0, 0.0)).shadows(true), &scene, &from_above(100));
    let [plain, shadow, top] = [20, 32, 70].map(|x| brightness(&drawn, x, 50));
    assert!(plain == top && shadow < plain / 3 * 2, "{plain} {shadow} {top}");
}

#[test]
fn haze_is_half_at_its_distance() {
    let scene = scene_of([(floor(1.0, 1.0), Material::plain().tint([0.0, 0.0, 0.0, 1.0]))]);
    for (distance, expected) in [(10.0, 100), (5.0, 150), (f64::INFINITY, 0)] {
        let drawn = picture(unlit().background(Background::Solid([200; 3])).haze(distance), &scene, &from_above(4));
        assert!(brightness(&drawn, 2, 2).abs_diff(expected) <= 2, "{distance}");
    }
}

#[test]
fn the_background_fills_an_empty_scene() {
    let looking = |target: [f64; 3], background| {
        let view = View::look_at([0.0; 3], target, [9, 9]).fov_degrees(1.0);
        picture(Renderer::new().shadows(true).background(background), &Scene::new(), &view).get(4, 4).unwrap()
    };
    let sky = Background::Sky { horizon: [200, 100, 0], zenith: [0, 50, 250] };
    assert_eq!(looking([1.0, 0.0, 0.0], sky), [200, 100, 0, 255]);
    assert_eq!(looking([0.0, 1.0, 0.0], sky), [0, 50, 250, 255]);
    assert_eq!(looking([0.0, 1.0, 0.0], Background::Solid([1, 2, 3])), [1, 2, 3, 255]);
    assert_eq!(looking([0.0, 1.0, 0.0], Background::Transparent), [0; 4]);
}
