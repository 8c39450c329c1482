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
/// The base is read at between this many cells a side and twice as many, unless its error needs more. A tiled base is
/// read at twice that resolution, since shading uses the same samples.
const BASE_CELLS: f64 = 32.0;
/// The layers are left out once they are within this share of the tolerance. The base is smooth at that scale, so it
/// needs few triangles to meet the remaining tolerance.
const LAYERS_SHARE: f32 = 0.8;
/// The share of the remaining tolerance that the error of a tiled base's level may use.
const LEVEL_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// The sum at every sample, or filtered to a mip level. The error bound holds at the values that are read.
    Sum(Mip),
    /// The base alone, at a step of 2 to this power, in base cells. This reading represents every sample, so the error
    /// bound must also hold between its values.
    Base(i8),
}

/// The readings that are available for one window.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Readings {
    /// The mip levels from `finest` to `coarsest` are small enough for the mesher.
    finest: Mip,
    pub coarsest: Mip,
    /// Half the range of what the layers add, plus rounding.
    layers: f32,
    /// The coarsest level of the base to read. `errors` is for that level and the next two finer ones, and is infinite
    /// for a level that cannot be read.
    level: i8,
    errors: [f32; 3],
    /// The bounds are loose because tiles are missing. The window is not halved until its own patch has fetched them.
    pub is_provisional: bool,
}

impl Readings {
    /// The cheapest reading that meets a tolerance in world units; `None` if the window must be halved first.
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

/// The rectangle that covers all of a window's [`Reading::Sum`] readings. For most windows it is the window itself.
pub(super) fn covered(window: CellRect) -> CellRect {
    rounded(window, coarsest_mip(window))
}

/// The points at which a reading samples the grid.
#[derive(Clone, Copy)]
pub(super) struct Subgrid {
    /// In subgrid steps.
    pub rect: CellRect,
    /// Maps subgrid steps to grid coordinates.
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

    /// Bounds on a window and on all its readings. Never waits for a tile.
    pub fn summary(&self, window: CellRect) -> Summary {
        Summary { extent: self.extent(&self.bounds(covered(window), Samples::Spared)), key: self.key(covered(window)) }
    }

    /// A tighter summary of a window, and its readings. Without `may_wait`, it uses only tiles that are already cached.
    pub fn survey(&self, window: CellRect, may_wait: bool) -> (Summary, Readings) {
        let rect: CellRect = covered(window);
        let is_provisional: bool =
            !may_wait && self.samples_under(rect).is_some_and(|(tiled, it)| !tiled.has(it.grown(2)));
        let bounds: Bounds = self.bounds(rect, if is_provisional { Samples::Spared } else { Samples::Read });
        // A provisional key is always a cache miss, which ensures that the window's tiles are fetched.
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
