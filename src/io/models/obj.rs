//! Wavefront OBJ.

use std::ops::Range;

use glam::{DVec2, DVec3, DVec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::draft::{Draft, DraftMaterial, Face, Place, Set, corrupt};
use super::mtl;
use super::statements::{Statement, finite, statements};
use crate::error::Result;
use crate::io::source::text_of;

/// The three lists that a corner indexes, by their names in messages.
const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// An index into each of [`LISTS`], counted from 1. It is 0 where the corner has none.
type Corner = [usize; 3];

/// An `f` statement. It may refer to later vertices, so it becomes a [`Face`] only at the end of the file.
struct IndexedFace {
    line: usize,
    corners: Range<usize>,
    material: usize,
    smoothing: u32,
}

#[derive(Default)]
struct Geometry {
    positions: Vec<DVec3>,
    uvs: Vec<DVec2>,
    normals: Vec<DVec3>,
    /// The colour of each position, up to the last that has one.
    colors: Vec<DVec4>,
    corners: Vec<Corner>,
}

pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<()> {
    let (mut geometry, mut faces) = (Geometry::default(), Vec::<IndexedFace>::new());
    let (mut libraries, mut materials) = (Vec::<String>::new(), FxHashMap::<String, usize>::default());
    let (mut material_name, mut smoothing, mut skipped): (String, u32, usize) = (String::new(), 1, 0);
    // The name and the first face of each object.
    let mut objects: Vec<(String, usize)> = Vec::new();
    for Statement { line, keyword, rest } in statements(&text_of(bytes)) {
        let at_line = |cause: String| corrupt(format!("line {line}"), cause);
        let unusable = |list: usize| at_line(format!("{rest:?} is not a {} of finite numbers", LISTS[list]));
        match keyword.as_str() {
            "v" => geometry.add_position(&rest).ok_or_else(|| unusable(0))?,
            "vt" => geometry.uvs.push(uv_of(&rest).ok_or_else(|| unusable(1))?),
            "vn" => geometry.normals.push(normal_of(&rest).ok_or_else(|| unusable(2))?),
            "f" => {
                let (corners, next) = (geometry.add_corners(&rest).map_err(at_line)?, materials.len());
                let material: usize = *materials.entry(material_name.clone()).or_insert(next);
                faces.push(IndexedFace { line, corners, material, smoothing });
            }
            "l" | "p" | "curv" | "surf" => skipped += 1,
            "s" => smoothing = rest.parse().unwrap_or(u32::from(rest.eq_ignore_ascii_case("on"))),
            "o" => objects.push((rest, faces.len())),
            "usemtl" => material_name = rest,
            "mtllib" => libraries.push(rest),
            _ => {}
        }
    }
    if skipped > 0 {
        draft.warnings.push(format!("{skipped} points, lines and free-form surfaces are left out"));
    }
    if faces.is_empty() {
        return Ok(());
    }
    draft.reserve(faces.len())?;
    faces.iter().try_for_each(|face| draft.push(geometry.face(face)?))?;
    if objects.first().is_some_and(|(_, first)| *first > 0) {
        objects.insert(0, (String::new(), 0));
    }
    for (index, (name, first)) in objects.iter().enumerate() {
        draft.hierarchy.add_root(name, *first..objects.get(index + 1).map_or(faces.len(), |next| next.1));
    }
    add_materials(materials, &libraries, draft)
}

/// `used` maps each material name to the index that its faces have.
fn add_materials(used: FxHashMap<String, usize>, libraries: &[String], draft: &mut Draft) -> Result<()> {
    let mut defined: FxHashMap<String, DraftMaterial> = mtl::read_all(libraries, draft)?;
    let mut used: Vec<(String, usize)> = used.into_iter().collect();
    used.sort_by_key(|(_, index)| *index);
    let any_defined: bool = !defined.is_empty();
    for (name, _) in used {
        let material: Option<DraftMaterial> = defined.remove(&name);
        if material.is_none() && any_defined && !name.is_empty() {
            draft.warnings.push(format!("no MTL file defines the material {name:?}"));
        }
        draft.materials.push(material.unwrap_or_else(|| DraftMaterial::clay(&name)));
    }
    Ok(())
}

impl Geometry {
    fn lengths(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    fn add_position(&mut self, text: &str) -> Option<()> {
        let words: SmallVec<[&str; 8]> = text.split_whitespace().collect();
        let [x, y, z] = words.first_chunk()?.map(finite);
        // Three more numbers are a colour. One more is a weight, which only curves use.
        if let Some(bands) = words[3..].first_chunk() {
            self.colors.resize(self.positions.len(), DVec4::ONE);
            self.colors.push(color_of(bands));
        }
        self.positions.push(DVec3::new(x?, y?, z?));
        Some(())
    }

    /// A negative index counts back from the entries read so far.
    fn add_corners(&mut self, text: &str) -> Result<Range<usize>, String> {
        let (first, lengths) = (self.corners.len(), self.lengths());
        for word in text.split_whitespace() {
            let mut corner: Corner = [0; 3];
            for (list, field) in word.split('/').enumerate().filter(|(list, field)| *list == 0 || !field.is_empty()) {
                let index: Option<isize> = field.parse().ok().filter(|_| list < LISTS.len());
                let index: isize = index.ok_or_else(|| format!("{word:?} is not a corner of a face"))?;
                corner[list] = match index {
                    1.. => index.unsigned_abs(),
                    ..=-1 if index.unsigned_abs() <= lengths[list] => lengths[list] + 1 - index.unsigned_abs(),
                    _ => return Err(out_of_range(list, index, lengths[list])),
                };
            }
            self.corners.push(corner);
        }
        match self.corners.len() - first {
            3.. => Ok(first..self.corners.len()),
            _ => Err("a face has fewer than 3 corners".into()),
        }
    }

    fn face(&self, face: &IndexedFace) -> Result<Face> {
        let corners: &[Corner] = &self.corners[face.corners.clone()];
        for (list, length) in self.lengths().into_iter().enumerate() {
            if let Some(corner) = corners.iter().find(|corner| corner[list] > length) {
                return Err(corrupt(format!("line {}", face.line), out_of_range(list, corner[list], length)));
            }
        }
        // A face has an attribute only if all its corners do.
        let indices = |list: usize| {
            let is_whole: bool = corners.iter().all(|corner| corner[list] > 0);
            corners.iter().filter(move |_| is_whole).map(move |corner| corner[list] - 1)
        };
        let colors = indices(0).map(|index| self.colors.get(index).copied().unwrap_or(DVec4::ONE));
        Ok(Face {
            uvs: indices(1).map(|index| self.uvs[index]).collect(),
            normals: indices(2).map(|index| self.normals[index]).collect(),
            others: (!self.colors.is_empty()).then(|| (Set::Colors(0), colors.collect())).into_iter().collect(),
            material: face.material,
            smoothing: face.smoothing,
            ..Face::new(indices(0).map(|index| self.positions[index]), Place::Line(face.line))
        })
    }
}

fn out_of_range(list: usize, index: impl std::fmt::Display, length: usize) -> String {
    format!("a face uses {} {index}, but there are {length}", LISTS[list])
}

/// OBJ counts v from the bottom, and v is optional.
fn uv_of(text: &str) -> Option<DVec2> {
    let mut numbers = text.split_whitespace().map(finite);
    Some(DVec2::new(numbers.next()??, 1.0 - numbers.next().unwrap_or(Some(0.0))?))
}

/// Exporters write NaN, in many spellings, where they could not compute a normal. The draft drops such normals.
fn normal_of(text: &str) -> Option<DVec3> {
    let is_nan = |word: &str| word.contains('#') || word.to_lowercase().contains("nan");
    let mut numbers =
        text.split_whitespace().map(|word| word.parse().ok().or_else(|| is_nan(word).then_some(f64::NAN)));
    Some(DVec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
}

/// Most programs write colour channels from 0 to 1, and some from 0 to 255.
fn color_of(words: &[&str; 3]) -> DVec4 {
    let bands: DVec3 = DVec3::from(words.map(|word| word.parse().unwrap_or(1.0)));
    (bands / if bands.max_element() > 1.5 { 255.0 } else { 1.0 }).extend(1.0)
}
