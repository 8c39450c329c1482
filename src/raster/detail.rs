//! The choice of mip level.

use fearless_simd::prelude::*;

use super::lanes::{Floats, Ints, LANES, confine, to_floats, to_ints};
use crate::shading::MIP_FADE;

/// Which levels to sample, for each of sixteen blocks.
pub(super) struct Detail {
    pub levels: [i32; LANES],
    /// Where positive, the share of the next coarser level.
    pub blends: [f32; LANES],
}

impl Detail {
    /// For samples that each cover this many `texels` of level 0.
    #[cfg_attr(optimized, inline(always))]
    pub fn new<S: Simd>(texels: Floats<S>) -> Self {
        // A float's bits approximate its logarithm to within 0.09. One level is four times the area.
        let bits: Ints<S> = confine(texels, 0.0, f32::MAX).bitcast();
        let octaves: Floats<S> = to_floats(bits - 1.0_f32.to_bits() as i32) / (2 << 23) as f32;
        let shifted: Floats<S> = confine(octaves + (0.5 - MIP_FADE / 2.0), 0.0, 16.0);
        let blends: Floats<S> = (shifted - shifted.floor() - 1.0) / MIP_FADE + 1.0;
        Self { levels: to_ints(shifted).to_array(), blends: blends.to_array() }
    }
}
