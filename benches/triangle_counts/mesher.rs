//! The three efforts compared with the full grid, a uniform grid and `meshopt`, all at the same measured error.

use std::time::{Duration, Instant};

use basrelief::{Effort, HeightMap, Mesh, Mesher};

use crate::measure::{Errors, errors};
use crate::peers::{self, Ladder};
use crate::{Outcome, plot};

/// As shares of the relief, the distance from the lowest sample to the highest.
const TOLERANCES: [f64; 3] = [0.02, 0.01, 0.005];
/// The relief as a share of the map's longer side. Only `meshopt` depends on it, as it measures across the slope.
const RELIEF: f64 = 0.1;

/// One mesh, measured.
#[derive(Clone, Copy)]
pub struct Sample {
    pub triangles: usize,
    pub errors: Errors,
    pub time: Duration,
}

impl Sample {
    pub fn of(map: &HeightMap, mesh: &Mesh, time: Duration) -> Self {
        Self { triangles: mesh.triangles.len(), errors: errors(map, &mesh.positions, &mesh.triangles), time }
    }
}

/// The map with square cells and heights from zero, and its relief.
pub fn normalised(name: &str, map: &HeightMap) -> Outcome<(HeightMap, f64)> {
    let [low, high] = map.range().filter(|[low, high]| low < high).ok_or(format!("{name} has no relief"))?;
    let relief: f64 = RELIEF * f64::from(map.width().max(map.height()));
    let height = |x, z| map.get(x, z).map_or(f32::NAN, |value| (value - low) / (high - low) * relief as f32);
    Ok((HeightMap::from_fn(map.width(), map.height(), height)?, relief))
}

/// Returns what it printed, for the plot.
pub fn print_table(maps: &[(String, HeightMap)]) -> Outcome<Vec<plot::Panel>> {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("Tolerances are shares of the relief, and errors shares of the tolerance. Times are for one thread.\n");
    println!("| Map | Tolerance | Method | Triangles | Against `fast` | Largest error | RMS error | Time, ms |");
    println!("|---|--:|---|--:|--:|--:|--:|--:|");
    let mut panels: Vec<plot::Panel> = Vec::new();
    for (name, map) in maps {
        let (map, relief) = normalised(name, map)?;
        let start: Instant = Instant::now();
        let full: Mesh = peers::uniform(&map, 1.0);
        let full_sample: Sample = Sample::of(&map, &full, start.elapsed());
        let mut uniform = Ladder::new(&map, |share| peers::uniform(&map, share));
        let mut simplified = Ladder::new(&map, |share| peers::simplified(&map, &full, share));
        let mut panel = plot::Panel { title: format!("{name}, {}×{}", map.width(), map.height()), lines: Vec::new() };
        for share in TOLERANCES {
            let tolerance: f64 = share * relief;
            let ours = |effort: Effort| -> Outcome<Sample> {
                let start: Instant = Instant::now();
                let meshed = one_thread.install(|| Mesher::new().effort(effort).tolerance(tolerance).mesh(&map))?;
                Ok(Sample::of(&map, &meshed.mesh, start.elapsed()))
            };
            let fast: Sample = ours(Effort::Fast)?;
            let rows: [(&str, Sample); 6] = [
                ("full grid", full_sample),
                ("uniform grid", uniform.fewest_within(tolerance)),
                ("meshopt", simplified.fewest_within(tolerance)),
                ("fast", fast),
                ("balanced", ours(Effort::Balanced)?),
                ("best", ours(Effort::Best)?),
            ];
            for (method, Sample { triangles, errors, time }) in rows {
                println!(
                    "| {name} | {}% | {method} | {triangles} | {:.2} | {:.3} | {:.2} | {:.0} |",
                    share * 100.0,
                    triangles as f64 / fast.triangles as f64,
                    errors.largest / tolerance,
                    errors.rms / tolerance,
                    time.as_secs_f64() * 1e3,
                );
                panel.add(method, share, triangles);
            }
        }
        panels.push(panel);
    }
    Ok(panels)
}
