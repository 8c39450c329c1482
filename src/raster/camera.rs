//! From positions to samples and back, for the eye and for the sun.
//!
//! Sample (column, row) is at those integer screen coordinates, with rows going down. Depth is stored as *nearness*,
//! which is linear across the screen and larger for nearer points: `1 / distance` in perspective, and `-distance`
//! otherwise.

use fearless_simd::prelude::*;
use glam::{DMat3, DVec2, DVec3, DVec4, IVec2, UVec2, Vec2, Vec3, Vec4};

use super::lanes::{
    BLOCK, BLOCK_SHIFT, Floats, Ints, LANE_COLUMN, LANE_ROW, LANES, Vectors, confine, corner_lanes, floats, ints,
    to_floats, to_ints,
};

/// The fractional bits of fixed-point screen coordinates.
pub(super) const SUBSAMPLE_BITS: u32 = 8;
pub(super) const SUBSAMPLES: i32 = 1 << SUBSAMPLE_BITS;
/// The nearness of a sample that nothing covers.
pub(super) const NOTHING: f32 = f32::NEG_INFINITY;
/// The near and far planes and the four sides of the guard band.
pub(super) const VIEW_PLANES: usize = 6;

/// Which triangles are drawn, by their winding on the screen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Winding {
    CounterClockwise,
    Clockwise,
    Either,
}

/// A projection that is independent of the picture's size. In perspective, the eye is at the origin.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    /// Affine functions of position: right and up, both 1 at the picture's edge (after division by the distance, in
    /// perspective), and the distance along the view.
    pub rows: [DVec4; 3],
    pub perspective: bool,
    pub near: f64,
    pub far: f64,
}

/// A rectangle of samples or blocks, both corners included.
#[derive(Clone, Copy)]
pub(super) struct Rect {
    pub first: IVec2,
    pub last: IVec2,
}

impl Rect {
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        first.cmple(last).all().then_some(Self { first, last })
    }

    /// Row after row.
    #[cfg_attr(optimized, inline(always))]
    pub fn places(self) -> impl Iterator<Item = IVec2> {
        let mut next: IVec2 = self.first;
        std::iter::from_fn(move || {
            let place: IVec2 = next;
            next = if place.x < self.last.x { place + IVec2::X } else { IVec2::new(self.first.x, place.y + 1) };
            (place.y <= self.last.y).then_some(place)
        })
    }

    /// The squares, `1 << shift` a side, that the rectangle touches.
    pub fn coarsen(self, shift: u32) -> Self {
        Self { first: self.first >> shift, last: self.last >> shift }
    }
}

/// The conservative screen bounds and greatest nearness of a box.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub samples: Rect,
    pub nearness: f32,
}

/// An affine function of homogeneous coordinates, over the samples of sixteen blocks.
pub(super) struct OverBlocks<S: Simd> {
    /// The x and y terms at each block's first sample, and each sample's offset from that value within a block.
    firsts: [f32; LANES],
    within: Floats<S>,
    row: Vec4,
    perspective: bool,
}

impl<S: Simd> OverBlocks<S> {
    /// The function's values at one block's samples, given their `distance`.
    #[inline(always)]
    pub fn at(&self, block: usize, distance: Floats<S>) -> Floats<S> {
        let across: Floats<S> = self.within + self.firsts[block % LANES];
        if self.perspective { across * distance + self.row.w } else { across + distance * self.row.z }
    }
}

pub(super) struct Camera {
    /// Affine functions of position: x and y in samples from the centre (times the distance, in perspective), and the
    /// distance.
    rows: [Vec4; 3],
    /// The inverse: each coordinate of the position, as an affine function of those three values.
    inverse: [Vec4; 3],
    pub perspective: bool,
    pub size: IVec2,
    pub winding: Winding,
    pub near: f32,
    far: f32,
    /// The screen coordinates of the picture's centre.
    pub centre: Vec2,
    /// Half the size of the screen and its guard band together.
    guard: Vec2,
    sky_distance: f32,
}

