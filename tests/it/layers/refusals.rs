//! The errors that invalid layers and height sources give.

use basrelief::*;

use super::sources::Waves;
use crate::pipeline::world::level_map;

fn refusal(layers: Layers) -> (ErrorKind, String) {
    let error = Scene::new().add_material(Material::plain().named("mud").layers(layers)).unwrap_err();
    (error.kind(), error.subject().trim_start_matches("material \"mud\": ").into())
}

#[test]
fn an_unusable_layer_is_named() {
    let layer = || Layer::new(level_map(0.5), 1.0, 0.1);
    let cases = [
        (Layer::new(level_map(0.5), 0.0, 0.1), "repeat"),
        (Layer::new(level_map(0.5), f64::NAN, 0.1), "repeat"),
        (Layer::new(level_map(0.5), 1.0, f64::INFINITY), "depth"),
        (Layer::new(level_map(0.5), 1.0, f64::NAN), "depth"),
        (Layer::new(level_map(f32::NAN), 1.0, 0.1), "height map"),
        (layer().weights(level_map(1.5)), "weights"),
        (layer().weights(level_map(f32::NAN)), "weights"),
        (layer().tint([f32::NAN; 3]), "tint"),
        (layer().slopes(40.0, 20.0, 5.0), "slopes"),
        (layer().slopes(0.0, 120.0, 5.0), "slopes"),
        (layer().altitudes(0.0, 1.0, 0.0), "altitudes"),
        (layer().altitudes(f64::NAN, 1.0, 1.0), "altitudes"),
    ];
    for (bad, subject) in cases {
        assert_eq!(refusal(Layers::new([1.0; 2], [layer(), bad])).1, format!("layer 1: {subject}"));
    }
    assert_eq!(refusal(Layers::new([1.0, -1.0], [layer()])).1, "size of the layers");
    assert_eq!(refusal(Layers::new([1.0; 2], [layer()]).blend_by_height(0.0)).1, "softness");
    assert_eq!(
        refusal(Layers::new([1.0; 2], vec![layer(); limits::LAYERS + 1])),
        (ErrorKind::LimitExceeded, "layers".into())
    );

    let mut scene = Scene::new();
    let id = scene.add_material(Material::plain().layers(Layers::new([1e9; 2], [layer()]))).unwrap();
    assert_eq!(scene.add_polygon(Polygon::ground([1e9; 2]), id).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_refused_stroke_paints_nothing() {
    let (mut scene, layer) = (Scene::new(), Layer::new(level_map(0.5), 1.0, 0.1));
    let layers = Layers::new([1.0; 2], [layer.clone().weights(level_map(0.25)), layer]);
    let [id, plain] = [Material::plain().layers(layers), Material::plain()].map(|it| scene.add_material(it).unwrap());
    let strokes =
        [(id, 0, 0, 1.5), (id, 0, 0, f32::NAN), (id, 0, 8, 1.0), (id, 1, 0, 1.0), (id, 2, 0, 1.0), (plain, 0, 0, 1.0)];
    for (id, layer, column, weight) in strokes {
        assert!(scene.write_weights(id, layer, [column, 0], 2, &[1.0, weight]).is_err(), "{layer}, {column}, {weight}");
    }
    assert_eq!(
        scene.material(id).unwrap().get_layers().map_or(&[][..], basrelief::Layers::as_slice)[0]
            .get_weights()
            .unwrap()
            .range(),
        Some([0.25; 2])
    );
}

#[test]
fn what_a_height_source_cannot_do_is_refused() {
    let kind = |width: u32| TiledHeights::new(width, 9, Waves::default()).unwrap_err().kind();
    assert_eq!([kind(1), kind(u32::MAX)], [ErrorKind::InvalidMap, ErrorKind::LimitExceeded]);

    let (mut scene, material) =
        (Scene::new(), Material::tiled_terrain(TiledHeights::new(9, 9, Waves::default()).unwrap()));
    assert_eq!(scene.add_material(material.clone().alpha_cutoff(0.5)).unwrap_err().kind(), ErrorKind::Unsupported);
    let id = scene.add_material(material).unwrap();
    assert_eq!(scene.write_heights(id, [0, 0], 1, &[0.0]).unwrap_err().kind(), ErrorKind::InvalidMap);
    let prototype = Prototype::new([(Polygon::ground([8.0; 2]), id)]).unwrap();
    assert_eq!(scene.add_prototype(prototype).unwrap_err().kind(), ErrorKind::Unsupported);
}
