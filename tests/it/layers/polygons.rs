//! Layers on walls, solids and instances.

use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::ground::*;
use crate::pipeline::level::seeds;
use crate::pipeline::printable::{corners, faults};
use crate::pipeline::world::*;

/// Plaster that is worn through to brick, over a base or none.
fn worn(rng: &mut Rng) -> Material {
    let wear = Grid::new([7, 5], true, |_, _| rng.f32());
    let rest = Grid::new([7, 5], true, |x, y| 1.0 - wear.values[(y * 7 + x) as usize] as f32);
    let layers = [([40, 30], 0.9, 0.12, wear), ([24, 24], 1.4, 0.03, rest)]
        .map(|(size, repeat, depth, weights)| Detail::new(rng, size, repeat, depth).layer().weights(weights.map()));
    let side = rng.u32(3..120);
    let base = if rng.bool() { Material::plain() } else { Material::new(rough_map(rng, side, 20)) };
    base.layers(Layers::new([2.0; 2], layers).blend_by_height(0.2))
}

#[test]
fn solids_stay_closed_and_rays_agree_with_their_bakes() {
    for seed in seeds(8) {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::default();
        let material = worn(rng).edge_fade(if rng.bool() { 0.2 } else { 0.0 });
        let ids = [material, Material::plain()].map(|material| world.scene.add_material(material).unwrap());
        let looks = [ids[0], ids[0], ids[1]].map(|id| Look {
            id,
            scale: 1.0,
            midlevel: 0.0,
            wrap: Wrap::Repeat,
            terrain: false,
        });
        match seed % 2 {
            0 => world.cube(rng, &looks),
            _ => world.sphere(&looks[0], DQuat::from_scaled_axis(direction(rng)), 1.0),
        }
        let mut tessellator = quick();
        for is_prefiltered in [false, true] {
            let view = Eye::orbiting(rng).view().culling(false).prefilter(is_prefiltered);
            let frame = tessellator.frame(&world.scene, &view).unwrap();
            assert!(frame.error() <= 1.0 && open_edges([&whole(&frame)]).is_empty(), "{seed}: {frame:?}");
        }
        let baked = Baker::new().effort(Effort::Fast).limit_depth(false).tolerance(0.01).bake(&world.scene).unwrap();
        assert_eq!(faults(corners(&baked)), [0; 2], "{seed}");
        assert!(baked.error() <= 0.01 && baked.triangle_count() > 500, "{seed}: {baked:?}");

        let (mesh, mut near) = (baked.meshes().find(|(id, _)| *id == ids[0]).unwrap().1, Vec::new());
        let mut astray = 0;
        for position in mesh.positions.iter().step_by(mesh.positions.len() / 40) {
            let point = DVec3::from(position.map(f64::from));
            world.scene.triangles_in(&geometry::Aabb::new(point, point).padded(0.02), &mut near).unwrap();
            astray += usize::from(near.is_empty());
            assert!(world.scene.is_blocked(&Ray::new([0.0; 3], point).unwrap()), "{seed}: {point}");
        }
        // A vertex made by clipping to an edge lies between samples, where the bound does not hold.
        assert!(astray <= 1, "{seed}: {astray}");
    }
}

/// The weights repeat with the texture coordinates, but the layers continue across those repeats.
#[test]
fn a_wall_has_the_sum() {
    let rng = &mut Rng::with_seed(0);
    let (weights, detail) = (Grid::new([4, 3], true, |_, _| rng.f32()), Detail::new(rng, [20, 20], 0.8, 0.1));
    let mut scene = Scene::new();
    let layers = Layers::new([2.0, 1.0], [detail.layer().weights(weights.map())]);
    let id = scene.add_material(Material::plain().layers(layers)).unwrap();
    let wall = Polygon::quad([0.0; 3], [6.0, 0.0, 0.0], [0.0, 2.0, 0.0], [3.0, 2.0]);
    let prototype = scene.add_prototype(Prototype::new([(wall.clone(), id)]).unwrap()).unwrap();
    scene.add_polygon(wall, id).unwrap();
    scene.add_instance(prototype, DAffine3::from_translation(DVec3::X * 10.0).to_cols_array_2d()).unwrap();
    for shift in [0.0, 10.0].repeat(20) {
        let at = (DVec2::new(rng.u32(..150).into(), rng.u32(..50).into()) + 0.5) * 0.04;
        let truth =
            weights.at(at / DVec2::new(0.5, 1.0 / 3.0) - 0.5) * (detail.heights.at(at / 0.04 - 0.5) - 0.5) * 0.1;
        let hit = scene.cast_ray(&Ray::new([at.x + shift, 2.0 - at.y, 1.0], [0.0, 0.0, -1.0]).unwrap()).unwrap();
        assert!((hit.position().z - truth).abs() < 1e-6, "{hit:?} against {truth}");
    }

    let (mut tessellator, view) = (quick(), View::look_at([13.0, 3.0, 9.0], [13.0, 1.0, 0.0], SIZE).pixel_error(0.2));
    let mut copied = |scene: &Scene| -> usize {
        let frame = tessellator.frame(scene, &view).unwrap();
        frame.pieces().filter(|piece| piece.instance().is_some()).map(|piece| piece.triangle_count()).sum()
    };
    assert!(copied(&scene) > 200);
    scene.write_weights(id, 0, [0, 0], 4, &[0.0; 12]).unwrap();
    assert_eq!(copied(&scene), 2);
}
