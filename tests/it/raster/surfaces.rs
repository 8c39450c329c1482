//! Colour maps, lightmaps and normals.

use basrelief::Wrap;
use basrelief::glam::{DVec2, DVec3};
use basrelief::raster::ViewMode;

use super::*;

fn normals() -> Renderer {
    unlit().mode(ViewMode::Normals)
}

fn decode(pixel: [u8; 4]) -> DVec3 {
    DVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 127.5 - 1.0
}

/// The direction of a pixel's ray, for a 60° view of [`SIZE`].
fn ray(eye: DVec3, target: DVec3, x: u32, y: u32) -> DVec3 {
    let forward = (target - eye).normalize();
    let right = forward.cross(DVec3::Y).normalize();
    let size = DVec2::from(SIZE.map(f64::from));
    let across = (DVec2::new(x.into(), y.into()) + 0.5 - size / 2.0) / size.y * 2.0 * 30_f64.to_radians().tan();
    forward + right * across.x - right.cross(forward) * across.y
}

#[test]
fn normals_stay_flat() {
    // The larger map has no cached slopes for its finest level.
    for (side, eye) in [(300, [100.0, 420.0, 500.0]), (300, [-2.0, 9.0, 3.0]), (2100, [1020.0, 1060.0, 1000.0])] {
        let heights = HeightMap::from_fn(side, side, |x, _| x as f32).unwrap();
        let scene = scene_of([(Polygon::terrain(&heights, [1.0; 2]), Material::terrain(heights))]);
        let drawn = picture(normals(), &scene, &View::look_at(eye, [f64::from(side / 2); 3], SIZE));
        let covered: Vec<[u8; 4]> = drawn.pixels().iter().copied().filter(|pixel| pixel[3] > 0).collect();
        assert!(covered.len() > 1000);
        assert!(covered.iter().all(|&pixel| decode(pixel).abs_diff_eq(DVec3::new(-1.0, 1.0, 0.0).normalize(), 0.005)));
    }
}

#[test]
fn half_texel_shift() {
    let heights = HeightMap::from_fn(4, 4, |x, _| f32::from(x == 1)).unwrap();
    let drawn =
        picture(normals(), &scene_of([(floor(1.0, 1.0), Material::new(heights).height_scale(1.0))]), &from_above(64));
    // u = 0.375 lies between pixels 23 and 24.
    let [before, after] = [23, 24].map(|x| decode(drawn.get(x, 30).unwrap()).x);
    assert!(before < -0.01 && (before + after).abs() < 0.01, "{before} {after}");
}

#[test]
fn a_mirrored_repeat_slopes_the_other_way() {
    let ramp = HeightMap::from_fn(16, 16, |x, _| x as f32 / 16.0).unwrap();
    let scene = scene_of([(floor(1.0, 2.0), Material::new(ramp).height_scale(1.0).wrap(Wrap::Mirror))]);
    let drawn = picture(normals(), &scene, &from_above(64));
    for (x, lean) in [(16, -1.0), (48, 1.0)] {
        assert!(decode(drawn.get(x, 20).unwrap()).abs_diff_eq(DVec3::new(lean, 1.0, 0.0).normalize(), 0.01));
    }
}

#[test]
fn a_curved_polygon_shades_by_its_normals() {
    let level = HeightMap::from_fn(32, 32, |_, _| 1.0).unwrap();
    let arch = floor(1.0, 1.0).normals([[-0.6, 0.8, 0.0], [0.6, 0.8, 0.0], [0.6, 0.8, 0.0], [-0.6, 0.8, 0.0]]);
    let drawn = picture(normals(), &scene_of([(arch, Material::new(level).height_scale(1.0))]), &from_above(64));
    for (x, _, pixel) in places(&drawn) {
        // The offset of 0.5 spreads the polygon's x over 1.3 times its width.
        let along = ((f64::from(x) + 0.5) / 32.0 - 1.0) / 1.3;
        assert!(decode(pixel).abs_diff_eq(DVec3::new(0.6 * along, 0.8, 0.0).normalize(), 0.01), "{x}");
    }
}

#[test]
fn faded_relief_shades_as_the_ramp_that_it_is() {
    let raised = Material::new(HeightMap::from_fn(32, 32, |_, _| 1.0).unwrap()).height_scale(1.0).edge_fade(0.5);
    let scene = scene_of([(floor(1.0, 1.0), raised), (floor(1.0, 1.0).translate([-2.0, 0.0, 0.0]), Material::plain())]);
    let drawn = picture(normals(), &scene, &from_above(64));
    assert!(decode(drawn.get(8, 32).unwrap()).abs_diff_eq(DVec3::new(-1.0, 1.0, 0.0).normalize(), 0.01));
    assert!(decode(drawn.get(40, 32).unwrap()).abs_diff_eq(DVec3::Y, 0.01));
}

