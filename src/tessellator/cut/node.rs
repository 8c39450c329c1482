//! The state that the cut keeps for a facet, and for each of its regions.

use smallvec::SmallVec;

use super::stamped::Stamped;
use super::stuff::Stuff;
use crate::height::{Mip, Summary};
use crate::scene::{FacetId, MaterialId};
use crate::tessellator::part::Region;
use crate::tessellator::patch::Blank;
use crate::tessellator::seam::Cover;
use crate::tessellator::supply::{Held, Order};

/// The tree of windows of one facet that may be in view.
pub(super) struct Tree {
    pub id: FacetId,
    pub stamp: u64,
    pub material: MaterialId,
    pub root: u32,
    /// The largest offset of its relief, which is its error when plain.
    pub omitted: f64,
    pub has_holes: bool,
    /// How far from the facet its seams can reach. It is computed when the relief is first needed.
    pub reach: Option<f64>,
    /// While it has halves, the slots of its [watchers](super::watch).
    pub watchers: SmallVec<[u32; 4]>,
    /// One bit for each edge whose patches are all needed: counting the view ahead, and not counting it.
    pub whole_edges: [u32; 2],
    /// The number of the last full search that found the facet.
    pub found_by: u32,
    /// An edit has changed the facet's neighbours, and the tree must be measured again.
    pub is_forgotten: bool,
    /// The tree has been planned in this update, but not yet shown.
    pub is_planned: bool,
}

/// One edge of a tree, whose patches are all needed while the [watcher's box](super::watch) is in view.
pub(super) struct Watcher {
    pub tree: u32,
    pub edge: u8,
}

/// How soon a node's patches are needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    None,
    /// The node is occluded in a streamed view, so its patches are ordered after all others.
    Later,
    /// The node is in a streamed camera's predicted view, so its patches are ordered.
    Soon,
    Now,
}

/// One window of a facet's tree. If a node shows a part, none of its descendants does.
pub(super) struct Node {
    pub tree: u32,
    pub parent: Option<u32>,
    pub halves: Option<[u32; 2]>,
    /// `None` on a plain facet.
    pub region: Option<Region>,
    pub surface: Surface,
    /// A hash of all samples that the node and its descendants depend on. It is computed at the first edit.
    pub watched: Option<u64>,
    pub need: Need,
    pub wish: Wish,
    pub shown: Option<Shown>,
    /// The node keeps its current parts, and at most orders the patch of its wish.
    pub rests: bool,
    /// The cover of all parts that the node and its descendants show.
    pub cover: Cover,
    pub has_parts: bool,
    /// The node and its descendants all show their wishes.
    pub is_complete: bool,
    /// The node is visited in the next update. If so, its parent is due too.
    pub is_due: bool,
}

pub(super) enum Surface {
    /// A root is measured only when its relief is needed.
    Unmeasured,
    /// The node lies outside the footprint, or contains only holes.
    Empty,
    /// `pad` is how far outside its shell its patches can be.
    Solid { stuff: Stuff, pad: f64 },
}

/// A node's *wish*: what it should show once the patches are built.
pub(super) enum Wish {
    Nothing,
    Plain,
    Halves,
    /// `stand_in` serves until `exact` is built.
    Patch {
        exact: Choice,
        stand_in: Option<Choice>,
    },
    /// The patch was built for later and released to the cache, so that it takes no room from patches in view.
    Stocked,
}

/// An ordered patch, with what it is made from.
pub(super) struct Choice {
    pub order: Order,
    pub source: Source,
}

/// The part that a node shows.
pub(super) struct Shown {
    pub slot: u32,
    /// `None` for the plain facet.
    pub source: Option<Source>,
    /// In world units.
    pub error: f32,
    /// The part was the node's wish at some time, and is not a stand-in.
    pub was_wished: bool,
    /// An edit may have changed something that the part's id depends on.
    pub is_stale: bool,
}

/// What a patch is made from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    pub summary: Summary,
    /// In map values; `None` for a flat patch.
    pub tolerance: Option<f32>,
    pub mip: Mip,
    /// The imprints that are pressed into it.
    pub stamps: Stamped,
}

