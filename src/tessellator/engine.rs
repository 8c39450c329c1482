//! The tessellator: its settings, and how a frame keeps to its budgets.

use rustc_hash::FxHashMap;

use super::cut::Goal;
use super::frame::{Assembler, Channel, Frame, Outcome};
use super::part::Parts;
use super::supply::{Cache, CacheStats, Job, Pressure, Supply, Workers};
use super::view::{Camera, View};
use crate::error::Result;
use crate::mesher::Effort;
use crate::scene::Scene;

/// Steps of bias that double the tolerance.
const STEPS_TO_DOUBLE: f64 = 4.0;
/// At this bias any relief is below the tolerance.
const MOST_BIAS: u32 = 120;
/// A streamed camera's patches are asked for this many frames ahead, on one frame in `PREFETCH_EVERY`.
const PREFETCH_FRAMES: f64 = 12.0;
const PREFETCH_EVERY: u64 = 4;

/// Turns a [`Scene`] and a [`View`] into a [`Frame`], and caches the patches between frames.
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
    cache: Cache,
    effort: Effort,
    workers: Option<Workers>,
    assembler: Assembler,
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
            .field("effort", &self.effort)
            .field("cache", &self.cache.stats)
            .finish_non_exhaustive()
    }
}

fn tolerance(view: &View, bias: u32) -> f64 {
    if bias == 0 {
        view.pixel_error
    } else {
        view.pixel_error.max(1.0 / 64.0) * (f64::from(bias) / STEPS_TO_DOUBLE).exp2()
    }
}

