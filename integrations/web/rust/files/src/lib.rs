//! The module that reads and writes files for the page. `page/files/types.ts` declares the types of its values.

mod maps;
mod model;
mod saving;

use basrelief::io::Files;
use common::{Fields, Outcome};
use js_sys::Uint8Array;

/// The files of a `Bundle`, and the name of the main file.
fn bundle(given: &Fields) -> Outcome<(Files, String)> {
    let files = given.get("files").list(|file| {
        let bytes: Fields = file.get("bytes");
        let bytes: Vec<u8> = bytes.instance().map(Uint8Array::to_vec).ok_or_else(|| bytes.refusal("a Uint8Array"))?;
        Ok((file.get("name").text()?, bytes))
    })?;
    Ok((Files::in_memory(files), given.get("name").text()?))
}
