//! A Bevy mesh as coarse polygons.

use std::sync::OnceLock;

use basrelief::Polygon;
use bevy::mesh::{MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use rstar::RTree;
use rstar::primitives::Line;

use super::charts::{Chart, Charted, Corner, charts};

pub(crate) struct Shape {
    pub mesh: AssetId<Mesh>,
    triangles: Vec<[u32; 3]>,
    places: Vec<Charted>,
    positions: Vec<Vec3>,
    /// `normals` and `uvs` may each be empty.
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    pub charts: Vec<Chart>,
    pub has_second_uvs: bool,
    pub has_colors: bool,
    pub bounds: [Vec3; 2],
    edges: OnceLock<RTree<Line<[f64; 3]>>>,
}

/// The format of each of Bevy's own attributes is fixed, and is `N` floats.
fn floats<const N: usize, T: From<[f32; N]>>(mesh: &Mesh, attribute: MeshVertexAttribute) -> Vec<T> {
    let values: &[f32] = match mesh.attribute(attribute) {
        Some(VertexAttributeValues::Float32x2(values)) => values.as_flattened(),
        Some(VertexAttributeValues::Float32x3(values)) => values.as_flattened(),
        Some(VertexAttributeValues::Float32x4(values)) => values.as_flattened(),
        _ => &[],
    };
    values.as_chunks().0.iter().map(|&value| T::from(value)).collect()
}

fn check_kind(mesh: &Mesh) -> Result<(), String> {
    if mesh.try_has_morph_targets().map_err(|_| "it has no data; give it RenderAssetUsages::MAIN_WORLD")?
        || mesh.contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
    {
        return Err("it is skinned or morphed; give a rigid one".into());
    }
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok(()),
        other => Err(format!("it is a {other:?}; give a triangle list")),
    }
}

impl Shape {
    /// With `tangent_space`, tangents are generated from the texture coordinates transformed by it. Otherwise the
    /// mesh's own tangents are kept, if it has any.
    pub fn new(id: AssetId<Mesh>, mesh: &Mesh, tangent_space: Option<Mat2>) -> Result<Self, String> {
        check_kind(mesh)?;
        let [positions, normals]: [Vec<Vec3>; 2] =
            [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL].map(|it| floats::<3, _>(mesh, it));
        let [uvs, second_uvs]: [Vec<Vec2>; 2] =
            [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1].map(|it| floats::<2, _>(mesh, it));
        let [mut tangents, colors]: [Vec<Vec4>; 2] =
            [Mesh::ATTRIBUTE_TANGENT, Mesh::ATTRIBUTE_COLOR].map(|it| floats::<4, _>(mesh, it));
        let count: usize = positions.len();
        let indices: Vec<u32> = mesh
            .indices()
            .map_or_else(|| (0..count as u32).collect(), |list| list.iter().map(|it| it as u32).collect());
        let given: [usize; 5] = [normals.len(), uvs.len(), tangents.len(), second_uvs.len(), colors.len()];
        if given.iter().any(|&given| given != 0 && given != count) || indices.iter().any(|&it| it as usize >= count) {
            return Err(format!("its attributes or indices do not fit its {count} positions; repair it"));
        }
        if !positions.iter().chain(&normals).all(|it| it.is_finite()) || !uvs.iter().all(|it| it.is_finite()) {
            return Err("a vertex is not finite; remove NaN and infinity from it".into());
        }
        if (tangent_space.is_some() || tangents.is_empty()) && !normals.is_empty() && !uvs.is_empty() {
            let turned: Vec<Vec2> = uvs.iter().map(|&uv| tangent_space.unwrap_or_default() * uv).collect();
            let copy: Mesh = mesh.clone().with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, turned);
            let copy: Mesh = copy.with_generated_tangents().map_err(|error| format!("{error}; repair it"))?;
            tangents = floats::<4, _>(&copy, Mesh::ATTRIBUTE_TANGENT);
        }
        let corner = |vertex: usize| -> Corner {
            let [first, second] = [&uvs, &second_uvs].map(|list| list.get(vertex).copied().unwrap_or_default());
            let [tangent, color] = [&tangents, &colors].map(|list| list.get(vertex).copied().unwrap_or(Vec4::ONE));
            [(first, second).into(), tangent, color]
        };
        let triangles: Vec<[u32; 3]> = indices.as_chunks().0.to_vec();
        let (charts, places) = charts(&triangles, &positions, &(0..count).map(corner).collect::<Vec<Corner>>());
        let bounds = [Vec3::min, Vec3::max].map(|end| positions.iter().copied().reduce(end).unwrap_or_default());
        let (has_second_uvs, has_colors, edges) = (!second_uvs.is_empty(), !colors.is_empty(), OnceLock::new());
        Ok(Self {
            mesh: id,
            triangles,
            places,
            positions,
            normals,
            uvs,
            charts,
            has_second_uvs,
            has_colors,
            bounds,
            edges,
        })
    }

    /// Whether the mesh has the normals and texture coordinates that a height map needs.
    pub fn is_mapped(&self) -> bool {
        self.normals.len() == self.positions.len() && self.uvs.len() == self.positions.len()
    }

    pub fn polygon_count(&self) -> usize {
        self.triangles.len()
    }

    pub fn polygons(&self) -> impl Iterator<Item = Polygon> {
        self.triangles.iter().zip(&self.places).map(|(triangle, Charted { label, places })| {
            let [positions, normals] = [&self.positions, &self.normals]
                .map(|list| triangle.iter().filter_map(|&it| Some(list.get(it as usize)?.as_dvec3().to_array())));
            Polygon::new(positions)
                .normals(normals)
                .height_uvs(triangle.iter().filter_map(|&it| Some(self.uvs.get(it as usize)?.as_dvec2().to_array())))
                .uvs(places.map(|place| place.to_array()))
                .lightmap_uvs([*label; 3])
                .tolerant()
        })
    }

    pub fn edges(&self) -> &RTree<Line<[f64; 3]>> {
        self.edges.get_or_init(|| {
            let mut ends: Vec<[u32; 2]> =
                self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
            ends.iter_mut().for_each(|ends| ends.sort_unstable());
            ends.sort_unstable();
            ends.dedup();
            let ends = ends.iter().map(|ends| ends.map(|it| self.positions[it as usize].as_dvec3().to_array()));
            RTree::bulk_load(ends.map(|[from, to]| Line::new(from, to)).collect())
        })
    }

    /// The world distance that one repeat of the texture covers along u and along v, averaged over the surface.
    pub fn repeat_size(&self, to_world: Mat3, uv_transform: Mat2) -> Vec2 {
        let weighted = self.triangles.iter().filter(|_| self.is_mapped()).map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| vertex as usize);
            let [first, last] = [b, c].map(|to| to_world * (self.positions[to] - self.positions[a]));
            let [first_uv, last_uv] = [b, c].map(|to| uv_transform * (self.uvs[to] - self.uvs[a]));
            let own: Mat2 = Mat2::from_cols(first_uv, last_uv).inverse();
            let [u, v] = [own.x_axis, own.y_axis].map(|axis| (first * axis.x + last * axis.y).length());
            Vec3::new(u, v, 1.0) * first.cross(last).length()
        });
        let sum: Vec3 = weighted.filter(|term| term.is_finite()).sum();
        sum.truncate() / sum.z
    }
}
