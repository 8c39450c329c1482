//! The choice of a bake's tolerance: the one given, the default, or the best for a triangle cap.

use rustc_hash::FxHashMap;

use super::baked::Baked;
use super::job::{Job, Planned, Tolerances};
use crate::error::{Error, ErrorKind, Result};
use crate::estimate::Estimate;
use crate::height::{HeightMap, Wrap};
use crate::limits;
use crate::mesher::{Trial, search_tolerance};
use crate::scene::{Facet, Material, MaterialId, Scene};

/// The default tolerance, as a fraction of the shallowest relief.
const DEFAULT_SHARE: f64 = 0.02;
/// A bake is *filled* if it uses at least this fraction of its cap.
const WELL_FILLED: f64 = 0.9;
/// How many finer tolerances to try for a bake that is not filled. Each is `RETRY_STEP` times the previous one.
const RETRIES: i32 = 16;
const RETRY_STEP: f64 = 0.985;
/// Bisection steps on the fraction of facets that get the second tolerance.
const MIXES: usize = 6;
/// The block counts to try along a map's longer side. A *broadened* map keeps only each block's mid-range height.
const BROAD_BLOCKS: [u32; 7] = [4, 6, 8, 12, 16, 24, 32];
/// A trial is skipped if its forecast exceeds 1.5 times the cap by this many triangles. Smaller trials are cheap.
const HOPELESS_EXCESS: usize = 200_000;
/// The search among broadened maps ends after this many block sizes that did not help.
const MOST_MISSES: usize = 3;

pub(super) fn estimate(job: &Job<'_>) -> Result<Estimate> {
    let scenes: Vec<&Scene> = job.scenes();
    let uncapped = || Ok(job.plan(&scenes, wanted_tolerance(job).into())?.forecast.placed);
    Ok(Estimate::of(match job.settings.max_triangles {
        None => uncapped()?,
        // Patches at a tolerance of 0 are slow to sample, and a small cap is a good enough estimate.
        Some(cap) if cap < Estimate::SMALL_JOB && job.settings.tolerance.is_none() => cap,
        Some(cap) => unless_past_limit(uncapped())?.unwrap_or(limits::TRIANGLES).min(cap),
    }))
}

pub(super) fn bake(job: &Job<'_>) -> Result<Baked> {
    let (scenes, tolerance) = (job.scenes(), wanted_tolerance(job));
    let Some(cap) = job.settings.max_triangles else {
        let planned: Planned<'_> = job.plan(&scenes, tolerance.into())?;
        Estimate::of(planned.forecast.placed).check_memory("scene")?;
        return job.finish(planned);
    };
    if cap >= Estimate::SMALL_JOB {
        estimate(job)?.check_memory("scene")?;
    }
    let budget: Budget<'_> = Budget { job, cap, finest: tolerance };
    let best: Baked = budget.search(&scenes)?;
    // The triangle count jumps only where the tolerance is near the depth of the relief.
    let is_coarse: bool = shallowest_of(&scenes).is_some_and(|depth| best.error() >= depth / 8.0);
    if budget.is_filled(&best) || best.tolerance() <= budget.finest || !is_coarse {
        return Ok(best);
    }
    budget.fill(&scenes, best)
}

/// The tolerance that was given, or the default.
fn wanted_tolerance(job: &Job<'_>) -> f64 {
    let default = || shallowest_of(&job.scenes()).unwrap_or(0.0) * DEFAULT_SHARE;
    job.settings.tolerance.or(job.settings.max_triangles.map(|_| 0.0)).unwrap_or_else(default)
}

fn unless_past_limit<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::LimitExceeded => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The outcome of a trial bake.
enum Tried {
    Fits(Baked),
    /// The triangle count, exact or forecast.
    TooMany(usize),
    PastLimit,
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

