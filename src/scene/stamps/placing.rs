//! Projects a stamp onto a facet.
//!
//! The brush is projected along the stamp's facing, but not onto the relief itself, whose bumps would distort it. On a
//! flat facet it is projected onto the offset plane, within the relief's range, that is nearest to the stamp's point.
//! On a curved facet it is projected onto the plain surface, on which all neighbours agree, and the stamp's reach is
//! extended by the relief's depth.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles, Vec4};

use super::imprint::{Effect, Imprint};
use super::imprints::Imprints;
use super::rect::{Rect, corners};
use super::stamp::{Stamp, StampMode};
use crate::field::interval::{hull, range_of, sum};
use crate::geometry::clip_polygon_by;
use crate::height::CellRect;
use crate::key::mix;
use crate::scene::chart::{Chart, Linear};
use crate::scene::facet::Facet;
use crate::scene::handle::StampId;
use crate::scene::material::Material;
use crate::scene::tree::{box_around, boxes_meet, rect_around};

/// A stamp fades from full strength to zero as the cosine between its facing and a surface's direction falls by this
/// much. Shifting also applies to perpendicular surfaces, so that it wraps round a hard edge. Flattening applies only
/// to surfaces that face the stamp's way.
const FACING_RAMP: f64 = 0.25;

/// A facet that has a grid, with the data needed to bound its relief.
pub(super) struct Ground<'a> {
    pub facet: &'a Facet,
    pub material: &'a Material,
    /// Fades pull the relief towards an offset between 0 and this; `None` if the facet has no fades.
    pub pivot: Option<f64>,
}

impl Ground<'_> {
    /// Bounds on its own relief in a rectangle.
    pub fn offsets(&self, rect: Rect) -> Option<[f64; 2]> {
        let (own, [low, high]) = (self.facet.cells?, rect.map(|end| end + self.facet.chart.origin));
        let [first, last] = [own.first, own.last].map(|end| end.as_dvec2());
        let window: CellRect = CellRect::around(low.max(first).min(last), high.max(first).min(last));
        let values: [f32; 2] = self.material.field()?.summary(window).extent.range()?;
        let offsets: [f64; 2] = range_of(values.map(|value| self.material.offset(value)));
        Some(self.pivot.map_or(offsets, |pivot| hull(offsets, [0.0, pivot])))
    }

    /// The part of the facet's plane in which imprints are tracked. It extends past the facet, for shading the adjacent
    /// seams.
    fn surroundings(&self) -> Rect {
        let [low, high] = rect_around(self.facet.footprint());
        [low, high].map(|end| end + (end - low.midpoint(high)).signum() * (high - low).max_element())
    }

    /// The imprint of a stamp on this facet, on top of the earlier imprints in `others`. `None` if it has no effect.
    pub fn imprint(&self, id: StampId, stamp: &Stamp, others: &Imprints) -> Option<Imprint> {
        let (chart, axes, half) = (&self.facet.chart, stamp.axes(), stamp.half_size());
        let to_grid: DMat3 = DMat3::from_cols(chart.position.du, chart.position.dv, chart.direction.base).inverse();
        let is_flat: bool = !chart.is_curved() && chart.direction.base.dot(self.facet.normal) > 0.1;
        let middle: DVec3 = to_grid * (stamp.point - chart.position.base);
        let searched: Rect = if is_flat {
            let spread: DVec2 = ((to_grid * axes).abs() * half).xy();
            [middle.xy() - spread, middle.xy() + spread]
        } else {
            let sides: [Linear<f64>; 4] = sides(&on_brush(stamp, &seen_from(stamp, chart, 0.0)), stamp.brush.cells());
            rect_around(within(corners(self.surroundings()).into(), &sides)?)
        };
        let earlier = |rect: Rect| others.near(rect).into_iter().take_while(move |other| other.id < id);
        let own: [f64; 2] = self.offsets(searched)?;
        let [low, high] = sum(own, Imprints::moves(earlier(searched)));
        let (height, beyond) = if is_flat { (middle.z.max(low).min(high), 0.0) } else { (0.0, high.max(-low)) };

        let seen: Linear<DVec3> = seen_from(stamp, chart, height);
        let (point, facing) = (on_brush(stamp, &seen), chart.direction.map(|it| it.dot(axes.z_axis)));
        let ramp = |of: Linear<f64>, zero: f64, width: f64| Linear { base: of.base - zero, ..of }.scaled(width.recip());
        let least_facing: f64 = if stamp.mode == StampMode::Flatten { FACING_RAMP } else { -FACING_RAMP };
        let ramps: [Linear<f64>; 3] = [
            ramp(seen.map(|it| it.z), half.z + beyond, -half.z / 2.0),
            ramp(seen.map(|it| it.z), -half.z - beyond, half.z / 2.0),
            ramp(facing, least_facing, FACING_RAMP),
        ];
        let limits: Vec<Linear<f64>> = sides(&point, stamp.brush.cells()).into_iter().chain(ramps).collect();
        let covered: Vec<DVec2> = within(self.facet.footprint().collect(), &limits)?;
        let lifted = covered.iter().flat_map(|&grid| [low, high].map(|offset| chart.displaced(grid, offset)));
        // A search of the shells with the stamp's box must find every facet that has an imprint of the stamp.
        if !boxes_meet(box_around(lifted, 0.0), stamp.bounds()) {
            return None;
        }
        let rect: Rect = rect_around(within(corners(searched).into(), &limits)?);

        let effect: Effect = match stamp.mode {
            StampMode::Add => Effect::Shift(stamp.depth),
            StampMode::Cut => Effect::Shift(-stamp.depth),
            StampMode::Flatten => {
                let ahead: Linear<f64> = seen_from(stamp, chart, 0.0).map(|it| it.z);
                Effect::Flatten(ramp(ahead, -stamp.depth, if is_flat { -facing.base } else { -1.0 }))
            }
        };
        let pull: [f64; 2] = match effect {
            Effect::Shift(_) => [0.0; 2],
            Effect::Flatten(level) => {
                hull(sum(range_of(covered.iter().map(|&grid| level.at(grid))), [-own[1], -own[0]]), [0.0; 2])
            }
        };
        let tint: Option<Vec4> = stamp.paint().map(Vec4::from);
        let (brush, searched) = (stamp.brush.clone(), rect_around(searched.into_iter().chain(rect)));
        let imprint: Imprint =
            Imprint { id, key: 0, brush, point, ramps, effect, tint, rect, searched, shift: [0.0; 2], pull };
        let shift: [f64; 2] = sum(shift_of(earlier(rect)), imprint.own_shift());
        (imprint.has_depth() || tint.is_some()).then(|| Imprint { key: key_of(&imprint), shift, ..imprint })
    }
}

