//! The metadata of a survey (a georeferenced raster): where its samples lie on the ground, and what their values mean.

pub(super) mod area;
mod crs;
mod epsg;
mod gdal;
mod geotiff;
mod ground;
mod placement;
mod scaling;
mod wkt;

use glam::{DAffine2, DMat2, DVec2, UVec2};
use rustc_hash::FxHashMap;
use tiff_reader::Ifd;

use self::area::Area;
use self::crs::Crs;
pub(super) use self::gdal::number;
pub(super) use self::ground::Body;
use self::placement::Placement;
pub(super) use self::scaling::Scaling;
use super::height_file::HeightFile;
use super::source::Source;
use crate::error::Result;
use crate::height::{ColorMap, HeightMap};

/// A grid without a unit is assumed to be in degrees if its cell size is below the first number, and the ratio of its
/// relief to its width is above the second.
const SIGNS_OF_DEGREES: [f64; 2] = [0.1, 5.0];

#[derive(Clone, Default)]
struct Band {
    scale: Option<f64>,
    offset: Option<f64>,
    nodata: Option<f64>,
    unit: Option<String>,
}

#[derive(Clone)]
pub(super) struct Survey {
    /// From columns and rows, counted from the corner of the first pixel, to the coordinates of `crs`.
    transform: Option<DAffine2>,
    crs: Crs,
    /// By band index, from 0.
    bands: FxHashMap<usize, Band>,
    /// The default for bands without their own.
    nodata: Option<f64>,
    warnings: Vec<String>,
}

impl Survey {
    fn new(transform: Option<DAffine2>, nodata: Option<f64>) -> Self {
        Self { transform, crs: Crs::UNKNOWN, bands: FxHashMap::default(), nodata, warnings: Vec::new() }
    }

    /// `None` for an ordinary picture.
    pub fn of_tiff(source: &Source, image: &Ifd) -> Result<Option<Self>> {
        let mut survey: Self = Self::new(None, None);
        let mut is_survey: bool = survey.read_geotiff(image) | survey.read_gdal_tags(source, image)?;
        if survey.transform.is_none() && survey.read_world_file(source)? {
            survey.read_projection_file(source)?;
            is_survey = true;
        }
        is_survey |= survey.read_auxiliary(source)?;
        Ok(is_survey.then_some(survey))
    }

    /// For a format that holds no more than a transform and nodata.
    pub fn of_grid(source: &Source, transform: DAffine2, nodata: f64) -> Result<Self> {
        let mut survey: Self = Self::new(Some(transform), Some(nodata));
        survey.read_projection_file(source)?;
        survey.read_auxiliary(source)?;
        Ok(survey)
    }

    pub fn nodata(&self, band: usize) -> Option<f64> {
        self.bands.get(&band).and_then(|band| band.nodata).or(self.nodata)
    }

    /// A band's scale, offset and nodata value. Depths are negated to give heights.
    pub fn scaling(&self, band: usize) -> Scaling {
        let (given, sign) = (self.bands.get(&band), if self.crs.is_depth { -1.0 } else { 1.0 });
        let (scale, offset) =
            (given.and_then(|it| it.scale).unwrap_or(1.0), given.and_then(|it| it.offset).unwrap_or(0.0));
        Scaling::new(sign * scale, sign * offset + 0.0, self.nodata(band))
    }

    /// Orients a band's heights with north at the top, and gives them a cell size in the unit of the heights.
    pub fn place(mut self, map: HeightMap, band: usize) -> Result<HeightFile> {
        let mut file: HeightFile = HeightFile { warnings: std::mem::take(&mut self.warnings), ..HeightFile::new(map) };
        if self.crs.is_depth {
            file.notes.push("its values are depths, and were negated".into());
        }
        if self.crs.is_distorted {
            file.warnings
                .push("its projection is assumed to be true to scale, which it is not; warp it to a local one".into());
        }
        let Some(transform) = self.transform() else { return Ok(file) };
        let size: UVec2 = UVec2::new(file.map.width(), file.map.height());
        let steps: DMat2 = self.to_height_units(transform, band, &mut file) * transform.matrix2;
        let Some(placement) = Placement::new(size, steps) else {
            file.warnings.push("its cells have no usable size or shape, so squares of 1 are assumed".into());
            return Ok(file);
        };
        if placement.is_skewed {
            file.notes.push("its grid is skewed on the ground, and was resampled along its rows".into());
        } else if placement.moves_samples() {
            file.notes.push("its grid was flipped or turned, to have north at the top".into());
        }
        if placement.north.abs() >= 0.05 {
            file.notes.push(format!("north is {:.1}° clockwise from the top", placement.north));
        }
        Ok(HeightFile { map: placement.heights(file.map)?, area: Some(placement.area(transform)), ..file })
    }

