//! Assets that load late, change, or cannot be used.

use std::time::Duration;

use bevy::asset::RenderAssetUsages;
use bevy::math::Affine2;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy_basrelief::Relief;

use crate::stage::{SCALE, SLACK, Stage, depth_of, heights, image, random, wave, waves};

fn replace<A: Asset>(stage: &mut Stage, handle: &Handle<A>, asset: A) {
    stage.world().resource_mut::<Assets<A>>().insert(handle, asset).unwrap();
}

fn material(stage: &mut Stage, entity: Entity) -> Handle<StandardMaterial> {
    stage.world().get::<MeshMaterial3d<StandardMaterial>>(entity).unwrap().0.clone()
}

#[test]
fn the_plain_mesh_is_drawn_until_every_asset_is_there() {
    let mut stage: Stage = Stage::new();
    let map: Handle<Image> = stage.world().resource::<Assets<Image>>().reserve_handle();
    let late: Handle<StandardMaterial> = stage.world().resource::<Assets<StandardMaterial>>().reserve_handle();
    let wall: Entity = stage.spawn(Rectangle::new(2.0, 2.0), &map);
    stage.put(wall, MeshMaterial3d(late.clone()));
    assert_eq!(stage.frame().waiting_entities, 1);
    replace(&mut stage, &map, waves());
    assert_eq!(stage.frame().waiting_entities, 1);
    assert!(stage.is_drawn(wall) && stage.chunks(wall).is_empty());

    replace(&mut stage, &late, default());
    assert_eq!(stage.frame().waiting_entities, 0);
    assert!(!stage.is_drawn(wall) && stage.chunks(wall).into_iter().all(|chunk| stage.is_drawn(chunk)));
    stage.assert_shape(wall, SLACK, wave);

    stage.world().resource_mut::<Assets<Image>>().remove(&map);
    assert_eq!(stage.frames_after_edit().waiting_entities, 1);
    assert!(stage.is_drawn(wall) && stage.chunks(wall).is_empty());
}

#[test]
fn a_reloaded_height_map_or_mesh_is_followed() {
    let mut stage: Stage = Stage::new();
    let (wall, map) = stage.wall(waves());
    stage.frame();
    let first: Vec<u8> = stage.normal_map(wall);
    for (side, power) in [(128, 2), (96, 3)] {
        replace(&mut stage, &map, heights(side, |uv| wave(uv).powi(power)));
        stage.frames_after_edit();
        stage.assert_shape(wall, SLACK, |uv| wave(uv).powi(power));
        assert!(stage.normal_map(wall) != first);
    }
    let mesh: Handle<Mesh> = stage.world().get::<Mesh3d>(wall).unwrap().0.clone();
    replace(&mut stage, &mesh, Rectangle::new(1.0, 2.0).into());
    stage.frames_after_edit();
    let widest: f32 = stage.triangles(wall).as_flattened().iter().map(|point| point.x).fold(0.0, f32::max);
    assert!((widest - 0.5).abs() < 1e-5, "{widest}");
}

#[test]
fn sixteen_bits_are_kept() {
    let mut stage: Stage = Stage::new();
    // All of this relief lies between two 8-bit levels.
    let level = |index: u32| {
        32_700 + (wave((UVec2::new(index % 128, index / 128).as_vec2() + 0.5) / 128.0) * 200.0).round() as u16
    };
    for (format, channels) in
        [(TextureFormat::R16Uint, 1), (TextureFormat::Rg16Uint, 2), (TextureFormat::Rgba16Unorm, 4)]
    {
        let pixel = |index: u32| [level(index), 7, 7, 7].into_iter().take(channels).flat_map(u16::to_le_bytes);
        let (wall, map) = stage.wall(image(128, format, (0..128 * 128).flat_map(pixel).collect()));
        stage
            .put(wall, Relief::new(map).with_midlevel(32_800.0 / 65_535.0).with_height_scale(SCALE * 65_535.0 / 200.0));
        stage.frame();
        stage.assert_shape(wall, SLACK, wave);
        stage.world().despawn(wall);
    }
}

