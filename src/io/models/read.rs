//! Reading a model: chooses the parser for its format, and runs the later steps.

use std::path::Path;

use super::draft::Draft;
use super::{Model, ModelReader, assemble, gltf_nodes, obj, ply, smoothing, stl};
use crate::error::{ErrorKind, Result};
use crate::io::files::Files;
use crate::io::source::Source;

impl ModelReader {
    /// Reads a model and the files that it names.
    ///
    /// # Errors
    /// A file is missing, is damaged or exceeds the [`limits`](crate::limits); the model needs an unsupported
    /// extension, or has no faces; a setting names a material that the model does not use; or a setting is out of
    /// range.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Model> {
        self.open_in(&Files::disk(), path)
    }

    /// Reads a model from `files`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_in(&self, files: &Files, path: impl AsRef<Path>) -> Result<Model> {
        let path: &Path = path.as_ref();
        self.check()?;
        let source: Source = Source::read(files, path)?;
        let mut draft: Draft = Draft::new(files.clone(), path);
        let read: fn(&[u8], &mut Draft) -> Result<()> = match source.extension.as_str() {
            "gltf" | "glb" | "vrm" => gltf_nodes::read,
            "obj" => obj::read,
            "ply" => ply::read,
            "stl" => stl::read,
            _ => {
                let cause: &str = "its extension names no model format that can be read";
                let remedy: &str = "export it as .obj, .gltf, .glb, .stl or .ply";
                return Err(source.error(ErrorKind::Unsupported, cause, remedy));
            }
        };
        source.guarded(|| read(&source.bytes, &mut draft).map_err(|error| error.within(&source.name)))?;
        if draft.faces.is_empty() {
            return Err(source.error(ErrorKind::Corrupt, "it has no faces", "export it again, as polygons"));
        }
        if draft.hierarchy.nodes.is_empty() {
            draft.hierarchy.add_root(&path.file_stem().unwrap_or_default().to_string_lossy(), 0..draft.faces.len());
        }
        smoothing::fill_normals(&mut draft.faces, self.crease_angle.unwrap_or(40.0));
        assemble::assemble(self, draft).map_err(|error| error.within(&source.name))
    }
}
