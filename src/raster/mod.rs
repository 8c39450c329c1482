//! The software renderer: a [`Renderer`] draws a [`Frame`](crate::Frame) into a [`Picture`].

// Visibility: which part is nearest at each sample.
mod camera;
mod clip;
mod fill;
mod large;
mod pass;
mod setup;
mod tile;
mod triangles;

// Shading: the colour of each sample.
mod decals;
mod detail;
mod heights;
mod layers;
mod maps;
mod sampler;
mod shade;
mod shadow;
mod slopes;
mod surface;
mod surfaces;
mod survey;

mod draw;
mod gather;
mod imprints;
mod lanes;
mod renderer;
mod resolve;

#[cfg(test)]
mod coverage_tests;

pub use draw::DrawStats;
pub use renderer::Renderer;

pub use crate::shading::{AntiAliasing, Background, Picture, Settings, ViewMode};
