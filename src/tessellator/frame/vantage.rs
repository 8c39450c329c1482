//! The set of cameras that one drawing of the occluders is valid for. A stream reuses a drawing for a few frames.

use glam::{DVec2, DVec3};

use crate::geometry::Plane;
use crate::tessellator::view::{Camera, Lens, SecondEye};

/// A moving eye's picture is widened by this extra angle, in radians, for the parallax of near objects.
const PARALLAX: f64 = 0.03;
/// A camera that turns so fast that the picture would grow by more than this share gets a drawing for each frame.
const WIDEST: f64 = 0.3;

/// The set of cameras whose eyes are within `leeway` of `camera`'s, and whose lines of sight are in its pictures.
#[derive(Clone, PartialEq)]
pub(super) struct Vantage {
    pub camera: Camera,
    pub leeway: f64,
    /// The angular margin that those lines of sight keep from the picture's sides.
    room: f64,
}

impl Vantage {
    /// A vantage for a camera that may move by `shift`, and turn by `angle`.
    pub fn new(camera: &Camera, shift: DVec3, angle: f64) -> Self {
        Self::moving(camera, shift, angle).unwrap_or_else(|| Self { camera: camera.clone(), leeway: 0.0, room: 0.0 })
    }

    /// `None` if a drawing can be valid for this camera only.
    fn moving(camera: &Camera, shift: DVec3, angle: f64) -> Option<Self> {
        let leeway: f64 = shift.length() / 2.0;
        let room: f64 = if leeway > 0.0 { PARALLAX } else { 0.0 };
        let widened = |lens: &Lens| widened_lens(lens, angle + room, leeway);
        let second: Option<SecondEye> = match camera.second {
            Some(second) => Some(SecondEye { lens: widened(&second.lens)?, ..second }),
            None => None,
        };
        let camera: Camera = Camera {
            eye: camera.eye + shift / 2.0,
            lens: widened(&camera.lens)?,
            second,
            shadow_distance: camera.shadow_distance * camera.lenses().map(Lens::secant).fold(1.0, f64::max) + leeway,
            ..camera.clone()
        };
        Some(Self { camera, leeway: leeway * (1.0 + 1e-9), room })
    }

    /// Whether the set contains a camera. It must have the lenses and planes of the camera that the vantage was made
    /// from.
    pub fn holds(&self, camera: &Camera) -> bool {
        self.camera == *camera || self.camera.eyes().zip(camera.eyes()).all(|(own, eye)| self.holds_eye(&own, &eye))
    }

    fn holds_eye(&self, own: &Camera, camera: &Camera) -> bool {
        let [low, high] = own.window(0.0);
        let is_inside = |corner: DVec2| -> bool {
            let ray: DVec3 = (own.axes.transpose() * camera.axes * corner.extend(-1.0)).normalize();
            // The sines of the ray's angles to two sides of the picture.
            let sines = |sides: DVec2, out: DVec2| (sides * -ray.z - out) / sides.map(|side| side.hypot(1.0));
            sines(high, ray.truncate()).min(sines(-low, -ray.truncate())).min_element() >= self.room
        };
        own.perspective
            && own.focal < camera.focal
            && own.eye.distance(camera.eye) <= self.leeway
            && camera.corners(0.0).into_iter().all(is_inside)
    }

    /// Nearer than this depth, a camera in the set may see objects outside the vantage's picture.
    pub fn blind_depth(&self) -> f64 {
        if self.leeway > 0.0 { self.leeway / self.room + self.leeway } else { 0.0 }
    }

    /// Moves a plane that was made for the vantage's camera, so that it is conservative for every camera in the set.
    pub fn widened(&self, plane: &Plane) -> Option<Plane> {
        Plane::new(plane.normal(), plane.offset() + self.leeway).ok()
    }
}

/// A lens whose picture contains that of `lens` under any rotation by `angle`. `None` if widening gains nothing.
fn widened_lens(lens: &Lens, angle: f64, leeway: f64) -> Option<Lens> {
    let (half, secant) = (lens.half_extent(0.0), lens.secant());
    let reach = |shift: DVec2| (half + shift).map(|side| (side.atan() + angle * secant).min(1.57).tan()) - shift;
    let growth: f64 = (reach(lens.shift).max(reach(-lens.shift)) / half).max_element();
    // The near and far planes turn too, so they are treated as spheres around the eye. That is not possible for an
    // oblique plane.
    (lens.perspective && !lens.is_oblique() && angle > 0.0 && (1.0..=1.0 + WIDEST).contains(&growth)).then(|| Lens {
        focal: lens.focal / growth,
        near: lens.near * secant + leeway,
        far: lens.far * secant + leeway,
        ..*lens
    })
}
