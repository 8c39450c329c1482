//! The tessellator: its settings and its channels.

use std::borrow::Cow;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::frame::{Channel, Frame, Supplies};
use super::pack::Pack;
use super::patch::Library;
use super::supply::{CacheStats, Jobs, Store, Workers};
use super::view::{Camera, View};
use crate::error::Result;
use crate::mesher::Effort;
use crate::scene::Scene;

/// Turns a [`Scene`] and a [`View`] into a [`Frame`]. Each frame is an update of the previous one, so its cost depends
/// on what has changed.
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

    /// Sets the cache's budget in bytes, and empties the cache.
    ///
    /// A waiting frame that needs more exceeds the budget for as long as it shows those patches. A streamed frame gets
    /// coarser instead.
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

    /// Makes frames return without waiting. Each shows the best patches available, still without cracks, while
    /// background threads build the missing ones. [`Frame::error`] reports the error reached.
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

    /// [`streaming`](Self::streaming) with no threads: each frame builds patches on the calling thread for about
    /// `time`.
    ///
    /// Meshing a window cannot be interrupted, and can overrun by some milliseconds. The overrun is subtracted from the
    /// time of the following frames.
    #[must_use]
    pub fn streaming_within(mut self, time: Duration) -> Self {
        self.workers = Some(Workers::within(time));
        self
    }

    /// Adds a pack. Patches over heights that the pack covers are then cut from its meshes.
    ///
    /// Each channel's next frame is rebuilt from scratch, so do this on a loading screen. Adding a pack twice has no
    /// effect, and the order of packs does not matter.
    pub fn add_pack(&mut self, pack: &Pack) {
        let library: &Library = &self.supplies.store.library;
        if library.pack(pack.id()).is_none() {
            self.set_packs(library.packs().iter().chain([pack]).cloned().collect());
        }
    }

    /// Undoes [`add_pack`](Self::add_pack), at the same cost.
    pub fn remove_pack(&mut self, pack: &Pack) {
        let library: &Library = &self.supplies.store.library;
        if library.pack(pack.id()).is_some() {
            self.set_packs(library.packs().iter().filter(|other| other.id() != pack.id()).cloned().collect());
        }
    }

    /// The cache remains valid, since a patch's digest includes its pack's id.
    fn set_packs(&mut self, packs: Vec<Pack>) {
        self.channels.values_mut().for_each(Channel::clear);
        self.supplies.store.library = Library::new(packs);
    }

    /// Culls the scene, chooses its patches and closes its seams.
    ///
    /// # Errors
    /// The view is invalid, or the frame would exceed a [limit](crate::limits). Or building a patch
    /// [panicked](crate::ErrorKind::Panicked), in this frame or in the background since the previous one; a later frame
    /// that needs the patch retries it.
    pub fn frame<'a>(&'a mut self, scene: &'a Scene, view: &View) -> Result<Frame<'a>> {
        let (camera, supplies) = (Camera::new(view)?, &mut self.supplies);
        let channel: &mut Channel = self.channels.entry(view.channel).or_default();
        let view: Cow<'_, View> = channel.steadied(view);
        let own: Option<Camera> = matches!(view, Cow::Owned(_)).then(|| Camera::new(&view)).transpose()?;
        let (view, steady): (&View, &Camera) = (&view, own.as_ref().unwrap_or(&camera));
        match &mut self.workers {
            Some(workers) => {
                workers.collect(&mut supplies.store)?;
                if channel.stream(scene, view, steady, supplies)? {
                    workers.submit(view.channel, &supplies.jobs, &supplies.store);
                    supplies.jobs.clear();
                }
            }
            None if channel.is_up_to_date(scene, view) => {}
            None => channel.wait(scene, view, steady, supplies)?,
        }
        if channel.outcome.pending == 0 {
            supplies.store.rest();
        }
        channel.publish();
        Ok(Frame::new(scene, camera, channel))
    }

    /// Builds the patches of a view now, so that its first streamed frame is complete. For loading screens.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn warm(&mut self, scene: &Scene, view: &View) -> Result<()> {
        // Validate the original view, since steadying it can hide an invalid setting.
        Camera::new(view)?;
        let channel: &mut Channel = self.channels.entry(view.channel).or_default();
        let view: &View = &channel.steadied(view);
        channel.wait(scene, view, &Camera::new(view)?, &mut self.supplies)?;
        self.supplies.store.rest();
        Ok(())
    }

    /// Drops a [channel](View::channel), so that its patches can be evicted. All pieces of its next frame are new.
    pub fn close_channel(&mut self, channel: u32) {
        self.channels.remove(&channel);
        self.workers.iter_mut().for_each(|workers| workers.submit(channel, &Jobs::default(), &self.supplies.store));
    }

    /// The cache's counters.
    pub fn cache_stats(&self) -> CacheStats {
        self.supplies.store.stats()
    }

    /// The memory that the channels retain between frames, excluding patches. It grows with the number of pieces that
    /// are, or recently were, in or near a view. It is recounted on each call.
    pub fn cut_bytes(&self) -> usize {
        self.channels.values().map(Channel::bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use glam::I64Vec2;

    use super::*;
    use crate::error::ErrorKind;
    use crate::field::Field;
    use crate::height::{CellRect, HeightMap, Heights, Mip, SampleGrid, Summary, Tile, Wrap};
    use crate::scene::{Material, Polygon};
    use crate::tessellator::patch::{Blank, Content, Fit, Recipe};
    use crate::tessellator::supply::{Order, Urgency};

    /// A grid that panics when its samples are read while `is_broken` is set.
    #[derive(Clone)]
    struct Faulty {
        map: HeightMap,
        is_broken: Arc<AtomicBool>,
    }

    impl SampleGrid for Faulty {
        fn size(&self) -> [u32; 2] {
            self.map.size()
        }

        fn summary(&self, first: [u32; 2], last: [u32; 2]) -> Summary {
            self.map.summary(first, last)
        }

        fn rough_range(&self, first: [u32; 2], last: [u32; 2]) -> [f32; 2] {
            self.map.rough_range(first, last)
        }

        fn whole(&self) -> Summary {
            self.map.whole()
        }

        fn tile(&self, place: [u32; 2]) -> Cow<'_, Tile> {
            assert!(!self.is_broken.load(Ordering::Relaxed), "no samples today");
            self.map.tile(place)
        }

        fn snapshot(&self) -> Arc<dyn SampleGrid> {
            Arc::new(self.clone())
        }

        fn lineage(&self) -> u64 {
            self.map.lineage()
        }
    }

    impl Faulty {
        fn new() -> Self {
            let map = HeightMap::from_fn(32, 32, |x, y| f32::from(x > 4 && y > 4)).unwrap();
            Self { map, is_broken: Arc::new(AtomicBool::new(true)) }
        }

        fn order(&self, store: &mut Store) -> (Order, Jobs) {
            let content = Content::Derived { key: 1, effort: Effort::Fast, range: [0.0, 1.0], pack: None };
            let window = CellRect { first: I64Vec2::ZERO, last: I64Vec2::splat(20) };
            let (blank, mut jobs) = (Blank::new(window, content, 0.1, Mip(0)), Jobs::default());
            let recipe = || Recipe { blank, fit: Fit::default(), press: None };
            let order = store.order(blank.digest(0), Field::Map(Heights::new(self, [Wrap::Repeat; 2])), recipe);
            order.press(&mut jobs, Urgency::default(), true);
            (order, jobs)
        }
    }

    /// Polls `is_done`, and panics after about a minute.
    fn repeat_until(mut is_done: impl FnMut() -> bool) {
        let mut tries = (0..60_000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
        assert!(tries.any(|_| is_done()));
    }

    #[test]
    fn a_panic_in_a_stream_is_the_next_frames_error() {
        // The second tessellator runs its tasks inside `spawn`, so a task that unwound would fail the test.
        let streams = [
            Tessellator::new().streaming(),
            Tessellator::new().streaming_on(2, |task| task()),
            Tessellator::new().streaming_within(Duration::from_secs(1)),
        ];
        for mut tessellator in streams {
            let (source, mut scene) = (Faulty::new(), Scene::new());
            let material = scene.add_material(Material::new(source.map.clone())).unwrap();
            scene.add_polygon(Polygon::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0; 2]), material).unwrap();
            let view = View::look_at([0.0, 0.0, 1.0], [0.5, 0.5, 0.0], [320, 200]);
            let (mut order, jobs) = source.order(&mut tessellator.supplies.store);
            let submit = |it: &mut Tessellator| it.workers.as_mut().unwrap().submit(1, &jobs, &it.supplies.store);

            submit(&mut tessellator);
            let mut failure = None;
            repeat_until(|| tessellator.frame(&scene, &view).map_err(|error| failure = Some(error)).is_err());
            let failure = failure.unwrap();
            assert!(failure.kind() == ErrorKind::Panicked && failure.cause().contains("no samples today"), "{failure}");

            source.is_broken.store(false, Ordering::Relaxed);
            repeat_until(|| {
                submit(&mut tessellator);
                let frame = tessellator.frame(&scene, &view).unwrap();
                frame.pending_patches() == 0 && frame.error() <= 1.0 && order.patch().is_some()
            });
        }
    }

    #[test]
    fn a_panic_in_a_job_that_is_waited_for_is_an_error() {
        let source = Faulty::new();
        let (mut order, jobs) = source.order(&mut Store::new(1 << 20));
        assert_eq!(jobs.run().unwrap_err().kind(), ErrorKind::Panicked);
        source.is_broken.store(false, Ordering::Relaxed);
        assert!(jobs.run().is_ok() && order.patch().is_some());
    }
}
