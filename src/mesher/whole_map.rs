//! The steps of a [`Mesher`]: scale the map, mesh it, and convert the result to world positions.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::budget::{self, Trial};
use super::finish::{Layout, quantize};
use super::flats::{Flats, SHORE};
use super::grid::{Bound, Grid};
use super::ground::Ground;
use super::job::{EdgeLimit, Job};
use super::sampling::sampled_triangles;
use super::surface::Surface;
use super::tiling::mesh_grid;
use super::walls::{Walls, with_pinches_opened};
use super::{Effort, MeshedMap, Mesher};
use crate::error::{Error, ErrorKind, Result};
use crate::estimate::Estimate;
use crate::height::{HeightMap, TopView};
use crate::limits;
use crate::mesh::Mesh;
use crate::progress::{Progress, reporting};

/// As a fraction of the distance from the lowest sample to the highest.
const DEFAULT_TOLERANCE: f64 = 0.005;
/// Quantisation uses the first fraction of the tolerance, or up to the second if the heights need that to fit in 16
/// bits.
const ROUNDING_SHARES: [f64; 2] = [1.0 / 32.0, 1.0 / 8.0];
/// The mesh of a smaller map takes under 2 GiB at any tolerance, so its memory is not checked beforehand.
const UNCHECKED_SAMPLES: u64 = 6_000_000;

impl Mesher {
    /// Meshes a map.
    ///
    /// # Errors
    /// A setting is out of range; the map has no cell with four valid corners; the mesh would exceed
    /// [`limits::TRIANGLES`]; or its holes, borders and longest edge alone need more triangles than the cap.
    pub fn mesh(&self, map: &HeightMap) -> Result<MeshedMap> {
        self.mesh_with_progress(map, |_| {})
    }

    /// As [`mesh`](Self::mesh), and calls `progress` with the fraction of the work that is done. The calls come from
    /// worker threads, one at a time. The fraction only rises, and ends at 1.
    ///
    /// # Errors
    /// As for [`mesh`](Self::mesh).
    pub fn mesh_with_progress(&self, map: &HeightMap, progress: impl FnMut(f32) + Send) -> Result<MeshedMap> {
        reporting(progress, |progress| self.run(map, progress))
    }

