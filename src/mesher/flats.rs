//! Level ground, such as a sea. A mesh keeps it at its exact height, since the slightest tilt shows on water.

use rayon::prelude::*;

use super::grid::{Grid, Point, Rect, area};

/// A sample is on level ground if all those within this many columns and rows of it have its height.
pub(super) const SHORE: i32 = 4;
/// Level ground with at least this share of another's area is like it in size.
const LIKE_AREA: f64 = 0.25;
/// The side of a block in [`Flats::blocks`] is two to this power.
const BLOCK_SHIFT: u32 = 3;

/// Samples of one height in a row, both ends included.
#[derive(Clone, Copy)]
struct Run {
    first: i32,
    last: i32,
    height: f32,
}

pub(super) struct Flats {
    /// The level ground of each row, from left to right.
    rows: Vec<Vec<Run>>,
    /// For each corner of a block, how many blocks above and to the left of it hold level ground.
    blocks: Vec<u32>,
    corners_across: usize,
}

impl Flats {
    /// `None` if the grid has no level ground, or nothing else.
    pub fn find(grid: &Grid, tolerance: f64, shore: i32) -> Option<Self> {
        // Rounding leaves small level patches all over a map, as JPEG's blocks are. A height must have a larger one.
        let mut heights: Vec<f32> = level_runs(grid, 2 * shore).iter().flatten().map(|run| run.height).collect();
        if heights.is_empty() || grid.extent.span() == 0.0 {
            return None;
        }
        heights.sort_unstable_by(f32::total_cmp);
        let mut rows: Vec<Vec<Run>> = level_runs(grid, shore);
        let steps: Vec<f32> = steps(&rows, tolerance);
        let has = |heights: &[f32], run: &Run| heights.binary_search_by(|it| it.total_cmp(&run.height)).is_ok();
        rows.iter_mut().for_each(|runs| runs.retain(|run| has(&heights, run) && !has(&steps, run)));
        if rows.iter().all(Vec::is_empty) {
            return None;
        }

        let [across, down] = grid.rect().last.map(|last| (last >> BLOCK_SHIFT) as usize + 2);
        let mut blocks: Vec<u32> = vec![0; across * down];
        for (row, runs) in rows.iter().enumerate() {
            let line: &mut [u32] = &mut blocks[((row >> BLOCK_SHIFT) + 1) * across + 1..];
            runs.iter()
                .for_each(|run| line[run.first as usize >> BLOCK_SHIFT..=run.last as usize >> BLOCK_SHIFT].fill(1));
        }
        for index in (across..blocks.len()).filter(|index| index % across > 0) {
            blocks[index] += blocks[index - 1] + blocks[index - across] - blocks[index - across - 1];
        }
        Some(Self { rows, blocks, corners_across: across })
    }

    pub fn contains(&self, [x, y]: [i32; 2]) -> bool {
        self.runs_from(x, y).first().is_some_and(|run| run.first <= x)
    }

    /// The runs of a row that end at a column or after it.
    fn runs_from(&self, column: i32, row: i32) -> &[Run] {
        let runs: &[Run] = &self.rows[row as usize];
        &runs[runs.partition_point(|run| run.last < column)..]
    }

    fn is_near(&self, rect: Rect) -> bool {
        let ([left, top], [right, bottom]) =
            (rect.first.map(|at| at as usize >> BLOCK_SHIFT), rect.last.map(|at| (at as usize >> BLOCK_SHIFT) + 1));
        let count = |x: usize, y: usize| self.blocks[y * self.corners_across + x];
        count(right, bottom) + count(left, top) > count(left, bottom) + count(right, top)
    }

    /// If a triangle is off the level ground under it, a sample in it for a new vertex: at the water's edge, on the way from
    /// the sample that is farthest off to the corner that pulls it most.
    pub fn breach(&self, grid: &Grid, scope: &Rect, triangle @ &[a, b, c]: &[Point; 3]) -> Option<[i32; 2]> {
        let (low, high) =
            ([a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y)], [a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y)]);
        let rect: Rect = Rect {
            first: [0, 1].map(|axis| (-(-low[axis] >> grid.shift)).max(scope.first[axis])),
            last: [0, 1].map(|axis| (high[axis] >> grid.shift).min(scope.last[axis])),
        };
        if rect.first[0] > rect.last[0] || rect.first[1] > rect.last[1] || !self.is_near(rect) {
            return None;
        }
        let weights = |place: [i32; 2]| {
            let point: Point = Point { x: place[0] << grid.shift, y: place[1] << grid.shift, height: 0.0 };
            [area(point, b, c), area(a, point, c), area(a, b, point)]
        };
        // The pull of a corner is linear along a row, so only the ends of a run need a look.
        let mut worst: (f64, [i32; 2], Point) = (0.0, [0; 2], a);
        for row in rect.first[1]..=rect.last[1] {
            let runs = self.runs_from(rect.first[0], row).iter().take_while(|run| run.first <= rect.last[0]);
            for run in runs.filter(|run| triangle.iter().any(|corner| corner.height != run.height)) {
                let ends: [i32; 2] = [run.first.max(rect.first[0]), run.last.min(rect.last[0])];
                for column in inside(ends, weights([ends[0], row]), weights([ends[1], row])).into_iter().flatten() {
                    for (weight, &corner) in weights([column, row]).into_iter().zip(triangle) {
                        let pull: f64 = f64::from(weight) * (f64::from(corner.height) - f64::from(run.height)).abs();
                        worst = if pull > worst.0 { (pull, [column, row], corner) } else { worst };
                    }
                }
            }
        }
        let (pull, start @ [x, y], corner) = worst;
        if pull == 0.0 {
            return None;
        }
        let way: [i32; 2] = [(corner.x >> grid.shift) - x, (corner.y >> grid.shift) - y];
        let length: i64 = way[0].abs().max(way[1].abs()).into();
        let places =
            (1..length).map(|step| [0, 1].map(|axis| start[axis] + (i64::from(way[axis]) * step / length) as i32));
        let level = places.take_while(|&[column, row]| grid.at(column, row) == grid.at(x, y));
        Some(
            level
                .filter(|&place| scope.contains(place) && weights(place).iter().all(|it| *it > 0))
                .last()
                .unwrap_or(start),
        )
    }
}

