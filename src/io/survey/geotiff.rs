//! The tags and keys of OGC's GeoTIFF 1.1, as GDAL reads them.

use glam::{DAffine2, DVec2};
use tiff_reader::Ifd;

use super::crs::{Crs, DEGREE};
use super::ground::{Body, Family, Projection};
use super::wkt::Node;
use super::{Survey, epsg};

const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const TRANSFORMATION: u16 = 34264;
const KEYS: u16 = 34735;
const KEY_NUMBERS: u16 = 34736;
const KEY_TEXTS: u16 = 34737;

/// The value of a key whose definition is given by other keys.
const USER_DEFINED: u16 = 32767;

#[derive(Clone, Copy)]
enum Key {
    ModelType = 1024,
    GeodeticCrs = 2048,
    EllipsoidUnit = 2052,
    AngularUnit = 2054,
    AngularUnitSize = 2055,
    SemiMajorAxis = 2057,
    SemiMinorAxis = 2058,
    InverseFlattening = 2059,
    ProjectedCrs = 3072,
    Method = 3075,
    LinearUnit = 3076,
    LinearUnitSize = 3077,
    StandardParallel = 3078,
    FalseEasting = 3082,
    FalseNorthing = 3083,
    CenterLatitude = 3089,
    Scale = 3092,
    VerticalCrs = 4096,
    VerticalUnit = 4099,
}

struct Keys<'a> {
    /// Each is an id, the tag that holds the value or 0, a count, and the value or its index in that tag.
    entries: &'a [[u16; 4]],
    numbers: Vec<f64>,
    texts: &'a str,
}

impl Keys<'_> {
    fn value(&self, key: Key, tag: u16) -> Option<u16> {
        self.entries.iter().find(|entry| entry[..2] == [key as u16, tag]).map(|entry| entry[3])
    }

    fn code(&self, key: Key) -> Option<u16> {
        self.value(key, 0).filter(|code| (1..USER_DEFINED).contains(code))
    }

    fn number(&self, key: Key) -> Option<f64> {
        self.numbers.get(usize::from(self.value(key, KEY_NUMBERS)?)).copied().filter(|number| number.is_finite())
    }

    fn unit(&self, code: Key, size: Key) -> Option<f64> {
        self.code(code).and_then(epsg::unit).or_else(|| self.number(size).filter(|size| *size > 0.0))
    }

    /// An explicit key overrides what a system's code implies. Also returns an unknown code, if there is one.
    fn crs(&self) -> (Crs, Option<u16>) {
        let (mut crs, mut unknown) = (Crs::UNKNOWN, None);
        let mut read = |key: Key, crs: &mut Crs| match self.code(key).map(|code| epsg::system(code).ok_or(code)) {
            Some(Ok(system)) => crs.read(&system),
            Some(Err(code)) => unknown = Some(code),
            None => {}
        };
        let is_angular: bool = self.code(Key::ModelType).map_or_else(
            || self.value(Key::ProjectedCrs, 0).is_none() && self.value(Key::GeodeticCrs, 0).is_some(),
            |model| model == 2,
        );
        read(Key::GeodeticCrs, &mut crs);
        crs.body = self.body().unwrap_or(crs.body);
        if is_angular {
            crs.is_angular = true;
            crs.unit = self.unit(Key::AngularUnit, Key::AngularUnitSize).or(crs.unit).or(Some(DEGREE));
        } else {
            crs = Crs { body: crs.body, ..Crs::UNKNOWN };
            read(Key::ProjectedCrs, &mut crs);
            crs.unit = self.unit(Key::LinearUnit, Key::LinearUnitSize).or(crs.unit);
            crs.projection = crs.projection.or_else(|| self.projection(crs.unit.unwrap_or(1.0)));
            // Miller's, Robinson's and van der Grinten's.
            crs.is_distorted |= matches!(self.code(Key::Method), Some(20 | 23 | 25));
        }
        // Esri and GDAL put a definition that keys cannot express in a citation.
        let cited: Option<&str> = self.texts.split('|').find_map(|text| text.strip_prefix("ESRI PE String = "));
        if let Some(definition) = cited.filter(|_| self.code(Key::ProjectedCrs).is_none()).and_then(Node::parse) {
            crs.read(&definition);
        }
        // GeoTIFF 1.0 had its own codes here, which EPSG assigns to systems without heights.
        let mut vertical: Crs = Crs::UNKNOWN;
        self.code(Key::VerticalCrs).and_then(epsg::system).into_iter().for_each(|system| vertical.read(&system));
        crs.is_depth |= vertical.is_depth;
        crs.height_unit =
            self.code(Key::VerticalUnit).and_then(epsg::unit).or(vertical.height_unit).or(crs.height_unit);
        let is_unknown = |code: &u16| epsg::unit(*code).is_none();
        let units = [Key::LinearUnit, Key::VerticalUnit].into_iter().filter_map(|key| self.code(key));
        (crs, unknown.or_else(|| units.into_iter().find(is_unknown)))
    }

    fn body(&self) -> Option<Body> {
        let major: f64 = self.number(Key::SemiMajorAxis).filter(|axis| *axis > 0.0)?;
        let radius: f64 = major * self.code(Key::EllipsoidUnit).and_then(epsg::unit).unwrap_or(1.0);
        Some(match self.number(Key::SemiMinorAxis) {
            Some(minor) => Body::new(radius, 1.0 - minor / major),
            None => Body::with_inverse_flattening(radius, self.number(Key::InverseFlattening).unwrap_or(0.0)),
        })
    }

    fn projection(&self, unit: f64) -> Option<Projection> {
        let family: Family = match self.code(Key::Method)? {
            7 => Family::Mercator,
            17 => Family::Equirectangular,
            24 => Family::Sinusoidal,
            28 => Family::EqualArea,
            _ => return None,
        };
        let or_zero = |key: Key| self.number(key).unwrap_or(0.0);
        Some(Projection {
            family,
            parallel: or_zero(Key::StandardParallel) * DEGREE,
            scale: self.number(Key::Scale).unwrap_or(1.0),
            latitude: or_zero(Key::CenterLatitude) * DEGREE,
            origin: DVec2::new(or_zero(Key::FalseEasting), or_zero(Key::FalseNorthing)) * unit,
        })
    }
}

