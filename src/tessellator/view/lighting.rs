//! The lights of a view, and where the shadows that they cast can be seen.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::{DMat3, DVec2, DVec3, Vec4};

use super::builder::View;
use super::camera::Camera;
use super::lens::Lens;
use super::shadow::{Light, Shadow};
use super::vectors::{Cuboids, Vectors, from_eye};
use crate::error::{Error, Result};
use crate::geometry::{Aabb, ConvexVolume, Plane};
use crate::limits;

/// A shadow map's filter and bias read about this many pixels around the point that they shade.
const BLUR: f64 = 16.0;
/// Pixels along the longer side of a sun's picture. They only set the margins of its depths.
const SUN_PICTURE: u32 = 1024;

/// The light rays through eight boxes. After `t` steps a box has moved by `t × step`, and has grown by `t × growth` of
/// its size.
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

    /// Rays from a lamp, whose position is relative to the eye.
    #[inline(always)]
    pub fn out_of(simd: S, lamp: DVec3, boxes: Cuboids<S>) -> Self {
        Self { step: boxes.centre.plus(Vectors::splat(simd, (-lamp).as_vec3().into())), growth: 1.0 }
    }

    /// The interval of steps in which each box's shadow may be in front of all the planes. An empty interval has its
    /// start above its end.
    #[cfg_attr(optimized, inline(always))]
    pub fn span(self, simd: S, boxes: Cuboids<S>, planes: &[Vec4]) -> [f32x8<S>; 2] {
        let (mut enter, mut exit) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1e18));
        for &plane in planes {
            let [middle, spread] = boxes.against(plane);
            let rate: f32x8<S> = self.step.along(plane.truncate().into()) + spread * self.growth;
            let (steps, rises): (_, mask32x8<S>) = ((middle + spread) / rate.abs().max(1e-30), rate.simd_ge(0.0));
            (enter, exit) = (rises.select(enter.max(-steps), enter), rises.select(exit, exit.min(steps)));
        }
        [enter, exit]
    }
}

#[derive(Clone, Default)]
pub(crate) struct Lighting {
    /// Each light with the bit of its view. A sun's direction has unit length, and a lamp's position is relative to the
    /// eye. A `Light::Axis` is stored as two suns.
    pub lights: Vec<(u32, Light)>,
    /// The camera's [receivers](Camera::receivers).
    pub receivers: Vec<Vec4>,
    /// The [`BLUR`] in world units: `[a, b]` is `a + b × distance`.
    blur: [f32; 2],
}

impl Lighting {
    /// `margin` widens the picture, in pixels. `scene` is the scene's bounding box.
    pub(super) fn reset(&mut self, view: &View, camera: &Camera, margin: f64, scene: Option<[DVec3; 2]>) -> Result<()> {
        self.lights.clear();
        self.receivers.clear();
        if !view.shadows.is_empty() {
            let receivers: ConvexVolume = camera.receivers(margin, scene)?;
            self.receivers.extend(receivers.planes().iter().map(|plane| from_eye(plane, camera.eye)));
            self.blur = camera.pixel_width().map(|width| (width * BLUR) as f32);
        }
        Ok(())
    }

    /// Adds a shadow view's light, and returns the view's volume.
    pub(super) fn add(&mut self, bit: u32, shadow: &Shadow, camera: &Camera, margin: f64) -> Result<ConvexVolume> {
        let mut own: Option<ConvexVolume> = None;
        match shadow.light {
            Light::None => {}
            Light::Unknown => self.lights.push((bit, Light::Unknown)),
            Light::Axis(axis) => {
                self.lights.extend([axis, -axis].map(|towards| (bit, Light::Sun { towards, is_fitted: false })));
            }
            Light::Sun { towards, is_fitted } => {
                let refusal = || Error::setting("sun direction", towards, "a finite direction that is not zero");
                let towards: DVec3 = towards.try_normalize().ok_or_else(refusal)?;
                self.lights.push((bit, Light::Sun { towards, is_fitted }));
                own = Some(swept(&camera.shaded_volume(margin)?, towards, &camera.clip_planes));
            }
            Light::Lamp { place, range } => {
                self.lights.push((bit, Light::Lamp { place: place - camera.eye, range }));
                own = Some(around_lamp(place, range)?);
            }
        }
        Ok(shadow.volume.clone().or(own).unwrap_or_default())
    }

    /// Pads boxes by the reach of a shadow map's filter.
    #[inline(always)]
    pub(super) fn blurred<S: Simd>(&self, boxes: Cuboids<S>) -> Cuboids<S> {
        boxes.padded((boxes.centre.length() + boxes.half.length()) * self.blur[1] + self.blur[0])
    }
}

impl Camera {
    /// The view volume up to the shadow distance, widened by the shadow filter's reach and by `margin` pixels.
    fn shaded_volume(&self, margin: f64) -> Result<ConvexVolume> {
        self.volume(margin + BLUR, self.shadow_distance)
    }

    /// An orthographic camera that looks from a sun. Its picture covers every shadow receiver that this camera can see
    /// from any position within `leeway`. `[low, high]` is the scene's bounding box.
    pub(crate) fn at_sun(&self, towards: DVec3, margin: f64, leeway: f64, [low, high]: [DVec3; 2]) -> Option<Self> {
        let (right, up) = towards.any_orthonormal_pair();
        let axes: DMat3 = DMat3::from_cols(right, up, towards);
        let seen = |point: DVec3| axes.transpose() * (point - self.eye);
        let scene: Aabb = Aabb::from_points(Aabb::new(low, high).corners().map(seen));
        let corners = self.eyes().flat_map(|camera| {
            let depths: [f64; 2] = [camera.near.min(0.0), camera.far.min(self.shadow_distance).min(1e20)];
            let places: [DVec2; 4] = camera.corners(margin + BLUR);
            depths.map(|depth| places.map(|place| seen(camera.eye + camera.axes * camera.point(place, depth))))
        });
        let own: Aabb = Aabb::from_points(corners.flatten()).padded(leeway);
        let (least, most) = (own.min().max(scene.min()), own.max().min(scene.max()));
        let (sides, pixels) = ((most - least).truncate(), f64::from(SUN_PICTURE));
        let (size, longest) = ((sides / sides.max_element() * pixels).ceil().as_uvec2(), sides.max_element());
        (sides.min_element() > 0.0 && least.z < scene.max().z).then(|| Self {
            eye: self.eye + axes * least.midpoint(most).with_z(scene.max().z),
            axes,
            lens: Lens::centred(size.into(), pixels / longest, false, [-longest, scene.max().z - least.z]),
            second: None,
            clip_planes: self.given_planes().into(),
            ..*self
        })
    }

    /// The volume in which this camera can see shadows. `scene` is the scene's bounding box.
    pub(crate) fn receivers(&self, margin: f64, scene: Option<[DVec3; 2]>) -> Result<ConvexVolume> {
        Ok(self.shaded_volume(margin)?.with_planes(scene.into_iter().flat_map(sides_of)))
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

/// A volume swept infinitely far along a direction.
///
/// A plane is kept if the sweep takes no point behind it. Each pair of a kept and a dropped plane gives another plane,
/// which contains their common line and the direction. Pairs with a plane in `unpaired` are skipped.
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
