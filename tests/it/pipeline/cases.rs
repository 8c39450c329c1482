//! Faults that similar tools are known for, each with the right result in a frame and in a bake.

use basrelief::glam::{DVec2, DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

/// The scene as a frame without culling, and as a bake.
fn both(scene: &Scene) -> [Vec<Mesh>; 2] {
    let view = View::look_at([2.0, 3.0, 4.0], [0.0; 3], [800, 800]).fov_degrees(120.0).pixel_error(0.01).culling(false);
    let baked = Baker::new().tolerance(1e-4).effort(Effort::Fast).bake(scene).unwrap();
    [vec![whole(&quick().frame(scene, &view).unwrap())], baked.into_meshes().map(|(_, mesh)| mesh).collect()]
}

fn points(meshes: &[Mesh]) -> impl Iterator<Item = Vec3> + '_ {
    meshes.iter().flat_map(triangles).flatten()
}

fn floor(size: f64) -> Polygon {
    Polygon::quad(DVec3::Z * size, DVec3::X * size, DVec3::NEG_Z * size, [1.0, 1.0])
}

fn scene_of(material: Material, polygons: impl IntoIterator<Item = Polygon>) -> Scene {
    let mut scene = Scene::new();
    let material = scene.add_material(material).unwrap();
    for polygon in polygons {
        scene.add_polygon(polygon, material).unwrap();
    }
    scene
}

fn unit_cube() -> impl Iterator<Item = Polygon> {
    cube_sides().map(|[corner, right, up]| Polygon::quad(corner / 2.0, right / 2.0, up / 2.0, [1.0, 1.0]))
}

fn peaks(meshes: &[Mesh]) -> Vec<f32> {
    let top = points(meshes).map(|point| point.y).fold(f32::MIN, f32::max);
    let mut places: Vec<f32> = points(meshes).filter(|point| point.y > top - 1e-4).map(|point| point.x).collect();
    places.sort_by(f32::total_cmp);
    places.dedup_by(|a, b| (*a - *b).abs() < 1e-4);
    places
}

#[test]
fn terrain_tiles_meet() {
    let rng = &mut Rng::with_seed(0);
    let mut world = World::default();
    world.terrain(HeightMap::from_fn(65, 65, |_, _| 0.5).unwrap(), 8.0, DVec3::ZERO);
    world.terrain(
        HeightMap::from_fn(65, 65, |x, _| if x == 0 { 0.5 } else { rng.f32() }).unwrap(),
        8.0,
        DVec3::X * 64.0,
    );
    for meshes in both(&world.scene) {
        assert!(inner_open_edges(&meshes, Vec3::ZERO, Vec3::new(128.0, 0.0, 64.0)).is_empty());
    }
}

#[test]
fn a_cut_beside_a_grid_line_makes_no_sliver() {
    for texels in [1e-6, -1e-6, 1e-4, 1e-3] {
        let cut = (15.5 + texels) / 32.0;
        let half = |from: f64, to: f64| {
            let corners = [[from, 1.0], [to, 1.0], [to, 0.0], [from, 0.0]];
            Polygon::new(corners.map(|[x, z]| [x, 0.0, z])).uvs(corners)
        };
        let scene =
            scene_of(Material::new(rough_map(&mut Rng::with_seed(3), 32, 32)), [half(0.0, cut), half(cut, 1.0)]);
        for meshes in both(&scene) {
            assert!(inner_open_edges(&meshes, Vec3::ZERO, Vec3::ONE).is_empty());
            assert!(meshes.iter().flat_map(triangles).all(|[a, b, c]| (b - a).cross(c - a).y > -1e-7), "{texels}");
        }
    }
}

#[test]
fn hard_edges_do_not_tear_and_faces_keep_their_uvs() {
    for meshes in both(&scene_of(Material::new(level_map(1.0)).height_scale(0.2), unit_cube())) {
        assert!(open_edges(&meshes).is_empty());
        assert_eq!(meshes[0].triangles.len(), 6 * 2 + 12 * 2 + 8);
        for [corner, right, up] in cube_sides() {
            let (mesh, normal) = (&meshes[0], right.cross(up).normalize().as_vec3());
            let on_face = |index: &u32| (Vec3::from(mesh.positions[*index as usize]).dot(normal) - 0.6).abs() < 1e-5;
            let face: Vec<u32> = mesh.triangles.iter().filter(|t| t.iter().all(on_face)).flatten().copied().collect();
            assert_eq!(face.len(), 6);
            for index in face {
                let place = Vec3::from(mesh.positions[index as usize]).as_dvec3() - corner / 2.0;
                let uv = DVec2::new(place.dot(right) / 2.0, 1.0 - place.dot(up) / 2.0);
                assert!(uv.as_vec2().distance(mesh.uvs[index as usize].into()) < 1e-5);
            }
        }
    }
}