    fn trial(&self, scenes: &[&Scene], tolerances: Tolerances) -> Result<Tried> {
        let tried = self.job.plan(scenes, tolerances).and_then(|planned| {
            if planned.forecast.placed.saturating_sub(HOPELESS_EXCESS) / 3 * 2 > self.cap {
                return Ok(Tried::TooMany(planned.forecast.placed));
            }
            let baked: Baked = self.job.finish(planned)?;
            let count: usize = baked.triangle_count();
            Ok(if count <= self.cap { Tried::Fits(baked) } else { Tried::TooMany(count) })
        });
        Ok(unless_past_limit(tried)?.unwrap_or(Tried::PastLimit))
    }

    /// The bake at the finest tolerance found to fit.
    fn search(&self, scenes: &[&Scene]) -> Result<Baked> {
        let reach: f64 = scenes.iter().flat_map(|it| it.materials()).map(|(_, it)| it.reach()).fold(0.0, f64::max);
        let reach: f64 = reach + scenes.iter().map(|it| it.deepest_imprint()).fold(0.0, f64::max);
        let plain: f64 = self.finest.max(2.0 * (reach + self.job.rounding()));
        let mut best: Baked = self.job.finish(self.job.plan(scenes, plain.into())?)?;
        let coarsest: Trial = Trial { tolerance: best.tolerance(), triangles: best.triangle_count() };
        if coarsest.triangles > self.cap {
            let wanted: String = format!("at least {}, which the coarse polygons need", coarsest.triangles);
            return Err(Error::setting("max triangles", self.cap, &wanted));
        }
        search_tolerance(self.cap, self.finest, coarsest, reach / 2.0, |tolerance| {
            Ok(match self.trial(scenes, tolerance.into())? {
                Tried::Fits(baked) => {
                    best = baked;
                    best.triangle_count()
                }
                Tried::TooMany(count) => count,
                Tried::PastLimit => usize::MAX,
            })
        })?;
        Ok(best)
    }

    /// Uses more of the cap at about the same error. The count is not monotonic in the tolerance, so this tries several
    /// finer tolerances. It then gives a tolerance that exceeded the cap to only some of the facets.
    fn fill(&self, scenes: &[&Scene], mut best: Baked) -> Result<Baked> {
        let found: f64 = best.tolerance();
        let mut too_many: Option<(f64, usize)> = None;
        for tolerance in (1..=RETRIES).map(|step| found * RETRY_STEP.powi(step)).take_while(|&it| it >= self.finest) {
            match self.trial(scenes, tolerance.into())? {
                // A scene that exceeds the patch limit here would exceed it with broadened maps too.
                Tried::PastLimit => return Ok(best),
                Tried::Fits(baked) if self.is_filled(&baked) => return Ok(baked),
                Tried::Fits(baked) if baked.triangle_count() >= best.triangle_count() => best = baked,
                Tried::Fits(_) => {}
                Tried::TooMany(count) => {
                    too_many = too_many.filter(|&(_, least)| least <= count).or(Some((tolerance, count)));
                    if count / 4 > self.cap {
                        break;
                    }
                }
            }
        }
        // If the two counts differ by more than this, the facets would look inconsistent.
        let Some((other, _)) = too_many.filter(|&(_, count)| count / 4 <= best.triangle_count()) else {
            return self.broaden(scenes, best);
        };
        let (usual, mut shares) = (best.tolerance(), [0.0_f64, 1.0]);
        for _ in 0..MIXES {
            let share: f64 = shares[0].midpoint(shares[1]);
            let mix: Tolerances = Tolerances { usual, other, other_share: share };
            let fitting: Option<Baked> =
                if let Tried::Fits(baked) = self.trial(scenes, mix)? { Some(baked) } else { None };
            shares[usize::from(fitting.is_none())] = share;
            best = fitting.filter(|it| it.triangle_count() > best.triangle_count()).unwrap_or(best);
        }
        self.broaden(scenes, best)
    }

