//! The items that `benches/frames/level.rs` needs from the program that includes it, and the walk through the level.

use std::f64::consts::TAU;

use basrelief::glam::{DQuat, DVec3};
use basrelief::{HeightMap, MaterialId, Scene};
use bevy::asset::RenderAssetUsages;
use bevy::image::{CompressedImageFormats, ImageSampler, ImageType};
use bevy::prelude::*;

/// The frames of the walk, one way.
pub const STEPS: u32 = 360;

#[allow(dead_code, reason = "the benchmarks read every field")]
pub struct Shot {
    pub name: &'static str,
    pub scene: Scene,
    pub material: MaterialId,
    pub eye: DVec3,
    pub forward: DVec3,
    /// From the start of the walk to its end.
    pub flight: DVec3,
}

/// How far the walk and the props have come, in frames at 60 Hz.
#[derive(Resource, Default)]
pub struct Step(pub f32);

pub fn narrowed(vector: DVec3) -> Vec3 {
    vector.as_vec3().to_array().into()
}

impl Shot {
    /// The camera turns half a radian to each side as it moves. At the end of the walk it reverses.
    pub fn pose(&self, step: f32) -> Transform {
        let share: f64 = 1.0 - (f64::from(step / STEPS as f32) % 2.0 - 1.0).abs();
        let forward: DVec3 = DQuat::from_rotation_y(0.5 * (share * TAU).sin()) * self.forward;
        Transform::from_translation(narrowed(self.eye + self.flight * share)).looking_to(narrowed(forward), Vec3::Y)
    }
}

/// Loads one of the level's 16-bit height maps.
pub fn heights(name: &str) -> HeightMap {
    let file: Vec<u8> = std::fs::read(format!("{}/../../data/{name}_height.png", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (kind, usage) = (ImageType::Extension("png"), RenderAssetUsages::MAIN_WORLD);
    let image: Image =
        Image::from_buffer(&file, kind, CompressedImageFormats::NONE, false, ImageSampler::Default, usage).unwrap();
    let levels: Vec<u16> =
        image.data.iter().flat_map(|it| it.as_chunks().0).map(|&it| u16::from_le_bytes(it)).collect();
    HeightMap::from_u16(image.width(), image.height(), levels).unwrap()
}
