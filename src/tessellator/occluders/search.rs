//! Finds the occluders of a view, nearest first, and passes over those that the ones before have hidden.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::Level;
use glam::DVec3;
use smallvec::SmallVec;

use super::canvas::Canvas;
use super::hills::Hills;
use super::stage::Stage;
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume};
use crate::scene::{Branch, FacetId, Node};
use crate::simd::dispatch;
use crate::tessellator::view::{Cuboids, Depths, Footprint, Footprints, LANES};

/// What is fewer cells across than this hides too little to be worth drawing.
const SMALLEST: u32 = 6;
/// The farther ones hide ever less, so no more than this many are drawn.
const MOST_OCCLUDERS: usize = 2048;
/// The hills of one facet count as this many.
const HILLS_COST: usize = 16;

struct Candidate<'a> {
    footprint: Footprint,
    node: Node<'a>,
}

impl Candidate<'_> {
    fn facet(&self) -> Option<FacetId> {
        if let Node::Facet(id) = self.node { Some(id) } else { None }
    }
}

/// A branch goes before a facet that is as near. So the order of the facets does not rest on the shape of the hierarchy.
impl Ord for Candidate<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.footprint.nearness.total_cmp(&other.footprint.nearness).then_with(|| other.facet().cmp(&self.facet()))
    }
}

impl PartialOrd for Candidate<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate<'_> {}

impl<'a> Stage<'a> {
    /// Draws its occluders. With an `error` in pixels those include hills, which hold only for a frame within that. Returns
    /// whether there were any.
    pub fn draw(self, canvas: &mut Canvas, depths: &mut Depths, error: Option<f64>) -> Result<bool> {
        let volume: ConvexVolume = self.camera.volume(0.0, self.camera.far)?;
        let (mut queue, mut drawn, mut has_hills) = (BinaryHeap::<Candidate<'a>>::with_capacity(256), 0, false);
        canvas.start(depths);
        self.scene.roots().into_iter().for_each(|root| self.open(root, &volume, depths, &mut queue));
        while let Some(Candidate { footprint, node }) = queue.pop().filter(|_| drawn < MOST_OCCLUDERS) {
            match node {
                _ if depths.hide(footprint) => {}
                Node::Branch(branch) => self.open(branch, &volume, depths, &mut queue),
                Node::Facet(id) => {
                    if let Some(mut figure) = self.core(id, depths) {
                        figure.rows = footprint.first.y..footprint.last.y + 1;
                        canvas.draw(&figure, depths);
                        drawn += 1;
                    }
                    if let Some(hills) = error.and_then(|error| Hills::new(self, id, error)) {
                        hills.draw(canvas, depths);
                        (has_hills, drawn) = (true, drawn + HILLS_COST);
                    }
                }
            }
        }
        Ok(has_hills)
    }

    /// Queues those children of a branch that may hide something.
    fn open(&self, branch: Branch<'a>, volume: &ConvexVolume, depths: &Depths, queue: &mut BinaryHeap<Candidate<'a>>) {
        let mut children: SmallVec<[([DVec3; 2], Node<'a>); LANES]> = SmallVec::new();
        self.scene.for_each_child(branch, |[low, high], node| {
            let [low, high] = [low - self.leeway, high + self.leeway];
            children.extend(volume.straddled(&Aabb::new(low, high), u32::MAX).map(|_| ([low, high], node)));
        });
        for children in children.chunks(LANES) {
            let boxes = children.iter().map(|child| child.0);
            let footprints: Footprints =
                dispatch!(Level::new(), simd => depths.project(simd, Cuboids::around(simd, boxes, self.camera.eye)));
            let all = children
                .iter()
                .enumerate()
                .map(|(lane, child)| Candidate { footprint: footprints.get(lane), node: child.1 });
            queue.extend(all.filter(|it| (it.footprint.last - it.footprint.first).max_element() >= SMALLEST));
        }
    }
}
