//! Draws pictures on a device of its own.

use std::sync::mpsc;

use glam::{UVec2, Vec3};
use rayon::prelude::*;
use wgpu::{TextureFormat, TextureUsages};

use super::atlas::texture;
use super::device::{failed, guarded, open};
use super::{Renderer, Target, UploadStats};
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
    canvas: Option<Canvas>,
}

#[derive(Debug)]
struct Canvas {
    size: UVec2,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    readback: wgpu::Buffer,
}

const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

impl Offscreen {
    /// Opens a device, whose geometry takes `budget` bytes. The variables `WGPU_BACKEND` and `WGPU_POWER_PREF` steer
    /// the choice of adapter.
    ///
    /// # Errors
    /// There is no adapter, and the error says what to install; or as for [`Renderer::new`].
    pub fn new(budget: usize) -> Result<Self> {
        let (device, queue) = open()?;
        let target: Target = Target::new(COLOR, DEPTH).reversed_depth(true);
        Ok(Self { renderer: Renderer::new(&device, &queue, target, budget)?, canvas: None })
    }

    /// Its device.
    pub fn device(&self) -> &wgpu::Device {
        &self.renderer.device
    }

    /// Its device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.renderer.queue
    }

    /// As [`Renderer::shade_like`], and takes the anti-aliasing too.
    ///
    /// # Errors
    /// As there.
    pub fn shade_like(&mut self, software: &impl AsRef<Settings>) -> Result<()> {
        self.renderer.shade_like(software)
    }

    /// Replaces every pixel of `picture`, and waits until it is done.
    ///
    /// # Errors
    /// The picture does not have the size of the frame's view or is too large for the device, the device fails, or as
    /// for [`Renderer::prepare`].
    pub fn draw(&mut self, frame: &Frame<'_>, picture: &mut Picture) -> Result<UploadStats> {
        let [width, height] = frame.camera.size;
        picture.check_size([width, height])?;
        let shift: u32 = self.renderer.settings.anti_aliasing.shift();
        let size: UVec2 = UVec2::new(width, height) << shift;
        let kept: Option<Canvas> = self.canvas.take().filter(|canvas| canvas.size == size);
        let canvas: Canvas = kept.map_or_else(|| Canvas::new(self.device(), size), Ok)?;
        let stats: UploadStats = self.renderer.prepare_finer(frame, shift)?;
        guarded(self.device(), || self.queue().submit([canvas.record(&self.renderer)]))?;
        guarded(self.device(), || canvas.read(self.device(), shift, picture))??;
        self.canvas = Some(canvas);
        Ok(stats)
    }
}

fn row_bytes(size: UVec2) -> u32 {
    (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Canvas {
    fn new(device: &wgpu::Device, size: UVec2) -> Result<Self> {
        let (limits, bytes) = (device.limits(), u64::from(row_bytes(size)) * u64::from(size.y));
        if size.max_element() > limits.max_texture_dimension_2d || bytes > limits.max_buffer_size {
            let cause: String = format!("{}x{} samples are too many for this GPU", size.x, size.y);
            return Err(Error::new(ErrorKind::LimitExceeded, "picture size", cause, "ask for fewer pixels or samples"));
        }
        guarded(device, || Self {
            size,
            color: texture(device, size, COLOR, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC),
            depth: texture(device, size, DEPTH, TextureUsages::RENDER_ATTACHMENT),
            readback: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("basrelief picture"),
                size: bytes,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        })
    }

    fn record(&self, renderer: &Renderer) -> wgpu::CommandBuffer {
        let mut encoder: wgpu::CommandEncoder = renderer.device.create_command_encoder(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view: &self.color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: wgpu::StoreOp::Store },
        };
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        };
        let mut pass: wgpu::RenderPass<'_> = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        });
        renderer.draw(&mut pass);
        renderer.draw_background(&mut pass);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(self.size)), ..Default::default() };
        let (from, to) = (self.color.texture(), wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout });
        encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
        encoder.finish()
    }

    fn read(&self, device: &wgpu::Device, shift: u32, picture: &mut Picture) -> Result<()> {
        let lost = |cause: &dyn std::fmt::Display| {
            failed(format!("the picture did not come back ({cause})"), "try again, or update the driver")
        };
        let (sender, receiver) = mpsc::channel();
        self.readback.map_async(wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap_or_default());
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| lost(&error))?;
        receiver.recv().map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
        let bytes: wgpu::BufferView = self.readback.get_mapped_range(..).map_err(|error| lost(&error))?;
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
        Ok(())
    }
}

/// Averages light, and weighs it by alpha, so edges against a transparent background keep their colour.
fn mean<'a>(samples: impl Iterator<Item = &'a [u8; 4]>, count: usize) -> [u8; 4] {
    let (light, cover) = samples.fold((Vec3::ZERO, 0.0), |(light, cover), sample| {
        let [red, green, blue, alpha] = sample.map(f32::from);
        (light + Vec3::new(red * red, green * green, blue * blue) * alpha, cover + alpha)
    });
    (light / cover.max(1.0)).map(f32::sqrt).extend(cover / count as f32).to_array().map(|value| (value + 0.5) as u8)
}
