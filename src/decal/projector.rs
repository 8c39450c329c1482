//! The validated settings of a decal that determine which triangles it covers.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::settings::{Decal, Reach};
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{Chart, InstanceId, Material, for_normals, moved_box};
use crate::tessellator::Piece;

/// The minimum size of a box. In a narrower one, coordinates would grow too large for `f32`.
const NARROWEST: f64 = 1e-9;
/// The minimum angle between `up` and the normal, in radians. A smaller angle does not define the picture's top.
const LEAST_ANGLE: f64 = 1e-6;
/// Keeps rounding from deciding whether a polygon exactly at the facing limit is included.
const COSINE_SLACK: f64 = 1e-6;

/// The space that a decal's box is stored in: the world (`None`), or that of an instance's prototype.
pub(super) type Space = Option<InstanceId>;

/// From a piece's own space to the world, or to the space of its instance's prototype.
pub(super) fn to_space(piece: &Piece<'_>, space: Space) -> DAffine3 {
    match (piece.pose, space) {
        (None, _) => DAffine3::IDENTITY,
        (Some(pose), None) => pose.now,
        (Some(pose), Some(_)) => DAffine3::from_mat3(pose.stretch.inverse()),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Projector {
    /// From the projector's space to decal coordinates, which run from 0 to 1 across the box: right, down, and away
    /// from the projector.
    pub projection: DAffine3,
    /// In the projector's space, as is the unit `normal`.
    pub bounds: [DVec3; 2],
    normal: DVec3,
    least_cosine: f64,
    reach: Reach,
}

impl Projector {
    pub fn new(decal: &Decal) -> Result<Self> {
        let &Decal { centre, normal, size, up, turn, facing_limit, reach, given_in, tint, .. } = decal;
        let require = |holds: bool, name: &str, value: &dyn std::fmt::Debug, wanted: &str| -> Result<()> {
            if holds { Ok(()) } else { Err(Error::setting(name, format!("{value:?}"), wanted).within("decal")) }
        };
        let is_in_range = |point: DVec3| point.abs().cmple(DVec3::splat(limits::COORDINATE)).all();
        require(is_in_range(centre), "point", &centre.to_array(), "a finite point within the limit on coordinates")?;
        let is_sized: bool = is_in_range(size) && size.min_element() >= NARROWEST;
        require(is_sized, "size", &size.to_array(), "three lengths from 1e-9 to the limit on coordinates")?;
        require(normal.try_normalize().is_some(), "facing", &normal.to_array(), "a finite direction")?;
        require(turn.is_finite(), "turn", &turn, "a finite angle")?;
        require((0.0..=180.0).contains(&facing_limit), "facing limit", &facing_limit, "0 to 180 degrees")?;
        require(tint.iter().all(|band| (0.0..=1.0).contains(band)), "tint", &tint, "numbers from 0 to 1")?;

        let normal: DVec3 = normal.normalize();
        let is_across = |up: DVec3| up.normalize_or_zero().cross(normal).length() > LEAST_ANGLE;
        let up: DVec3 = up.unwrap_or(if is_across(DVec3::Y) { DVec3::Y } else { DVec3::NEG_Z });
        require(is_across(up), "up", &up.to_array(), "a finite direction that is not along the facing")?;
        let right: DVec3 = DQuat::from_axis_angle(normal, turn.to_radians()) * up.normalize().cross(normal).normalize();
        let axes: DMat3 = DMat3::from_cols(right * size.x, right.cross(normal) * size.y, -normal * size.z);
        let given: DAffine3 = DAffine3::from_mat3_translation(axes, centre - axes * DVec3::splat(0.5));

        let (placed, projection) = (given_in.inverse() * given, given.inverse() * given_in);
        let bounds: [DVec3; 2] = moved_box([DVec3::ZERO, DVec3::ONE], &placed);
        let is_usable: bool = projection.is_finite() && bounds.into_iter().all(|end| is_in_range(end / 4.0));
        require(is_usable, "instance's transform", &given_in.to_cols_array_2d(), "one that is finite and not flat")?;
        Ok(Self {
            projection,
            bounds,
            normal: (given_in.matrix3.transpose() * normal).normalize_or_zero(),
            least_cosine: facing_limit.to_radians().cos() - COSINE_SLACK,
            reach,
        })
    }

    pub fn space(&self) -> Space {
        if let Reach::Only(instance) = self.reach { Some(instance) } else { None }
    }

    /// Whether the decal is allowed on a piece that is in its space.
    pub fn reaches(&self, piece: &Piece<'_>) -> bool {
        self.reach != Reach::NoInstances || piece.instance().is_none()
    }

    /// Whether a facet is within the facing limit. `turn` transforms from the chart's space to the projector's.
    pub fn is_faced_by(&self, chart: &Chart, turn: DMat3, material: &Material) -> bool {
        let across: DVec3 = chart.position.du.cross(chart.position.dv).normalize_or(chart.direction.base);
        let normal: DVec3 = for_normals(turn) * across * across.dot(chart.direction.base).signum();
        let cosine: f64 = normal.normalize_or_zero().dot(self.normal);
        let cosine: f64 = if material.double_sided { cosine.abs() } else { cosine };
        // Terrain's polygon faces up, but its slopes face any way up to the horizontal. The nearest of those counts.
        let sine: f64 = (1.0 - cosine * cosine).max(0.0).sqrt();
        let slopes: f64 = if cosine >= 0.0 { 1.0 } else { sine };
        (if material.terrain { slopes } else { cosine }) >= self.least_cosine
    }
}
