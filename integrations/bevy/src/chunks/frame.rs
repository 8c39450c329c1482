//! Makes each frame, and passes its deltas to the chunks.

use basrelief::{DecalFrame, DecalId, DecalPiece, Effort, Frame, Piece, Tessellator, View};
use bevy::ecs::entity::EntityHashSet;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::fragment::{Fragment, FragmentId, Sheet};
use super::store::Chunks;
use crate::api::ReliefSettings;
use crate::level::{Level, Marker, Projections};
use crate::view::Onlookers;

#[derive(Default)]
pub(crate) struct Engine {
    tessellator: Tessellator,
    /// The cache budget, effort and streaming setting that `tessellator` was made with.
    made_with: Option<(usize, Effort, bool)>,
    /// The last frame failed, and has been reported.
    is_failing: bool,
    /// The last decal update had pieces.
    has_marks: bool,
}

impl Engine {
    /// Replaces the tessellator if its settings have changed, and returns whether it did.
    fn configure(&mut self, settings: &ReliefSettings) -> bool {
        let wanted = Some((settings.cache_bytes, settings.effort, settings.streaming));
        let is_new: bool = std::mem::replace(&mut self.made_with, wanted) != wanted;
        if is_new {
            let waiting: Tessellator = Tessellator::new().cache_bytes(settings.cache_bytes).effort(settings.effort);
            self.tessellator = if settings.streaming { waiting.streaming() } else { waiting };
        }
        is_new
    }
}

/// The fragments that have `appeared`, plus all fragments of the entities in `lacking`. Listing `all` is slow, so it is
/// called only if `lacking` is not empty.
fn needed<'a, I: Iterator<Item = (Sheet, Fragment<'a>)>>(
    appeared: impl Iterator<Item = (Sheet, Fragment<'a>)>,
    all: impl FnOnce() -> I,
    lacking: &EntityHashSet,
) -> impl Iterator<Item = (Sheet, Fragment<'a>)> {
    let again = (!lacking.is_empty()).then(all).into_iter().flatten();
    appeared.filter(|it| !lacking.contains(&it.0.owner)).chain(again.filter(|it| lacking.contains(&it.0.owner)))
}

fn follow_pieces<'a>(chunks: &mut Chunks<'_, '_>, level: &Level, frame: &Frame<'a>, lacking: &EntityHashSet) {
    let sorted = |piece: Piece<'a>| {
        Some((Sheet { owner: level.bodies.owner(piece.polygon())?, decal: None }, Fragment::Piece(piece)))
    };
    let appeared = needed(frame.appeared().filter_map(sorted), || frame.pieces().filter_map(sorted), lacking);
    // Bevy moves the chunks with their parents and culls them for each view, so `moved` and `switched` are ignored.
    chunks.follow(level, frame.removed().iter().copied().map(FragmentId::Piece), appeared);
}

fn follow_marks<'a>(
    chunks: &mut Chunks<'_, '_>,
    (level, entities): (&Level, &HashMap<DecalId, Marker>),
    marks: DecalFrame<'a>,
    lacking: &EntityHashSet,
) {
    let sorted = |mark: DecalPiece<'a>| {
        let (owner, decal) = (level.bodies.owner(mark.piece().polygon())?, *entities.get(&mark.decal())?);
        Some((Sheet { owner, decal: Some(decal) }, Fragment::Mark(mark)))
    };
    let appeared = needed(marks.appeared().filter_map(sorted), || marks.pieces().filter_map(sorted), lacking);
    chunks.follow(level, marks.removed().iter().copied().map(FragmentId::Mark), appeared);
}

pub(crate) fn update_chunks(
    (level, settings, mut projections): (Res<Level>, Res<ReliefSettings>, ResMut<Projections>),
    onlookers: Onlookers,
    mut chunks: Chunks,
    mut engine: Local<Engine>,
) {
    let view: Option<View> = onlookers.view(&settings);
    if view.is_some() && engine.configure(&settings) {
        chunks.start_anew(&level);
    }
    let Engine { tessellator, is_failing, has_marks, .. } = &mut *engine;
    let frame: Option<basrelief::Result<Frame<'_>>> = view.map(|view| tessellator.frame(&level.scene, &view));
    chunks.prune(&level, frame.as_ref().and_then(|frame| frame.as_ref().ok()));
    let made = frame.map(|frame| -> basrelief::Result<()> {
        let frame: Frame<'_> = frame?;
        (chunks.stats.error, chunks.stats.pending_patches) = (frame.error() as f32, frame.pending_patches());
        let (lacking, Projections { decals, entities }) = (chunks.take_lacking(), &mut *projections);
        follow_pieces(&mut chunks, &level, &frame, &lacking);
        if *has_marks || !entities.is_empty() {
            let marks: DecalFrame<'_> = decals.update(&frame)?;
            *has_marks = marks.piece_count() > 0;
            follow_marks(&mut chunks, (&level, entities), marks, &lacking);
        }
        Ok(())
    });
    if let Some(made) = made
        && !std::mem::replace(is_failing, made.is_err())
        && let Err(error) = made
    {
        warn!("the relief stays as it was: {error}");
    }
    chunks.count();
    chunks.stats.cache_bytes = tessellator.cache_stats().bytes;
}
