//! The attachments of a caller's render pass, and the pipelines that suit them.

use wgpu::TextureFormat;

/// The formats of the render pass that a [`Renderer`](super::Renderer) draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub(super) color: TextureFormat,
    pub(super) depth: TextureFormat,
    samples: u32,
    pub(super) reversed_depth: bool,
}

/// What a pipeline draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Surfaces(Style),
    Background,
}

/// What the pipelines for surfaces differ in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Style {
    pub mirrored: bool,
    pub clipped: bool,
    pub double_sided: bool,
}

impl Target {
    /// One colour attachment and a depth attachment, with one sample a pixel.
    ///
    /// sRGB and floating-point formats get linear light; others get sRGB-encoded values. Depth runs from 0 at the
    /// view's near plane to 1 at its far plane, so clear it to 1.
    pub fn new(color: TextureFormat, depth: TextureFormat) -> Self {
        Self { color, depth, samples: 1, reversed_depth: false }
    }

    /// The attachments' sample count.
    #[must_use]
    pub fn samples(mut self, count: u32) -> Self {
        self.samples = count;
        self
    }

    /// Depth runs from 1 at the near plane to 0 at the far plane, so clear it to 0. With a floating-point format
    /// that is precise at any distance.
    #[must_use]
    pub fn reversed_depth(mut self, on: bool) -> Self {
        self.reversed_depth = on;
        self
    }

    fn is_linear(self) -> bool {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        self.color.has_srgb_suffix() || matches!(self.color, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }

    /// `layouts` are those of the patches, the look and a material.
    pub(super) fn pipeline(
        self,
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        layouts: [&wgpu::BindGroupLayout; 3],
        purpose: Purpose,
    ) -> wgpu::RenderPipeline {
        use wgpu::CompareFunction::{Greater, GreaterEqual, Less, LessEqual};
        let (entries, groups, tests, Style { mirrored, clipped, double_sided }) = match purpose {
            Purpose::Surfaces(style) => (["expand", "shade"], 3, [Less, Greater], style),
            Purpose::Background => (["cover", "background"], 2, [LessEqual, GreaterEqual], Style::default()),
        };
        let constants = [("clipped", clipped), ("linear_output", self.is_linear())].map(|(name, on)| (name, on.into()));
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let label: wgpu::Label<'_> = Some("basrelief");
        let layout: wgpu::PipelineLayout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &layouts.map(Some)[..groups],
            immediate_size: 0,
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(entries[0]),
                compilation_options: options.clone(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.depth,
                depth_write_enabled: Some(purpose != Purpose::Background),
                depth_compare: Some(tests[usize::from(self.reversed_depth)]),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entries[1]),
                compilation_options: options,
                targets: &[Some(self.color.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
