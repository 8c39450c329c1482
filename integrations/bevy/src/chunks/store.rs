//! The chunks. A chunk that loses a fragment is rebuilt, from its remaining fragments and the new ones.

use basrelief::Frame;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::fragment::{Fragment, FragmentId, Sheet, Space};
use super::grouping::{Held, Item, Origin, SPARSE, counts, groups};
use super::handover::Handovers;
use super::shared::{SharedKey, SharedMeshes};
use super::vertices::{Scratch, Vertices};
use crate::api::{AnyChunk, ReliefChunk, ReliefDecalChunk, ReliefStats};
use crate::level::{Level, Surface};

/// The chunks that were spawned in this frame, each with its parent.
#[derive(Resource, Default)]
pub(crate) struct NewChunks(pub Vec<(Entity, Entity)>);

struct Chunk {
    sheet: Sheet,
    mesh: Handle<Mesh>,
    /// In the order of its vertices.
    held: Vec<Held>,
    counts: [usize; 2],
}

#[derive(Default)]
struct Store {
    chunks: EntityHashMap<Chunk>,
    /// The chunk of each fragment.
    homes: HashMap<FragmentId, Entity>,
    sparse: HashMap<Sheet, Vec<Entity>>,
    shared: SharedMeshes,
    handovers: Handovers,
    /// The entities whose chunks are out of sync, so that all their fragments are needed again.
    lacking: EntityHashSet,
    scratch: Scratch,
}

/// The fragments for one sheet's new chunks, and the chunk entities that can be reused.
#[derive(Default)]
struct Work<'a> {
    items: Vec<Item<'a>>,
    spare: Vec<(Entity, Handle<Mesh>)>,
}

#[derive(SystemParam)]
pub(crate) struct Chunks<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    new: ResMut<'w, NewChunks>,
    pub(super) stats: ResMut<'w, ReliefStats>,
    places: Query<'w, 's, (&'static ChildOf, &'static mut Mesh3d), AnyChunk>,
    store: Local<'s, Store>,
}

impl Chunks<'_, '_> {
    /// Drops the chunks of entities without relief. If other code has despawned or reparented a chunk, all its owner's
    /// chunks are dropped.
    pub(super) fn prune(&mut self, level: &Level, frame: Option<&Frame<'_>>) {
        self.new.0.clear();
        let Store { chunks, homes, sparse, shared, handovers, lacking, .. } = &mut *self.store;
        shared.sweep(&self.meshes);
        let is_in_place =
            |entity: Entity, owner: Entity| self.places.get(entity).is_ok_and(|it| it.0.parent() == owner);
        lacking.extend(
            chunks.iter().filter(|(it, chunk)| !is_in_place(**it, chunk.sheet.owner)).map(|it| it.1.sheet.owner),
        );
        let sizes = chunks.values().filter(|it| it.sheet.decal.is_none()).map(|it| (it.sheet.owner, it.counts[1]));
        lacking.extend(frame.map_or(Vec::new(), |frame| handovers.follow(level, frame, sizes)));
        lacking.iter().for_each(|&owner| handovers.end(owner));
        if lacking.is_empty() && level.remade.is_empty() {
            return;
        }
        let is_doomed = |owner: &Entity| lacking.contains(owner) || !level.surfaces.contains_key(owner);
        sparse.retain(|sheet, _| !is_doomed(&sheet.owner));
        for (entity, chunk) in chunks.extract_if(|_, chunk| is_doomed(&chunk.sheet.owner)) {
            chunk.held.iter().for_each(|held| _ = homes.remove(&held.id));
            self.commands.entity(entity).try_despawn();
        }
        lacking.retain(|owner| level.surfaces.contains_key(owner));
    }

    /// Marks all chunks as out of sync, for a new tessellator.
    pub(super) fn start_anew(&mut self, level: &Level) {
        self.store.lacking.extend(level.surfaces.keys());
    }

    /// The entities whose fragments must all be given again.
    pub(super) fn take_lacking(&mut self) -> EntityHashSet {
        std::mem::take(&mut self.store.lacking)
    }

    pub(super) fn follow<'a>(
        &mut self,
        level: &Level,
        removed: impl Iterator<Item = FragmentId>,
        appeared: impl Iterator<Item = (Sheet, Fragment<'a>)>,
    ) {
        let mut all: HashMap<Sheet, Work<'a>> = HashMap::new();
        let Store { homes, chunks, handovers, .. } = &mut *self.store;
        let mut broken: EntityHashSet = removed.filter_map(|id| homes.remove(&id)).collect();
        broken.retain(|entity| !handovers.has(chunks[entity].sheet.owner));
        for entity in broken {
            let sheet: Sheet = self.store.chunks[&entity].sheet;
            self.store.open(entity, all.entry(sheet).or_default());
        }
        for (sheet, fragment) in
            appeared.filter(|(sheet, it)| it.counts()[1] > 0 && !self.store.handovers.has(sheet.owner))
        {
            all.entry(sheet).or_default().items.push(Item::new(fragment));
        }
        for (sheet, mut work) in all {
            if work.items.iter().any(|item| !item.is_large()) {
                let sparse: Vec<Entity> = self.store.sparse.remove(&sheet).unwrap_or_default();
                sparse.into_iter().for_each(|entity| self.store.open(entity, &mut work));
            }
            self.regroup(level, sheet, work);
        }
    }