/// The first and last column between two that a triangle covers, given its corners' weights at those two.
fn inside([first, last]: [i32; 2], at_first: [i32; 3], at_last: [i32; 3]) -> Option<[i32; 2]> {
    let (length, mut from, mut to) = (i64::from(last - first), first, last);
    for (before, after) in at_first.into_iter().map(i64::from).zip(at_last.map(i64::from)) {
        match (before < 0, after < 0) {
            (true, true) => return None,
            (true, false) => from = from.max(last - (after * length / (after - before)) as i32),
            (false, true) => to = to.min(first + (before * length / (before - after)) as i32),
            (false, false) => {}
        }
    }
    (from <= to).then_some([from, to])
}

/// For each row, the samples that have the height of all those within `reach` columns and rows. It may have no rows if
/// there are none.
fn level_runs(grid: &Grid, reach: i32) -> Vec<Vec<Run>> {
    let around = |row: i32| (row - reach).max(0) as usize..=(row + reach).min(grid.rows - 1) as usize;
    // Each such sample has two of these rows around it, or one and the border. Most maps have nothing in them.
    let probed: Vec<Vec<Run>> = (0..grid.rows).step_by(reach as usize).map(|row| wide_runs(grid, row, reach)).collect();
    if probed.windows(2).all(|pair| common(&pair[0], &pair[1]).is_empty()) && probed.last().is_none_or(Vec::is_empty) {
        return Vec::new();
    }
    let rows = || (0..grid.rows).into_par_iter().with_min_len(64);
    let wide: Vec<Vec<Run>> = rows().map(|row| wide_runs(grid, row, reach)).collect();
    let through =
        |around: &[Vec<Run>]| around[1..].iter().fold(around[0].clone(), |runs, others| common(&runs, others));
    rows().map(|row| through(&wide[around(row)])).collect()
}

/// The samples of a row that have the height of all those in it within `reach`.
fn wide_runs(grid: &Grid, row: i32, reach: i32) -> Vec<Run> {
    let (mut runs, end, mut column) = (Vec::<Run>::new(), grid.columns - 1, 0);
    while column <= end {
        // A run that counts holds two of these columns, or one and the end of the row.
        let height: f32 = grid.at(column, row);
        if grid.at((column + reach).min(end), row) != height {
            column += reach;
            continue;
        }
        let differs = |&at: &i32| grid.at(at, row) != height;
        let (before, after) = ((0..column).rev().find(differs), (column..=end).find(differs));
        let (first, last) = (before.map_or(0, |at| at + reach + 1), after.map_or(end, |at| at - reach - 1));
        runs.extend((first <= last).then_some(Run { first, last, height }));
        column = after.unwrap_or(grid.columns);
    }
    runs
}

/// Where two rows have the same height.
fn common(mut ours: &[Run], mut theirs: &[Run]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (ours, theirs) {
        let (first, last) = (a.first.max(b.first), a.last.min(b.last));
        runs.extend((first <= last && a.height == b.height).then_some(Run { first, last, ..*a }));
        (ours, theirs) = if a.last < b.last { (after_a, theirs) } else { (ours, after_b) };
    }
    runs
}

/// The heights that are mere steps of a gentle slope in a map of few levels, which a mesh does well to smooth away. Each has
/// level ground of like area just above it and just below it. In ascending order.
fn steps(rows: &[Vec<Run>], tolerance: f64) -> Vec<f32> {
    let mut runs: Vec<&Run> = rows.iter().flatten().collect();
    runs.sort_unstable_by(|a, b| a.height.total_cmp(&b.height));
    let level =
        |runs: &[&Run]| (runs[0].height, runs.iter().map(|run| f64::from(run.last - run.first + 1)).sum::<f64>());
    let levels: Vec<(f32, f64)> = runs.chunk_by(|a, b| a.height == b.height).map(level).collect();
    let is_step = |three: &&[(f32, f64)]| {
        let (height, area) = three[1];
        let is_like = |(other, its_area): (f32, f64)| {
            f64::from((other - height).abs()) <= 2.0 * tolerance && its_area >= LIKE_AREA * area
        };
        is_like(three[0]) && is_like(three[2])
    };
    levels.windows(3).filter(is_step).map(|three| three[1].0).collect()
}
