//! Validates a mesh from a file against its tile.
//!
//! If all triangles face up, and all edges but the rim's cancel in pairs, the triangles cover the tile exactly once. If
//! the rim also has the vertices that the mesher would keep, the tile joins its neighbours without cracks.

use crate::height::Extent;
use crate::mesher::{GridVertex, Window, WindowMesh};

/// `sides` are the vertices that the first row, last column, last row and first column must have, ascending. The
/// error is not measured again, which would take much of the time that a pack saves.
pub(crate) fn is_sound(mesh: &WindowMesh, window: Window<'_>, tolerance: f32, sides: &[Vec<u16>; 4]) -> bool {
    let Extent { low, high, holes } = Extent::of(window.samples);
    let is_inside = |vertex: &GridVertex| {
        u32::from(vertex.column) < window.columns
            && u32::from(vertex.row) < window.rows
            && (low..=high).contains(&vertex.height)
    };
    !holes
        && (0.0..=tolerance).contains(&mesh.error)
        && mesh.vertices.iter().all(is_inside)
        && mesh.triangles.iter().all(|&triangle| faces_up(mesh, triangle))
        && rim(mesh, window, sides).is_some_and(|rim| is_closed_by(mesh, &rim))
}

fn faces_up(mesh: &WindowMesh, triangle: [u32; 3]) -> bool {
    let place = |index: u32| mesh.vertices.get(index as usize).map(|it| [it.column, it.row].map(i32::from));
    let [Some(a), Some(b), Some(c)] = triangle.map(place) else { return false };
    (b[1] - a[1]) * (c[0] - a[0]) > (b[0] - a[0]) * (c[1] - a[1])
}

/// The vertices around the tile, against the direction of the triangles' edges. `None` unless they are exactly the
/// vertices of `sides`, at the heights of their samples.
fn rim(mesh: &WindowMesh, window: Window<'_>, sides: &[Vec<u16>; 4]) -> Option<Vec<u32>> {
    let [right, bottom] = [window.columns, window.rows].map(|samples| samples as u16 - 1);
    let way_round = |column: u16, row: u16| -> Option<u16> {
        if row == 0 || column == right {
            Some(column + row)
        } else {
            (row == bottom || column == 0).then(|| 2 * (right + bottom) - column - row)
        }
    };
    let mut found: Vec<(u16, u32)> = Vec::new();
    for (&GridVertex { column, row, height }, index) in mesh.vertices.iter().zip(0..) {
        let Some(way) = way_round(column, row) else { continue };
        if height != window.samples[usize::from(row) * window.columns as usize + usize::from(column)] {
            return None;
        }
        found.push((way, index));
    }
    found.sort_unstable();

    let place = |side: usize, at: u16| [[at, 0], [right, at], [at, bottom], [0, at]][side];
    let places = (0..4).flat_map(|side| sides[side].iter().map(move |&at| place(side, at)));
    let mut wanted: Vec<u16> = places.filter_map(|[column, row]| way_round(column, row)).collect();
    wanted.sort_unstable();
    wanted.dedup();
    found.iter().map(|(way, _)| way).eq(&wanted).then(|| found.iter().map(|&(_, index)| index).collect())
}

