//! A moving camera at 1080p, with each frame drawn in several ways in turn.
//!
//! `cargo bench --features gpu --bench gpu -- NAME` runs only the scenes whose name contains `NAME`.

#[path = "../frames/level.rs"]
mod level;
#[path = "../frames/scenes.rs"]
#[expect(dead_code, reason = "it has scenes for other benchmarks too")]
mod scenes;
mod ways;

use std::time::Instant;

use basrelief::geometry::ClipSpace;
use basrelief::glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, dvec3};
use basrelief::gpu::{PatchBuffer, UploadStats};
use basrelief::raster::{Picture, Renderer};
use basrelief::{Frame, InstanceId, Polygon, Prototype, Tessellator, View};

use crate::scenes::{SIZE, Shot};
use crate::ways::{BUDGET, Bench, Way};

/// The number of frames drawn from the start of each flight.
const FRAMES: u32 = 60;
/// Shading is slow on a software driver, so it is timed in one frame of this many.
const SHADED_EVERY: u32 = 10;
const PROPS: u32 = 500;

struct Run {
    name: &'static str,
    shot: Shot,
    switches: fn(View) -> View,
    props: Vec<InstanceId>,
}

/// The eye at a step of the flight, and its view matrix.
fn pose(shot: &Shot, step: u32) -> (DVec3, DMat4) {
    let [eye, forward] = shot.pose(step);
    let back: DVec3 = -forward.normalize();
    let right: DVec3 = DVec3::Y.cross(back).normalize();
    (eye, DMat4::from(DAffine3::from_cols(right, back.cross(right), back, eye).inverse()))
}

/// 60° high, with reversed depth and no far plane.
fn projection() -> DMat4 {
    let (focal, aspect) = (30_f64.to_radians().tan().recip(), f64::from(SIZE[0]) / f64::from(SIZE[1]));
    DMat4::from_cols(DVec4::X * focal / aspect, DVec4::Y * focal, DVec4::NEG_W, DVec4::Z * 0.05)
}

/// A prop that tumbles in a room of the level.
fn placed(index: u32, step: u32) -> [[f64; 3]; 4] {
    let (number, time) = (f64::from(index), f64::from(step) / 60.0);
    let at: DVec3 = dvec3(
        (number * 0.754_877).fract() * 56.0,
        1.2 + 0.5 * (number + time).sin(),
        (number * 0.569_84).fract() * 56.0,
    );
    DAffine3::from_rotation_translation(DQuat::from_scaled_axis(dvec3(number, time, 1.0)), at).to_cols_array_2d()
}

