//! Triangulates the face between a straight edge and the profile of the relief that ends on it.
//!
//! ```text
//!        p1--p2      p5--p6       A fan from `a` would reach p5 across the groove, and close it with a web.
//!       /      \    /      \      The point nearest to a base has no other inside its triangle, so the face
//!     p0        p3-p4       p7    is divided there, and then on each new side in turn.
//!     a ---------------------b
//! ```

use glam::DVec3;

/// The search for the nearest point is limited to this many, so that no profile takes quadratic time.
const WIDEST_SEARCH: usize = 1024;

/// Working memory.
#[derive(Default)]
pub(super) struct Profile {
    /// One end of the edge, the profile, and the other end.
    pub outline: Vec<DVec3>,
    bases: Vec<[usize; 2]>,
}

impl Profile {
    /// Each triangle's corners come in the outline's order.
    pub fn triangulate(&mut self, mut triangle: impl FnMut([u32; 3])) {
        self.bases.push([0, self.outline.len().saturating_sub(1)]);
        while let Some([first, last]) = self.bases.pop() {
            let middle: usize = first.midpoint(last);
            let candidates =
                (first + 1).max(middle.saturating_sub(WIDEST_SEARCH / 2))..last.min(middle + WIDEST_SEARCH / 2);
            // A square is never negative, so its bit pattern sorts like its value.
            let rank = |&apex: &usize| {
                let [a, b, c] = [first, apex, last].map(|index| self.outline[index]);
                ((b - a).cross(c - a).length_squared().to_bits(), apex.abs_diff(middle))
            };
            if let Some(apex) = candidates.min_by_key(rank) {
                triangle([first, apex, last].map(|index| index as u32));
                self.bases.extend([[first, apex], [apex, last]]);
            }
        }
    }
}
