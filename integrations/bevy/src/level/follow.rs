//! Gives each entity with relief a `Surface`, and tracks its changes.

use std::sync::Arc;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::image::ImageAddressMode;
use bevy::light::NotShadowCaster;
use bevy::math::Affine3A;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::render::render_resource::Face;

use super::materials::Formula;
use super::pace::Pace;
use super::placing::Stirs;
use super::state::{Level, Refusal};
use super::surface::{Body, Circumstances, Shading, Surface};
use crate::api::{Relief, ReliefStats};
use crate::maps::{HeightMaps, changed_assets};
use crate::sources::{Finish, FromRoot, IsSource, Range, Traits};
use crate::view::Onlookers;

/// A mesh with no heights, whose relief comes only from its root, is left out if it has more triangles than this.
const MOST_PLAIN_TRIANGLES: usize = 10_000;

#[derive(QueryData)]
pub(crate) struct Source {
    entity: Entity,
    own: Option<Ref<'static, Relief>>,
    from_root: Option<Ref<'static, FromRoot>>,
    mesh: Ref<'static, Mesh3d>,
    finish: Ref<'static, Finish>,
    transform: Ref<'static, GlobalTransform>,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    range: Range,
    casts_no_shadow: Has<NotShadowCaster>,
    #[cfg(feature = "picking")]
    pickable: Option<&'static Pickable>,
}

#[derive(SystemParam)]
pub(crate) struct SourceAssets<'w, 's> {
    meshes: Res<'w, Assets<Mesh>>,
    images: Res<'w, Assets<Image>>,
    maps: ResMut<'w, HeightMaps>,
    stats: ResMut<'w, ReliefStats>,
    mesh_events: MessageReader<'w, 's, AssetEvent<Mesh>>,
}

impl SourceItem<'_, '_> {
    fn relief(&self) -> Option<&Relief> {
        self.own.as_deref().or(self.from_root.as_ref().map(|it| &it.0))
    }

    fn is_changed(&self) -> bool {
        self.own.as_ref().map_or_else(|| self.from_root.as_ref().is_some_and(Ref::is_changed), Ref::is_changed)
            || self.mesh.is_changed()
            || self.finish.is_changed()
    }

    /// A pointer that passes through an entity must find the relief behind it.
    fn blocks_pointers(&self) -> bool {
        #[cfg(feature = "picking")]
        return self.pickable.is_none_or(|pickable| pickable.should_block_lower);
        #[cfg(not(feature = "picking"))]
        true
    }

    fn circumstances(&self, onlookers: &[&RenderLayers]) -> Circumstances {
        let is_seen: bool = onlookers.iter().all(|layers| layers.intersects(self.layers.unwrap_or_default()));
        let is_always_seen: bool =
            is_seen && self.blocks_pointers() && !self.casts_no_shadow && self.range.own().is_none();
        Circumstances { has_own_relief: self.own.is_some(), is_always_seen }
    }
}

fn shading(relief: &Relief, traits: &Traits) -> Shading {
    if relief.mesh_normals || relief.is_flat() || traits.shades_itself {
        Shading::Material
    // A mirroring sampler does not flip the normals of a normal map.
    } else if traits.is_standard && !relief.address_mode.contains(&ImageAddressMode::MirrorRepeat) {
        Shading::NormalMap
    } else {
        Shading::Vertices
    }
}

fn is_mirrored(transform: Affine3A) -> bool {
    transform.matrix3.determinant() < 0.0
}

/// Chunks are in the entity's own space, so its transform needs an inverse.
fn is_usable(transform: Affine3A) -> bool {
    transform.inverse().is_finite()
}

impl Level {
    /// `None` while an asset has not loaded.
    fn surface_of(
        &mut self,
        source: &SourceItem<'_, '_>,
        circumstances: Circumstances,
        assets: &mut SourceAssets<'_, '_>,
    ) -> Option<Result<Surface, String>> {
        let (relief, traits, mesh) = (source.relief()?, source.finish.traits?, assets.meshes.get(source.mesh.id())?);
        relief.images().all(|image| assets.images.contains(image)).then_some(())?;
        let (transform, shading): (Affine3A, Shading) = (source.transform.affine(), shading(relief, &traits));
        self.is_untidy = true;
        let mut make = || -> Result<Surface, String> {
            let corners = mesh.try_indices_option().map(|it| it.map_or_else(|| mesh.count_vertices(), |it| it.len()));
            if is_incidental(source) && corners.is_ok_and(|count| count > 3 * MOST_PLAIN_TRIANGLES) {
                return Err("mesh: it is dense and has no heights; give it a Relief of its own".into());
            }
            let tangent_space: Option<Mat2> = (shading == Shading::NormalMap).then_some(traits.uv_transform.matrix2);
            let shape = self.shape(source.mesh.id(), mesh, tangent_space)?;
            if !relief.is_flat() && !shape.is_mapped() {
                return Err("mesh: it lacks normals or texture coordinates; give both for every vertex".into());
            }
            for (id, image) in relief.maps().filter_map(|id| Some((id, assets.images.get(id)?))) {
                assets.maps.add(id, image, &mut assets.stats).map_err(|cause| format!("image {id}: {cause}"))?;
            }
            // basrelief reverses the winding under a mirroring transform. Bevy leaves that to the material.
            let back: Face = if is_mirrored(transform) { Face::Front } else { Face::Back };
            let formula: Formula = Formula {
                relief: relief.clone(),
                uv_transform: traits.uv_transform,
                is_double_sided: traits.cull_mode != Some(back),
                is_see_through: !(traits.is_opaque && circumstances.is_always_seen)
                    || traits.cull_mode.is_some_and(|it| it != back),
                copy: 0,
            };
            let stuff = self.materials.get_or_add(&mut self.scene, formula, &assets.maps)?;
            Ok(Surface { shape, stuff, shading, transform, body: None, pace: Pace::new(transform), circumstances })
        };
        Some(make())
    }