#[test]
fn eight_bits_are_not_decoded_as_srgb() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(image(4, TextureFormat::Rgba8UnormSrgb, [51, 0, 0, 255].repeat(16)));
    stage.frame();
    stage.assert_shape(wall, 1e-4, |_| 0.2);
}

#[test]
fn a_png_from_the_asset_server_gives_its_own_levels() {
    let mut stage: Stage = Stage::new();
    let map: Handle<Image> = stage.world().load_asset("button_height.png");
    let wall: Entity = stage.spawn(Rectangle::new(2.0, 2.0), &map);
    stage.settings().pixel_error = 0.0;
    while stage.frame().waiting_entities > 0 {
        assert!(!stage.world().resource::<AssetServer>().load_state(&map).is_failed());
        std::thread::sleep(Duration::from_millis(10));
    }
    let bytes: Vec<u8> = stage.world().resource::<Assets<Image>>().get(&map).unwrap().data.clone().unwrap();
    let mut fine: usize = 0;
    for point in stage.triangles(wall).into_flattened() {
        let texel: Vec2 = Vec2::new(point.x + 1.0, 1.0 - point.y) * 64.0 - 0.5;
        if texel.abs_diff_eq(texel.round(), 1e-3) {
            let level: u16 =
                u16::from_le_bytes(bytes.as_chunks().0[(texel.y.round() * 128.0 + texel.x.round()) as usize]);
            assert!(((point.z / SCALE + 0.5) * 65_535.0 - f32::from(level)).abs() < 8.0, "{point} for {level}");
            fine += usize::from((32..225).contains(&(level % 257)));
        }
    }
    assert!(fine > 100, "only {fine} vertices lie between 8-bit levels");
}

#[test]
fn the_material_is_followed_and_left_alone() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    stage.frame();
    let own: Handle<StandardMaterial> = material(&mut stage, wall);
    assert!(stage.drawn_material(wall).normal_map_texture.is_some());
    assert!(stage.world().resource::<Assets<StandardMaterial>>().get(&own).unwrap().normal_map_texture.is_none());

    let uv_transform: Affine2 = Affine2::from_scale_angle_translation(Vec2::new(0.5, 1.0), 0.3, Vec2::new(0.2, 0.1));
    replace(&mut stage, &own, StandardMaterial { metallic: 0.75, uv_transform, ..default() });
    stage.frames_after_edit();
    assert_eq!(stage.drawn_material(wall).metallic, 0.75);
    stage.assert_shape(wall, SLACK, |uv| wave(uv_transform.transform_point2(uv)));

    let normal_map_texture: Option<Handle<Image>> = Some(stage.world().add_asset(Image::default()));
    replace(&mut stage, &own, StandardMaterial { normal_map_texture, ..default() });
    stage.frames_after_edit();
    assert!(stage.chunks(wall).into_iter().all(|chunk| material(&mut stage, chunk) == own));
}

#[test]
fn the_attributes_of_the_mesh_reach_the_relief() {
    let mut stage: Stage = Stage::new();
    let map: Handle<Image> = stage.world().add_asset(waves());
    let shade = |[x, y, _]: [f32; 3]| [0.5 + 0.5 * x, 0.5 - 0.5 * y, 0.25, 1.0];
    // A fan of triangles, and a quad, as models and as far instances.
    let meshes = [Mesh::from(RegularPolygon::new(1.0, 5)), Rectangle::new(2.0, 2.0).into()];
    for (mesh, is_mobile) in meshes.iter().flat_map(|mesh| [(mesh.clone(), false), (mesh.clone(), true)]) {
        let positions: &[[f32; 3]] = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        let colors: Vec<[f32; 4]> = positions.iter().copied().map(shade).collect();
        let wall: Entity = stage.spawn(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors), &map);
        stage.world().get_mut::<Relief>(wall).unwrap().mobile = is_mobile;
        stage.look(Vec3::new(1.0, 0.5, 3.0) * if is_mobile { 3.0 } else { 1.0 }, Vec3::ZERO);
        assert!(stage.frame().triangles > 100);
        for chunk in stage.chunks(wall) {
            let made: &Mesh = stage.mesh(chunk);
            let Some(VertexAttributeValues::Float32x4(colors)) = made.attribute(Mesh::ATTRIBUTE_COLOR) else {
                panic!()
            };
            let Some(VertexAttributeValues::Float32x2(uvs)) = made.attribute(Mesh::ATTRIBUTE_UV_0) else { panic!() };
            let positions: &[[f32; 3]] = made.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
            for ((&position, &color), &uv) in positions.iter().zip(colors).zip(uvs) {
                // A seam unfolds the texture by its own width.
                let wanted: Vec4 = shade(position).into();
                assert!(
                    wanted.abs_diff_eq(color.into(), SLACK) && wanted.xy().abs_diff_eq(uv.into(), SLACK),
                    "{position:?}"
                );
            }
        }
        stage.world().despawn(wall);
    }
}

