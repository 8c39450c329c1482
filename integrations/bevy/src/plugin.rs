//! The plugins and the order of their systems.

use bevy::asset::AssetEventSystems;
use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::{RenderLayers, VisibilityRange, VisibilitySystems};
use bevy::ecs::query::QueryFilter;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::light::{NotShadowCaster, NotShadowReceiver, TransmittedShadowReceiver};
use bevy::mesh::MeshTag;
use bevy::pbr::wireframe::{NoWireframe, Wireframe, WireframeColor, WireframeLineWidth};
use bevy::pbr::{ExtendedMaterial, Lightmap, MaterialExtension};
use bevy::platform::time::Instant;
use bevy::prelude::*;

use crate::api::{AnyChunk, Relief, ReliefCamera, ReliefChunk, ReliefDecal, ReliefSettings, ReliefStamp, ReliefStats};
use crate::chunks::{NewChunks, update_chunks};
use crate::level::{Level, Projections, follow_decals, follow_sources, follow_stamps};
use crate::look::{Layered, add_materials, coat_decals, coat_sources, hide_sources, inherit, mend_images};
use crate::maps::{HeightMaps, follow_images, upload_regions};
use crate::sources::{Drawn, Knowledge, StandardBase, apply_roots, forget_materials, read_materials};
use crate::view::{Receivers, find_receivers};

/// Draws every [`Relief`] on an entity with a [`StandardMaterial`]. Add it after Bevy's own plugins.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReliefPlugin;

/// Lets entities with the material `M` take [`Relief`] too. Add it beside [`ReliefPlugin`].
///
/// Their vertices get the height map's normals, unless [`Relief::mesh_normals`] is set. An [`ExtendedMaterial`] keeps
/// its base's `uv_transform` and `cull_mode`. Any other material is assumed to have no UV transform and to cull back
/// faces.
pub struct ReliefMaterialPlugin<M: Material>(Knowledge<M>);

/// The systems that update the relief. They run in [`PostUpdate`], after transforms and cameras are final.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReliefSystems;

/// The plugin's own schedule. Its systems are many, short and mostly sequential, so they run fastest on one thread.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct UpdateRelief;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Roots,
    Materials,
    Shape,
    Coat,
    Inherit,
}

fn update_relief(world: &mut World) {
    let (start, mut stats) = (Instant::now(), world.resource_mut::<ReliefStats>());
    (stats.uploaded_triangles, stats.uploaded_vertices, stats.uploaded_texels) = (0, 0, 0);
    (stats.converted_texels, stats.waiting_entities) = (0, 0);
    world.run_schedule(UpdateRelief);
    world.resource_mut::<ReliefStats>().time = start.elapsed();
}

/// The chunks that `F` selects get their parent's `C`.
fn pass_down<C: Component + Clone, F: QueryFilter + 'static>(app: &mut App) {
    app.add_systems(UpdateRelief, inherit::<C, C, F>.in_set(Step::Inherit));
}

/// The chunks that `F` selects get the `C` in their parent's `Drawn<C>`.
fn pass_down_drawn<C: Component + Clone, F: QueryFilter + 'static>(app: &mut App) {
    app.add_systems(UpdateRelief, inherit::<Drawn<C>, C, F>.in_set(Step::Inherit));
}

fn inherit_components(app: &mut App) {
    type Own = With<ReliefChunk>;
    pass_down_drawn::<MeshMaterial3d<StandardMaterial>, Own>(app);
    pass_down_drawn::<MeshMaterial3d<Layered>, Own>(app);
    pass_down_drawn::<VisibilityRange, AnyChunk>(app);
    pass_down::<RenderLayers, AnyChunk>(app);
    pass_down::<NotShadowReceiver, AnyChunk>(app);
    pass_down::<NotShadowCaster, Own>(app);
    pass_down::<TransmittedShadowReceiver, Own>(app);
    pass_down::<MeshTag, Own>(app);
    pass_down::<Lightmap, Own>(app);
    pass_down::<Wireframe, Own>(app);
    pass_down::<WireframeColor, Own>(app);
    pass_down::<WireframeLineWidth, Own>(app);
    pass_down::<NoWireframe, AnyChunk>(app);
}

