//! The bounding volume hierarchy over the shells. It makes a frame's cost depend on what is in view, not on the whole
//! scene.
//!
//! A loose face's box is padded by the reach of its own relief. A model's boxes are built before its materials are
//! known, so they are stored without that padding, and the model's margin is added as they are read.

use glam::DVec3;

use super::handle::{FaceId, FacetId, LOOSE};
use super::tree::{Child, Limb, box_around, boxes_meet};
use super::world::Scene;

/// An inner node of the hierarchy, for a search that chooses its own traversal order.
#[derive(Clone, Copy)]
pub(crate) struct Branch<'a>(Boxes<'a>);

#[derive(Clone, Copy)]
enum Boxes<'a> {
    Models(Limb<'a, u32>),
    Faces { limb: Limb<'a, FaceId>, body: u32, margin: f64 },
}

#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Branch(Branch<'a>),
    Facet(FacetId),
}

impl Scene {
    /// The root of the loose polygons, and the root of the models.
    #[inline]
    pub(crate) fn roots(&self) -> [Branch<'_>; 2] {
        [self.root_of(LOOSE), Branch(Boxes::Models(self.models.root()))]
    }

    #[inline]
    fn root_of(&self, body: u32) -> Branch<'_> {
        Branch(Boxes::Faces { limb: self.bodies[body].shells.root(), body, margin: self.bodies[body].margin })
    }

    /// Calls `visit` for each child of a branch, with the lowest and highest corner of its box.
    #[inline]
    pub(crate) fn for_each_child<'a>(&'a self, branch: Branch<'a>, mut visit: impl FnMut([DVec3; 2], Node<'a>)) {
        match branch.0 {
            Boxes::Models(limb) => limb.children().for_each(|(bounds, child)| match child {
                Child::Limb(limb) => visit(bounds, Node::Branch(Branch(Boxes::Models(limb)))),
                Child::Leaf(body) => visit(bounds, Node::Branch(self.root_of(body))),
            }),
            Boxes::Faces { limb, body, margin } => limb.children().for_each(|([low, high], child)| {
                let node: Node<'a> = match child {
                    Child::Limb(limb) => Node::Branch(Branch(Boxes::Faces { limb, body, margin })),
                    Child::Leaf(face) => Node::Facet(FacetId { body, face }),
                };
                visit([low - margin, high + margin], node);
            }),
        }
    }

    /// Calls `found` with the loose body, and with each model whose box is `wanted`.
    pub(super) fn for_each_body(&self, wanted: &impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(u32)) {
        found(LOOSE);
        self.models.root().search(wanted, &mut found);
    }

    /// Calls `found` with each facet whose shell's bounding box intersects `region`.
    pub(crate) fn for_each_facet_in(&self, region: [DVec3; 2], mut found: impl FnMut(FacetId)) {
        let mut open: Vec<Branch<'_>> = self.roots().into();
        while let Some(branch) = open.pop() {
            self.for_each_child(branch, |bounds, node| match node {
                _ if !boxes_meet(bounds, region) => {}
                Node::Branch(branch) => open.push(branch),
                Node::Facet(id) => found(id),
            });
        }
    }

    /// A box around every shell, looser and quicker than [`bounds`](Self::bounds).
    pub(crate) fn rough_bounds(&self) -> Option<[DVec3; 2]> {
        let boxes: [Option<[DVec3; 2]>; 3] =
            [self.bodies[LOOSE].shells.bounds(), self.models.bounds(), self.instances.bounds()];
        (boxes != [None; 3]).then(|| box_around(boxes.into_iter().flatten().flatten(), 0.0))
    }
}
