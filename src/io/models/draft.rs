//! A model as parsed from its file, in a format-independent form.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3, DVec4};
use rustc_hash::FxHashMap;
use serde_json::Value;
use smallvec::SmallVec;

use super::hierarchy::Hierarchy;
use super::paths;
use crate::error::{Error, ErrorKind, Result};
use crate::height::Wrap;
use crate::io::Channel;
use crate::io::files::Files;
use crate::io::look::{Look, Sampler};
use crate::io::source::Source;
use crate::limits;

pub(super) struct Draft {
    pub faces: Vec<Face>,
    pub materials: Vec<DraftMaterial>,
    /// The names of groups of faces, for messages.
    pub parts: Vec<String>,
    pub warnings: Vec<String>,
    /// Where the files that the model names are looked for.
    pub available: Files,
    pub folder: PathBuf,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    pub hierarchy: Hierarchy,
    pub credits: Value,
    pub unkept: BTreeSet<String>,
    /// Vertex colours are linear in glTF, and sRGB in the other formats.
    pub has_linear_colors: bool,
    /// Whether the format places meshes with nodes.
    pub has_nodes: bool,
    opened: FxHashMap<PathBuf, Arc<Source>>,
}

/// In world space, counter-clockwise from the front. `uvs` and `normals` are empty where the file has none.
pub(super) struct Face {
    pub positions: SmallVec<[DVec3; 4]>,
    /// The material's main set.
    pub uvs: SmallVec<[DVec2; 4]>,
    pub normals: SmallVec<[DVec3; 4]>,
    /// Any other sets of coordinates, and colours.
    pub others: Vec<(Set, Vec<DVec4>)>,
    /// Empty if the height map uses `uvs`.
    pub height_uvs: Vec<DVec2>,
    pub material: usize,
    /// Faces of one group may be smoothed together; 0 is no group.
    pub smoothing: u32,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Set {
    Uvs(usize),
    Colors(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(usize),
    /// Counted from 1.
    Number(usize),
    /// An index into [`Draft::parts`].
    Part(usize),
}

pub(super) struct DraftMaterial {
    pub look: Look,
    /// Pictures are loaded later, and only if no reader setting replaces them.
    pub color: Option<Link>,
    /// A grey picture whose dark parts are holes.
    pub mask: Option<Link>,
    pub relief: Option<NamedRelief>,
    pub uv_transform: DAffine2,
    /// The colour map's sampler.
    pub sampler: Sampler,
    pub alpha_cutoff: Option<f32>,
    pub is_see_through: bool,
    /// This is a default material, so vertex colours replace its colour.
    pub is_made_up: bool,
}

/// A picture that a model names or holds.
#[derive(Clone)]
pub(super) enum Link {
    File(String),
    Embedded(Arc<Source>),
}

/// An MTL file's `disp` or `bump`.
pub(super) struct NamedRelief {
    pub file: String,
    pub channel: Option<Channel>,
    /// The surface moves by `base + gain × value`.
    pub base_and_gain: Option<[f64; 2]>,
    pub multiplier: f64,
    /// It came from a `bump` statement, which exporters also use for normal maps.
    pub is_bump: bool,
    pub transform: DAffine2,
    pub wrap: Wrap,
}

impl NamedRelief {
    /// Whether its statement has its own transform or wrap mode. Otherwise it uses the colour map's.
    pub fn lies_apart(&self) -> bool {
        self.transform != DAffine2::IDENTITY || self.wrap != Wrap::Repeat
    }
}

impl DraftMaterial {
    pub fn new(look: Look) -> Self {
        Self {
            look,
            color: None,
            mask: None,
            relief: None,
            uv_transform: DAffine2::IDENTITY,
            sampler: Sampler::default(),
            alpha_cutoff: None,
            is_see_through: false,
            is_made_up: false,
        }
    }

    /// The default material, for faces that have none.
    pub fn clay(name: &str) -> Self {
        let mut look: Look = Look::named(name);
        look.set_factor([0.6, 0.56, 0.5, 1.0]);
        Self { is_made_up: true, ..Self::new(look) }
    }
}

impl Face {
    /// A face with only positions, in material 0 and smoothing group 1.
    pub fn new(positions: impl IntoIterator<Item = DVec3>, place: Place) -> Self {
        Self {
            positions: positions.into_iter().collect(),
            uvs: SmallVec::new(),
            normals: SmallVec::new(),
            others: Vec::new(),
            height_uvs: Vec::new(),
            material: 0,
            smoothing: 1,
            place,
        }
    }

    pub fn other(&self, set: Set) -> Option<&[DVec4]> {
        self.others.iter().find(|(own, _)| *own == set).map(|(_, values)| &values[..])
    }

    /// The texture coordinates that the height map uses.
    pub fn relief_uvs(&self) -> &[DVec2] {
        if self.height_uvs.is_empty() { &self.uvs } else { &self.height_uvs }
    }

    /// The normal, with a length of twice the area.
    pub fn area(&self) -> DVec3 {
        let spokes = || self.positions.iter().map(|&position| position - self.positions[0]);
        spokes().zip(spokes().skip(1)).map(|(a, b)| a.cross(b)).sum()
    }
}

impl Draft {
    pub fn new(available: Files, path: &Path) -> Self {
        Self {
            faces: Vec::new(),
            materials: Vec::new(),
            parts: Vec::new(),
            warnings: Vec::new(),
            available,
            folder: path.parent().unwrap_or(path).into(),
            files: vec![path.into()],
            hierarchy: Hierarchy::default(),
            credits: Value::Null,
            unkept: BTreeSet::new(),
            has_linear_colors: false,
            has_nodes: false,
            opened: FxHashMap::default(),
        }
    }

    /// Reserves memory for `count` faces, or fails if they exceed the limit or the memory.
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        check_faces(count)?;
        self.faces.try_reserve_exact(count).map_err(|_| too_many(format!("{count} need more memory than is available")))
    }

    pub fn push(&mut self, mut face: Face) -> Result<()> {
        if !face.positions.iter().all(|position| position.is_finite()) || !face.uvs.iter().all(|uv| uv.is_finite()) {
            let cause: &str = "a face has a position or texture coordinate that is NaN or infinite";
            return Err(corrupt(self.name_of(face.place), cause));
        }
        // These sets may never be used, so invalid values in them are zeroed instead of rejected.
        let others = face.others.iter_mut().flat_map(|(_, values)| values);
        others
            .filter(|value| !value.abs().cmple(DVec4::splat(limits::TEXTURE_COORDINATE)).all())
            .for_each(|it| *it = DVec4::ZERO);
        // Exporters write NaN or zero where they could not compute a normal.
        if face.normals.iter().any(|normal| normal.try_normalize().is_none()) {
            face.normals.clear();
        }
        self.faces.push(face);
        Ok(())
    }

    pub fn name_of(&self, place: Place) -> String {
        match place {
            Place::Line(line) => format!("line {line}"),
            Place::Number(number) => format!("face {number}"),
            Place::Part(part) => self.parts[part].clone(),
        }
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        let positions = self.faces.iter().flat_map(|face| &face.positions);
        positions.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], &point| [low.min(point), high.max(point)])
    }

    /// Resolves a file name that appears in the model.
    pub fn find(&self, name: &str) -> PathBuf {
        paths::find(&self.available, &self.folder, name)
    }

    /// Reads a linked file, once however often it is named.
    pub fn open(&mut self, link: &Link) -> Result<Arc<Source>> {
        let path: PathBuf = match link {
            Link::File(name) => self.find(name),
            Link::Embedded(source) => return Ok(source.clone()),
        };
        if !self.opened.contains_key(&path) {
            self.opened.insert(path.clone(), Arc::new(Source::read(&self.available, &path)?));
            self.files.push(path.clone());
        }
        Ok(self.opened[&path].clone())
    }
}

fn too_many(cause: String) -> Error {
    Error::new(ErrorKind::LimitExceeded, "faces", cause, "use a coarser model")
}

pub(super) fn check_faces(count: usize) -> Result<()> {
    match count <= limits::POLYGONS {
        true => Ok(()),
        false => Err(too_many(format!("{count} are past the limit of {}", limits::POLYGONS))),
    }
}

/// Twice the signed area of an outline.
pub(super) fn uv_area(uvs: &[DVec2]) -> f64 {
    uvs.windows(2).map(|pair| (pair[0] - uvs[0]).perp_dot(pair[1] - uvs[0])).sum()
}

pub(super) fn corrupt(part: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, part, cause, "repair it, or export the model again")
}
