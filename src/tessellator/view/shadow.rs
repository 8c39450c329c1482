//! A shadow view, and what is known of its light.

use glam::DVec3;

use crate::geometry::{ConvexVolume, Outlook};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Light {
    /// The volume has no light. It may be another camera's.
    None,
    /// The light may come from any direction.
    Unknown,
    /// With `is_fitted`, the view's volume contains every caster that can shade what the camera sees.
    Sun {
        towards: DVec3,
        is_fitted: bool,
    },
    /// A sun along this axis, in an unknown one of the two directions.
    Axis(DVec3),
    Lamp {
        place: DVec3,
        range: f64,
    },
}

/// A shadow view, as it was given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shadow {
    pub light: Light,
    /// `None` if the volume is derived from the light.
    pub volume: Option<ConvexVolume>,
}

impl Shadow {
    pub fn within(volume: ConvexVolume) -> Self {
        let light: Light = match volume.outlook() {
            Some(Outlook::From(eye)) => Light::Lamp { place: eye, range: f64::INFINITY },
            Some(Outlook::Along(forward)) => Light::Sun { towards: -forward, is_fitted: false },
            Some(Outlook::Parallel(axis)) => Light::Axis(axis),
            None => Light::Unknown,
        };
        Self { light, volume: Some(volume) }
    }
}