#[test]
fn corners_grow_no_fins() {
    for meshes in both(&scene_of(Material::new(level_map(0.0)).height_scale(0.1).midlevel(1.0), unit_cube())) {
        assert!(open_edges(&meshes).is_empty());
        assert!(points(&meshes).all(|point| (point.abs().max_element() - 0.4).abs() < 1e-5));
        assert!((volume(&meshes) - 0.512).abs() < 1e-4);
    }
}

#[test]
fn levels_do_not_crack_in_motion() {
    let mut world = World::default();
    let look = world.look(rough_map(&mut Rng::with_seed(4), 96, 96), 0.1, 0.5, Wrap::Repeat);
    world.quad(&look, [DVec3::ZERO, DVec3::Z, DVec3::X], [DVec2::ZERO, DVec2::Y, DVec2::X], true);
    let mut tessellator = quick().cache_bytes(20_000);
    for step in 0..200 {
        let view = Eye::new(DVec3::new(-0.1, 0.2, 0.05) * 1.03_f64.powi(step), [0.5, 0.0, 0.5]).view().culling(false);
        let mesh = whole(&tessellator.frame(&world.scene, &view).unwrap());
        assert!(inner_open_edges([&mesh], Vec3::ZERO, Vec3::ONE).is_empty(), "{step}");
    }
    assert!(tessellator.cache_stats().evictions > 0);
}

#[test]
fn relief_does_not_lean_near_rims() {
    let map = HeightMap::from_fn(32, 32, |x, y| f32::from((1..5).contains(&x) && (1..5).contains(&y))).unwrap();
    for meshes in both(&scene_of(Material::new(map).height_scale(0.2).midlevel(0.0), unit_cube())) {
        let raised: Vec<Vec3> = points(&meshes).filter(|point| point.y > 0.699).collect();
        assert!(raised.len() >= 4);
        // The top's texture runs along +Z and down −X.
        let inside = |texel: f32| (1.499..4.501).contains(&(texel * 32.0));
        assert!(raised.iter().all(|point| inside(point.z + 0.5) && inside(0.5 - point.x)), "{raised:?}");
    }
}

#[test]
fn relief_fades_where_it_meets_a_plain_face() {
    let wall = Polygon::quad([0.0; 3], DVec3::X * 4.0, DVec3::Y * 4.0, [1.0, 1.0]);
    let mut scene = scene_of(Material::new(level_map(1.0)).height_scale(0.3).midlevel(0.0).edge_fade(2.0), [wall]);
    let plain = scene.add_material(Material::plain()).unwrap();
    scene.add_polygon(floor(4.0), plain).unwrap();
    for meshes in both(&scene) {
        let on_wall = |point: Vec3| (point.z - 0.3 * (point.y / 2.0).min(1.0)).abs() < 1e-5;
        assert!(points(&meshes).all(|point| on_wall(point) || (point.y == 0.0 && point.z == 4.0)));
        assert!(points(&meshes).any(|point| (point.y - 2.0).abs() < 1e-4));
        assert!(open_edges(&meshes).iter().all(|[a, b]| a.x == b.x || a.y > 3.9 || a.z == 4.0));
    }
}

#[test]
fn the_model_does_not_swell() {
    for (midlevel, offsets) in [(0.5, [-1.0, 0.0, 1.0]), (0.0, [0.0, 1.0, 2.0])] {
        for (value, offset) in [0.0, 0.5, 1.0].into_iter().zip(offsets) {
            let scene = scene_of(Material::new(level_map(value)).height_scale(2.0).midlevel(midlevel), [floor(1.0)]);
            for meshes in both(&scene) {
                assert_eq!(points(&meshes).map(|point| point.y).collect::<Vec<_>>(), [offset; 6]);
            }
        }
    }
}

#[test]
fn texel_centres_are_half_a_texel_in() {
    let scene = scene_of(Material::new(HeightMap::from_fn(4, 4, |x, _| f32::from(x == 1)).unwrap()), [floor(1.0)]);
    let [frame, bake] = both(&scene);
    assert_eq!([peaks(&frame), peaks(&bake)], [[0.375]; 2]);
    let mut vertices = frame[0].positions.iter().zip(&frame[0].normals);
    assert!(vertices.all(|(position, normal)| position[0] != 0.375 || *normal == [0.0, 1.0, 0.0]));
}

