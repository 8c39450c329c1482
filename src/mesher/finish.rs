//! The finished mesh of a map, and the last steps on it: quantised positions and normals.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::height::TopView;
use crate::mesh::Mesh;

/// The result of a [`Mesher`](super::Mesher).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshedMap {
    /// The surface's triangles, followed by those of any skirt or base.
    pub mesh: Mesh,
    /// No sample is further above or below the surface than this, in world units.
    pub error: f64,
    /// The tolerance used: the one given, the default, or the one that the cap on triangles allowed.
    pub tolerance: f64,
    pub(crate) layout: Layout,
}

/// The structure of a [`MeshedMap`]'s mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    /// The triangles after this many are walls.
    pub surface_triangles: usize,
    /// The walls are a skirt. It takes the normals of the surface above it, so that it does not stand out.
    pub has_skirt: bool,
    /// The map is one of several that were meshed separately, whose shading must match where they meet.
    pub is_tile: bool,
    /// Every position is a multiple of this.
    pub step: Option<DVec3>,
}

/// Moves every position to the nearest multiple of a step.
pub(super) fn quantize(mesh: &mut Mesh, step: DVec3) {
    for position in &mut mesh.positions {
        *position = ((Vec3::from(*position).as_dvec3() / step).round() * step + 0.0).as_vec3().into();
    }
}

impl MeshedMap {
    /// The mesh with normals computed from its triangles, and vertices split at creases. A tile's neighbour has
    /// different triangles, so along a tile's border the normals come from the samples in `view`.
    pub(crate) fn creased(&self, view: &TopView<'_>) -> Mesh {
        let (Self { mesh, layout, .. }, at) = (self, |vertex: u32| Vec3::from(self.mesh.positions[vertex as usize]));
        let lit: &[[u32; 3]] = if layout.has_skirt { &mesh.triangles[..self.surface_end()] } else { &mesh.triangles };
        let mut normals: Vec<[Vec3; 3]> = mesh.creased(lit);
        if self.is_tile(view) {
            let surface = lit[..self.surface_end()].as_flattened().iter().zip(normals.as_flattened_mut());
            for (&vertex, normal) in surface {
                // Vertices lie on multiples of a quarter cell.
                let cells: DVec2 = at(vertex).xz().as_dvec2() / DVec2::from(view.cell_size);
                let place: DVec2 = (cells * 4.0).round() / 4.0;
                if place.min_element() == 0.0 || place.cmpeq(view.last_sample()).any() {
                    let DVec3 { x: east, y: north, z: up } = view.normal(place);
                    *normal = DVec3::new(east, up, 0.0 - north).as_vec3();
                }
            }
        }
        if layout.has_skirt {
            let column = |vertex: u32| [at(vertex).x, at(vertex).z].map(f32::to_bits);
            let skirt: &[[u32; 3]] = &mesh.triangles[lit.len()..];
            let mut above: FxHashMap<[u32; 2], Vec3> =
                skirt.iter().flatten().map(|&it| (column(it), Vec3::Y)).collect();
            for (&vertex, &normal) in lit.iter().flatten().zip(normals.iter().flatten()) {
                above.entry(column(vertex)).and_modify(|known| *known = normal);
            }
            normals.extend(skirt.iter().map(|corners| corners.map(|vertex| above[&column(vertex)])));
        }
        mesh.with_normals(&mesh.triangles, &normals)
    }

    /// Whether the shading along the map's border must match that of its neighbours.
    pub(crate) fn is_tile(&self, view: &TopView<'_>) -> bool {
        self.layout.is_tile || view.overlap > 0
    }

    /// The number of surface triangles, which come before any walls.
    pub(crate) fn surface_end(&self) -> usize {
        self.layout.surface_triangles.min(self.mesh.triangles.len())
    }
}
