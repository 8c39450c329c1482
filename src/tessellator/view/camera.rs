//! A checked view: its volumes, and how world distances turn into pixels.

use glam::{DMat3, DVec2, DVec3};
use smallvec::SmallVec;

use super::builder::{DepthGrid, Lens, View};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{ConvexVolume, Plane};
use crate::limits;

/// An error along the line of sight hardly moves on screen, but it still shows in depth.
pub(crate) const LEAST_SLANT: f32 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Camera {
    pub eye: DVec3,
    /// The columns are right, up and back, orthonormal. A mirrored camera has a negative determinant.
    pub axes: DMat3,
    pub size: [u32; 2],
    /// Pixels for one world unit across the view: at depth 1 in perspective, at any depth otherwise.
    pub focal: f64,
    pub perspective: bool,
    pub near: f64,
    /// May be infinite.
    pub far: f64,
    /// No shadow is seen at a greater depth. May be infinite.
    pub shadow_distance: f64,
    /// In world space.
    pub clip_planes: SmallVec<[Plane; 2]>,
}

fn invalid(cause: impl std::fmt::Display, remedy: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidView, "camera", cause, remedy)
}

impl Camera {
    pub(crate) fn new(view: &View) -> Result<Self> {
        check_limits(view)?;
        if !(view.pixel_error >= 0.0 && view.pixel_error.is_finite()) {
            return Err(Error::setting("pixel error", view.pixel_error, "a finite number of 0 or more"));
        }
        if view.shadow_distance.is_nan() || view.shadow_distance < 0.0 {
            return Err(Error::setting("shadow distance", view.shadow_distance, "a distance of 0 or more"));
        }
        if !(view.eye.is_finite() && view.eye.abs().max_element() <= 10.0 * limits::COORDINATE) {
            return Err(invalid(format!("its eye is at {}", view.eye), "give a finite position near the scene"));
        }
        let axes: DMat3 = view.axes().ok_or_else(|| {
            invalid(
                "it has no direction",
                "give a finite target apart from the eye, and an up direction that is not zero",
            )
        })?;
        let rows: f64 = view.size[1].into();
        let (focal, perspective) = match view.lens {
            Lens::Perspective { fov_degrees: fov } if (1e-3..=179.0).contains(&fov) => {
                (rows / 2.0 / (fov / 2.0).to_radians().tan(), true)
            }
            Lens::Perspective { fov_degrees: fov } => {
                return Err(invalid(format!("its field of view is {fov}"), "give 0.001 to 179 degrees"));
            }
            Lens::Orthographic { height } if height > 1e-12 && height.is_finite() => (rows / height, false),
            Lens::Orthographic { height } => {
                return Err(invalid(format!("its view is {height} high"), "give a positive height"));
            }
        };
        let [near, far] = view.depth;
        if !(near.is_finite() && far > near && (near > 0.0 || !perspective)) {
            return Err(invalid(
                format!("it sees from {near} to {far}"),
                "put the near plane in front of the eye and the far plane beyond it",
            ));
        }
        Ok(Self {
            eye: view.eye,
            axes,
            size: view.size,
            focal,
            perspective,
            near,
            far,
            shadow_distance: view.shadow_distance,
            clip_planes: view.clip_planes.iter().copied().collect(),
        })
    }

    #[cfg(feature = "gpu")]
    pub fn is_mirrored(&self) -> bool {
        self.axes.determinant() < 0.0
    }

    /// Half the picture, with `margin` pixels more, in world units at depth 1.
    pub(crate) fn half_extent(&self, margin: f64) -> DVec2 {
        (DVec2::new(self.size[0].into(), self.size[1].into()) / 2.0 + margin) / self.focal
    }

    /// The width of the picture's middle pixel: `[a, b]` is `a + b × distance`.
    pub(crate) fn pixel_width(&self) -> [f64; 2] {
        if self.perspective { [0.0, self.focal.recip()] } else { [self.focal.recip(), 0.0] }
    }

    /// The camera's volume up to a depth, widened by `margin` pixels.
    pub(crate) fn volume(&self, margin: f64, far: f64) -> Result<ConvexVolume> {
        let (half, forward) = (self.half_extent(margin), -self.axes.z_axis);
        let (right, up) = (self.axes.x_axis, self.axes.y_axis);
        let sides = [(right, half.x), (-right, half.x), (up, half.y), (-up, half.y)]
            .map(|(inward, half)| if self.perspective { (inward + forward * half, 0.0) } else { (inward, half) });
        let ends = [(forward, -self.near), (-forward, far)].into_iter().filter(|(_, at_eye)| at_eye.is_finite());
        let planes =
            sides.into_iter().chain(ends).map(|(normal, at_eye)| Plane::new(normal, at_eye - normal.dot(self.eye)));
        Ok(ConvexVolume::new(planes.collect::<Result<SmallVec<[Plane; 6]>>>()?)
            .with_planes(self.clip_planes.iter().copied()))
    }
}

fn check_limits(view: &View) -> Result<()> {
    let [width, height] = view.size;
    if width.min(height) == 0 {
        return Err(invalid(format!("its picture is empty ({width}x{height})"), "give at least one pixel"));
    }
    if let Some(DepthGrid { size: [columns, rows], depths }) = &view.depth_grid
        && (depths.is_empty() || u64::from(*columns) * u64::from(*rows) != depths.len() as u64)
    {
        let cause: String = format!("{} occluder depths are not a grid of {columns}x{rows}", depths.len());
        return Err(invalid(cause, "give whole rows without padding, and at least one"));
    }
    let openings: &[ConvexVolume] = view.openings.as_deref().unwrap_or_default();
    let counts: [(&str, usize, usize); 4] = [
        ("visible volumes", openings.len(), limits::VISIBLE_VOLUMES),
        ("pixels along a side", width.max(height) as usize, limits::PICTURE_SIDE as usize),
        ("clip planes", view.clip_planes.len(), limits::CLIP_PLANES),
        ("shadow views", view.shadows.len(), limits::SHADOW_VIEWS),
    ];
    match counts.into_iter().find(|(_, count, limit)| count > limit) {
        Some((what, count, limit)) => Err(Error::new(
            ErrorKind::LimitExceeded,
            "view",
            format!("it has {count} {what}"),
            format!("give at most {limit}"),
        )),
        None => Ok(()),
    }
}
