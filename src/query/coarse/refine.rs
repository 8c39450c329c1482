//! Makes a mesh that is within a tolerance at every sample so at every point.
//!
//! Two surfaces of flat triangles are farthest apart at a vertex of one, or where their edges cross. An edge is split
//! at its worst crossing, whichever triangle asks, so no triangle needs to know its neighbours.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// New vertices stand on multiples of this, so that one on a line of the grid is still on it in a facet's coordinates.
const UNIT: f64 = 1.0 / (1 << 30) as f64;
/// The cells' own triangles serve where one of the mesh's has to be split more often than this.
const DEEPEST: u32 = 48;

/// The samples of a square, row after row. NaN is a hole.
pub(super) struct Table {
    pub values: Vec<f64>,
    /// In cells.
    pub side: usize,
}

impl Table {
    #[inline]
    pub fn at(&self, [x, y]: [usize; 2]) -> f64 {
        self.values[y * (self.side + 1) + x]
    }

    /// The two triangles of each cell without a hole.
    pub fn halves(&self) -> impl Iterator<Item = [[usize; 2]; 3]> {
        let cells =
            (0..self.side).flat_map(|y| (0..self.side).map(move |x| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]));
        let whole = cells.filter(|corners| corners.iter().all(|&corner| !self.at(corner).is_nan()));
        whole.flat_map(|[a, b, c, d]| [[a, b, d], [a, d, c]])
    }

    /// `None` if the result would be no better than [`halves`](Self::halves). Edges on the square's sides stay whole.
    pub fn refined(&self, triangles: impl Iterator<Item = [DVec3; 3]>, tolerance: f64) -> Option<Vec<[DVec3; 3]>> {
        let split = |from: DVec3, to: DVec3| self.worst_crossing(from, to, tolerance);
        let (mut done, mut open) = (Vec::new(), Vec::<([DVec3; 3], [Option<DVec3>; 3], u32)>::new());
        for [a, b, c] in triangles {
            // Each triangle comes with the points at which its edges must be split.
            open.push(([a, b, c], [split(a, b), split(b, c), split(c, a)], 0));
            while let Some((mut corners, mut splits, depth)) = open.pop() {
                if depth > DEEPEST || done.len() >= 2 * self.side.pow(2) {
                    return None;
                }
                let length = |edge: &usize| corners[*edge].xy().distance_squared(corners[(edge + 1) % 3].xy());
                let longest =
                    (0..3).filter(|&edge| splits[edge].is_some()).max_by(|a, b| length(a).total_cmp(&length(b)));
                corners.rotate_left(longest.unwrap_or(0));
                splits.rotate_left(longest.unwrap_or(0));
                let [a, b, c] = corners;
                if let Some(new) = splits[0] {
                    let across: Option<DVec3> = split(new, c);
                    open.push(([a, new, c], [split(a, new), across, splits[2]], depth + 1));
                    open.push(([new, b, c], [split(new, b), splits[1], across], depth + 1));
                } else if let Some(new) = self.worst_inside(corners, tolerance) {
                    let spokes: [Option<DVec3>; 3] = corners.map(|corner| split(corner, new));
                    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                        open.push(([corners[from], corners[to], new], [None, spokes[to], spokes[from]], depth + 1));
                    }
                } else {
                    done.push(corners);
                }
            }
        }
        Some(done)
    }

    /// On the cells' own triangles. A corner without weight does not count, so there is a value on a hole's outline.
    #[inline]
    fn height(&self, point: DVec2) -> f64 {
        let (x, y) = ((point.x as usize).min(self.side - 1), (point.y as usize).min(self.side - 1));
        let within: DVec2 = point - DVec2::new(x as f64, y as f64);
        let (most, least) = (within.max_element(), within.min_element());
        let between: [usize; 2] = if within.x >= within.y { [x + 1, y] } else { [x, y + 1] };
        let term = |corner: [usize; 2], weight: f64| if weight > 0.0 { self.at(corner) * weight } else { 0.0 };
        term([x, y], 1.0 - most) + term(between, most - least) + term([x + 1, y + 1], least)
    }

    /// The point of the surface where an edge crosses a row, a column or a diagonal and is farthest from it, if that is
    /// past the tolerance.
    fn worst_crossing(&self, a: DVec3, b: DVec3, tolerance: f64) -> Option<DVec3> {
        let is_on_side = |axis: usize| a[axis] == b[axis] && (a[axis] == 0.0 || a[axis] == self.side as f64);
        if is_on_side(0) || is_on_side(1) {
            return None;
        }
        let (from, to) = if (a.x, a.y) < (b.x, b.y) { (a, b) } else { (b, a) };
        let (mut worst, mut error): (Option<(DVec2, usize, f64)>, f64) = (None, tolerance);
        for (family, ruler) in [DVec2::X, DVec2::Y, DVec2::new(1.0, -1.0)].into_iter().enumerate() {
            let (start, end) = (from.xy().dot(ruler), to.xy().dot(ruler));
            let step: DVec3 = (to - from) / (end - start);
            for line in (start.min(end).floor() as i32 + 1..start.max(end).ceil() as i32).map(f64::from) {
                let point: DVec3 = from + step * (line - start);
                let here: f64 = (self.height(point.xy()) - point.z).abs();
                if here > error {
                    (worst, error) = (Some((point.xy(), family, line)), here);
                }
            }
        }
        let (point, family, line) = worst?;
        let DVec2 { x, y } = (point / UNIT).round() * UNIT + 0.0;
        let point: DVec2 = [DVec2::new(line, y), DVec2::new(x, line), DVec2::new(x, x - line)][family];
        Some(point.extend(self.height(point))).filter(|point| !point.z.is_nan())
    }

    /// The sample in a triangle that is farthest from it, if that is past the tolerance.
    fn worst_inside(&self, [a, b, c]: [DVec3; 3], tolerance: f64) -> Option<DVec3> {
        let normal: DVec3 = (b - a).cross(c - a);
        let (slope, last) = (-normal.xy() / normal.z, (self.side - 1) as f64);
        // A sample on an edge has passed with it, and must not fail here by rounding.
        let (mut worst, mut error): (Option<DVec3>, f64) = (None, tolerance * (1.0 + 1e-4));
        let (top, bottom) = (a.y.min(b.y).min(c.y).ceil().max(1.0), a.y.max(b.y).max(c.y).floor().min(last));
        for y in top as usize..=bottom as usize {
            let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let share: f64 = (y as f64 - from.y) / (to.y - from.y);
                if (0.0..=1.0).contains(&share) {
                    let x: f64 = from.x + (to.x - from.x) * share;
                    (left, right) = (left.min(x), right.max(x));
                }
            }
            let base: f64 = a.z + slope.dot(DVec2::new(0.0, y as f64) - a.xy());
            for x in ((left + 1e-6).ceil().max(1.0) as usize)..(right - 1e-6).floor().min(last) as usize + 1 {
                let here: f64 = (self.at([x, y]) - base - slope.x * x as f64).abs();
                if here > error {
                    (worst, error) = (Some(DVec3::new(x as f64, y as f64, self.at([x, y]))), here);
                }
            }
        }
        worst
    }
}
