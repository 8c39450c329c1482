//! The viewer's state, and what each key does to it. It is independent of the window system.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use basrelief::glam::DVec3;
use basrelief::raster::{Picture, ViewMode};
use basrelief::{CacheStats, ColorMap, Frame, Material, MaterialId, Scene, Tessellator, View};
use indicatif::HumanBytes;
use winit::keyboard::KeyCode;

use super::flags::Flags;
use super::rig;
use crate::camera_flags::Pose;
use crate::demo::scenes::Shot;
use crate::failure::Outcome;
use crate::outputs::OUTPUTS;
use crate::painter::Painter;
use crate::report::Report;
use crate::tessellation_flags::TessellationFlags;
use crate::words::{count, milliseconds, number, printable};

/// A key press changes the pixel error by this factor, and the height scale by its square root.
const STEP: f64 = std::f64::consts::SQRT_2;
const PIXEL_ERRORS: [f64; 2] = [0.125, 256.0];

/// A scene to view, with its initial camera.
pub struct Exhibit {
    name: String,
    scene: Scene,
    start: Pose,
    /// A built-in scene's field of view, and its sun, ambient light and haze.
    staging: Option<(f64, DVec3, f32, f64)>,
    /// Each material's height scale as loaded. `scale_steps` counts the key presses since.
    scales: Vec<(MaterialId, f64)>,
    scale_steps: i32,
}

impl Exhibit {
    pub fn loaded(name: String, start: Pose, scene: Scene) -> Self {
        let with_relief = scene.materials().filter(|(_, material)| material.heights().is_some());
        let scales: Vec<(MaterialId, f64)> = with_relief.map(|(id, material)| (id, material.scale())).collect();
        Self { name: printable(&name), scene, start, staging: None, scales, scale_steps: 0 }
    }

    pub fn built_in(name: &str, shot: Shot) -> Self {
        let scene_size: f64 = shot.scene.bounds().map_or(1.0, |[low, high]| low.distance(high));
        let staging = Some((shot.fov_degrees, shot.sun, shot.ambient, shot.haze));
        Self {
            staging,
            ..Self::loaded(name.into(), Pose { eye: shot.eye, target: shot.target, scene_size }, shot.scene)
        }
    }

    fn factor(steps: i32) -> f64 {
        STEP.powf(f64::from(steps) / 2.0)
    }

    /// If one material rejects its new scale, they all keep their old ones.
    fn rescale(&mut self, steps: i32) -> basrelief::Result<()> {
        let mut apply = |steps: i32| {
            self.scales.iter().try_for_each(|&(id, scale)| {
                let material: Material = self.scene.material(id)?.clone();
                self.scene.set_material(id, material.height_scale(scale * Self::factor(steps)))
            })
        };
        apply(steps).or_else(|error| apply(self.scale_steps).and(Err(error)))?;
        self.scale_steps = steps;
        Ok(())
    }
}

/// The statistics of the latest frame.
#[derive(Default)]
struct Counters {
    triangles: usize,
    error: f64,
    pending: usize,
    changed: bool,
    tessellate_ms: f64,
    draw_ms: f64,
}

pub struct Session {
    /// The first one is shown.
    exhibits: Vec<Exhibit>,
    /// Also holds the current size, pixel error and toggles.
    flags: Flags,
    tessellator: Tessellator,
    painter: Painter,
    pub picture: Picture,
    pub pose: Pose,
    mode: ViewMode,
    /// The camera for culling and level choice, if it has been frozen.
    frozen: Option<View>,
    wants_screenshot: bool,
    /// The message from the latest key press. `trouble` is the error of the latest frame.
    news: Option<String>,
    trouble: Option<String>,
    counters: Counters,
    frames: u64,
}

impl Session {
    /// Draws the first frame, so that invalid flags fail before a window opens.
    pub fn new(exhibits: Vec<Exhibit>, flags: Flags, report: &mut Report) -> Outcome<Self> {
        let mut session: Self = Self {
            tessellator: flags.tessellation.tessellator()?.streaming(),
            painter: flags.painter.painter(flags.shading.renderer(), report)?,
            picture: Picture::new(1, 1)?,
            pose: exhibits[0].start,
            mode: flags.shading.mode(),
            frozen: None,
            wants_screenshot: false,
            news: None,
            trouble: None,
            counters: Counters::default(),
            frames: 0,
            exhibits,
            flags,
        };
        if session.flags.output.is_some() {
            OUTPUTS.check(session.next_screenshot())?;
        }
        (session.flags.tessellation.occlusion, session.flags.tessellation.prefilter) = (true, true);
        session.reset();
        session.draw_frame()?;
        Ok(session)
    }

