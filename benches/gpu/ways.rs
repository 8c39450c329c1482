//! Ways to get a frame onto the screen. All but `Shaded` share one plain shader.

use basrelief::glam::{DMat4, DVec3, Vec3};
use basrelief::gpu::{Offscreen, PatchBuffer, Renderer, Target, UploadStats, wgpu};
use basrelief::{Buffers, Frame, HeightMap};
use wgpu::BufferUsages as Usages;

use crate::scenes::SIZE;

const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const BUDGET: usize = 128 << 20;
/// The size of each buffer that expanded frames are uploaded to.
const STREAM_BYTES: usize = 32 << 20;

const SHADER: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
struct Point { @builtin(position) @invariant place: vec4f, @location(0) position: vec3f }

@vertex fn compact(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Point {
    let position = basrelief_expand(vertex, instance).position;
    return Point(clip_from_world * vec4f(position, 1.0), position);
}
@vertex fn expanded(@location(0) position: vec3f) -> Point {
    return Point(clip_from_world * vec4f(position, 1.0), position);
}
@fragment fn shade(point: Point) -> @location(0) vec4f {
    return vec4f(normalize(cross(dpdy(point.position), dpdx(point.position))) * 0.5 + 0.5, 1.0);
}";

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Compact,
    Expanded,
    FullGrid,
    Shaded,
}

/// Vertices and indices, on the host and on the GPU.
struct Plain {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    buffers: [wgpu::Buffer; 2],
}

impl Plain {
    fn empty(device: &wgpu::Device) -> Self {
        let buffers = [Usages::VERTEX, Usages::INDEX].map(|usage| buffer(device, STREAM_BYTES, usage));
        Self { positions: Vec::new(), triangles: Vec::new(), buffers }
    }

    fn upload(&self, queue: &wgpu::Queue) -> UploadStats {
        queue.write_buffer(&self.buffers[0], 0, bytemuck::cast_slice(&self.positions));
        queue.write_buffer(&self.buffers[1], 0, bytemuck::cast_slice(&self.triangles));
        let (mut stats, bytes) = (UploadStats::default(), 12 * (self.positions.len() + self.triangles.len()));
        (stats.uploaded_bytes, stats.resident_bytes, stats.draw_calls) = (bytes, bytes, 1);
        stats
    }

    fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.buffers[0].slice(..));
        pass.set_index_buffer(self.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..3 * self.triangles.len() as u32, 0, 0..1);
    }
}

fn buffer(device: &wgpu::Device, size: usize, usage: Usages) -> wgpu::Buffer {
    let usage = usage | Usages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false })
}

pub struct Bench {
    pub gpu: Offscreen,
    attachments: [wgpu::TextureView; 2],
    camera: (wgpu::Buffer, wgpu::BindGroup),
    /// For compact and for expanded vertices.
    pipelines: [wgpu::RenderPipeline; 2],
    patches: PatchBuffer,
    renderer: Renderer,
    streamed: Plain,
    grid: (Plain, UploadStats),
}

impl Bench {
    pub fn new() -> Self {
        let gpu = Offscreen::new(BUDGET).unwrap();
        let (device, queue) = (gpu.device(), gpu.queue());
        let patches = PatchBuffer::new(device, queue, BUDGET).unwrap();
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX, ty, count: None }];
        let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let matrix = buffer(device, 64, Usages::UNIFORM);
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: matrix.as_entire_binding() }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        let bind_group_layouts = &[Some(layout), Some(patches.bind_group_layout())];
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        Self {
            attachments: [COLOR, DEPTH].map(|format| attachment(device, format)),
            camera: (matrix, group),
            pipelines: [false, true].map(|expanded| pipeline(device, &layout, expanded)),
            renderer: Renderer::new(device, queue, Target::new(COLOR, DEPTH).reversed_depth(true), BUDGET).unwrap(),
            streamed: Plain::empty(device),
            grid: (Plain::empty(device), UploadStats::default()),
            patches,
            gpu,
        }
    }

    /// Uploads a terrain's full grid, with cells one unit wide.
    pub fn load_grid(&mut self, map: &HeightMap, scale: f32) {
        let ((grid, stats), width, height) = (&mut self.grid, map.width(), map.height());
        let position = |x: u32, z: u32| Vec3::new(x as f32, map.get(x, z).unwrap() * scale, z as f32).into();
        grid.positions = (0..width * height).map(|index| position(index % width, index / width)).collect();
        let cells = (0..width * (height - 1)).filter(|index| index % width < width - 1);
        grid.triangles =
            cells.flat_map(|at| [[at, at + width, at + 1], [at + 1, at + width, at + width + 1]]).collect();
        *stats = grid.upload(self.gpu.queue());
        stats.uploaded_bytes = 0;
    }

    /// The host's work before it records any draw.
    pub fn send(&mut self, way: Way, frame: &Frame, eye: DVec3, clip_from_world: DMat4) -> UploadStats {
        let (queue, origin) = (self.gpu.queue(), if way == Way::FullGrid { DVec3::ZERO } else { eye });
        let matrix: DMat4 = clip_from_world * DMat4::from_translation(origin);
        queue.write_buffer(&self.camera.0, 0, bytemuck::cast_slice(&matrix.as_mat4().to_cols_array()));
        match way {
            Way::Compact => self.patches.update(frame, origin).unwrap(),
            Way::Shaded => self.renderer.prepare(frame).unwrap(),
            Way::FullGrid => self.grid.1,
            Way::Expanded => {
                let Plain { positions, triangles, .. } = &mut self.streamed;
                positions.resize(frame.vertex_count(), [0.0; 3]);
                triangles.resize(frame.triangle_count(), [0; 3]);
                frame.expand(&mut Buffers::new(positions, triangles).origin(origin)).unwrap();
                self.streamed.upload(queue)
            }
        }
    }

    /// Draws, and waits until the GPU is done.
    pub fn draw(&self, way: Way) {
        let (device, queue) = (self.gpu.device(), self.gpu.queue());
        let ([color, depth], mut encoder) = (&self.attachments, device.create_command_encoder(&Default::default()));
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
        let color = wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines[usize::from(way != Way::Compact)]);
        pass.set_bind_group(0, &self.camera.1, &[]);
        pass.set_bind_group(1, self.patches.bind_group(), &[]);
        match way {
            Way::Compact => self.patches.materials().for_each(|material| self.patches.draw(&mut pass, material)),
            Way::Expanded => self.streamed.draw(&mut pass),
            Way::FullGrid => self.grid.0.draw(&mut pass),
            Way::Shaded => self.renderer.draw(&mut pass),
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
}

fn attachment(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

fn pipeline(device: &wgpu::Device, layout: &wgpu::PipelineLayout, expanded: bool) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl((PatchBuffer::wgsl(1) + SHADER).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x3];
    let positions =
        [Some(wgpu::VertexBufferLayout { array_stride: 12, step_mode: wgpu::VertexStepMode::Vertex, attributes })];
    let (entry, buffers) = if expanded { ("expanded", &positions[..]) } else { ("compact", &[][..]) };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
