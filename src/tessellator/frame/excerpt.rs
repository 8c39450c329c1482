//! A whole piece, or a selection of its triangles. Both are expanded by the same sums, so their positions are
//! bit-equal.

use glam::{DAffine3, DVec3, Mat3A, Vec3, Vec3A};
use smallvec::SmallVec;

use super::piece::{Form, Piece, Span};
use crate::tessellator::part::{Copied, Pose};

/// Triangles of one piece, as a mesh of their own.
pub(crate) struct Selection {
    /// Each vertex's number in the piece.
    pub vertices: Box<[u32]>,
    /// Indices into `vertices`.
    pub triangles: Box<[[u32; 3]]>,
    /// The piece's spans that the selection uses, each with the end of its range in `vertices`.
    pub spans: SmallVec<[(u32, u32); 2]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'a> {
    pub piece: Piece<'a>,
    /// `None` for the whole piece.
    pub selection: Option<&'a Selection>,
}

impl<'a> From<Piece<'a>> for Excerpt<'a> {
    #[inline]
    fn from(piece: Piece<'a>) -> Self {
        Self { piece, selection: None }
    }
}

impl Piece<'_> {
    /// Fills `out`, which has one entry per vertex, with positions relative to `origin`.
    pub(crate) fn positions<P: Copy + From<Vec3A> + Into<Vec3A>>(&self, origin: DVec3, out: &mut [P]) {
        Excerpt::from(*self).positions(origin, out);
    }
}

impl<'a> Excerpt<'a> {
    #[inline]
    pub fn vertex_count(self) -> usize {
        self.selection.map_or_else(|| self.piece.vertex_count(), |it| it.vertices.len())
    }

    #[inline]
    pub fn triangle_count(self) -> usize {
        self.selection.map_or_else(|| self.piece.triangle_count(), |it| it.triangles.len())
    }

    /// The number in the piece of one of the excerpt's vertices.
    #[inline]
    pub fn vertex(self, index: usize) -> u32 {
        self.selection.map_or(index as u32, |it| it.vertices[index])
    }

    /// A vertex in the piece's own space, before any rounding to `f32`.
    pub fn precise(self, index: usize) -> DVec3 {
        match self.piece.form {
            Form::Part(parts, part) => parts.precise(part, self.vertex(index)),
            Form::Copied(Copied { chunk, .. }) => {
                chunk.origin + Vec3::from(chunk.positions[self.vertex(index) as usize]).as_dvec3()
            }
        }
    }

    /// Fills `out`, which has one entry per vertex, with positions relative to `origin`.
    pub fn positions<P: Copy + From<Vec3A> + Into<Vec3A>>(self, origin: DVec3, out: &mut [P]) {
        let now: Option<&DAffine3> = self.piece.pose.map(|Pose { now, .. }| now);
        match self.piece.form {
            Form::Part(parts, part) => {
                // Rotate last, so that a large instance keeps its precision near the origin.
                let origin: DVec3 = now.map_or(origin, |now| now.matrix3.transpose() * (origin - now.translation));
                match self.selection {
                    None => parts.positions(part, origin, out),
                    Some(selection) => parts.some_positions(part, &selection.vertices, origin, out),
                }
                if let Some(turn) = now.map(|now| Mat3A::from(now.matrix3.as_mat3())) {
                    out.iter_mut().for_each(|position| *position = (turn * (*position).into()).into());
                }
            }
            Form::Copied(Copied { chunk, .. }) => {
                let now: &DAffine3 = now.unwrap_or(&DAffine3::IDENTITY);
                let (turn, shift) =
                    (Mat3A::from(now.matrix3.as_mat3()), (now.transform_point3(chunk.origin) - origin).as_vec3a());
                let place = |(out, &position): (&mut P, &[f32; 3])| {
                    *out = (turn * Vec3A::from(Vec3::from(position)) + shift).into();
                };
                match self.selection {
                    None => out.iter_mut().zip(&chunk.positions).for_each(place),
                    Some(Selection { vertices, .. }) => {
                        out.iter_mut().zip(vertices.iter().map(|&it| &chunk.positions[it as usize])).for_each(place);
                    }
                }
            }
        }
    }

    /// Fills `out`, which has one entry per triangle, adding `base` to each index.
    pub fn triangles(self, base: u32, out: &mut [[u32; 3]]) {
        let Some(Selection { triangles, .. }) = self.selection else { return self.piece.triangles(base, out) };
        out.iter_mut().zip(triangles).for_each(|(out, own)| *out = own.map(|index| index + base));
    }

    /// The numbers of the piece's spans that the excerpt uses.
    pub fn span_numbers(self) -> impl Iterator<Item = usize> + use<'a> {
        let count: usize = self.selection.map_or(self.piece.span_count(), |it| it.spans.len());
        (0..count).map(move |index| self.selection.map_or(index, |it| it.spans[index].0 as usize))
    }

    /// The excerpt's spans, with vertex ranges in the excerpt's numbering.
    pub(super) fn spans(self) -> impl Iterator<Item = Span<'a>> + use<'a> {
        let mut start: usize = 0;
        self.span_numbers().enumerate().map(move |(index, number)| {
            let span: Span<'a> = self.piece.span(number);
            let Some(end) = self.selection.map(|it| it.spans[index].1 as usize) else { return span };
            Span { vertices: std::mem::replace(&mut start, end)..end, ..span }
        })
    }
}
