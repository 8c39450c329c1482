//! `basrelief pack`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use basrelief::io::Model;
use basrelief::{HeightMap, Material, Pack, Packer, Wrap};
use clap::Args;

use crate::failure::{Failure, Outcome};
use crate::map_flags::EffortName;
use crate::model_flags::{ModelFlags, is_model};
use crate::outputs::check_outputs;
use crate::report::Report;
use crate::words::milliseconds;
use crate::{progress, typed};

/// Mesh relief ahead of time, into a pack file that shortens a game's loading
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief pack bricks.png rock.png -o walls.pack
  basrelief pack dem.tif --terrain -o dem.pack
  basrelief pack level.obj --height bricks.png --finest 0.005 -o level.pack")]
pub struct Flags {
    /// Tiling height maps, or models (OBJ, glTF, GLB, STL or PLY) whose materials to pack
    #[arg(value_name = "MAP|MODEL", required = true)]
    inputs: Vec<PathBuf>,

    /// The pack to write
    #[arg(short, long, value_name = "OUT.pack")]
    output: PathBuf,

    /// Treat the height maps as terrain, as `render` does
    #[arg(long, conflicts_with = "wrap")]
    terrain: bool,

    /// The finest tolerance to store, as a fraction of each map's relief [default: 0.01, or 0.001 for terrain]
    #[arg(long, value_name = "SHARE", value_parser = typed::positive)]
    finest: Option<f64>,

    /// Time spent on reducing the triangle count
    #[arg(long, default_value = "best")]
    effort: EffortName,

    #[command(flatten)]
    model: ModelFlags,
}

impl Flags {
    /// The materials of all the inputs, and every file that was read.
    fn load(&self, report: &mut Report) -> Outcome<(Vec<Material>, Vec<PathBuf>)> {
        let unused: Option<&str> = self.model.given_for_models().filter(|&flag| flag != "--wrap");
        if let Some(flag) = unused.filter(|_| !self.inputs.iter().any(|input| is_model(input))) {
            return Err(Failure::usage(flag, "it is for models, and no input is one", "leave it out, or name a model"));
        }
        let (mut materials, mut files) = (Vec::<Material>::new(), self.inputs.clone());
        for input in &self.inputs {
            if !is_model(input) {
                materials.push(self.load_map(input, report)?);
                continue;
            }
            let model: Model = self.model.load_with_relief(input, report)?;
            materials.extend(model.scene.materials().map(|(_, material)| material.clone()));
            files.extend(model.files);
        }
        Ok((materials, files))
    }

    fn load_map(&self, path: &Path, report: &mut Report) -> Outcome<Material> {
        let wrap: Wrap = if self.terrain { Wrap::Clamp } else { self.model.wrap.map_or(Wrap::Repeat, Into::into) };
        let read: HeightMap = report.height_file(path, self.model.maps.open(path)?);
        let map: HeightMap = self.model.maps.filters.apply(read, [wrap; 2])?;
        let material: Material = if self.terrain { Material::terrain(map) } else { Material::new(map).wrap(wrap) };
        Ok(material.named(path.display().to_string()))
    }
}

pub fn run(flags: &Flags, report: &mut Report) -> Outcome {
    let (materials, files) = flags.load(report)?;
    check_outputs([&flags.output], &files)?;

    progress::begin("packing");
    let start: Instant = Instant::now();
    let packer: Packer = flags.finest.into_iter().fold(Packer::new().effort(flags.effort.into()), Packer::finest);
    let pack: Pack =
        packer.pack_with_progress(&materials, progress::advance).map_err(|it| Failure::about(&flags.output, it))?;
    let pack_ms: f64 = milliseconds(start.elapsed());
    report.line("time", format!("{pack_ms:.0} ms"));
    report.set("pack_ms", pack_ms);
    report.set("meshes", pack.mesh_count());
    report.set("triangles", pack.triangle_count());
    report.set("bytes", pack.as_bytes().len());
    if pack.mesh_count() == 0 {
        report.warn("the pack is empty, since the maps are flat or have holes in every tile");
    }
    report.write_pack(&flags.output, &pack)
}
