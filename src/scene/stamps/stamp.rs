//! The public description of a stamp.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::brush::Brush;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::scene::chart::for_normals;
use crate::scene::handle::InstanceId;
use crate::scene::tree::moved_box;

/// Corners are snapped to less than a tenth of this, so a smaller stamp would be lost in rounding.
const LEAST_SIZE: f64 = 1e-6;

/// The least reach, as a share of the radius. A shorter fade would be a cliff, which no number of triangles can
/// approximate.
const LEAST_REACH: f64 = 1.0 / 32.0;

/// What a [`Stamp`] does to the surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StampMode {
    /// Raises the surface by `depth × value`.
    Add,
    /// Lowers the surface by `depth × value`.
    Cut,
    /// Pulls the surface towards the plane `depth` behind the stamp's point, and fully onto it where the value is 1.
    Flatten,
}

/// A [`Brush`] that is pressed into the world at one point: a bullet hole, a footprint or a crater.
///
/// It moves every surface that it reaches along that surface's own normal, whatever its polygon and material.
///
/// ```
/// use basrelief::{Brush, HeightMap, Material, Polygon, Ray, Scene, Stamp};
///
/// let mut scene = Scene::new();
/// let plaster = scene.add_material(Material::plain())?;
/// scene.add_polygon(Polygon::quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0, 1.0]), plaster)?;
/// let bowl = |x: u32, y: u32| (1.0 - (x as f32 / 8.0 - 1.0).hypot(y as f32 / 8.0 - 1.0).powi(2)).max(0.0);
/// let brush = Brush::new(HeightMap::from_fn(17, 17, bowl)?)?;
///
/// let shot = Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, -1.0])?;
/// let hit = scene.cast_ray(&shot).expect("the wall is there");
/// let hole = scene.add_stamp(Stamp::cut(&brush, 0.05, 0.02).on(&hit))?;
/// assert!(scene.cast_ray(&shot).is_some_and(|hit| hit.distance() > 5.019));
///
/// scene.remove_stamp(hole)?;
/// assert_eq!(scene.cast_ray(&shot), Some(hit));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Stamp {
    pub(super) brush: Brush,
    pub(super) mode: StampMode,
    pub(super) radius: f64,
    pub(super) depth: f64,
    pub(super) point: DVec3,
    facing: DVec3,
    up: DVec3,
    /// In degrees.
    turn: f64,
    reach: Option<f64>,
    pub(super) tint: Option<[f32; 4]>,
    pub(super) space: Space,
}

/// What a stamp applies to, and the space of its point and directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Space {
    World,
    /// The point and directions are in world space until the stamp is added.
    Following(InstanceId),
    Within(InstanceId),
}

impl Stamp {
    pub(crate) fn new(brush: &Brush, mode: StampMode, radius: f64, depth: f64) -> Self {
        let (point, facing, up) = (DVec3::ZERO, DVec3::Y, DVec3::Y);
        let (turn, reach, tint, space) = (0.0, None, None, Space::World);
        Self { brush: brush.clone(), mode, radius, depth, point, facing, up, turn, reach, tint, space }
    }

    /// A stamp that [adds](StampMode::Add). The brush's longer side is `2 × radius` long, and sizes are in world units.
    /// It is at the origin and faces up until it is [placed](Self::at).
    pub fn add(brush: &Brush, radius: f64, depth: f64) -> Self {
        Self::new(brush, StampMode::Add, radius, depth)
    }

    /// As [`add`](Self::add), but it [cuts](StampMode::Cut).
    pub fn cut(brush: &Brush, radius: f64, depth: f64) -> Self {
        Self::new(brush, StampMode::Cut, radius, depth)
    }

    /// As [`add`](Self::add), but it [flattens](StampMode::Flatten). The brush's values must be from 0 to 1.
    pub fn flatten(brush: &Brush, radius: f64, depth: f64) -> Self {
        Self::new(brush, StampMode::Flatten, radius, depth)
    }

    /// Centres the stamp on `point`. `facing` points out of the surface, and need not have unit length.
    pub fn at(self, point: impl Into<DVec3>, facing: impl Into<DVec3>) -> Self {
        Self { point: point.into(), facing: facing.into(), ..self }
    }

    /// Orients the brush with its first row towards `up`, such as the direction in which a foot points. The default is
    /// +Y, or −Z on level ground.
    pub fn up(self, up: impl Into<DVec3>) -> Self {
        Self { up: up.into(), ..self }
    }

    /// Rotates the brush from its [`up`](Self::up) direction, counter-clockwise as seen from the front.
    pub fn turn_degrees(self, degrees: f64) -> Self {
        Self { turn: degrees, ..self }
    }

    /// How far in front of or behind the stamp's point a surface can be and still be pressed. The stamp fades out over
    /// the outer half of that distance. The default is `radius + |depth|`, and the minimum is 1/32 of the radius.
    pub fn reach(self, reach: f64) -> Self {
        Self { reach: Some(reach), ..self }
    }

    /// Linear red, green, blue and alpha that multiply the brush's colours. A brush without colours paints the tint,
    /// with the absolute value of its heights as coverage.
    pub fn tint(self, rgba: [f32; 4]) -> Self {
        Self { tint: Some(rgba), ..self }
    }

    /// Applies the stamp to one instance, with which it then moves. The point and directions are in world space, for
    /// the instance's transform at the time the stamp is added.
    pub fn following(self, instance: InstanceId) -> Self {
        Self { space: Space::Following(instance), ..self }
    }

