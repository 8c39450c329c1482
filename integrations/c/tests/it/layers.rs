//! Layers, their weights, and the ground polygon.

use std::ptr::null;

use basrelief::{ColorMap, HeightMap, Layer, Layers, Material, Mesh, Polygon};
use basrelief_c::*;

use crate::calls::{Wall, defaults, made, ok, quad, refused, view};
use crate::reference::{camera, expanded, map, polygon, scene, wall};

const WEIGHTS: [f32; 6] = [0.0, 1.0, 0.5, 1.0, 0.25, 0.75];
const SIZE: [f64; 2] = [2.0, 3.0];

fn weights() -> Box<BasreliefHeightMap> {
    made(|out| unsafe { basrelief_height_map_from_f32(3, 2, WEIGHTS.as_ptr(), out) })
}

fn layer(own: &Wall) -> BasreliefLayer {
    BasreliefLayer { heights: &raw const *own.map, ..defaults(basrelief_layer_init) }
}

/// With no base.
fn layered(layers: &[BasreliefLayer]) -> BasreliefMaterial {
    let (layer_count, layers): (usize, *const BasreliefLayer) = (layers.len(), layers.as_ptr());
    BasreliefMaterial { layers, layer_count, layers_size: SIZE, ..defaults(basrelief_material_init) }
}

fn set(own: &mut Wall, material: BasreliefMaterial) -> BasreliefStatus {
    unsafe { basrelief_scene_set_material(Some(&mut own.scene), own.material, &material) }
}

fn paint(own: &mut Wall, layer: usize, [column, row, width]: [u32; 3], values: *const f32) -> BasreliefStatus {
    unsafe { basrelief_scene_write_weights(Some(&mut own.scene), own.material, layer, column, row, width, 1, values) }
}

#[test]
fn layers_on_a_wall_and_their_painting_are_the_librarys() {
    let (mut own, weights): (Wall, Box<BasreliefHeightMap>) = (Wall::new(), weights());
    let colors = made(|out| unsafe { basrelief_color_map_from_rgba8(1, 1, [9, 99, 199, 0].as_ptr(), out) });
    let (slopes, altitudes, tint) = ([10.0, 50.0, 8.0], [f64::NEG_INFINITY, 0.05, 0.02], [0.5_f32; 3]);
    let layers: [BasreliefLayer; 2] = [
        BasreliefLayer { repeat: 1.5, depth: 0.1, slopes: slopes.as_ptr(), tint: tint.as_ptr(), ..layer(&own) },
        BasreliefLayer {
            weights: &raw const *weights,
            altitudes: altitudes.as_ptr(),
            color_map: &raw const *colors,
            ..layer(&own)
        },
    ];
    let height_map: *const BasreliefHeightMap = &raw const *own.map;
    ok(set(&mut own, BasreliefMaterial { height_map, height_scale: 0.3, blend_by_height: 0.25, ..layered(&layers) }));
    drop((weights, colors));

    let second: Layer = Layer::new(map(), 1.0, 0.05).weights(HeightMap::from_f32(3, 2, WEIGHTS).unwrap());
    let layers: [Layer; 2] = [
        Layer::new(map(), 1.5, 0.1).slopes(10.0, 50.0, 8.0).tint(tint),
        second.altitudes(f64::NEG_INFINITY, 0.05, 0.02).color_map(ColorMap::from_rgba8(1, 1, [9, 99, 199, 0]).unwrap()),
    ];
    let material: Material =
        Material::new(map()).height_scale(0.3).layers(Layers::new(SIZE, layers).blend_by_height(0.25));
    let (mut scene, material) = scene(material, polygon());
    let unpainted: Mesh = own.expanded(&view());
    assert!(unpainted == expanded(&scene, &camera()) && unpainted != expanded(&wall(), &camera()));

    ok(paint(&mut own, 1, [1, 0, 2], [0.0, 1.0].as_ptr()));
    scene.write_weights(material, 1, [1, 0], 2, &[0.0, 1.0]).unwrap();
    let painted: Mesh = own.expanded(&view());
    assert!(painted == expanded(&scene, &camera()) && painted != unpainted);
}

#[test]
fn terrain_on_a_moved_ground_polygon_is_the_librarys() {
    let mut own: Wall = Wall::new();
    let terrain = BasreliefMaterial { height_map: &raw const *own.map, ..defaults(basrelief_material_init_terrain) };
    ok(set(&mut own, terrain));
    let axes: [[f64; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, -4.0]];
    let transform: [f64; 12] = axes.as_flattened().try_into().unwrap();
    let ground = BasreliefPolygon { ground: [7.0, 5.0], transform, ..defaults(basrelief_polygon_init) };
    let mut place =
        |polygon| unsafe { basrelief_scene_set_polygon(Some(&mut own.scene), own.polygon, &polygon, own.material) };
    refused(place(BasreliefPolygon { ground: [7.0, 5.0], ..quad() }), BASRELIEF_ERROR_POLYGON, "both");
    for size in [[7.0, 0.0], [f64::NAN, 5.0]] {
        refused(place(BasreliefPolygon { ground: size, ..ground }), BASRELIEF_ERROR_POLYGON, "polygon");
    }
    ok(place(ground));
    let wanted = scene(Material::terrain(map()), Polygon::ground([7.0, 5.0]).transform(axes)).0;
    assert!(own.expanded(&view()) == expanded(&wanted, &camera()));
}

