//! The choice between the software renderer and the GPU.

use std::time::Duration;

#[cfg(feature = "gpu")]
use basrelief::gpu::Offscreen;
use basrelief::raster::{Picture, Renderer};
use basrelief::{Frame, View};
use clap::{Args, ValueEnum};

use crate::failure::{Failure, Outcome};
use crate::report::Report;
use crate::typed;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RendererName {
    Cpu,
    Gpu,
}

#[derive(Args)]
#[command(next_help_heading = "Renderer")]
pub struct PainterFlags {
    /// The renderer to draw with; gpu needs the feature of that name
    #[arg(long, default_value = "cpu")]
    renderer: RendererName,

    /// The GPU's budget for geometry, in mebibytes [default: 128]
    #[arg(long, value_name = "M", value_parser = typed::positive)]
    gpu_mib: Option<f64>,
}

/// Draws with the software renderer, or on the GPU with the software renderer's settings.
pub struct Painter {
    software: Renderer,
    #[cfg(feature = "gpu")]
    gpu: Option<Offscreen>,
}

/// The statistics of one draw.
pub struct Drawn {
    /// Keys of the JSON object, and their values.
    pub counts: Vec<(&'static str, usize)>,
    /// `None` if the adapter cannot measure it.
    pub gpu_time: Option<Duration>,
}

impl PainterFlags {
    pub fn painter(&self, software: Renderer, report: &mut Report) -> Outcome<Painter> {
        match (self.renderer, self.gpu_mib) {
            (RendererName::Gpu, mebibytes) => {
                on_gpu(software, (mebibytes.unwrap_or(128.0) * 1_048_576.0) as usize, report)
            }
            (RendererName::Cpu, Some(_)) => Err(Failure::usage("--gpu-mib", "it is for the GPU", "add --renderer gpu")),
            (RendererName::Cpu, None) => Ok(Painter {
                software,
                #[cfg(feature = "gpu")]
                gpu: None,
            }),
        }
    }
}

#[cfg(not(feature = "gpu"))]
fn on_gpu(_: Renderer, _: usize, _: &mut Report) -> Outcome<Painter> {
    Err(Failure::usage("--renderer gpu", "this program was built without it", "build it with --features gpu"))
}

#[cfg(feature = "gpu")]
fn on_gpu(software: Renderer, budget: usize, report: &mut Report) -> Outcome<Painter> {
    let mut gpu: Offscreen = Offscreen::new(budget)?;
    gpu.shade_like(&software)?;
    let adapter = gpu.device().adapter_info();
    report.line("adapter", format!("{}, through {}", adapter.name, adapter.backend));
    report.set("adapter", adapter.name);
    Ok(Painter { software, gpu: Some(gpu) })
}

impl Painter {
    pub fn with_shadow_casters(&self, view: View) -> View {
        self.software.with_shadow_casters(view)
    }

    #[cfg(feature = "viewer")]
    pub fn restyle(&mut self, change: impl FnOnce(Renderer) -> Renderer) {
        self.software = change(std::mem::take(&mut self.software));
    }

    pub fn draw(&mut self, frame: &Frame, picture: &mut Picture) -> basrelief::Result<Drawn> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &mut self.gpu {
            gpu.shade_like(&self.software)?;
            let stats = gpu.draw(frame, picture)?;
            let counts: Vec<(&str, usize)> = vec![
                ("draw_calls", stats.draw_calls),
                ("uploaded_bytes", stats.uploaded_bytes),
                ("resident_bytes", stats.resident_bytes),
            ];
            return Ok(Drawn { counts, gpu_time: stats.gpu_time });
        }
        let clipped: usize = self.software.draw(frame, picture)?.clipped_triangles;
        Ok(Drawn { counts: vec![("clipped_triangles", clipped)], gpu_time: None })
    }
}
