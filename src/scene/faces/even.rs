//! Tests whether corners are *even*: coplanar, with every attribute an affine function of position.

use glam::{DMat2, DMat3, DVec2, DVec3};

use crate::scene::chart::{Chart, Corner, Linear};
use crate::scene::weld::WELD_UNIT;

/// How far from affine a face may be, as a share of its size: a few roundings to `f32`.
pub(super) const AFFINE_SLACK: f64 = 4e-6;
/// The tolerance for comparing the directions of different polygons. Normals that a program computed per triangle
/// differ by the rounding of the corners.
const SAME_DIRECTION: f64 = 1e-4;

/// The ascending indices of three corners whose triangle is about as large as any. There must be at least three
/// corners.
pub(in crate::scene) fn widest_triangle(corners: &[Corner]) -> [usize; 3] {
    if corners.len() == 3 {
        return [0, 1, 2];
    }
    let farthest = |measure: &dyn Fn(DVec3) -> f64| -> usize {
        let measures = corners.iter().map(|corner| measure(corner.position)).enumerate();
        measures.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    };
    let a: usize = farthest(&|point| point.distance_squared(corners[0].position));
    let b: usize = farthest(&|point| point.distance_squared(corners[a].position));
    let (from, to) = (corners[a].position, corners[b].position);
    let mut triangle: [usize; 3] = [a, b, farthest(&|point| (point - from).cross(to - from).length_squared())];
    triangle.sort_unstable();
    triangle
}

/// The chart through the [widest triangle](widest_triangle), and that triangle's longest side if it has area.
pub(super) fn widest_chart(corners: &[Corner]) -> (Chart, Option<f64>) {
    let basis: [&Corner; 3] = widest_triangle(corners).map(|index| &corners[index]);
    let chart: Chart = Chart::through([DVec2::ZERO, DVec2::X, DVec2::Y], basis);
    let Linear { du, dv, .. } = chart.position;
    let size: f64 = du.length().max(dv.length()).max(du.distance(dv));
    (chart, (du.cross(dv).length() > 1e-9 * size * size).then_some(size))
}

fn others(corner: &Corner) -> DVec3 {
    DVec3::new(corner.mask, corner.limit, corner.mark)
}

/// The affine maps through the widest triangle of a set of corners, against which other corners are tested.
pub(in crate::scene) struct Evenness {
    chart: Chart,
    /// The corners' masks, limits and marks.
    others: Linear<DVec3>,
    /// From a step in the world to the chart's coordinates.
    solve: DMat3,
    /// The tolerance on a corner's position, in world units.
    slack: f64,
}

impl Evenness {
    /// `None` if the corners lie in a line.
    pub fn new(corners: &[Corner]) -> Option<Self> {
        let (chart, size) = widest_chart(corners);
        let Linear { du, dv, .. } = chart.position;
        let slack: f64 = AFFINE_SLACK * size? + 2.0 * WELD_UNIT;
        let basis: [DVec3; 3] = widest_triangle(corners).map(|index| others(&corners[index]));
        let others: Linear<DVec3> = Linear::through(DMat2::IDENTITY, basis);
        Some(Self { chart, others, solve: DMat3::from_cols(du, dv, du.cross(dv)).inverse(), slack })
    }

    fn place(&self, position: DVec3) -> DVec2 {
        (self.solve * (position - self.chart.position.base)).truncate()
    }

    /// The plane's unit normal, on the side that `normal` points to.
    pub fn normal_like(&self, normal: DVec3) -> DVec3 {
        let cross: DVec3 = self.chart.position.du.cross(self.chart.position.dv).normalize();
        cross * cross.dot(normal).signum()
    }

    /// A corner at a point of the plane, with interpolated attributes.
    pub fn corner_at(&self, position: DVec3) -> Corner {
        let (Chart { direction, uv, height_uv, lightmap, .. }, place) = (&self.chart, self.place(position));
        let is_flat: bool = direction.du.length().max(direction.dv.length()) <= SAME_DIRECTION;
        let direction: DVec3 = if is_flat { direction.base } else { direction.at(place) };
        let ([uv, height_uv, lightmap], others) =
            ([uv, height_uv, lightmap].map(|map| map.at(place)), self.others.at(place));
        let [mask, limit] = [others.x, others.y].map(|share| share.clamp(0.0, 1.0));
        Corner { position, direction, uv, height_uv, lightmap, mask, limit, mark: others.z }
    }

    /// Whether a corner fits the maps, ignoring `uv` and `height_uv`.
    fn fits(&self, corner: &Corner, direction_slack: f64) -> bool {
        let place: DVec2 = self.place(corner.position);
        let is_near = |even: DVec3, own: DVec3| even.distance(own) <= 1e-5 * (1.0 + own.length());
        self.chart.position.at(place).distance(corner.position) <= self.slack
            && self.chart.direction.at(place).distance(corner.direction) <= direction_slack
            && is_near(self.chart.lightmap.at(place).extend(0.0), corner.lightmap.extend(0.0))
            && is_near(self.others.at(place), others(corner))
    }

    /// Whether `map` gives `uv` at a point within the slack of `position`.
    fn maps(&self, map: Linear<DVec2>, position: DVec3, uv: DVec2) -> bool {
        let Linear { du, dv, .. } = map;
        let miss: DVec2 = uv - map.at(self.place(position));
        if du.perp_dot(dv).abs() <= 1e-12 * du.length() * dv.length() {
            return miss.length() <= AFFINE_SLACK * (du.length() + dv.length());
        }
        let shift: DVec2 = DMat2::from_cols(du, dv).inverse() * miss;
        self.chart.position.change(shift).length() <= self.slack
    }

    /// Whether a corner of the same polygon fits without adjustment.
    pub fn holds(&self, corner: &Corner) -> bool {
        self.fits(corner, 1e-5)
            && self.maps(self.chart.uv, corner.position, corner.uv)
            && self.maps(self.chart.height_uv, corner.position, corner.height_uv)
    }

    /// Snaps a corner of any polygon to the maps. `None` if it is off by more than an editor's rounding.
    pub fn adopt(&self, corner: &Corner) -> Option<Corner> {
        let adopted = |map: Linear<DVec2>, own: DVec2| -> Option<DVec2> {
            // Files have six decimals, and `f32` has fewer where a texture repeats often.
            let rounding: f64 = 2e-6 + (3e-7 * own.abs().max_element()).min(2e-4);
            let uv: DVec2 =
                if self.maps(map, corner.position, own) { own } else { map.at(self.place(corner.position)) };
            (uv.distance(own) <= rounding).then_some(uv)
        };
        let (uv, height_uv) = (adopted(self.chart.uv, corner.uv)?, adopted(self.chart.height_uv, corner.height_uv)?);
        let direction: DVec3 = self.corner_at(corner.position).direction;
        self.fits(corner, SAME_DIRECTION).then_some(Corner { direction, uv, height_uv, ..*corner })
    }
}
