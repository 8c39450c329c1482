//! Merges the two sides of a line into a strip.

use super::Named;

/// A vertex along one side of a line.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub named: Named,
    /// How far along the line it is.
    pub t: f64,
    /// Neighbouring points of one run are joined by an edge of their patch.
    pub run: u32,
}

/// An edge that a strip leaves open.
#[derive(Clone, Copy)]
pub(super) struct Open {
    /// In the strip's winding order.
    pub ends: [Named; 2],
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// From one run to the next along this side.
    Step(usize),
    /// Across the strip where it starts or stops, between these points of the two sides.
    Rung { at: [usize; 2], starts: bool },
}

/// One triangle of a strip: from the rung between `at[0]` on the first side and `at[1]` on the second, to the next
/// point of `side`.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub at: [usize; 2],
    pub side: usize,
}

/// Walks both sides in order of `t`, and calls `step` for each triangle. The first side's edges are walked forwards and
/// the second's backwards, or the reverse with `turned_over`. `open` gets the edges that have no opposite edge in a
/// patch.
///
/// With `slack`, a side may have gaps longer than that, at holes and culled patches, and the strip stops there.
#[inline]
pub(super) fn zip(
    sides: [&[Point]; 2],
    turned_over: bool,
    slack: Option<f64>,
    mut step: impl FnMut(Step),
    mut open: impl FnMut(Open),
) {
    let mut open = |[from, to]: [&Point; 2], forwards: bool, kind: Kind| {
        open(Open {
            ends: if forwards != turned_over { [from.named, to.named] } else { [to.named, from.named] },
            kind,
        });
    };
    if sides.iter().any(|side| side.is_empty()) {
        // Rounding removed one side of a very short line. The other side's edges are left for a cap.
        for (side, points) in sides.into_iter().enumerate().filter(|_| slack.is_none()) {
            let edges = points.windows(2).filter(|pair| pair[0].run == pair[1].run);
            edges.for_each(|pair| open([&pair[0], &pair[1]], side == 1, Kind::Step(side)));
        }
        return;
    }
    let rung = |at: [usize; 2]| [&sides[0][at[0]], &sides[1][at[1]]];
    // Between two lone points, a strip has no triangle, but its two rungs still lead from one side to the other.
    let (mut at, mut in_strip) = ([0, 0], sides.iter().all(|side| side.len() == 1));
    if in_strip {
        open(rung(at), false, Kind::Rung { at, starts: true });
    }
    loop {
        let side: usize = match (sides[0].get(at[0] + 1), sides[1].get(at[1] + 1)) {
            (None, None) => break,
            (Some(first), Some(second)) => usize::from(second.t < first.t),
            (first, _) => usize::from(first.is_none()),
        };
        let (from, to) = (&sides[side][at[side]], &sides[side][at[side] + 1]);
        let wanted: bool = slack.is_none_or(|slack| is_shared([from, to], &sides[1 - side][at[1 - side]..], slack));
        if wanted != in_strip {
            open(rung(at), !wanted, Kind::Rung { at, starts: wanted });
            in_strip = wanted;
        }
        if wanted {
            step(Step { at, side });
            if from.run != to.run {
                open([from, to], side == 0, Kind::Step(side));
            }
        }
        at[side] += 1;
    }
    if in_strip {
        open(rung(at), true, Kind::Rung { at, starts: false });
    }
}

/// Whether there is surface across from the edge. `other` starts at the other side's current point.
#[inline]
fn is_shared([from, to]: [&Point; 2], other: &[Point], slack: f64) -> bool {
    let solid = |from: &Point, to: &Point| from.run == to.run || to.t - from.t <= slack;
    let other_goes_on: bool = other.get(1).is_some_and(|next| solid(&other[0], next));
    if solid(from, to) {
        other[0].t <= to.t + slack && (other_goes_on || other[0].t >= from.t - slack)
    } else {
        // A gap that one edge spans is bridged, or a slit would run the whole length of that edge.
        other_goes_on && other[0].t <= from.t + slack
    }
}
