//! Bilinearly interpolated values, and a triangle's error against them.
//!
//! Within a cell, the difference between a plane and a bilinear surface is a saddle, whose extremes are on the
//! boundary. So a triangle's largest error is either at a sample under it or on one of its edges: where the edge
//! crosses a grid line, or at the vertex of the parabola between two crossings.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// A grid of samples with at least two columns and two rows.
#[derive(Clone, Copy)]
pub(crate) struct Bilinear<'a> {
    pub samples: &'a [f32],
    pub columns: u32,
    pub rows: u32,
}

impl Bilinear<'_> {
    /// The first corner of the cell nearest to a point, and the coefficients of 1, x, y and xy in the cell's surface.
    #[inline]
    fn cell(&self, point: DVec2) -> (DVec2, [f64; 4]) {
        let Self { samples, columns, rows } = *self;
        let (column, row) = ((point.x as u32).min(columns - 2), (point.y as u32).min(rows - 2));
        let [a, b, c, d] =
            [0, 1, columns, columns + 1].map(|step| f64::from(samples[(row * columns + column + step) as usize]));
        (DVec2::new(column.into(), row.into()), [a, b - a, c - a, a - b - c + d])
    }

    /// The interpolated value. NaN beside a hole, where no error is counted.
    #[inline]
    pub fn at(&self, point: DVec2) -> f64 {
        let (first, terms) = self.cell(point);
        value(terms, point - first)
    }

    /// The largest error along an edge that lies within the grid, and the fraction of the edge at which it occurs.
    pub fn along(&self, [from, to]: [DVec3; 2]) -> (f64, f64) {
        let step: DVec3 = to - from;
        let pace: DVec2 = step.xy().abs().recip();
        let to_line = |at: f64, step: f64| if step < 0.0 { at - at.ceil() + 1.0 } else { at.floor() + 1.0 - at };
        let mut crossings: DVec2 = DVec2::new(to_line(from.x, step.x), to_line(from.y, step.y)) * pace;
        let (mut start, mut worst): (f64, (f64, f64)) = (0.0, (0.0, 0.5));
        while start < 1.0 {
            let end: f64 = crossings.min_element().min(1.0);
            let (first, terms) = self.cell((from + step * start.midpoint(end)).xy());
            let origin: DVec2 = from.xy() - first;
            let error_at = |share: f64| value(terms, origin + step.xy() * share) - from.z - step.z * share;
            let (ends, curve) = ([error_at(start).abs(), error_at(end).abs()], terms[3] * step.x * step.y);
            // Skip the intervals that cannot exceed the worst error, even at the vertex of their parabola.
            if ends[0].max(ends[1]) + curve.abs() * (end - start).powi(2) / 4.0 > worst.0 {
                let rate: f64 =
                    terms[1] * step.x + terms[2] * step.y + terms[3] * (origin.x * step.y + origin.y * step.x) - step.z;
                let top: f64 = (-rate / (2.0 * curve)).max(start).min(end);
                for (error, share) in [(ends[0], start), (error_at(top).abs(), top), (ends[1], end)] {
                    worst = if error > worst.0 { (error, share) } else { worst };
                }
            }
            crossings = DVec2::select(crossings.cmple(DVec2::splat(end)), crossings + pace, crossings);
            start = end;
        }
        worst
    }

    /// The largest error at the samples under a triangle, and its position. Samples on the triangle's edges are left to
    /// [`along`](Self::along).
    pub fn inside(&self, [a, b, c]: [DVec3; 3]) -> (f64, DVec2) {
        const MARGIN: f64 = 1e-7;
        let (Self { samples, columns, rows }, normal) = (*self, (b - a).cross(c - a));
        let within =
            |low: f64, high: f64, count: u32| (low + MARGIN + 1.0) as u32..((high - MARGIN + 1.0) as u32).min(count);
        let (slope, mut largest) = (normal.xy() / -normal.z, (0.0, DVec2::ZERO));
        for row in within(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), rows) {
            let y: f64 = row.into();
            let crossed = [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| (p.y <= y) != (q.y <= y));
            let crossings = crossed.map(|(p, q)| p.x + (q.x - p.x) * (y - p.y) / (q.y - p.y));
            let [left, right] = crossings.fold([f64::INFINITY, 0.0], |[left, right], x| [left.min(x), right.max(x)]);
            let start: f64 = a.z + slope.y * (y - a.y) - slope.x * a.x;
            for column in within(left, right, columns) {
                let sample: f64 = samples[(row * columns + column) as usize].into();
                let error: f64 = (start + slope.x * f64::from(column) - sample).abs();
                largest = if error > largest.0 { (error, DVec2::new(column.into(), y)) } else { largest };
            }
        }
        largest
    }
}

#[inline]
fn value([base, across, down, twist]: [f64; 4], at: DVec2) -> f64 {
    base + across * at.x + (down + twist * at.x) * at.y
}
