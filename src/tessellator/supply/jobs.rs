//! Patches to build.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stock::{InUse, Stock};
use crate::error::{Error, ErrorKind, Result, panic_message};
use crate::field::{Field, OwnedField};
use crate::height::Heights;
use crate::limits;
use crate::progress::Progress;
use crate::tessellator::patch::{Content, Digest, Recipe, Tile};
use crate::tessellator::pool::recycle;

/// The task of building one patch. All orders for the patch share it, and it is dropped with the last of them.
pub(crate) struct Job {
    pub(super) digest: Digest,
    recipe: Recipe,
    /// A snapshot of the heights that the digest was computed from, unaffected by later edits.
    field: OwnedField,
    pub(super) tiles: Box<[Arc<Tile>]>,
    in_use: InUse,
    is_taken: AtomicBool,
    pub(super) built: OnceLock<Arc<Stock>>,
}

impl Job {
    pub(super) fn new(
        digest: Digest,
        recipe: Recipe,
        field: Field<'_>,
        tiles: Box<[Arc<Tile>]>,
        in_use: &InUse,
    ) -> Self {
        let (field, in_use) = (field.snapshot(), Arc::clone(in_use));
        Self { digest, recipe, field, tiles, in_use, is_taken: AtomicBool::new(false), built: OnceLock::new() }
    }

    /// The tiles that are not yet meshed, each with the heights to mesh it from.
    fn open_tiles(&self) -> impl Iterator<Item = (&Tile, Heights<'_>)> {
        self.tiles.iter().filter(|tile| !tile.is_meshed()).filter_map(|tile| Some((&**tile, self.field.field().map()?)))
    }

    /// Whether the job is expected to need no meshing.
    pub(super) fn is_quick(&self) -> bool {
        match self.recipe.blank.content {
            Content::Meshed { .. } | Content::Read { .. } => false,
            content => content.pack().is_some() || self.tiles.iter().all(|tile| tile.is_meshed()),
        }
    }

    /// The cells of its window.
    pub(super) fn cells(&self) -> f64 {
        self.recipe.blank.window.cells().as_dvec2().element_product()
    }

    pub(super) fn is_from_pack(&self) -> bool {
        !self.tiles.is_empty() && self.tiles.iter().all(|tile| tile.is_from_pack())
    }

    /// Claims the job. Returns false if it is already claimed or built.
    pub(super) fn take(&self) -> bool {
        self.built.get().is_none() && !self.is_taken.swap(true, Ordering::Relaxed)
    }

    /// Releases the claim, after a run that failed.
    pub(super) fn give_back(&self) {
        self.is_taken.store(false, Ordering::Relaxed);
    }

    /// Meshes one of the job's tiles. Returns false if none was left.
    pub(super) fn prepare(&self) -> bool {
        self.open_tiles().next().map(|(tile, heights)| tile.mesh(heights)).is_some()
    }

    pub(super) fn run(&self) -> &Arc<Stock> {
        self.built
            .get_or_init(|| Stock::new(self.recipe.build(self.field.field(), &self.tiles), self.digest, &self.in_use))
    }
}

/// A job's priority: higher classes run first, and within a class the jobs that remove the most error on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct Urgency {
    pub class: u8,
    pub pixels: f32,
}

pub(super) struct Wanted {
    pub job: Arc<Job>,
    pub urgency: Urgency,
    /// How many windows of the current frame lack this patch.
    pub uses: usize,
}

/// The jobs of one frame or bake, without duplicates.
#[derive(Default)]
pub(crate) struct Jobs {
    pub(super) list: Vec<Wanted>,
    places: FxHashMap<Digest, usize>,
}

impl Jobs {
    pub fn clear(&mut self) {
        recycle(&mut self.list);
        self.places.clear();
        self.places.shrink_to(self.list.capacity());
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The number of jobs that the current frame needs. The others are for stand-ins or future frames.
    pub fn lacking(&self) -> usize {
        self.list.iter().filter(|wanted| wanted.uses > 0).count()
    }

    pub(super) fn add(&mut self, job: &Arc<Job>, urgency: Urgency, is_lacking: bool) {
        let place: usize = *self.places.entry(job.digest).or_insert_with(|| {
            self.list.push(Wanted { job: Arc::clone(job), urgency: Urgency::default(), uses: 0 });
            self.list.len() - 1
        });
        let wanted: &mut Wanted = &mut self.list[place];
        wanted.urgency.class = wanted.urgency.class.max(urgency.class);
        wanted.urgency.pixels += urgency.pixels;
        wanted.uses += usize::from(is_lacking);
    }

    /// Runs every job, on the current `rayon` pool.
    pub fn run(&self) -> Result<()> {
        self.run_reporting(&|_| {})
    }

    /// Progress counts jobs, and not the tiles that they need.
    pub fn run_reporting(&self, progress: Progress<'_>) -> Result<()> {
        let finished: AtomicUsize = AtomicUsize::new(0);
        let run = |job: &Job| {
            job.run();
            progress((finished.fetch_add(1, Ordering::Relaxed) + 1) as f32 / self.list.len() as f32);
        };
        // The few patches with many uses are built first, since they can show early that the triangle limit is
        // exceeded.
        for often in [true, false] {
            let jobs = self.list.iter().filter(|wanted| (wanted.uses >= 256) == often).map(|wanted| &*wanted.job);
            // Tiles are meshed before the jobs that share them, or threads would block on each other.
            let (mut seen, mut tiles) = (FxHashSet::<Digest>::default(), Vec::<(&Tile, Heights<'_>)>::new());
            for job in jobs.clone() {
                tiles.extend(job.open_tiles().filter(|(tile, _)| seen.insert(tile.digest)));
            }
            guarded(|| {
                Tile::mesh_all(tiles);
                jobs.collect::<Vec<&Job>>().into_par_iter().with_max_len(1).for_each(run);
            })?;
            let done = self.list.iter().filter_map(|wanted| Some((wanted.job.built.get()?, wanted.uses)));
            check_triangles(done.map(|(stock, uses)| stock.patch.triangle_count as usize * uses).sum())?;
        }
        Ok(())
    }
}

/// Converts a panic to an error. A patch or a tile is stored only once it is complete, so no partial state remains.
pub(super) fn guarded<T>(build: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(build)).map_err(|panic| {
        let cause: String = format!("building it panicked: {}", panic_message(&*panic));
        Error::new(ErrorKind::Panicked, "patch", cause, "try again, and report this fault in basrelief")
    })
}

pub(crate) fn check_triangles(count: usize) -> Result<()> {
    if count <= limits::TRIANGLES {
        return Ok(());
    }
    let cause: String = format!("it needs at least {count} triangles, past the limit of {}", limits::TRIANGLES);
    Err(Error::new(ErrorKind::LimitExceeded, "scene", cause, "allow a larger error"))
}
