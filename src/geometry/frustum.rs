//! The volume that a camera sees.

use std::f64::consts::PI;
use std::ops::{Deref, Range};

use glam::{DMat4, DVec3, DVec4};
use smallvec::SmallVec;

use super::{ClipSpace, ConvexVolume, Outlook, Plane};
use crate::{Error, ErrorKind, Result, limits};

/// The [`ConvexVolume`] that a camera sees, with all of that type's methods.
///
/// Its planes are in the order left, right, bottom, top, near, far. Reversed depth swaps near and far, and a flipped y
/// swaps bottom and top. A plane at infinity is omitted.
///
/// ```
/// use basrelief::geometry::{ClipSpace, Frustum};
/// use basrelief::glam::{DVec3, DVec4, dcamera::rh::proj::directx};
///
/// let camera = Frustum::perspective([0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 1.0, 1.5, 0.1..f64::INFINITY)?;
/// let matrix = directx::perspective_infinite_reverse(1.0, 1.5, 0.1);
/// for frustum in [&camera, &Frustum::from_matrix(matrix, ClipSpace::ZeroToOne)?] {
///     assert!(frustum.contains([0.0, 0.0, -1e9], 0.0) && !frustum.contains([0.0, 0.0, 1.0], 0.0));
/// }
///
/// // A floor that runs behind the eye, clipped in world space and in homogeneous space.
/// let mut floor = vec![DVec3::new(-50.0, -1.0, 5.0), DVec3::new(50.0, -1.0, 5.0), DVec3::new(0.0, -1.0, -50.0)];
/// let mut projected: Vec<DVec4> = floor.iter().map(|corner| matrix * corner.extend(1.0)).collect();
/// camera.clip_polygon(&mut floor, 0.0, &mut Vec::new());
/// ClipSpace::ZeroToOne.clip_polygon(&mut projected, |corner| *corner, &mut Vec::new());
/// assert_eq!((floor.len(), projected.len()), (5, 5));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Frustum {
    volume: ConvexVolume,
}

impl Frustum {
    /// The frustum of the points that a matrix maps into `space`. For projection × view, it is in world space.
    ///
    /// Any projection works: perspective or orthographic, off-centre, reversed, infinite, left- or right-handed.
    ///
    /// # Errors
    /// The matrix is not finite or has no inverse.
    pub fn from_matrix(view_projection: impl Into<DMat4>, space: ClipSpace) -> Result<Self> {
        let matrix: DMat4 = view_projection.into();
        let bounds: [DVec4; 6] = space.bounds().map(|bound| matrix.transpose() * bound);
        // A bound with a zero normal is at infinity: either every point satisfies it or none does.
        let possible = |bound: &DVec4| Plane::normalized(*bound).is_some() || bound.w > 0.0;
        if !matrix.is_finite() || matrix.determinant() == 0.0 || !bounds.iter().all(possible) {
            return Err(invalid("the matrix is not a projection", "give a finite matrix that has an inverse"));
        }
        // The eye is the point that projects to x = y = w = 0. An orthographic camera's eye is at infinity.
        let eye: DVec4 = matrix.inverse().z_axis;
        let outlook: Option<Outlook> = match eye.truncate() / eye.w {
            place if place.abs().cmplt(DVec3::splat(limits::COORDINATE)).all() => Some(Outlook::From(place)),
            _ => eye.truncate().try_normalize().map(Outlook::Parallel),
        };
        Ok(Self::new(bounds.into_iter().filter_map(Plane::normalized), outlook))
    }

    fn new(planes: impl IntoIterator<Item = Plane>, outlook: Option<Outlook>) -> Self {
        let mut volume: ConvexVolume = ConvexVolume::new(planes);
        volume.outlook = outlook;
        Self { volume }
    }

