//! What Bevy draws.

use bevy::camera::ScalingMode;
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::image::ImageAddressMode;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::material::OpaqueRendererMethod;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy_basrelief::{Relief, ReliefDecal, ReliefLayer, ReliefLayers, ReliefStamp};

use crate::edits::write;
use crate::headless::{capture, compile_pipelines};
use crate::marks::bowl;
use crate::stage::{PIXELS, Stage, heights, image, wave};

const HEIGHT: f32 = 0.5;

/// The reference: the same ground as an ordinary mesh, from its height at each texture coordinate.
fn dense_mesh(height: impl Fn(Vec2) -> f32) -> Mesh {
    let flat: Mesh = Plane3d::default().mesh().size(2.0, 2.0).subdivisions(127).build();
    let positions: &[[f32; 3]] = flat.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let lift = |&[x, _, z]: &[f32; 3]| [x, height(Vec2::new(x, z) / 2.0 + 0.5), z];
    let lifted: Vec<[f32; 3]> = positions.iter().map(lift).collect();
    flat.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, lifted).with_computed_area_weighted_normals()
}

/// The share of pixels that differ plainly.
fn difference(first: &Image, second: &Image) -> f32 {
    let [first, second] = [first, second].map(|image| image.data.as_ref().unwrap().as_chunks::<4>().0);
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 24);
    first.iter().zip(second).filter(differs).count() as f32 / (PIXELS * PIXELS) as f32
}

fn settled(stage: &mut Stage) -> Image {
    compile_pipelines(&mut stage.app);
    capture(&mut stage.app, &stage.target)
}

/// A square of ground that fills the picture, seen from above in a sun without shadows.
fn ground_from_above() -> (Stage, Entity) {
    let mut stage: Stage = Stage::with(default(), |_: &mut App| {});
    let scaling_mode: ScalingMode = ScalingMode::Fixed { width: 2.0, height: 2.0 };
    let lens: Projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into();
    stage.put(stage.camera, (lens, Transform::from_xyz(0.0, 5.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z)));
    let towards: Transform = Transform::from_xyz(1.0, 0.8, 0.6).looking_at(Vec3::ZERO, Vec3::Y);
    stage.world().spawn((DirectionalLight { illuminance: 3000.0, ..default() }, towards));
    let ground: Entity = stage.spawn(Plane3d::default().mesh().size(2.0, 2.0), &default());
    (stage, ground)
}

/// The share of the pixels whose linear colour is not what is `wanted` at their place, from 0 to 1 along each side.
fn mismatch(picture: &Image, wanted: impl Fn(Vec2) -> Vec3) -> f32 {
    let pixels = (0..PIXELS * PIXELS).step_by(7).map(|index| UVec2::new(index % PIXELS, index / PIXELS));
    let found = |at: UVec2| picture.get_color_at(at.x, at.y).unwrap().to_linear().to_vec3();
    let is_off = |&at: &UVec2| !found(at).abs_diff_eq(wanted((at.as_vec2() + 0.5) / PIXELS as f32), 0.04);
    pixels.clone().filter(is_off).count() as f32 / pixels.count() as f32
}

#[test]
fn relief_is_lit_and_casts_shadows_as_a_dense_mesh_does() {
    let mut stage: Stage = Stage::with(default(), |_: &mut App| {});
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    let cascades = CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 6.0, ..default() }.build();
    let towards: Transform = Transform::from_xyz(1.0, 0.55, 0.5).looking_at(Vec3::ZERO, Vec3::Y);
    let light: Entity = stage.world().spawn((sun, cascades, towards)).id();
    let (target, near): (Handle<Image>, Vec3) = (stage.target.clone(), Vec3::new(0.4, 1.9, 2.0));
    stage.look(near, Vec3::ZERO);

    let map: Handle<Image> = stage.world().add_asset(heights(128, wave));
    let ground: Entity = stage.spawn(dense_mesh(|uv| (wave(uv) - 0.5) * HEIGHT), &map);
    stage.world().entity_mut(ground).remove::<Relief>();
    let reference: Image = settled(&mut stage);

    let quad: Handle<Mesh> = stage.world().add_asset(Plane3d::default().mesh().size(2.0, 2.0));
    stage.put(ground, (Mesh3d(quad), Relief::new(map).with_height_scale(HEIGHT)));
    let relief: Image = settled(&mut stage);
    assert!(difference(&relief, &reference) < 0.02, "{}", difference(&relief, &reference));

    // Chunks that are new or refilled are whole in their first frame, so nothing flickers.
    for (eye, aim, remains) in [(near * 8.0, Vec3::ZERO, true), (near * 8.0, near * 9.0, false)] {
        stage.look(eye, aim);
        assert_eq!(stage.frame().triangles > 0, remains);
        stage.look(near, Vec3::ZERO);
        assert_eq!(difference(&capture(&mut stage.app, &target), &relief), 0.0);
    }

    // The comparison would notice if the shadows or the shape were missing.
    stage.put(light, DirectionalLight { shadow_maps_enabled: false, ..sun });
    let unshadowed: f32 = difference(&settled(&mut stage), &reference);
    stage.put(light, sun);
    stage.settings().detail = false;
    let flat: f32 = difference(&settled(&mut stage), &reference);
    assert!(unshadowed > 0.04 && flat > 0.04, "{unshadowed} and {flat}");
}

