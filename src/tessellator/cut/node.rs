//! What the cut keeps of a facet, and of each of its regions.

use smallvec::SmallVec;

use super::stamped::Stamped;
use super::stuff::Stuff;
use crate::height::{Mip, Summary};
use crate::scene::{FacetId, MaterialId};
use crate::tessellator::part::Region;
use crate::tessellator::patch::Blank;
use crate::tessellator::seam::Cover;
use crate::tessellator::supply::{Held, Order};

/// A facet that may be in view.
pub(super) struct Tree {
    pub id: FacetId,
    pub stamp: u64,
    pub material: MaterialId,
    pub root: u32,
    /// The largest offset of its relief, which is its error when plain.
    pub omitted: f64,
    pub has_holes: bool,
    /// How far from it its seams can be. It is worked out once its relief is wanted.
    pub reach: Option<f64>,
    /// While it has halves, the slots of its [watchers](super::watch).
    pub watchers: SmallVec<[u32; 4]>,
    /// One bit for each edge that is needed from end to end: soon, and now.
    pub whole_edges: [u32; 2],
    /// The number of the last search that found it.
    pub found_by: u32,
    /// An edit has changed its surroundings, and it is yet to be measured again.
    pub is_forgotten: bool,
    /// It is planned, and yet to be shown.
    pub is_planned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    None,
    /// It is hidden from a streamed camera, so its patches are ordered after all others.
    Later,
    /// A streamed camera is heading for it, so its patches are ordered.
    Soon,
    Now,
}

/// A node that shows a part has none shown below it.
pub(super) struct Node {
    pub tree: u32,
    pub parent: Option<u32>,
    pub halves: Option<[u32; 2]>,
    /// `None` on a plain facet.
    pub region: Option<Region>,
    pub surface: Surface,
    /// A key of all the samples that it and the nodes below it rest on. It is worked out at the first edit.
    pub watched: Option<u64>,
    pub need: Need,
    pub wish: Wish,
    pub shown: Option<Shown>,
    /// It keeps what it shows, and at most orders what it wishes for.
    pub rests: bool,
    /// Of all that it and the nodes below it show.
    pub cover: Cover,
    pub has_parts: bool,
    /// It shows what it wishes for, all over.
    pub is_complete: bool,
    /// It is visited in the next update. Then so is its parent.
    pub is_due: bool,
}

pub(super) enum Surface {
    /// A root is measured only when its relief is needed.
    Unmeasured,
    /// It lies outside the footprint, or has nothing but holes.
    Empty,
    /// `pad` is how far outside its shell its patches can be.
    Solid { stuff: Stuff, pad: f64 },
}

/// What a node should show.
pub(super) enum Wish {
    Nothing,
    Plain,
    Halves,
    /// `stand_in` serves until `exact` is built.
    Patch {
        exact: Choice,
        stand_in: Option<Choice>,
    },
    /// A patch that has been built for later and left to the cache, so that it takes no room from those in view.
    Stocked,
}

pub(super) struct Choice {
    pub order: Order,
    pub source: Source,
}

/// A part that stands for a node.
pub(super) struct Shown {
    pub slot: u32,
    /// `None` for the plain facet.
    pub source: Option<Source>,
    /// In world units.
    pub error: f32,
    /// It is what the node once wished for, and no stand-in.
    pub was_wished: bool,
    /// An edit may have changed what its id rests on.
    pub is_stale: bool,
}

/// What a patch is made from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    pub summary: Summary,
    /// In map values; `None` for a level patch.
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

    /// Its bounds are loose for want of tiles from a height source.
    pub fn is_provisional(&self) -> bool {
        self.stuff().and_then(Stuff::readings).is_some_and(|readings| readings.is_provisional)
    }

    pub fn cells(&self) -> glam::I64Vec2 {
        self.region.map(|region| region.window.cells()).unwrap_or_default()
    }

    pub fn edges(&self) -> u32 {
        self.region.map_or(0, |region| region.edges)
    }

    /// What it shows, if that was once its wish, and its wish is now for something finer.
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

    /// The tolerance of the patch that it shows, unless that is a level one.
    pub fn shown_tolerance(&self) -> Option<f32> {
        self.shown.as_ref()?.source?.tolerance
    }

    /// Of all the patches that it shows or has ordered.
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
    /// Whether it is for a patch that is not built.
    pub fn is_waiting(&mut self) -> bool {
        matches!(self, Self::Patch { .. }) && self.best().is_none_or(|best| !best.2)
    }

    /// The best of its patches that is built, and whether that is the exact one.
    pub fn best(&mut self) -> Option<(&Held, Source, bool)> {
        let Self::Patch { exact, stand_in } = self else { return None };
        if let Some(patch) = exact.order.patch() {
            *stand_in = None;
            return Some((patch, exact.source, true));
        }
        let Choice { order, source } = stand_in.as_mut()?;
        Some((order.patch()?, *source, false))
    }

    /// If it is for other samples than today's, the order that will show most of them soonest. Were that given up, a
    /// window that is edited in every frame would never get a patch.
    ///
    /// One for other imprints counts only until it is built, since a newer one comes as soon.
    pub fn into_outdated(self, today: &Source) -> Option<Choice> {
        let Self::Patch { mut exact, stand_in } = self else { return None };
        let is_built: bool = exact.order.patch().is_some();
        let older: Option<Choice> = stand_in.filter(|it| !is_built && matches!(it.order, Order::Open(_)));
        let is_outdated: bool = exact.source.summary != today.summary
            || (!is_built && exact.source.stamps != today.stamps && exact.source.stamps.depth > 0.0);
        is_outdated.then(|| older.unwrap_or(exact))
    }
}
