//! The rays' cache changes no hit.

use std::f64::consts::FRAC_PI_2;

use basrelief::glam::DAffine3;
use basrelief::{Hit, Prototype};

use super::*;

/// Each ray is cast so often that the seams which it passes are cached.
fn settled_hits(scene: &Scene, rays: &[Ray]) -> Vec<Option<Hit>> {
    let hits = || rays.iter().map(|ray| scene.cast_ray(ray)).collect::<Vec<Option<Hit>>>();
    let first = hits();
    (0..30).for_each(|pass| assert!(hits() == first, "pass {pass}"));
    first
}

/// At the corners and edges of triangles near a cube's edges, where two triangles tie for the hit.
fn rays_at_seams(scene: &Scene, rng: &mut Rng) -> Vec<Ray> {
    let mut triangles = triangles_in(scene, &Aabb::new([0.85, -1.2, 0.85], [1.2, 1.2, 1.2]));
    rng.shuffle(&mut triangles);
    let targets = triangles.iter().take(40).flat_map(|&[a, b, c]| [a, a.midpoint(b), (a + b + c) / 3.0]);
    let aimed = |target: DVec3| {
        let origin = target * 2.0 + any_direction(rng);
        ray(origin, target - origin)
    };
    targets.map(aimed).collect()
}

#[test]
fn the_budget_changes_no_hit() {
    let mut scene = scene_of(models::cube(), Material::new(noise(1, 150, 140)).height_scale(0.1).midlevel(0.2));
    let rays = rays_at_seams(&scene, &mut Rng::with_seed(1));
    let (expected, all) = (settled_hits(&scene, &rays), scene.query_bytes());
    assert!(all > 0);
    for budget in [all / 2, 0] {
        scene.set_query_cache_bytes(budget);
        let agrees = || assert!(settled_hits(&scene, &rays) == expected);
        std::thread::scope(|threads| (0..2).for_each(|_| _ = threads.spawn(agrees)));
        assert!(scene.query_bytes() <= budget);
    }
}

#[test]
fn cached_seams_follow_edits() {
    let mut rng = Rng::with_seed(2);
    let mut scene = scene_of(models::cube(), Material::new(noise(2, 12, 12)).height_scale(0.1).midlevel(0.0));
    let (polygon, _, material) = scene.polygons().last().unwrap();
    for step in 0..4 {
        match step {
            0 => {}
            1 | 2 => scene.write_heights(material, [0, 0], 12, &[(); 144].map(|()| rng.f32())).unwrap(),
            _ => scene.move_polygon(polygon, DAffine3::from_rotation_z(FRAC_PI_2).to_cols_array_2d()).unwrap(),
        }
        let (triangles, rays) = (triangles_in(&scene, &everywhere()), rays_at_seams(&scene, &mut rng));
        rays.iter().for_each(|ray| agreement::assert_nearest(&format!("step {step}"), &scene, &triangles, ray));
        settled_hits(&scene, &rays);
        assert!(scene.query_bytes() > 0);
    }
}

/// The peak beside the polygon keeps the material's depth unchanged, so no shell changes.
#[test]
fn rays_see_relief_that_rises_within_its_shell() {
    let mut scene = Scene::new();
    let map = HeightMap::from_fn(128, 128, |x, y| f32::from((x, y) == (100, 100))).unwrap();
    let material = scene.add_material(Material::new(map).height_scale(1.0).midlevel(0.0)).unwrap();
    let floor = unit_floor().uvs([[0.1, 0.3], [0.3, 0.3], [0.3, 0.1], [0.1, 0.1]]);
    scene.add_polygon(floor.clone(), material).unwrap();
    let prototype = scene.add_prototype(Prototype::new([(floor, material)]).unwrap()).unwrap();
    scene.add_instance(prototype, DAffine3::from_translation(DVec3::Z * 2.0).to_cols_array_2d()).unwrap();
    let are_blocked = |scene: &Scene| [0.5, 2.5].map(|z| scene.is_blocked(&ray([-1.0, 0.5, z], DVec3::X)));
    assert_eq!(are_blocked(&scene), [false; 2]);
    scene.write_heights(material, [20, 20], 10, &[0.9; 100]).unwrap();
    assert_eq!(are_blocked(&scene), [true; 2]);
}
