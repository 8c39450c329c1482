//! The affine map that transforms a ray into a box in a facet's grid space. It is exact on a flat facet.

use glam::DVec3;

use super::cast::Cast;
use super::tube::Tube;
use crate::scene::Chart;
use crate::surface::Displaced;

/// The map from world space to grid space, linearised at the middle of the box.
pub(super) struct Fit {
    middle: DVec3,
    /// The world position of `middle`.
    position: DVec3,
    rows: [DVec3; 3],
    /// The error along each grid axis that results from an error of one world unit.
    gain: DVec3,
    /// A bound on the map's error for points of the surface inside the box.
    error: DVec3,
}

impl Fit {
    /// The offsets of any triangle that overlaps the box must differ by at most twice `rise`. Returns `None` if the
    /// displacement direction lies in the facet's plane.
    #[inline(always)]
    pub fn new(relief: &Displaced<'_>, [low, high]: [DVec3; 2], rise: f64) -> Option<Self> {
        let Chart { position, direction, .. } = &relief.facet.chart;
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        let (u, v) = (position.du + direction.du * middle.z, position.dv + direction.dv * middle.z);
        let up: DVec3 = direction.at(middle.truncate());
        let scale: f64 = u.cross(v).dot(up).recip();
        let rows: [DVec3; 3] = [v.cross(up) * scale, up.cross(u) * scale, u.cross(v) * scale];
        let gain: DVec3 = solve(&[rows[0].abs(), rows[1].abs(), rows[2].abs()], DVec3::ONE);
        // The non-affine term is the change in direction times the change in offset. Triangles are flat where the grid
        // is curved, which adds a quarter of that product over one triangle.
        let bend = |turn: DVec3, half_width: f64| solve(&rows, turn).abs() * (half_width * half.z + rise / 2.0);
        let error: DVec3 = gain * (2.0 * relief.slack) + bend(direction.du, half.x) + bend(direction.dv, half.y);
        // These comparisons are false for NaN.
        (gain.z < 1e3 && error.element_sum() < f64::INFINITY).then(|| Self {
            middle,
            position: relief.position(middle),
            rows,
            gain,
            error,
        })
    }

    /// The part of the ray in `span`, in grid space.
    #[inline(always)]
    pub fn tube(&self, span: [f64; 2], cast: &Cast<'_>) -> Tube {
        let start: DVec3 = self.middle + solve(&self.rows, cast.ray.origin - self.position);
        Tube::new(start, solve(&self.rows, cast.ray.direction), self.error + self.gain * (2.0 * cast.slack), span)
    }
}

#[inline(always)]
fn solve([x, y, z]: &[DVec3; 3], vector: DVec3) -> DVec3 {
    DVec3::new(x.dot(vector), y.dot(vector), z.dot(vector))
}
