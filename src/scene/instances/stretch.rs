//! The part of a transform that rigid motion does not change.

use glam::{DMat3, DVec3};

/// The relative tolerance within which stretches are equal. It covers the rounding of an `f32` rotation.
const SAME: f64 = 2e-6;

/// Scale, shear and mirroring, as an upper triangular matrix. Only its last entry can be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stretch(pub DMat3);

impl Stretch {
    /// The rotation and the stretch whose product is `linear`.
    pub fn split(linear: DMat3) -> (DMat3, Self) {
        let x: DVec3 = linear.x_axis.normalize_or(DVec3::X);
        // The second cross product keeps the axes perpendicular even if the columns are nearly parallel.
        let y: DVec3 = x.cross(linear.y_axis).cross(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        let rotation: DMat3 = DMat3::from_cols(x, y, x.cross(y));
        (rotation, Self(rotation.transpose() * linear))
    }

    /// Snaps entries that are nearly 0 or ±1, so that rounding does not scale or shear a variant.
    pub fn tidied(self) -> Self {
        let slack: f64 = self.slack();
        let tidy = |entry: f64| [0.0, 1.0, -1.0].into_iter().find(|it| (entry - it).abs() <= slack).unwrap_or(entry);
        Self(DMat3::from_cols_array(&self.0.to_cols_array().map(tidy)))
    }

    /// The mirror in z if this stretch mirrors, otherwise the identity.
    pub fn handedness(self) -> Self {
        Self(DMat3::from_diagonal(DVec3::new(1.0, 1.0, if self.0.z_axis.z < 0.0 { -1.0 } else { 1.0 })))
    }

    /// No distance grows by more than this factor.
    pub fn most(self) -> f64 {
        ((self.0.transpose() * self.0).abs() * DVec3::ONE).max_element().sqrt()
    }

    pub fn is_like(self, other: Self) -> bool {
        self.0.abs_diff_eq(other.0, self.slack()) && self.handedness() == other.handedness()
    }

    /// A number to order stretches by.
    pub fn key(self) -> u64 {
        self.weight().to_bits()
    }

    /// The least and greatest key of a stretch that [is like](Self::is_like) this.
    pub fn like_keys(self) -> [u64; 2] {
        [-1.0, 1.0].map(|side| (self.weight() + side * 20.0 * self.slack()).max(0.0).to_bits())
    }

    /// Each entry has a different weight, so that different stretches seldom get the same sum.
    fn weight(self) -> f64 {
        self.0.to_cols_array().iter().zip(1..).map(|(entry, place)| entry.abs() * f64::from(place).sqrt()).sum()
    }

    fn slack(self) -> f64 {
        SAME * self.0.abs().to_cols_array().into_iter().fold(0.0, f64::max)
    }
}
