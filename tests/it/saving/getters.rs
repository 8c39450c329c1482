//! Rebuilds a scene using only the getters.

use std::collections::HashMap;

use super::*;

fn heights_again(map: &HeightMap) -> HeightMap {
    HeightMap::from_fn(map.width(), map.height(), |x, y| map.get(x, y).unwrap_or(f32::NAN)).unwrap()
}

fn colors_again(map: &ColorMap) -> ColorMap {
    ColorMap::from_rgba8(map.width(), map.height(), map.pixels().as_flattened()).unwrap()
}

/// Calls a builder method if the value is `Some`.
fn maybe<T, V>(built: T, value: Option<V>, with: impl FnOnce(T, V) -> T) -> T {
    if let Some(value) = value { with(built, value) } else { built }
}

fn layer_again(old: &Layer) -> Layer {
    let mut new = Layer::new(heights_again(old.heights()), old.repeat(), old.depth());
    new = maybe(new, old.colors().map(colors_again), Layer::color_map);
    new = maybe(new, old.get_tint(), Layer::tint);
    new = maybe(new, old.get_weights().map(heights_again), Layer::weights);
    new = maybe(new, old.get_slopes(), |new, [from, to, blend]| new.slopes(from, to, blend));
    maybe(new, old.get_altitudes(), |new, [from, to, blend]| new.altitudes(from, to, blend))
}

fn material_again(old: &Material) -> Material {
    let mut new = match (old.tiled_heights(), old.heights().map(heights_again)) {
        (Some(tiled), _) => Material::tiled_terrain(tiled.clone()),
        (_, Some(map)) if old.is_terrain() => Material::terrain(map),
        (_, map) => map.map_or_else(Material::plain, Material::new),
    };
    let ([u, v], [u_axis, v_axis, offset]) = (old.get_wrap(), old.get_uv_transform());
    new = new.named(old.name()).height_scale(old.scale()).midlevel(old.get_midlevel()).wrap_each(u, v);
    new = new.uv_transform(u_axis, v_axis, offset).tint(old.get_tint()).edge_fade(old.get_edge_fade());
    new = new.see_through(old.is_see_through()).double_sided(old.is_double_sided()).query_mask(old.get_query_mask());
    new = maybe(new, old.get_relative_depth(), |new, share| new.relative_depth(share, old.scale()));
    new = maybe(new, old.get_height_wrap(), |new, [u, v]| new.height_wrap(u, v));
    new = maybe(new, old.get_height_uv_transform(), |new, [u, v, offset]| new.height_uv_transform(u, v, offset));
    new = maybe(new, old.colors().map(colors_again), Material::color_map);
    new = maybe(new, old.get_lightmap().map(colors_again), Material::lightmap);
    new = maybe(new, old.get_alpha_cutoff(), Material::alpha_cutoff);
    maybe(new, old.get_layers(), |new, old| {
        let layers = Layers::new(old.size(), old.as_slice().iter().map(layer_again));
        new.layers(maybe(layers, old.get_blend_by_height(), Layers::blend_by_height))
    })
}

fn polygon_again(old: &Polygon) -> Polygon {
    let new = Polygon::new(old.positions().to_vec()).uvs(old.get_uvs().to_vec()).normals(old.get_normals().to_vec());
    let new = new.lightmap_uvs(old.get_lightmap_uvs().to_vec()).height_uvs(old.get_height_uvs().to_vec());
    let new = new.mask(old.get_mask().to_vec()).transform(old.get_transform());
    if old.is_tolerant() { new.tolerant() } else { new }
}

fn hold_again(old: Hold) -> Hold {
    let faces = Hold::new().low_faces(old.get_low_faces()).high_faces(old.get_high_faces());
    faces.open_borders(old.get_open_borders()).width(old.get_width())
}

pub fn scene_again(old: &Scene) -> Scene {
    let mut new = Scene::new();
    let materials: HashMap<MaterialId, MaterialId> =
        old.materials().map(|(id, it)| (id, new.add_material(material_again(it)).unwrap())).collect();
    let again = |(polygon, material): (&Polygon, MaterialId)| (polygon_again(polygon), materials[&material]);
    let part_of = |model| old.polygons().filter(move |it| it.0.model() == model).map(|it| old.polygon(it.0).unwrap());
    for (polygon, material) in part_of(None).map(again) {
        new.add_polygon(polygon, material).unwrap();
    }
    for (id, hold) in old.models() {
        new.add_model(Model::new(part_of(Some(id)).map(again)).unwrap().hold(hold_again(hold)).unwrap()).unwrap();
    }
    let mut prototypes = HashMap::new();
    for (id, it) in old.prototypes() {
        let prototype = Prototype::new(it.polygons().map(again)).unwrap().hold(hold_again(it.get_hold())).unwrap();
        prototypes.insert(id, new.add_prototype(prototype).unwrap());
    }
    let mut instances = HashMap::new();
    for (id, prototype, transform) in old.instances() {
        let instance = new.add_instance(prototypes[&prototype], transform).unwrap();
        new.set_instance_mask(instance, old.instance_mask(id).unwrap()).unwrap();
        instances.insert(id, instance);
        new.set_instance_name(instance, old.instance_name(id).unwrap()).unwrap();
        new.hide_instance(instance, old.is_instance_hidden(id).unwrap()).unwrap();
    }
    for (_, stamp) in old.stamps() {
        new.add_stamp(maybe(stamp.clone(), stamp.instance().map(|id| instances[&id]), Stamp::within)).unwrap();
    }
    new
}

