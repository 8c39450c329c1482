//! Binary glTF.

mod document;
mod geometry;
mod materials;
mod nodes;

use std::io::{Result, Write};

use serde_json::Value;

use self::document::Document;
use super::content::Content;
use crate::io::models::Hierarchy;

/// `credits` has the form of `Heritage::credits`. `turn` is a quaternion that rotates the whole scene.
pub(super) fn write(
    content: &Content<'_>,
    credits: &Value,
    hierarchy: Option<&Hierarchy>,
    turn: Option<[f64; 4]>,
    compress: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let mut document: Document = Document::new(compress);
    for (key, credit) in
        credits["asset"].as_object().into_iter().flatten().filter(|(key, it)| *key == "extras" || it.is_string())
    {
        document.root["asset"][key] = credit.clone();
    }
    credits.get("extras").into_iter().for_each(|extras| document.root["extras"] = extras.clone());
    nodes::add(&mut document, content, hierarchy)?;
    turn.into_iter().for_each(|turn| nodes::add_root(&mut document, turn));
    document.finish(out)
}
