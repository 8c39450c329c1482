//! Avoids a visible pop when an entity becomes an instance. Streaming shows a new instance flat until its relief is
//! built, so the entity keeps its old chunks until then. They are in its local space, and move with it.

use basrelief::Frame;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::level::{Body, Level};

/// The longest handover, in frames. The old chunks lack culled geometry, which shows as the entity turns.
const LONGEST: u32 = 10;

struct Wait {
    /// The triangles of the old chunks.
    triangles: usize,
    frames: u32,
}

#[derive(Default)]
pub(super) struct Handovers(EntityHashMap<Wait>);

impl Handovers {
    /// Whether an entity is in a handover, during which its chunks ignore the frame's deltas.
    pub fn has(&self, entity: Entity) -> bool {
        !self.0.is_empty() && self.0.contains_key(&entity)
    }

    pub fn end(&mut self, entity: Entity) {
        self.0.remove(&entity);
    }

    /// `chunks` gives each chunk's owner and triangle count. Returns the entities whose handover has ended and that
    /// missed deltas during it.
    pub fn follow(
        &mut self,
        level: &Level,
        frame: &Frame<'_>,
        chunks: impl Iterator<Item = (Entity, usize)>,
    ) -> Vec<Entity> {
        let is_instance =
            |entity: &Entity| matches!(level.surfaces.get(entity).and_then(|it| it.body), Some(Body::Instance(_)));
        if frame.pending_patches() > 0 && level.remade.iter().any(is_instance) {
            for (owner, triangles) in chunks.filter(|(owner, _)| level.remade.contains(owner)) {
                let wait: &mut Wait = self.0.entry(owner).or_insert(Wait { triangles: 0, frames: 0 });
                wait.triangles += if wait.frames == 0 { triangles } else { 0 };
            }
        }
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut gained: EntityHashMap<usize> = EntityHashMap::new();
        for piece in frame.appeared() {
            level
                .bodies
                .owner(piece.polygon())
                .into_iter()
                .for_each(|it| *gained.entry(it).or_default() += piece.triangle_count());
        }
        let ended = self.0.extract_if(|entity, wait| {
            wait.frames += 1;
            let has_relief: bool = gained.get(entity).is_some_and(|&gained| 2 * gained >= wait.triangles);
            has_relief || frame.pending_patches() == 0 || wait.frames > LONGEST || !is_instance(entity)
        });
        ended.filter(|(_, wait)| wait.frames > 1).map(|(entity, _)| entity).collect()
    }
}
