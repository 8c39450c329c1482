//! Vertex cache and vertex fetch optimisation.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::vcacheoptimizer::optimize_vertex_cache;
use optimesh::vfetchoptimizer::optimize_vertex_fetch;

use crate::error::{Error, ErrorKind, Result};
use crate::mesh::Mesh;

impl Mesh {
    /// Reorders the triangles and vertices for a GPU's caches, and drops unused vertices. Files are written in this
    /// order already.
    ///
    /// # Errors
    /// The mesh has a bad index, a short attribute or a value that is not finite. It is then unchanged.
    pub fn reorder_for_gpu(&mut self) -> Result<()> {
        fn gather<T: Copy>(attribute: &mut Vec<T>, vertices: &[u32]) {
            *attribute = vertices.iter().map_while(|&index| attribute.get(index as usize).copied()).collect();
        }
        let vertices: Vec<u32>;
        (vertices, self.triangles) = self.gpu_order()?;
        gather(&mut self.positions, &vertices);
        gather(&mut self.normals, &vertices);
        gather(&mut self.uvs, &vertices);
        gather(&mut self.tangents, &vertices);
        Ok(())
    }

    /// The old index of each vertex in the new order, and the triangles with new indices.
    pub(crate) fn gpu_order(&self) -> Result<(Vec<u32>, Vec<[u32; 3]>)> {
        let (mut vertices, mut triangles) = (Vec::<u32>::new(), self.triangles.clone());
        let indices: &mut [u32] = triangles.as_flattened_mut();
        if let Some(&last) = indices.iter().max() {
            // `optimesh` does not validate indices.
            self.check()?;
            let numbers: Vec<u32> = (0..=last).collect();
            optimize_vertex_cache(indices, self.triangles.as_flattened(), numbers.len());
            vertices.resize(numbers.len(), 0);
            let used: usize = optimize_vertex_fetch(cast_slice_mut(&mut vertices), indices, cast_slice(&numbers), 4);
            vertices.truncate(used);
        }
        Ok((vertices, triangles))
    }

    /// The fields are public, so a caller may have left them inconsistent.
    pub(crate) fn check(&self) -> Result<()> {
        let faulty = |cause: &str| Err(Error::new(ErrorKind::InvalidPolygon, "mesh", cause, "correct it first"));
        let Self { positions, normals, uvs, tangents, triangles } = self;
        if let Some(last) = triangles.as_flattened().iter().max().filter(|&&last| last as usize >= positions.len()) {
            return faulty(&format!("a triangle uses vertex {last} of {}", positions.len()));
        }
        if [normals.len(), uvs.len(), tangents.len()].iter().any(|&count| count != 0 && count != positions.len()) {
            return faulty("an attribute is neither empty nor as long as the positions");
        }
        let attributes: [&[f32]; 4] =
            [positions.as_flattened(), normals.as_flattened(), uvs.as_flattened(), tangents.as_flattened()];
        match attributes.into_iter().flatten().all(|value| value.is_finite()) {
            true => Ok(()),
            false => faulty("a vertex is not finite"),
        }
    }
}
