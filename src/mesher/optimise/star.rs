//! The faces around a vertex, laid out for vector code.

use crate::mesher::grid::{Point, area};
use crate::mesher::scan::{Batch, LANES};
use crate::mesher::topology::{Edge, Spoke, Triangulation};

/// A neighbour that the star's vertex can collapse into.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub vertex: u32,
    /// The cost that ranks the targets, as the bits of a float.
    pub cost: u32,
    /// How much the mesh would rise at the position of the removed vertex.
    pub lift: f32,
}

#[derive(Default)]
pub(super) struct Star {
    pub spokes: Vec<Spoke>,
    /// The spokes' faces, each with the vertex as its first corner. Batches beyond those that the spokes fill are
    /// unused.
    batches: Vec<Batch>,
}

impl Star {
    /// Gathers the star of the origin of `edge`.
    #[inline(always)]
    pub fn gather(&mut self, mesh: &Triangulation, edge: Edge) {
        mesh.star(edge, &mut self.spokes);
        if self.batches.len() * LANES < self.spokes.len() {
            self.batches.resize_with(self.spokes.len().div_ceil(LANES), Batch::default);
        }
        let centre: Point = mesh.point(edge);
        for (spokes, batch) in self.spokes.chunks(LANES).zip(&mut self.batches) {
            let mut second: Point = mesh.points[spokes[0].rim[0] as usize];
            for (lane, &Spoke { edge, rim }) in (0..LANES).zip(spokes) {
                let third: Point = mesh.points[rim[1] as usize];
                batch.firsts[lane] = edge as i32 & 3;
                batch.set(lane, 1, second);
                batch.set(lane, 2, third);
                second = third;
            }
            batch.count = spokes.len();
            batch.set_first_corners(centre);
        }
    }

    #[inline(always)]
    pub fn batches(&self) -> &[Batch] {
        &self.batches[..self.spokes.len().div_ceil(LANES)]
    }

    /// The area of the star's faces, in cells.
    #[inline(always)]
    pub fn cells(&self, shift: u32) -> f32 {
        let mut twice: i32 = 0;
        for batch in self.batches() {
            twice += batch
                .lanes()
                .map(|lane| batch.triangle(lane))
                .map(|[a, b, c]| area(a, b, c) >> (2 * shift))
                .sum::<i32>();
        }
        twice as f32 / 2.0
    }

    /// The faces as they would be with the vertex at `centre`.
    #[inline(always)]
    pub fn around(&mut self, centre: Point) -> &[Batch] {
        let batches: &mut [Batch] = &mut self.batches[..self.spokes.len().div_ceil(LANES)];
        batches.iter_mut().for_each(|batch| batch.set_first_corners(centre));
        batches
    }
}
