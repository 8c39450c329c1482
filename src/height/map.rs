//! A grid of heights.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::UVec2;
use rayon::prelude::*;

use super::extent::{Extent, Summary};
use super::grid::{Reader, SampleGrid};
use super::pyramid::Pyramid;
use super::rectangle::Part;
use super::table::Table;
use super::tile::{Samples, TILE, Tile, by_tile, finite_or_hole, is_level, tile_bounds, tile_places};
use super::wrap::Wrap;
use crate::error::{Error, ErrorKind, Result};
use crate::key::fresh_stamp;
use crate::limits;

/// A grid of height samples, top row first. NaN marks a hole.
///
/// Clones share their samples. A write copies only the tiles of 128×128 that it touches.
///
/// ```
/// let ramp = basrelief::HeightMap::from_fn(4, 2, |column, _row| column as f32 / 3.0)?;
/// assert_eq!(ramp.get(3, 1), Some(1.0));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone)]
pub struct HeightMap(Arc<Grid>);

#[derive(Clone)]
struct Grid {
    width: u32,
    height: u32,
    tiles: Table<Tile>,
    /// Every sample is one of 65536 levels from 0 to 1.
    rounded: bool,
    cell_size: Option<[f64; 2]>,
    lineage: u64,
    pyramid: OnceLock<Pyramid>,
    /// The bounds, used until there is a pyramid, which takes several times longer to build. Any write builds the
    /// pyramid.
    extent: OnceLock<Extent>,
    halved: OnceLock<HeightMap>,
}

/// Rejects an empty or oversized map. `given` is the number of values supplied and the number per sample.
pub(crate) fn check_size(subject: &str, width: u32, height: u32, given: Option<(usize, u64)>) -> Result<()> {
    let samples: u64 = u64::from(width) * u64::from(height);
    if samples == 0 {
        let cause: String = format!("it is empty ({width}x{height})");
        return Err(Error::new(ErrorKind::InvalidMap, subject, cause, "give at least one sample"));
    }
    if width.max(height) > limits::MAP_SIDE || samples > limits::MAP_SAMPLES {
        let cause: String = format!(
            "{width}x{height} is past the limit of {} samples a side and {} in all",
            limits::MAP_SIDE,
            limits::MAP_SAMPLES
        );
        return Err(Error::new(ErrorKind::LimitExceeded, subject, cause, "cut it into tiles or scale it down"));
    }
    match given {
        Some((count, each)) if count as u64 != samples * each => {
            let cause: String = format!("{width}x{height} needs {} values but {count} were given", samples * each);
            Err(Error::new(ErrorKind::InvalidMap, subject, cause, "give whole rows, without padding"))
        }
        _ => Ok(()),
    }
}

impl HeightMap {
    /// Uses the heights unchanged. NaN and infinities are holes.
    ///
    /// # Errors
    /// The map is empty, too large, or `values` does not fit its size.
    pub fn from_f32(width: u32, height: u32, values: impl Into<Vec<f32>>) -> Result<Self> {
        let mut values: Vec<f32> = values.into();
        check_size("height map", width, height, Some((values.len(), 1)))?;
        values.iter_mut().for_each(|value| *value = finite_or_hole(*value));
        Ok(Self::new(width, height, Samples::Float(Arc::new(values))))
    }

    /// Reads 0 to 65535 as 0 to 1, and keeps two bytes a sample.
    ///
    /// # Errors
    /// As for [`from_f32`](Self::from_f32).
    pub fn from_u16(width: u32, height: u32, values: impl Into<Vec<u16>>) -> Result<Self> {
        let values: Vec<u16> = values.into();
        check_size("height map", width, height, Some((values.len(), 1)))?;
        Ok(Self::new(width, height, Samples::Unit(Arc::new(values))))
    }

    /// Reads 0 to 255 as 0 to 1.
    ///
    /// # Errors
    /// As for [`from_f32`](Self::from_f32).
    pub fn from_u8(width: u32, height: u32, values: &[u8]) -> Result<Self> {
        check_size("height map", width, height, Some((values.len(), 1)))?;
        Self::from_u16(width, height, values.iter().map(|&value| u16::from(value) * 257).collect::<Vec<u16>>())
    }

