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

/// `credits` are fields for its asset.
pub(super) fn write(
    content: &Content<'_>,
    credits: &Value,
    hierarchy: Option<&Hierarchy>,
    compress: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let mut document: Document = Document::new(compress);
    for (key, credit) in
        credits.as_object().into_iter().flatten().filter(|(key, it)| *key == "extras" || it.is_string())
    {
        document.root["asset"][key] = credit.clone();
    }
    nodes::add(&mut document, content, hierarchy)?;
    document.finish(out)
}
