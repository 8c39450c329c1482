//! Chooses a *coat*: the material that the chunks of an entity with a `StandardMaterial` are drawn with. It is the
//! original, or a copy with a normal map or layers.

use basrelief::MaterialId;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::mesh::UvChannel;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use super::derived::{Derived, Recipe};
use super::layers::{LayerBlend, Layered};
use super::normal_map::NormalMapKey;
use crate::level::{Level, Shading, Surface};
use crate::maps::changed_assets;
use crate::sources::{Drawn, Hidden};

type Standard = MeshMaterial3d<StandardMaterial>;
type Swapped = (Changed<Standard>, With<Hidden>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CoatKey {
    original: AssetId<StandardMaterial>,
    normal_map: Option<NormalMapKey>,
    layers: Option<(MaterialId, Shading)>,
}

#[derive(Default)]
struct Wardrobe {
    worn: EntityHashMap<CoatKey>,
    copies: HashMap<CoatKey, Handle<StandardMaterial>>,
    layered: HashMap<CoatKey, Handle<Layered>>,
}

#[derive(SystemParam)]
pub(crate) struct Coats<'w, 's> {
    derived: Derived<'w>,
    standard: ResMut<'w, Assets<StandardMaterial>>,
    layered: ResMut<'w, Assets<Layered>>,
    wardrobe: Local<'s, Wardrobe>,
}

impl CoatKey {
    fn new(original: &Standard, surface: &Surface) -> Self {
        let relief = &surface.stuff.formula.relief;
        let layers = (relief.layers.is_some() && !relief.mesh_normals).then_some((surface.stuff.id, surface.shading));
        Self { original: original.id(), normal_map: NormalMapKey::new(surface), layers }
    }
}

/// Stores an asset under a key's handle, which chunks may already hold.
fn store<A: Asset>(handles: &mut HashMap<CoatKey, Handle<A>>, assets: &mut Assets<A>, key: CoatKey, asset: A) {
    let handle: &Handle<A> = handles.entry(key).or_insert_with(|| assets.reserve_handle());
    assets.insert(handle, asset).expect("a strong handle keeps its place");
}

impl Coats<'_, '_> {
    /// Builds a key's material from the current assets, if it needs a copy and the assets are available.
    fn make(&mut self, key: CoatKey, surface: &Surface, level: &Level) -> Option<()> {
        let is_needed: bool = key.normal_map.is_some() || key.layers.is_some();
        let mut base: StandardMaterial = self.standard.get(key.original).filter(|_| is_needed)?.clone();
        if let Some(normal_map) = key.normal_map.and_then(|it| self.derived.get(Recipe::Normals(it))) {
            (base.normal_map_texture, base.normal_map_channel) = (Some(normal_map), UvChannel::Uv0);
            base.flip_normal_map_y = false;
        }
        if key.layers.is_some() {
            let extension = LayerBlend::new(surface, level.scene.material(surface.stuff.id).ok()?, &mut self.derived)?;
            store(&mut self.wardrobe.layered, &mut self.layered, key, Layered { base, extension });
        } else {
            store(&mut self.wardrobe.copies, &mut self.standard, key, base);
        }
        Some(())
    }

    fn has(&self, key: &CoatKey) -> bool {
        self.wardrobe.copies.contains_key(key) || self.wardrobe.layered.contains_key(key)
    }

    fn put_on(&self, mut entity: EntityCommands<'_>, key: &CoatKey, own: &Standard) {
        if let Some(layered) = self.wardrobe.layered.get(key) {
            entity.try_insert(Drawn(MeshMaterial3d(layered.clone()))).try_remove::<Drawn<Standard>>();
        } else {
            let drawn: Standard = MeshMaterial3d(self.wardrobe.copies.get(key).unwrap_or(&own.0).clone());
            entity.try_insert(Drawn(drawn)).try_remove::<Drawn<MeshMaterial3d<Layered>>>();
        }
    }
}

pub(crate) fn coat_sources(
    mut commands: Commands,
    (level, mut coats): (Res<Level>, Coats),
    (originals, swapped): (Query<&Standard>, Query<Entity, Swapped>),
    (mut stripped, mut events): (RemovedComponents<Standard>, MessageReader<AssetEvent<StandardMaterial>>),
) {
    let mut is_untidy: bool = false;
    for entity in level.remade.iter().copied().chain(&swapped).chain(stripped.read()) {
        let wanted = originals.get(entity).ok().zip(level.surfaces.get(&entity));
        let Some((own, surface)) = wanted else {
            if coats.wardrobe.worn.remove(&entity).is_some() {
                is_untidy = true;
                commands.entity(entity).try_remove::<(Drawn<Standard>, Drawn<MeshMaterial3d<Layered>>)>();
            }
            continue;
        };
        let key: CoatKey = CoatKey::new(own, surface);
        if coats.wardrobe.worn.insert(entity, key) != Some(key) {
            is_untidy = true;
            if !coats.has(&key) {
                coats.make(key, surface, &level);
            }
            coats.put_on(commands.entity(entity), &key, own);
        }
    }

    let (edited, is_outdated) = (changed_assets(&mut events), coats.derived.is_outdated());
    if is_outdated || !edited.is_empty() {
        let due = coats.wardrobe.worn.iter().filter(|(_, key)| is_outdated || edited.contains(&key.original));
        for (key, entity) in due.map(|(&entity, &key)| (key, entity)).collect::<HashMap<CoatKey, Entity>>() {
            coats.make(key, &level.surfaces[&entity], &level);
        }
    }
    if is_untidy {
        let Wardrobe { worn, copies, layered } = &mut *coats.wardrobe;
        let in_use: HashSet<&CoatKey> = worn.values().collect();
        copies.retain(|key, _| in_use.contains(key));
        layered.retain(|key, _| in_use.contains(key));
    }
}
