//! How the mouse and the keys move the camera. +Y stays up.

use basrelief::glam::{DVec2, DVec3};

use crate::camera_flags::Pose;

/// Radians for a drag across the window's height.
const TURN: f64 = std::f64::consts::PI;
/// The largest pitch, just short of straight up, where the heading would be undefined.
const STEEPEST: f64 = 1.565;
/// The range of distances from the eye to its target, in scene sizes.
const REACH: [f64; 2] = [1e-5, 1e3];

/// Right, up and forward.
fn axes(pose: Pose) -> [DVec3; 3] {
    let forward: DVec3 = (pose.target - pose.eye).normalize();
    let right: DVec3 = forward.cross(DVec3::Y).normalize_or(DVec3::X);
    [right, right.cross(forward), forward]
}

/// The vector from the eye to the target after a `drag`, which is measured in window heights.
fn turned(pose: Pose, drag: DVec2) -> DVec3 {
    let [right, _, forward] = axes(pose);
    let heading: f64 = right.z.atan2(right.x) + drag.x * TURN;
    let pitch: f64 = (forward.y.clamp(-1.0, 1.0).asin() - drag.y * TURN).clamp(-STEEPEST, STEEPEST);
    DVec3::new(heading.sin() * pitch.cos(), pitch.sin(), -heading.cos() * pitch.cos()) * pose.eye.distance(pose.target)
}

pub fn orbit(pose: Pose, drag: DVec2) -> Pose {
    Pose { eye: pose.target - turned(pose, drag), ..pose }
}

pub fn look(pose: Pose, drag: DVec2) -> Pose {
    Pose { target: pose.eye + turned(pose, drag / 2.0), ..pose }
}

/// Moves by `step` along the camera's right, up and forward, in units of the distance to the target.
pub fn slide(pose: Pose, step: DVec3) -> Pose {
    let [right, up, forward] = axes(pose);
    let moved: DVec3 = (right * step.x + up * step.y + forward * step.z) * pose.eye.distance(pose.target);
    Pose { eye: pose.eye + moved, target: pose.target + moved, ..pose }
}

/// Multiplies the distance to the target.
pub fn zoom(pose: Pose, factor: f64) -> Pose {
    let [nearest, farthest] = REACH.map(|share| share * pose.scene_size);
    let distance: f64 = (pose.eye.distance(pose.target) * factor).clamp(nearest, farthest);
    Pose { eye: pose.target - axes(pose)[2] * distance, ..pose }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_drag_moves_nothing_and_any_drag_keeps_the_distance() {
        for eye in [DVec3::new(3.0, 2.0, -6.0), DVec3::new(-6.0, -3.0, 2.0), DVec3::Y * 7.0] {
            let pose = Pose { eye, target: DVec3::ZERO, scene_size: 1.0 };
            assert!(orbit(pose, DVec2::ZERO).eye.distance(eye) < 0.05);
            for drag in [DVec2::new(0.3, 9.0), DVec2::new(-7.0, -0.2)] {
                assert!((orbit(pose, drag).eye.length() - 7.0).abs() < 1e-9);
                assert!((look(pose, drag).target.distance(eye) - 7.0).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn the_scene_follows_the_pointer() {
        let pose = Pose { eye: DVec3::Z, target: DVec3::ZERO, scene_size: 1.0 };
        let eye: DVec3 = orbit(pose, DVec2::splat(0.1)).eye;
        assert!(eye.x < 0.0 && eye.y > 0.0);
    }
}
