//! A model: polygons that belong together, prepared independently of any scene.

use glam::{Vec2, Vec3};

use super::body::{Body, Placed};
use super::handle::MaterialId;
use super::hold::{Held, Hold};
use super::polygon::Polygon;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::mesh::Mesh;

/// Polygons that belong together, such as a level. For something that moves or repeats, use a
/// [`Prototype`](super::Prototype).
///
/// Building a model does all the per-polygon work and needs no scene, so a loading thread can do it. The cost of
/// [`Scene::add_model`](super::Scene::add_model) then depends only on the number of materials.
///
/// Neighbours in one plane, with one material and one texture mapping, are tessellated as one surface. Polygons without
/// area are kept as plain faces, and so are polygons whose texture coordinates have no area.
///
/// ```
/// use basrelief::{HeightMap, Material, Mesh, Model, Ray, Scene};
///
/// let mut scene = Scene::new();
/// let bricks = scene.add_material(Material::new(HeightMap::from_fn(16, 16, |x, y| f32::from(x > 1 && y > 1))?))?;
///
/// let mut wall = Mesh::new();
/// wall.positions = vec![[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// wall.uvs = vec![[0.0, 1.0], [2.0, 1.0], [2.0, 0.0], [0.0, 0.0]];
/// wall.triangles = vec![[0, 1, 2], [0, 2, 3]];
/// let loader = std::thread::spawn(move || Model::from_meshes([(&wall, bricks)]));
///
/// let model = scene.add_model(loader.join().expect("the thread ends")?)?;
/// let hit = scene.cast_ray(&Ray::new([0.3, 0.8, 1.0], [0.0, 0.0, -1.0])?).expect("the wall is there");
/// assert_eq!(hit.polygon(), model.polygon(1));
/// # Ok::<(), basrelief::Error>(())
/// ```
pub struct Model(pub(super) Body);

impl Model {
    /// A model of these polygons, in world space. Their materials must belong to the scene that it will be added to.
    ///
    /// # Errors
    /// A polygon is not finite, or is past a [limit](crate::limits).
    pub fn new(polygons: impl IntoIterator<Item = (Polygon, MaterialId)>) -> Result<Self> {
        let polygons: Vec<Placed> = checked(polygons, "model", Placed::new)?;
        let slots: Vec<u32> = (0..polygons.len() as u32).collect();
        Ok(Self(Body::of_model(polygons, [slots])))
    }

    /// Fades the relief out where other modular pieces will meet this one.
    ///
    /// # Errors
    /// The width is negative or not finite.
    pub fn hold(self, hold: Hold) -> Result<Self> {
        self.hold_along(hold, glam::DMat3::IDENTITY)
    }

    /// Like [`hold`](Self::hold), with a bounding box along `axes`.
    pub(super) fn hold_along(mut self, hold: Hold, axes: glam::DMat3) -> Result<Self> {
        let corners = self.0.polygons.iter().flat_map(|(_, placed)| placed.polygon.corners());
        self.0.held = Held::new(hold.checked()?, axes, corners);
        Ok(self)
    }

    /// A model with one polygon for each triangle of some meshes, numbered consecutively across them. Their normals and
    /// texture coordinates are used if they have any, and their tangents are not.
    ///
    /// # Errors
    /// An index or an attribute does not fit the positions, or as for [`new`](Self::new).
    pub fn from_meshes<'a>(meshes: impl IntoIterator<Item = (&'a Mesh, MaterialId)>) -> Result<Self> {
        Self::new(triangles(meshes, "model")?)
    }

    /// The polygons, each with its material.
    pub fn polygons(&self) -> impl Iterator<Item = (&Polygon, MaterialId)> {
        self.0.polygons.iter().map(|(_, placed)| (&placed.polygon, placed.material))
    }

    /// The [hold](Self::hold).
    pub fn get_hold(&self) -> Hold {
        self.0.held.hold
    }
}

/// Checks each polygon, and collects the results of `keep`.
pub(super) fn checked<T>(
    polygons: impl IntoIterator<Item = (Polygon, MaterialId)>,
    subject: &str,
    keep: impl Fn(Polygon, MaterialId) -> T,
) -> Result<Vec<T>> {
    let polygons = polygons.into_iter();
    check_count(polygons.size_hint().0, subject)?;
    let mut kept: Vec<T> = Vec::with_capacity(polygons.size_hint().0);
    for (index, (polygon, material)) in polygons.enumerate() {
        check_count(index + 1, subject)?;
        polygon.check(format_args!("polygon {index}"))?;
        kept.push(keep(polygon, material));
    }
    Ok(kept)
}

/// A polygon for each triangle of some meshes.
pub(super) fn triangles<'a>(
    meshes: impl IntoIterator<Item = (&'a Mesh, MaterialId)>,
    subject: &str,
) -> Result<impl Iterator<Item = (Polygon, MaterialId)>> {
    let meshes: Vec<(&Mesh, MaterialId)> = meshes.into_iter().collect();
    check_count(meshes.iter().map(|(mesh, _)| mesh.triangles.len()).sum(), subject)?;
    meshes.iter().enumerate().try_for_each(|(index, (mesh, _))| check_mesh(mesh, index))?;
    Ok(meshes.into_iter().flat_map(|(mesh, material)| {
        mesh.triangles.iter().map(move |triangle| {
            let vectors = |list: &'a [[f32; 3]]| triangle.iter().filter_map(|&index| list.get(index as usize));
            let [positions, normals] =
                [&mesh.positions, &mesh.normals].map(|list| vectors(list).map(|&it| Vec3::from(it).as_dvec3()));
            let uvs = triangle.iter().filter_map(|&index| mesh.uvs.get(index as usize));
            (Polygon::new(positions).normals(normals).uvs(uvs.map(|&uv| Vec2::from(uv).as_dvec2())), material)
        })
    }))
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({} polygons, {} materials)", self.0.polygons.len(), self.0.uses.len())
    }
}

pub(super) fn check_count(polygons: usize, subject: &str) -> Result<()> {
    if polygons <= limits::POLYGONS {
        return Ok(());
    }
    let cause: String = format!("it would hold more than the limit of {} polygons", limits::POLYGONS);
    Err(Error::new(ErrorKind::LimitExceeded, subject, cause, "use fewer, larger polygons"))
}

fn check_mesh(mesh: &Mesh, index: usize) -> Result<()> {
    let count: usize = mesh.positions.len();
    let refuse = |cause: String, remedy: &str| {
        Err(Error::new(ErrorKind::InvalidPolygon, format!("mesh {index}"), cause, remedy))
    };
    let lists: [(&str, usize); 2] = [("normals", mesh.normals.len()), ("texture coordinates", mesh.uvs.len())];
    if let Some((list, given)) = lists.into_iter().find(|&(_, given)| given != 0 && given != count) {
        return refuse(format!("it has {count} positions but {given} {list}"), "give one for each position, or none");
    }
    match mesh.triangles.iter().position(|triangle| triangle.iter().any(|&index| index as usize >= count)) {
        Some(triangle) => {
            refuse(format!("triangle {triangle} has an index past its {count} positions"), "count from 0")
        }
        None => Ok(()),
    }
}
