//! Wavefront OBJ and MTL.

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Ordered;
use crate::error::{Error, ErrorKind, Result};
use crate::height::Wrap;
use crate::io::Outputs;
use crate::io::look::Look;

/// OBJ has no quoting, so a name must be one word that starts no comment or option and continues no line.
fn word(name: &str) -> String {
    let safe = |(index, letter): (usize, char)| letter.is_alphanumeric() || (index > 0 && "-.".contains(letter));
    name.char_indices().map(|letter| if safe(letter) { letter.1 } else { '_' }).collect()
}

/// A different word for each material.
fn material_names(looks: &[Look]) -> Vec<String> {
    let mut taken: FxHashSet<String> = FxHashSet::default();
    let unique = |(index, look): (usize, &Look)| {
        let mut name: String = word(look.name());
        while name.is_empty() || !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        name
    };
    looks.iter().enumerate().map(unique).collect()
}

/// The name of a file that goes beside `path`. No other OBJ gives it, and no input has it.
fn side_file(outputs: &Outputs, path: &Path, ending: &str) -> String {
    let (name, stem) = (path.file_name().unwrap_or_default(), path.file_stem().unwrap_or_default());
    let stem: String = word(&stem.to_string_lossy());
    // Many names make one word, so all but the plain one also get a hash of themselves.
    let is_plain: bool = *name == *format!("{stem}.obj");
    let candidates = (u64::from(!is_plain)..).map(|attempt| match attempt {
        0 => format!("{stem}.{ending}"),
        _ => format!("{stem}-{:08x}.{ending}", xxh3_64_with_seed(name.as_encoded_bytes(), attempt) as u32),
    });
    candidates.into_iter().find(|file| !outputs.is_protected(&path.with_file_name(file))).unwrap_or_default()
}

/// Stages the MTL file and the colour maps beside `path`. Returns the MTL file's name.
pub(super) fn stage_materials(looks: &[Look], outputs: &Outputs, path: &Path) -> Result<String> {
    let mut pictures: FxHashMap<*const u8, String> = FxHashMap::default();
    let mut text: String = String::new();
    for (look, name) in looks.iter().zip(material_names(looks)) {
        let [red, green, blue, _] = look.factor().map(|band| band as f32);
        writeln!(text, "newmtl {name}\nKd {red} {green} {blue}").ok();
        let Some(texture) = look.color() else { continue };
        if !pictures.contains_key(&texture.picture.identity()) {
            let (bytes, format) = (texture.picture.encode())
                .map_err(|error| Error::new(ErrorKind::Io, path.display(), error, "write a GLB instead"))?;
            let file: String =
                side_file(outputs, path, &format!("map{}.{}", pictures.len(), format.extensions_str()[0]));
            outputs.stage(path.with_file_name(&file), |out| out.write_all(&bytes))?;
            pictures.insert(texture.picture.identity(), file);
        }
        let clamp: &str = if texture.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
        writeln!(text, "map_Kd {clamp}{}", pictures[&texture.picture.identity()]).ok();
    }
    let library: String = side_file(outputs, path, "mtl");
    outputs.stage(path.with_file_name(&library), |out| out.write_all(text.as_bytes()))?;
    Ok(library)
}

pub(super) fn write(
    surfaces: &[Ordered],
    looks: &[Look],
    library: Option<&str>,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    writeln!(out, "# basrelief")?;
    if let Some(library) = library {
        writeln!(out, "mtllib {library}")?;
    }
    let names: Vec<String> = material_names(looks);
    let mut first: usize = 1;
    // The surfaces of a bake all have the same attributes, so one count serves all three lists.
    for surface in surfaces {
        let mesh = surface.mesh;
        surface.gather(&mesh.positions).try_for_each(|[x, y, z]| writeln!(out, "v {x} {y} {z}"))?;
        surface.gather(&mesh.uvs).try_for_each(|[u, v]| writeln!(out, "vt {u} {}", 1.0 - v))?;
        surface.gather(&mesh.normals).try_for_each(|[x, y, z]| writeln!(out, "vn {x} {y} {z}"))?;
        if let Some(look) = surface.look.filter(|_| library.is_some()) {
            writeln!(out, "usemtl {}", names[look])?;
        }
        for triangle in &surface.triangles {
            let [a, b, c] = triangle.map(|index| first + index as usize);
            match (mesh.uvs.is_empty(), mesh.normals.is_empty()) {
                (true, true) => writeln!(out, "f {a} {b} {c}"),
                (false, true) => writeln!(out, "f {a}/{a} {b}/{b} {c}/{c}"),
                (true, false) => writeln!(out, "f {a}//{a} {b}//{b} {c}//{c}"),
                (false, false) => writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}"),
            }?;
        }
        first += surface.vertices.len();
    }
    Ok(())
}
