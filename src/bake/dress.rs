//! Turns a solid into indexed meshes with every vertex attribute. The code calls this *dressing*.

use std::collections::BTreeMap;

use glam::{DQuat, DVec2, DVec3, Vec3, Vec4};

use super::solid::{Kind, Solid, Triangle, Wedge};
use super::source::Source;
use crate::geometry::creased_normals;
use crate::mesh::Mesh;
use crate::scene::{Chart, Linear, MaterialId};

/// A new vertex is compared with only this many of the latest at its point. Thousands can meet at the tip of a cone.
const MOST_COMPARED: usize = 16;

/// How one triangle is shaded.
pub(crate) struct Shade {
    /// A material gets one mesh for each variant.
    pub variant: usize,
    /// In world space.
    pub normals: [Vec3; 3],
    /// The texture coordinates that the tangents are derived from.
    pub along: Linear<DVec2>,
}

#[derive(Default)]
pub(crate) struct Dressed {
    /// In the solid's storage space.
    pub mesh: Mesh,
    pub height_uvs: Vec<[f32; 2]>,
    /// The polygons' carried attributes: `width` numbers for each vertex.
    carried: Vec<f32>,
    width: usize,
}

/// A node in a point's linked list of the vertices that were emitted for it.
#[derive(Clone, Copy)]
struct Made {
    mesh: u32,
    vertex: u32,
    earlier: Option<u32>,
}

impl Solid {
    /// Each triangle's corner normals, averaged over the adjacent triangles and split at creases. Polygons without
    /// relief keep their own normals.
    pub fn creased(&self) -> Vec<[Vec3; 3]> {
        let corners: Vec<[u32; 3]> = self.triangles.iter().map(|triangle| self.corners(triangle)).collect();
        let areas: Vec<DVec3> = self.triangles.iter().map(|triangle| self.area(triangle)).collect();
        let mut normals: Vec<[Vec3; 3]> = creased_normals(self.points.len(), &corners, &areas);
        for (normals, triangle) in normals.iter_mut().zip(&self.triangles).filter(|(_, it)| it.kind == Kind::Plain) {
            *normals = self.smooth(triangle);
        }
        normals
    }

    /// The normals of the plain surface under a triangle. A bevel is then shaded as a rounded edge.
    pub fn smooth(&self, triangle: &Triangle) -> [Vec3; 3] {
        match triangle.kind {
            Kind::EndFace => [self.area(triangle).normalize_or(DVec3::Y).as_vec3(); 3],
            _ => triangle.wedges.map(|wedge| self.wedges[wedge as usize].up),
        }
    }

    /// One mesh for each material and variant. `shade` is called for each triangle, with its index.
    pub fn dress(&self, shade: impl Fn(usize, &Triangle, &Source) -> Shade) -> Vec<(MaterialId, usize, Dressed)> {
        let (mut meshes, mut places) = (Vec::<Dressed>::new(), BTreeMap::<(MaterialId, usize), usize>::new());
        let (mut latest, mut made) = (vec![None::<u32>; self.points.len()], Vec::<Made>::new());
        for (number, triangle) in self.triangles.iter().enumerate() {
            let source: &Source = &self.sources[triangle.source as usize];
            let Shade { variant, normals, along } = shade(number, triangle, source);
            let place: usize = *places.entry((source.material, variant)).or_insert(meshes.len());
            meshes.resize_with(meshes.len().max(place + 1), || Dressed {
                width: source.carried.len(),
                ..Dressed::default()
            });
            let mesh: &mut Dressed = &mut meshes[place];
            let mut corners: [u32; 3] = [0, 1, 2].map(|corner| {
                let wedge: &Wedge = &self.wedges[triangle.wedges[corner] as usize];
                let new: u32 = self.push(mesh, source, wedge, normals[corner].as_dvec3(), along);
                let latest: &mut Option<u32> = &mut latest[wedge.point as usize];
                let known = std::iter::successors(*latest, |&index| made[index as usize].earlier).take(MOST_COMPARED);
                let mut known = known.map(|index| made[index as usize]).filter(|it| it.mesh as usize == place);
                if let Some(Made { vertex, .. }) = known.find(|it| mesh.are_alike(it.vertex as usize, new as usize)) {
                    mesh.pop();
                    return vertex;
                }
                made.push(Made { mesh: place as u32, vertex: new, earlier: latest.replace(made.len() as u32) });
                new
            });
            if self.storage.is_mirrored() {
                corners.swap(1, 2);
            }
            mesh.mesh.triangles.push(corners);
        }
        let in_order = places.into_iter();
        in_order.map(|((material, variant), place)| (material, variant, std::mem::take(&mut meshes[place]))).collect()
    }

