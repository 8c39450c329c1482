//! All that the test knows of eight nodes.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::tessellator::view::{Hiding, LANES};

/// The bits of a [status](super::Lanes::status), beside those of the views that see the node.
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
    // All that is read of nodes that are far out of view comes first.
    pub centre: [[f64; LANES]; 3],
    pub half: [Floats; 3],
    /// How far outside the shell its relief can be, and how far the seams that need it.
    pub pads: [Floats; 2],
    pub status: [u32; LANES],
    /// For how many frames it has been neither needed nor ahead.
    pub idle: Floats,
    // The rest of its `Shell`.
    pub corners: [[Floats; 3]; 4],
    pub up: [Floats; 3],
    pub thickness: Floats,
    pub bulge: Floats,
    pub is_curved: [u32; LANES],
    // The `Facing` of what it shows. `lift` is the shell's centre in that space.
    pub rows: [[Floats; 3]; 3],
    pub lift: [Floats; 3],
    pub facing_half: [Floats; 2],
    pub slopes: [[Floats; 2]; 2],
    /// As in `Gauge`.
    pub calm: [[Floats; 2]; 2],
    pub allowed: [Floats; 2],
    /// Pixels for one unit of error, and the share of the depth that one unit takes away.
    pub pixels: Floats,
    pub approach: Floats,
    /// `pixels`, when the cut was last tended.
    pub tended_pixels: Floats,
    /// The share of today's allowed error that it plans for.
    pub lead: Floats,
    /// The error of what it shows, while it puts off showing something finer; else 0.
    pub deadline: Floats,
    /// Of what the camera draws for it, in world units.
    pub error: Floats,
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Floats) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

/// What only shadows and obstacles need of eight nodes. It lies apart, so that other frames never load it.
#[derive(Default)]
#[repr(C, align(32))]
pub(super) struct Annex {
    /// As in its `Shell`.
    pub relief: Floats,
    pub repeat: Floats,
    pub inset: Floats,
    /// Its shell's. A root's other pads follow its level, so the level must not rest on those.
    pub pads: [Floats; 2],
    /// The views that it is hidden from at the engine's word.
    pub concealed: [u32; LANES],
    /// The views that obstacles left it in.
    pub seen: [u32; LANES],
    pub hiding: Hiding,
}
