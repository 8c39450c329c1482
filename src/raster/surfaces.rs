//! The surfaces of one draw, each identified by an integer *name*. All the patches and seams of a flat facet share one
//! surface, so a block that spans their borders is shaded once. A piece with many facets has a name for each.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::surface::{PieceSide, Surface};
use crate::scene::{FacetId, InstanceId};
use crate::shading::ViewMode;
use crate::tessellator::Piece;

pub(super) struct Surfaces<'a> {
    /// For each of the frame's pieces that is drawn, the name of its first span.
    names: Vec<i32>,
    /// In order of name.
    list: Vec<Named<'a>>,
    /// The first `single` entries of `list` have one span each, and their names are their indices.
    single: usize,
}

struct Named<'a> {
    first: i32,
    /// One of the pieces that use this name.
    side: PieceSide<'a>,
    /// Built when a sample first shows it. The surfaces of a piece with many spans are small on screen, and are not
    /// cached.
    surface: OnceLock<Box<Surface<'a>>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(sides: &[PieceSide<'a>], drawn: impl Iterator<Item = usize> + Clone, mode: ViewMode) -> Self {
        let (mut names, mut list, mut next) = (vec![0; sides.len()], Vec::new(), 0);
        let mut shared: FxHashMap<(Option<InstanceId>, FacetId, bool), i32> = FxHashMap::default();
        let is_single = |index: &usize| sides[*index].piece.span_count() == 1;
        for index in drawn.clone().filter(is_single).chain(drawn.filter(|index| !is_single(index))) {
            let side @ PieceSide { piece, is_back } = sides[index];
            let mut add = || {
                list.push(Named { first: next, side, surface: OnceLock::new() });
                next += piece.span_count() as i32;
                next - piece.span_count() as i32
            };
            names[index] = match side.spanned_facet().filter(|_| mode != ViewMode::Level) {
                Some(facet) => *shared.entry((piece.instance(), facet, is_back)).or_insert_with(add),
                None => add(),
            };
        }
        Self { names, single: list.partition_point(|named| named.side.piece.span_count() == 1), list }
    }

    pub fn name(&self, side: usize) -> i32 {
        self.names[side]
    }

    /// One piece for each entry of the list. A piece with many spans is one entry.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'a>> + Clone {
        self.list.iter().map(|named| named.side.piece)
    }

    /// The surface with this name. `make` builds it from a piece and the index of a span.
    pub fn get(&self, name: i32, make: impl FnOnce(PieceSide<'a>, usize) -> Surface<'a>) -> Cow<'_, Surface<'a>> {
        if let Some(Named { side, surface, .. }) = self.list[..self.single].get(name as usize) {
            return Cow::Borrowed(surface.get_or_init(|| Box::new(make(*side, 0))));
        }
        let Named { first, side, .. } = self.list[self.list.partition_point(|named| named.first <= name) - 1];
        Cow::Owned(make(side, (name - first) as usize))
    }
}
