//! What occlusion and prefiltering save and cost, and what shadow casters add.

use basrelief::glam::{DVec3, dvec3};
use basrelief::{Frame, Tessellator, View};

use crate::level::level;
use crate::scenes::{self, SIZE, STEPS, Shot};
use crate::timing::{milliseconds, quantile};
use crate::walks::{Laps, Switches};

const BOTH: Switches = |view| view.occlusion(true).prefilter(true);
const SWITCHES: [(&str, Switches); 4] = [
    ("neither", |view| view),
    ("occlusion", |view| view.occlusion(true)),
    ("prefilter", |view| view.prefilter(true)),
    ("both", BOTH),
];
const SHADOW_DISTANCE: f64 = 20.0;
const LOADS: usize = 5;
/// Sun directions: the renderer's default, a low sun ahead of the walk, and a sun behind it.
const SUNS: [DVec3; 3] = [dvec3(0.56, 0.62, 0.56), dvec3(-0.3, 0.34, -0.89), dvec3(0.1, 0.5, 0.86)];

fn triangles(shot: &Shot, view: View) -> usize {
    Tessellator::new().frame(&shot.scene, &view).unwrap().triangle_count()
}

fn facing_a_wall(shot: &Shot) {
    let view: View = View::look_at([22.35, 1.7, 41.4], [22.35, 1.7, 0.0], SIZE);
    let [off, on] = [false, true].map(|on| triangles(shot, view.clone().occlusion(on)));
    println!("  facing a wall: {on} of {off} triangles, {:.3}×", on as f64 / off as f64);
}

/// Views from a few units above the ground, at points all over the terrain, looking towards its centre.
fn on_foot(shot: &Shot) {
    let mut counts: [usize; 2] = [0; 2];
    for [x, z] in (0..16).map(|place| [place % 4, place / 4].map(|it| 200.0 + 200.0 * f64::from(it))) {
        let y: f64 = shot.scene.ground_at(x, z).unwrap().position().y + 4.0;
        let view: View = View::look_at([x, y, z], [512.0, y, 512.0], SIZE);
        counts = [0, 1].map(|on| counts[on] + triangles(shot, view.clone().occlusion(on == 1)));
    }
    println!("  on foot: {:.2}× the triangles", counts[1] as f64 / counts[0] as f64);
}

/// Each load has a new scene, since a scene caches data about its polygons.
fn walks(build: fn() -> Shot) {
    let mut baseline: Option<[f64; 4]> = None;
    for (name, switches) in SWITCHES {
        let load = |shot: Shot| {
            let mut tessellator: Tessellator = Tessellator::new().streaming();
            milliseconds(|| tessellator.warm(&shot.scene, &switches(shot.view(0))).unwrap())
        };
        let load: f64 = quantile((0..LOADS).map(|_| load(build())), 0.5);
        let laps: Laps = Laps::new(&mut Tessellator::new().streaming(), &build(), switches);
        let (triangles, median) = (laps.quantile(|it| it.triangles, 0.5), laps.quantile(|it| it.milliseconds, 0.5));
        let mean: f64 = laps.mean_milliseconds();
        let [a, b, c, d] = *baseline.get_or_insert([triangles, median, mean, load]);
        println!(
            "  {name}: {triangles:.0} triangles ({:.2}×), {:.1}% new; median {median:.2} ms ({:.2}×), mean {mean:.2} ({:.2}×), \
             99th percentile {:.1}; first view {load:.0} ms ({:.1}× sooner); {:.0}% of a cold walk within 2 px",
            triangles / a,
            laps.quantile(|it| 100.0 * it.new_triangles / it.triangles, 0.5),
            median / b,
            mean / c,
            laps.quantile(|it| it.milliseconds, 0.99),
            d / load,
            laps.sharp(),
        );
    }
}

/// Waiting frames along the walk, with both switches on.
fn casters(shot: &Shot) {
    for (sun, is_two_sided) in SUNS.into_iter().flat_map(|sun| [(sun, true), (sun, false)]) {
        let (mut tessellator, mut counts) = (Tessellator::new(), Vec::<[f64; 3]>::new());
        for view in (0..STEPS).step_by(10).map(|step| BOTH(shot.view(step))) {
            let unlit: usize = tessellator.frame(&shot.scene, &view).unwrap().triangle_count();
            let view: View = view.sun_shadow_view(sun).shadow_distance(SHADOW_DISTANCE).two_sided_shadows(is_two_sided);
            let frame: Frame<'_> = tessellator.frame(&shot.scene, &view).unwrap();
            let unseen: usize = frame.pieces().filter(|it| !it.is_in_view()).map(|it| it.triangle_count()).sum();
            counts.push([unlit, frame.triangle_count(), unseen].map(|count| count as f64));
        }
        let [unlit, own, unseen] =
            [0, 1, 2].map(|which| counts.iter().map(|it| it[which]).sum::<f64>() / counts.len() as f64);
        let sides: &str = if is_two_sided { "two-sided" } else { "one-sided" };
        println!(
            "  sun {sun} {sides}: {own:.0} triangles in view ({:.2}× without a sun), and casters add {:.2}×, at most {:.2}×",
            own / unlit,
            unseen / own,
            quantile(counts.iter().map(|it| it[2] / it[1]), 1.0),
        );
    }
}

pub fn all() {
    for build in [|| level(true), || level(false)] {
        let shot: Shot = build();
        println!("unseen/{}", shot.name);
        facing_a_wall(&shot);
        casters(&shot);
        walks(build);
    }
    println!("unseen/mountain");
    on_foot(&scenes::mountain());
    walks(scenes::mountain);
}
