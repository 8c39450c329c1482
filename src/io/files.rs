//! Where the readers find files: on the disk, or in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Files in memory, for a program without a disk or with an archive of its own. Readers look among them for the files that
/// a model names and for those beside a survey, and never on the disk.
///
/// ```
/// use basrelief::io::{Files, ModelReader};
///
/// let files = Files::new()
///     .with("tile.obj", "mtllib tile.mtl\nusemtl clay\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
///     .with("tile.mtl", "newmtl clay\nKd 0.6 0.3 0.2\n");
/// let model = ModelReader::new().open_in(&files, "tile.obj")?;
/// assert!(model.scene.materials().all(|(_, material)| material.name() == "clay"));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Files(Arc<BTreeMap<PathBuf, Arc<[u8]>>>);

impl Files {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces the one with this path.
    pub fn with(mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Arc::make_mut(&mut self.0).insert(path.into(), bytes.into().into());
        self
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

#[derive(Clone)]
pub(super) enum Volume {
    Disk,
    Memory(Files),
}

impl Volume {
    /// `None` for a folder or a device.
    pub fn size(&self, path: &Path) -> Result<Option<u64>> {
        match self {
            Self::Disk => path.metadata().map(|file| file.is_file().then_some(file.len())),
            Self::Memory(files) => match files.0.get(path) {
                Some(bytes) => Ok(Some(bytes.len() as u64)),
                None => self.names_in(path).first().map(|_| None).ok_or(ErrorKind::NotFound.into()),
            },
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.size(path).is_ok()
    }

    /// Whether it is a file with something in it.
    pub fn has_bytes(&self, path: &Path) -> bool {
        matches!(self.size(path), Ok(Some(1..)))
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        match self {
            Self::Disk => std::fs::read(path),
            Self::Memory(files) => files.0.get(path).map(|bytes| bytes.to_vec()).ok_or(ErrorKind::NotFound.into()),
        }
    }

    pub fn names_in(&self, folder: &Path) -> Vec<OsString> {
        match self {
            Self::Disk => {
                folder.join(".").read_dir().into_iter().flatten().flatten().map(|it| it.file_name()).collect()
            }
            Self::Memory(files) => {
                let inside = files.0.keys().filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
                inside.map(OsString::from).collect()
            }
        }
    }
}
