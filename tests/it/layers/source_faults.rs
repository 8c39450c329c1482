//! A height source that is slow, fails or breaks its bounds causes only a coarser picture and an error.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};

use basrelief::glam::{DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::ground::pixel_error;
use super::sources::*;
use crate::pipeline::world::*;

const WORLD: [u32; 2] = [513, 400];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Refuses,
    RefusesAll,
    Panics,
    LeavesOut,
    Overshoots,
    BoundsPanic,
    BoundsAreNoNumbers,
    BoundsAreElsewhere,
}

/// A source with a fault on the level 0 tiles of its second column, until it is repaired.
#[derive(Clone)]
struct Faulty(Fault, Arc<AtomicBool>);

impl Faulty {
    fn fault(&self, tile: HeightTile) -> Option<Fault> {
        let is_hit = self.0 == Fault::RefusesAll || (tile.level() == 0 && tile.place()[0] == 1);
        (is_hit && !self.1.load(Ordering::Relaxed)).then_some(self.0)
    }
}

impl HeightSource for Faulty {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        match self.fault(tile) {
            Some(Fault::BoundsPanic) => panic!("no bounds today"),
            Some(Fault::BoundsAreNoNumbers) => TileBounds::new(f32::NAN, 0.0, -1.0),
            Some(Fault::BoundsAreElsewhere) => TileBounds::new(9000.0, 9001.0, 0.0),
            _ => Waves::default().bounds(tile),
        }
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Fetched {
        match self.fault(tile) {
            Some(Fault::Refuses | Fault::RefusesAll) => return Err("the disk is gone".into()),
            Some(Fault::Panics) => panic!("no heights today"),
            Some(Fault::LeavesOut) => return Waves::default().fetch(tile, &mut heights[..1000]),
            _ => Waves::default().fetch(tile, heights)?,
        }
        heights[77] += if self.fault(tile) == Some(Fault::Overshoots) { 500.0 } else { 0.0 };
        Ok(())
    }
}

fn eye() -> Eye {
    Eye::new(Waves::point([150, 100]) + DVec3::Y * 6.0, Waves::point([200, 160]))
}

#[test]
fn a_failed_tile_is_coarser_reported_and_tried_again() {
    let cases = [
        (Fault::Refuses, "the disk is gone"),
        (Fault::RefusesAll, "the disk is gone"),
        (Fault::Panics, "no heights today"),
        (Fault::LeavesOut, "not finite"),
        (Fault::Overshoots, "past its bounds"),
    ];
    for ((fault, cause), is_streamed) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let (source, pool, view) = (Faulty(fault, Arc::default()), HeldPool::default(), eye().view().culling(false));
        let heights = TiledHeights::new(WORLD[0], WORLD[1], source.clone()).unwrap();
        let ((mut scene, id), mut tessellator) =
            (scene_of(&heights, WORLD), if is_streamed { pool.stream(quick()) } else { quick() });
        let mut errors = |scene: &Scene| {
            assert!(pool.comes_to_rest(&mut tessellator, scene, std::slice::from_ref(&view)), "{fault:?}");
            let frame = tessellator.frame(scene, &view).unwrap();
            let mesh = whole(&frame);
            assert_eq!(cracks([&mesh], WORLD), 0, "{fault:?}");
            [pixel_error(&mesh, &eye(), (DVec2::ONE, 0.0), Waves::point).0, frame.error()]
        };
        let [worst, reported] = errors(&scene);
        assert!(1.0 < worst && worst <= reported, "{fault:?}: {worst} against {reported}");
        let told = heights.take_errors();
        let is_right =
            |it: &Error| it.kind() == ErrorKind::Source && it.cause().contains(cause) && it.subject().contains("tile");
        assert!(!told.is_empty() && told.iter().all(is_right), "{fault:?}: {told:?}");

        let rng = &mut Rng::with_seed(0);
        assert!(
            (0..50).all(|_| scene.ground_at(between(rng, 126.0, 130.0), between(rng, 0.0, 399.0)).is_some()),
            "{fault:?}"
        );

        heights.take_errors();
        source.1.store(true, Ordering::Relaxed);
        scene.retry_heights(id).unwrap();
        let [worst, reported] = errors(&scene);
        assert!(
            worst <= reported + 0.01 && reported <= 1.0 && heights.take_errors().is_empty(),
            "{fault:?}: {worst}, {reported}"
        );
    }
}

#[test]
fn a_retry_serves_every_user_of_the_source() {
    let source = Faulty(Fault::Refuses, Arc::default());
    let heights = TiledHeights::new(WORLD[0], WORLD[1], source.clone()).unwrap();
    let (mut users, mut tessellator) = ([(); 2].map(|()| scene_of(&heights, WORLD)), quick());
    let mut is_sharp = |scene: &Scene| tessellator.frame(scene, &eye().view()).unwrap().error() <= 1.0;
    assert!(!users.iter().any(|(scene, _)| is_sharp(scene)));
    source.1.store(true, Ordering::Relaxed);
    for (scene, id) in &mut users {
        scene.retry_heights(*id).unwrap();
        assert!(is_sharp(scene));
        scene.set_material(*id, Material::tiled_terrain(heights.clone())).unwrap();
        assert!(is_sharp(scene));
    }
}

#[test]
fn unusable_bounds_give_way_to_those_of_the_level_above() {
    for fault in [Fault::BoundsPanic, Fault::BoundsAreNoNumbers, Fault::BoundsAreElsewhere] {
        let heights = TiledHeights::new(WORLD[0], WORLD[1], Faulty(fault, Arc::default())).unwrap();
        let (scene, mut tessellator) = (scene_of(&heights, WORLD).0, quick());
        let mesh = whole(&tessellator.frame(&scene, &eye().view().culling(false)).unwrap());
        assert!(cracks([&mesh], WORLD) == 0 && pixel_error(&mesh, &eye(), (DVec2::ONE, 0.0), Waves::point).0 <= 1.01);
        assert_eq!(heights.take_errors()[0].kind(), ErrorKind::Source, "{fault:?}");
    }
}

/// A source whose finest level blocks on a lock.
struct Slow(Arc<RwLock<()>>);

impl HeightSource for Slow {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        Waves::default().bounds(tile)
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Fetched {
        drop((tile.level() == 0).then(|| self.0.read()));
        Waves::default().fetch(tile, heights)
    }
}

/// A frame that waited for the source would never end.
#[test]
fn a_stream_goes_on_while_its_source_hangs() {
    let gate = Arc::new(RwLock::new(()));
    let heights = TiledHeights::new(WORLD[0], WORLD[1], Slow(Arc::clone(&gate))).unwrap();
    let (scene, mut tessellator, closed) = (scene_of(&heights, WORLD).0, quick().streaming(), gate.write().unwrap());
    let (view, mut picture) = (eye().view().culling(false), raster::Picture::new(SIZE[0], SIZE[1]).unwrap());
    for _ in 0..10 {
        let frame = tessellator.frame(&scene, &view).unwrap();
        raster::Renderer::new().draw(&frame, &mut picture).unwrap();
        assert!(frame.pending_patches() > 0 && frame.error() > 1.0 && cracks([&whole(&frame)], WORLD) == 0);
    }
    drop(closed);
    settle(&mut tessellator, &scene, &view);
    assert!(tessellator.frame(&scene, &view).unwrap().error() <= 1.0);
}
