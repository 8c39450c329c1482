//! The camera's flags, and the default camera that frames a scene.

use basrelief::geometry::Plane;
use basrelief::glam::{DVec2, DVec3};
use basrelief::{Scene, View, limits};
use clap::Args;

use crate::failure::{Failure, Outcome};
use crate::outlines::outlines;
use crate::report::Report;
use crate::typed;
use crate::words::number;

#[derive(Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraFlags {
    /// Picture size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = typed::size_up_to(limits::PICTURE_SIDE))]
    pub size: [u32; 2],

    /// Camera position; +Y is up [default: where it frames the scene]
    #[arg(long, value_name = "x,y,z", value_parser = typed::numbers::<3>)]
    eye: Option<[f64; 3]>,

    /// The point that the camera looks at [default: the middle of the scene]
    #[arg(long, value_name = "x,y,z", value_parser = typed::numbers::<3>)]
    target: Option<[f64; 3]>,

    /// Vertical field of view
    #[arg(long, value_name = "DEG", default_value = "60", value_parser = typed::angle_in(0.01, 179.0))]
    pub fov: f64,

    /// Use an orthographic projection that shows this many world units from bottom to top
    #[arg(long, value_name = "HEIGHT", value_parser = typed::positive, conflicts_with = "fov")]
    pub orthographic: Option<f64>,

    /// Largest error on screen, in pixels
    #[arg(long, value_name = "P", default_value = "1", value_parser = typed::not_negative)]
    pub pixel_error: f64,

    /// Keep only ax + by + cz + d >= 0, in world space; may be repeated
    #[arg(long, value_name = "a,b,c,d", value_parser = plane)]
    clip_plane: Vec<Plane>,
}

fn plane(text: &str) -> Result<Plane, String> {
    let [a, b, c, d] = typed::numbers(text)?;
    Plane::new([a, b, c], d).map_err(|error| format!("{}; {}", error.cause(), error.remedy()))
}

/// A camera's position and target in a scene.
#[derive(Clone, Copy)]
pub struct Pose {
    pub eye: DVec3,
    pub target: DVec3,
    /// The diagonal of the scene's bounding box.
    pub scene_size: f64,
}

impl CameraFlags {
    /// Fills in the defaults and reports the pose.
    pub fn pose(&self, scene: &Scene, report: &mut Report) -> Outcome<Pose> {
        if self.clip_plane.len() > limits::CLIP_PLANES {
            let cause: String = format!("{} are past the limit of {}", self.clip_plane.len(), limits::CLIP_PLANES);
            return Err(Failure::usage("--clip-plane", cause, "give fewer"));
        }
        let [low, high] = scene.bounds().filter(|[low, high]| low != high).unwrap_or([DVec3::NEG_ONE, DVec3::ONE]);
        let target: DVec3 = self.target.map_or(low.midpoint(high), DVec3::from);
        let framing = || {
            let back: DVec3 = best_side(scene);
            let right: DVec3 = DVec3::Y.cross(back).normalize_or(DVec3::X);
            let aspect: f64 = f64::from(self.size[0]) / f64::from(self.size[1]);
            let slopes: DVec2 = DVec2::new(aspect, 1.0) * (self.fov / 2.0).to_radians().tan() * 0.95;
            let needed = |corner: usize| {
                let pick = |axis: usize| [low, high][corner >> axis & 1][axis];
                let offset: DVec3 = DVec3::new(pick(0), pick(1), pick(2)) - target;
                offset.dot(back)
                    + (DVec2::new(offset.dot(right), offset.dot(back.cross(right))).abs() / slopes).max_element()
            };
            target + back * (0..8).map(needed).fold(0.0, f64::max)
        };
        let eye: DVec3 = self.eye.map_or_else(framing, DVec3::from);
        if eye == target {
            return Err(Failure::usage(
                "--eye",
                "the eye and the target are the same point",
                "give a --target somewhere else",
            ));
        }
        let typed = |point: DVec3| point.to_array().map(number).join(",");
        report.line("camera", format!("--eye {} --target {}", typed(eye), typed(target)));
        Ok(Pose { eye, target, scene_size: low.distance(high) })
    }

    pub fn view(&self, pose: Pose) -> View {
        let view: View = View::look_at(pose.eye, pose.target, self.size)
            .fov_degrees(self.fov)
            .depth_range(pose.scene_size * 1e-6, f64::INFINITY)
            .pixel_error(self.pixel_error);
        let view: View = self.orthographic.into_iter().fold(view, View::orthographic);
        self.clip_plane.iter().copied().fold(view, View::clip_plane)
    }
}

/// The default direction towards the eye: oblique, from above, and from the front if the scene has one, as a wall does.
fn best_side(scene: &Scene) -> DVec3 {
    let (mut net, mut total): (DVec3, f64) = (DVec3::ZERO, 0.0);
    for corners in outlines(scene) {
        let area: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
        (net, total) = (net + area, total + area.length());
    }
    let front: DVec3 = if net.length() > 0.3 * total { net.normalize() } else { DVec3::Z };
    if front.y.abs() > 0.7 {
        return DVec3::new(0.25, 0.85 * front.y.signum(), 1.0).normalize();
    }
    (front + 0.55 * DVec3::Y.cross(front) + 0.4 * DVec3::Y).normalize()
}
