//! Normals for faces that have none.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::draft::Face;
use crate::scene::SAME_DIRECTION;
use crate::sets::Sets;

/// A flat region is ignored in a vertex's normal if another region there is this many times as large.
const OUTWEIGHED: f64 = 5.0;

/// The bits of a directed edge's two ends, and its smoothing group.
type EdgeKey = ([[u64; 3]; 2], u32);

/// Gives the corners around a vertex a shared normal, where their faces meet at `crease_degrees` or less. It is the
/// mean of those faces' normals, weighted by corner angle so that it does not depend on the triangulation. A chamfer
/// next to a large flat region is ignored, since it would tilt that region's relief.
pub(super) fn fill_normals(faces: &mut [Face], crease_degrees: f64) {
    let mut bare: Vec<(DVec3, &mut Face)> = (faces.iter_mut())
        .filter(|face| face.normals.is_empty() && face.smoothing != 0)
        .filter_map(|face| Some((face.area().try_normalize()?, face)))
        .collect();
    let least_cosine: f64 = crease_degrees.to_radians().cos() - 1e-9;
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);

    // Corners are numbered consecutively across all faces. Each smooth edge joins the corners at both of its ends.
    let corner_count: usize = bare.iter().map(|(_, face)| face.positions.len()).sum();
    let mut sets: Sets = Sets::new(corner_count);
    let mut regions: Sets = Sets::new(bare.len());
    // For each corner, its face and its weighted normal.
    let mut shares: Vec<(usize, DVec3)> = Vec::with_capacity(corner_count);
    let mut edges: FxHashMap<EdgeKey, ([usize; 2], usize)> = FxHashMap::default();
    for (number, (normal, face)) in bare.iter().enumerate() {
        let (first, count) = (shares.len(), face.positions.len());
        for (corner, &here) in face.positions.iter().enumerate() {
            let (before, next) = (face.positions[(corner + count - 1) % count], face.positions[(corner + 1) % count]);
            let (ahead, back) = (next - here, before - here);
            let angle: f64 = ahead.cross(back).dot(*normal).atan2(ahead.dot(back)).rem_euclid(std::f64::consts::TAU);
            shares.push((number, *normal * angle));
            let ends: [usize; 2] = [first + corner, first + (corner + 1) % count];
            if let Some(&(theirs, other)) = edges.get(&([key(next), key(here)], face.smoothing))
                && normal.dot(bare[other].0) >= least_cosine
            {
                sets.join(ends[0], theirs[1]);
                sets.join(ends[1], theirs[0]);
                if normal.abs_diff_eq(bare[other].0, SAME_DIRECTION) {
                    regions.join(number, other);
                }
            }
            edges.insert(([key(here), key(next)], face.smoothing), (ends, number));
        }
    }

    let (mut areas, mut largest) = (vec![0.0; bare.len()], vec![0.0_f64; shares.len()]);
    bare.iter().enumerate().for_each(|(number, (_, face))| areas[regions.root(number)] += face.area().length());
    let areas: Vec<f64> = shares.iter().map(|&(number, _)| areas[regions.root(number)]).collect();
    let roots: Vec<usize> = (0..shares.len()).map(|corner| sets.root(corner)).collect();
    roots.iter().zip(&areas).for_each(|(&root, &area)| largest[root] = largest[root].max(area));
    let mut sums: Vec<DVec3> = vec![DVec3::ZERO; shares.len()];
    for corner in (0..shares.len()).filter(|&corner| areas[corner] * OUTWEIGHED > largest[roots[corner]]) {
        sums[roots[corner]] += shares[corner].1;
    }
    let mut roots = roots.into_iter();
    for (normal, face) in &mut bare {
        let own = roots.by_ref().take(face.positions.len());
        face.normals = own.map(|root| sums[root].normalize_or(*normal)).collect();
    }
}
