//! `basrelief bake`.

use std::path::PathBuf;
use std::time::Instant;

use basrelief::io::{MeshFormat, MeshWriter, Model};
use basrelief::{Baked, Baker, Scene, limits};
use clap::Args;
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::map_flags::{EffortName, check_outputs, require_glb};
use crate::report::{Report, count, milliseconds, number, progress_bar};
use crate::scene_flags::{ModelFlags, is_model};
use crate::{OUTPUTS, typed};

/// Turn a coarse model and its height maps into a real mesh
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief bake wall.obj --height bricks.png --height-scale 0.03 --error 0.001 -o wall.glb
  basrelief bake house.glb --height Roof=tiles.png --max-triangles 200k --lods 3 -o detailed.glb")]
pub struct Flags {
    /// The coarse model: OBJ, glTF or GLB
    #[arg(value_name = "MODEL")]
    input: PathBuf,

    /// The mesh to write: .glb, .obj, .ply or .stl
    #[arg(short, long, value_name = "OUT", value_parser = typed::mesh_path())]
    output: PathBuf,

    /// Largest distance from any sample, in output units [default: 2% of the shallowest relief]
    #[arg(long, value_name = "E", value_parser = typed::not_negative)]
    error: Option<f64>,

    /// Hard cap on the triangles of the finest level; it wins over --error
    #[arg(long, value_name = "N", value_parser = typed::count_in(1, limits::TRIANGLES as u32))]
    max_triangles: Option<u32>,

    /// Time spent on removing triangles
    #[arg(long, default_value = "balanced")]
    effort: EffortName,

    /// Levels of detail in a GLB, each with three times the tolerance of the one before
    #[arg(long, value_name = "N", default_value = "1", value_parser = typed::count_in(1, 16))]
    lods: u32,

    /// Pack a GLB with EXT_meshopt_compression
    #[arg(long)]
    compress: bool,

    #[command(flatten)]
    model: ModelFlags,
}

const TOLERANCE_STEP: f64 = 3.0;

pub fn run(flags: &Flags, report: &mut Report) -> Outcome {
    let format: MeshFormat = MeshFormat::from_path(&flags.output)?;
    require_glb("--compress", flags.compress, format)?;
    require_glb("--lods", flags.lods > 1, format)?;
    if flags.input.is_file() && !is_model(&flags.input) {
        let remedy: &str = "name an OBJ, glTF or GLB file, or for a height map use `basrelief mesh`";
        return Err(Failure::usage(flags.input.display(), "it is not a model", remedy));
    }
    let model: Model = flags.model.load(&flags.input, report)?;
    if model.reliefs.is_empty() {
        return Err(Failure::usage(flags.input.display(), "no material has a height map", "give one with --height"));
    }
    check_outputs([&flags.output], &model.files)?;

    let (start, bar) = (Instant::now(), progress_bar("baking", flags.lods.into()));
    let levels: Vec<Baked> =
        bake_levels(flags, &model.scene, || bar.inc(1)).map_err(|error| Failure::about(&flags.input, error))?;
    let mesh_ms: f64 = milliseconds(model.pyramid_time + start.elapsed());
    bar.set_message("writing");
    MeshWriter::baked_model(&model, &levels).compress(flags.compress).stage(&OUTPUTS, &flags.output)?;

    let finest: &Baked = &levels[0];
    report.wrote_meshes(&flags.output, finest.meshes().map(|(_, mesh)| mesh));
    report.line("mesh", format!("{} triangles, in {mesh_ms:.0} ms", count(finest.triangle_count())));
    report.error_reached(finest.error(), finest.tolerance(), flags.error, flags.max_triangles.is_some());
    for (index, level) in levels.iter().enumerate().skip(1) {
        let (triangles, error) = (count(level.triangle_count()), number(level.error()));
        report.line("level", format!("{index}: {triangles} triangles, error {error} at most"));
    }
    if levels.len() < flags.lods as usize {
        report.warn(format!("--lods stops at {}, as a coarser level would save no triangles", levels.len()));
    }
    let figures = |level: &Baked| json!({ "triangles": level.triangle_count(), "max_error": level.error() });
    report.set("levels", levels.iter().map(figures).collect::<Vec<Value>>());
    report.set("triangles", finest.triangle_count());
    report.set("vertices", finest.vertex_count());
    report.set("mesh_ms", mesh_ms);
    Ok(())
}

/// The finest level first. Each has fewer triangles than the one before.
fn bake_levels(flags: &Flags, scene: &Scene, on_level: impl Fn()) -> basrelief::Result<Vec<Baked>> {
    let baker = || Baker::new().effort(flags.effort.into());
    let mut first: Baker = flags.error.into_iter().fold(baker(), Baker::tolerance);
    first = flags.max_triangles.into_iter().fold(first, |baker, cap| baker.max_triangles(cap as usize));
    let mut levels: Vec<Baked> = vec![first.bake(scene)?];
    on_level();
    while let Some(last) = levels.last().filter(|_| levels.len() < flags.lods as usize) {
        // No multiple of 0 is coarser, so the default tolerance follows it.
        let tolerance: Option<f64> = Some(last.tolerance() * TOLERANCE_STEP).filter(|&tolerance| tolerance > 0.0);
        let next: Baked = tolerance.into_iter().fold(baker(), Baker::tolerance).bake(scene)?;
        if next.triangle_count() >= last.triangle_count() {
            break;
        }
        levels.push(next);
        on_level();
    }
    Ok(levels)
}
