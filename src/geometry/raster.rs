//! The integer points in and around a triangle.

use glam::{DVec2, DVec3, I64Vec2};

/// Calls `visit` for each integer point that is at most `margin` outside every side of a triangle. The arguments are
/// the point, its barycentric weights, and its largest distance outside a side, which is negative inside the triangle.
pub(crate) fn for_each_point_near(triangle: [DVec2; 3], margin: f64, mut visit: impl FnMut(I64Vec2, DVec3, f64)) {
    let [a, b, c] = triangle;
    let area: f64 = (b - a).perp_dot(c - a);
    if !area.is_normal() {
        return;
    }
    // The gradient of each corner's weight. The weight is zero on the opposite side.
    let slopes: [DVec2; 3] = [c - b, a - c, b - a].map(|side| side.perp() / area);
    let (across, down) = (DVec3::from(slopes.map(|it| it.x)), DVec3::from(slopes.map(|it| it.y)));
    let heights: DVec3 = DVec3::from(slopes.map(DVec2::length_recip));
    let (low, high) = (a.min(b).min(c) - margin, a.max(b).max(c) + margin);
    for row in low.y.ceil() as i64..=high.y.floor() as i64 {
        let start: DVec3 = DVec3::X + down * (row as f64 - a.y);
        let ends: DVec3 = (-margin / heights - start) / across + a.x;
        let first: f64 = DVec3::select(across.cmpgt(DVec3::ZERO), ends, DVec3::MIN).max_element().max(low.x);
        let last: f64 = DVec3::select(across.cmplt(DVec3::ZERO), ends, DVec3::MAX).min_element().min(high.x);
        for column in first.ceil() as i64..=last.floor() as i64 {
            let weights: DVec3 = start + across * (column as f64 - a.x);
            visit(I64Vec2::new(column, row), weights, -(weights * heights).min_element());
        }
    }
}
