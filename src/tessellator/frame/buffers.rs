//! Expansion into a caller's own vertex and index buffers.

use bytemuck::{cast_slice, cast_slice_mut};
use glam::{DMat3, DVec3};

use super::excerpt::Excerpt;
use super::layout::{ATTRIBUTES, Attribute, NAMES, VertexLayout, WIDTHS};
use super::piece::{Piece, Span};
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::Mesh;
use crate::scene::{Chart, for_normals};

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
    columns: Columns<'a>,
    interleaved: Option<(&'a mut [u8], VertexLayout)>,
    triangles: Option<&'a mut [[u32; 3]]>,
    short_triangles: Option<&'a mut [[u16; 3]]>,
    origin: DVec3,
    /// The normals ignore the materials' relief.
    has_base_normals: bool,
    /// The index that the next vertex gets.
    next_index: usize,
}

/// The separate buffer of each attribute that has one.
type Columns<'a> = [Option<&'a mut [f32]>; ATTRIBUTES];

fn take<'a, T>(buffer: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    buffer.split_off_mut(..count).unwrap_or_default()
}

/// A piece, or an excerpt of one.
pub(crate) trait Expanded<'p>: Copy + Sync + Into<Excerpt<'p>> {}

impl<'p, T: Copy + Sync + Into<Excerpt<'p>>> Expanded<'p> for T {}

fn excerpts<'p>(pieces: &[impl Expanded<'p>]) -> impl Iterator<Item = Excerpt<'p>> {
    pieces.iter().map(|&piece| piece.into())
}

fn counts<'p>(pieces: &[impl Expanded<'p>]) -> (usize, usize) {
    excerpts(pieces).fold((0, 0), |(vertices, triangles), piece| {
        (vertices + piece.vertex_count(), triangles + piece.triangle_count())
    })
}

impl<'a> Buffers<'a> {
    /// Buffers for positions, in world space, and for triangles, counter-clockwise from the front.
    pub fn new(positions: &'a mut [[f32; 3]], triangles: &'a mut [[u32; 3]]) -> Self {
        Self::without_triangles(positions).triangles(triangles)
    }

    /// Buffers for vertices alone, as when the [origin](Self::origin) has moved and the triangles are the same.
    pub fn without_triangles(positions: &'a mut [[f32; 3]]) -> Self {
        Self::default().with(Attribute::Position, positions)
    }

    /// One buffer of bytes for an engine's own vertices. It needs no alignment.
    ///
    /// ```
    /// # use basrelief::*;
    /// # let mut scene = Scene::new();
    /// # let plain = scene.add_material(Material::plain())?;
    /// # scene.add_polygon(Polygon::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0]), plain)?;
    /// # let mut tessellator = Tessellator::new();
    /// # let frame = tessellator.frame(&scene, &View::look_at([0.0, 0.0, 3.0], [0.0; 3], [64, 64]))?;
    /// let layout = VertexLayout::new(32).position(0).normal(12).uv(24);
    /// for piece in frame.appeared() {
    ///     let mut vertices = vec![0_u8; 32 * piece.vertex_count()];
    ///     let mut triangles = vec![[0_u16; 3]; piece.triangle_count()];
    ///     piece.expand(&mut Buffers::interleaved(&mut vertices, layout).short_triangles(&mut triangles))?;
    /// }
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn interleaved(vertices: &'a mut [u8], layout: VertexLayout) -> Self {
        Self { interleaved: Some((vertices, layout)), ..Self::default() }
    }

    /// Triangles, counter-clockwise from the front.
    #[must_use]
    pub fn triangles(mut self, triangles: &'a mut [[u32; 3]]) -> Self {
        self.triangles = Some(triangles);
        self
    }

    /// Triangles with 16-bit indices. Indices must stay below 65,535, so expand one piece or a few at a time. A single
    /// piece exceeds that only if it is a patch with nearly every sample as a vertex.
    #[must_use]
    pub fn short_triangles(mut self, triangles: &'a mut [[u16; 3]]) -> Self {
        self.short_triangles = Some(triangles);
        self
    }

    fn with<const N: usize>(mut self, attribute: Attribute, buffer: &'a mut [[f32; N]]) -> Self {
        self.columns[attribute as usize] = Some(buffer.as_flattened_mut());
        self
    }

    /// Positions are written relative to this point. Keep it near the camera in a large world.
    #[must_use]
    pub fn origin(mut self, origin: impl Into<DVec3>) -> Self {
        self.origin = origin.into();
        self
    }

    /// The index of the first vertex, for buffers that are a range of larger ones.
    #[must_use]
    pub fn first_index(mut self, index: u32) -> Self {
        self.next_index = index as usize;
        self
    }

    /// Unit normals. They come from the height map, not from the triangles, so they stay stable as levels change.
    #[must_use]
    pub fn normals(self, normals: &'a mut [[f32; 3]]) -> Self {
        Self { has_base_normals: false, ..self }.with(Attribute::Normal, normals)
    }

