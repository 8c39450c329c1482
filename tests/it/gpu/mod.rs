//! The feature `gpu`. These need an adapter; Mesa's software one will do.

#[cfg(feature = "cli")]
mod command;
mod decals;
mod deltas;
mod devices;
mod expansion;
mod layers;
#[cfg(feature = "io")]
mod level;
mod own_pass;
mod pictures;
mod residency;
mod shadows;
mod stamps;

use std::sync::mpsc;

use basrelief::glam::DVec3;
use basrelief::gpu::{Offscreen, UploadStats, wgpu};
use basrelief::raster::{Picture, Renderer, ViewMode};
use basrelief::{ColorMap, Frame, HeightMap, Material, MaterialId, Polygon, Scene, Tessellator, View};

const SIZE: [u32; 2] = [240, 160];
const BUDGET: usize = 16 << 20;

fn bumps(width: u32, height: u32) -> HeightMap {
    let wave = |index: u32, count: u32, waves: f32| (index as f32 / count as f32 * waves * std::f32::consts::TAU).sin();
    let value = |x, y| 0.5 + 0.3 * wave(x, width, 3.0) * wave(y, height, 2.0) + 0.1 * wave(x + y, width, 7.0);
    HeightMap::from_fn(width, height, value).unwrap()
}

fn stripes(width: u32, height: u32) -> ColorMap {
    let pixel = |x: u32, y: u32| [60 + x * 190 / width, 250 - y * 190 / height, 90 + (x / 5 + y / 7) % 2 * 120, 255];
    let bytes = (0..width * height).flat_map(|index| pixel(index % width, index / width)).map(|value| value as u8);
    ColorMap::from_rgba8(width, height, bytes.collect::<Vec<u8>>()).unwrap()
}

fn stone() -> Material {
    Material::new(bumps(96, 80)).height_scale(0.15).color_map(stripes(75, 50))
}

/// A closed cube of side 2 around `centre`. Its faces take the materials in turn, and every other one is mirrored.
fn add_cube(scene: &mut Scene, centre: DVec3, materials: &[MaterialId], rounded: bool) {
    let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    for (index, normal) in normals.enumerate() {
        let right = DVec3::new(normal.z, normal.x, normal.y);
        let up = normal.cross(right);
        let repeats = [if index % 2 == 0 { 1.7 } else { -1.7 }, 2.0];
        let face = Polygon::quad(normal - right - up, 2.0 * right, 2.0 * up, repeats);
        let face = face.lightmap_uvs([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        let corners: Vec<DVec3> = face.corners().collect();
        let face = if rounded { face.normals(corners) } else { face };
        scene.add_polygon(face.translate(centre), materials[index % materials.len()]).unwrap();
    }
}

fn cube(materials: impl IntoIterator<Item = Material>, centre: DVec3, rounded: bool) -> Scene {
    let mut scene = Scene::new();
    let ids: Vec<MaterialId> = materials.into_iter().map(|material| scene.add_material(material).unwrap()).collect();
    add_cube(&mut scene, centre, &ids, rounded);
    scene
}

fn view_of_cube(centre: DVec3) -> View {
    View::look_at(centre + DVec3::new(2.0, 1.7, 2.6), centre, SIZE)
}

fn terrain(side: u32) -> (Scene, MaterialId) {
    let (mut scene, map) = (Scene::new(), bumps(side, side));
    let ground = Polygon::terrain(&map, [1.0; 2]);
    let id = scene
        .add_material(Material::terrain(map).height_scale(f64::from(side) / 6.0).color_map(stripes(129, 65)))
        .unwrap();
    scene.add_polygon(ground, id).unwrap();
    (scene, id)
}

fn draw(gpu: &mut Offscreen, frame: &Frame) -> (Picture, UploadStats) {
    let mut picture = Picture::new(SIZE[0], SIZE[1]).unwrap();
    let stats = gpu.draw(frame, &mut picture).unwrap();
    (picture, stats)
}

#[track_caller]
fn compare_frame(gpu: &mut Offscreen, name: &str, frame: &Frame, mut software: Renderer) -> (UploadStats, f64) {
    let mut expected = Picture::new(SIZE[0], SIZE[1]).unwrap();
    assert!(software.draw(frame, &mut expected).unwrap().triangles > 0, "{name} shows nothing");
    gpu.shade_like(&software).unwrap();
    let (picture, stats) = draw(gpu, frame);
    (stats, assert_alike(name, expected.as_bytes(), picture.as_bytes()))
}

#[track_caller]
fn compare(gpu: &mut Offscreen, name: &str, scene: &Scene, view: &View, software: Renderer) -> (UploadStats, f64) {
    let view = software.with_shadow_casters(view.clone());
    compare_frame(gpu, name, &Tessellator::new().frame(scene, &view).unwrap(), software)
}

fn cold(scene: &Scene, view: &View) -> Picture {
    draw(&mut Offscreen::new(BUDGET).unwrap(), &Tessellator::new().frame(scene, view).unwrap()).0
}

/// The share of pixels at which two pictures differ by more than this in some channel.
fn share_differing(one: &[u8], other: &[u8], above: u8) -> f64 {
    assert_eq!(one.len(), other.len());
    let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > above);
    one.chunks(4).zip(other.chunks(4)).filter(differs).count() as f64 * 4.0 / one.len() as f64
}

/// Asserts that two pictures match, except for rounding and mip selection. The software renderer uses one mip level per
/// block of samples, which shows on stripes in a small perspective picture. Returns the fraction of pixels that differ
/// by more than 2.
#[track_caller]
fn assert_alike(name: &str, one: &[u8], other: &[u8]) -> f64 {
    let [slightly, visibly] = [2, 16].map(|above| share_differing(one, other, above));
    println!(
        "{name}: {:.3}% of pixels differ by more than 2, {:.3}% by more than 16",
        slightly * 100.0,
        visibly * 100.0
    );
    assert!(slightly < 0.05 && visibly < 0.01, "{name}: {slightly} differ slightly and {visibly} visibly");
    slightly
}

/// A device as an engine would make one.
fn own_device(required_features: wgpu::Features) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }))
        .unwrap()
}

fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn attachment(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

fn cleared_depth(view: &wgpu::TextureView, depth: f32) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(depth), store: wgpu::StoreOp::Discard });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

fn read(device: &wgpu::Device, buffer: &wgpu::Buffer) -> Vec<u8> {
    let (sender, receiver) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap().unwrap();
    buffer.get_mapped_range(..).unwrap().to_vec()
}
