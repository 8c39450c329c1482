//! A height map with what its reader has to say of it.

use super::survey::area::Area;
use crate::height::HeightMap;

/// What [`HeightReader::open_in`](super::HeightReader::open_in) gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeightFile {
    /// The heights.
    pub map: HeightMap,
    /// How the file was read where it left room, as in a unit that it does not name, in words for the user.
    pub notes: Vec<String>,
    /// As `notes`, where the choice may well be wrong.
    pub warnings: Vec<String>,
    /// The ground that it covers, if the file says.
    pub(super) area: Option<Area>,
}

impl HeightFile {
    pub(super) fn new(map: HeightMap) -> Self {
        Self { map, notes: Vec::new(), warnings: Vec::new(), area: None }
    }
}