    fn regroup(&mut self, level: &Level, sheet: Sheet, Work { mut items, spare }: Work<'_>) {
        // The old meshes are copied from, so their handles must live until the end.
        let mut entities = spare.iter().map(|(entity, _)| *entity);
        let surface: Option<&Surface> = level.surfaces.get(&sheet.owner);
        for (group, surface) in groups(&mut items).into_iter().filter_map(|group| Some((group, surface?))) {
            let held: Vec<Held> = group.iter().map(|item| item.held).collect();
            let counts: [usize; 2] = counts(&held);
            let Some(mesh) = self.mesh(level, surface, sheet, group, counts) else {
                self.store.lacking.insert(sheet.owner);
                held.iter().for_each(|held| _ = self.store.homes.remove(&held.id));
                continue;
            };
            let entity: Entity = entities.next().unwrap_or_else(|| self.spawn(sheet, surface, mesh.clone()));
            if let Ok((_, mut drawn)) = self.places.get_mut(entity) {
                drawn.0 = mesh.clone();
            }
            self.store.homes.extend(held.iter().map(|held| (held.id, entity)));
            if counts[0] < SPARSE {
                self.store.sparse.entry(sheet).or_default().push(entity);
            }
            self.store.chunks.insert(entity, Chunk { sheet, mesh, held, counts });
        }
        entities.for_each(|entity| self.commands.entity(entity).try_despawn());
    }

    /// `None` if other code has removed or changed a mesh that it would be copied from.
    fn mesh(
        &mut self,
        level: &Level,
        surface: &Surface,
        sheet: Sheet,
        group: &[Item<'_>],
        counts: [usize; 2],
    ) -> Option<Handle<Mesh>> {
        let key: Option<SharedKey> = SharedKey::of(group, surface);
        if let Some(shared) = key.and_then(|key| self.store.shared.get(key)) {
            return Some(shared);
        }
        let (mut vertices, mut space) = (Vertices::new(surface, sheet.decal.is_some(), counts), None::<Space>);
        for Item { held, origin } in group {
            match origin {
                Origin::New(fragment) => {
                    let space: &Space = space.get_or_insert_with(|| fragment.space(level, surface));
                    vertices.add_new(fragment, surface, space, &mut self.store.scratch);
                }
                Origin::Kept(mesh, first) => {
                    vertices
                        .add_kept(self.meshes.get(*mesh)?, [0, 1].map(|it| first[it]..first[it] + held.counts[it]))?;
                }
            }
        }
        if sheet.decal.is_none() {
            self.stats.uploaded_vertices += counts[0];
            self.stats.uploaded_triangles += counts[1];
        }
        let mesh: Handle<Mesh> = self.meshes.add(vertices.into_mesh());
        key.into_iter().for_each(|key| self.store.shared.insert(key, mesh.clone(), surface));
        Some(mesh)
    }

    fn spawn(&mut self, Sheet { owner, decal }: Sheet, surface: &Surface, mesh: Handle<Mesh>) -> Entity {
        // Transform and visibility propagation have already run in this frame.
        let common =
            (Mesh3d(mesh), ChildOf(owner), GlobalTransform::from(surface.transform), InheritedVisibility::VISIBLE);
        let entity: Entity = match decal {
            Some((decal, is_stamp)) => self.commands.spawn((common, ReliefDecalChunk { decal, is_stamp })).id(),
            None => self.commands.spawn((common, ReliefChunk)).id(),
        };
        self.new.0.push((entity, owner));
        entity
    }

    pub(super) fn count(&mut self) {
        let stats: &mut ReliefStats = &mut self.stats;
        (stats.vertices, stats.triangles, stats.decal_triangles) = (0, 0, 0);
        for Chunk { sheet, counts: [vertices, triangles], .. } in self.store.chunks.values() {
            match sheet.decal {
                Some(_) => stats.decal_triangles += triangles,
                None => (stats.vertices, stats.triangles) = (stats.vertices + vertices, stats.triangles + triangles),
            }
        }
    }
}

impl Store {
    /// Dissolves a chunk, and adds its remaining fragments to `work`.
    fn open(&mut self, entity: Entity, work: &mut Work<'_>) {
        let Some(Chunk { sheet, mesh, held, counts }) = self.chunks.remove(&entity) else { return };
        if let Some(sparse) = self.sparse.get_mut(&sheet).filter(|_| counts[0] < SPARSE) {
            sparse.retain(|&other| other != entity);
            if sparse.is_empty() {
                self.sparse.remove(&sheet);
            }
        }
        let mut first: [usize; 2] = [0; 2];
        for held in held {
            if self.homes.contains_key(&held.id) {
                work.items.push(Item { held, origin: Origin::Kept(mesh.id(), first) });
            }
            first = [first[0] + held.counts[0], first[1] + held.counts[1]];
        }
        work.spare.push((entity, mesh));
    }
}
