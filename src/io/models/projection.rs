//! Texture coordinates from the positions of faces.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::draft::{Draft, Face};
use crate::height::Wrap;

/// In a blend, an axis has no say where the normal has less than this along it.
const BLEND_START: f64 = 0.4;

/// How a map is laid on a model. It stands upright with square texels, and by default one repeat is as wide as the
/// model's longest side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Projection {
    /// From whichever of the six axis directions each face turns to most.
    #[default]
    Box,
    /// From the one axis direction that most of the model turns to. Faces seen edge-on stay plain.
    Planar,
    /// Around the Y axis through the model's middle, with a whole number of repeats. Lids are projected from above.
    Cylindrical,
    /// As `Box`, but where the surface turns from one direction to the next, the two reliefs are mixed and leave no
    /// step. It is for height maps only, and gives each material a map of its own.
    Blended,
}

/// What projections need to know of the whole model.
pub(super) struct Projector {
    bounds: [DVec3; 2],
    /// The direction that most of it turns to.
    overall: DVec3,
    /// Its mean distance around.
    girth: f64,
}

/// How large one map is laid.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    /// In world units, before `scale`. With one, repeats are counted from the origin and not from the model's corner.
    pub width: Option<f64>,
    /// What the coordinates will be multiplied by.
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
        // A closed model turns to both sides alike, and then rounding must not choose.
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
                // A mirrored map meets itself only after two repeats.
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

    /// The coordinates of a point as it is seen from an axis direction.
    fn flat(&self, normal: DVec3, repeat: Repeat, width: f64, point: DVec3) -> DVec2 {
        let [right, down] = axes(normal);
        let place = |point: DVec3| DVec2::new(point.dot(right), point.dot(down) * repeat.aspect) / width;
        let corner: DVec2 = place(self.bounds[0]).min(place(self.bounds[1]));
        // Whole pairs of repeats change nothing, and far from the origin they would pass the limit.
        let pair: f64 = 2.0 / repeat.scale.abs();
        place(point) - if repeat.width.is_some() { (corner / pair).floor() * pair } else { corner }
    }

    /// `turn` is how far u goes in one turn.
    fn around(&self, repeat: Repeat, turn: f64, face: &Face) -> Vec<DVec2> {
        let axis: DVec2 = self.bounds[0].midpoint(self.bounds[1]).zx();
        let middle: f64 = face.positions.iter().map(|corner| corner.zx() - axis).sum::<DVec2>().to_angle();
        let place = |&corner: &DVec3| -> DVec2 {
            // A corner on the axis has no angle, and the others must not be a turn apart.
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

/// The directions of +u and +v on a face that turns to `normal`.
fn axes(normal: DVec3) -> [DVec3; 2] {
    let sign: DVec3 = normal.signum();
    match normal.abs().max_position() {
        0 => [DVec3::NEG_Z * sign.x, DVec3::NEG_Y],
        1 => [DVec3::X, DVec3::Z * sign.y],
        _ => [DVec3::X * sign.z, DVec3::NEG_Y],
    }
}
