//! A level window, cut as one polygon: cutting its two triangles would leave the diagonal's vertices behind.

use glam::DVec3;

use super::sheet::{Sheet, SheetVertex};
use crate::geometry::{Lerp, clip_polygon_by};

#[derive(Clone, Copy)]
struct Corner {
    vertex: SheetVertex,
    /// The cut in progress made it.
    is_new: bool,
}

impl Lerp for Corner {
    fn lerp(self, other: Self, t: f64) -> Self {
        let (a, b) = (self.vertex, other.vertex);
        Self { vertex: SheetVertex { at: a.at + (b.at - a.at) * t, borders: a.borders & b.borders }, is_new: true }
    }
}

/// A convex polygon.
pub(super) struct Outline(Vec<Corner>);

impl Outline {
    pub fn new(corners: [SheetVertex; 4]) -> Self {
        Self(corners.map(|vertex| Corner { vertex, is_new: false }).to_vec())
    }

    /// As [`Sheet::cut`].
    pub fn cut(&mut self, depth: impl Fn(DVec3) -> f64, epsilon: f64, border: u32) {
        let whole: Vec<Corner> = std::mem::take(&mut self.0);
        if whole.iter().any(|corner| depth(corner.vertex.at) > epsilon) {
            clip_polygon_by(&whole, |corner| depth(corner.vertex.at), epsilon, &mut self.0);
        }
        for Corner { vertex, is_new } in &mut self.0 {
            if std::mem::take(is_new) || depth(vertex.at).abs() <= epsilon {
                vertex.borders |= border;
            }
        }
    }

    pub fn into_fan(self) -> Sheet {
        let triangles: Vec<[u32; 3]> = (2..self.0.len() as u32).map(|last| [0, last - 1, last]).collect();
        Sheet { vertices: self.0.into_iter().map(|corner| corner.vertex).collect(), triangles }
    }
}
