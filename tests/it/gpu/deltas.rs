//! Applying deltas gives the same picture as starting from scratch, and costs only the deltas.

use basrelief::geometry::ConvexVolume;
use basrelief::glam::DAffine3;
use basrelief::gpu::PatchBuffer;
use basrelief::{DecalId, Decals, Effort};
use fastrand::Rng;

use super::decals::{painted, splash};
use super::stamps::shoot;
use super::*;
use crate::pipeline::instances::{field, prototype_of, rigid};
use crate::pipeline::world::direction;

#[test]
fn a_history_of_moves_and_edits_leaves_no_trace() {
    for seed in 0..3 {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = cube([stone(), Material::plain()], DVec3::ZERO, seed == 1);
        let (prototype, material) = (prototype_of(&mut scene), scene.materials().next().unwrap().0);
        add_cube(&mut scene, DVec3::ZERO, &[material], false);
        let place =
            |rng: &mut Rng| (DAffine3::from_translation(direction(rng) * 5.0) * rigid(rng, 0.0)).to_cols_array_2d();
        let mut instances: Vec<_> = (0..8).map(|_| scene.add_instance(prototype, place(rng)).unwrap()).collect();
        let (mut decals, mut laid, mut stamps) = (Decals::new(), Vec::<DecalId>::new(), Vec::new());
        let tessellator = Tessellator::new().effort(Effort::Fast);
        let (mut tessellator, mut eye) =
            (if seed == 2 { tessellator.streaming() } else { tessellator }, DVec3::new(2.0, 1.7, 2.6));
        let software = Renderer::new().shadows(seed == 0);
        let [mut follower, mut starter] = [(); 2].map(|()| Offscreen::new(BUDGET).unwrap());
        [&mut follower, &mut starter].into_iter().for_each(|gpu| gpu.shade_like(&software).unwrap());
        for step in 0..60 {
            for _ in 0..3 {
                match rng.u8(..12) {
                    0 | 1 => eye = (eye + direction(rng) * 0.7).clamp_length(2.2, 9.0),
                    2 | 3 => scene.move_instance(*rng.choice(&instances).unwrap(), place(rng)).unwrap(),
                    4 => {
                        scene.remove_instance(instances.swap_remove(rng.usize(..instances.len()))).unwrap();
                        instances.push(scene.add_instance(prototype, place(rng)).unwrap());
                    }
                    5 => laid.push(decals.add(splash(rng, DVec3::ZERO, 1.0)).unwrap()),
                    6 if !laid.is_empty() => decals.remove(laid.swap_remove(rng.usize(..laid.len()))).unwrap(),
                    7 if !laid.is_empty() => {
                        let id = *rng.choice(&laid).unwrap();
                        decals
                            .set(
                                id,
                                decals.get(id).unwrap().clone().tint([rng.f32(), 0.0, 1.0, 1.0]).order(rng.i32(-2..3)),
                            )
                            .unwrap();
                    }
                    8 if stamps.len() < 3 => stamps.extend(shoot(rng, &mut scene, DVec3::ZERO, 0.4)),
                    // A stamp on a removed instance was removed with it.
                    8 => _ = scene.remove_stamp(stamps.remove(0)),
                    9 => scene.write_heights(material, [rng.u32(..80), rng.u32(..60)], 8, &[rng.f32(); 64]).unwrap(),
                    _ => {}
                }
            }
            let view =
                software.with_shadow_casters(View::look_at(eye, [0.0; 3], SIZE).pixel_error(2.0).occlusion(true));
            let frame = tessellator.frame(&scene, &view).unwrap();
            let marks = decals.update(&frame).unwrap();
            // Some frames are never drawn.
            if rng.u8(..8) > 0 {
                draw(&mut starter, &Tessellator::new().frame(&Scene::new(), &view).unwrap());
                let ((followed, _), (anew, _)) = (painted(&mut follower, marks), painted(&mut starter, marks));
                // Where two triangles have the same depth, the order of their draws decides.
                assert!(share_differing(followed.as_bytes(), anew.as_bytes(), 0) < 2e-4, "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn the_host_visits_the_deltas_and_no_other_piece_and_frees_all_in_the_end() {
    let (rng, gpu) = (&mut Rng::with_seed(3), Offscreen::new(1024).unwrap());
    let ((mut scene, instances), mut tessellator) = (field(rng, 30), Tessellator::new().effort(Effort::Fast));
    let mut patches = PatchBuffer::new(gpu.device(), gpu.queue(), BUDGET).unwrap();
    let (mut visited, mut pieces) = (0, 0);
    for step in 0..40 {
        let eye = DVec3::new(f64::from(step) * 0.01, 3.0, 14.0);
        scene.move_instance(instances[20 + step as usize % 10], rigid(rng, 8.0).to_cols_array_2d()).unwrap();
        let view = View::look_at(eye, [0.0; 3], [480, 320]).shadow_view(ConvexVolume::default());
        let frame = tessellator.frame(&scene, &view).unwrap();
        let stats = patches.update(&frame, eye).unwrap();
        let deltas = frame.appeared().chain(frame.moved()).chain(frame.switched()).count() + frame.removed().len();
        assert!(stats.visited_pieces > 0 && stats.visited_pieces <= 2 * deltas, "{deltas}: {stats:?}");
        if step > 0 {
            (visited, pieces) = (visited + stats.visited_pieces, pieces + frame.piece_count());
        }
        // Moving the origin uploads only one pose for the world, and one for each near instance.
        let again = patches.update(&frame, eye + 1.0).unwrap();
        assert!(again.visited_pieces == 0 && again.uploaded_bytes < 1000, "{again:?}");
    }
    assert!(visited < pieces / 5, "{visited} of {pieces}");

    // Only idle meshes stay resident after their pieces are removed, and a plain frame has no meshes but those of
    // instances.
    let plain = cube([Material::plain()], DVec3::ZERO, false);
    let mut patches = PatchBuffer::new(gpu.device(), gpu.queue(), BUDGET).unwrap();
    let resident = [&Scene::new(), &plain, &Scene::new()].map(|scene| {
        patches
            .update(&tessellator.frame(scene, &view_of_cube(DVec3::ZERO)).unwrap(), DVec3::ZERO)
            .unwrap()
            .resident_bytes
    });
    assert!(resident[1] > resident[0] && resident[2] == resident[0], "{resident:?}");
}

#[test]
fn moving_an_instance_sends_its_pose_alone() {
    let mut scene = cube([stone()], DVec3::ZERO, false);
    let (prototype, mut gpu, mut tessellator) =
        (prototype_of(&mut scene), Offscreen::new(BUDGET).unwrap(), Tessellator::new());
    let at = |index: u32, lift: f64| {
        DAffine3::from_translation([f64::from(index) * 3.0 - 30.0, lift, 0.0].into()).to_cols_array_2d()
    };
    let ids: Vec<_> = (0..20).map(|index| scene.add_instance(prototype, at(index, 0.0)).unwrap()).collect();
    let view = View::look_at([0.0, 9.0, 30.0], [0.0; 3], SIZE).orthographic(50.0).pixel_error(0.1);
    let first = draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap()).1;
    assert_eq!((first.uploaded_patches, first.draw_calls), (1, 1));
    scene.move_instance(ids[7], at(7, 4.0)).unwrap();
    let (picture, moved) = draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap());
    assert!(moved.visited_pieces == 1 && moved.uploaded_bytes < 128 && picture == cold(&scene, &view), "{moved:?}");
}
