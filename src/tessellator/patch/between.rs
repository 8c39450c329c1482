//! Refines a mesh until its error bound also holds between the values, which are interpolated bilinearly.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::sheet::{Sheet, SheetVertex, edges};
use crate::field::Ruler;
use crate::height::Bilinear;

/// No vertex errs by more than this share of the tolerance, so small enough triangles are always within it.
const AT_VERTICES: f64 = 0.9;
/// For this many passes an edge is split where it errs most. After that the longest edge is halved, which is certain to
/// converge.
const GREEDY_PASSES: u32 = 4;
const MOST_PASSES: u32 = 32;

pub(super) struct Between<'a> {
    pub values: Bilinear<'a>,
    /// From the values' columns and rows to the sheet's cells.
    pub ruler: Ruler,
    /// The offset of a sheet's values from `values`.
    pub datum: f64,
}

impl Between<'_> {
    /// Clamps a sheet's values to `[low, high]`, and splits its edges until it is within `tolerance`. Returns its
    /// error.
    pub fn hold(&self, sheet: &mut Sheet, [low, high]: [f64; 2], tolerance: f64) -> f64 {
        let on_surface = |vertex: &SheetVertex| {
            let value: f64 = self.values.at(self.ruler.back(vertex.cell())) + self.datum;
            if value.is_nan() { vertex.at.z } else { value }
        };
        for vertex in &mut sheet.vertices {
            // Clipping adds vertices between the values, where the mesher's bound does not apply.
            let value: f64 = on_surface(vertex);
            vertex.at.z = if (vertex.at.z - value).abs() > tolerance * AT_VERTICES { value } else { vertex.at.z }
                .clamp(low, high);
        }
        let (mut points, mut largest) = (Vec::<DVec3>::new(), 0.0_f64);
        // A height source can return values outside its declared bounds, which clamped vertices cannot reach.
        let mut reachable: f64 = tolerance;
        for pass in 0..=MOST_PASSES {
            let first_new: u32 = points.len() as u32;
            points.extend(
                sheet.vertices[points.len()..].iter().map(|it| self.ruler.back(it.cell()).extend(it.at.z - self.datum)),
            );
            let is_new = |triangle: &&[u32; 3]| triangle.iter().any(|&index| index >= first_new);
            for &index in sheet.triangles.iter().filter(is_new).flatten() {
                let error: f64 = (points[index as usize].z - self.values.at(points[index as usize].xy())).abs();
                reachable = if error > tolerance { reachable.max(error * 1.25) } else { reachable };
            }
            let mut parted: FxHashMap<[u32; 2], f64> = FxHashMap::default();
            for &triangle in sheet.triangles.iter().filter(is_new) {
                let ends = |edge: [u32; 2]| edge.map(|index| points[index as usize]);
                let on_edges = edges(triangle).map(|edge| (self.values.along(ends(edge)), edge));
                let ((on_edge, share), edge) =
                    on_edges.into_iter().fold(on_edges[0], |a, b| if b.0.0 > a.0.0 { b } else { a });
                let error: f64 = on_edge.max(self.values.inside(triangle.map(|index| points[index as usize])).0);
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
}
