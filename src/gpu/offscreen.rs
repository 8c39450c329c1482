//! Draws pictures on a device of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use glam::{UVec2, Vec3};
use rayon::prelude::*;
use wgpu::{TextureFormat, TextureUsages};

use super::device::{Gpu, extent, failed, lost};
use super::geometry::UploadStats;
use super::shade::{Renderer, Target};
use super::stopwatch::Stopwatch;
use crate::decal::DecalFrame;
use crate::error::{Error, ErrorKind, Result};
use crate::shading::{Picture, Settings};
use crate::tessellator::Frame;

/// Draws frames into [`Picture`]s on the fastest adapter. It needs no display.
///
/// ```no_run
/// # use basrelief::{Scene, Tessellator, View, gpu::Offscreen, raster::Picture};
/// # let (scene, mut tessellator) = (Scene::new(), Tessellator::new());
/// let mut gpu = Offscreen::new(64 << 20)?;
/// let mut picture = Picture::new(1280, 720)?;
/// let view = View::look_at([1.0, 0.5, 3.0], [0.0; 3], [1280, 720]);
/// let stats = gpu.draw(&tessellator.frame(&scene, &view)?, &mut picture)?;
/// println!("{} draw calls on {}", stats.draw_calls, gpu.device().adapter_info().name);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Debug)]
pub struct Offscreen {
    renderer: Renderer,
    budget: usize,
    canvas: Option<Canvas>,
    is_lost: bool,
}

/// The render attachments and readback buffer for one picture size.
#[derive(Debug)]
struct Canvas {
    size: UVec2,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    /// The samples, and then the timestamps.
    readback: wgpu::Buffer,
}

const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

impl Offscreen {
    /// Opens a device, with `budget` bytes for geometry. The environment variables `WGPU_BACKEND` and `WGPU_POWER_PREF`
    /// control the choice of adapter.
    ///
    /// # Errors
    /// There is no adapter, and the error says what to install; or as for [`Renderer::new`].
    pub fn new(budget: usize) -> Result<Self> {
        let target: Target = Target::new(COLOR, DEPTH).reversed_depth(true);
        Ok(Self { renderer: Renderer::on(Gpu::open()?, target, budget)?, budget, canvas: None, is_lost: false })
    }

    /// The device. After a device is lost, the next draw replaces it.
    pub fn device(&self) -> &wgpu::Device {
        &self.renderer.gpu.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.renderer.gpu.queue
    }

    /// As [`Renderer::shade_like`], but also copies the anti-aliasing.
    ///
    /// # Errors
    /// As for [`Renderer::shade_like`].
    pub fn shade_like(&mut self, software: &impl AsRef<Settings>) -> Result<()> {
        self.renderer.shade_like(software)
    }

    /// Draws a frame over every pixel of `picture`, and waits for the GPU to finish.
    ///
    /// # Errors
    /// The picture does not have the size of the frame's view or is too large for the device, the device fails, or as
    /// for [`Renderer::prepare`]. If the device is [lost](ErrorKind::DeviceLost), the next draw opens a new one.
    pub fn draw(&mut self, frame: &Frame<'_>, picture: &mut Picture) -> Result<UploadStats> {
        self.recovering(frame, None, picture)
    }

    /// [Draws](Self::draw) a frame together with the [`Decals`](crate::Decals) that were applied to it.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn draw_with_decals(&mut self, decals: DecalFrame<'_>, picture: &mut Picture) -> Result<UploadStats> {
        self.recovering(decals.frame, Some(decals), picture)
    }

    fn recovering(
        &mut self,
        frame: &Frame<'_>,
        decals: Option<DecalFrame<'_>>,
        picture: &mut Picture,
    ) -> Result<UploadStats> {
        if self.is_lost {
            self.renderer.settings = std::mem::replace(self, Self::new(self.budget)?).renderer.settings;
        }
        self.fill(frame, decals, picture).inspect_err(|error| self.is_lost = error.kind() == ErrorKind::DeviceLost)
    }

    fn fill(
        &mut self,
        frame: &Frame<'_>,
        decals: Option<DecalFrame<'_>>,
        picture: &mut Picture,
    ) -> Result<UploadStats> {
        picture.check_size(frame.camera.size)?;
        let (gpu, shift): (Gpu, u32) = (self.renderer.gpu.clone(), self.renderer.settings.anti_aliasing.shift());
        let size: UVec2 = UVec2::from(frame.camera.size) << shift;
        let kept: Option<Canvas> = self.canvas.take().filter(|canvas| canvas.size == size);
        let canvas: Canvas = kept.map_or_else(|| Canvas::new(&gpu, size), Ok)?;
        gpu.stopwatch.iter().for_each(|stopwatch| stopwatch.reset());
        let stats: UploadStats = self.renderer.prepare_finer(frame, decals, shift)?;
        let timestamps: Option<usize> = gpu.guarded(|| gpu.submit(|encoder| canvas.record(&self.renderer, encoder)))?;
        let gpu_time: Option<Duration> = gpu.guarded(|| canvas.read(&gpu, shift, timestamps, picture))??;
        self.canvas = Some(canvas);
        Ok(UploadStats { gpu_time, ..stats })
    }
}

