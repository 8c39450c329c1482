//! Passes the relief of an entity without a mesh to the meshes below it.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
#[cfg(feature = "gltf")]
use bevy::gltf::GltfMaterialName;
use bevy::prelude::*;

use crate::api::{NoChunk, Relief};

/// The relief that a mesh inherits from its nearest root ancestor. The mesh's own `Relief` takes precedence.
#[derive(Component, PartialEq)]
pub(crate) struct FromRoot(pub Relief);

pub(crate) type IsSource = (With<Mesh3d>, Or<(With<Relief>, With<FromRoot>)>);
type Arrived = (Or<(Changed<ChildOf>, Added<Mesh3d>)>, NoChunk);

#[derive(SystemParam)]
pub(crate) struct Family<'w, 's> {
    roots: Query<'w, 's, (Entity, Ref<'static, Relief>), Without<Mesh3d>>,
    meshes: Query<'w, 's, Option<&'static FromRoot>, (With<Mesh3d>, NoChunk)>,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
    #[cfg(feature = "gltf")]
    names: Query<'w, 's, &'static GltfMaterialName>,
}

impl Family<'_, '_> {
    fn root_of(&self, mesh: Entity) -> Option<Entity> {
        self.parents.iter_ancestors(mesh).find(|&above| self.roots.contains(above))
    }

    fn wanted(&self, mesh: Entity) -> Option<FromRoot> {
        let (_, root) = self.roots.get(self.root_of(mesh)?).ok()?;
        #[cfg(feature = "gltf")]
        let root: Relief = {
            let name: Option<&String> = self.names.get(mesh).ok().map(|name| &name.0);
            let own: &Relief = root.materials.iter().find(|it| Some(&it.0) == name).map_or(&*root, |it| &it.1);
            Relief { mobile: own.mobile || root.mobile, materials: Vec::new(), ..own.clone() }
        };
        Some(FromRoot(Relief::clone(&root)))
    }

    /// A name that no mesh has is most likely misspelt.
    #[cfg(feature = "gltf")]
    fn check_names(&self, root: Entity, relief: &Relief) {
        let below = self.names.iter_many(self.children.iter_descendants(root));
        let known: std::collections::BTreeSet<&String> = below.map(|name| &name.0).collect();
        for (name, _) in relief.materials.iter().filter(|(name, _)| !known.contains(name)) {
            warn!(
                "entity {root} gives relief to the material {name:?}, which none of its meshes has; use one of {known:?}"
            );
        }
    }
}

pub(crate) fn apply_roots(
    mut commands: Commands,
    family: Family,
    arrived: Query<Entity, Arrived>,
    served: Query<(), With<FromRoot>>,
    (mut orphans, mut former_roots): (RemovedComponents<ChildOf>, RemovedComponents<Relief>),
    mut new_roots: RemovedComponents<Mesh3d>,
    #[cfg(feature = "gltf")] mut checked: Local<EntityHashSet>,
) {
    let mut open: Vec<Entity> = orphans.read().chain(former_roots.read()).chain(new_roots.read()).collect();
    if family.roots.is_empty() && served.is_empty() {
        return;
    }
    open.extend(family.roots.iter().filter(|(_, relief)| relief.is_changed()).map(|(root, _)| root).chain(&arrived));
    #[cfg(feature = "gltf")]
    checked.retain(|&root| family.roots.get(root).is_ok_and(|(_, relief)| !relief.is_changed()));
    let mut seen: EntityHashSet = EntityHashSet::new();
    while let Some(entity) = open.pop() {
        if !seen.insert(entity) {
            continue;
        }
        open.extend(family.children.get(entity).into_iter().flatten());
        let Ok(known) = family.meshes.get(entity) else { continue };
        match family.wanted(entity) {
            wanted if wanted.as_ref() == known => continue,
            Some(wanted) => commands.entity(entity).try_insert(wanted),
            None => commands.entity(entity).try_remove::<FromRoot>(),
        };
        #[cfg(feature = "gltf")]
        if let Some((root, relief)) = family.root_of(entity).and_then(|root| family.roots.get(root).ok())
            && checked.insert(root)
        {
            family.check_names(root, &relief);
        }
    }
}
