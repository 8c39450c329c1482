//! Makes each frame, and keeps its pieces in child entities. Only chunks that lost a piece are made again.

use basrelief::geometry::Aabb;
use basrelief::{Effort, Frame, Piece, PieceId, Tessellator};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use crate::chunk_mesh::chunk_mesh;
use crate::faces::Face;
use crate::surfaces::{Surface, Surfaces};
use crate::view::Onlookers;
use crate::{ReliefChunk, ReliefSettings, ReliefStats};

/// A chunk of several pieces has at most this many vertices. Larger chunks mean fewer entities, and more to upload for a change.
const FULL: usize = 3072;
/// A chunk with fewer vertices than this is merged with the next pieces that its entity gains.
const SPARSE: usize = FULL / 6;
/// A piece with fewer vertices than this is most likely a seam.
const SLIGHT: usize = 128;

struct Chunk {
    entity: Entity,
    mesh: Handle<Mesh>,
    pieces: Vec<PieceId>,
    vertices: usize,
}

#[derive(Default)]
pub(crate) struct Engine {
    tessellator: Tessellator,
    /// The settings that it was made with.
    made_with: Option<(usize, Effort, bool)>,
    /// The last frame failed, and has been reported.
    failing: bool,
}

impl Engine {
    fn configure(&mut self, settings: &ReliefSettings) {
        let wanted = Some((settings.cache_bytes, settings.effort, settings.streaming));
        if std::mem::replace(&mut self.made_with, wanted) != wanted {
            let waiting: Tessellator = Tessellator::new().cache_bytes(settings.cache_bytes).effort(settings.effort);
            self.tessellator = if settings.streaming { waiting.streaming() } else { waiting };
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Chunks<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    parents: Query<'w, 's, &'static ChildOf, With<ReliefChunk>>,
    of_entity: Local<'s, EntityHashMap<Vec<Chunk>>>,
}

impl Chunks<'_, '_> {
    /// Drops the chunks of entities without relief, and those that someone else has despawned or taken away.
    fn prune(&mut self, surfaces: &Surfaces) {
        self.of_entity.retain(|owner, chunks| {
            let in_place = |chunk: &Chunk| self.parents.get(chunk.entity).is_ok_and(|of| of.parent() == *owner);
            for chunk in chunks.extract_if(.., |chunk| !surfaces.live.contains_key(owner) || !in_place(chunk)) {
                self.commands.entity(chunk.entity).try_despawn();
            }
            !chunks.is_empty()
        });
    }

    /// Returns how many triangles were uploaded.
    fn follow(&mut self, surfaces: &Surfaces, frame: &Frame<'_>) -> usize {
        let mut wanted: EntityHashMap<Vec<(Piece<'_>, Face)>> = EntityHashMap::default();
        for piece in frame.pieces().filter(|piece| piece.triangle_count() > 0) {
            let (owner, face) = surfaces.owners[&piece.polygon()];
            wanted.entry(owner).or_default().push((piece, face));
        }
        let each = surfaces
            .live
            .iter()
            .map(|(&owner, surface)| self.regroup(owner, surface, wanted.remove(&owner).unwrap_or_default()));
        each.sum()
    }

    fn regroup(&mut self, owner: Entity, surface: &Surface, mut pieces: Vec<(Piece<'_>, Face)>) -> usize {
        let chunks: &mut Vec<Chunk> = self.of_entity.entry(owner).or_default();
        let mut loose: HashSet<PieceId> = pieces.iter().map(|(piece, _)| piece.id()).collect();
        let mut spare: Vec<Chunk> =
            chunks.extract_if(.., |chunk| !chunk.pieces.iter().all(|id| loose.contains(id))).collect();
        if chunks.iter().map(|chunk| chunk.pieces.len()).sum::<usize>() < pieces.len() {
            spare.extend(chunks.extract_if(.., |chunk| chunk.vertices < SPARSE));
        }
        for id in chunks.iter().flat_map(|chunk| &chunk.pieces) {
            loose.remove(id);
        }
        pieces.retain(|(piece, _)| loose.contains(&piece.id()));

        let mut groups: Vec<&[(Piece<'_>, Face)]> = Vec::new();
        group(&mut pieces, &mut groups);
        for group in groups {
            let (entity, mesh) = spare.pop().map(|chunk| (chunk.entity, chunk.mesh)).unwrap_or_else(|| {
                let mesh: Handle<Mesh> = self.meshes.reserve_handle();
                // Transforms and visibility have been passed down already in this frame.
                let inherited = (GlobalTransform::from(surface.transform), InheritedVisibility::VISIBLE);
                (self.commands.spawn((ReliefChunk, Mesh3d(mesh.clone()), ChildOf(owner), inherited)).id(), mesh)
            });
            let made: Mesh = chunk_mesh(surface, group);
            let vertices: usize = made.count_vertices();
            self.meshes.insert(&mesh, made).expect("a strong handle keeps its place");
            chunks.push(Chunk { entity, mesh, pieces: group.iter().map(|(piece, _)| piece.id()).collect(), vertices });
        }
        for chunk in spare {
            self.commands.entity(chunk.entity).try_despawn();
        }
        pieces.iter().map(|(piece, _)| piece.triangle_count()).sum()
    }
}

/// Parts some pieces until each group fits a chunk, so that a change reaches few vertices: first the slight ones from the
/// rest, since a seam changes with either of its sides, and then across their widest spread.
fn group<'a, 'b>(pieces: &'a mut [(Piece<'b>, Face)], groups: &mut Vec<&'a [(Piece<'b>, Face)]>) {
    if pieces.len() < 2 || pieces.iter().map(|(piece, _)| piece.vertex_count()).sum::<usize>() <= FULL {
        return groups.extend((!pieces.is_empty()).then_some(&*pieces));
    }
    let is_slight = |(piece, _): &(Piece<'_>, Face)| piece.vertex_count() < SLIGHT;
    let mut middle: usize = pieces.iter().filter(|piece| !is_slight(piece)).count();
    if (1..pieces.len()).contains(&middle) {
        pieces.sort_by_key(is_slight);
    } else {
        let spread: Aabb = Aabb::from_points(pieces.iter().map(|(piece, _)| piece.bounds().center()));
        let place = |piece: &Piece<'_>| piece.bounds().center()[(spread.max() - spread.min()).max_position()];
        middle = pieces.len() / 2;
        pieces.select_nth_unstable_by(middle, |a, b| place(&a.0).total_cmp(&place(&b.0)));
    }
    let (first, second) = pieces.split_at_mut(middle);
    group(first, groups);
    group(second, groups);
}

pub(crate) fn update_chunks(
    surfaces: Res<Surfaces>,
    settings: Res<ReliefSettings>,
    onlookers: Onlookers,
    mut chunks: Chunks,
    mut engine: Local<Engine>,
    mut stats: ResMut<ReliefStats>,
) {
    chunks.prune(&surfaces);
    stats.uploaded_triangles = 0;
    let Some(view) = onlookers.view(&settings, surfaces.two_sided) else { return };
    engine.configure(&settings);
    let Engine { tessellator, failing, .. } = &mut *engine;
    match tessellator.frame(&surfaces.scene, &view) {
        Ok(frame) => {
            *failing = false;
            stats.uploaded_triangles = chunks.follow(&surfaces, &frame);
            stats.triangles = frame.pieces().map(|piece| piece.triangle_count()).sum();
            (stats.error, stats.pending_patches) = (frame.error() as f32, frame.pending_patches());
        }
        Err(error) if !std::mem::replace(failing, true) => warn!("the relief stays as it was: {error}"),
        Err(_) => {}
    }
    stats.cache_bytes = tessellator.cache_stats().bytes;
}
