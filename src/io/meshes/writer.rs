//! The public writer.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use serde_json::Value;

use super::baked::Materials;
use super::content::{Content, Level, Object, Surface};
use super::shading::{Normals, Shading};
use super::up::{Up, Y_TO_Z, turn_y_to_z};
use super::{MeshFormat, baked, glb, left_out, obj, ply, stl, terrain};
use crate::bake::Baked;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, TopView, Wrap};
use crate::io::look::{Look, Picture};
use crate::io::models::Heritage;
use crate::io::{Model, Outputs};
use crate::limits;
use crate::mesh::Mesh;
use crate::mesher::MeshedMap;
use crate::scene::{Scene, box_around};

/// The default colour of a mesh, like that of bare ground.
const GROUND: [f64; 4] = [0.5, 0.46, 0.38, 1.0];

#[derive(Clone)]
enum Input<'a> {
    Mesh(&'a Mesh),
    Terrain(TopView<'a>, Vec<&'a MeshedMap>),
    Baked(Materials, Vec<&'a Baked>),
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
    input: Input<'a>,
    /// The nodes and credits of the model that was baked.
    heritage: Option<Arc<Heritage>>,
    /// The files that the meshes were made from.
    inputs: Vec<PathBuf>,
    color: Option<ColorMap>,
    normals: Normals,
    normal_size: u32,
    compress: bool,
    up: Up,
}

/// A summary of the file that a [`MeshWriter`] wrote.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Written {
    /// Triangles of the finest level.
    pub triangles: usize,
    /// Vertices of the finest level.
    pub vertices: usize,
    /// The size of the finest level's bounding box. `None` for a bake of a model's nodes, where each mesh has its own
    /// space.
    pub size: Option<DVec3>,
    /// Messages for the user about parts of the input that the file omits.
    pub warnings: Vec<String>,
}

impl<'a> MeshWriter<'a> {
    /// A writer of one mesh, with whichever attributes it has.
    pub fn new(mesh: &'a Mesh) -> Self {
        Self::of(Input::Mesh(mesh))
    }

    /// A writer of meshes of the map in `view`, using that view's scales. A GLB holds them all as levels of detail,
    /// finest first, with a normal texture; the other formats hold the first. Meshes without [texture
    /// coordinates](crate::Mesher::uvs) are written unchanged.
    ///
    /// ```no_run
    /// use basrelief::io::MeshWriter;
    /// use basrelief::{HeightMap, Mesher, TopView};
    ///
    /// let map = HeightMap::open("hills.png")?;
    /// let meshed = Mesher::new().height_scale(80.0).uvs(true).mesh(&map)?;
    /// MeshWriter::terrain(TopView::new(&map).height_scale(80.0), [&meshed]).save("hills.glb")?;
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn terrain(view: TopView<'a>, levels: impl IntoIterator<Item = &'a MeshedMap>) -> Self {
        Self::of(Input::Terrain(view, levels.into_iter().collect()))
    }

    /// A writer of bakes of `scene`, with its materials' names, colours and colour maps. A GLB holds them all as levels
    /// of detail, finest first, with normal textures; the other formats hold the first.
    ///
    /// ```no_run
    /// # let scene = basrelief::Scene::new();
    /// let baked = basrelief::Baker::new().tolerance(0.001).bake(&scene)?;
    /// basrelief::io::MeshWriter::baked(&scene, [&baked]).save("wall.glb")?;
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn baked(scene: &Scene, levels: impl IntoIterator<Item = &'a Baked>) -> Self {
        let materials = scene.materials().map(|(id, material)| (id, (material.clone(), Look::of(material))));
        Self::of(Input::Baked(materials.collect(), levels.into_iter().collect()))
    }

    /// As [`baked`](Self::baked), but keeps the data in the model's file: materials, textures, sets of coordinates and
    /// colours, and credits. It never overwrites one of the model's [files](Model::files).
    pub fn baked_model(model: &Model, levels: impl IntoIterator<Item = &'a Baked>) -> Self {
        let look = |id, material| model.looks.get(&id).cloned().unwrap_or_else(|| Look::of(material));
        let materials = model.scene.materials().map(|(id, material)| (id, (material.clone(), look(id, material))));
        let writer: Self = Self::of(Input::Baked(materials.collect(), levels.into_iter().collect()));
        Self { heritage: Some(Arc::clone(&model.heritage)), inputs: model.files.clone(), ..writer }
    }

