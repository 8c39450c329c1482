//! Renderer settings.

use glam::{DVec3, Vec3};

use crate::error::{Error, Result};
use crate::limits;

/// The number of samples per pixel. Every sample is shaded, so the cost grows with their number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AntiAliasing {
    /// One, at the pixel's centre.
    #[default]
    Off,
    /// A grid of 2×2.
    X4,
    /// A grid of 4×4.
    X16,
}

impl AntiAliasing {
    /// The base-2 logarithm of the samples along one side of a pixel.
    pub(crate) fn shift(self) -> u32 {
        match self {
            Self::Off => 0,
            Self::X4 => 1,
            Self::X16 => 2,
        }
    }
}

/// What shows where nothing was drawn. Colours are sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Background {
    /// Alpha 0.
    Transparent,
    /// One colour.
    Solid([u8; 3]),
    /// A gradient by the direction of each ray, with +Y up.
    Sky {
        /// The colour at and below the horizon.
        horizon: [u8; 3],
        /// The colour straight overhead.
        zenith: [u8; 3],
    },
}

impl Background {
    pub(crate) const CLEAR_DAY: [[u8; 3]; 2] = [[214, 224, 234], [74, 126, 200]];
}

impl Default for Background {
    /// A clear day's sky.
    fn default() -> Self {
        Self::Sky { horizon: Self::CLEAR_DAY[0], zenith: Self::CLEAR_DAY[1] }
    }
}

/// What the picture shows of each surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewMode {
    /// The surface's colour, lit.
    #[default]
    Shaded,
    /// The edges of the visible triangles, on lit clay.
    Wireframe,
    /// A colour for each level of patch, lit. Seams are white.
    Level,
    /// The shading normal in world space: x, y and z from −1 to 1 are red, green and blue from 0 to 255.
    Normals,
    /// The distance along the view: white at the nearest sample and black at the farthest.
    Depth,
}

impl ViewMode {
    pub(crate) fn is_lit(self) -> bool {
        !matches!(self, Self::Normals | Self::Depth)
    }
}

/// The settings of a software [`Renderer`](crate::raster::Renderer), in a form that another renderer can copy.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub(crate) guard_band: u32,
    pub(crate) anti_aliasing: AntiAliasing,
    pub(crate) sun: DVec3,
    pub(crate) ambient: f32,
    pub(crate) shadows: bool,
    pub(crate) background: Background,
    pub(crate) haze: Option<f64>,
    pub(crate) mode: ViewMode,
    pub(crate) occlusion_culling: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            guard_band: 4096,
            anti_aliasing: AntiAliasing::default(),
            sun: DVec3::new(0.55, 0.62, 0.56),
            ambient: 0.2,
            shadows: false,
            background: Background::default(),
            haze: None,
            mode: ViewMode::default(),
            occlusion_culling: true,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        if self.guard_band > limits::GUARD_BAND {
            return Err(Error::setting(
                "guard band",
                self.guard_band,
                &format!("at most {} pixels", limits::GUARD_BAND),
            ));
        }
        if self.sun.try_normalize().is_none() {
            return Err(Error::setting("sun", self.sun, "a finite direction toward the sun that is not zero"));
        }
        if !(0.0..=1.0).contains(&self.ambient) {
            return Err(Error::setting("ambient light", self.ambient, "a share from 0 to 1"));
        }
        match self.haze {
            Some(distance) if distance.is_nan() || distance <= 0.0 => {
                Err(Error::setting("haze", distance, "a positive distance"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn toward_sun(&self) -> Vec3 {
        self.sun.normalize().as_vec3()
    }
}
