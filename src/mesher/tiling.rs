//! A whole grid to triangles: tiles in parallel, joined along shared vertices.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::across::rework_across_tiles;
use super::border::simplify_line;
use super::grid::{Point, Rect, Side};
use super::ground::Ground;
use super::job::Job;
use super::surface::Surface;
use super::tile::{TILE_CELLS, mesh_tile};
use super::weld::{Part, Welder};
use super::{Effort, scan};
use crate::limits;

/// In a tile with fewer triangles than this, a large fraction of them are due to its sides.
const SPARSE_TILE: usize = 64;

/// Returns `None` if the mesh would exceed the limit on triangles.
pub(super) fn mesh_grid(ground: Ground, job: &Job, progress: &(dyn Fn(f32) + Sync)) -> Option<Surface> {
    if let Some(surface) = as_two_triangles(ground, job) {
        return Some(surface);
    }
    let tiles: Vec<Rect> = tiles(job);
    let share: f32 = if tiles.len() == 1 { 1.0 } else { job.plan().share_of_first_pass };
    let welder: Mutex<Welder> = Mutex::default();
    // The bridge hands the tiles out in order.
    tiles.iter().enumerate().par_bridge().try_for_each(|(number, &tile)| {
        let mesh: Surface = mesh_part(ground, job, tile);
        let has_costly_sides: bool = job.effort != Effort::Fast || mesh.triangles.len() < SPARSE_TILE;
        let (welded, triangles) = {
            let mut welder = welder.lock().unwrap_or_else(PoisonError::into_inner);
            welder.add(number, Part { tile, mesh, has_costly_sides });
            (welder.welded, welder.whole.triangles.len())
        };
        progress(welded as f32 / tiles.len() as f32 * share);
        (triangles <= limits::TRIANGLES).then_some(())
    })?;
    let Welder { whole: mut surface, pending, .. } = welder.into_inner().unwrap_or_else(PoisonError::into_inner);
    rework_across_tiles(ground, job, &mut surface, pending, &|done| progress(share + (1.0 - share) * done));
    surface.triangles.shrink_to_fit();
    Some(surface)
}

/// Meshes a rectangle of the grid, with the vertices on its sides that its neighbours would have too.
pub(super) fn mesh_part(ground: Ground, job: &Job, tile: Rect) -> Surface {
    job.on_part(ground, tile, |job| {
        let sides: [Side; 4] = tile.sides();
        let locked: [Option<Vec<u16>>; 4] = std::array::from_fn(|side| shared_vertices(job, tile, sides[side], side));
        mesh_tile(job, tile, locked.each_ref().map(Option::as_deref))
    })
}

/// A mesh of the grid's four corners, if that meets the bound.
fn as_two_triangles(ground: Ground, job: &Job) -> Option<Surface> {
    if job.locked_border || job.longest_edge.is_some() || job.grid.extent.holes {
        return None;
    }
    let shift: u32 = job.grid.shift;
    let corner = |place: [i32; 2]| Point { x: place[0] << shift, y: place[1] << shift, height: ground.at(place) };
    let points: Vec<Point> = job.grid.rect().corners().map(corner).into();
    let triangles: Vec<[u32; 3]> = vec![[0, 1, 2], [0, 2, 3]];
    let mut largest: f32 = 0.0;
    // Tile by tile, so that an ordinary map fails early.
    let mut fits = |job: &Job, tile: Rect| {
        triangles.iter().map(|corners| corners.map(|corner| points[corner as usize])).all(|triangle| {
            largest = largest.max(scan::worst(&job.grid, &tile, job.bound, &triangle).error);
            largest <= job.bound.threshold && job.off_level(&tile, &triangle).is_none()
        })
    };
    let all_fit: bool = tiles(job).into_iter().all(|tile| job.on_part(ground, tile, |job| fits(job, tile)));
    all_fit.then(|| Surface { points, triangles, shift, error: job.bound.reached(largest) })
}

/// Cuts the grid into tiles of nearly equal size.
fn tiles(job: &Job) -> Vec<Rect> {
    let [columns, rows] = job.grid.rect().last.map(|cells| {
        let parts: i32 = (cells as u32).div_ceil(TILE_CELLS) as i32;
        (0..=parts).map(|part| part * cells / parts).collect::<Vec<i32>>()
    });
    let tile = |x: &[i32], y: &[i32]| Rect { first: [x[0], y[0]], last: [x[1], y[1]] };
    rows.windows(2).flat_map(|y| columns.windows(2).map(move |x| tile(x, y))).collect()
}

/// The vertices that the tiles on both sides of a line agree on; `None` for a free border.
fn shared_vertices(job: &Job, tile: Rect, side: Side, number: usize) -> Option<Vec<u16>> {
    let last: [i32; 2] = job.grid.rect().last;
    if [tile.first[1] == 0, tile.last[0] == last[0], tile.last[1] == last[1], tile.first[0] == 0][number] {
        return job.locked_border.then(|| (0..=side.cells as u16).collect());
    }
    let line: Vec<f32> = (0..=side.cells).map(|index| job.grid.point(side.place(index)).height).collect();
    let is_flat = |index: i32| job.flats.is_some_and(|flats| flats.contains(side.place(index.clamp(0, side.cells))));
    let ends_flat = |index: i32| is_flat(index) && !(is_flat(index - 1) && is_flat(index + 1));
    Some(simplify_line(&line, job.bound.threshold, |index| {
        job.grid.is_on_hole_outline(side.place(index as i32))
            || ends_flat(index as i32)
            || job.longest_edge.is_some_and(|limit| limit.has_line(index as i32, side.cells))
    }))
}