/// A material with every setting changed from its default.
fn ornate_material(rng: &mut Rng) -> Material {
    let moss = Layer::new(waves(6, 5), 0.7, 0.05).color_map(noise(rng, 3, 3)).tint([0.2, 0.9, 0.4]);
    let moss = moss.weights(level_map(0.75)).slopes(0.0, 50.0, 8.0).altitudes(-0.01, 1.0, 0.02);
    let layers = Layers::new([1.0, 1.5], [moss, Layer::new(waves(4, 4), 0.5, 0.04)]).blend_by_height(0.3);
    let material = Material::new(rough_map(rng, 12, 9)).layers(layers).relative_depth(0.08, 0.3).midlevel(0.2);
    let material = material.wrap_each(Wrap::Mirror, Wrap::Clamp).height_wrap(Wrap::Repeat, Wrap::Mirror);
    let material = material.uv_transform([1.0, 0.2], [0.0, 1.3], [0.1, 0.4]).color_map(noise(rng, 7, 4));
    let material = material.height_uv_transform([0.8, 0.0], [0.1, 1.1], [0.3, 0.0]).lightmap(noise(rng, 2, 5));
    material.tint([0.9, 0.8, 0.7, 0.6]).edge_fade(0.1).see_through(true).double_sided(true).query_mask(6).named("moss")
}

fn ornate_polygon(x: f64) -> Polygon {
    let unit = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let polygon = Polygon::quad([0.0; 3], DVec3::X * 0.8, DVec3::Y * 0.6, [1.0, 2.0]).mask([1.0, 0.5, 0.5, 1.0]);
    let polygon = polygon.normals([-0.3, 0.3, 0.3, -0.3].map(|x| [x, 0.0, 2.0])).height_uvs(unit).tolerant();
    polygon.lightmap_uvs(unit.map(|[u, v]| [v, u])).transform(placed([x, 1.3, 1.5], 0.2)).translate([0.1, 0.0, 0.0])
}

#[test]
fn a_scene_built_from_the_getters_gives_the_same_frame() {
    let (rng, mut level) = (&mut Rng::with_seed(0), Level::new());
    level.play(rng);
    level.shoot(rng);
    let scene = &mut level.scene;
    let moss = scene.add_material(ornate_material(rng)).unwrap();
    let hold = Hold::new().low_faces([true, false, false]).high_faces([false, true, false]).width(0.5);
    scene.add_polygon(ornate_polygon(0.3), moss).unwrap();
    scene.add_model(Model::new([(ornate_polygon(1.3), moss)]).unwrap().hold(hold).unwrap()).unwrap();
    let prototype = Prototype::new([(ornate_polygon(0.0), moss)]).unwrap().hold(hold.open_borders(true)).unwrap();
    let prototype = scene.add_prototype(prototype).unwrap();
    scene.add_instance(prototype, placed([2.5, 0.0, 0.0], -0.1)).unwrap();
    scene.hide_instance(level.doors[0], true).unwrap();
    assert!(seen(&scene_again(scene)) == seen(scene));
}

/// A frame does not show every setting, but the `Debug` output does, so it catches a new setting that has no getter.
#[test]
fn nothing_is_lost_on_the_way() {
    let mut scene = Scene::new();
    let material = ornate_material(&mut Rng::with_seed(0)).alpha_cutoff(0.4);
    assert_eq!(format!("{:?}", material_again(&material)), format!("{material:?}"));
    let (polygon, id) = (ornate_polygon(1.0), scene.add_material(material).unwrap());
    assert_eq!(format!("{:?}", polygon_again(&polygon)), format!("{polygon:?}"));

    let hold = Hold::new().low_faces([true, false, true]).high_faces([false, true, false]).open_borders(true);
    let model = Model::new([(polygon.clone(), id)]).unwrap().hold(hold.width(0.3)).unwrap();
    assert_eq!(hold_again(model.get_hold()), hold.width(0.3));
    assert_eq!(format!("{:?}", model.polygons().collect::<Vec<_>>()), format!("{:?}", [(&polygon, id)]));
}

#[test]
fn an_instance_gives_its_prototypes_polygons() {
    let Level { mut scene, wood, doors: [door, _], .. } = Level::new();
    let (leaf, material) = scene.polygon(door.polygon(0)).unwrap();
    assert_eq!((leaf.positions()[2], material), (DVec3::new(1.0, 1.0, 0.0), wood));
    refused(scene.polygon(door.polygon(1)), ErrorKind::StaleHandle, "no such polygon");
    scene.remove_instance(door).unwrap();
    refused(scene.polygon(door.polygon(0)), ErrorKind::StaleHandle, "removed");
    refused(scene.is_instance_hidden(door), ErrorKind::StaleHandle, "removed");
}
