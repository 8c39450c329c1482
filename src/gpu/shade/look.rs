//! The uniforms for the camera and the light, and the shaders' common prelude.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec3};

use crate::limits::{CLIP_PLANES, LAYERS};
use crate::shading::shadows::{FADE, MARGIN, MOST_CASCADES, NORMAL_OFFSET, SUN_OFFSET, map_side, sun_axes};
use crate::shading::{
    Background, CLAY, INK, LEVEL_COLORS, Light, MIP_FADE, MOST_STRETCH, Settings, ViewMode, WIRE_HALF_WIDTH,
};
use crate::tessellator::{Camera, Frame};

/// The start of each shader: the constants that it shares with the software renderer, and the structs of its uniforms.
pub(super) fn prelude() -> String {
    let vector = |color: Vec3| format!("vec3f({:?}, {:?}, {:?}) / 255.0", color.x, color.y, color.z);
    let levels = LEVEL_COLORS.into_iter().chain([[255; 3]]).map(|color| vector(color.map(f32::from).into()));
    let constants: [(&str, String); 17] = [
        ("CLAY", vector(CLAY)),
        ("INK", vector(INK)),
        ("LEVELS", format!("{}u", LEVEL_COLORS.len())),
        ("LEVEL_COLORS", format!("array({})", levels.collect::<Vec<String>>().join(", "))),
        ("MOST_STRETCH", format!("{MOST_STRETCH:?}")),
        ("MIP_FADE", format!("{MIP_FADE:?}")),
        ("CLIP_PLANES", format!("{CLIP_PLANES}u")),
        ("LAYERS", format!("{LAYERS}u")),
        ("CASCADES", format!("{MOST_CASCADES}u")),
        ("MARGIN", format!("{MARGIN:?}")),
        ("NORMAL_OFFSET", format!("{NORMAL_OFFSET:?}")),
        ("SUN_OFFSET", format!("{SUN_OFFSET:?}")),
        ("SHADOW_FADE", format!("{FADE:?}")),
        ("WIREFRAME", format!("{}u", ViewMode::Wireframe as u32)),
        ("LEVEL", format!("{}u", ViewMode::Level as u32)),
        ("NORMALS", format!("{}u", ViewMode::Normals as u32)),
        ("DEPTH", format!("{}u", ViewMode::Depth as u32)),
    ];
    constants.map(|(name, value)| format!("const {name} = {value};\n")).concat() + include_str!("look.wgsl")
}

/// `Look` in `look.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    clip_from_position: [[f32; 4]; 4],
    survey_from_position: [[f32; 4]; 4],
    position_from_survey: [[f32; 4]; 4],
    ray_from_sample: [[f32; 4]; 3],
    sun_axes: [[f32; 4]; 3],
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
    farthest: f32,
    shadow_side: f32,
    given_planes: u32,
    padding: u32,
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
        let (survey, columns) = (projection(frame), |matrix: DMat4| matrix.as_mat4().to_cols_array_2d());
        let unreversed: DMat4 = DMat4::from_cols(DVec4::X, DVec4::Y, -DVec4::Z, DVec4::Z + DVec4::W);
        Self {
            clip_from_position: columns(if reversed_depth { survey } else { unreversed * survey }),
            survey_from_position: columns(survey),
            position_from_survey: columns(survey.inverse()),
            sun_axes: sun_axes(settings.toward_sun()).map(|axis| axis.extend(0.0).into()),
            ray_from_sample: rays(camera, fine).map(|column| column.extend(0.0).as_vec4().into()),
            forward: (-camera.axes.z_axis).as_vec3().into(),
            perspective: camera.perspective.into(),
            toward_sun: settings.toward_sun().into(),
            mode: settings.mode as u32,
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
            farthest: if settings.mode == ViewMode::Depth {
                f32::MAX
            } else {
                (camera.shadow_distance as f32).clamp(1e-30, f32::MAX)
            },
            shadow_side: map_side(UVec2::from(camera.size) << shift) as f32,
            given_planes: camera.given_planes().len() as u32,
            padding: 0,
            clip_planes,
        }
    }
}

/// From positions relative to the eye to clip space, with reversed depth.
fn projection(frame: &Frame<'_>) -> DMat4 {
    let camera: &Camera = &frame.camera;
    let (forward, near, far) = (-camera.axes.z_axis, camera.near, camera.far);
    let distance: DVec4 = forward.extend(0.0);
    let (weight, depth) = if camera.perspective {
        (distance, (DVec4::W - distance / far) * (near / (1.0 - near / far)))
    } else {
        // Orthographic depth cannot extend to infinity, so use the frame's farthest point as the far plane.
        let far: f64 = if far.is_finite() { far } else { near + (farthest(frame) - near).max(1e-6) * 1.01 };
        (DVec4::W, (DVec4::W * far - distance) / (far - near))
    };
    let [right, up] = camera.picture_rows();
    DMat4::from_cols(right, up, depth, weight).transpose()
}

/// The greatest depth in the bounding box of any piece that the camera draws.
fn farthest(frame: &Frame<'_>) -> f64 {
    let (camera, mut farthest): (&Camera, f64) = (&frame.camera, f64::NEG_INFINITY);
    frame.drawn(|_, piece| {
        let [low, high] =
            [piece.bounds().min(), piece.bounds().max()].map(|end| (camera.eye - end) * camera.axes.z_axis);
        farthest = farthest.max(low.max(high).element_sum());
    });
    farthest
}

/// The direction of the sky behind a sample, as an affine function of the sample's position. An orthographic view uses
/// a moderate perspective for this.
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