    /// Adds a vertex, and returns its index.
    fn push(&self, to: &mut Dressed, source: &Source, wedge: &Wedge, normal: DVec3, along: Linear<DVec2>) -> u32 {
        let (Self { storage, .. }, up) = (self, source.up(wedge.grid));
        // Rotate the plain surface's tangent with the normal, to match the way a texture wraps over a bevel.
        let plain: Vec4 = Chart { height_uv: along, ..source.chart }.tangent(up).into();
        let tangent: DVec3 = DQuat::from_rotation_arc(up, normal.normalize_or(up)) * plain.truncate().as_dvec3();
        let normal: DVec3 = storage.stored_normal(normal);
        let hand: f32 = if storage.is_mirrored() { -plain.w } else { plain.w };
        to.mesh.positions.push(self.points[wedge.point as usize]);
        to.mesh.normals.push(normal.as_vec3().into());
        to.mesh.tangents.push(storage.stored_tangent(tangent).as_vec3().extend(hand).into());
        to.mesh.uvs.push(source.chart.uv.at(wedge.grid).as_vec2().into());
        to.height_uvs.push(source.chart.height_uv.at(wedge.grid).as_vec2().into());
        if to.width > 0 {
            // A seam lies outside its facet, where extrapolation would read the wrong lightmap texels or take a colour
            // out of range.
            let inside: DVec2 = source.confined(wedge.grid);
            to.carried
                .extend((0..to.width).map(|place| source.carried.get(place).map_or(1.0, |it| it.at(inside) as f32)));
        }
        to.mesh.positions.len() as u32 - 1
    }
}

impl Dressed {
    /// For each vertex, `N` of its carried numbers, starting at index `first`.
    #[cfg(feature = "io")]
    pub fn carried<const N: usize>(&self, first: usize) -> Vec<[f32; N]> {
        let numbers =
            |vertex: usize| self.carried[vertex * self.width..][..self.width].get(first..)?.first_chunk().copied();
        (0..self.height_uvs.len()).map(|vertex| numbers(vertex).unwrap_or([1.0; N])).collect()
    }

    fn are_alike(&self, a: usize, b: usize) -> bool {
        let within =
            |a: &[f32], b: &[f32], slack: f32| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= slack * (1.0 + a.abs()));
        let (mesh, carried) = (&self.mesh, |vertex: usize| &self.carried[vertex * self.width..][..self.width]);
        within(&mesh.normals[a], &mesh.normals[b], 1e-3)
            && within(&mesh.tangents[a], &mesh.tangents[b], 1e-3)
            && within(&mesh.uvs[a], &mesh.uvs[b], 1e-6)
            && within(&self.height_uvs[a], &self.height_uvs[b], 1e-6)
            && within(carried(a), carried(b), 1e-5)
    }

    fn pop(&mut self) {
        self.carried.truncate(self.carried.len() - self.width);
        self.height_uvs.pop();
        let Mesh { positions, normals, uvs, tangents, .. } = &mut self.mesh;
        _ = (positions.pop(), normals.pop(), uvs.pop(), tangents.pop());
    }
}
