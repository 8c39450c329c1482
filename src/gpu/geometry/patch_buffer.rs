//! Keeps a frame's geometry on the GPU, and uploads only the changes.

use std::time::Duration;

use glam::DVec3;

use super::encode::Dresser;
use super::lists::CAMERA_VIEW;
use super::pieces::{Pieces, Update};
use super::pool::Pool;
use super::rows::FARTHEST;
use super::store::Store;
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::device::{Gpu, INTEGERS};
use crate::limits;
use crate::scene::MaterialId;
use crate::tessellator::{Frame, PieceId};

const LEAST_BUDGET: usize = 1024;

/// A frame's geometry in GPU memory of a fixed size, for your own shaders to expand.
///
/// A patch takes a few bytes per triangle, and is stored once for all the places where it repeats. Patches that go out
/// of view stay until their memory is needed. Put [`wgsl`](Self::wgsl) in front of your shader, and give its pipeline a
/// triangle list, no vertex buffers and [`bind_group_layout`](Self::bind_group_layout):
///
/// ```wgsl
/// @vertex
/// fn main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32)
///     -> @builtin(position) @invariant vec4f {
///     return clip_from_origin * vec4f(basrelief_expand(vertex, instance).position, 1.0);
/// }
/// ```
///
/// Without `@invariant`, a depth prepass and the pass after it may round a position differently. Then, for each frame:
///
/// ```
/// # use basrelief::{Frame, View, gpu::{PatchBuffer, wgpu}};
/// # fn each(patches: &mut PatchBuffer, frame: &Frame, view: &View, pass: &mut wgpu::RenderPass) -> basrelief::Result<()> {
/// patches.update(frame, view.eye())?;
/// pass.set_bind_group(0, patches.bind_group(), &[]);
/// for material in patches.materials() {
///     // Set this material's pipeline and textures here.
///     patches.draw(pass, material);
/// }
/// # Ok(()) }
/// ```
pub struct PatchBuffer {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
    pool: Pool,
    pieces: Pieces,
}

/// The cost of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UploadStats {
    /// Bytes of geometry that were uploaded: new patches, new pieces, moves, and changes to the draw lists.
    pub uploaded_bytes: usize,
    /// Bytes of maps that a [`Renderer`](crate::gpu::Renderer) uploaded.
    pub uploaded_map_bytes: usize,
    /// The number of patches, and of meshes of far instances, that were uploaded.
    pub uploaded_patches: usize,
    /// The number of patches and meshes that were evicted to make room.
    pub evicted_patches: usize,
    /// Pieces that the CPU processed: those in the frame's deltas, or all pieces if the previous frame was skipped.
    pub visited_pieces: usize,
    /// Bytes of the budget that are in use.
    pub resident_bytes: usize,
    /// Draw calls for the camera: one for each material, and one for each distinct patch that is too large to batch.
    pub draw_calls: usize,
    /// The GPU time for the frame. Only [`Offscreen`](crate::gpu::Offscreen) measures it, on an adapter with timestamp
    /// queries.
    pub gpu_time: Option<Duration>,
}

