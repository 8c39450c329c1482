//! A composite at one point.

use glam::DVec2;
use smallvec::SmallVec;

use super::blend::Mix;
use super::composite::{Base, Composite, Term};
use super::placed::{Excerpt, Placed};
use crate::height::Mip;

/// What a patch of a composite was made from. Its normals come from the same, so they show no detail that it lacks, and
/// never wait for a tile.
pub(crate) struct Grain {
    /// The level that the layers were read at; `None` if they were left out.
    pub layers: Option<Mip>,
    pub excerpt: Option<Excerpt>,
}

impl Grain {
    /// The surface itself.
    pub const EXACT: &Self = &Self { layers: Some(Mip(0)), excerpt: None };
    /// A level patch.
    pub const LEVEL: &Self = &Self { layers: None, excerpt: None };

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.excerpt.as_ref().map_or(0, |it| 4 * (it.map.width() * it.map.height()) as usize + 1024)
    }
}

type Mixes = SmallVec<[Mix<f32>; 8]>;

impl Composite {
    /// `None` where that would be a tiled base's own samples, under a patch that has none of them.
    pub fn base_of<'a>(&'a self, grain: &'a Grain) -> Option<Placed<'a>> {
        match (&self.base, &grain.excerpt) {
            (_, Some(excerpt)) => Some(excerpt.placed()),
            (Base::Tiled(..), None) if grain.layers.is_none() => None,
            (base, None) => Some(base.placed()),
        }
    }

    /// The tangent of the base's slope, given its change of value a cell.
    pub(super) fn steepness(&self, gradient: DVec2) -> f64 {
        (gradient * self.scale / self.cell).length()
    }

    /// Each layer's share and height, where the base has this altitude.
    fn mixes(&self, point: DVec2, base: Placed<'_>, altitude: f64, mip: Mip) -> Mixes {
        let steepness: f64 = if self.has_slope_rule() { self.steepness(base.gradient(point)) } else { 0.0 };
        let mix = |term: &Term| {
            let painted: f64 = term.weights.as_ref().map_or(1.0, |weights| weights.filtered(mip).at(point));
            let weight: f32 = term.weight(painted as f32, altitude as f32, steepness as f32);
            term.mix(weight, if weight > 0.0 { term.heights.filtered(mip).at(point) as f32 } else { 0.5 })
        };
        let mut mixes: Mixes = self.terms.iter().map(mix).collect();
        self.share(&mut mixes);
        mixes
    }

    /// The offset at a sample; NaN in a hole.
    pub fn at(&self, point: DVec2) -> f64 {
        let base: Placed<'_> = self.base.placed();
        let altitude: f64 = self.offset(base.at(point));
        altitude
            + f64::from(self.mixes(point, base, altitude, Mip(0)).iter().map(|it| it.weight * it.height).sum::<f32>())
    }

    /// The offset at a point, and the slope that it is shaded with, for a cell: the base's, and each layer's by its share.
    pub fn shading(&self, point: DVec2, grain: &Grain) -> (f64, DVec2) {
        let Some(base) = self.base_of(grain) else { return (0.0, DVec2::ZERO) };
        let (mut offset, mut slope) = (self.offset(base.at(point)), base.gradient(point) * self.scale);
        let Some(mip) = grain.layers.filter(|_| !offset.is_nan()) else { return (offset, slope) };
        for (term, mix) in self.terms.iter().zip(self.mixes(point, base, offset, mip)).filter(|it| it.1.weight > 0.0) {
            offset += f64::from(mix.weight * mix.height);
            slope += term.heights.filtered(mip).gradient(point) * f64::from(mix.weight * term.depth);
        }
        (offset, slope)
    }

    /// Each layer's share at a point.
    #[cfg(feature = "io")]
    pub fn shares(&self, point: DVec2, grain: &Grain) -> impl Iterator<Item = f32> {
        let mixes = |(base, mip): (Placed<'_>, Mip)| self.mixes(point, base, self.offset(base.at(point)), mip);
        self.base_of(grain).zip(grain.layers).map(mixes).into_iter().flatten().map(|mix| mix.weight.max(0.0))
    }
}
