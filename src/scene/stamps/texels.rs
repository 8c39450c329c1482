//! A brush's values inside a border of zeros, with mip levels for shading at a distance.

use std::ops::{Add, Mul};

use glam::{DVec2, UVec2, Vec2};

pub(crate) trait Value: Copy + Default + Add<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Value for T {}

/// A texture with a border of zeros. A *place* is a coordinate from 0 to 1 along each axis, from border to border.
pub(crate) struct Texels<T> {
    /// With the border.
    pub size: UVec2,
    pub values: Vec<T>,
}

impl<T: Value> Texels<T> {
    pub fn new(inner: UVec2, value: impl Fn(UVec2) -> T) -> Self {
        let size: UVec2 = inner + 2;
        let all = (0..size.y).flat_map(|row| (0..size.x).map(move |column| UVec2::new(column, row)));
        let is_inner = |at: UVec2| at.min_element() > 0 && at.cmple(inner).all();
        Self { size, values: all.map(|at| if is_inner(at) { value(at - 1) } else { T::default() }).collect() }
    }

    /// How many cells lie between the borders.
    #[inline]
    pub fn cells(&self) -> DVec2 {
        (self.size - 1).as_dvec2()
    }

    #[inline]
    pub fn at(&self, place: DVec2) -> T {
        let point: DVec2 = place.clamp(DVec2::ZERO, DVec2::ONE) * self.cells();
        let first: UVec2 = point.as_uvec2().min(self.size - 2);
        let (Vec2 { x, y }, start) = ((point - first.as_dvec2()).as_vec2(), first.y * self.size.x + first.x);
        let row = |start: u32| self.values[start as usize] * (1.0 - x) + self.values[start as usize + 1] * x;
        row(start) * (1.0 - y) + row(start + self.size.x) * y
    }

    /// The smaller mip levels, down to a single value.
    pub fn averages(&self) -> Vec<Self> {
        std::iter::successors(self.halved(), Self::halved).collect()
    }

    fn halved(&self) -> Option<Self> {
        let inner: UVec2 = (self.size - 1) / 2;
        let step: DVec2 = (inner + 1).as_dvec2().recip();
        let mean = |at: UVec2| -> T {
            let around = [[0.75, 0.75], [1.25, 0.75], [0.75, 1.25], [1.25, 1.25]].map(DVec2::from);
            around.into_iter().fold(T::default(), |sum, it| sum + self.at((at.as_dvec2() + it) * step) * 0.25)
        };
        (self.size.max_element() > 3).then(|| Self::new(inner, mean))
    }

    /// Interpolates `read` between the two nearest mip levels, for a sample that covers `share` of the texture's area.
    pub fn filtered<U: Value>(&self, averages: &[Self], share: f64, read: impl Fn(&Self) -> U) -> U {
        let texels: f64 = share * self.cells().element_product();
        if texels <= 1.0 {
            return read(self);
        }
        let level: f32 = (texels as f32).log2().min(64.0) / 2.0;
        // Past the last level the value is zero, so a brush smaller than a sample fades out.
        let of = |level: usize| match level.checked_sub(1) {
            None => read(self),
            Some(index) => averages.get(index).map_or_else(U::default, &read),
        };
        of(level as usize) * (1.0 - level.fract()) + of(level as usize + 1) * level.fract()
    }
}