#[cfg(feature = "picking")]
fn add_picking(app: &mut App) {
    use bevy::picking::PickingSystems;
    use bevy::picking::backend::PointerHits;

    pass_down::<Pickable, AnyChunk>(app);
    pass_down::<bevy::picking::mesh_picking::ray_cast::RayCastBackfaces, AnyChunk>(app);
    let report = crate::picking::report_owners.after(PickingSystems::Backend).before(PickingSystems::Hover);
    app.add_systems(PreUpdate, report.run_if(resource_exists::<Messages<PointerHits>>));
}

fn follow_material<M: Material>(app: &mut App, knowledge: Knowledge<M>) {
    app.insert_resource(knowledge).add_systems(UpdateRelief, read_materials::<M>.in_set(Step::Materials));
}

impl Plugin for ReliefPlugin {
    fn build(&self, app: &mut App) {
        // Before the asset events, so that a chunk's mesh reaches the GPU in the frame that its neighbours' do.
        let slot = ReliefSystems
            .after(CameraUpdateSystems)
            .after(VisibilitySystems::UpdateFrusta)
            .after(VisibilitySystems::VisibilityPropagate)
            .before(AssetEventSystems)
            .before(VisibilitySystems::CheckVisibility);
        let shape =
            (follow_images, find_receivers, follow_sources, follow_stamps, follow_decals, update_chunks, mend_images);
        app.register_type::<Relief>()
            .register_type::<ReliefCamera>()
            .register_type::<ReliefStamp>()
            .register_type::<ReliefDecal>()
            .init_resource::<ReliefSettings>()
            .init_resource::<ReliefStats>()
            .init_resource::<HeightMaps>()
            .init_resource::<Receivers>()
            .init_resource::<Level>()
            .init_resource::<Projections>()
            .init_resource::<NewChunks>()
            .configure_sets(PostUpdate, slot)
            .add_systems(PostUpdate, update_relief.in_set(ReliefSystems))
            .configure_sets(
                UpdateRelief,
                (Step::Roots, Step::Materials, Step::Shape, Step::Coat, Step::Inherit).chain(),
            )
            .add_systems(UpdateRelief, apply_roots.in_set(Step::Roots))
            .add_systems(UpdateRelief, forget_materials.in_set(Step::Materials))
            .add_systems(UpdateRelief, shape.chain().in_set(Step::Shape))
            .add_systems(UpdateRelief, (hide_sources, coat_sources).in_set(Step::Coat))
            .add_systems(UpdateRelief, coat_decals.in_set(Step::Inherit))
            .edit_schedule(UpdateRelief, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        follow_material::<StandardMaterial>(app, Knowledge { base: |material| Some(material), can_occlude: true });
        upload_regions(app);
        add_materials(app);
        inherit_components(app);
        #[cfg(feature = "picking")]
        add_picking(app);
    }
}

impl<M: Material> Default for ReliefMaterialPlugin<M> {
    fn default() -> Self {
        Self(Knowledge { base: |_| None, can_occlude: false })
    }
}

impl<M: Material> ReliefMaterialPlugin<M> {
    /// Lets entities with an opaque `M` hide the relief behind them, as those with a [`StandardMaterial`] do. Call it
    /// only if the material's shaders neither discard pixels nor move vertices.
    #[must_use]
    pub fn with_occlusion(self) -> Self {
        Self(Knowledge { can_occlude: true, ..self.0 })
    }
}

impl<M: StandardBase> ReliefMaterialPlugin<M> {
    /// For a material that is built on a [`StandardMaterial`].
    pub fn with_base() -> Self {
        Self(Knowledge { base: |material| Some(material.standard_base()), can_occlude: false })
    }
}

impl<B: StandardBase, E: MaterialExtension> ReliefMaterialPlugin<ExtendedMaterial<B, E>> {
    /// The same as [`with_base`](Self::with_base). It takes precedence over [`Default`], which cannot detect the base.
    #[allow(clippy::should_implement_trait, reason = "it is implemented, for every material alike")]
    pub fn default() -> Self {
        Self::with_base()
    }
}

impl<M: Material> Plugin for ReliefMaterialPlugin<M> {
    fn build(&self, app: &mut App) {
        follow_material(app, Knowledge { ..self.0 });
        pass_down::<MeshMaterial3d<M>, With<ReliefChunk>>(app);
    }
}
