//! A glTF mesh's primitives, as faces in world space.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::draft::{Draft, DraftMaterial, Face, Place, Set, corrupt};
use super::gltf_data::Asset;
use super::gltf_material::Materials;
use super::gltf_pose::Pose;
use crate::error::Result;
use crate::limits;

pub(super) fn label(kind: &str, index: usize, name: Option<&str>) -> String {
    name.map_or(format!("{kind} {index}"), |name| format!("{kind} {index} {name:?}"))
}

pub(super) fn triangle_count(primitive: &Primitive) -> usize {
    let corners: usize = primitive.indices().or(primitive.get(&Semantic::Positions)).map_or(0, |list| list.count());
    match primitive.mode() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

pub(super) struct Faces<'a> {
    asset: &'a Asset,
    materials: Materials<'a>,
    /// For each of the file's materials, its index in the draft.
    used: FxHashMap<Option<usize>, usize>,
    skipped: usize,
}

/// One primitive's attributes. Each is empty or as long as the positions.
struct Vertices {
    positions: Vec<[f64; 3]>,
    normals: Vec<[f64; 3]>,
    uvs: Vec<[f64; 2]>,
    others: Vec<(Set, Vec<DVec4>)>,
    transforms: Vec<DMat4>,
}

impl<'a> Faces<'a> {
    pub fn new(asset: &'a Asset) -> Self {
        Self { asset, materials: Materials::new(asset), used: FxHashMap::default(), skipped: 0 }
    }

    pub fn add(&mut self, mesh: &gltf::Mesh, pose: &Pose, draft: &mut Draft) -> Result<()> {
        for primitive in mesh.primitives() {
            if triangle_count(&primitive) == 0 {
                self.skipped += 1;
                continue;
            }
            let index: Option<usize> = primitive.material().index();
            if let std::collections::hash_map::Entry::Vacant(entry) = self.used.entry(index) {
                let material = index.map_or(Ok(DraftMaterial::clay("")), |index| self.materials.read(index, draft))?;
                entry.insert(draft.materials.len());
                draft.materials.push(material);
            }
            let (material, own) =
                (self.used[&index], &self.asset.root["meshes"][mesh.index()]["primitives"][primitive.index()]);
            let part: String = format!("{}, primitive {}", label("mesh", mesh.index(), mesh.name()), primitive.index());
            let vertices = self.vertices(&primitive, own, pose, draft.materials[material].look.sets.main, draft);
            let vertices: Vertices = vertices.map_err(|error| error.within(&part))?;
            let indices: Vec<u32> =
                self.indices(&primitive, vertices.positions.len()).map_err(|it| it.within(&part))?;
            let place: Place = Place::Part(draft.parts.len());
            draft.parts.push(part);
            for triangle in 0..triangle_count(&primitive) {
                let corners: [usize; 3] = match primitive.mode() {
                    Mode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
                    Mode::TriangleFan => [triangle + 1, triangle + 2, 0],
                    _ => [0, 1, 2].map(|corner| 3 * triangle + corner),
                };
                draft
                    .push(Face { material, ..vertices.face(corners.map(|corner| indices[corner] as usize), place) })?;
            }
        }
        Ok(())
    }

    pub fn finish(self, draft: &mut Draft) {
        if self.skipped > 0 {
            draft.warnings.push(format!("{} primitives without triangles are left out", self.skipped));
        }
    }

    fn indices(&self, primitive: &Primitive, count: usize) -> Result<Vec<u32>> {
        let indices: Vec<u32> =
            primitive.indices().map_or_else(|| Ok((0..count as u32).collect()), |it| self.asset.indices(&it))?;
        match indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(corrupt("indices", format!("index {index} is past its {count} vertices"))),
            None if primitive.indices().is_some_and(|list| list.count() > indices.len()) => {
                Err(corrupt("indices", "some are missing"))
            }
            None => Ok(indices),
        }
    }

    /// `own` is the primitive's JSON, and `main` the set of coordinates that its colour map uses.
    fn vertices(
        &self,
        primitive: &Primitive,
        own: &Value,
        pose: &Pose,
        main: usize,
        draft: &mut Draft,
    ) -> Result<Vertices> {
        let asset: &Asset = self.asset;
        let triples = |semantic: Semantic, name: &str| -> Result<Vec<[f64; 3]>> {
            let mut values: Vec<[f64; 3]> = primitive.get(&semantic).map_or(Ok(Vec::new()), |it| asset.vectors(&it))?;
            pose.morph(asset, &own["targets"], name, &mut values).map(|()| values)
        };
        let (positions, normals) = (triples(Semantic::Positions, "POSITION")?, triples(Semantic::Normals, "NORMAL")?);
        let (mut uvs, mut others) = (Vec::new(), Vec::<(Set, Vec<DVec4>)>::new());
        for (semantic, accessor) in primitive.attributes() {
            match semantic {
                Semantic::TexCoords(set) if set as usize == main => uvs = asset.vectors(&accessor)?,
                Semantic::TexCoords(set) if (set as usize) < limits::VERTEX_SETS => {
                    let uvs = asset.vectors(&accessor)?.into_iter().map(|[u, v]| DVec4::new(u, v, 0.0, 0.0));
                    others.push((Set::Uvs(set as usize), uvs.collect()));
                }
                Semantic::Colors(set) if (set as usize) < limits::VERTEX_SETS => {
                    others.push((Set::Colors(set as usize), self.colors(&accessor)?));
                }
                Semantic::TexCoords(_) | Semantic::Colors(_) | Semantic::Extras(_) => {
                    _ = draft.unkept.insert(semantic.to_string())
                }
                _ => {}
            }
        }
        let lengths = [normals.len(), uvs.len()].into_iter().chain(others.iter().map(|(_, values)| values.len()));
        let claimed: usize = primitive.get(&Semantic::Positions).map_or(0, |list| list.count());
        if lengths.chain([claimed]).any(|count| count != 0 && count != positions.len()) {
            return Err(corrupt("attributes", "they differ in length"));
        }
        others.retain(|(_, values)| !values.is_empty());
        Ok(Vertices {
            transforms: pose.transforms(asset, primitive, positions.len())?,
            positions,
            normals,
            uvs,
            others,
        })
    }

    fn colors(&self, accessor: &Accessor) -> Result<Vec<DVec4>> {
        Ok(match accessor.dimensions().multiplicity() {
            3 => self.asset.vectors::<3>(accessor)?.into_iter().map(|color| DVec3::from(color).extend(1.0)).collect(),
            _ => self.asset.vectors::<4>(accessor)?.into_iter().map(DVec4::from).collect(),
        })
    }
}

impl Vertices {
    fn face(&self, mut corners: [usize; 3], place: Place) -> Face {
        let transform = |vertex: usize| self.transforms.get(vertex).unwrap_or(&self.transforms[0]);
        if DMat3::from_mat4(*transform(corners[0])).determinant() < 0.0 {
            corners.reverse();
        }
        let normal = |&vertex: &usize| -> Option<DVec3> {
            let normal: DVec3 = (*self.normals.get(vertex)?).into();
            Some(DMat3::from_mat4(*transform(vertex)).inverse_or_zero().transpose() * normal)
        };
        Face {
            uvs: corners.iter().filter_map(|&vertex| self.uvs.get(vertex)).map(|&uv| DVec2::from(uv)).collect(),
            normals: corners.iter().filter_map(normal).collect(),
            others: self.others.iter().map(|(set, values)| (*set, corners.map(|it| values[it]).into())).collect(),
            ..Face::new(corners.map(|it| transform(it).transform_point3(self.positions[it].into())), place)
        }
    }
}
