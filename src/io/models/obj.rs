//! Wavefront OBJ.
//!
//! `tobj` reads the geometry. A first pass hands it only that, in the plain form that it expects, and keeps what it
//! would lose: line numbers, smoothing groups, and which faces lack texture coordinates or normals.

use glam::{DVec2, DVec3, DVec4};
use rustc_hash::FxHashMap;

use super::draft::{Draft, DraftMaterial, Face, Place, Set, corrupt};
use super::mtl;
use crate::error::Result;
use crate::io::source::text_of;

const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// A keyword and the rest of its line.
pub(super) struct Statement {
    pub line: usize,
    /// In lower case.
    pub keyword: String,
    pub rest: String,
}

/// The statements of an OBJ or MTL file, with continued lines joined and comments dropped.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement> {
    let ending: char = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = (1..).zip(text.split(ending).map(str::trim)).filter(|(_, line)| !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (line, start) = lines.find(|(_, line)| !line.is_empty())?;
        let (keyword, rest) = start.split_once(char::is_whitespace).unwrap_or((start, ""));
        let mut rest: String = rest.to_owned();
        while rest.ends_with('\\') {
            rest.pop();
            rest.extend([" ", lines.next().map_or("", |(_, more)| more)]);
        }
        // Blender and 3ds Max put a # inside names, as in "Material #25", so there it must stand alone to be a comment.
        let named: bool = !["v", "vt", "vn", "f", "s"].contains(&keyword);
        // Old Windows programs print NaN as 1.#QNAN or -1.#IND.
        let starts = rest.match_indices(if named { " # " } else { "#" }).map(|(start, _)| start);
        let comment: Option<usize> = { starts }.find(|&start| named || !rest[..start].ends_with("1."));
        rest.truncate(comment.unwrap_or(rest.len()));
        Some(Statement { line, keyword: keyword.to_lowercase(), rest: rest.trim().to_owned() })
    })
}

/// What `tobj` does not keep of a face.
struct Note {
    line: usize,
    corners: usize,
    /// Whether every corner has an index into each of [`LISTS`].
    has: [bool; 3],
    material: usize,
    smoothing: u32,
}

pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<()> {
    let mut geometry: String = String::with_capacity(bytes.len());
    let mut notes: Vec<Note> = Vec::new();
    let mut counts: [usize; 3] = [0; 3];
    let mut libraries: Vec<String> = Vec::new();
    let mut names: FxHashMap<String, usize> = FxHashMap::default();
    let (mut name, mut smoothing, mut skipped): (String, u32, usize) = (String::new(), 1, 0);
    // The colour of each position up to the last that has one, and the position of each corner.
    let (mut colors, mut vertices) = (Vec::<DVec4>::new(), Vec::<usize>::new());
    // The name and the first face of each.
    let mut objects: Vec<(String, usize)> = Vec::new();
    let text = text_of(bytes);
    let totals: [usize; 3] = statements(&text).fold([0; 3], |totals, statement| {
        [0, 1, 2].map(|list| totals[list] + usize::from(statement.keyword == ["v", "vt", "vn"][list]))
    });
    for Statement { line, keyword, rest } in statements(&text) {
        let at_line = |cause: String| corrupt(format!("line {line}"), cause);
        match keyword.as_str() {
            "v" | "vt" | "vn" => {
                let (list, least, most) = match keyword.as_str() {
                    "v" => (0, 3, 3),
                    "vt" => (1, 1, 2),
                    _ => (2, 3, 3),
                };
                let is_no_number = |word: &str| ["nan", "#"].iter().any(|sign| word.to_lowercase().contains(sign));
                let mut words: Vec<&str> = rest.split_whitespace().collect();
                // What follows a position is a colour, or a weight that only curves use.
                if list == 0 && words.len() >= 6 {
                    colors.resize(counts[0], DVec4::ONE);
                    colors.push(color_of(&words[3..]));
                }
                words.truncate(most);
                if list == 2 && words.iter().any(|word| word.parse::<f64>().is_err() && is_no_number(word)) {
                    words = vec!["0"; 3];
                }
                let usable = |word: &&str| word.parse::<f64>().is_ok_and(|value| value.is_finite() || list == 2);
                if words.len() < least || !words.iter().all(usable) {
                    return Err(at_line(format!("{rest:?} is not a {} of finite numbers", LISTS[list])));
                }
                geometry.extend([
                    keyword.as_str(),
                    " ",
                    &words.join(" "),
                    if words.len() < most { " 0\n" } else { "\n" },
                ]);
                counts[list] += 1;
            }
            "f" if rest.split_whitespace().count() >= 3 => {
                let has: [bool; 3] = check_indices(&rest, counts, totals).map_err(at_line)?;
                let next: usize = names.len();
                let material: usize = *names.entry(name.clone()).or_insert(next);
                let vertex = |corner: &str| -> usize {
                    let index: isize = corner.split('/').next().and_then(|field| field.parse().ok()).unwrap_or(1);
                    if index < 0 { counts[0] - index.unsigned_abs() } else { index as usize - 1 }
                };
                vertices.extend(rest.split_whitespace().map(vertex));
                notes.push(Note { line, corners: rest.split_whitespace().count(), has, material, smoothing });
                geometry.extend(["f ", &rest, "\n"]);
            }
            "f" => return Err(at_line("a face has fewer than 3 corners".into())),
            "l" | "p" | "curv" | "surf" => skipped += 1,
            "s" => smoothing = rest.parse().unwrap_or(u32::from(rest.eq_ignore_ascii_case("on"))),
            "o" => objects.push((rest, notes.len())),
            "usemtl" => name = rest,
            "mtllib" => libraries.push(rest),
            _ => {}
        }
    }
    if skipped > 0 {
        draft.warnings.push(format!("{skipped} points, lines and free-form surfaces are left out"));
    }
    draft.reserve(notes.len())?;

    let options: tobj::LoadOptions = tobj::LoadOptions::default();
    let (models, _) = tobj::load_obj_buf(&mut geometry.as_bytes(), &options, |_| Ok(Default::default()))
        .map_err(|error| corrupt("geometry", error))?;
    let Some(tobj::Model { mesh, .. }) = models.first() else { return Ok(()) };
    let triple = |values: &[f64], index: u32| DVec3::from_slice(&values[3 * index as usize..]);
    let flipped =
        |index: u32| DVec2::from_slice(&mesh.texcoords[2 * index as usize..]) * DVec2::new(1.0, -1.0) + DVec2::Y;
    let mut first: usize = 0;
    for note in notes {
        let own = |indices, list: usize| corners_of(indices, note.has[list], first..first + note.corners);
        let own_colors =
            vertices[first..][..note.corners].iter().map(|&it| colors.get(it).copied().unwrap_or(DVec4::ONE));
        draft.push(Face {
            uvs: own(&mesh.texcoord_indices, 1).map(flipped).collect(),
            normals: own(&mesh.normal_indices, 2).map(|index| triple(&mesh.normals, index)).collect(),
            others: (!colors.is_empty()).then(|| (Set::Colors(0), own_colors.collect())).into_iter().collect(),
            material: note.material,
            smoothing: note.smoothing,
            ..Face::new(own(&mesh.indices, 0).map(|index| triple(&mesh.positions, index)), Place::Line(note.line))
        })?;
        first += note.corners;
    }
    if objects.first().is_some_and(|(_, first)| *first > 0) {
        objects.insert(0, (String::new(), 0));
    }
    for (index, (name, first)) in objects.iter().enumerate() {
        draft.hierarchy.add_root(name, *first..objects.get(index + 1).map_or(draft.faces.len(), |next| next.1));
    }

    let mut defined: FxHashMap<String, DraftMaterial> = mtl::read_all(&libraries, draft)?;
    let mut names: Vec<(String, usize)> = names.into_iter().collect();
    names.sort_by_key(|(_, index)| *index);
    let any_defined: bool = !defined.is_empty();
    for (name, _) in names {
        let material: Option<DraftMaterial> = defined.remove(&name);
        if material.is_none() && any_defined && !name.is_empty() {
            draft.warnings.push(format!("no MTL file defines the material {name:?}"));
        }
        draft.materials.push(material.unwrap_or_else(|| DraftMaterial::clay(&name)));
    }
    Ok(())
}

/// Most programs write bands from 0 to 1, and some from 0 to 255.
fn color_of(words: &[&str]) -> DVec4 {
    let bands: DVec3 = DVec3::from([0, 1, 2].map(|band| words[band].parse().unwrap_or(1.0)));
    (bands / if bands.max_element() > 1.5 { 255.0 } else { 1.0 }).extend(1.0)
}

fn corners_of(indices: &[u32], present: bool, span: std::ops::Range<usize>) -> impl Iterator<Item = u32> {
    indices.get(span).filter(|_| present).unwrap_or_default().iter().copied()
}

/// Returns which of [`LISTS`] all of a face's corners use. A negative index counts back from the entries `so_far`; a
/// positive one may name any in the file.
fn check_indices(face: &str, so_far: [usize; 3], totals: [usize; 3]) -> Result<[bool; 3], String> {
    let mut has: [bool; 3] = [true; 3];
    for corner in face.split_whitespace() {
        let mut fields = corner.split('/');
        for list in 0..3 {
            let count = |index: isize| if index < 0 { so_far[list] } else { totals[list] };
            match fields.next().filter(|field| list == 0 || !field.is_empty()).map(str::parse::<isize>) {
                None => has[list] = false,
                Some(Ok(index)) if (1..=count(index)).contains(&index.unsigned_abs()) => {}
                Some(Ok(index)) => return Err(format!("a face uses {} {index}, of {}", LISTS[list], count(index))),
                Some(Err(_)) => return Err(format!("{corner:?} is not a corner of a face")),
            }
        }
    }
    Ok(has)
}
