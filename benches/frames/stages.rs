//! What the cache and coarse culling each save.

use basrelief::raster::{Picture, Renderer};
use basrelief::{Effort, Frame, Scene, Tessellator, View};
use criterion::Criterion;

use crate::scenes::{self, SIZE, STEPS, Shot};
use crate::{Group, group};

/// Draws frames from culling to shaded pixels.
pub struct Screen(Renderer, Picture);

impl Screen {
    pub fn new() -> Self {
        Self(Renderer::new(), Picture::new(SIZE[0], SIZE[1]).unwrap())
    }

    pub fn draw(&mut self, frame: &Frame<'_>) {
        self.0.draw(frame, &mut self.1).unwrap();
    }
}

fn triangles(tessellator: &mut Tessellator, scene: &Scene, view: &View) -> usize {
    tessellator.frame(scene, view).unwrap().triangle_count()
}

/// Times waiting frames along a flight whose patches are all cached, alone and drawn.
fn time_flight(
    group: &mut Group<'_>,
    label: &str,
    mut tessellator: Tessellator,
    scene: &Scene,
    view: impl Fn(u32) -> View,
) {
    let (mut screen, first) = (Screen::new(), triangles(&mut tessellator, scene, &view(0)));
    println!("{label}: {first} triangles, {} patches built", tessellator.cache_stats().misses);
    (0..=STEPS).rev().for_each(|step| tessellator.warm(scene, &view(step)).unwrap());
    let mut views = (0..).map(view);
    group.bench_function(format!("{label}/warm"), |b| {
        b.iter(|| triangles(&mut tessellator, scene, &views.next().unwrap()))
    });
    group.bench_function(format!("{label}/warm and drawn"), |b| {
        b.iter(|| screen.draw(&tessellator.frame(scene, &views.next().unwrap()).unwrap()))
    });
}

pub fn cold_and_warm(criterion: &mut Criterion) {
    for shot in [scenes::floor(), scenes::mountain()] {
        let mut group: Group<'_> = group(criterion, &format!("cache/{}", shot.name));
        for effort in [Effort::Fast, Effort::Balanced] {
            let cold = || Tessellator::new().effort(effort);
            group.bench_function(format!("{effort:?}/cold"), |b| {
                b.iter(|| triangles(&mut cold(), &shot.scene, &shot.view(0)))
            });
            time_flight(&mut group, &format!("{effort:?}"), cold(), &shot.scene, |step| shot.view(step));
        }
        group.finish();
    }
}

/// With culling off, every polygon is tessellated, and the renderer drops what is out of view.
pub fn culling_first(criterion: &mut Criterion) {
    let (mut group, town): (Group<'_>, Shot) = (group(criterion, "culling"), scenes::town(500));
    for (label, culling) in [("first", true), ("afterwards", false)] {
        time_flight(&mut group, label, Tessellator::new(), &town.scene, |step| town.view(step).culling(culling));
    }
    group.finish();
}