    /// Unit normals to apply a normal map of the heights to, in place of [`normals`](Self::normals). They are the
    /// polygon's normals, tilted only by [stamps](crate::Stamp), and are far quicker to compute.
    #[must_use]
    pub fn base_normals(self, normals: &'a mut [[f32; 3]]) -> Self {
        Self { has_base_normals: true, ..self }.with(Attribute::Normal, normals)
    }

    /// Texture coordinates, with the material's transform applied.
    #[must_use]
    pub fn uvs(self, uvs: &'a mut [[f32; 2]]) -> Self {
        self.with(Attribute::Uv, uvs)
    }

    /// Lightmap coordinates.
    #[must_use]
    pub fn lightmap_uvs(self, uvs: &'a mut [[f32; 2]]) -> Self {
        self.with(Attribute::LightmapUv, uvs)
    }

    /// The height map's texture coordinates, for its normal map. They differ from [`uvs`](Self::uvs) only where the
    /// polygon has [separate ones](crate::Polygon::height_uvs).
    #[must_use]
    pub fn height_uvs(self, uvs: &'a mut [[f32; 2]]) -> Self {
        self.with(Attribute::HeightUv, uvs)
    }

    /// Tangents, as in [`Mesh::tangents`].
    #[must_use]
    pub fn tangents(self, tangents: &'a mut [[f32; 4]]) -> Self {
        self.with(Attribute::Tangent, tangents)
    }

    pub(crate) fn fill_mesh<'p>(mesh: &mut Mesh, origin: DVec3, pieces: &[impl Expanded<'p>]) {
        let (vertices, triangles) = counts(pieces);
        mesh.positions.resize(vertices, [0.0; 3]);
        mesh.normals.resize(vertices, [0.0; 3]);
        mesh.uvs.resize(vertices, [0.0; 2]);
        mesh.tangents.resize(vertices, [0.0; 4]);
        mesh.triangles.resize(triangles, [0; 3]);
        let buffers: Buffers<'_> = Buffers::new(&mut mesh.positions, &mut mesh.triangles).origin(origin);
        buffers.normals(&mut mesh.normals).uvs(&mut mesh.uvs).tangents(&mut mesh.tangents).write(pieces, vertices);
    }

    pub(crate) fn append<'p>(&mut self, pieces: &[impl Expanded<'p>]) -> Result<()> {
        let (vertices, triangles) = counts(pieces);
        self.interleaved.iter().try_for_each(|(_, layout)| layout.check())?;
        let check = |name: std::fmt::Arguments<'_>, left: Option<usize>, needed: usize, remedy: &str| -> Result<()> {
            let Some(left) = left.filter(|&left| left < needed) else { return Ok(()) };
            let cause: String = format!("it has room for {left} more, and {needed} are needed");
            Err(Error::new(ErrorKind::InvalidSetting, name, cause, remedy))
        };
        let remedy: &str = "size it by `vertex_count` and `triangle_count`";
        for (index, column) in self.columns.iter().enumerate() {
            let left: Option<usize> = column.as_ref().map(|column| column.len() / WIDTHS[index]);
            check(format_args!("{} buffer", NAMES[index]), left, vertices, remedy)?;
        }
        let left: Option<usize> = self.interleaved.as_ref().map(|(bytes, layout)| bytes.len() / layout.stride);
        check(format_args!("vertex buffer"), left, vertices, remedy)?;
        for left in [self.triangles.as_deref().map(<[_]>::len), self.short_triangles.as_deref().map(<[_]>::len)] {
            check(format_args!("triangle buffer"), left, triangles, remedy)?;
        }
        let indices: usize = if self.short_triangles.is_some() { u16::MAX.into() } else { u32::MAX as usize };
        let (left, remedy) =
            (indices.saturating_sub(self.next_index), "expand fewer pieces into it, with wider indices");
        check(format_args!("range of indices"), Some(left), vertices, remedy)?;
        self.take(vertices, triangles).write(pieces, vertices);
        Ok(())
    }

    /// Splits off the front of every buffer.
    fn take(&mut self, vertices: usize, triangles: usize) -> Self {
        self.next_index += vertices;
        Self {
            columns: std::array::from_fn(|it| self.columns[it].as_mut().map(|own| take(own, vertices * WIDTHS[it]))),
            interleaved: self
                .interleaved
                .as_mut()
                .map(|(bytes, layout)| (take(bytes, vertices * layout.stride), *layout)),
            triangles: self.triangles.as_mut().map(|buffer| take(buffer, triangles)),
            short_triangles: self.short_triangles.as_mut().map(|buffer| take(buffer, triangles)),
            origin: self.origin,
            has_base_normals: self.has_base_normals,
            next_index: self.next_index - vertices,
        }
    }

    /// The buffers must have exactly the size of these pieces, which have `vertices` vertices in all.
    fn write<'p>(mut self, pieces: &[impl Expanded<'p>], vertices: usize) {
        if pieces.len() > 1 && vertices > FEWEST_TO_SHARE {
            let (front, back) = pieces.split_at(pieces.len() / 2);
            let (own, triangles) = counts(front);
            let first: Self = self.take(own, triangles);
            rayon::join(|| first.write(front, own), || self.write(back, vertices - own));
            return;
        }
        let (mut numbers, mut wide) = (<[Vec<f32>; ATTRIBUTES]>::default(), Vec::<[u32; 3]>::new());
        for piece in excerpts(pieces) {
            let Self { columns, interleaved, triangles, short_triangles, origin, has_base_normals, next_index } =
                self.take(piece.vertex_count(), piece.triangle_count());
            write_vertices(piece, origin, has_base_normals, columns);
            if let Some((bytes, layout)) = interleaved {
                write_interleaved(piece, origin, bytes, layout, &mut numbers);
            }
            triangles.into_iter().for_each(|triangles| piece.triangles(next_index as u32, triangles));
            if let Some(short) = short_triangles {
                wide.resize(short.len(), [0; 3]);
                piece.triangles(next_index as u32, &mut wide);
                short.iter_mut().zip(&wide).for_each(|(short, wide)| *short = wide.map(|index| index as u16));
            }
        }
    }
}

