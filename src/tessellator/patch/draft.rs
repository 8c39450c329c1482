//! The mesh that the steps of building a patch pass on to each other.

use super::packed::Levels;
use super::sheet::Sheet;

/// A patch under construction.
pub(super) struct Draft {
    pub sheet: Sheet,
    pub levels: Levels,
    /// In map values.
    pub error: f64,
}
