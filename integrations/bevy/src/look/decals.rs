//! The materials that draw decals and the colours of stamps.

use bevy::ecs::system::SystemParam;
use bevy::math::{Affine2, FloatOrd};
use bevy::mesh::{MeshVertexBufferLayoutRef, UvChannel};
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::shader::ShaderRef;

use super::derived::{Derived, Recipe};
use super::layers::Layered;
use crate::api::{ReliefDecal, ReliefDecalChunk, ReliefStamp};
use crate::maps::changed_assets;
use crate::sources::{Drawn, Finish};

/// Bevy sorts blended meshes by distance plus the material's bias. Steps of this size draw decals in their `order`, and
/// before any glass in front of them.
const ORDER_STEP: f32 = 4096.0;

pub(super) type Projected = ExtendedMaterial<StandardMaterial, Projection>;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(crate) struct Projection {
    #[uniform(100)]
    own_transform: Mat3,
    #[uniform(100)]
    host_transform: Mat3,
}

impl MaterialExtension for Projection {
    fn fragment_shader() -> ShaderRef {
        "embedded://bevy_basrelief/look/decals.wgsl".into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // The triangles equal the relief's, but Bevy's vertex shaders are not invariant, so depths may round
        // differently.
        descriptor.depth_stencil.iter_mut().for_each(|depth| depth.bias.constant = 4);
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Paint {
    Material(AssetId<StandardMaterial>, i8),
    /// A stamp's picture and tint.
    Picture(AssetId<Image>, [FloatOrd; 4]),
}

/// The settings that a decal inherits from the entity under it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Host {
    /// The normal map, and whether its green channel is flipped.
    normal_map: Option<(AssetId<Image>, bool)>,
    uv_transform: [u32; 6],
    cull_mode: Option<Face>,
}

/// The generated materials, each with whether it is up to date. Each is freed with its last chunk.
type Made = HashMap<(Paint, Host), (AssetId<Projected>, bool)>;
type HostCoat = (
    Ref<'static, Finish>,
    Option<Ref<'static, Drawn<MeshMaterial3d<StandardMaterial>>>>,
    Option<Ref<'static, Drawn<MeshMaterial3d<Layered>>>>,
);
type Mark = AnyOf<(Ref<'static, ReliefDecal>, Ref<'static, ReliefStamp>)>;

#[derive(SystemParam)]
pub(crate) struct Paints<'w, 's> {
    derived: Derived<'w>,
    standard: Res<'w, Assets<StandardMaterial>>,
    layered: Res<'w, Assets<Layered>>,
    projected: ResMut<'w, Assets<Projected>>,
    hosts: Query<'w, 's, HostCoat>,
    marks: Query<'w, 's, Mark>,
    made: Local<'s, Made>,
}

impl Paints<'_, '_> {
    fn has_changed(&self, decal: Entity, owner: Entity) -> bool {
        self.marks
            .get(decal)
            .is_ok_and(|(a, b)| a.is_some_and(|it| it.is_changed()) || b.is_some_and(|it| it.is_changed()))
            || self.hosts.get(owner).is_ok_and(|(finish, own, layered)| {
                finish.is_changed()
                    || own.is_some_and(|it| it.is_changed())
                    || layered.is_some_and(|it| it.is_changed())
            })
    }

    /// A chunk's `Paint`, and the material that its decal material is derived from.
    fn paint(&mut self, chunk: &ReliefDecalChunk) -> Option<(Paint, StandardMaterial)> {
        let (decal, stamp) = self.marks.get(chunk.decal).ok()?;
        if let Some(decal) = decal.filter(|_| !chunk.is_stamp) {
            return Some((
                Paint::Material(decal.material.id(), decal.order),
                self.standard.get(&decal.material)?.clone(),
            ));
        }
        let ReliefStamp { brush, color_map, tint, .. } = &*stamp?;
        let picture: Handle<Image> = color_map.clone().or_else(|| self.derived.get(Recipe::Cover(brush.id())))?;
        let base_color: Color = tint.unwrap_or(Color::WHITE);
        let paint: Paint = Paint::Picture(picture.id(), base_color.to_linear().to_f32_array().map(FloatOrd));
        Some((paint, StandardMaterial { base_color, perceptual_roughness: 1.0, reflectance: 0.2, ..picture.into() }))
    }

    fn material(&mut self, chunk: &ReliefDecalChunk, owner: Entity) -> Option<Handle<Projected>> {
        let (paint, own) = self.paint(chunk)?;
        let (finish, standard, layered) = self.hosts.get(owner).ok()?;
        let under: Option<&StandardMaterial> = (standard.and_then(|it| self.standard.get(&it.0)))
            .or_else(|| Some(&self.layered.get(&layered?.0)?.base))
            .filter(|it| it.normal_map_channel == UvChannel::Uv0);
        let (traits, normal_map) = (finish.traits?, under.and_then(|it| it.normal_map_texture.clone()));
        let flip_normal_map_y: bool = under.is_some_and(|it| it.flip_normal_map_y);
        let host: Host = Host {
            normal_map: normal_map.as_ref().map(|it| (it.id(), flip_normal_map_y)),
            uv_transform: traits.uv_transform.to_cols_array().map(f32::to_bits),
            cull_mode: traits.cull_mode,
        };
        let known = self.made.get(&(paint, host)).and_then(|it| Some((self.projected.get_strong_handle(it.0)?, it.1)));
        let (handle, is_current) = known.unwrap_or_else(|| (self.projected.reserve_handle(), false));
        if !is_current {
            let order: i8 = if let Paint::Material(_, order) = paint { order } else { 0 };
            let extension =
                Projection { own_transform: own.uv_transform.into(), host_transform: traits.uv_transform.into() };
            let base: StandardMaterial = StandardMaterial {
                alpha_mode: match own.alpha_mode {
                    AlphaMode::Add | AlphaMode::Multiply | AlphaMode::Premultiplied => own.alpha_mode,
                    _ => AlphaMode::Blend,
                },
                depth_bias: (f32::from(order) - 128.0) * ORDER_STEP,
                uv_transform: Affine2::IDENTITY,
                depth_map: None,
                normal_map_texture: normal_map,
                normal_map_channel: UvChannel::Uv1,
                flip_normal_map_y,
                cull_mode: traits.cull_mode,
                double_sided: under.is_some_and(|it| it.double_sided),
                ..own
            };
            self.projected.insert(&handle, Projected { base, extension }).expect("a strong handle keeps its place");
            self.made.insert((paint, host), (handle.id(), true));
        }
        Some(handle)
    }
}

type Marked<'a> = (Entity, &'a ReliefDecalChunk, &'a ChildOf, Option<&'a MeshMaterial3d<Projected>>);

pub(crate) fn coat_decals(
    mut commands: Commands,
    mut paints: Paints,
    chunks: Query<Marked>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
) {
    let edited: HashSet<AssetId<StandardMaterial>> = changed_assets(&mut events);
    let Paints { made, projected, .. } = &mut paints;
    made.retain(|(paint, _), (id, is_current)| {
        *is_current &= !matches!(paint, Paint::Material(own, _) if edited.contains(own));
        projected.contains(*id)
    });
    let is_stirred: bool = !edited.is_empty() || paints.derived.is_outdated();
    for (entity, chunk, of, worn) in &chunks {
        if (is_stirred || worn.is_none() || paints.has_changed(chunk.decal, of.parent()))
            && let Some(wanted) = paints.material(chunk, of.parent())
            && worn.is_none_or(|worn| worn.0 != wanted)
        {
            commands.entity(entity).try_insert(MeshMaterial3d(wanted));
        }
    }
}
