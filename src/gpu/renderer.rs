//! Draws shaded frames into a caller's render pass.

use rustc_hash::FxHashMap;

use super::device::guarded;
use super::look::{self, Uniforms};
use super::materials::{self, Materials};
use super::target::{Purpose, Style};
use super::{PatchBuffer, Target, UploadStats};
use crate::error::Result;
use crate::shading::{Background, Settings};
use crate::tessellator::Frame;

/// Draws frames into your own render pass, shaded as the [software renderer](crate::raster::Renderer) shades them.
///
/// It keeps the maps of the latest frame's scene, so use one for each scene.
///
/// ```
/// use basrelief::gpu::{Renderer, Target, wgpu};
/// # use basrelief::{Frame, Result};
///
/// fn set_up(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Renderer> {
///     let target = Target::new(wgpu::TextureFormat::Bgra8UnormSrgb, wgpu::TextureFormat::Depth32Float);
///     Renderer::new(device, queue, target.reversed_depth(true), 64 << 20)
/// }
///
/// fn each_frame(renderer: &mut Renderer, frame: &Frame, pass: &mut wgpu::RenderPass) -> Result<()> {
///     renderer.prepare(frame)?;
///     renderer.draw(pass);
///     Ok(())
/// }
/// ```
pub struct Renderer {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    target: Target,
    pub(super) settings: Settings,
    patches: PatchBuffer,
    materials: Materials,
    uniforms: wgpu::Buffer,
    look_layout: wgpu::BindGroupLayout,
    look: wgpu::BindGroup,
    module: wgpu::ShaderModule,
    pipelines: FxHashMap<Purpose, wgpu::RenderPipeline>,
    /// What the prepared frame needs; `None` if there is none.
    style: Option<Style>,
}

impl Renderer {
    /// A renderer whose geometry takes `budget` bytes, as in [`PatchBuffer::new`]. Maps come on top of that.
    ///
    /// # Errors
    /// The budget is too small, or the device cannot draw to `target`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: Target, budget: usize) -> Result<Self> {
        let patches: PatchBuffer = PatchBuffer::new(device, queue, budget)?;
        let mut renderer: Self = guarded(device, || {
            let uniforms: wgpu::Buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("basrelief look"),
                size: size_of::<Uniforms>() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            let look_layout: wgpu::BindGroupLayout = materials::layout(device, &[]);
            let source = wgpu::ShaderSource::Wgsl(look::source().into());
            Self {
                device: device.clone(),
                queue: queue.clone(),
                target,
                settings: Settings::default(),
                patches,
                materials: Materials::new(device, queue),
                look: materials::bind(device, &look_layout, [uniforms.as_entire_binding()]),
                uniforms,
                look_layout,
                module: device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("basrelief"), source }),
                pipelines: FxHashMap::default(),
                style: None,
            }
        })?;
        renderer.require(Purpose::Surfaces(Style::default()))?;
        renderer.require(Purpose::Background)?;
        Ok(renderer)
    }

    /// Takes the sun, ambient light, haze, background and mode of a software renderer, from the next frame on.
    ///
    /// # Errors
    /// A setting is out of range, or asks for shadows or the depth mode. The old settings stay then.
    pub fn shade_like(&mut self, software: &impl AsRef<Settings>) -> Result<()> {
        look::check(software.as_ref())?;
        self.settings = *software.as_ref();
        Ok(())
    }

    /// Sends what is new in `frame`, and makes it the one that is drawn. As with [`PatchBuffer::update`], submit the
    /// draws of one frame before preparing the next.
    ///
    /// # Errors
    /// The frame does not fit the budget, or its maps do not fit the device. Nothing is drawn until one does.
    pub fn prepare(&mut self, frame: &Frame<'_>) -> Result<UploadStats> {
        self.prepare_finer(frame, 0)
    }

    /// For a target with `1 << shift` samples along each side of a pixel.
    pub(super) fn prepare_finer(&mut self, frame: &Frame<'_>, shift: u32) -> Result<UploadStats> {
        self.style = None;
        let (mirrored, clipped) = (frame.camera.is_mirrored(), !frame.camera.clip_planes.is_empty());
        let style: Style = Style { mirrored, clipped, double_sided: false };
        self.require(Purpose::Surfaces(style))?;
        if frame.materials.iter().any(|(_, material)| material.double_sided) {
            self.require(Purpose::Surfaces(Style { double_sided: true, ..style }))?;
        }
        let sent: Result<Result<UploadStats>> = guarded(&self.device, || {
            let stats: UploadStats = self.patches.update(frame, frame.camera.eye)?;
            let uniforms: Uniforms = Uniforms::new(frame, &self.settings, self.target.reversed_depth, shift);
            self.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
            Ok(UploadStats { uploaded_map_bytes: self.materials.update(frame, &self.patches), ..stats })
        });
        // After the device's refusal, nothing that it was given can be trusted.
        let stats: UploadStats = sent.inspect_err(|_| {
            self.patches.clear();
            self.materials.clear();
        })??;
        self.style = Some(style);
        Ok(stats)
    }

    /// Draws the prepared frame over the pass's viewport, which should have the size of the frame's view.
    /// It changes the pass's pipeline and its first three bind groups.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(mut style) = self.style else { return };
        self.set_up(pass, Purpose::Surfaces(style));
        for material in self.patches.materials() {
            if style.double_sided != self.materials.is_double_sided(material) {
                style.double_sided = !style.double_sided;
                pass.set_pipeline(&self.pipelines[&Purpose::Surfaces(style)]);
            }
            pass.set_bind_group(2, self.materials.bind_group(material), &[]);
            self.patches.draw(pass, material);
        }
    }

    /// Fills in the background where the depth is still as it was cleared. The viewport must start at the target's corner.
    pub fn draw_background(&self, pass: &mut wgpu::RenderPass<'_>) {
        if self.style.is_some() && self.settings.background != Background::Transparent {
            self.set_up(pass, Purpose::Background);
            pass.draw(0..3, 0..1);
        }
    }

    /// The prepared frame's geometry, relative to its eye, for passes of your own such as shadows.
    pub fn patches(&self) -> &PatchBuffer {
        &self.patches
    }

    fn set_up(&self, pass: &mut wgpu::RenderPass<'_>, purpose: Purpose) {
        pass.set_pipeline(&self.pipelines[&purpose]);
        pass.set_bind_group(0, self.patches.bind_group(), &[]);
        pass.set_bind_group(1, &self.look, &[]);
    }

    fn require(&mut self, purpose: Purpose) -> Result<()> {
        if !self.pipelines.contains_key(&purpose) {
            let layouts = [self.patches.bind_group_layout(), &self.look_layout, &self.materials.layout];
            let pipeline =
                guarded(&self.device, || self.target.pipeline(&self.device, &self.module, layouts, purpose))?;
            self.pipelines.insert(purpose, pipeline);
        }
        Ok(())
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Renderer").field(&self.target).field(&self.settings).field(&self.patches).finish()
    }
}
