use basrelief::glam::{DQuat, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

fn walls(count: u32) -> Scene {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::new(rough_map(&mut Rng::with_seed(0), 64, 64))).unwrap();
    for index in 0..count {
        let corner = DVec3::new(f64::from(index % 40) * 3.0, f64::from(index / 40) * 3.0, 0.0);
        let turn = DQuat::from_rotation_z(f64::from(index));
        scene.add_polygon(Polygon::quad(corner, turn * DVec3::X, turn * DVec3::Y, [1.0, 1.0]), material).unwrap();
    }
    scene
}

#[test]
fn a_thousand_walls_share_their_patches_and_a_still_camera_misses_nothing() {
    let view = View::look_at([60.0, 40.0, 50.0], [60.0, 40.0, 0.0], [1600, 1600]).orthographic(160.0).pixel_error(0.02);
    let [one, thousand] = [1, 1000].map(|count| {
        let (scene, mut tessellator) = (walls(count), quick());
        let triangles = tessellator.frame(&scene, &view).unwrap().triangle_count();
        let cold = tessellator.cache_stats();
        let frame = tessellator.frame(&scene, &view).unwrap();
        assert!(frame.appeared().count() == 0 && frame.removed().is_empty());
        assert_eq!(tessellator.cache_stats(), cold);
        (triangles, cold.misses)
    });
    assert!(one.0 > 100);
    assert_eq!(thousand, (one.0 * 1000, one.1));
}

#[test]
fn repeats_share_their_patches() {
    let misses = [8.0, 16.0].map(|repeats| {
        let (mut scene, mut tessellator) = (Scene::new(), quick());
        let material = scene.add_material(Material::new(rough_map(&mut Rng::with_seed(0), 256, 256))).unwrap();
        scene
            .add_polygon(Polygon::quad([0.0; 3], DVec3::X * repeats, DVec3::Y * repeats, [repeats; 2]), material)
            .unwrap();
        tessellator
            .frame(&scene, &View::look_at([0.0, 0.0, 9.0], [0.0; 3], [4000; 2]).orthographic(40.0).pixel_error(0.3))
            .unwrap();
        tessellator.cache_stats().misses
    });
    assert!(misses[0] > 0 && misses[1] <= misses[0], "{misses:?}");
}

#[test]
fn a_culled_polygon_costs_no_tessellation() {
    let mut tessellator = quick();
    let frame =
        tessellator.frame(&walls(100), &Eye::new([0.0, 0.0, 3.0], [0.0, 0.0, 9.0]).view()).unwrap().triangle_count();
    assert_eq!((frame, tessellator.cache_stats().misses), (0, 0));
}

#[test]
fn a_budget_of_nothing_still_gives_the_frame() {
    let (scene, view) = (walls(3), Eye::new([1.0, 1.0, 2.0], [1.0, 0.0, 0.0]).view());
    let mut starved = quick().cache_bytes(0);
    assert!(whole(&starved.frame(&scene, &view).unwrap()) == whole(&quick().frame(&scene, &view).unwrap()));
    assert_eq!(starved.cache_stats().peak_bytes, 0);
}

#[test]
fn keys_come_from_the_samples_and_not_from_their_history() {
    let (view, mut tessellator) = (Eye::new([1.0, 1.0, 2.0], [1.0, 0.0, 0.0]).view(), quick());
    let mut scene = walls(3);
    tessellator.frame(&scene, &view).unwrap();
    let built = tessellator.cache_stats().misses;
    tessellator.frame(&walls(3), &view).unwrap();

    let (id, material) = scene.materials().next().unwrap();
    let before = material.heights().unwrap().get(9, 9).unwrap();
    for value in [0.9, before] {
        scene.write_heights(id, [9, 9], 1, &[value]).unwrap();
    }
    tessellator.frame(&scene, &view).unwrap();
    assert_eq!(tessellator.cache_stats().misses, built);
}
