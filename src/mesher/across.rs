//! Optimisation passes over regions that straddle tile boundaries, to remove the extra vertices on those boundaries.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::grid::{Point, Rect};
use super::ground::Ground;
use super::job::Job;
use super::optimise::Editor;
use super::surface::Surface;
use super::tile::TILE_CELLS;
use super::topology::Triangulation;
use crate::sets::Sets;

/// Squares of `size` cells, the first of which begins `offset` cells before the grid.
#[derive(Clone, Copy)]
struct Regions {
    size: i32,
    offset: i32,
}

/// One region, after its edits.
struct Reworked {
    mesh: Triangulation,
    /// The surface's vertex index for each point that came from the surface. Those points are first in `mesh`.
    numbers: Vec<u32>,
    /// For each of those points, whether it was unpinned and so could have been removed.
    had_turn: Vec<bool>,
    error: f32,
}

/// Tries to remove each `pending` vertex with all its neighbours free to move. The regions grow with each pass, until
/// one covers the whole grid.
pub(super) fn rework_across_tiles(
    ground: Ground,
    job: &Job,
    surface: &mut Surface,
    pending: Vec<u32>,
    progress: &(dyn Fn(f32) + Sync),
) {
    if pending.is_empty() {
        return;
    }
    let mut is_pending: Vec<bool> = vec![false; surface.points.len()];
    pending.into_iter().for_each(|vertex| is_pending[vertex as usize] = true);
    let mut size: i32 = TILE_CELLS as i32;
    if job.plan().moves_vertices() {
        rework(
            ground,
            job,
            surface,
            &mut is_pending,
            job.plan().reworks_everything,
            Regions { size, offset: size / 2 },
            progress,
        );
    }
    let longest: i32 = job.grid.columns.max(job.grid.rows);
    while size < longest && is_pending.contains(&true) {
        size *= 4;
        // An offset of a third coincides with no side of a tile or of an earlier region.
        let offset: i32 = if size < longest { size / 3 } else { 0 };
        rework(ground, job, surface, &mut is_pending, false, Regions { size, offset }, &|_| {});
    }
    surface.drop_unused_points();
}

/// Edits each region separately: all of it if `everything` is set, and otherwise only the parts near a pending vertex.
/// A triangle with corners in two regions is left unchanged, and so are its corners.
fn rework(
    ground: Ground,
    job: &Job,
    surface: &mut Surface,
    pending: &mut Vec<bool>,
    everything: bool,
    Regions { size, offset }: Regions,
    progress: &(dyn Fn(f32) + Sync),
) {
    let mut near: Vec<bool> = vec![everything; surface.points.len()];
    for corners in surface.triangles.iter().filter(|corners| corners.iter().any(|&corner| pending[corner as usize])) {
        corners.iter().for_each(|&corner| near[corner as usize] = true);
    }
    let across: i32 = (job.grid.columns - 1 + offset) / size + 1;
    let region_of = |corner: u32| {
        let Point { x, y, .. } = surface.points[corner as usize];
        ((y >> surface.shift) + offset) / size * across + ((x >> surface.shift) + offset) / size
    };
    let is_taken = |&mut [a, b, c]: &mut [u32; 3]| {
        (near[a as usize] | near[b as usize] | near[c as usize])
            && region_of(a) == region_of(b)
            && region_of(a) == region_of(c)
    };
    let taken: Vec<[u32; 3]> = surface.triangles.extract_if(.., is_taken).collect();
    let regions: Vec<Vec<[u32; 3]>> = connected_parts(&taken, surface.points.len());

    let (count, done) = (regions.len(), AtomicUsize::new(0));
    let edit = |triangles: Vec<[u32; 3]>| {
        let reworked: Reworked =
            rework_region(ground, job, &surface.points, triangles, |vertex| everything || pending[vertex]);
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / count as f32);
        reworked
    };
    let reworked: Vec<Reworked> = regions.into_par_iter().with_max_len(1).map(edit).collect();

    for Reworked { mesh, mut numbers, had_turn, error } in reworked {
        for ((&number, &point), had_turn) in numbers.iter().zip(&mesh.points).zip(had_turn) {
            surface.points[number as usize] = point;
            pending[number as usize] &= !had_turn;
        }
        for &point in &mesh.points[numbers.len()..] {
            numbers.push(surface.points.len() as u32);
            surface.points.push(point);
        }
        surface
            .triangles
            .extend(mesh.live_faces().map(|face| mesh.corners(face).map(|corner| numbers[corner as usize])));
        surface.error = surface.error.max(error);
    }
    pending.resize(surface.points.len(), false);
}

/// Groups triangles into components that are connected by shared vertices. Each group then needs only the samples
/// around it.
fn connected_parts(triangles: &[[u32; 3]], vertex_count: usize) -> Vec<Vec<[u32; 3]>> {
    let mut sets: Sets = Sets::new(vertex_count);
    for &[a, b, c] in triangles {
        sets.join(a as usize, b as usize);
        sets.join(a as usize, c as usize);
    }
    let (mut parts, mut numbers) = (Vec::<Vec<[u32; 3]>>::new(), FxHashMap::<usize, usize>::default());
    for &corners in triangles {
        let number: usize = *numbers.entry(sets.root(corners[0] as usize)).or_insert(parts.len());
        parts.resize_with(parts.len().max(number + 1), Vec::new);
        parts[number].push(corners);
    }
    parts
}

fn rework_region(
    ground: Ground,
    job: &Job,
    points: &[Point],
    mut triangles: Vec<[u32; 3]>,
    wanted: impl Fn(usize) -> bool,
) -> Reworked {
    let mut local: FxHashMap<u32, u32> = FxHashMap::default();
    let mut numbers: Vec<u32> = Vec::new();
    for corner in triangles.as_flattened_mut() {
        *corner = *local.entry(*corner).or_insert_with(|| {
            numbers.push(*corner);
            numbers.len() as u32 - 1
        });
    }
    let mut mesh: Triangulation = Triangulation::default();
    mesh.points.extend(numbers.iter().map(|&number| points[number as usize]));
    mesh.connect(&triangles);
    let scope: Rect = job.grid.rect().without([job.locked_border; 4]);
    let (had_turn, error) = job.on_part(ground, job.grid.box_of(&mesh.points), |job| {
        let mut editor: Editor = Editor::new(job, scope, &mut mesh, |vertex| wanted(numbers[vertex] as usize));
        let had_turn: Vec<bool> = (0..numbers.len()).map(|vertex| !editor.is_pinned(vertex)).collect();
        editor.thin_out(job.plan().rounds);
        (had_turn, job.bound.reached(editor.error()))
    });
    Reworked { mesh, numbers, had_turn, error }
}
