//! Statuses and their messages.

use std::any::Any;
use std::fmt::Display;

use basrelief::ErrorKind;

/// `BASRELIEF_OK` or a `BASRELIEF_ERROR_`. Treat any value that you do not know as a failure.
pub type BasreliefStatus = i32;

/// Success.
pub const BASRELIEF_OK: BasreliefStatus = 0;
/// A pointer is NULL or misaligned, a struct was not filled by its init function, or an index is out of range.
pub const BASRELIEF_ERROR_ARGUMENT: BasreliefStatus = 1;
/// A setting is out of range or not finite.
pub const BASRELIEF_ERROR_SETTING: BasreliefStatus = 2;
/// A map is empty, or an edit is outside the map.
pub const BASRELIEF_ERROR_MAP: BasreliefStatus = 3;
/// A polygon is degenerate, not finite or without usable texture coordinates.
pub const BASRELIEF_ERROR_POLYGON: BasreliefStatus = 4;
/// A camera has no direction, or an impossible projection.
pub const BASRELIEF_ERROR_VIEW: BasreliefStatus = 5;
/// An id belongs to something that was removed, or to another scene.
pub const BASRELIEF_ERROR_STALE_ID: BasreliefStatus = 6;
/// The input exceeds a size limit.
pub const BASRELIEF_ERROR_LIMIT: BasreliefStatus = 7;
/// A buffer is too small.
pub const BASRELIEF_ERROR_CAPACITY: BasreliefStatus = 8;
/// The scene or tessellator is locked by a frame that has not been freed.
pub const BASRELIEF_ERROR_BUSY: BasreliefStatus = 9;
/// A flag, constant, field or pack comes from a later version than the library's, or the polygon to edit belongs to an
/// instance.
pub const BASRELIEF_ERROR_UNSUPPORTED: BasreliefStatus = 10;
/// A bug in basrelief. A scene or tessellator that was being changed gives this status until it is freed.
pub const BASRELIEF_ERROR_INTERNAL: BasreliefStatus = 11;
/// A pack is damaged or truncated, or the data is not a pack.
pub const BASRELIEF_ERROR_CORRUPT: BasreliefStatus = 12;
/// A bug in basrelief stopped a patch from being built, in this call or in the background since the last frame. The
/// tessellator stays usable and its deltas stay consistent. A later frame that needs the patch tries again.
pub const BASRELIEF_ERROR_PANICKED: BasreliefStatus = 13;
/// A height source failed, or returned heights outside its bounds. Frames and rays still succeed, using a coarser
/// level. `basrelief_tiled_heights_take_error` then returns this status.
pub const BASRELIEF_ERROR_SOURCE: BasreliefStatus = 14;

#[derive(Debug)]
pub(crate) struct Failure {
    pub status: BasreliefStatus,
    pub message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(status: BasreliefStatus, subject: impl Display, cause: impl Display, remedy: impl Display) -> Self {
        Self { status, message: format!("{subject}: {cause}; {remedy}") }
    }

    pub fn unknown(subject: &str, value: u64) -> Self {
        let cause: String = format!("{value} is not known to this version of the library");
        Self::new(BASRELIEF_ERROR_UNSUPPORTED, subject, cause, "use the constants in its header")
    }

    pub fn busy(subject: &str) -> Self {
        Self::new(BASRELIEF_ERROR_BUSY, subject, "a frame holds it", "call basrelief_frame_free first")
    }

    pub fn broken(subject: &str) -> Self {
        Self::new(BASRELIEF_ERROR_INTERNAL, subject, "an internal error left it half changed", "free it and start anew")
    }

    /// Prefixes the message with the item that contains its subject.
    pub fn within(self, whole: impl Display) -> Self {
        Self { message: format!("{whole}: {}", self.message), ..self }
    }

    pub fn panic(payload: &(dyn Any + Send)) -> Self {
        let text: Option<&str> = payload.downcast_ref::<String>().map(String::as_str);
        let cause: &str = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(BASRELIEF_ERROR_INTERNAL, "internal error", cause, "please report it")
    }
}

fn status_of(kind: ErrorKind) -> BasreliefStatus {
    match kind {
        ErrorKind::InvalidSetting => BASRELIEF_ERROR_SETTING,
        ErrorKind::InvalidMap => BASRELIEF_ERROR_MAP,
        ErrorKind::InvalidPolygon => BASRELIEF_ERROR_POLYGON,
        ErrorKind::InvalidView => BASRELIEF_ERROR_VIEW,
        ErrorKind::StaleHandle => BASRELIEF_ERROR_STALE_ID,
        ErrorKind::LimitExceeded => BASRELIEF_ERROR_LIMIT,
        ErrorKind::Unsupported => BASRELIEF_ERROR_UNSUPPORTED,
        ErrorKind::Corrupt => BASRELIEF_ERROR_CORRUPT,
        ErrorKind::Panicked => BASRELIEF_ERROR_PANICKED,
        ErrorKind::Source => BASRELIEF_ERROR_SOURCE,
        // The file and GPU features, which raise the other kinds, are not compiled in.
        _ => BASRELIEF_ERROR_INTERNAL,
    }
}

impl From<basrelief::Error> for Failure {
    fn from(error: basrelief::Error) -> Self {
        Self { status: status_of(error.kind()), message: error.to_string() }
    }
}

/// Refuses flags outside `known`, and returns a test for each one.
pub(crate) fn flags<T: Into<u64>>(subject: &'static str, given: T, known: T) -> Result<impl Fn(T) -> bool> {
    let given: u64 = given.into();
    match given & !known.into() {
        0 => Ok(move |flag: T| given & flag.into() != 0),
        unknown => Err(Failure::unknown(subject, unknown)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_that_the_library_survived_has_a_status_of_its_own() {
        assert_eq!(status_of(ErrorKind::Panicked), BASRELIEF_ERROR_PANICKED);
    }
}
