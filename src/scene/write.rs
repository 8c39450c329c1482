//! Writes to the maps of a scene's materials.

use std::sync::Arc;

use glam::I64Vec2;

use super::handle::MaterialId;
use super::material::{Material, Written};
use super::world::Scene;
use crate::error::Result;
use crate::height::CellRect;

impl Scene {
    /// Overwrites a rectangle of a material's height map, as [`HeightMap::write`](crate::HeightMap::write) does. Only
    /// the patches over the rectangle are rebuilt.
    ///
    /// `corner` must be inside the map. Along an axis on which the map [repeats](crate::Wrap::Repeat), the rectangle
    /// may pass the map's end and wrap around.
    ///
    /// # Errors
    /// The handle is stale, the material is plain, or the rectangle is larger than the map or leaves it where it does
    /// not repeat.
    pub fn write_heights(&mut self, id: MaterialId, corner: [u32; 2], width: u32, values: &[f32]) -> Result<()> {
        self.write(id, |material| material.write_heights((corner, width, values)))
    }

    /// Paints a rectangle of one [layer](crate::Layer)'s weight map, as [`write_heights`](Self::write_heights) does for
    /// heights. Layers count from 0.
    ///
    /// # Errors
    /// The handle is stale, the layer has no weight map, a weight is not from 0 to 1, or the rectangle does not fit.
    pub fn write_weights(
        &mut self,
        id: MaterialId,
        layer: usize,
        corner: [u32; 2],
        width: u32,
        weights: &[f32],
    ) -> Result<()> {
        self.write(id, |material| material.write_weights(layer, (corner, width, weights)))
    }

    /// Paints a rectangle of a material's colour map, as [`write_heights`](Self::write_heights) does for heights.
    ///
    /// Patches are rebuilt only where the write opens or closes [alpha holes](Material::alpha_cutoff). A write that
    /// makes a material's first hole, or closes its last, costs as much as [`set_material`](Self::set_material).
    ///
    /// # Errors
    /// The handle is stale, the material has no colour map, the rectangle does not fit, or the write would cut holes in
    /// a height map that uses other texture coordinates.
    pub fn write_colors(&mut self, id: MaterialId, corner: [u32; 2], width: u32, pixels: &[[u8; 4]]) -> Result<()> {
        // Write to a copy, since the scene may still refuse the new holes.
        let mut material: Material = self.material(id)?.clone();
        match material.write_colors((corner, width, pixels)).map_err(|error| error.within(id))? {
            None => return self.set_material(id, material),
            Some(written) => self.follow_write(id, Arc::new(material), written),
        }
        Ok(())
    }

    fn write(&mut self, id: MaterialId, write: impl FnOnce(&mut Material) -> Result<Written>) -> Result<()> {
        self.materials.get(id.0)?;
        // Drop the snapshot first, so that its reference does not make the write copy the material.
        self.shared_materials.take();
        let material: &mut Arc<Material> = &mut self.materials[id.0.slot].material;
        let written: Written = write(Arc::make_mut(material)).map_err(|error| error.within(id))?;
        let material: Arc<Material> = Arc::clone(material);
        self.follow_write(id, material, written);
        Ok(())
    }

    /// If only colours changed, `written` is empty and only the frames' snapshot is dropped: no geometry depends on
    /// colours.
    fn follow_write(&mut self, id: MaterialId, material: Arc<Material>, written: Written) {
        self.shared_materials.take();
        written.into_iter().for_each(|rect| self.change_material(id, Arc::clone(&material), Some(rect)));
        self.materials[id.0.slot].material = material;
    }

    /// Asks a [tiled terrain](Material::tiled_terrain)'s source again for the tiles that it failed to give. If there
    /// were any, all the material's patches are rebuilt, and a stream shows the old patches meanwhile.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn retry_heights(&mut self, id: MaterialId) -> Result<()> {
        if let Some(material) = self.material(id)?.retried() {
            self.change_material(id, Arc::new(material), Some(CellRect { first: I64Vec2::ZERO, last: I64Vec2::MAX }));
        }
        Ok(())
    }
}
