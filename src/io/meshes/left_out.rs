//! Warnings that name the parts of the input that a file omits.

use std::collections::BTreeSet;

use glam::DVec3;

use super::MeshFormat;
use super::content::Content;
use super::obj;
use crate::io::look::COLOR_SLOT;
use crate::io::models::Heritage;

pub(super) fn warnings(
    content: &Content<'_>,
    format: MeshFormat,
    model: Option<&Heritage>,
    has_nodes: bool,
) -> Vec<String> {
    let listed = |names: BTreeSet<String>| names.into_iter().collect::<Vec<String>>().join(", ");
    let mut warnings: Vec<String> = Vec::new();
    let names: BTreeSet<String> =
        if format == MeshFormat::Glb { BTreeSet::new() } else { not_held(content, format, model) };
    if !names.is_empty() {
        warnings.push(format!("{} cannot hold: {}; a GLB can", format!("{format:?}").to_uppercase(), listed(names)));
    }
    if let (_, origin) = content.finest()
        && format == MeshFormat::Stl
        && origin != DVec3::ZERO
    {
        warnings.push(format!(
            "STL cannot store such large coordinates precisely; add {:?} to its coordinates",
            origin.to_array()
        ));
    }
    let Some(model) = model else { return warnings };
    let name = |field: &String| if field == "extensions" { "lights".into() } else { field.clone() };
    if !has_nodes && !model.hierarchy.fields.is_empty() {
        warnings
            .push(format!("only --keep-nodes keeps: {}", listed(model.hierarchy.fields.keys().map(name).collect())));
    }
    if !model.unkept.is_empty() {
        warnings.push(format!("a bake leaves out: {}", listed(model.unkept.clone())));
    }
    warnings
}

/// The names of the textures and attributes that a format other than GLB cannot store.
fn not_held(content: &Content<'_>, format: MeshFormat, model: Option<&Heritage>) -> BTreeSet<String> {
    let mut names: BTreeSet<String> = BTreeSet::new();
    for look in &content.looks {
        let is_held = |slot: &str| format == MeshFormat::Obj && obj::pictures(look).any(|(_, held)| held.slot == slot);
        let slots = look.textures.iter().map(|texture| texture.slot.as_str()).filter(|slot| !is_held(slot));
        names.extend(slots.map(|slot| {
            if slot == COLOR_SLOT { "the colour map" } else { slot.rsplit('/').next().unwrap_or(slot) }.into()
        }));
        names.extend((0..look.sets.uvs).filter(|&set| set != look.sets.main).map(|set| format!("TEXCOORD_{set}")));
        names.extend((usize::from(format != MeshFormat::Stl)..look.sets.colors).map(|set| format!("COLOR_{set}")));
    }
    let has_copyright: bool = model.is_some_and(|model| model.credits["asset"]["copyright"].is_string());
    names.extend((format == MeshFormat::Stl && has_copyright).then(|| "the copyright".into()));
    names
}
