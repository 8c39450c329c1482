//! Keeps basrelief's decals in sync with their entities.

use basrelief::{Decal, DecalId, Decals};
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::anchor::Anchor;
use super::state::Level;
use crate::api::ReliefDecal;

/// The entity that a decal comes from, and whether the decal shows that entity's stamp.
pub(crate) type Marker = (Entity, bool);

/// The decals of `ReliefDecal`s, and those that show the colours of stamps.
#[derive(Resource, Default)]
pub(crate) struct Projections {
    pub decals: Decals,
    pub entities: HashMap<DecalId, Marker>,
}

impl Projections {
    pub(super) fn add(&mut self, marker: Marker, decal: Decal) -> basrelief::Result<DecalId> {
        self.decals.add(decal).inspect(|&id| _ = self.entities.insert(id, marker))
    }

    pub(super) fn remove(&mut self, id: Option<DecalId>) {
        if let Some(id) = id.filter(|id| self.entities.remove(id).is_some()) {
            self.decals.remove(id).expect("it has the decals that it has entities for");
        }
    }
}

pub(crate) struct Laid {
    anchor: Anchor,
    /// Its size and its facing limit.
    settings: Vec4,
    /// `None` if the decal was rejected.
    id: Option<DecalId>,
}

type Projector<'a> = (Entity, Ref<'a, ReliefDecal>, Ref<'a, GlobalTransform>, &'a InheritedVisibility);

fn decal(given: &ReliefDecal, anchor: &Anchor, level: &Level) -> Decal {
    let [point, facing, up] = anchor.frame();
    let decal: Decal = Decal::new(point, facing, given.size.as_dvec3().to_array()).up(up);
    let rig = anchor.instance.map(|id| (id, level.bodies.rigs[&id].transform.to_cols_array_2d()));
    rig.into_iter()
        .fold(decal.facing_limit_degrees(given.facing_limit_degrees.into()), |it, (id, at)| it.following(id, at))
}

pub(crate) fn follow_decals(
    (level, mut projections): (Res<Level>, ResMut<Projections>),
    projectors: Query<Projector>,
    parents: Query<&ChildOf>,
    mut laid: Local<EntityHashMap<Laid>>,
) {
    for (_, gone) in laid.extract_if(|&entity, _| !projectors.get(entity).is_ok_and(|it| it.3.get())) {
        projections.remove(gone.id);
    }
    for (entity, given, transform, _) in projectors.iter().filter(|it| it.3.get()) {
        let known: Option<&Laid> = laid.get(&entity);
        if known.is_some() && !given.is_changed() && !transform.is_changed() && level.remade.is_empty() {
            continue;
        }
        let (anchor, settings) =
            (Anchor::new(&level, &parents, entity, &transform), given.size.extend(given.facing_limit_degrees));
        if known
            .is_some_and(|known| known.anchor.is_like(&anchor) && (known.settings == settings || !given.is_changed()))
        {
            continue;
        }
        projections.remove(known.and_then(|known| known.id));
        let id = projections.add((entity, false), decal(&given, &anchor, &level));
        if let Some(error) = id.as_ref().err().filter(|_| known.is_none_or(|known| known.id.is_some())) {
            warn!("the decal of entity {entity} is left out: {error}");
        }
        laid.insert(entity, Laid { anchor, settings, id: id.ok() });
    }
}
