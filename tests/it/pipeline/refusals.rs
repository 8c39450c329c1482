use basrelief::geometry::Plane;
use basrelief::glam::{DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::level::seeds;
use super::world::*;

fn refused<T>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.map(drop).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause) && !error.remedy().is_empty(), "{error}");
}

#[test]
fn bad_maps_materials_and_polygons() {
    refused(HeightMap::from_f32(0, 4, []), ErrorKind::InvalidMap, "empty");
    refused(HeightMap::from_f32(2, 2, [0.0; 3]), ErrorKind::InvalidMap, "3 were given");
    refused(HeightMap::from_fn(56_541, 39_914, |_, _| 0.0), ErrorKind::LimitExceeded, "56541x39914");
    let mut scene = Scene::new();
    refused(
        scene.add_material(Material::new(level_map(1.0)).height_scale(f64::NAN)),
        ErrorKind::InvalidSetting,
        "height scale",
    );
    let material = scene.add_material(Material::new(level_map(1.0))).unwrap();
    refused(scene.write_heights(material, [8, 7], 2, &[0.0; 4]), ErrorKind::InvalidMap, "inside 8x8");
    let quad = |up: DVec3, repeats: f64| Polygon::quad([0.0; 3], DVec3::X, up, [repeats; 2]);
    let mut add = |polygon: Polygon| scene.add_polygon(polygon, material);
    refused(add(quad(DVec3::X, 1.0)), ErrorKind::InvalidPolygon, "no area");
    refused(add(Polygon::new([[0.0; 3]; 0])), ErrorKind::InvalidPolygon, "no area");
    refused(add(quad(DVec3::NAN, 1.0)), ErrorKind::InvalidPolygon, "not finite");
    refused(add(quad(DVec3::Y, 0.0)), ErrorKind::InvalidPolygon, "texture coordinates");
    refused(add(quad(DVec3::Y, 1.0).uvs([[0.0; 2]])), ErrorKind::InvalidPolygon, "4 corners but 1");
    refused(add(quad(DVec3::Y, 1e6)), ErrorKind::LimitExceeded, "repeats");
    assert_eq!(scene.polygons().count(), 0);
}

#[test]
fn bad_views_and_tolerances() {
    let (scene, good) = (Scene::new(), || Eye::new([0.0, 0.0, 1.0], [0.0; 3]).view());
    let frame = |view: View| quick().frame(&scene, &view).map(drop);
    refused(frame(Eye::new([1.0; 3], [1.0; 3]).view()), ErrorKind::InvalidView, "no direction");
    refused(frame(good().fov_degrees(180.0)), ErrorKind::InvalidView, "field of view");
    refused(frame(good().depth_range(2.0, 1.0)), ErrorKind::InvalidView, "from 2 to 1");
    let planes = (0..9).fold(good(), |view, _| view.clip_plane(Plane::new(DVec3::X, 0.0).unwrap()));
    refused(frame(planes), ErrorKind::LimitExceeded, "9 clip planes");
    for tolerance in [-1.0, f64::NAN] {
        refused(frame(good().pixel_error(tolerance)), ErrorKind::InvalidSetting, "pixel error");
        refused(Baker::new().tolerance(tolerance).bake(&scene), ErrorKind::InvalidSetting, "tolerance");
    }
}

#[test]
fn endless_repeats_at_no_error() {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::new(rough_map(&mut Rng::with_seed(0), 64, 64))).unwrap();
    scene.add_polygon(Polygon::quad([0.0; 3], DVec3::X, DVec3::Y, [90_000.0; 2]), material).unwrap();
    refused(Baker::new().tolerance(0.0).bake(&scene), ErrorKind::LimitExceeded, "patches");
}

/// Tiny whole coordinates force every degenerate case: repeated corners, bow ties, shared and doubled faces.
#[test]
fn polygon_soup_never_panics() {
    let mut drawn = 0;
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = Scene::new();
        let (width, height) = (rng.u32(1..7), rng.u32(1..7));
        let map = HeightMap::from_fn(width, height, |_, _| {
            [0.0, 1.0, 1.0, 0.5, -2.0, f32::NAN][rng.usize(..5 + seed as usize % 2)]
        });
        let relief = Material::new(map.unwrap())
            .height_scale([0.0, 0.1, -0.3, 5.0][rng.usize(..4)])
            .edge_fade([0.0, 0.5][rng.usize(..2)])
            .wrap([Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][rng.usize(..3)]);
        let materials =
            [relief.clone(), relief, Material::plain()].map(|material| scene.add_material(material).unwrap());
        let mut points = |count: usize| -> Vec<DVec3> {
            (0..count).map(|_| [(); 3].map(|()| f64::from(rng.i8(-1..2))).into()).collect()
        };
        let mut polygons = Vec::new();
        for index in 0..12 {
            let count = 3 + index % 4 * (index % 3) / 2;
            let polygon = Polygon::new(points(count)).uvs(points(count).iter().map(|point| point.truncate()));
            let polygon = if index % 2 == 0 { polygon.normals(points(count)) } else { polygon };
            polygons.push((polygon.tolerant(), materials[index % 3]));
        }
        // Coplanar polygons with one mapping, which are merged as far as possible.
        let flat = (0..12).map(|index| {
            let corners: Vec<DVec3> = points(3 + index % 2).iter().map(|point| point.with_y(0.0)).collect();
            (Polygon::new(corners.clone()).uvs(corners.iter().map(|it| [it.x, it.z])).tolerant(), materials[0])
        });
        let model = polygons.split_off(seed as usize % 13).into_iter().chain(flat);
        scene.add_model(Model::new(model).unwrap()).unwrap();
        for (polygon, material) in polygons {
            scene.add_polygon(polygon, material).unwrap();
        }
        scene.cast_ray(&Ray::new(points(1)[0] * 2.0, [0.1, 0.2, 0.3]).unwrap());
        let view = View::look_at(points(1)[0] * 2.0, [0.1, 0.2, 0.3], [64, 64]).pixel_error(4.0);
        let baked = Baker::new().tolerance(0.2).effort(Effort::Fast).bake(&scene).unwrap();
        let frame = whole(&quick().frame(&scene, &view).unwrap());
        for mesh in baked.meshes().map(|(_, mesh)| mesh).chain([&frame]) {
            let values = [
                mesh.positions.as_flattened(),
                mesh.normals.as_flattened(),
                mesh.uvs.as_flattened(),
                mesh.tangents.as_flattened(),
            ];
            assert_eq!(values.map(|values| values.iter().all(|value| value.is_finite())), [true; 4], "{seed}");
            drawn += triangles(mesh).count();
        }
    }
    assert!(drawn > 1000);
}

