//! The state that is kept between one camera's frames, and the enforcement of their budgets.

use std::borrow::Cow;

use super::contents::{Layers, Report};
use super::heading::Heading;
use super::lookout::{ERROR_ROOM, Forecast, Lookout, Request};
use crate::error::Result;
use crate::geometry::ConvexVolume;
use crate::key::fresh_stamp;
use crate::mesher::Effort;
use crate::scene::Scene;
use crate::tessellator::crowd::Crowd;
use crate::tessellator::cut::{Cut, Goal, Outcome, Streaming};
use crate::tessellator::part::{Part, Shelf, Totals};
use crate::tessellator::pool::recycle;
use crate::tessellator::supply::{Governor, Jobs, Pressure, Store, check_triangles};
use crate::tessellator::view::{AHEAD, Camera, View};

/// Steps of bias that double the tolerance.
const STEPS_TO_DOUBLE: f64 = 4.0;
/// At this bias any relief is below the tolerance.
const MOST_BIAS: u32 = 120;

/// A moving camera's cut is tended once in this many frames.
const TENDING_FRAMES: u32 = 3;
/// While the camera is still, lingering nodes are updated once in this many frames.
const IDLE_FRAMES: u32 = 30;
/// Above this share of the cache in use, nothing lingers.
const LOAD_TO_LINGER: f64 = 0.5;

/// What all channels share.
pub(crate) struct Supplies {
    pub store: Store,
    /// After a streamed update, the patches that it wants.
    pub jobs: Jobs,
    pub effort: Effort,
}

#[derive(Default)]
pub(crate) struct Channel {
    cut: Cut,
    pub(super) crowd: Crowd,
    pub outcome: Outcome,
    /// The report of the last frame.
    pub(super) report: Report,
    /// The tolerance is raised by this many steps to meet a budget.
    bias: u32,
    governor: Governor,
    heading: Heading,
    lookout: Lookout,
    /// The last update may have left work on occluded nodes: building them, or removing them from the view.
    is_unswept: bool,
    /// The streamed frames since the cut was last tended, and the view that was predicted then.
    frames: u32,
    ahead: Option<ConvexVolume>,
    /// The view of the last update, and that update's bias and pressure.
    last: Option<(View, u32, Pressure)>,
}

impl Layers for Channel {
    fn layer(&self, index: usize) -> Option<&Shelf<Part>> {
        index.checked_sub(1).map_or(Some(&self.cut.parts), |near| self.crowd.parts(near))
    }
}

impl Channel {
    /// Drops every part, as for a different scene.
    pub fn clear(&mut self) {
        self.cut.clear();
        self.crowd.clear();
        self.last = None;
    }

    /// Ends a frame: the changes since the previous frame become its deltas.
    pub fn publish(&mut self) {
        recycle(&mut self.report.removed);
        self.cut.parts.publish(&mut self.report.removed);
        self.crowd.publish(&mut self.report.removed);
        (self.report.totals, self.report.outcome) = (self.totals(), self.outcome);
        self.report.stamp_before = std::mem::replace(&mut self.report.stamp, fresh_stamp());
    }

    fn totals(&self) -> Totals {
        self.cut.parts.totals.with(self.crowd.totals())
    }

    fn cuts(&self) -> impl Iterator<Item = &Cut> {
        std::iter::once(&self.cut).chain(self.crowd.cuts())
    }

    /// The share of the cache's budget that is in use. LODs count, since they take the place of patches.
    fn load(&self, store: &Store) -> f64 {
        store.load() + self.crowd.bytes_in_use() as f64 / store.budget().max(1) as f64
    }

    /// The channel's memory, excluding patches.
    pub fn bytes(&self) -> usize {
        self.cut.bytes() + self.crowd.bytes() + self.lookout.bytes() + 8 * self.report.removed.capacity()
    }

