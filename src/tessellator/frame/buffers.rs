//! Expansion into a caller's own vertex and index buffers.

use glam::{DVec2, DVec3};

use super::pieces::Piece;
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::Mesh;
use crate::scene::Chart;
use crate::surface::normal;
use crate::tessellator::part::{Geometry, Part};

/// Fewer vertices than this are not worth handing to another thread.
const FEWEST_TO_SHARE: usize = 8192;

/// A caller's buffers, which pieces are appended to. Only the attributes that have a buffer are computed.
///
/// ```
/// # use basrelief::*;
/// # let mut scene = Scene::new();
/// # let plain = scene.add_material(Material::plain())?;
/// # scene.add_polygon(Polygon::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0]), plain)?;
/// # let (mut tessellator, view) = (Tessellator::new(), View::look_at([0.0, 0.0, 3.0], [0.0; 3], [64, 64]));
/// let frame = tessellator.frame(&scene, &view)?;
/// let mut positions = vec![[0.0; 3]; frame.vertex_count()];
/// let mut uvs = vec![[0.0; 2]; frame.vertex_count()];
/// let mut triangles = vec![[0; 3]; frame.triangle_count()];
/// frame.expand(&mut Buffers::new(&mut positions, &mut triangles).uvs(&mut uvs).origin(view.eye()))?;
/// assert_eq!(positions[0], [0.0, 0.0, -3.0]);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Buffers<'a> {
    positions: &'a mut [[f32; 3]],
    triangles: Option<&'a mut [[u32; 3]]>,
    normals: Option<&'a mut [[f32; 3]]>,
    uvs: Option<&'a mut [[f32; 2]]>,
    lightmap_uvs: Option<&'a mut [[f32; 2]]>,
    height_uvs: Option<&'a mut [[f32; 2]]>,
    tangents: Option<&'a mut [[f32; 4]]>,
    origin: DVec3,
    /// The index that the next vertex gets.
    next_index: usize,
}

fn take<'a, T>(buffer: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    buffer.split_off_mut(..count).unwrap_or_default()
}

