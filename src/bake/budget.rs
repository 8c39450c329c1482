//! The choice of a bake's tolerance: the one given, the default, or the best for a cap on triangles.

use super::baked::Baked;
use super::job::{Job, Tolerances};
use crate::error::{Error, ErrorKind, Result};
use crate::mesher::{Trial, search_tolerance};
use crate::scene::{Facet, Material, MaterialId, Scene};

/// The default tolerance, as a share of the shallowest relief.
const DEFAULT_SHARE: f64 = 0.02;
/// A bake with less than this share of its cap has left triangles unused.
const WELL_FILLED: f64 = 0.9;
/// Tolerances to try, each this much finer than the last, for a bake that is not well filled.
const RETRIES: i32 = 16;
const RETRY_STEP: f64 = 0.985;
/// Halvings of the share of facets that get the other tolerance.
const MIXES: usize = 6;
/// Broad shapes are the middle heights of blocks, of which a map has this many along its longer side.
const BROAD_BLOCKS: [u32; 9] = [64, 45, 32, 23, 16, 11, 8, 6, 4];

pub(super) fn bake(job: &Job<'_>, tolerance: Option<f64>, cap: Option<usize>) -> Result<Baked> {
    let scenes: Vec<&Scene> = job.scenes();
    let shallowest: Option<f64> = scenes.iter().filter_map(|scene| shallowest_relief(scene)).reduce(f64::min);
    let Some(cap) = cap else {
        return job.at(&scenes, tolerance.unwrap_or(shallowest.unwrap_or(0.0) * DEFAULT_SHARE).into());
    };
    let budget: Budget<'_> = Budget { job, cap, finest: tolerance.unwrap_or(0.0) };
    let best: Baked = budget.search(&scenes)?;
    // Counts jump only where the tolerance is near the depth of the relief.
    let is_coarse: bool = shallowest.is_some_and(|depth| best.error() >= depth / 8.0);
    if budget.is_filled(&best) || best.tolerance() <= budget.finest || !is_coarse {
        return Ok(best);
    }
    let best: Baked = budget.fill(&scenes, best)?;
    if budget.is_filled(&best) { Ok(best) } else { budget.broaden(&scenes, best) }
}

struct Budget<'a> {
    job: &'a Job<'a>,
    cap: usize,
    finest: f64,
}

impl Budget<'_> {
    fn is_filled(&self, baked: &Baked) -> bool {
        baked.triangle_count() as f64 >= WELL_FILLED * self.cap as f64
    }

    /// None if the bake would pass a limit, and so any cap.
    fn trial(&self, scenes: &[&Scene], tolerances: Tolerances) -> Result<Option<Baked>> {
        match self.job.at(scenes, tolerances) {
            Err(error) if error.kind() == ErrorKind::LimitExceeded => Ok(None),
            baked => baked.map(Some),
        }
    }

    /// The bake at the finest tolerance found to fit.
    fn search(&self, scenes: &[&Scene]) -> Result<Baked> {
        let reach: f64 = scenes.iter().flat_map(|it| it.materials()).map(|(_, it)| it.reach()).fold(0.0, f64::max);
        let mut best: Baked = self.job.at(scenes, self.finest.max(2.0 * (reach + self.job.rounding())).into())?;
        let coarsest: Trial = Trial { tolerance: best.tolerance(), triangles: best.triangle_count() };
        if coarsest.triangles > self.cap {
            let wanted: String = format!("at least {}, which the coarse polygons need", coarsest.triangles);
            return Err(Error::setting("max triangles", self.cap, &wanted));
        }
        search_tolerance(self.cap, self.finest, coarsest, reach / 2.0, |tolerance| {
            let Some(baked) = self.trial(scenes, tolerance.into())? else { return Ok(usize::MAX) };
            let count: usize = baked.triangle_count();
            if count <= self.cap {
                best = baked;
            }
            Ok(count)
        })?;
        Ok(best)
    }

    /// Uses more of the cap at about the same error. A finer tolerance can give fewer triangles as well as more, so it tries
    /// several, and then gives one with too many to only some of the facets.
    fn fill(&self, scenes: &[&Scene], mut best: Baked) -> Result<Baked> {
        let found: f64 = best.tolerance();
        let mut too_many: Option<(f64, usize)> = None;
        for tolerance in (1..=RETRIES).map(|step| found * RETRY_STEP.powi(step)).take_while(|&it| it >= self.finest) {
            let Some(baked) = self.trial(scenes, tolerance.into())? else { break };
            let count: usize = baked.triangle_count();
            if count > self.cap {
                too_many = too_many.filter(|&(_, least)| least <= count).or(Some((tolerance, count)));
            } else if count >= best.triangle_count() {
                best = baked;
            }
            if self.is_filled(&best) {
                return Ok(best);
            }
            if count / 4 > self.cap {
                break;
            }
        }
        // Facets that differ more than this would not look alike.
        let Some((other, _)) = too_many.filter(|&(_, count)| count / 4 <= best.triangle_count()) else {
            return Ok(best);
        };
        let (usual, mut shares) = (best.tolerance(), [0.0_f64, 1.0]);
        for _ in 0..MIXES {
            let share: f64 = shares[0].midpoint(shares[1]);
            let mix: Tolerances = Tolerances { usual, other, other_share: share };
            let fitting: Option<Baked> = self.trial(scenes, mix)?.filter(|it| it.triangle_count() <= self.cap);
            shares[usize::from(fitting.is_none())] = share;
            best = fitting.filter(|it| it.triangle_count() > best.triangle_count()).unwrap_or(best);
        }
        Ok(best)
    }

    /// All the bricks of a wall appear at one tolerance, so no tolerance uses a cap that is too low for them all. The
    /// maps' broad shapes do.
    fn broaden(&self, scenes: &[&Scene], best: Baked) -> Result<Baked> {
        if 2 * best.triangle_count() >= self.cap {
            return Ok(best);
        }
        let mut nearest: Option<Baked> = None;
        for blocks in BROAD_BLOCKS {
            let (broad, distances): (Vec<Scene>, Vec<f64>) =
                scenes.iter().map(|scene| broadened(scene, blocks)).collect::<Result<_>>()?;
            let distance: f64 = distances.into_iter().fold(0.0, f64::max);
            let scenes: Vec<&Scene> = broad.iter().collect();
            let baked: Baked = Budget { finest: 0.0, ..*self }.search(&scenes)?.loosened(distance);
            if self.is_filled(&baked) && baked.error() <= nearest.as_ref().map_or(2.0 * best.error(), Baked::error) {
                nearest = Some(baked);
            }
            if nearest.as_ref().is_some_and(|baked| baked.error() <= 1.2 * best.error()) {
                break;
            }
        }
        Ok(nearest.unwrap_or(best))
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