    /// How large [`mesh`](Self::mesh)'s result would be. It meshes only a few small squares of the map.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn estimate(&self, map: &HeightMap) -> Result<Estimate> {
        let ((_, longest_edge), grid) = (self.check(map)?, self.grid(map)?);
        let job: Job = self.job(grid, longest_edge).with_tolerance(self.wanted_tolerance(&grid));
        let triangles: usize = sampled_triangles(Ground { map, scale: self.height_scale }, &job);
        Ok(Estimate::of(triangles.min(self.max_triangles.unwrap_or(usize::MAX))))
    }

    fn grid(&self, map: &HeightMap) -> Result<Grid<'static>> {
        let grid: Grid = Ground { map, scale: self.height_scale }.grid();
        if grid.extent.low == f32::NEG_INFINITY || grid.extent.high == f32::INFINITY {
            let wanted: &str = "a scale that keeps every height below 3e38";
            return Err(Error::setting("height scale", self.height_scale, wanted));
        }
        Ok(grid)
    }

    fn job(&self, grid: Grid<'static>, longest_edge: Option<EdgeLimit>) -> Job<'static> {
        let (bound, locked_border) = (Bound::new(0.0, grid.extent), self.locked_borders);
        Job { grid, bound, effort: self.effort, bands: None, flats: None, locked_border, longest_edge }
    }

    /// The tolerance that was given, or the default.
    fn wanted_tolerance(&self, grid: &Grid) -> f64 {
        self.tolerance.unwrap_or(if self.max_triangles.is_some() {
            0.0
        } else {
            DEFAULT_TOLERANCE * grid.extent.span()
        })
    }

    fn run(&self, map: &HeightMap, progress: Progress) -> Result<MeshedMap> {
        let (cell_size, longest_edge) = self.check(map)?;
        let is_solid: bool = self.walls.is_some_and(Walls::is_solid);
        let opened: Option<HeightMap> = (is_solid && map.has_holes()).then(|| with_pinches_opened(map)).transpose()?;
        let ground: Ground = Ground { map: opened.as_ref().unwrap_or(map), scale: self.height_scale };
        let grid: Grid = self.grid(map)?;
        let depth: Option<f64> = self.walls.map(|walls| walls.depth(grid.extent));
        if let Some(Walls::Floor(height)) = self.walls.filter(|_| depth <= Some(0.0)) {
            return Err(Error::setting(
                "floor",
                height,
                &format!("a height below the lowest ground, {}", grid.extent.low),
            ));
        }
        if u64::from(map.width()) * u64::from(map.height()) > UNCHECKED_SAMPLES {
            self.estimate(map)?.check_memory("height map")?;
        }
        let job: Job = self.job(grid, longest_edge);
        let quantizes: bool = self.quantize && !self.locked_borders;
        let wanted: f64 = self.wanted_tolerance(&grid);
        let tallest: f64 = grid.extent.span() + depth.unwrap_or(0.0);
        let needed: f64 = if wanted > 0.0 { tallest / 65_000.0 / wanted } else { 0.0 };
        let rounding: f64 = needed.clamp(ROUNDING_SHARES[0], ROUNDING_SHARES[1]);
        let share: f64 = if quantizes { 1.0 - rounding } else { 1.0 };
        let (surface, reached) = match self.max_triangles {
            Some(cap) => self.surface_within(cap, wanted * share, ground, job, progress)?,
            None => {
                (surface(ground, job, wanted * share, Some(SHORE), &|share| progress(share * 0.99))?, wanted * share)
            }
        };
        let tolerance: f64 = if reached == wanted * share { wanted } else { reached / share };
        let rise: f64 = (2.0 * rounding * tolerance).min(depth.map_or(f64::MAX, |depth| depth / 2.0));
        let rise: f64 = rise.log2().floor().exp2();
        // The centre vertex of a floor can lie halfway between two steps of the surface.
        let [across, down] = cell_size.map(|size| size / f64::from(2 << surface.shift));
        let step: Option<DVec3> = (quantizes && rise > 0.0).then(|| DVec3::new(across, rise, down));
        let has_skirt: bool = matches!(self.walls, Some(Walls::Skirt(_)));
        let is_tile: bool = self.locked_borders || matches!(self.walls, Some(Walls::Skirt(_) | Walls::Floor(_)));
        let layout: Layout = Layout { surface_triangles: surface.triangles.len(), has_skirt, is_tile, step };

        let mut mesh: Mesh = self.vertices(map, cell_size, &surface);
        let error: f64 = f64::from(surface.error) + step.map_or(0.0, |step| step.y / 2.0);
        if let Some(walls) = self.walls {
            mesh.triangles.clone_from(&surface.triangles);
            walls.add(&grid, &surface, &mut mesh);
        } else {
            mesh.triangles = surface.triangles;
        }
        step.into_iter().for_each(|step| quantize(&mut mesh, step));
        let mut meshed: MeshedMap = MeshedMap { mesh, error, tolerance, layout };
        if self.normals {
            meshed.mesh = meshed.creased(&TopView::new(map).height_scale(self.height_scale).cell_size(cell_size));
        }
        Ok(meshed)
    }

    /// The finest surface found that fits the cap, and its tolerance.
    fn surface_within(
        &self,
        cap: usize,
        finest: f64,
        ground: Ground,
        job: Job,
        progress: Progress,
    ) -> Result<(Surface, f64)> {
        let coarsest: f64 = finest.max(2.0 * job.grid.extent.span());
        let shore: Option<i32> = self.shore_within(cap, finest, coarsest, ground, job)?;
        let mut best: Surface = Surface::default();
        // The number of trials is unknown, so each takes a fraction of the remaining progress.
        let mut left: f32 = 1.0;
        let mut count = |effort: Effort, tolerance: f64| -> Result<usize> {
            let part: f32 = left * if effort == self.effort { 0.25 } else { 0.02 };
            let start: f32 = 1.0 - left;
            left -= part;
            let mesh: Surface =
                surface(ground, Job { effort, ..job }, tolerance, shore, &|share| progress(start + part * share))?;
            let triangles: usize = self.triangles(&job.grid, &mesh);
            if triangles <= cap {
                best = mesh;
            }
            Ok(triangles)
        };
        let mut fits: Trial = Trial { tolerance: coarsest, triangles: count(Effort::Fast, coarsest)? };
        if fits.triangles > cap && self.effort != Effort::Fast {
            fits.triangles = count(self.effort, coarsest)?;
        }
        if fits.triangles > cap {
            let cause: String = format!("{cap} is too few for this map's holes, borders, walls and longest edge");
            let remedy: String = format!("allow at least {}", fits.triangles);
            return Err(Error::new(ErrorKind::InvalidSetting, "max triangles", cause, remedy));
        }
        // Fast trials come first, so that a slower effort needs only a few trials.
        fits = budget::search(cap, finest, fits, coarsest / 32.0, |tolerance| count(Effort::Fast, tolerance))?;
        if self.effort != Effort::Fast {
            let (guess, unknown) = (fits.tolerance / 2.5, Trial { triangles: 0, ..fits });
            let finer: Trial = budget::search(cap, finest, unknown, guess, |tolerance| count(self.effort, tolerance))?;
            if finer.triangles == 0 && fits.tolerance <= finest {
                count(self.effort, finest)?;
            }
            fits = finer;
        }
        Ok((best, fits.tolerance))
    }

    /// The narrowest shore at which level ground takes at most half of the triangles that the cap leaves free.
    fn shore_within(&self, cap: usize, finest: f64, coarsest: f64, ground: Ground, job: Job) -> Result<Option<i32>> {
        let fewest = |shore: Option<i32>| -> Result<usize> {
            Ok(self
                .triangles(&job.grid, &surface(ground, Job { effort: Effort::Fast, ..job }, coarsest, shore, &|_| {})?))
        };
        let longest: i32 = job.grid.columns.max(job.grid.rows);
        let shores = std::iter::successors(Some(SHORE), |shore| Some(shore * 2)).take_while(|shore| *shore < longest);
        let mut without: Option<usize> = None;
        for shore in shores.take_while(|&shore| Flats::find(ground, &job.grid, finest, shore).is_some()) {
            let without: usize = *without.insert(without.map_or_else(|| fewest(None), Ok)?);
            if fewest(Some(shore))? <= without.midpoint(cap) {
                return Ok(Some(shore));
            }
        }
        Ok(None)
    }

    fn triangles(&self, grid: &Grid, surface: &Surface) -> usize {
        surface.triangles.len() + self.walls.map_or(0, |walls| walls.triangles(grid, surface))
    }

    fn vertices(&self, map: &HeightMap, cell_size: [f64; 2], surface: &Surface) -> Mesh {
        let step: f64 = 1.0 / f64::from(1 << surface.shift);
        let cell_size: DVec2 = cell_size.into();
        let cells: DVec2 = DVec2::new(map.width().into(), map.height().into()) - 1.0;
        let vertices = || {
            let all = surface.points.par_iter().with_min_len(4096);
            all.map(|vertex| (DVec2::new(vertex.x.into(), vertex.y.into()) * step, vertex.height))
        };
        let mut mesh: Mesh = Mesh::new();
        mesh.positions =
            vertices().map(|(at, height)| [(at.x * cell_size.x) as f32, height, (at.y * cell_size.y) as f32]).collect();
        if self.uvs {
            mesh.uvs = vertices().map(|(at, _)| (at / cells).as_vec2().to_array()).collect();
        }
        mesh
    }
}

/// Meshes the ground at one tolerance. Level ground keeps its exact height, except within `shore` samples of its edge.
fn surface(ground: Ground, job: Job, tolerance: f64, shore: Option<i32>, progress: Progress) -> Result<Surface> {
    let flats: Option<Flats> = shore.and_then(|shore| Flats::find(ground, &job.grid, tolerance, shore));
    let job: Job = Job { flats: flats.as_ref(), ..job }.with_tolerance(tolerance);
    let Some(mesh) = mesh_grid(ground, &job, progress) else {
        let cause: String = format!("{tolerance} needs more than the limit of {} triangles", limits::TRIANGLES);
        return Err(Error::new(ErrorKind::LimitExceeded, "tolerance", cause, "raise it, or mesh the map in tiles"));
    };
    if mesh.triangles.is_empty() {
        let (cause, remedy) = ("no cell has four valid corners", "check which value stands for missing data");
        return Err(Error::new(ErrorKind::InvalidMap, "height map", cause, remedy));
    }
    Ok(mesh)
}
