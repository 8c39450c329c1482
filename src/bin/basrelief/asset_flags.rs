//! The flags that `mesh` and `bake` share: how many triangles a file gets, and how it is written.

use std::path::{Path, PathBuf};

use basrelief::io::{MeshFormat, MeshWriter, Normals, Up};
use basrelief::{Estimate, limits};
use clap::{Args, ValueEnum};
use indicatif::HumanBytes;
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::map_flags::{EffortName, require_glb};
use crate::report::Report;
use crate::words::{count, number};
use crate::{memory, progress, typed};

/// The ratio of tolerances between levels of detail, if there is no triangle cap.
const TOLERANCE_STEP: f64 = 3.0;
/// A smaller job finishes in a few seconds, and fits in any machine's memory.
const ANNOUNCED_TRIANGLES: usize = 2_000_000;

#[derive(Clone, Copy, ValueEnum)]
enum NormalsName {
    /// A normal texture of the relief, replacing the material's own
    Relief,
    /// The material's own normal texture, if it has one
    Model,
    /// The relief's and the material's normal textures, combined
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

    /// Hard cap on the triangles of the finest level; it takes priority over --error
    #[arg(long, value_name = "N", value_parser = typed::count_in(1, limits::TRIANGLES as u32))]
    max_triangles: Option<u32>,

    /// Time spent on reducing the triangle count
    #[arg(long, default_value = "balanced")]
    pub effort: EffortName,

    /// The output's up axis; with z, east is +X and north +Y [default: z for an STL from mesh, else y]
    #[arg(long, value_name = "AXIS")]
    up: Option<UpName>,

    /// Levels of detail; each halves the triangle cap or, without a cap, triples the tolerance
    #[arg(long, value_name = "N", default_value = "1", value_parser = typed::count_in(1, 16), help_heading = "GLB")]
    pub lods: u32,

    /// The source of the shading normals [default: relief]
    #[arg(long, help_heading = "GLB")]
    normals: Option<NormalsName>,

    /// Maximum side of a normal texture, in texels [default: 4096]
    #[arg(long, value_name = "N", value_parser = typed::count_in(1, limits::PICTURE_SIDE), help_heading = "GLB")]
    normal_size: Option<u32>,

    /// Store positions in 16 bits with KHR_mesh_quantization; the rounding counts towards the error
    #[arg(long, alias = "quantise", help_heading = "GLB")]
    pub quantize: bool,

    /// Compress the geometry with EXT_meshopt_compression
    #[arg(long, help_heading = "GLB")]
    compress: bool,
}

/// The targets for one level of detail.
#[derive(Clone, Copy)]
pub struct Goal {
    pub tolerance: Option<f64>,
    pub max_triangles: Option<usize>,
}

/// The result of one level of detail.
#[derive(Clone, Copy)]
pub struct Reached {
    pub triangles: usize,
    pub error: f64,
    pub tolerance: f64,
}

impl AssetFlags {
    /// The output's format. Fails if the format does not support one of the flags.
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

    /// The targets for the finest level.
    pub fn goal(&self, tolerance: Option<f64>) -> Goal {
        Goal { tolerance, max_triangles: self.max_triangles.map(|cap| cap as usize) }
    }

    /// Rejects a job on `input` that exceeds the triangle limit or the memory, and prints a note for a large job that
    /// fits.
    pub fn admit(&self, input: &Path, estimate: Estimate) -> Outcome {
        if estimate.triangle_count() < ANNOUNCED_TRIANGLES {
            return Ok(());
        }
        // The coarser levels together are at most as large as the finest.
        let copies: u64 = if self.lods > 1 { 2 } else { 1 };
        let (needed, available) = (estimate.bytes() * copies, memory::limit());
        let size: String = format!("about {} triangles", count(two_digits(estimate.triangle_count())));
        let (needs, has) = (HumanBytes(needed), HumanBytes(available));
        let cause: String = match estimate.triangle_count() > limits::TRIANGLES {
            true => format!("it would have more than the limit of {} triangles", count(limits::TRIANGLES)),
            false if needed > available => {
                format!("it would have {size} and need about {needs} of memory, but the limit is {has}")
            }
            false => {
                progress::announce(&format!("expect {size}, in about {needs} of memory; --max-triangles sets a cap"));
                return Ok(());
            }
        };
        // Half, since the input and other programs need memory too.
        let cap: usize = two_digits(Estimate::triangles_within(available / copies / 2).min(limits::TRIANGLES / 2));
        Err(Failure::new(input.display(), cause, format!("raise --error, or give --max-triangles {cap} or fewer")))
    }

    /// Builds the levels of detail, finest first. Each has fewer triangles than the previous one. `make` is given a
    /// progress callback.
    pub fn levels<T>(
        &self,
        tolerance: Option<f64>,
        make: impl Fn(Goal, &(dyn Fn(f32) + Sync)) -> basrelief::Result<T>,
        reached: impl Fn(&T) -> Reached,
    ) -> basrelief::Result<Vec<T>> {
        // For the progress bar, each level is assumed to take half as long as the previous one.
        let done_before = |level: f32| (1.0 - (-level).exp2()) / (1.0 - (-(self.lods as f32)).exp2());
        let make = |level: usize, goal: Goal| {
            let [from, to] = [level, level + 1].map(|level| done_before(level as f32));
            progress::advance(from);
            make(goal, &|share| progress::advance(from + (to - from) * share))
        };
        let cap: Option<usize> = self.goal(tolerance).max_triangles;
        let mut levels: Vec<T> = vec![make(0, self.goal(tolerance))?];
        // If the finest level is far below the cap, halve its count instead. Half the cap could give the same mesh.
        let first: usize = reached(&levels[0]).triangles;
        let cap: Option<usize> = cap.map(|cap| if first < cap / 10 * 9 { first } else { cap });
        while let Some(last) = levels.last().map(&reached).filter(|_| levels.len() < self.lods as usize) {
            // Three times 0 is no coarser, so the level after a tolerance of 0 takes the default.
            let tolerance: Option<f64> = Some(last.tolerance * TOLERANCE_STEP).filter(|&it| it > 0.0 && cap.is_none());
            match make(levels.len(), Goal { tolerance, max_triangles: cap.map(|cap| cap >> levels.len()) }) {
                Ok(next) if reached(&next).triangles < last.triangles => levels.push(next),
                Err(error) if error.subject() != "max triangles" => return Err(error),
                _ => break,
            }
        }
        Ok(levels)
    }

    /// Stages the file, and reports it and its levels. `asked` is the tolerance that the user gave.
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

/// Rounded down to two significant digits.
fn two_digits(value: usize) -> usize {
    let unit: usize = 10_usize.pow(value.max(10).ilog10() - 1);
    value / unit * unit
}
