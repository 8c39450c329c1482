//! The cameras that one drawing of the occluders holds for. A stream draws them once for a few frames.

use glam::{DVec2, DVec3};

use crate::geometry::Plane;
use crate::tessellator::view::Camera;

/// A moving eye's picture is widened by this angle more, in radians, for the near things that it moves past.
const PARALLAX: f64 = 0.03;
/// A camera that turns so fast that the picture would grow by more than this share gets a drawing for each frame.
const WIDEST: f64 = 0.3;

/// Every camera whose eye is within `leeway` of this one's, and whose lines of sight are in its picture.
#[derive(Clone, PartialEq)]
pub(super) struct Vantage {
    pub camera: Camera,
    pub leeway: f64,
    /// The angle by which its picture is wider than the lines of sight.
    room: f64,
}

impl Vantage {
    /// For a camera that may go on by `shift`, and turn by `angle`.
    pub fn new(camera: &Camera, shift: DVec3, angle: f64) -> Self {
        let (half, leeway) = (camera.half_extent(0.0), shift.length() / 2.0);
        let (secant, room) = (half.extend(1.0).length(), if leeway > 0.0 { PARALLAX } else { 0.0 });
        let growth: f64 =
            (half.map(|half| (half.atan() + (angle + room) * secant).min(1.57).tan()) / half).max_element();
        if !camera.perspective || angle + room == 0.0 || growth > 1.0 + WIDEST {
            return Self { camera: camera.clone(), leeway: 0.0, room: 0.0 };
        }
        // The near and far planes turn too, so they count as balls around the eye.
        let camera: Camera = Camera {
            eye: camera.eye + shift / 2.0,
            focal: camera.focal / growth,
            near: camera.near * secant + leeway,
            far: camera.far * secant + leeway,
            shadow_distance: camera.shadow_distance * secant + leeway,
            ..camera.clone()
        };
        Self { camera, leeway: leeway * (1.0 + 1e-9), room }
    }

    /// For a camera with the lens and the planes of the one that it was made from.
    pub fn holds(&self, camera: &Camera) -> bool {
        let (own, half) = (&self.camera, camera.half_extent(0.0));
        let is_inside = |corner: DVec2| -> bool {
            let ray: DVec3 = (own.axes.transpose() * camera.axes * corner.extend(-1.0)).normalize();
            // The sine of its angle to each side of the picture.
            let sides: DVec2 = own.half_extent(0.0);
            ((sides * -ray.z - ray.truncate().abs()) / sides.map(|side| side.hypot(1.0))).min_element() >= self.room
        };
        own == camera
            || (own.perspective
                && own.focal < camera.focal
                && own.eye.distance(camera.eye) <= self.leeway
                && [half, -half, half.with_x(-half.x), half.with_y(-half.y)].into_iter().all(is_inside))
    }

    /// Nearer than this, a camera that it holds may see things that are outside its own picture.
    pub fn blind_depth(&self) -> f64 {
        if self.leeway > 0.0 { self.leeway / self.room + self.leeway } else { 0.0 }
    }

    /// A plane that was made for its camera, moved so that it holds for all the others.
    pub fn widened(&self, plane: &Plane) -> Option<Plane> {
        Plane::new(plane.normal(), plane.offset() + self.leeway).ok()
    }
}
