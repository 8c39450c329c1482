//! Every test of the public API and the command, in one binary so that it links once.

#[cfg(feature = "cli")]
mod assets;
#[cfg(feature = "cli")]
mod cli;
mod counting;
mod decals;
#[cfg(feature = "io")]
mod files;
mod geometry;
#[cfg(feature = "gpu")]
mod gpu;
mod layers;
mod mesher;
mod pipeline;
mod queries;
mod raster;
mod saving;
#[cfg(all(feature = "gpu", feature = "io"))]
#[path = "../../benches/frames/scenes.rs"]
#[expect(dead_code, reason = "only the level is drawn here")]
mod scenes;
mod stamps;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod viewer;
