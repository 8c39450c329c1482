//! A LOD, and how it is built.
//!
//! A cut's state for a facet takes many times the memory of its triangles. So a LOD is built in temporary scenes, and a
//! dense prototype's LOD in batches. Each batch also tessellates the facets that touch it, to get the seams between
//! them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::chunks::add_chunks;
use super::level::{Level, LodKey};
use crate::error::Result;
use crate::key::mix;
use crate::mesher::Effort;
use crate::scene::{Batch, InstanceRef, Template};
use crate::tessellator::part::{Chunk, Geometry, Part, Parts};
use crate::tessellator::patch::Blank;
use crate::tessellator::supply::{Jobs, Store, Urgency, check_triangles};
use crate::tessellator::uniform::{Plan, Style};

#[derive(Default)]
pub(super) struct Lod {
    pub chunks: Vec<Arc<Chunk>>,
    /// In world units. For a plain LOD, the prototype's depth is used instead.
    pub error: f64,
    /// The prototype's depth when the LOD was built.
    pub depth: f64,
    pub triangles: usize,
    pub bytes: usize,
}

impl Lod {
    /// The memory of the chunks, and of the struct itself.
    pub fn memory(&self) -> usize {
        self.bytes + size_of::<Self>()
    }
}

/// A LOD under construction.
pub(super) struct Making {
    template: Template,
    key: LodKey,
    /// In world units.
    tolerance: f64,
    depth: f64,
    effort: Effort,
    /// The numbers of finished batches and of all batches. With `batches` at 0, the template is built in one piece.
    done: usize,
    batches: usize,
    planned: Option<(Batch, Plan)>,
    /// State for [`Template::batch`].
    has_needed_more: bool,
    /// For each facet on the rim of a batch, a hash of its parts.
    rims: FxHashMap<[u32; 2], u64>,
    lod: Lod,
}

/// The result of one step of a [`Making`].
pub(super) enum Progress {
    /// The step processed this many facets.
    Worked(usize),
    Waiting,
    /// The finished LOD, and the number of facets in the last step.
    Done(Lod, usize),
}

impl Making {
    pub fn new(instance: &InstanceRef<'_>, key: LodKey, effort: Effort) -> Self {
        let (template, tolerance) = match key.level {
            Level::Plain { .. } => (instance.plain_template(), 0.0),
            Level::Relief { step, .. } => (instance.template(), f64::from(Blank::step(step)) * instance.relief().scale),
        };
        let (batches, rims, lod) = (template.batch_count(), FxHashMap::default(), Lod::default());
        Self {
            template,
            key,
            tolerance,
            depth: instance.relief().depth,
            effort,
            done: 0,
            batches,
            planned: None,
            has_needed_more: false,
            rims,
            lod,
        }
    }

    pub fn is_in_batches(&self) -> bool {
        self.batches > 0
    }

    /// Adds the jobs that the current batch waits for to `jobs`. Returns whether there are any.
    pub fn press(&mut self, jobs: &mut Jobs, urgency: Urgency) -> bool {
        self.planned.as_mut().is_some_and(|(_, plan)| plan.press(jobs, urgency))
    }

    /// Orders the next batch's patches, or turns them into chunks once they are built.
    pub fn step(&mut self, store: &mut Store, jobs: &mut Jobs, urgency: Urgency) -> Result<Progress> {
        if self.press(jobs, urgency) {
            return Ok(Progress::Waiting);
        }
        let Some((batch, plan)) = self.planned.take() else { return self.plan(store).map(Progress::Worked) };
        let (parts, error) = plan.into_parts(&batch.scene)?;
        if !self.agrees_on_rims(&batch, &parts) {
            self.start_as_one();
            return Ok(Progress::Worked(batch.own.len()));
        }
        let (first, lod) = (self.lod.chunks.len(), &mut self.lod);
        let name: u64 = mix(self.key.template, u64::from(self.key.level == Level::Plain { detail: false }));
        add_chunks(&batch, &parts, (name, self.template.centre()), &mut lod.chunks);
        for chunk in &lod.chunks[first..] {
            (lod.triangles, lod.bytes) = (lod.triangles + chunk.triangles.len(), lod.bytes + chunk.bytes());
        }
        check_triangles(lod.triangles)?;
        (lod.error, self.done) = (lod.error.max(error), self.done + 1);
        Ok(match self.done < self.batches {
            true => Progress::Worked(batch.own.len()),
            false => Progress::Done(Lod { depth: self.depth, ..std::mem::take(lod) }, batch.own.len()),
        })
    }

    /// Returns how many facets the batch has.
    fn plan(&mut self, store: &mut Store) -> Result<usize> {
        let part: Option<Batch> = (self.batches > 0)
            .then(|| self.template.batch(self.done, !self.key.is_plain(), &mut self.has_needed_more))
            .flatten();
        let batch: Batch = part.unwrap_or_else(|| {
            self.start_as_one();
            self.template.as_one_batch()
        });
        let pixel: Option<i32> = if let Level::Relief { pixel, .. } = self.key.level { pixel } else { None };
        let mut plan: Plan = Plan::new(Style::Frame { pixel: pixel.map(|it| f64::from(it).exp2()) }, self.effort);
        for &id in batch.own.iter().chain(&batch.rim) {
            match self.key.level {
                Level::Plain { detail } => plan.add_plain(&batch.scene, id, detail),
                Level::Relief { .. } => plan.add(&batch.scene, id, self.tolerance, store)?,
            }
        }
        Ok(self.planned.insert((batch, plan)).0.own.len())
    }

    /// Discards the finished batches, and restarts in one piece.
    fn start_as_one(&mut self) {
        (self.done, self.batches, self.rims, self.lod) = Default::default();
    }

    /// Whether this batch and the earlier ones produced the same parts for the facets that they share. If not, their
    /// seams would leave a crack.
    fn agrees_on_rims(&mut self, batch: &Batch, parts: &Parts) -> bool {
        if self.batches == 0 {
            return true;
        }
        let content = |part: &Part| match &part.geometry {
            Geometry::Plain(outline) => outline.key,
            Geometry::Patch(placement) => mix(part.rank, placement.patch.digest() as u64),
            Geometry::Seam(_) => 0,
        };
        let listed: Vec<&Part> = parts.listed().map(|(_, part)| part).collect();
        listed.chunk_by(|a, b| a.facet == b.facet).all(|own| {
            let (scene, id) = (&batch.scene, own[0].facet);
            let is_rim = |id| batch.rim.binary_search(&id).is_ok();
            // A facet that touches this batch's rim is on the rim of that facet's batch.
            if !(is_rim(id) || scene.junctions(id).iter().flat_map(|junction| junction.facets()).any(is_rim)) {
                return true;
            }
            let hash: u64 = own.iter().fold(0, |hash, part| hash ^ content(part));
            *self.rims.entry(batch.name(id)).or_insert(hash) == hash
        })
    }
}