impl Survey {
    /// Returns whether the image has any of the tags.
    pub(super) fn read_geotiff(&mut self, image: &Ifd) -> bool {
        let numbers = |tag: u16| image.tag(tag).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default();
        let directory: &[u16] = image.tag(KEYS).and_then(|tag| tag.value.as_u16_slice()).unwrap_or_default();
        let keys: Keys<'_> = Keys {
            entries: directory.as_chunks().0.get(1..).unwrap_or_default(),
            numbers: numbers(KEY_NUMBERS),
            texts: image.tag(KEY_TEXTS).and_then(|tag| tag.value.as_str()).unwrap_or_default(),
        };
        let (crs, unknown) = keys.crs();
        self.crs = crs;
        self.warnings
            .extend(unknown.map(|code| format!("EPSG:{code} is not known, so the size of its cells may be wrong")));

        let (scale, ties) = (numbers(PIXEL_SCALE), numbers(TIE_POINTS));
        let [column, row, value, x, y, z] = ties.first_chunk().copied().unwrap_or_default();
        match (&scale[..], &numbers(TRANSFORMATION)[..]) {
            (&[across, down, ..], _) if across != 0.0 && down != 0.0 => {
                if down < 0.0 {
                    self.warnings.push("its pixel height is negative; as in GDAL, north is assumed to be up".into());
                }
                let step: DVec2 = DVec2::new(across, -down.abs());
                let corner: DVec2 = DVec2::new(x, y) - DVec2::new(column, row) * step;
                self.transform = Some(DAffine2::from_scale_angle_translation(step, 0.0, corner));
            }
            (_, &[a, b, _, x, e, f, _, y, ..]) => self.transform = Some(DAffine2::from_cols_array(&[a, e, b, f, x, y])),
            _ if ties.len() > 6 => {
                self.warnings.push("it is georeferenced only by control points, and those are not read".into())
            }
            _ => {}
        }
        // With a vertical system, GDAL stores a single band's scale and offset here.
        let has_heights: bool = keys.value(Key::VerticalCrs, 0).is_some() && image.samples_per_pixel() == 1;
        if let Some(&rise) = scale.get(2).filter(|rise| rise.is_normal() && has_heights) {
            let band = self.bands.entry(0).or_default();
            (band.scale, band.offset) = (Some(rise), Some(z - value * rise));
        }
        [KEYS, PIXEL_SCALE, TRANSFORMATION].into_iter().any(|tag| image.tag(tag).is_some())
    }
}
