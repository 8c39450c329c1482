//! Masks, and what a query ignores.

use basrelief::glam::{DAffine3, DVec2, Vec3Swizzles};
use basrelief::{Capsule, ErrorKind, Model, PolygonId, Prototype, Query};

use super::shapes::{any_shape, assert_agrees};
use super::*;

/// The polygon that each kind of query finds under a point.
fn found_under(query: &Query<'_>, from: DVec3) -> Option<PolygonId> {
    let (down, mut triangles) = (ray(from, DVec3::NEG_Y), Vec::new());
    let found = query.cast_ray(&down).map(|hit| hit.polygon());
    let swept = query.sweep(&Capsule::sphere(from, 0.1).unwrap(), DVec3::NEG_Y * 20.0).unwrap();
    let nearest = query.closest_point(&basrelief::Capsule::sphere(from, 0.0).unwrap(), f64::INFINITY).unwrap();
    query.triangles_in(&Aabb::new(from, from.with_y(-1.0)), &mut triangles).unwrap();
    let highest = triangles.iter().max_by(|a, b| a.corners()[0].y.total_cmp(&b.corners()[0].y));
    let ground = query.ground_at(from.x, from.z).map(|hit| hit.polygon());
    let others = [swept.map(|it| it.polygon()), nearest.map(|it| it.polygon()), highest.map(Triangle::polygon), ground];
    assert!(others == [found; 4] && query.is_blocked(&down) == found.is_some(), "{found:?} against {others:?}");
    found
}

#[test]
fn every_query_passes_what_its_filter_leaves_out() {
    let (mut scene, from) = (Scene::new(), DVec3::new(0.4, 6.0, 0.55));
    let relief = || Material::new(waves(16, 16)).height_scale(0.05);
    let [solid, water, ghost] =
        [Material::plain(), relief().query_mask(2), relief().query_mask(0)].map(|it| scene.add_material(it).unwrap());
    let floor = |y: f64| unit_floor().translate([0.0, y, 0.0]);
    let [low, pool, _] =
        [(0.0, solid), (1.0, water), (5.0, ghost)].map(|(y, it)| scene.add_polygon(floor(y), it).unwrap());
    let model = scene.add_model(Model::new([(floor(2.0), solid)]).unwrap()).unwrap();
    let lid = scene.add_prototype(Prototype::new([(floor(0.0), water)]).unwrap()).unwrap();
    let [under, over] = [3.0, 4.0]
        .map(|y| scene.add_instance(lid, DAffine3::from_translation(DVec3::Y * y).to_cols_array_2d()).unwrap());
    scene.set_instance_mask(under, Some(4)).unwrap();
    assert_eq!([under, over].map(|id| scene.instance_mask(id).unwrap()), [Some(4), None]);

    for tolerance in [0.0, 0.01] {
        let all = || scene.query().tolerance(tolerance).unwrap();
        let cases = [
            (all(), Some(over.polygon(0))),
            (all().ignore_instance(over), Some(under.polygon(0))),
            (all().ignore_polygon(over.polygon(0)), Some(under.polygon(0))),
            (all().ignore_polygon(over.polygon(7)).ignore_polygon(low).ignore_model(model), Some(over.polygon(0))),
            (all().ignore_instance(over).ignore_instance(under), Some(model.polygon(0))),
            (all().mask(1), Some(model.polygon(0))),
            (all().mask(1).ignore_model(model), Some(low)),
            (all().mask(3).ignore_instance(over).ignore_polygon(model.polygon(0)), Some(pool)),
            (all().mask(2).ignore_instance(over).ignore_polygon(pool), None),
            (all().mask(4), Some(under.polygon(0))),
            (all().mask(0), None),
        ];
        cases.iter().for_each(|(query, expected)| assert_eq!(found_under(query, from), *expected, "{query:?}"));
    }

    // The new polygon takes the slot of the old.
    scene.remove_polygon(low).unwrap();
    let new = scene.add_polygon(floor(0.0), solid).unwrap();
    assert_eq!(found_under(&scene.query().mask(1).ignore_model(model).ignore_polygon(low), from), Some(new));
    scene.remove_instance(under).unwrap();
    assert_eq!(scene.set_instance_mask(under, None).unwrap_err().kind(), ErrorKind::StaleHandle);
}