#[test]
fn colour_is_perspective_correct() {
    let gradient = colors(64, |x, y| [x as u8 * 4, y as u8 * 4, 0]);
    let level = Material::new(HeightMap::from_fn(8, 8, |_, _| 0.5).unwrap());
    let leaning = [[0.1, 1.0, 0.0], [0.0, 1.0, 0.1], [0.0, 1.0, 0.0], [0.1, 1.0, -0.1]];
    let (eye, target) = (DVec3::new(0.4, 0.5, 0.9), DVec3::new(0.0, 0.0, 0.2));
    // Texture coordinates come from the depth on a flat polygon, and from the triangles on a curved one.
    for (polygon, material) in [
        (floor(1.0, 1.0), Material::plain()),
        (floor(1.0, 1.0), level.clone()),
        (floor(1.0, 1.0).normals(leaning), level),
    ] {
        let scene = scene_of([(polygon, material.color_map(gradient.clone()))]);
        let drawn = picture(unlit(), &scene, &View::look_at(eye, target, SIZE));
        let mut checked = 0;
        for (x, y, pixel) in places(&drawn) {
            let ray = ray(eye, target, x, y);
            let hit = eye - ray * (eye.y / ray.y);
            if ray.y < 0.0 && hit.abs().max_element() < 0.85 {
                let [red, green] = [hit.x, hit.z].map(|along| ((along + 1.0) * 128.0 - 2.0).round() as u8);
                assert!(distance(pixel, [red, green, 0, 255]) <= 2, "{x},{y}: {pixel:?} for {red},{green}");
                checked += 1;
            }
        }
        assert!(checked > 5000);
    }
}

#[test]
fn texels_show_one_to_a_pixel_under_each_wrap() {
    let texel = |x: u32, y: u32| [(x * 37 + y * 11) as u8, (x * y * 29) as u8, (y * 53) as u8];
    type Fold = fn(u32) -> u32;
    let wraps: [(Wrap, Fold); 3] =
        [(Wrap::Repeat, |i| i % 16), (Wrap::Clamp, |i| i.min(15)), (Wrap::Mirror, |i| i.min(31 - i))];
    for (wrap, fold) in wraps {
        let scene = scene_of([(floor(1.0, 2.0), Material::plain().wrap(wrap).color_map(colors(16, texel)))]);
        for (x, y, pixel) in places(&picture(unlit(), &scene, &from_above(32))) {
            let [r, g, b] = texel(fold(x), fold(y));
            assert!(distance(pixel, [r, g, b, 255]) <= 2, "{wrap:?} {x},{y}");
        }
    }
}

#[test]
fn a_distant_chequer_is_the_mean_of_its_light() {
    let chequer = colors(64, |x, y| [255 * ((x + y) % 2) as u8; 3]);
    let scene = scene_of([(floor(1.0, 3.3), Material::plain().color_map(chequer))]);
    assert!(
        picture(unlit(), &scene, &from_above(50))
            .pixels()
            .iter()
            .all(|&pixel| distance(pixel, [180, 180, 180, 255]) <= 1)
    );
}

#[test]
fn a_lightmap_lies_on_the_polygons_own_coordinates() {
    let lightmap = colors(8, |x, y| if x < 4 && y < 4 { [255, 128, 0] } else { [255; 3] });
    let material = Material::new(bumps()).color_map(colors(2, |_, _| [200; 3])).lightmap(lightmap);
    let drawn = picture(unlit(), &scene_of([(floor(1.0, 5.0), material)]), &from_above(64));
    for (x, y, pixel) in places(&drawn).filter(|&(x, y, _)| x.abs_diff(32) > 5 && y.abs_diff(32) > 5) {
        assert_eq!(pixel, if x < 32 && y < 32 { [200, 100, 0, 255] } else { [200, 200, 200, 255] });
    }
}

#[test]
fn relief_leaves_the_colours_where_they_are() {
    // A colour map of the height map's size shares its texel lookups, and any other size is sampled separately.
    let mut random = fastrand::Rng::with_seed(4);
    for (side, wrap) in [(64, Wrap::Repeat), (64, Wrap::Mirror), (64, Wrap::Clamp), (50, Wrap::Repeat)] {
        let noise: Vec<[u8; 3]> = (0..side * side).map(|_| [0; 3].map(|_| random.u8(..))).collect();
        let map = colors(side, |x, y| noise[(y * side + x) as usize]);
        let lightmap = colors(4, |x, y| [255 - 40 * x as u8, 255 - 40 * y as u8, 255]);
        // Magnified, on one level, and between two.
        for repeats in [0.7, 3.0, 2.12] {
            let [flat, bumpy] = [Material::plain(), Material::new(bumps()).height_scale(0.2)].map(|material| {
                let material = material.wrap(wrap).color_map(map.clone()).lightmap(lightmap.clone());
                let view = View::look_at([0.0, 10.0, 0.0], [0.0; 3], [96; 2]).orthographic(2.0).pixel_error(0.1);
                picture(unlit(), &scene_of([(floor(1.0, repeats), material)]), &view)
            });
            assert_eq!(differing(&flat, &bumpy, 3), 0, "{side} {wrap:?} {repeats}");
        }
    }
}

#[test]
fn many_surfaces_in_one_block_each_keep_their_colour() {
    // Strips one pixel wide, at depths that put them in no order.
    let tint = |strip: u32| [strip % 2, strip / 2 % 2, strip / 4 % 2, 1];
    let scene = scene_of((0..200).map(|strip| {
        let corner = [f64::from(strip) / 100.0 - 1.0, f64::from(strip * 7 % 11) / 10.0, 1.0];
        let polygon = Polygon::quad(corner, [0.01, 0.0, 0.0], [0.0, 0.0, -2.0], [1.0; 2]);
        (polygon, Material::plain().tint(tint(strip).map(|on| on as f32)))
    }));
    for (x, y, pixel) in places(&picture(unlit(), &scene, &from_above(200))) {
        assert_eq!(pixel, tint(x).map(|on| on as u8 * 255), "{x},{y}");
    }
}
