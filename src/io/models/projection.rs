//! Texture coordinates from the positions of faces.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::draft::{Draft, Face};
use crate::height::Wrap;

/// In a blend, an axis has zero weight where the normal's component along it is less than this.
const BLEND_START: f64 = 0.4;

/// How a map is projected onto a model. The map is upright with square texels, and by default one repeat is as wide as
/// the model's longest side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Projection {
    /// From whichever of the six axis directions is nearest to each face's normal.
    #[default]
    Box,
    /// From the one axis direction that most of the model faces. Faces seen edge-on stay plain.
    Planar,
    /// Around the Y axis through the model's centre, with a whole number of repeats. Caps are projected along Y.
    Cylindrical,
    /// As `Box`, but where the surface turns from one direction to the next, the two reliefs are blended, so there is
    /// no step. It is for height maps only, and gives each material its own resampled map.
    Blended,
}

/// The measurements of the whole model that projections need.
pub(super) struct Projector {
    bounds: [DVec3; 2],
    /// The direction that most of the model faces.
    overall: DVec3,
    /// The model's mean circumference around the Y axis.
    girth: f64,
}

/// The size and wrap mode of one projected map.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    /// In world units, before `scale`. If it is given, repeats are counted from the origin and not from the model's
    /// corner.
    pub width: Option<f64>,
    /// The factor that is later applied to the coordinates.
    pub scale: f64,
    /// The map's width over its height.
    pub aspect: f64,
    pub wrap: Wrap,
}

impl Projector {
    pub fn new(draft: &Draft) -> Self {
        let (bounds, areas) = (draft.bounds(), || draft.faces.iter().map(Face::area));
        let (seen, net): (DVec3, DVec3) = (areas().map(DVec3::abs).sum(), areas().sum());
        let axis: DVec2 = bounds[0].midpoint(bounds[1]).xz();
        let weigh = |face: &Face| -> DVec2 {
            let radii = face.positions.iter().map(|corner| corner.xz().distance(axis));
            DVec2::new(radii.sum::<f64>() / face.positions.len() as f64, 1.0) * face.area().xz().length()
        };
        let radius: DVec2 = draft.faces.iter().map(weigh).sum();
        // A closed model faces both ways equally, and the threshold keeps rounding from choosing the sign.
        Self { bounds, overall: DVec3::select(net.cmplt(-1e-6 * seen), -seen, seen), girth: TAU * radius.x / radius.y }
    }

    pub fn size(&self) -> f64 {
        (self.bounds[1] - self.bounds[0]).max_element().max(f64::MIN_POSITIVE)
    }

    /// The coordinates of a face's corners.
    pub fn lay(&self, projection: Projection, repeat: Repeat, face: &Face) -> Vec<DVec2> {
        let (width, normal) = (repeat.width.unwrap_or(self.size()), face.area());
        let flat =
            |normal: DVec3, width: f64| face.positions.iter().map(|&it| self.flat(normal, repeat, width, it)).collect();
        match projection {
            Projection::Planar => flat(self.overall, width),
            Projection::Cylindrical if self.girth > 0.0 => {
                // A mirrored map has a period of two repeats.
                let period: f64 = if repeat.wrap == Wrap::Mirror { 2.0 } else { 1.0 };
                let turn: f64 =
                    (self.girth / width * repeat.scale.abs() / period).round().max(1.0) * period / repeat.scale.abs();
                match normal.y.abs() > normal.xz().length() {
                    true => flat(normal, self.girth / turn),
                    false => self.around(repeat, turn, face),
                }
            }
            _ => flat(normal, width),
        }
    }

    /// The coordinates of a point, projected along the axis nearest to `normal`.
    fn flat(&self, normal: DVec3, repeat: Repeat, width: f64, point: DVec3) -> DVec2 {
        let [right, down] = axes(normal);
        let place = |point: DVec3| DVec2::new(point.dot(right), point.dot(down) * repeat.aspect) / width;
        let corner: DVec2 = place(self.bounds[0]).min(place(self.bounds[1]));
        // Subtract whole pairs of repeats. That changes nothing visible, and keeps coordinates far from the origin
        // within the limit.
        let pair: f64 = 2.0 / repeat.scale.abs();
        place(point) - if repeat.width.is_some() { (corner / pair).floor() * pair } else { corner }
    }

    /// Cylindrical coordinates. `turn` is the change in u over one revolution.
    fn around(&self, repeat: Repeat, turn: f64, face: &Face) -> Vec<DVec2> {
        let axis: DVec2 = self.bounds[0].midpoint(self.bounds[1]).zx();
        let middle: f64 = face.positions.iter().map(|corner| corner.zx() - axis).sum::<DVec2>().to_angle();
        let place = |&corner: &DVec3| -> DVec2 {
            // A corner on the axis has no angle, and the other angles are unwrapped around the face's middle.
            let is_on_axis: bool = corner.zx().distance(axis) <= 1e-9 * self.girth;
            let own: f64 = if is_on_axis { middle } else { (corner.zx() - axis).to_angle() };
            let angle: f64 = own - ((own - middle + PI) / TAU).floor() * TAU;
            DVec2::new(angle / TAU * turn, self.flat(DVec3::Z, repeat, self.girth / turn, corner).y)
        };
        face.positions.iter().map(place).collect()
    }

    /// The three sets of coordinates that a blend mixes at a point with this normal, each with its weight.
    pub fn blend(&self, repeat: Repeat, point: DVec3, normal: DVec3) -> [(DVec2, f64); 3] {
        let weights: DVec3 = (normal.normalize_or(DVec3::Y).abs() - BLEND_START).max(DVec3::ZERO).powf(2.0);
        [0, 1, 2].map(|axis| {
            let uv: DVec2 = self.flat(DVec3::AXES[axis] * normal, repeat, repeat.width.unwrap_or(self.size()), point);
            (uv, weights[axis] / weights.element_sum())
        })
    }
}

/// The directions of +u and +v on a face with this normal.
fn axes(normal: DVec3) -> [DVec3; 2] {
    let sign: DVec3 = normal.signum();
    match normal.abs().max_position() {
        0 => [DVec3::NEG_Z * sign.x, DVec3::NEG_Y],
        1 => [DVec3::X, DVec3::Z * sign.y],
        _ => [DVec3::X * sign.z, DVec3::NEG_Y],
    }
}