impl Piece<'_> {
    /// Replaces `mesh` with this piece, relative to `origin`, with every attribute.
    ///
    /// Pieces expanded from the same origin meet exactly, even if they were expanded in different frames. Pieces of a
    /// moving instance do so only if they are [unplaced](Self::unplaced).
    pub fn expand_into(&self, origin: impl Into<DVec3>, mesh: &mut Mesh) {
        Buffers::fill_mesh(mesh, origin.into(), &[*self]);
    }

    /// Appends this piece to the caller's buffers.
    ///
    /// # Errors
    /// A buffer has too little room left, or its layout is invalid. Nothing is written then.
    pub fn expand(&self, buffers: &mut Buffers<'_>) -> Result<()> {
        buffers.append(&[*self])
    }
}

/// `numbers` is working memory.
fn write_interleaved(
    piece: Excerpt<'_>,
    origin: DVec3,
    bytes: &mut [u8],
    VertexLayout { stride, offsets }: VertexLayout,
    numbers: &mut [Vec<f32>; ATTRIBUTES],
) {
    for ((numbers, offset), width) in numbers.iter_mut().zip(offsets).zip(WIDTHS) {
        numbers.resize(offset.map_or(0, |_| piece.vertex_count() * width), 0.0);
    }
    write_vertices(piece, origin, false, numbers.each_mut().map(|it| Some(&mut it[..]).filter(|it| !it.is_empty())));
    for ((numbers, offset), width) in numbers.iter().zip(offsets).zip(WIDTHS) {
        for (vertex, own) in bytes.chunks_exact_mut(stride).zip(numbers.chunks_exact(width)) {
            vertex[offset.unwrap_or(0)..][..4 * width].copy_from_slice(cast_slice(own));
        }
    }
}

fn write_vertices(excerpt: Excerpt<'_>, origin: DVec3, has_base_normals: bool, columns: Columns<'_>) {
    let [positions, normals, uvs @ .., tangents] = columns;
    positions.into_iter().for_each(|positions| excerpt.positions::<[f32; 3]>(origin, cast_slice_mut(positions)));
    let (mut normals, mut tangents) =
        (normals.map(cast_slice_mut::<_, [f32; 3]>), tangents.map(cast_slice_mut::<_, [f32; 4]>));
    let (mut uvs, has_normals) =
        (uvs.map(|it| it.map(cast_slice_mut::<_, [f32; 2]>)), normals.is_some() || tangents.is_some());
    if !has_normals && uvs.iter().all(Option::is_none) {
        return;
    }
    let Excerpt { piece, .. } = excerpt;
    let turn: Option<DMat3> = piece.pose.map(|pose| for_normals(pose.now.matrix3));
    for Span { basis, grid_origin, vertices, .. } in excerpt.spans() {
        let chart: Chart = basis.chart.rebased(grid_origin);
        for (buffer, map) in uvs.iter_mut().zip([chart.uv, chart.lightmap, chart.height_uv]) {
            let own = buffer.iter_mut().flat_map(|buffer| &mut buffer[vertices.clone()]);
            for (uv, vertex) in own.zip(vertices.start..) {
                *uv = map.at(piece.grid(excerpt.vertex(vertex)).as_dvec2()).as_vec2().to_array();
            }
        }
        let is_even: bool = has_base_normals && basis.imprints.is_empty() && !chart.is_curved();
        let even: Option<DVec3> = is_even.then(|| chart.direction.base.normalize_or(DVec3::Y));
        let normal_at = |vertex: u32| -> DVec3 {
            if has_base_normals {
                let grid = grid_origin - basis.chart.origin + piece.grid(vertex).as_dvec2();
                return basis.normal(grid, None, !basis.imprints.is_empty() && piece.is_pressed(vertex));
            }
            let own: DVec3 = piece.normal(vertex);
            turn.map_or(own, |turn| (turn * own).normalize_or(own))
        };
        for vertex in vertices.filter(|_| has_normals) {
            let normal: DVec3 = even.unwrap_or_else(|| normal_at(excerpt.vertex(vertex)));
            normals.iter_mut().for_each(|normals| normals[vertex] = normal.as_vec3().to_array());
            tangents.iter_mut().for_each(|tangents| tangents[vertex] = chart.tangent(normal));
        }
    }
}
