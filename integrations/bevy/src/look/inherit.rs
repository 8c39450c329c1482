//! Hides each entity's own mesh, and passes its components to its chunks.

use std::borrow::Borrow;

use bevy::camera::visibility::VisibilityRange;
use bevy::ecs::query::QueryFilter;
use bevy::prelude::*;

use crate::chunks::NewChunks;
use crate::level::Level;
use crate::sources::{Drawn, Hidden, IsSource, NOWHERE, Range};

type Served<S> = (Changed<S>, With<Hidden>);
type SourceOrHidden = Or<(IsSource, With<Hidden>)>;

/// Copies the parent's `C`, borrowed from its component `S`, to the chunks that `F` selects.
pub(crate) fn inherit<S: Component + Borrow<C>, C: Component + Clone, F: QueryFilter + 'static>(
    mut commands: Commands,
    (new, chunks): (Res<NewChunks>, Query<(), F>),
    (values, children): (Query<&S>, Query<&Children, With<Hidden>>),
    changed: Query<Entity, Served<S>>,
    mut removed: RemovedComponents<S>,
) {
    let below = |parent: Entity| children.get(parent).into_iter().flatten().map(move |&child| (child, parent));
    let fresh = new.0.iter().copied().filter(|&(_, parent)| values.contains(parent));
    for (chunk, parent) in changed.iter().chain(removed.read()).flat_map(below).chain(fresh) {
        match values.get(parent) {
            _ if !chunks.contains(chunk) => {}
            Ok(value) => drop(commands.entity(chunk).try_insert(C::clone(value.borrow()))),
            Err(_) => drop(commands.entity(chunk).try_remove::<C>()),
        }
    }
}

pub(crate) fn hide_sources(
    mut commands: Commands,
    level: Res<Level>,
    sources: Query<(Entity, Range, Has<Hidden>), SourceOrHidden>,
) {
    for (entity, range, is_hidden) in &sources {
        let is_as_left: bool = is_hidden == (range.present == Some(&NOWHERE));
        if is_as_left && !level.remade.contains(&entity) {
            continue;
        }
        let (mut source, own) = (commands.entity(entity), range.own().cloned());
        match (level.surfaces.contains_key(&entity), own) {
            (has_relief, _) if has_relief == is_hidden && (is_as_left || !has_relief) => continue,
            (true, Some(own)) => source.try_insert((Hidden, NOWHERE, Drawn(own))),
            (true, None) => source.try_insert((Hidden, NOWHERE)).try_remove::<Drawn<VisibilityRange>>(),
            (false, Some(own)) => source.try_insert(own).try_remove::<(Hidden, Drawn<VisibilityRange>)>(),
            (false, None) => source.try_remove::<(Hidden, VisibilityRange, Drawn<VisibilityRange>)>(),
        };
    }
}
