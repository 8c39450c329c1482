//! Atomic file output.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io::{BufWriter, ErrorKind as IoKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::error::{Error, ErrorKind, Result};

/// The output files of one job. Each is *staged*: written beside its destination under a temporary name. Only
/// [`commit`](Self::commit) renames it. Dropping the set removes the files that were not committed.
///
/// ```no_run
/// # let (mesh, picture) = (basrelief::Mesh::new(), basrelief::ColorMap::open("")?);
/// use basrelief::io::{MeshWriter, Outputs};
///
/// let outputs = Outputs::new();
/// MeshWriter::new(&mesh).stage(&outputs, "hills.glb")?;
/// outputs.stage("hills.png", |file| picture.write_png(file))?;
/// outputs.commit()?;
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Outputs {
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// Temporary files and their destinations.
    staged: Vec<(TempPath, PathBuf)>,
    /// The canonical paths of the files that must not be overwritten.
    inputs: BTreeSet<PathBuf>,
    cancelled: bool,
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    let remedy: &str = match error.kind() {
        IoKind::NotFound => "create its folder first",
        IoKind::StorageFull | IoKind::QuotaExceeded | IoKind::FileTooLarge => "free some space or write it elsewhere",
        IoKind::PermissionDenied => "change the permissions or write it elsewhere",
        _ => "write it elsewhere",
    };
    Error::new(ErrorKind::Io, path.display(), format!("it cannot be written ({error})"), remedy)
}

/// The file that `path` resolves to, so that a symbolic link is written through and not replaced.
fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

/// A pipe or a device, which a rename would replace.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

fn create_beside(destination: &Path) -> std::io::Result<(File, TempPath)> {
    let existing: Option<Metadata> = destination.metadata().ok();
    match &existing {
        Some(existing) if existing.is_dir() => return Err(IoKind::IsADirectory.into()),
        Some(existing) if existing.permissions().readonly() => return Err(IoKind::PermissionDenied.into()),
        _ => {}
    }
    // Created through `File`, so that it gets default permissions and not those of a private temporary file.
    let (file, name) = tempfile::Builder::new()
        .prefix(".basrelief-")
        .make_in(destination.parent().unwrap_or(destination), |name| File::create_new(name))?
        .into_parts();
    if let Some(existing) = existing {
        // Some file systems have no permissions to keep.
        file.set_permissions(existing.permissions()).ok();
    }
    Ok((file, name))
}

impl Outputs {
    /// An empty set.
    pub const fn new() -> Self {
        Self { state: Mutex::new(State { staged: Vec::new(), inputs: BTreeSet::new(), cancelled: false }) }
    }

    /// Declares the job's input files. No output may overwrite one of them, through any path or symbolic link.
    pub fn protect(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.lock().inputs.extend(inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()));
    }

    pub(super) fn is_protected(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|file| self.lock().inputs.contains(&file))
    }

    fn refuse_input(&self, path: &Path) -> Result<()> {
        if !self.is_protected(path) {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::InvalidSetting,
            path.display(),
            "it is also an input",
            "give the output another name",
        ))
    }

    /// Tests whether `path` can be written, so that a long job can fail before it starts. It leaves no file behind.
    ///
    /// # Errors
    /// The folder is missing or read-only, or the path is a folder, a read-only file or a
    /// [protected](Self::protect) one.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<()> {
        let path: &Path = path.as_ref();
        self.refuse_input(path)?;
        let tried = || self.live().and_then(|_held| create_beside(&resolve(path)?).map(drop));
        if is_stream(path) { Ok(()) } else { tried().map_err(|error| unwritable(path, error)) }
    }

    /// Calls `write` to fill the file that will become `path`. A pipe or a device is written immediately.
    ///
    /// # Errors
    /// As for [`check`](Self::check); `write` or the disk fails; or the set has a file for that path already.
    pub fn stage(
        &self,
        path: impl AsRef<Path>,
        write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
    ) -> Result<()> {
        let path: &Path = path.as_ref();
        self.refuse_input(path)?;
        let fill = |file: File| -> std::io::Result<File> {
            let mut buffered: BufWriter<File> = BufWriter::with_capacity(1 << 18, file);
            write(&mut buffered)?;
            Ok(buffered.into_inner()?)
        };
        let staged = || -> std::io::Result<()> {
            if is_stream(path) {
                return fill(File::options().write(true).open(path)?).map(drop);
            }
            let destination: PathBuf = resolve(path)?;
            let mut state: MutexGuard<State> = self.live()?;
            if state.staged.iter().any(|(_, other)| *other == destination) {
                return Err(std::io::Error::other("another output has the same name"));
            }
            let (file, name) = create_beside(&destination)?;
            state.staged.push((name, destination.clone()));
            drop(state);
            // Some file systems report a full disk only when asked to flush.
            let filled = fill(file).and_then(|file| file.sync_data());
            filled.inspect_err(|_| self.lock().staged.retain(|(_, other)| *other != destination))
        };
        staged().map_err(|error| unwritable(path, error))
    }

    /// Moves every staged file into place.
    ///
    /// # Errors
    /// The set was cancelled, or a file cannot be renamed. The files staged before that one stay in place.
    pub fn commit(&self) -> Result<()> {
        let mut state: MutexGuard<State> = self.live().map_err(|error| unwritable(Path::new("output"), error))?;
        state.staged.drain(..).try_for_each(|(name, destination)| {
            name.persist(&destination).map_err(|failure| unwritable(&destination, failure.error))
        })
    }

    /// Removes every staged file and rejects any more. Another thread, such as a Ctrl-C handler's, may call it at any
    /// time.
    pub fn cancel(&self) {
        *self.lock() = State { cancelled: true, ..State::default() };
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn live(&self) -> std::io::Result<MutexGuard<'_, State>> {
        Some(self.lock()).filter(|state| !state.cancelled).ok_or_else(|| std::io::Error::other("cancelled"))
    }
}
