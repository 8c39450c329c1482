//! Interval arithmetic. An interval is `[low, high]`.

/// The minimum and maximum of `values`.
#[inline]
pub(crate) fn range_of(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], it| [low.min(it), high.max(it)])
}

/// The smallest interval that contains both.
#[inline]
pub(crate) fn hull([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    [a.min(c), b.max(d)]
}

#[inline]
pub(crate) fn sum([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    [a + c, b + d]
}

#[inline]
pub(crate) fn product([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    range_of([a * c, a * d, b * c, b * d])
}
