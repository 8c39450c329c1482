//! File readers and writers. Every file is made by the test that reads it.

mod filters;
mod gltf_models;
mod heights;
mod meshes;
mod mutation;
mod obj_models;
mod outputs;
pub mod samples;
mod survey_colors;
mod surveys;
mod textures;
mod tiffs;
