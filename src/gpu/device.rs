//! A `wgpu` device: opening one, creating resources on it, and converting its errors to this crate's.

use std::error::Error as _;
use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, ShaderStages, TextureFormat, TextureUsages};

use super::stopwatch::Stopwatch;
use crate::error::{Error, ErrorKind, Result};

pub(super) const LABEL: wgpu::Label<'_> = Some("basrelief");

const INSTALL: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver (on Debian and Ubuntu, the package mesa-vulkan-drivers, which also runs without a GPU)"
} else {
    "install the latest driver of your graphics card"
};

const fn buffer_binding(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(super) const UNIFORM: BindingType = buffer_binding(BufferBindingType::Uniform);
pub(super) const READ: BindingType = buffer_binding(BufferBindingType::Storage { read_only: true });
pub(super) const WRITTEN: BindingType = buffer_binding(BufferBindingType::Storage { read_only: false });
pub(super) const INTEGERS: BindingType = texture_binding(wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2);

pub(super) const fn texture_binding(
    sample_type: wgpu::TextureSampleType,
    view_dimension: wgpu::TextureViewDimension,
) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(super) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

pub(super) fn failed(cause: impl std::fmt::Display, remedy: &str) -> Error {
    Error::new(ErrorKind::Device, "GPU", cause, remedy)
}

pub(super) fn lost() -> Error {
    Error::new(ErrorKind::DeviceLost, "GPU", "the device was lost", "draw the frame again, on a new device")
}

#[derive(Clone, Debug)]
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Set only for a device that this crate opened. Passes on a caller's device are not timed.
    pub stopwatch: Option<Arc<Stopwatch>>,
    probe: wgpu::Buffer,
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let probe: wgpu::Buffer = buffer(device, 4, BufferUsages::COPY_DST);
        Self { device: device.clone(), queue: queue.clone(), stopwatch: None, probe }
    }

    /// Opens the fastest adapter with its full limits. `WGPU_BACKEND` and `WGPU_POWER_PREF` override the choice.
    pub fn open() -> Result<Self> {
        let none = || failed("no graphics adapter was found", INSTALL);
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Err(none());
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter: wgpu::Adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| none())?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| failed(format!("{} refused to start: {error}", adapter.get_info().name), INSTALL))?;
        let gpu: Self = Self::new(&device, &queue);
        Ok(Self { stopwatch: gpu.guarded(|| Stopwatch::new(&device))?.map(Arc::new), ..gpu })
    }

    /// Runs `work` and returns any device error that it causes. `wgpu` would otherwise panic.
    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let value: T = work();
        // `wgpu` reports a lost device only through a callback, which belongs to the device's owner. But it also
        // refuses to stage writes on a lost device, so probe with a write.
        let is_alive: bool =
            self.queue.write_buffer_with(&self.probe, 0, const { wgpu::BufferSize::new(4).unwrap() }).is_some();
        // Pop every scope, innermost first. Running out of memory makes later calls invalid, so report that error
        // first.
        let errors: Vec<wgpu::Error> = scopes.into_iter().rev().filter_map(|it| pollster::block_on(it.pop())).collect();
        match errors.first() {
            Some(wgpu::Error::OutOfMemory { .. }) => {
                Err(failed("it is out of memory", "use a smaller budget, picture or maps"))
            }
            _ if !is_alive => Err(lost()),
            None => Ok(value),
            Some(error) => {
                let causes = std::iter::successors(error.source(), |&cause| cause.source());
                let cause: String = causes.last().map_or_else(|| error.to_string(), ToString::to_string);
                Err(failed(cause.trim(), "give formats and a device that can do this, or update the driver"))
            }
        }
    }

    pub fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        buffer(&self.device, bytes, usage)
    }

    pub fn texture(&self, size: wgpu::Extent3d, format: TextureFormat, usage: TextureUsages) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: LABEL,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    pub fn module(&self, wgsl: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: LABEL, source })
    }

    /// A bind group layout whose bindings are numbered from 0.
    pub fn layout(&self, bindings: &[(ShaderStages, BindingType)]) -> wgpu::BindGroupLayout {
        let entry = |(&(visibility, ty), binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = bindings.iter().zip(0..).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &entries })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<wgpu::BindGroupEntry<'a>> = resources.into_iter().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout, entries: &entries })
    }

    pub fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let bind_group_layouts: &Vec<Option<&wgpu::BindGroupLayout>> = &groups.iter().copied().map(Some).collect();
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: LABEL,
            bind_group_layouts,
            immediate_size: 0,
        })
    }

    pub fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        group: &wgpu::BindGroupLayout,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: LABEL,
            layout: Some(&self.pipeline_layout(&[group])),
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Submits the commands that `record` writes to a new encoder.
    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder: wgpu::CommandEncoder = self.device.create_command_encoder(&Default::default());
        let value: T = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        value
    }

    pub fn compute_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::ComputePass<'a> {
        let timestamp_writes = self.lap().map(|(query_set, [start, end])| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: start,
            end_of_pass_write_index: end,
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: LABEL, timestamp_writes })
    }

    /// Begins a pass that clears its attachments to 0. A pass with a colour attachment discards its depths at the end.
    pub fn render_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        color: Option<&wgpu::TextureView>,
        depth: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let store = if color.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
        let colors: Option<Option<wgpu::RenderPassColorAttachment<'_>>> = color.map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: LABEL,
            color_attachments: colors.as_slice(),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            timestamp_writes: self.lap().map(|(query_set, [start, end])| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: start,
                end_of_pass_write_index: end,
            }),
            ..Default::default()
        })
    }

    fn lap(&self) -> Option<(&wgpu::QuerySet, [Option<u32>; 2])> {
        self.stopwatch.as_ref()?.lap()
    }
}

fn buffer(device: &wgpu::Device, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: LABEL, size: bytes as u64, usage, mapped_at_creation: false })
}
