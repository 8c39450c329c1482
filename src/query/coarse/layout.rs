//! How a facet's tiles are divided into squares that can be meshed.
//!
//! A square is quartered where large triangles would be wrong: under a stamp, where a fade or a curve would bend them
//! too much, and where mitres do not move them affinely. A reason to quarter a square also applies to every square that
//! contains it. So the line between two squares can be split wherever either is, and both get the same vertices on it.
//!
//! ```text
//!   ┌───────────────●───────┬───────┐
//!   │               │       │       │      The left square is meshed whole, with a vertex at each ●.
//!   │               ●───┬───┼───────┤      The smallest squares that would be quartered, ▒, keep their cells.
//!   │               ●───┼───┤       │
//!   │               ●▒▒▒│   │       │
//!   └───────────────●───┴───┴───────┘
//! ```

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::sheet::Sheet;
use super::square::Square;
use super::{Coarse, FACET_SHARE, TILE_CELLS, TILE_LENGTH, stepped};
use crate::height::CellRect;
use crate::key::mix;
use crate::query::cache::{Kept, Key};
use crate::query::windows::{SMALLEST_SQUARE, aligned, has_cells, overlap};
use crate::scene::Linear;
use crate::surface::{Displaced, Mitre};

/// The fraction of the tolerance that bending may use. The bend of a full-resolution cell adds up to a quarter of that
/// again.
const BEND_SHARE: f64 = 0.2;

/// The content of a square that is not quartered.
pub(super) enum Leaf {
    Meshed(Arc<Sheet>),
    Cells,
    Stamped,
}

pub(super) struct Layout<'a> {
    coarse: &'a Coarse<'a>,
    pub relief: &'a Displaced<'a>,
    /// The side of a tile, in cells.
    pub side: i64,
    /// The lowest and the highest offset of the material.
    offsets: [f64; 2],
    /// The tolerance of a sheet, in the material's values. `None` if it is too small compared with rounding error.
    tolerance: Option<f64>,
    most_bend: f64,
}

impl Coarse<'_> {
    /// The side of a facet's tiles.
    #[inline]
    pub(super) fn tile_side(&self, relief: &Displaced<'_>) -> i64 {
        let Linear { du, dv, .. } = relief.facet.chart.position;
        let cells: f64 = TILE_LENGTH * self.tolerance / du.length_squared().max(dv.length_squared()).sqrt();
        // A composite's samples are slower to read, and never repeat in another tile.
        let most: i64 = if relief.samples.map().is_some() { TILE_CELLS[1] } else { TILE_CELLS[1] / 2 };
        1 << (cells as i64).clamp(TILE_CELLS[0], most).ilog2()
    }
}

impl<'a> Layout<'a> {
    pub fn new(coarse: &'a Coarse<'a>, relief: &'a Displaced<'a>) -> Self {
        let [a, b] = relief.samples.extent().range().unwrap_or_default().map(|value| relief.material.offset(value));
        let whole: f64 = coarse.in_offsets(relief);
        let share: f64 = if may_bend(relief) { FACET_SHARE - 1.25 * BEND_SHARE } else { FACET_SHARE };
        let is_clear: bool = whole * share > 1e-6 * (b - a).abs() + 1024.0 * relief.slack;
        Self {
            coarse,
            relief,
            side: coarse.tile_side(relief),
            offsets: [a.min(b), a.max(b)],
            tolerance: is_clear.then(|| stepped((whole * share / relief.material.units.scale.abs()).min(1e35))),
            most_bend: whole * BEND_SHARE,
        }
    }

