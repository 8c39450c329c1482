//! The files that a run writes. However the run ends, they appear whole or leave no trace.

use std::path::PathBuf;

use basrelief::ErrorKind;
use basrelief::io::Outputs;

use crate::failure::{Failure, Outcome};

/// They take their places together, once the command has succeeded.
pub static OUTPUTS: Outputs = Outputs::new();

/// Fails now, and not after the work, if an output cannot be written or would replace an input.
pub fn check_outputs<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[PathBuf]) -> Outcome {
    OUTPUTS.protect(inputs);
    outputs.into_iter().try_for_each(|output| OUTPUTS.check(output)).map_err(|error| match error.kind() {
        ErrorKind::InvalidSetting => Failure::usage(error.subject(), error.cause(), error.remedy()),
        _ => error.into(),
    })
}

/// Removes what was staged and not committed when it is dropped, after a failure or a panic.
pub struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        OUTPUTS.cancel();
    }
}
