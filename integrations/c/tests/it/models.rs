//! Models, and the shapes that they and prototypes are made from.

use std::ptr::{null, null_mut};

use basrelief::{Hold, Material, MaterialId, Model, ModelId, Polygon, Prototype};
use basrelief_c::*;

use crate::calls::{CORNERS, UVS, Wall, defaults, made, ok, piece_at, refused, shape, view};
use crate::reference::{camera, expanded, triangles, unbuilt};

fn add(own: &mut Wall, shape: &BasreliefShape) -> BasreliefModelId {
    let (mut model, mut id) = (made(|out| unsafe { basrelief_model_new(shape, out) }), BasreliefModelId::default());
    ok(basrelief_scene_add_model(Some(&mut own.scene), Some(&mut model), Some(&mut id)));
    basrelief_model_free(Some(model));
    id
}

#[test]
fn a_model_is_prepared_while_its_scene_is_held_and_is_edited_by_polygon() {
    let (mut own, (mut scene, material)) = (Wall::unbuilt(), unbuilt());
    let (frame, given, mut id) = (own.frame(&view()), own.material, BasreliefModelId::default());
    let loader = std::thread::spawn(move || made(|out| unsafe { basrelief_model_new(&shape(given), out) }));
    let mut model: Box<BasreliefModel> = loader.join().unwrap();
    let mut add_to = |own: &mut Wall| basrelief_scene_add_model(Some(&mut own.scene), Some(&mut model), Some(&mut id));
    refused(add_to(&mut own), BASRELIEF_ERROR_BUSY, "scene");
    refused(add_to(&mut Wall::new()), BASRELIEF_ERROR_STALE_ID, "material");
    drop(frame);
    ok(add_to(&mut own));
    refused(add_to(&mut own), BASRELIEF_ERROR_ARGUMENT, "already taken");
    let wanted: ModelId = scene.add_model(Model::from_meshes([(&triangles(), material)]).unwrap()).unwrap();
    assert!(own.expanded(&view()) == expanded(&scene, &camera()));
    assert_eq!(piece_at(&own.frame(&view()).0, 0).owner.model, id);

    let (mut polygon, hit): (BasreliefPolygonId, BasreliefHit) = (Default::default(), own.hit(0.5, 1.5));
    ok(basrelief_scene_model_polygon(Some(&own.scene), id, 1, Some(&mut polygon)));
    assert_eq!(
        (hit.polygon, hit.owner),
        (polygon, BasreliefOwner { model: id, polygon_index: 1, ..Default::default() })
    );
    refused(
        basrelief_scene_model_polygon(Some(&own.scene), id, 2, Some(&mut polygon)),
        BASRELIEF_ERROR_ARGUMENT,
        "index",
    );
    ok(basrelief_scene_remove_polygon(Some(&mut own.scene), polygon));
    scene.remove_polygon(wanted.polygon(1)).unwrap();
    assert!(own.expanded(&view()) == expanded(&scene, &camera()));
    for value in [id.value, polygon.value, polygon.value + 1] {
        let status = basrelief_scene_remove_polygon(Some(&mut own.scene), BasreliefPolygonId { value });
        refused(status, BASRELIEF_ERROR_STALE_ID, "polygon");
    }

    ok(basrelief_scene_remove_model(Some(&mut own.scene), id));
    refused(basrelief_scene_remove_model(Some(&mut own.scene), id), BASRELIEF_ERROR_STALE_ID, "model");
    assert_eq!(own.frame(&view()).1.piece_count, 0);
}

#[test]
fn corner_counts_materials_and_the_transform_arrive() {
    let (mut own, (mut scene, relief), mut plain) = (Wall::unbuilt(), unbuilt(), BasreliefMaterialId::default());
    ok(unsafe {
        basrelief_scene_add_material(Some(&mut own.scene), &defaults(basrelief_material_init), Some(&mut plain))
    });
    let (positions, uvs) = ([&CORNERS[..], &[[2.0, 3.0, 0.0]]].concat(), [&UVS[..], &[[1.0, -0.5]]].concat());
    let (indices, materials): ([u32; 7], [BasreliefMaterialId; 2]) = ([3, 2, 4, 0, 1, 2, 3], [plain, own.material]);
    let place: [[f64; 3]; 4] = [[0.5, 0.0, 0.25], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, -1.0, -1.0]];
    let house = BasreliefShape {
        vertex_count: 5,
        positions: positions.as_ptr().cast(),
        uvs: uvs.as_ptr().cast(),
        index_count: 7,
        indices: indices.as_ptr(),
        corner_counts: [3, 4].as_ptr(),
        materials: materials.as_ptr(),
        transform: place.as_flattened().try_into().unwrap(),
        ..shape(BasreliefMaterialId::default())
    };
    add(&mut own, &house);
    let polygon = |indices: &[u32]| {
        Polygon::new(indices.iter().map(|&it| positions[it as usize].map(f64::from)))
            .uvs(indices.iter().map(|&it| uvs[it as usize].map(f64::from)))
            .transform(place)
    };
    let roof: MaterialId = scene.add_material(Material::plain()).unwrap();
    scene.add_model(Model::new([(polygon(&indices[..3]), roof), (polygon(&indices[3..]), relief)]).unwrap()).unwrap();
    assert!(own.expanded(&view()) == expanded(&scene, &camera()));
}

