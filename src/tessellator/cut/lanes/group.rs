//! The data of eight nodes for the SIMD test, as a structure of arrays.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::tessellator::view::{Hiding, LANES};

/// The flags of a [status](super::Lanes::status). Its low bits are the views that see the node.
pub(crate) const NEEDED: u32 = 1 << 30;
pub(crate) const RESTLESS: u32 = 1 << 29;
pub(crate) const EXPIRED: u32 = 1 << 28;
pub(super) const BEHIND: u32 = 1 << 27;

/// Covers the rounding of the test itself.
pub(super) const SAFETY: f32 = 1.0 + 1.0 / (1 << 16) as f32;

type Floats = [f32; LANES];

#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Group {
    // The fields that are read for nodes far out of view come first.
    pub centre: [[f64; LANES]; 3],
    pub half: [Floats; 3],
    /// As in `Shell::pads`.
    pub pads: [Floats; 2],
    pub status: [u32; LANES],
    /// For how many frames no view has wanted the node.
    pub idle: Floats,
    // The rest of its `Shell`.
    pub corners: [[Floats; 3]; 4],
    pub up: [Floats; 3],
    pub thickness: Floats,
    pub bulge: Floats,
    pub is_curved: [u32; LANES],
    // The `Facing` of the shown part. `lift` is the shell's centre in that space.
    pub rows: [[Floats; 3]; 3],
    pub lift: [Floats; 3],
    pub facing_half: [Floats; 2],
    pub slopes: [[Floats; 2]; 2],
    /// As in `Gauge`.
    pub calm: [[Floats; 2]; 2],
    pub allowed: [Floats; 2],
    /// Pixels per unit of error, and the share of the depth by which one unit of error can approach the eye.
    pub pixels: Floats,
    pub approach: Floats,
    /// `pixels`, when the cut was last tended.
    pub tended_pixels: Floats,
    /// The share of the currently allowed error that the node plans for.
    pub lead: Floats,
    /// The error of the shown part while a finer part is deferred, and 0 otherwise.
    pub deadline: Floats,
    /// The error of the part that the camera draws for the node, in world units.
    pub error: Floats,
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Floats) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

/// The data of eight nodes that only shadows and occlusion need. It is stored separately, so that other frames never
/// load it.
#[derive(Default)]
#[repr(C, align(32))]
pub(super) struct Annex {
    /// As in its `Shell`.
    pub relief: Floats,
    pub repeat: Floats,
    pub inset: Floats,
    /// The shell's own pads. A root's pads in `Group` depend on its level, so the level must not depend on those.
    pub pads: [Floats; 2],
    /// The views that the engine hides the node from.
    pub concealed: [u32; LANES],
    /// The views in which the node passed the last occlusion test.
    pub seen: [u32; LANES],
    pub hiding: Hiding,
}
