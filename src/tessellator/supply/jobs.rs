//! Patches to build.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result};
use crate::height::{HeightSource, Heights, Wrap};
use crate::limits;
use crate::tessellator::patch::{Content, Digest, Patch, Recipe};

pub(crate) struct Job {
    pub digest: Digest,
    pub urgency: f64,
    recipe: Recipe,
    /// The heights that the digest stands for, whatever edits have come since.
    source: Arc<dyn HeightSource>,
    wrap: [Wrap; 2],
    /// How many windows want it.
    uses: usize,
}

impl Job {
    pub fn run(&self) -> Arc<Patch> {
        let mut samples: Vec<f32> = Vec::new();
        if let Content::Meshed { .. } = self.recipe.content {
            Heights::new(&*self.source, self.wrap).read(self.recipe.window, &mut samples);
        }
        Arc::new(self.recipe.build(&samples))
    }
}

/// The jobs of one frame or bake, each once.
#[derive(Default)]
pub(crate) struct Jobs {
    pub list: Vec<Job>,
    pub places: FxHashMap<Digest, usize>,
}

impl Jobs {
    pub fn clear(&mut self) {
        self.list.clear();
        self.places.clear();
    }

    /// Asks for a patch for one more window. Returns its job's place in the list.
    pub fn add(&mut self, digest: Digest, recipe: &Recipe, heights: Heights<'_>, urgency: f64) -> usize {
        let place: usize = *self.places.entry(digest).or_insert_with(|| {
            let (source, wrap) = (heights.source.snapshot(), heights.wrap);
            self.list.push(Job { digest, urgency: 0.0, recipe: recipe.clone(), source, wrap, uses: 0 });
            self.list.len() - 1
        });
        self.list[place].urgency += urgency;
        self.list[place].uses += 1;
        place
    }

    /// Runs every job, on the current `rayon` pool. The patches are in the order of the list.
    pub fn run(&self) -> Result<Vec<Arc<Patch>>> {
        let mut built: Vec<Option<Arc<Patch>>> = vec![None; self.list.len()];
        // The few patches that repeat often come first, as they can show early that the whole is past the limit.
        for often in [true, false] {
            let jobs = (&mut built, &self.list).into_par_iter().with_max_len(1);
            jobs.filter(|(_, job)| (job.uses >= 256) == often).for_each(|(patch, job)| *patch = Some(job.run()));
            let done = built.iter().zip(&self.list).filter_map(|(patch, job)| Some((patch.as_ref()?, job.uses)));
            check_triangles(done.map(|(patch, uses)| patch.triangle_count as usize * uses).sum())?;
        }
        Ok(built.into_iter().flatten().collect())
    }
}

pub(crate) fn check_triangles(count: usize) -> Result<()> {
    if count <= limits::TRIANGLES {
        return Ok(());
    }
    let cause: String = format!("it needs at least {count} triangles, past the limit of {}", limits::TRIANGLES);
    Err(Error::new(ErrorKind::LimitExceeded, "scene", cause, "allow a larger error"))
}