fn row_bytes(size: UVec2) -> u32 {
    (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn sample_bytes(size: UVec2) -> u64 {
    u64::from(row_bytes(size)) * u64::from(size.y)
}

impl Canvas {
    fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let (limits, bytes) = (gpu.device.limits(), sample_bytes(size) + Stopwatch::BYTES);
        if size.max_element() > limits.max_texture_dimension_2d || bytes > limits.max_buffer_size {
            let cause: String = format!("{}x{} samples are too many for this GPU", size.x, size.y);
            return Err(Error::new(ErrorKind::LimitExceeded, "picture size", cause, "ask for fewer pixels or samples"));
        }
        gpu.guarded(|| Self {
            size,
            color: gpu.texture(extent(size), COLOR, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC),
            depth: gpu.texture(extent(size), DEPTH, TextureUsages::RENDER_ATTACHMENT),
            readback: gpu.buffer(bytes as usize, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST),
        })
    }

    /// Records the draw and the readback. Returns the number of bytes of timestamps, if the passes were timed.
    fn record(&self, renderer: &Renderer, encoder: &mut wgpu::CommandEncoder) -> Option<usize> {
        let mut pass: wgpu::RenderPass<'_> = renderer.gpu.render_pass(encoder, Some(&self.color), &self.depth);
        renderer.draw(&mut pass);
        renderer.draw_background(&mut pass);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(self.size)), ..Default::default() };
        let (from, to) = (self.color.texture(), wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout });
        encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
        renderer.gpu.stopwatch.as_ref()?.stop(encoder, &self.readback, sample_bytes(self.size))
    }

    /// Reads the picture back. Returns the GPU time, if there are `timestamps`.
    fn read(
        &self,
        gpu: &Gpu,
        shift: u32,
        timestamps: Option<usize>,
        picture: &mut Picture,
    ) -> Result<Option<Duration>> {
        let missing = |cause: &dyn std::fmt::Display| {
            failed(format!("reading the picture back failed ({cause})"), "try again, or update the driver")
        };
        let (sender, receiver) = mpsc::channel();
        self.readback.map_async(wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap_or_default());
        // `wgpu` panics if the device is lost while it waits.
        let waited = catch_unwind(AssertUnwindSafe(|| gpu.device.poll(wgpu::PollType::wait_indefinitely())));
        waited.map_err(|_| lost())?.map_err(|error| missing(&error))?;
        receiver.recv().map_err(|error| missing(&error))?.map_err(|error| missing(&error))?;
        let bytes: wgpu::BufferView = self.readback.get_mapped_range(..).map_err(|error| missing(&error))?;
        let time =
            timestamps.map(|count| Stopwatch::read(&bytes[sample_bytes(self.size) as usize..][..count], &gpu.queue));
        let (stride, side, width) = (row_bytes(self.size) as usize / 4, 1 << shift, picture.width() as usize);
        let bands = bytes.as_chunks::<4>().0.par_chunks(stride * side);
        picture.pixels_mut().par_chunks_mut(width).zip(bands).for_each(|(row, band)| match side {
            1 => row.copy_from_slice(&band[..width]),
            _ => row.iter_mut().enumerate().for_each(|(x, pixel)| {
                *pixel = mean(band.chunks(stride).flat_map(|line| &line[x * side..][..side]), side * side);
            }),
        });
        drop(bytes);
        self.readback.unmap();
        Ok(time)
    }
}

/// Averages in linear light, weighted by alpha, so that edges against a transparent background keep their colour.
fn mean<'a>(samples: impl Iterator<Item = &'a [u8; 4]>, count: usize) -> [u8; 4] {
    let (light, cover) = samples.fold((Vec3::ZERO, 0.0), |(light, cover), sample| {
        let [red, green, blue, alpha] = sample.map(f32::from);
        (light + Vec3::new(red * red, green * green, blue * blue) * alpha, cover + alpha)
    });
    (light / cover.max(1.0)).map(f32::sqrt).extend(cover / count as f32).to_array().map(|value| (value + 0.5) as u8)
}
