//! A map placed on a composite's grid and sampled bilinearly.

use glam::{DAffine2, DMat2, DVec2, DVec4, I64Vec2, UVec2, Vec4};
use xxhash_rust::xxh3::xxh3_64;

use crate::height::{CellRect, Extent, HeightMap, Heights, Mip, SampleGrid, Wrap, within_cell};

/// Up to this many cells a side, bounds are computed point by point, and keys hash the samples themselves.
const FEW_CELLS: i64 = 8;

/// A per-axis scale and offset that maps one grid's coordinates to another's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ruler {
    pub step: DVec2,
    pub offset: DVec2,
}

impl Ruler {
    pub const IDENTITY: Self = Self::new(DVec2::ONE, DVec2::ZERO);

    pub const fn new(step: DVec2, offset: DVec2) -> Self {
        Self { step, offset }
    }

    /// Maps texture coordinates to coordinates in which texel centres are integers. With `to_ends`, the first and last
    /// texel are at texture coordinates 0 and 1, instead of half a texel inside.
    pub fn of_texels(size: [u32; 2], to_ends: bool) -> Self {
        let size: DVec2 = UVec2::from(size).as_dvec2();
        if to_ends { Self::new((size - 1.0).max(DVec2::ONE), DVec2::ZERO) } else { Self::new(size, DVec2::splat(-0.5)) }
    }

    #[inline(always)]
    pub fn at(self, point: DVec2) -> DVec2 {
        point * self.step + self.offset
    }

    /// The inverse of [`at`](Self::at).
    #[inline(always)]
    pub fn back(self, point: DVec2) -> DVec2 {
        (point - self.offset) / self.step
    }

    pub fn then(self, next: Self) -> Self {
        Self::new(self.step * next.step, next.at(self.offset))
    }

    /// Maps this ruler's output coordinates to those of `other`. It is exactly the identity on an axis where they are
    /// equal.
    pub fn to(self, other: Self) -> Self {
        let step: DVec2 = other.step / self.step;
        Self::new(step, other.offset - self.offset * step)
    }

    /// Maps grid coordinates relative to `origin` to the target map's texture coordinates, in which sample `i` of `n`
    /// is at `(i + ½) / n`.
    pub fn texture_coordinates(self, origin: DVec2, size: DVec2) -> Self {
        Self::new(self.step / size, (self.at(origin) + 0.5) / size)
    }

    /// The smallest rectangle of target samples that covers `rect`.
    pub fn cover(self, rect: CellRect) -> CellRect {
        CellRect::around(self.at(rect.first.as_dvec2()), self.at(rect.last.as_dvec2()))
    }
}

impl From<Ruler> for DAffine2 {
    fn from(Ruler { step, offset }: Ruler) -> Self {
        Self::from_mat2_translation(DMat2::from_diagonal(step), offset)
    }
}

/// A map, and the ruler from the grid to its samples.
#[derive(Clone)]
pub(crate) struct Mapped {
    pub map: HeightMap,
    pub wrap: [Wrap; 2],
    pub ruler: Ruler,
}

impl Mapped {
    #[inline]
    pub fn placed(&self) -> Placed<'_> {
        Placed { heights: Heights::new(&self.map, self.wrap), ruler: self.ruler }
    }

    /// The map, halved repeatedly while its texels stay no wider than those of the grid's level `mip`.
    #[inline]
    pub fn filtered(&self, mip: Mip) -> Placed<'_> {
        let (mut map, mut ruler) = (&self.map, self.ruler);
        loop {
            let size: UVec2 = map.size().into();
            let shrink: DVec2 = ((size + 1) / 2).as_dvec2() / size.as_dvec2();
            let fits = (ruler.step * shrink * mip.texel() as f64).cmpge(DVec2::ONE) | size.cmpeq(UVec2::ONE);
            if !fits.all() || size == UVec2::ONE {
                // A map one texel wide is constant on that axis. Stepping through its repeats would cost more at each
                // level.
                let varies = |pair: DVec2| DVec2::select(size.cmpeq(UVec2::ONE), DVec2::ZERO, pair);
                let ruler: Ruler = Ruler::new(varies(ruler.step), varies(ruler.offset));
                return Placed { heights: Heights::new(map, self.wrap), ruler };
            }
            (map, ruler) = (map.halved(), ruler.then(Ruler::new(shrink, shrink * 0.5 - 0.5)));
        }
    }
}

/// Samples that were copied from a height source.
pub(crate) struct Excerpt {
    pub map: HeightMap,
    pub ruler: Ruler,
}

