//! How a file shows relief that is finer than its triangles.

/// The source of a GLB's shading normals. The other formats always use the triangles' normals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Normals {
    /// A normal texture of the relief, over the plain surface's normals. It replaces the material's own normal texture,
    /// which usually shows the same relief.
    #[default]
    Relief,
    /// The material's own normal texture. Use it if that texture already shows the relief. A material without one is
    /// treated as for `Relief`.
    Model,
    /// The relief combined with the material's own normal texture. Use it if that texture shows only other detail.
    Both,
    /// The triangles' own normals, split at creases, and no normal texture.
    Triangles,
}

#[derive(Clone, Copy)]
pub(super) struct Shading {
    /// `None` for a format without normal textures.
    pub normals: Option<Normals>,
    /// The maximum side of a normal texture, in texels.
    pub longest_side: u32,
}
