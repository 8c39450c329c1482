//! Meshes materials ahead of time, into a pack. It has no scene, no view and no cache.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use glam::I64Vec2;
use rayon::prelude::*;

use super::pack::{MeshKey, Pack, Record, arrange};
use super::patch::{Blank, mesh, packed_tolerance, read, tiles_under};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::height::{CellRect, Extent, Heights, Mip};
use crate::mesher::{Effort, Window, WindowMesh};
use crate::progress::{Progress, reporting};
use crate::scene::{Material, Scene};

/// The default finest tolerance, as a share of the relief. Terrain gets a finer one, since its relief is deep relative
/// to the viewing distance.
const FINEST: f64 = 0.01;
const FINEST_TERRAIN: f64 = 0.001;

/// Builds a [`Pack`]: the meshes that a material's patches are cut from, at every tolerance and mip level.
///
/// A pack depends only on the heights and their wrap modes. It serves any polygon, camera, height scale and midlevel.
///
/// ```
/// use basrelief::{HeightMap, Material, Pack, Packer, Tessellator};
///
/// let bricks = Material::new(HeightMap::from_fn(64, 32, |x, y| f32::from(x > 3 && y > 3))?);
/// let shipped: Vec<u8> = Packer::new().pack([&bricks])?.as_bytes().to_vec();
///
/// let mut tessellator = Tessellator::new();
/// tessellator.add_pack(&Pack::from_bytes(shipped)?);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Packer {
    effort: Effort,
    finest: Option<f64>,
}

impl Default for Packer {
    fn default() -> Self {
        Self::new()
    }
}

/// One tile of a material at one mip level.
struct Task<'a> {
    heights: Heights<'a>,
    tile: CellRect,
    mip: Mip,
    /// The finest [step](Blank::step) to mesh it for.
    finest: i32,
}

impl Packer {
    /// A packer at [`Effort::Best`], down to a hundredth of the relief, or a thousandth for terrain.
    pub fn new() -> Self {
        Self { effort: Effort::Best, finest: None }
    }

    /// How long the mesher spends on each tile. A tessellator uses a pack regardless of its own effort setting.
    #[must_use]
    pub fn effort(mut self, effort: Effort) -> Self {
        self.effort = effort;
        self
    }

    /// The finest tolerance that the pack serves, as a `share` of the range of each map's values. Patches that need a
    /// finer tolerance are meshed as if there were no pack.
    #[must_use]
    pub fn finest(mut self, share: f64) -> Self {
        self.finest = Some(share);
        self
    }

