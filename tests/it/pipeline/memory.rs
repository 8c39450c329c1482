use basrelief::glam::DVec3;
use basrelief::*;
use fastrand::Rng;

use super::world::*;
use crate::counting::{allocations_by_this_thread, held_by_this_thread};

fn on_one_thread(test: impl FnOnce(&Scene, View) + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut world = World::default();
        world.terrain(rough_map(&mut Rng::with_seed(0), 1025, 1025), 12.0, DVec3::ZERO);
        test(&world.scene, View::look_at([100.0, 30.0, 100.0], [500.0, 0.0, 500.0], [1280, 720]));
    });
}

#[test]
fn a_warm_frame_allocates_nothing_for_each_patch() {
    on_one_thread(|scene, view| {
        let (mut tessellator, mut mesh, mut counts) = (quick(), Mesh::new(), (0, 0));
        for _ in 0..4 {
            let before = allocations_by_this_thread();
            let frame = tessellator.frame(scene, &view).unwrap();
            frame.expand_into(&mut mesh);
            counts = (allocations_by_this_thread() - before, frame.pieces().count());
        }
        assert!(counts.0 <= 4 && counts.1 > 100, "{counts:?}");
    });
}

#[test]
fn the_cache_counts_all_that_it_holds_and_needs_under_8_bytes_a_triangle() {
    on_one_thread(|scene, view| {
        let mut tessellator = quick();
        tessellator.warm(scene, &view).unwrap();
        tessellator.close_channel(0);
        let (stats, before) = (tessellator.cache_stats(), held_by_this_thread());
        let mut tight = tessellator.cache_bytes(8 * stats.triangles);
        let held = (before - held_by_this_thread()) as usize;
        assert!((stats.bytes * 9 / 10..=stats.bytes).contains(&held), "{held} against {stats:?}");
        // Tiles are evicted in favour of the patches that are clipped from them.
        tight.warm(scene, &view).unwrap();
        assert_eq!(tight.cache_stats().triangles, stats.triangles);
    });
}

#[test]
fn a_write_to_a_shared_map_copies_only_its_tiles() {
    let original = HeightMap::from_u16(2000, 1500, vec![30_000; 2000 * 1500]).unwrap();
    Scene::new().add_material(Material::new(original.clone())).unwrap();
    let (mut edited, before) = (original.clone(), held_by_this_thread());
    edited.write([126, 254], 4, &[7.0; 16]).unwrap();
    assert!(held_by_this_thread() - before < 400_000);
    assert_eq!([edited.get(129, 257), edited.get(130, 257)], [Some(7.0), original.get(129, 257)]);
    assert_eq!(original.get(129, 257), Some(30_000.0 / 65_535.0));
}
