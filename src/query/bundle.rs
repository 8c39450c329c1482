//! A *bundle*: cached triangles with a bounding volume hierarchy over them.

use glam::{DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::boxes::Boxes;
use super::probe::{Hull, Kind, Piece, Probe};
use super::tree::Tree;
use crate::scene::{FacetId, box_around};
use crate::surface::SurfacePoint;

pub(super) struct Bundle {
    /// The parts that stamps touch were left out, and must be searched separately.
    pub has_stamps: bool,
    slack: f64,
    points: Box<[SurfacePoint]>,
    triangles: Box<[([u32; 3], Kind)]>,
    tree: Tree,
}

impl Bundle {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.points) + size_of_val(&*self.triangles) + self.tree.bytes()
    }

    /// Passes a probe the triangles whose boxes it enters, nearest first.
    #[inline]
    pub fn visit(&self, probe: &mut impl Probe) {
        self.tree.search(probe, &mut |number, probe| {
            let ([a, b, c], kind) = self.triangles[number];
            let corners = [self.points[a as usize], self.points[b as usize], self.points[c as usize]];
            probe.take(&Piece::new(corners, kind, self.slack));
        });
    }
}

/// A probe that accepts every triangle, to build a [`Bundle`].
#[derive(Default)]
pub(super) struct Collector {
    pub has_stamps: bool,
    slack: f64,
    points: Vec<SurfacePoint>,
    numbers: FxHashMap<(FacetId, [u64; 5]), u32>,
    triangles: Vec<([u32; 3], Kind)>,
}

impl Collector {
    pub fn finish(self) -> Bundle {
        let Self { has_stamps, slack, points, triangles, .. } = self;
        let bounds = |corners: [u32; 3]| box_around(corners.map(|it| points[it as usize].position), slack);
        let tree: Tree = Tree::new(triangles.iter().map(|it| bounds(it.0)));
        Bundle { has_stamps, slack, points: points.into(), triangles: triangles.into(), tree }
    }
}

impl Probe for Collector {
    type Aim = ();

    fn enters(&self, _: [DVec3; 2]) -> Option<f64> {
        Some(0.0)
    }

    fn aim(&self, _: DVec3) {}

    fn enters_each(&self, _: &(), _: &Boxes) -> Vec4 {
        Vec4::ZERO
    }

    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        Some(bounds)
    }

    fn limit(&self) -> f64 {
        f64::INFINITY
    }

    fn reaches(&self, _: &Hull<'_>) -> bool {
        true
    }

    fn take(&mut self, piece: &Piece) {
        if !piece.has_area() {
            return;
        }
        let corners: [u32; 3] = piece.corners.map(|corner| {
            let SurfacePoint { position: DVec3 { x, y, z }, facet, grid } = corner;
            *self.numbers.entry((facet, [x, y, z, grid.x, grid.y].map(f64::to_bits))).or_insert_with(|| {
                self.points.push(corner);
                self.points.len() as u32 - 1
            })
        });
        self.triangles.push((corners, piece.kind));
        self.slack = self.slack.max(piece.slack);
    }
}
