//! Writes to the maps of a scene's materials.

use std::sync::Arc;

use glam::{I64Vec2, UVec2};

use super::handle::MaterialId;
use super::material::Material;
use super::world::Scene;
use crate::error::Result;
use crate::height::CellRect;

impl Scene {
    /// Overwrites a rectangle of a material's height map, as [`HeightMap::write`](crate::HeightMap::write) does.
    /// Only the patches over it are built again.
    ///
    /// # Errors
    /// The handle is stale, the material is plain, or the rectangle leaves the map.
    pub fn write_heights(&mut self, id: MaterialId, corner: [u32; 2], width: u32, values: &[f32]) -> Result<()> {
        self.write(id, (corner, width, values), |material| material.write_heights(corner, width, values))
    }

    /// Paints a rectangle of one [layer](crate::Layer)'s weight map, as [`write_heights`](Self::write_heights) does for
    /// heights. Layers count from 0.
    ///
    /// # Errors
    /// The handle is stale, the layer has no weight map, a weight is not from 0 to 1, or the rectangle leaves the map.
    pub fn write_weights(
        &mut self,
        id: MaterialId,
        layer: usize,
        corner: [u32; 2],
        width: u32,
        weights: &[f32],
    ) -> Result<()> {
        self.write(id, (corner, width, weights), |material| material.write_weights(layer, corner, width, weights))
    }

    fn write(
        &mut self,
        id: MaterialId,
        (corner, width, values): ([u32; 2], u32, &[f32]),
        write: impl FnOnce(&mut Material) -> Result<()>,
    ) -> Result<()> {
        self.materials.get(id.0)?;
        // Dropped first, so that the write copies nothing on its account.
        self.shared_materials.take();
        let material: &mut Arc<Material> = &mut self.materials[id.0.slot].material;
        write(Arc::make_mut(material)).map_err(|error| error.within(id))?;
        let first: I64Vec2 = UVec2::from(corner).as_i64vec2();
        let size: I64Vec2 = I64Vec2::new(width.into(), (values.len() / width.max(1) as usize) as i64);
        let material: Arc<Material> = Arc::clone(material);
        self.change_material(id, material, Some(CellRect { first, last: first + size - 1 }));
        Ok(())
    }

    /// Asks a [tiled terrain](Material::tiled_terrain)'s source again for the tiles that it failed to give. If there
    /// were any, all its patches are built again, and a stream keeps the old ones meanwhile.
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