    /// A hash of all the inputs of the tiles over a window.
    pub fn content(&self, window: CellRect) -> u64 {
        let Displaced { facet, material, samples, trims, depth, .. } = self.relief;
        let mut key: u64 = facet.stamp;
        let mut add = |numbers: &[f64]| key = numbers.iter().fold(key, |key, number| mix(key, number.to_bits()));
        add(&[material.units.scale, material.units.midlevel, *depth, self.offsets[0], self.offsets[1]]);
        trims.numbers(add);
        let key: u64 = Square::over(window, self.side).fold(key, |key, tile| mix(key, samples.key(tile.window())));
        // A stamp in a neighbouring tile splits the line between the two tiles.
        Square::over(window.grown(self.side), self.side).fold(key, |key, tile| self.with_stamps(key, tile))
    }

    /// Mixes into a hash which squares are stamped.
    fn with_stamps(&self, key: u64, square: Square) -> u64 {
        match self.is_stamped(square.window()) {
            true if square.side > SMALLEST_SQUARE => {
                square.quarters().fold(mix(key, 2), |key, it| self.with_stamps(key, it))
            }
            is_stamped => mix(key, is_stamped.into()),
        }
    }

    /// Whether a stamp touches any of the smallest squares that overlap a window.
    pub fn is_stamped(&self, window: CellRect) -> bool {
        let window: CellRect = overlap(aligned(window, SMALLEST_SQUARE), self.relief.cells);
        has_cells(window) && self.relief.is_stamped(window)
    }

    /// Calls `visit` with each leaf of a square that overlaps the footprint. A leaf is visited only if `wanted` accepts
    /// it and every square that encloses it.
    pub fn for_each_leaf(
        &self,
        square: Square,
        wanted: &impl Fn(Square) -> bool,
        visit: &mut impl FnMut(Square, Leaf),
    ) {
        if !(self.is_inside(square) && wanted(square)) {
            return;
        }
        match self.tolerance.filter(|_| !self.is_quartered(square)) {
            Some(tolerance) => visit(square, Leaf::Meshed(self.sheet(square, tolerance))),
            None if square.side > SMALLEST_SQUARE => {
                square.quarters().for_each(|it| self.for_each_leaf(it, wanted, visit))
            }
            None => visit(square, if self.is_stamped(square.window()) { Leaf::Stamped } else { Leaf::Cells }),
        }
    }

    fn is_inside(&self, square: Square) -> bool {
        has_cells(overlap(square.window(), self.relief.cells)) && self.relief.touches(square.window())
    }

    fn is_quartered(&self, square: Square) -> bool {
        let window: CellRect = square.window();
        self.is_inside(square)
            && (self.is_stamped(window) || self.bend(window) > self.most_bend || self.is_tangled(window))
    }

    /// How far a flat triangle in a window can be from the surface after the varying direction and the fades have bent
    /// it. A product of two affine functions deviates from its chords by at most a quarter of the product of their
    /// ranges.
    fn bend(&self, window: CellRect) -> f64 {
        let (size, [low, high]) = (window.cells().as_dvec2(), self.offsets);
        let Linear { du, dv, .. } = self.relief.facet.chart.direction;
        let corner: DVec2 = self.relief.place(window.first);
        let change = |fade: &Linear<f64>| DVec2::new(fade.du, fade.dv) * size;
        let acts = |fade: &&Linear<f64>| fade.at(corner) + change(fade).min(DVec2::ZERO).element_sum() < 1.0;
        let fades = self.relief.trims.fades.iter().filter(acts);
        let fading: f64 = fades.map(|fade| change(fade).abs().element_sum()).fold(0.0, f64::max).min(1.0);
        let turn: f64 = du.length() * size.x + dv.length() * size.y;
        (turn * (high - low + 2.0 * self.relief.depth * fading) + fading * (high - low)) / 4.0
    }

