//! Converts distances on a map to distances on the ground, by the formulas of Snyder, "Map Projections: A Working
//! Manual".

use glam::{DMat2, DVec2};

/// An ellipsoid.
#[derive(Clone, Copy)]
pub(in crate::io) struct Body {
    radius: f64,
    eccentricity_squared: f64,
}

impl Body {
    pub const EARTH: Self = Self::new(6_378_137.0, 1.0 / 298.257_223_563);

    pub const fn new(radius: f64, flattening: f64) -> Self {
        Self { radius, eccentricity_squared: flattening * (2.0 - flattening) }
    }

    /// A sphere's inverse flattening is written as 0.
    pub fn with_inverse_flattening(radius: f64, inverse: f64) -> Self {
        Self::new(radius, if inverse > 1.0 { 1.0 / inverse } else { 0.0 })
    }

    /// The metres in a radian of longitude and of latitude, at a latitude in radians.
    pub fn radian(self, latitude: f64) -> DVec2 {
        let (sin, cos) = latitude.sin_cos();
        let shrink: f64 = 1.0 - self.eccentricity_squared * sin * sin;
        DVec2::new(cos / shrink.sqrt(), (1.0 - self.eccentricity_squared) / shrink.powf(1.5)) * self.radius
    }
}

/// The world projections that elevation data commonly uses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Mercator,
    /// Mercator's formulas for a sphere, on an ellipsoid's latitudes.
    WebMercator,
    Equirectangular,
    EqualArea,
    Sinusoidal,
}

/// Angles are in radians and lengths in metres.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub family: Family,
    /// The latitude at which the scale along the parallel is `scale`.
    pub parallel: f64,
    pub scale: f64,
    /// The latitude of the origin, for [`Family::Equirectangular`].
    pub latitude: f64,
    /// The false easting and northing.
    pub origin: DVec2,
}

impl Projection {
    /// From metres on the map to metres on the ground, around a point. `None` beyond a pole.
    pub fn to_ground(self, body: Body, point: DVec2) -> Option<DMat2> {
        let (Body { radius, eccentricity_squared }, DVec2 { x, y }) = (body, point - self.origin);
        // The map's metres in a radian of longitude.
        let across: f64 = match self.family {
            Family::Mercator | Family::EqualArea => body.radian(self.parallel).x * self.scale,
            _ => radius * self.parallel.cos(),
        };
        let latitude: f64 = match self.family {
            Family::Mercator => {
                let e: f64 = eccentricity_squared.sqrt();
                (0..8).fold(0.0, |guess: f64, _| (y / across + e * (e * guess.sin()).atanh()).sinh().atan())
            }
            Family::WebMercator => (y / across).sinh().atan(),
            Family::Equirectangular | Family::Sinusoidal => y / radius + self.latitude,
            Family::EqualArea => {
                let authalic: f64 = (y * across / (radius * radius * (1.0 - eccentricity_squared / 3.0))).asin();
                authalic + eccentricity_squared / 3.0 * (2.0 * authalic).sin()
            }
        };
        let radian: DVec2 = body.radian(within_poles(latitude)?);
        let east: f64 = radian.x / across;
        Some(match self.family {
            Family::Mercator => DMat2::from_diagonal(DVec2::splat(east)),
            Family::WebMercator => DMat2::from_diagonal(DVec2::new(east, radian.y * latitude.cos() / across)),
            Family::Equirectangular => DMat2::from_diagonal(DVec2::new(east, radian.y / radius)),
            Family::EqualArea => DMat2::from_diagonal(DVec2::new(east, 1.0 / east)),
            Family::Sinusoidal => DMat2::from_cols(DVec2::X, DVec2::new(x * latitude.tan() / radius, 1.0)),
        })
    }
}

pub(super) fn within_poles(latitude: f64) -> Option<f64> {
    (latitude.abs() < std::f64::consts::FRAC_PI_2).then_some(latitude)
}
