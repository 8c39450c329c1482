//! The draw list: one instance for each run of triangles, ordered so that a material takes at most two draw calls.

use std::ops::Range;

use glam::DVec3;

use super::fans::RUN;
use super::pool::{Block, ROW};
use super::records::pose;
use crate::geometry::Aabb;
use crate::scene::MaterialId;
use crate::tessellator::Piece;

/// Every instance of a call has as many vertices, and those past a part's end are wasted. So parts of a few
/// triangles have a call of their own, with runs this short.
const SHORT_RUN: u32 = 2;
const MOST_FOR_SHORT_RUNS: u32 = 8;
/// An entry is a record's row, and then the run's first triangle under the part's level.
const ENTRY_WORDS: usize = 2;
/// With this bit, the first word is instead how many rows after the entry's own its pose is.
const POSED: u32 = 1 << 31;
const LEVEL_SHIFT: u32 = 26;

/// One draw call.
#[derive(Clone)]
pub(super) struct Call {
    /// 0 for the camera, and `i + 1` for shadow view `i`.
    pub view: u32,
    pub material: MaterialId,
    triangles: u32,
    entries: Range<u32>,
}

impl Call {
    /// `list` is where the entries are.
    pub fn draw(&self, list: &Block, pass: &mut wgpu::RenderPass<'_>) {
        let first: u32 = list.start * (ROW / ENTRY_WORDS) as u32;
        pass.draw(0..3 * self.triangles, first + self.entries.start..first + self.entries.end);
    }
}

#[derive(Default)]
pub(super) struct Runs {
    pub words: Vec<u32>,
    /// In order of view, then of material.
    pub calls: Vec<Call>,
    /// Material, run length, rough distance and number of each piece in one view.
    order: Vec<(MaterialId, u32, u32, u32)>,
    /// They follow the entries. For each piece that has one, the row that it starts at among them.
    poses: Vec<u32>,
    pose_rows: Vec<u32>,
}

impl Runs {
    /// Each of the frame's `pieces` comes with its record's row.
    pub fn list(&mut self, pieces: &[(Piece<'_>, u32)], eye: DVec3, origin: DVec3) {
        self.words.clear();
        self.calls.clear();
        self.poses.clear();
        self.pose_rows.clear();
        for (piece, record) in pieces {
            self.pose_rows.push((self.poses.len() / ROW) as u32);
            self.poses.extend(piece.pose.into_iter().flat_map(|own| pose(piece, own, *record, origin)));
        }
        let views: u32 = pieces.iter().fold(0, |views, (piece, _)| views | piece.head().views);
        for view in (0..u32::BITS).filter(|view| views >> view & 1 != 0) {
            self.sort(pieces, view, eye);
            for batch in self.order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let ((material, triangles, ..), start) = (batch[0], self.words.len() / ENTRY_WORDS);
                for &(.., index) in batch {
                    let (piece, record) = pieces[index as usize];
                    let target: u32 = piece.pose.map_or(record, |_| POSED | self.pose_rows[index as usize]);
                    let level: u32 = u32::from(piece.level()) << LEVEL_SHIFT;
                    let firsts = (0..piece.head().triangle_count).step_by(triangles as usize);
                    self.words.extend(firsts.flat_map(|first| [target, level | first]));
                }
                let entries: Range<u32> = start as u32..(self.words.len() / ENTRY_WORDS) as u32;
                self.calls.push(Call { view, material, triangles, entries });
            }
        }
        self.add_poses();
    }

    /// Appends the poses, and makes the entries that name them count from their own rows.
    fn add_poses(&mut self) {
        if self.poses.is_empty() {
            return;
        }
        self.words.resize(self.words.len().next_multiple_of(ROW), 0);
        let first: usize = self.words.len() / ROW;
        for (index, target) in
            self.words.iter_mut().enumerate().step_by(ENTRY_WORDS).filter(|(_, it)| **it & POSED != 0)
        {
            *target += (first - index / ROW) as u32;
        }
        self.words.extend_from_slice(&self.poses);
    }

    /// Near pieces go first, so that the depth test spares the shading of what they hide.
    fn sort(&mut self, pieces: &[(Piece<'_>, u32)], view: u32, eye: DVec3) {
        let wanted = pieces.iter().map(|it| &it.0).zip(0..).filter(|(piece, _)| piece.head().views >> view & 1 != 0);
        self.order.clear();
        self.order.extend(wanted.map(|(piece, index)| {
            let run: u32 = if piece.head().triangle_count <= MOST_FOR_SHORT_RUNS { SHORT_RUN } else { RUN };
            let bounds: Aabb = piece.bounds();
            let distance: f32 = eye.distance_squared(eye.max(bounds.min()).min(bounds.max())) as f32;
            // The exponent alone: steps of √2 in distance, so that a small move seldom changes the list.
            (piece.material(), run, distance.to_bits() >> 23, index)
        }));
        self.order.sort_unstable();
    }
}
