//! Invariants of every mesh of a map.

use std::collections::HashMap;

use basrelief::glam::{DVec3, Vec3};
use basrelief::{HeightMap, Mesh, MeshedMap};

use super::measure::errors;

pub fn corners(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|corner| Vec3::from(mesh.positions[corner as usize]).as_dvec3()))
}

/// The edges that are not traversed equally often in both directions, with equal positions welded.
pub fn open_edges(mesh: &Mesh) -> Vec<[DVec3; 2]> {
    let mut walks: HashMap<_, Vec<[DVec3; 2]>> = HashMap::new();
    for [from, to] in corners(mesh).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let key = |ends: [DVec3; 2]| ends.map(|end| end.to_array().map(f64::to_bits));
        if walks.get_mut(&key([to, from])).and_then(Vec::pop).is_none() {
            walks.entry(key([from, to])).or_default().push([from, to]);
        }
    }
    walks.into_values().flatten().collect()
}

fn is_covered(map: &HeightMap, x: f64, z: f64) -> bool {
    let valid = |(right, down)| map.get(x as u32 + right, z as u32 + down).is_some();
    x >= 0.0 && z >= 0.0 && [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().all(valid)
}

/// Asserts that the triangles face up and that their only open edges are the outline of the valid cells, so they cover
/// those cells exactly once.
pub fn assert_covers(map: &HeightMap, mesh: &Mesh) {
    let mut area = 0.0;
    for [a, b, c] in corners(mesh) {
        let upward = (b - a).cross(c - a).y / 2.0;
        assert!(upward > 0.0, "{a} {b} {c} does not face up");
        area += upward;
    }
    let cells = (0..map.height()).flat_map(|z| (0..map.width()).map(move |x| (x.into(), z.into())));
    assert_eq!(area, cells.filter(|&(x, z)| is_covered(map, x, z)).count() as f64);
    for [from, to] in open_edges(mesh) {
        assert!(from.x == to.x || from.z == to.z, "a crack from {from} to {to}");
        let outward = (to - from).cross(DVec3::Y).normalize() * 0.01;
        let steps = ((to - from).with_y(0.0).length() * 4.0) as u32;
        for at in (0..steps).map(|step| from.lerp(to, (f64::from(step) + 0.5) / f64::from(steps))) {
            let [inside, outside] = [at - outward, at + outward].map(|at| is_covered(map, at.x, at.z));
            assert!(inside && !outside, "a crack from {from} to {to}");
        }
    }
    let mut used = vec![false; mesh.positions.len()];
    mesh.triangles.as_flattened().iter().for_each(|&corner| used[corner as usize] = true);
    assert!(!used.contains(&false), "a vertex is unused");
}

/// Asserts that the mesh covers the map, and that true error ≤ reported error ≤ tolerance.
pub fn assert_sound(map: &HeightMap, meshed: &MeshedMap) {
    assert_covers(map, &meshed.mesh);
    let [low, high] = map.range().unwrap();
    assert!(meshed.mesh.positions.iter().all(|position| (low..=high).contains(&position[1])));
    let largest = errors(map, &meshed.mesh.positions, &meshed.mesh.triangles).largest;
    let own_rounding = 1e-14 * f64::from(high.abs().max(low.abs()));
    assert!(largest <= meshed.error + own_rounding, "true error {largest}, reported {}", meshed.error);
    assert!(meshed.error <= meshed.tolerance, "error {} at tolerance {}", meshed.error, meshed.tolerance);
}
