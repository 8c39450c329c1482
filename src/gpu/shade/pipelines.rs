//! The render pipelines. Each is made when a frame first needs it.

use rustc_hash::FxHashMap;
use wgpu::{BindingType, ShaderStages, TextureFormat};

use super::look::prelude;
use super::target::Target;
use crate::gpu::PatchBuffer;
use crate::gpu::device::{Gpu, INTEGERS, LABEL, READ, UNIFORM, texture_binding};
use crate::gpu::maps;

/// The format of the survey's depths and of the shadow maps.
pub(super) const OWN_DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// What a pipeline draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Surfaces(Faces, Style),
    Background,
    /// Depths from the eye.
    Depths(Faces),
    Shadows(Faces),
}

/// The winding, clipping and culling of a pipeline.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Faces {
    pub mirrored: bool,
    pub clipped: bool,
    pub double_sided: bool,
}

/// The override constants of `shade.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Style {
    pub layered: bool,
    pub marked: bool,
    pub shadowed: bool,
    pub wired: bool,
}

pub(super) struct Pipelines {
    gpu: Gpu,
    target: Target,
    /// The layouts of the second bind group, for shading and for depth-only passes.
    pub look_layout: wgpu::BindGroupLayout,
    pub depths_layout: wgpu::BindGroupLayout,
    /// For surfaces, the background and depths.
    layouts: [wgpu::PipelineLayout; 3],
    /// For shading and for depths.
    modules: [wgpu::ShaderModule; 2],
    made: FxHashMap<Purpose, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, target: Target, patches: &wgpu::BindGroupLayout, material: &wgpu::BindGroupLayout) -> Self {
        let look_layout: wgpu::BindGroupLayout = gpu.layout(&[
            (ShaderStages::VERTEX_FRAGMENT, UNIFORM),
            (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering)),
            (ShaderStages::FRAGMENT, INTEGERS),
            (ShaderStages::VERTEX, READ),
            (ShaderStages::FRAGMENT, UNIFORM),
            (
                ShaderStages::FRAGMENT,
                texture_binding(wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array),
            ),
        ]);
        let depths_layout: wgpu::BindGroupLayout = gpu.layout(&[(ShaderStages::VERTEX_FRAGMENT, UNIFORM); 2]);
        let groups: [&[&wgpu::BindGroupLayout]; 3] =
            [&[patches, &look_layout, material], &[patches, &look_layout], &[patches, &depths_layout]];
        let shading: [&str; 4] =
            [maps::WGSL, include_str!("material.wgsl"), include_str!("marks.wgsl"), include_str!("shade.wgsl")];
        let module = |own: &str| gpu.module(prelude() + &PatchBuffer::wgsl(0) + own);
        let (layouts, modules) =
            (groups.map(|it| gpu.pipeline_layout(it)), [&shading.concat(), include_str!("depths.wgsl")].map(module));
        Self { gpu: gpu.clone(), target, look_layout, depths_layout, layouts, modules, made: FxHashMap::default() }
    }

    /// The pipeline must have been [required](Self::require).
    pub fn get(&self, purpose: Purpose) -> &wgpu::RenderPipeline {
        &self.made[&purpose]
    }

    pub fn require(&mut self, purpose: Purpose) {
        if !self.made.contains_key(&purpose) {
            self.made.insert(purpose, self.make(purpose));
        }
    }

    fn make(&self, purpose: Purpose) -> wgpu::RenderPipeline {
        use wgpu::CompareFunction::{Greater, GreaterEqual, Less, LessEqual};
        let (entries, layout, faces, Style { layered, marked, shadowed, wired }) = match purpose {
            Purpose::Surfaces(faces, style) => (["expand", "shade"], 0, faces, style),
            Purpose::Background => (["cover", "background"], 1, Faces::default(), Style::default()),
            Purpose::Depths(faces) | Purpose::Shadows(faces) => (["expand", "clip"], 2, faces, Style::default()),
        };
        let is_shaded: bool = layout < 2;
        let (target, module, switches): (Target, &wgpu::ShaderModule, &[(&str, bool)]) = match is_shaded {
            true => (
                self.target,
                &self.modules[0],
                &[
                    ("clipped", faces.clipped),
                    ("layered", layered),
                    ("marked", marked),
                    ("shadowed", shadowed),
                    ("wired", wired),
                    ("linear_output", self.target.is_linear()),
                ],
            ),
            false => (
                Target::new(self.target.color, OWN_DEPTH).reversed_depth(true),
                &self.modules[1],
                &[("from_sun", matches!(purpose, Purpose::Shadows(_)))],
            ),
        };
        let constants: Vec<(&str, f64)> = switches.iter().map(|&(name, on)| (name, on.into())).collect();
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let tests = if purpose == Purpose::Background { [LessEqual, GreaterEqual] } else { [Less, Greater] };
        let colors: Option<Option<wgpu::ColorTargetState>> = is_shaded.then(|| Some(target.color.into()));
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: LABEL,
            layout: Some(&self.layouts[layout]),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(entries[0]),
                compilation_options: options.clone(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                front_face: if faces.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!faces.double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: target.depth,
                depth_write_enabled: Some(purpose != Purpose::Background),
                depth_compare: Some(tests[usize::from(target.reversed_depth)]),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: target.samples, ..Default::default() },
            fragment: (is_shaded || faces.clipped).then_some(wgpu::FragmentState {
                module,
                entry_point: Some(entries[1]),
                compilation_options: options,
                targets: colors.as_slice(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
