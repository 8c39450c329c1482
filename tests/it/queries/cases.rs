//! Faults that users of similar tools have met.

use basrelief::glam::DVec3;
use basrelief::{Baker, HeightMap, Material, Polygon};

use super::*;

fn level(value: f32) -> Material {
    Material::new(HeightMap::from_fn(4, 4, |_, _| value).unwrap())
}

#[test]
fn rays_hit_the_relief_and_not_the_base() {
    let scene = scene_of([unit_floor()], level(0.5).height_scale(2.0).midlevel(0.0));
    let hit = scene.cast_ray(&ray([0.3, 10.0, 0.6], DVec3::NEG_Y)).unwrap();
    assert_eq!((hit.distance(), hit.position(), hit.normal()), (9.0, DVec3::new(0.3, 1.0, 0.6), DVec3::Y));
    assert!(hit.uv().distance([0.3, 0.6].into()) < 1e-12 && hit.lightmap_uv().distance(hit.uv()) < 1e-12);
    assert_eq!(
        scene.polygons().map(|(polygon, _, material)| (polygon, material)).next(),
        Some((hit.polygon(), hit.material()))
    );
}

#[test]
fn a_spike_stands_at_its_texel_centre_in_mesh_normals_and_rays() {
    let spike = HeightMap::from_fn(4, 4, |x, _| f32::from(x == 1)).unwrap();
    let scene = scene_of([unit_floor()], Material::new(spike).height_scale(0.25).midlevel(0.0));

    let bake = Baker::new().tolerance(0.0).bake(&scene).unwrap();
    let mesh = bake.meshes().next().unwrap().1;
    let peaks: Vec<usize> = (0..mesh.positions.len()).filter(|&index| mesh.positions[index][1] > 0.249).collect();
    assert!(!peaks.is_empty());
    for index in peaks {
        assert_eq!((mesh.positions[index][0], mesh.uvs[index][0]), (0.375, 0.375));
    }

    let [before, peak, after] = [0.365, 0.375, 0.385].map(|x| scene.ground_at(x, 0.5).unwrap());
    assert!((peak.position().y - 0.25).abs() < 1e-12 && (peak.uv().x - 0.375).abs() < 1e-12, "{peak:?}");
    assert!([before, after].iter().all(|side| (side.position().y - 0.24).abs() < 1e-12));
    assert!(before.normal().x < -0.01 && peak.normal().x.abs() < 1e-6 && after.normal().x > 0.01);
}

#[test]
fn a_ray_passes_through_a_hole() {
    let map = HeightMap::from_fn(17, 17, |x, z| if (x, z) == (8, 8) { f32::NAN } else { 1.0 }).unwrap();
    let scene = scene_of([Polygon::terrain(&map, [1.0, 1.0])], Material::terrain(map));
    for (x, z) in (0..65 * 65).map(|index| (f64::from(index % 65) / 4.0, f64::from(index / 65) / 4.0)) {
        let solid = (x - 8.0).abs().max((z - 8.0).abs()) >= 1.0;
        assert_eq!(scene.is_blocked(&ray([x, 5.0, z], DVec3::NEG_Y)), solid, "{x}, {z}");
        assert_eq!(scene.ground_at(x, z).is_some(), solid, "{x}, {z}");
    }
}

#[test]
fn a_sunken_cube_has_no_fins() {
    let scene = scene_of(models::cube(), level(0.0).height_scale(0.2).midlevel(1.0));
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let ray =
            Ray::between(any_direction(&mut rng) * 4.0, any_point(&mut rng, [DVec3::NEG_ONE, DVec3::ONE])).unwrap();
        if let Some(hit) = scene.cast_ray(&ray) {
            assert!((hit.position().abs().max_element() - 0.8).abs() < 1e-9, "{hit:?}");
        }
    }
}

#[test]
fn relief_fades_towards_a_plain_face() {
    let mut scene =
        scene_of([Polygon::quad([0.0, 0.0, 4.0], [4.0, 0.0, 0.0], [0.0, 0.0, -4.0], [1.0; 2])], Material::plain());
    let wall = Polygon::quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [1.0; 2]);
    add(&mut scene, [wall], level(1.0).height_scale(0.5).midlevel(0.0).edge_fade(2.0));
    for (y, offset) in [(1e-9, 0.0), (1.0, 0.25), (2.0, 0.5), (3.0, 0.5)] {
        assert!((cast(&scene, &ray([2.0, y, 3.0], DVec3::NEG_Z)) - (3.0 - offset)).abs() < 1e-8, "{y}");
    }
}

#[test]
fn relief_moves_with_the_texture() {
    let bump = HeightMap::from_fn(5, 1, |x, _| f32::from(x == 2)).unwrap();
    let material =
        Material::new(bump).height_scale(1.0).midlevel(0.0).uv_transform([2.0, 0.0], [0.0, 1.0], [0.25, 0.0]);
    let scene = scene_of([unit_floor()], material);
    for (x, height) in [(0.125, 1.0), (0.5, 0.0), (0.625, 1.0)] {
        let hit = scene.ground_at(x, 0.5).unwrap();
        assert!((hit.position().y - height).abs() < 1e-5 && (hit.uv().x - (2.0 * x + 0.25)).abs() < 1e-6, "{hit:?}");
    }
}

#[test]
fn a_slope_has_one_normal_up_to_its_borders() {
    let map = HeightMap::from_fn(40, 40, |x, _| x as f32).unwrap();
    let scene = scene_of([Polygon::terrain(&map, [1.0, 1.0])], Material::terrain(map));
    let expected = DVec3::new(-1.0, 1.0, 0.0).normalize();
    for (x, z) in [(0.0, 0.0), (39.0, 39.0), (16.0, 32.0), (7.3, 21.9), (38.9, 0.0)] {
        let hit = scene.ground_at(x, z).unwrap();
        assert!((hit.position().y - x).abs() < 1e-9, "{hit:?}");
        assert!(hit.normal().distance(expected) < 1e-6 && hit.face_normal().distance(expected) < 1e-9, "{hit:?}");
    }
}
