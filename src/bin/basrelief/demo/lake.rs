//! Still water around the demo's mountain, drawn with a reflected view.

use basrelief::ColorMap;
use basrelief::geometry::Plane;
use basrelief::glam::{DVec3, Vec3, Vec4};
use basrelief::raster::{AntiAliasing, Background, Picture, Renderer, ViewMode};

use super::scenes::WATER_LEVEL;
use super::{HORIZON, Stage};
use crate::failure::Outcome;

const DEEP_WATER: Vec4 = Vec4::new(14.0, 44.0, 62.0, 255.0);

pub fn draw(stage: &mut Stage, mode: ViewMode) -> Outcome<ColorMap> {
    let surface: Plane = Plane::through(DVec3::Y * WATER_LEVEL, DVec3::Y)?;
    let land: Picture = stage.draw(stage.lit().mode(mode), stage.view.clone().clip_plane(surface))?;
    let quick: Renderer = stage.lit().mode(mode).anti_aliasing(AntiAliasing::Off);
    let mirrored: Picture = stage.draw(quick, stage.view.clone().reflected(surface))?;
    let outline: Renderer = stage.lit().mode(ViewMode::Normals).shadows(false).background(Background::Transparent);
    let cover: Picture = stage.draw(outline, stage.view.clone().clip_plane(surface))?;

    let (width, height) = (land.width() as usize, land.height() as usize);
    let color = |picture: &Picture, column: usize, row: usize| {
        Vec4::from(picture.pixels()[row.min(height - 1) * width + column].map(f32::from))
    };
    let pixel = |index: usize| {
        let (column, row) = (index % width, index / width);
        // The slope at which this row's rays meet the water.
        let slope: f32 = stage.shot.downward_slope((row as f64 + 0.5) / height as f64) as f32;
        if slope <= 0.0 {
            return color(&land, column, row);
        }
        // Ripples stretch a reflection towards the eye, and water reflects less at steeper angles.
        let reach: usize = (0.035 * slope * height as f32) as usize;
        let rows = row.saturating_sub(reach)..row + reach + 1;
        let reflection: Vec4 = rows.clone().map(|row| color(&mirrored, column, row)).sum::<Vec4>() / rows.len() as f32;
        let water: Vec4 = DEEP_WATER.lerp(reflection, (1.0 - slope.min(1.0)).powi(3));
        // Where land covers only part of a pixel, the rest holds sky, which is replaced by water. The renderer averages
        // squared colours.
        let (drawn, sky) = (color(&land, column, row), Vec3::from(HORIZON.map(f32::from)).extend(255.0));
        let uncovered: f32 = 1.0 - color(&cover, column, row).w / 255.0;
        (drawn * drawn + (water * water - sky * sky) * uncovered).max(Vec4::ZERO).sqrt()
    };
    let bytes = (0..width * height).flat_map(|index| pixel(index).round().to_array().map(|band| band as u8));
    Ok(ColorMap::from_rgba8(land.width(), land.height(), bytes.collect::<Vec<u8>>())?)
}
