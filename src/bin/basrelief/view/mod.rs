//! `basrelief view`.

mod overlay;
mod rig;
mod session;
mod window;

use std::path::PathBuf;

use clap::{Arg, Args};

use self::session::{Exhibit, Session};
use crate::camera_flags::CameraFlags;
use crate::demo::scenes;
use crate::failure::Outcome;
use crate::painter::PainterFlags;
use crate::report::Report;
use crate::scene_flags::SceneFlags;
use crate::shading_flags::ShadingFlags;
use crate::tessellation_flags::TessellationFlags;

/// The input that stands for the built-in scenes.
const DEMO: &str = "demo";

/// Explore a model, a terrain or the built-in scenes in a window
#[derive(Args)]
#[command(mut_args(optional_input), after_help = format!("{}

Examples:
  basrelief view
  basrelief view wall.obj --height bricks.png --color bricks.jpg
  basrelief view dem.tif --size 1920x1080", session::HELP.join("\n")))]
pub struct Flags {
    /// The folder to save screenshots in [default: the current one]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,

    #[command(flatten)]
    scene: SceneFlags,

    #[command(flatten)]
    camera: CameraFlags,

    #[command(flatten)]
    shading: ShadingFlags,

    #[command(flatten)]
    painter: PainterFlags,

    #[command(flatten)]
    tessellation: TessellationFlags,
}

/// The built-in scenes bring their own maps, camera and light, so the flags for those need an input.
fn optional_input(flag: Arg) -> Arg {
    let of_scene =
        || SceneFlags::augment_args(clap::Command::new("")).get_arguments().any(|it| it.get_id() == flag.get_id());
    match flag.get_id().as_str() {
        "input" => flag.required(false).default_value(DEMO),
        // The window always streams, and starts with the other two on.
        "stream" | "occlusion" | "prefilter" => flag.hide(true),
        "eye" | "target" | "fov" | "sun" | "ambient" | "haze" => flag.requires("input"),
        _ if of_scene() => flag.requires("input"),
        _ => flag,
    }
}

pub fn run(flags: Flags, as_json: bool, report: &mut Report) -> Outcome {
    let exhibits: Vec<Exhibit> = if flags.scene.input.as_os_str() == DEMO {
        vec![Exhibit::built_in("wall", scenes::wall()?), Exhibit::built_in("mountain", scenes::mountain()?)]
    } else {
        let scene: basrelief::Scene = flags.scene.load(report)?.scene;
        let name: String = flags.scene.input.file_name().unwrap_or_default().display().to_string();
        vec![Exhibit::loaded(name, flags.camera.pose(&scene, report)?, scene)]
    };
    let session: Session = Session::new(exhibits, flags, report)?;
    let display: window::Display = window::connect()?;
    if !as_json {
        report.print(false)?;
    }
    window::show(display, session)?.tell(report);
    Ok(())
}
