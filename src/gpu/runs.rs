//! The draw list: one instance for each run of triangles, ordered so that a material takes at most two draw calls.

use std::ops::Range;

use super::fans::RUN;
use super::pool::{Block, ROW};
use crate::scene::MaterialId;
use crate::tessellator::{Frame, Part};

/// Every instance of a call has as many vertices, and those past a part's end are wasted. So parts of a few
/// triangles have a call of their own, with runs this short.
const SHORT_RUN: u32 = 2;
const MOST_FOR_SHORT_RUNS: u32 = 8;
/// An entry is a record's row, and then the run's first triangle under the part's level.
const ENTRY_WORDS: usize = 2;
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
    /// Material, run length, rough distance and number of each part in one view.
    order: Vec<(MaterialId, u32, u32, u32)>,
}

impl Runs {
    /// `rows` holds each part's record, by slot.
    pub fn list(&mut self, frame: &Frame<'_>, rows: &[u32]) {
        self.words.clear();
        self.calls.clear();
        let views: u32 = frame.parts.listed().fold(0, |views, (_, part)| views | part.views);
        for view in (0..u32::BITS).filter(|view| views >> view & 1 != 0) {
            self.sort(frame, |part| if view == 0 { part.is_drawn() } else { part.views >> view & 1 != 0 });
            for batch in self.order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let ((material, triangles, ..), start) = (batch[0], self.words.len() / ENTRY_WORDS);
                for slot in batch.iter().map(|&(.., index)| frame.parts.visible()[index as usize]) {
                    let part: &Part = &frame.parts[slot];
                    let level: u32 = u32::from(part.level) << LEVEL_SHIFT;
                    let firsts = (0..part.triangle_count).step_by(triangles as usize);
                    self.words.extend(firsts.flat_map(|first| [rows[slot as usize], level | first]));
                }
                let entries: Range<u32> = start as u32..(self.words.len() / ENTRY_WORDS) as u32;
                self.calls.push(Call { view, material, triangles, entries });
            }
        }
    }

    /// Near parts go first, so that the depth test spares the shading of what they hide.
    fn sort(&mut self, frame: &Frame<'_>, wanted: impl Fn(&Part) -> bool) {
        let eye: glam::DVec3 = frame.camera.eye;
        let parts = frame.parts.listed().map(|(_, part)| part).zip(0..).filter(|(part, _)| wanted(part));
        self.order.clear();
        self.order.extend(parts.map(|(part, index)| {
            let run: u32 = if part.triangle_count <= MOST_FOR_SHORT_RUNS { SHORT_RUN } else { RUN };
            let distance: f32 = eye.distance_squared(eye.max(part.bounds.min()).min(part.bounds.max())) as f32;
            // The exponent alone: steps of √2 in distance, so that a small move seldom changes the list.
            (frame.scene.facet(part.facet).material, run, distance.to_bits() >> 23, index)
        }));
        self.order.sort_unstable();
    }
}
