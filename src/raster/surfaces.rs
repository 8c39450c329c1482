//! The surfaces of one draw. All the patches and seams of a flat facet share one, so a block across their borders is
//! shaded once.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::surface::{PartSide, Surface, spans_facet};
use crate::scene::{FacetId, Scene};
use crate::shading::ViewMode;
use crate::tessellator::Part;

pub(super) struct Surfaces<'a> {
    /// For each of the frame's parts that is drawn.
    names: Vec<i32>,
    /// By name: one of the surface's parts, and the surface once a sample has shown it.
    list: Vec<(PartSide<'a>, OnceLock<Surface<'a>>)>,
}

impl<'a> Surfaces<'a> {
    pub fn new(scene: &Scene, parts: &[PartSide<'a>], drawn: impl Iterator<Item = usize>, mode: ViewMode) -> Self {
        let (mut names, mut list) = (vec![0; parts.len()], Vec::new());
        let mut shared: FxHashMap<(FacetId, bool), i32> = FxHashMap::default();
        for index in drawn {
            let PartSide { part, is_back } = parts[index];
            let mut add = || {
                list.push((parts[index], OnceLock::new()));
                list.len() as i32 - 1
            };
            names[index] = match mode != ViewMode::Level && spans_facet(scene, part) {
                true => *shared.entry((part.facet, is_back)).or_insert_with(add),
                false => add(),
            };
        }
        Self { names, list }
    }

    pub fn name(&self, part: usize) -> i32 {
        self.names[part]
    }

    /// One of each surface.
    pub fn parts(&self) -> impl Iterator<Item = &'a Part> + Clone {
        self.list.iter().map(|(side, _)| side.part)
    }

    pub fn get(&self, name: i32, make: impl FnOnce(PartSide<'a>) -> Surface<'a>) -> &Surface<'a> {
        let (side, surface) = &self.list[name as usize];
        surface.get_or_init(|| make(*side))
    }
}
