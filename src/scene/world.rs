//! The scene and its edits.

use std::sync::atomic::AtomicBool;

use glam::DVec3;

use super::facet::facets;
use super::handle::Slots;
use super::junction::Junctions;
use super::neighbourhood::trim_range;
use super::shells::Shells;
use super::{Facet, FacetId, Material, MaterialId, Overlap, Polygon, PolygonId};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// Coarse polygons and their materials. An edit that fails changes nothing.
///
/// ```
/// use basrelief::{HeightMap, Material, Polygon, Scene};
///
/// let mut scene = Scene::new();
/// let hills = HeightMap::from_fn(65, 65, |x, z| (x as f32 * 0.2).sin() * (z as f32 * 0.3).cos())?;
/// let ground = Polygon::terrain(&hills, [2.0, 2.0]);
/// let grass = scene.add_material(Material::terrain(hills).height_scale(5.0))?;
/// scene.add_polygon(ground, grass)?;
///
/// scene.write_heights(grass, [30, 30], 2, &[-1.0; 4])?; // a 2×2 crater
/// # Ok::<(), basrelief::Error>(())
/// ```
pub struct Scene {
    polygons: Slots<Placed>,
    materials: Slots<Used>,
    pub(super) junctions: Junctions,
    pub(super) shells: Shells,
    /// Some facet has worked out its neighbourhood.
    pub(super) surveyed: AtomicBool,
}

struct Placed {
    polygon: Polygon,
    material: MaterialId,
    facets: Vec<Facet>,
}

struct Used {
    material: Material,
    /// The material's reach, rounded up so that most edits leave it alone.
    depth: f64,
    polygons: usize,
}

