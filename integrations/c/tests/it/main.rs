//! The C interface, called as C calls it.

// Every call is given pointers to live local values, unless the test is that it refuses one.
#![allow(clippy::undocumented_unsafe_blocks)]

mod agreement;
mod calls;
mod cameras;
mod decals;
mod header;
mod instances;
mod jobs;
mod layers;
mod layouts;
mod materials;
mod misuse;
mod models;
mod packs;
#[cfg(target_os = "linux")]
mod programs;
mod reference;
mod sources;
mod stamps;
mod sweeps;
