//! Makes picking report the entity with the relief, whichever backend has hit its chunks.

use bevy::ecs::entity::EntityHashSet;
use bevy::picking::backend::PointerHits;
use bevy::prelude::*;

use crate::api::AnyChunk;

pub(crate) fn report_owners(mut all: MessageMutator<PointerHits>, chunks: Query<&ChildOf, AnyChunk>) {
    for hits in all.read().filter(|hits| hits.picks.iter().any(|&(entity, _)| chunks.contains(entity))) {
        for (entity, _) in &mut hits.picks {
            *entity = chunks.get(*entity).map_or(*entity, ChildOf::parent);
        }
        // Of several hits on one entity, Bevy would keep the farthest.
        let mut seen: EntityHashSet = EntityHashSet::new();
        hits.picks.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
        hits.picks.retain(|&(entity, _)| seen.insert(entity));
    }
}
