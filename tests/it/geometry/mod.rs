//! The geometry, tested against exact arithmetic and brute force.

mod bsp;
mod clipping;
mod exact;
mod frustums;
mod micropolygons;
mod planes;
mod random;
mod solids;