#[test]
fn a_later_programs_longer_layers_are_read_by_their_own_size() {
    #[repr(C)]
    struct Longer(BasreliefLayer, u64);

    let mut own: Wall = Wall::new();
    let base: BasreliefLayer = BasreliefLayer { struct_size: size_of::<Longer>(), ..layer(&own) };
    let with = |list: &[Longer; 2]| BasreliefMaterial { layers: list.as_ptr().cast(), layer_count: 2, ..layered(&[]) };
    refused(set(&mut own, with(&[Longer(base, 0), Longer(base, 1)])), BASRELIEF_ERROR_UNSUPPORTED, "layer 1");
    ok(set(&mut own, with(&[Longer(base, 0), Longer(BasreliefLayer { repeat: 3.0, ..base }, 0)])));
    let layers: Layers = Layers::new(SIZE, [1.0, 3.0].map(|repeat| Layer::new(map(), repeat, 0.05)));
    assert!(own.expanded(&view()) == expanded(&scene(Material::plain().layers(layers), polygon()).0, &camera()));
}

#[test]
fn bad_layers_are_refused_and_change_nothing() {
    let mut own: Wall = Wall::new();
    let good: BasreliefLayer = layer(&own);
    let heavy = made(|out| unsafe { basrelief_height_map_from_f32(1, 1, &2.0, out) });
    let (falling, blinding): ([f64; 3], [f32; 3]) = ([50.0, 10.0, 1.0], [f32::INFINITY; 3]);
    for (bad, status, subject) in [
        (BasreliefLayer { struct_size: 0, ..good }, BASRELIEF_ERROR_ARGUMENT, "init function"),
        (BasreliefLayer { struct_size: 2 * good.struct_size, ..good }, BASRELIEF_ERROR_ARGUMENT, "one element"),
        (BasreliefLayer { heights: null(), ..good }, BASRELIEF_ERROR_ARGUMENT, "layer 1: heights"),
        (BasreliefLayer { repeat: 0.0, ..good }, BASRELIEF_ERROR_SETTING, "layer 1: repeat"),
        (BasreliefLayer { depth: f64::NAN, ..good }, BASRELIEF_ERROR_SETTING, "layer 1: depth"),
        (BasreliefLayer { tint: blinding.as_ptr(), ..good }, BASRELIEF_ERROR_SETTING, "layer 1: tint"),
        (BasreliefLayer { weights: &raw const *heavy, ..good }, BASRELIEF_ERROR_SETTING, "layer 1: weights"),
        (BasreliefLayer { slopes: falling.as_ptr(), ..good }, BASRELIEF_ERROR_SETTING, "layer 1: slopes"),
        (BasreliefLayer { altitudes: falling.as_ptr(), ..good }, BASRELIEF_ERROR_SETTING, "layer 1: altitudes"),
    ] {
        refused(set(&mut own, layered(&[good, bad])), status, subject);
    }
    let most: [BasreliefLayer; BASRELIEF_LIMIT_LAYERS] = [good; _];
    let full: BasreliefMaterial = layered(&most);
    for (bad, status, subject) in [
        (BasreliefMaterial { layers: null(), ..full }, BASRELIEF_ERROR_ARGUMENT, "layers"),
        (BasreliefMaterial { layer_count: most.len() + 1, ..full }, BASRELIEF_ERROR_LIMIT, "layers"),
        (BasreliefMaterial { layers_size: [0.0; 2], ..full }, BASRELIEF_ERROR_SETTING, "size of the layers"),
        (BasreliefMaterial { blend_by_height: f64::NAN, ..full }, BASRELIEF_ERROR_SETTING, "softness"),
        (BasreliefMaterial { flags: BASRELIEF_MATERIAL_TERRAIN, ..full }, BASRELIEF_ERROR_SETTING, "no base"),
    ] {
        refused(set(&mut own, bad), status, subject);
    }
    assert!(own.expanded(&view()) == expanded(&wall(), &camera()));
    ok(set(&mut own, full));
}

#[test]
fn bad_painting_is_refused() {
    let (mut own, weights): (Wall, Box<BasreliefHeightMap>) = (Wall::new(), weights());
    refused(paint(&mut own, 0, [0, 0, 1], &1.0), BASRELIEF_ERROR_SETTING, "no layers");
    let layers: [BasreliefLayer; 2] = [layer(&own), BasreliefLayer { weights: &raw const *weights, ..layer(&own) }];
    ok(set(&mut own, layered(&layers)));
    refused(paint(&mut own, 0, [0, 0, 1], &1.0), BASRELIEF_ERROR_MAP, "no weight map");
    refused(paint(&mut own, 2, [0, 0, 1], &1.0), BASRELIEF_ERROR_SETTING, "layer 2");
    refused(paint(&mut own, 1, [0, 0, 1], &f32::NAN), BASRELIEF_ERROR_SETTING, "weights");
    refused(paint(&mut own, 1, [u32::MAX, 0, 1], &1.0), BASRELIEF_ERROR_MAP, "layer 1");
    refused(paint(&mut own, 1, [0, 0, u32::MAX], &1.0), BASRELIEF_ERROR_LIMIT, "weight map");
    refused(paint(&mut own, 1, [0, 0, 1], null()), BASRELIEF_ERROR_ARGUMENT, "values");
    let frame: Box<BasreliefFrame> = own.frame(&view()).0;
    refused(paint(&mut own, 1, [0, 0, 1], &1.0), BASRELIEF_ERROR_BUSY, "scene");
    drop(frame);
    ok(paint(&mut own, 1, [0, 0, 1], &1.0));
}
