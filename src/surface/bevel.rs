//! The triangles of a strip at full resolution: a bevel at a hard edge, or a step where two reliefs disagree.

use super::point::SurfacePoint;

/// Fills the strip between two *rungs*, each a segment from the hub's border to the other side's. Every triangle starts
/// on the hub's side, and is wound for an [opposed](super::Joint::is_opposed) joint. A rung no longer than `slack`
/// counts as closed.
pub(crate) fn bevel([first, last]: [[SurfacePoint; 2]; 2], slack: f64, mut take: impl FnMut([SurfacePoint; 3])) {
    let across = |[own, other]: [SurfacePoint; 2]| other.position - own.position;
    let mut quad = |first: [SurfacePoint; 2], last: [SurfacePoint; 2]| {
        if across(first).length() > slack {
            take([first[0], first[1], last[0]]);
        }
        if across(last).length() > slack {
            take([last[0], first[1], last[1]]);
        }
    };
    let (before, after) = (across(first), across(last));
    if before.dot(after) >= 0.0 {
        return quad(first, last);
    }
    // The borders cross. One quad would stick out past both of them.
    let share: f64 = before.dot(before - after) / before.distance_squared(after);
    let middle: [SurfacePoint; 2] = [0, 1].map(|side| first[side].lerp(last[side], share));
    quad(first, middle);
    quad(middle, last);
}