impl Camera {
    pub fn new(lens: &Lens, size: UVec2, guard_band: u32) -> Self {
        let half: DVec2 = size.as_dvec2() / 2.0;
        let rows: [DVec4; 3] = [lens.rows[0] * half.x, lens.rows[1] * -half.y, lens.rows[2]];
        let transposed: DMat3 = DMat3::from_cols(rows[0].truncate(), rows[1].truncate(), rows[2].truncate());
        let (inverse, offset) = (transposed.inverse(), DVec3::new(rows[0].w, rows[1].w, rows[2].w));
        Self {
            rows: rows.map(|row| row.as_vec4()),
            inverse: [0, 1, 2].map(|axis| inverse.col(axis).extend(-inverse.col(axis).dot(offset)).as_vec4()),
            perspective: lens.perspective,
            size: size.as_ivec2(),
            // Right, down and forward are right-handed unless the view is mirrored.
            winding: if transposed.determinant() > 0.0 { Winding::CounterClockwise } else { Winding::Clockwise },
            near: lens.near as f32,
            far: lens.far as f32,
            centre: (size - 1).as_vec2() / 2.0,
            guard: half.as_vec2() + guard_band as f32,
            sky_distance: if lens.perspective { 1.0 } else { (2.0 / lens.rows[1].truncate().length()) as f32 },
        }
    }

    pub fn screen(&self) -> Rect {
        Rect { first: IVec2::ZERO, last: self.size - 1 }
    }

    /// The distance between neighbouring samples; in perspective, at a distance of one.
    pub fn sample_spacing(&self) -> f32 {
        let step = |axis: usize| Vec3::from_array(self.inverse.map(|row| row[axis])).length();
        (step(0) * step(1)).sqrt()
    }

    /// The direction of the ray through the picture's centre.
    pub fn forward(&self) -> Vec3 {
        Vec3::from_array(self.inverse.map(|row| row.z)).normalize()
    }

    /// The direction of the sky behind a sample. An orthographic view uses a moderate perspective for this.
    #[inline(always)]
    pub fn ray<S: Simd>(&self, x: Floats<S>, y: Floats<S>) -> Vectors<S> {
        let point: Vectors<S> = Vectors { x, y, z: floats(x.token(), self.sky_distance) };
        let [x, y, z] = self.inverse;
        Vectors { x: point.dot_each(x.truncate()), y: point.dot_each(y.truncate()), z: point.dot_each(z.truncate()) }
    }

    /// Homogeneous coordinates: x, y and the distance.
    #[inline(always)]
    pub fn transform<S: Simd>(&self, position: Vectors<S>) -> Vectors<S> {
        Vectors { x: position.affine(self.rows[0]), y: position.affine(self.rows[1]), z: position.affine(self.rows[2]) }
    }

    #[inline(always)]
    fn weight<S: Simd>(&self, point: Vectors<S>) -> Floats<S> {
        if self.perspective { point.z } else { floats(point.z.token(), 1.0) }
    }

    /// How far inside each of the [`VIEW_PLANES`] a homogeneous point is.
    #[inline(always)]
    pub fn clearances<S: Simd>(&self, point: Vectors<S>) -> [Floats<S>; VIEW_PLANES] {
        let (x, y) = (self.weight(point) * self.guard.x, self.weight(point) * self.guard.y);
        let far: Floats<S> = -point.z + self.far.min(f32::MAX);
        [point.z - self.near, far, x + point.x, x - point.x, y + point.y, y - point.y]
    }

    /// How far inside each of the screen's four sides a homogeneous point is.
    #[inline(always)]
    pub fn screen_clearances<S: Simd>(&self, point: Vectors<S>) -> [Floats<S>; 4] {
        let half: Vec2 = self.size.as_vec2() / 2.0;
        let (x, y) = (self.weight(point) * half.x, self.weight(point) * half.y);
        [x + point.x, x - point.x, y + point.y, y - point.y]
    }

    /// Fixed-point screen coordinates and nearness of a homogeneous point inside the view planes.
    #[cfg_attr(optimized, inline(always))]
    pub fn snap<S: Simd>(&self, point: Vectors<S>) -> (Ints<S>, Ints<S>, Floats<S>) {
        let inverse: Floats<S> = floats(point.z.token(), 1.0) / self.weight(point);
        let centre: IVec2 = (self.size - 1) * (SUBSAMPLES / 2);
        // The limit matters only for the rounding error of points that were clipped very near the eye.
        let limit: Vec2 = self.guard + 1.0;
        let x: Floats<S> = confine(point.x * inverse, -limit.x, limit.x) * SUBSAMPLES as f32;
        let y: Floats<S> = confine(point.y * inverse, -limit.y, limit.y) * SUBSAMPLES as f32;
        let nearness: Floats<S> = if self.perspective { inverse } else { -point.z };
        (to_ints(x.round_ties_even()) + centre.x, to_ints(y.round_ties_even()) + centre.y, nearness)
    }

    #[inline(always)]
    pub fn distance<S: Simd>(&self, nearness: Floats<S>) -> Floats<S> {
        if self.perspective { floats(nearness.token(), 1.0) / nearness } else { -nearness }
    }

