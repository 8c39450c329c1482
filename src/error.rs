//! The one error type.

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
    /// A height map or colour map is empty, or its samples do not fit its size.
    InvalidMap,
    /// A polygon is degenerate, not finite or without usable texture coordinates.
    InvalidPolygon,
    /// A camera has no direction, or an impossible projection.
    InvalidView,
    /// A handle belongs to something that was removed, or to another scene.
    StaleHandle,
    /// The input is past one of the [`limits`](crate::limits).
    LimitExceeded,
    /// A file is damaged, or is not what its name says.
    Corrupt,
    /// A file can be read in more than one way, and an option must choose.
    Ambiguous,
    /// The input is valid but uses something that basrelief does not handle.
    Unsupported,
    /// The operating system refused a read or a write.
    Io,
    /// No graphics adapter or window could be had.
    Device,
    /// The graphics device was reset or removed, with all that was on it. A new one can draw the same frame.
    DeviceLost,
    /// A [height source](crate::HeightSource) failed, panicked or broke its bounds. The picture there is coarser.
    Source,
    /// Building a patch panicked, which is a fault in basrelief. The tessellator can still be used.
    Panicked,
}

/// A failure: what it concerns, its cause and its remedy.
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

    /// A setting whose `value` is not `wanted`, as in "a positive number".
    pub(crate) fn setting(name: &str, value: impl Display, wanted: &str) -> Self {
        Self::new(ErrorKind::InvalidSetting, name, format!("{value} is not usable"), format!("give {wanted}"))
    }

    /// Names the file or other whole that the subject is a part of.
    #[must_use]
    pub fn within(mut self, whole: impl Display) -> Self {
        self.subject = format!("{whole}: {}", self.subject);
        self
    }

    /// With another subject, for a caller that knows a better name for it.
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

    /// What is wrong with it.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }
}

/// What a panic said.
pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let message: Option<&str> = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    message.unwrap_or("for no stated reason")
}
