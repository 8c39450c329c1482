//! One draw: the passes that turn a frame into a picture.

use std::sync::Mutex;

use fearless_simd::Level;
use glam::{DVec4, UVec2, Vec3};

use super::DrawStats;
use super::camera::{Camera, Lens};
use super::maps::Maps;
use super::pass::{Counts, Job, Pass, Triangles, lock};
use super::resolve::{Canvas, halve};
use super::shade::Shader;
use super::shadow::{ShadowMaps, sun_axes};
use super::surface::{PartSide, Surface, interpolates_grid, material_use};
use super::surfaces::Surfaces;
use super::survey::{Bounds, Survey};
use super::tile::{TILE_BLOCKS, Tile};
use crate::geometry::{Plane, Side};
use crate::shading::{Picture, Settings, ViewMode};
use crate::simd::dispatch;
use crate::tessellator::{Frame, Geometry};

/// All that a renderer keeps between draws. None of it changes a picture.
#[derive(Default)]
pub(super) struct Memory {
    pub pass: Pass,
    maps: Maps,
    shadows: ShadowMaps,
}

impl Memory {
    /// The settings are checked, and the picture has the frame's size.
    pub fn draw(&mut self, settings: &Settings, frame: &Frame<'_>, picture: &mut Picture) -> DrawStats {
        let (shift, level) = (settings.anti_aliasing.shift(), self.pass.level());
        let parts: Vec<PartSide<'_>> = PartSide::all(frame);
        let camera: Camera =
            Camera::new(&lens(frame), UVec2::from(frame.camera.size) << shift, settings.guard_band << shift);
        let planes: &[Plane] = &frame.camera.clip_planes;
        let depth_only = |part: usize, out: &mut Triangles| expand(frame, planes, parts[part], 0, false, out);
        let job: Job<'_> = Job {
            camera: &camera,
            expand: &depth_only,
            occlusion: settings.occlusion_culling,
            edges: false,
            finish: &|_| (),
        };

        // Shadows and the depth view need to know what is visible before the first sample is shaded.
        let shadows: bool = settings.shadows && settings.mode.is_lit();
        let mut visible: Bounds = Bounds::EMPTY;
        if shadows || settings.mode == ViewMode::Depth {
            self.pass.select(&camera, boxes(frame, &parts, |side| side.part.is_drawn()));
            let farthest: f32 = if shadows { frame.camera.shadow_distance as f32 } else { f32::INFINITY };
            let survey: Survey = survey(&mut self.pass, job, sun_axes(settings.toward_sun()), farthest);
            visible = survey.whole();
            if shadows {
                self.shadows.draw(
                    &mut self.pass,
                    &camera,
                    &survey,
                    boxes(frame, &parts, |side| side.part.views != 0 && !side.is_back),
                    &|part, out| expand(frame, frame.camera.given_planes(), parts[part], 0, false, out),
                );
            }
        }

        self.pass.select(&camera, boxes(frame, &parts, |side| side.part.is_drawn()));
        let surfaces: Surfaces<'_> = Surfaces::new(frame.scene, &parts, self.pass.selected(), settings.mode);
        self.maps.require(surfaces.parts().map(|part| material_use(frame.scene, part)));
        let surface = |name: i32| surfaces.get(name, |side| Surface::new(frame, side, &camera, &self.maps));
        let shader: Shader<'_> = Shader {
            camera: &camera,
            settings,
            toward_sun: settings.toward_sun(),
            shadows: shadows.then_some(&self.shadows),
            distances: [visible.low.w, visible.high.w],
            surface: &surface,
        };
        let canvas: Canvas<'_, [u8; 4]> = Canvas::new(picture.pixels_mut(), frame.camera.size[0] as usize, shift);
        let counts: Counts = self.pass.run(Job {
            expand: &|part, out| {
                let with_grid: bool = interpolates_grid(frame.scene, parts[part].part);
                expand(frame, planes, parts[part], surfaces.name(part), with_grid, out)
            },
            edges: settings.mode == ViewMode::Wireframe,
            finish: &|tile| finish_tile(level, &shader, &canvas, tile),
            ..job
        });
        let occluded = self.pass.occluded().filter(|&part| matches!(parts[part].part.geometry, Geometry::Patch(_)));
        DrawStats { triangles: counts.triangles, clipped_triangles: counts.clipped, occluded_patches: occluded.count() }
    }
}

/// Positions are relative to the eye, so they keep their precision however far that is from the origin.
fn lens(frame: &Frame<'_>) -> Lens {
    let camera: &crate::tessellator::Camera = &frame.camera;
    let [right, up] = camera.picture_rows();
    let rows: [DVec4; 3] = [right, up, (-camera.axes.z_axis).extend(0.0)];
    Lens { rows, perspective: camera.perspective, near: camera.near, far: camera.far }
}

fn boxes(
    frame: &Frame<'_>,
    parts: &[PartSide<'_>],
    wanted: fn(&PartSide<'_>) -> bool,
) -> impl Iterator<Item = (usize, [Vec3; 2])> + Clone {
    let parts = parts.iter().enumerate().filter(move |(_, part)| wanted(part));
    parts.map(|(index, PartSide { part, .. })| {
        (index, [part.bounds.min(), part.bounds.max()].map(|end| (end - frame.camera.eye).as_vec3()))
    })
}

fn expand(
    frame: &Frame<'_>,
    planes: &[Plane],
    PartSide { part, is_back }: PartSide<'_>,
    surface: i32,
    with_grid: bool,
    out: &mut Triangles,
) {
    let Frame { parts, camera, .. } = frame;
    out.surface = surface;
    out.positions.resize(part.vertex_count as usize, Default::default());
    out.indices.resize(part.triangle_count as usize, [0; 3]);
    parts.positions(part, camera.eye, &mut out.positions);
    parts.triangles(part, 0, &mut out.indices);
    if is_back {
        out.indices.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    out.grid.clear();
    if with_grid {
        out.grid.extend((0..part.vertex_count).map(|vertex| parts.grid(part, vertex)));
    }
    let straddled = planes.iter().filter(|plane| plane.side_of_box(&part.bounds) != Side::Front);
    out.planes.clear();
    out.planes.extend(straddled.map(|plane| plane.normal().extend(plane.distance(camera.eye)).as_vec4()));
}

fn survey(pass: &mut Pass, job: Job<'_>, axes: [Vec3; 3], farthest: f32) -> Survey {
    let (whole, level) = (Mutex::new(Survey::new(axes, farthest)), pass.level());
    let finish = |tile: &mut Tile| {
        let mut own: Survey = Survey::new(axes, farthest);
        dispatch!(level, simd => own.add(simd, job.camera, tile));
        lock(&whole).merge(&own);
    };
    pass.run(Job { finish: &finish, ..job });
    lock(&whole).clone()
}

fn finish_tile(level: Level, shader: &Shader<'_>, canvas: &Canvas<'_, [u8; 4]>, tile: &mut Tile) {
    dispatch!(level, simd => shader.shade(simd, tile));
    for step in 0..shader.settings.anti_aliasing.shift() {
        dispatch!(level, simd => halve(simd, &mut tile.color, TILE_BLOCKS >> step));
    }
    canvas.put(tile, &tile.color, i32::to_le_bytes);
}
