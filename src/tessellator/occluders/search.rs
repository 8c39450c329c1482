//! Finds the occluders of a view, nearest first, and skips those that are already hidden.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::Level;
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::canvas::Canvas;
use super::hills::Hills;
use super::stage::Stage;
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume};
use crate::key::mix;
use crate::scene::{Branch, DENSE, FacetId, InstanceId, InstanceRef, Node, Revision, box_around};
use crate::simd::dispatch;
use crate::tessellator::view::{Camera, Cuboids, Depths, Footprint, Footprints, LANES};

/// A node that is fewer cells across than this hides too little to be worth drawing.
const SMALLEST: u32 = 6;
/// The threshold for an instance, whose facets are smaller than its box.
const SMALLEST_INSTANCE: u32 = 12;
/// The most occluders that are drawn. Farther ones hide less and less.
const MOST_OCCLUDERS: usize = 2048;
/// The hills of one facet count as this many occluders.
const HILLS_COST: usize = 16;

struct Drawn {
    count: usize,
    has_hills: bool,
}

/// The instances of one drawing of the occluders: which to skip, and which were drawn.
#[derive(Default)]
pub(crate) struct Cast {
    /// Instances that have moved since this revision are skipped, since they would soon invalidate the drawing.
    pub still_since: Option<Revision>,
    pub drawn: Vec<InstanceId>,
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

/// A branch comes before an equally near facet, so the order of the facets does not depend on the shape of the
/// hierarchy.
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
    /// Draws the occluders. With an `error` in pixels, these include hills, which are valid only for a frame within
    /// that error. Returns whether any hills were drawn.
    pub fn draw(self, canvas: &mut Canvas, depths: &mut Depths, error: Option<f64>, cast: &mut Cast) -> Result<bool> {
        let mut drawn: Drawn = Drawn { count: 0, has_hills: false };
        canvas.start(depths);
        self.draw_facets(canvas, depths, error, 0, &mut drawn)?;
        let (stance, nothing) = (depths.stance(), FxHashSet::default());
        for (footprint, instance) in self.large_instances(depths)? {
            let is_moving: bool = cast.still_since.is_some_and(|revision| instance.has_moved_since(revision));
            if !is_moving && drawn.count < MOST_OCCLUDERS && !depths.hide(footprint) {
                cast.drawn.push(instance.id);
                let inverse: DAffine3 = instance.placement().inverse();
                let camera: &Camera = &self.camera.moved(&inverse);
                depths.move_from(stance, &inverse);
                let stage: Stage<'_> = Stage { scene: instance.scene(), camera, concealed: &nothing, ..self };
                stage.draw_facets(canvas, depths, error, instance.id.stamp(), &mut drawn)?;
                depths.move_from(stance, &DAffine3::IDENTITY);
            }
        }
        Ok(drawn.has_hills)
    }

    /// Instances of one variant have the same seams, so each instance mixes its own `salt` into their keys.
    fn draw_facets(
        self,
        canvas: &mut Canvas,
        depths: &mut Depths,
        error: Option<f64>,
        salt: u64,
        drawn: &mut Drawn,
    ) -> Result<()> {
        let (volume, mut queue) = (self.volume()?, BinaryHeap::<Candidate<'a>>::with_capacity(256));
        self.scene.roots().into_iter().for_each(|root| self.open(root, &volume, depths, &mut queue));
        while let Some(Candidate { footprint, node }) = queue.pop().filter(|_| drawn.count < MOST_OCCLUDERS) {
            match node {
                _ if depths.hide(footprint) => {}
                Node::Branch(branch) => self.open(branch, &volume, depths, &mut queue),
                Node::Facet(id) => {
                    if let Some(mut figure) = self.core(id, depths) {
                        figure.rows = footprint.first.y..footprint.last.y + 1;
                        figure.joins.iter_mut().for_each(|(_, key)| *key = mix(*key, salt));
                        canvas.draw(&figure, depths);
                        drawn.count += 1;
                    }
                    if let Some(hills) = error.and_then(|error| Hills::new(self, id, error)) {
                        hills.draw(canvas, depths);
                        (drawn.has_hills, drawn.count) = (true, drawn.count + HILLS_COST);
                    }
                }
            }
        }
        Ok(())
    }

    fn volume(&self) -> Result<ConvexVolume> {
        self.camera.volume(0.0, self.camera.far)
    }

    /// The instances that may hide something, nearest first. A dense instance is skipped, because its polygons are
    /// small on screen, unless the eye is among them.
    fn large_instances(&self, depths: &Depths) -> Result<Vec<(Footprint, InstanceRef<'a>)>> {
        let (volume, mut large) = (self.volume()?, Vec::<(Footprint, InstanceRef<'a>)>::new());
        let footprint = |bounds: [DVec3; 2]| -> Option<Footprint> {
            let [low, high] = box_around(bounds, self.leeway);
            volume.straddled(&Aabb::new(low, high), u32::MAX)?;
            let own: Footprint = self.project(std::iter::once([low, high]), depths).get(0);
            ((own.last - own.first).max_element() >= SMALLEST_INSTANCE).then_some(own)
        };
        let is_coarse =
            |it: &InstanceRef<'_>| it.polygon_count() <= DENSE || it.centre().distance(self.camera.eye) < it.radius();
        self.scene.for_each_instance(
            |bounds| footprint(bounds).is_some(),
            |instance| large.extend(footprint(instance.bounds()).filter(|_| is_coarse(&instance)).zip(Some(instance))),
        );
        large.sort_unstable_by(|a, b| b.0.nearness.total_cmp(&a.0.nearness).then(a.1.id.cmp(&b.1.id)));
        Ok(large)
    }

    /// Projects up to eight boxes.
    fn project(&self, boxes: impl Iterator<Item = [DVec3; 2]>, depths: &Depths) -> Footprints {
        dispatch!(Level::new(), simd => depths.project(simd, Cuboids::around(simd, boxes, self.camera.eye)))
    }

    /// Queues those children of a branch that may hide something.
    fn open(&self, branch: Branch<'a>, volume: &ConvexVolume, depths: &Depths, queue: &mut BinaryHeap<Candidate<'a>>) {
        let mut children: SmallVec<[([DVec3; 2], Node<'a>); LANES]> = SmallVec::new();
        self.scene.for_each_child(branch, |[low, high], node| {
            let [low, high] = [low - self.leeway, high + self.leeway];
            children.extend(volume.straddled(&Aabb::new(low, high), u32::MAX).map(|_| ([low, high], node)));
        });
        for children in children.chunks(LANES) {
            let footprints: Footprints = self.project(children.iter().map(|child| child.0), depths);
            let all = children
                .iter()
                .enumerate()
                .map(|(lane, child)| Candidate { footprint: footprints.get(lane), node: child.1 });
            queue.extend(all.filter(|it| (it.footprint.last - it.footprint.first).max_element() >= SMALLEST));
        }
    }
}
