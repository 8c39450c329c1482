//! A patch's mesh while it is being fitted to its polygon. No step leaves a T-junction.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(super) struct SheetVertex {
    /// Column and row in the window, and the map value.
    pub at: DVec3,
    /// One bit for each side of the window and each edge of the facet that it lies on.
    pub borders: u32,
}

impl SheetVertex {
    pub fn cell(&self) -> DVec2 {
        self.at.xy()
    }
}

pub(super) struct Sheet {
    pub vertices: Vec<SheetVertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Sheet {
    /// Adds edges along a plane, so that no triangle whose corners are all `within` a region crosses the plane.
    pub fn crease(&mut self, distance: impl Fn(DVec3) -> f64, epsilon: f64, within: impl Fn(DVec3) -> bool) {
        let distances: Vec<f64> = self.vertices.iter().map(|vertex| distance(vertex.at)).collect();
        let is_crossed = |_: &[SheetVertex], [a, b, c]: [u32; 3]| -> bool {
            let [a, b, c] = [distances[a as usize], distances[b as usize], distances[c as usize]];
            ((a > epsilon) | (b > epsilon) | (c > epsilon)) & ((a < -epsilon) | (b < -epsilon) | (c < -epsilon))
        };
        self.split(is_crossed, |[from, to], [a, b]| {
            crossing([distances[from as usize], distances[to as usize]], epsilon)
                .filter(|_| within(a.at) && within(b.at))
        });
    }

    /// [`split`](Self::split) for the edges on a border.
    pub fn split_border(&mut self, border: u32, share: impl Fn([&SheetVertex; 2]) -> Option<f64>) -> bool {
        let touches = |vertices: &[SheetVertex], triangle: [u32; 3]| -> bool {
            triangle.iter().any(|&index| vertices[index as usize].borders & border != 0)
        };
        self.split(touches, |_, ends| (ends[0].borders & ends[1].borders & border != 0).then(|| share(ends))?)
    }

    /// Splits each edge for which `share` returns a position along it. `share` gets the lower vertex number first, so
    /// both triangles of an edge get the same answer. Returns whether any edge was split.
    ///
    /// `may_split` is a quick filter, which every triangle with such an edge must pass.
    pub fn split(
        &mut self,
        may_split: impl Fn(&[SheetVertex], [u32; 3]) -> bool,
        share: impl Fn([u32; 2], [&SheetVertex; 2]) -> Option<f64>,
    ) -> bool {
        let mut added: FxHashMap<[u32; 2], u32> = FxHashMap::default();
        let whole: Vec<[u32; 3]> = std::mem::take(&mut self.triangles);
        self.triangles.reserve(whole.len());
        for triangle in whole {
            if !may_split(&self.vertices, triangle) {
                self.triangles.push(triangle);
                continue;
            }
            let mut middles: [Option<u32>; 3] = [None; 3];
            for (middle, ends) in middles.iter_mut().zip(edges(triangle)) {
                let (a, b) = (&self.vertices[ends[0] as usize], &self.vertices[ends[1] as usize]);
                let Some(at) = share(ends, [a, b]).map(|share| a.at + (b.at - a.at) * share) else { continue };
                *middle = Some(*added.entry(ends).or_insert_with(|| self.add_between(ends, at)));
            }
            subdivide(triangle, middles, &mut self.triangles);
        }
        !added.is_empty()
    }

    pub fn add_between(&mut self, ends: [u32; 2], at: DVec3) -> u32 {
        let [a, b] = ends.map(|index| self.vertices[index as usize].borders);
        self.vertices.push(SheetVertex { at, borders: a & b });
        self.vertices.len() as u32 - 1
    }

    /// Subdivides the sheet before its values are multiplied by a linear function, whose change along an edge is
    /// `change`.
    ///
    /// Interpolating a product over a triangle errs by at most a third of the largest `Δvalue × change` of its
    /// edges. Edges are halved until that is within `tolerance`, or there are `most` triangles. Returns the error that
    /// is left.
    pub fn refine(&mut self, change: impl Fn(DVec2, DVec2) -> f64, tolerance: f64, most: usize) -> f64 {
        let error = |[a, b]: [&SheetVertex; 2]| (a.at.z - b.at.z).abs() * change(a.cell(), b.cell()) / 3.0;
        for _ in 0..32 {
            if self.triangles.len() >= most
                || !self.split(|_, _| true, |_, ends| (error(ends) > tolerance).then_some(0.5))
            {
                break;
            }
        }
        let all = self.triangles.iter().flat_map(|&triangle| edges(triangle));
        all.map(|ends| error(ends.map(|index| &self.vertices[index as usize]))).fold(0.0, f64::max)
    }
}

/// A triangle's edges, each with the lower number first.
#[inline]
pub(super) fn edges([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a.min(b), a.max(b)], [b.min(c), b.max(c)], [c.min(a), c.max(a)]]
}

/// How far along an edge a plane crosses it, given the distances of its ends. Within `epsilon`, an end is on the plane.
#[inline]
pub(super) fn crossing([a, b]: [f64; 2], epsilon: f64) -> Option<f64> {
    ((a > epsilon && b < -epsilon) || (a < -epsilon && b > epsilon)).then(|| a / (a - b))
}

/// `middles[k]` lies on the edge from corner `k` to the next.
#[inline]
fn subdivide(triangle: [u32; 3], middles: [Option<u32>; 3], out: &mut Vec<[u32; 3]>) {
    if middles == [None; 3] {
        return out.push(triangle);
    }
    let turn: usize = (0..3).find(|&k| middles[k].is_some() && middles[(k + 2) % 3].is_none()).unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(|k| triangle[(k + turn) % 3]);
    match [0, 1, 2].map(|k| middles[(k + turn) % 3]) {
        [Some(ab), Some(bc), Some(ca)] => out.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]),
        [Some(ab), Some(bc), None] => out.extend([[a, ab, c], [ab, b, bc], [ab, bc, c]]),
        [Some(ab), ..] => out.extend([[a, ab, c], [ab, b, c]]),
        [None, ..] => out.push(triangle),
    }
}
