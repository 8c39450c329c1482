//! The cut: which facets are needed, and which windows of each.

mod descend;
mod facing;
mod goal;
mod leaf;
mod node;
mod select;
mod window;

pub(super) use facing::{Slab, Viewpoint, shows_only_backs};
pub(super) use goal::Goal;
pub(super) use leaf::{Chosen, Leaf, LeafPatch, Selection};
pub(super) use node::{Node, Nodes, Outlines};