    /// Builds a pack for the materials. Plain materials and tiles with holes are skipped.
    ///
    /// # Errors
    /// A setting is invalid, a scene would reject a material, or the pack would exceed its [limit](crate::limits).
    pub fn pack<'a>(&self, materials: impl IntoIterator<Item = &'a Material>) -> Result<Pack> {
        self.pack_with_progress(materials, |_| {})
    }

    /// As [`pack`](Self::pack), telling `progress` the share of the work done, as
    /// [`Mesher::mesh_with_progress`](crate::Mesher::mesh_with_progress) does.
    ///
    /// # Errors
    /// As for [`pack`](Self::pack).
    pub fn pack_with_progress<'a>(
        &self,
        materials: impl IntoIterator<Item = &'a Material>,
        progress: impl FnMut(f32) + Send,
    ) -> Result<Pack> {
        reporting(progress, |progress| self.run(materials, progress))
    }

    fn run<'a>(&self, materials: impl IntoIterator<Item = &'a Material>, progress: Progress<'_>) -> Result<Pack> {
        if let Some(share) = self.finest.filter(|share| !(*share > 0.0 && *share <= 1.0)) {
            return Err(Error::setting("finest", share, "a share above 0 and up to 1"));
        }
        // A scene checks the materials, and cuts their alpha holes.
        let mut scene: Scene = Scene::new();
        materials.into_iter().try_for_each(|material| scene.add_material(material.clone()).map(drop))?;
        let tasks: Vec<Task<'_>> = self.tasks(&scene);
        let (done, bytes) = (AtomicUsize::new(0), AtomicU64::new(0));
        let all: usize = tasks.iter().map(Task::weight).sum();
        let run = |task: &Task<'_>| -> Result<Vec<Record>> {
            let records: Vec<Record> = task.run(self.effort);
            let added: u64 = records.iter().map(|record| record.bytes() as u64).sum();
            Pack::check_size(bytes.fetch_add(added, Ordering::Relaxed) + added)?;
            progress((done.fetch_add(task.weight(), Ordering::Relaxed) + task.weight()) as f32 / all as f32);
            Ok(records)
        };
        let records: Vec<Vec<Record>> = tasks.par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
        Pack::from_records(records.into_iter().flatten().collect())
    }

    /// Materials that share their heights are meshed once.
    fn tasks<'a>(&self, scene: &'a Scene) -> Vec<Task<'a>> {
        let (mut tasks, mut seen) = (Vec::<Task<'a>>::new(), Vec::<(CellRect, u64)>::new());
        for (_, material) in scene.materials() {
            let Some(heights) = material.field().and_then(Field::map) else { continue };
            let (cells, span) = (cells_to_pack(material, heights), heights.source.whole().extent.span());
            let identity: (CellRect, u64) = (cells, heights.summary(cells).key);
            if span == 0.0 || seen.contains(&identity) {
                continue;
            }
            seen.push(identity);
            let share: f64 = self.finest.unwrap_or(if material.terrain { FINEST_TERRAIN } else { FINEST });
            let finest: i32 = Blank::step_within((span * share).max(1e-30) as f32);
            for mip in (0..=Mip::COARSEST.0).map(Mip) {
                tasks.extend(tiles_under(cells, mip, heights).map(|tile| Task { heights, tile, mip, finest }));
            }
        }
        tasks
    }
}

/// The cells of one repeat. Along an axis that does not repeat, the cells that texture coordinates 0 to 1 touch.
fn cells_to_pack(material: &Material, heights: Heights<'_>) -> CellRect {
    let rim: i64 = i64::from(!material.terrain);
    let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
        heights.periods()[axis].map_or([-rim, i64::from(heights.size[axis]) - 1 + rim], |period| [0, period])
    });
    CellRect { first: I64Vec2::new(left, top), last: I64Vec2::new(right, bottom) }
}

impl Task<'_> {
    /// The relative cost of the task, for progress reports.
    fn weight(&self) -> usize {
        self.mip.size(self.tile).into_iter().product::<u32>() as usize
    }

    fn run(&self, effort: Effort) -> Vec<Record> {
        let mut samples: Vec<f32> = Vec::new();
        let window: Window<'_> = read(self.tile, self.mip, self.heights, &mut samples);
        let extent: Extent = Extent::of(window.samples);
        if extent.holes {
            return Vec::new();
        }
        let smallest: CellRect = CellRect { first: I64Vec2::ZERO, last: I64Vec2::ONE };
        // No patch has enough levels to be cut from a finer mesh, even if fading and bending take two steps of its
        // tolerance. Tolerances above the tile's whole range all give the same mesh.
        let finest: i32 = (Blank::step_within(Blank::finest_derived(smallest, extent.span())) - 2).max(self.finest);
        let coarsest: i32 = (Blank::step_within(extent.span() as f32) + 2).max(finest);
        let mesh_at = |step: i32| -> (f32, WindowMesh) {
            let mut mesh: WindowMesh = mesh(window, packed_tolerance(step), effort, true);
            arrange(&mut mesh);
            (packed_tolerance(step), mesh)
        };
        let steps = (finest..coarsest + 1).into_par_iter().with_max_len(1);
        let mut meshes: Vec<(f32, WindowMesh)> = steps.map(mesh_at).collect();
        meshes.dedup_by(|coarser, finer| coarser.1 == finer.1);
        let key: MeshKey = MeshKey::of(window);
        meshes.iter().map(|(tolerance, mesh)| Record::new(key, *tolerance, mesh)).collect()
    }
}
