//! The *steadied* view: the given view, without the properties that must not change a frame's pieces.

use std::borrow::Cow;

use glam::{DVec2, DVec3, UVec2};

use super::builder::View;
use super::lens::JITTER;
use super::viewpoint::{Projection, Viewpoint};

impl View {
    /// The view without its jitter and, if it is all around, without its direction. `last` is the previous frame's
    /// result.
    pub(crate) fn steadied(&self, last: Option<&Self>) -> Cow<'_, Self> {
        let mut view: Cow<'_, Self> = Cow::Borrowed(self);
        for (index, viewpoint) in self.viewpoints.iter().enumerate() {
            let projection: Projection = viewpoint.unjittered(last.and_then(|last| last.viewpoints.get(index)));
            if projection != viewpoint.projection {
                view.to_mut().viewpoints[index].projection = projection;
            }
        }
        if self.all_around {
            let view: &mut Self = view.to_mut();
            view.occlusion = false;
            view.viewpoints.iter_mut().for_each(Viewpoint::forget_direction);
        }
        view
    }

    /// Whether the two views differ only in the positions and orientations of their eyes.
    pub(crate) fn is_moved_from(&self, other: &Self) -> bool {
        let mut moved: Self = self.clone();
        for (own, other) in moved.viewpoints.iter_mut().zip(&other.viewpoints) {
            (own.eye, own.forward, own.up) = (other.eye, other.forward, other.up);
        }
        moved == *other
    }
}

impl Viewpoint {
    /// In a single matrix, jitter cannot be told from an off-centre lens. So the previous frame's offset is kept while
    /// the new one is near it. Otherwise an offset that is nearly zero becomes zero.
    fn unjittered(&self, last: Option<&Self>) -> Projection {
        let Projection::Matrix { scale, offset, perspective } = self.projection else { return self.projection };
        let pixels_to = |other: DVec2| ((other - offset).abs() * UVec2::from(self.size).as_dvec2() / 2.0).max_element();
        let offset: DVec2 = match last.map(|last| last.projection) {
            Some(Projection::Matrix { scale: same, offset, .. }) if same == scale && pixels_to(offset) <= JITTER => {
                offset
            }
            _ if pixels_to(DVec2::ZERO) <= JITTER / 2.0 => DVec2::ZERO,
            _ => offset,
        };
        Projection::Matrix { scale, offset, perspective }
    }

    /// Also drops the oblique planes, which turn with the camera.
    fn forget_direction(&mut self) {
        (self.forward, self.up, self.mirrored, self.depth_grid) = (DVec3::NEG_Z, DVec3::Y, false, None);
        if std::mem::take(&mut self.oblique)[0].is_some() {
            self.depth[0] = f64::MIN_POSITIVE;
        }
    }
}
