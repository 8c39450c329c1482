//! `basrelief render`.

use std::path::PathBuf;
use std::time::Instant;

use basrelief::glam::DVec3;
use basrelief::io::MeshWriter;
use basrelief::raster::{Picture, Renderer};
use basrelief::{CacheStats, Frame, Mesh, Tessellator, View};
use clap::Args;
use indicatif::HumanBytes;

use crate::camera_flags::{CameraFlags, Pose};
use crate::failure::{Failure, Outcome};
use crate::outputs::check_outputs;
use crate::painter::{Drawn, Painter, PainterFlags};
use crate::report::Report;
use crate::scene_flags::{Loaded, SceneFlags};
use crate::shading_flags::ShadingFlags;
use crate::tessellation_flags::TessellationFlags;
use crate::words::{count, milliseconds, number};
use crate::{progress, typed};

/// Draw a model or a terrain through the per-frame pipeline
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief render wall.obj --height bricks.png --color bricks.jpg -o wall.png
  basrelief render dem.tif -o dem.png --size 1920x1080 --shadows --samples 4")]
pub struct Flags {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", value_parser = typed::png_path())]
    output: PathBuf,

    /// Also write the last frame's triangles, in world space: .glb, .obj, .ply or .stl
    #[arg(long, value_name = "MESH", value_parser = typed::mesh_path())]
    export: Option<PathBuf>,

    /// Run the whole pipeline this many times, and save the last picture
    #[arg(long, value_name = "N", default_value = "1", value_parser = typed::count_in(1, 1_000_000))]
    frames: u32,

