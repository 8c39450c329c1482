//! From a model or a height map, and the flags about it, to a scene.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use basrelief::io::{Model, ModelReader, Projection};
use basrelief::{HeightMap, Material, MaterialId, Polygon, Scene, Wrap};
use clap::{Args, ValueEnum};

use crate::failure::{Failure, Outcome};
use crate::map_flags::{MapFlags, TerrainScale};
use crate::report::{Report, count, number};
use crate::typed;

#[derive(Clone, Copy, ValueEnum)]
enum WrapName {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProjectionName {
    Box,
    Planar,
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// Height map for every material, or as NAME=MAP for one; may be repeated [default: an MTL file's disp or bump]
    #[arg(long, value_name = "MAP")]
    height: Vec<PathBuf>,

    /// The map value that stays on the polygon [default: 0.5]
    #[arg(long, value_name = "M", value_parser = typed::finite)]
    midlevel: Option<f64>,

    /// Multiply texture coordinates
    #[arg(long, value_name = "K", value_parser = typed::finite)]
    uv_scale: Option<f64>,

    /// What the maps show outside 0 to 1 [default: the model's own, else repeat]
    #[arg(long)]
    wrap: Option<WrapName>,

    /// Fade the relief out over this distance where it meets a plain face
    #[arg(long, value_name = "WIDTH", value_parser = typed::not_negative)]
    edge_fade: Option<f64>,

    /// Cut holes where the colour map's alpha is below this, from 0 to 1
    #[arg(long, value_name = "A", value_parser = typed::share)]
    alpha_cutoff: Option<f64>,

    /// In a model without normals, faces that meet at up to this angle are smoothed [default: 40]
    #[arg(long, value_name = "DEG", value_parser = typed::angle_in(0.0, 180.0))]
    crease_angle: Option<f64>,

    /// Project texture coordinates onto every face [default: box, on faces that have none]
    #[arg(long)]
    projection: Option<ProjectionName>,

    #[command(flatten)]
    maps: MapFlags,
}

/// The flags of the commands that draw a model or a terrain.
#[derive(Args)]
pub struct SceneFlags {
    /// A model (OBJ, glTF or GLB), or a height map to draw as terrain
    #[arg(value_name = "MODEL|MAP")]
    pub input: PathBuf,

    /// World units between a terrain's samples, or as in 30x25 [default: the file's own, else 1]
    #[arg(long, value_name = "C", value_parser = typed::cell_size, help_heading = "Height map")]
    cell_size: Option<[f64; 2]>,

    #[command(flatten)]
    model: ModelFlags,
}

/// A scene that is ready to draw.
pub struct Loaded {
    pub scene: Scene,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub pyramid_time: Duration,
}

/// Whether a path names a model, readable or not, and so is no height map.
pub fn is_model(path: &Path) -> bool {
    typed::has_extension(path, &["obj", "gltf", "glb", "vrm", "fbx", "dae", "blend", "stl", "ply", "usdz"])
}

impl SceneFlags {
    pub fn load(&self, report: &mut Report) -> Outcome<Loaded> {
        if !is_model(&self.input) {
            return self.load_terrain(report);
        }
        if self.cell_size.is_some() {
            return Err(Failure::usage("--cell-size", "it is for terrain, and this is a model", "use --uv-scale"));
        }
        let model: Model = self.model.load(&self.input, report)?;
        if model.reliefs.is_empty() {
            report.warn("no material has a height map, so the model is plain; give one with --height");
        }
        Ok(Loaded { scene: model.scene, files: model.files, pyramid_time: model.pyramid_time })
    }