    /// The frustum of a right-handed perspective camera at `eye` that looks at `target`.
    ///
    /// `vertical_fov` is in radians and `aspect` is width over height. `depth` runs from the near plane to the far
    /// one, which may be infinite.
    ///
    /// # Errors
    /// The camera has no direction or looks along `up`, or a number is out of range.
    pub fn perspective(
        eye: impl Into<DVec3>,
        target: impl Into<DVec3>,
        up: impl Into<DVec3>,
        vertical_fov: f64,
        aspect: f64,
        depth: Range<f64>,
    ) -> Result<Self> {
        if !(vertical_fov > 0.0 && vertical_fov < PI) {
            return Err(invalid(format!("the field of view is {vertical_fov}"), "give radians between 0 and π"));
        }
        if depth.start <= 0.0 {
            return Err(invalid(format!("the near plane is at {}", depth.start), "put it in front of the eye"));
        }
        Self::from_camera([eye.into(), target.into(), up.into()], 0.0, (vertical_fov / 2.0).tan(), aspect, depth)
    }

    /// The frustum of a right-handed orthographic camera: as [`perspective`](Self::perspective), with the view's
    /// `height` in world units. `depth` may start behind the eye, and either end may be infinite.
    ///
    /// # Errors
    /// The camera has no direction or looks along `up`, or a number is out of range.
    pub fn orthographic(
        eye: impl Into<DVec3>,
        target: impl Into<DVec3>,
        up: impl Into<DVec3>,
        height: f64,
        aspect: f64,
        depth: Range<f64>,
    ) -> Result<Self> {
        if !(height > 0.0 && height.is_finite()) {
            return Err(invalid(format!("the view's height is {height}"), "give a positive number"));
        }
        Self::from_camera([eye.into(), target.into(), up.into()], height / 2.0, 0.0, aspect, depth)
    }

    /// The view extends `half_height + slope * depth` above and below its axis. No matrix is formed, because its far
    /// plane would be a small difference of large rows and lose precision.
    fn from_camera(
        [eye, target, up]: [DVec3; 3],
        half_height: f64,
        slope: f64,
        aspect: f64,
        depth: Range<f64>,
    ) -> Result<Self> {
        if !(aspect > 0.0 && aspect.is_finite()) {
            return Err(invalid(format!("the aspect ratio is {aspect}"), "give a positive width over height"));
        }
        if depth.is_empty() {
            return Err(invalid(format!("the depth range is {depth:?}"), "put the far plane beyond the near one"));
        }
        let forward: DVec3 = (target - eye)
            .try_normalize()
            .ok_or_else(|| invalid("it has no direction", "give a finite eye and a target apart from it"))?;
        let right: DVec3 = Some(forward.cross(up.normalize_or_zero()))
            .filter(|across| across.length() > 1e-12)
            .ok_or_else(|| invalid("it looks along its up direction", "give an up that points across the view"))?
            .normalize();
        let up: DVec3 = right.cross(forward);

        let sides: [(DVec3, f64); 4] = [(right, aspect), (-right, aspect), (up, 1.0), (-up, 1.0)];
        let ends: [(DVec3, f64); 2] = [(forward, -depth.start), (-forward, depth.end)];
        let planes = sides
            .map(|(inward, scale)| (inward + forward * (slope * scale), half_height * scale))
            .into_iter()
            .chain(ends.into_iter().filter(|(_, at_eye)| at_eye.is_finite()))
            .map(|(normal, at_eye)| Plane::new(normal, at_eye - normal.dot(eye)));
        let outlook: Outlook = if slope > 0.0 { Outlook::From(eye) } else { Outlook::Along(forward) };
        Ok(Self::new(planes.collect::<Result<SmallVec<[Plane; 6]>>>()?, Some(outlook)))
    }
}

impl Deref for Frustum {
    type Target = ConvexVolume;

    fn deref(&self) -> &ConvexVolume {
        &self.volume
    }
}

impl From<Frustum> for ConvexVolume {
    fn from(frustum: Frustum) -> Self {
        frustum.volume
    }
}

fn invalid(cause: impl std::fmt::Display, remedy: &str) -> Error {
    Error::new(ErrorKind::InvalidView, "camera", cause, remedy)
}
