//! One draw: the passes that turn a frame into a picture.

use std::sync::Mutex;

use fearless_simd::Level;
use glam::{DVec4, UVec2, Vec3};

use super::camera::{Camera, Lens};
use super::decals::{Coverage, Paints};
use super::maps::Maps;
use super::pass::{Counts, Job, Pass, lock};
use super::resolve::{Canvas, halve};
use super::shade::Shader;
use super::shadow::ShadowMaps;
use super::surface::{PieceSide, Surface, material_use};
use super::surfaces::Surfaces;
use super::survey::{Bounds, Survey};
use super::tile::{TILE_BLOCKS, Tile};
use super::triangles::Triangles;
use crate::decal::DecalFrame;
use crate::geometry::{Aabb, Plane, Side};
use crate::shading::shadows::sun_axes;
use crate::shading::{Picture, Settings, ViewMode};
use crate::simd::dispatch;
use crate::tessellator::{Form, Frame};

/// Statistics of one draw, for the camera only. The work for shadows is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawStats {
    /// Triangles that were set up: those of every piece that was neither off the screen nor occluded.
    pub triangles: usize,
    /// Triangles that were clipped by the guard band's edge, the near or far plane, or a clip plane.
    pub clipped_triangles: usize,
    /// Patches that were never expanded, because nearer surfaces occluded their bounding boxes.
    pub occluded_patches: usize,
}

/// The caches and buffers that a renderer keeps between draws. They never affect the picture.
#[derive(Default)]
pub(super) struct Memory {
    pub pass: Pass,
    maps: Maps,
    shadows: ShadowMaps,
}

impl Memory {
    /// The caller must have checked the settings, and that the picture has the frame's size.
    pub fn draw(
        &mut self,
        settings: &Settings,
        frame: &Frame<'_>,
        decals: Option<DecalFrame<'_>>,
        picture: &mut Picture,
    ) -> DrawStats {
        let (shift, level) = (settings.anti_aliasing.shift(), self.pass.level());
        let parts: Vec<PieceSide<'_>> = PieceSide::all(frame);
        let camera: Camera =
            Camera::new(&lens(frame), UVec2::from(frame.camera.size) << shift, settings.guard_band << shift);
        let planes: &[Plane] = &frame.camera.clip_planes;
        let depth_only = |part: usize, out: &mut Triangles| expand(frame, planes, parts[part], None, out);
        let job: Job<'_> = Job {
            camera: &camera,
            expand: &depth_only,
            occlusion: settings.occlusion_culling,
            edges: false,
            finish: &|_| (),
        };

        // Shadows and the depth view need bounds on the visible samples before any sample is shaded.
        let shadows: bool = settings.shadows && settings.mode.is_lit();
        let mut visible: Bounds = Bounds::EMPTY;
        if shadows || settings.mode == ViewMode::Depth {
            self.pass.select(&camera, boxes(frame, &parts, |side| side.piece.is_in_view()));
            let farthest: f32 = if shadows { frame.camera.shadow_distance as f32 } else { f32::INFINITY };
            let survey: Survey = survey(&mut self.pass, job, sun_axes(settings.toward_sun()), farthest);
            visible = survey.whole();
            if shadows {
                self.shadows.draw(
                    &mut self.pass,
                    &camera,
                    &survey,
                    boxes(frame, &parts, |side| !side.is_back),
                    &|part, out| expand(frame, frame.camera.given_planes(), parts[part], None, out),
                );
            }
        }

        self.pass.select(&camera, boxes(frame, &parts, |side| side.piece.is_in_view()));
        let surfaces: Surfaces<'_> = Surfaces::new(&parts, self.pass.selected(), settings.mode);
        let coverage: Option<Coverage<'_>> =
            decals.filter(|it| it.piece_count() > 0 && settings.mode == ViewMode::Shaded).map(|decals| {
                Coverage::new(decals, self.pass.selected().map(|part| (parts[part].piece, surfaces.name(part))))
            });
        self.maps.require(surfaces.pieces().map(material_use));
        self.maps.require_decals(coverage.iter().flat_map(Coverage::maps));
        let paints: Option<Paints<'_>> =
            coverage.as_ref().map(|it| Paints::new(it, frame.camera.eye, &camera, &self.maps));
        let surface = |name: i32| {
            surfaces.get(name, |side, span| Surface::new(frame.camera.eye, side, span, &camera, &self.maps))
        };
        let shader: Shader<'_> = Shader {
            camera: &camera,
            settings,
            toward_sun: settings.toward_sun(),
            shadows: shadows.then_some(&self.shadows),
            distances: [visible.low.w, visible.high.w],
            surface: &surface,
            decals: paints.as_ref(),
        };
        let canvas: Canvas<'_, [u8; 4]> = Canvas::new(picture.pixels_mut(), frame.camera.size[0] as usize, shift);
        let counts: Counts = self.pass.run(Job {
            expand: &|part, out| expand(frame, planes, parts[part], Some(surfaces.name(part)), out),
            edges: settings.mode == ViewMode::Wireframe,
            finish: &|tile| finish_tile(level, &shader, &canvas, tile),
            ..job
        });
        let occluded = self.pass.occluded().filter(|&part| parts[part].piece.patch().is_some());
        DrawStats { triangles: counts.triangles, clipped_triangles: counts.clipped, occluded_patches: occluded.count() }
    }
}

/// Positions are relative to the eye, so they keep their precision however far that is from the origin.
fn lens(frame: &Frame<'_>) -> Lens {
    let camera = &frame.camera;
    let [right, up] = camera.picture_rows();
    let rows: [DVec4; 3] = [right, up, (-camera.axes.z_axis).extend(0.0)];
    Lens { rows, perspective: camera.perspective, near: camera.near, far: camera.far }
}

fn boxes(
    frame: &Frame<'_>,
    parts: &[PieceSide<'_>],
    wanted: fn(&PieceSide<'_>) -> bool,
) -> impl Iterator<Item = (usize, [Vec3; 2])> + Clone {
    let parts = parts.iter().enumerate().filter(move |(_, part)| wanted(part));
    parts.map(|(index, side)| {
        let bounds: Aabb = side.piece.bounds();
        (index, [bounds.min(), bounds.max()].map(|end| (end - frame.camera.eye).as_vec3()))
    })
}

/// Expands one side of a piece. `surface` is the name of its first surface, or `None` for a depth-only pass.
fn expand(frame: &Frame<'_>, planes: &[Plane], side: PieceSide<'_>, surface: Option<i32>, out: &mut Triangles) {
    let (PieceSide { piece, is_back }, camera) = (side, &frame.camera);
    out.surface = surface.unwrap_or(0);
    out.positions.resize(piece.vertex_count(), Default::default());
    out.indices.resize(piece.triangle_count(), [0; 3]);
    piece.positions(camera.eye, &mut out.positions);
    piece.triangles(0, &mut out.indices);
    if is_back {
        out.indices.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    out.grid.clear();
    if surface.is_some() && side.interpolates_grid() {
        out.grid.extend((0..piece.vertex_count() as u32).map(|vertex| piece.grid(vertex)));
    }
    out.spans.clear();
    if let (Form::Copied(copy), Some(_)) = (piece.form, surface) {
        out.spans.extend(
            (0..copy.chunk.span_count()).flat_map(|span| copy.chunk.triangles_of(span).map(move |_| span as u16)),
        );
    }
    let straddled = planes.iter().filter(|plane| plane.side_of_box(&piece.bounds()) != Side::Front);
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