/// Whether the edges of the triangles and of the rim are each walked equally often both ways.
fn is_closed_by(mesh: &WindowMesh, rim: &[u32]) -> bool {
    // The corners at a vertex form a linked list, so this takes linear time at any valence.
    const END: u32 = u32::MAX;
    let mut last: Vec<u32> = vec![END; mesh.vertices.len()];
    let mut corners: Vec<(u32, [u32; 2])> = Vec::with_capacity(3 * mesh.triangles.len() + rim.len());
    let mut add = |from: u32, at: u32, to: u32| {
        let before: u32 = std::mem::replace(&mut last[at as usize], corners.len() as u32);
        corners.push((before, [from, to]));
    };
    for &[a, b, c] in &mesh.triangles {
        add(c, a, b);
        add(a, b, c);
        add(b, c, a);
    }
    (0..rim.len()).for_each(|at| add(rim[at], rim[(at + 1) % rim.len()], rim[(at + 2) % rim.len()]));

    // For the current vertex and each neighbour: the edges to that neighbour minus the edges from it.
    let mut excess: Vec<i32> = vec![0; mesh.vertices.len()];
    last.into_iter().all(|last| {
        let around = || std::iter::successors(corners.get(last as usize), |(before, _)| corners.get(*before as usize));
        for &(_, [from, to]) in around() {
            excess[to as usize] += 1;
            excess[from as usize] -= 1;
        }
        // The excesses sum to zero, so none is negative unless another is positive.
        around().all(|&(_, [_, to])| excess[to as usize] == 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// ```text
    ///   0───4───3    A spike in the middle of 5×5 samples, and a dent in the first row.
    ///   │ ╲ │ ╱ │
    ///   │   5   │
    ///   │ ╱   ╲ │
    ///   1───────2
    /// ```
    fn is_sound_after(change: impl FnOnce(&mut WindowMesh)) -> bool {
        let mut samples = [1.0; 25];
        (samples[2], samples[12]) = (0.0, 2.0);
        let vertex =
            |[column, row]: [u16; 2]| GridVertex { column, row, height: samples[usize::from(row * 5 + column)] };
        let vertices = [[0, 0], [0, 4], [4, 4], [4, 0], [2, 0], [2, 2]].map(vertex).to_vec();
        let mut mesh = WindowMesh { vertices, triangles: (0..5).map(|it| [it, (it + 1) % 5, 5]).collect(), error: 0.5 };
        change(&mut mesh);
        let sides = [vec![0, 2, 4], vec![0, 4], vec![0, 4], vec![0, 4]];
        is_sound(&mesh, Window::new(&mut Vec::new(), [5, 5], |out| out.extend(samples)), 0.5, &sides)
    }

    fn add(mesh: &mut WindowMesh, [column, row]: [u16; 2], triangles: &[[u32; 3]]) {
        mesh.vertices.push(GridVertex { column, row, height: 1.0 });
        mesh.triangles.splice(..1, triangles.iter().copied());
    }

    #[test]
    fn only_a_whole_sheet_with_the_right_rim_is_sound() {
        assert!(is_sound_after(|_| {}));
        assert!(is_sound_after(|mesh| add(mesh, [1, 2], &[[0, 1, 6], [1, 5, 6], [5, 0, 6]])));
        type Fault = fn(&mut WindowMesh);
        let faults: [(&str, Fault); 13] = [
            ("a gap", |mesh| _ = mesh.triangles.pop()),
            ("no triangles", |mesh| mesh.triangles.clear()),
            ("a second sheet", |mesh| mesh.triangles.extend_from_within(..)),
            ("a fold", |mesh| add(mesh, [3, 2], &[[0, 1, 6], [1, 5, 6], [5, 0, 6]])),
            ("a T-junction", |mesh| add(mesh, [1, 1], &[[0, 1, 6], [1, 5, 6]])),
            ("a vertex twice", |mesh| add(mesh, [2, 2], &[[0, 1, 6]])),
            ("a vertex more on the rim", |mesh| add(mesh, [0, 2], &[[0, 6, 5], [6, 1, 5]])),
            ("another place on the rim", |mesh| mesh.vertices[4] = GridVertex { column: 1, row: 0, height: 1.0 }),
            ("another height on the rim", |mesh| mesh.vertices[4].height = 0.5),
            ("no height", |mesh| mesh.vertices[5].height = f32::NAN),
            ("a place outside", |mesh| mesh.vertices[5].row = u16::MAX),
            ("an index outside", |mesh| mesh.triangles[0][2] = 6),
            ("too much error", |mesh| mesh.error = 0.6),
        ];
        faults.into_iter().for_each(|(name, fault)| assert!(!is_sound_after(fault), "{name}"));
    }
}
