//! An `Extra` is a light or a second camera that needs relief. This fits them into a view's limited shadow views.

use basrelief::View;
use basrelief::geometry::{ConvexVolume, Plane};
use basrelief::limits::SHADOW_VIEWS;
use bevy::prelude::*;

use super::hull::Hull;

/// When there are too many extras, this many lights keep a view of their own.
const KEPT_LIGHTS: usize = SHADOW_VIEWS / 2;

pub(super) enum Light {
    /// The direction towards the sun, and its shadow distance.
    Sun(Vec3, f32),
    /// The lamp's position and range.
    Lamp(Vec3, f32),
}

pub(super) struct Extra {
    /// Without a light, the relief in the hull is kept at the levels chosen for the main camera.
    pub light: Option<Light>,
    pub hull: Hull,
}

impl Extra {
    pub fn volume(hull: Hull) -> Self {
        Self { light: None, hull }
    }

    pub fn add_to(view: View, extra: Self) -> View {
        // Skipping an invalid plane is conservative: the volume only grows.
        let plane = |plane: &Vec4| Plane::new(plane.truncate().as_dvec3().to_array(), plane.w.into()).ok();
        match extra.light {
            None => view.extra_view(ConvexVolume::new(extra.hull.planes.iter().filter_map(plane))),
            Some(Light::Sun(towards, _)) => view.sun_shadow_view(towards.as_dvec3().to_array()),
            Some(Light::Lamp(place, range)) => view.lamp_shadow_view(place.as_dvec3().to_array(), range.into()),
        }
    }

    /// The depth up to which it casts shadows.
    pub fn shadow_distance(&self) -> f32 {
        match self.light {
            None => 0.0,
            Some(Light::Sun(_, distance)) => distance,
            Some(Light::Lamp(..)) => f32::INFINITY,
        }
    }
}

/// Reduces the extras to at most `SHADOW_VIEWS` that cover the same space. Suns and the lamps nearest to `eye` are
/// kept, and the rest are merged with their neighbours.
pub(super) fn fitted(mut extras: Vec<Extra>, eye: Vec3) -> Vec<Extra> {
    if extras.len() <= SHADOW_VIEWS {
        return extras;
    }
    let remoteness = |extra: &Extra| match extra.light {
        Some(Light::Sun(..)) => 0.0,
        Some(Light::Lamp(place, _)) => place.distance(eye),
        None => f32::INFINITY,
    };
    extras.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
    let kept: usize = extras.iter().take(KEPT_LIGHTS).filter(|extra| extra.light.is_some()).count();
    let mut rest: Vec<Hull> = extras.drain(kept..).map(|extra| extra.hull).collect();
    merge(&mut rest, SHADOW_VIEWS - kept, &mut extras);
    extras
}

/// Merges the hulls into at most `count` volumes. Unbounded hulls are separated from bounded ones, and then each set is
/// split along its longest axis.
fn merge(hulls: &mut [Hull], count: usize, out: &mut Vec<Extra>) {
    if count == 1 || hulls.len() == 1 {
        return out.push(Extra::volume(Hull::around(hulls.iter())));
    }
    let mut middle: usize = hulls.iter().filter(|hull| hull.rays.is_empty()).count();
    if (1..hulls.len()).contains(&middle) {
        hulls.sort_by_key(|hull| !hull.rays.is_empty());
    } else {
        let [low, high] = [Vec3::min, Vec3::max].map(|end| hulls.iter().map(Hull::middle).reduce(end));
        let axis: usize = (high.unwrap_or_default() - low.unwrap_or_default()).max_position();
        hulls.sort_by(|a, b| a.middle()[axis].total_cmp(&b.middle()[axis]));
        // The widest gap, so that no volume spans the empty space between two clusters.
        let gap = |&index: &usize| hulls[index].middle()[axis] - hulls[index - 1].middle()[axis];
        let inner = hulls.len().div_ceil(4)..=(hulls.len() * 3 / 4).max(1);
        middle = inner.max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(1);
    }
    let share: usize = (count * middle / hulls.len()).clamp(1, count - 1);
    let (first, second) = hulls.split_at_mut(middle);
    merge(first, share, out);
    merge(second, count - share, out);
}
