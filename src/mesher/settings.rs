//! The public builder and its checks.

use super::effort::Effort;
use super::job::EdgeLimit;
use super::walls::Walls;
use crate::error::{Error, ErrorKind, Result};
use crate::height::HeightMap;

/// Turns a whole height map into few triangles.
///
/// Sample (column, row) is at `x = column × cell size`, `z = row × cell size`, `y = value × height scale`. Cells with a
/// hole at a corner are left open. The work runs on the current `rayon` pool, and the mesh is the same for any number
/// of threads.
///
/// ```
/// use basrelief::{HeightMap, Mesher};
///
/// let hills = HeightMap::from_fn(129, 129, |x, z| (x as f32 / 9.0).sin() * (z as f32 / 13.0).cos())?;
/// let meshed = Mesher::new().height_scale(10.0).tolerance(0.25).mesh(&hills)?;
/// assert!(meshed.error <= 0.25);
/// assert!(meshed.mesh.triangles.len() < 2 * 128 * 128 / 10);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Mesher {
    pub(super) tolerance: Option<f64>,
    pub(super) max_triangles: Option<usize>,
    pub(super) effort: Effort,
    pub(super) height_scale: f64,
    cell_size: Option<[f64; 2]>,
    longest_edge: Option<f64>,
    pub(super) locked_borders: bool,
    pub(super) walls: Option<Walls>,
    pub(super) normals: bool,
    pub(super) uvs: bool,
    pub(super) quantize: bool,
}

impl Default for Mesher {
    fn default() -> Self {
        Self::new()
    }
}

impl Mesher {
    /// A mesher with the default of every setting.
    pub fn new() -> Self {
        Self {
            tolerance: None,
            max_triangles: None,
            effort: Effort::default(),
            height_scale: 1.0,
            cell_size: None,
            longest_edge: None,
            locked_borders: false,
            walls: None,
            normals: false,
            uvs: false,
            quantize: false,
        }
    }

    /// The largest vertical distance from any sample to the mesh, in world units.
    ///
    /// The default is 0.5% of the distance from the lowest sample to the highest, or 0 with a cap on triangles.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// A hard cap on triangles, counting any skirt or base. It takes priority over the tolerance.
    ///
    /// The map is meshed several times, to find the finest tolerance that fits.
    pub fn max_triangles(self, count: usize) -> Self {
        Self { max_triangles: Some(count), ..self }
    }

    /// The default is [`Effort::Balanced`].
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// World units for each unit of the map's values. The default is 1; a negative scale turns hills into hollows.
    pub fn height_scale(self, scale: f64) -> Self {
        Self { height_scale: scale, ..self }
    }

    /// World units between columns and between rows. The default is the map's own cell size, or else 1.
    pub fn cell_size(self, size: impl Into<[f64; 2]>) -> Self {
        Self { cell_size: Some(size.into()), ..self }
    }

    /// The maximum length of an edge of the surface, in world units and seen from above, for meshes that will be bent.
    pub fn longest_edge(self, length: f64) -> Self {
        Self { longest_edge: Some(length), ..self }
    }

    /// Makes every sample on the map's border a vertex at its own height. Maps that share a row or column of samples
    /// then meet exactly, whatever their tolerances and efforts.
    pub fn locked_borders(self, locked: bool) -> Self {
        Self { locked_borders: locked, ..self }
    }

    /// Adds a skirt `depth` world units deep below the map's border, in place of a base. It hides the gap between
    /// neighbouring maps if it is at least as deep as the sum of their tolerances.
    pub fn skirt(self, depth: f64) -> Self {
        Self { walls: Some(Walls::Skirt(depth)), ..self }
    }

    /// Closes the mesh for printing, in place of a skirt: adds a floor `thickness` world units below the lowest sample,
    /// and walls along the border and around every hole. Where two parts would touch only at a corner, that sample
    /// becomes a hole too. To close the voids in survey data, [fill them](HeightMap::with_holes_filled) first.
    pub fn base(self, thickness: f64) -> Self {
        Self { walls: Some(Walls::Base(thickness)), ..self }
    }

    /// As [`base`](Self::base), with the floor at `y = height`, so that separately meshed tiles share one floor level.
    /// The height must be below the lowest sample.
    pub fn floor(self, height: f64) -> Self {
        Self { walls: Some(Walls::Floor(height)), ..self }
    }

    /// Fills [`Mesh::normals`](crate::Mesh::normals) from the triangles, and splits vertices at creases. A mesh with
    /// locked borders, a skirt or a floor is treated as a tile: along its border, the normals come from the samples.
    pub fn normals(self, wanted: bool) -> Self {
        Self { normals: wanted, ..self }
    }

    /// Fills [`Mesh::uvs`](crate::Mesh::uvs), from (0, 0) at the first sample to (1, 1) at the last.
    pub fn uvs(self, wanted: bool) -> Self {
        Self { uvs: wanted, ..self }
    }

    /// Rounds heights to a step that uses up to an eighth of the tolerance, so that a GLB can store positions in 16
    /// bits. It has no effect with [locked borders](Self::locked_borders), which must keep their heights.
    pub fn quantize(self, quantize: bool) -> Self {
        Self { quantize, ..self }
    }

    /// Checks the settings against a map. Returns the cell size to use, and the limit on edges.
    pub(super) fn check(&self, map: &HeightMap) -> Result<([f64; 2], Option<EdgeLimit>)> {
        let require = |holds: bool, name: &str, value: f64, wanted: &str| match holds && value.is_finite() {
            true => Ok(()),
            false => Err(Error::setting(name, value, wanted)),
        };
        if map.width().min(map.height()) < 2 {
            let cause: String = format!("{}x{} samples span no cell", map.width(), map.height());
            return Err(Error::new(ErrorKind::InvalidMap, "height map", cause, "give at least 2 samples each way"));
        }
        if let Some(tolerance) = self.tolerance {
            require(tolerance >= 0.0, "tolerance", tolerance, "zero or a positive distance")?;
        }
        if let Some(count) = self.max_triangles {
            require(count >= 2, "max triangles", count as f64, "at least 2")?;
        }
        require(true, "height scale", self.height_scale, "a finite number")?;
        let cell_size: [f64; 2] = self.cell_size.or(map.cell_size()).unwrap_or([1.0; 2]);
        for size in cell_size {
            require((1e-30..=1e30).contains(&size), "cell size", size, "a positive distance, from 1e-30 to 1e30")?;
        }
        match self.walls {
            Some(Walls::Skirt(depth)) => {
                require(depth > 0.0 && depth <= 1e30, "skirt", depth, "a positive depth up to 1e30")?
            }
            Some(Walls::Base(depth)) => {
                require(depth > 0.0 && depth <= 1e30, "base", depth, "a positive thickness up to 1e30")?
            }
            Some(Walls::Floor(height)) => {
                require(height.abs() <= 1e30, "floor", height, "a height from -1e30 to 1e30")?
            }
            None => {}
        }
        if let Some(length) = self.longest_edge {
            let diagonal: f64 = cell_size[0].hypot(cell_size[1]);
            require(length >= diagonal, "longest edge", length, &format!("at least a cell's diagonal, {diagonal}"))?;
        }
        Ok((cell_size, self.longest_edge.map(|length| EdgeLimit { length, cell_size })))
    }
}
