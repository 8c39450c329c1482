use basrelief::glam::DVec3;
use basrelief::*;
use fastrand::Rng;

use super::world::*;

#[test]
fn one_crater_rebuilds_one_patch() {
    let mut world = World::default();
    let hills = HeightMap::from_fn(2049, 2049, |x, z| (x as f32 * 0.03).sin() * (z as f32 * 0.02).cos()).unwrap();
    let ground = world.terrain(hills, 20.0, DVec3::ZERO);
    let view = View::look_at([1024.0, 3000.0, 4000.0], [1024.0, 0.0, 1024.0], [1000, 1000]).orthographic(2500.0);
    let mut tessellator = quick();
    tessellator.frame(&world.scene, &view).unwrap();
    assert_eq!(tessellator.cache_stats().misses, 16);
    world.scene.write_heights(ground, [600, 900], 4, &[-1.0; 16]).unwrap();
    let frame = tessellator.frame(&world.scene, &view).unwrap();
    let new: Vec<usize> = frame.appeared().map(|piece| piece.triangle_count()).collect();
    assert!(new.iter().sum::<usize>() * 3 < frame.triangle_count(), "{new:?} of {frame:?}");
    assert!(whole(&frame) == whole(&quick().frame(&world.scene, &view).unwrap()));
    assert_eq!(tessellator.cache_stats().misses, 17);
}

#[test]
fn an_edited_scene_equals_one_built_that_way() {
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, mut tessellator) = (World::default(), quick());
        let looks = [world.random_look(rng, 0.5), world.random_look(rng, 0.8)];
        world.cube(rng, &looks);
        let scene = &mut world.scene;
        let mut removed = None;
        for _ in 0..10 {
            let (id, polygon, material) = scene.polygons().nth(rng.usize(..5)).unwrap();
            let (polygon, look) = (polygon.clone(), looks[rng.usize(..2)].id);
            match (rng.u8(..5), removed.take()) {
                (_, Some((polygon, material))) => drop(scene.add_polygon(polygon, material).unwrap()),
                (0, _) => scene.remove_polygon(id).map(|()| removed = Some((polygon, material))).unwrap(),
                (1, _) => scene.set_polygon(id, polygon, look).unwrap(),
                (2, _) => scene
                    .move_polygon(id, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [f64::from(rng.u8(..2)); 3]])
                    .unwrap(),
                (3, _) => scene.set_material(look, scene.material(look).unwrap().clone().midlevel(rng.f64())).unwrap(),
                _ => scene.write_heights(look, [rng.u32(..16), rng.u32(..16)], 4, &[rng.f32() * 3.0; 16]).unwrap(),
            }
            let mut fresh = Scene::new();
            let ids: Vec<_> =
                scene.materials().map(|(id, material)| (id, fresh.add_material(material.clone()).unwrap())).collect();
            for (_, polygon, material) in scene.polygons() {
                fresh.add_polygon(polygon.clone(), ids.iter().find(|ids| ids.0 == material).unwrap().1).unwrap();
            }
            let view = Eye::orbiting(rng).view().pixel_error(2.0);
            assert!(
                whole(&tessellator.frame(scene, &view).unwrap()) == whole(&quick().frame(&fresh, &view).unwrap()),
                "{seed}"
            );
        }
    }
}

#[test]
fn a_write_keeps_the_range_and_holes_exact_and_leaves_clones_alone() {
    let rng = &mut Rng::with_seed(1);
    let original = HeightMap::from_u16(140, 135, vec![30_000; 140 * 135]).unwrap();
    let mut map = original.clone();
    for _ in 0..200 {
        let (corner, width) = ([rng.u32(110..130), rng.u32(115..130)], rng.u32(1..11));
        let value = [rng.f32(), rng.f32(), rng.f32() * 9.0 - 4.0, f32::NAN][rng.usize(..4)];
        map.write(corner, width, &vec![value; (width * rng.u32(1..6)) as usize]).unwrap();
        let values: Vec<f32> = (0..140 * 135).filter_map(|index| map.get(index % 140, index / 140)).collect();
        assert_eq!(map.range().unwrap(), [f32::min, f32::max].map(|pick| values.iter().copied().reduce(pick).unwrap()));
        assert_eq!(map.has_holes(), values.len() < 140 * 135);
    }
    assert_eq!(original.range(), Some([30_000.0 / 65_535.0; 2]));
}

#[test]
fn a_stale_handle_is_an_error() {
    let (mut scene, mut other) = (Scene::new(), Scene::new());
    let wall = || Polygon::quad([0.0; 3], DVec3::X, DVec3::Y, [1.0, 1.0]);
    let [material, foreign] = [&mut scene, &mut other].map(|scene| scene.add_material(Material::plain()).unwrap());
    let gone = scene.add_polygon(wall(), material).unwrap();
    assert!(scene.remove_material(material).is_err());
    scene.remove_polygon(gone).unwrap();
    scene.add_polygon(wall(), material).unwrap();
    let failures = [
        scene.remove_polygon(gone),
        scene.set_polygon(gone, wall(), material),
        scene.add_polygon(wall(), foreign).map(drop),
        scene.write_heights(foreign, [0, 0], 1, &[0.0]),
    ];
    assert_eq!(failures.map(|failure| failure.unwrap_err().kind()), [ErrorKind::StaleHandle; 4]);
    assert_eq!(scene.polygons().count(), 1);
}
