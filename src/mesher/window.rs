//! Meshes a small grid, from which a patch is made.

use fearless_simd::Level;

use super::grid::{Bound, Grid, Point, Rect};
use super::job::Job;
use super::scan::Bands;
use super::surface::Surface;
use super::tile::mesh_tile;
use super::{Effort, scan};
use crate::height::Extent;

/// From 2 to 513 samples a side, row after row. NaN is a hole.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub samples: &'a [f32],
    pub columns: u32,
    pub rows: u32,
    /// `samples`, followed by the padding that a scan may read.
    padded: &'a [f32],
}

impl<'a> Window<'a> {
    /// `fill` puts the samples in `buffer`.
    pub fn new(buffer: &'a mut Vec<f32>, [columns, rows]: [u32; 2], fill: impl FnOnce(&mut Vec<f32>)) -> Self {
        let count: usize = (columns * rows) as usize;
        *buffer = Vec::with_capacity(count + scan::LANES);
        fill(buffer);
        buffer.resize(count + scan::LANES, 0.0);
        Self { samples: &buffer[..count], columns, rows, padded: buffer }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GridVertex {
    pub column: u16,
    pub row: u16,
    /// Between the lowest and the highest sample.
    pub height: f32,
}

/// Covers exactly the cells with four valid corners. Triangles face +Y when x is the column and z the row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WindowMesh {
    pub vertices: Vec<GridVertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Never below the true error.
    pub error: f32,
}

/// Meshes a window on the calling thread.
///
/// `locked` gives the vertices of the first row, last column, last row and first column, ascending, which keep their
/// samples' heights. It must include those of [`border_vertices`](super::border_vertices) for some tolerance. A side
/// gets one more vertex, on the line between its neighbours, only where a hole in the next row or column needs it.
pub(crate) fn mesh_window(
    window: Window,
    tolerance: f32,
    effort: Effort,
    locked: Option<&[Vec<u16>; 4]>,
) -> WindowMesh {
    mesh_window_at(Level::new(), window, tolerance, effort, locked)
}

fn mesh_window_at(
    level: Level,
    window: Window,
    tolerance: f32,
    effort: Effort,
    locked: Option<&[Vec<u16>; 4]>,
) -> WindowMesh {
    let grid: Grid = Grid {
        samples: window.padded,
        held: Rect { first: [0; 2], last: [window.columns as i32 - 1, window.rows as i32 - 1] },
        stride: window.columns as usize,
        columns: window.columns as i32,
        rows: window.rows as i32,
        extent: Extent::of(window.samples),
        shift: 0,
        level,
    };
    let bound: Bound = Bound::new(tolerance, grid.extent);
    let bands: Option<Bands> = (effort != Effort::Fast).then(|| Bands::new(&grid, bound)).flatten();
    let job: Job = Job {
        grid,
        bound,
        effort,
        locked_border: locked.is_some(),
        longest_edge: None,
        bands: bands.as_ref(),
        flats: None,
    };
    let Surface { points, triangles, error, .. } =
        mesh_tile(&job, grid.rect(), std::array::from_fn(|side| locked.map(|sides| sides[side].as_slice())));
    let vertex = |point: &Point| GridVertex { column: point.x as u16, row: point.y as u16, height: point.height };
    WindowMesh { vertices: points.iter().map(vertex).collect(), triangles, error }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::mesher::border_vertices;
    use crate::mesher::grid::area;

    const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Balanced, Effort::Best];

    fn random_samples(rng: &mut Rng, columns: u32, rows: u32) -> Vec<f32> {
        let (roughness, holes) = (rng.f32().powi(3), [0.0, 0.0, 0.02][rng.usize(..3)]);
        let mut sample = |x: f32, y: f32| match rng.f32() < holes {
            true => f32::NAN,
            false => (x / 5.0 + y / 11.0).sin() * (y / 7.0).cos() + roughness * rng.f32(),
        };
        (0..columns * rows).map(|index| sample((index % columns) as f32, (index / columns) as f32)).collect()
    }

