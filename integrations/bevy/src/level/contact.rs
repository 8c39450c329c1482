//! Finds the entities that basrelief would join if they were models.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::{DAffine3, DVec3};
use bevy::prelude::*;
use rstar::primitives::{GeomWithData, Line, Rectangle};
use rstar::{AABB, RTree, RTreeObject};

use super::surface::{Surface, moved_box};

type Entry = GeomWithData<Rectangle<[f64; 3]>, Entity>;

/// Twice basrelief's join distance for any edge of a surface, so that rounding never hides a contact.
fn slack(surface: &Surface) -> f32 {
    let [low, high] = surface.bounds();
    4e-4 + 2e-6 * (low.distance(high) + low.abs().max(high.abs()).max_element())
}

fn envelope([low, high]: [Vec3; 2], padding: f32) -> AABB<[f64; 3]> {
    AABB::from_corners((low - padding).as_dvec3().into(), (high + padding).as_dvec3().into())
}

/// The edges of a surface that may intersect a world-space box.
fn edges_in(surface: &Surface, [low, high]: [Vec3; 2], padding: f32) -> impl Iterator<Item = &Line<[f64; 3]>> {
    let inside: [Vec3; 2] = moved_box([low - padding, high + padding], surface.transform.inverse());
    surface.shape.edges().locate_in_envelope_intersecting(envelope(inside, 0.0))
}

fn has_corner_on(a: &Surface, b: &Surface, slack: f32) -> bool {
    let (a_to_world, b_to_world, bounds): (DAffine3, DAffine3, _) = (a.to_world(), b.to_world(), b.bounds());
    let corners = edges_in(a, bounds, slack).flat_map(|edge| [edge.from, edge.to]);
    corners.map(|corner| a_to_world.transform_point3(corner.into())).any(|corner| {
        edges_in(b, [corner.as_vec3(); 2], slack).any(|edge| {
            let [from, to] = [edge.from, edge.to].map(|end| b_to_world.transform_point3(end.into()));
            let share: f64 = (corner - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            DVec3::lerp(from, to, share.clamp(0.0, 1.0)).distance(corner) <= slack.into()
        })
    })
}

/// Whether two surfaces may share an edge. If edges overlap, a corner of one lies on the other. A prop that only stands
/// on a floor has no such corner.
pub(super) fn touch(a: &Surface, b: &Surface) -> bool {
    let slack: f32 = slack(a).max(slack(b));
    has_corner_on(a, b, slack) || has_corner_on(b, a, slack)
}

/// An R-tree of entities' bounding boxes.
#[derive(Default)]
pub(crate) struct Boxes {
    tree: RTree<Entry>,
    entries: EntityHashMap<Entry>,
}

fn entry(entity: Entity, surface: &Surface) -> Entry {
    Entry::new(envelope(surface.bounds(), slack(surface)).into(), entity)
}

impl Boxes {
    pub(super) fn new<'a>(all: impl Iterator<Item = (Entity, &'a Surface)>) -> Self {
        let entries: EntityHashMap<Entry> = all.map(|(entity, surface)| (entity, entry(entity, surface))).collect();
        Self { tree: RTree::bulk_load(entries.values().copied().collect()), entries }
    }

    pub(super) fn put(&mut self, entity: Entity, surface: &Surface) {
        self.remove(entity);
        self.tree.insert(*self.entries.entry(entity).or_insert(entry(entity, surface)));
    }

    /// Returns whether the entity was present.
    pub(super) fn remove(&mut self, entity: Entity) -> bool {
        self.entries.remove(&entity).is_some_and(|entry| self.tree.remove(&entry).is_some())
    }

    /// The other entities whose boxes overlap this entity's.
    pub(super) fn around(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let near = self.entries.get(&entity).map(|own| self.tree.locate_in_envelope_intersecting(own.envelope()));
        near.into_iter().flatten().map(|entry| entry.data).filter(move |&other| other != entity)
    }

    pub fn within(&self, bounds: [Vec3; 2]) -> impl Iterator<Item = Entity> {
        self.tree.locate_in_envelope_intersecting(envelope(bounds, 0.0)).map(|entry| entry.data)
    }
}
