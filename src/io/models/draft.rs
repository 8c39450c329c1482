//! A model as its file gives it, whatever the format.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::paths;
use crate::error::{Error, ErrorKind, Result};
use crate::height::Wrap;
use crate::io::Channel;
use crate::io::look::Look;
use crate::io::source::Source;
use crate::limits;

pub(super) struct Draft {
    pub faces: Vec<Face>,
    pub materials: Vec<DraftMaterial>,
    /// The names of the runs of faces, for messages.
    pub parts: Vec<String>,
    pub warnings: Vec<String>,
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
    opened: FxHashMap<PathBuf, Arc<Source>>,
}

/// In world space, counter-clockwise from the front. `uvs` and `normals` are empty where the file has none.
pub(super) struct Face {
    pub positions: SmallVec<[DVec3; 4]>,
    pub uvs: SmallVec<[DVec2; 4]>,
    pub normals: SmallVec<[DVec3; 4]>,
    pub material: usize,
    /// Faces of one group may be smoothed together; 0 is no group.
    pub smoothing: u32,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(usize),
    /// An index into [`Draft::parts`].
    Part(usize),
}

pub(super) struct DraftMaterial {
    pub look: Look,
    /// Pictures are read only once it is known that nothing replaces them.
    pub color: Option<Link>,
    /// A grey picture whose dark parts are holes.
    pub mask: Option<Link>,
    pub relief: Option<NamedRelief>,
    pub uv_transform: DAffine2,
    pub wrap: [Wrap; 2],
    pub alpha_cutoff: Option<f32>,
    pub is_see_through: bool,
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
    /// Exporters also write normal maps under `bump`.
    pub may_be_normals: bool,
}

impl DraftMaterial {
    pub fn new(look: Look) -> Self {
        let (uv_transform, wrap) = (DAffine2::IDENTITY, [Wrap::Repeat; 2]);
        Self {
            look,
            color: None,
            mask: None,
            relief: None,
            uv_transform,
            wrap,
            alpha_cutoff: None,
            is_see_through: false,
        }
    }

    /// For faces that the file gives no material.
    pub fn clay(name: &str) -> Self {
        let mut look: Look = Look::named(name);
        look.set_factor([0.6, 0.56, 0.5, 1.0]);
        Self::new(look)
    }
}

impl Face {
    /// Along the normal, and twice as long as the area.
    pub fn area(&self) -> DVec3 {
        let spokes = || self.positions.iter().map(|&position| position - self.positions[0]);
        spokes().zip(spokes().skip(1)).map(|(a, b)| a.cross(b)).sum()
    }
}

impl Draft {
    pub fn new(path: &Path) -> Self {
        Self {
            faces: Vec::new(),
            materials: Vec::new(),
            parts: Vec::new(),
            warnings: Vec::new(),
            folder: path.parent().unwrap_or(path).into(),
            files: vec![path.into()],
            opened: FxHashMap::default(),
        }
    }

    /// Makes room for `count` faces, or refuses them.
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        let refuse = |cause: String| Error::new(ErrorKind::LimitExceeded, "faces", cause, "use a coarser model");
        if count > limits::POLYGONS {
            return Err(refuse(format!("{count} are past the limit of {}", limits::POLYGONS)));
        }
        self.faces.try_reserve_exact(count).map_err(|_| refuse(format!("{count} need more memory than is available")))
    }

    pub fn push(&mut self, mut face: Face) -> Result<()> {
        if !face.positions.iter().all(|position| position.is_finite()) || !face.uvs.iter().all(|uv| uv.is_finite()) {
            let cause: &str = "a face has a position or texture coordinate that is NaN or infinite";
            return Err(corrupt(self.name_of(face.place), cause));
        }
        // Exporters write NaN or zero where they could work out no normal.
        if face.normals.iter().any(|normal| normal.try_normalize().is_none()) {
            face.normals.clear();
        }
        self.faces.push(face);
        Ok(())
    }

    pub fn name_of(&self, place: Place) -> String {
        match place {
            Place::Line(line) => format!("line {line}"),
            Place::Part(part) => self.parts[part].clone(),
        }
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        let positions = self.faces.iter().flat_map(|face| &face.positions);
        positions.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], &point| [low.min(point), high.max(point)])
    }

    /// Reads a linked file, once however often it is named.
    pub fn open(&mut self, link: &Link) -> Result<Arc<Source>> {
        let path: PathBuf = match link {
            Link::File(name) => paths::find(&self.folder, name),
            Link::Embedded(source) => return Ok(source.clone()),
        };
        if !self.opened.contains_key(&path) {
            self.opened.insert(path.clone(), Arc::new(Source::read(&path)?));
            self.files.push(path.clone());
        }
        Ok(self.opened[&path].clone())
    }
}

pub(super) fn corrupt(part: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, part, cause, "mend it, or export the model again")
}

/// UTF-8, or UTF-16 after a byte-order mark, or else the code page of western Windows.
pub(super) fn text_of(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0
}
