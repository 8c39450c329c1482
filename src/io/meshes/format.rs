//! The formats that meshes are written in.

use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::io::source::extension;

/// A format for meshes. [`MeshWriter`](super::MeshWriter) gives them all the same coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshFormat {
    /// Binary glTF 2.0: every attribute, materials, textures and levels of detail.
    Glb,
    /// Wavefront OBJ: normals, texture coordinates and vertex colours, with materials and colour maps in separate
    /// files.
    Obj,
    /// Binary PLY: normals, texture coordinates and vertex colours.
    Ply,
    /// Binary STL: triangles only.
    Stl,
}

impl MeshFormat {
    /// The format that a path's extension names, ignoring case.
    ///
    /// # Errors
    /// The extension is not that of a mesh format.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        match extension(path.as_ref()).as_str() {
            "glb" => Ok(Self::Glb),
            "obj" => Ok(Self::Obj),
            "ply" => Ok(Self::Ply),
            "stl" => Ok(Self::Stl),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                path.as_ref().display(),
                "its extension names no mesh format",
                "end it in .glb, .obj, .ply or .stl",
            )),
        }
    }
}
