//! The flags and keys of `basrelief view`.

use std::path::PathBuf;

use clap::{Arg, Args};

use crate::camera_flags::CameraFlags;
use crate::painter::PainterFlags;
use crate::scene_flags::SceneFlags;
use crate::shading_flags::ShadingFlags;
use crate::tessellation_flags::TessellationFlags;

/// The input name that selects the built-in scenes.
pub(super) const DEMO: &str = "demo";

pub(super) const HELP: [&str; 9] = [
    "Left drag   orbit         W A S D Q E  fly; Shift is faster",
    "Right drag  look          Up Down      height scale",
    "Shift drag  pan           Left Right   pixel error",
    "Wheel       zoom          1 2 3 4      shaded, wireframe, level, normals",
    "Space       detail        F            freeze the culling camera",
    "O           occlusion     M            prefiltering",
    "R           reset         P            save a screenshot",
    "Tab         next scene    H            hide this help, or all text",
    "Esc         quit",
];

/// Explore a model, a terrain or the built-in scenes in a window
#[derive(Args)]
#[command(mut_args(optional_input), after_help = format!("{}

Examples:
  basrelief view
  basrelief view wall.obj --height bricks.png --color bricks.jpg
  basrelief view dem.tif --size 1920x1080", HELP.join("\n")))]
pub struct Flags {
    /// The folder to save screenshots in [default: the current one]
    #[arg(short, long, value_name = "FOLDER")]
    pub(super) output: Option<PathBuf>,

    #[command(flatten)]
    pub(super) scene: SceneFlags,

    #[command(flatten)]
    pub(super) camera: CameraFlags,

    #[command(flatten)]
    pub(super) shading: ShadingFlags,

    #[command(flatten)]
    pub(super) painter: PainterFlags,

    #[command(flatten)]
    pub(super) tessellation: TessellationFlags,
}

/// Makes the input optional. The built-in scenes have their own maps, camera and light, so the flags for those require
/// an input.
fn optional_input(flag: Arg) -> Arg {
    let of_scene =
        || SceneFlags::augment_args(clap::Command::new("")).get_arguments().any(|it| it.get_id() == flag.get_id());
    match flag.get_id().as_str() {
        "input" => flag.required(false).default_value(DEMO),
        // The viewer always streams, and starts with occlusion and prefiltering on.
        "stream" | "occlusion" | "prefilter" => flag.hide(true),
        "eye" | "target" | "fov" | "sun" | "ambient" | "haze" => flag.requires("input"),
        _ if of_scene() => flag.requires("input"),
        _ => flag,
    }
}
