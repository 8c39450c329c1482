//! Preserves the error bound for the samples beside a mitre.
//!
//! ```text
//!      ╲  • sample        The sample is on its own side of the mitre, but the mesh is lower there, and behind it.
//!       ╲ ↑               Sliding the mesh (→) would leave the sample uncovered. It is lifted onto the plane (↑)
//!      ──╳──→╲── mesh     instead, which brings it nearer to the sample.
//! ```

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::fit::Fit;
use super::sheet::{Sheet, SheetVertex, crossing, edges};
use crate::mesher::Window;
use crate::surface::Mitre;

/// Lifts the triangles that a mitre would slide out from under a sample that it does not cut away. No lift exceeds the
/// mesh's `error`. The sheet must be creased at the mitres. Without `samples`, every triangle is assumed to cover a
/// sample. Returns whether any triangle was lifted.
pub(super) fn hold_samples(sheet: &mut Sheet, fit: &Fit, samples: Option<Window<'_>>, error: f64) -> bool {
    let most: f64 = error * fit.scale.abs();
    if most == 0.0 || fit.trims.mitres.is_empty() {
        return false;
    }
    let corner = |sheet: &Sheet, index: u32| fit.to_offset(sheet.vertices[index as usize].at);
    let corners = |sheet: &Sheet, [a, b, c]: [u32; 3]| [corner(sheet, a), corner(sheet, b), corner(sheet, c)];
    let at_risk = |sheet: &Sheet| -> Vec<[u32; 3]> {
        // Most triangles have no corner behind the plane of any mitre.
        let is_behind = |point: DVec3| fit.trims.mitres.iter().any(|it| it.plane().dot(point.extend(1.0)) < 0.0);
        let behind: Vec<bool> = sheet.vertices.iter().map(|vertex| is_behind(fit.to_offset(vertex.at))).collect();
        let near = sheet.triangles.iter().copied().filter(|it| it.iter().any(|&index| behind[index as usize]));
        near.filter(|&triangle| is_at_risk(corners(sheet, triangle), fit, samples)).collect()
    };
    let mut held: Vec<[u32; 3]> = at_risk(sheet);
    // Mesh that is deeper behind a mitre than the error is really cut away, so split it from the part to lift.
    for mitre in &fit.trims.mitres {
        let spare = |index: u32| most - lift_for(mitre, corner(sheet, index));
        let (mut parted, mut is_end) = (FxHashMap::<[u32; 2], f64>::default(), vec![false; sheet.vertices.len()]);
        for [from, to] in held.iter().copied().flat_map(edges) {
            if let Some(share) = crossing([spare(from), spare(to)], most * 1e-9) {
                parted.insert([from, to], share);
                is_end[from as usize] = true;
            }
        }
        if !parted.is_empty() {
            let is_near = |_: &[SheetVertex], triangle: [u32; 3]| triangle.iter().any(|&index| is_end[index as usize]);
            sheet.split(is_near, |ends, _| parted.get(&ends).copied());
            held = at_risk(sheet);
        }
    }
    let lift = |point: DVec3| fit.trims.mitres.iter().map(|mitre| lift_for(mitre, point)).fold(0.0, f64::max);
    held.retain(|&triangle| corners(sheet, triangle).into_iter().all(|corner| lift(corner) <= most * (1.0 + 1e-6)));
    for &index in held.as_flattened() {
        let at: &mut DVec3 = &mut sheet.vertices[index as usize].at;
        let point: DVec3 = fit.to_offset(*at);
        at.z -= lift(point).min(point.z.abs()).copysign(point.z) / fit.scale;
    }
    !held.is_empty()
}

/// How much nearer to the polygon a point must be to clear a mitre.
fn lift_for(mitre: &Mitre, point: DVec3) -> f64 {
    -mitre.clearance(point) / mitre.slope.abs()
}

/// Whether a triangle is behind a mitre at a sample that is itself behind no mitre.
fn is_at_risk([a, b, c]: [DVec3; 3], fit: &Fit, samples: Option<Window<'_>>) -> bool {
    let is_behind = |point: DVec3| fit.trims.mitres.iter().any(|mitre| mitre.clearance(point) < -mitre.thickness());
    let normal: DVec3 = (b - a).cross(c - a);
    if normal.z == 0.0 || !is_behind((a + b + c) / 3.0) {
        return false;
    }
    let Some(Window { samples, columns, rows, .. }) = samples else { return true };
    let whole = |[low, high]: [f64; 2], count: u32| (low - 1e-6).ceil() as u32..((high + 1e-6 + 1.0) as u32).min(count);
    whole([a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)], rows).any(|row| {
        let y: f64 = row.into();
        let sides =
            [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| p.y.min(q.y) - 1e-6 <= y && y <= p.y.max(q.y) + 1e-6);
        let ends = sides.flat_map(|(p, q)| match (q.y - p.y).abs() > 1e-6 {
            true => [p.x + (q.x - p.x) * ((y - p.y) / (q.y - p.y)).clamp(0.0, 1.0); 2],
            false => [p.x, q.x],
        });
        let span: [f64; 2] = ends.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)]);
        whole(span, columns).any(|column| {
            let cell: DVec2 = DVec2::new(column.into(), y);
            let truth: f64 = fit.to_offset(cell.extend(samples[(row * columns + column) as usize].into())).z;
            is_behind(cell.extend(a.z - normal.xy().dot(cell - a.xy()) / normal.z))
                && !is_behind(cell.extend(fit.trims.faded_at(cell, truth)))
        })
    })
}