    /// The steadied view for the channel's next frame.
    pub fn steadied<'a>(&self, view: &'a View) -> Cow<'a, View> {
        view.steadied(self.last.as_ref().map(|last| &last.0))
    }

    /// Makes a waiting frame, with the least bias that meets the triangle budget. The search always starts from zero,
    /// so that its result does not depend on earlier frames.
    pub fn wait(&mut self, scene: &Scene, view: &View, camera: &Camera, supplies: &mut Supplies) -> Result<()> {
        let (request, budget) = (Request { scene, view, camera }, view.max_triangles.unwrap_or(usize::MAX));
        (self.bias, self.governor, self.heading, self.ahead) = Default::default();
        // Make the next streamed frame do any deferred work at once.
        self.frames = IDLE_FRAMES;
        // The least bias that is not known to fail, and the least that is known to fit.
        let (mut least, mut fitting): (u32, u32) = (0, MOST_BIAS);
        loop {
            self.update(request, None, 0, supplies)?;
            let totals: Totals = self.totals();
            if totals.triangles > budget && totals.relief_triangles > 0 && self.bias < fitting {
                least = self.bias + 1;
            } else if self.bias == least {
                return Ok(());
            } else {
                fitting = self.bias;
            }
            // Triangles fall roughly with the tolerance squared.
            let excess: f64 = (totals.triangles as f64 / budget.max(1) as f64).log2();
            let guess: f64 = f64::from(self.bias) + excess * STEPS_TO_DOUBLE / 2.0;
            self.bias = (guess as u32).clamp(least, fitting.saturating_sub(1).max(least));
        }
    }

    /// Whether the last update was for this view and this revision of the scene, and left nothing to do.
    pub fn is_up_to_date(&self, scene: &Scene, view: &View) -> bool {
        self.cut.is_settled(scene)
            && self.crowd.is_settled()
            && self.outcome.pending == 0
            && self.last.as_ref().is_some_and(|last| last.0 == *view)
    }

    /// Makes a streamed frame from the patches that are built. Returns whether anything was updated; `supplies` then
    /// has the jobs.
    pub fn stream(&mut self, scene: &Scene, view: &View, camera: &Camera, supplies: &mut Supplies) -> Result<bool> {
        let (request, budget) =
            (Request { scene, view, camera }, view.max_triangles.map_or(f64::INFINITY, |it| it as f64));
        let was_still: bool = self.heading.is_still();
        self.heading.follow(camera);
        let mut has_updated: bool = false;
        self.frames = self.frames.saturating_add(1);
        loop {
            let pressure: Pressure = self.governor.pressure;
            let is_same: bool = self.last.as_ref().is_some_and(|last| (last.1, last.2) == (self.bias, pressure));
            let (has_lingering, is_crowded) = (self.cuts().any(Cut::has_lingering), self.cuts().any(Cut::is_crowded));
            let is_tidy: bool = !(has_lingering || self.is_unswept) || (self.frames < IDLE_FRAMES && !is_crowded);
            if !(is_same && was_still && is_tidy && self.is_up_to_date(scene, view)) {
                let has_room: bool = self.load(&supplies.store) < LOAD_TO_LINGER && !is_crowded;
                let most_new: usize = view.max_new_triangles.unwrap_or(usize::MAX);
                let is_tending: bool = !is_same || self.heading.is_still() || self.frames >= TENDING_FRAMES;
                let frames: u32 = if is_tending { std::mem::take(&mut self.frames).min(IDLE_FRAMES) } else { 0 };
                let is_steady: bool = self.heading.has_been_steady_for(frames);
                if is_tending {
                    let is_calm: bool = self.bias == 0 && pressure == Pressure::None;
                    self.ahead = is_calm.then(|| self.heading.volume_ahead(view)).flatten();
                }
                self.update(
                    request,
                    Some(Streaming { pressure, most_new, has_room, is_tending, is_steady }),
                    frames,
                    supplies,
                )?;
                has_updated = true;
            }
            let totals: Totals = self.totals();
            let triangles: f64 =
                if totals.relief_triangles > 0 { totals.triangles as f64 / budget.max(1.0) } else { 0.0 };
            // Plain polygons use no cache, so their load does not tell whether patches would fit.
            let is_stuck: bool =
                totals.relief_triangles == 0 && self.outcome.pending == 0 && supplies.store.budget() < 4096;
            let load: f64 = triangles.max(self.load(&supplies.store));
            let change: i32 = if is_stuck { 0 } else { self.governor.steer(load, self.outcome.pending == 0) };
            self.bias = self.bias.saturating_add_signed(change).min(MOST_BIAS);
            if self.lookout.is_misled_by(self.outcome.error) {
                self.last = None;
            } else if triangles <= 1.0 {
                return Ok(has_updated);
            }
        }
    }

    fn update(
        &mut self,
        request @ Request { scene, view, camera }: Request<'_>,
        streaming: Option<Streaming>,
        frames: u32,
        Supplies { store, jobs, effort }: &mut Supplies,
    ) -> Result<()> {
        let raised: f64 = view.pixel_error.max(1.0 / 64.0) * (f64::from(self.bias) / STEPS_TO_DOUBLE).exp2();
        let tolerance: f64 = if self.bias == 0 { view.pixel_error } else { raised };
        let detail: bool = view.detail && self.bias < MOST_BIAS;
        let error: f64 = streaming.map_or(tolerance, |_| tolerance.max(self.outcome.error) * ERROR_ROOM);
        self.last = None;
        let motion = self.heading.foresee(f64::from(TENDING_FRAMES) - 0.5);
        let is_hurried: bool = streaming.is_some_and(|streaming| !streaming.is_tending);
        let (error, is_streamed) = (detail.then_some(error), streaming.is_some());
        self.lookout.reset(request, Forecast { tolerance, error, motion, is_hurried, is_streamed })?;
        let Lookout { sight, concealed, .. } = &mut self.lookout;
        self.ahead.clone().into_iter().for_each(|volume| sight.add(AHEAD, volume));
        let may_hide: bool = sight.obstacles.is_active() || !concealed.is_empty();
        sight.obstacles.keeps_hidden = may_hide && streaming.is_some_and(Streaming::lingers);
        sight.obstacles.frames = if sight.obstacles.keeps_hidden { frames as f32 } else { f32::INFINITY };
        self.is_unswept = may_hide && frames < IDLE_FRAMES;

        let (prefilter, effort) = (view.prefilter, *effort);
        let goal: Goal<'_> =
            Goal { camera, sight, concealed, may_hide, tolerance, detail, prefilter, effort, streaming };
        jobs.clear();
        let outcome: Result<Outcome> = self.cut.update(scene, goal, frames, store, jobs).and_then(|own| {
            let instances: Outcome = self.crowd.update(scene, goal, (frames, own.new_triangles), store, jobs)?;
            check_triangles(self.cut.parts.totals.triangles + self.crowd.totals().triangles)?;
            Ok(own.with(instances))
        });
        self.outcome = outcome.inspect_err(|_| {
            self.clear();
            jobs.clear();
        })?;
        self.last = Some((view.clone(), self.bias, self.governor.pressure));
        Ok(())
    }
}
