//! The queries' copy of the scene's hierarchy, stored as [`Tree`]s with tight boxes around the facets.
//!
//! The scene's own boxes allow for any neighbours, so a ray enters several times as many of them as it needs to. Tight
//! boxes depend on the facets' seams, so a branch is copied lazily when a probe first enters it, two levels at a time.
//! An edit that changes the scene's boxes or any facet's [seams](KeptSeams) drops the copy.

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use smallvec::{SmallVec, smallvec};

use super::probe::{Probe, padded};
use super::seams::{KeptSeams, Resolution};
use super::tree::Tree;
use crate::scene::{Branch, FacetId, Node, Scene, box_around};

/// How many levels of the scene's hierarchy one [`Fork`] covers.
const LEVELS: usize = 2;

pub(super) struct Leaf {
    pub id: FacetId,
    /// `None` on a plain facet.
    pub seams: Option<Arc<KeptSeams>>,
}

/// A copied branch: a tree over its descendants up to [`LEVELS`] levels down.
struct Fork {
    tree: Tree,
    children: Box<[Child]>,
}

/// The index of one of the scene's roots, followed by a child index for each level.
type Path = SmallVec<[u8; 16]>;

enum Child {
    Leaf(Leaf),
    Fork(Path, OnceLock<Box<Fork>>),
}

/// The hierarchy of one scene, either for the full-resolution surface or for the coarse ones.
pub(super) struct Hierarchy<'a> {
    scene: &'a Scene,
    resolution: Resolution,
}

impl<'a> Hierarchy<'a> {
    pub fn new(scene: &'a Scene, resolution: Resolution) -> Self {
        Self { scene, resolution }
    }

    /// Calls `visit` with each facet whose box a probe enters, the nearer ones first.
    #[inline]
    pub fn search<P: Probe>(&self, probe: &mut P, visit: &mut impl FnMut(&'a Leaf, &mut P)) {
        let memo = &self.scene.query_hierarchies[self.resolution as usize];
        self.descend(memo.get(|| self.fork(&[smallvec![0], smallvec![1]])), probe, visit);
    }

    fn descend<P: Probe>(&self, fork: &'a Fork, probe: &mut P, visit: &mut impl FnMut(&'a Leaf, &mut P)) {
        fork.tree.search(probe, &mut |number, probe| match &fork.children[number] {
            Child::Leaf(leaf) => visit(leaf, probe),
            Child::Fork(path, copy) => {
                self.descend(copy.get_or_init(|| Box::new(self.fork(std::slice::from_ref(path)))), probe, visit);
            }
        });
    }

    /// Copies the branches at `paths` into one fork.
    #[cold]
    fn fork(&self, paths: &[Path]) -> Fork {
        let mut found: Vec<([DVec3; 2], Child)> = Vec::new();
        for path in paths {
            let root: Option<Branch<'_>> = Some(self.scene.roots()[usize::from(path[0])]);
            let branch = path[1..].iter().fold(root, |branch, &number| self.child(branch?, number));
            branch.into_iter().for_each(|branch| self.gather(branch, path, LEVELS, &mut found));
        }
        Fork { tree: Tree::new(found.iter().map(|it| it.0)), children: found.into_iter().map(|it| it.1).collect() }
    }

    /// Lists the nodes that are up to `levels` below a branch, each with its box.
    fn gather(&self, branch: Branch<'a>, path: &Path, levels: usize, found: &mut Vec<([DVec3; 2], Child)>) {
        let mut number: u8 = 0;
        self.scene.for_each_child(branch, |bounds, node| {
            let path = || path.iter().copied().chain([number]).collect();
            match node {
                Node::Facet(id) => found.push(self.leaf(id)),
                // The lowest levels are kept together in one fork, where all their boxes are tight.
                Node::Branch(branch) if levels > 1 && self.height(branch) != LEVELS => {
                    self.gather(branch, &path(), levels - 1, found);
                }
                Node::Branch(_) => found.push((padded(bounds), Child::Fork(path(), OnceLock::new()))),
            }
            number += 1;
        });
    }

    /// `None` if that child is a facet.
    fn child(&self, branch: Branch<'a>, number: u8) -> Option<Branch<'a>> {
        let (mut numbers, mut found) = (0.., None);
        self.scene.for_each_child(branch, |_, node| {
            if let (true, Node::Branch(branch)) = (numbers.next() == Some(number), node) {
                found = Some(branch);
            }
        });
        found
    }

    /// How many levels are below a branch.
    fn height(&self, branch: Branch<'a>) -> usize {
        std::iter::successors(Some(branch), |&branch| self.child(branch, 0)).count()
    }

    fn leaf(&self, id: FacetId) -> ([DVec3; 2], Child) {
        let seams: Option<&Arc<KeptSeams>> = self.scene.kept_seams(id, self.resolution);
        let plain = || padded(box_around(self.scene.outline(id).points.iter().map(|point| point.position), 0.0));
        (seams.map_or_else(plain, |seams| seams.bounds), Child::Leaf(Leaf { id, seams: seams.cloned() }))
    }
}