impl Node {
    pub fn new(tree: u32, parent: Option<u32>, region: Option<Region>) -> Self {
        let (surface, need, wish, cover) = (Surface::Unmeasured, Need::None, Wish::Nothing, Cover::default());
        Self {
            tree,
            parent,
            halves: None,
            region,
            surface,
            watched: None,
            need,
            wish,
            shown: None,
            rests: false,
            cover,
            has_parts: false,
            is_complete: false,
            is_due: false,
        }
    }

    pub fn stuff(&self) -> Option<&Stuff> {
        if let Surface::Solid { stuff, .. } = &self.surface { Some(stuff) } else { None }
    }

    /// Whether the node's bounds are loose because tiles of a height source are missing.
    pub fn is_provisional(&self) -> bool {
        self.stuff().and_then(Stuff::readings).is_some_and(|readings| readings.is_provisional)
    }

    pub fn cells(&self) -> glam::I64Vec2 {
        self.region.map(|region| region.window.cells()).unwrap_or_default()
    }

    pub fn edges(&self) -> u32 {
        self.region.map_or(0, |region| region.edges)
    }

    /// The shown part, if it was an earlier wish and the current wish is finer.
    pub fn coarser_shown(&self) -> Option<&Shown> {
        let shown: &Shown = self.shown.as_ref().filter(|shown| shown.was_wished && !shown.is_stale)?;
        let is_coarser: bool = match (&self.wish, shown.source) {
            (Wish::Patch { exact, .. }, Some(source)) => {
                exact.source.tolerance.unwrap_or(f32::MAX) < source.tolerance.unwrap_or(f32::MAX)
                    && exact.source.mip >= source.mip
            }
            (wish, _) => matches!(wish, Wish::Halves | Wish::Patch { .. }),
        };
        is_coarser.then_some(shown)
    }

    /// The tolerance of the shown patch, unless that patch is flat.
    pub fn shown_tolerance(&self) -> Option<f32> {
        self.shown.as_ref()?.source?.tolerance
    }

    /// The sources of all patches that the node shows or has ordered.
    pub fn sources(&mut self) -> impl Iterator<Item = &mut Source> {
        let choices: [Option<&mut Choice>; 2] = if let Wish::Patch { exact, stand_in } = &mut self.wish {
            [Some(exact), stand_in.as_mut()]
        } else {
            [None, None]
        };
        let shown: Option<&mut Source> = self.shown.as_mut().and_then(|shown| shown.source.as_mut());
        choices.into_iter().flatten().map(|choice| &mut choice.source).chain(shown)
    }
}

impl Source {
    pub fn new(stuff: &Stuff, blank: Blank) -> Self {
        Self {
            summary: stuff.summary,
            tolerance: (!blank.is_level()).then_some(blank.tolerance),
            mip: blank.mip,
            stamps: blank.pressed.map_or_else(Stamped::default, |_| stuff.stamps),
        }
    }
}

impl Wish {
    /// Whether the wish is for a patch that is not yet built.
    pub fn is_waiting(&mut self) -> bool {
        matches!(self, Self::Patch { .. }) && self.best().is_none_or(|best| !best.2)
    }

    /// The best built patch of the wish, and whether it is the exact one.
    pub fn best(&mut self) -> Option<(&Held, Source, bool)> {
        let Self::Patch { exact, stand_in } = self else { return None };
        if let Some(patch) = exact.order.patch() {
            *stand_in = None;
            return Some((patch, exact.source, true));
        }
        let Choice { order, source } = stand_in.as_mut()?;
        Some((order.patch()?, *source, false))
    }

    /// If the wish is for outdated samples, returns its order that will finish soonest, to serve as a stand-in. If that
    /// order were dropped, a window that is edited in every frame would never get a patch.
    ///
    /// An order for outdated imprints is returned only while it is unbuilt, since a newer one would be ready as soon.
    pub fn into_outdated(self, today: &Source) -> Option<Choice> {
        let Self::Patch { mut exact, stand_in } = self else { return None };
        let is_built: bool = exact.order.patch().is_some();
        let older: Option<Choice> = stand_in.filter(|it| !is_built && matches!(it.order, Order::Open(_)));
        let is_outdated: bool = exact.source.summary != today.summary
            || (!is_built && exact.source.stamps != today.stamps && exact.source.stamps.depth > 0.0);
        is_outdated.then(|| older.unwrap_or(exact))
    }
}
