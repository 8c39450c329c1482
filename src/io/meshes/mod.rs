//! Meshes to files.

mod glb;
mod obj;
mod ordered;
mod ply;
mod stl;

use std::io::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::ordered::Ordered;
use super::look::{Look, Picture};
use super::source::extension;
use super::{Model, Outputs};
use crate::bake::Baked;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, Wrap};
use crate::mesh::Mesh;
use crate::scene::{MaterialId, Scene};

/// A format for meshes. All have the same coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshFormat {
    /// Binary glTF 2.0: every attribute, materials, textures and levels of detail.
    Glb,
    /// Wavefront OBJ: normals and texture coordinates, with materials and colour maps in files beside it.
    Obj,
    /// Binary PLY: normals and texture coordinates.
    Ply,
    /// Binary STL: triangles only.
    Stl,
}

impl MeshFormat {
    /// The format that a path's extension names, in any case.
    ///
    /// # Errors
    /// It names none.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        match extension(path.as_ref()).as_str() {
            "glb" => Ok(Self::Glb),
            "obj" => Ok(Self::Obj),
            "ply" => Ok(Self::Ply),
            "stl" => Ok(Self::Stl),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                path.as_ref().display(),
                "its extension names no mesh format",
                "end it in .glb, .obj, .ply or .stl",
            )),
        }
    }
}

/// The triangles of one material.
#[derive(Clone, Copy)]
struct Surface<'a> {
    mesh: &'a Mesh,
    look: Option<usize>,
}

/// Writes meshes, with their triangles and vertices ordered for a GPU's caches. Unused vertices are left out.
///
/// ```no_run
/// # let mesh = basrelief::Mesh::new();
/// let grass = basrelief::ColorMap::open("grass.jpg")?;
/// basrelief::io::MeshWriter::new(&mesh).color_map(&grass).save("hills.glb")?;
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct MeshWriter<'a> {
    /// Finest first.
    levels: Vec<Vec<Surface<'a>>>,
    looks: Vec<Look>,
    compress: bool,
    /// The files that the meshes were made from.
    inputs: Vec<PathBuf>,
}

impl<'a> MeshWriter<'a> {
    /// A writer of one mesh, with whichever attributes it has.
    pub fn new(mesh: &'a Mesh) -> Self {
        Self {
            levels: vec![vec![Surface { mesh, look: None }]],
            looks: Vec::new(),
            compress: false,
            inputs: Vec::new(),
        }
    }

    /// A writer of bakes of `scene`, with its materials' names, colours and colour maps. A GLB holds them all as levels
    /// of detail, finest first; the other formats hold the first.
    ///
    /// ```no_run
    /// # let scene = basrelief::Scene::new();
    /// let baked = basrelief::Baker::new().tolerance(0.001).bake(&scene)?;
    /// basrelief::io::MeshWriter::baked(&scene, [&baked]).save("wall.glb")?;
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn baked(scene: &Scene, levels: impl IntoIterator<Item = &'a Baked>) -> Self {
        Self::with_looks(levels, |id| scene.material(id).ok().map(Look::of))
    }

    /// As [`baked`](Self::baked), but each material is as the model's file had it, with all its textures.
    /// Nothing that it writes replaces one of the model's [files](Model::files).
    pub fn baked_model(model: &Model, levels: impl IntoIterator<Item = &'a Baked>) -> Self {
        let look = |id: MaterialId| model.looks.get(&id).cloned().or(model.scene.material(id).ok().map(Look::of));
        Self { inputs: model.files.clone(), ..Self::with_looks(levels, look) }
    }

    fn with_looks(levels: impl IntoIterator<Item = &'a Baked>, look: impl Fn(MaterialId) -> Option<Look>) -> Self {
        let (mut looks, mut places) = (Vec::new(), FxHashMap::<MaterialId, Option<usize>>::default());
        let mut surface = |(id, mesh): (MaterialId, &'a Mesh)| {
            let place = places.entry(id).or_insert_with(|| {
                looks.push(look(id)?);
                Some(looks.len() - 1)
            });
            Surface { mesh, look: *place }
        };
        let levels = levels.into_iter().map(|baked| baked.meshes().map(&mut surface).collect()).collect();
        Self { levels, looks, compress: false, inputs: Vec::new() }
    }