    /// Replaces an entity's surface, unless the new one is equivalent. The entity keeps its `Pace`.
    fn renew(&mut self, entity: Entity, mut new: Surface) {
        if let Some(old) = self.surfaces.get_mut(&entity) {
            if Arc::ptr_eq(&old.shape, &new.shape) && old.stuff.id == new.stuff.id && old.shading == new.shading {
                old.circumstances = new.circumstances;
                return;
            }
            std::mem::swap(&mut old.pace, &mut new.pace);
            new.transform = old.transform;
            new.pace.reshape(self.frame);
        }
        self.insert(entity, new);
    }

    /// Whether an entity's surface must be rebuilt. `meshes` are the meshes that have changed.
    fn is_stale(
        &self,
        source: &SourceItem<'_, '_>,
        circumstances: Circumstances,
        (meshes, maps): (&HashSet<AssetId<Mesh>>, &HeightMaps),
    ) -> bool {
        if source.is_changed() || (!meshes.is_empty() && meshes.contains(&source.mesh.id())) {
            return true;
        }
        if let Some(surface) = self.surfaces.get(&source.entity) {
            return surface.circumstances != circumstances
                || self.materials.is_outdated(&surface.stuff)
                || (source.transform.is_changed()
                    && is_mirrored(surface.transform) != is_mirrored(source.transform.affine()));
        }
        self.refused.get(&source.entity).is_none_or(|refusal| {
            (refusal.rests_on_place && source.transform.is_changed())
                || source.relief().into_iter().flat_map(Relief::maps).any(|image| maps.has_changed(image))
        })
    }
}

/// Whether the entity is flat and only inherits its relief from a root, so that the user never asked for it.
fn is_incidental(source: &SourceItem<'_, '_>) -> bool {
    source.own.is_none() && source.relief().is_some_and(Relief::is_flat)
}

pub(crate) fn follow_sources(
    sources: Query<Source, IsSource>,
    onlookers: Onlookers,
    mut assets: SourceAssets,
    level: ResMut<Level>,
) {
    let level: &mut Level = level.into_inner();
    (level.frame, level.is_rearranged) = (level.frame + 1, false);
    level.remade.clear();
    level.materials.follow(&mut level.scene, &assets.maps);
    let meshes: HashSet<AssetId<Mesh>> = changed_assets(&mut assets.mesh_events);
    if !meshes.is_empty() {
        level.shapes.retain(|(mesh, _), _| !meshes.contains(mesh));
    }
    // A hidden entity must leave the scene, or its neighbours would be joined to it.
    let takes_part = |source: &SourceItem<'_, '_>| source.visibility.get();
    let (layers, mut stirs, mut present) = (onlookers.occluded_layers(), Stirs::default(), 0);
    for source in sources.iter().filter(takes_part) {
        let (entity, transform, circumstances) =
            (source.entity, source.transform.affine(), source.circumstances(&layers));
        let is_stale: bool = level.is_stale(&source, circumstances, (&meshes, &assets.maps));
        if (is_stale || source.transform.is_changed()) && !is_usable(transform) {
            level.remove(entity);
        } else if is_stale {
            match level.surface_of(&source, circumstances, &mut assets) {
                Some(Ok(surface)) => level.renew(entity, surface),
                Some(Err(message)) => {
                    let message: Option<String> = Some(message).filter(|_| !is_incidental(&source));
                    level.refuse(entity, Refusal { message, rests_on_place: false });
                }
                None => {
                    level.remove(entity);
                    level.refused.remove(&entity);
                    assets.stats.waiting_entities += 1;
                }
            }
        }
        let Some(surface) = level.surfaces.get_mut(&entity) else { continue };
        present += 1;
        let [is_unfit, is_stretched] = stirs.follow(entity, surface, transform, level.frame);
        if is_unfit {
            level.free(entity);
        }
        level.remade.extend(is_stretched.then_some(entity));
    }
    let is_gone = |entity: &Entity| !sources.get(*entity).is_ok_and(|source| takes_part(&source));
    if present < level.surfaces.len() {
        let gone: Vec<Entity> = level.surfaces.keys().copied().filter(is_gone).collect();
        gone.into_iter().for_each(|entity| drop(level.remove(entity)));
    }
    level.refused.retain(|entity, _| !is_gone(entity));
    level.settle(stirs, &assets.maps);
    level.sweep(&mut assets.maps);

    assets.stats.refused_entities = level.refused.values().filter(|refusal| refusal.message.is_some()).count();
    if !level.remade.is_empty() {
        let instanced = level.surfaces.values().filter(|surface| matches!(surface.body, Some(Body::Instance(_))));
        assets.stats.instanced_entities = instanced.count();
    }
}
