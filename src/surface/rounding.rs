//! Rounding for world-space measurements that go into a patch's key. Rotating a polygon moves each corner by up to half
//! a weld unit, which must not change the key.

/// Rounds to about five digits of `scale`.
pub(crate) fn steady(value: f64, scale: f64) -> f64 {
    // The factor keeps round scales away from the powers of two, where the unit changes.
    let unit: f64 = f64::from_bits((scale.abs() * 1.3).max(1e-200).to_bits() & (0x7ff << 52)) / f64::from(1 << 16);
    if value.is_finite() { (value / unit).round() * unit + 0.0 } else { value }
}

/// The rounded position along an edge, from 0 to 1, at which patches are split for a junction at `place`.
pub(crate) fn pinned(place: f64) -> f64 {
    steady(place, 0.25)
}