    fn load_terrain(&self, report: &mut Report) -> Outcome<Loaded> {
        let ModelFlags { height, midlevel, uv_scale, wrap, edge_fade, alpha_cutoff, crease_angle, projection, maps } =
            &self.model;
        let for_models: [(&str, bool); 7] = [
            ("--height", !height.is_empty()),
            ("--midlevel", midlevel.is_some()),
            ("--uv-scale", uv_scale.is_some()),
            ("--wrap", wrap.is_some()),
            ("--edge-fade", edge_fade.is_some()),
            ("--crease-angle", crease_angle.is_some()),
            ("--projection", projection.is_some()),
        ];
        if let Some((flag, _)) = for_models.into_iter().find(|(_, given)| *given) {
            let cause: String = format!("it is for models, and {} is a height map", self.input.display());
            return Err(Failure::usage(flag, cause, "leave it out, or name an OBJ, glTF or GLB file"));
        }
        let read: HeightMap = maps.open(&self.input)?;
        report.heights(self.input.display(), &read);
        let map: HeightMap = maps.filtered(read)?;
        let scale: TerrainScale = TerrainScale::choose(&map, maps, self.cell_size, false, report);
        let ground: Polygon = Polygon::terrain(&map, scale.cell_size);
        let mut material: Material = Material::terrain(map).height_scale(scale.height_scale);
        material = match maps.open_color()? {
            Some(color) => material.color_map(color),
            None => material.tint([0.5, 0.46, 0.38, 1.0]),
        };
        material = alpha_cutoff.iter().fold(material, |material, &cutoff| material.alpha_cutoff(cutoff as f32));

        let mut scene: Scene = Scene::new();
        let about = |error: basrelief::Error| Failure::about(&self.input, error);
        let start: Instant = Instant::now();
        let id: MaterialId = scene.add_material(material).map_err(about)?;
        let pyramid_time: Duration = start.elapsed();
        scene.add_polygon(ground, id).map_err(about)?;
        Ok(Loaded { scene, files: [&self.input].into_iter().chain(&maps.color).cloned().collect(), pyramid_time })
    }
}

impl ModelFlags {
    pub fn load(&self, path: &Path, report: &mut Report) -> Outcome<Model> {
        crate::memory::blame(path);
        let mut reader: ModelReader = self.reader();
        let mut files: Vec<PathBuf> = self.maps.color.iter().cloned().collect();
        for argument in &self.height {
            let named: Option<(&str, &str)> = argument.to_str().and_then(|text| text.split_once('='));
            let named: Option<(&str, &str)> = named.filter(|_| !argument.exists());
            let file: &Path = named.map_or(argument, |(_, file)| Path::new(file));
            let read: HeightMap = self.maps.open(file)?;
            report.heights(file.display(), &read);
            reader = match named {
                Some((material, _)) => reader.height_map_for(material, self.maps.filtered(read)?),
                None => reader.height_map(self.maps.filtered(read)?),
            };
            files.push(file.into());
        }
        let mut model: Model = self.maps.open_color()?.into_iter().fold(reader, ModelReader::color_map).open(path)?;
        model.files.extend(files);

        let (polygons, materials) = (model.scene.polygons().count(), model.scene.materials().count());
        let with_relief: usize = model.reliefs.len();
        let text: String = format!("{} polygons; materials with relief: {with_relief} of {materials}", count(polygons));
        report.line("read", format!("{}: {text}", path.display()));
        report.set("polygons", polygons);
        model.warnings.iter().for_each(|warning| report.warn(format!("{}: {warning}", path.display())));
        for relief in &model.reliefs {
            let material: Material = model.scene.material(relief.material)?.clone();
            if let Some((file, map)) = relief.file.as_ref().zip(material.heights()) {
                report.heights(file.display(), map);
                if self.maps.has_filters() {
                    let filtered: Material = material.clone().height_map(self.maps.filtered(map.clone())?);
                    let start: Instant = Instant::now();
                    model.scene.set_material(relief.material, filtered)?;
                    model.pyramid_time += start.elapsed();
                }
            }
            let origin: &str = if self.maps.height_scale.is_none() { " (default)" } else { "" };
            let owner: String = if with_relief < materials || relief.file.is_some() {
                format!("{:?}: ", material.name())
            } else {
                String::new()
            };
            let (scale, midlevel) = (number(relief.height_scale), number(relief.midlevel));
            report.line("scale", format!("{owner}height scale {scale}{origin}, midlevel {midlevel}"));
            report.set("height_scale", relief.height_scale);
        }
        Ok(model)
    }

    fn reader(&self) -> ModelReader {
        let mut reader: ModelReader = ModelReader::new().height_reader(self.maps.reader());
        reader = self.maps.height_scale.into_iter().fold(reader, ModelReader::height_scale);
        reader = self.midlevel.into_iter().fold(reader, ModelReader::midlevel);
        reader = self.uv_scale.into_iter().fold(reader, ModelReader::uv_scale);
        reader = self.edge_fade.into_iter().fold(reader, ModelReader::edge_fade);
        reader = self.crease_angle.into_iter().fold(reader, ModelReader::crease_angle);
        reader = self.alpha_cutoff.map(|cutoff| cutoff as f32).into_iter().fold(reader, ModelReader::alpha_cutoff);
        let wrap: Option<Wrap> = self.wrap.map(|name| match name {
            WrapName::Repeat => Wrap::Repeat,
            WrapName::Clamp => Wrap::Clamp,
            WrapName::Mirror => Wrap::Mirror,
        });
        let projection: Option<Projection> = self.projection.map(|name| match name {
            ProjectionName::Box => Projection::Box,
            ProjectionName::Planar => Projection::Planar,
        });
        reader = wrap.into_iter().fold(reader, ModelReader::wrap);
        projection.into_iter().fold(reader, ModelReader::projection)
    }
}
