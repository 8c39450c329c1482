//! Reads back what the includable shader gives an engine's own vertex shader.

use std::collections::{BTreeMap, HashMap};

use basrelief::geometry::ConvexVolume;
use basrelief::gpu::PatchBuffer;
use basrelief::{Buffers, Piece};

use super::*;

const CAPTURE: &str = "
struct Captured { count: atomic<u32>, vertices: array<array<u32, 10>> }
@group(0) @binding(0) var<storage, read_write> captured: Captured;

@vertex
fn main(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
    let vertex = basrelief_expand(index, instance);
    let position = bitcast<vec3u>(vertex.position);
    let uvs = bitcast<vec4u>(vec4f(vertex.uv, vertex.lightmap_uv));
    captured.vertices[atomicAdd(&captured.count, 1u)] =
        array(instance, vertex.entry.z, index - vertex.entry.z, position.x, position.y, position.z, uvs.x, uvs.y, uvs.z, uvs.w);
    return vec4f(0.0);
}";

/// A position, texture coordinates and lightmap coordinates.
type Vertex = [f32; 7];

/// The vertices of each piece of the frame's first shadow view, by vertex index.
fn capture(frame: &Frame, origin: DVec3) -> Vec<BTreeMap<u32, Vertex>> {
    use wgpu::BufferUsages as Usages;
    let (device, queue) = own_device(wgpu::Features::VERTEX_WRITABLE_STORAGE);
    let mut patches = PatchBuffer::new(&device, &queue, BUDGET).unwrap();
    patches.update(frame, origin).unwrap();

    let size = 40 * (3 * frame.triangle_count() + 1) as u64;
    let captured = buffer(&device, size, Usages::STORAGE | Usages::COPY_SRC);
    let readback = buffer(&device, size, Usages::MAP_READ | Usages::COPY_DST);
    let storage = wgpu::BufferBindingType::Storage { read_only: false };
    let ty = wgpu::BindingType::Buffer { ty: storage, has_dynamic_offset: false, min_binding_size: None };
    let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX, ty, count: None }];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: captured.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    let bind_group_layouts = &[Some(&layout), Some(patches.bind_group_layout())];
    let source = wgpu::ShaderSource::Wgsl((PatchBuffer::wgsl(1) + CAPTURE).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let format = wgpu::TextureFormat::Depth32Float;
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(
            &device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() }),
        ),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: None,
        multiview_mask: None,
        cache: None,
    });

    let (mut encoder, depth) =
        (device.create_command_encoder(&Default::default()), attachment(&device, [1, 1], format, 1));
    let depth_stencil_attachment = cleared_depth(&depth, 1.0);
    let mut pass =
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.set_bind_group(1, patches.bind_group(), &[]);
    patches.draw_shadow_view(&mut pass, 0);
    patches.draw_shadow_view(&mut pass, usize::MAX);
    drop(pass);
    encoder.copy_buffer_to_buffer(&captured, 0, &readback, 0, size);
    queue.submit([encoder.finish()]);

    let words: Vec<u32> =
        read(&device, &readback).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let mut pieces: BTreeMap<[u32; 2], BTreeMap<u32, Vertex>> = BTreeMap::new();
    for &[instance, first, number, ref rest @ ..] in &words[1..].as_chunks::<10>().0[..words[0] as usize] {
        pieces.entry([instance, first]).or_default().insert(number, rest.map(f32::from_bits));
    }
    pieces.into_values().collect()
}

fn on_the_processor(piece: &Piece, origin: DVec3) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let count = piece.vertex_count();
    let (mut positions, mut uvs, mut lightmap) = (vec![[0.0; 3]; count], vec![[0.0; 2]; count], vec![[0.0; 2]; count]);
    let mut triangles = vec![[0; 3]; piece.triangle_count()];
    let buffers = Buffers::new(&mut positions, &mut triangles).origin(origin);
    piece.expand(&mut buffers.uvs(&mut uvs).lightmap_uvs(&mut lightmap)).unwrap();
    let vertices =
        positions.into_iter().zip(uvs).zip(lightmap).map(|(([x, y, z], [u, v]), [s, t])| [x, y, z, u, v, s, t]);
    (vertices.collect(), triangles)
}

/// Texture coordinates may be whole repeats apart.
fn are_alike(one: &Vertex, other: &Vertex) -> bool {
    let gaps = (0..7).map(|field| (field, one[field] - other[field]));
    gaps.map(|(field, gap)| if (3..5).contains(&field) { gap - gap.round() } else { gap }).all(|gap| gap.abs() < 1e-5)
}

/// Edges without an opposite half-edge, with only bit-equal positions welded.
fn open_edges(triangles: &[[Vertex; 3]]) -> usize {
    let mut balance: HashMap<[[u32; 3]; 2], i32> = HashMap::new();
    for triangle in triangles {
        let corners = triangle.map(|corner| [0, 1, 2].map(|axis| (corner[axis] + 0.0).to_bits()));
        for [from, to] in [[0, 1], [1, 2], [2, 0]].map(|ends| ends.map(|end| corners[end])) {
            *balance.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().filter(|&&count| count != 0).count()
}

#[test]
fn the_shader_gives_the_frames_own_vertices_and_they_are_closed() {
    let others = [
        Material::new(bumps(300, 200)).height_scale(-0.2),
        Material::plain(),
        stone().edge_fade(0.3),
        Material::plain(),
    ];
    for (centre, rounded) in [(DVec3::ZERO, false), (DVec3::ZERO, true), (DVec3::new(-1e7, 255.9, 5e6), false)] {
        let scene = cube([stone()].into_iter().chain(others.clone()), centre, rounded);
        let view = View::look_at(centre + DVec3::new(1.1, 1.3, 1.5), centre, SIZE).culling(false);
        let mut tessellator = Tessellator::new();
        let frame = tessellator.frame(&scene, &view.shadow_view(ConvexVolume::default())).unwrap();
        let origin = centre + DVec3::new(0.3, -0.7, 0.1);
        let (mut captured, mut triangles) = (capture(&frame, origin), Vec::new());
        for piece in frame.pieces().filter(|piece| piece.triangle_count() > 0) {
            let (expected, own) = on_the_processor(&piece, origin);
            let found = captured.iter().position(|vertices| {
                own.as_flattened()
                    .iter()
                    .all(|it| vertices.get(it).is_some_and(|vertex| are_alike(vertex, &expected[*it as usize])))
                    && vertices.len() <= expected.len()
            });
            let vertices = captured.swap_remove(found.unwrap_or_else(|| panic!("{piece:?} is missing")));
            triangles.extend(own.iter().map(|triangle| triangle.map(|number| vertices[&number])));
        }
        assert!(triangles.len() > 3000 && captured.is_empty(), "{} are left over", captured.len());
        assert_eq!(open_edges(&triangles), 0);
    }
}
