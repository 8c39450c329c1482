//! A hierarchy of boxes, each given by its lowest and highest corner.

use std::sync::{Mutex, OnceLock, PoisonError};

use glam::{DAffine3, DVec2, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, ParentNode, RTree, RTreeNode};

use crate::geometry::Aabb;

type Entry<T> = GeomWithData<Rectangle<[f64; 3]>, T>;

/// Whether two boxes overlap or touch. Converting to [`Aabb`] first would reorder the corners of an empty box.
#[inline]
pub(crate) fn boxes_meet(a: [DVec3; 2], b: [DVec3; 2]) -> bool {
    a[0].cmple(b[1]).all() && b[0].cmple(a[1]).all()
}

/// The box around every point within `margin` of some points.
pub(crate) fn box_around(points: impl IntoIterator<Item = DVec3>, margin: f64) -> [DVec3; 2] {
    let bounds: Aabb = Aabb::from_points(points);
    [bounds.min() - margin, bounds.max() + margin]
}

/// The box around a box that has been transformed.
pub(crate) fn moved_box([low, high]: [DVec3; 2], transform: &DAffine3) -> [DVec3; 2] {
    let (centre, half) = (transform.transform_point3(low.midpoint(high)), transform.matrix3.abs() * (high - low) / 2.0);
    [centre - half, centre + half]
}

/// The rectangle around some points.
pub(crate) fn rect_around(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    points.into_iter().fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

/// An R-tree of values with bounding boxes. No box may be flat, since the tree's heuristics use volumes.
pub(crate) struct BoxTree<T> {
    /// Bulk-loaded on first read, which is much faster than inserting one box at a time.
    tree: OnceLock<RTree<Entry<T>>>,
    until_then: Mutex<Vec<Entry<T>>>,
}

/// An inner node of a tree.
pub(crate) struct Limb<'a, T>(&'a ParentNode<Entry<T>>);

pub(crate) enum Child<'a, T> {
    Limb(Limb<'a, T>),
    Leaf(T),
}

fn entry<T>(([low, high], value): ([DVec3; 2], T)) -> Entry<T> {
    Entry::new(Rectangle::from_corners(low.into(), high.into()), value)
}

fn corners(envelope: &AABB<[f64; 3]>) -> [DVec3; 2] {
    [envelope.lower().into(), envelope.upper().into()]
}

impl<T> Default for BoxTree<T> {
    fn default() -> Self {
        Self { tree: OnceLock::new(), until_then: Mutex::default() }
    }
}

impl<T> Clone for Limb<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Limb<'_, T> {}

impl<'a, T: Copy> Limb<'a, T> {
    /// The children, each with its box.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = ([DVec3; 2], Child<'a, T>)> {
        self.0.children().iter().map(|child| match child {
            RTreeNode::Parent(parent) => (corners(&parent.envelope()), Child::Limb(Limb(parent))),
            RTreeNode::Leaf(leaf) => ([leaf.geom().lower().into(), leaf.geom().upper().into()], Child::Leaf(leaf.data)),
        })
    }

    /// Calls `found` with each value whose own box and whose ancestors' boxes are all `wanted`.
    pub fn search(self, wanted: &impl Fn([DVec3; 2]) -> bool, found: &mut impl FnMut(T)) {
        for (_, child) in self.children().filter(|(bounds, _)| wanted(*bounds)) {
            match child {
                Child::Limb(limb) => limb.search(wanted, found),
                Child::Leaf(value) => found(value),
            }
        }
    }
}

impl<T: Copy + PartialEq> BoxTree<T> {
    #[inline]
    fn tree(&self) -> &RTree<Entry<T>> {
        let boxes = || std::mem::take(&mut *self.until_then.lock().unwrap_or_else(PoisonError::into_inner));
        self.tree.get_or_init(|| RTree::bulk_load(boxes()))
    }

    fn tree_mut(&mut self) -> &mut RTree<Entry<T>> {
        self.tree();
        self.tree.get_mut().expect("it has just been built")
    }

    #[inline]
    pub fn root(&self) -> Limb<'_, T> {
        Limb(self.tree().root())
    }

    /// The box around all the entries; `None` if there are none.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        (self.tree().size() > 0).then(|| corners(&self.tree().root().envelope()))
    }

    /// Inserts the boxes. If they outnumber the tree's entries, it bulk-loads a new tree, which is much faster.
    pub fn extend(&mut self, boxes: Vec<([DVec3; 2], T)>) {
        let (count, boxes) = (boxes.len(), boxes.into_iter().map(entry));
        match self.tree.get_mut() {
            None => self.until_then.get_mut().unwrap_or_else(PoisonError::into_inner).extend(boxes),
            Some(tree) if count > tree.size() => {
                *tree = RTree::bulk_load(std::mem::take(tree).into_iter().chain(boxes).collect())
            }
            Some(tree) => boxes.for_each(|one| tree.insert(one)),
        }
    }

    /// Builds the tree now, so that its first reader does not have to.
    pub fn prepare(&self) {
        self.tree();
    }

    /// `bounds` must be the box that `value` was inserted with.
    pub fn remove(&mut self, bounds: [DVec3; 2], value: T) {
        self.tree_mut().remove(&entry((bounds, value)));
    }

    /// Removes every value whose box meets `region`.
    pub fn drain(&mut self, [low, high]: [DVec3; 2]) -> Vec<T> {
        let drained = self.tree_mut().drain_in_envelope_intersecting(AABB::from_corners(low.into(), high.into()));
        drained.map(|entry| entry.data).collect()
    }
}
