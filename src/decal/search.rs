//! Finds the triangles of one piece that are under a box. A piece is expanded once for all the decals on it.

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3A};
use smallvec::SmallVec;

use super::projector::Projector;
use crate::geometry::Aabb;
use crate::scene::moved_box;
use crate::tessellator::{Form, Piece, PieceId, Selection};

/// Consecutive triangles are close together, so this many share one bounding box.
const RUN: usize = 32;
/// The rounding error of an `f32` position relative to its piece's size, and of an `f64` position relative to its own
/// magnitude.
const ROUNDING: [f64; 2] = [2e-6, 1e-14];
const UNUSED: u32 = u32::MAX;

/// A piece's bounding box, padded for rounding error and transformed from its own space by `to_space`.
pub(super) fn bounds_in(piece: &Piece<'_>, to_space: &DAffine3) -> [DVec3; 2] {
    let bounds: Aabb = piece.unplaced().bounds();
    let own: [DVec3; 2] = [bounds.min() - slack(&bounds), bounds.max() + slack(&bounds)];
    if piece.pose.is_some() { moved_box(own, to_space) } else { own }
}

#[inline]
fn slack(bounds: &Aabb) -> f64 {
    (bounds.max() - bounds.min()).max_element() * ROUNDING[0] + bounds.max().abs().max_element() * ROUNDING[1]
}

/// A projector, prepared for one piece.
pub(super) struct Beam<'a> {
    projector: &'a Projector,
    /// From the piece's own space to the projector's. `projection` goes on to decal coordinates.
    turn: DMat3,
    pub projection: DAffine3,
    /// The decal's box in decal coordinates, padded for rounding error.
    region: Aabb,
    holds_piece: bool,
}

impl<'a> Beam<'a> {
    /// `None` if the piece's shell shows that the decal misses the piece.
    pub fn new(projector: &'a Projector, piece: &Piece<'_>, to_space: &DAffine3) -> Option<Self> {
        let (projection, bounds) = (projector.projection * *to_space, piece.unplaced().bounds());
        let margin: DVec3 = projection.matrix3.abs() * DVec3::splat(slack(&bounds)) + ROUNDING[0];
        let hull: [DVec3; 8] = match piece.form {
            Form::Part(_, part) if let Some(placement) = part.placement() => placement.hull(),
            _ => bounds.corners(),
        };
        let hull: Aabb = Aabb::from_points(hull.map(|corner| projection.transform_point3(corner)));
        let region: Aabb = Aabb::new(-margin, 1.0 + margin);
        let holds_piece: bool = region.contains(hull.min()) && region.contains(hull.max());
        let meets: bool = projector.reaches(piece) && projection.is_finite() && region.intersects(&hull);
        meets.then_some(Self { projector, turn: to_space.matrix3, projection, region, holds_piece })
    }

    fn is_faced_by(&self, piece: &Piece<'_>, span: usize) -> bool {
        self.projector.is_faced_by(
            &piece.unplaced().span(span).basis.chart,
            self.turn,
            &piece.materials[piece.material()],
        )
    }
}

pub(super) enum Found {
    Nothing,
    Some(Selection),
    /// The whole piece. It needs no list of triangles.
    All,
}

#[derive(Default)]
pub(super) struct Search {
    /// The piece that `positions` and `triangles` hold, in its own space, and the origin that it was expanded from.
    expanded: Option<(PieceId, DVec3)>,
    positions: Vec<Vec3A>,
    triangles: Vec<[u32; 3]>,
    runs: Vec<[Vec3A; 2]>,
    // Working memory.
    under: Vec<u32>,
    /// For each of the piece's vertices, its index in the selection. All are [`UNUSED`] between searches.
    numbers: Vec<u32>,
}

impl Search {
    pub fn find(&mut self, piece: &Piece<'_>, beam: &Beam<'_>) -> Found {
        if piece.span_count() == 1 {
            if !beam.is_faced_by(piece, 0) {
                return Found::Nothing;
            } else if beam.holds_piece {
                return Found::All;
            }
        }
        let origin: DVec3 = piece.unplaced().bounds().center();
        if self.expanded.replace((piece.id(), origin)) != Some((piece.id(), origin)) {
            self.expand(&piece.unplaced(), origin);
        }
        self.list_under(&(beam.projection * DAffine3::from_translation(origin)), &beam.region);
        self.select(piece, beam)
    }

