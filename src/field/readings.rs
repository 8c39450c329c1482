//! The ways in which a window of a composite can be read for the mesher, and the choice among them.

use glam::{DVec2, I64Vec2};

use super::bounds::{Bounds, Samples};
use super::composite::{Base, Composite};
use super::placed::Ruler;
use crate::height::{CellRect, Mip, Summary};
use crate::key::{fresh_stamp, mix};

/// The most cells along a side that the mesher takes.
const MOST_CELLS: i64 = 512;
/// A window is filtered to no fewer texels than this along its longer side.
const FEWEST_TEXELS: i64 = 16;
/// The base is read at between this many cells a side and twice as many, unless its error asks for more. A tiled base
/// gets twice that, since it is also shaded from what is read.
const BASE_CELLS: f64 = 32.0;
/// The layers are left out once they are within this share of the tolerance. The base is smooth that near, so what is
/// left costs it few triangles.
const LAYERS_SHARE: f32 = 0.8;
/// The share of the rest that a level of a tiled base may take.
const LEVEL_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// The sum at every sample, or filtered to a mip level. The bound holds at those values.
    Sum(Mip),
    /// The base alone, at steps of 2 to this power of its own cells. It stands for every sample, so the bound must also
    /// hold between its values.
    Base(i8),
}

/// What can be read of one window.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Readings {
    /// The mip levels from `finest` to `coarsest` are of a size that the mesher takes.
    finest: Mip,
    pub coarsest: Mip,
    /// How far the layers can be from their middle.
    layers: f32,
    /// The coarsest level of the base, and the errors of it and of the next finer ones; infinite if it cannot be read.
    level: i8,
    errors: [f32; 3],
    /// Its bounds are loose for want of tiles. It is not halved before its own patch has fetched those.
    pub is_provisional: bool,
}

impl Readings {
    /// The cheapest that meets a tolerance in world units; `None` if the window must be halved for that.
    pub fn choose(&self, tolerance: f32, mip: Mip) -> Option<Reading> {
        let mut levels = (0..).map(|finer| Reading::Base(self.level - finer)).zip(self.errors);
        let room: f32 =
            if self.layers <= LAYERS_SHARE * tolerance { LEVEL_SHARE * (tolerance - self.layers) } else { -1.0 };
        let base: Option<Reading> = levels.find(|&(_, error)| error <= room).map(|(reading, _)| reading);
        let sum: Option<Reading> = (mip >= self.finest).then_some(Reading::Sum(mip.min(self.coarsest)));
        base.or(sum).or(self.is_provisional.then_some(Reading::Base(self.level.min(0))))
    }
}

fn coarsest_mip(window: CellRect) -> Mip {
    Mip((window.cells().max_element() / FEWEST_TEXELS).max(1).ilog2() as u8)
}

/// A window, grown to whole texels of a level.
fn rounded(window: CellRect, mip: Mip) -> CellRect {
    CellRect { first: window.first >> mip.0 << mip.0, last: -(-window.last >> mip.0) << mip.0 }
}

/// All that a window's readings of the sum cover. For most windows that is the window.
pub(super) fn covered(window: CellRect) -> CellRect {
    rounded(window, coarsest_mip(window))
}

/// The points of a reading.
#[derive(Clone, Copy)]
pub(super) struct Subgrid {
    /// Counted in its own steps.
    pub rect: CellRect,
    /// From those to the grid.
    pub ruler: Ruler,
}

impl Composite {
    pub(super) fn subgrid(&self, window: CellRect, reading: Reading) -> Subgrid {
        match reading {
            Reading::Sum(mip) => {
                let CellRect { first, last } = rounded(window, mip);
                let ruler: Ruler = Ruler::new(DVec2::splat(mip.texel() as f64), DVec2::ZERO);
                Subgrid { rect: CellRect { first: first >> mip.0, last: last >> mip.0 }, ruler }
            }
            Reading::Base(level) => {
                let to_level: Ruler = Ruler::new(DVec2::splat(0.5_f64.powi(level.into())), DVec2::ZERO);
                let to_level: Ruler = self.base.placed().ruler.then(to_level);
                let CellRect { first, last } = to_level.cover(window);
                Subgrid {
                    rect: CellRect { first, last: last.max(first + I64Vec2::ONE) },
                    ruler: to_level.to(Ruler::IDENTITY),
                }
            }
        }
    }

    /// Bounds on a window and on whatever is read of it, which never wait.
    pub fn summary(&self, window: CellRect) -> Summary {
        Summary { extent: self.extent(&self.bounds(covered(window), Samples::Spared)), key: self.key(covered(window)) }
    }

    /// A tighter summary of a window, and its readings. Unless it `may_wait`, it asks for no tile that is not there.
    pub fn survey(&self, window: CellRect, may_wait: bool) -> (Summary, Readings) {
        let rect: CellRect = covered(window);
        let is_provisional: bool =
            !may_wait && self.samples_under(rect).is_some_and(|(tiled, it)| !tiled.has(it.grown(2)));
        let bounds: Bounds = self.bounds(rect, if is_provisional { Samples::Spared } else { Samples::Read });
        // No cached patch has a provisional key, so its tiles are sure to be fetched.
        let key: u64 = if is_provisional { mix(self.key, fresh_stamp()) } else { self.key(rect) };

        let fits = |reading: Reading| self.subgrid(window, reading).rect.cells().max_element() <= MOST_CELLS;
        let coarsest: Mip = coarsest_mip(window);
        let finest: Mip =
            (0..coarsest.0).rev().map(Mip).take_while(|&mip| fits(Reading::Sum(mip))).last().unwrap_or(coarsest);

        let to_base: Ruler = self.base.placed().ruler;
        let halvings: i8 = ((window.cells().as_dvec2() * to_base.step).max_element() / BASE_CELLS).log2().floor() as i8;
        let level: i8 = match &self.base {
            Base::Map(_) => halvings.min(0),
            Base::Tiled(tiled, _) => (halvings - i8::from(halvings > 0)).min(tiled.coarsest_level() as i8),
        };
        let errors: [f32; 3] = [0, 1, 2].map(|finer| match (&self.base, level.saturating_sub(finer)) {
            // Steps as fine as the grid would save nothing.
            (_, level) if to_base.step.min_element() >= 2.0_f64.powi(level.into()) || !fits(Reading::Base(level)) => {
                f32::INFINITY
            }
            (Base::Tiled(tiled, _), level @ 1..) => {
                tiled.stated(level as u8, to_base.cover(window)).error * self.scale.abs() as f32
            }
            _ => 0.0,
        });
        let layers: f32 = ((bounds.detail[1] - bounds.detail[0]) / 2.0 + self.rounding) as f32;
        (
            Summary { extent: self.extent(&bounds), key },
            Readings { finest, coarsest, layers, level, errors, is_provisional },
        )
    }
}
