//! Holds: the places where a model keeps its plain shape, so that any neighbour fits against it.

use glam::{BVec3, DMat3, DVec3};

use super::material::check_fade;
use super::tree::box_around;
use crate::error::Result;

/// A corner within this share of the bounding box's size from one of the box's faces counts as lying in that face.
const IN_FACE: f64 = 1e-5;

/// Where the relief of a [`Model`](super::Model) fades to zero, so that modular pieces meet as their plain shapes do.
///
/// ```
/// use basrelief::{Hold, Model};
///
/// # let polygons: [(basrelief::Polygon, basrelief::MaterialId); 0] = [];
/// // A wall that has neighbours to its left and right, and stands on a floor.
/// let hold = Hold::new().low_faces([true, true, false]).high_faces([true, false, false]);
/// let wall = Model::new(polygons)?.hold(hold)?;
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Hold {
    faces: [BVec3; 2],
    open_borders: bool,
    width: f64,
}

impl Hold {
    /// A hold with no faces or borders selected.
    pub fn new() -> Self {
        Self::default()
    }

    /// Holds the faces of the model's bounding box at its least x, y and z.
    pub fn low_faces(self, axes: [bool; 3]) -> Self {
        Self { faces: [axes.into(), self.faces[1]], ..self }
    }

    /// Holds the faces of the model's bounding box at its greatest x, y and z.
    pub fn high_faces(self, axes: [bool; 3]) -> Self {
        Self { faces: [self.faces[0], axes.into()], ..self }
    }

    /// Holds every edge that has a polygon on one side only.
    pub fn open_borders(self, open_borders: bool) -> Self {
        Self { open_borders, ..self }
    }

    /// The distance over which the relief fades out, in world units. The default and minimum is twice the relief's
    /// depth, so that nothing crosses a held face.
    pub fn width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    /// Which [low faces](Self::low_faces) are held.
    pub fn get_low_faces(&self) -> [bool; 3] {
        self.faces[0].into()
    }

    /// Which [high faces](Self::high_faces) are held.
    pub fn get_high_faces(&self) -> [bool; 3] {
        self.faces[1].into()
    }

    /// Whether [open borders](Self::open_borders) are held.
    pub fn get_open_borders(&self) -> bool {
        self.open_borders
    }

    /// The [width](Self::width) that was set, or 0.
    pub fn get_width(&self) -> f64 {
        self.width
    }

    pub(super) fn checked(self) -> Result<Self> {
        check_fade("hold width", self.width).map(|()| self)
    }

    pub(crate) fn has_faces(&self) -> bool {
        (self.faces[0] | self.faces[1]).any()
    }
}

/// A hold, with the oriented bounding box of its model.
#[derive(Clone, Copy, Default)]
pub(crate) struct Held {
    pub hold: Hold,
    /// The box's orthonormal axes.
    axes: DMat3,
    bounds: [DVec3; 2],
}

/// A held face of a model's box.
#[derive(Clone, Copy)]
pub(crate) struct HeldFace {
    pub normal: DVec3,
    offset: f64,
    slack: f64,
}

impl HeldFace {
    /// The distance from the face's plane; exactly zero within the tolerance.
    pub fn distance(&self, point: DVec3) -> f64 {
        Some((point.dot(self.normal) - self.offset).abs()).filter(|&it| it > self.slack).unwrap_or(0.0)
    }
}

impl Held {
    pub(super) fn new(hold: Hold, axes: DMat3, corners: impl Iterator<Item = DVec3>) -> Self {
        Self { hold, axes, bounds: box_around(corners.map(|corner| axes.transpose_mul_vec3(corner)), 0.0) }
    }

    pub fn is_any(&self) -> bool {
        self.hold.open_borders || self.hold.has_faces()
    }

    /// The fade width for relief of this depth.
    pub fn width(&self, depth: f64) -> f64 {
        self.hold.width.max(2.0 * depth)
    }

    pub fn holds_borders(&self) -> bool {
        self.hold.open_borders
    }

    pub fn faces(&self) -> impl Iterator<Item = HeldFace> + '_ {
        let size: DVec3 = self.bounds[1] - self.bounds[0];
        let slack: f64 = IN_FACE * size.max_element();
        // A flat model lies in two faces of its box, and holding those would remove all its relief.
        let is_held = move |&(end, axis): &(usize, usize)| self.hold.faces[end].test(axis) && size[axis] > slack;
        let face = move |(end, axis): (usize, usize)| HeldFace {
            normal: self.axes.col(axis),
            offset: self.bounds[end][axis],
            slack,
        };
        (0..6).map(|face| (face / 3, face % 3)).filter(is_held).map(face)
    }
}