    #[test]
    fn windows_keep_their_contract() {
        for seed in 0..240 {
            let mut rng = Rng::with_seed(seed);
            let (columns, rows) = (rng.u32(2..36), rng.u32(2..36));
            let samples = random_samples(&mut rng, columns, rows);
            let at = |[x, y]: [i32; 2]| samples[(y * columns as i32 + x) as usize];
            let tolerance = [0.0, 0.02, 0.1, 0.5][rng.usize(..4)];
            let sides = Rect { first: [0; 2], last: [columns as i32 - 1, rows as i32 - 1] }.sides();
            let line = |side: usize| (0..=sides[side].cells).map(|k| at(sides[side].place(k))).collect::<Vec<f32>>();
            let locked = rng.bool().then(|| std::array::from_fn(|side| border_vertices(&line(side), tolerance)));
            let mut buffer = Vec::new();
            let window = Window::new(&mut buffer, [columns, rows], |out| out.extend(&samples));
            let mesh = mesh_window(window, tolerance, EFFORTS[seed as usize % 3], locked.as_ref());
            assert!(mesh.error <= tolerance + 1e-5, "seed {seed}");

            let points: Vec<Point> =
                mesh.vertices.iter().map(|v| Point { x: v.column.into(), y: v.row.into(), height: v.height }).collect();
            let places = || (0..rows as i32).flat_map(|y| (0..columns as i32).map(move |x| [x, y]));
            let mut twice_area = 0;
            for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|corner| points[corner as usize])) {
                assert!(area(a, b, c) > 0, "seed {seed}");
                twice_area += area(a, b, c);
                for p in places().map(|[x, y]| Point { x, y, height: at([x, y]) }) {
                    let terms = [(a, area(p, b, c)), (b, area(a, p, c)), (c, area(a, b, p))];
                    let term = |(corner, weight): (Point, i32)| {
                        (f64::from(corner.height) - f64::from(p.height)) * f64::from(weight)
                    };
                    let error = terms.map(term).iter().sum::<f64>().abs() / f64::from(area(a, b, c));
                    assert!(terms.iter().any(|term| term.1 < 0) || error <= mesh.error.into(), "seed {seed}: {p:?}");
                }
            }
            let whole =
                |[x, y]: [i32; 2]| !(at([x, y]) + at([x - 1, y]) + at([x, y - 1]) + at([x - 1, y - 1])).is_nan();
            assert_eq!(twice_area as usize, 2 * places().filter(|&[x, y]| x > 0 && y > 0 && whole([x, y])).count());

            for (side, kept) in
                sides.iter().zip(locked.iter().flatten()).filter(|_| !samples.iter().any(|s| s.is_nan()))
            {
                let vertex_at = |k: i32| points.iter().find(|point| [point.x, point.y] == side.place(k));
                for k in 0..=side.cells {
                    let wanted = kept.contains(&(k as u16)).then(|| at(side.place(k)));
                    assert_eq!(vertex_at(k).map(|point| point.height), wanted, "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn the_mesh_is_the_same_at_every_vector_width() {
        let mut levels = vec![Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            Level::new().as_avx2().map(Level::Avx2).into_iter().chain(Level::new().as_sse4_2().map(Level::Sse4_2)),
        );
        for seed in 0..12 {
            let samples = random_samples(&mut Rng::with_seed(seed), 65, 49);
            let mut buffer = Vec::new();
            let (window, effort) =
                (Window::new(&mut buffer, [65, 49], |out| out.extend(&samples)), EFFORTS[seed as usize % 3]);
            let widest = mesh_window(window, 0.15, effort, None);
            assert!(
                levels.iter().all(|&level| mesh_window_at(level, window, 0.15, effort, None) == widest),
                "seed {seed}"
            );
        }
    }
}
