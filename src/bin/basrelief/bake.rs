//! `basrelief bake`.

use std::path::PathBuf;
use std::time::Instant;

use basrelief::io::{MeshWriter, Model};
use basrelief::{Baked, Baker};
use clap::Args;

use crate::asset_flags::{AssetFlags, Goal, Reached};
use crate::failure::{Failure, Outcome};
use crate::map_flags::require_glb;
use crate::model_flags::{ModelFlags, is_model};
use crate::outputs::check_outputs;
use crate::report::Report;
use crate::words::{count, milliseconds};
use crate::{progress, typed};

/// Displace a coarse model by its height maps, and write the resulting mesh
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief bake wall.obj --height bricks.png --height-scale 0.03 --error 0.001 -o wall.glb
  basrelief bake house.glb --height Roof=tiles.png --max-triangles 200k --lods 3 -o detailed.glb
  basrelief bake kit.glb --height bricks.png --repeat-size 2 --hold x --keep-nodes -o baked-kit.glb")]
pub struct Flags {
    /// The coarse model: OBJ, glTF, GLB, STL or PLY
    #[arg(value_name = "MODEL")]
    input: PathBuf,

    /// Largest distance from any sample, in output units [default: 2% of the shallowest relief]
    #[arg(long, value_name = "E", value_parser = typed::not_negative)]
    error: Option<f64>,

    /// Let the relief pass through the far side of thin parts
    #[arg(long)]
    no_depth_limit: bool,

    /// Keep the model's nodes, and store a mesh once for nodes of equal scale
    #[arg(long, help_heading = "GLB")]
    keep_nodes: bool,

    #[command(flatten)]
    asset: AssetFlags,

    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(flags: &Flags, report: &mut Report) -> Outcome {
    let asset: &AssetFlags = &flags.asset;
    require_glb("--keep-nodes", flags.keep_nodes, asset.format()?)?;
    if flags.input.is_file() && !is_model(&flags.input) {
        let remedy: &str = "name an OBJ, glTF, GLB, STL or PLY file, or for a height map use `basrelief mesh`";
        return Err(Failure::usage(flags.input.display(), "it is not a model", remedy));
    }
    let mut model: Model = flags.model.load_with_relief(&flags.input, report)?;
    check_outputs([&asset.output], &model.files)?;

    progress::begin("estimating");
    let (start, about) = (Instant::now(), |error: basrelief::Error| Failure::about(&flags.input, error));
    let baker: Baker = Baker::new().effort(asset.effort.into()).quantize(asset.quantize).recenter(true);
    let baker: Baker = if flags.keep_nodes {
        baker.keep_nodes(&model).limit_depth(!flags.no_depth_limit)
    } else {
        // Limit the depth once here, so that the estimate and each level of detail do not repeat it.
        if !flags.no_depth_limit {
            model.scene.limit_depth();
        }
        baker.limit_depth(false)
    };
    let baker_for = |goal: Goal| -> Baker {
        let baker: Baker = goal.tolerance.into_iter().fold(baker.clone(), Baker::tolerance);
        goal.max_triangles.into_iter().fold(baker, Baker::max_triangles)
    };
    asset.admit(&flags.input, baker_for(asset.goal(flags.error)).estimate(&model.scene).map_err(about)?)?;

    progress::begin("baking");
    let bake = |goal: Goal, progress: &(dyn Fn(f32) + Sync)| baker_for(goal).bake_with_progress(&model.scene, progress);
    let reached = |it: &Baked| Reached { triangles: it.triangle_count(), error: it.error(), tolerance: it.tolerance() };
    let levels: Vec<Baked> = asset.levels(flags.error, bake, reached).map_err(about)?;
    let mesh_ms: f64 = milliseconds(model.pyramid_time + start.elapsed());
    report.line("mesh", format!("{} triangles, in {mesh_ms:.0} ms", count(levels[0].triangle_count())));
    report.set("mesh_ms", mesh_ms);
    let figures: Vec<Reached> = levels.iter().map(reached).collect();
    asset.write(MeshWriter::baked_model(&model, &levels), &figures, flags.error, report)
}
