//! Models from files. Each format fills a `Draft`, which is then completed and turned into a `Scene`.

mod assemble;
mod draft;
mod gltf_data;
mod gltf_material;
mod gltf_nodes;
mod gltf_packed;
mod mtl;
mod obj;
mod paths;
mod projection;
mod smoothing;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;

use self::draft::Draft;
pub use self::projection::Projection;
use super::HeightReader;
use super::look::Look;
use super::source::Source;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, HeightMap, Wrap};
use crate::scene::{MaterialId, ModelId, Scene};

/// A model file that was read.
#[non_exhaustive]
pub struct Model {
    /// Its polygons, in world space and as one [model](crate::Model), and the materials that they use.
    pub scene: Scene,
    /// That model. Its polygons are numbered in the file's order.
    pub id: ModelId,
    /// The settings of each material with relief, defaults included.
    pub reliefs: Vec<Relief>,
    /// What was left out or made up, in words for the user.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// How much of the reading went into the height maps' min/max pyramids, which frames and bakes rest on.
    pub pyramid_time: Duration,
    /// What the file says of each material beyond what the scene keeps.
    pub(super) looks: FxHashMap<MaterialId, Look>,
}

/// How one of a [`Model`]'s materials got its relief.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relief {
    /// The material.
    pub material: MaterialId,
    /// The height map that the model names; `None` for one given to the [`ModelReader`].
    pub file: Option<PathBuf>,
    /// The height scale in use.
    pub height_scale: f64,
    /// The midlevel in use.
    pub midlevel: f64,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({:?}, {} warnings)", self.scene, self.warnings.len())
    }
}

/// Reads OBJ, glTF and GLB. A setting made here replaces the file's own, on every material.
///
/// ```no_run
/// use basrelief::HeightMap;
/// use basrelief::io::ModelReader;
///
/// let bricks = HeightMap::open("bricks.png")?;
/// let house = ModelReader::new().height_map_for("walls", bricks).height_scale(0.03).open("house.glb")?;
/// println!("{} polygons", house.scene.polygons().count());
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelReader {
    height_map: Option<HeightMap>,
    named_maps: Vec<(String, HeightMap)>,
    color_map: Option<ColorMap>,
    height_reader: HeightReader,
    height_scale: Option<f64>,
    midlevel: Option<f64>,
    uv_scale: Option<f64>,
    wrap: Option<Wrap>,
    edge_fade: f64,
    alpha_cutoff: Option<f32>,
    crease_angle: Option<f64>,
    projection: Option<Projection>,
}

impl ModelReader {
    /// A reader that takes everything from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The height map of every material that gets none by name.
    pub fn height_map(self, map: HeightMap) -> Self {
        Self { height_map: Some(map), ..self }
    }

    /// The height map of the material with this name.
    pub fn height_map_for(mut self, material: impl Into<String>, map: HeightMap) -> Self {
        self.named_maps.push((material.into(), map));
        self
    }

    /// The colour map of every material.
    pub fn color_map(self, map: ColorMap) -> Self {
        Self { color_map: Some(map), ..self }
    }

    /// How to read the height maps that an MTL file names.
    pub fn height_reader(self, height_reader: HeightReader) -> Self {
        Self { height_reader, ..self }
    }

    /// World units for one unit of map value. The default makes the relief about 3% as deep as one repeat of the map
    /// is wide, and at most 2% of the model's size.
    pub fn height_scale(self, scale: f64) -> Self {
        Self { height_scale: Some(scale), ..self }
    }

    /// The map value that stays on the polygon. The default is 0.5.
    pub fn midlevel(self, midlevel: f64) -> Self {
        Self { midlevel: Some(midlevel), ..self }
    }

    /// Multiplies texture coordinates, after the file's own transform.
    pub fn uv_scale(self, scale: f64) -> Self {
        Self { uv_scale: Some(scale), ..self }
    }

    /// What the maps show outside texture coordinates 0 to 1.
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: Some(wrap), ..self }
    }

    /// See [`Material::edge_fade`](crate::Material::edge_fade).
    pub fn edge_fade(self, edge_fade: f64) -> Self {
        Self { edge_fade, ..self }
    }

    /// See [`Material::alpha_cutoff`](crate::Material::alpha_cutoff).
    pub fn alpha_cutoff(self, cutoff: f32) -> Self {
        Self { alpha_cutoff: Some(cutoff), ..self }
    }

    /// Where the file has no normals, faces that meet at up to this many degrees are one curved surface. The default
    /// is 40.
    pub fn crease_angle(self, degrees: f64) -> Self {
        Self { crease_angle: Some(degrees), ..self }
    }

    /// Projects texture coordinates onto every face. By default only faces without any get them, by
    /// [`Projection::Box`].
    pub fn projection(self, projection: Projection) -> Self {
        Self { projection: Some(projection), ..self }
    }

    /// Reads a model and the files that it names.
    ///
    /// # Errors
    /// A file is missing, damaged or past the [`limits`](crate::limits); the model needs an extension that is not
    /// supported, or has no faces; no material has a name that was given; or a setting is out of range.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Model> {
        let path: &Path = path.as_ref();
        if let Some(degrees) = self.crease_angle.filter(|degrees| !(0.0..=180.0).contains(degrees)) {
            return Err(Error::setting("crease angle", degrees, "from 0 to 180 degrees"));
        }
        if let Some(scale) = self.uv_scale.filter(|scale| !scale.is_normal()) {
            return Err(Error::setting("uv scale", scale, "a finite number other than 0"));
        }
        let source: Source = Source::read(path)?;
        let mut draft: Draft = Draft::new(path);
        let filled: Result<()> = match source.extension.as_str() {
            "gltf" | "glb" | "vrm" => gltf_nodes::read(&source.bytes, &mut draft),
            "obj" => obj::read(&source.bytes, &mut draft),
            _ => {
                let cause: &str = "its extension names no model format that can be read";
                return Err(source.error(ErrorKind::Unsupported, cause, "export it as .obj, .gltf or .glb"));
            }
        };
        filled.map_err(|error| error.within(&source.name))?;
        if draft.faces.is_empty() {
            return Err(source.error(ErrorKind::Corrupt, "it has no faces", "export it again, as polygons"));
        }
        projection::project(&mut draft, self.projection);
        smoothing::fill_normals(&mut draft.faces, self.crease_angle.unwrap_or(40.0));
        assemble::assemble(self, draft).map_err(|error| error.within(&source.name))
    }
}
