//! A stamp on an instance moves with it, and affects no other instance.

use basrelief::glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::pipeline::engine::Engine;
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

fn crates(material: Material) -> (Scene, MaterialId, PrototypeId) {
    let mut scene = Scene::new();
    let material = scene.add_material(material).unwrap();
    let sides = cube_sides().map(|[corner, right, up]| (Polygon::quad(corner, right, up, [1.0; 2]), material));
    let prototype = scene.add_prototype(Prototype::new(sides).unwrap()).unwrap();
    (scene, material, prototype)
}

/// How far the middle of a crate's +Z side is sunk.
fn sunk(scene: &Scene, transform: DAffine3) -> f64 {
    let (middle, out) = (transform.transform_point3(DVec3::Z), transform.transform_vector3(DVec3::Z).normalize());
    scene.cast_ray(&Ray::new(middle + out, -out).unwrap()).unwrap().distance() - 1.0
}

#[test]
fn a_stamp_follows_its_instance_through_every_edit() {
    let (mut scene, material, prototype) = crates(Material::plain());
    let turned = |scale: DVec3, x: f64| {
        DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_y(x), DVec3::X * x)
    };
    let [here, there] = [turned(DVec3::ONE, 7.0), turned(DVec3::ONE, -9.0)];
    let [own, _] = [here, there].map(|it| scene.add_instance(prototype, it.to_cols_array_2d()).unwrap());
    let pad = Stamp::cut(&Brush::new(level_map(1.0)).unwrap(), 0.2, 0.1);
    let id =
        scene.add_stamp(pad.clone().at(here.transform_point3(DVec3::Z), here.matrix3.z_axis).following(own)).unwrap();
    scene.add_stamp(pad.at(there.transform_point3(DVec3::Z), there.matrix3.z_axis)).unwrap();
    assert!(scene.stamp(id).unwrap().point().distance(DVec3::Z) < 1e-12);
    for transform in
        [here, turned(DVec3::ONE, 20.0), turned(dvec3(2.0, 0.5, 3.0), 30.0), turned(dvec3(-1.0, 1.0, 1.0), 5.0)]
    {
        scene.move_instance(own, transform.to_cols_array_2d()).unwrap();
        assert!((sunk(&scene, transform) - 0.1).abs() < 1e-6 && sunk(&scene, there).abs() < 1e-6);
        let baked = Baker::new().tolerance(0.01).bake(&scene).unwrap();
        let whole = 8.0 + 8.0 * transform.matrix3.determinant().abs();
        assert!((whole - volume(baked.meshes().map(|it| it.1)) - 0.0126).abs() < 2e-3);
    }
    scene.move_instance(own, here.to_cols_array_2d()).unwrap();
    scene.set_material(material, Material::new(level_map(0.5))).unwrap();
    scene.write_heights(material, [0, 0], 8, &[0.3; 64]).unwrap();
    assert!((sunk(&scene, here) - 0.11).abs() < 1e-6);
    scene.limit_depth();
    assert!((sunk(&scene, here) - 0.11).abs() < 1e-6);
    scene.remove_instance(own).unwrap();
    assert_eq!(scene.stamps().len(), 1);
    assert_eq!(scene.remove_stamp(id).unwrap_err().kind(), ErrorKind::StaleHandle);
}

#[test]
fn frames_of_stamped_instances_are_closed_and_fresh_at_any_distance() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let material = if seed % 2 == 0 { Material::new(rough_map(rng, 40, 40)) } else { Material::plain() };
        let (mut scene, _, prototype) = crates(material);
        let turn = |rng: &mut Rng| DAffine3::from_quat(DQuat::from_scaled_axis(direction(rng))).to_cols_array_2d();
        let own = scene.add_instance(prototype, turn(rng)).unwrap();
        let (mut tessellator, mut engine) = (quick(), Engine::default());
        for step in 0..10 {
            let oldest = scene.stamps().next().map(|(id, _)| id);
            match oldest.filter(|_| rng.u8(..3) == 0) {
                Some(id) => scene.remove_stamp(id).unwrap(),
                None => _ = scene.add_stamp(shot(rng, &scene, 0.6)).unwrap(),
            }
            let view = Eye::new(direction(rng) * between(rng, 1.5, 7.0).exp2(), DVec3::ZERO).view().culling(false);
            let frame = tessellator.frame(&scene, &view).unwrap();
            engine.follow(&frame, (seed, step));
            assert_eq!(open_edges(engine.meshes()), Vec::<[Vec3; 2]>::new(), "{seed} {step}");
            assert!(
                frame.error() <= 1.0 && whole(&frame) == whole(&quick().frame(&scene, &view).unwrap()),
                "{seed} {step}"
            );
        }
        // A move keeps the pieces.
        let view = Eye::new([0.0, 0.0, 30.0], DVec3::ZERO).view();
        tessellator.frame(&scene, &view).unwrap();
        scene.move_instance(own, turn(rng)).unwrap();
        assert_eq!(tessellator.frame(&scene, &view).unwrap().appeared().count(), 0, "{seed}");
    }
}
