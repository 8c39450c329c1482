//! A validated projection, from view space to pixels.
//!
//! A *place* is a point's offset to the right of and above the view axis: at depth 1 in perspective, and at any depth
//! otherwise.

use glam::{DVec2, DVec3, UVec2};

use super::viewpoint::{Fault, Projection, Viewpoint};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Plane;

/// A frame made for a projection matrix is valid for any picture that is shifted by up to this many pixels along each
/// axis. Two sub-pixel jitters never differ by more.
pub(super) const JITTER: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub size: [u32; 2],
    /// Pixels per unit of place, along the axis that has more of them.
    pub focal: f64,
    /// Each axis's focal length divided by `focal`. Both are 1 if pixels are square.
    pub squeeze: DVec2,
    /// The place of the picture's middle.
    pub shift: DVec2,
    /// How many pixels the rendered picture may be shifted from this one.
    pub jitter: f64,
    pub perspective: bool,
    /// Nothing nearer is visible, even with an oblique near plane.
    pub near: f64,
    /// May be infinite.
    pub far: f64,
    /// As in [`Viewpoint`].
    pub oblique: [Option<Plane>; 2],
}

pub(super) fn invalid(cause: impl std::fmt::Display, remedy: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidView, "camera", cause, remedy)
}

impl Lens {
    /// The picture must not be empty.
    pub(super) fn new(viewpoint: &Viewpoint) -> Result<Self> {
        let (size, rows): (_, f64) = (viewpoint.size, viewpoint.size[1].into());
        let mut lens: Self = match viewpoint.projection {
            Projection::Perspective { fov_degrees: fov } if (1e-3..=179.0).contains(&fov) => {
                Self::centred(size, rows / 2.0 / (fov / 2.0).to_radians().tan(), true, viewpoint.depth)
            }
            Projection::Perspective { fov_degrees: fov } => {
                return Err(invalid(format!("its field of view is {fov}"), "give 0.001 to 179 degrees"));
            }
            Projection::Orthographic { height } if height > 1e-12 && height.is_finite() => {
                Self::centred(size, rows / height, false, viewpoint.depth)
            }
            Projection::Orthographic { height } => {
                return Err(invalid(format!("its view is {height} high"), "give a positive height"));
            }
            Projection::Matrix { scale, offset, perspective } => {
                check_matrix(scale, offset, perspective)?;
                let focals: DVec2 = scale * UVec2::from(size).as_dvec2() / 2.0;
                let centred: Self = Self::centred(size, focals.max_element(), perspective, viewpoint.depth);
                Self { squeeze: focals / centred.focal, shift: -offset / scale, jitter: JITTER, ..centred }
            }
            Projection::Unusable(Fault { cause, remedy }) => return Err(invalid(cause, remedy)),
        };
        lens.oblique = viewpoint.oblique;
        lens.near = lens.oblique[0].map_or(lens.near, |plane| lens.least_depth_past(plane));
        let Self { near, far, .. } = lens;
        if !(near.is_finite() && far > near && (near > 0.0 || !lens.perspective)) {
            return Err(invalid(
                format!("it sees from {near} to {far}"),
                "put the near plane in front of the eye and the far plane beyond it",
            ));
        }
        Ok(lens)
    }

    /// A symmetric lens with square pixels.
    pub(super) fn centred(size: [u32; 2], focal: f64, perspective: bool, [near, far]: [f64; 2]) -> Self {
        let (squeeze, shift) = (DVec2::ONE, DVec2::ZERO);
        Self { size, focal, squeeze, shift, jitter: 0.0, perspective, near, far, oblique: [None; 2] }
    }

    /// The least depth at which any line of sight passes an oblique near plane.
    fn least_depth_past(&self, plane: Plane) -> f64 {
        let normal: DVec3 = plane.normal();
        let most: f64 =
            self.corners(0.0).map(|place| normal.truncate().dot(place)).into_iter().fold(f64::MIN, f64::max);
        match self.perspective {
            // If no line passes it, the plane hides everything, and any depth will do.
            true => -plane.offset() / (most - normal.z).max(1e-3),
            false => (most + plane.offset()) / normal.z,
        }
    }

    /// Pixels per unit of place, along each axis.
    pub fn focals(&self) -> DVec2 {
        self.squeeze * self.focal
    }

    /// Half the picture's size in units of place, widened by the jitter and by `margin` pixels.
    pub fn half_extent(&self, margin: f64) -> DVec2 {
        (UVec2::from(self.size).as_dvec2() / 2.0 + (margin + self.jitter)) / self.focals()
    }

    /// The least and the greatest place in the widened picture.
    pub fn window(&self, margin: f64) -> [DVec2; 2] {
        [self.shift - self.half_extent(margin), self.shift + self.half_extent(margin)]
    }

    /// The places of the widened picture's corners.
    pub fn corners(&self, margin: f64) -> [DVec2; 4] {
        let [low, high] = self.window(margin);
        [high, low, high.with_x(low.x), high.with_y(low.y)]
    }

    /// In perspective, the largest ratio of distance to depth of any point in the picture.
    pub fn secant(&self) -> f64 {
        (self.shift.abs() + self.half_extent(0.0)).extend(1.0).length()
    }

    /// The point with a place and a depth, along the right, up and back axes.
    pub fn point(&self, place: DVec2, depth: f64) -> DVec3 {
        (place * if self.perspective { depth } else { 1.0 }).extend(-depth)
    }

    pub fn is_oblique(&self) -> bool {
        self.oblique != [None; 2]
    }
}

/// Limits a matrix to about the range that the other projections allow, so that later arithmetic fits in `f32`.
fn check_matrix(scale: DVec2, offset: DVec2, perspective: bool) -> Result<()> {
    let (half, most): (DVec2, f64) = (scale.recip(), if perspective { 1e6 } else { 1e13 });
    let is_usable: bool =
        half.cmpge(DVec2::splat(most.recip())).all() && (half * (offset.abs() + 1.0)).cmple(DVec2::splat(most)).all();
    let refusal = || {
        let (width, height, middle) = (2.0 * half.x, 2.0 * half.y, -offset * half);
        let at: &str = if perspective { " at a depth of 1" } else { "" };
        let remedy: String =
            format!("give a picture at least {:e} wide and high, within {most:e} of its axis", 2.0 / most);
        invalid(format!("its picture is {width:e} by {height:e} around {middle}{at}"), remedy)
    };
    is_usable.then_some(()).ok_or_else(refusal)
}