#[test]
fn layers_are_blended_by_their_weights_and_lit_by_their_slopes() {
    let (mut stage, ground) = ground_from_above();
    let mut map = |side: u32, value: fn(Vec2) -> f32| stage.world().add_asset(heights(side, value));
    // The base rises along u, from level to 45°. The weights rise along v.
    let (base, level, high) = (map(128, |uv| uv.x * uv.x), map(4, |_| 0.5), map(4, |_| 1.0));
    let (weights, waves) = (map(64, |uv| uv.y), map(128, wave));
    let halves = (0..64 * 64).flat_map(|index| if index % 64 < 32 { [0, 255, 0, 255] } else { [255, 255, 0, 255] });
    let stripes: Handle<Image> = stage.world().add_asset(image(64, TextureFormat::Rgba8UnormSrgb, halves.collect()));
    let layered = |layers: ReliefLayers| {
        let clamped: Relief = Relief::new(base.clone()).with_address_mode(ImageAddressMode::ClampToEdge);
        clamped.with_height_scale(1.0).with_midlevel(0.0).with_layers(layers)
    };
    let (size, red, blue) = (Vec2::splat(2.0), LinearRgba::RED, LinearRgba::BLUE);
    let list: [ReliefLayer; 3] = [
        ReliefLayer::new(level.clone(), 1.0, 0.01).with_color_map(stripes).with_weights(weights.clone()),
        ReliefLayer::new(level.clone(), 1.0, 0.01).with_tint(red).with_slopes(0.0, 20.0, 10.0),
        ReliefLayer::new(level.clone(), 1.0, 0.01).with_tint(blue).with_altitudes(0.6, f32::INFINITY, 0.4),
    ];
    stage.set_material(ground, StandardMaterial { unlit: true, base_color: LinearRgba::gray(0.5).into(), ..default() });
    stage.put(ground, layered(ReliefLayers::new(size, list)));
    let blended = |uv: Vec2, painted: f32| -> Vec3 {
        let gentle: f32 = f32::inverse_lerp(25f32.to_radians().tan(), 15f32.to_radians().tan(), uv.x).clamp(0.0, 1.0);
        let lofty: f32 = ((uv.x * uv.x - 0.4) / 0.4).clamp(0.0, 1.0);
        let stripe: Vec3 = Vec3::new(f32::from((2.0 * uv.x).fract() > 0.5), 1.0, 0.0);
        let total: f32 = painted + gentle + lofty;
        (stripe * painted + Vec3::new(gentle, 0.0, lofty) + 0.5 * (1.0 - total).max(0.0)) / total.max(1.0)
    };
    let off: f32 = mismatch(&settled(&mut stage), |uv| blended(uv, uv.y));
    assert!(off < 0.04, "{off}");

    // Painting reaches the GPU in its frame.
    write(&mut stage, &weights, UVec2::new(0, 32), 64, vec![0.0; 64 * 16]).unwrap();
    let painted = |uv: Vec2| blended(uv, if (0.5..0.75).contains(&uv.y) { 0.0 } else { uv.y });
    let off: f32 = mismatch(&capture(&mut stage.app, &stage.target), painted);
    assert!(off < 0.07, "{off}");

    // By height, the higher layer takes all from two thirds of the other's weight on.
    let list: [ReliefLayer; 2] = [
        ReliefLayer::new(level.clone(), 1.0, 0.01).with_tint(red),
        ReliefLayer::new(high, 1.0, 0.01).with_tint(blue).with_altitudes(0.5, f32::INFINITY, 1.0),
    ];
    stage.put(ground, layered(ReliefLayers::new(size, list).with_blend_by_height(0.01)));
    let off: f32 = mismatch(&settled(&mut stage), |uv| if 1.5 * uv.x * uv.x > 1.0 { Vec3::Z } else { Vec3::X });
    assert!(off < 0.02, "{off}");

    let reference: Entity = stage.spawn(dense_mesh(|uv| uv.x * uv.x + (wave(uv) - 0.5) * 0.3), &default());
    stage.world().entity_mut(reference).remove::<Relief>();
    stage.put(ground, Visibility::Hidden);
    let wanted: Image = settled(&mut stage);
    stage.world().despawn(reference);
    stage.put(stage.camera, (DepthPrepass, DeferredPrepass));
    for (opaque_render_method, depth) in [
        (OpaqueRendererMethod::Forward, 0.3),
        (OpaqueRendererMethod::Deferred, 0.3),
        (OpaqueRendererMethod::Forward, 0.0),
    ] {
        stage.set_material(ground, StandardMaterial { opaque_render_method, ..default() });
        let relief: Relief = layered(ReliefLayers::new(size, [ReliefLayer::new(waves.clone(), 2.0, depth)]));
        stage.put(ground, (relief, Visibility::Inherited));
        let off: f32 = difference(&settled(&mut stage), &wanted);
        assert!(if depth > 0.0 { off < 0.03 } else { off > 0.2 }, "{opaque_render_method:?}, {depth}: {off}");
    }
}

