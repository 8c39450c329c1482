//! Wavefront OBJ and MTL.

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::content::{Content, comment_lines};
use crate::error::{Error, ErrorKind, Result};
use crate::height::Wrap;
use crate::io::Outputs;
use crate::io::look::{COLOR_SLOT, GLOW_SLOT, Look, Texture};

/// OBJ has no quoting, so a name must be one word, with no character that starts a comment or an option or continues a
/// line.
fn word(name: &str) -> String {
    let safe = |(index, letter): (usize, char)| letter.is_alphanumeric() || (index > 0 && "-.".contains(letter));
    name.char_indices().map(|letter| if safe(letter) { letter.1 } else { '_' }).collect()
}

/// A unique one-word name for each material.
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

/// The name of a side file for `path`. It collides with no input, and with no other OBJ's side files.
fn side_file(outputs: &Outputs, path: &Path, ending: &str) -> String {
    let (name, stem) = (path.file_name().unwrap_or_default(), path.file_stem().unwrap_or_default());
    let stem: String = word(&stem.to_string_lossy());
    // Different names can sanitise to the same word, so a name that was altered also gets a hash.
    let is_plain: bool = *name == *format!("{stem}.obj");
    let candidates = (u64::from(!is_plain)..).map(|attempt| match attempt {
        0 => format!("{stem}.{ending}"),
        _ => format!("{stem}-{:08x}.{ending}", xxh3_64_with_seed(name.as_encoded_bytes(), attempt) as u32),
    });
    candidates.into_iter().find(|file| !outputs.is_protected(&path.with_file_name(file))).unwrap_or_default()
}

/// The textures of a look that an MTL file can name, each with its keyword.
pub(super) fn pictures(look: &Look) -> impl Iterator<Item = (&'static str, &Texture)> {
    let glow = look.texture(GLOW_SLOT).filter(|it| it.set() == look.sets.main && look.sets.transform.is_none());
    [("map_Kd", look.texture(COLOR_SLOT)), ("map_Ke", glow)]
        .into_iter()
        .filter_map(|(keyword, it)| Some((keyword, it?)))
}

/// A material's MTL statements, except those that name a picture.
fn factors(look: &Look) -> String {
    let ([red, green, blue, alpha], fields) = (look.factor().map(|band| band as f32), &look.material);
    let mut text: String = format!("Kd {red} {green} {blue}\n");
    if fields["alphaMode"] == "BLEND" {
        writeln!(text, "d {alpha}").ok();
    }
    // Without the emissive texture, the whole surface would glow.
    let lacks_picture: bool = look.texture(GLOW_SLOT).is_some() && pictures(look).all(|(_, it)| it.slot != GLOW_SLOT);
    let glow: [Option<f64>; 3] = [0, 1, 2].map(|band| fields["emissiveFactor"][band].as_f64());
    if let ([Some(red), Some(green), Some(blue)], false) = (glow, lacks_picture) {
        writeln!(text, "Ke {} {} {}", red as f32, green as f32, blue as f32).ok();
    }
    for (keyword, field) in [("Pr", "roughnessFactor"), ("Pm", "metallicFactor")] {
        if let Some(factor) = fields["pbrMetallicRoughness"][field].as_f64().filter(|&it| it != 0.0 || keyword == "Pr")
        {
            writeln!(text, "{keyword} {}", factor as f32).ok();
        }
    }
    text
}

/// Stages the MTL file and the pictures beside `path`. Returns the MTL file's name.
pub(super) fn stage_materials(looks: &[Look], outputs: &Outputs, path: &Path) -> Result<String> {
    let mut files: FxHashMap<*const u8, String> = FxHashMap::default();
    let mut text: String = String::new();
    for (look, name) in looks.iter().zip(material_names(looks)) {
        write!(text, "newmtl {name}\n{}", factors(look)).ok();
        for (keyword, texture) in pictures(look) {
            if !files.contains_key(&texture.picture.identity()) {
                let (bytes, format) = (texture.picture.encode())
                    .map_err(|error| Error::new(ErrorKind::Io, path.display(), error, "write a GLB instead"))?;
                let file: String =
                    side_file(outputs, path, &format!("map{}.{}", files.len(), format.extensions_str()[0]));
                outputs.stage(path.with_file_name(&file), |out| out.write_all(&bytes))?;
                files.insert(texture.picture.identity(), file);
            }
            let clamp: &str = if texture.sampler.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
            writeln!(text, "{keyword} {clamp}{}", files[&texture.picture.identity()]).ok();
        }
    }
    let library: String = side_file(outputs, path, "mtl");
    outputs.stage(path.with_file_name(&library), |out| out.write_all(text.as_bytes()))?;
    Ok(library)
}

pub(super) fn write(
    content: &Content<'_>,
    copyright: Option<&str>,
    library: Option<&str>,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    writeln!(out, "# basrelief")?;
    comment_lines(copyright).try_for_each(|line| writeln!(out, "# Copyright: {line}"))?;
    if let Some(library) = library {
        writeln!(out, "mtllib {library}")?;
    }
    let ((surfaces, origin), names) = (content.finest(), material_names(&content.looks));
    let has_colors: bool = surfaces.iter().any(|surface| !surface.colors.is_empty());
    let mut first: usize = 1;
    // The surfaces of a bake all have the same attributes, so one index works for all three lists.
    for surface in surfaces {
        let mesh = &*surface.mesh;
        for (&vertex, position @ [x, y, z]) in surface.vertices.iter().zip(surface.gather(&mesh.positions)) {
            let far: DVec3 = origin + Vec3::from(position).as_dvec3();
            if origin == DVec3::ZERO {
                write!(out, "v {x} {y} {z}")
            } else {
                write!(out, "v {} {} {}", far.x, far.y, far.z)
            }?;
            match has_colors.then(|| surface.srgb(vertex)) {
                Some([red, green, blue, _]) => writeln!(out, " {red:.4} {green:.4} {blue:.4}")?,
                None => writeln!(out)?,
            }
        }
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