#[test]
fn huge_coordinates_and_settings() {
    let mut scene = Scene::new();
    let plain = scene.add_material(Material::plain()).unwrap();
    let quad = || Polygon::quad([0.0; 3], DVec3::X, DVec3::Y, [1.0; 2]);
    let huge = [[0.0, 0.0], [1e39, 0.0], [1e39, 1.0], [0.0, 1.0]];
    for polygon in [quad().uvs(huge), quad().lightmap_uvs(huge)] {
        refused(scene.add_polygon(polygon.clone(), plain), ErrorKind::LimitExceeded, "texture coordinates");
        refused(Model::new([(quad(), plain), (polygon, plain)]), ErrorKind::LimitExceeded, "polygon 1");
    }
    scene.add_model(Model::new([(quad(), plain)]).unwrap()).unwrap();
    let stretched = Material::plain().uv_transform([1e300, 0.0], [0.0, 1.0], [0.0; 2]);
    refused(scene.set_material(plain, stretched), ErrorKind::LimitExceeded, "polygon 0 of model 1");

    let level = || Material::new(level_map(0.5));
    let settings = [
        (level().height_scale(1e300), "height scale"),
        (level().height_scale(0.0).midlevel(1e300), "midlevel"),
        (level().tint([f32::MAX; 4]), "tint"),
        (level().edge_fade(1e-300), "edge fade"),
        (level().edge_fade(1e300), "edge fade"),
        (Material::new(level_map(3e38)).height_scale(1e-38), "height map"),
    ];
    for (material, name) in settings {
        refused(scene.add_material(material), ErrorKind::InvalidSetting, name);
    }
}

/// Any accepted input gives finite output, however near the limits it is.
#[test]
fn extremes_that_are_accepted_stay_finite() {
    let mut accepted = 0;
    for seed in seeds(300) {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
        let mut pick = |values: &[f64]| values[rng.usize(..values.len())];
        let (top, size) = (pick(&[0.0, 1.0, 1e-30, 1e30]) as f32, pick(&[1e-5, 1.0, 1e10]));
        let relief = Material::new(HeightMap::from_fn(3, 3, |x, y| top * f32::from(x == y)).unwrap())
            .height_scale(pick(&[0.0, 1e-300, 1e-20, 1.0, -1e10, 1e20]))
            .midlevel(pick(&[0.0, 0.5, 1e20]))
            .edge_fade(pick(&[0.0, 1e-9, 1e11]))
            .tint([pick(&[1.0, 1e20]) as f32; 4]);
        let (Ok(relief), plain) = (scene.add_material(relief), scene.add_material(Material::plain()).unwrap()) else {
            continue;
        };
        for (index, [corner, right, up]) in cube_sides().enumerate() {
            let repeats = if index == 0 { pick(&[1e-30, 1e12]) } else { pick(&[1e-3, 1.0]) };
            let lightmap = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|uv| uv * pick(&[1.0, 1e12]));
            let quad = Polygon::quad(corner * size, right * size, up * size, [repeats; 2]).lightmap_uvs(lightmap);
            scene.add_polygon(quad, if index == 0 { plain } else { relief }).unwrap();
        }
        let (view, mut tessellator) = (View::look_at(DVec3::new(2.0, 3.0, 4.0) * size, [0.0; 3], [32, 32]), quick());
        let frame = tessellator.frame(&scene, &view).unwrap();
        let (mesh, mut lightmap) = (whole(&frame), vec![[0.0; 2]; frame.vertex_count()]);
        frame.expand(&mut Buffers::without_triangles(&mut mesh.positions.clone()).lightmap_uvs(&mut lightmap)).unwrap();
        let vectors = [&mesh.positions, &mesh.normals].map(|list| list.as_flattened());
        let others = [mesh.uvs.as_flattened(), lightmap.as_flattened(), mesh.tangents.as_flattened()];
        assert!(vectors.iter().chain(&others).copied().flatten().all(|value| value.is_finite()), "{seed}");
        assert!(frame.error().is_finite(), "{seed}");
        raster::Renderer::new().draw(&frame, &mut raster::Picture::new(32, 32).unwrap()).unwrap();
        accepted += 1;
    }
    assert!(accepted > 100, "{accepted}");
}