#[test]
fn a_seam_goes_with_the_polygon_that_it_is_named_for() {
    let (mut rng, mut faces) = (Rng::with_seed(1), models::cube());
    let mut scene = scene_of(faces.split_off(3), Material::new(waves(20, 20)).height_scale(0.2));
    add(&mut scene, faces, Material::new(noise(1, 9, 9)).height_scale(0.05).query_mask(2));
    for (tolerance, (ignored, ..)) in [0.0, 0.02].into_iter().cycle().zip(scene.polygons()) {
        let (query, mut all) = (scene.query().tolerance(tolerance).unwrap(), Vec::new());
        query.triangles_in(&everywhere(), &mut all).unwrap();
        let those = |is_kept: &dyn Fn(&&Triangle) -> bool| {
            all.iter().filter(is_kept).map(Triangle::corners).collect::<Vec<_>>()
        };
        let cases = [
            (query.clone().ignore_polygon(ignored), those(&|it| it.polygon() != ignored)),
            (query.mask(2), those(&|it| it.material() != scene.polygons().next().unwrap().2)),
        ];
        for (query, expected) in cases {
            assert!(triangles_of(&query, &everywhere()) == expected, "{query:?}");
            let (target, motion) = (any_direction(&mut rng), any_direction(&mut rng) * 2.0);
            assert_agrees("filtered", &query, (&any_shape(&mut rng, target, 1.0), motion), &expected, 0.0);
        }
    }
}

/// A model's nine tiles are one surface, with triangles that span several of them.
#[test]
fn an_ignored_polygon_is_cut_out_of_a_merged_surface() {
    let tile = |index: u32| {
        let corners =
            [[0, 1], [1, 1], [1, 0], [0, 0]].map(|[x, z]| DVec2::new((index % 3 + x).into(), (index / 3 + z).into()));
        Polygon::new(corners.map(|at| [at.x, 0.0, at.y])).uvs(corners.map(|at| at * 0.37))
    };
    for material in [Material::plain(), Material::new(waves(30, 30)).height_scale(0.01)] {
        let mut scene = Scene::new();
        let material = scene.add_material(material).unwrap();
        let tiles = || (0..9).map(|index| (tile(index), material));
        let model = scene.add_model(Model::new(tiles()).unwrap()).unwrap();
        let prototype = scene.add_prototype(Prototype::new(tiles()).unwrap()).unwrap();
        let instance =
            scene.add_instance(prototype, DAffine3::from_translation(DVec3::X * 9.0).to_cols_array_2d()).unwrap();
        for tolerance in [0.0, 0.05] {
            let query = scene.query().tolerance(tolerance).unwrap();
            let query = [model.polygon(4), model.polygon(0), instance.polygon(4)]
                .into_iter()
                .fold(query, Query::ignore_polygon);
            let covered: f64 = triangles_of(&query, &everywhere()).into_iter().map(|it| area(it).y).sum();
            assert!((covered - 15.0).abs() < 1e-6, "{covered}");
            for (x, kept) in [(0.0, model.polygon(5)), (9.0, instance.polygon(5))] {
                let ball = |offset: f64| Capsule::sphere([x + 1.5 + offset, 1.0, 1.5], 0.45).unwrap();
                assert_eq!(query.sweep(&ball(0.0), DVec3::NEG_Y * 2.0).unwrap(), None);
                let rim = query.sweep(&ball(0.2), DVec3::NEG_Y * 2.0).unwrap().unwrap();
                assert!(
                    rim.polygon() == kept && rim.position().xz().distance(DVec2::new(x + 2.0, 1.5)) < 0.02,
                    "{rim:?}"
                );
                let under = |offset: f64| query.ground_at(x + offset, 1.5).map(|hit| hit.polygon());
                assert_eq!([under(1.99), under(2.01)], [None, Some(kept)]);
            }
        }
    }
}
