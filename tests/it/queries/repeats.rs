//! Rays on relief that repeats many times and is far deeper than a repeat is wide.

use basrelief::Wrap;

use super::*;
use crate::counting::allocations_by_this_thread;

/// A prism whose sharpest edge runs along y, between two lids. Its far end is twice `width` wide. The repeats are
/// those along that edge and across it.
fn wedge(width: f64, [along, across]: [f64; 2]) -> Vec<Polygon> {
    let at = |index: usize, y: f64| [[1.0, y, 0.0], [-1.0, y, -width], [-1.0, y, width]].map(DVec3::from)[index % 3];
    let sides =
        (0..3).map(|i| Polygon::quad(at(i, -1.0), at(i + 1, -1.0) - at(i, -1.0), DVec3::Y * 2.0, [across, along]));
    let lids = [[0, 1, 2].map(|i| at(i, 1.0)), [2, 1, 0].map(|i| at(i, -1.0))];
    sides
        .chain(lids.map(|lid| Polygon::new(lid).uvs(lid.map(|it| [it.x * across / 2.0, it.z * across / 2.0]))))
        .collect()
}

/// Rays that pass near the coarse edges, at all angles to them and nearly along them.
fn rays_past_edges(rng: &mut Rng, polygons: &[Polygon], count: usize) -> Vec<Ray> {
    let aimed = |index: usize| {
        let corners = polygons[rng.usize(..polygons.len())].positions();
        let first = rng.usize(..corners.len());
        let (from, to) = (corners[first], corners[(first + 1) % corners.len()]);
        let target = from.lerp(to, rng.f64()) + any_direction(rng) * rng.f64() * 0.1;
        let direction = any_direction(rng) + (to - from) * [0.0, 5.0, -50.0][index % 3];
        ray(target - direction.normalize() * [3.0, 0.05][index % 2], direction)
    };
    (0..count).map(aimed).collect()
}

#[test]
fn rays_past_repeating_edges_find_the_nearest_triangle() {
    let mut rng = Rng::with_seed(1);
    let cases = [
        (noise(1, 5, 4), 0.5, 0.1, Wrap::Repeat),
        (waves(8, 16), 0.15, 0.1, Wrap::Repeat),
        (noise(2, 4, 3), 0.3, 0.5, Wrap::Mirror),
    ];
    for (map, width, depth, wrap) in cases {
        let polygons = wedge(width, [f64::from(600 / map.height()), 2.0]);
        let scene = scene_of(polygons.clone(), Material::new(map).height_scale(depth).wrap(wrap));
        let triangles = triangles_in(&scene, &everywhere());
        for ray in rays_past_edges(&mut rng, &polygons, 90) {
            agreement::assert_nearest(&format!("width {width}"), &scene, &triangles, &ray);
        }
    }
}

/// Each triangle that a mitre or a fade creases allocates, so allocations count the triangles that rays have built.
#[test]
fn a_hundred_times_the_repeats_make_few_more_triangles() {
    let work = |repeats: f64| {
        let polygons = wedge(0.5, [repeats; 2]);
        let mut scene = scene_of(polygons.clone(), Material::new(waves(32, 32)).height_scale(0.1));
        scene.set_query_cache_bytes(0);
        let (rays, before) = (rays_past_edges(&mut Rng::with_seed(1), &polygons, 60), allocations_by_this_thread());
        assert!(rays.iter().all(|ray| scene.cast_ray(ray).is_some() == scene.is_blocked(ray)));
        allocations_by_this_thread() - before
    };
    let [few, many] = [10.0, 1000.0].map(work);
    assert!(many < 10 * few, "{many} allocations against {few}");
}
