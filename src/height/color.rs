//! A colour map.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2};

use super::map::check_size;
use super::rectangle::Part;
use super::table::Table;
use super::tile::{TILE, by_tile, tile_bounds, tile_places};
use super::wrap::Wrap;
use crate::error::Result;
use crate::key::fresh_stamp;

/// An sRGB picture with straight alpha, top row first.
///
/// Clones share their pixels. A write copies only the tiles of 128×128 that it touches.
#[derive(Clone)]
pub struct ColorMap {
    width: u32,
    height: u32,
    /// The original pixels.
    given: Arc<Vec<u8>>,
    lineage: u64,
    written: Option<Arc<Written>>,
    /// The PNG or JPEG file that the map was read from, which a baked file copies.
    #[cfg(feature = "io")]
    pub(crate) file: Option<Arc<[u8]>>,
    /// The picture that the map was resampled from, and the transform from this map's texture coordinates to its own.
    /// A terrain's file stores that picture, since resampling loses detail.
    #[cfg(feature = "io")]
    pub(crate) uncropped: Option<Arc<(Self, glam::DAffine2)>>,
}

/// The tiles that have been written to. They override the original pixels.
struct Written {
    tiles: Table<Option<ColorTile>>,
    stamp: u64,
    /// All the pixels in one buffer, built on first use.
    joined: OnceLock<Vec<[u8; 4]>>,
}

#[derive(Clone)]
struct ColorTile {
    /// The row stride is the tile's own width, which is smaller at the map's right border.
    pixels: Arc<[[u8; 4]]>,
    /// The stamp of the last write to this tile.
    stamp: u64,
}

