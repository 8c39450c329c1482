//! A streamed flight over a computed world of a million samples a side, with and without layers.

#[path = "../../examples/flight/world.rs"]
mod world;

use basrelief::glam::{DQuat, DVec3, dvec3};
use basrelief::{Layers, Material, Polygon, Scene, Tessellator, TiledHeights, View};

use self::world::{SIDE, World};
use crate::layers::layers;
use crate::scenes::SIZE;
use crate::timing::{MIB, milliseconds, peak, quantile};
use crate::walks::{Sample, lap};

/// The flight has `LEGS` legs of `FRAMES` frames, a fifth of the world apart, at `PACE` metres a frame.
const LEGS: u32 = 4;
const FRAMES: u32 = 600;
const PACE: f64 = 2.0;

fn flight(name: &str, layers: Option<Layers>, altitude: f64) {
    let (heights, mut scene) = (TiledHeights::new(SIDE, SIDE, World).unwrap(), Scene::new());
    let material: Material = layers.into_iter().fold(Material::tiled_terrain(heights.clone()), Material::layers);
    let id = scene.add_material(material).unwrap();
    scene.add_polygon(Polygon::ground([f64::from(SIDE - 1); 2]), id).unwrap();

    let (mut tessellator, mut samples, mut loads) = (Tessellator::new().streaming(), Vec::<Sample>::new(), Vec::new());
    let ((), heap) = peak(|| {
        for leg in 1..=LEGS {
            let place = |step: u32| f64::from(leg * SIDE / (LEGS + 1)) + PACE * f64::from(step);
            let ground = (0..FRAMES).map(|step| scene.ground_at(place(step), 500_000.0).unwrap().position().y);
            let height: f64 = ground.fold(f64::MIN, f64::max) + altitude;
            let view = |step: u32| -> View {
                let (eye, turn) = (dvec3(place(step), height, 500_000.0), 0.5 * (f64::from(step) / 100.0).sin());
                View::look_at(eye, eye + DQuat::from_rotation_y(turn) * DVec3::new(1.0, -0.2, 0.0), SIZE)
                    .prefilter(true)
            };
            let views: Vec<View> = (0..FRAMES).map(view).collect();
            loads.push(milliseconds(|| tessellator.warm(&scene, &views[0]).unwrap()));
            samples.extend(lap(&mut tessellator, &scene, &views));
        }
    });
    assert!(heights.take_errors().is_empty());
    let figure = |figure: fn(&Sample) -> f64, share: f64| quantile(samples.iter().map(figure), share);
    println!(
        "flight/{name}: the heap peaked at {heap:.0} MiB, of which tiles {:.0} and patches {:.0}\n  \
         {:.0} triangles; median frame {:.2} ms, 99th percentile {:.1}; median error {:.1} px, 95th percentile {:.1}; \
         first view {:.0} ms",
        heights.bytes() as f64 / MIB,
        tessellator.cache_stats().peak_bytes as f64 / MIB,
        figure(|it| it.triangles, 0.5),
        figure(|it| it.milliseconds, 0.5),
        figure(|it| it.milliseconds, 0.99),
        figure(|it| it.error, 0.5),
        figure(|it| it.error, 0.95),
        quantile(loads, 0.5),
    );
}

pub fn fly() {
    flight("bare", None, 150.0);
    flight("layers", Some(layers(f64::from(SIDE - 1))), 30.0);
}
