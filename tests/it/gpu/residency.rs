//! The budget, the deltas and the count of draw calls.

use basrelief::ErrorKind;
use basrelief::gpu::PatchBuffer;

use super::*;

fn flight(step: u32) -> View {
    let (sine, cosine) = (f64::from(step) * 0.5).sin_cos();
    let eye = DVec3::new(256.0 + 150.0 * sine, 90.0 + 8.0 * f64::from(step), 256.0 + 150.0 * cosine);
    View::look_at(eye, [256.0, 0.0, 256.0], SIZE).pixel_error(0.3)
}

#[test]
fn only_deltas_are_sent() {
    let (scene, mut tessellator, mut gpu) = (terrain(513).0, Tessellator::new(), Offscreen::new(BUDGET).unwrap());
    let mut stats = |view: View| draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap()).1;
    let first = stats(flight(0));
    assert!(first.uploaded_patches > 4 && first.uploaded_map_bytes > 0);
    let again = stats(flight(0));
    assert_eq!((again.uploaded_bytes, again.uploaded_map_bytes, again.resident_bytes), (0, 0, first.resident_bytes));
    let nudged = stats(View::look_at(flight(0).eye() + 0.01, [256.0, 0.0, 256.0], SIZE).pixel_error(0.3));
    assert!(nudged.uploaded_bytes < first.uploaded_bytes / 10, "{nudged:?}");
    assert!(stats(flight(6)).uploaded_patches > 0);
    assert_eq!(stats(flight(0)).uploaded_patches, 0);
}

#[test]
fn a_tight_budget_evicts_and_never_changes_the_picture() {
    let (scene, mut tessellator, mut roomy) = (terrain(513).0, Tessellator::new(), Offscreen::new(BUDGET).unwrap());
    let frames: Vec<_> = (0..12).map(|step| tessellator.frame(&scene, &flight(step)).unwrap().snapshot()).collect();
    let expected: Vec<Picture> = frames.iter().map(|it| draw(&mut roomy, &it.frame()).0).collect();
    // The largest frame fits only if it is packed with hardly a gap.
    let fits = |budget: usize| {
        let mut patches = PatchBuffer::new(roomy.device(), roomy.queue(), budget).unwrap();
        frames.iter().all(|it| patches.update(&it.frame(), DVec3::ZERO).is_ok())
    };
    let budgets: Vec<usize> = (1..BUDGET / 1024).map(|kibibytes| kibibytes * 1024).collect();
    let budget = budgets[budgets.partition_point(|&budget| !fits(budget))];
    let (mut tight, mut evicted) = (Offscreen::new(budget).unwrap(), 0);
    for step in (0..12).chain([3, 11, 0, 7, 1]) {
        let (picture, stats) = draw(&mut tight, &tessellator.frame(&scene, &flight(step)).unwrap());
        assert!(picture == expected[step as usize] && stats.resident_bytes <= budget, "step {step}");
        evicted += stats.evicted_patches;
    }
    assert!(evicted > 20);
}

#[test]
fn a_frame_past_the_budget_is_refused_and_the_next_is_drawn() {
    let (scene, mut tessellator, mut gpu) = (terrain(513).0, Tessellator::new(), Offscreen::new(2048).unwrap());
    let plain = flight(0).detail(false);
    let before = draw(&mut gpu, &tessellator.frame(&scene, &plain).unwrap()).0;
    let error = gpu.draw(&tessellator.frame(&scene, &flight(0)).unwrap(), &mut before.clone()).unwrap_err();
    assert_eq!((error.kind(), error.subject()), (ErrorKind::LimitExceeded, "GPU budget"));
    assert_eq!(draw(&mut gpu, &tessellator.frame(&scene, &plain).unwrap()).0, before);
    assert_eq!(Offscreen::new(0).unwrap_err().kind(), ErrorKind::InvalidSetting);
}

#[test]
fn equal_patches_share_an_upload_and_a_draw_call() {
    let mut scene = Scene::new();
    let ids = [stone(), Material::plain()].map(|material| scene.add_material(material).unwrap());
    for index in 0..100 {
        add_cube(&mut scene, DVec3::new(f64::from(index % 10), 0.0, f64::from(index / 10)) * 3.0, &ids, false);
    }
    let (mut tessellator, view) = (Tessellator::new(), View::look_at([14.0, 14.0, 40.0], [14.0, 0.0, 14.0], SIZE));
    let frame = tessellator.frame(&scene, &view.pixel_error(0.25)).unwrap();
    let stats = draw(&mut Offscreen::new(BUDGET).unwrap(), &frame).1;
    let large = || frame.pieces().filter(|it| it.triangle_count() > 32).filter_map(|it| it.patch());
    let kinds: std::collections::HashSet<_> =
        large().map(|it| (it.key(), it.placement(DVec3::ZERO).is_flipped)).collect();
    assert!(frame.piece_count() > 1000 && large().count() > 5 * kinds.len(), "{} of {}", kinds.len(), large().count());
    assert!(stats.draw_calls == kinds.len() + 2 && stats.uploaded_patches < frame.piece_count() / 5, "{stats:?}");
}
