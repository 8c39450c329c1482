//! The result of a bake.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::dress::Shade;
use super::solid::Solid;
use crate::mesh::Mesh;
use crate::scene::MaterialId;

/// The result of a [`Baker`](super::Baker): one mesh for each material in use. Where two meshes meet, their positions
/// are bit-equal.
#[derive(Clone)]
pub struct Baked {
    /// A single solid, or one for each node mesh if the bake keeps a model's nodes.
    pub(crate) solids: Arc<[Solid]>,
    pub(crate) has_nodes: bool,
    error: f64,
    tolerance: f64,
    /// Built on first use, because a file with a normal texture needs different vertices.
    meshes: OnceLock<Vec<(MaterialId, Mesh)>>,
}

impl Baked {
    pub(super) fn new(solids: Vec<Solid>, has_nodes: bool, error: f64, tolerance: f64) -> Self {
        Self { solids: solids.into(), has_nodes, error, tolerance, meshes: OnceLock::new() }
    }

    /// Adds `distance` to the error and the tolerance, for a bake whose heights were within `distance` of the true
    /// ones.
    pub(super) fn loosened(self, distance: f64) -> Self {
        Self { error: self.error + distance, tolerance: self.tolerance + distance, ..self }
    }

    /// Each material's mesh, with every attribute. Texture coordinates have the material's transform applied. Normals
    /// are those of the triangles, split at creases, so they need no normal map.
    ///
    /// A bake of a model's nodes gives the meshes of one node after another, each in its node's space.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Mesh)> {
        self.meshes.get_or_init(|| self.dressed()).iter().map(|(material, mesh)| (*material, mesh))
    }

    /// [`meshes`](Self::meshes), by value.
    pub fn into_meshes(mut self) -> impl ExactSizeIterator<Item = (MaterialId, Mesh)> {
        self.meshes.take().unwrap_or_else(|| self.dressed()).into_iter()
    }

    fn dressed(&self) -> Vec<(MaterialId, Mesh)> {
        let dress = |solid: &Solid| {
            let normals: Vec<[Vec3; 3]> = solid.creased();
            solid.dress(|number, _, source| Shade {
                variant: 0,
                normals: normals[number],
                along: source.chart.height_uv,
            })
        };
        self.solids.iter().flat_map(dress).map(|(material, _, dressed)| (material, dressed.mesh)).collect()
    }

    /// The world-space point that positions are relative to. It is zero unless the bake was
    /// [recentred](super::Baker::recenter).
    pub fn origin(&self) -> DVec3 {
        self.solids.first().filter(|_| !self.has_nodes).map_or(DVec3::ZERO, |solid| solid.storage.origin)
    }

    /// An upper bound on the distance from any height sample to the meshes, in world units. It includes the rounding of
    /// positions, and excludes samples that a mitre cut away.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The tolerance used: the one given, the default, or the one that the triangle cap allowed.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// Triangles in all the meshes.
    pub fn triangle_count(&self) -> usize {
        self.solids.iter().map(|solid| solid.triangles.len()).sum()
    }

    /// Vertices in all the meshes.
    pub fn vertex_count(&self) -> usize {
        self.meshes().map(|(_, mesh)| mesh.positions.len()).sum()
    }
}

impl PartialEq for Baked {
    fn eq(&self, other: &Self) -> bool {
        (self.error, self.tolerance, self.origin()) == (other.error, other.tolerance, other.origin())
            && self.meshes().eq(other.meshes())
    }
}

impl std::fmt::Debug for Baked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Baked({} triangles, error {})", self.triangle_count(), self.error)
    }
}