    /// Calls `value` for the height at each column and row.
    ///
    /// # Errors
    /// The map is empty or too large.
    pub fn from_fn(width: u32, height: u32, mut value: impl FnMut(u32, u32) -> f32) -> Result<Self> {
        check_size("height map", width, height, None)?;
        let mut values: Vec<f32> = Vec::with_capacity(width as usize * height as usize);
        for row in 0..height {
            values.extend((0..width).map(|column| value(column, row)));
        }
        Self::from_f32(width, height, values)
    }

    fn new(width: u32, height: u32, samples: Samples) -> Self {
        let row = |row: u32| -> Arc<[Tile]> {
            (0..width.div_ceil(TILE)).map(|column| Tile::view(&samples, [width, height], [column, row])).collect()
        };
        Self(Arc::new(Grid {
            width,
            height,
            tiles: Table::new((0..height.div_ceil(TILE)).map(row).collect()),
            rounded: matches!(samples, Samples::Unit(_)),
            cell_size: None,
            lineage: fresh_stamp(),
            pyramid: OnceLock::new(),
            extent: OnceLock::new(),
            halved: OnceLock::new(),
        }))
    }

    /// Records the ground distance between columns and between rows, which terrain uses by default.
    #[must_use]
    pub fn with_cell_size(mut self, size: [f64; 2]) -> Self {
        Arc::make_mut(&mut self.0).cell_size = Some(size);
        self
    }

    /// The ground distance between columns and between rows, if the source gave one.
    pub fn cell_size(&self) -> Option<[f64; 2]> {
        self.0.cell_size
    }

    /// The width in samples.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// The height in samples.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// One sample; `None` outside the map and in a hole.
    pub fn get(&self, column: u32, row: u32) -> Option<f32> {
        let inside: bool = column < self.width() && row < self.height();
        inside.then(|| Reader::new(self, column, row).at(column, row)).filter(|value| !value.is_nan())
    }

    /// The lowest and highest sample; `None` if every sample is a hole.
    pub fn range(&self) -> Option<[f32; 2]> {
        self.extent().range()
    }

    /// Whether any sample is a hole.
    pub fn has_holes(&self) -> bool {
        self.extent().holes
    }

