//! A validated view: the poses of its eyes, and their lenses.

use std::ops::Deref;

use glam::{DMat3, DVec3, DVec4};
use smallvec::SmallVec;

use super::builder::View;
use super::lens::{Lens, invalid};
use super::viewpoint::{DepthGrid, Viewpoint};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{ConvexVolume, Plane};
use crate::limits;

/// The minimum weight of an error along the line of sight, which hardly moves on screen but still shows in depth.
pub(crate) const LEAST_SLANT: f32 = 0.3;

/// Only `eye`, `axes` and `clip_planes` are in world space. They belong to the first eye, as does the [`Lens`] that a
/// camera dereferences to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Camera {
    pub eye: DVec3,
    /// The columns are right, up and back, orthonormal. A mirrored camera has a negative determinant.
    pub axes: DMat3,
    pub lens: Lens,
    pub second: Option<SecondEye>,
    /// The camera may be turned in any direction.
    pub is_all_around: bool,
    /// No shadow is seen at a greater depth. May be infinite.
    pub shadow_distance: f64,
    /// The view's clip planes, followed by the lens's oblique planes.
    pub clip_planes: SmallVec<[Plane; 2]>,
}

/// The second eye of a stereo camera, in the first eye's coordinate system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SecondEye {
    pub eye: DVec3,
    pub axes: DMat3,
    pub lens: Lens,
}

impl Deref for Camera {
    type Target = Lens;

    fn deref(&self) -> &Lens {
        &self.lens
    }
}

impl Camera {
    pub(crate) fn new(view: &View) -> Result<Self> {
        Self::clipped(view, &view.clip_planes)
    }

    /// The camera of another view, with this camera's clip planes and shadow distance.
    pub(crate) fn replaced_by(&self, view: &View) -> Result<Self> {
        Ok(Self { shadow_distance: self.shadow_distance, ..Self::clipped(view, self.given_planes())? })
    }

    fn clipped(view: &View, planes: &[Plane]) -> Result<Self> {
        view.viewpoints.iter().try_for_each(|viewpoint| check_limits(view, viewpoint, planes))?;
        if !(1.0..=1e6).contains(&view.unseen_coarseness) {
            return Err(Error::setting("coarseness", view.unseen_coarseness, "a factor from 1 to 1,000,000"));
        }
        if !(view.pixel_error >= 0.0 && view.pixel_error.is_finite()) {
            return Err(Error::setting("pixel error", view.pixel_error, "a finite number of 0 or more"));
        }
        if view.shadow_distance.is_nan() || view.shadow_distance < 0.0 {
            return Err(Error::setting("shadow distance", view.shadow_distance, "a distance of 0 or more"));
        }
        let (eye, axes, lens) = check(&view.viewpoints[0])?;
        let second: Option<SecondEye> = view.viewpoints.get(1).map(check).transpose()?.map(|(place, own, lens)| {
            SecondEye { eye: axes.transpose() * (place - eye), axes: axes.transpose() * own, lens }
        });
        if second.is_some_and(|second| second.lens.perspective != lens.perspective) {
            return Err(invalid("only one of its eyes is orthographic", "give both the same kind of projection"));
        }
        if view.all_around && !lens.perspective {
            return Err(invalid("it is orthographic and all around", "give a perspective projection"));
        }
        let clip_planes: SmallVec<[Plane; 2]> =
            planes.iter().copied().chain(oblique_planes(eye, axes, &lens)).collect();
        let (is_all_around, shadow_distance) = (view.all_around, view.shadow_distance);
        Ok(Self { eye, axes, lens, second, is_all_around, shadow_distance, clip_planes })
    }

    /// Each eye as a mono camera.
    pub(crate) fn eyes(&self) -> impl Iterator<Item = Self> {
        let second = self.second.iter().map(|&SecondEye { eye, axes, lens }| {
            let (eye, axes) = (self.eye + self.axes * eye, self.axes * axes);
            let clip_planes = self.given_planes().iter().copied().chain(oblique_planes(eye, axes, &lens)).collect();
            Self { eye, axes, lens, second: None, clip_planes, ..*self }
        });
        std::iter::once(Self { second: None, ..self.clone() }).chain(second)
    }

