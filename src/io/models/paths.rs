//! Finding the files that a model names.

use std::path::{Path, PathBuf};

use crate::io::files::Files;

/// Resolves `name` for a model in `folder`. If no file matches, returns the path as written.
///
/// A model made on Windows has backslashes, inconsistent case, and often absolute paths on its author's disk. So the
/// name is also tried with its leading folders removed one by one.
pub(super) fn find(files: &Files, folder: &Path, name: &str) -> PathBuf {
    let name: String = name.trim().trim_matches('"').replace('\\', "/");
    let written: PathBuf = folder.join(&name);
    if files.has(&written) {
        return written;
    }
    let steps: Vec<&str> = name.split('/').filter(|step| !step.is_empty()).collect();
    let follow =
        |first: usize| steps[first..].iter().try_fold(folder.to_path_buf(), |at, step| entry(files, &at, step));
    (0..steps.len()).find_map(follow).unwrap_or(written)
}

/// The entry of `folder` with this name, ignoring case.
fn entry(files: &Files, folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|exact| files.has(exact)).or_else(|| {
        let names = files.names_in(folder).into_iter();
        let found = names.filter(|found| found.to_string_lossy().to_lowercase() == name.to_lowercase()).min()?;
        Some(folder.join(found))
    })
}
