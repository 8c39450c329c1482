//! Stamps' shading and colours, compared with the software renderer's.

use basrelief::glam::DAffine3;
use basrelief::{Brush, Layer, Layers, Stamp};
use fastrand::Rng;

use super::*;
use crate::pipeline::instances::prototype_of;
use crate::pipeline::world::{between, direction};
use crate::stamps::oracle::bowl;

/// Stamps the geometry around `centre`, along a random ray from the camera's side.
pub fn shoot(rng: &mut Rng, scene: &mut Scene, centre: DVec3, radius: f64) -> Option<basrelief::StampId> {
    let brush = [bowl(15), bowl(40), Brush::colored(bumps(23, 9), stripes(11, 30)).unwrap()][rng.usize(..3)].clone();
    let (from, to) = (centre + DVec3::new(2.0, 1.7, 2.6), centre + direction(rng) * 0.9);
    let hit = scene.cast_ray(&basrelief::Ray::new(from, to - from).unwrap())?;
    let (make, radius) = ([Stamp::add, Stamp::cut, Stamp::flatten][rng.usize(..3)], radius * between(rng, 0.5, 1.0));
    let stamp =
        make(&brush, radius, radius * [0.0, 0.15, 0.3][rng.usize(..3)]).on(&hit).turn_degrees(rng.f64() * 360.0);
    let stamp = if rng.bool() { stamp.tint([rng.f32(), 0.05, rng.f32(), 0.8]) } else { stamp };
    Some(scene.add_stamp(stamp).unwrap())
}

#[test]
fn stamps_match_on_every_kind_of_surface_and_at_every_level() {
    let layers = Layers::new([2.0; 2], [Layer::new(bumps(32, 32), 0.7, 0.03).tint([0.2, 0.7, 0.2])]);
    let materials =
        [("plaster", Material::plain()), ("stone", stone().edge_fade(0.4)), ("layers", stone().layers(layers))];
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for (seed, (name, material)) in materials.into_iter().enumerate() {
        for (count, radius) in [(5, 0.6), (60, 0.12)] {
            let (rng, mut scene) = (
                &mut Rng::with_seed(seed as u64),
                cube([material.clone(), Material::plain()], DVec3::ZERO, count == 5),
            );
            let view = view_of_cube(DVec3::ZERO).orthographic(3.5);
            let before = cold(&scene, &view);
            (0..count).for_each(|_| _ = shoot(rng, &mut scene, DVec3::ZERO, radius));
            assert!(share_differing(before.as_bytes(), cold(&scene, &view).as_bytes(), 16) > 0.02);
            let views =
                [("fine", view.clone()), ("coarse", view.clone().pixel_error(30.0)), ("far", view.orthographic(12.0))];
            for (level, view) in views {
                let name = format!("{count} stamps on {name}, {level}");
                assert!(compare(&mut gpu, &name, &scene, &view, Renderer::new()).1 < 0.01, "{name}");
            }
        }
    }
}

#[test]
fn stamps_match_on_instances_near_and_far() {
    let (rng, mut scene, mut gpu) =
        (&mut Rng::with_seed(1), cube([stone()], DVec3::ZERO, false), Offscreen::new(BUDGET).unwrap());
    let prototype = prototype_of(&mut scene);
    for centre in [DVec3::new(1.0, 0.0, 0.0), DVec3::new(-7.0, -2.0, -3.0)] {
        scene.add_instance(prototype, DAffine3::from_translation(centre).to_cols_array_2d()).unwrap();
        (0..6).for_each(|_| _ = shoot(rng, &mut scene, centre, 0.6).unwrap());
    }
    let view = view_of_cube(DVec3::ZERO);
    compare(&mut gpu, "stamped instances", &scene, &view, Renderer::new());
    assert!(compare(&mut gpu, "stamped instances, far", &scene, &view.orthographic(7.0), Renderer::new()).1 < 0.01);
}
