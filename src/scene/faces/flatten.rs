//! Splits a flat region, given only by its boundary, into faces.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::convex::{Flat, edges};
use super::face::Face;
use crate::scene::chart::Corner;

/// `boundary` has the region on the left of each edge, and may have holes, slits and several parts. `None` if it
/// crosses itself or covers anything twice.
pub(super) fn flatten(corners: &[Corner], boundary: &[[usize; 2]], normal: DVec3) -> Option<Vec<Face>> {
    let flat: Flat<'_> = Flat::new(corners, normal);
    let outlines: Vec<Vec<usize>> = outlines(&flat, boundary);
    let pieces: Vec<Vec<usize>> = match &outlines[..] {
        [only] if flat.is_convex(only) => outlines,
        _ => {
            let boundary: Vec<[usize; 2]> = outlines.iter().flat_map(|outline| edges(outline)).collect();
            let kept: FxHashSet<[usize; 2]> = boundary.iter().copied().collect();
            let triangles: Vec<[usize; 3]> = fill(&flat.points, &boundary).filter(|_| kept.len() == boundary.len())?;
            flat.pieces(&triangles, |edge| kept.contains(&edge))
        }
    };
    Some(pieces.iter().map(|piece| Face::new(piece.iter().map(|&index| corners[index]), Some(normal))).collect())
}

/// The boundary as closed outlines, without collinear corners.
fn outlines(flat: &Flat<'_>, boundary: &[[usize; 2]]) -> Vec<Vec<usize>> {
    let mut leaving: Vec<Vec<usize>> = vec![Vec::new(); flat.points.len()];
    boundary.iter().for_each(|&[from, to]| leaving[from].push(to));
    let forks: Vec<bool> = leaving.iter().map(|ways| ways.len() > 1).collect();
    let mut outlines: Vec<Vec<usize>> = Vec::new();
    for &[start, _] in boundary {
        // As many edges leave each corner as arrive there, so a walk ends where it began.
        let (mut outline, mut at) = (Vec::new(), start);
        while let Some(next) = leaving[at].pop() {
            outline.push(std::mem::replace(&mut at, next));
        }
        if !outline.is_empty() {
            outlines.push(flat.turning(&outline, |corner| forks[corner]));
        }
    }
    outlines
}

/// The constrained Delaunay triangles on the left of a boundary.
fn fill(points: &[DVec2], boundary: &[[usize; 2]]) -> Option<Vec<[usize; 3]>> {
    let mut used: Vec<usize> = boundary.iter().map(|&[from, _]| from).collect();
    used.sort_unstable();
    used.dedup();
    let walls: Vec<[usize; 2]> =
        boundary.iter().map(|edge| edge.map(|corner| used.partition_point(|&other| other < corner))).collect();
    let vertex = |&corner: &usize| spade::mitigate_underflow(Point2::new(points[corner].x, points[corner].y));
    let mut crosses: bool = false;
    let mesh: ConstrainedDelaunayTriangulation<Point2<f64>> =
        ConstrainedDelaunayTriangulation::try_bulk_load_cdt(used.iter().map(vertex).collect(), walls.clone(), |_| {
            crosses = true;
        })
        .ok()?;
    if crosses || mesh.num_vertices() != used.len() {
        return None;
    }
    let wall = |ends: &[usize; 2]| -> Option<FixedDirectedEdgeHandle> {
        let [from, to] = ends.map(FixedVertexHandle::from_index);
        Some(mesh.get_edge_from_neighbors(from, to)?.fix())
    };
    let mut open: Vec<FixedDirectedEdgeHandle> = walls.iter().map(wall).collect::<Option<_>>()?;
    let walls: FxHashSet<FixedDirectedEdgeHandle> = open.iter().copied().collect();
    let (mut seen, mut triangles) = (vec![false; mesh.num_all_faces()], Vec::new());
    while let Some(entry) = open.pop() {
        let triangle = mesh.directed_edge(entry).face().as_inner()?;
        if std::mem::replace(&mut seen[triangle.fix().index()], true) {
            continue;
        }
        triangles.push(triangle.vertices().map(|vertex| used[vertex.fix().index()]));
        for edge in triangle.adjacent_edges().into_iter().filter(|edge| !walls.contains(&edge.fix())) {
            // A boundary edge reached from its right side has the region on both sides, so the region overlaps itself.
            open.push(Some(edge.rev().fix()).filter(|beyond| !walls.contains(beyond))?);
        }
    }
    Some(triangles)
}
