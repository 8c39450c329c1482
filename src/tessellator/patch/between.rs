//! Holds a mesh to a bound between its values too, where they are interpolated bilinearly.
//!
//! In a cell, a plane less a bilinear surface is a saddle, which has its extremes on the outline. So a triangle errs
//! most at a value under it, or on one of its edges: where that crosses a line of the grid, or at the top of the parabola
//! between two crossings.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::sheet::{Sheet, SheetVertex, edges};
use crate::field::Ruler;
use crate::mesher::Window;

/// No vertex errs by more than this share of the tolerance, so small triangles are sure to keep it.
const AT_VERTICES: f64 = 0.9;
/// For this many passes an edge is parted where it errs most. Then the longest is halved, which is sure to end.
const GREEDY_PASSES: u32 = 4;
const MOST_PASSES: u32 = 32;

pub(super) struct Bilinear<'a> {
    pub window: Window<'a>,
    /// From the values' columns and rows to the sheet's cells.
    pub ruler: Ruler,
    /// What a sheet's values have more.
    pub datum: f64,
}

impl Bilinear<'_> {
    /// Keeps a sheet's values within `range`, and parts its edges until it is within `tolerance`. Returns its error.
    pub fn hold(&self, sheet: &mut Sheet, [low, high]: [f64; 2], tolerance: f64) -> f64 {
        let on_surface = |vertex: &SheetVertex| {
            let value: f64 = self.at(self.ruler.back(vertex.cell())) + self.datum;
            if value.is_nan() { vertex.at.z } else { value }
        };
        for vertex in &mut sheet.vertices {
            // Cutting puts vertices between the values, where the mesher promised nothing.
            let value: f64 = on_surface(vertex);
            vertex.at.z = if (vertex.at.z - value).abs() > tolerance * AT_VERTICES { value } else { vertex.at.z }
                .clamp(low, high);
        }
        let (mut points, mut largest) = (Vec::<DVec3>::new(), 0.0_f64);
        // A height source can put values outside its bounds, where no vertex may follow them.
        let mut reachable: f64 = tolerance;
        for pass in 0..=MOST_PASSES {
            let first_new: u32 = points.len() as u32;
            points.extend(
                sheet.vertices[points.len()..].iter().map(|it| self.ruler.back(it.cell()).extend(it.at.z - self.datum)),
            );
            let is_new = |triangle: &&[u32; 3]| triangle.iter().any(|&index| index >= first_new);
            for &index in sheet.triangles.iter().filter(is_new).flatten() {
                let error: f64 = (points[index as usize].z - self.at(points[index as usize].xy())).abs();
                reachable = if error > tolerance { reachable.max(error * 1.25) } else { reachable };
            }
            let mut parted: FxHashMap<[u32; 2], f64> = FxHashMap::default();
            for &triangle in sheet.triangles.iter().filter(is_new) {
                let ends = |edge: [u32; 2]| edge.map(|index| points[index as usize]);
                let on_edges = edges(triangle).map(|edge| (self.along(ends(edge)), edge));
                let ((on_edge, share), edge) =
                    on_edges.into_iter().fold(on_edges[0], |a, b| if b.0.0 > a.0.0 { b } else { a });
                let error: f64 = on_edge.max(self.inside(triangle.map(|index| points[index as usize])));
                if error <= reachable || pass == MOST_PASSES {
                    largest = largest.max(error);
                } else if on_edge > reachable && pass < GREEDY_PASSES {
                    parted.insert(edge, share.clamp(0.1, 0.9));
                } else {
                    let length = |&edge: &[u32; 2]| ends(edge)[0].xy().distance_squared(ends(edge)[1].xy());
                    parted.extend(
                        edges(triangle).into_iter().max_by(|a, b| length(a).total_cmp(&length(b))).map(|it| (it, 0.5)),
                    );
                }
            }
            if parted.is_empty() {
                break;
            }
            sheet.split(|_, _| true, |edge, _| parted.get(&edge).copied());
            for vertex in &mut sheet.vertices[points.len()..] {
                vertex.at.z = on_surface(vertex).clamp(low, high);
            }
        }
        largest
    }

    /// The first value of the cell that is nearest to a point, and the terms of its surface: 1, x, y and xy.
    #[inline]
    fn cell(&self, point: DVec2) -> (DVec2, [f64; 4]) {
        let Window { samples, columns, rows, .. } = self.window;
        let (column, row) = ((point.x as u32).min(columns - 2), (point.y as u32).min(rows - 2));
        let [a, b, c, d] =
            [0, 1, columns, columns + 1].map(|step| f64::from(samples[(row * columns + column + step) as usize]));
        (DVec2::new(column.into(), row.into()), [a, b - a, c - a, a - b - c + d])
    }

    /// NaN beside a hole, where no error is counted.
    fn at(&self, point: DVec2) -> f64 {
        let (first, terms) = self.cell(point);
        value(terms, point - first)
    }

    /// The largest error along an edge, and how far along that is.
    fn along(&self, [from, to]: [DVec3; 2]) -> (f64, f64) {
        let step: DVec3 = to - from;
        let pace: DVec2 = step.xy().abs().recip();
        let to_line = |at: f64, step: f64| if step < 0.0 { at - at.ceil() + 1.0 } else { at.floor() + 1.0 - at };
        let mut crossings: DVec2 = DVec2::new(to_line(from.x, step.x), to_line(from.y, step.y)) * pace;
        let (mut start, mut worst): (f64, (f64, f64)) = (0.0, (0.0, 0.5));
        while start < 1.0 {
            let end: f64 = crossings.min_element().min(1.0);
            let (first, terms) = self.cell((from + step * start.midpoint(end)).xy());
            let origin: DVec2 = from.xy() - first;
            let rate: f64 =
                terms[1] * step.x + terms[2] * step.y + terms[3] * (origin.x * step.y + origin.y * step.x) - step.z;
            let top: f64 = (-rate / (2.0 * terms[3] * step.x * step.y)).max(start).min(end);
            for share in [start, top, end] {
                let error: f64 = (value(terms, origin + step.xy() * share) - from.z - step.z * share).abs();
                worst = if error > worst.0 { (error, share) } else { worst };
            }
            crossings = DVec2::select(crossings.cmple(DVec2::splat(end)), crossings + pace, crossings);
            start = end;
        }
        worst
    }

    /// The largest error at the values under a triangle. Those on its edges are left to [`along`](Self::along).
    fn inside(&self, [a, b, c]: [DVec3; 3]) -> f64 {
        const MARGIN: f64 = 1e-7;
        let (Window { samples, columns, rows, .. }, normal) = (self.window, (b - a).cross(c - a));
        let within =
            |low: f64, high: f64, count: u32| (low + MARGIN + 1.0) as u32..((high - MARGIN + 1.0) as u32).min(count);
        let (slope, mut largest) = (normal.xy() / -normal.z, 0.0_f64);
        for row in within(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), rows) {
            let y: f64 = row.into();
            let crossed = [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| (p.y <= y) != (q.y <= y));
            let crossings = crossed.map(|(p, q)| p.x + (q.x - p.x) * (y - p.y) / (q.y - p.y));
            let [left, right] = crossings.fold([f64::INFINITY, 0.0], |[left, right], x| [left.min(x), right.max(x)]);
            let start: f64 = a.z + slope.y * (y - a.y) - slope.x * a.x;
            for column in within(left, right, columns) {
                let sample: f64 = samples[(row * columns + column) as usize].into();
                largest = largest.max((start + slope.x * f64::from(column) - sample).abs());
            }
        }
        largest
    }
}

#[inline]
fn value([base, across, down, twist]: [f64; 4], at: DVec2) -> f64 {
    base + across * at.x + (down + twist * at.x) * at.y
}