    fn of(input: Input<'a>) -> Self {
        Self {
            input,
            heritage: None,
            inputs: Vec::new(),
            color: None,
            normals: Normals::default(),
            normal_size: 4096,
            compress: false,
            up: Up::default(),
        }
    }

    /// Gives every triangle this colour map, clamped at its borders as terrain needs.
    pub fn color_map(self, map: &ColorMap) -> Self {
        Self { color: Some(map.clone()), ..self }
    }

    /// The source of the shading normals of a bake or a terrain. The default is [`Normals::Relief`].
    pub fn normals(self, normals: Normals) -> Self {
        Self { normals, ..self }
    }

    /// The maximum side of a normal texture, in texels. The default is 4096.
    pub fn normal_size(self, longest_side: u32) -> Self {
        Self { normal_size: longest_side, ..self }
    }

    /// Compresses a GLB's geometry losslessly with `EXT_meshopt_compression`. Readers must support that extension.
    pub fn compress(self, compress: bool) -> Self {
        Self { compress, ..self }
    }

    /// The file's up axis. The default is [`Up::Y`] in every format; slicers expect [`Up::Z`].
    pub fn up(self, up: Up) -> Self {
        Self { up, ..self }
    }

    /// Writes a file atomically, in the format that its extension names. An OBJ with materials gets an MTL file and
    /// colour maps beside it, named after it.
    ///
    /// # Errors
    /// The extension names no format; the mesh has a bad index, a short attribute or a value that is not finite; or
    /// the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let outputs: Outputs = Outputs::new();
        self.stage(&outputs, path)?;
        outputs.commit()
    }

    /// As [`save`](Self::save), but as part of a set of files that are committed together. Returns a summary of the
    /// file.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn stage(&self, outputs: &Outputs, path: impl AsRef<Path>) -> Result<Written> {
        let path: &Path = path.as_ref();
        let format: MeshFormat = MeshFormat::from_path(path)?;
        outputs.protect(&self.inputs);
        let content: Content<'_> = self.content(format).map_err(|error| error.within(path.display()))?;
        let library: Option<String> = match format {
            MeshFormat::Obj if !content.looks.is_empty() => Some(obj::stage_materials(&content.looks, outputs, path)?),
            _ => None,
        };
        outputs.stage(path, |file| self.encode(format, &content, library.as_deref(), file))?;
        Ok(self.report(format, &content))
    }

    /// Writes to a stream, and returns a summary. An OBJ written this way has no materials.
    ///
    /// # Errors
    /// The mesh is invalid as for [`save`](Self::save), or `out` fails.
    pub fn write(&self, format: MeshFormat, out: impl Write) -> Result<Written> {
        let (content, mut out) = (self.content(format)?, std::io::BufWriter::new(out));
        self.encode(format, &content, None, &mut out).and_then(|()| out.flush()).map_err(|error| {
            Error::new(ErrorKind::Io, "mesh", format!("it cannot be written ({error})"), "write it elsewhere")
        })?;
        Ok(self.report(format, &content))
    }

    fn report(&self, format: MeshFormat, content: &Content<'_>) -> Written {
        let mut warnings: Vec<String> = content.warnings.clone();
        warnings.extend(left_out::warnings(content, format, self.heritage.as_deref(), self.has_nodes()));
        let objects =
            || content.levels.iter().take(1).flat_map(|level| &level.objects).filter(|it| !it.surfaces.is_empty());
        let total = |count: fn(&Surface<'_>) -> usize| objects().flat_map(|object| &object.surfaces).map(count).sum();
        let [low, high] = box_around(objects().flat_map(Object::bounds), 0.0);
        let (triangles, vertices) = (total(|surface| surface.triangles.len()), total(|surface| surface.vertices.len()));
        warnings.extend((triangles == 0).then(|| "it has no triangles".into()));
        Written { triangles, vertices, size: (!self.has_nodes()).then(|| (high - low).max(DVec3::ZERO)), warnings }
    }

    fn has_nodes(&self) -> bool {
        matches!(&self.input, Input::Baked(_, levels) if levels.iter().any(|level| level.has_nodes))
    }

    fn content(&self, format: MeshFormat) -> Result<Content<'a>> {
        let mut content: Content<'a> = self.content_with_y_up(format)?;
        // A model's nodes get a rotated root node instead, which also turns their lights, cameras and animations.
        if self.up == Up::Z && !self.has_nodes() {
            turn_y_to_z(&mut content);
        }
        Ok(content)
    }

    fn content_with_y_up(&self, format: MeshFormat) -> Result<Content<'a>> {
        if !(1..=limits::PICTURE_SIDE).contains(&self.normal_size) {
            return Err(Error::setting(
                "normal size",
                self.normal_size,
                &format!("from 1 to {}", limits::PICTURE_SIDE),
            ));
        }
        let is_glb: bool = format == MeshFormat::Glb;
        let shading: Shading = Shading { normals: is_glb.then_some(self.normals), longest_side: self.normal_size };
        let count: usize = if is_glb { usize::MAX } else { 1 };
        let colored = |mut look: Look, map: &ColorMap| -> Look {
            look.set_factor([1.0; 4]);
            look.set_color(Picture::Pixels(map.clone()), [Wrap::Clamp; 2].into());
            look
        };
        // glTF's default material is a metal.
        let mut ground: Look = Look::named("terrain");
        ground.set_factor(GROUND);
        let ground = |map: Option<&ColorMap>| (is_glb || map.is_some()).then(|| map.into_iter().fold(ground, colored));
        match &self.input {
            Input::Mesh(mesh) => {
                let ground: Option<Look> = ground(self.color.as_ref());
                let surface: Surface<'a> = Surface::new(Cow::Borrowed(mesh), ground.as_ref().map(|_| 0))?;
                let level: Level<'a> = Level { objects: vec![Object::new(vec![surface])], error: 0.0 };
                Ok(Content { levels: vec![level], looks: ground.into_iter().collect(), warnings: Vec::new() })
            }
            Input::Terrain(view, levels) => {
                let (whole, to_color_uv) =
                    self.color.as_ref().and_then(|map| map.uncropped.as_deref()).map(|(map, to)| (map, *to)).unzip();
                let ground: Option<Look> = ground(whole.or(self.color.as_ref()));
                terrain::content(view, &levels[..count.min(levels.len())], ground, to_color_uv, shading)
            }
            Input::Baked(materials, levels) => {
                self.check_nodes(levels, is_glb)?;
                let mut content: Content<'a> = baked::content(&levels[..count.min(levels.len())], materials, shading)?;
                content.looks = content.looks.into_iter().map(|look| self.color.iter().fold(look, colored)).collect();
                Ok(content)
            }
        }
    }

    fn check_nodes(&self, levels: &[&Baked], is_glb: bool) -> Result<()> {
        let shapes: Option<usize> = self.heritage.as_ref().map(|heritage| heritage.hierarchy.shapes.len());
        if !self.has_nodes() || (is_glb && levels.iter().all(|it| it.has_nodes && Some(it.solids.len()) == shapes)) {
            return Ok(());
        }
        let cause: &str = "a bake of a model's nodes needs that model, and a GLB";
        Err(Error::new(ErrorKind::Unsupported, "mesh", cause, "write it with `baked_model`, or bake the whole scene"))
    }

    fn encode(
        &self,
        format: MeshFormat,
        content: &Content<'_>,
        library: Option<&str>,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let credits: &Value = self.heritage.as_ref().map_or(&Value::Null, |heritage| &heritage.credits);
        let hierarchy = self.heritage.as_ref().filter(|_| self.has_nodes()).map(|heritage| &heritage.hierarchy);
        let turn: Option<[f64; 4]> = (self.up == Up::Z && self.has_nodes()).then_some(Y_TO_Z);
        match format {
            MeshFormat::Glb => glb::write(content, credits, hierarchy, turn, self.compress, out),
            MeshFormat::Obj => obj::write(content, credits["asset"]["copyright"].as_str(), library, out),
            MeshFormat::Ply => ply::write(content, credits["asset"]["copyright"].as_str(), out),
            MeshFormat::Stl => stl::write(content.finest().0, out),
        }
    }
}

impl std::fmt::Debug for MeshWriter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "MeshWriter({:?}, compress: {})", self.normals, self.compress)
    }
}