#[test]
fn edits_decals_and_stamps_are_drawn() {
    let (mut stage, ground) = ground_from_above();
    let dented = |uv: Vec2| if (0.25..0.5).contains(&uv.y) { 1.0 - wave(uv) } else { wave(uv) };
    let [whole, map] = [heights(512, dented), heights(512, wave)].map(|it| stage.world().add_asset(it));
    stage.put(ground, Relief::new(whole).with_height_scale(HEIGHT));
    let wanted: Image = settled(&mut stage);
    stage.put(ground, Relief::new(map.clone()).with_height_scale(HEIGHT));
    assert!(difference(&settled(&mut stage), &wanted) > 0.1);
    // The picture has fewer pixels than the map, so it is drawn from a coarser level of the normal map.
    let values = (0..512 * 128).map(|it| dented((UVec2::new(it % 512, 128 + it / 512).as_vec2() + 0.5) / 512.0));
    write(&mut stage, &map, UVec2::new(0, 128), 512, values.collect()).unwrap();
    assert_eq!(difference(&capture(&mut stage.app, &stage.target), &wanted), 0.0);

    // A decal of the ground's own colour is lit as that is.
    let decal = |stage: &mut Stage, material: StandardMaterial, x: f32, order: i8| -> Entity {
        let decal = ReliefDecal::new(stage.world().add_asset(material), Vec3::new(1.0, 0.5, 2.0)).with_order(order);
        stage.world().spawn((decal, Transform::from_xyz(x, 0.0, 0.5).looking_to(Vec3::NEG_Y, Vec3::NEG_Z))).id()
    };
    let same: Entity = decal(&mut stage, default(), 0.0, 0);
    assert!(difference(&settled(&mut stage), &wanted) == 0.0 && stage.frame().decal_triangles > 0);
    stage.world().despawn(same);

    let unlit = |color: LinearRgba| StandardMaterial { unlit: true, base_color: color.into(), ..default() };
    stage.set_material(ground, unlit(LinearRgba::BLACK));
    let [upper, _] = [(LinearRgba::RED, -0.25, 1), (LinearRgba::BLUE, 0.25, 0)]
        .map(|(color, x, order)| decal(&mut stage, unlit(color), x, order));
    let painted = |uv: Vec2, first: Vec3, parting: f32| match uv {
        _ if !(0.625..0.875).contains(&uv.y) || !(0.125..0.875).contains(&uv.x) => Vec3::ZERO,
        _ if uv.x < parting => first,
        _ => Vec3::Z,
    };
    assert_eq!(mismatch(&settled(&mut stage), |uv| painted(uv, Vec3::X, 0.625)), 0.0);
    let mut changed = stage.app.world_mut().get_mut::<ReliefDecal>(upper).unwrap();
    let material: Handle<StandardMaterial> = changed.material.clone();
    changed.order = -1;
    stage.world().resource_mut::<Assets<StandardMaterial>>().insert(&material, unlit(LinearRgba::GREEN)).unwrap();
    assert_eq!(mismatch(&settled(&mut stage), |uv| painted(uv, Vec3::Y, 0.375)), 0.0);

    let stamp: ReliefStamp = ReliefStamp::cut(bowl(&mut stage), 0.25, 0.0).with_reach(1.0).with_tint(LinearRgba::RED);
    // One entity may have both.
    let under =
        ReliefDecal::new(stage.world().add_asset(unlit(LinearRgba::BLUE)), Vec3::new(0.8, 0.3, 2.0)).with_order(-1);
    stage.world().spawn((stamp, under, Transform::from_xyz(0.5, 0.0, -0.75).looking_to(Vec3::NEG_Y, Vec3::NEG_Z)));
    let picture: Image = settled(&mut stage);
    let [middle, outside] = [192, 150].map(|column| picture.get_color_at(column, 32).unwrap().to_linear());
    assert!(middle.red > 0.1 && middle.red > 10.0 * middle.blue && outside == LinearRgba::BLUE, "{middle:?}");
}
