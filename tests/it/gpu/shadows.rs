//! The sun's shadows, compared with the software renderer's.

use basrelief::geometry::Plane;
use basrelief::raster::AntiAliasing;

use super::*;

/// Cubes on a floor that runs through many octaves of distance. One is behind the camera.
fn yard() -> (Scene, View) {
    let mut scene = Scene::new();
    let [cubes, floor] = [stone(), Material::plain()].map(|material| scene.add_material(material).unwrap());
    scene
        .add_polygon(Polygon::quad([-300.0, -1.0, 20.0], [600.0, 0.0, 0.0], [0.0, 0.0, -900.0], [1.0; 2]), floor)
        .unwrap();
    for [x, y, z] in [[0.0, 0.0, 0.0], [-5.0, 1.0, -6.0], [9.0, 2.0, -25.0], [3.5, 3.0, 9.0]] {
        add_cube(&mut scene, DVec3::new(x, y, z), &[cubes], false);
    }
    (scene, View::look_at([0.5, 1.5, 6.0], [0.0, -0.5, 0.0], SIZE))
}

#[test]
fn they_match_in_every_kind_of_view() {
    let ((scene, view), mut gpu) = (yard(), Offscreen::new(BUDGET).unwrap());
    let sunny = || Renderer::new().shadows(true);
    let cases = [
        ("shadows", view.clone(), sunny()),
        ("shadows of a low sun", view.clone(), sunny().sun([-1.0, 0.25, -0.6])),
        ("shadows from overhead", view.clone(), sunny().sun([0.0, 1.0, 0.0])),
        ("shadows that fade", view.clone().shadow_distance(7.0), sunny()),
        ("shadows without perspective", view.clone().orthographic(9.0), sunny()),
        ("shadows of clipped cubes", view.clone().clip_plane(Plane::new([0.0, -1.0, 0.0], 0.6).unwrap()), sunny()),
        ("shadows in four samples", view.clone(), sunny().anti_aliasing(AntiAliasing::X4)),
        ("shadows on clay", view.clone(), sunny().mode(ViewMode::Level)),
    ];
    for (name, view, software) in cases {
        let mut tessellator = Tessellator::new();
        let frame = tessellator.frame(&scene, &software.with_shadow_casters(view)).unwrap();
        gpu.shade_like(&software).unwrap();
        let shaded = draw(&mut gpu, &frame).0;
        let software = software.shadows(false);
        gpu.shade_like(&software).unwrap();
        let darkened = share_differing(shaded.as_bytes(), draw(&mut gpu, &frame).0.as_bytes(), 16);
        assert!(darkened > 0.003, "{name}: {darkened}");
        compare_frame(&mut gpu, name, &frame, software.shadows(true));
    }
}

#[test]
fn what_the_camera_cannot_see_casts_one() {
    let ((scene, view), mut gpu, software) = (yard(), Offscreen::new(BUDGET).unwrap(), Renderer::new().shadows(true));
    gpu.shade_like(&software).unwrap();
    let mut picture = |view: View| draw(&mut gpu, &Tessellator::new().frame(&scene, &view).unwrap()).0;
    let with_casters = software.with_shadow_casters(view.clone());
    let [without, with, unculled] = [view, with_casters.clone(), with_casters.culling(false)].map(&mut picture);
    assert!(share_differing(without.as_bytes(), with.as_bytes(), 16) > 0.02);
    assert!(share_differing(unculled.as_bytes(), with.as_bytes(), 2) < 0.001);
}

#[test]
fn a_view_with_nothing_to_survey_has_none() {
    let ((scene, view), mut gpu) = (yard(), Offscreen::new(BUDGET).unwrap());
    let sky = View::look_at([0.0, 30.0, 0.0], [0.0, 90.0, -1.0], SIZE);
    for (view, software) in
        [(view.shadow_distance(0.0), Renderer::new().shadows(true)), (sky, Renderer::new().mode(ViewMode::Depth))]
    {
        gpu.shade_like(&software).unwrap();
        assert!(draw(&mut gpu, &Tessellator::new().frame(&scene, &view).unwrap()).0 == cold(&scene, &view));
    }
}