    /// The offsets of a block's samples from the centre of the picture.
    #[inline(always)]
    pub fn block_samples<S: Simd>(&self, simd: S, block: IVec2) -> (Floats<S>, Floats<S>) {
        let first: Vec2 = (block * BLOCK).as_vec2() - self.centre;
        (to_floats(ints(simd, LANE_COLUMN)) + first.x, to_floats(ints(simd, LANE_ROW)) + first.y)
    }

    /// One bit for each of a block's samples that is on the screen.
    #[inline(always)]
    pub fn on_screen(&self, block: IVec2) -> u16 {
        corner_lanes((self.size - block * BLOCK).max(IVec2::ZERO))
    }

    /// The homogeneous coordinates of a block's samples, given their `nearness`.
    #[inline(always)]
    pub fn unproject<S: Simd>(&self, block: IVec2, nearness: Floats<S>) -> Vectors<S> {
        let ((x, y), z) = (self.block_samples(nearness.token(), block), self.distance(nearness));
        if self.perspective { Vectors { x: x * z, y: y * z, z } } else { Vectors { x, y, z } }
    }

    /// Prepares `row` for the blocks with these columns and rows.
    #[cfg_attr(optimized, inline(always))]
    pub fn over_blocks<S: Simd>(&self, row: Vec4, [columns, rows]: [Ints<S>; 2]) -> OverBlocks<S> {
        let (simd, perspective) = (columns.token(), self.perspective);
        let (x, y) =
            (to_floats(columns << BLOCK_SHIFT) - self.centre.x, to_floats(rows << BLOCK_SHIFT) - self.centre.y);
        let firsts: Floats<S> = x * row.x + y * row.y + if perspective { row.z } else { row.w };
        let within: Floats<S> = to_floats(ints(simd, LANE_COLUMN)) * row.x + to_floats(ints(simd, LANE_ROW)) * row.y;
        OverBlocks { firsts: firsts.to_array(), within, row, perspective }
    }

    /// The inverse of [`transform`](Self::transform).
    #[inline(always)]
    pub fn position<S: Simd>(&self, point: Vectors<S>) -> Vectors<S> {
        Vectors { x: point.affine(self.inverse[0]), y: point.affine(self.inverse[1]), z: point.affine(self.inverse[2]) }
    }

    /// Turns an affine function of position into one of homogeneous coordinates.
    pub fn of_homogeneous(&self, row: DVec4) -> Vec4 {
        let [x, y, z] = self.inverse.map(|row| row.as_dvec4());
        (x * row.x + y * row.y + z * row.z + DVec4::W * row.w).as_vec4()
    }

    /// The footprint of a box; `None` if no part of the box can be on the screen.
    pub fn footprint(&self, low: Vec3, high: Vec3) -> Option<Footprint> {
        // Covers the rounding of positions to `f32`, and of their transform.
        let slack: f32 = low.abs().max(high.abs()).max_element() * 4e-6;
        let (low, high) = (low - slack, high + slack);
        let column = |axis: usize| Vec3::from_array(self.rows.map(|row| row[axis])).as_dvec3();
        let [x, y, z] = [0, 1, 2].map(|axis| [low[axis], high[axis]].map(|end| column(axis) * f64::from(end)));
        let corners: [DVec3; 8] = std::array::from_fn(|i| x[i & 1] + y[i >> 1 & 1] + z[i >> 2] + column(3));
        let near: f64 = self.near.into();
        let (mut least, mut most) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut include = |point: DVec3| {
            let on_screen: DVec3 = (point.truncate() / if self.perspective { point.z } else { 1.0 }).extend(point.z);
            (least, most) = (least.min(on_screen), most.max(on_screen));
        };
        for (index, &corner) in corners.iter().enumerate().filter(|(_, corner)| corner.z >= near) {
            include(corner);
            for behind in [1, 2, 4].map(|axis| corners[index ^ axis]).into_iter().filter(|other| other.z < near) {
                include(corner.lerp(behind, (corner.z - near) / (corner.z - behind.z)).with_z(near));
            }
        }
        if least.z > self.far.min(f32::MAX).into() {
            return None;
        }
        let centre: DVec2 = self.centre.as_dvec2();
        let (first, last) = (least.truncate() + centre - 1.0, most.truncate() + centre + 1.0);
        let nearness: f32 = if self.perspective { 1.0 / least.z } else { -least.z } as f32;
        let samples: Rect = Rect { first: first.as_ivec2(), last: last.as_ivec2() }.intersect(self.screen())?;
        Some(Footprint { samples, nearness: nearness + nearness.abs() * 1e-5 })
    }
}