    pub fn size(&self) -> [u32; 2] {
        self.flags.camera.size
    }

    pub fn press(&mut self, key: KeyCode) {
        let (steps, tolerance) = (self.exhibits[0].scale_steps, &mut self.flags.camera.pixel_error);
        match key {
            KeyCode::ArrowUp => return self.rescale(steps + 1),
            KeyCode::ArrowDown => return self.rescale(steps - 1),
            KeyCode::ArrowLeft => *tolerance = (*tolerance / STEP).max(PIXEL_ERRORS[0].min(*tolerance)),
            KeyCode::ArrowRight => {
                *tolerance = (*tolerance * STEP).clamp(PIXEL_ERRORS[0], PIXEL_ERRORS[1].max(*tolerance))
            }
            KeyCode::Space => self.flags.tessellation.no_detail ^= true,
            KeyCode::KeyO => self.flags.tessellation.occlusion ^= true,
            KeyCode::KeyM => self.flags.tessellation.prefilter ^= true,
            KeyCode::Digit1 => self.mode = ViewMode::Shaded,
            KeyCode::Digit2 => self.mode = ViewMode::Wireframe,
            KeyCode::Digit3 => self.mode = ViewMode::Level,
            KeyCode::Digit4 => self.mode = ViewMode::Normals,
            KeyCode::KeyF => self.frozen = self.frozen.is_none().then(|| self.view()),
            KeyCode::KeyP => self.wants_screenshot = true,
            KeyCode::KeyR => self.reset(),
            KeyCode::Tab if self.exhibits.len() > 1 => {
                self.exhibits.rotate_left(1);
                self.reset();
            }
            _ => return,
        }
        self.news = None;
    }

    pub fn zoom(&mut self, notches: f64) {
        self.pose = rig::zoom(self.pose, 0.85_f64.powf(notches));
    }

    fn rescale(&mut self, steps: i32) {
        self.news = self.exhibits[0].rescale(steps).err().map(|error| error.to_string());
    }

    fn reset(&mut self) {
        (self.pose, self.frozen) = (self.exhibits[0].start, None);
        if let Some((fov, sun, ambient, haze)) = self.exhibits[0].staging {
            self.flags.camera.fov = fov;
            self.painter.restyle(|renderer| renderer.sun(sun).ambient(ambient).haze(haze));
        }
    }

    fn view(&self) -> View {
        // An orthographic view also zooms with the distance to the target.
        let [now, at_start] = [self.pose, self.exhibits[0].start].map(|pose| pose.eye.distance(pose.target));
        let height: Option<f64> = self.flags.camera.orthographic.map(|height| height * now / at_start);
        height.into_iter().fold(self.flags.camera.view(self.pose), View::orthographic)
    }

    /// A frame that fails keeps the last picture and shows the error, so that the user can undo the key that caused it.
    pub fn draw(&mut self, size: [u32; 2]) {
        self.flags.camera.size = size.map(|side| side.min(basrelief::limits::PICTURE_SIDE));
        self.counters = Counters::default();
        self.trouble = self.draw_frame().err().map(|failure| failure.to_string());
        if std::mem::take(&mut self.wants_screenshot) {
            let news: String = self.save().unwrap_or_else(|failure| failure.to_string());
            writeln!(std::io::stderr(), "{news}").ok();
            self.news = Some(news);
        }
    }

