//! The `basrelief` command: flags and messages around the library.

mod asset_flags;
mod bake;
mod camera_flags;
mod demo;
mod failure;
mod layer_flags;
mod map_flags;
mod memory;
mod mesh;
mod model_flags;
mod outlines;
mod outputs;
mod pack;
mod painter;
mod progress;
mod render;
mod report;
mod scene_flags;
mod shading_flags;
mod signals;
mod terrain_scale;
mod tessellation_flags;
mod typed;
#[cfg(feature = "viewer")]
mod view;
mod words;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::failure::{Failure, Outcome};
use crate::outputs::{Cleanup, OUTPUTS};
use crate::report::Report;

/// Turns height maps into relief, with few triangles, a bounded error and no cracks.
#[derive(Parser)]
#[command(version, after_help = "Each command's --help lists its flags and gives examples.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Worker threads [default: every core]
    #[arg(long, global = true, value_name = "N", value_parser = typed::count_in(1, 1024), help_heading = "Running")]
    threads: Option<u32>,

    /// Print one JSON object on standard output, and the summary on standard error
    #[arg(long, global = true, help_heading = "Running")]
    json: bool,

    /// Do not show the progress of a long run on standard error
    #[arg(long, global = true, help_heading = "Running")]
    no_progress: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Flags),
    Mesh(Box<mesh::Flags>),
    Bake(Box<bake::Flags>),
    Pack(Box<pack::Flags>),
    Render(Box<render::Flags>),
    #[cfg(feature = "viewer")]
    View(Box<view::Flags>),
    /// Explore a scene in a window; needs the feature `viewer`
    #[cfg(not(feature = "viewer"))]
    #[command(after_help = "Example:\n  cargo install --locked --path . --features viewer\n  basrelief view")]
    View {
        #[arg(hide = true, allow_hyphen_values = true)]
        _flags: Vec<std::ffi::OsString>,
    },
}

fn run(arguments: Arguments) -> Outcome {
    let _cleanup: Cleanup = Cleanup;
    if let Some(threads) = arguments.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global();
        pool.map_err(|error| Failure::new("--threads", error, "ask for fewer"))?;
    }
    let mut report: Report = Report::default();
    match arguments.command {
        Command::Demo(flags) => demo::run(&flags, &mut report),
        Command::Mesh(flags) => mesh::run(&flags, &mut report),
        Command::Bake(flags) => bake::run(&flags, &mut report),
        Command::Pack(flags) => pack::run(&flags, &mut report),
        Command::Render(flags) => render::run(&flags, &mut report),
        #[cfg(feature = "viewer")]
        Command::View(flags) => view::run(*flags, arguments.json, &mut report),
        #[cfg(not(feature = "viewer"))]
        Command::View { .. } => {
            Err(Failure::usage("view", "this program was built without it", "build it with --features viewer"))
        }
    }?;
    OUTPUTS.commit()?;
    report.print(arguments.json)
}

fn main() -> ExitCode {
    let arguments: Arguments = typed::parse_arguments();
    signals::watch();
    if !arguments.no_progress {
        progress::show();
    }
    run(arguments).map_or_else(
        |failure| {
            progress::end();
            writeln!(std::io::stderr(), "error: {failure}").ok();
            failure.exit_code()
        },
        |()| ExitCode::SUCCESS,
    )
}
