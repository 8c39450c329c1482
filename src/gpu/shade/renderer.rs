//! Draws shaded frames into a caller's render pass.

use glam::UVec2;
use wgpu::{BindingResource, BufferUsages};

use super::dress::Dress;
use super::look::Uniforms;
use super::marks::Marks;
use super::materials::{Bound, Materials};
use super::pipelines::{Faces, Pipelines, Purpose, Style};
use super::survey::Survey;
use super::target::Target;
use crate::decal::DecalFrame;
use crate::error::Result;
use crate::field::Ruler;
use crate::gpu::device::Gpu;
use crate::gpu::geometry::{CAMERA_VIEW, Dresser, PatchBuffer, UNSEEN, UploadStats};
use crate::gpu::maps::Library;
use crate::shading::{Background, Settings, ViewMode};
use crate::tessellator::{Frame, Piece, PieceId, Span};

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
    pub(in crate::gpu) gpu: Gpu,
    target: Target,
    pub(in crate::gpu) settings: Settings,
    patches: PatchBuffer,
    shading: Shading,
    /// The pipeline state that all materials of the prepared frame share; `None` if no frame is prepared.
    prepared: Option<(Faces, Style)>,
}

/// All of a renderer's device resources except the geometry.
struct Shading {
    library: Library,
    materials: Materials,
    dress: Dress,
    marks: Marks,
    pipelines: Pipelines,
    survey: Survey,
    uniforms: wgpu::Buffer,
    sampler: wgpu::Sampler,
    /// The second bind group, with the shared atlas and the shadow maps that it binds.
    look: Option<(wgpu::BindGroup, [wgpu::TextureView; 2])>,
}

impl Shading {
    fn new(gpu: &Gpu, target: Target, patches: &PatchBuffer) -> Self {
        let uniforms: wgpu::Buffer = gpu.buffer(size_of::<Uniforms>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let materials: Materials = Materials::new(gpu);
        let mut pipelines: Pipelines = Pipelines::new(gpu, target, patches.bind_group_layout(), &materials.layout);
        // Creating a pipeline here also reports an unsupported target at once.
        pipelines.require(Purpose::Background);
        Self {
            library: Library::new(gpu),
            dress: Dress::default(),
            marks: Marks::default(),
            pipelines,
            survey: Survey::new(gpu, &uniforms),
            sampler: gpu.device.create_sampler(&Default::default()),
            look: None,
            materials,
            uniforms,
        }
    }

    fn bind_look(&mut self, gpu: &Gpu, patches: &PatchBuffer) {
        let views: [&wgpu::TextureView; 2] = [self.library.shared(), &self.survey.maps];
        if self.look.as_ref().is_none_or(|look| look.1.each_ref() != views) {
            let [shared, shadows] = views.map(BindingResource::TextureView);
            let [look, indices, found] =
                [&self.uniforms, patches.indices(), &self.survey.found].map(wgpu::Buffer::as_entire_binding);
            let resources = [look, BindingResource::Sampler(&self.sampler), shared, indices, found, shadows];
            self.look = Some((gpu.bind(&self.pipelines.look_layout, resources), views.map(Clone::clone)));
        }
    }
}

impl Dresser for (&mut Shading, Option<DecalFrame<'_>>) {
    fn dress(&mut self, piece: Piece<'_>, span: &Span<'_>, ruler: Ruler, words: &mut Vec<u32>) {
        self.0.dress.append(piece, span, ruler, &mut self.0.library, words);
    }

    fn undress(&mut self, mesh: u64) {
        self.0.dress.remove(mesh, &mut self.0.library);
    }

    fn mark(&mut self, piece: PieceId, words: &mut Vec<u32>) {
        self.1.into_iter().for_each(|decals| self.0.marks.append(decals, piece, &mut self.0.library, words));
    }
}

fn surfaces((faces, style): (Faces, Style), material: &Bound) -> Purpose {
    Purpose::Surfaces(
        Faces { double_sided: material.is_double_sided, ..faces },
        Style { layered: material.is_layered, ..style },
    )
}

impl Renderer {
    /// A renderer with `budget` bytes for geometry, as in [`PatchBuffer::new`]. Maps take additional memory.
    ///
    /// # Errors
    /// The budget is too small, or the device cannot draw to `target` or is lost.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: Target, budget: usize) -> Result<Self> {
        Self::on(Gpu::new(device, queue), target, budget)
    }

    pub(in crate::gpu) fn on(gpu: Gpu, target: Target, budget: usize) -> Result<Self> {
        let patches: PatchBuffer = PatchBuffer::on(&gpu, budget)?;
        let shading: Shading = gpu.guarded(|| Shading::new(&gpu, target, &patches))?;
        Ok(Self { gpu, target, settings: Settings::default(), patches, shading, prepared: None })
    }

    /// Copies the sun, shadows, ambient light, haze, background and mode of a software renderer. They apply from the
    /// next frame on.
    ///
    /// # Errors
    /// A setting is out of range. The old settings are then kept.
    pub fn shade_like(&mut self, software: &impl AsRef<Settings>) -> Result<()> {
        software.as_ref().check()?;
        self.settings = *software.as_ref();
        Ok(())
    }

    /// Uploads the changes in `frame`, draws its shadow maps, and makes it the frame to draw. As with
    /// [`PatchBuffer::update`], submit the draws of one frame before preparing the next.
    ///
    /// # Errors
    /// The frame does not fit the budget, or its maps do not fit the device. Nothing is drawn until a frame fits. If
    /// the device is [lost](crate::ErrorKind::DeviceLost), give the frame to a new renderer on a new device.
    pub fn prepare(&mut self, frame: &Frame<'_>) -> Result<UploadStats> {
        self.prepare_finer(frame, None, 0)
    }