    /// Like [`following`](Self::following), with the point and directions in the prototype's space. A scene lists an
    /// instance's stamps in this form.
    pub fn within(self, instance: InstanceId) -> Self {
        Self { space: Space::Within(instance), ..self }
    }

    /// Detaches the stamp from its instance, without changing its coordinates.
    pub(crate) fn in_world(self) -> Self {
        Self { space: Space::World, ..self }
    }

    /// The brush.
    pub fn brush(&self) -> &Brush {
        &self.brush
    }

    /// Whether the stamp adds, cuts or flattens.
    pub fn mode(&self) -> StampMode {
        self.mode
    }

    /// Half the length of the brush's longer side.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The depth, in world units.
    pub fn depth(&self) -> f64 {
        self.depth
    }

    /// The position of the centre.
    pub fn point(&self) -> DVec3 {
        self.point
    }

    /// The direction out of the surface.
    pub fn facing(&self) -> DVec3 {
        self.facing
    }

    /// The [up direction](Self::up).
    pub fn get_up(&self) -> DVec3 {
        self.up
    }

    /// The [rotation](Self::turn_degrees), in degrees.
    pub fn get_turn_degrees(&self) -> f64 {
        self.turn
    }

    /// The [reach](Self::reach).
    pub fn get_reach(&self) -> f64 {
        self.reach.unwrap_or(self.radius + self.depth.abs()).max(self.radius * LEAST_REACH)
    }

    /// The [tint](Self::tint).
    pub fn get_tint(&self) -> Option<[f32; 4]> {
        self.tint
    }

    /// The instance that the stamp applies to, if any.
    pub fn instance(&self) -> Option<InstanceId> {
        match self.space {
            Space::World => None,
            Space::Following(instance) | Space::Within(instance) => Some(instance),
        }
    }

    /// Refuses a stamp that is invalid in any scene.
    pub(crate) fn check(&self) -> Result<()> {
        let sizes: [(&str, f64); 2] =
            [("stamp radius", self.radius), ("stamp reach", self.reach.unwrap_or(self.radius))];
        let [low, high] = self.brush.range();
        if !(self.depth.abs() * high.max(-low).max(1.0)).le(&limits::COORDINATE) {
            let wanted: String = format!("one that moves the surface by at most {:e}", limits::COORDINATE);
            Err(Error::setting("stamp depth", self.depth, &wanted))
        } else if let Some((name, size)) = sizes.iter().find(|it| !(LEAST_SIZE..=limits::COORDINATE).contains(&it.1)) {
            Err(Error::setting(name, size, &format!("a size from {LEAST_SIZE:e} to {:e}", limits::COORDINATE)))
        } else if !self.point.abs().cmple(DVec3::splat(limits::COORDINATE)).all() {
            Err(Error::setting("stamp point", self.point, &format!("one within {:e} of zero", limits::COORDINATE)))
        } else if self.facing.try_normalize().is_none() {
            Err(Error::setting("stamp facing", self.facing, "a finite direction that is not zero"))
        } else if !self.up.is_finite() {
            Err(Error::setting("stamp up", self.up, "a finite direction"))
        } else if !self.turn.is_finite() {
            Err(Error::setting("stamp turn", self.turn, "a finite angle"))
        } else if let Some(part) = self.tint.iter().flatten().find(|part| !(0.0..=1.0).contains(*part)) {
            Err(Error::setting("stamp tint", part, "numbers from 0 to 1"))
        } else if self.mode == StampMode::Flatten && (low < 0.0 || high > 1.0) {
            let cause: String = format!("it flattens, and its brush has values from {low} to {high}");
            Err(Error::new(ErrorKind::InvalidMap, "stamp", cause, "give it a brush with values from 0 to 1"))
        } else {
            Ok(())
        }
    }

    /// The factor for the brush's paint; `None` if the stamp paints nothing.
    pub(crate) fn paint(&self) -> Option<[f32; 4]> {
        self.tint.or(self.brush.colors().map(|_| [1.0; 4]))
    }

    /// The unit vectors along the brush's rows, towards its first row, and out of the surface.
    pub(crate) fn axes(&self) -> DMat3 {
        let facing: DVec3 = self.facing.normalize_or(DVec3::Y);
        let across = |up: DVec3| Some(up.normalize_or_zero().cross(facing)).filter(|it| it.length() > 1e-3);
        let right: DVec3 =
            across(self.up).or_else(|| across(DVec3::NEG_Z)).unwrap_or(DVec3::Y.cross(facing)).normalize();
        let (sin, cos) = self.turn.to_radians().sin_cos();
        let right: DVec3 = right * cos + facing.cross(right) * sin;
        DMat3::from_cols(right, facing.cross(right), facing)
    }

    /// Half its size along each of its axes.
    pub(crate) fn half_size(&self) -> DVec3 {
        let cells: DVec2 = self.brush.cells();
        (cells * (self.radius / cells.max_element())).extend(self.get_reach())
    }

    /// A bounding box of everything that the stamp can reach.
    pub(super) fn bounds(&self) -> [DVec3; 2] {
        moved_box([-self.half_size(), self.half_size()], &DAffine3::from_mat3_translation(self.axes(), self.point))
    }

    /// Transforms the stamp's position and orientation. Its size is unchanged.
    pub(crate) fn moved(&self, transform: &DAffine3) -> Self {
        let (axes, linear) = (self.axes(), transform.matrix3);
        let (point, facing) = (transform.transform_point3(self.point), for_normals(linear) * axes.z_axis);
        Self { point, facing, up: linear * axes.y_axis, turn: 0.0, ..self.clone() }
    }
}