    fn expand(&mut self, piece: &Piece<'_>, origin: DVec3) {
        self.positions.resize(piece.vertex_count(), Vec3A::ZERO);
        self.numbers.resize(piece.vertex_count(), UNUSED);
        self.triangles.resize(piece.triangle_count(), [0; 3]);
        piece.positions(origin, &mut self.positions);
        piece.triangles(0, &mut self.triangles);
        self.runs.clear();
        self.runs.extend(self.triangles.chunks(RUN).map(|run| {
            run.iter().fold([Vec3A::INFINITY, Vec3A::NEG_INFINITY], |[low, high], triangle| {
                let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
                [low.min(a.min(b).min(c)), high.max(a.max(b).max(c))]
            })
        }));
    }

    /// Lists in `under` the triangles that touch `region` once they are transformed by `projection`.
    fn list_under(&mut self, projection: &DAffine3, region: &Aabb) {
        let (least, most) = (region.min().as_vec3a(), region.max().as_vec3a());
        let meets = |low: Vec3A, high: Vec3A| (low.cmple(most) & least.cmple(high)).all();
        let project: Affine3A = projection.as_affine3a();
        let spread = project.matrix3.abs();
        self.under.clear();
        for ((&[low, high], run), first) in self.runs.iter().zip(self.triangles.chunks(RUN)).zip((0..).step_by(RUN)) {
            let (centre, half) = (project.transform_point3a((low + high) / 2.0), spread * (high - low) / 2.0);
            if !meets(centre - half, centre + half) {
                continue;
            }
            let is_inside: bool = meets(centre + half, centre - half);
            let touches = |triangle: &[u32; 3]| {
                let corners @ [a, b, c] = triangle.map(|it| project.transform_point3a(self.positions[it as usize]));
                meets(a.min(b).min(c), a.max(b).max(c))
                    && (meets(a, a) || region.touches(corners.map(|corner| corner.as_dvec3())))
            };
            self.under.extend((first..).zip(run).filter(|(_, it)| is_inside || touches(it)).map(|(number, _)| number));
        }
    }

    /// Makes a mesh of the listed triangles whose facets face the projector.
    fn select(&mut self, piece: &Piece<'_>, beam: &Beam<'_>) -> Found {
        let (mut vertices, mut spans) = (Vec::<u32>::new(), SmallVec::new());
        let (mut triangles, mut rest) = (Vec::<[u32; 3]>::with_capacity(self.under.len()), &self.under[..]);
        while let Some(&first) = rest.first() {
            let (span, end): (usize, usize) = match piece.form {
                Form::Part(..) => (0, usize::MAX),
                Form::Copied(copy) => {
                    let span: usize = copy.chunk.span_of(first);
                    (span, copy.chunk.triangles_of(span).end)
                }
            };
            let own: &[u32];
            (own, rest) = rest.split_at(rest.partition_point(|&triangle| (triangle as usize) < end));
            if piece.span_count() > 1 && !beam.is_faced_by(piece, span) {
                continue;
            }
            let mut number = |vertex: u32| {
                let number: &mut u32 = &mut self.numbers[vertex as usize];
                if *number == UNUSED {
                    *number = vertices.len() as u32;
                    vertices.push(vertex);
                }
                *number
            };
            triangles.extend(own.iter().map(|&triangle| self.triangles[triangle as usize].map(&mut number)));
            spans.push((span as u32, vertices.len() as u32));
        }
        vertices.iter().for_each(|&vertex| self.numbers[vertex as usize] = UNUSED);
        match triangles.len() {
            0 => Found::Nothing,
            count if count == piece.triangle_count() => Found::All,
            _ => Found::Some(Selection { vertices: vertices.into(), triangles: triangles.into(), spans }),
        }
    }
}
