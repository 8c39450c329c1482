//! A prototype: the polygons that instances share.

use glam::DVec3;

use super::cells::Cells;
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::Mesh;
use crate::scene::faces::Shape;
use crate::scene::footprint::{takes_relief, untextured};
use crate::scene::handle::MaterialId;
use crate::scene::hold::Hold;
use crate::scene::material::Material;
use crate::scene::model::{checked, triangles};
use crate::scene::polygon::Polygon;
use crate::scene::tree::box_around;

/// A model in its own space, for instances to place: a rock, a crate, a door.
///
/// An instance takes any affine transform, and is cheap to move. Its relief keeps its depth in world units. Seams close
/// it internally, but it is not joined to anything that it touches.
///
/// ```
/// use basrelief::glam::{DAffine3, DVec3};
/// use basrelief::{HeightMap, Material, Polygon, Prototype, Ray, Scene};
///
/// let mut scene = Scene::new();
/// let planks = scene.add_material(Material::new(HeightMap::from_fn(16, 16, |x, _| f32::from(x > 1))?))?;
/// let leaf = Polygon::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [4.0, 1.0]);
/// let prototype = scene.add_prototype(Prototype::new([(leaf, planks)])?)?;
///
/// let door = scene.add_instance(prototype, DAffine3::from_translation(DVec3::X * 5.0).to_cols_array_2d())?;
/// let ray = Ray::new([5.5, 1.0, 3.0], [0.0, 0.0, -1.0])?;
/// assert_eq!(scene.cast_ray(&ray).map(|hit| hit.polygon()), Some(door.polygon(0)));
///
/// scene.move_instance(door, DAffine3::from_translation(DVec3::X * 6.0).to_cols_array_2d())?;
/// assert!(!scene.is_blocked(&ray));
/// # Ok::<(), basrelief::Error>(())
/// ```
pub struct Prototype {
    pub(super) polygons: Vec<(Polygon, MaterialId)>,
    /// Sorted, without duplicates.
    pub(super) materials: Vec<MaterialId>,
    pub(super) hold: Hold,
    pub(super) bounds: [DVec3; 2],
    /// The greatest distance of a corner from the centre of `bounds`.
    pub(super) radius: f64,
    pub(super) cells: Cells,
}

impl Prototype {
    /// A prototype of these polygons. Their materials must belong to the scene that it will be added to.
    ///
    /// # Errors
    /// A polygon is not finite, or is past a [limit](crate::limits).
    pub fn new(polygons: impl IntoIterator<Item = (Polygon, MaterialId)>) -> Result<Self> {
        let polygons: Vec<(Polygon, MaterialId)> = checked(polygons, "prototype", |polygon, id| (polygon, id))?;
        let mut materials: Vec<MaterialId> = polygons.chunk_by(|a, b| a.1 == b.1).map(|run| run[0].1).collect();
        materials.sort_unstable();
        materials.dedup();
        let corners = || polygons.iter().flat_map(|(polygon, _)| polygon.corners());
        let bounds: [DVec3; 2] = corners().next().map_or([DVec3::ZERO; 2], |_| box_around(corners(), 0.0));
        let radius: f64 = corners().map(|corner| corner.distance(bounds[0].midpoint(bounds[1]))).fold(0.0, f64::max);
        Ok(Self { cells: Cells::new(&polygons), polygons, materials, hold: Hold::new(), bounds, radius })
    }

    /// As [`Model::from_meshes`](crate::Model::from_meshes).
    ///
    /// # Errors
    /// As for [`Model::from_meshes`](crate::Model::from_meshes).
    pub fn from_meshes<'a>(meshes: impl IntoIterator<Item = (&'a Mesh, MaterialId)>) -> Result<Self> {
        Self::new(triangles(meshes, "prototype")?)
    }

    /// Fades the relief out where other instances will meet this one, so that modular pieces leave no gaps.
    ///
    /// # Errors
    /// The width is negative or not finite.
    pub fn hold(self, hold: Hold) -> Result<Self> {
        Ok(Self { hold: hold.checked()?, ..self })
    }

    /// The polygons in the prototype's space, each with its material.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = (&Polygon, MaterialId)> {
        self.polygons.iter().map(|(polygon, material)| (polygon, *material))
    }

    /// The [hold](Self::hold).
    pub fn get_hold(&self) -> Hold {
        self.hold
    }

    pub(super) fn centre(&self) -> DVec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    /// The polygons that use material `id`, each with its index.
    pub(super) fn polygons_with(&self, id: MaterialId) -> impl Iterator<Item = (usize, &Polygon)> + Clone {
        self.polygons.iter().enumerate().filter(move |(_, own)| own.1 == id).map(|(index, own)| (index, &own.0))
    }

    /// Refuses a material that is incompatible with the polygons. The rules are a model's, but height sources are
    /// refused too.
    pub(super) fn check_use(&self, id: MaterialId, material: &Material) -> Result<()> {
        if material.composite.as_ref().is_some_and(|composite| composite.is_tiled()) {
            let cause: &str = "its heights come from a height source, which instances would have to wait for";
            return Err(Error::new(ErrorKind::Unsupported, id, cause, "put it on a polygon or a model"));
        }
        let mut own = self.polygons_with(id);
        own.clone().try_for_each(|(index, polygon)| polygon.check_with(material, format_args!("polygon {index}")))?;
        let is_usable =
            |polygon: &Polygon| polygon.tolerant || takes_relief(&Shape::new(polygon).faces(), id, material);
        if material.field().is_none() || own.clone().any(|(_, polygon)| is_usable(polygon)) {
            return Ok(());
        }
        own.next().map_or(Ok(()), |(index, _)| Err(untextured(format_args!("polygon {index}"))))
    }
}

impl std::fmt::Debug for Prototype {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Prototype({} polygons, {} materials)", self.polygons.len(), self.materials.len())
    }
}
