//! Finds the occluders of a view, nearest first, and passes over those that the ones before have hidden.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::Level;
use glam::DVec3;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::canvas::Canvas;
use super::cores::Stage;
use super::hills::Hills;
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume};
use crate::scene::{Branch, FacetId, Node, Scene};
use crate::simd::dispatch;
use crate::tessellator::view::{Camera, Cuboids, Depths, Footprint, Footprints, LANES};

/// What is fewer cells across than this hides too little to be worth drawing.
const SMALLEST: u32 = 3;
/// The farther ones hide ever less, so no more than this many are drawn.
const MOST_OCCLUDERS: usize = 2048;

/// What the occluders of one frame are drawn for.
pub(crate) struct Occluders<'a> {
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    pub concealed: &'a FxHashSet<FacetId>,
    /// The most error that the frame will have, in pixels. `None` if it has no relief.
    pub error: Option<f64>,
}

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

impl<'a> Occluders<'a> {
    /// Returns whether any hills were drawn, which hold only for a frame within [`error`](Self::error).
    pub fn draw(&self, canvas: &mut Canvas, depths: &mut Depths) -> Result<bool> {
        let stage: Stage<'_> = Stage { scene: self.scene, camera: self.camera, concealed: self.concealed };
        let volume: ConvexVolume = self.camera.volume(0.0, self.camera.far)?;
        let (mut queue, mut drawn, mut has_hills) = (BinaryHeap::<Candidate<'a>>::with_capacity(256), 0, false);
        canvas.start(depths);
        self.scene.roots().into_iter().for_each(|root| self.open(root, &volume, depths, &mut queue));
        while let Some(Candidate { footprint, node }) = queue.pop().filter(|_| drawn < MOST_OCCLUDERS) {
            match node {
                _ if depths.hide(footprint) => {}
                Node::Branch(branch) => self.open(branch, &volume, depths, &mut queue),
                Node::Facet(id) => {
                    if let Some(mut figure) = stage.core(id, depths) {
                        figure.rows = footprint.first.y..footprint.last.y + 1;
                        canvas.draw(&figure, depths);
                        drawn += 1;
                    }
                    if let Some(hills) = self.error.and_then(|error| Hills::new(stage, id, error)) {
                        hills.draw(canvas, depths);
                        has_hills = true;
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
