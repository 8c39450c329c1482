//! The tessellator: its settings, and its channels.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::frame::{Channel, Frame, Supplies};
use super::pack::Pack;
use super::patch::Shelf;
use super::supply::{CacheStats, Jobs, Store, Workers};
use super::view::{Camera, View};
use crate::error::Result;
use crate::mesher::Effort;
use crate::scene::Scene;

/// Turns a [`Scene`] and a [`View`] into a [`Frame`]. It keeps each frame for the next, which costs what has changed.
///
/// ```
/// use basrelief::{HeightMap, Material, Mesh, Polygon, Scene, Tessellator, View};
///
/// let mut scene = Scene::new();
/// let bumps = HeightMap::from_fn(64, 64, |x, y| ((x / 16 + y / 16) % 2) as f32)?;
/// let tiles = scene.add_material(Material::new(bumps).height_scale(0.06))?;
/// scene.add_polygon(Polygon::quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [4.0, 2.0]), tiles)?;
///
/// let mut tessellator = Tessellator::new().cache_bytes(32 << 20);
/// let frame = tessellator.frame(&scene, &View::look_at([1.0, 1.0, 3.0], [2.0, 1.0, 0.0], [1280, 720]))?;
/// let mut mesh = Mesh::new();
/// frame.expand_into(&mut mesh);
/// assert!(frame.error() <= 1.0 && mesh.triangles.len() == frame.triangle_count());
/// # Ok::<(), basrelief::Error>(())
/// ```
pub struct Tessellator {
    supplies: Supplies,
    workers: Option<Workers>,
    channels: FxHashMap<u32, Channel>,
}

impl Default for Tessellator {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Tessellator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tessellator")
            .field("effort", &self.supplies.effort)
            .field("cache", &self.cache_stats())
            .finish_non_exhaustive()
    }
}

impl Tessellator {
    /// A tessellator with a cache of 256 MiB, whose frames wait for their patches.
    pub fn new() -> Self {
        let supplies: Supplies =
            Supplies { store: Store::new(256 << 20), jobs: Jobs::default(), effort: Effort::default() };
        Self { supplies, workers: None, channels: FxHashMap::default() }
    }

    /// The cache's budget. Setting it empties the cache.
    ///
    /// A waiting frame that needs more holds the excess for as long as it shows it. A streamed one gets coarser instead.
    #[must_use]
    pub fn cache_bytes(mut self, budget: usize) -> Self {
        self.channels.values_mut().for_each(Channel::clear);
        self.supplies.store = self.supplies.store.with_budget(budget);
        self
    }

    /// How long the mesher spends on each patch.
    #[must_use]
    pub fn effort(mut self, effort: Effort) -> Self {
        self.channels.values_mut().for_each(Channel::clear);
        self.supplies.effort = effort;
        self
    }

    /// Frames never wait. Each shows the best patches at hand, still without cracks, while background threads build
    /// the rest. [`Frame::error`] says what was reached.
    #[must_use]
    pub fn streaming(mut self) -> Self {
        self.workers = Some(Workers::on_own_threads());
        self
    }

    /// [`streaming`](Self::streaming) on the caller's pool. `spawn` must start the task that it is given; at most
    /// `tasks` run at once, and each ends when there is nothing to build.
    #[must_use]
    pub fn streaming_on(
        mut self,
        tasks: usize,
        spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static,
    ) -> Self {
        self.workers = Some(Workers::new(tasks, Box::new(spawn)));
        self
    }

    /// [`streaming`](Self::streaming) with no threads: each frame builds patches for about `time`, on the caller's.
    ///
    /// A window that the mesher has begun is finished, which can take some milliseconds. The next frames then build
    /// that much less.
    #[must_use]
    pub fn streaming_within(mut self, time: Duration) -> Self {
        self.workers = Some(Workers::within(time));
        self
    }

    /// From now on, patches are cut from a pack's meshes wherever it has the heights that they lie on.
    ///
    /// Each channel's next frame chooses its pieces anew, so do this on a loading screen. Adding a pack twice changes
    /// nothing, and neither does the order of packs.
    pub fn add_pack(&mut self, pack: &Pack) {
        let shelf: &Shelf = &self.supplies.store.shelf;
        if shelf.pack(pack.id()).is_none() {
            self.set_packs(shelf.packs().iter().chain([pack]).cloned().collect());
        }
    }

    /// Undoes [`add_pack`](Self::add_pack), at the same cost.
    pub fn remove_pack(&mut self, pack: &Pack) {
        let shelf: &Shelf = &self.supplies.store.shelf;
        if shelf.pack(pack.id()).is_some() {
            self.set_packs(shelf.packs().iter().filter(|other| other.id() != pack.id()).cloned().collect());
        }
    }

    /// The cache stays, since a patch's digest names its pack.
    fn set_packs(&mut self, packs: Vec<Pack>) {
        self.channels.values_mut().for_each(Channel::clear);
        self.supplies.store.shelf = Shelf::new(packs);
    }

    /// Culls the scene, chooses its patches and closes its seams.
    ///
    /// # Errors
    /// The view is unusable, or the frame would pass a [limit](crate::limits). Or building a patch
    /// [panicked](crate::ErrorKind::Panicked), in this frame or in the background since the last; a later frame that
    /// wants that patch tries again.
    pub fn frame<'a>(&'a mut self, scene: &'a Scene, view: &View) -> Result<Frame<'a>> {
        let (camera, supplies) = (Camera::new(view)?, &mut self.supplies);
        let channel: &mut Channel = self.channels.entry(view.channel).or_default();
        match &mut self.workers {
            Some(workers) => {
                workers.collect(&mut supplies.store)?;
                if channel.stream(scene, view, &camera, supplies)? {
                    workers.submit(view.channel, &supplies.jobs, &supplies.store);
                    supplies.jobs.clear();
                }
            }
            None if channel.is_up_to_date(scene, view) => {}
            None => channel.wait(scene, view, &camera, supplies)?,
        }
        if channel.outcome.pending == 0 {
            supplies.store.rest();
        }
        channel.cut.parts.publish();
        Ok(Frame::new(scene, camera, channel))
    }

    /// Builds the patches of a view now, so that its first streamed frame is complete. For loading screens.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn warm(&mut self, scene: &Scene, view: &View) -> Result<()> {
        let camera: Camera = Camera::new(view)?;
        self.channels.entry(view.channel).or_default().wait(scene, view, &camera, &mut self.supplies)?;
        self.supplies.store.rest();
        Ok(())
    }

    /// Forgets a [channel](View::channel), so that its patches can be evicted. Its next frame is all new.
    pub fn close_channel(&mut self, channel: u32) {
        self.channels.remove(&channel);
        self.workers.iter_mut().for_each(|workers| workers.submit(channel, &Jobs::default(), &self.supplies.store));
    }

    /// The cache's counters.
    pub fn cache_stats(&self) -> CacheStats {
        self.supplies.store.stats()
    }

    /// The memory that the channels keep from frame to frame, beside the patches. It follows the pieces that are in or
    /// near a view, or lately were. It is counted anew on each call.
    pub fn cut_bytes(&self) -> usize {
        self.channels.values().map(Channel::bytes).sum()
    }
}
