//! How the renderer lights and samples a picture.

use basrelief::glam::DVec3;
use basrelief::limits;
use basrelief::raster::{AntiAliasing, Background, Renderer, ViewMode};
use clap::{Args, ValueEnum};

use crate::typed;

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    Shaded,
    Wireframe,
    Level,
    Normals,
    Depth,
}

#[derive(Clone, Copy, ValueEnum)]
enum SampleCount {
    #[value(name = "1")]
    One,
    #[value(name = "4")]
    Four,
    #[value(name = "16")]
    Sixteen,
}

#[derive(Args)]
#[command(next_help_heading = "Shading")]
pub struct ShadingFlags {
    /// What to show of each surface
    #[arg(long, default_value = "shaded")]
    mode: ModeName,

    /// Samples for each pixel, to smooth edges
    #[arg(long, default_value = "1")]
    samples: SampleCount,

    /// Where the light comes from, in degrees: clockwise from north (-Z), and above the horizon
    #[arg(long, value_name = "AZIMUTH,ALTITUDE", value_parser = typed::numbers::<2>, default_value = "230,38")]
    sun: [f64; 2],

    /// The fraction of the light that is ambient, from 0 to 1
    #[arg(long, value_name = "A", value_parser = typed::share)]
    ambient: Option<f64>,

    /// Let the relief cast shadows
    #[arg(long)]
    shadows: bool,

    /// Fade into the horizon's colour over this distance
    #[arg(long, value_name = "DISTANCE", value_parser = typed::positive)]
    haze: Option<f64>,

    /// A solid background colour, as in 202830 [default: a sky]
    #[arg(long, value_name = "RRGGBB", value_parser = colour, conflicts_with = "transparent")]
    background: Option<[u8; 3]>,

    /// Give the background an alpha of 0
    #[arg(long)]
    transparent: bool,

    /// Width of the band around the screen in which triangles are not clipped; 0 clips at the screen's edge
    #[arg(long, value_name = "PX", value_parser = typed::count_in(0, limits::GUARD_BAND))]
    guard_band: Option<u32>,
}

fn colour(text: &str) -> Result<[u8; 3], &'static str> {
    let digits: &str = text.trim().trim_start_matches('#');
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, red, green, blue]) if digits.len() == 6 => Ok([red, green, blue]),
        _ => Err("give six hexadecimal digits, as in 202830"),
    }
}

impl ShadingFlags {
    pub fn towards_sun(&self) -> DVec3 {
        let [azimuth, altitude] = self.sun.map(f64::to_radians);
        DVec3::new(azimuth.sin() * altitude.cos(), altitude.sin(), -azimuth.cos() * altitude.cos())
    }

    pub fn mode(&self) -> ViewMode {
        match self.mode {
            ModeName::Shaded => ViewMode::Shaded,
            ModeName::Wireframe => ViewMode::Wireframe,
            ModeName::Level => ViewMode::Level,
            ModeName::Normals => ViewMode::Normals,
            ModeName::Depth => ViewMode::Depth,
        }
    }

    pub fn renderer(&self) -> Renderer {
        let samples: AntiAliasing = match self.samples {
            SampleCount::One => AntiAliasing::Off,
            SampleCount::Four => AntiAliasing::X4,
            SampleCount::Sixteen => AntiAliasing::X16,
        };
        let background: Background = match self.background {
            _ if self.transparent => Background::Transparent,
            Some(colour) => Background::Solid(colour),
            None => Background::default(),
        };
        let mut renderer: Renderer = Renderer::new()
            .mode(self.mode())
            .anti_aliasing(samples)
            .sun(self.towards_sun())
            .shadows(self.shadows)
            .background(background);
        renderer = self.ambient.into_iter().fold(renderer, |renderer, share| renderer.ambient(share as f32));
        renderer = self.haze.into_iter().fold(renderer, Renderer::haze);
        self.guard_band.into_iter().fold(renderer, Renderer::guard_band)
    }
}
