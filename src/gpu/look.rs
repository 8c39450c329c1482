//! The camera and the light as the shaders get them, and the shaders' source.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3, DVec4, UVec2, Vec3};

use super::PatchBuffer;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::CLIP_PLANES;
use crate::shading::{
    Background, CLAY, INK, LEVEL_COLORS, Light, MIP_FADE, MOST_STRETCH, Settings, ViewMode, WIRE_HALF_WIDTH,
};
use crate::tessellator::{Camera, Frame, Piece};

/// In the order of their numbers in the shader.
const MODES: [ViewMode; 4] = [ViewMode::Shaded, ViewMode::Wireframe, ViewMode::Level, ViewMode::Normals];

/// The shaders, after the constants that they share with the software renderer.
pub(super) fn source() -> String {
    let vector = |color: Vec3| format!("vec3f({:?}, {:?}, {:?}) / 255.0", color.x, color.y, color.z);
    let levels = LEVEL_COLORS.into_iter().chain([[255; 3]]).map(|color| vector(color.map(f32::from).into()));
    let constants: [(&str, String); 7] = [
        ("CLAY", vector(CLAY)),
        ("INK", vector(INK)),
        ("LEVELS", format!("{}u", LEVEL_COLORS.len())),
        ("LEVEL_COLORS", format!("array({})", levels.collect::<Vec<String>>().join(", "))),
        ("MOST_STRETCH", format!("{MOST_STRETCH:?}")),
        ("MIP_FADE", format!("{MIP_FADE:?}")),
        ("CLIP_PLANES", format!("{CLIP_PLANES}u")),
    ];
    constants.map(|(name, value)| format!("const {name} = {value};\n")).concat()
        + &PatchBuffer::wgsl(0)
        + include_str!("shaders/maps.wgsl")
        + include_str!("shaders/shade.wgsl")
}

/// Refuses what is out of range, and what needs a look at the finished picture before shading it.
pub(super) fn check(settings: &Settings) -> Result<()> {
    settings.check()?;
    let lacks = |what: &str| {
        let remedy: &str = "leave that out, or use the software renderer";
        Err(Error::new(ErrorKind::Unsupported, "GPU renderer", format!("it has no {what}"), remedy))
    };
    match settings {
        Settings { mode, .. } if !MODES.contains(mode) => lacks(&format!("{mode:?} mode").to_lowercase()),
        Settings { shadows: true, .. } => lacks("shadows"),
        _ => Ok(()),
    }
}

/// `Look` in `shaders/shade.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    clip_from_position: [[f32; 4]; 4],
    ray_from_sample: [[f32; 4]; 3],
    forward: [f32; 3],
    perspective: u32,
    toward_sun: [f32; 3],
    mode: u32,
    sun_light: [f32; 3],
    facing_area: f32,
    sky_light: [f32; 3],
    haze_rate: f32,
    all_round_light: [f32; 3],
    wire_half_width: f32,
    horizon: [f32; 3],
    dither: f32,
    zenith: [f32; 3],
    far_depth: f32,
    clip_planes: [[f32; 4]; CLIP_PLANES],
}

impl Uniforms {
    /// For a target with `1 << shift` samples along each side of a pixel.
    pub fn new(frame: &Frame<'_>, settings: &Settings, reversed_depth: bool, shift: u32) -> Self {
        let camera: &Camera = &frame.camera;
        let (light, fine) = (Light::new(settings.ambient, Vec3::ONE), f64::from(1 << shift));
        let (sky, dither) = match settings.background {
            Background::Solid(color) => ([color; 2], 0.0),
            Background::Sky { horizon, zenith } => ([horizon, zenith], 1.0),
            Background::Transparent => (Background::CLEAR_DAY, 1.0),
        };
        let [horizon, zenith] = sky.map(|color| color.map(|channel| f32::from(channel) / 255.0));
        let mut clip_planes: [[f32; 4]; CLIP_PLANES] = [[0.0; 4]; CLIP_PLANES];
        for (row, plane) in clip_planes.iter_mut().zip(&camera.clip_planes) {
            *row = plane.normal().extend(plane.distance(camera.eye)).as_vec4().into();
        }
        Self {
            clip_from_position: projection(frame, reversed_depth),
            ray_from_sample: rays(camera, fine).map(|column| column.extend(0.0).as_vec4().into()),
            forward: (-camera.axes.z_axis).as_vec3().into(),
            perspective: camera.perspective.into(),
            toward_sun: settings.toward_sun().into(),
            mode: MODES.iter().position(|&mode| mode == settings.mode).unwrap_or(0) as u32,
            sun_light: light.sun.into(),
            facing_area: (camera.focals() * fine).element_product().recip() as f32,
            sky_light: light.from_above.into(),
            haze_rate: settings.haze.map_or(0.0, |reach| reach.recip().min(1e30) as f32),
            all_round_light: light.all_round.into(),
            wire_half_width: WIRE_HALF_WIDTH * fine as f32,
            horizon,
            dither: dither / (16.0 * 255.0),
            zenith,
            far_depth: if reversed_depth { 0.0 } else { 1.0 },
            clip_planes,
        }
    }
}

/// From positions relative to the eye to clip space, by columns.
fn projection(frame: &Frame<'_>, reversed_depth: bool) -> [[f32; 4]; 4] {
    let camera: &Camera = &frame.camera;
    let (eye, forward, perspective, near, far) =
        (camera.eye, -camera.axes.z_axis, camera.perspective, camera.near, camera.far);
    let distance: DVec4 = forward.extend(0.0);
    let (weight, reversed) = if perspective {
        (distance, (DVec4::W - distance / far) * (near / (1.0 - near / far)))
    } else {
        // An orthographic lens has no depth that reaches to infinity, so the frame's own farthest point stands in.
        let drawn = frame.pieces().filter(Piece::is_in_view).map(|piece| piece.bounds());
        let ends = drawn.map(|bounds| [bounds.min(), bounds.max()].map(|end| (end - eye) * forward));
        let farthest = || ends.map(|[low, high]| low.max(high).element_sum()).fold(near, f64::max);
        let far: f64 = if far.is_finite() { far } else { near + (farthest() - near).max(1e-6) * 1.01 };
        (DVec4::W, (DVec4::W * far - distance) / (far - near))
    };
    let depth: DVec4 = if reversed_depth { reversed } else { weight - reversed };
    let [right, up] = camera.picture_rows();
    let rows: [DVec4; 4] = [right, up, depth, weight];
    [0, 1, 2, 3].map(|column| rows.map(|row| row[column] as f32))
}

/// The direction of the sky behind a sample, as an affine function of its place. An orthographic view borrows a
/// moderate lens for it.
fn rays(camera: &Camera, fine: f64) -> [DVec3; 3] {
    let DMat3 { x_axis: right, y_axis: up, z_axis: back } = camera.axes;
    let half: DVec2 = UVec2::from(camera.size).as_dvec2() * fine / 2.0;
    let (focals, shift) = match camera.perspective {
        true => (camera.focals() * fine, camera.shift),
        false => (camera.squeeze / camera.squeeze.y * 2.0 * half.y, DVec2::ZERO),
    };
    let top_left: DVec2 = shift + half.with_x(-half.x) / focals;
    [right / focals.x, -up / focals.y, right * top_left.x + up * top_left.y - back]
}