    /// An id that is equal for clones, as long as they are alive and unmodified.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn extent(&self) -> Extent {
        let scan = || -> Extent {
            let [across, down] = self.size().map(|samples| samples.div_ceil(TILE));
            let tiles = (0..across * down).into_par_iter().with_min_len(8);
            tiles.map(|tile| self.tile([tile % across, tile / across]).extent()).reduce(|| Extent::EMPTY, Extent::union)
        };
        self.0.pyramid.get().map_or_else(|| *once(&self.0.extent, scan), |pyramid| pyramid.whole().extent)
    }

    /// Overwrites the rectangle that starts at `corner` (column, row) and is `width` samples wide.
    ///
    /// A map made from integers rounds the values to 16 bits. It stops rounding permanently once it is given a hole or
    /// a value outside 0 to 1.
    ///
    /// # Errors
    /// `values` is not a whole number of rows, or the rectangle extends outside the map. The map is then unchanged.
    pub fn write(&mut self, corner: [u32; 2], width: u32, values: &[f32]) -> Result<()> {
        self.write_parts(&Part::all("height edit", (corner, width, values), self.size(), [Wrap::Clamp; 2])?);
        Ok(())
    }

    /// The parts count as one write, so either all or none of them are rounded.
    pub(crate) fn write_parts(&mut self, parts: &[Part<'_, f32>]) {
        let fits: bool = parts.iter().all(|part| part.values.iter().all(|value| (0.0..=1.0).contains(value)));
        parts.iter().for_each(|part| self.write_part(part, fits));
    }

    /// Writes without loss. For samples read from another version of this map, which may have stopped rounding.
    pub(crate) fn write_exactly(&mut self, parts: &[Part<'_, f32>]) {
        parts.iter().for_each(|part| self.write_part(part, part.values.iter().copied().all(is_level)));
    }

    fn write_part(&mut self, part: &Part<'_, f32>, may_round: bool) {
        self.pyramid();
        let grid: &mut Grid = Arc::make_mut(&mut self.0);
        grid.rounded &= may_round;
        for (line, row) in part.rows() {
            for (first, span) in by_tile(part.first.x, line.len()) {
                let tile: &mut Tile = &mut grid.tiles.row_mut(row / TILE)[(first / TILE) as usize];
                tile.write_row(first % TILE, row % TILE, &line[span], grid.rounded);
            }
        }
        let (first, last, halved) = (part.first.to_array(), part.last().to_array(), grid.halved.take());
        if let Some(mut pyramid) = grid.pyramid.take() {
            pyramid.update(self, first, last);
            self.0.pyramid.get_or_init(|| pyramid);
        }
        if let Some(mut halved) = halved {
            let (first, width, means) = self.means_over(first, last);
            let size: UVec2 = UVec2::new(width, means.len() as u32 / width);
            halved.write_part(&Part { first: first.into(), size, values: means.into() }, false);
            self.0.halved.get_or_init(|| halved);
        }
    }

    /// The samples from `first` up to `end`, row after row. NaN in a hole.
    pub(crate) fn read(&self, first: UVec2, end: UVec2) -> Vec<f32> {
        let mut samples: Vec<f32> = vec![0.0; (end - first).element_product() as usize];
        let lines = samples.chunks_exact_mut((end.x - first.x) as usize);
        lines.zip(first.y..).for_each(|(line, row)| self.read_row(first.x, row, line));
        samples
    }

    /// The first sample and the exclusive end of each tile that is not shared with `other`, a version of the same map.
    pub(crate) fn unshared_tiles(&self, other: &Self) -> impl Iterator<Item = (UVec2, UVec2)> {
        let is_shared = |&place: &UVec2| self.tile(place.into()).shares_buffer(&other.tile(place.into()));
        let size: UVec2 = self.size().into();
        tile_places(size).filter(move |place| !is_shared(place)).map(move |place| tile_bounds(place, size))
    }

    /// The map averaged to half its size, rounded up. It is built on first use and updated by writes.
    pub(crate) fn halved(&self) -> &Self {
        once(&self.0.halved, || {
            let (_, width, means) = self.means_over([0; 2], self.size().map(|samples| samples - 1));
            Self::from_floats(width, means)
        })
    }

    /// `samples` must be whole rows of values that are finite or NaN.
    pub(crate) fn from_floats(width: u32, samples: Vec<f32>) -> Self {
        Self::new(width, (samples.len() / width as usize) as u32, Samples::Float(Arc::new(samples)))
    }

    #[inline]
    fn pyramid(&self) -> &Pyramid {
        once(&self.0.pyramid, || Pyramid::build(self))
    }
}

/// Like `get_or_init`, but runs `work` outside the cell's lock. `work` uses rayon, which may run another caller on this
/// thread while it waits, and that would deadlock.
#[inline]
fn once<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value: T = work();
        cell.get_or_init(|| value)
    })
}

impl SampleGrid for HeightMap {
    #[inline]
    fn size(&self) -> [u32; 2] {
        [self.width(), self.height()]
    }

    fn summary(&self, first: [u32; 2], last: [u32; 2]) -> Summary {
        self.pyramid().over(first, last)
    }

    fn rough_range(&self, first: [u32; 2], last: [u32; 2]) -> [f32; 2] {
        self.pyramid().rough_range(first, last)
    }

    fn whole(&self) -> Summary {
        self.pyramid().whole()
    }

    #[inline]
    fn tile(&self, [column, row]: [u32; 2]) -> Cow<'_, Tile> {
        Cow::Borrowed(&self.0.tiles.row(row)[column as usize])
    }

    fn snapshot(&self) -> Arc<dyn SampleGrid> {
        Arc::new(self.clone())
    }

    fn lineage(&self) -> u64 {
        self.0.lineage
    }
}

impl std::fmt::Debug for HeightMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "HeightMap({}x{})", self.width(), self.height())
    }
}