/// The surface at one offset, in the stamp's frame: relative to its point and along its axes.
fn seen_from(stamp: &Stamp, Chart { position, direction, .. }: &Chart, offset: f64) -> Linear<DVec3> {
    let (base, axes) = (position.base - stamp.point + direction.base * offset, stamp.axes());
    Linear { base, du: position.du + direction.du * offset, dv: position.dv + direction.dv * offset }
        .map(|it| axes.transpose_mul_vec3(it))
}

/// Converts a map into the stamp's frame to a map to brush points. Brush rows run downwards.
fn on_brush(stamp: &Stamp, seen: &Linear<DVec3>) -> Linear<DVec2> {
    let cells: DVec2 = stamp.brush.cells();
    let steps: Linear<DVec2> = seen.map(|it| DVec2::new(it.x, -it.y) * (cells.max_element() / (2.0 * stamp.radius)));
    Linear { base: steps.base + cells / 2.0, ..steps }
}

/// Each is positive on the inner side of one border of a brush.
fn sides(point: &Linear<DVec2>, cells: DVec2) -> [Linear<f64>; 4] {
    let back: Linear<DVec2> = Linear { base: cells - point.base, ..point.scaled(-1.0) };
    [point.map(|it| it.x), point.map(|it| it.y), back.map(|it| it.x), back.map(|it| it.y)]
}

/// The part of a convex outline where all the `limits` are positive, if there is any.
fn within(mut outline: Vec<DVec2>, limits: &[Linear<f64>]) -> Option<Vec<DVec2>> {
    let mut spare: Vec<DVec2> = Vec::new();
    for limit in limits {
        outline.iter().find(|&&point| limit.at(point) > 0.0)?;
        clip_polygon_by(&outline, |&point| limit.at(point), 0.0, &mut spare);
        std::mem::swap(&mut outline, &mut spare);
    }
    (!outline.is_empty()).then_some(outline)
}

/// Bounds on the total shift of some imprints. Summing their own shifts is tighter for a trail, and the hull of their
/// cumulative shifts for a pile, so this intersects the two.
fn shift_of<'a>(imprints: impl Iterator<Item = &'a Arc<Imprint>>) -> [f64; 2] {
    let [all, last] = imprints.fold([[0.0; 2]; 2], |[all, last], it| [sum(all, it.own_shift()), hull(last, it.shift)]);
    [all[0].max(last[0]), all[1].min(last[1])]
}

fn key_of(Imprint { brush, point, ramps, effect, tint, .. }: &Imprint) -> u64 {
    let (kind, effect): (u64, Linear<f64>) = match *effect {
        Effect::Shift(depth) => (0, Linear::constant(depth)),
        Effect::Flatten(level) => (1, level),
    };
    let maps = ramps.iter().copied().chain([effect, point.map(|it| it.x), point.map(|it| it.y)]);
    let numbers =
        maps.flat_map(|map| [map.base, map.du, map.dv]).chain(tint.iter().flat_map(|it| it.as_dvec4().to_array()));
    numbers.map(f64::to_bits).fold(mix(brush.key(), kind), mix)
}
