//! The lights of a view, and where the shadows that they cast can be seen.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::{DVec3, Vec4};

use super::camera::Camera;
use super::shadow::{Bounds, Light, Shadow};
use super::vectors::{Cuboids, Vectors, from_eye};
use crate::error::{Error, Result};
use crate::geometry::{ConvexVolume, Plane};
use crate::limits;

/// A shadow map's filter and bias read this share of the picture's height around the point that they shade.
const BLUR: f64 = 1.0 / 32.0;

/// The ways that light goes past eight boxes. After `t` steps a box has moved by `t × step`, and has grown by
/// `t × growth` of its size.
#[derive(Clone, Copy)]
pub(crate) struct Rays<S: Simd> {
    pub step: Vectors<S>,
    pub growth: f32,
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn along(simd: S, direction: DVec3) -> Self {
        Self { step: Vectors::splat(simd, direction.as_vec3().into()), growth: 0.0 }
    }

    /// From a point that is relative to the eye.
    #[inline(always)]
    pub fn from(simd: S, lamp: DVec3, boxes: Cuboids<S>) -> Self {
        Self { step: boxes.centre.plus(Vectors::splat(simd, (-lamp).as_vec3().into())), growth: 1.0 }
    }
}

#[derive(Default)]
pub(crate) struct Lighting {
    /// Each with the bit of its view. A sun's direction has unit length, and a lamp's place is relative to the eye. None
    /// is an axis.
    pub lights: Vec<(u32, Light)>,
    /// Around all that a shadow can be seen on: the camera's volume up to the shadow distance, and the scene's box.
    pub receivers: Vec<Vec4>,
    /// The [`BLUR`] in world units: `[a, b]` is `a + b × distance`.
    blur: [f32; 2],
}

impl Lighting {
    pub(super) fn clear(&mut self) {
        self.lights.clear();
    }

    /// Takes in a shadow view, and returns its volume. `margin` widens the picture, in pixels. `scene` is a box.
    pub(super) fn add(
        &mut self,
        bit: u32,
        shadow: &Shadow,
        camera: &Camera,
        margin: f64,
        scene: Option<[DVec3; 2]>,
    ) -> Result<ConvexVolume> {
        let blur: f64 = BLUR * f64::from(camera.size[1]);
        let seen: ConvexVolume = camera.volume(margin + blur, camera.far.min(camera.shadow_distance))?;
        let sides = scene.into_iter().flat_map(sides_of);
        self.receivers.clear();
        self.receivers.extend(seen.planes().iter().copied().chain(sides).map(|plane| from_eye(&plane, camera.eye)));
        self.blur = camera.pixel_width().map(|width| (width * blur) as f32);

        let light: Light = match shadow.light {
            Light::Sun { towards, is_fitted } => {
                let refusal = || Error::setting("sun direction", towards, "a finite direction that is not zero");
                Light::Sun { towards: towards.try_normalize().ok_or_else(refusal)?, is_fitted }
            }
            Light::Lamp(place) => Light::Lamp(place - camera.eye),
            other => other,
        };
        match light {
            Light::None => {}
            Light::Axis(axis) => {
                self.lights.extend([axis, -axis].map(|towards| (bit, Light::Sun { towards, is_fitted: false })));
            }
            light => self.lights.push((bit, light)),
        }
        match (&shadow.bounds, light, shadow.light) {
            (Bounds::Volume(volume), ..) => Ok(volume.clone()),
            (_, Light::Sun { towards, .. }, _) => Ok(swept(&seen, towards, &camera.clip_planes)),
            (&Bounds::Range(range), _, Light::Lamp(place)) => around_lamp(place, range),
            _ => Ok(ConvexVolume::default()),
        }
    }

    /// The steps of some rays between which the shadows of some boxes may be seen. Where they never are, the first is
    /// above the last.
    #[inline(always)]
    pub fn span<S: Simd>(&self, simd: S, boxes: Cuboids<S>, rays: Rays<S>) -> [f32x8<S>; 2] {
        let (never, mut enter) = (f32x8::splat(simd, 1e18), f32x8::splat(simd, 0.0));
        let mut exit: f32x8<S> = never;
        for &plane in &self.receivers {
            let [middle, spread] = boxes.against(plane);
            let rate: f32x8<S> = rays.step.along(plane.truncate().into()) + spread * rays.growth;
            let (steps, rises): (_, mask32x8<S>) = ((middle + spread) / rate.abs().max(1e-30), rate.simd_ge(0.0));
            (enter, exit) = (rises.select(enter.max(-steps), enter), rises.select(exit, exit.min(steps)));
        }
        [enter, exit]
    }

    /// Some boxes with all around them that a shadow map mixes with them.
    #[inline(always)]
    pub(super) fn blurred<S: Simd>(&self, boxes: Cuboids<S>) -> Cuboids<S> {
        boxes.padded((boxes.centre.length() + boxes.half.length()) * self.blur[1] + self.blur[0])
    }
}

/// The planes of a box, facing in.
fn sides_of([low, high]: [DVec3; 2]) -> impl Iterator<Item = Plane> {
    DVec3::AXES.into_iter().flat_map(move |axis| [Plane::through(low, axis), Plane::through(high, -axis)]).flatten()
}

fn around_lamp(place: DVec3, range: f64) -> Result<ConvexVolume> {
    if !place.abs().cmple(DVec3::splat(10.0 * limits::COORDINATE)).all() {
        return Err(Error::setting("lamp position", place, "a finite position near the scene"));
    }
    match range > 0.0 {
        true => Ok(ConvexVolume::new(sides_of([place - range, place + range]))),
        false => Err(Error::setting("lamp range", range, "a positive distance")),
    }
}

/// All that a volume passes through as it is moved along a direction without end.
///
/// A plane still bounds that if the move does not take points behind it. Each pair of such a plane and another gives one
/// more, through their common line and along the direction. Pairs with the planes in `unpaired` are left out.
fn swept(volume: &ConvexVolume, direction: DVec3, unpaired: &[Plane]) -> ConvexVolume {
    let rate = |plane: &Plane| plane.normal().dot(direction);
    let kept = volume.planes().iter().filter(|plane| rate(plane) >= 0.0);
    let lost = volume.planes().iter().filter(|plane| rate(plane) < 0.0 && !unpaired.contains(plane));
    let joined = kept.clone().filter(|plane| !unpaired.contains(plane)).flat_map(|a| {
        lost.clone().filter_map(move |b| {
            let normal: DVec3 = a.normal() * -rate(b) + b.normal() * rate(a);
            // Opposite planes have no common line.
            Plane::new(normal, a.offset() * -rate(b) + b.offset() * rate(a)).ok().filter(|_| normal.length() > 1e-6)
        })
    });
    ConvexVolume::new(kept.copied().chain(joined))
}
