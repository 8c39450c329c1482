//! A facet's outline: its own corners, plus the corners of other faces that lie on its edges.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::key::mix;
use crate::scene::weld::Weld;

#[derive(Clone, Copy)]
pub(crate) struct OutlinePoint {
    /// Bit-equal for all facets that meet there.
    pub position: DVec3,
    pub grid: DVec2,
    /// The facet edge along which the outline continues from this point.
    pub edge: u8,
    /// The position along that edge: 0 at its start, and always less than 1.
    pub place: f64,
}

pub(crate) struct Outline {
    /// Counter-clockwise from the facet's first corner.
    pub points: SmallVec<[OutlinePoint; 4]>,
    /// The triangulation used without relief. No triangle has all three corners on one edge.
    pub triangles: SmallVec<[[u32; 3]; 2]>,
    /// A hash of the points.
    pub key: u64,
}

impl Outline {
    /// `corners` are the indices in `points` of the facet's own corners.
    pub(super) fn new(points: SmallVec<[OutlinePoint; 4]>, corners: &[u32]) -> Self {
        let key: u64 = points.iter().fold(0, |key, point| mix(key, Weld::new(point.position).key()));
        let mut outline: Self = Self { points, triangles: SmallVec::new(), key };
        for last in 2..corners.len() {
            outline.fill([0, corners[last - 1], corners[last]], [last == 2, true, last + 1 == corners.len()]);
        }
        outline
    }

    /// Adds a triangle, split recursively at the outline points on those of its sides that are `on_rim`.
    fn fill(&mut self, triangle: [u32; 3], on_rim: [bool; 3]) {
        let count: u32 = self.points.len() as u32;
        let steps = |side: usize| (triangle[(side + 1) % 3] + count - triangle[side]) % count;
        let Some(side) = (0..3).find(|&side| on_rim[side] && steps(side) > 1) else {
            return self.triangles.push(triangle);
        };
        let [a, b, c] = [0, 1, 2].map(|step| triangle[(side + step) % 3]);
        let middle: u32 = (a + steps(side) / 2) % count;
        self.fill([a, middle, c], [true, false, on_rim[(side + 2) % 3]]);
        self.fill([middle, b, c], [true, on_rim[(side + 1) % 3], false]);
    }

    /// The index of the point at `position`, which is at `place`, from 0 to 1, along `edge`.
    pub fn find(&self, edge: u8, place: f64, position: DVec3) -> u32 {
        let first: usize = self.points.partition_point(|point| (point.edge, point.place) < (edge, place));
        let mut numbers = (first..first + self.points.len()).map(|number| number % self.points.len());
        numbers.find(|&number| self.points[number].position == position).unwrap_or(0) as u32
    }

    /// The points that lie between the ends of an edge.
    pub fn inside(&self, edge: usize) -> &[OutlinePoint] {
        let start = |edge: usize| self.points.partition_point(|point| usize::from(point.edge) < edge);
        &self.points[start(edge) + 1..start(edge + 1)]
    }
}
