//! Decals, compared with the software renderer's.

use basrelief::glam::DAffine3;
use basrelief::{Decal, DecalFrame, Decals};
use fastrand::Rng;

use super::*;
use crate::pipeline::instances::{prototype_of, rigid};
use crate::pipeline::world::{between, direction};

/// A random decal on a cube around `centre`.
pub fn splash(rng: &mut Rng, centre: DVec3, side: f64) -> Decal {
    let at = direction(rng).abs();
    let decal = Decal::new(centre + at / at.max_element(), at, DVec3::splat(side * between(rng, 0.5, 1.0)))
        .turn_degrees(rng.f64() * 360.0);
    let pixels = (0..24 * 24).flat_map(|index: u32| [250, index % 24 * 10, 30, index / 24 * 11]).map(|it| it as u8);
    let map = ColorMap::from_rgba8(24, 24, pixels.collect::<Vec<u8>>()).unwrap();
    let decal = if rng.bool() {
        decal.color_map(map)
    } else {
        decal.tint([rng.f32(), rng.f32(), 0.0, between(rng, 0.3, 1.0) as f32])
    };
    decal.order(rng.i32(-1..2)).facing_limit_degrees([50.0, 120.0][rng.usize(..2)])
}

pub fn painted(gpu: &mut Offscreen, decals: DecalFrame) -> (Picture, UploadStats) {
    let mut picture = Picture::new(SIZE[0], SIZE[1]).unwrap();
    let stats = gpu.draw_with_decals(decals, &mut picture).unwrap();
    (picture, stats)
}

#[track_caller]
fn compare_decals(gpu: &mut Offscreen, name: &str, frame: &Frame, decals: &mut Decals) {
    let (marks, mut expected) = (decals.update(frame).unwrap(), Picture::new(SIZE[0], SIZE[1]).unwrap());
    Renderer::new().draw_with_decals(marks, &mut expected).unwrap();
    let picture = painted(gpu, marks).0;
    assert!(assert_alike(name, expected.as_bytes(), picture.as_bytes()) < 0.005, "{name}");
    assert!(share_differing(picture.as_bytes(), draw(gpu, frame).0.as_bytes(), 16) > 0.02, "{name} shows none");
}

#[test]
fn decals_match_few_or_many_and_far_from_the_origin() {
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for (count, side, centre) in [(6, 1.3, DVec3::ZERO), (400, 0.15, DVec3::new(3e8, -7e7, 123_456.3))] {
        for (name, material) in [("stone", stone()), ("plaster", Material::plain())] {
            let (rng, scene, mut decals) = (&mut Rng::with_seed(count), cube([material], centre, false), Decals::new());
            (0..count).for_each(|_| _ = decals.add(splash(rng, centre, side)).unwrap());
            let mut tessellator = Tessellator::new();
            let frame = tessellator.frame(&scene, &view_of_cube(centre).orthographic(3.5)).unwrap();
            compare_decals(&mut gpu, &format!("{count} decals on {name}"), &frame, &mut decals);
        }
    }
}

#[test]
fn decals_match_on_instances_near_and_far() {
    let (rng, mut scene, mut decals) = (&mut Rng::with_seed(2), cube([stone()], DVec3::ZERO, false), Decals::new());
    let (prototype, mut gpu) = (prototype_of(&mut scene), Offscreen::new(BUDGET).unwrap());
    for centre in [DVec3::new(1.3, 0.0, 0.0), DVec3::new(-2.0, 0.0, 0.0)] {
        let [before, now] = [DAffine3::IDENTITY, rigid(rng, 0.0)]
            .map(|it| (DAffine3::from_translation(centre) * it).to_cols_array_2d());
        let id = scene.add_instance(prototype, now).unwrap();
        for _ in 0..6 {
            decals.add(splash(rng, centre, 1.5)).unwrap();
            decals.add(splash(rng, centre, 1.5).following(id, before)).unwrap();
        }
    }
    // The first view gives each instance its own cut, and the second a shared mesh.
    let near = View::look_at([1.5, 1.2, 2.4], [1.0, 0.0, 0.0], SIZE).pixel_error(0.5);
    for (name, view, has_patches) in [("near", near, true), ("far", view_of_cube(DVec3::ZERO).orthographic(5.0), false)]
    {
        let mut tessellator = Tessellator::new();
        let frame = tessellator.frame(&scene, &view).unwrap();
        assert_eq!(frame.pieces().any(|piece| piece.patch().is_some()), has_patches);
        let (marks, mut expected) = (decals.update(&frame).unwrap(), Picture::new(SIZE[0], SIZE[1]).unwrap());
        Renderer::new().draw_with_decals(marks, &mut expected).unwrap();
        assert_alike(
            &format!("decals on {name} instances"),
            expected.as_bytes(),
            painted(&mut gpu, marks).0.as_bytes(),
        );
    }
}
