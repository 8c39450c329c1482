//! Triangles for a polygon that is concave, twisted or textured unevenly.

use glam::DVec2;
use rustc_hash::FxHashSet;

/// Triangles whose edges cancel to exactly the polygon's outline, whatever its shape. Some may have no area.
pub(super) fn triangulate(points: &[DVec2], corners: &[usize]) -> Vec<[usize; 3]> {
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(corners.iter().map(|&corner| points[corner].to_array()), &[], &mut indices);

    // Ear clipping keeps the corners' cyclic order, so ascending indices have the polygon's own winding.
    let mut triangles: Vec<[usize; 3]> = indices.as_chunks::<3>().0.to_vec();
    triangles.iter_mut().for_each(|triangle| triangle.sort_unstable());

    // Ear clipping skips collinear corners. A neighbour may end at one, so each gets a triangle again.
    let mut open: FxHashSet<[usize; 2]> = FxHashSet::default();
    let outline = (0..corners.len()).map(|from| [from, (from + 1) % corners.len()]);
    for [from, to] in outline.chain(triangles.iter().flat_map(|&[a, b, c]| [[b, a], [c, b], [a, c]])) {
        if !open.remove(&[to, from]) {
            open.insert([from, to]);
        }
    }
    let mut open: std::collections::BTreeSet<[usize; 2]> = open.into_iter().collect();
    while let Some([apex, mut at]) = open.pop_first() {
        while let Some(&[_, next]) = open.range([at, 0]..[at + 1, 0]).next() {
            open.remove(&[at, next]);
            if next == apex {
                break;
            }
            triangles.push([apex, at, next]);
            at = next;
        }
    }
    triangles.into_iter().map(|triangle| triangle.map(|place| corners[place])).collect()
}