    /// Whether the mitres may move the points of a window non-affinely, even between their creases.
    fn is_tangled(&self, window: CellRect) -> bool {
        let relief: &Displaced<'_> = self.relief;
        let prism: [DVec3; 8] = relief.prism(window, relief.faded(window, self.offsets));
        let biting = || relief.trims.mitres.iter().filter(|mitre| mitre.least_clearance(prism) < 0.0);
        let push: f64 =
            1.5 * biting().map(|mitre| mitre.slope.abs()).sum::<f64>() * prism[0].z.abs().max(prism[4].z.abs());
        let are_apart = |a: &Mitre, b: &Mitre| -> bool {
            let gap: f64 = (a.distance.at(prism[0].xy()) - b.distance.at(prism[0].xy())).abs();
            // When two mitres are on one edge, one moves the relief above the face and the other the relief below it.
            let are_opposed: bool = a.slope * b.slope <= 0.0 && a.cosine_to(b) > 1.0 - 1e-12 && gap <= a.thickness();
            let are_square: bool = a.cosine_to(b).abs() < 1e-4 && relief.has_room_for(a.slope.hypot(b.slope));
            are_opposed || (are_square && !a.has_ends() && !b.has_ends())
        };
        biting().any(|mitre| {
            let mut others = relief.trims.mitres.iter().filter(|&other| !std::ptr::eq(mitre, other));
            relief.facet.chart.is_curved()
                || !relief.has_room_for(mitre.slope)
                || others.any(|other| other.least_clearance(prism) < push && !are_apart(mitre, other))
        })
    }

    fn sheet(&self, square: Square, tolerance: f64) -> Arc<Sheet> {
        let Square { first, side } = square;
        let starts: [(I64Vec2, usize); 4] =
            [(first, 0), (first + I64Vec2::X * side, 1), (first + I64Vec2::Y * side, 0), (first, 1)];
        let sides: [Vec<u16>; 4] = starts.map(|(first, axis)| {
            let mut stops: Vec<u16> = vec![0];
            self.part_line(Square { first, side }, axis, &mut stops);
            stops
        });
        let samples = self.relief.samples;
        let content: u64 = sides.iter().flatten().fold(samples.key(square.window()), |key, &it| mix(key, it.into()));
        let periods: [Option<i64>; 2] = samples.periods();
        let home: [i64; 2] = [0, 1].map(|axis| periods[axis].map_or(first[axis], |it| first[axis].rem_euclid(it)));
        let key: Key = Key::Sheet { first: home.into(), content, tolerance: tolerance.to_bits() };
        if let Some(Kept::Sheet(held, _)) = self.coarse.shelf.cache().get(&key)
            && let Ok(sheet) = held.downcast()
        {
            return sheet;
        }
        let sheet: Arc<Sheet> = Arc::new(Sheet::new(samples, square, &sides, tolerance));
        self.coarse.shelf.cache().put(key, Kept::Sheet(Arc::<Sheet>::clone(&sheet), sheet.bytes()));
        sheet
    }

    /// Appends to `stops` the positions at which a square's first row or column is split.
    fn part_line(&self, square: Square, axis: usize, stops: &mut Vec<u16>) {
        let (Square { first, side }, start) = (square, stops[stops.len() - 1]);
        let beyond: Square = Square { first: first - I64Vec2::AXES[1 - axis] * side, side };
        if !(self.is_quartered(square) || self.is_quartered(beyond)) {
            stops.push(start + side as u16);
        } else if side == SMALLEST_SQUARE {
            stops.extend((1..=side as u16).map(|step| start + step));
        } else {
            for first in [first, first + I64Vec2::AXES[axis] * (side / 2)] {
                self.part_line(Square { first, side: side / 2 }, axis, stops);
            }
        }
    }

    /// Converts a vertex of a square's sheet to the facet's grid coordinates and offset.
    #[inline]
    pub fn point(&self, square: Square, vertex: DVec3) -> DVec3 {
        (self.relief.place(square.first) + vertex.xy()).extend(self.relief.material.offset(vertex.z))
    }
}

/// Whether a straight line in grid space can be a curve in the world.
pub(super) fn may_bend(relief: &Displaced<'_>) -> bool {
    relief.facet.chart.is_curved() || relief.trims.fades.iter().any(|fade| fade.du != 0.0 || fade.dv != 0.0)
}
