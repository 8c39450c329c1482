//! Loads a scene from a model or a height map, according to the flags.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use basrelief::io::{HeightFile, Model};
use basrelief::{ColorMap, HeightMap, Layers, Material, MaterialId, Polygon, Scene, Wrap};
use clap::Args;

use crate::failure::{Failure, Outcome};
use crate::layer_flags::LayerFlags;
use crate::map_flags::MapFlags;
use crate::model_flags::{ModelFlags, is_model};
use crate::report::Report;
use crate::terrain_scale::{TerrainScale, Wanted};
use crate::typed;

/// The flags of the commands that draw a model or a terrain.
#[derive(Args)]
pub struct SceneFlags {
    /// A model (OBJ, glTF, GLB, STL or PLY), or a height map to draw as terrain
    #[arg(value_name = "MODEL|MAP")]
    pub input: PathBuf,

    /// World units between a terrain's samples, or as in 30x25 [default: the file's own, else 1]
    #[arg(long, value_name = "C", value_parser = typed::cell_size, help_heading = "Height map")]
    cell_size: Option<[f64; 2]>,

    /// Keep the relief from passing through the far side of thin parts, as a bake does
    #[arg(long, help_heading = "Model")]
    limit_depth: bool,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    layers: LayerFlags,
}

/// A scene that is ready to draw.
pub struct Loaded {
    pub scene: Scene,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub pyramid_time: Duration,
}

impl SceneFlags {
    pub fn load(&self, report: &mut Report) -> Outcome<Loaded> {
        if !is_model(&self.input) {
            return self.load_terrain(report);
        }
        if self.cell_size.is_some() {
            return Err(Failure::usage("--cell-size", "it is for terrain, and this is a model", "use --uv-scale"));
        }
        if let Some(flag) = self.layers.given() {
            return Err(Failure::usage(
                flag,
                "it is for terrain, and this is a model",
                "leave it out, or name a height map",
            ));
        }
        let mut model: Model = self.model.load(&self.input, true, report)?;
        if self.limit_depth {
            model.scene.limit_depth();
        }
        if model.reliefs.is_empty() {
            report.warn("no material has a height map, so the model is plain; give one with --height");
        }
        Ok(Loaded { scene: model.scene, files: model.files, pyramid_time: model.pyramid_time })
    }

    fn load_terrain(&self, report: &mut Report) -> Outcome<Loaded> {
        let maps: &MapFlags = &self.model.maps;
        if let Some(flag) = self.model.given_for_models().or(self.limit_depth.then_some("--limit-depth")) {
            let cause: String = format!("it is for models, and {} is a height map", self.input.display());
            return Err(Failure::usage(flag, cause, "leave it out, or name a model"));
        }
        let mut file: HeightFile = maps.open(&self.input)?;
        let color: Option<ColorMap> = maps.terrain_color(&mut file)?;
        let read: HeightMap = report.height_file(&self.input, file);
        let map: HeightMap = maps.filters.apply(read, [Wrap::Clamp; 2])?;
        let wanted: Wanted = Wanted { cell_size: self.cell_size, ..maps.wanted_scale(&map)? };
        let scale: TerrainScale = TerrainScale::choose(&map, wanted, report);
        let size: [f64; 2] =
            [0, 1].map(|axis| f64::from([map.width(), map.height()][axis] - 1) * scale.cell_size[axis]);
        let rise: f64 = map.range().map_or(0.0, |[low, high]| f64::from(high - low) * scale.height_scale.abs());
        let layers: Layers = self.layers.load(size, rise, report)?;
        let mut material: Material = Material::terrain(map).height_scale(scale.height_scale).layers(layers);
        material = match color {
            Some(color) => material.color_map(color),
            None => material.tint([0.5, 0.46, 0.38, 1.0]),
        };
        material =
            self.model.alpha_cutoff.iter().fold(material, |material, &cutoff| material.alpha_cutoff(cutoff as f32));

        let mut scene: Scene = Scene::new();
        let about =
            |error: basrelief::Error| self.layers.blame(&error).unwrap_or_else(|| Failure::about(&self.input, error));
        let start: Instant = Instant::now();
        let id: MaterialId = scene.add_material(material).map_err(about)?;
        let pyramid_time: Duration = start.elapsed();
        scene.add_polygon(Polygon::ground(size), id).map_err(about)?;
        let files = [self.input.clone()].into_iter().chain(maps.color_files()).chain(self.layers.files());
        Ok(Loaded { scene, files: files.collect(), pyramid_time })
    }
}
