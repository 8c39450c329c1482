//! Chooses what the patch over a region is made from, at each tolerance.

use glam::I64Vec2;

use super::regions::{Measured, Regions};
use super::stamped::Stamped;
use crate::field::{Field, Reading, Readings};
use crate::height::{CellRect, Extent, Heights, Mip, Summary};
use crate::mesher::Effort;
use crate::tessellator::pack::PackId;
use crate::tessellator::patch::{Blank, Content, Fit, Layout, Library, MESHED_CELLS, in_first_repeat, tiled};

/// Meshing a smaller window is quicker than meshing the tiles under it.
const FEWEST_DERIVED: i64 = 64;
/// A trimmed window with a tolerance below this share of the relief is near the eye. There are few of those, so each
/// gets its own mesh, which has fewer triangles.
const FINEST_TRIMMED: f64 = 1.0 / 32.0;
/// The most cells along a side where the heights do not repeat. Larger patches would save little, and cull worse.
const MOST_UNREPEATED: i64 = 1023;

/// The data that a region's patches share at all tolerances.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stuff {
    /// Moved into the first repeat.
    window: CellRect,
    pub summary: Summary,
    /// The key of its fit.
    pub fit: u128,
    kind: Kind,
    /// The error of one flat patch, or `None` if a flat patch is never acceptable.
    pub flat_error: Option<f32>,
    /// How far the values of the region's patches, and of its neighbours' along its sides, can lie outside the range of
    /// the window's samples.
    pub overshoot: f32,
    pub stamps: Stamped,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Map {
        tiles: Option<Tiles>,
        /// The tiles at the coarser mip levels, in a prefiltered frame.
        filtered: Option<Tiles>,
        /// The pack that has some of the tiles, and the finest tolerance at which patches are derived from it.
        packed: Option<(PackId, f32)>,
    },
    Composite {
        readings: Readings,
        is_prefiltered: bool,
        /// The share of the tolerance that the fit leaves to the mesher.
        share: f32,
    },
}

/// The tiles that patches can be derived from.
#[derive(Clone, Copy, PartialEq)]
struct Tiles {
    /// Summarises the samples that the tiles depend on. They contain no hole.
    summary: Summary,
    /// The finest tolerance at which patches are derived.
    finest: f32,
    /// The finest tolerance for stamped patches. No other window shares those, so each would otherwise need its own
    /// mesh.
    finest_pressed: f32,
}

impl Tiles {
    /// `None` if the window is too large, or near a hole. The tiles are not used for tolerances below `finest_share` of
    /// their range.
    fn under(window: CellRect, mip: Mip, heights: Heights<'_>, finest_share: f64) -> Option<Self> {
        let (cells, periods) = (window.cells(), heights.periods());
        let most =
            |axis: usize| periods[axis].map_or(MOST_UNREPEATED, |it| (2 * it).clamp(MESHED_CELLS, Layout::MOST_CELLS));
        let fits: bool = cells.x <= most(0) && cells.y <= most(1);
        let summary: Summary = fits.then(|| heights.summary(mip.support(tiled(window, heights))))?;
        let span: f64 = summary.extent.span();
        let finest_pressed: f32 = Blank::finest_derived(window, span).max(f32::MIN_POSITIVE);
        let finest: f32 = finest_pressed.max((span * finest_share) as f32);
        (!summary.extent.holes).then_some(Self { summary, finest, finest_pressed })
    }
}

/// How far the range `all` extends beyond the range `own`.
fn overshoot(own: Extent, all: Extent) -> f32 {
    (all.high - own.high).max(own.low - all.low)
}

