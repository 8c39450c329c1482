//! Packs as files.

use std::path::Path;

use super::files::Files;
use super::outputs::Outputs;
use super::source::Source;
use crate::error::{Error, Result};
use crate::tessellator::Pack;

impl Pack {
    /// Reads a pack's file.
    ///
    /// # Errors
    /// The file cannot be read, or as for [`from_bytes`](Self::from_bytes).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path: &Path = path.as_ref();
        let blame = |error: Error| error.about(path.display());
        Self::check_size(path.metadata().map_or(0, |file| file.len())).map_err(blame)?;
        Self::from_bytes(Source::read(&Files::disk(), path)?.bytes).map_err(blame)
    }

    /// Writes the pack atomically.
    ///
    /// # Errors
    /// As for [`Outputs::stage`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let outputs: Outputs = Outputs::new();
        outputs.stage(path, |file| file.write_all(self.as_bytes()))?;
        outputs.commit()
    }
}
