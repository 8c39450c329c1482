//! Random flights and edits, of the scene and of the decals.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::oracle::*;
use super::*;
use crate::pipeline::instances::{affine, field, rigid};
use crate::pipeline::level::{seeds, solid};

struct History {
    rng: Rng,
    scene: Scene,
    eye: Eye,
    velocity: DVec3,
    options: u8,
    decals: Decals,
    stencils: BTreeMap<DecalId, Stencil>,
}

impl History {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let scene = match seed % 4 {
            0 => solid(rng.u64(..)),
            1 => World::closed(&mut rng, 0.5).scene,
            _ => field(&mut rng, 3).0,
        };
        let (eye, (decals, stencils)) = (Eye::new(direction(&mut rng).abs() * 4.0, DVec3::ZERO), Default::default());
        let mut history = Self { rng, scene, eye, velocity: DVec3::ZERO, options: 0, decals, stencils };
        (0..4).for_each(|_| history.add());
        history
    }

    fn instance(&mut self) -> Option<(InstanceId, DAffine3)> {
        let all: Vec<_> = self.scene.instances().map(|it| (it.0, DAffine3::from_cols_array_2d(&it.2))).collect();
        self.rng.choice(all)
    }

    fn stencil(&mut self) -> Stencil {
        let (instance, rng) = (self.instance(), &mut self.rng);
        let centre = instance.map_or(DVec3::ZERO, |it| it.1.translation) + direction(rng);
        let instance = instance.filter(|_| rng.u8(..3) > 0);
        Stencil { instance, is_off_instances: instance.is_none() && rng.u8(..5) == 0, ..Stencil::random(rng, centre) }
    }

    fn add(&mut self) {
        let stencil = self.stencil();
        self.stencils.insert(self.decals.add(stencil.decal()).unwrap(), stencil);
    }

    fn edit_decals(&mut self) {
        match (self.rng.u8(..12), self.rng.choice(self.stencils.keys().copied().collect::<Vec<_>>())) {
            (0 | 1, _) => self.add(),
            (2 | 3, Some(id)) => {
                self.stencils.remove(&id);
                self.decals.remove(id).unwrap();
            }
            (4 | 5, Some(id)) => {
                let stencil = if self.rng.bool() { self.stencil() } else { self.stencils[&id] };
                self.stencils.insert(id, stencil);
                self.decals.set(id, stencil.decal().order(self.rng.i32(-1..2))).unwrap();
            }
            _ => {}
        }
    }

    fn step(&mut self) -> View {
        (0..2).for_each(|_| self.edit_decals());
        let (instance, Self { rng, scene, eye, velocity, options, .. }) = (self.instance(), &mut *self);
        let (id, material) = scene.materials().next().unwrap();
        match (rng.u8(..24), instance) {
            (0 | 1, _) => {
                let (Eye { at, target }, centre) =
                    (Eye::orbiting(rng), instance.map_or(DVec3::ZERO, |it| it.1.translation));
                *eye = Eye::new(centre + at, centre + target);
            }
            (2..5, _) => *velocity = direction(rng) * 0.15,
            (5 | 6, _) => {
                let map = material.heights().unwrap();
                let corner = [map.width(), map.height()].map(|side| rng.u32(..side - 3));
                scene.write_heights(id, corner, 4, &[rng.f32(); 16]).unwrap();
            }
            (7, _) => scene.set_material(id, material.clone().midlevel(rng.f64())).unwrap(),
            (8 | 9, _) => *options = rng.u8(..) & rng.u8(..),
            (10..17, _) => {
                for (id, _, now) in scene.instances().filter(|_| rng.u8(..4) > 0).collect::<Vec<_>>() {
                    let turned = DAffine3::from_axis_angle(direction(rng), 0.05) * DAffine3::from_cols_array_2d(&now);
                    scene.move_instance(id, turned.to_cols_array_2d()).unwrap();
                }
            }
            (17, Some((id, _))) => scene.move_instance(id, affine(rng, 3.0).to_cols_array_2d()).unwrap(),
            (18, Some((id, _))) => scene.hide_instance(id, rng.u8(..3) == 0).unwrap(),
            (19, Some((id, _))) if rng.bool() => {
                let (_, prototype, _) = scene.instances().find(|it| it.0 == id).unwrap();
                scene.remove_instance(id).unwrap();
                scene.add_instance(prototype, rigid(rng, 3.0).to_cols_array_2d()).unwrap();
            }
            _ => {}
        }
        *eye = Eye::new(eye.at + *velocity, eye.target + *velocity * 0.5);
        let has = |bit: u8| *options >> bit & 1 != 0;
        let view = eye.view().pixel_error(if has(0) { 1.5 } else { 3.0 }).occlusion(has(1)).detail(!(has(2) && has(3)));
        let view = if has(4) { view.sun_shadow_view([0.3, 1.0, 0.2]) } else { view };
        if has(5) { view.max_triangles(1500) } else { view }
    }
}

/// Returns the total counts of pieces: on the world's patches, on its other pieces, on instances' patches, on their
/// other pieces, and those that moved.
fn follow(seed: u64, pool: Option<HeldPool>) -> [usize; 5] {
    let (mut history, mut engine, mut kinds) = (History::new(seed), Engine::default(), [0; 5]);
    let mut tessellator = pool.iter().fold(quick(), |it, pool| pool.stream(it));
    for step in 0..50 {
        let view = history.step();
        let History { rng, scene, decals, stencils, .. } = &mut history;
        pool.iter().filter(|_| rng.bool()).for_each(HeldPool::run);
        let view = match rng.u8(..24) {
            // The decals miss a frame, or get a frame from another channel.
            0 | 1 => tessellator.frame(scene, &view).map(|_| view).unwrap(),
            2 => view.channel(1),
            3 => tessellator.warm(scene, &view).map(|()| view).unwrap(),
            _ => view,
        };
        let frame = tessellator.frame(scene, &view).unwrap();
        let snapshot = rng.bool().then(|| frame.snapshot());
        let frame = snapshot.as_ref().map_or(frame, Snapshot::frame);
        let marks = decals.update(&frame).unwrap();
        engine.follow(marks, (seed, step));
        assert_searched(marks, (scene, &frame), stencils, (seed, step));
        for piece in marks.pieces().map(|it| it.piece()) {
            kinds[2 * usize::from(piece.instance().is_some()) + usize::from(piece.patch().is_none())] += 1;
        }
        kinds[4] += marks.moved().len();
        assert_fresh(decals, &frame, (seed, step));
    }
    pool.iter().for_each(HeldPool::run);
    kinds
}

fn assert_all_kinds(counts: impl Iterator<Item = [usize; 5]>) {
    let kinds = counts.fold([0; 5], |sum, own| std::array::from_fn(|kind| sum[kind] + own[kind]));
    assert!(kinds.iter().all(|&count| count > 50), "{kinds:?}");
}

#[test]
fn waiting_frames_have_what_a_search_of_every_triangle_finds() {
    assert_all_kinds(seeds(16).map(|seed| follow(seed, None)));
}

#[test]
fn streamed_frames_have_what_a_search_of_every_triangle_finds() {
    assert_all_kinds(seeds(16).map(|seed| follow(!seed, Some(HeldPool::default()))));
}
