//! Where a selection gets its patches: the cache, a list of jobs, or, in streaming, stand-ins.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::Cache;
use super::governor::Pressure;
use super::jobs::Jobs;
use crate::height::{Heights, Summary};
use crate::tessellator::patch::{Content, Digest, Patch, Recipe};

/// A streamed patch is kept until the tolerance has grown by more than this, so that levels do not flicker.
const HYSTERESIS: f32 = 1.5;
/// The steps of tolerance, from the wanted one, at which a stand-in is looked for. Nearest first.
const STAND_IN_STEPS: [i32; 12] = [-1, 1, -2, 2, 3, -3, 4, -4, 5, 6, 7, 8];

/// A patch that is wanted for one window.
pub(crate) struct Wish<'a> {
    pub recipe: &'a Recipe,
    pub place: u64,
    pub summary: Summary,
    pub heights: Heights<'a>,
    /// What one unit of map value in error is worth on screen.
    pub urgency: f64,
}

#[derive(Clone)]
pub(crate) struct Supplied {
    /// `None` until its job has run.
    pub patch: Option<Arc<Patch>>,
    pub digest: Digest,
    pub tolerance: f32,
    /// Of the samples that it was built from.
    pub summary: Summary,
    /// How far those samples can be from today's, if an edit has come since.
    pub outdated_by: Option<f32>,
    pub is_placeholder: bool,
}

/// What a streamed channel showed last.
#[derive(Default)]
pub(crate) struct History {
    pub shown: FxHashMap<u64, Supplied>,
    pub halved: FxHashSet<u64>,
}

pub(crate) struct Supply<'a> {
    pub cache: &'a mut Cache,
    pub jobs: &'a mut Jobs,
    /// `None` when the frame waits for its patches.
    pub history: Option<&'a History>,
    pub pressure: Pressure,
    pub hits: u64,
}

impl Supply<'_> {
    /// The patch, or its job. In streaming, the best stand-in while the job waits, if there is one.
    pub fn find(&mut self, wish: &Wish<'_>) -> Option<Supplied> {
        let recipe: &Recipe = wish.recipe;
        let before: Option<Supplied> = self.shown_before(wish);
        if let Some(before) = &before
            && self.pressure == Pressure::None
            && (before.tolerance..=before.tolerance * HYSTERESIS).contains(&recipe.tolerance)
            && recipe.digest_at(before.tolerance) == before.digest
        {
            self.cache.get(before.digest);
            self.hits += 1;
            return Some(before.clone());
        }
        let wanted: Supplied = self.look_up(wish, recipe, recipe.tolerance);
        if wanted.patch.is_some() {
            self.hits += 1;
            return Some(wanted);
        }
        if self.history.is_none() {
            self.jobs.add(wanted.digest, recipe, wish.heights, 0.0);
            return Some(wanted);
        }
        if let Content::Flat { .. } = recipe.content {
            return Some(self.build_now(wish, recipe));
        }
        let step: i32 = (recipe.tolerance.log2() * 2.0).round().max(-200.0) as i32;
        let stand_in: Option<Supplied> = before.or_else(|| {
            let least: i32 = if self.allows_finer() { i32::MIN } else { 0 };
            let steps = STAND_IN_STEPS.into_iter().filter(|&by| by > least);
            steps.map(|by| self.look_up(wish, recipe, Recipe::step(step + by))).find(|other| other.patch.is_some())
        });
        let error: f32 =
            stand_in.as_ref().map_or(wish.summary.extent.span() as f32, |s| s.tolerance + s.outdated_by.unwrap_or(0.0));
        self.jobs.add(wanted.digest, recipe, wish.heights, wish.urgency * f64::from(error));
        stand_in
    }

    /// What the last streamed frame showed in this place.
    pub fn shown_before(&self, wish: &Wish<'_>) -> Option<Supplied> {
        let mut before: Supplied = self.history?.shown.get(&wish.place)?.clone();
        if before.summary.key != wish.summary.key {
            before.outdated_by = Some(before.summary.extent.union(wish.summary.extent).span() as f32);
        }
        (self.allows_finer() || before.tolerance >= wish.recipe.tolerance).then_some(before)
    }

    pub fn was_halved(&self, place: u64) -> bool {
        self.history.is_some_and(|history| history.halved.contains(&place))
    }

    pub fn allows_finer(&self) -> bool {
        self.pressure < Pressure::Over
    }

    /// A level piece, which takes microseconds to build.
    pub fn placeholder(&mut self, wish: &Wish<'_>) -> Supplied {
        let tolerance: f32 = wish.summary.extent.span() as f32;
        let recipe: Recipe = Recipe { content: Content::flat(wish.summary.extent), tolerance, ..wish.recipe.clone() };
        Supplied { is_placeholder: true, ..self.build_now(wish, &recipe) }
    }

    fn look_up(&mut self, wish: &Wish<'_>, recipe: &Recipe, tolerance: f32) -> Supplied {
        let digest: Digest = recipe.digest_at(tolerance);
        Supplied {
            patch: self.cache.get(digest),
            digest,
            tolerance,
            summary: wish.summary,
            outdated_by: None,
            is_placeholder: false,
        }
    }

    fn build_now(&mut self, wish: &Wish<'_>, recipe: &Recipe) -> Supplied {
        let mut supplied: Supplied = self.look_up(wish, recipe, recipe.tolerance);
        supplied.patch.get_or_insert_with(|| {
            let patch: Arc<Patch> = Arc::new(recipe.build(&[]));
            self.cache.insert(supplied.digest, &patch);
            patch
        });
        supplied
    }
}