    /// Gives every triangle one material with this colour map, clamped at its borders as terrain needs.
    pub fn color_map(mut self, map: &ColorMap) -> Self {
        let mut look: Look = Look::named("terrain");
        look.set_color(Picture::Pixels(map.clone()), [Wrap::Clamp; 2]);
        self.looks = vec![look];
        self.levels.iter_mut().flatten().for_each(|surface| surface.look = Some(0));
        self
    }

    /// Packs a GLB's geometry, without loss, as `EXT_meshopt_compression`. Whatever reads it must know that extension.
    pub fn compress(self, compress: bool) -> Self {
        Self { compress, ..self }
    }

    /// Writes a file in the format that its extension names, whole or not at all. An OBJ with materials gets an MTL
    /// file and colour maps beside it, named after it.
    ///
    /// # Errors
    /// The extension names no format; the mesh has a bad index, a short attribute or a value that is not finite; or
    /// the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let outputs: Outputs = Outputs::new();
        self.stage(&outputs, path)?;
        outputs.commit()
    }

    /// As [`save`](Self::save), but as part of a set of files that appear together.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn stage(&self, outputs: &Outputs, path: impl AsRef<Path>) -> Result<()> {
        let path: &Path = path.as_ref();
        let format: MeshFormat = MeshFormat::from_path(path)?;
        outputs.protect(&self.inputs);
        let levels: Vec<Vec<Ordered>> = self.ordered(format).map_err(|error| error.within(path.display()))?;
        let library: Option<String> = match format {
            MeshFormat::Obj if !self.looks.is_empty() => Some(obj::stage_materials(&self.looks, outputs, path)?),
            _ => None,
        };
        outputs.stage(path, |file| self.encode(format, &levels, library.as_deref(), file))
    }

    /// Writes to a stream. An OBJ has no materials this way.
    ///
    /// # Errors
    /// The mesh is faulty as for [`save`](Self::save), or `out` fails.
    pub fn write(&self, format: MeshFormat, out: impl Write) -> Result<()> {
        let mut out = std::io::BufWriter::new(out);
        self.encode(format, &self.ordered(format)?, None, &mut out).and_then(|()| out.flush()).map_err(|error| {
            Error::new(ErrorKind::Io, "mesh", format!("it cannot be written ({error})"), "write it elsewhere")
        })
    }

    fn ordered(&self, format: MeshFormat) -> Result<Vec<Vec<Ordered<'a>>>> {
        let levels: usize = if format == MeshFormat::Glb { self.levels.len() } else { 1 };
        let order = |surfaces: &Vec<Surface<'a>>| {
            surfaces.iter().filter(|surface| !surface.mesh.triangles.is_empty()).map(Ordered::new).collect()
        };
        self.levels.iter().take(levels).map(order).collect()
    }

    fn encode(
        &self,
        format: MeshFormat,
        levels: &[Vec<Ordered>],
        library: Option<&str>,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let finest: &[Ordered] = levels.first().map_or(&[], Vec::as_slice);
        match format {
            MeshFormat::Glb => glb::write(levels, &self.looks, self.compress, out),
            MeshFormat::Obj => obj::write(finest, &self.looks, library, out),
            MeshFormat::Ply => ply::write(finest, out),
            MeshFormat::Stl => stl::write(finest, out),
        }
    }
}

impl std::fmt::Debug for MeshWriter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "MeshWriter({} levels, {} materials)", self.levels.len(), self.looks.len())
    }
}

fn write_floats(out: &mut dyn Write, floats: &[f32]) -> std::io::Result<()> {
    floats.iter().try_for_each(|float| out.write_all(&float.to_le_bytes()))
}