impl Kind {
    /// `window` is in the first repeat. Also returns bounds on the values of its patches and its neighbours' patches.
    fn of_map(
        window: CellRect,
        (heights, is_terrain): (Heights<'_>, bool),
        measured: &Measured,
        [prefilter, is_stamped]: [bool; 2],
    ) -> (Self, Extent) {
        let Measured { summary, fit, .. } = measured;
        let cells: I64Vec2 = window.cells();
        let tiles_at = |mip: Mip, fewest: i64, finest_share: f64| -> Option<Tiles> {
            (cells.max_element() > fewest).then(|| Tiles::under(window, mip, heights, finest_share))?
        };
        let is_trimmed: bool = !fit.cuts.is_empty() || !fit.trims.is_empty();
        let fewest: i64 = if is_trimmed { FEWEST_DERIVED } else { MESHED_CELLS };
        let tiles: Option<Tiles> =
            tiles_at(Mip(0), fewest, if cells.max_element() > MESHED_CELLS { 0.0 } else { FINEST_TRIMMED });
        // With tiles, the shell of a small window of terrain would grow to include all the hills of its tile.
        let fewest: i64 = if is_terrain { fewest } else { 0 };
        let for_stamps = || tiles_at(Mip(0), fewest, 0.0).map(|tiles| Tiles { finest: f32::INFINITY, ..tiles });
        let tiles: Option<Tiles> = tiles.or_else(|| is_stamped.then(for_stamps)?);
        let filtered: Option<Tiles> = prefilter.then(|| tiles_at(Mip::COARSEST, fewest, 0.0)).flatten();
        // A neighbour may be filtered although this window is not, and the strip between them can belong to either.
        let near = || heights.summary(window.grown((2 * Mip::COARSEST.texel()).min(cells.max_element() / 2)));
        let around = [tiles, filtered].into_iter().flatten().map(|tiles| tiles.summary);
        let around = around.chain((prefilter && filtered.is_none()).then(near)).map(|summary| summary.extent);
        (Self::Map { tiles, filtered, packed: None }, around.fold(summary.extent, Extent::union))
    }
}

impl Stuff {
    pub fn new(
        regions: &Regions<'_>,
        measured @ Measured { region, summary, fit, .. }: &Measured,
        prefilter: bool,
    ) -> Self {
        let window: CellRect =
            regions.heights.map().map_or(region.window, |heights| in_first_repeat(region.window, heights));
        let stamps: Stamped = regions.stamped(region.window);
        let (kind, all): (Kind, Extent) = match (regions.heights, measured.readings) {
            (Field::Map(heights), _) => {
                Kind::of_map(window, (heights, regions.material.terrain), measured, [prefilter, stamps.depth > 0.0])
            }
            (_, readings) => {
                let readings: Readings = readings.unwrap_or_default();
                (
                    Kind::Composite { readings, is_prefiltered: prefilter, share: fit.mesher_share() as f32 },
                    summary.extent,
                )
            }
        };
        // A fade tilts a flat patch, and on a curved facet that could take any number of triangles.
        let may_be_flat: bool = !summary.extent.holes && (fit.bend.is_none() || fit.trims.fades.is_empty());
        Self {
            window,
            summary: *summary,
            fit: fit.key(),
            kind,
            flat_error: may_be_flat.then(|| (f64::from(Content::flat_error(summary.extent)) * fit.gain()) as f32),
            overshoot: overshoot(summary.extent, all),
            stamps,
        }
    }

    /// Lets the patches be cut from a pack's tiles. Those need no meshing, so small windows use them too.
    pub fn with_packs(self, regions: &Regions<'_>, fit: &Fit, library: &Library) -> Self {
        let (Kind::Map { tiles: own, filtered, .. }, Some(heights)) = (self.kind, regions.heights.map()) else {
            return self;
        };
        if library.packs().is_empty() {
            return self;
        }
        let packed = || -> Option<Self> {
            let tiles: Tiles = Tiles::under(self.window, Mip(0), heights, 0.0)?;
            let found = library.find(self.window, heights)?;
            let finest: f32 = tiles.finest.max((f64::from(found.finest) / fit.tile_share()) as f32);
            let own: Option<Tiles> = own.or(Some(Tiles { finest: f32::INFINITY, ..tiles }));
            Some(Self {
                kind: Kind::Map { tiles: own, filtered, packed: Some((found.pack, finest)) },
                overshoot: self.overshoot.max(overshoot(self.summary.extent, tiles.summary.extent)),
                ..self
            })
        };
        packed().unwrap_or(self)
    }

    /// Whether the mesher can take all the samples of the window.
    fn is_small(&self) -> bool {
        self.window.cells().max_element() <= MESHED_CELLS
    }

    /// Whether the window can be one patch that is not flat, at some tolerance.
    pub fn may_be_whole(&self) -> bool {
        self.is_small() || !matches!(self.kind, Kind::Map { tiles: None, .. }) || self.stamps.depth > 0.0
    }

