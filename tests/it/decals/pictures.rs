//! Decals in the software renderer.

use basrelief::glam::{DMat3, DVec2, Vec3};
use basrelief::raster::{AntiAliasing, Background, Picture, Renderer, ViewMode};
use fastrand::Rng;

use super::oracle::*;
use super::*;
use crate::pipeline::instances::{affine, drawn, prototype_of};
use crate::pipeline::level::{seeds, solid};

fn unlit() -> Renderer {
    Renderer::new().ambient(1.0).background(Background::Transparent)
}

fn map(side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> ColorMap {
    ColorMap::from_rgba8(side, side, (0..side * side).flat_map(|it| pixel(it % side, it / side)).collect::<Vec<u8>>())
        .unwrap()
}

fn painted(renderer: &mut Renderer, frame: &Frame, decals: impl IntoIterator<Item = Decal>) -> Picture {
    let (mut set, mut picture) = (Decals::new(), Picture::new(SIZE[0], SIZE[1]).unwrap());
    decals.into_iter().for_each(|decal| _ = set.add(decal).unwrap());
    renderer.draw_with_decals(set.update(frame).unwrap(), &mut picture).unwrap();
    picture
}

fn at(picture: &Picture, x: u32, y: u32) -> [u8; 4] {
    picture.pixels()[(y * picture.width() + x) as usize]
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?} against {expected:?}");
}

/// The distance along a ray to the front of a triangle, and the hit's smallest barycentric coordinate.
fn hit(eye: DVec3, ray: DVec3, triangle: [Vec3; 3]) -> Option<(f64, f64)> {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3() - eye);
    let weights = DVec3::new(ray.dot(c.cross(b)), ray.dot(a.cross(c)), ray.dot(b.cross(a)));
    let sum = weights.element_sum();
    let distance = a.dot(c.cross(b)) / sum;
    (weights.min_element() >= 0.0 && distance > 0.0).then_some((distance, weights.min_element() / sum))
}

#[test]
fn every_visible_pixel_under_the_box_is_covered_and_painted() {
    let mut counts = [0; 2];
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = if seed % 3 == 0 { solid(rng.u64(..)) } else { World::closed(rng, 0.5).scene };
        let mut stencil = Stencil { size: DVec3::new(1.5, 1.0, 2.0), ..Stencil::random(rng, DVec3::ZERO) };
        stencil.centre = stencil.axes.z_axis * 0.8;
        if seed % 3 == 2 {
            let (prototype, then) = (prototype_of(&mut scene), affine(rng, 0.0));
            let id = scene.add_instance(prototype, (then * DAffine3::from_scale(DVec3::splat(0.9))).to_cols_array_2d());
            stencil = Stencil { instance: Some((id.unwrap(), then)), limit: 180.0, ..stencil };
        }
        let (distance, zoom) = if seed % 2 == 0 { (3.0, 60.0) } else { (20.0, 9.0_f64) };
        let eye = (stencil.axes.z_axis + direction(rng) * 0.6).normalize() * distance;
        let mut tessellator = quick();
        let view = View::look_at(eye, DVec3::ZERO, SIZE).fov_degrees(zoom).pixel_error(2.0);
        let frame = tessellator.frame(&scene, &view).unwrap();

        let mut decals = Decals::new();
        decals.add(stencil.decal().color_map(map(256, |x, y| [x as u8, y as u8, 0, 255]))).unwrap();
        let (marks, mut picture) = (decals.update(&frame).unwrap(), Picture::new(SIZE[0], SIZE[1]).unwrap());
        unlit().draw_with_decals(marks, &mut picture).unwrap();
        let meshes: Vec<Mesh> = marks.pieces().map(|it| mesh_of(&it)).collect();
        let pieces: Vec<(Piece, Mesh)> = frame.pieces().map(|it| (it, expanded(&it))).collect();

        let right = DVec3::Y.cross(eye).normalize();
        let axes = DMat3::from_cols(right, right.cross(eye).normalize(), -eye.normalize());
        for [x, y] in (0..600).map(|_| [rng.u32(70..250), rng.u32(10..190)]) {
            let on_screen = DVec2::new(f64::from(x) - 159.5, f64::from(y) - 99.5) * (zoom / 2.0).to_radians().tan();
            let ray = axes * on_screen.extend(100.0);
            let hits = pieces.iter().flat_map(|(piece, mesh)| {
                triangles(mesh).filter_map(move |corners| Some((hit(eye, ray, corners)?, piece)))
            });
            let Some(((distance, inset), piece)) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else { continue };
            let place = stencil.on(&scene, piece).unwrap()(eye + ray * distance);
            let (beyond, is_faced) = ((place - 0.5).abs().max_element() - 0.5, stencil.is_faced_by(&scene, piece));
            let is_under = beyond < 0.0 && is_faced == Some(true);
            if is_under {
                // Bit-equal, as a less-or-equal depth test needs.
                let mut own = meshes.iter().flat_map(triangles).filter_map(|corners| hit(eye, ray, corners));
                assert!(own.any(|it| it.0 == distance), "{seed}: {x} {y}");
            }
            // The renderer snaps its vertices, so next to an edge it may show what is beside or behind it.
            if inset > 0.02 && beyond.abs() > 0.02 {
                let [red, green, blue, _] = at(&picture, x, y);
                let shown = DVec2::new(red.into(), green.into()) / 255.0;
                let is_right =
                    if is_under { blue == 0 && shown.distance(place.truncate()) < 0.03 } else { blue == 255 };
                assert!(is_right, "{seed}: {x} {y} shows {shown} and {blue} at {place}");
                counts[usize::from(is_under)] += 1;
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 800), "{counts:?}");
}

