//! What the patch over a region is made of, at each tolerance.

use super::regions::{Measured, Regions};
use crate::height::{CellRect, Summary};
use crate::mesher::Effort;
use crate::tessellator::patch::{Blank, Content, Layout, MESHED_CELLS, in_first_repeat, tiled};

/// A smaller window is meshed sooner than the tiles under it.
const FEWEST_DERIVED: i64 = 64;
/// Below this share of the relief, a trimmed window is near the eye. There are few such, and each gets its own mesh,
/// which has fewer triangles.
const FINEST_TRIMMED: f64 = 1.0 / 32.0;
/// The most cells along a side where the heights do not repeat. Larger patches would save little, and cull worse.
const MOST_UNREPEATED: i64 = 1023;

/// All that the patches of one region have in common.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stuff {
    /// Moved into the first repeat.
    window: CellRect,
    pub summary: Summary,
    /// The key of its fit.
    pub fit: u128,
    /// The tiles that its patches can be derived from, and the finest tolerance at which they are.
    pub tiles: Option<(Summary, f32)>,
    /// The error of one level patch, if that will ever do.
    pub flat_error: Option<f32>,
}

impl Stuff {
    pub fn new(regions: &Regions<'_>, Measured { region, summary, fit, .. }: &Measured) -> Self {
        let (window, heights) = (in_first_repeat(region.window, regions.heights), regions.heights);
        let (cells, periods) = (window.cells(), heights.periods());
        let most =
            |axis: usize| periods[axis].map_or(MOST_UNREPEATED, |it| (2 * it).clamp(MESHED_CELLS, Layout::MOST_CELLS));
        let is_trimmed: bool = !fit.cuts.is_empty() || !fit.trims.is_empty();
        let fewest: i64 = if is_trimmed { FEWEST_DERIVED } else { MESHED_CELLS };
        let tiles: Option<Summary> = (cells.max_element() > fewest && cells.x <= most(0) && cells.y <= most(1))
            .then(|| heights.summary(tiled(window, heights)))
            .filter(|tiles| !tiles.extent.holes);
        let finest = |span: f64| -> f32 {
            let least: f64 = if cells.max_element() > MESHED_CELLS { 0.0 } else { span * FINEST_TRIMMED };
            Blank::finest_derived(window, span).max(least as f32).max(f32::MIN_POSITIVE)
        };
        // A fade tilts a level patch, and on a curved facet that could take any number of triangles.
        let may_be_flat: bool = !summary.extent.holes && (fit.bend.is_none() || fit.trims.fades.is_empty());
        Self {
            window,
            summary: *summary,
            fit: fit.key(),
            tiles: tiles.map(|tiles| (tiles, finest(tiles.extent.span()))),
            flat_error: may_be_flat.then(|| Content::flat_error(summary.extent)),
        }
    }

    /// Whether the mesher can take the whole window.
    pub fn is_small(&self) -> bool {
        self.window.cells().max_element() <= MESHED_CELLS
    }

    pub fn flat(&self) -> Blank {
        Blank {
            window: self.window,
            content: Content::flat(self.summary.extent),
            tolerance: self.summary.extent.span() as f32,
        }
    }

    /// For a [small](Self::is_small) window.
    pub fn meshed(&self, tolerance: f32, effort: Effort, shared_borders: bool) -> Blank {
        Blank {
            window: self.window,
            content: Content::Meshed { key: self.summary.key, effort, shared_borders },
            tolerance,
        }
    }

    /// A frame's patch at a tolerance in map values. `None` if the window is too large for that.
    pub fn blank(&self, tolerance: f32, effort: Effort) -> Option<Blank> {
        match self.tiles {
            Some((Summary { extent, key }, finest)) if tolerance >= finest => {
                let content: Content = Content::Derived { key, effort, range: [extent.low, extent.high] };
                Some(Blank { window: self.window, content, tolerance })
            }
            _ => self.is_small().then(|| self.meshed(tolerance, effort, false)),
        }
    }

    /// How far a derived patch's values can lie outside the window's own.
    pub fn overshoot(&self) -> f32 {
        let own = self.summary.extent;
        self.tiles.map_or(0.0, |(tiles, _)| (tiles.extent.high - own.high).max(own.low - tiles.extent.low).max(0.0))
    }
}
