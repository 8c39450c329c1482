//! The *survey*: the passes before shading that find bounds on the visible samples, for shadows and the depth mode.
//!
//! ```text
//!   depths from the eye ─▶ bounds on the visible samples ─▶ cascades fitted to those ─▶ a depth map for each
//! ```
//!
//! Fitting the maps to the pieces instead would let culling change the picture. Nothing is read back, so the CPU never
//! waits.

use glam::UVec2;
use wgpu::{BindingResource, BufferUsages, ShaderStages, TextureUsages, TextureViewDimension};

use super::look::prelude;
use super::pipelines::{OWN_DEPTH, Pipelines};
use crate::gpu::device::{Gpu, UNIFORM, WRITTEN, extent, texture_binding};
use crate::shading::shadows::{MOST_CASCADES, map_side};

/// As in `look.wgsl` and `survey.wgsl`.
const CASCADE_BYTES: usize = 256;
const OCTAVE_BYTES: usize = 256 * 8 * 4;
/// The side of the square of samples that one workgroup measures.
const GROUP_SIDE: u32 = 64;

const DRAWN: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// Resources that are needed only for shadows and the depth mode.
struct Passes {
    layout: wgpu::BindGroupLayout,
    measure: wgpu::ComputePipeline,
    fit: wgpu::ComputePipeline,
    octaves: wgpu::Buffer,
    /// The bind groups for drawing depths, one for each cascade.
    groups: [wgpu::BindGroup; MOST_CASCADES],
}

pub(super) struct Survey {
    gpu: Gpu,
    look: wgpu::Buffer,
    /// The survey's results, and the shadow maps. Shading binds both, even when it does not read them.
    pub found: wgpu::Buffer,
    pub maps: wgpu::TextureView,
    passes: Option<Passes>,
    /// The depths from the eye, and the bind group that measures them.
    depths: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

fn maps(gpu: &Gpu, side: u32) -> wgpu::TextureView {
    gpu.texture(
        wgpu::Extent3d { width: side, height: side, depth_or_array_layers: MOST_CASCADES as u32 },
        OWN_DEPTH,
        DRAWN,
    )
}

impl Passes {
    fn new(gpu: &Gpu, [look, found]: [&wgpu::Buffer; 2], pipelines: &Pipelines) -> Self {
        let depths = texture_binding(wgpu::TextureSampleType::Depth, TextureViewDimension::D2);
        let layout = gpu.layout(&[UNIFORM, depths, WRITTEN, WRITTEN].map(|it| (ShaderStages::COMPUTE, it)));
        let module: wgpu::ShaderModule = gpu.module(prelude() + include_str!("survey.wgsl"));
        let [measure, fit] = ["measure", "fit"].map(|entry| gpu.compute_pipeline(&module, entry, &layout));
        let groups: [wgpu::BindGroup; MOST_CASCADES] = std::array::from_fn(|index| {
            let (offset, size) = ((index * CASCADE_BYTES) as u64, wgpu::BufferSize::new(CASCADE_BYTES as u64));
            let cascade = BindingResource::Buffer(wgpu::BufferBinding { buffer: found, offset, size });
            gpu.bind(&pipelines.depths_layout, [look.as_entire_binding(), cascade])
        });
        Self {
            layout,
            measure,
            fit,
            octaves: gpu.buffer(OCTAVE_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_DST),
            groups,
        }
    }
}

/// Draws the geometry into a pass whose second bind group is set.
pub(super) type Draw<'a> = &'a dyn Fn(&mut wgpu::RenderPass<'_>);

impl Survey {
    pub fn new(gpu: &Gpu, look: &wgpu::Buffer) -> Self {
        let found: wgpu::Buffer =
            gpu.buffer(MOST_CASCADES * CASCADE_BYTES + 16, BufferUsages::UNIFORM | BufferUsages::STORAGE);
        Self { gpu: gpu.clone(), look: look.clone(), found, maps: maps(gpu, 1), passes: None, depths: None }
    }

    /// Submits the passes for a picture of this size in samples. Without `casters`, no shadow maps are drawn.
    pub fn run(&mut self, samples: UVec2, pipelines: &Pipelines, visible: Draw<'_>, casters: Option<Draw<'_>>) {
        let Self { gpu, look, found, .. } = self;
        let passes: &Passes = self.passes.get_or_insert_with(|| Passes::new(gpu, [look, found], pipelines));
        self.depths.take_if(|(view, _)| view.texture().size() != extent(samples));
        let (depths, group) = self.depths.get_or_insert_with(|| {
            let view: wgpu::TextureView = gpu.texture(extent(samples), OWN_DEPTH, DRAWN);
            let [look, octaves, found] = [&*look, &passes.octaves, found].map(wgpu::Buffer::as_entire_binding);
            let group = gpu.bind(&passes.layout, [look, BindingResource::TextureView(&view), octaves, found]);
            (view, group)
        });
        if casters.is_some() && self.maps.texture().width() != map_side(samples) {
            self.maps = maps(gpu, map_side(samples));
        }
        let draw_into =
            |encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView, cascade: usize, draw: Draw<'_>| {
                let mut pass: wgpu::RenderPass<'_> = gpu.render_pass(encoder, None, view);
                pass.set_bind_group(1, &passes.groups[cascade], &[]);
                draw(&mut pass);
            };
        gpu.submit(|encoder| {
            draw_into(encoder, depths, 0, visible);
            encoder.clear_buffer(&passes.octaves, 0, None);
            let mut pass: wgpu::ComputePass<'_> = gpu.compute_pass(encoder);
            pass.set_bind_group(0, &*group, &[]);
            pass.set_pipeline(&passes.measure);
            pass.dispatch_workgroups(samples.x.div_ceil(GROUP_SIDE), samples.y.div_ceil(GROUP_SIDE), 1);
            pass.set_pipeline(&passes.fit);
            pass.dispatch_workgroups(1, 1, 1);
            drop(pass);
            for (cascade, casters) in casters.into_iter().flat_map(|it| [it; MOST_CASCADES]).enumerate() {
                let map: wgpu::TextureView = self.maps.texture().create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(TextureViewDimension::D2),
                    base_array_layer: cascade as u32,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                draw_into(encoder, &map, cascade, casters);
            }
        });
    }
}
