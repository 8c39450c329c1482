//! Applies (*presses*) imprints to a draft. The relief under them is meshed without them, so it comes from the same
//! tiles as on any other wall. Only the triangles that they touch get more vertices.

use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::draft::Draft;
use super::fit::Fit;
use super::insertion::{Insertion, Spot};
use super::misfit::{Known, Misfit};
use super::sheet::{Sheet, SheetVertex};
use crate::scene::{Imprint, Imprints, Near, rect_around};

/// The tolerance is at least this share of how far the imprints move the relief, so that refinement ends even at a
/// tolerance of zero.
const FINEST: f64 = 1.0 / 4096.0;
/// The most vertices added to one patch. At this limit the patch reports the remaining error.
const MOST_ADDED: usize = 1 << 19;

/// The imprints in one window.
pub(crate) struct Press {
    pub imprints: Vec<Arc<Imprint>>,
    /// The window's first sample, relative to the chart's origin.
    pub first: DVec2,
    /// The material's midlevel and height scale.
    pub midlevel: f64,
    pub scale: f64,
}

/// Measures the triangles of a sheet against the stamped surface.
struct Judge<'a> {
    press: &'a Press,
    fit: &'a Fit,
    imprints: Imprints,
    /// In world units, as are the errors that it is compared with.
    tolerance: f64,
    known: Known,
}

impl Press {
    /// A pressed patch may err by this many times the tolerance that its relief is meshed to: one step more.
    pub const ROOM: f64 = std::f64::consts::SQRT_2 - 1e-5;

    /// `tolerance` is the draft's.
    pub(super) fn apply(&self, draft: &mut Draft, fit: &Fit, tolerance: f64) {
        let imprints: Imprints = Imprints::of(self.imprints.iter().cloned());
        let left: f64 = (tolerance * Self::ROOM - draft.error.min(tolerance)) * self.scale.abs() * (1.0 - 1e-6);
        let tolerance: f64 = left.max((imprints.whole[1] - imprints.whole[0]) * FINEST);
        let mut judge: Judge<'_> = Judge { press: self, fit, imprints, tolerance, known: Known::default() };
        draft.error += judge.refine(&mut draft.sheet) / self.scale.abs();
        for vertex in &mut draft.sheet.vertices {
            let point: DVec3 = self.point(vertex);
            vertex.at.z += (judge.imprints.pressed(point.xy(), point.z) - point.z) / self.scale;
        }
    }

    /// A vertex as grid coordinates and an offset, which is the form that imprints use.
    fn point(&self, vertex: &SheetVertex) -> DVec3 {
        (vertex.cell() + self.first).extend((vertex.at.z - self.midlevel) * self.scale)
    }
}

impl Judge<'_> {
    /// Inserts vertices until every triangle is within the tolerance. Returns the remaining error.
    ///
    /// The largest triangle is refined first. With the worst first, vertices could pile up without end beside a long
    /// edge that errs slightly less.
    fn refine(&mut self, sheet: &mut Sheet) -> f64 {
        let touched: Vec<u32> =
            (0..).zip(&sheet.triangles).filter(|(_, it)| self.touches(sheet, **it)).map(|it| it.0).collect();
        // A changed triangle's error is `None` until it is evaluated again.
        let (mut errors, mut largest) = (Vec::<Option<f64>>::new(), BinaryHeap::<(u64, u32)>::new());
        let (most, mut mesh) = (sheet.vertices.len() + MOST_ADDED, Insertion::new(sheet, &touched));
        mesh.changed = touched;
        loop {
            errors.resize(mesh.sheet.triangles.len(), Some(0.0));
            for number in mesh.changed.drain(..) {
                errors[number as usize] = None;
                largest.push((size(mesh.sheet, number), number));
            }
            let Some((listed, number)) = largest.pop() else { return errors.into_iter().flatten().fold(0.0, f64::max) };
            if errors[number as usize].is_none() && listed == size(mesh.sheet, number) {
                match self.verdict(mesh.sheet, mesh.sheet.triangles[number as usize]) {
                    (_, Some(spot)) if mesh.sheet.vertices.len() < most => mesh.insert(number, spot),
                    (error, _) => errors[number as usize] = Some(error),
                }
            }
        }
    }

    fn corners(&self, sheet: &Sheet, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.press.point(&sheet.vertices[index as usize]))
    }

    fn touches(&self, sheet: &Sheet, triangle: [u32; 3]) -> bool {
        self.imprints.reach_into(rect_around(self.corners(sheet, triangle).map(|corner| corner.xy())))
    }

    /// A triangle's error, and where it needs a vertex.
    fn verdict(&mut self, sheet: &Sheet, triangle: [u32; 3]) -> (f64, Option<Spot>) {
        let corners: [DVec3; 3] = self.corners(sheet, triangle);
        let grids: [DVec2; 3] = corners.map(|corner| corner.xy());
        let near: Near<'_> = self.imprints.deep(rect_around(grids));
        if near.is_empty() {
            return (0.0, None);
        }
        let step = |edge: usize| grids[(edge + 1) % 3] - grids[edge];
        let Misfit { offsets, error, worst } = Misfit::new(triangle, corners, &near, &mut self.known);
        // Shallow imprints that do not overlap err by no more than the deepest one.
        let [down, up] = Imprints::moves(near.iter().copied());
        let bent = (0..3).map(|edge| (offsets[(edge + 1) % 3] - offsets[edge]).abs() * self.fit.turn(step(edge)) / 3.0);
        let (error, bent) = (error.min(up - down), bent.fold(0.0, f64::max));
        let spot: Option<Spot> = match error + bent > self.tolerance {
            true => Some(worst.filter(|_| error > bent).map_or(Spot::halving(grids), |it| Spot::near(it, grids))),
            false => near.iter().find_map(|imprint| streak(imprint, grids)),
        };
        (error + bent, spot)
    }
}

/// The bit pattern of a triangle's longest squared edge length, which sorts like the value.
fn size(sheet: &Sheet, number: u32) -> u64 {
    let [a, b, c] = sheet.triangles[number as usize].map(|index| sheet.vertices[index as usize].cell());
    a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).to_bits()
}

/// Where to split a long edge that starts on a brush's slope, and would smear that slope's normal far beyond the brush.
fn streak(imprint: &Imprint, grids: [DVec2; 3]) -> Option<Spot> {
    let points: [DVec2; 3] = grids.map(|grid| imprint.point.at(grid));
    (0..3).find_map(|edge| {
        let (from, to) = (points[edge], points[(edge + 1) % 3]);
        let widths: f64 = (to - from).abs().max_element() / imprint.brush.cells().max_element();
        let is_sloped = |point: DVec2| imprint.brush.range_in([point - 0.5, point + 0.5]) != [0.0; 2];
        match widths > 2.0 {
            true if is_sloped(from) => Some(Spot::Edge(edge, 1.1 / widths)),
            true if is_sloped(to) => Some(Spot::Edge(edge, 1.0 - 1.1 / widths)),
            _ => None,
        }
    })
}