#[test]
fn holds_arrive() {
    let sides: Hold = Hold::new().low_faces([true, false, false]).high_faces([false, true, false]);
    for (hold, wanted) in [
        (BASRELIEF_HOLD_LOW_X | BASRELIEF_HOLD_HIGH_Y, sides.width(0.9)),
        (BASRELIEF_HOLD_OPEN_BORDERS, Hold::new().open_borders(true).width(0.9)),
    ] {
        let (mut own, (mut scene, material)) = (Wall::unbuilt(), unbuilt());
        let held = BasreliefShape { hold, hold_width: 0.9, ..shape(own.material) };
        add(&mut own, &held);
        scene.add_model(Model::from_meshes([(&triangles(), material)]).unwrap().hold(wanted).unwrap()).unwrap();

        let (mut prototype, mut id) = (made(|out| unsafe { basrelief_prototype_new(&held, out) }), Default::default());
        let place: [[f64; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 2.5, -2.0]];
        ok(basrelief_scene_add_prototype(Some(&mut own.scene), Some(&mut prototype), Some(&mut id)));
        ok(unsafe { basrelief_scene_add_instance(Some(&mut own.scene), id, place.as_ptr().cast(), None) });
        let prototype: Prototype = Prototype::from_meshes([(&triangles(), material)]).unwrap().hold(wanted).unwrap();
        scene.add_prototype(prototype).and_then(|id| scene.add_instance(id, place)).unwrap();
        assert!(own.expanded(&view()) == expanded(&scene, &camera()));
    }
}

#[test]
fn a_bad_shape_is_refused() {
    let (own, freed): (Wall, BasreliefMaterialId) = (Wall::new(), Wall::new().material);
    let good: BasreliefShape = shape(own.material);
    for (shape, status, subject) in [
        (BasreliefShape { positions: null(), ..good }, BASRELIEF_ERROR_ARGUMENT, "positions"),
        (BasreliefShape { indices: null(), ..good }, BASRELIEF_ERROR_ARGUMENT, "indices"),
        (BasreliefShape { vertex_count: 3, ..good }, BASRELIEF_ERROR_POLYGON, "indices"),
        (BasreliefShape { vertex_count: usize::MAX, ..good }, BASRELIEF_ERROR_ARGUMENT, "positions"),
        (BasreliefShape { index_count: 5, ..good }, BASRELIEF_ERROR_ARGUMENT, "index_count"),
        (BasreliefShape { corner_counts: [u32::MAX, 7].as_ptr(), ..good }, BASRELIEF_ERROR_ARGUMENT, "index_count"),
        (BasreliefShape { polygon_count: usize::MAX, ..good }, BASRELIEF_ERROR_LIMIT, "polygon_count"),
        (BasreliefShape { material: freed, ..good }, BASRELIEF_ERROR_STALE_ID, "material"),
        (BasreliefShape { transform: [f64::NAN; 12], ..good }, BASRELIEF_ERROR_POLYGON, "polygon 0"),
        (BasreliefShape { hold: 128, ..good }, BASRELIEF_ERROR_UNSUPPORTED, "hold"),
        (BasreliefShape { hold_width: -1.0, ..good }, BASRELIEF_ERROR_SETTING, "hold width"),
    ] {
        refused(unsafe { basrelief_model_new(&shape, Some(&mut null_mut())) }, status, subject);
        refused(unsafe { basrelief_prototype_new(&shape, Some(&mut null_mut())) }, status, subject);
    }
}

#[test]
fn shapes_with_no_polygons_or_too_few_corners_draw_nothing() {
    let mut own: Wall = Wall::unbuilt();
    let thin = BasreliefShape {
        polygon_count: 3,
        index_count: 3,
        corner_counts: [0, 1, 2].as_ptr(),
        flags: BASRELIEF_POLYGON_TOLERANT,
        ..shape(own.material)
    };
    for shape in [defaults(basrelief_shape_init), thin] {
        add(&mut own, &shape);
        let (mut prototype, mut id) = (made(|out| unsafe { basrelief_prototype_new(&shape, out) }), Default::default());
        ok(basrelief_scene_add_prototype(Some(&mut own.scene), Some(&mut prototype), Some(&mut id)));
        ok(unsafe { basrelief_scene_add_instance(Some(&mut own.scene), id, shape.transform.as_ptr(), None) });
        assert_eq!((own.frame(&view()).1.triangle_count, own.hit(1.0, 0.0).polygon.value), (0, 0));
    }
}