    /// Orients a colour map with north at the top, and returns the area that it covers.
    pub fn place_colors(&self, map: ColorMap) -> Result<(ColorMap, Option<Area>)> {
        let size: UVec2 = UVec2::new(map.width(), map.height());
        let placed = self.transform().and_then(|transform| {
            let to_ground: Option<DMat2> = self.crs.to_ground(transform.transform_point2(size.as_dvec2() / 2.0));
            Some((Placement::new(size, to_ground.unwrap_or(self.crs.axes) * transform.matrix2)?, transform))
        });
        let Some((placement, transform)) = placed else { return Ok((map, None)) };
        Ok((placement.colors(map)?, Some(placement.area(transform))))
    }

    /// Ignores the default transform that GDAL gives an ordinary picture: steps of 1, with y running down.
    fn transform(&self) -> Option<DAffine2> {
        self.transform.filter(|transform| self.crs.unit.is_some() || transform.matrix2 != DMat2::IDENTITY)
    }

    /// From the system's coordinates to east and north in the unit of the heights, at the middle of the map.
    /// Assumptions are added to `file`'s notes and warnings.
    fn to_height_units(&self, transform: DAffine2, band: usize, file: &mut HeightFile) -> DMat2 {
        let (mut crs, size) = (self.crs, UVec2::new(file.map.width(), file.map.height()).as_dvec2());
        let middle: DVec2 = transform.transform_point2(size / 2.0);
        if crs.unit.is_none() && looks_like_degrees(transform, size, &file.map) {
            file.warnings.push("it names no unit; by the size of its cells, they are assumed to be in degrees".into());
            crs = Crs { height_unit: crs.height_unit, ..Crs::DEGREES };
        }
        let (Some(unit), Some(to_ground)) = (crs.unit, crs.to_ground(middle)) else {
            let assumed: &str = "so its cells are assumed to be in the unit of its heights";
            match crs.unit {
                Some(_) => file.warnings.push(format!("its coordinates lie beyond a pole, {assumed}")),
                None => file.notes.push(format!("it names no unit for its grid, {assumed}")),
            }
            return crs.axes;
        };
        let named: Option<&String> = self.bands.get(&band).and_then(|band| band.unit.as_ref());
        let height_unit: f64 = named.and_then(|name| epsg::unit_named(name)).or(crs.height_unit).unwrap_or_else(|| {
            let lack: String = named.map_or("it names no unit for its heights".into(), |it| {
                format!("its heights' unit {it:?} is not known")
            });
            // A grid in feet often has heights in feet, but a grid in kilometres or chains implies nothing.
            let is_feet: bool = !crs.is_angular && (0.30..0.31).contains(&unit);
            let assumed: &str = if is_feet { "feet are assumed, as in its grid" } else { "metres are assumed" };
            let is_usual: bool = named.is_none() && (crs.is_angular || unit == 1.0);
            if is_usual { &mut file.notes } else { &mut file.warnings }.push(format!("{lack}, so {assumed}"));
            if is_feet { unit } else { 1.0 }
        });
        to_ground * height_unit.recip()
    }
}

fn looks_like_degrees(transform: DAffine2, size: DVec2, map: &HeightMap) -> bool {
    let (steps, [cell, steepness]) = (transform.matrix2, SIGNS_OF_DEGREES);
    let [low, high] = map.range().unwrap_or_default();
    transform.transform_point2(size / 2.0).abs().cmplt(DVec2::new(360.0, 90.0)).all()
        && steps.x_axis.length() < cell
        && f64::from(high - low) > steepness * (steps * size).abs().max_element()
}
