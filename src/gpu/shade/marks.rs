//! The decals on each piece. As in the software renderer, no triangle is drawn twice: a sample finds its coordinates in
//! each decal from its position.
//!
//! A piece's first two rows hold a point in fixed point, with the indices of two axes of the piece's own space in their
//! w words. The [bins](super::bins) follow. They lie along those axes, relative to that point, and list the decals from
//! the bottom one up.
//!
//! | Rows of a decal | Hold |
//! |---|---|
//! | 0, 1 | A point near the decal. The w words are the first span that the decal is on, and how many spans follow |
//! | 2 to 4 | Its coordinates, as affine functions of the position relative to that point |
//! | 5 | The factor for its texels |
//! | 6, 7 | Its map |
//! | From 8 | Words: the fraction of its picture that a square world unit covers, then a bit for each of its spans |

use glam::{DAffine3, DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::bins;
use super::dress::Held;
use crate::decal::{Decal, DecalFrame, DecalPiece};
use crate::geometry::Aabb;
use crate::gpu::geometry::{fixed_point, own_origin, row};
use crate::gpu::maps::{Library, Source};
use crate::scene::{Rect, moved_box};
use crate::shading::encode_srgb;
use crate::tessellator::PieceId;

/// Tracks the *marks*, which are the decals on each piece, and holds their maps.
#[derive(Default)]
pub(super) struct Marks {
    /// The pieces that have marks.
    held: FxHashMap<PieceId, Held>,
    /// The stamp of the decal update that the marks came from.
    stamp: Option<u64>,
}

impl Marks {
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// Drops the marks that may have changed, and returns their pieces, sorted.
    pub fn follow(&mut self, decals: Option<DecalFrame<'_>>, library: &mut Library) -> Vec<PieceId> {
        let last: Option<u64> = std::mem::replace(&mut self.stamp, decals.map(|it| it.stamp()));
        let mut changed: Vec<PieceId> = match decals.zip(last).and_then(|(decals, last)| decals.changed_since(last)) {
            Some(changed) => changed.into(),
            None => self.held.keys().copied().chain(decals.iter().flat_map(DecalFrame::hosts)).collect(),
        };
        changed.sort_unstable();
        changed.dedup();
        changed.iter().filter_map(|id| self.held.remove(id)).for_each(|held| held.release(library));
        changed
    }

    /// As [`Dresser::mark`](crate::gpu::geometry::Dresser::mark).
    pub fn append(&mut self, decals: DecalFrame<'_>, piece: PieceId, library: &mut Library, words: &mut Vec<u32>) {
        let mut marks: Vec<(DecalPiece<'_>, &Decal)> =
            decals.on(piece).filter_map(|mark| Some((mark, decals.settings(mark.decal())?))).collect();
        marks.sort_unstable_by_key(|(mark, _)| decals.rank(mark.decal()));
        let Some(host) = marks.first().map(|(mark, _)| mark.piece().unplaced()) else { return };
        let (bounds, held): (Aabb, &mut Held) = (host.bounds(), self.held.entry(piece).or_default());
        let thinnest: usize = (bounds.max() - bounds.min()).min_position();
        let axes: [usize; 2] = [(thinnest + 1) % 3, (thinnest + 2) % 3];
        let items = marks.into_iter().map(|(mark, decal)| {
            let projection: DAffine3 = DAffine3::from_cols_array_2d(&mark.projection());
            let placed: Option<DAffine3> = Some(projection.inverse()).filter(DAffine3::is_finite);
            let reach: [DVec3; 2] =
                placed.map_or([bounds.min(), bounds.max()], |it| moved_box([DVec3::ZERO, DVec3::ONE], &it));
            let [low, high] = reach.map(|end| end.clamp(bounds.min(), bounds.max()));
            let rect: Rect = [low, high].map(|end| DVec2::from(axes.map(|axis| (end - bounds.center())[axis])));
            let map = held.add(decal.color.as_ref().map(Source::Decal), library);
            (rect, decal_rows(&mark, decal, (projection, low.midpoint(high)), map))
        });
        words.extend(fixed_point(bounds.center() - own_origin(&host), axes.map(|axis| axis as u32)));
        bins::append(&items.collect::<Vec<(Rect, Vec<u32>)>>(), words);
    }
}

/// `projection` maps the piece's own space to decal coordinates. `anchor` is a point of that space near the decal.
fn decal_rows(
    mark: &DecalPiece<'_>,
    decal: &Decal,
    (projection, anchor): (DAffine3, DVec3),
    map: [u32; 8],
) -> Vec<u32> {
    let spans: Vec<usize> = mark.excerpt().span_numbers().collect();
    let [first, last] = [spans.iter().min(), spans.iter().max()].map(|it| it.copied().unwrap_or(0));
    let mut bits: Vec<u32> = vec![0; (last - first) / 32 + 1];
    spans.iter().for_each(|span| bits[(span - first) / 32] |= 1 << ((span - first) % 32));
    let (at_anchor, in_world) = (projection.transform_point3(anchor), mark.world_projection().matrix3.inverse());
    let tint = Vec3::from_slice(&decal.tint).map(encode_srgb).extend(1.0) * decal.tint[3].sqrt();

    let mut words: Vec<u32> =
        fixed_point(anchor - own_origin(&mark.piece()), [first as u32, (last - first) as u32]).into();
    words.extend((0..3).flat_map(|axis| row(projection.matrix3.row(axis).extend(at_anchor[axis]))));
    words.extend(row(tint.as_dvec4()).into_iter().chain(map));
    words.push((in_world.x_axis.cross(in_world.y_axis).length_recip() as f32).to_bits());
    words.extend(bits);
    words
}