impl ColorMap {
    /// Takes four bytes a pixel: red, green, blue, alpha.
    ///
    /// # Errors
    /// The map is empty, too large, or `bytes` does not fit its size.
    pub fn from_rgba8(width: u32, height: u32, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes: Vec<u8> = bytes.into();
        check_size("colour map", width, height, Some((bytes.len(), 4)))?;
        Ok(Self {
            width,
            height,
            given: Arc::new(bytes),
            lineage: fresh_stamp(),
            written: None,
            #[cfg(feature = "io")]
            file: None,
            #[cfg(feature = "io")]
            uncropped: None,
        })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixels, row after row. The first call after a [write](Self::write) copies the whole map; [`get`](Self::get)
    /// avoids that copy.
    pub fn pixels(&self) -> &[[u8; 4]] {
        let Some(written) = &self.written else { return self.given.as_chunks().0 };
        written.joined.get_or_init(|| self.read(UVec2::ZERO, self.size()))
    }

    /// One pixel; `None` outside the map.
    pub fn get(&self, column: u32, row: u32) -> Option<[u8; 4]> {
        (column < self.width && row < self.height).then(|| self.run(column, row, 1)[0])
    }

    /// Overwrites the rectangle that starts at `corner` (column, row) and is `width` pixels wide.
    ///
    /// # Errors
    /// `pixels` is not a whole number of rows, or the rectangle extends outside the map. The map is then unchanged.
    pub fn write(&mut self, corner: [u32; 2], width: u32, pixels: &[[u8; 4]]) -> Result<()> {
        self.write_parts(&Part::all("colour edit", (corner, width, pixels), self.size().into(), [Wrap::Clamp; 2])?);
        Ok(())
    }

    pub(crate) fn write_parts(&mut self, parts: &[Part<'_, [u8; 4]>]) {
        let ([columns, rows], stamp) = ([self.width, self.height].map(|side| side.div_ceil(TILE)), fresh_stamp());
        let blank = || Table::new(vec![vec![None; columns as usize].into(); rows as usize]);
        // Take ownership, so that tiles which no clone shares are written in place.
        let mut tiles: Table<Option<ColorTile>> = self.written.take().map_or_else(blank, |written| {
            Arc::try_unwrap(written).map_or_else(|shared| shared.tiles.clone(), |own| own.tiles)
        });
        for part in parts {
            for (line, row) in part.rows() {
                for (column, span) in by_tile(part.first.x, line.len()) {
                    let (first, end) = tile_bounds(UVec2::new(column, row) / TILE, self.size());
                    let given = || ColorTile { pixels: self.read(first, end).into(), stamp };
                    let tile: &mut ColorTile =
                        tiles.row_mut(row / TILE)[(column / TILE) as usize].get_or_insert_with(given);
                    let start: usize = (row % TILE * (end.x - first.x) + column % TILE) as usize;
                    Arc::make_mut(&mut tile.pixels)[start..][..span.len()].copy_from_slice(&line[span]);
                    tile.stamp = stamp;
                }
            }
        }
        self.written = Some(Arc::new(Written { tiles, stamp, joined: OnceLock::new() }));
        #[cfg(feature = "io")]
        {
            (self.file, self.uncropped) = (None, None);
        }
    }

    pub(crate) fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    #[inline]
    fn written_tile(&self, place: UVec2) -> Option<&ColorTile> {
        self.written.as_ref()?.tiles.row(place.y)[place.x as usize].as_ref()
    }

    /// Each tile's first pixel, its exclusive end and its stamp. Equal stamps in two versions of the map imply equal
    /// tiles.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = ((UVec2, UVec2), u64)> {
        let stamp = |place: UVec2| self.written_tile(place).map_or(self.lineage, |tile| tile.stamp);
        tile_places(self.size()).map(move |place| (tile_bounds(place, self.size()), stamp(place)))
    }

    /// `count` pixels of a row, within one tile.
    #[inline]
    fn run(&self, column: u32, row: u32, count: usize) -> &[[u8; 4]] {
        let from: &[[u8; 4]] = match self.written_tile(UVec2::new(column, row) / TILE) {
            Some(tile) => {
                let width: u32 = (self.width - column / TILE * TILE).min(TILE);
                &tile.pixels[(row % TILE * width + column % TILE) as usize..]
            }
            None => &self.given.as_chunks().0[row as usize * self.width as usize + column as usize..],
        };
        &from[..count]
    }

    /// The pixels from `first` up to `end`, row after row, as contiguous slices.
    pub(crate) fn runs(&self, first: UVec2, end: UVec2) -> impl Iterator<Item = &[[u8; 4]]> {
        (first.y..end.y).flat_map(move |row| {
            by_tile(first.x, (end.x - first.x) as usize).map(move |(column, span)| self.run(column, row, span.len()))
        })
    }

    /// The pixels from `first` up to `end`, copied into one buffer.
    pub(crate) fn read(&self, first: UVec2, end: UVec2) -> Vec<[u8; 4]> {
        let mut pixels: Vec<[u8; 4]> = Vec::with_capacity((end - first).element_product() as usize);
        self.runs(first, end).for_each(|run| pixels.extend_from_slice(run));
        pixels
    }

    /// Whether the pixel at coordinates from 0 to 1 has less alpha than `cutoff`.
    pub(crate) fn is_cut_at(&self, uv: DVec2, cutoff: f32) -> bool {
        let pixel: UVec2 = (uv * self.size().as_dvec2()).as_uvec2().min(self.size() - 1);
        is_cut(self.run(pixel.x, pixel.y, 1)[0], cutoff)
    }

    /// How many of the pixels from `first` up to `end` have less alpha than `cutoff`.
    pub(crate) fn count_cut(&self, first: UVec2, end: UVec2, cutoff: f32) -> usize {
        self.runs(first, end).map(|run| run.iter().filter(|&&pixel| is_cut(pixel, cutoff)).count()).sum()
    }

    /// An id that a map shares with every edited version of it.
    pub(crate) fn lineage(&self) -> u64 {
        self.lineage
    }

    /// An id of this version. Maps with equal stamps have the same pixels.
    pub(crate) fn stamp(&self) -> u64 {
        self.written.as_ref().map_or(self.lineage, |written| written.stamp)
    }
}

fn is_cut(pixel: [u8; 4], cutoff: f32) -> bool {
    f32::from(pixel[3]) < cutoff * 255.0
}

impl std::fmt::Debug for ColorMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ColorMap({}x{})", self.width, self.height)
    }
}
