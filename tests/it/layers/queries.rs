//! Rays, ground height and collision on layers, against every triangle of the summed grid.

use basrelief::geometry::Aabb;
use basrelief::glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use basrelief::*;
use fastrand::Rng;

use super::ground::*;
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

/// The two triangles of each cell under a box.
fn cells(ground: &Ground, low: DVec2, high: DVec2) -> impl Iterator<Item = [DVec3; 3]> {
    let [low, high] = [low, high].map(|at| (at / ground.texel() - 0.5).floor().as_i64vec2());
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| [x, z])).flat_map(|[x, z]| {
        let [a, b, c, d] = [[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]].map(|sample| ground.point(sample));
        [[a, d, b], [a, c, d]]
    })
}

/// The distance to the first triangle on a segment.
pub fn first_hit(ground: &Ground, from: DVec3, to: DVec3) -> Option<f64> {
    let hit = |[a, b, c]: [DVec3; 3]| {
        let found = DMat3::from_cols(b - a, c - a, from - to).inverse() * (from - a);
        (found.min_element() >= 0.0 && found.x + found.y <= 1.0 && found.z <= 1.0).then(|| found.z * from.distance(to))
    };
    cells(ground, from.min(to).xz(), from.max(to).xz()).filter_map(hit).reduce(f64::min)
}

#[test]
fn rays_hit_the_summed_grid() {
    for seed in seeds(10) {
        let rng = &mut Rng::with_seed(seed);
        let (ground, mut hits) = (Ground::random(rng), 0);
        let (scene, _) = ground.scene();
        for _ in 0..25 {
            let (target, away) = (ground.anywhere(rng), direction(rng).with_y(between(rng, 0.0, 0.5)) * 0.5);
            let (from, to) = (target + away + DVec3::Y * 0.05, target - away);
            let (ray, truth) = (Ray::between(from, to).unwrap(), first_hit(&ground, from, to));
            let found = scene.cast_ray(&ray);
            assert!(found.is_some() == truth.is_some() && scene.is_blocked(&ray) == truth.is_some(), "{seed}: {ray:?}");
            for (hit, truth) in found.into_iter().zip(truth) {
                assert!((hit.distance() - truth).abs() < 1e-3, "{seed}: {} against {truth}", hit.distance());
                assert!(hit.normal().abs_diff_eq(ground.normal(hit.position().xz()), 2e-3), "{seed}: {hit:?}");
                hits += 1;
            }
            let truth = target.y + 1.0 - first_hit(&ground, target + DVec3::Y, target - DVec3::Y).unwrap();
            assert!((scene.ground_at(target.x, target.z).unwrap().position().y - truth).abs() < 2e-5, "{seed}");
        }
        assert!(hits > 15, "{seed}: {hits}");
    }
}

#[test]
fn a_box_gets_the_summed_grids_triangles() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let (ground, mut found) = (Ground::random(rng), Vec::new());
        let (scene, middle) = (ground.scene().0, ground.anywhere(rng));
        let region = Aabb::new(middle - DVec3::new(0.3, 0.02, 0.3), middle + DVec3::new(0.3, 0.02, 0.3));
        scene.triangles_in(&region, &mut found).unwrap();
        let centre = |corners: [DVec3; 3]| corners.iter().sum::<DVec3>() / 3.0;
        let all: Vec<[DVec3; 3]> = cells(&ground, region.min().xz(), region.max().xz()).collect();
        let is_found =
            |truth: &[DVec3; 3]| found.iter().any(|it| centre(it.corners()).abs_diff_eq(centre(*truth), 2e-5));
        let inside: Vec<_> =
            all.iter().filter(|it| it.iter().any(|&corner| region.padded(-1e-4).contains(corner))).collect();
        assert!(!inside.is_empty() && inside.into_iter().all(is_found), "{seed}");
        assert_eq!(all.iter().filter(|it| is_found(it)).count(), found.len(), "{seed}");
    }
}

#[test]
fn the_higher_layer_fills_the_joints() {
    let stones = HeightMap::from_fn(16, 16, |x, _| f32::from(x >= 4)).unwrap();
    let layers = Layers::new([8.0; 2], [Layer::new(stones, 1.0, 0.1), Layer::new(level_map(0.5), 1.0, 0.02)]);
    let heights = |layers: Layers| {
        let mut scene = Scene::new();
        let id = scene.add_material(Material::terrain(level_map(0.0)).layers(layers)).unwrap();
        scene.add_polygon(Polygon::ground([8.0; 2]), id).unwrap();
        [3.1, 3.6].map(|x| (scene.ground_at(x, 2.0).unwrap().position().y * 1000.0).round())
    };
    assert_eq!([heights(layers.clone()), heights(layers.blend_by_height(0.1))], [[-50.0, 50.0], [0.0, 50.0]]);
}
