//! Materials other than the standard one.

use bevy::math::Affine2;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy_basrelief::{Relief, ReliefMaterialPlugin};

use crate::stage::{SLACK, Stage, heights, wave, waves};

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Paint {}

impl Material for Paint {}

#[test]
fn a_custom_material_gets_the_normals_of_the_heights() {
    let plugins = |app: &mut App| {
        app.add_plugins((MaterialPlugin::<Paint>::default(), ReliefMaterialPlugin::<Paint>::default()));
    };
    let mut stage: Stage = Stage::plus(plugins);
    let (wall, map) = stage.wall(heights(64, |uv| uv.x));
    let paint: MeshMaterial3d<Paint> = MeshMaterial3d(stage.world().add_asset(Paint {}));
    stage.world().entity_mut(wall).remove::<MeshMaterial3d<StandardMaterial>>().insert(paint.clone());
    stage.put(wall, Transform::from_scale(Vec3::new(0.5, 1.0, 1.0)));
    let ramp: Relief = Relief::terrain(map).with_height_scale(64.0 / 63.0);
    // The ramp rises by 1 over 1 world unit, which is 2 of the mesh's own.
    for (relief, wanted) in [(ramp.clone(), Vec3::new(-0.5, 0.0, 1.0).normalize()), (ramp.with_mesh_normals(), Vec3::Z)]
    {
        stage.put(wall, relief);
        stage.frame();
        let chunk: Entity = stage.chunks(wall)[0];
        assert!(stage.world().get(chunk) == Some(&paint));
        let normals: &[[f32; 3]] = stage.mesh(chunk).attribute(Mesh::ATTRIBUTE_NORMAL).unwrap().as_float3().unwrap();
        assert!(normals.iter().all(|&normal| wanted.abs_diff_eq(normal.into(), 1e-3)), "{normals:?}");
    }
}

impl MaterialExtension for Paint {}

type Extended = ExtendedMaterial<StandardMaterial, Paint>;

#[test]
fn an_extended_material_keeps_the_transform_and_the_back_faces_of_its_base() {
    let mut stage: Stage = Stage::plus(|app: &mut App| {
        app.add_plugins((MaterialPlugin::<Extended>::default(), ReliefMaterialPlugin::<Extended>::default()));
    });
    let (wall, _) = stage.wall(waves());
    stage.frame();
    let uv_transform: Affine2 = Affine2::from_scale_angle_translation(Vec2::new(0.5, 1.0), 0.3, Vec2::new(0.2, 0.1));
    let base: StandardMaterial = StandardMaterial { uv_transform, ..default() };
    let handle: Handle<Extended> = stage.world().add_asset(Extended { base, extension: Paint {} });
    stage.world().entity_mut(wall).remove::<MeshMaterial3d<StandardMaterial>>().insert(MeshMaterial3d(handle.clone()));
    stage.frame();
    stage.assert_shape(wall, SLACK, |uv| wave(uv_transform.transform_point2(uv)));
    for chunk in stage.chunks(wall) {
        let chunk: EntityRef<'_> = stage.app.world().entity(chunk);
        assert!(chunk.contains::<MeshMaterial3d<Extended>>() && !chunk.contains::<MeshMaterial3d<StandardMaterial>>());
    }

    stage.look_from_behind();
    let one_sided: usize = stage.frame().triangles;
    stage.world().resource_mut::<Assets<Extended>>().get_mut(&handle).unwrap().base.cull_mode = None;
    let two_sided: usize = stage.frames_after_edit().triangles;
    assert!(two_sided > 3 * one_sided, "{two_sided} against {one_sided}");
    stage.assert_shape(wall, 2.0 * SLACK, |uv| wave(uv_transform.transform_point2(uv)));
}

#[test]
fn a_custom_material_hides_nothing_until_it_is_declared_to() {
    for is_declared in [false, true] {
        let mut stage: Stage = Stage::plus(move |app: &mut App| {
            let plugin = ReliefMaterialPlugin::<Extended>::default();
            app.add_plugins((
                MaterialPlugin::<Extended>::default(),
                if is_declared { plugin.with_occlusion() } else { plugin },
            ));
        });
        let (back, map) = stage.wall(waves());
        stage.put(back, Transform::from_xyz(0.0, 0.0, -3.0));
        stage.look(Vec3::Z * 5.0, Vec3::ZERO);
        let front: Entity = stage.spawn(Rectangle::new(4.0, 4.0), &map);
        let material = stage.world().add_asset(Extended { base: default(), extension: Paint {} });
        stage
            .world()
            .entity_mut(front)
            .remove::<MeshMaterial3d<StandardMaterial>>()
            .insert(MeshMaterial3d::<Extended>(material));
        stage.frame();
        assert_eq!(stage.chunks(back).is_empty(), is_declared);
    }
}
