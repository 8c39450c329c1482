//! Some triangles in a tree of boxes.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::query::boxes::Boxes;
use crate::query::probe::{Hull, Kind, Piece, Probe};
use crate::scene::{FacetId, box_around};
use crate::surface::SurfacePoint;

/// Marks a child that is a triangle.
const LEAF: u32 = 1 << 31;
/// Marks a lane without a child.
const UNUSED: u32 = u32::MAX;

pub(super) struct Bundle {
    /// A part was left out, as a stamp touches it.
    pub has_stamps: bool,
    /// What the boxes are relative to.
    origin: DVec3,
    slack: f64,
    points: Box<[SurfacePoint]>,
    triangles: Box<[([u32; 3], Kind)]>,
    /// The root is the last.
    nodes: Box<[Node]>,
}

struct Node {
    boxes: Boxes,
    children: [u32; 4],
}

impl Bundle {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.points) + size_of_val(&*self.triangles) + size_of_val(&*self.nodes)
    }

    /// Hands a probe the triangles whose boxes it enters, the nearer ones first.
    #[inline]
    pub fn visit(&self, probe: &mut impl Probe) {
        if let Some(root) = self.nodes.last() {
            self.descend(root, probe);
        }
    }

    fn descend(&self, node: &Node, probe: &mut impl Probe) {
        let distances: [f64; 4] = probe.enters_each(self.origin, &node.boxes);
        let (limit, mut entered, mut count) = (probe.limit().min(f64::MAX), [(0.0, 0); 4], 0);
        for (distance, child) in distances.into_iter().zip(node.children) {
            if distance <= limit && child != UNUSED {
                let mut place: usize = count;
                while place > 0 && entered[place - 1].0 > distance {
                    entered[place] = entered[place - 1];
                    place -= 1;
                }
                (entered[place], count) = ((distance, child), count + 1);
            }
        }
        for &(distance, child) in &entered[..count] {
            if distance > probe.limit() {
                return;
            } else if child & LEAF == 0 {
                self.descend(&self.nodes[child as usize], probe);
            } else {
                let ([a, b, c], kind) = self.triangles[(child - LEAF) as usize];
                let corners = [self.points[a as usize], self.points[b as usize], self.points[c as usize]];
                probe.take(&Piece::new(corners, kind, self.slack));
            }
        }
    }
}

/// The probe that takes everything, for a bundle.
#[derive(Default)]
pub(super) struct Collector {
    pub has_stamps: bool,
    slack: f64,
    points: Vec<SurfacePoint>,
    numbers: FxHashMap<(FacetId, [u64; 3]), u32>,
    triangles: Vec<([u32; 3], Kind)>,
}

/// A triangle's number and its box.
type Item = (u32, [DVec3; 2]);

impl Collector {
    pub fn finish(self) -> Bundle {
        let Self { has_stamps, slack, points, triangles, .. } = self;
        let bounds = |corners: [u32; 3]| box_around(corners.map(|it| points[it as usize].position), slack);
        let mut items: Vec<Item> = (0..).zip(&triangles).map(|(number, it)| (number, bounds(it.0))).collect();
        let ([low, high], mut nodes) = (around(&items), Vec::new());
        if !items.is_empty() {
            add_node(&mut items, low.midpoint(high), &mut nodes);
        }
        let origin: DVec3 = low.midpoint(high);
        Bundle { has_stamps, origin, slack, points: points.into(), triangles: triangles.into(), nodes: nodes.into() }
    }
}

fn around(items: &[Item]) -> [DVec3; 2] {
    items.iter().fold([DVec3::MAX, DVec3::MIN], |[low, high], (_, it)| [low.min(it[0]), high.max(it[1])])
}

/// Adds the tree over some triangles, and returns its root's number.
fn add_node(items: &mut [Item], origin: DVec3, nodes: &mut Vec<Node>) -> u32 {
    let mut node: Node = Node { boxes: Boxes::all(origin, around(items)), children: [UNUSED; 4] };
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

/// Orders triangles so that each run of `size` lies together.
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

impl Probe for Collector {
    fn enters(&self, _: [DVec3; 2]) -> Option<f64> {
        Some(0.0)
    }

    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        Some(bounds)
    }

    fn limit(&self) -> f64 {
        f64::INFINITY
    }

    fn reaches(&self, _: &Hull<'_>) -> bool {
        true
    }

    fn take(&mut self, piece: &Piece) {
        if !piece.has_area() {
            return;
        }
        let corners: [u32; 3] = piece.corners.map(|corner| {
            *self.numbers.entry((corner.facet, corner.position.to_array().map(f64::to_bits))).or_insert_with(|| {
                self.points.push(corner);
                self.points.len() as u32 - 1
            })
        });
        self.triangles.push((corners, piece.kind));
        self.slack = self.slack.max(piece.slack);
    }
}