    /// Tries to fill the cap with broadened maps. All the bricks of a wall appear at one tolerance, so no tolerance can
    /// fill a cap that is too low for all of them.
    fn broaden(&self, scenes: &[&Scene], best: Baked) -> Result<Baked> {
        if self.is_filled(&best) {
            return Ok(best);
        }
        // A bake that uses half of its cap already shows the relief, so broadening may add only a little error.
        let near_enough: f64 = 1.2 * best.error();
        let farthest: f64 = if 2 * best.triangle_count() >= self.cap { near_enough } else { 2.0 * best.error() };
        // Smaller blocks show more detail, but deviate more from the samples and need more triangles before any relief
        // appears.
        let (mut nearest, mut misses) = (None::<Baked>, 0);
        for blocks in BROAD_BLOCKS {
            let (broad, distance) = broadened(scenes, blocks)?;
            let scenes: Vec<&Scene> = broad.iter().collect();
            let baked: Baked = Budget { finest: 0.0, ..*self }.search(&scenes)?;
            // Large blocks of a uniform pattern give a flat map. That is not a miss, since smaller blocks may still
            // help.
            let (is_level, baked) = (baked.error() <= distance / 100.0, baked.loosened(distance));
            let allowed: f64 = nearest.as_ref().map_or(farthest, |it| it.error().max(near_enough));
            if self.is_filled(&baked) && baked.error() <= allowed {
                nearest = Some(baked);
            } else {
                misses += usize::from(!is_level);
            }
            if misses == MOST_MISSES {
                break;
            }
        }
        Ok(nearest.unwrap_or(best))
    }
}

fn shallowest_of(scenes: &[&Scene]) -> Option<f64> {
    scenes.iter().filter_map(|scene| shallowest_relief(scene)).reduce(f64::min)
}

/// The smallest depth of any material's relief: from its lowest sample to its highest, or from the polygon if the map
/// is flat. A relative depth uses its mean. Stamps count only if there is no other relief.
fn shallowest_relief(scene: &Scene) -> Option<f64> {
    let mean_share = |id: MaterialId| -> Option<f64> {
        let facets =
            scene.facets().map(|facet| scene.facet(facet)).filter(|it| it.material == id && it.has_own_relief());
        let weigh = |[sum, all]: [f64; 2], it: &Facet| {
            [sum + it.depth_share * it.room.free.powi(2), all + it.room.free.powi(2)]
        };
        let [sum, all] = facets.fold([0.0; 2], weigh);
        (all > 0.0).then(|| sum / all)
    };
    let depths = scene.materials().filter_map(|(id, material)| {
        let [low, high] = material.field()?.extent().range()?.map(|value| material.offset(value));
        let depth: f64 = [(high - low).abs(), high.abs()].into_iter().find(|&depth| depth > 0.0)?;
        Some(depth * material.relative_depth.map_or(Some(1.0), |_| mean_share(id))?)
    });
    depths.reduce(f64::min).or_else(|| Some(scene.deepest_imprint()).filter(|&depth| depth > 0.0))
}

/// Copies of the scenes with every height map broadened, and the largest change to a sample in world units.
fn broadened(scenes: &[&Scene], blocks: u32) -> Result<(Vec<Scene>, f64)> {
    let mut copies: Vec<Scene> = scenes.iter().map(|scene| scene.copy()).collect();
    let (mut made, mut farthest) = (FxHashMap::<(usize, [Wrap; 2]), (HeightMap, f64)>::default(), 0.0_f64);
    for (scene, copy) in scenes.iter().zip(&mut copies) {
        for (id, material) in scene.materials() {
            let (Some(map), wrap) = (material.heights(), material.heights_wrap()) else { continue };
            let (broad, distance) = made.entry((map.address(), wrap)).or_insert_with(|| map.broadened(blocks, wrap));
            farthest = farthest.max(*distance * material.height_scale.abs());
            copy.set_material(id, Material::height_map(material.clone(), broad.clone()))?;
        }
    }
    Ok((copies, farthest))
}