#[test]
fn decals_blend_in_order_and_in_light() {
    let (scene, mut tessellator) = (wall(bricks().color_map(map(2, |_, _| [200, 100, 0, 255]))), quick());
    let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
    let colored = |color: [u8; 4]| on_the_wall(2.0, 1.0, 1.0).color_map(map(2, move |_, _| color));
    let middle = |decals: &[Decal]| at(&painted(&mut unlit(), &frame, decals.to_vec()), 160, 100);
    let (red, blue) = (colored([255, 0, 0, 255]), colored([0, 0, 255, 255]));
    assert_near(middle(&[red.clone(), blue.clone()]), [0, 0, 255, 255]);
    assert_near(middle(&[red.clone().order(1), blue.clone()]), [255, 0, 0, 255]);
    assert_near(middle(&[colored([9, 200, 255, 0])]), [200, 100, 0, 255]);
    assert_near(middle(&[on_the_wall(2.0, 1.0, 1.0).tint([0.0, 1.0, 0.0, 1.0])]), [0, 255, 0, 255]);
    // Blue at an alpha of 3/4 leaves a quarter of the linear light below, which is half of its encoded value.
    assert_near(middle(&[colored([0, 0, 255, 191])]), [100, 50, 221, 255]);
    assert_near(middle(&[red, blue.tint([1.0, 1.0, 1.0, 0.75])]), [128, 0, 221, 255]);
    // In a minified texture, transparent texels contribute no colour.
    let dots = map(1024, |x, y| if (x + y) % 2 == 0 { [0, 255, 0, 0] } else { [0, 0, 200, 255] });
    assert_near(middle(&[on_the_wall(2.0, 1.0, 1.0).color_map(dots)]), [141, 71, 141, 255]);
}

#[test]
fn a_write_to_a_decals_map_shows_in_the_next_draw() {
    let (scene, mut tessellator, mut renderer) = (wall(bricks()), quick(), unlit());
    let (frame, mut colors) =
        (tessellator.frame(&scene, &before_the_wall()).unwrap(), map(200, |_, _| [255, 0, 0, 255]));
    let decal = |colors: &ColorMap| [on_the_wall(2.0, 1.0, 1.0).color_map(colors.clone())];
    let before = painted(&mut renderer, &frame, decal(&colors));
    colors.write([60, 60], 80, &[[0, 0, 255, 90]; 80 * 80]).unwrap();
    let after = painted(&mut renderer, &frame, decal(&colors));
    assert!(after != before && after == painted(&mut unlit(), &frame, decal(&colors)));
}

#[test]
fn a_decal_is_lit_as_a_surface_of_its_colour_is() {
    let (color, lightmap) =
        (map(2, |_, _| [40, 220, 130, 255]), map(4, |x, y| [250 - 50 * x as u8, 99, 60 * y as u8, 255]));
    let mut renderer = Renderer::new().shadows(true).haze(9.0).anti_aliasing(AntiAliasing::X4);
    let view = renderer.with_shadow_casters(before_the_wall());
    let [below, expected] = [bricks().tint([0.8, 0.1, 0.1, 1.0]), bricks().color_map(color.clone())]
        .map(|material| wall(material.lightmap(lightmap.clone())));
    let decal = on_the_wall(2.0, 1.0, 9.0).color_map(color);
    let found = painted(&mut renderer, &quick().frame(&below, &view).unwrap(), [decal]);
    let expected = drawn(&mut renderer, &quick().frame(&expected, &view).unwrap());
    found.pixels().iter().zip(expected.pixels()).for_each(|(&found, &expected)| assert_near(found, expected));
}

#[test]
fn the_picture_stands_upright_and_turns_counter_clockwise() {
    let (scene, mut tessellator) = (wall(Material::plain()), quick());
    let top_left = on_the_wall(2.0, 1.0, 1.0).color_map(map(16, |x, y| [0, 0, 0, 255 * u8::from(x < 8 && y < 8)]));
    for view in [before_the_wall(), before_the_wall().orthographic(3.0)] {
        let frame = tessellator.frame(&scene, &view).unwrap();
        let turned = [top_left.clone(), top_left.clone().turn_degrees(90.0), top_left.clone().up(DVec3::X)];
        for (decal, corner) in turned.into_iter().zip([0, 2, 1]) {
            let picture = painted(&mut unlit(), &frame, [decal]);
            let is_dark = [[143, 83], [177, 83], [143, 117], [177, 117]].map(|[x, y]| at(&picture, x, y)[0] < 9);
            assert_eq!(is_dark, std::array::from_fn(|index| index == corner));
        }
    }
}

#[test]
fn decals_that_do_not_show_change_no_pixel() {
    let (scene, mut tessellator) = (wall(bricks().tint([0.7, 0.4, 0.3, 1.0])), quick());
    let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
    let (in_the_air, plain) = (Decal::new([2.0, 1.0, 0.5], DVec3::Z, [0.5; 3]), drawn(&mut Renderer::new(), &frame));
    assert!(painted(&mut Renderer::new(), &frame, [in_the_air]) == plain);
    let normals = &mut Renderer::new().mode(ViewMode::Normals);
    assert!(painted(normals, &frame, [on_the_wall(2.0, 1.0, 1.0)]) == drawn(normals, &frame));

    let (mut decals, mut picture) = (Decals::new(), Picture::new(SIZE[0], SIZE[1]).unwrap());
    let id = decals.add(on_the_wall(2.0, 1.0, 1.0)).unwrap();
    Renderer::new().draw_with_decals(decals.update(&frame).unwrap(), &mut picture).unwrap();
    assert!(picture != plain);
    decals.remove(id).unwrap();
    Renderer::new().draw_with_decals(decals.frame(&frame).unwrap(), &mut picture).unwrap();
    assert!(picture == plain);
}
