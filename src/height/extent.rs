//! What holds over many samples.

use crate::key::mix;

/// The lowest and highest of some samples, and whether any is a hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: f32,
    pub high: f32,
    pub holes: bool,
}

impl Extent {
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, holes: false };

    pub fn of(samples: &[f32]) -> Self {
        const LANES: usize = 8;
        // Comparisons pass over holes, and separate lanes let the loop vectorise.
        let (mut lows, mut highs, mut holes) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES], [0_u32; LANES]);
        let (runs, rest) = samples.as_chunks::<LANES>();
        for run in runs {
            for (lane, &value) in run.iter().enumerate() {
                lows[lane] = if value < lows[lane] { value } else { lows[lane] };
                highs[lane] = if value > highs[lane] { value } else { highs[lane] };
                holes[lane] |= if value.is_nan() { u32::MAX } else { 0 };
            }
        }
        let lanes = (0..LANES).map(|lane| Self { low: lows[lane], high: highs[lane], holes: holes[lane] != 0 });
        let others = rest.iter().map(|&value| Self { low: value, high: value, holes: value.is_nan() });
        lanes.chain(others).fold(Self::EMPTY, Self::union)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), holes: self.holes | other.holes }
    }

    /// `None` where there is nothing but holes.
    #[inline]
    pub fn range(self) -> Option<[f32; 2]> {
        (self.low <= self.high).then_some([self.low, self.high])
    }

    /// Zero if there are no samples.
    pub fn span(self) -> f64 {
        (f64::from(self.high) - f64::from(self.low)).max(0.0)
    }
}

/// Bounds on the samples of a window, and a hash of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Summary {
    pub extent: Extent,
    /// Equal keys over one window mean equal samples, in any map and in any process.
    pub key: u64,
}

impl Summary {
    pub const EMPTY: Self = Self { extent: Extent::EMPTY, key: 0 };

    /// Takes in the next part of a window.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        Self { extent: self.extent.union(next.extent), key: mix(self.key, next.key) }
    }
}
