//! The pipeline's speed and memory. Each figure is compared with a baseline from the same run.
//!
//! `cargo bench --bench frames -- NAME` runs only the parts whose name contains `NAME`.

mod collision;
mod decals;
mod dicing;
mod expansion;
mod flight;
mod holes;
mod instances;
mod layers;
mod level;
mod packs;
mod scenes;
mod snapshots;
mod stages;
mod threads;
mod timing;
mod unseen;
mod walks;
mod worlds;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};

type Run = fn(&mut Criterion);
type Group<'a> = BenchmarkGroup<'a, WallTime>;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group: Group<'a> = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    group
}

fn main() {
    let filter: String = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let parts: [(&str, Run); 23] = [
        ("walk", |_| walks::all()),
        ("unseen", |_| unseen::all()),
        ("packs", |_| packs::all()),
        ("threads", |_| threads::all()),
        ("cache", stages::cold_and_warm),
        ("culling", stages::culling_first),
        ("expansion", expansion::compare),
        ("edit", |_| worlds::edit()),
        ("holes", |_| holes::all()),
        ("town", |_| worlds::town()),
        ("adding", |_| worlds::adding()),
        ("streaming", |_| worlds::streaming()),
        ("terrain", |_| worlds::large_terrain()),
        ("layers", |_| layers::walk()),
        ("dicing", |_| dicing::compare()),
        ("flight", |_| flight::fly()),
        ("instances", |_| instances::memory()),
        ("moving", |_| instances::moving()),
        ("dense", |_| instances::dense()),
        ("snapshot", |_| snapshots::walk()),
        ("decals", |_| decals::all()),
        ("bytes", |_| worlds::bytes_a_triangle()),
        ("collision", |_| collision::compare()),
    ];
    let mut criterion: Criterion = Criterion::default().configure_from_args();
    parts.into_iter().filter(|(name, _)| name.contains(&filter)).for_each(|(_, run)| run(&mut criterion));
}
