//! Lists a scene's changes, and restores them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::data::{Changes, Key, MaterialChanges};
use crate::error::{Error, Result};
use crate::scene::handle::MaterialId;
use crate::scene::material::Material;
use crate::scene::materials::Used;
use crate::scene::stamps::Stamp;
use crate::scene::world::Scene;

impl Scene {
    /// The scene's stamps, and the parts of its height, weight and colour maps that have changed since their materials
    /// were added.
    ///
    /// ```
    /// use basrelief::{HeightMap, Material, Scene};
    ///
    /// let level = || -> basrelief::Result<_> {
    ///     let mut scene = Scene::new();
    ///     let snow = scene.add_material(Material::new(HeightMap::from_fn(256, 256, |_, _| 0.5)?))?;
    ///     Ok((scene, snow))
    /// };
    /// let (mut played, snow) = level()?;
    /// played.write_heights(snow, [30, 30], 2, &[0.25; 4])?;
    ///
    /// let (mut loaded, snow) = level()?;
    /// loaded.restore(&played.changes())?;
    /// assert_eq!(loaded.material(snow)?.heights().and_then(|map| map.get(31, 31)), Some(0.25));
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn changes(&self) -> Changes {
        let (directory, mut changes) = (self.material_directory(), Changes::default());
        changes.materials.extend(self.materials().filter_map(|(id, material)| {
            self.materials[id.0.slot].origin.changes(material, || directory.key(self.material_label(id)))
        }));
        (changes.brushes, changes.stamps) = self.saved_stamps();
        changes
    }

    /// Replaces the scene's [changes](Self::changes) with these. The scene must hold the level that they were listed
    /// from, either newly built or already played. Afterwards, get the stamps' handles again from
    /// [`stamps`](Self::stamps).
    ///
    /// # Errors
    /// The scene lacks a material, a map or an instance that the changes name, a map has another size, or the data is
    /// damaged. The scene is then unchanged.
    pub fn restore(&mut self, changes: &Changes) -> Result<()> {
        let blame = |error: Error| error.within("changes");
        let materials: Vec<(MaterialId, Material)> = self.restored_materials(&changes.materials).map_err(blame)?;
        let stamps: Vec<Stamp> = self.restored_stamps(&changes.brushes, &changes.stamps).map_err(blame)?;
        // All has been checked, so nothing below fails.
        let kept: usize = self.keep_stamps(&stamps)?;
        materials.into_iter().for_each(|(id, material)| self.change_material(id, Arc::new(material), None));
        stamps.into_iter().skip(kept).try_for_each(|stamp| self.add_stamp(stamp).map(drop))
    }

    /// The restored version of each material that needs one, checked and ready to install.
    fn restored_materials(&self, listed: &[MaterialChanges]) -> Result<Vec<(MaterialId, Material)>> {
        let (directory, mut wanted) = (self.material_directory(), FxHashMap::<_, Vec<&MaterialChanges>>::default());
        for changes in listed {
            wanted.entry(directory.find(&changes.material)?).or_default().push(changes);
        }
        let mut restored: Vec<(MaterialId, Material)> = Vec::new();
        for (handle, Used { material, origin, .. }) in self.materials.iter() {
            let id: MaterialId = MaterialId(handle);
            let own: Vec<&MaterialChanges> = wanted.remove(&id).unwrap_or_default();
            let key: Key = own.first().map_or(Key::Number(origin.number), |changes| changes.material.clone());
            // A material that already matches keeps its facets, and its instances keep their levels of detail.
            if !origin.changes(material, || key.clone()).iter().eq(own.iter().copied()) {
                let changed = origin.maps_with(&own).map(|maps| Material::clone(material).with_maps(maps));
                let fitted: Result<Material> = changed.and_then(|material| self.fit_material(id, material));
                restored.push((id, fitted.map_err(|error| error.within(format_args!("material {key}")))?));
            }
        }
        Ok(restored)
    }
}
