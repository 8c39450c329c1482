//! One bake: the choice of its tolerance, and what becomes of that.

use glam::{DAffine3, DVec3};

use super::baked::Baked;
use super::baker::Baker;
use super::gather::{Sources, gather};
use super::mend::mend;
use super::solid::Solid;
use super::source::Source;
use super::storage::Storage;
use crate::error::{Error, ErrorKind, Result};
use crate::mesher::{Trial, search_tolerance};
use crate::scene::{Facet, FacetId, Material, MaterialId, Scene};
use crate::tessellator::uniform_parts;

/// The default tolerance, as a share of the shallowest relief.
const DEFAULT_SHARE: f64 = 0.02;
/// The share of the tolerance that welding may use, and that mending may.
const WELD_SHARE: f64 = 1.0 / 1024.0;
/// A bake with less than this share of its cap has left triangles unused.
const WELL_FILLED: f64 = 0.9;
/// Broad shapes are means over blocks, of which a map has this many along its longer side.
const BROAD_BLOCKS: [u32; 9] = [64, 45, 32, 23, 16, 11, 8, 6, 4];

struct Object<'a> {
    scene: &'a Scene,
    sources: Sources,
    storage: Storage,
}

pub(super) struct Job<'a> {
    baker: &'a Baker,
    objects: Vec<Object<'a>>,
    has_nodes: bool,
}

impl<'a> Job<'a> {
    pub fn new(baker: &'a Baker, scenes: impl Iterator<Item = (&'a Scene, DAffine3)>, has_nodes: bool) -> Self {
        let object = |(scene, node): (&'a Scene, DAffine3)| -> Object<'a> {
            let ids: Vec<FacetId> = scene.facets().collect();
            let sources: Sources = Sources { all: ids.iter().map(|&id| Source::new(scene, id)).collect(), ids };
            // A fade can bring relief back to the polygon, and a mitre can slide it out of its shell.
            let margin: f64 = sources.ids.iter().map(|&id| scene.reach(id)).fold(0.0, f64::max);
            let bounds: [DVec3; 2] =
                scene.bounds().map_or([DVec3::ZERO; 2], |[low, high]| [low - margin, high + margin]);
            Object { scene, sources, storage: Storage::new(node, bounds, baker.recenter) }
        };
        Self { baker, objects: scenes.map(object).collect(), has_nodes }
    }

    pub fn run(&self) -> Result<Baked> {
        let scenes: Vec<&Scene> = self.objects.iter().map(|object| object.scene).collect();
        let Some(cap) = self.baker.max_triangles else {
            let shallowest = || scenes.iter().filter_map(|scene| shallowest_relief(scene)).reduce(f64::min);
            return self
                .at(&scenes, self.baker.tolerance.unwrap_or_else(|| shallowest().unwrap_or(0.0) * DEFAULT_SHARE));
        };
        let finest: f64 = self.baker.tolerance.unwrap_or(0.0);
        let best: Baked = self.within(&scenes, cap, finest)?;
        let is_filled = |baked: &Baked| baked.triangle_count() as f64 >= WELL_FILLED * cap as f64;
        let shallowest: Option<f64> = scenes.iter().filter_map(|scene| shallowest_relief(scene)).reduce(f64::min);
        if is_filled(&best) || best.tolerance() <= finest || shallowest.is_none_or(|depth| best.error() < depth / 4.0) {
            return Ok(best);
        }
        // All the bricks of a wall appear at one tolerance, so no tolerance uses a cap that is too low for them all.
        for blocks in BROAD_BLOCKS {
            let broad: Vec<(Scene, f64)> =
                scenes.iter().map(|scene| broadened(scene, blocks)).collect::<Result<_>>()?;
            let distance: f64 = broad.iter().map(|(_, distance)| *distance).fold(0.0, f64::max);
            let baked: Baked = self.within(&broad.iter().map(|(scene, _)| scene).collect::<Vec<&Scene>>(), cap, 0.0)?;
            if is_filled(&baked) && baked.error() + distance <= 2.0 * best.error() {
                return Ok(baked.loosened(distance));
            }
        }
        Ok(best)
    }

    /// The bake at the finest tolerance found to fit the cap.
    fn within(&self, scenes: &[&Scene], cap: usize, finest: f64) -> Result<Baked> {
        let reach: f64 = scenes.iter().flat_map(|it| it.materials()).map(|(_, it)| it.reach()).fold(0.0, f64::max);
        let rounding: f64 = self.objects.iter().map(|object| object.storage.rounding()).fold(0.0, f64::max);
        let mut best: Baked = self.at(scenes, finest.max(2.0 * (reach + rounding)))?;
        let coarsest: Trial = Trial { tolerance: best.tolerance(), triangles: best.triangle_count() };
        if coarsest.triangles > cap {
            let wanted: String = format!("at least {}, which the coarse polygons need", coarsest.triangles);
            return Err(Error::setting("max triangles", cap, &wanted));
        }
        search_tolerance(cap, finest, coarsest, reach / 2.0, |tolerance| match self.at(scenes, tolerance) {
            Ok(baked) => {
                let count: usize = baked.triangle_count();
                if count <= cap {
                    best = baked;
                }
                Ok(count)
            }
            Err(error) if error.kind() == ErrorKind::LimitExceeded => Ok(usize::MAX),
            Err(error) => Err(error),
        })?;
        Ok(best)
    }

    /// `scenes` stand for the objects' own, and have the same facets.
    fn at(&self, scenes: &[&Scene], tolerance: f64) -> Result<Baked> {
        let baked = scenes.iter().zip(&self.objects).map(|(scene, object)| object.bake(scene, self.baker, tolerance));
        let (solids, errors): (Vec<Solid>, Vec<f64>) = baked.collect::<Result<_>>()?;
        Ok(Baked::new(solids, self.has_nodes, errors.into_iter().fold(0.0, f64::max), tolerance))
    }
}

