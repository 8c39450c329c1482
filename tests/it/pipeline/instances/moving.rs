use std::collections::{HashMap, HashSet};

use basrelief::glam::Vec3;

use super::*;

/// An engine's copy of a piece, built only from the deltas.
#[derive(Debug, PartialEq)]
struct Held {
    mesh: Mesh,
    transform: [[f64; 3]; 4],
    views: [bool; 2],
}

impl Held {
    fn new(piece: &Piece) -> Self {
        Self { mesh: expanded(&piece.unplaced()), transform: piece.transform(), views: views(piece) }
    }
}

fn views(piece: &Piece) -> [bool; 2] {
    [piece.is_in_view(), piece.is_in_shadow_view(0)]
}

/// Returns how many pieces moved, and how many switched views.
fn follow(engine: &mut HashMap<PieceId, Held>, frame: &Frame) -> [usize; 2] {
    for id in frame.removed() {
        assert!(engine.remove(id).is_some() && frame.appeared().all(|piece| piece.id() != *id));
    }
    for piece in frame.moved() {
        let before = std::mem::replace(&mut engine.get_mut(&piece.id()).unwrap().transform, piece.transform());
        let [a, b] = [before, piece.previous_transform()].map(|it| DAffine3::from_cols_array_2d(&it));
        assert!(a.abs_diff_eq(b, 1e-5), "{a} {b}");
    }
    for piece in frame.switched() {
        let before = std::mem::replace(&mut engine.get_mut(&piece.id()).unwrap().views, views(&piece));
        assert!(before == [piece.was_in_view(), piece.was_in_shadow_view(0)] && before != views(&piece));
    }
    frame
        .appeared()
        .for_each(|piece| assert!(piece.is_new() && engine.insert(piece.id(), Held::new(&piece)).is_none()));
    let moved: HashSet<_> = frame.moved().chain(frame.appeared()).map(|piece| piece.id()).collect();
    let mut meshes = HashMap::new();
    for piece in frame.pieces() {
        assert_eq!(engine[&piece.id()], Held::new(&piece));
        assert!(moved.contains(&piece.id()) || piece.previous_transform() == piece.transform());
        assert_eq!(*meshes.entry(piece.mesh_key()).or_insert(&engine[&piece.id()].mesh), &engine[&piece.id()].mesh);
    }
    assert_eq!((frame.pieces().count(), frame.piece_count()), (engine.len(), engine.len()));
    [frame.moved().count(), frame.switched().count()]
}

fn edit(rng: &mut Rng, scene: &mut Scene) {
    let all: Vec<_> = scene.instances().collect();
    let ((id, prototype, columns), material) = (all[rng.usize(..all.len())], scene.materials().next().unwrap().0);
    let transform = DAffine3::from_cols_array_2d(&columns);
    let turned = DAffine3 { matrix3: DMat3::from_rotation_x(0.05) * transform.matrix3, ..transform };
    match rng.u8(..16) {
        0 => scene.hide_instance(id, rng.bool()),
        1 => scene
            .remove_instance(id)
            .and_then(|()| scene.add_instance(prototype, rigid(rng, 6.0).to_cols_array_2d()))
            .map(drop),
        2 => scene.move_instance(id, affine(rng, 7.0).to_cols_array_2d()),
        3 if rng.u8(..4) == 0 => {
            scene.write_heights(material, [rng.u32(..16), rng.u32(..16)], 2, &[rng.f32() * 1.5; 4])
        }
        4 if rng.u8(..8) == 0 => {
            scene.set_material(material, scene.material(material).unwrap().clone().height_scale(0.2 * rng.f64()))
        }
        _ => scene.move_instance(id, (DAffine3::from_translation(direction(rng) * 0.2) * turned).to_cols_array_2d()),
    }
    .unwrap();
}

#[test]
fn the_deltas_tell_an_engine_of_every_move_and_a_waiting_frame_equals_a_new_one() {
    let mut told = [0; 2];
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let ((mut scene, _), pool, is_streamed) = (field(rng, 9), HeldPool::default(), seed % 2 == 1);
        let (mut tessellator, mut engine) = (if is_streamed { pool.stream(quick()) } else { quick() }, HashMap::new());
        let (mut eye, mut view) = (onlooker(rng), None);
        for step in 0..30 {
            (0..rng.u8(..4)).for_each(|_| edit(rng, &mut scene));
            eye = if step % 8 == 7 {
                onlooker(rng)
            } else {
                Eye::new(eye.at, eye.target + direction(rng) * f64::from(rng.u8(..2)))
            };
            let plain = eye.view().pixel_error(1.5).occlusion(seed % 3 == 0).lamp_shadow_view([0.0, 6.0, 0.0], 9.0);
            let view = view.insert(if step == 20 { plain.max_triangles(3000) } else { plain.detail(step != 12) });
            if step == 25 {
                tessellator = tessellator.cache_bytes(64 << 20);
            }
            let frame = tessellator.frame(&scene, view).unwrap();
            told = [0, 1].map({
                let own = follow(&mut engine, &frame);
                move |it| told[it] + own[it]
            });
            if !is_streamed && step % 4 == 3 {
                let listed =
                    |frame: &Frame| (frame.pieces().map(|it| (it.id(), views(&it))).collect::<Vec<_>>(), frame.error());
                assert_eq!(listed(&frame), listed(&quick().frame(&scene, view).unwrap()), "{seed} {step}");
            }
            pool.run();
        }
        let view = view.unwrap();
        assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)), "{seed}");
        assert!(tessellator.frame(&scene, &view).unwrap().error() <= 1.5, "{seed}");
    }
    assert!(told[0] > 100 && told[1] > 100, "{told:?}");
}

