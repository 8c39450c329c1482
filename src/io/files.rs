//! Where the readers find files: on the disk, or in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where a reader looks for its input, the files that a model names, and a survey's sidecar files. That is the disk, or
/// memory for a program that has no disk or uses its own archive format.
///
/// ```
/// use basrelief::io::{Files, ModelReader};
///
/// let files = Files::in_memory([
///     ("tile.obj", "mtllib tile.mtl\nusemtl clay\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
///     ("tile.mtl", "newmtl clay\nKd 0.6 0.3 0.2\n"),
/// ]);
/// let model = ModelReader::new().open_in(&files, "tile.obj")?;
/// assert!(model.scene.materials().all(|(_, material)| material.name() == "clay"));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Files {
    /// `None` for the disk.
    in_memory: Option<Arc<BTreeMap<PathBuf, Arc<[u8]>>>>,
}

impl Files {
    /// The disk.
    pub fn disk() -> Self {
        Self { in_memory: None }
    }

    /// Only these files, each with its path. The disk is never read. If two have the same path, the later one is used.
    pub fn in_memory(files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Vec<u8>>)>) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), Arc::from(bytes.into())));
        Self { in_memory: Some(Arc::new(files.collect())) }
    }

    /// `None` for a folder or a device.
    pub(super) fn size(&self, path: &Path) -> Result<Option<u64>> {
        match self.in_memory.as_ref().map(|files| files.get(path)) {
            None => path.metadata().map(|file| file.is_file().then_some(file.len())),
            Some(Some(bytes)) => Ok(Some(bytes.len() as u64)),
            Some(None) => self.names_in(path).first().map(|_| None).ok_or(ErrorKind::NotFound.into()),
        }
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        self.size(path).is_ok()
    }

    /// Whether the path is a file that is not empty.
    pub(super) fn has_bytes(&self, path: &Path) -> bool {
        matches!(self.size(path), Ok(Some(1..)))
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        match &self.in_memory {
            None => std::fs::read(path),
            Some(files) => files.get(path).map(|bytes| bytes.to_vec()).ok_or(ErrorKind::NotFound.into()),
        }
    }

    pub(super) fn names_in(&self, folder: &Path) -> Vec<OsString> {
        match &self.in_memory {
            None => folder.join(".").read_dir().into_iter().flatten().flatten().map(|it| it.file_name()).collect(),
            Some(files) => {
                let inside = files.keys().filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
                inside.map(OsString::from).collect()
            }
        }
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.in_memory {
            None => f.write_str("Files(disk)"),
            Some(files) => f.debug_set().entries(files.keys()).finish(),
        }
    }
}