impl Object<'_> {
    /// The solid, and its error.
    fn bake(&self, scene: &Scene, baker: &Baker, tolerance: f64) -> Result<(Solid, f64)> {
        let storage: Storage = if baker.quantize { self.storage.quantized(tolerance) } else { self.storage };
        let (rounding, stretch) = (storage.rounding(), storage.stretch());
        let reach: f64 = (tolerance * WELD_SHARE).max(if storage.step.is_some() { 0.0 } else { rounding });
        // Mending seldom moves a point by more than twice the rounding. If it does, the bake is made again with more room.
        let mut spare: f64 = 2.5 * reach + 3.0 * rounding;
        loop {
            // Far from the origin rounding alone can pass the tolerance, and a finer mesh would not help.
            let (parts, meshed) = uniform_parts(scene, (tolerance - spare).max(tolerance / 2.0), baker.effort)?;
            let (mut solid, welded) = gather(&parts, &self.sources, storage, reach / stretch);
            drop(parts);
            let mended: f64 = mend(&mut solid, reach / stretch / 2.0);
            let error: f64 = meshed + rounding + (welded + mended) * stretch;
            if error <= tolerance || spare >= tolerance / 2.0 {
                return Ok((solid, error));
            }
            spare *= 2.0;
        }
    }
}

/// The least distance from a map's lowest sample to its highest, or from the polygon where the map is level. A relative
/// depth counts by its mean.
fn shallowest_relief(scene: &Scene) -> Option<f64> {
    let mean_share = |id: MaterialId| -> Option<f64> {
        let facets =
            scene.facets().map(|facet| scene.facet(facet)).filter(|it| it.material == id && it.cells.is_some());
        let weigh = |[sum, all]: [f64; 2], it: &Facet| {
            [sum + it.depth_share * it.room.free.powi(2), all + it.room.free.powi(2)]
        };
        let [sum, all] = facets.fold([0.0; 2], weigh);
        (all > 0.0).then(|| sum / all)
    };
    let depths = scene.materials().filter_map(|(id, material)| {
        let [low, high] = material.height_source()?.source.whole().extent.range()?.map(|value| material.offset(value));
        let depth: f64 = [(high - low).abs(), high.abs()].into_iter().find(|&depth| depth > 0.0)?;
        Some(depth * material.relative_depth.map_or(Some(1.0), |_| mean_share(id))?)
    });
    depths.reduce(f64::min)
}

/// A copy with only the broad shapes of each map, and how far those are from its samples in world units.
fn broadened(scene: &Scene, blocks: u32) -> Result<(Scene, f64)> {
    let (mut copy, mut farthest) = (scene.copy(), 0.0_f64);
    for (id, material) in scene.materials() {
        let Some(map) = material.heights() else { continue };
        let (broad, distance) = map.broadened(blocks, material.heights_wrap());
        farthest = farthest.max(distance * material.height_scale.abs());
        copy.set_material(id, Material::height_map(material.clone(), broad))?;
    }
    Ok((copy, farthest))
}
