//! The crate's error type.

use std::any::Any;
use std::fmt::Display;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is out of range or not finite, such as a negative tolerance.
    InvalidSetting,
    /// A height map or colour map is empty, or its sample count does not match its size.
    InvalidMap,
    /// A polygon is degenerate, not finite or without usable texture coordinates.
    InvalidPolygon,
    /// A camera has no direction, or an impossible projection.
    InvalidView,
    /// A handle refers to something that was removed, or belongs to another scene.
    StaleHandle,
    /// The input exceeds one of the [`limits`](crate::limits).
    LimitExceeded,
    /// A file is damaged, or is not in the format that its name implies.
    Corrupt,
    /// A file can be read in more than one way, and an option must select one.
    Ambiguous,
    /// The input is valid but uses a feature that basrelief does not support.
    Unsupported,
    /// The operating system refused a read or a write.
    Io,
    /// No graphics adapter or window is available.
    Device,
    /// The graphics device was reset or removed, and its resources are lost. A new device can draw the same frame.
    DeviceLost,
    /// A [height source](crate::HeightSource) failed, panicked or returned heights outside its bounds. That area is
    /// drawn more coarsely.
    Source,
    /// Building a patch panicked, which is a bug in basrelief. The tessellator can still be used.
    Panicked,
}

/// A failure, with its subject, its cause and its remedy.
///
/// It prints as `subject: cause; remedy`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{subject}: {cause}; {remedy}")]
pub struct Error {
    kind: ErrorKind,
    subject: String,
    cause: String,
    remedy: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, subject: impl Display, cause: impl Display, remedy: impl Display) -> Self {
        Self { kind, subject: subject.to_string(), cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// An invalid setting. `wanted` describes the valid values, as in "a positive number".
    pub(crate) fn setting(name: &str, value: impl Display, wanted: &str) -> Self {
        // Rust prints a very large or very small float with all its zeros.
        let text: String = value.to_string();
        let value: String = text.parse().ok().filter(|_| text.len() > 24).map_or(text, |it: f64| format!("{it:e}"));
        Self::new(ErrorKind::InvalidSetting, name, format!("{value} is not usable"), format!("give {wanted}"))
    }

    /// Prefixes the subject with the name of the file or object that contains it.
    #[must_use]
    pub fn within(mut self, whole: impl Display) -> Self {
        self.subject = format!("{whole}: {}", self.subject);
        self
    }

    /// Replaces the subject, for a caller that has a better name for it.
    pub(crate) fn about(mut self, subject: impl Display) -> Self {
        self.subject = subject.to_string();
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file, polygon or setting concerned.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What is wrong with the subject.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// How to fix the problem.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }
}

/// The message in a panic's payload.
pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let message: Option<&str> = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    message.unwrap_or("for no stated reason")
}