fn shell_depth(material: &Material) -> f64 {
    ((material.reach().log2() * 2.0).ceil() / 2.0).exp2().max(material.reach())
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scene({} polygons, {} materials)", self.polygons.len(), self.materials.len())
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self {
            polygons: Slots::new("polygon"),
            materials: Slots::new("material"),
            junctions: Junctions::default(),
            shells: Shells::default(),
            surveyed: AtomicBool::new(false),
        }
    }

    /// Adds a material.
    ///
    /// # Errors
    /// A setting is out of range or not finite.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let material: Material = material.prepared()?;
        Ok(MaterialId(self.materials.insert(Used { depth: shell_depth(&material), material, polygons: 0 })))
    }

    /// Replaces a material on all its polygons. Cached patches stay useful where the height map is the same.
    ///
    /// # Errors
    /// The handle is stale, a setting is unusable, or a polygon cannot take the new material.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        self.materials.get(id.0)?;
        let material: Material = material.prepared()?;
        let users: Vec<u32> = self.users(id);
        let split = |&slot: &u32| facets(&self.polygons[slot].polygon, slot, &material, id.0.slot);
        let rebuilt: Vec<Vec<Facet>> = users.iter().map(split).collect::<Result<_>>()?;
        self.forget_all_neighbourhoods();
        users.iter().for_each(|&slot| self.unlink(slot));
        self.materials[id.0.slot] = Used { depth: shell_depth(&material), material, polygons: 0 };
        for (slot, facets) in users.into_iter().zip(rebuilt) {
            self.polygons[slot].facets = facets;
            self.link(slot);
        }
        Ok(())
    }

    /// Removes a material that no polygon uses.
    ///
    /// # Errors
    /// The handle is stale, or the material is in use.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        match self.materials.get(id.0)?.polygons {
            0 => self.materials.remove(id.0),
            count => {
                Err(Error::new(ErrorKind::InvalidSetting, id, format!("{count} polygons use it"), "remove them first"))
            }
        }
    }

    /// Overwrites a rectangle of a material's height map, as [`HeightMap::write`](crate::HeightMap::write) does.
    /// Only the patches over it are built again. If a clone of the map exists elsewhere, the first edit copies it.
    ///
    /// # Errors
    /// The handle is stale, the material is plain, or the rectangle leaves the map.
    pub fn write_heights(&mut self, id: MaterialId, corner: [u32; 2], width: u32, values: &[f32]) -> Result<()> {
        let material: &Material = &self.materials.get(id.0)?.material;
        if let Some(value) =
            values.iter().find(|value| value.is_finite() && material.offset(**value).abs() > limits::COORDINATE)
        {
            return Err(Error::setting("height edit", value, "smaller heights").within(id));
        }
        let used: &mut Used = &mut self.materials[id.0.slot];
        used.material.write_heights(corner, width, values).map_err(|error| error.within(id))?;
        let depth: f64 = shell_depth(&used.material);
        if depth != used.depth {
            let users: Vec<u32> = self.users(id);
            self.forget_all_neighbourhoods();
            users.iter().for_each(|&slot| self.unlink(slot));
            self.materials[id.0.slot].depth = depth;
            users.iter().for_each(|&slot| self.link(slot));
        }
        Ok(())
    }

    /// Adds a polygon.
    ///
    /// # Errors
    /// The material's handle is stale, or the polygon is degenerate, not finite, past a [limit](crate::limits) or
    /// without the texture coordinates that its material needs.
    pub fn add_polygon(&mut self, polygon: Polygon, material: MaterialId) -> Result<PolygonId> {
        if self.polygons.len() >= limits::POLYGONS {
            let cause: String = format!("it holds {} polygons, which is the limit", limits::POLYGONS);
            return Err(Error::new(ErrorKind::LimitExceeded, "scene", cause, "use fewer, larger polygons"));
        }
        let slot: u32 = self.polygons.next_slot();
        let facets: Vec<Facet> = facets(&polygon, slot, self.material(material)?, material.0.slot)?;
        let id: PolygonId = PolygonId(self.polygons.insert(Placed { polygon, material, facets }));
        self.link(slot);
        Ok(id)
    }

    /// Replaces a polygon's shape and material, and keeps its handle.
    ///
    /// # Errors
    /// A handle is stale, or as for [`add_polygon`](Self::add_polygon).
    pub fn set_polygon(&mut self, id: PolygonId, polygon: Polygon, material: MaterialId) -> Result<()> {
        self.polygons.get(id.0)?;
        let facets: Vec<Facet> = facets(&polygon, id.0.slot, self.material(material)?, material.0.slot)?;
        self.unlink(id.0.slot);
        self.polygons[id.0.slot] = Placed { polygon, material, facets };
        self.link(id.0.slot);
        Ok(())
    }

    /// Gives a polygon a new [transform](Polygon::transform).
    ///
    /// # Errors
    /// As for [`set_polygon`](Self::set_polygon).
    pub fn move_polygon(&mut self, id: PolygonId, transform: [[f64; 3]; 4]) -> Result<()> {
        let placed: &Placed = self.polygons.get(id.0)?;
        self.set_polygon(id, placed.polygon.clone().transform(transform), placed.material)
    }

    /// Removes a polygon.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_polygon(&mut self, id: PolygonId) -> Result<()> {
        self.polygons.get(id.0)?;
        self.unlink(id.0.slot);
        self.polygons.remove(id.0)
    }

    /// A material.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.materials.get(id.0)?.material)
    }

    /// Every material.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.materials.iter().map(|(handle, used)| (MaterialId(handle), &used.material))
    }

    /// Every polygon, with its material.
    pub fn polygons(&self) -> impl Iterator<Item = (PolygonId, &Polygon, MaterialId)> {
        self.polygons.iter().map(|(handle, placed)| (PolygonId(handle), &placed.polygon, placed.material))
    }

    /// Whether a polygon takes relief. It does not if its material is plain, or if it was kept by
    /// [`Polygon::tolerant`].
    ///
    /// # Errors
    /// The handle is stale.
    pub fn has_relief(&self, id: PolygonId) -> Result<bool> {
        Ok(self.polygons.get(id.0)?.facets.iter().any(|facet| facet.cells.is_some()))
    }

    /// The lowest and highest corner of a box around every shell; `None` for an empty scene.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let points = self.facets().flat_map(|(_, facet)| {
            let material: &Material = self.material_of(facet);
            let range: Option<[f32; 2]> = facet
                .cells
                .zip(material.height_source())
                .and_then(|(cells, relief)| relief.summary(cells).extent.range());
            let offsets: [f64; 2] = range.map_or([0.0; 2], |range| range.map(|value| material.offset(value)));
            facet
                .corners
                .iter()
                .flat_map(move |corner| offsets.map(|offset| corner.position + facet.direction_at(corner) * offset))
        });
        points.map(|point| [point; 2]).reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])])
    }

    pub(crate) fn facet(&self, id: FacetId) -> &Facet {
        &self.polygons[id.polygon].facets[id.index as usize]
    }

    /// Every facet, in order.
    pub(crate) fn facets(&self) -> impl Iterator<Item = (FacetId, &Facet)> {
        self.polygons.iter().flat_map(|(handle, placed)| ids(handle.slot).zip(&placed.facets))
    }

    pub(crate) fn material_of(&self, facet: &Facet) -> &Material {
        &self.materials[facet.material].material
    }

    /// The handles of a facet's polygon and material.
    pub(crate) fn owners(&self, id: FacetId) -> (PolygonId, MaterialId) {
        (PolygonId(self.polygons.handle(id.polygon)), self.polygons[id.polygon].material)
    }

    /// No point of the facet's relief is farther than this from the facet.
    pub(crate) fn shell_depth(&self, id: FacetId) -> f64 {
        let facet: &Facet = self.facet(id);
        facet.cells.map_or(0.0, |_| self.materials[facet.material].depth)
    }

    /// Calls `found` for each facet whose shell's box, given by its lowest and highest corner, `test` does not put
    /// outside. Each seam lies in the box of one of its sides.
    pub(crate) fn search(&self, mut test: impl FnMut([DVec3; 2]) -> Overlap, mut found: impl FnMut(FacetId, Overlap)) {
        self.shells.search(&mut test, &mut found);
    }

    fn users(&self, id: MaterialId) -> Vec<u32> {
        self.polygons.iter().filter(|(_, placed)| placed.material == id).map(|(handle, _)| handle.slot).collect()
    }

    fn link(&mut self, slot: u32) {
        self.materials[self.polygons[slot].material.0.slot].polygons += 1;
        for (id, facet) in ids(slot).zip(&self.polygons[slot].facets) {
            self.shells.insert(id, facet, self.shell_depth(id));
            self.junctions.insert(id, facet);
        }
        self.forget_neighbourhoods(slot);
    }

    fn unlink(&mut self, slot: u32) {
        self.forget_neighbourhoods(slot);
        self.materials[self.polygons[slot].material.0.slot].polygons -= 1;
        for (id, facet) in ids(slot).zip(&self.polygons[slot].facets) {
            self.shells.remove(id, facet, self.shell_depth(id));
            self.junctions.remove(id, facet);
        }
    }

    /// Makes every facet whose neighbourhood may rest on this polygon work it out again.
    fn forget_neighbourhoods(&mut self, slot: u32) {
        if !*self.surveyed.get_mut() {
            return;
        }
        let range = |used: &Used| trim_range(&used.material, used.depth);
        let range: f64 = self.materials.iter().map(|(_, used)| range(used)).fold(0.0, f64::max);
        let mut stale: Vec<FacetId> = Vec::new();
        for facet in &self.polygons[slot].facets {
            let near: [DVec3; 2] = facet.bounds(range);
            self.search(|shell| Overlap::of_boxes(shell, near), |id, _| stale.push(id));
        }
        for id in stale {
            self.polygons[id.polygon].facets[id.index as usize].neighbourhood.take();
        }
    }

    /// Before a change to many polygons, this is quicker than a search around each.
    fn forget_all_neighbourhoods(&mut self) {
        for slot in self.polygons.iter().map(|(handle, _)| handle.slot).collect::<Vec<u32>>() {
            self.polygons[slot].facets.iter_mut().for_each(|facet| drop(facet.neighbourhood.take()));
        }
        *self.surveyed.get_mut() = false;
    }
}

fn ids(polygon: u32) -> impl Iterator<Item = FacetId> {
    (0..).map(move |index| FacetId { polygon, index })
}
