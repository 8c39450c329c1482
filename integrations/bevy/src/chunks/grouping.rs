//! Groups fragments into chunks. Bevy uploads a whole mesh for any change, so each change should affect few vertices.

use bevy::prelude::*;

use super::fragment::{Fragment, FragmentId};

/// A chunk of several fragments has at most this many vertices. Smaller chunks mean more entities.
const FULL: usize = 1024;
/// A fragment with this many vertices has a chunk to itself, so it is uploaded once.
const LARGE: usize = FULL / 4;
/// A chunk with fewer vertices than this is merged with the next fragments that its sheet gains.
pub(super) const SPARSE: usize = FULL / 8;

/// A chunk's record of one fragment.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub id: FragmentId,
    pub centre: Vec3,
    /// The numbers of vertices and triangles.
    pub counts: [usize; 2],
}

pub(super) enum Origin<'a> {
    New(Fragment<'a>),
    /// An older mesh, and the fragment's first vertex and triangle in it.
    Kept(AssetId<Mesh>, [usize; 2]),
}

pub(super) struct Item<'a> {
    pub held: Held,
    pub origin: Origin<'a>,
}

impl<'a> Item<'a> {
    pub fn new(fragment: Fragment<'a>) -> Self {
        let held: Held = Held { id: fragment.id(), centre: fragment.centre(), counts: fragment.counts() };
        Self { held, origin: Origin::New(fragment) }
    }

    pub fn is_large(&self) -> bool {
        self.held.counts[0] >= LARGE
    }
}

pub(super) fn counts<'a>(held: impl IntoIterator<Item = &'a Held>) -> [usize; 2] {
    held.into_iter().fold([0; 2], |[vertices, triangles], it| [vertices + it.counts[0], triangles + it.counts[1]])
}

pub(super) fn groups<'a, 'b>(items: &'a mut [Item<'b>]) -> Vec<&'a [Item<'b>]> {
    items.sort_by_key(Item::is_large);
    let (small, large) = items.split_at_mut(items.partition_point(|item| !item.is_large()));
    let mut groups: Vec<&[Item<'b>]> = large.chunks(1).collect();
    part(small, &mut groups);
    groups
}

/// Splits the items at the median of their longest axis until each group fits in a chunk.
fn part<'a, 'b>(items: &'a mut [Item<'b>], groups: &mut Vec<&'a [Item<'b>]>) {
    if counts(items.iter().map(|item| &item.held))[0] <= FULL {
        return groups.extend((!items.is_empty()).then_some(&*items));
    }
    let [low, high] = [Vec3::min, Vec3::max].map(|end| items.iter().map(|item| item.held.centre).reduce(end));
    let (axis, middle) = ((high.unwrap_or_default() - low.unwrap_or_default()).max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.held.centre[axis].total_cmp(&b.held.centre[axis]));
    let (first, second) = items.split_at_mut(middle);
    part(first, groups);
    part(second, groups);
}