    fn draw_frame(&mut self) -> Outcome {
        let ([width, height], mode, view) = (self.size(), self.mode, self.view());
        if [self.picture.width(), self.picture.height()] != [width, height] {
            self.picture = Picture::new(width, height)?;
        }
        self.painter.restyle(|renderer| renderer.mode(mode));
        let culling: View = self.frozen.as_ref().unwrap_or(&view).clone().pixel_error(self.flags.camera.pixel_error);
        let (culling, clock) =
            (self.painter.with_shadow_casters(self.flags.tessellation.apply(culling)), Instant::now());
        let frame: Frame = self.tessellator.frame(&self.exhibits[0].scene, &culling)?;
        let tessellate_ms: f64 = milliseconds(clock.elapsed());
        self.painter.draw(&frame.seen_from(&view)?, &mut self.picture)?;
        self.frames += 1;
        self.counters = Counters {
            triangles: frame.triangle_count(),
            error: frame.error(),
            pending: frame.pending_patches(),
            changed: frame.appeared().next().is_some(),
            tessellate_ms,
            draw_ms: milliseconds(clock.elapsed()) - tessellate_ms,
        };
        Ok(())
    }

    /// Whether another frame from the same camera could show more detail.
    pub fn is_refining(&self) -> bool {
        self.counters.pending > 0 || self.counters.changed
    }

    fn next_screenshot(&self) -> PathBuf {
        let folder: PathBuf = self.flags.output.clone().unwrap_or_default();
        let mut names = (1_u64..).map(|number| folder.join(format!("basrelief-{number}.png")));
        names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }

    fn save(&self) -> Outcome<String> {
        let path: PathBuf = self.next_screenshot();
        let colors: ColorMap =
            ColorMap::from_rgba8(self.picture.width(), self.picture.height(), self.picture.as_bytes())?;
        OUTPUTS.stage(&path, |file| colors.write_png(file))?;
        OUTPUTS.commit()?;
        Ok(printable(&format!("saved {}", path.display())))
    }

    fn camera(&self) -> String {
        let typed = |point: DVec3| point.to_array().map(number).join(",");
        format!("--eye {} --target {}", typed(self.pose.eye), typed(self.pose.target))
    }

    fn settings(&self) -> String {
        let exhibit: &Exhibit = &self.exhibits[0];
        let factor: f64 = Exhibit::factor(exhibit.scale_steps);
        let scale: String = match exhibit.scales.as_slice() {
            [(_, scale)] => number(scale * factor),
            _ => format!("x{factor:.2}"),
        };
        let TessellationFlags { no_detail, occlusion, prefilter, .. } = self.flags.tessellation;
        let notes: [(bool, &str); 4] = [
            (no_detail, ", detail off"),
            (!occlusion, ", occlusion off"),
            (!prefilter, ", unfiltered"),
            (self.frozen.is_some(), ", frozen"),
        ];
        let notes: String = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
        let (mode, tolerance) = (format!("{:?}", self.mode).to_lowercase(), number(self.flags.camera.pixel_error));
        format!("{mode}, height scale {scale}, pixel error {tolerance}{notes}")
    }

    pub fn title(&self) -> String {
        let refining: &str = if self.is_refining() { ", refining" } else { "" };
        let triangles = count(self.counters.triangles);
        format!("basrelief: {} | {triangles} triangles{refining} | {}", self.exhibits[0].name, self.settings())
    }

    pub fn status(&self) -> Vec<String> {
        let Counters { triangles, error, pending, tessellate_ms, draw_ms, .. } = self.counters;
        let CacheStats { hits, misses, evictions, bytes, .. } = self.tessellator.cache_stats();
        let lines: [String; 5] = [
            format!("frame   {} triangles, within {error:.2} px, {pending} patches to come", count(triangles)),
            format!("cache   {}, {hits} hits, {misses} misses, {evictions} evictions", HumanBytes(bytes as u64)),
            format!("time    {tessellate_ms:.1} ms to tessellate, {draw_ms:.1} ms to draw"),
            format!("view    {}", self.settings()),
            format!("camera  {}", self.camera()),
        ];
        lines.into_iter().chain(self.news.clone()).chain(self.trouble.clone()).collect()
    }

    /// Reports the final camera, as flags that `basrelief render` accepts.
    pub fn tell(&self, report: &mut Report) {
        report.line("left at", self.camera());
        report.set("eye", self.pose.eye.to_array().to_vec());
        report.set("target", self.pose.target.to_array().to_vec());
        report.set("frames", self.frames);
        report.set("triangles", self.counters.triangles);
    }
}