impl Excerpt {
    pub fn placed(&self) -> Placed<'_> {
        Placed { heights: Heights::new(&self.map, [Wrap::Clamp; 2]), ruler: self.ruler }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub heights: Heights<'a>,
    /// Maps grid coordinates to this map's samples.
    pub ruler: Ruler,
}

impl Placed<'_> {
    /// NaN in a hole.
    #[inline]
    pub fn at(self, point: DVec2) -> f64 {
        self.heights.between(self.ruler.at(point))
    }

    /// The [values](Self::at) at the corners of the grid cell that starts at `first`, in row-major order.
    #[inline]
    pub(super) fn cell(self, first: DVec2) -> DVec4 {
        let ends: [DVec2; 2] = [first, first + 1.0].map(|corner| self.ruler.at(corner));
        let floors: [DVec2; 2] = ends.map(DVec2::floor);
        let own: [f32; 4] = self.heights.cell(floors[0].as_i64vec2());
        let corner = |x: usize, y: usize| {
            let floor: DVec2 = floors[x].with_y(floors[y].y);
            let cell: [f32; 4] = if floor == floors[0] { own } else { self.heights.cell(floor.as_i64vec2()) };
            within_cell(cell, ends[x].with_y(ends[y].y) - floor)
        };
        // The finest map's cells are the grid's cells.
        match self.ruler == Ruler::IDENTITY {
            true => Vec4::from(own).as_dvec4(),
            false => DVec4::new(corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)),
        }
    }

    /// The smoothed gradient, in value units per grid cell.
    #[inline]
    pub fn gradient(self, point: DVec2) -> DVec2 {
        self.heights.gradient(self.ruler.at(point)).as_dvec2() * self.ruler.step
    }

    /// The corners, in this map's coordinates, of the parts into which its cells cut `rect`; `None` if there are many.
    /// Any function that is bilinear in each cell has its extremes at these points.
    pub(super) fn corners(self, rect: CellRect) -> Option<impl Iterator<Item = DVec2>> {
        let ([low, high], cover) =
            ([rect.first, rect.last].map(|at| self.ruler.at(at.as_dvec2())), self.ruler.cover(rect));
        let row = move |y: i64| {
            (cover.first.x..cover.last.x + 1).map(move |x| I64Vec2::new(x, y).as_dvec2().clamp(low, high))
        };
        (cover.cells().max_element() <= FEW_CELLS).then(|| (cover.first.y..cover.last.y + 1).flat_map(row))
    }

    /// Bounds on the values over a rectangle of the grid, and whether there are holes. For a map much coarser than the
    /// grid, the bounds are much tighter than those of its whole cells.
    pub(super) fn range(self, rect: CellRect) -> ([f64; 2], bool) {
        let with = |([low, high], holes): ([f64; 2], bool), value: f64| {
            ([low.min(value), high.max(value)], holes | value.is_nan())
        };
        let [low, high] = [rect.first, rect.last].map(|at| self.ruler.at(at.as_dvec2()));
        let first: DVec2 = low.floor();
        // Fast path that reads one cell once. Most windows that a ray visits take it.
        if (high - first).cmplt(DVec2::ONE).all() {
            let (cell, low, high) = (self.heights.cell(first.as_i64vec2()), low - first, high - first);
            let corners: [DVec2; 4] = [low, low.with_x(high.x), low.with_y(high.y), high];
            return corners.into_iter().map(|it| within_cell(cell, it)).fold(of_extent(Extent::EMPTY), with);
        }
        match self.corners(rect) {
            Some(corners) => corners.map(|it| self.heights.between(it)).fold(of_extent(Extent::EMPTY), with),
            None => of_extent(self.heights.summary(self.ruler.cover(rect)).extent),
        }
    }

    /// A hash of the samples that values, slopes and filtered values over `rect` depend on. For a rectangle of a few
    /// cells it covers no other samples, so painting one weight does not invalidate the patches around it.
    pub(super) fn key(self, rect: CellRect) -> u64 {
        let cover: CellRect = self.ruler.cover(rect);
        let cells: i64 = cover.cells().max_element();
        let support: CellRect = cover.grown(1 + cells / 4);
        if cells > FEW_CELLS {
            return self.heights.summary(support).key;
        }
        let mut samples: Vec<f32> = Vec::new();
        self.heights.read(support, &mut samples);
        xxh3_64(bytemuck::cast_slice(&samples))
    }
}

pub(super) fn of_extent(Extent { low, high, holes }: Extent) -> ([f64; 2], bool) {
    ([low.into(), high.into()], holes)
}
