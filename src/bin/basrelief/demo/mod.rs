//! `basrelief demo`.

mod cover;
mod ground;
mod lake;
mod maps;
mod noise;
pub mod scenes;

use std::path::PathBuf;

use basrelief::raster::{AntiAliasing, Background, Picture, Renderer, ViewMode};
use basrelief::{Effort, Frame, Tessellator, View, limits};
use clap::Args;
use serde_json::json;

use self::scenes::Shot;
use crate::failure::{Failure, Outcome};
use crate::outputs::check_outputs;
use crate::report::Report;
use crate::words::count;
use crate::{progress, typed};

/// Draw the built-in scenes: a wall, and a mountain from the air and from the ground; needs no files
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief demo
  basrelief demo --size 3840x2160 -o pictures")]
pub struct Flags {
    /// The folder to write the pictures into [default: the current one]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,

    /// Picture size in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = typed::size_up_to(limits::PICTURE_SIDE))]
    size: [u32; 2],

    /// Largest error on screen, in pixels
    #[arg(long, value_name = "P", default_value = "1", value_parser = typed::not_negative)]
    pixel_error: f64,
}

const HORIZON: [u8; 3] = [226, 224, 222];

pub fn run(flags: &Flags, report: &mut Report) -> Outcome {
    let paths: [PathBuf; 5] = ["wall", "wall-flat", "mountain", "mountain-wireframe", "ground"]
        .map(|name| flags.output.clone().unwrap_or_default().join(format!("demo-{name}.png")));
    if let Some(folder) = &flags.output {
        std::fs::create_dir_all(folder).map_err(|error| {
            Failure::new(folder.display(), format!("the folder cannot be made ({error})"), "name another")
        })?;
    }
    check_outputs(&paths, &[])?;
    // Writing a picture is a separate progress step, so each picture restarts the drawing step.
    let drawing = |done: f32| {
        progress::begin("drawing");
        progress::advance(done);
    };

    drawing(0.0);
    let mut wall: Stage = Stage::new(scenes::wall()?, flags);
    wall.tell("wall", report)?;
    report.write_drawn(&paths[0], wall.draw(wall.lit(), wall.view.clone())?)?;
    report.write_drawn(&paths[1], wall.draw(wall.lit(), wall.view.clone().detail(false))?)?;
    drawing(0.15);

    let mut mountain: Stage = Stage::new(scenes::mountain()?, flags);
    mountain.tell("mountain", report)?;
    report.write_picture(&paths[2], &lake::draw(&mut mountain, ViewMode::Shaded)?)?;
    drawing(0.25);
    report.write_picture(&paths[3], &lake::draw(&mut mountain, ViewMode::Wireframe)?)?;
    drawing(0.35);

    let mut ground: Stage = Stage::new(ground::shot()?, flags);
    ground.view = ground.view.prefilter(true);
    // The low sun needs millions of triangles, and they are drawn only once.
    ground.tessellator = Tessellator::new().effort(Effort::Fast);
    ground.tell("ground", report)?;
    drawing(0.55);
    report.write_drawn(&paths[4], ground.draw(ground.lit(), ground.view.clone())?)
}

/// A shot, and the view and tessellator that its pictures share.
struct Stage {
    shot: Shot,
    view: View,
    tessellator: Tessellator,
}

impl Stage {
    fn new(shot: Shot, flags: &Flags) -> Self {
        Self { view: shot.view(flags.size).pixel_error(flags.pixel_error), shot, tessellator: Tessellator::new() }
    }

    fn lit(&self) -> Renderer {
        Renderer::new()
            .sun(self.shot.sun)
            .ambient(self.shot.ambient)
            .shadows(true)
            .haze(self.shot.haze)
            .background(Background::Sky { horizon: HORIZON, zenith: [40, 96, 184] })
            .anti_aliasing(AntiAliasing::X4)
    }

    fn draw(&mut self, mut renderer: Renderer, view: View) -> Outcome<Picture> {
        let [width, height] = view.size();
        let mut picture: Picture = Picture::new(width, height)?;
        renderer.draw(&self.tessellator.frame(&self.shot.scene, &renderer.with_shadow_casters(view))?, &mut picture)?;
        Ok(picture)
    }

    /// Reports the triangles in view, and for comparison those of the whole scene with a vertex at every sample.
    fn tell(&mut self, name: &str, report: &mut Report) -> Outcome {
        let frame: Frame = self.tessellator.frame(&self.shot.scene, &self.view)?;
        let (polygons, grid) = (self.shot.scene.polygons().count(), self.shot.full_grid);
        let (triangles, error) = (frame.triangle_count(), frame.error());
        let plural: &str = if polygons == 1 { "" } else { "s" };
        let drawn: String = format!("{} triangles in view, within {error:.2} px", count(triangles));
        report.line(name, format!("{polygons} polygon{plural}: {drawn}; the full grid has {}", count(grid)));
        report.set(
            name,
            json!({ "polygons": polygons, "triangles": triangles, "full_grid_triangles": grid, "pixel_error": error }),
        );
        Ok(())
    }
}