    pub(crate) fn lenses(&self) -> impl Iterator<Item = &Lens> {
        std::iter::once(&self.lens).chain(self.second.iter().map(|second| &second.lens))
    }

    /// The distance between the eyes.
    pub(super) fn baseline(&self) -> f64 {
        self.second.map_or(0.0, |second| second.eye.length())
    }

    /// The clip planes without the oblique ones. They apply to every eye, and to shadow casters.
    pub(crate) fn given_planes(&self) -> &[Plane] {
        &self.clip_planes[..self.clip_planes.len().saturating_sub(self.oblique.iter().flatten().count())]
    }

    #[cfg(feature = "gpu")]
    pub fn is_mirrored(&self) -> bool {
        self.axes.determinant() < 0.0
    }

    /// An upper bound on the width of a pixel of any eye: `[a, b]` is `a + b × distance`, from the first eye.
    pub(crate) fn pixel_width(&self) -> [f64; 2] {
        let width: f64 = self.lenses().map(|lens| lens.focals().min_element().recip()).fold(0.0, f64::max);
        if self.perspective { [width * self.baseline(), width] } else { [width, 0.0] }
    }

    /// The first eye's x and y in the picture, both 1 at its edge, as affine functions of a position relative to that
    /// eye. In perspective they must still be divided by the depth.
    pub(crate) fn picture_rows(&self) -> [DVec4; 2] {
        let weight: DVec4 = if self.perspective { (-self.axes.z_axis).extend(0.0) } else { DVec4::W };
        let scale = |axis: usize| 2.0 * self.focals()[axis] / f64::from(self.size[axis]);
        [0, 1].map(|axis| (self.axes.col(axis).extend(0.0) - weight * self.shift[axis]) * scale(axis))
    }
}

/// The lens's oblique planes in world space.
fn oblique_planes(eye: DVec3, axes: DMat3, lens: &Lens) -> impl Iterator<Item = Plane> {
    lens.oblique.into_iter().flatten().filter_map(move |plane| {
        let normal: DVec3 = axes * plane.normal();
        Plane::new(normal, plane.offset() - normal.dot(eye)).ok()
    })
}

/// Validates a viewpoint, and returns its eye, axes and lens.
fn check(viewpoint: &Viewpoint) -> Result<(DVec3, DMat3, Lens)> {
    let eye: DVec3 = viewpoint.eye;
    if !(eye.is_finite() && eye.abs().max_element() <= 10.0 * limits::COORDINATE) {
        return Err(invalid(format!("its eye is at {eye}"), "give a finite position near the scene"));
    }
    let axes: DMat3 = viewpoint.axes().ok_or_else(|| {
        invalid("it has no direction", "give a finite target apart from the eye, and an up direction that is not zero")
    })?;
    Ok((eye, axes, Lens::new(viewpoint)?))
}

fn check_limits(view: &View, viewpoint: &Viewpoint, planes: &[Plane]) -> Result<()> {
    let [width, height] = viewpoint.size;
    if width.min(height) == 0 {
        return Err(invalid(format!("its picture is empty ({width}x{height})"), "give at least one pixel"));
    }
    if let Some(DepthGrid { size: [columns, rows], depths }) = &viewpoint.depth_grid
        && (depths.is_empty() || u64::from(*columns) * u64::from(*rows) != depths.len() as u64)
    {
        let cause: String = format!("{} occluder depths are not a grid of {columns}x{rows}", depths.len());
        return Err(invalid(cause, "give whole rows without padding, and at least one"));
    }
    let openings: &[ConvexVolume] = view.openings.as_deref().unwrap_or_default();
    let counts: [(&str, usize, usize); 4] = [
        ("visible volumes", openings.len(), limits::VISIBLE_VOLUMES),
        ("pixels along a side", width.max(height) as usize, limits::PICTURE_SIDE as usize),
        ("clip planes", planes.len() + viewpoint.oblique.iter().flatten().count(), limits::CLIP_PLANES),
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
