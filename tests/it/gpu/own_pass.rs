//! The renderer in an engine's own device and pass.

use basrelief::gpu::{Renderer, Target};
use basrelief::{ErrorKind, raster};
use wgpu::TextureFormat::{Depth24Plus, Depth32Float, Rgba8Unorm, Rgba8UnormSrgb};

use super::*;

const PASS_SIZE: [u32; 2] = [256, 160];

/// Draws over red, into a pass whose depth was cleared to `depth`.
fn draw_in_pass(frame: &Frame, color: wgpu::TextureFormat, samples: u32, reversed: bool, depth: f32) -> Vec<u8> {
    let (device, queue) = own_device(wgpu::Features::empty());
    let target = Target::new(color, Depth32Float).samples(samples).reversed_depth(reversed);
    let mut renderer = Renderer::new(&device, &queue, target, BUDGET).unwrap();
    renderer.prepare(frame).unwrap();

    let [resolved, sampled] = [1, samples].map(|count| attachment(&device, PASS_SIZE, color, count));
    let depths = attachment(&device, PASS_SIZE, Depth32Float, samples);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: if samples > 1 { &sampled } else { &resolved },
            depth_slice: None,
            resolve_target: (samples > 1).then_some(&resolved),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::RED), store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: cleared_depth(&depths, depth),
        ..Default::default()
    });
    renderer.draw(&mut pass);
    drop(pass);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = &buffer(&device, u64::from(4 * PASS_SIZE[0] * PASS_SIZE[1]), usage);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * PASS_SIZE[0]), ..Default::default() };
    let texture = resolved.texture();
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    read(&device, buffer)
}

#[test]
fn it_meets_the_passes_depth_and_encoding() {
    let (scene, mut tessellator) = (cube([stone()], DVec3::ZERO, true), Tessellator::new());
    let view = View::look_at([2.0, 1.7, 2.6], [0.0; 3], PASS_SIZE);
    let mut expected = Picture::new(PASS_SIZE[0], PASS_SIZE[1]).unwrap();
    let mut software = raster::Renderer::new().background(raster::Background::Solid([255, 0, 0]));
    software.draw(&tessellator.frame(&scene, &view.clone().depth_range(1.0, 2.8)).unwrap(), &mut expected).unwrap();

    // An engine's depth at a distance of 2.8, in its own projection, must hide what a far plane there would clip.
    let frame = tessellator.frame(&scene, &view.depth_range(1.0, 10.0)).unwrap();
    let wall = (1.0 - 1.0 / 2.8) / (1.0 - 1.0 / 10.0);
    assert_alike("standard depth", expected.as_bytes(), &draw_in_pass(&frame, Rgba8Unorm, 1, false, wall));
    assert_alike(
        "reversed depth, sRGB",
        expected.as_bytes(),
        &draw_in_pass(&frame, Rgba8UnormSrgb, 1, true, 1.0 - wall),
    );

    let smooth = draw_in_pass(&frame, Rgba8UnormSrgb, 4, false, wall);
    let gaps = smooth.iter().zip(expected.as_bytes()).map(|(a, b)| f64::from(a.abs_diff(*b)));
    let mean = gaps.sum::<f64>() / smooth.len() as f64;
    assert!((0.05..1.0).contains(&mean), "four samples differ by {mean}");
}

#[test]
fn a_target_that_cannot_be_drawn_to_is_an_error() {
    let (device, queue) = own_device(wgpu::Features::empty());
    let targets = [
        Target::new(Depth24Plus, Rgba8Unorm),
        Target::new(wgpu::TextureFormat::R32Uint, Depth24Plus),
        Target::new(Rgba8Unorm, Depth24Plus).samples(3),
    ];
    for target in targets {
        let error = Renderer::new(&device, &queue, target, 4096).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Device, "{error}");
        println!("{error}");
    }
}
