//! The files that a run writes. However the run ends, each is either complete or absent.

use std::path::PathBuf;

use basrelief::ErrorKind;
use basrelief::io::Outputs;

use crate::failure::{Failure, Outcome};

/// The staged files. They are moved into place together, once the command has succeeded.
pub static OUTPUTS: Outputs = Outputs::new();

/// Fails before any work is done if an output cannot be written or would replace an input.
pub fn check_outputs<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[PathBuf]) -> Outcome {
    OUTPUTS.protect(inputs);
    outputs.into_iter().try_for_each(|output| OUTPUTS.check(output)).map_err(|error| match error.kind() {
        ErrorKind::InvalidSetting => Failure::usage(error.subject(), error.cause(), error.remedy()),
        _ => error.into(),
    })
}

/// On drop, removes the files that a failure or a panic left staged but not committed.
pub struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        OUTPUTS.cancel();
    }
}
