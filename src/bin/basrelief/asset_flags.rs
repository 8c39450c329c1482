//! The flags that `mesh` and `bake` share: how many triangles a file gets, and how it is written.

use std::path::PathBuf;

use basrelief::io::{MeshFormat, MeshWriter, Normals, Up};
use basrelief::limits;
use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::map_flags::{EffortName, require_glb};
use crate::report::{Report, count, number};
use crate::typed;

/// From one level of detail to the next, without a cap on triangles.
const TOLERANCE_STEP: f64 = 3.0;

#[derive(Clone, Copy, ValueEnum)]
enum NormalsName {
    /// A normal texture of the relief, in place of the material's own
    Relief,
    /// The material's own normal texture, if it has one
    Model,
    /// The two combined
    Both,
    /// No texture; the triangles' normals, split at creases
    Triangles,
}

#[derive(Clone, Copy, ValueEnum)]
enum UpName {
    Y,
    Z,
}

#[derive(Args)]
pub struct AssetFlags {
    /// The mesh to write: .glb, .obj, .ply or .stl
    #[arg(short, long, value_name = "OUT", value_parser = typed::mesh_path())]
    pub output: PathBuf,

    /// Hard cap on the triangles of the finest level; it wins over --error
    #[arg(long, value_name = "N", value_parser = typed::count_in(1, limits::TRIANGLES as u32))]
    max_triangles: Option<u32>,

    /// Time spent on removing triangles
    #[arg(long, default_value = "balanced")]
    pub effort: EffortName,

    /// The output's up axis; with z, east is +X and north +Y [default: z for an STL from mesh, else y]
    #[arg(long, value_name = "AXIS")]
    up: Option<UpName>,

    /// Levels of detail, each with half the cap on triangles, or else three times the tolerance
    #[arg(long, value_name = "N", default_value = "1", value_parser = typed::count_in(1, 16), help_heading = "GLB")]
    pub lods: u32,

    /// Where the shading comes from [default: relief]
    #[arg(long, help_heading = "GLB")]
    normals: Option<NormalsName>,

    /// The most texels along a side of a normal texture [default: 4096]
    #[arg(long, value_name = "N", value_parser = typed::count_in(1, limits::PICTURE_SIDE), help_heading = "GLB")]
    normal_size: Option<u32>,

    /// Store positions in 16 bits, within the error, with KHR_mesh_quantization
    #[arg(long, alias = "quantise", help_heading = "GLB")]
    pub quantize: bool,

    /// Pack the geometry with EXT_meshopt_compression
    #[arg(long, help_heading = "GLB")]
    compress: bool,
}

/// What is asked of one level of detail.
#[derive(Clone, Copy)]
pub struct Goal {
    pub tolerance: Option<f64>,
    pub max_triangles: Option<usize>,
}

/// What one level of detail came to.
#[derive(Clone, Copy)]
pub struct Reached {
    pub triangles: usize,
    pub error: f64,
    pub tolerance: f64,
}

impl AssetFlags {
    /// The output's, if it can hold what the flags ask for.
    pub fn format(&self) -> Outcome<MeshFormat> {
        let format: MeshFormat = MeshFormat::from_path(&self.output)?;
        let for_glb: [(&str, bool); 5] = [
            ("--compress", self.compress),
            ("--quantize", self.quantize),
            ("--lods", self.lods > 1),
            ("--normals", !matches!(self.normals, None | Some(NormalsName::Triangles))),
            ("--normal-size", self.normal_size.is_some()),
        ];
        for_glb.into_iter().try_for_each(|(flag, given)| require_glb(flag, given, format)).map(|()| format)
    }

    /// The finest level first. Each has fewer triangles than the one before.
    pub fn levels<T>(
        &self,
        tolerance: Option<f64>,
        mut make: impl FnMut(Goal) -> basrelief::Result<T>,
        reached: impl Fn(&T) -> Reached,
    ) -> basrelief::Result<Vec<T>> {
        let cap: Option<usize> = self.max_triangles.map(|cap| cap as usize);
        let mut levels: Vec<T> = vec![make(Goal { tolerance, max_triangles: cap })?];
        // A cap that the finest level is far below would give the same mesh again.
        let first: usize = reached(&levels[0]).triangles;
        let cap: Option<usize> = cap.map(|cap| if first < cap / 10 * 9 { first } else { cap });
        while let Some(last) = levels.last().map(&reached).filter(|_| levels.len() < self.lods as usize) {
            // No multiple of 0 is coarser, so the default tolerance follows it.
            let tolerance: Option<f64> = Some(last.tolerance * TOLERANCE_STEP).filter(|&it| it > 0.0 && cap.is_none());
            match make(Goal { tolerance, max_triangles: cap.map(|cap| cap >> levels.len()) }) {
                Ok(next) if reached(&next).triangles < last.triangles => levels.push(next),
                Err(error) if error.subject() != "max triangles" => return Err(error),
                _ => break,
            }
        }
        Ok(levels)
    }

    /// Stages the file, and tells of it and of its levels. `asked` is the tolerance that was given.
    pub fn write(
        &self,
        writer: MeshWriter<'_>,
        levels: &[Reached],
        asked: Option<f64>,
        report: &mut Report,
    ) -> Outcome {
        let normals: Normals = match self.normals {
            None | Some(NormalsName::Relief) => Normals::Relief,
            Some(NormalsName::Model) => Normals::Model,
            Some(NormalsName::Both) => Normals::Both,
            Some(NormalsName::Triangles) => Normals::Triangles,
        };
        let writer: MeshWriter<'_> = self.normal_size.into_iter().fold(writer, MeshWriter::normal_size);
        let up: Option<Up> = self.up.map(|name| if matches!(name, UpName::Z) { Up::Z } else { Up::Y });
        let writer: MeshWriter<'_> = up.into_iter().fold(writer, MeshWriter::up);
        let vertices: usize = report.write_mesh(&self.output, &writer.normals(normals).compress(self.compress))?;
        report.error_reached(levels[0].error, levels[0].tolerance, asked, self.max_triangles.is_some());
        for (index, level) in levels.iter().enumerate().skip(1) {
            let (triangles, error) = (count(level.triangles), number(level.error));
            report.line("level", format!("{index}: {triangles} triangles, error {error} at most"));
        }
        if levels.len() < self.lods as usize {
            report.warn(format!("--lods stops at {}, as no coarser level has few enough triangles", levels.len()));
        }
        let figures = |level: &Reached| json!({ "triangles": level.triangles, "max_error": level.error });
        report.set("levels", levels.iter().map(figures).collect::<Vec<Value>>());
        report.set("triangles", levels[0].triangles);
        report.set("vertices", vertices);
        Ok(())
    }
}
