//! Device loss, and GPU timing.

use basrelief::ErrorKind;
use basrelief::gpu::{self, PatchBuffer, Target};
use wgpu::TextureFormat::{Depth32Float, Rgba8Unorm};

use super::*;

#[test]
fn a_lost_device_is_an_error_wherever_it_is_met() {
    let (scene, mut tessellator) = (cube([stone()], DVec3::ZERO, false), Tessellator::new());
    let (frame, target) =
        (tessellator.frame(&scene, &view_of_cube(DVec3::ZERO)).unwrap(), Target::new(Rgba8Unorm, Depth32Float));
    for was_used in [false, true] {
        let (device, queue) = own_device(wgpu::Features::empty());
        let mut renderer = gpu::Renderer::new(&device, &queue, target, BUDGET).unwrap();
        let mut patches = PatchBuffer::new(&device, &queue, BUDGET).unwrap();
        renderer.shade_like(&Renderer::new().shadows(true)).unwrap();
        if was_used {
            renderer.prepare(&frame).unwrap();
            patches.update(&frame, DVec3::ZERO).unwrap();
        }
        device.destroy();
        let errors = [
            renderer.prepare(&frame).unwrap_err(),
            renderer.prepare(&frame).unwrap_err(),
            patches.update(&frame, DVec3::ZERO).unwrap_err(),
            gpu::Renderer::new(&device, &queue, target, BUDGET).unwrap_err(),
            PatchBuffer::new(&device, &queue, BUDGET).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.kind() == ErrorKind::DeviceLost), "{errors:?}");
        assert_eq!(patches.materials().count(), 0);
    }
}

#[test]
fn after_a_loss_the_next_draw_opens_a_new_device_and_gives_the_same_picture() {
    let (scene, mut tessellator, mut gpu) =
        (cube([stone()], DVec3::ZERO, false), Tessellator::new(), Offscreen::new(BUDGET).unwrap());
    let view = view_of_cube(DVec3::ZERO);
    gpu.shade_like(&Renderer::new().shadows(true).ambient(0.5)).unwrap();
    let before = draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap()).0;
    gpu.device().destroy();
    let error = gpu.draw(&tessellator.frame(&scene, &view).unwrap(), &mut before.clone()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeviceLost, "{error}");
    // This frame has no deltas.
    assert!(draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap()).0 == before);
}

#[test]
fn the_gpus_time_is_a_part_of_the_draws() {
    let (scene, mut tessellator, mut gpu) = (terrain(129).0, Tessellator::new(), Offscreen::new(BUDGET).unwrap());
    let frame = tessellator.frame(&scene, &View::look_at([40.0, 50.0, 150.0], [64.0, 10.0, 64.0], SIZE)).unwrap();
    for shadows in [false, true, false] {
        gpu.shade_like(&Renderer::new().shadows(shadows)).unwrap();
        let clock = std::time::Instant::now();
        let time = draw(&mut gpu, &frame).1.gpu_time;
        assert_eq!(time.is_some(), gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY));
        assert!(time.is_none_or(|time| !time.is_zero() && time < clock.elapsed()), "{time:?}");
    }
}
