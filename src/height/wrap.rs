//! Wrap modes: how a row of samples continues past its ends.

use glam::DVec2;
use smallvec::{SmallVec, smallvec};

/// What a map shows outside texture coordinates 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The map repeats.
    #[default]
    Repeat,
    /// The nearest border sample.
    Clamp,
    /// The map repeats, with every second copy mirrored.
    Mirror,
}

impl Wrap {
    /// Wraps `index` to a sample of a row of length `size`.
    #[inline]
    pub(crate) fn sample(self, index: i64, size: u32) -> u32 {
        let size: i64 = size.into();
        if (0..size).contains(&index) {
            return index as u32;
        }
        (match self {
            Self::Repeat if size & (size - 1) == 0 => index & (size - 1),
            Self::Repeat => index.rem_euclid(size),
            Self::Clamp => index.clamp(0, size - 1),
            Self::Mirror => {
                let place: i64 = index.rem_euclid(2 * size);
                place.min(2 * size - 1 - place)
            }
        }) as u32
    }

    /// The period in samples; `None` for `Clamp`.
    pub(crate) fn period(self, size: u32) -> Option<i64> {
        match self {
            Self::Repeat => Some(size.into()),
            Self::Clamp => None,
            Self::Mirror => Some(2 * i64::from(size)),
        }
    }

    /// The wrapped samples at `first` and `last`, if the samples between them are consecutive, ascending or descending.
    #[inline]
    pub(super) fn straight_run(self, first: i64, last: i64, size: u32) -> Option<[u32; 2]> {
        if self == Self::Repeat {
            let start: u32 = self.sample(first, size);
            let end: i64 = i64::from(start) + last - first;
            return (end < size.into()).then_some([start, end as u32]);
        }
        let (a, b) = (self.sample(first, size), self.sample(last, size));
        let rise: i64 = i64::from(b) - i64::from(a);
        (rise == last - first || (self == Self::Mirror && rise == first - last)).then_some([a, b])
    }

    /// The inclusive ranges of samples that the indices from `first` to `last` wrap to.
    pub(super) fn runs(self, first: i64, last: i64, size: u32) -> SmallVec<[[u32; 2]; 2]> {
        let (a, b, end) = (self.sample(first, size), self.sample(last, size), size - 1);
        let copy = |index: i64| index.div_euclid(size.into());
        match (self, copy(last) - copy(first)) {
            (Self::Clamp, _) | (_, 0) => smallvec![[a.min(b), a.max(b)]],
            (Self::Repeat, 1) => smallvec![[a, end], [0, b]],
            (Self::Mirror, 1) if copy(first) % 2 == 0 => smallvec![[a.min(b), end]],
            (Self::Mirror, 1) => smallvec![[0, a.max(b)]],
            _ => smallvec![[0, end]],
        }
    }

    /// Whether a slope may use the sample at `index`. Samples past a clamped border count as holes.
    #[inline]
    pub(crate) fn exists(self, index: i64, size: u32) -> bool {
        self != Self::Clamp || (0..size.into()).contains(&index)
    }

    /// The wrapped samples from `index - 1` to `index + 2`, each with whether it [exists](Self::exists).
    #[inline]
    pub(super) fn around(self, index: i64, size: u32) -> [(u32, bool); 4] {
        let index: i64 = self.period(size).map_or(index, |period| index.rem_euclid(period));
        let at = |index: i64| (self.sample(index, size), self.exists(index, size));
        [at(index - 1), at(index), at(index + 1), at(index + 2)]
    }
}

/// Reduces texture coordinates modulo 2 on each axis that repeats, to keep their precision in `f32`. Two repeats are
/// one period of [`Wrap::Mirror`].
#[inline]
pub(crate) fn within_two_repeats(mut uv: DVec2, wrap: [Wrap; 2]) -> DVec2 {
    for axis in (0..2).filter(|&axis| wrap[axis] != Wrap::Clamp) {
        uv[axis] = uv[axis].rem_euclid(2.0);
    }
    uv
}