#[test]
fn what_cannot_be_used_is_drawn_plain_until_it_is_mended() {
    let mut stage: Stage = Stage::new();
    let (wall, map) = stage.wall(waves());
    let mesh: Handle<Mesh> = stage.world().get::<Mesh3d>(wall).unwrap().0.clone();
    let good: Mesh = Rectangle::new(2.0, 2.0).into();
    let expect = |stage: &mut Stage, refused: bool| {
        assert_eq!(stage.frames_after_edit().refused_entities, usize::from(refused));
        assert_eq!((stage.is_drawn(wall), stage.chunks(wall).is_empty()), (refused, refused));
    };
    let mut extracted: Mesh = good.clone();
    extracted.take_gpu_data().unwrap();
    for bad in [
        good.clone().with_removed_attribute(Mesh::ATTRIBUTE_UV_0),
        good.clone().with_inserted_indices(Indices::U16(vec![0, 1, 9])),
        good.clone().with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[f32::NAN; 3]; 4]),
        good.clone()
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![[0.0, 0.0], [1e9, 0.0], [1e9, 1.0], [0.0, 1.0]]),
        Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::default()),
        extracted,
    ] {
        replace(&mut stage, &mesh, bad);
        expect(&mut stage, true);
        replace(&mut stage, &mesh, good.clone());
        expect(&mut stage, false);
    }
    for bad in [Image { data: None, ..waves() }, image(2, TextureFormat::Rgb9e5Ufloat, vec![0; 16])] {
        replace(&mut stage, &map, bad);
        expect(&mut stage, true);
        replace(&mut stage, &map, waves());
        expect(&mut stage, false);
    }
    stage.put(wall, Relief::new(map).with_height_scale(f32::NAN));
    expect(&mut stage, true);
}

#[test]
fn attributes_that_differ_from_triangle_to_triangle_are_kept() {
    let (mut stage, rng) = (Stage::new(), &mut fastrand::Rng::with_seed(4));
    let map: Handle<Image> = stage.world().add_asset(waves());
    let grid: Mesh = Plane3d::new(Vec3::Z, Vec2::ONE).mesh().subdivisions(3).build();
    // The first rows are even, so their triangles merge.
    let second: Vec<Vec2> = (0..25).map(|index| if index < 15 { Vec2::ZERO } else { random(rng).xy() }).collect();
    // The reference has that attribute's first number as its z.
    let corners = grid.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let lifted: Vec<Vec3> =
        grid.indices().unwrap().iter().map(|it| Vec3::from(corners[it]).with_z(second[it].x)).collect();
    let wall: Entity = stage.spawn(grid.clone().with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, second), &map);
    for (is_mobile, distance) in [(false, 1.0), (true, 1.0), (true, 3.0)] {
        stage.world().get_mut::<Relief>(wall).unwrap().mobile = is_mobile;
        stage.look(Vec3::new(1.0, 0.5, 3.0) * distance, Vec3::ZERO);
        assert!(stage.frame().triangles > 100);
        for chunk in stage.chunks(wall) {
            let made: &Mesh = stage.mesh(chunk);
            let Some(VertexAttributeValues::Float32x2(uvs)) = made.attribute(Mesh::ATTRIBUTE_UV_1) else { panic!() };
            for (position, uv) in made.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().zip(uvs)
            {
                let wanted: f32 = depth_of(lifted.as_chunks().0, Vec2::from_slice(position)).unwrap();
                assert!((uv[0] - wanted).abs() < 0.05, "{position:?}: {uv:?} for {wanted}");
            }
        }
    }
}
