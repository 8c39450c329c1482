//! Stamps cross edges, corners, materials and curved surfaces without a crack.

use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::pipeline::level::{seeds, solid};
use crate::pipeline::printable;
use crate::pipeline::world::*;

pub fn stamped_solid(seed: u64) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let mut scene = if seed.is_multiple_of(3) { World::closed(rng, 0.5).scene } else { solid(seed) };
    for _ in 0..rng.usize(2..9) {
        scene.add_stamp(shot(rng, &scene, 0.7)).unwrap();
    }
    scene
}

#[test]
fn frames_of_a_stamped_solid_are_closed() {
    for seed in seeds(18) {
        let (scene, rng, mut tessellator) = (stamped_solid(seed), &mut Rng::with_seed(seed), quick());
        for _ in 0..3 {
            let eye = Eye::new(direction(rng) * between(rng, 1.5, 6.0).exp2(), DVec3::ZERO);
            let frame = tessellator.frame(&scene, &eye.view().culling(false)).unwrap();
            assert_eq!(open_edges([&whole(&frame)]), Vec::<[Vec3; 2]>::new(), "{seed}");
            assert!(frame.error() <= 1.0, "{seed}: {}", frame.error());
        }
    }
}

#[test]
fn bakes_of_a_stamped_solid_can_be_printed() {
    for seed in seeds(12) {
        let baked = Baker::new().effort(Effort::Fast).tolerance(0.01).bake(&stamped_solid(seed)).unwrap();
        assert_eq!(printable::faults(printable::corners(&baked)), [0; 2], "{seed}");
        assert!(baked.error() <= 0.01, "{seed}");
    }
}

#[test]
fn no_ray_leaks_out_of_a_stamped_solid() {
    for seed in seeds(18) {
        let (scene, rng) = (stamped_solid(seed), &mut Rng::with_seed(seed));
        for (_, stamp) in scene.stamps().cycle().take(600) {
            let way = stamp.point() + direction(rng) * stamp.radius() * rng.f64();
            assert!(scene.is_blocked(&Ray::new(DVec3::ZERO, way).unwrap()), "{seed}: {way}");
        }
    }
}

#[test]
fn culling_takes_nothing_of_a_stamp_that_is_seen() {
    for seed in seeds(9) {
        let (scene, rng) = (stamped_solid(seed), &mut Rng::with_seed(seed));
        for (_, stamp) in scene.stamps().take(3) {
            let eye =
                Eye::new(stamp.point() + (stamp.facing() + direction(rng) * 0.9) * 1.5, stamp.point() + direction(rng));
            let [culled, all] = [eye.view().occlusion(true), eye.view().culling(false)].map(|view| {
                let mut picture = raster::Picture::new(SIZE[0], SIZE[1]).unwrap();
                let mut renderer = raster::Renderer::new().mode(raster::ViewMode::Normals);
                renderer.draw(&quick().frame(&scene, &view).unwrap(), &mut picture).unwrap();
                picture
            });
            let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 40);
            let count = culled.pixels().iter().zip(all.pixels()).filter(differs).count();
            assert!(count <= 8, "{seed}: {count}");
        }
    }
}

#[test]
fn a_hole_in_a_plain_face_puts_no_web_over_the_grooves_that_end_on_it() {
    let mut scene = Scene::new();
    let grooves = Material::new(HeightMap::from_fn(8, 8, |_, y| f32::from(y % 8 < 4)).unwrap()).midlevel(0.0);
    let [grooves, paint] = [grooves.height_scale(0.2), Material::plain()].map(|it| scene.add_material(it).unwrap());
    scene.add_polygon(square(), grooves).unwrap();
    scene.add_polygon(Polygon::quad([1.0, -1.0, 0.0], [0.0, 0.0, -2.0], [0.0, 2.0, 0.0], [1.0; 2]), paint).unwrap();
    let view = Eye::new([4.0, 0.0, 1.0], [1.0, 0.0, 0.0]).view().culling(false);
    let end_face = |scene: &Scene| -> f64 {
        let mesh = whole(&quick().frame(scene, &view).unwrap());
        let on_end = corners(&mesh).filter(|it| it.iter().all(|corner| corner.x > 0.9999 && corner.z > -1e-4));
        on_end.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    };
    let before = end_face(&scene);
    scene.add_stamp(Stamp::cut(&bowl(9), 0.1, 0.05).at([1.0, 0.0, -1.0], DVec3::X)).unwrap();
    assert!(before > 0.15 && (end_face(&scene) / before - 1.0).abs() < 0.02, "{before}, {}", end_face(&scene));
}

#[test]
fn a_stamp_leaves_the_back_of_a_thin_wall_alone() {
    let (mut scene, _, paint) = plaster();
    scene.add_polygon(Polygon::quad([1.0, -1.0, -0.1], [-2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0; 2]), paint).unwrap();
    scene.add_stamp(Stamp::cut(&bowl(9), 0.5, 0.05).at(DVec3::ZERO, DVec3::Z)).unwrap();
    assert!((offset_at(&scene, 0.0, 0.0) + 0.05).abs() < 1e-9);
    assert!((scene.cast_ray(&Ray::new([0.0, 0.0, -1.0], DVec3::Z).unwrap()).unwrap().position().z + 0.1).abs() < 1e-6);
}
