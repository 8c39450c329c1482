//! A height map with its reader's notes and warnings.

use super::survey::area::Area;
use crate::height::HeightMap;

/// The result of [`HeightReader::open_in`](super::HeightReader::open_in).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeightFile {
    /// The heights.
    pub map: HeightMap,
    /// Messages for the user about how the file was interpreted, such as the unit assumed where it names none.
    pub notes: Vec<String>,
    /// As `notes`, for assumptions that may well be wrong.
    pub warnings: Vec<String>,
    /// The area that the map covers, if the file is georeferenced.
    pub(super) area: Option<Area>,
}

impl HeightFile {
    pub(super) fn new(map: HeightMap) -> Self {
        Self { map, notes: Vec::new(), warnings: Vec::new(), area: None }
    }
}
