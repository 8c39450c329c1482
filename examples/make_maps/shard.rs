//! Voronoi cells and domain warping with a period of 1, for cracks and fractures.

use glam::{IVec2, Vec2};

use crate::noise::{fractal, random};

/// A displacement that makes straight lines wander.
pub fn wobble(at: Vec2, cells: i32, octaves: i32, seed: i32) -> Vec2 {
    Vec2::new(fractal(at, cells, octaves, 0.5, seed), fractal(at, cells, octaves, 0.5, seed + 100))
}

/// A point's place in a Voronoi diagram, in cell widths.
pub struct Shard {
    pub cell: IVec2,
    pub from_centre: Vec2,
    pub from_edge: f32,
}

pub fn shard(at: Vec2, cells: IVec2, seed: i32) -> Shard {
    let at: Vec2 = at * cells.as_vec2();
    let mut near: [(IVec2, Vec2); 25] = std::array::from_fn(|index| {
        let place: IVec2 = at.floor().as_ivec2() + IVec2::new(index as i32 % 5, index as i32 / 5) - 2;
        let cell: IVec2 = place.rem_euclid(cells);
        (cell, at - place.as_vec2() - Vec2::new(random(cell, seed), random(cell, seed + 100)))
    });
    near.select_nth_unstable_by(0, |a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
    let (cell, from_centre) = near[0];
    let bisectors =
        near[1..].iter().map(|&(_, other)| other.midpoint(from_centre).dot((other - from_centre).normalize()));
    Shard { cell, from_centre, from_edge: bisectors.fold(f32::MAX, f32::min) }
}
