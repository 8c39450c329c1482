//! A walk through 49 rooms with 500 tumbling rocks. The rooms are those of basrelief's own benchmarks.
//!
//! `cargo run --example level` opens a window. Add `-- --screenshot level.png` to save a picture without one, or
//! `-- --measure` to time the plugin against the bare tessellator.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../../../benches/frames/level.rs"]
mod level;
mod measure;
mod measure_edits;
mod player;
mod props;
mod rooms;
mod scenes;

use bevy::prelude::*;

fn main() -> AppExit {
    if std::env::args().skip(1).eq(["--measure"]) {
        measure::walks();
        measure_edits::run();
        return AppExit::Success;
    }
    common::run(|app: &mut App| {
        app.add_plugins((rooms::plugin, props::plugin, player::plugin));
    })
}