impl PatchBuffer {
    /// Allocates `budget` bytes of device memory, or as much as the device can bind if that is less. A quarter is for
    /// indices, and the rest is for vertices and pieces.
    ///
    /// # Errors
    /// The budget is under a kibibyte, or the device lacks the memory or compute shaders, or is lost.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, budget: usize) -> Result<Self> {
        Self::on(&Gpu::new(device, queue), budget)
    }

    pub(in crate::gpu) fn on(gpu: &Gpu, budget: usize) -> Result<Self> {
        if budget < LEAST_BUDGET {
            return Err(Error::setting("GPU budget", format!("{budget} bytes"), "at least a kibibyte"));
        }
        gpu.guarded(|| {
            let (store, layout) =
                (Store::new(gpu, budget), gpu.layout(&[(wgpu::ShaderStages::VERTEX_FRAGMENT, INTEGERS)]));
            let bind_group: wgpu::BindGroup = gpu.bind(&layout, [wgpu::BindingResource::TextureView(&store.rows)]);
            Self { gpu: gpu.clone(), layout, bind_group, pool: Pool::new(store), pieces: Pieces::default() }
        })
    }

    /// WGSL that defines `basrelief_expand(vertex_index, instance_index) -> BasreliefVertex`, for a pipeline that has
    /// the [bind group](Self::bind_group) at `group`. All its names start with `basrelief`.
    ///
    /// | Field | Meaning |
    /// |---|---|
    /// | `position: vec3f` | Relative to the origin given to [`update`](Self::update). Bit-equal wherever pieces meet |
    /// | `direction: vec3f` | The polygon's interpolated normal |
    /// | `along_column`, `along_row: vec3f` | The step on the polygon from one height sample to the next |
    /// | `height_scale: f32` | The material's; 0 on a plain polygon |
    /// | `uv: vec2f` | Texture coordinates. Those of a repeating material may be moved by whole repeats |
    /// | `lightmap_uv: vec2f` | Lightmap coordinates |
    /// | `height_uv: vec2f` | Coordinates in the height map, with sample `i` of `n` at `(i + ½) / n` |
    ///
    /// `basrelief_normal(direction, along_column, along_row, slope) -> vec3f` gives the shading normal where the
    /// surface rises by `slope` world units from one column, and from one row, to the next.
    pub fn wgsl(group: u32) -> String {
        include_str!("expand.wgsl").replace("@group(0)", &format!("@group({group})"))
    }

    /// The layout of the [bind group](Self::bind_group).
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// The bind group that the [shader](Self::wgsl) reads. It is the same in every frame.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }

    /// Makes `frame` the frame to draw. Positions will be relative to `origin`, which may move freely.
    ///
    /// Any frame is accepted. The next frame of the same [channel](crate::View::channel) costs only its deltas; for any
    /// other frame, every piece is visited.
    ///
    /// This writes through the queue, so submit the draws of one frame before updating to the next. Cameras that are
    /// drawn in one submission need a buffer each.
    ///
    /// # Errors
    /// The frame alone does not fit the budget, in which case nothing is drawn until a frame fits; or `origin` is out
    /// of range. If the device is [lost](ErrorKind::DeviceLost), give the frame to a new buffer on a new device.
    pub fn update(&mut self, frame: &Frame<'_>, origin: impl Into<DVec3>) -> Result<UploadStats> {
        let update = Update { frame, origin: origin.into(), dresser: &mut (), remarked: &[], has_unseen: false };
        // After a device error, the uploaded data may be incomplete.
        self.gpu.clone().guarded(|| self.follow(update)).inspect_err(|_| self.clear(&mut ()))?
    }

    /// As [`update`](Self::update), for a renderer, which catches device errors itself. `remarked` is the sorted list
    /// of pieces whose marks may have changed.
    pub(in crate::gpu) fn update_dressed(
        &mut self,
        frame: &Frame<'_>,
        dresser: &mut impl Dresser,
        remarked: &[PieceId],
    ) -> Result<UploadStats> {
        self.follow(Update { frame, origin: frame.camera.eye, dresser, remarked, has_unseen: true })
    }

    fn follow(&mut self, mut update: Update<'_, impl Dresser>) -> Result<UploadStats> {
        if !(update.origin.is_finite() && update.origin.abs().max_element() <= FARTHEST) {
            return Err(Error::setting("origin", update.origin, "a point near the scene"));
        }
        (self.pool.uploaded, self.pool.evicted) = (0, 0);
        // A frame that does not fit beside the previous one, or in fragmented memory, may still fit after a clear.
        for _ in 0..2 {
            if self.pieces.follow(&mut update, &mut self.pool).is_some() {
                return Ok(UploadStats {
                    uploaded_bytes: self.pool.store.flush(),
                    uploaded_patches: self.pool.uploaded,
                    evicted_patches: self.pool.evicted,
                    visited_pieces: self.pieces.visited,
                    resident_bytes: self.pool.store.bytes_in_use(),
                    draw_calls: self.pieces.lists.call_count(CAMERA_VIEW),
                    ..UploadStats::default()
                });
            }
            self.clear(update.dresser);
        }
        let (triangles, budget) = (update.frame.triangle_count(), self.pool.store.bytes());
        let cause: String = format!("{budget} bytes do not hold this frame of {triangles} triangles");
        Err(Error::new(ErrorKind::LimitExceeded, "GPU budget", cause, "raise it, or allow a larger pixel error"))
    }

    pub(in crate::gpu) fn clear(&mut self, dresser: &mut impl Dresser) {
        self.pieces.clear(dresser);
        self.pool.clear();
    }

    /// The distinct materials that the camera sees.
    pub fn materials(&self) -> impl Iterator<Item = MaterialId> + '_ {
        self.pieces.lists.materials(CAMERA_VIEW)
    }

    /// Draws the camera's pieces of one material, with the pass's current pipeline and bind groups. This changes the
    /// pass's index buffer.
    ///
    /// Triangles are counter-clockwise from the front. Culling back faces and applying the view's clip planes are
    /// left to the pipeline.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, material: MaterialId) {
        self.pieces.lists.draw(CAMERA_VIEW, material, Some(self.indices()), pass);
    }

    /// As [`draw`](Self::draw), for every material in a [shadow view](crate::View::shadow_view). Shadow views are
    /// numbered from 0.
    pub fn draw_shadow_view(&self, pass: &mut wgpu::RenderPass<'_>, index: usize) {
        if index < limits::SHADOW_VIEWS {
            self.draw_view(pass, index + 1);
        }
    }

    pub(in crate::gpu) fn draw_view(&self, pass: &mut wgpu::RenderPass<'_>, view: usize) {
        let lists = &self.pieces.lists;
        lists.materials(view).for_each(|material| lists.draw(view, material, Some(self.indices()), pass));
    }

    /// As [`draw`](Self::draw), for a shader that reads the [indices](Self::indices) itself.
    pub(in crate::gpu) fn draw_corners(&self, pass: &mut wgpu::RenderPass<'_>, material: MaterialId) {
        self.pieces.lists.draw(CAMERA_VIEW, material, None, pass);
    }

    pub(in crate::gpu) fn indices(&self) -> &wgpu::Buffer {
        &self.pool.store.indices
    }
}

impl std::fmt::Debug for PatchBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PatchBuffer({} of {} bytes)", self.pool.store.bytes_in_use(), self.pool.store.bytes())
    }
}
