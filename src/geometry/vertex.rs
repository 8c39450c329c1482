//! The traits that the clipper requires of a vertex.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};

/// A value that can be interpolated along an edge: a vertex, or one of its attributes.
///
/// It is implemented for floats, `glam` vectors, and arrays and tuples of such values.
pub trait Lerp: Copy {
    /// The value a fraction `t` of the way to `other`.
    ///
    /// Compute it as `self + (other - self) * t`, so that a value that is equal at both ends is preserved exactly.
    #[must_use]
    fn lerp(self, other: Self, t: f64) -> Self;
}

/// A vertex that a [`Plane`](super::Plane) can cut: a [`DVec3`], an `[f64; 3]`, a tuple that starts with either, or
/// your own type.
///
/// If the position is kept as `f32`, clip with an epsilon that covers its rounding.
pub trait ClipVertex: Lerp {
    /// The vertex's position.
    fn position(&self) -> DVec3;
}

macro_rules! lerp_in {
    ($scalar:ty: $($value:ty),*) => {$(
        impl Lerp for $value {
            #[inline]
            fn lerp(self, other: Self, t: f64) -> Self {
                self + (other - self) * t as $scalar
            }
        }
    )*};
}

lerp_in!(f64: f64, DVec2, DVec3, DVec4);
lerp_in!(f32: f32, Vec2, Vec3, Vec4);

impl<A: Lerp, const N: usize> Lerp for [A; N] {
    #[inline]
    fn lerp(self, other: Self, t: f64) -> Self {
        std::array::from_fn(|i| self[i].lerp(other[i], t))
    }
}

impl<A: Lerp, B: Lerp> Lerp for (A, B) {
    #[inline]
    fn lerp(self, other: Self, t: f64) -> Self {
        (self.0.lerp(other.0, t), self.1.lerp(other.1, t))
    }
}

impl<A: Lerp, B: Lerp, C: Lerp> Lerp for (A, B, C) {
    #[inline]
    fn lerp(self, other: Self, t: f64) -> Self {
        (self.0.lerp(other.0, t), self.1.lerp(other.1, t), self.2.lerp(other.2, t))
    }
}

impl ClipVertex for DVec3 {
    #[inline]
    fn position(&self) -> DVec3 {
        *self
    }
}

impl ClipVertex for [f64; 3] {
    #[inline]
    fn position(&self) -> DVec3 {
        (*self).into()
    }
}

impl<V: ClipVertex, A: Lerp> ClipVertex for (V, A) {
    #[inline]
    fn position(&self) -> DVec3 {
        self.0.position()
    }
}

impl<V: ClipVertex, A: Lerp, B: Lerp> ClipVertex for (V, A, B) {
    #[inline]
    fn position(&self) -> DVec3 {
        self.0.position()
    }
}