    /// [Prepares](Self::prepare) a frame together with the [`Decals`](crate::Decals) that were applied to it. They are
    /// drawn as [in software](crate::raster::Renderer::draw_with_decals).
    ///
    /// # Errors
    /// As for [`prepare`](Self::prepare).
    pub fn prepare_with_decals(&mut self, decals: DecalFrame<'_>) -> Result<UploadStats> {
        self.prepare_finer(decals.frame, Some(decals), 0)
    }

    /// For a target with `1 << shift` samples along each side of a pixel.
    pub(in crate::gpu) fn prepare_finer(
        &mut self,
        frame: &Frame<'_>,
        decals: Option<DecalFrame<'_>>,
        shift: u32,
    ) -> Result<UploadStats> {
        let gpu: Gpu = self.gpu.clone();
        self.prepared = None;
        gpu.guarded(|| self.send(frame, decals, shift)).inspect_err(|_| {
            // After a device error, the uploaded data may be incomplete, so rebuild everything. If that fails too, the
            // next frame fails and retries.
            self.prepared = None;
            self.patches.clear(&mut ());
            gpu.guarded(|| self.shading = Shading::new(&gpu, self.target, &self.patches)).ok();
        })?
    }

    fn send(&mut self, frame: &Frame<'_>, decals: Option<DecalFrame<'_>>, shift: u32) -> Result<UploadStats> {
        let Self { gpu, settings, patches, shading, .. } = self;
        let remarked: Vec<PieceId> = shading.marks.follow(decals, &mut shading.library);
        let stats: UploadStats = patches.update_dressed(frame, &mut (&mut *shading, decals), &remarked)?;
        shading.materials.follow(
            frame.materials,
            patches.materials(),
            &shading.dress.offset_users,
            &mut shading.library,
        );
        let uniforms: Uniforms = Uniforms::new(frame, settings, self.target.reversed_depth, shift);
        gpu.queue.write_buffer(&shading.uniforms, 0, bytemuck::bytes_of(&uniforms));

        let (mirrored, clipped) = (frame.camera.is_mirrored(), !frame.camera.clip_planes.is_empty());
        let faces: Faces = Faces { mirrored, clipped, double_sided: false };
        let style: Style = Style {
            layered: false,
            marked: shading.dress.has_imprints() || !shading.marks.is_empty(),
            shadowed: settings.shadows && settings.mode.is_lit(),
            wired: settings.mode == ViewMode::Wireframe,
        };
        // Build both variants, so that a game does not stall on shader compilation at its first stamp or decal.
        for (id, marked) in patches.materials().flat_map(|id| [(id, false), (id, true)]) {
            shading.pipelines.require(surfaces((faces, Style { marked, ..style }), &shading.materials.bound[&id]));
        }
        if style.shadowed || settings.mode == ViewMode::Depth {
            self.survey(UVec2::from(frame.camera.size) << shift, faces, style.shadowed);
        }
        self.shading.bind_look(&self.gpu, &self.patches);
        self.prepared = Some((faces, style));
        Ok(UploadStats { uploaded_map_bytes: self.shading.library.sweep(), ..stats })
    }

    fn survey(&mut self, samples: UVec2, faces: Faces, has_shadows: bool) {
        let (patches, Shading { materials, pipelines, survey, .. }) = (&self.patches, &mut self.shading);
        let depths = |id| Purpose::Depths(Faces { double_sided: materials.bound[&id].is_double_sided, ..faces });
        // A wall casts a shadow whichever side the sun is on.
        let shadows: Purpose = Purpose::Shadows(Faces { mirrored: false, double_sided: true, ..faces });
        patches.materials().map(depths).chain(has_shadows.then_some(shadows)).for_each(|it| pipelines.require(it));
        let visible = |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_bind_group(0, patches.bind_group(), &[]);
            for id in patches.materials() {
                pass.set_pipeline(pipelines.get(depths(id)));
                patches.draw(pass, id);
            }
        };
        let casters = |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_bind_group(0, patches.bind_group(), &[]);
            pass.set_pipeline(pipelines.get(shadows));
            [CAMERA_VIEW, UNSEEN].into_iter().for_each(|view| patches.draw_view(pass, view));
        };
        survey.run(samples, pipelines, &visible, has_shadows.then_some(&casters));
    }

    /// Draws the prepared frame over the pass's viewport, which should have the size of the frame's view.
    /// It changes the pass's pipeline, its index buffer and its first three bind groups.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(prepared) = self.prepared else { return };
        for id in self.patches.materials() {
            let material: &Bound = &self.shading.materials.bound[&id];
            self.set_up(pass, surfaces(prepared, material));
            pass.set_bind_group(2, &material.group, &[]);
            if prepared.1.wired { self.patches.draw_corners(pass, id) } else { self.patches.draw(pass, id) }
        }
    }

    /// Draws the background wherever the depth still has its clear value. The viewport must start at the target's
    /// corner.
    pub fn draw_background(&self, pass: &mut wgpu::RenderPass<'_>) {
        if self.prepared.is_some() && self.settings.background != Background::Transparent {
            self.set_up(pass, Purpose::Background);
            pass.draw(0..3, 0..1);
        }
    }

    /// The prepared frame's geometry, relative to its eye, for passes of your own such as shadows.
    pub fn patches(&self) -> &PatchBuffer {
        &self.patches
    }

    fn set_up(&self, pass: &mut wgpu::RenderPass<'_>, purpose: Purpose) {
        pass.set_pipeline(self.shading.pipelines.get(purpose));
        pass.set_bind_group(0, self.patches.bind_group(), &[]);
        pass.set_bind_group(1, self.shading.look.as_ref().map(|look| &look.0), &[]);
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Renderer").field(&self.target).field(&self.settings).field(&self.patches).finish()
    }
}
