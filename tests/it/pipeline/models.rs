//! Models, and the surfaces that their polygons merge into.

use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::level::seeds;
use super::world::*;

fn bricks() -> (Scene, MaterialId) {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::new(rough_map(&mut Rng::with_seed(0), 48, 48))).unwrap();
    (scene, material)
}

/// A polygon on the plane z = 0, with texture coordinates from its positions.
fn on_wall(corners: impl IntoIterator<Item = DVec2>) -> Polygon {
    let corners: Vec<DVec2> = corners.into_iter().collect();
    Polygon::new(corners.iter().map(|it| it.extend(0.0))).uvs(corners.iter().map(|it| [it.x / 2.0, -it.y / 2.0]))
}

/// A square of side 4 as `count`² cells of two triangles, with its inner corners jittered. Only the cells `kept` are
/// returned.
fn grid(rng: &mut Rng, count: usize, kept: impl Fn(usize, usize) -> bool) -> Vec<[DVec2; 3]> {
    let mut point = |x: usize, y: usize| {
        let shake = DVec2::from([x, y].map(|at| if at % count == 0 { 0.0 } else { between(rng, -0.2, 0.2) }));
        (DVec2::new(x as f64, y as f64) + shake) * 4.0 / count as f64
    };
    let points: Vec<Vec<DVec2>> = (0..=count).map(|x| (0..=count).map(|y| point(x, y)).collect()).collect();
    let cells = (0..count * count).map(|cell| (cell % count, cell / count)).filter(|&(x, y)| kept(x, y));
    let corners = cells.map(|(x, y)| [points[x][y], points[x + 1][y], points[x + 1][y + 1], points[x][y + 1]]);
    corners.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

fn model_of(triangles: &[[DVec2; 3]], material: MaterialId) -> Model {
    Model::new(triangles.iter().map(|&corners| (on_wall(corners), material))).unwrap()
}

/// Triangles and pieces in a frame, and triangles in a bake.
fn cost(scene: &Scene) -> [usize; 3] {
    let mut tessellator = quick();
    let frame = tessellator.frame(scene, &Eye::new([0.3, 1.0, 3.0], [2.0, 2.0, 0.0]).view().culling(false)).unwrap();
    let baked = Baker::new().tolerance(0.01).effort(Effort::Fast).bake(scene).unwrap();
    [frame.triangle_count(), frame.pieces().count(), baked.triangle_count()]
}

fn cost_of_quad() -> [usize; 3] {
    let (mut scene, material) = bricks();
    scene.add_polygon(on_wall([DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| it * 4.0)), material).unwrap();
    cost(&scene)
}

#[test]
fn a_wall_of_triangles_costs_what_the_quad_costs() {
    let quad = cost_of_quad();
    for count in [1, 2, 9] {
        let ((mut loose, own), (mut merged, material)) = (bricks(), bricks());
        let triangles = grid(&mut Rng::with_seed(1), count, |_, _| true);
        merged.add_model(model_of(&triangles, material)).unwrap();
        for &corners in &triangles {
            loose.add_polygon(on_wall(corners), own).unwrap();
        }
        assert_eq!(cost(&merged), quad, "{count}");
        assert!(cost(&loose)[0] > quad[0], "{count}");
    }
}

#[test]
fn neighbours_merge_across_t_junctions_and_an_editors_rounding() {
    let (mut scene, material) = bricks();
    let turn = DAffine3::from_quat(DQuat::from_rotation_y(0.4));
    let mut mesh = Mesh::new();
    for [low, high] in [[[0.0, 0.0], [4.0, 1.0]], [[0.0, 1.0], [1.3, 4.0]], [[1.3, 1.0], [4.0, 4.0]]] {
        let first = mesh.positions.len() as u32;
        for [x, y] in [low, [high[0], low[1]], high, [low[0], high[1]]] {
            mesh.positions.push(turn.transform_point3(DVec3::new(x, y, 0.0)).as_vec3().into());
            mesh.uvs.push([x as f32 / 3.0 + 700.0, y as f32 / 7.0]);
        }
        mesh.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|corner| first + corner)));
    }
    scene.add_model(Model::from_meshes([(&mesh, material)]).unwrap()).unwrap();
    let plain = Eye::new([2.0, 2.0, 9.0], [2.0, 2.0, 0.0]).view().detail(false);
    assert_eq!(quick().frame(&scene, &plain).unwrap().triangle_count(), 2);
}

#[test]
fn polygons_that_differ_keep_their_own_pieces() {
    let lower = || on_wall([DVec2::ZERO, DVec2::X, DVec2::ONE]);
    let upper = || on_wall([DVec2::ZERO, DVec2::ONE, DVec2::Y]);
    let others = [
        (upper(), false, 1),
        (upper(), true, 2),
        (upper().uvs([[0.0, 0.0], [0.5, -0.5], [0.01, -0.5]]), false, 2),
        (upper().lightmap_uvs([[0.0; 2]; 3]), false, 2),
        (upper().normals([[0.0, 0.1, 1.0]; 3]), false, 2),
        (Polygon::new([DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0), DVec3::new(0.0, 1.0, 0.01)]), false, 2),
    ];
    for (index, (other, other_material, pieces)) in others.into_iter().enumerate() {
        let (mut scene, material) = bricks();
        let its = if other_material { scene.add_material(Material::plain()).unwrap() } else { material };
        scene.add_model(Model::new([(lower(), material), (other, its)]).unwrap()).unwrap();
        let view = Eye::new([0.5, 0.5, 3.0], [0.5, 0.5, 0.0]).view().detail(false);
        assert_eq!(quick().frame(&scene, &view).unwrap().pieces().count(), pieces, "{index}");
    }
}

