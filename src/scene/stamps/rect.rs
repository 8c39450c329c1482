//! Rectangles on a facet's grid or on a brush.

use glam::DVec2;

/// The lowest and highest corner, in grid coordinates relative to the chart's origin.
pub(crate) type Rect = [DVec2; 2];

#[inline]
pub(crate) fn rects_meet(a: Rect, b: Rect) -> bool {
    a[0].cmple(b[1]).all() && b[0].cmple(a[1]).all()
}

pub(super) fn corners([low, high]: Rect) -> [DVec2; 4] {
    [low, low.with_x(high.x), high, low.with_y(high.y)]
}
