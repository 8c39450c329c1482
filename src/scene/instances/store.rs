//! Storage for a scene's prototypes, their variants and their instances.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::prototype::Prototype;
use super::stretch::Stretch;
use crate::scene::girth::{Girth, Room};
use crate::scene::handle::{MaterialId, Slots, StampId};
use crate::scene::materials::Used;
use crate::scene::tree::BoxTree;

/// `S` is the scene type: a scene owns this store, and each variant in the store owns a nested scene.
pub(in crate::scene) struct Instances<S> {
    pub(super) prototypes: Slots<Family<S>>,
    pub(super) variants: Slots<Variant<S>>,
    pub(super) all: Slots<Instance>,
    /// The slots of the instances that are shown.
    pub(super) boxes: BoxTree<u32>,
    /// The stamps of each stamped instance, by slot.
    pub(super) marks: FxHashMap<u32, Marks<S>>,
    /// The name of each named instance, by slot.
    pub(super) names: FxHashMap<u32, String>,
}

/// A function that [limits the depth](crate::Scene::limit_depth) of each scene that is built from a prototype.
pub(super) type Limiter<S> = fn(&mut S);

/// A prototype in a scene, with its variants.
pub(super) struct Family<S> {
    pub prototype: Arc<Prototype>,
    pub relief: Relief,
    pub limit: Option<Limiter<S>>,
    /// Changes with any of its materials, but not with a write to their heights.
    pub settings_stamp: u64,
    /// Changes like `settings_stamp`, and also with writes to the heights.
    pub heights_stamp: u64,
    /// The key of each variant's stretch, and its slot.
    pub variants: BTreeSet<(u64, u32)>,
}

/// A prototype under one stretch. It is removed with its last instance.
pub(super) struct Variant<S> {
    pub family: u32,
    pub stretch: Stretch,
    /// The cached [`Stretch::most`] of `stretch`.
    pub most_stretch: f64,
    pub instances: usize,
    /// Made when a camera first comes near, or a query reaches an instance.
    pub scene: OnceLock<Box<S>>,
}

#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub variant: u32,
    /// From the prototype's space to the world.
    pub transform: DAffine3,
    /// From the variant's space to the world. It is rigid.
    pub placement: DAffine3,
    /// The instance's box in the hierarchy, which may be padded for movement. `None` while it is hidden.
    pub room: Option<[DVec3; 2]>,
    /// Changes whenever it moves.
    pub stamp: u64,
    /// The scene's move count at this instance's last move; 0 if it has never moved.
    pub last_move: u64,
    /// Overrides the query masks of the instance's materials.
    pub query_mask: Option<u32>,
    /// How many instances were added before this one.
    pub number: u64,
}

/// The stamps of one instance.
pub(super) struct Marks<S> {
    pub stamps: BTreeSet<StampId>,
    /// The instance's variant, with these stamps applied.
    pub scene: S,
    /// The farthest that the stamps move the relief.
    pub depth: f64,
    /// Changes whenever the stamps or their scene do.
    pub key: u64,
}

impl<S> Marks<S> {
    pub fn deepened(&self, own: Relief) -> Relief {
        let scale: f64 = if own.scale > 0.0 { own.scale } else { 1.0 };
        Relief { depth: own.depth + self.depth, reach: own.reach + Relief::reach_of(self.depth), scale, ..own }
    }
}

/// Bounds on the relief of all of a prototype's materials.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Relief {
    /// The largest offset.
    pub depth: f64,
    /// No point is farther from its polygon, even where a mitre has moved it.
    pub reach: f64,
    pub has_holes: bool,
    /// The absolute height scale of the deepest material.
    pub scale: f64,
}

impl Relief {
    pub(super) fn of(ids: &[MaterialId], materials: &Slots<Used>) -> Self {
        let mut all: Self = Self::default();
        for Used { material, depth, .. } in ids.iter().map(|id| &materials[id.0.slot]) {
            let Some(heights) = material.field() else { continue };
            if material.reach() >= all.depth {
                (all.depth, all.scale) = (material.reach(), material.units.scale.abs());
            }
            all.reach = all.reach.max(Self::reach_of(*depth));
            all.has_holes |= heights.extent().holes;
        }
        all
    }

    /// The reach of relief this deep on polygons of any shape. It is proportional to the depth.
    pub(super) fn reach_of(depth: f64) -> f64 {
        Girth { room: Room { most: f64::MIN_POSITIVE, ..Room::AMPLE }, lean: 1.0 }.widest_reach(depth)
    }
}

impl<S> Default for Instances<S> {
    fn default() -> Self {
        let (prototypes, variants, all) = (Slots::new("prototype"), Slots::new("variant"), Slots::new("instance"));
        Self {
            prototypes,
            variants,
            all,
            boxes: BoxTree::default(),
            marks: FxHashMap::default(),
            names: FxHashMap::default(),
        }
    }
}

impl<S> Instances<S> {
    /// A bounding box of all the shown instances.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.boxes.bounds()
    }

    /// Finds or creates the prototype's variant with this stretch, increments its instance count, and returns its slot.
    pub(super) fn join_variant(&mut self, family: u32, stretch: Stretch) -> u32 {
        let (known, [least, most]) = (&mut self.prototypes[family].variants, stretch.like_keys());
        let mut near = known.range((least, 0)..=(most, u32::MAX)).map(|&(_, slot)| slot);
        let slot: u32 = near.find(|&slot| stretch.is_like(self.variants[slot].stretch)).unwrap_or_else(|| {
            let stretch: Stretch = stretch.tidied();
            let (most_stretch, scene) = (stretch.most(), OnceLock::new());
            let slot: u32 = self.variants.insert(Variant { family, stretch, most_stretch, instances: 0, scene }).slot;
            known.insert((stretch.key(), slot));
            slot
        });
        self.variants[slot].instances += 1;
        slot
    }

    /// Decrements a variant's instance count, and removes the variant at zero.
    pub(super) fn leave_variant(&mut self, slot: u32) {
        self.variants[slot].instances -= 1;
        if self.variants[slot].instances == 0 {
            let Variant { family, stretch, .. } = self.variants.remove(slot);
            self.prototypes[family].variants.remove(&(stretch.key(), slot));
        }
    }

    /// Replaces or removes an instance's box in the hierarchy.
    pub(super) fn set_room(&mut self, slot: u32, room: Option<[DVec3; 2]>) {
        std::mem::replace(&mut self.all[slot].room, room).into_iter().for_each(|old| self.boxes.remove(old, slot));
        room.into_iter().for_each(|room| self.boxes.extend(vec![(room, slot)]));
    }
}
