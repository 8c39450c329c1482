//! Joins the meshes of tiles into one. Each is welded as soon as all earlier tiles have been, so few are held at a
//! time.

use rustc_hash::FxHashMap;

use super::grid::Rect;
use super::surface::Surface;

/// The mesh of one tile.
pub(super) struct Part {
    pub tile: Rect,
    pub mesh: Surface,
    /// Whether the vertices on its sides are worth trying to remove.
    pub has_costly_sides: bool,
}

#[derive(Default)]
pub(super) struct Welder {
    pub whole: Surface,
    /// The vertices on the tiles' sides that are worth trying to remove.
    pub pending: Vec<u32>,
    /// The index in `whole` of each vertex on the tiles' sides, by position.
    shared: FxHashMap<[i32; 2], u32>,
    /// The parts that arrived before an earlier one.
    early: FxHashMap<usize, Part>,
    pub welded: usize,
}

impl Welder {
    /// Adds the part of the tile with index `number`.
    pub fn add(&mut self, number: usize, part: Part) {
        self.early.insert(number, part);
        while let Some(part) = self.early.remove(&self.welded) {
            self.weld(part);
            self.welded += 1;
        }
    }

    fn weld(&mut self, Part { tile, mesh, has_costly_sides }: Part) {
        let Self { whole, pending, shared, .. } = self;
        let [[left, top], [right, bottom]] = [tile.first, tile.last].map(|place| place.map(|at| at << mesh.shift));
        let mut numbers: Vec<u32> = Vec::with_capacity(mesh.points.len());
        for &point in &mesh.points {
            let fresh: u32 = whole.points.len() as u32;
            let mut number: u32 = fresh;
            if point.x == left || point.x == right || point.y == top || point.y == bottom {
                number = *shared.entry([point.x, point.y]).or_insert(fresh);
                pending.extend((has_costly_sides && number != fresh).then_some(number));
            }
            if number == fresh {
                whole.points.push(point);
            }
            numbers.push(number);
        }
        let number = |corner: u32| numbers[corner as usize];
        whole.triangles.extend(mesh.triangles.iter().map(|&[a, b, c]| [number(a), number(b), number(c)]));
        (whole.shift, whole.error) = (mesh.shift, whole.error.max(mesh.error));
    }
}
