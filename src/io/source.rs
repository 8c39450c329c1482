//! The bytes of an input file, and errors that name it.

use std::fmt::Display;
use std::io::ErrorKind as IoKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::files::Files;
use crate::error::{Error, ErrorKind, Result, panic_message};
use crate::estimate::can_allocate;
use crate::height::check_size;

/// The lower-case extension of a path; empty if it has none.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Decodes UTF-8, or UTF-16 after a byte-order mark, or else Windows-1252, which older exporters use for material and
/// texture names. A statistical detector would fail: a model has too few non-ASCII letters, and "µm" is detected as
/// Big5.
pub(super) fn text_of(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0
}

/// A file, or a picture inside one.
pub(super) struct Source {
    /// Its name in error messages.
    pub name: String,
    pub extension: String,
    pub bytes: Vec<u8>,
    /// `None` if it was not read from a file of its own.
    pub path: Option<PathBuf>,
    files: Files,
}

impl Source {
    pub fn in_memory(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), extension: String::new(), bytes, path: None, files: Files::disk() }
    }

    pub fn read(files: &Files, path: &Path) -> Result<Self> {
        let name: String = path.display().to_string();
        let unreadable = |error: std::io::Error| match error.kind() {
            IoKind::NotFound => Error::new(ErrorKind::Io, &name, "there is no such file", "check the path"),
            IoKind::OutOfMemory => Error::new(
                ErrorKind::LimitExceeded,
                &name,
                "it is larger than the memory available",
                "cut it into parts",
            ),
            _ => Error::new(ErrorKind::Io, &name, format!("it cannot be read ({error})"), "check its permissions"),
        };
        // A model may name any path, and reading a device or a pipe might never finish.
        if files.size(path).map_err(unreadable)?.is_none() {
            return Err(Error::new(ErrorKind::Io, name, "it is a folder or a device", "name a file"));
        }
        let bytes: Vec<u8> = files.read(path).map_err(unreadable)?;
        let source: Self =
            Self { name, extension: extension(path), bytes, path: Some(path.into()), files: files.clone() };
        if source.bytes.is_empty() {
            return Err(source.error(ErrorKind::Corrupt, "the file is empty", "export or download it again"));
        }
        if source.bytes.starts_with(b"version https://git-lfs") {
            return Err(source.error(ErrorKind::Corrupt, "it is only a Git LFS pointer", "run `git lfs pull`"));
        }
        Ok(source)
    }

    /// The file that has another extension in place of this one's, as `dem.prj` for `dem.asc`.
    pub fn beside_with_extension(&self, extension: &str) -> Result<Option<Self>> {
        self.beside(extension, |path, extension| path.with_extension(extension))
    }

    /// The file that has a suffix after this one's extension, as `dem.tif.msk` for `dem.tif`.
    pub fn beside_with_suffix(&self, suffix: &str) -> Result<Option<Self>> {
        self.beside(suffix, |path, suffix| path.with_added_extension(suffix))
    }

    /// An empty sidecar file is treated as absent.
    fn beside(&self, ending: &str, join: fn(&Path, String) -> PathBuf) -> Result<Option<Self>> {
        let paths =
            self.path.iter().flat_map(|path| [ending.to_owned(), ending.to_uppercase()].map(|it| join(path, it)));
        paths.into_iter().find(|path| self.files.has_bytes(path)).map(|path| Self::read(&self.files, &path)).transpose()
    }

    /// Runs a decoder, and turns a panic into an error.
    pub fn guarded<T>(&self, decode: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(decode))
            .unwrap_or_else(|panic| Err(self.damaged(format!("its decoder panicked: {}", panic_message(&*panic)))))
    }

    pub fn error(&self, kind: ErrorKind, cause: impl Display, remedy: impl Display) -> Error {
        Error::new(kind, &self.name, cause, remedy)
    }

    pub fn damaged(&self, detail: impl Display) -> Error {
        let cause: String = format!("it is damaged or cut short ({})", detail.to_string().trim().trim_end_matches('.'));
        self.error(ErrorKind::Corrupt, cause, "export or download it again")
    }

    pub fn too_short_for(&self, width: u32, height: u32) -> Error {
        self.damaged(format!("{} bytes cannot hold {width}x{height} pixels", self.bytes.len()))
    }

    /// Replaces an error's subject with this file's name.
    pub fn blame(&self, error: Error) -> Error {
        self.error(error.kind(), error.cause(), error.remedy())
    }

    /// Rejects a size from a header that exceeds the limits or the memory, or is too large for the file's length.
    pub fn check_claim(&self, width: u32, height: u32, decoded_bytes: u64) -> Result<()> {
        check_size(&self.name, width, height, None)?;
        // Deflate compresses by at most 1,032 to 1, and a pixel takes at least a bit. WebP can compress more, but its
        // pictures are too small to reach this test.
        let pixels: u64 = u64::from(width) * u64::from(height);
        if pixels > 1 << 28 && pixels / (1032 * 8) > self.bytes.len() as u64 {
            return Err(self.too_short_for(width, height));
        }
        self.check_memory(decoded_bytes)
    }

    /// Rejects an allocation that would otherwise abort the process inside a decoder.
    pub fn check_memory(&self, bytes: u64) -> Result<()> {
        can_allocate(bytes).then_some(()).ok_or_else(|| {
            let cause: String = format!("it needs {} MiB of memory, which is not available", bytes >> 20);
            self.error(ErrorKind::LimitExceeded, cause, "cut it into parts or scale it down")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoders_panic_names_the_file() {
        let source = Source::in_memory("odd.tif", vec![1]);
        let error = source.guarded(|| Ok(source.bytes[source.bytes.len() + 6])).unwrap_err();
        assert_eq!((error.kind(), error.subject()), (ErrorKind::Corrupt, "odd.tif"));
        assert!(error.cause().contains("the index is 7"), "{error}");
        assert!(source.guarded::<()>(|| panic!("no tiles")).unwrap_err().cause().contains("no tiles"));
    }
}