#[test]
fn a_hole_does_not_close_up_at_any_distance() {
    let mut world = World::default();
    world.terrain(
        HeightMap::from_fn(17, 17, |x, z| if (x, z) == (8, 8) { f32::NAN } else { 0.0 }).unwrap(),
        1.0,
        DVec3::ZERO,
    );
    for step in 0..16 {
        let view = Eye::new([0.0, 4.0 * 2_f64.powi(step), 0.0], [8.0, 0.0, 8.0]).view().culling(false);
        let mesh = whole(&quick().frame(&world.scene, &view).unwrap());
        assert_eq!(triangles(&mesh).map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum::<f32>(), 256.0 - 4.0);
    }
}

#[test]
fn normals_follow_the_relief_at_patch_borders_too() {
    let mut world = World::default();
    world.terrain(HeightMap::from_fn(600, 300, |x, _| x as f32).unwrap(), 1.0, DVec3::ZERO);
    for meshes in both(&world.scene) {
        assert!(meshes[0].triangles.len() > 4);
        assert!(
            meshes[0]
                .normals
                .iter()
                .all(|&normal| Vec3::new(-1.0, 1.0, 0.0).normalize().distance(normal.into()) < 1e-5)
        );
        assert!(meshes[0].tangents.iter().all(|&[x, y, z, w]| (x - y).abs() < 1e-5 && x > 0.7 && z == 0.0 && w == 1.0));
    }
}

#[test]
fn relief_moves_with_the_uv_transform() {
    let material = Material::new(HeightMap::from_fn(15, 15, |x, _| f32::from(x == 7)).unwrap());
    let (mut scene, mut tessellator) = (scene_of(material.clone(), [floor(1.0)]), quick());
    let view = Eye::new([0.5, 1.0, 2.0], [0.5, 0.0, 0.5]).view().pixel_error(0.1);
    assert_eq!(peaks(&[whole(&tessellator.frame(&scene, &view).unwrap())]), [0.5]);
    let id = scene.materials().next().unwrap().0;
    scene.set_material(id, material.uv_transform([2.0, 0.0], [0.0, 1.0], [0.25, 0.0])).unwrap();
    let found = peaks(&[whole(&tessellator.frame(&scene, &view).unwrap())]);
    assert!(found.len() == 2 && (found[0] - 0.125).abs() < 1e-6 && (found[1] - 0.625).abs() < 1e-6, "{found:?}");
}

#[test]
fn far_peaks_do_not_flatten_and_the_plain_costs_almost_nothing() {
    let peak = |x: u32, z: u32| (1.0 - (x as f32 - 401.0).hypot(z as f32 - 77.0) / 6.0).max(0.0);
    let (mut world, mut tessellator) = (World::default(), quick());
    world.terrain(HeightMap::from_fn(513, 129, peak).unwrap(), 40.0, DVec3::ZERO);
    for step in 0..14 {
        let eye = Eye::new([256.0, 30.0, 300.0 * 1.35_f64.powi(step)], [256.0, 0.0, 64.0]);
        let frame = tessellator.frame(&world.scene, &eye.view()).unwrap();
        let (error, uncovered) = world.pixel_error(&frame, &eye);
        assert!(error <= 1.0 && uncovered == 0, "{step}: {error}");
        assert!(
            triangles(&whole(&frame)).filter(|triangle| triangle.iter().all(|corner| corner.x <= 256.0)).count() <= 8
        );
    }
}

#[test]
fn alpha_cuts_holes() {
    let pixels: Vec<u8> = (0..64).flat_map(|index| [255, 255, 255, if index == 27 { 0 } else { 255 }]).collect();
    let material = Material::plain().color_map(ColorMap::from_rgba8(8, 8, pixels).unwrap()).alpha_cutoff(0.5);
    for meshes in both(&scene_of(material, [floor(8.0)])) {
        let area: f32 = triangles(&meshes[0]).map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum();
        assert!((area - 60.0).abs() < 1e-4, "{area}");
    }
}

#[test]
fn grooves_stay_open_where_relief_ends_on_a_plain_face() {
    // Four ridges, each a quarter of a repeat wide and 0.09 above the grooves, run into the plain face at z = 1.
    let map = HeightMap::from_fn(64, 8, |x, _| if (6..10).contains(&(x % 16)) { 1.0 } else { 0.1 }).unwrap();
    let mut scene = scene_of(Material::new(map).height_scale(0.1).midlevel(0.0), [floor(1.0)]);
    let plain = scene.add_material(Material::plain()).unwrap();
    scene.add_polygon(Polygon::quad([0.0, -1.0, 1.0], DVec3::X, DVec3::Y, [1.0, 1.0]), plain).unwrap();
    for meshes in both(&scene) {
        let at_end = meshes.iter().flat_map(triangles).filter(|t| t.iter().all(|point| point.z > 0.9999));
        let area: f32 = at_end.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        assert!((area - (1.0 + 0.01 + 0.09 / 4.0)).abs() < 3e-4, "{area}");
    }
}
