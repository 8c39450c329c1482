//! How a file shows relief that is finer than its triangles.

/// Where a GLB's shading comes from. The other formats always take it from the triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Normals {
    /// A normal texture of the relief, over the plain surface's normals. It replaces one that the material has, which
    /// most often shows the same relief.
    #[default]
    Relief,
    /// A material's own normal texture, for one that shows the relief already. A material without one is as for `Relief`.
    Model,
    /// The relief and a material's own normal texture together, for one that shows only other detail.
    Both,
    /// The triangles' own normals, split at creases, and no normal texture.
    Triangles,
}

#[derive(Clone, Copy)]
pub(super) struct Shading {
    /// `None` for a format without normal textures.
    pub normals: Option<Normals>,
    /// The most texels along a side of a normal texture.
    pub longest_side: u32,
}
