//! The surface at a tolerance, and its cache.

use basrelief::{Capsule, Layer, Layers, Model, Prototype, Query, Stamp};

use super::distances::is_near;
use super::seams::assert_closed;
use super::*;
use crate::pipeline::level::{seeds, solid};
use crate::pipeline::world::rough_map;
use crate::stamps::oracle::bowl;
use crate::stamps::solids::stamped_solid;

fn at(scene: &Scene, tolerance: f64) -> Query<'_> {
    scene.query().tolerance(tolerance).unwrap()
}

fn any_map(seed: u64) -> HeightMap {
    [waves(70, 53), rough_map(&mut Rng::with_seed(seed), 48, 64), noise(seed, 21, 17)][seed as usize % 3].clone()
}

#[test]
fn each_surface_is_within_the_tolerance_of_the_other() {
    for seed in seeds(3) {
        let (rng, map) = (&mut Rng::with_seed(seed), any_map(seed));
        for (name, scene) in models::all(&map).chain(models::awkward(&map)).chain([("stamped", stamped_solid(seed))]) {
            let tolerance = [0.003, 0.01, 0.04, 0.2][rng.usize(..4)];
            let (fine, rough) =
                (triangles_in(&scene, &everywhere()), triangles_of(&at(&scene, tolerance), &everywhere()));
            for (own, other) in [(&fine, &rough), (&rough, &fine)] {
                for _ in 0..40 {
                    let [a, b, c] = own[rng.usize(..own.len())];
                    let point = [a, b.lerp(c, rng.f64()), any_point_on(rng, [a, b, c])][rng.usize(..3)];
                    assert!(is_near(other, point, tolerance), "{seed}, {name} at {tolerance}: {point}");
                }
            }
        }
    }
}

#[test]
fn closed_models_stay_closed() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let solids =
            (4 * seed..4 * seed + 4).flat_map(|seed| [("solid", solid(seed)), ("stamped", stamped_solid(seed))]);
        for (name, scene) in models::closed(&any_map(seed)).into_iter().chain(solids) {
            let tolerance = [0.003, 0.01, 0.04, 0.2][rng.usize(..4)];
            let (query, label) = (at(&scene, tolerance), format!("{seed}, {name} at {tolerance}"));
            assert_closed(&label, &scene, &query, (DVec3::ZERO, 1.0), rng);
            let sum: DVec3 = triangles_of(&query, &everywhere()).into_iter().map(area).sum();
            assert!(name == "cube with a fin" || sum.length() < 1e-9, "{label}: areas sum to {sum}");
        }
    }
}

/// Several triangles then meet the cube's edge in one point.
#[test]
fn a_vertex_on_an_edge_leaves_no_gap() {
    let scene = scene_of(models::cube(), Material::new(any_map(22)).height_scale(0.15).midlevel(1.0));
    let sum: DVec3 = triangles_of(&at(&scene, 0.01), &everywhere()).into_iter().map(area).sum();
    assert!(sum.length() < 1e-9, "areas sum to {sum}");
}

#[test]
fn a_tolerance_leaves_few_triangles_and_the_same_holes() {
    let is_hole = |x: u32, y: u32| x.abs_diff(130).pow(2) + y.abs_diff(60).pow(2) < 500 || (x, y) == (32, 200);
    let smooth = waves(257, 257);
    let map =
        HeightMap::from_fn(257, 257, |x, y| if is_hole(x, y) { f32::NAN } else { smooth.get(x, y).unwrap() }).unwrap();
    let scene = scene_of([Polygon::terrain(&map, [0.01; 2])], Material::terrain(map).height_scale(0.2));
    let (fine, rough) = (triangles_in(&scene, &everywhere()), triangles_of(&at(&scene, 0.01), &everywhere()));
    let [whole, covered] = [&fine, &rough].map(|all| all.iter().map(|&it| area(it).y.abs()).sum::<f64>());
    assert!(rough.len() * 50 < fine.len() && (whole - covered).abs() < 1e-9, "{} cover {covered}", rough.len());
    assert_eq!([1.3, 0.7].map(|x| at(&scene, 0.01).ground_at(x, 0.6).is_some()), [false, true]);
}