#[test]
fn a_merged_surface_keeps_its_holes_and_hits_name_the_polygon() {
    for seed in seeds(20) {
        let (rng, (mut scene, material)) = (&mut Rng::with_seed(seed), bricks());
        let kept: Vec<bool> = (0..49).map(|_| rng.u8(..5) > 0).collect();
        let mut polygons = grid(rng, 7, |x, y| kept[x + 7 * y]);
        let model = scene.add_model(model_of(&polygons, material)).unwrap();
        for round in 0..3 {
            let inside = |[a, b, c]: [DVec2; 3], at: DVec2| {
                [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (q - p).perp_dot(at - p) > 0.0)
            };
            for at in (0..60).map(|_| DVec2::new(rng.f64(), rng.f64()) * 4.0).collect::<Vec<_>>() {
                let hit = scene.cast_ray(&Ray::new(at.extend(1.0), DVec3::NEG_Z).unwrap());
                let expected = polygons.iter().position(|&corners| inside(corners, at));
                assert_eq!(hit.map(|hit| hit.polygon()), expected.map(|index| model.polygon(index)), "{seed}, {round}");
            }
            let view = Eye::new([2.0, 2.0, 9.0], [2.0, 2.0, 0.0]).view().detail(round > 0);
            let mesh = whole(&quick().frame(&scene, &view).unwrap());
            let area: f32 = triangles(&mesh).map(|[a, b, c]| (b - a).cross(c - a).z).sum();
            let expected: f64 = polygons.iter().map(|&[a, b, c]| (b - a).perp_dot(c - a)).sum();
            assert!((f64::from(area) - expected).abs() < 1e-3, "{seed}, {round}: {area} for {expected}");
            let index = round * 5 + rng.usize(..5);
            scene.remove_polygon(model.polygon(index)).unwrap();
            polygons[index] = [DVec2::ZERO; 3];
        }
    }
}

#[test]
fn polygons_that_are_moved_one_by_one_merge_again() {
    let (mut scene, material) = bricks();
    let model = scene.add_model(model_of(&grid(&mut Rng::with_seed(1), 3, |_, _| true), material)).unwrap();
    for by in [DVec3::Z, DVec3::ZERO] {
        for index in 0..18 {
            scene.move_polygon(model.polygon(index), DAffine3::from_translation(by).to_cols_array_2d()).unwrap();
        }
        assert!((scene.bounds().unwrap()[1].z - by.z).abs() < 0.03);
    }
    assert_eq!(cost(&scene), cost_of_quad());
}

#[test]
fn a_model_joins_without_work_for_each_polygon_and_leaves_no_trace() {
    let (mut scene, material) = bricks();
    let triangles = grid(&mut Rng::with_seed(1), 40, |x, y| (x + y) % 2 == 0);
    let model = std::thread::spawn(move || model_of(&triangles, material)).join().unwrap();
    let before = crate::counting::allocations_by_this_thread();
    let id = scene.add_model(model).unwrap();
    assert!(crate::counting::allocations_by_this_thread() - before < 20);
    assert_eq!(scene.polygons().map(|(id, ..)| id.index()).last(), Some(Some(1599)));

    assert!(scene.remove_material(material).is_err());
    scene.remove_model(id).unwrap();
    let stale = [scene.remove_model(id), scene.remove_polygon(id.polygon(0))];
    assert_eq!(stale.map(|result| result.unwrap_err().kind()), [ErrorKind::StaleHandle; 2]);
    assert!(scene.bounds().is_none() && scene.ground_at(1.0, 0.0).is_none());
    scene.remove_material(material).unwrap();
}

#[test]
fn a_deeper_material_widens_a_models_shells() {
    let (mut scene, material) = bricks();
    scene.add_model(model_of(&grid(&mut Rng::with_seed(1), 1, |_, _| true), material)).unwrap();
    let beside = Ray::new([-1.0, 1.0, 9.0], DVec3::X).unwrap();
    assert!(!scene.is_blocked(&beside));
    scene.write_heights(material, [0, 0], 1, &[400.0; 48]).unwrap();
    assert!(scene.is_blocked(&beside));
}

#[test]
fn bad_meshes_are_refused_and_change_nothing() {
    let (mut scene, material) = bricks();
    let mut mesh = Mesh::new();
    (mesh.positions, mesh.triangles) = (vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], vec![[0, 1, 2], [0, 1, 3]]);
    assert!(Model::from_meshes([(&mesh, material)]).unwrap_err().to_string().contains("triangle 1"));
    mesh.triangles.pop();
    let untextured = scene.add_model(Model::from_meshes([(&mesh, material)]).unwrap());
    assert!(untextured.unwrap_err().to_string().contains("texture coordinates are missing"));
    mesh.uvs = vec![[0.0; 2]];
    assert!(Model::from_meshes([(&mesh, material)]).unwrap_err().to_string().contains("3 positions but 1"));
    mesh.uvs = vec![[0.0; 2], [1.0, 0.0], [0.0, 1e6]];
    assert_eq!(
        scene.add_model(Model::from_meshes([(&mesh, material)]).unwrap()).unwrap_err().kind(),
        ErrorKind::LimitExceeded
    );
    let foreign = Scene::new().add_model(Model::from_meshes([(&mesh, material)]).unwrap());
    assert_eq!(foreign.unwrap_err().kind(), ErrorKind::StaleHandle);
    assert_eq!(scene.polygons().count(), 0);
    scene.remove_material(material).unwrap();
}
