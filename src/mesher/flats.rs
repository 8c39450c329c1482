//! Level ground, such as a sea. A mesh keeps it at its exact height, since the slightest tilt shows on water.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::grid::{Grid, Point, Rect, area};
use super::ground::Ground;
use super::scan::LANES;
use crate::simd::dispatch;

/// A sample is on level ground if all those within this many columns and rows of it have its height.
pub(super) const SHORE: i32 = 4;
/// Two levels are similar in size if one has at least this fraction of the other's area.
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
    /// A summed-area table: for each block corner, how many blocks above and to the left of it contain level ground.
    blocks: Vec<u32>,
    corners_across: usize,
}

impl Flats {
    /// `None` if the grid has no level ground, or is entirely level.
    pub fn find(ground: Ground, grid: &Grid, tolerance: f64, shore: i32) -> Option<Self> {
        // Rounding leaves small level patches all over a map, such as JPEG blocks. A height counts as level ground only
        // if it has a larger patch somewhere.
        let mut heights: Vec<f32> =
            level_runs(ground, grid, 2 * shore).iter().flatten().map(|run| run.height).collect();
        if heights.is_empty() || grid.extent.span() == 0.0 {
            return None;
        }
        heights.sort_unstable_by(f32::total_cmp);
        let mut rows: Vec<Vec<Run>> = level_runs(ground, grid, shore);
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

    /// Whether any level ground is in the blocks that `rect` touches.
    #[inline]
    pub fn is_near(&self, rect: Rect) -> bool {
        let ([left, top], [right, bottom]) =
            (rect.first.map(|at| at as usize >> BLOCK_SHIFT), rect.last.map(|at| (at as usize >> BLOCK_SHIFT) + 1));
        let count = |x: usize, y: usize| self.blocks[y * self.corners_across + x];
        count(right, bottom) + count(left, top) > count(left, bottom) + count(right, top)
    }

    /// If a triangle deviates from the level ground under it, returns a sample in it for a new vertex. The sample is at
    /// the edge of the level ground, on the line from the sample that deviates most to the corner that causes most of
    /// that deviation.
    pub fn breach(&self, grid: &Grid, scope: &Rect, triangle @ &[a, b, c]: &[Point; 3]) -> Option<[i32; 2]> {
        let rect: Rect = grid.box_of(triangle).within(*scope);
        if rect.first[0] > rect.last[0] || rect.first[1] > rect.last[1] || !self.is_near(rect) {
            return None;
        }
        let weights = |place: [i32; 2]| {
            let point: Point = Point { x: place[0] << grid.shift, y: place[1] << grid.shift, height: 0.0 };
            [area(point, b, c), area(a, point, c), area(a, b, point)]
        };
        // A corner's contribution is linear along a row, so only the ends of a run need testing.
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

/// For each row, the samples that have the height of all those within `reach` columns and rows.
fn level_runs(ground: Ground, grid: &Grid, reach: i32) -> Vec<Vec<Run>> {
    let reach_rows: usize = reach as usize;
    let read = |wanted: &(dyn Fn(usize) -> bool + Sync), count: usize, step: usize| -> Vec<Vec<Run>> {
        let runs = |line: &mut Line, row: usize| {
            if wanted(row) { line.wide_runs(ground, grid, (row * step) as i32, reach) } else { Vec::new() }
        };
        (0..count).into_par_iter().with_min_len(64).map_init(Line::default, runs).collect()
    };
    // Probe every `reach`-th row first. Each level sample lies between two probed rows, or between one and the border.
    // In most maps, most probed rows have no runs.
    let probed: Vec<Vec<Run>> = read(&|_| true, (grid.rows as usize).div_ceil(reach_rows), reach_rows);
    let holds_some =
        |(probe, runs): (usize, &Vec<Run>)| !common(runs, probed.get(probe + 1).unwrap_or(runs)).is_empty();
    let strips: Vec<bool> = probed.iter().enumerate().map(holds_some).collect();
    let is_needed = |row: usize| strips[(row / reach_rows).saturating_sub(1)..].iter().take(3).any(|holds| *holds);
    let wide: Vec<Vec<Run>> = read(&is_needed, grid.rows as usize, 1);
    let through = |row: usize| {
        let around: &[Vec<Run>] = &wide[row.saturating_sub(reach_rows)..wide.len().min(row + reach_rows + 1)];
        around[1..].iter().fold(around[0].clone(), |runs, others| common(&runs, others))
    };
    let level = |row: usize| if strips[row / reach_rows] { through(row) } else { Vec::new() };
    (0..wide.len()).into_par_iter().with_min_len(64).map(level).collect()
}

/// Working memory for searching one row.
#[derive(Default)]
struct Line {
    heights: Vec<f32>,
    /// A bit for each height, set if the next height is equal.
    equal: Vec<u8>,
}

impl Line {
    /// The samples of a row that have the same height as all others in the row within `reach`, which is at least
    /// [`SHORE`].
    fn wide_runs(&mut self, ground: Ground, grid: &Grid, row: i32, reach: i32) -> Vec<Run> {
        // Pad the row with its end values, so that runs need no special case at the ends.
        let (Self { heights, equal }, before, columns) = (self, reach as usize, grid.columns as usize);
        let length: usize = columns + 2 * before;
        heights.resize(length.next_multiple_of(64) + 64 + 1, f32::NAN);
        ground.read_row([0, row], &mut heights[before..][..columns]);
        let ends: [f32; 2] = [heights[before], heights[before + columns - 1]];
        heights[..before].fill(ends[0]);
        heights[before + columns..length].fill(ends[1]);
        equal.resize(heights.len() / LANES, 0);
        dispatch!(grid.level, simd => {
            let (owns, nexts) = (heights.as_chunks::<LANES>().0, heights[1..].as_chunks::<LANES>().0);
            for ((bits, own), next) in equal.iter_mut().zip(owns).zip(nexts) {
                *bits = f32x8::load_array_ref(simd, own).simd_eq(f32x8::load_array_ref(simd, next)).to_bitmask() as u8;
            }
        });
        let (mut runs, mut start, mut was_level) = (Vec::new(), 0, 0);
        for (word, pair) in equal.as_chunks::<8>().0.windows(2).enumerate() {
            // Keep only the bits that start a run of `2 * SHORE` set bits.
            let mut level: u128 =
                u128::from(u64::from_le_bytes(pair[0])) | u128::from(u64::from_le_bytes(pair[1])) << 64;
            (0..=SHORE.ilog2()).for_each(|power| level &= level >> (1 << power));
            let level: u64 = level as u64;
            for bit in crate::simd::bits(level ^ (level << 1 | was_level)) {
                let at: i32 = word as i32 * 64 + bit as i32;
                if level >> bit & 1 == 1 {
                    start = at;
                } else if start < at + 2 * (SHORE - reach) {
                    runs.push(Run {
                        first: start,
                        last: at + 2 * (SHORE - reach) - 1,
                        height: heights[start as usize],
                    });
                }
            }
            was_level = level >> 63;
        }
        runs
    }
}

/// The intersections of the runs of two rows, where their heights are equal.
fn common(mut ours: &[Run], mut theirs: &[Run]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (ours, theirs) {
        let (first, last) = (a.first.max(b.first), a.last.min(b.last));
        runs.extend((first <= last && a.height == b.height).then_some(Run { first, last, ..*a }));
        (ours, theirs) = if a.last < b.last { (after_a, theirs) } else { (ours, after_b) };
    }
    runs
}

/// The heights that are only quantisation steps of a gentle slope, which the mesh should smooth away. Each has level
/// ground of similar area just above it and just below it. In ascending order.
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