    /// Move the eye to this point over those frames, and the target with it
    #[arg(long, value_name = "x,y,z", value_parser = typed::numbers::<3>)]
    fly_to: Option<[f64; 3]>,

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

impl Flags {
    /// The view of one frame. The last is at the end of the flight.
    fn view(&self, start: Pose, frame: u32) -> View {
        let share: f64 = if self.frames > 1 { f64::from(frame) / f64::from(self.frames - 1) } else { 1.0 };
        let moved: DVec3 = self.fly_to.map_or(DVec3::ZERO, |end| (DVec3::from(end) - start.eye) * share);
        self.tessellation.apply(self.camera.view(Pose {
            eye: start.eye + moved,
            target: start.target + moved,
            ..start
        }))
    }
}

pub fn run(flags: &Flags, report: &mut Report) -> Outcome {
    let Loaded { scene, files, pyramid_time } = flags.scene.load(report)?;
    check_outputs(
        [&flags.output].into_iter().chain(&flags.export),
        &[files, flags.tessellation.packs.clone()].concat(),
    )?;
    let start: Pose = flags.camera.pose(&scene, report)?;
    let mut tessellator: Tessellator = flags.tessellation.tessellator()?;
    let renderer: Renderer = flags.shading.renderer().occlusion_culling(!flags.tessellation.no_cull);
    let mut painter: Painter = flags.painter.painter(renderer, report)?;
    let [width, height] = flags.camera.size;
    let mut picture: Picture = Picture::new(width, height)?;

    let about = |error: basrelief::Error| Failure::about(&flags.scene.input, error);
    let [mut frame_ms, mut tessellate_ms, mut gpu_ms]: [Vec<f64>; 3] = Default::default();
    progress::begin("tessellating");
    for index in 0..flags.frames {
        let (view, clock) = (painter.with_shadow_casters(flags.view(start, index)), Instant::now());
        let frame: Frame = tessellator.frame(&scene, &view).map_err(about)?;
        tessellate_ms.push(milliseconds(clock.elapsed()));
        progress::begin("drawing");
        if flags.frames > 1 {
            progress::advance(index as f32 / flags.frames as f32);
        }
        let Drawn { counts, gpu_time } = painter.draw(&frame, &mut picture).map_err(about)?;
        frame_ms.push(milliseconds(clock.elapsed()));
        gpu_ms.extend(gpu_time.map(milliseconds));
        if index + 1 == flags.frames {
            counts.into_iter().for_each(|(key, count)| report.set(key, count));
            finish_frame(flags, &frame, report)?;
        }
    }
    frame_ms[0] += milliseconds(pyramid_time);
    tell_times(report, [frame_ms, tessellate_ms, gpu_ms]);
    tell_cache(report, tessellator.cache_stats());
    report.write_drawn(&flags.output, picture)
}

/// Reports the last frame, and exports it if asked.
fn finish_frame(flags: &Flags, frame: &Frame, report: &mut Report) -> Outcome {
    let (triangles, error) = (frame.triangle_count(), frame.error());
    let (reached, tolerance) = (number(error), number(flags.camera.pixel_error));
    report.line(
        "frame",
        format!("{} triangles, error {reached} px at most, for a tolerance of {tolerance}", count(triangles)),
    );
    report.set("triangles", triangles);
    report.set("pixel_error", error);
    report.set("pending_patches", frame.pending_patches());
    if triangles == 0 {
        report
            .warn("nothing is in view; check --eye, --target and --clip-plane, and that the polygons face the camera");
    }
    if frame.pending_patches() > 0 {
        report.warn(format!(
            "{} patches had not arrived; give more --frames, or leave out --stream",
            frame.pending_patches()
        ));
    }
    if let Some(path) = &flags.export {
        let mut mesh: Mesh = Mesh::new();
        frame.expand_into(&mut mesh);
        report.write_mesh(path, &MeshWriter::new(&mesh))?;
    }
    Ok(())
}

/// The first frame fills the cache, so it is excluded from the percentiles unless it is the only frame.
fn tell_times(report: &mut Report, [mut frame_ms, mut tessellate_ms, mut gpu_ms]: [Vec<f64>; 3]) {
    let (first, frames) = (frame_ms[0], frame_ms.len());
    let percentile = |times: &mut [f64], share: f64| {
        let later: &mut [f64] = &mut times[usize::from(frames > 1)..];
        later.sort_by(f64::total_cmp);
        later[(later.len() as f64 * share).ceil() as usize - 1]
    };
    let (median, tessellating) = (percentile(&mut frame_ms, 0.5), percentile(&mut tessellate_ms, 0.5));
    report.set("first_frame_ms", first);
    report.set("frame_ms", median);
    report.set("tessellate_ms", tessellating);
    report.set("tessellate_p99_ms", percentile(&mut tessellate_ms, 0.99));
    let later: String = format!(", then a median of {median:.1} ms with {tessellating:.2} ms of tessellation");
    report.line("time", format!("first frame {first:.0} ms{}", if frames > 1 { &later } else { "" }));
    if gpu_ms.len() == frames {
        let median: f64 = percentile(&mut gpu_ms, 0.5);
        report.set("gpu_ms", median);
        report.line("GPU", format!("{median:.2} ms a frame, by its own clock"));
    }
}

fn tell_cache(report: &mut Report, cache: CacheStats) {
    let peak: HumanBytes = HumanBytes(cache.peak_bytes as u64);
    report.line(
        "cache",
        format!("{} hits, {} misses, {} evictions, {peak} at most", cache.hits, cache.misses, cache.evictions),
    );
    report.set("cache_hits", cache.hits);
    report.set("cache_misses", cache.misses);
    report.set("cache_evictions", cache.evictions);
    report.set("cache_peak_bytes", cache.peak_bytes);
    if cache.pack_bytes > 0 {
        report.line("packs", format!("{} patches were unpacked, and {} meshed", cache.unpacked, cache.meshed));
        report.set("unpacked_patches", cache.unpacked);
        report.set("meshed_patches", cache.meshed);
        if cache.unpacked == 0 && cache.meshed > 0 {
            report.warn("no patch came from a pack; build it from the same maps and flags, or with a lower --finest");
        }
    }
}
