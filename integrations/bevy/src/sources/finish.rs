//! The properties of an entity's material that its relief depends on, for any material type.

use std::any::{Any, TypeId};

use bevy::math::Affine2;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::Face;

use super::roots::{FromRoot, IsSource};
use crate::api::Relief;
use crate::maps::changed_assets;

/// A material that is built on a [`StandardMaterial`], whose `uv_transform` and `cull_mode` then apply to its relief.
pub trait StandardBase: Material {
    /// The underlying standard material.
    fn standard_base(&self) -> &StandardMaterial;
}

impl StandardBase for StandardMaterial {
    fn standard_base(&self) -> &StandardMaterial {
        self
    }
}

impl<B: StandardBase, E: MaterialExtension> StandardBase for ExtendedMaterial<B, E> {
    fn standard_base(&self) -> &StandardMaterial {
        self.base.standard_base()
    }
}

/// What the plugin has been told about a type of material.
#[derive(Resource)]
pub(crate) struct Knowledge<M: Material> {
    pub base: fn(&M) -> Option<&StandardMaterial>,
    /// Its shaders neither discard pixels nor move vertices while its `alpha_mode` is opaque.
    pub can_occlude: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Traits {
    pub uv_transform: Affine2,
    pub cull_mode: Option<Face>,
    /// The material is opaque and casts shadows, so it can be an occluder.
    pub is_opaque: bool,
    /// The material is a `StandardMaterial` itself, so the relief can be drawn with a modified copy.
    pub is_standard: bool,
    /// The material is a `StandardMaterial` that has a normal map or is unlit.
    pub shades_itself: bool,
}

/// Marks an entity whose material the plugin tracks, and holds that material's `Traits`.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) struct Finish {
    kind: TypeId,
    /// `None` until the material has loaded.
    pub traits: Option<Traits>,
}

impl Traits {
    fn new<M: Material>(material: &M, known: &Knowledge<M>) -> Self {
        let base: Option<&StandardMaterial> = (known.base)(material);
        let standard: Option<&StandardMaterial> = (material as &dyn Any).downcast_ref();
        let is_solid: bool = material.alpha_mode() == AlphaMode::Opaque && !material.reads_view_transmission_texture();
        Self {
            uv_transform: base.map_or(Affine2::IDENTITY, |base| base.uv_transform),
            cull_mode: base.map_or(Some(Face::Back), |base| base.cull_mode),
            is_opaque: is_solid && M::enable_shadows() && known.can_occlude,
            is_standard: standard.is_some(),
            shades_itself: standard.is_some_and(|it| it.unlit || it.normal_map_texture.is_some()),
        }
    }
}

type Former = (With<Finish>, Or<(Without<Mesh3d>, (Without<Relief>, Without<FromRoot>))>);

/// Materials of entities without relief are not tracked, so drop their `Finish`. It is read again if relief returns.
pub(crate) fn forget_materials(mut commands: Commands, former: Query<Entity, Former>) {
    former.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<Finish>());
}

type Finished<M> = (Entity, Ref<'static, MeshMaterial3d<M>>, Option<&'static Finish>);

pub(crate) fn read_materials<M: Material>(
    mut commands: Commands,
    (materials, knowledge): (Res<Assets<M>>, Res<Knowledge<M>>),
    mut events: MessageReader<AssetEvent<M>>,
    sources: Query<Finished<M>, IsSource>,
    mut removed: RemovedComponents<MeshMaterial3d<M>>,
    finishes: Query<&Finish, Without<MeshMaterial3d<M>>>,
) {
    let kind: TypeId = TypeId::of::<M>();
    for entity in removed.read().filter(|&entity| finishes.contains(entity)) {
        // A material of another type may have replaced it by the time this command runs.
        commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
            if entity.get::<Finish>().is_some_and(|finish| finish.kind == kind) {
                entity.remove::<Finish>();
            }
        });
    }
    let changed = changed_assets(&mut events);
    for (entity, handle, known) in &sources {
        if known.is_none_or(|it| it.traits.is_none()) || handle.is_changed() || changed.contains(&handle.id()) {
            let traits: Option<Traits> = materials.get(handle.id()).map(|it| Traits::new(it, &knowledge));
            if known != Some(&Finish { kind, traits }) {
                commands.entity(entity).try_insert(Finish { kind, traits });
            }
        }
    }
}
