//! A material's heights behind one interface: a single map or a composite.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::composite::Composite;
use super::point::Grain;
use super::readings::covered;
use crate::height::{CellRect, Extent, Heights, SampleGrid, Summary, Wrap};

/// Heights over the whole plane. Sample (column, row) is at those integer grid coordinates.
#[derive(Clone, Copy)]
pub(crate) enum Field<'a> {
    Map(Heights<'a>),
    Composite(&'a Arc<Composite>),
}

/// A snapshot of a field, which a job can hold while the original is edited.
pub(crate) enum OwnedField {
    Map(Arc<dyn SampleGrid>, [Wrap; 2]),
    Composite(Arc<Composite>),
}

impl OwnedField {
    pub fn field(&self) -> Field<'_> {
        match self {
            Self::Map(source, wrap) => Field::Map(Heights::new(&**source, *wrap)),
            Self::Composite(composite) => Field::Composite(composite),
        }
    }
}

impl<'a> Field<'a> {
    pub fn snapshot(self) -> OwnedField {
        match self {
            Self::Map(heights) => OwnedField::Map(heights.source.snapshot(), heights.wrap),
            Self::Composite(composite) => OwnedField::Composite(Arc::clone(composite)),
        }
    }

    #[inline]
    pub fn map(self) -> Option<Heights<'a>> {
        if let Self::Map(heights) = self { Some(heights) } else { None }
    }

    /// Bounds on all its samples.
    #[inline]
    pub fn extent(self) -> Extent {
        match self {
            Self::Map(heights) => heights.source.whole().extent,
            Self::Composite(composite) => composite.whole.extent,
        }
    }

    /// Bounds and a key for `rect`. Never waits for a tile.
    pub fn summary(self, rect: CellRect) -> Summary {
        match self {
            Self::Map(heights) => heights.summary(rect),
            Self::Composite(composite) => composite.summary(rect),
        }
    }

    /// The key of the summary.
    pub fn key(self, rect: CellRect) -> u64 {
        match self {
            Self::Map(heights) => heights.summary(rect).key,
            Self::Composite(composite) => composite.key(covered(rect)),
        }
    }

    /// Bounds for a query. `None` where there is nothing but holes.
    #[inline]
    pub fn range(self, rect: CellRect) -> Option<[f32; 2]> {
        match self {
            Self::Map(heights) => heights.rough_range(rect),
            Self::Composite(composite) => composite.tight_extent(rect).range(),
        }
    }

    /// Like [`range`](Self::range), but tighter for a map, where it may [read the samples](Heights::close_range).
    #[inline]
    pub fn close_range(self, rect: CellRect) -> Option<[f32; 2]> {
        self.map().map_or_else(|| self.range(rect), |heights| heights.close_range(rect))
    }

    /// The values at the corners of the cell that starts at sample `first`, in row-major order.
    #[inline]
    pub fn cell(self, first: I64Vec2) -> [f64; 4] {
        match self {
            Self::Map(heights) => heights.cell(first).map(f64::from),
            Self::Composite(composite) => composite.cell(first),
        }
    }

    /// The shading gradient at `point`, in value units per cell, and a closure that computes the value there.
    pub fn shading(self, point: DVec2, grain: &Grain) -> (glam::Vec2, impl FnOnce() -> f64) {
        let (value, slope) = match self {
            Self::Map(heights) => (0.0, heights.gradient(point)),
            Self::Composite(composite) => {
                let (value, slope) = composite.shading(point, grain);
                (value, slope.as_vec2())
            }
        };
        (slope, move || self.map().map_or(value, |map| map.at(point.x.round() as i64, point.y.round() as i64).into()))
    }

    /// The repeat period in samples along each axis; `None` on an axis that does not repeat.
    pub fn periods(self) -> [Option<i64>; 2] {
        self.map().map_or([None; 2], Heights::periods)
    }
}