#[test]
fn a_rigid_move_keeps_every_piece_whose_level_stays() {
    for (seed, distance) in (0..6).zip([3.0, 14.0, 200.0].into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let (first, step) = (affine(rng, 0.0), rigid(rng, 40.0));
        let (Twins { mut instanced, id, .. }, mut tessellator) = (Twins::new(seed, 0.5, first), quick());
        let eye = rigid(rng, 0.0) * DAffine3::from_translation(DVec3::Z * distance);
        let view = |eye: DAffine3| View::from_transform(eye.to_cols_array_2d(), SIZE).culling(false);
        let before = whole(&tessellator.frame(&instanced, &view(eye)).unwrap());

        // The camera moves with the instance, and the transform is rounded to `f32` as an engine's would be.
        let rounded = (step * first).to_cols_array_2d().map(|column| column.map(|it| f64::from(it as f32)));
        instanced.move_instance(id, rounded).unwrap();
        let frame = tessellator.frame(&instanced, &view(step * eye)).unwrap();
        assert_eq!((frame.appeared().count(), frame.removed().len()), (0, 0), "{seed}");
        assert_eq!(frame.moved().count(), frame.piece_count());
        for (from, to) in before.positions.iter().zip(whole(&frame).positions) {
            assert!(step.transform_point3(Vec3::from(*from).as_dvec3()).distance(Vec3::from(to).as_dvec3()) < 1e-4);
        }
        assert_eq!(tessellator.frame(&instanced, &view(step * eye)).unwrap().moved().count(), 0);
    }
}

#[test]
fn a_streamed_instance_is_closed_and_tells_its_error_all_the_way_in_and_out() {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let (twins, pool, towards) = (Twins::new(seed, 0.0, affine(rng, 0.0)), HeldPool::default(), direction(rng));
        let (mut tessellator, mut least) = (pool.stream(quick()), f64::MAX);
        for step in -20..=20_i32 {
            let eye = Eye::new(towards * 2.2 * 1.2_f64.powi(step.abs()), DVec3::ZERO);
            let frame = tessellator.frame(&twins.instanced, &eye.view().culling(false)).unwrap();
            let mesh = whole(&frame);
            assert!(open_edges([&mesh]).is_empty() && volume([&mesh]) > 0.1, "{seed} {step}");
            if step % 4 == 0 {
                assert!(error_on_screen(&twins.loose, &frame, &eye) <= frame.error() + 0.02, "{seed} {step}");
            }
            least = if step.abs() < 4 { least.min(frame.error()) } else { least };
            pool.run();
        }
        assert!(least <= 1.0, "{seed}: {least}");
    }
}

#[test]
fn far_instances_share_one_mesh_and_cost_little_each() {
    let Twins { mut instanced, .. } = Twins::new(4, 0.5, DAffine3::IDENTITY);
    let (prototype, rng) = (instanced.instances().next().unwrap().1, &mut Rng::with_seed(4));
    let (view, mut tessellator) = (Eye::new([0.0, 0.0, 80.0], [0.0; 3]).view(), quick());
    let mut measure = |scene: &Scene| {
        let keys: HashSet<u64> = tessellator.frame(scene, &view).unwrap().pieces().map(|it| it.mesh_key()).collect();
        (keys.len(), tessellator.cut_bytes())
    };
    let (keys, bytes) = measure(&instanced);
    for _ in 0..2000 {
        let transform = DAffine3::from_translation(DVec3::Z * -300.0) * affine(rng, 50.0);
        instanced.add_instance(prototype, transform.to_cols_array_2d()).unwrap();
    }
    let (more_keys, more_bytes) = measure(&instanced);
    // The only meshes are the plain one and its mirror image, whatever the scale.
    assert!(
        more_keys == 2 * keys && more_bytes - bytes < 2000 * (1500 + 500 * keys),
        "{more_keys} {}",
        more_bytes - bytes
    );
}
