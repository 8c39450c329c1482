//! A composite at one point, or at the corners of one cell.

use glam::{DVec2, DVec4, I64Vec2, Vec4};
use smallvec::SmallVec;

use super::blend::Mix;
use super::composite::{Base, Composite, Term};
use super::placed::{Excerpt, Mapped, Placed};
use crate::height::{Lanes, Mip};

/// The level of detail that a composite's patch was meshed from. Its normals use the same data, so they show no detail
/// that the patch lacks, and never wait for a tile.
pub(crate) struct Grain {
    /// The level that the layers were read at; `None` if they were left out.
    pub layers: Option<Mip>,
    pub excerpt: Option<Excerpt>,
}

impl Grain {
    /// Full resolution.
    pub const EXACT: &Self = &Self { layers: Some(Mip(0)), excerpt: None };
    /// For a patch that is drawn level, without any relief.
    pub const LEVEL: &Self = &Self { layers: None, excerpt: None };

    /// Approximate memory use.
    pub fn bytes(&self) -> usize {
        self.excerpt.as_ref().map_or(0, |it| 4 * (it.map.width() * it.map.height()) as usize + 1024)
    }
}

type Mixes<T> = SmallVec<[Mix<T>; 8]>;

impl Composite {
    /// The base as `grain` reads it. `None` for a tiled base if the grain has neither an excerpt nor layers.
    pub fn base_of<'a>(&'a self, grain: &'a Grain) -> Option<Placed<'a>> {
        match (&self.base, &grain.excerpt) {
            (_, Some(excerpt)) => Some(excerpt.placed()),
            (Base::Tiled(..), None) if grain.layers.is_none() => None,
            (base, None) => Some(base.placed()),
        }
    }

    /// The tangent of the base's slope, given its gradient in value units per cell.
    pub(super) fn steepness(&self, gradient: DVec2) -> f64 {
        (gradient * self.scale / self.cell).length()
    }

    /// The steepness of `base` at `point`; 0 if no layer has a slope rule.
    fn steepness_at(&self, base: Placed<'_>, point: DVec2) -> f32 {
        if self.has_slope_rule() { self.steepness(base.gradient(point)) as f32 } else { 0.0 }
    }

    /// Each layer's share and height. `read` samples a map, and is not called for the heights of a layer with zero
    /// weight.
    #[inline]
    fn mixes<T: Lanes + PartialEq>(&self, read: impl Fn(&Mapped) -> T, altitude: T, steepness: T) -> Mixes<T> {
        let mix = |term: &Term| {
            let weight: T = term.weight(term.weights.as_ref().map_or(altitude.splat(1.0), &read), altitude, steepness);
            term.mix(weight, if weight == weight.splat(0.0) { weight.splat(0.5) } else { read(&term.heights) })
        };
        let mut mixes: Mixes<T> = self.terms.iter().map(mix).collect();
        self.share(&mut mixes);
        mixes
    }

    fn mixes_at(&self, point: DVec2, base: Placed<'_>, altitude: f64, mip: Mip) -> Mixes<f32> {
        self.mixes(|map| map.filtered(mip).at(point) as f32, altitude as f32, self.steepness_at(base, point))
    }

    /// The offsets at the corners of the cell that starts at sample `first`, in row-major order; NaN in a hole. A
    /// sample's value is bit-equal in all the cells that share it.
    pub fn cell(&self, first: I64Vec2) -> [f64; 4] {
        let (base, first) = (self.base.placed(), first.as_dvec2());
        let altitudes: DVec4 = base.cell(first).map(|value| self.offset(value));
        let steepness = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| self.steepness_at(base, first + step));
        let mixes = self.mixes(|map| map.placed().cell(first).as_vec4(), altitudes.as_vec4(), steepness.into());
        (altitudes + mixes.iter().map(|it| it.weight * it.height).sum::<Vec4>().as_dvec4()).to_array()
    }

    /// The offset at a point, and the shading slope per cell: the base's slope plus each layer's, weighted by its
    /// share.
    pub fn shading(&self, point: DVec2, grain: &Grain) -> (f64, DVec2) {
        let Some(base) = self.base_of(grain) else { return (0.0, DVec2::ZERO) };
        let (mut offset, mut slope) = (self.offset(base.at(point)), base.gradient(point) * self.scale);
        let Some(mip) = grain.layers.filter(|_| !offset.is_nan()) else { return (offset, slope) };
        for (term, mix) in self.terms.iter().zip(self.mixes_at(point, base, offset, mip)).filter(|it| it.1.weight > 0.0)
        {
            offset += f64::from(mix.weight * mix.height);
            slope += term.heights.filtered(mip).gradient(point) * f64::from(mix.weight * term.depth);
        }
        (offset, slope)
    }

    /// Each layer's share at a point.
    #[cfg(feature = "io")]
    pub fn shares(&self, point: DVec2, grain: &Grain) -> impl Iterator<Item = f32> {
        let mixes = |(base, mip): (Placed<'_>, Mip)| self.mixes_at(point, base, self.offset(base.at(point)), mip);
        self.base_of(grain).zip(grain.layers).map(mixes).into_iter().flatten().map(|mix| mix.weight.max(0.0))
    }
}