#[test]
fn the_cache_keeps_to_its_budget_and_changes_no_answer() {
    let mut scene = scene_of(models::cube(), Material::new(any_map(1)).height_scale(0.1));
    let material = scene.materials().next().unwrap().0;
    let cube = Prototype::new(models::cube().into_iter().map(|face| (face, material))).unwrap();
    let cube = scene.add_prototype(cube).unwrap();
    scene.add_instance(cube, [[0.5, 0.0, 0.0], [0.0, 0.5, 0.0], [0.0, 0.0, 0.5], [2.0, 0.0, 0.0]]).unwrap();
    let answers = |scene: &Scene| {
        let mut rng = Rng::with_seed(1);
        let starts = (0..40).map(|_| any_direction(&mut rng) * 4.0);
        let sweep =
            |start: DVec3| at(scene, 0.01).sweep(&Capsule::sphere(start, 0.2).unwrap(), -start).unwrap().unwrap();
        starts.map(sweep).collect::<Vec<_>>()
    };
    assert!(!triangles_in(&scene, &everywhere()).is_empty() && scene.query_bytes() == 0);
    let (expected, all) = (answers(&scene), scene.query_bytes());
    assert!(all > 0 && answers(&scene) == expected && scene.query_bytes() == all);
    for budget in [all / 5, 0] {
        scene.set_query_cache_bytes(budget);
        std::thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(|| assert!(answers(&scene) == expected))));
        assert!(scene.query_bytes() <= budget);
    }
}

/// Two scenes get the same edits, and one of them caches nothing.
#[test]
fn what_is_cached_follows_every_edit() {
    for seed in seeds(2) {
        let mut runs = [usize::MAX, 0].into_iter().map(|budget| {
            let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
            scene.set_query_cache_bytes(budget);
            let relief = |scale: f64| Material::new(waves(40, 40)).height_scale(scale);
            let [first, second] = [0.1, 0.05].map(|scale| scene.add_material(relief(scale)).unwrap());
            let faces = || models::cube().into_iter().zip([first, second].into_iter().cycle());
            let mut ids: Vec<_> = faces().map(|(face, material)| scene.add_polygon(face, material).unwrap()).collect();
            let cube = scene.add_prototype(Prototype::new(faces()).unwrap()).unwrap();
            scene.add_instance(cube, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [5.0, 0.0, 0.0]]).unwrap();
            let layer = Layer::new(waves(8, 8), 0.5, 0.2).weights(HeightMap::from_fn(8, 8, |_, _| 0.5).unwrap());
            let ground =
                scene.add_material(Material::terrain(waves(5, 5)).layers(Layers::new([2.0; 2], [layer]))).unwrap();
            scene
                .add_model(Model::new([(Polygon::ground([2.0; 2]).translate([0.0, -4.0, 0.0]), ground)]).unwrap())
                .unwrap();
            let mut stamps = Vec::new();
            let states = (0..14).map(|step| {
                let corner = [rng.u32(..36), rng.u32(..36)];
                match step {
                    0 => {}
                    1 | 7 => scene.write_heights(first, corner, 4, &[0.5; 16]).unwrap(),
                    2 => scene.write_heights(second, [0, 0], 1, &[0.9; 40]).unwrap(),
                    3 => scene.write_weights(ground, 0, [2, 3], 2, &[1.0; 4]).unwrap(),
                    4 => scene.set_material(second, relief(0.15).edge_fade(0.3)).unwrap(),
                    5 => scene.remove_polygon(ids.swap_remove(rng.usize(..6))).unwrap(),
                    6 => scene.write_heights(first, corner, 1, &[4.0]).unwrap(),
                    8 => scene.set_material(second, Material::plain()).unwrap(),
                    9..13 => {
                        let middle = DVec3::X * [0.0, 5.0][step % 2];
                        let hit = std::iter::repeat_with(|| scene.cast_ray(&ray(middle, any_direction(rng))))
                            .flatten()
                            .next();
                        stamps.push(scene.add_stamp(Stamp::cut(&bowl(5), 0.3, 0.05).on(&hit.unwrap())).unwrap());
                    }
                    _ => stamps.drain(..3).for_each(|id| scene.remove_stamp(id).unwrap()),
                }
                triangles_of(&at(&scene, 0.01), &everywhere())
            });
            states.collect::<Vec<Vec<Corners>>>()
        });
        let (cached, fresh) = (runs.next().unwrap(), runs.next().unwrap());
        for step in 1..cached.len() {
            assert!(cached[step] == fresh[step] && cached[step] != cached[step - 1], "{seed}, step {step}");
        }
    }
}
