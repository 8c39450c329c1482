//! Tiles: the meshes that large and trimmed patches are cut from.
//!
//! A material is meshed once for each tolerance, tile by tile. The vertices on a tile's side depend on that line of
//! samples alone, so the tiles under any window join into one mesh.

use std::sync::{Mutex, OnceLock, PoisonError};

use glam::{I64Vec2, IVec2};
use rayon::prelude::*;

use super::blank::{Blank, Content, Digest};
use crate::height::{CellRect, Heights, Mip, Wrap};
use crate::mesher::{Effort, GridVertex, Window, WindowMesh, border_vertices, mesh_window};
use crate::tessellator::pack::{MeshKey, Pack, is_sound};

/// The most cells along a side of a window that is meshed by itself, and of a tile of heights that do not repeat.
pub(crate) const MESHED_CELLS: i64 = 256;
/// The tile size for heights that repeat. They are seen from so far that a tile has few triangles, and the sides of
/// smaller tiles would add too many.
const REPEATED_CELLS: i64 = 512;
/// A map with a shorter period has several repeats in a tile.
const LEAST_CELLS: i64 = 64;
/// A window tests the triangles of a tile this many at a time.
const RUN: usize = 32;

/// A tile at one tolerance, meshed or unpacked when it is first needed.
pub(crate) struct Tile {
    pub digest: Digest,
    /// The digest at a tolerance of zero, which identifies the samples.
    samples: Digest,
    blank: Blank,
    /// Released once the tile has a mesh, so that the cache keeps no pack alive.
    pack: Mutex<Option<Pack>>,
    mesh: OnceLock<TileMesh>,
}

pub(crate) struct TileMesh {
    pub mesh: WindowMesh,
    /// The least and greatest column and row of each [`RUN`] of triangles.
    bounds: Box<[[IVec2; 2]]>,
    is_from_pack: bool,
}

impl Tile {
    /// `tolerance` is in map values.
    pub(super) fn new(
        window: CellRect,
        mip: Mip,
        heights: Heights<'_>,
        tolerance: f32,
        effort: Effort,
        pack: Option<&Pack>,
    ) -> Self {
        let window: CellRect = in_first_repeat(window, heights);
        let key: u64 = heights.summary(mip.support(window)).key;
        let blank: Blank = Blank::new(window, Content::Meshed { key, effort, shared_borders: true }, tolerance, mip);
        Self {
            // A tile has no fit, so its pack's id replaces the fit's key.
            digest: blank.digest(pack.map_or(0, |pack| u128::from(pack.id()) + 1)),
            samples: Blank { tolerance: 0.0, ..blank }.digest(0),
            blank,
            pack: Mutex::new(pack.cloned()),
            mesh: OnceLock::new(),
        }
    }

    /// `heights` may be any map that has the tile's samples.
    pub fn mesh(&self, heights: Heights<'_>) -> &TileMesh {
        self.mesh.get().unwrap_or_else(|| self.mesh_from(self.blank.read(heights, &mut Vec::new())))
    }