    pub fn readings(&self) -> Option<&Readings> {
        if let Kind::Composite { readings, .. } = &self.kind { Some(readings) } else { None }
    }

    /// The coarsest mip level that patches can be made from.
    pub fn coarsest_mip(&self) -> Mip {
        match self.kind {
            Kind::Map { filtered: Some(_), .. } => Mip::COARSEST,
            Kind::Composite { readings, is_prefiltered: true, .. } => readings.coarsest,
            _ => Mip(0),
        }
    }

    /// The flat patch, without imprints.
    pub fn flat(&self) -> Blank {
        Blank::new(self.window, Content::flat(self.summary.extent), self.summary.extent.span() as f32, Mip(0))
    }

    /// The flat patch with its imprints, if the relief under them is flat to within `tolerance`.
    pub fn level(&self, tolerance: f32) -> Option<Blank> {
        self.flat_error.filter(|&error| error <= tolerance).map(|_| self.stamps.press(self.flat(), tolerance))
    }

    /// A copy without imprints.
    pub fn bare(&self) -> Self {
        Self { stamps: Stamped::default(), ..*self }
    }

    /// The patch that is meshed for this window alone. `None` if the window is too large for that.
    pub fn meshed(&self, tolerance: f32, mip: Mip, effort: Effort, shared_borders: bool) -> Option<Blank> {
        let (window, key) = (self.window, self.summary.key);
        let Kind::Composite { readings, share, .. } = self.kind else {
            let content: Content = Content::Meshed { key, effort, shared_borders };
            return self
                .is_small()
                .then(|| self.stamps.press(Blank::new(window, content, tolerance, Mip(0)), tolerance));
        };
        let reading: Reading = readings.choose(tolerance * share, mip)?;
        let mip: Mip = if let Reading::Sum(mip) = reading { mip } else { Mip(0) };
        let content: Content = Content::Read { key, effort, shared_borders, reading };
        Some(self.stamps.press(Blank::new(window, content, tolerance, mip), tolerance))
    }

    /// The patch that is quickest to build at a tolerance one step coarser than that of `wanted`.
    pub fn rough(&self, wanted: Blank) -> Option<Blank> {
        let tolerance: f32 = wanted.coarser(1);
        match wanted.content {
            Content::Derived { effort, .. } if wanted.pressed.is_some() => {
                // Before it was stamped, a large window was cut from the tiles of that step.
                let own: Option<Blank> = self.meshed(tolerance, wanted.mip, Effort::Fast, false);
                own.or_else(|| self.blank(tolerance, wanted.mip, effort))
            }
            _ => self.blank(tolerance, wanted.mip, Effort::Fast),
        }
    }

    /// A frame's patch at a tolerance in map values, from the mip level if possible. `None` if the window is too large
    /// for one patch.
    pub fn blank(&self, tolerance: f32, mip: Mip, effort: Effort) -> Option<Blank> {
        if let Some(level) = self.level(tolerance).filter(|_| self.stamps.depth > 0.0) {
            return Some(level);
        }
        let Kind::Map { tiles, filtered, packed } = self.kind else {
            return self.meshed(tolerance, mip, effort, false);
        };
        let (pack, finest) = packed.filter(|&(_, finest)| tolerance >= finest).unzip();
        let packed: Option<Tiles> = tiles.zip(finest).map(|(tiles, finest)| Tiles { finest, ..tiles });
        let derived = |tiles: Option<Tiles>, mip: Mip| -> Option<Blank> {
            let finest =
                |tiles: &Tiles| if self.stamps.is_pressed_at(tolerance) { tiles.finest_pressed } else { tiles.finest };
            let Summary { extent, key } = tiles.filter(|tiles| tolerance >= finest(tiles))?.summary;
            let content: Content = Content::Derived { key, effort, range: [extent.low, extent.high], pack };
            Some(self.stamps.press(Blank::new(self.window, content, tolerance, mip), tolerance))
        };
        derived(filtered.filter(|_| mip > Mip(0)), mip)
            .or_else(|| derived(packed.or(tiles), Mip(0)))
            .or_else(|| self.meshed(tolerance, mip, effort, false))
    }
}