/// Calls `run` with the goal of a view.
fn with_goal<T>(
    view: &View,
    camera: &Camera,
    effort: Effort,
    bias: u32,
    run: impl FnOnce(&Goal<'_>) -> Result<T>,
) -> Result<T> {
    let tolerance: f64 = tolerance(view, bias);
    // The strip beside a culled patch goes with it, and lies within the tolerance of it.
    let volumes = camera.volumes(view, tolerance.min(1024.0) + 1.0)?;
    run(&Goal {
        camera,
        volumes: &volumes,
        tolerance,
        detail: view.detail && bias < MOST_BIAS,
        culling: view.culling,
        effort,
    })
}

impl Tessellator {
    /// A tessellator with a cache of 256 MiB, whose frames wait for their patches.
    pub fn new() -> Self {
        Self {
            cache: Cache::new(256 << 20),
            effort: Effort::default(),
            workers: None,
            assembler: Assembler::default(),
            channels: FxHashMap::default(),
        }
    }

    /// The cache's budget. Setting it empties the cache.
    ///
    /// A waiting frame that needs more builds the excess anew each time. A streamed one gets coarser instead.
    #[must_use]
    pub fn cache_bytes(mut self, budget: usize) -> Self {
        self.cache = Cache::new(budget);
        self
    }

    /// How long the mesher spends on each patch.
    #[must_use]
    pub fn effort(mut self, effort: Effort) -> Self {
        self.effort = effort;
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

    /// Culls the scene, chooses its patches and closes its seams.
    ///
    /// # Errors
    /// The view is unusable, or the frame would pass a [limit](crate::limits).
    pub fn frame<'a>(&'a mut self, scene: &'a Scene, view: &View) -> Result<Frame<'a>> {
        let camera: Camera = Camera::new(view)?;
        let mut channel: Channel = self.channels.remove(&view.channel).unwrap_or_default();
        let done: Result<()> = match self.workers {
            Some(_) => self.stream(scene, view, &camera, &mut channel),
            None => self
                .wait(scene, view, &camera, &mut channel.bias, &mut channel.parts)
                .map(|outcome| channel.outcome = outcome),
        };
        self.assembler.selection.leaves.clear();
        if done.is_ok() {
            channel.note_changes();
            channel.frames += 1;
            channel.last_camera = Some(camera.clone());
        }
        let channel: &Channel = self.channels.entry(view.channel).or_insert(channel);
        done.map(|()| Frame::new(scene, camera, channel))
    }

    /// Builds the patches of a view now, so that its first streamed frame is complete. For loading screens.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn warm(&mut self, scene: &Scene, view: &View) -> Result<()> {
        let mut bias: u32 = 0;
        let done: Result<Outcome> = self.wait(scene, view, &Camera::new(view)?, &mut bias, &mut Parts::default());
        self.assembler.selection.leaves.clear();
        self.cache.released();
        self.channels.entry(view.channel).or_default().bias = bias;
        done.map(drop)
    }

    /// Forgets a [channel](View::channel), so that its patches can be evicted. Its next frame is all new.
    pub fn close_channel(&mut self, channel: u32) {
        self.channels.remove(&channel);
        self.cache.released();
        self.workers.iter().for_each(|workers| workers.submit(channel, Vec::new(), self.cache.budget / 4));
    }

    /// The cache's counters.
    pub fn cache_stats(&self) -> CacheStats {
        self.cache.stats
    }

    /// Finds the least bias that meets the triangle budget, starting from the last frame's.
    fn wait(
        &mut self,
        scene: &Scene,
        view: &View,
        camera: &Camera,
        bias: &mut u32,
        parts: &mut Parts,
    ) -> Result<Outcome> {
        let budget: usize = view.max_triangles.unwrap_or(usize::MAX);
        *bias = if view.max_triangles.is_some() { bias.saturating_sub(1) } else { 0 };
        // The least bias that is not known to fail, and the least that is known to fit.
        let (mut least, mut fitting): (u32, u32) = (0, MOST_BIAS);
        loop {
            let outcome: Outcome = with_goal(view, camera, self.effort, *bias, |goal| {
                self.assembler.run(scene, goal, &mut self.cache, None, parts)
            })?;
            if outcome.triangles > budget && outcome.has_relief && *bias < fitting {
                least = *bias + 1;
            } else if *bias == least {
                return Ok(outcome);
            } else {
                fitting = *bias;
            }
            // Triangles fall roughly with the tolerance squared.
            let guess: f64 =
                f64::from(*bias) + (outcome.triangles as f64 / budget.max(1) as f64).log2() * STEPS_TO_DOUBLE / 2.0;
            *bias = (guess as u32).clamp(least, fitting.saturating_sub(1).max(least));
        }
    }

    fn stream(&mut self, scene: &Scene, view: &View, camera: &Camera, channel: &mut Channel) -> Result<()> {
        self.cache.released();
        let built = self.workers.iter().flat_map(Workers::collect);
        let refused: usize = built.filter(|(digest, patch)| !self.cache.insert(*digest, patch)).count();
        let budget: f64 = view.max_triangles.map_or(f64::INFINITY, |count| count as f64);
        let others: usize = self.channels.values().map(|other| other.bytes_in_use).sum();
        loop {
            let streamed = Some((&channel.history, channel.governor.pressure));
            let (assembler, cache) = (&mut self.assembler, &mut self.cache);
            channel.outcome = with_goal(view, camera, self.effort, channel.bias, |goal| {
                assembler.run(scene, goal, cache, streamed, &mut channel.parts)
            })?;
            channel.pending = self.assembler.jobs.list.len();
            channel.remember(&self.assembler.selection);

            let triangles: f64 =
                if channel.outcome.has_relief { channel.outcome.triangles as f64 / budget.max(1.0) } else { 0.0 };
            let memory: f64 = (channel.bytes_in_use + others) as f64 / self.cache.budget.max(1) as f64;
            let load: f64 = triangles.max(memory).max(if refused > 0 { 1.01 } else { 0.0 });
            // Plain polygons take no room, so that load says nothing about whether patches would fit.
            let stuck: bool = !channel.outcome.has_relief && self.cache.budget < 4096;
            let change: i32 = if stuck { 0 } else { channel.governor.steer(load, channel.pending == 0) };
            channel.bias = channel.bias.saturating_add_signed(change).min(MOST_BIAS);
            if triangles <= 1.0 {
                break;
            }
        }
        let wanted: usize = self.assembler.jobs.list.len();
        if channel.bias == 0
            && channel.governor.pressure == Pressure::None
            && channel.frames.is_multiple_of(PREFETCH_EVERY)
        {
            self.prefetch(scene, view, camera, channel);
        }
        let mut jobs: Vec<Job> = std::mem::take(&mut self.assembler.jobs.list);
        jobs[..wanted].iter_mut().for_each(|job| job.urgency += f64::MIN_POSITIVE);
        self.workers
            .iter()
            .zip([jobs])
            .for_each(|(workers, jobs)| workers.submit(view.channel, jobs, self.cache.budget / 4));
        Ok(())
    }

    /// Adds the jobs of the view that the camera is heading for, with no urgency.
    fn prefetch(&mut self, scene: &Scene, view: &View, camera: &Camera, channel: &Channel) {
        let Some(last) = channel.last_camera.as_ref().filter(|last| (last.eye, last.axes) != (camera.eye, camera.axes))
        else {
            return;
        };
        let mut ahead: View = view.clone();
        ahead.eye += (camera.eye - last.eye) * PREFETCH_FRAMES;
        ahead.forward = (last.axes.z_axis - camera.axes.z_axis) * PREFETCH_FRAMES - camera.axes.z_axis;
        let Assembler { selection, jobs, .. } = &mut self.assembler;
        let mut supply: Supply<'_> =
            Supply { cache: &mut self.cache, jobs, history: None, pressure: Pressure::None, hits: 0 };
        // A guess that leads nowhere usable costs only the guess.
        let _ = Camera::new(&ahead).and_then(|camera| {
            with_goal(&ahead, &camera, self.effort, 0, |goal| selection.select(scene, goal, &mut supply))
        });
    }
}