fn counts(pieces: &[Piece<'_>]) -> (usize, usize) {
    pieces.iter().fold((0, 0), |(vertices, triangles), piece| {
        (vertices + piece.vertex_count(), triangles + piece.triangle_count())
    })
}

impl<'a> Buffers<'a> {
    /// Buffers for positions, in world space, and for triangles, counter-clockwise from the front.
    pub fn new(positions: &'a mut [[f32; 3]], triangles: &'a mut [[u32; 3]]) -> Self {
        Self { positions, triangles: Some(triangles), ..Self::default() }
    }

    /// Buffers for vertices alone, as when the [origin](Self::origin) has moved and the triangles are the same.
    pub fn without_triangles(positions: &'a mut [[f32; 3]]) -> Self {
        Self { positions, ..Self::default() }
    }

    /// Positions are written relative to this point. Keep it near the camera in a large world.
    #[must_use]
    pub fn origin(mut self, origin: impl Into<DVec3>) -> Self {
        self.origin = origin.into();
        self
    }

    /// The index of the first position, where the buffers are a range of larger ones.
    #[must_use]
    pub fn first_index(mut self, index: u32) -> Self {
        self.next_index = index as usize;
        self
    }

    /// Unit normals. They come from the height map, not from the triangles, so they hold still as levels change.
    #[must_use]
    pub fn normals(mut self, normals: &'a mut [[f32; 3]]) -> Self {
        self.normals = Some(normals);
        self
    }

    /// Texture coordinates, with the material's transform applied.
    #[must_use]
    pub fn uvs(mut self, uvs: &'a mut [[f32; 2]]) -> Self {
        self.uvs = Some(uvs);
        self
    }

    /// Lightmap coordinates.
    #[must_use]
    pub fn lightmap_uvs(mut self, uvs: &'a mut [[f32; 2]]) -> Self {
        self.lightmap_uvs = Some(uvs);
        self
    }

    /// The height map's coordinates, for a normal map of it. They differ from the others only where it has
    /// [its own](crate::Polygon::height_uvs).
    #[must_use]
    pub fn height_uvs(mut self, uvs: &'a mut [[f32; 2]]) -> Self {
        self.height_uvs = Some(uvs);
        self
    }

    /// Tangents, as in [`Mesh::tangents`].
    #[must_use]
    pub fn tangents(mut self, tangents: &'a mut [[f32; 4]]) -> Self {
        self.tangents = Some(tangents);
        self
    }

    pub(crate) fn fill_mesh(mesh: &mut Mesh, origin: DVec3, pieces: &[Piece<'_>]) {
        let (vertices, triangles) = counts(pieces);
        mesh.positions.resize(vertices, [0.0; 3]);
        mesh.normals.resize(vertices, [0.0; 3]);
        mesh.uvs.resize(vertices, [0.0; 2]);
        mesh.tangents.resize(vertices, [0.0; 4]);
        mesh.triangles.resize(triangles, [0; 3]);
        let buffers: Buffers<'_> = Buffers::new(&mut mesh.positions, &mut mesh.triangles).origin(origin);
        buffers.normals(&mut mesh.normals).uvs(&mut mesh.uvs).tangents(&mut mesh.tangents).write(pieces);
    }

    pub(crate) fn append(&mut self, pieces: &[Piece<'_>]) -> Result<()> {
        let (vertices, triangles) = counts(pieces);
        let room: [(&str, Option<usize>, usize); 8] = [
            ("position buffer", Some(self.positions.len()), vertices),
            ("triangle buffer", self.triangles.as_deref().map(<[_]>::len), triangles),
            ("normal buffer", self.normals.as_deref().map(<[_]>::len), vertices),
            ("UV buffer", self.uvs.as_deref().map(<[_]>::len), vertices),
            ("lightmap UV buffer", self.lightmap_uvs.as_deref().map(<[_]>::len), vertices),
            ("height UV buffer", self.height_uvs.as_deref().map(<[_]>::len), vertices),
            ("tangent buffer", self.tangents.as_deref().map(<[_]>::len), vertices),
            ("range of indices", Some(u32::MAX as usize - self.next_index), vertices),
        ];
        if let Some((name, Some(left), needed)) =
            room.into_iter().find(|(_, left, needed)| left.is_some_and(|left| left < *needed))
        {
            let cause: String = format!("it has room for {left} more, and {needed} are needed");
            return Err(Error::new(
                ErrorKind::InvalidSetting,
                name,
                cause,
                "size it by `vertex_count` and `triangle_count`",
            ));
        }
        self.take(vertices, triangles).write(pieces);
        Ok(())
    }

    /// Splits off the front of every buffer.
    fn take(&mut self, vertices: usize, triangles: usize) -> Self {
        self.next_index += vertices;
        Self {
            positions: take(&mut self.positions, vertices),
            triangles: self.triangles.as_mut().map(|buffer| take(buffer, triangles)),
            normals: self.normals.as_mut().map(|buffer| take(buffer, vertices)),
            uvs: self.uvs.as_mut().map(|buffer| take(buffer, vertices)),
            lightmap_uvs: self.lightmap_uvs.as_mut().map(|buffer| take(buffer, vertices)),
            height_uvs: self.height_uvs.as_mut().map(|buffer| take(buffer, vertices)),
            tangents: self.tangents.as_mut().map(|buffer| take(buffer, vertices)),
            origin: self.origin,
            next_index: self.next_index - vertices,
        }
    }

    /// The buffers hold exactly these pieces.
    fn write(mut self, pieces: &[Piece<'_>]) {
        if pieces.len() > 1 && self.positions.len() > FEWEST_TO_SHARE {
            let (front, back) = pieces.split_at(pieces.len() / 2);
            let (vertices, triangles) = counts(front);
            let first: Self = self.take(vertices, triangles);
            rayon::join(|| first.write(front), || self.write(back));
            return;
        }
        for piece in pieces {
            let mut own: Self = self.take(piece.vertex_count(), piece.triangle_count());
            piece.parts.positions(piece.part, own.origin, own.positions);
            if let Some(triangles) = &mut own.triangles {
                piece.parts.triangles(piece.part, own.next_index as u32, triangles);
            }
            own.write_attributes(piece);
        }
    }

    fn write_attributes(&mut self, piece: &Piece<'_>) {
        let Piece { scene, parts, part } = *piece;
        let chart: Chart = scene.facet(part.facet).chart.rebased(part.grid_origin);
        let buffers = [&mut self.uvs, &mut self.lightmap_uvs, &mut self.height_uvs];
        for (buffer, map) in buffers.into_iter().zip([chart.uv, chart.lightmap, chart.height_uv]) {
            for (uv, vertex) in buffer.iter_mut().flat_map(|buffer| buffer.iter_mut()).zip(0..) {
                *uv = map.at(parts.grid(part, vertex).as_dvec2()).as_vec2().to_array();
            }
        }
        if self.normals.is_none() && self.tangents.is_none() {
            return;
        }
        for vertex in 0..part.vertex_count {
            // Each side of a seam keeps its own normals, so a bevel shades as a rounded edge.
            let (source, number): (&Part, u32) = parts.source(part, vertex);
            let grid: DVec2 =
                source.grid_origin - scene.facet(source.facet).chart.origin + parts.grid(source, number).as_dvec2();
            let normal: DVec3 = normal(scene, source.facet, grid, matches!(source.geometry, Geometry::Patch(_)));
            self.normals.iter_mut().for_each(|normals| normals[vertex as usize] = normal.as_vec3().to_array());
            self.tangents.iter_mut().for_each(|tangents| tangents[vertex as usize] = chart.tangent(normal));
        }
    }
}
