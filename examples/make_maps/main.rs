//! Generates the maps in `data/`.
//!
//! `cargo run --release --example make_maps -- data`

mod boulders;
mod bricks;
mod crag;
mod erosion;
mod forest;
mod gravel;
mod grid;
mod mountain;
mod mud;
#[path = "../../src/bin/basrelief/demo/noise.rs"]
mod noise;
mod rock;
mod shard;
mod stone;
mod surface;
mod turf;

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageBuffer, Luma, Rgb, RgbImage};

use crate::grid::Grid;
use crate::noise::ramp;

/// Heights from 0 to 1, and sRGB colours from 0 to 255.
type Maps = (Grid<f32>, Grid<Vec3>);

fn main() -> Result<(), Box<dyn Error>> {
    let folder: PathBuf = std::env::args_os().nth(1).ok_or("name the folder to write into")?.into();
    for (name, (heights, colors), bits) in [
        ("bricks", bricks::maps(), 10),
        ("rock", rock::maps(), 11),
        ("mountain", mountain::maps(), 12),
        ("gravel", gravel::maps(), 10),
        ("boulders", boulders::maps(), 11),
        ("mud", mud::maps(), 7),
        ("turf", turf::maps(), 8),
        ("crag", crag::maps(), 9),
        ("forest", forest::maps(), 6),
    ] {
        save_heights(&folder.join(format!("{name}_height.png")), &heights, bits)?;
        save_colors(&folder.join(format!("{name}_color.jpg")), &colors)?;
    }
    save_heights(&folder.join("stairs_height.png"), &Grid::from_fn(256, stairs), 16)?;
    save_heights(&folder.join("button_height.png"), &Grid::from_fn(128, button), 12)
}

/// Eight steps that rise towards the first row, between two sloping walls, with ground all around.
fn stairs(at: Vec2) -> f32 {
    let (climbed, aside) = ((0.9375 - at.y) / 0.75, (at.x - 0.5).abs());
    match aside {
        _ if climbed < 0.0 || at.y < 0.03125 => 0.0,
        ..0.25 => (climbed * 8.0).ceil().min(8.0) / 10.0,
        ..0.3125 => climbed.min(1.0) * 0.8 + 0.2,
        _ => 0.0,
    }
}

/// A domed button in a ring, on a plate at height 0.
fn button(at: Vec2) -> f32 {
    let radius: f32 = at.distance(Vec2::splat(0.5));
    let ring: f32 = 0.3 * (1.0 - ((radius - 0.37) / 0.07).powi(2)).max(0.0).sqrt();
    ring.max((1.0 - 3.0 * radius * radius) * ramp(0.3, 0.26, radius))
}

/// A 16-bit PNG that uses only `bits` of them, since the rest would be noise that doubles the file.
fn save_heights(path: &Path, heights: &Grid<f32>, bits: u32) -> Result<(), Box<dyn Error>> {
    let step: f32 = (1 << (16 - bits)) as f32;
    let levels = heights.values.iter().map(|height| ((height * 65535.0 / step).round() * step) as u16);
    let side: u32 = heights.side as u32;
    let picture =
        ImageBuffer::<Luma<u16>, _>::from_vec(side, side, levels.collect()).ok_or("the grid is not square")?;
    let file: BufWriter<File> = BufWriter::new(File::create(path)?);
    Ok(picture.write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Paeth))?)
}

fn save_colors(path: &Path, colors: &Grid<Vec3>) -> Result<(), Box<dyn Error>> {
    let pixel = |x: u32, y: u32| Rgb(colors.get(x as isize, y as isize).round().to_array().map(|band| band as u8));
    let picture: RgbImage = RgbImage::from_fn(colors.side as u32, colors.side as u32, pixel);
    Ok(picture.write_with_encoder(JpegEncoder::new_with_quality(BufWriter::new(File::create(path)?), 80))?)
}