fn add_props(shot: &mut Shot) -> Vec<InstanceId> {
    let side = |normal: DVec3| {
        let right: DVec3 = dvec3(normal.z, normal.x, normal.y);
        let up: DVec3 = normal.cross(right);
        (Polygon::quad((normal - right - up) * 0.2, right * 0.4, up * 0.4, [0.25; 2]), shot.material)
    };
    let block: Prototype = Prototype::new(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(side)).unwrap();
    let block = shot.scene.add_prototype(block).unwrap();
    (0..PROPS).map(|index| shot.scene.add_instance(block, placed(index, 0)).unwrap()).collect()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let clock: Instant = Instant::now();
    (work(), clock.elapsed().as_secs_f64() * 1e3)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// One `Way`'s cost for one frame. Times are in milliseconds, and `whole` is NaN if the frame was not drawn.
struct Sample {
    stats: UploadStats,
    host: f64,
    whole: f64,
}

fn fly(Run { name, mut shot, switches, props }: Run) {
    let (mut bench, mut tessellator) = (Bench::new(), Tessellator::new());
    let mut ways: Vec<(&str, Way, Vec<Sample>)> =
        [("expanded", Way::Expanded), ("compact", Way::Compact), ("shaded", Way::Shaded)]
            .map(|it| (it.0, it.1, Vec::new()))
            .into();
    if let Some(map) = shot.scene.material(shot.material).ok().filter(|it| it.is_terrain()).and_then(|it| it.heights())
    {
        bench.load_grid(map, shot.scene.material(shot.material).unwrap().scale() as f32);
        ways.push(("full grid", Way::FullGrid, Vec::new()));
    }
    let (mut picture, mut clock) = (Picture::new(SIZE[0], SIZE[1]).unwrap(), [Vec::<f64>::new(), Vec::new()]);
    let (mut sizes, mut anew) = (Vec::<[f64; 2]>::new(), Vec::<f64>::new());
    for step in 0..=FRAMES {
        (0..).zip(&props).for_each(|(index, &id)| shot.scene.move_instance(id, placed(index, step)).unwrap());
        let (eye, view_matrix) = pose(&shot, step);
        let view: View = switches(View::from_matrices(view_matrix, projection(), ClipSpace::ZeroToOne, SIZE));
        let frame: Frame<'_> = tessellator.frame(&shot.scene, &view).unwrap();
        sizes.push([frame.triangle_count(), frame.piece_count()].map(|count| count as f64));
        // The first two ways swap order in each frame, so that neither always runs first.
        for index in if step % 2 == 0 { [0, 1, 2, 3] } else { [1, 0, 2, 3] } {
            let Some((_, way, samples)) = ways.get_mut(index) else { continue };
            let (stats, host) = timed(|| bench.send(*way, &frame, eye, projection() * view_matrix));
            let whole: f64 =
                if index < 2 || step % SHADED_EVERY == 0 { host + timed(|| bench.draw(*way)).1 } else { f64::NAN };
            samples.push(Sample { stats, host, whole });
        }
        if step % SHADED_EVERY == 0 {
            let mut patches: PatchBuffer = PatchBuffer::new(bench.gpu.device(), bench.gpu.queue(), BUDGET / 4).unwrap();
            anew.push(timed(|| patches.update(&frame, eye).unwrap()).1);
            for (shadows, times) in [false, true].into_iter().zip(&mut clock) {
                bench.gpu.shade_like(&Renderer::new().shadows(shadows)).unwrap();
                times.extend(bench.gpu.draw(&frame, &mut picture).unwrap().gpu_time.map(|it| it.as_secs_f64() * 1e3));
            }
        }
    }
    let [triangles, pieces] = [0, 1].map(|which| median(sizes.iter().map(|it| it[which])));
    println!("{name}: {triangles} triangles in {pieces} pieces");
    for (label, _, samples) in &ways {
        let of = |figure: fn(&Sample) -> f64| median(samples[1..].iter().map(figure).filter(|it| it.is_finite()));
        let ratios = samples.iter().zip(&ways[0].2).skip(1).map(|(own, expanded)| own.whole / expanded.whole);
        println!(
            "  {label:<9} {:6.1} ms, {:.2}× expanded; host {:.3} ms for {} pieces; {} calls; kB: {} at first, then {:.0}, {} held",
            of(|it| it.whole),
            median(ratios.filter(|it| it.is_finite())),
            of(|it| it.host),
            of(|it| it.stats.visited_pieces as f64),
            of(|it| it.stats.draw_calls as f64),
            samples[0].stats.uploaded_bytes / 1000,
            of(|it| it.stats.uploaded_bytes as f64 / 1e3),
            samples[samples.len() - 1].stats.resident_bytes / 1000,
        );
    }
    let [plain, shadowed] = clock.map(|times| median(times.into_iter().skip(1)));
    println!("  the host takes {:.2} ms to start anew", median(anew.into_iter()));
    println!("  shaded, by the GPU's clock: {plain:.2} ms, and {shadowed:.2} ms with shadows");
}

fn main() {
    let wanted: String = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let adapter = Bench::new().gpu.device().adapter_info();
    println!("{} ({:?}, {} {})", adapter.name, adapter.device_type, adapter.driver, adapter.driver_info);
    let hidden: fn(View) -> View = |view| view.occlusion(true).prefilter(true);
    let mut crowded: Shot = level::level(true);
    let runs: [Run; 4] = [
        Run { name: "mountain", shot: scenes::mountain(), switches: |view| view, props: Vec::new() },
        Run { name: "level, whole", shot: level::level(true), switches: |view| view, props: Vec::new() },
        Run { name: "level, occluded", shot: level::level(true), switches: hidden, props: Vec::new() },
        Run { name: "level, with props", props: add_props(&mut crowded), shot: crowded, switches: hidden },
    ];
    runs.into_iter().filter(|run| run.name.contains(&wanted)).for_each(fly);
}