    /// Meshes tiles on the current `rayon` pool. Tiles that differ only in tolerance read their samples once.
    pub fn mesh_all(mut tiles: Vec<(&Self, Heights<'_>)>) {
        tiles.sort_unstable_by_key(|(tile, _)| tile.samples);
        let groups: Vec<&[(&Self, Heights<'_>)]> = tiles.chunk_by(|a, b| a.0.samples == b.0.samples).collect();
        groups.into_par_iter().with_max_len(1).for_each(|group| {
            let mut samples: Vec<f32> = Vec::new();
            let window: Window<'_> = group[0].0.blank.read(group[0].1, &mut samples);
            group.par_iter().with_max_len(1).for_each(|(tile, _)| _ = tile.mesh_from(window));
        });
    }

    fn mesh_from(&self, window: Window<'_>) -> &TileMesh {
        self.mesh.get_or_init(|| {
            let Blank { tolerance, content, mip, .. } = self.blank;
            let mut pack = self.pack.lock().unwrap_or_else(PoisonError::into_inner);
            let packed: Option<WindowMesh> = pack.as_ref().and_then(|pack| pack.mesh(MeshKey::of(window), tolerance));
            let packed = packed.filter(|mesh| is_sound(mesh, window, tolerance, &sides(window, tolerance)));
            let is_from_pack: bool = packed.is_some();
            let mesh: WindowMesh = packed.unwrap_or_else(|| mesh(window, tolerance, content.effort(), true));
            *pack = None;
            TileMesh::new(mesh, mip.stride(self.blank.window), is_from_pack)
        })
    }

    pub fn is_meshed(&self) -> bool {
        self.mesh.get().is_some()
    }

    pub fn is_from_pack(&self) -> bool {
        self.mesh.get().is_some_and(|mesh| mesh.is_from_pack)
    }

    /// The memory of the tile, including the struct itself.
    pub fn bytes(&self) -> usize {
        let held = |TileMesh { mesh, bounds, .. }: &TileMesh| {
            size_of_val(&*mesh.vertices) + size_of_val(&*mesh.triangles) + size_of_val(&**bounds)
        };
        size_of::<Self>() + self.mesh.get().map_or(0, held)
    }
}

impl TileMesh {
    /// `stride` is the cells between the values that were meshed.
    fn new(mut mesh: WindowMesh, stride: I64Vec2, is_from_pack: bool) -> Self {
        let [across, down] = stride.to_array().map(|cells| cells as u16);
        mesh.vertices.iter_mut().for_each(|it| (it.column, it.row) = (it.column * across, it.row * down));
        mesh.triangles.shrink_to_fit();
        let bounds = mesh.triangles.chunks(RUN).map(|run| bounds_of(&mesh, run.as_flattened())).collect();
        Self { mesh, bounds, is_from_pack }
    }

    /// Calls `visit` with the triangles that may reach inside a box of cells.
    #[inline]
    pub(super) fn for_each_in(&self, [first, last]: [IVec2; 2], mut visit: impl FnMut([u32; 3])) {
        let overlaps = |[low, high]: [IVec2; 2]| high.cmpgt(first).all() && low.cmplt(last).all();
        for (run, _) in self.mesh.triangles.chunks(RUN).zip(&self.bounds).filter(|(_, bounds)| overlaps(**bounds)) {
            run.iter().filter(|triangle| overlaps(bounds_of(&self.mesh, *triangle))).for_each(|&it| visit(it));
        }
    }
}

#[inline]
pub(super) fn cell_of(vertex: &GridVertex) -> IVec2 {
    IVec2::new(vertex.column.into(), vertex.row.into())
}

#[inline]
fn bounds_of(mesh: &WindowMesh, vertices: &[u32]) -> [IVec2; 2] {
    let cells = vertices.iter().map(|&index| cell_of(&mesh.vertices[index as usize]));
    cells.fold([IVec2::MAX, IVec2::MIN], |[low, high], cell| [low.min(cell), high.max(cell)])
}

impl Blank {
    /// Reads the values of the blank's window into `samples`.
    pub(super) fn read<'a>(&self, heights: Heights<'_>, samples: &'a mut Vec<f32>) -> Window<'a> {
        read(self.window, self.mip, heights, samples)
    }
}

/// Reads a mip level's values over a window into `samples`.
pub(crate) fn read<'a>(window: CellRect, mip: Mip, heights: Heights<'_>, samples: &'a mut Vec<f32>) -> Window<'a> {
    Window::new(samples, mip.size(window), |out| heights.read_mip(window, mip, out))
}

/// With `shared_borders`, a neighbour at the same tolerance has the same vertices on their common side.
pub(crate) fn mesh(window: Window<'_>, tolerance: f32, effort: Effort, shared_borders: bool) -> WindowMesh {
    mesh_window(window, tolerance, effort, shared_borders.then(|| sides(window, tolerance)).as_ref())
}

/// The vertices that a window shares along its first row, last column, last row and first column.
fn sides(window: Window<'_>, tolerance: f32) -> [Vec<u16>; 4] {
    let (samples, columns, rows) = (window.samples, window.columns as usize, window.rows as usize);
    let lines = [(0, 1, columns), (columns - 1, columns, rows), ((rows - 1) * columns, 1, columns), (0, columns, rows)];
    lines.map(|(start, step, count)| {
        let line: Vec<f32> = samples[start..].iter().step_by(step).take(count).copied().collect();
        border_vertices(&line, tolerance)
    })
}

/// The first and last sample, along an axis, of the tile that contains a cell. A partial texel at the end of a map is a
/// tile of its own, since the mesher needs evenly spaced values.
fn span(heights: Heights<'_>, mip: Mip, axis: usize, cell: i64) -> [i64; 2] {
    let last: i64 = i64::from(heights.size[axis]) - 1;
    let [start, end] = match heights.periods()[axis] {
        Some(period) => {
            let period: i64 = period * ((LEAST_CELLS + period - 1) / period);
            [0, period].map(|more| cell - cell.rem_euclid(period) + more)
        }
        None if cell < last => [0, last],
        None => [last, i64::MAX],
    };
    let cells: i64 = if heights.wrap.contains(&Wrap::Clamp) { MESHED_CELLS } else { REPEATED_CELLS };
    let first: i64 = cell - (cell - start).rem_euclid(cells);
    let last: i64 = end.min(first + cells);
    let whole: i64 = last - (last - first) % mip.texel();
    if cell < whole { [first, whole] } else { [whole, last] }
}

/// The tiles under a window, row after row.
pub(crate) fn tiles_under(window: CellRect, mip: Mip, heights: Heights<'_>) -> impl Iterator<Item = CellRect> {
    let along = move |axis: usize| {
        let next = move |&[_, end]: &[i64; 2]| (end < window.last[axis]).then(|| span(heights, mip, axis, end));
        std::iter::successors(Some(span(heights, mip, axis, window.first[axis])), next)
    };
    along(1).flat_map(move |y| {
        along(0).map(move |x| CellRect { first: I64Vec2::new(x[0], y[0]), last: I64Vec2::new(x[1], y[1]) })
    })
}

/// All the cells of the tiles under a window, at any mip level.
pub(crate) fn tiled(window: CellRect, heights: Heights<'_>) -> CellRect {
    CellRect {
        first: [0, 1].map(|axis| span(heights, Mip(0), axis, window.first[axis])[0]).into(),
        last: [0, 1].map(|axis| span(heights, Mip(0), axis, window.last[axis] - 1)[1]).into(),
    }
}

/// The window with the same samples that starts in the first repeat.
pub(crate) fn in_first_repeat(window: CellRect, heights: Heights<'_>) -> CellRect {
    let periods: [Option<i64>; 2] = heights.periods();
    let first: I64Vec2 = I64Vec2::from(
        [0, 1].map(|axis| periods[axis].map_or(window.first[axis], |period| window.first[axis].rem_euclid(period))),
    );
    CellRect { first, last: first + window.cells() }
}
