//! A bounding volume hierarchy with four children per node, which a probe tests at once.

use glam::{DVec3, UVec4, Vec4};

use super::boxes::{Boxes, NARROW_ROUNDING};
use super::probe::Probe;
use crate::scene::box_around;

/// Flags a child that is the index of an input box, not of a node.
const LEAF: u32 = 1 << 31;
/// Marks a lane without a child.
const UNUSED: u32 = u32::MAX;
/// For each lane mask, zero in its lanes and infinity in the others.
const BEYOND: [Vec4; 16] = {
    let (mut all, mut lanes, each) = ([Vec4::ZERO; 16], 0, [f32::INFINITY, 0.0]);
    while lanes < 16 {
        all[lanes] = Vec4::new(each[lanes & 1], each[lanes >> 1 & 1], each[lanes >> 2 & 1], each[lanes >> 3]);
        lanes += 1;
    }
    all
};

pub(super) struct Tree {
    /// The origin that the boxes are relative to.
    origin: DVec3,
    /// The root is the last.
    nodes: Box<[Node]>,
}

struct Node {
    boxes: Boxes,
    children: [u32; 4],
}

/// A box with its index.
type Item = (u32, [DVec3; 2]);

impl Tree {
    pub fn new(boxes: impl Iterator<Item = [DVec3; 2]>) -> Self {
        let (mut items, mut nodes): (Vec<Item>, Vec<Node>) = ((0..).zip(boxes).collect(), Vec::new());
        let [low, high] = around(&items);
        if !items.is_empty() {
            add_node(&mut items, low.midpoint(high), &mut nodes);
        }
        Self { origin: low.midpoint(high), nodes: nodes.into() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    /// Calls `visit` with the index of each box that a probe enters, nearest first if the probe wants that order.
    #[inline]
    pub fn search<P: Probe>(&self, probe: &mut P, visit: &mut impl FnMut(usize, &mut P)) {
        if let Some(root) = self.nodes.last() {
            self.descend(root, &probe.aim(self.origin), probe, visit);
        }
    }

    fn descend<'a, P: Probe>(
        &'a self,
        mut node: &'a Node,
        aim: &P::Aim,
        probe: &mut P,
        visit: &mut impl FnMut(usize, &mut P),
    ) {
        loop {
            let distances: Vec4 = probe.enters_each(aim, &node.boxes);
            let used: u32 = UVec4::from(node.children).cmpne(UVec4::splat(UNUSED)).bitmask();
            let mut lanes: u32 = distances.cmple(Vec4::splat(narrow_limit(probe))).bitmask() & used;
            node = loop {
                if lanes == 0 {
                    return;
                }
                let mut nearest: u32 = 0;
                if probe.wants_order() && !lanes.is_power_of_two() {
                    let waiting: Vec4 = distances + BEYOND[lanes as usize % 16];
                    nearest = waiting.cmple(Vec4::splat(waiting.min_element())).bitmask() & lanes;
                }
                let lane: u32 = if nearest == 0 { lanes } else { nearest }.trailing_zeros();
                let child: u32 = node.children[lane as usize % 4];
                lanes &= !(1 << lane);
                match child.checked_sub(LEAF) {
                    Some(number) => visit(number as usize, probe),
                    None if lanes == 0 => break &self.nodes[child as usize],
                    None => self.descend(&self.nodes[child as usize], aim, probe, visit),
                }
                lanes &= distances.cmple(Vec4::splat(narrow_limit(probe))).bitmask();
            };
        }
    }
}

/// The probe's limit in `f32`, rounded up and kept below infinity.
#[inline(always)]
fn narrow_limit(probe: &impl Probe) -> f32 {
    (probe.limit() as f32 * (1.0 + NARROW_ROUNDING)).min(f32::MAX)
}

fn around(items: &[Item]) -> [DVec3; 2] {
    items.iter().fold([DVec3::MAX, DVec3::MIN], |[low, high], (_, it)| [low.min(it[0]), high.max(it[1])])
}

/// Builds the subtree over `items`, and returns the index of its root.
fn add_node(items: &mut [Item], origin: DVec3, nodes: &mut Vec<Node>) -> u32 {
    let mut node: Node = Node { boxes: Boxes::all(origin, items[0].1), children: [UNUSED; 4] };
    // Every child but the last is full.
    let size: usize = 4_usize.pow((items.len() - 1).max(1).ilog(4));
    group(items, size);
    for (lane, items) in items.chunks_mut(size).enumerate() {
        node.boxes.set(lane, origin, around(items));
        node.children[lane] = if let [(only, _)] = *items { only | LEAF } else { add_node(items, origin, nodes) };
    }
    nodes.push(node);
    nodes.len() as u32 - 1
}

/// Reorders boxes so that each run of `size` is spatially close.
fn group(items: &mut [Item], size: usize) {
    if items.len() > size {
        let [low, high] = box_around(items.iter().map(|(_, [low, high])| *low + *high), 0.0);
        let (axis, middle) = ((high - low).max_position(), items.len().div_ceil(size) / 2 * size);
        let place = |(_, [low, high]): &Item| low[axis] + high[axis];
        items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
        let (before, after) = items.split_at_mut(middle);
        group(before, size);
        group(after, size);
    }
}
