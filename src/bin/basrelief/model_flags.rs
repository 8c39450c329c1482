//! The flags for reading a model and mapping its relief.

use std::path::{Path, PathBuf};

use basrelief::io::{Channel, HeightReader, Model, ModelReader, Projection, Relief};
use basrelief::{ColorMap, Hold};
use clap::{Args, ValueEnum};

use crate::failure::{Failure, Outcome, reading};
use crate::map_flags::{ChannelName, Filters, MapFlags, WrapName};
use crate::outlines::outlines;
use crate::report::Report;
use crate::typed::{self, Named};
use crate::words::{count, number};

#[derive(Clone, Copy, ValueEnum)]
enum ProjectionName {
    Box,
    Planar,
    Cylindrical,
    /// As box, but without visible steps on rounded surfaces; for heights only
    #[value(alias = "triplanar")]
    Blended,
}

impl From<ProjectionName> for Projection {
    fn from(name: ProjectionName) -> Self {
        match name {
            ProjectionName::Box => Self::Box,
            ProjectionName::Planar => Self::Planar,
            ProjectionName::Cylindrical => Self::Cylindrical,
            ProjectionName::Blended => Self::Blended,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// Height map for every material, or as NAME=MAP for one; may be repeated [default: an MTL file's disp or bump]
    #[arg(long, value_name = "MAP", value_parser = typed::named_path())]
    height: Vec<Named<PathBuf>>,

    /// The map value that gives no displacement, or as NAME=M for one material [default: 0.5]
    #[arg(long, value_name = "M", value_parser = typed::named(typed::finite))]
    midlevel: Vec<Named<f64>>,

    /// Height scale as a fraction of a repeat's width on each face, or as NAME=SHARE; --height-scale then caps it
    #[arg(long, value_name = "SHARE", value_parser = typed::named(typed::positive))]
    relative_depth: Vec<Named<f64>>,

    /// Multiply texture coordinates
    #[arg(long, value_name = "K", value_parser = typed::finite)]
    uv_scale: Option<f64>,

    /// The maps' wrap mode outside 0 to 1 [default: the model's own, else repeat]
    #[arg(long)]
    pub wrap: Option<WrapName>,

    /// Fade the relief out over this distance where it meets a plain face
    #[arg(long, value_name = "WIDTH", value_parser = typed::not_negative)]
    edge_fade: Option<f64>,

    /// Cut holes where the colour map's alpha is below this, from 0 to 1
    #[arg(long, value_name = "A", value_parser = typed::share)]
    pub alpha_cutoff: Option<f64>,

    /// In a model without normals, faces that meet at up to this angle are smoothed [default: 40]
    #[arg(long, value_name = "DEG", value_parser = typed::angle_in(0.0, 180.0))]
    crease_angle: Option<f64>,

    /// Project texture coordinates onto every face [default: box, on faces that have none]
    #[arg(long)]
    projection: Option<ProjectionName>,

    /// Project coordinates for the height map only; the colour map keeps its own
    #[arg(long, value_name = "PROJECTION", help_heading = OWN)]
    height_projection: Option<ProjectionName>,

    /// The width of one projected repeat in world units; without a projection, it implies --height-projection box
    #[arg(long, value_name = "WIDTH", value_parser = typed::positive, help_heading = OWN)]
    repeat_size: Option<f64>,

    /// Use this set of the model's texture coordinates for the height map, counted from 0
    #[arg(long, value_name = "N", value_parser = typed::count_in(0, 7), help_heading = OWN)]
    height_uv_set: Option<u32>,

    /// Multiply only the height map's coordinates
    #[arg(long, value_name = "K", value_parser = typed::finite, help_heading = OWN)]
    height_uv_scale: Option<f64>,

    /// Scale the relief by a picture that uses the colour map's coordinates, or as NAME=IMAGE for one material
    #[arg(long, value_name = "IMAGE", value_parser = typed::named_path(), help_heading = OWN)]
    mask: Vec<Named<PathBuf>>,

    /// Scale the relief by this channel of the vertex colours
    #[arg(long, value_name = "CHANNEL", help_heading = OWN)]
    vertex_mask: Option<ChannelName>,

    /// Fade the relief out at faces of the bounding box, or at open borders, so that pieces fit: x,-y,all,borders
    #[arg(long, value_name = "FACES", value_parser = typed::hold, help_heading = "Modular pieces")]
    hold: Option<Hold>,

    /// The distance over which --hold fades the relief out [default and least: about twice its depth]
    #[arg(long, value_name = "WIDTH", value_parser = typed::not_negative, requires = "hold", help_heading = "Modular pieces")]
    hold_width: Option<f64>,

    #[command(flatten)]
    pub maps: MapFlags,
}

const OWN: &str = "Relief with its own mapping";

/// Whether a path has the extension of a model format, supported or not.
pub fn is_model(path: &Path) -> bool {
    typed::has_extension(path, &["obj", "gltf", "glb", "vrm", "fbx", "dae", "blend", "stl", "ply", "usdz"])
}

/// Applies each of a flag's values, to every material or to the one that it names.
fn each<T: Clone, U>(
    reader: ModelReader,
    values: &[Named<T>],
    mut read: impl FnMut(T) -> Outcome<U>,
    all: fn(ModelReader, U) -> ModelReader,
    one: fn(ModelReader, String, U) -> ModelReader,
) -> Outcome<ModelReader> {
    values.iter().cloned().try_fold(reader, |reader, Named { material, value }| {
        Ok(match material {
            Some(material) => one(reader, material, read(value)?),
            None => all(reader, read(value)?),
        })
    })
}

impl ModelFlags {
    /// The first given flag that does not apply to a terrain.
    pub fn given_for_models(&self) -> Option<&'static str> {
        let flags: [(&str, bool); 15] = [
            ("--height", !self.height.is_empty()),
            ("--midlevel", !self.midlevel.is_empty()),
            ("--relative-depth", !self.relative_depth.is_empty()),
            ("--uv-scale", self.uv_scale.is_some()),
            ("--wrap", self.wrap.is_some()),
            ("--edge-fade", self.edge_fade.is_some()),
            ("--crease-angle", self.crease_angle.is_some()),
            ("--projection", self.projection.is_some()),
            ("--height-projection", self.height_projection.is_some()),
            ("--repeat-size", self.repeat_size.is_some()),
            ("--height-uv-set", self.height_uv_set.is_some()),
            ("--height-uv-scale", self.height_uv_scale.is_some()),
            ("--mask", !self.mask.is_empty()),
            ("--vertex-mask", self.vertex_mask.is_some()),
            ("--hold", self.hold.is_some()),
        ];
        flags.into_iter().find(|(_, given)| *given).map(|(flag, _)| flag)
    }

    pub fn load(&self, path: &Path, instances: bool, report: &mut Report) -> Outcome<Model> {
        let read_heights = |file: PathBuf| Ok(report.height_file(&file, self.maps.open(&file)?));
        let mut reader: ModelReader = self.reader()?.instances(instances);
        reader = each(reader, &self.height, read_heights, ModelReader::height_map, ModelReader::height_map_for)?;
        let read_color = |file: PathBuf| reading(|| ColorMap::open(file));
        reader = each(reader, &self.maps.color, read_color, ModelReader::color_map, ModelReader::color_map_for)?;
        let read_mask = |file: PathBuf| reading(|| HeightReader::new().channel(Channel::Luma).open(file));
        reader = each(reader, &self.mask, read_mask, ModelReader::mask_map, ModelReader::mask_map_for)?;
        crate::memory::blame(path);
        let mut model: Model = reading(|| reader.open(path))?;
        model
            .files
            .extend([&self.height, &self.maps.color, &self.mask].into_iter().flatten().map(|it| it.value.clone()));
        self.tell(path, &model, report)?;
        Ok(model)
    }

    /// As [`load`](Self::load), but fails if no material has relief.
    pub fn load_with_relief(&self, path: &Path, report: &mut Report) -> Outcome<Model> {
        let model: Model = self.load(path, false, report)?;
        if model.reliefs.is_empty() {
            return Err(Failure::usage(path.display(), "no material has a height map", "give one with --height"));
        }
        Ok(model)
    }

    fn tell(&self, path: &Path, model: &Model, report: &mut Report) -> Outcome {
        let (polygons, materials) = (outlines(&model.scene).count(), model.scene.materials().count());
        let with_relief: usize = model.reliefs.len();
        let text: String = format!("{} polygons; materials with relief: {with_relief} of {materials}", count(polygons));
        report.line("read", format!("{}: {text}", path.display()));
        report.set("polygons", polygons);
        if !model.instances.is_empty() {
            report.set("instances", model.instances.len());
        }
        model.warnings.iter().for_each(|warning| report.warn(format!("{}: {warning}", path.display())));
        model.height_maps.iter().for_each(|(file, map)| report.heights(file.display(), map));
        let settings = |relief: &Relief| (relief.height_scale, relief.midlevel);
        let are_alike: bool = with_relief == materials
            && model.reliefs.iter().all(|it| it.file.is_none() && settings(it) == settings(&model.reliefs[0]));
        for relief in &model.reliefs {
            let name: &str = model.scene.material(relief.material)?.name();
            let is_given =
                |values: &[Named<f64>]| values.iter().any(|it| it.material.as_deref().is_none_or(|it| it == name));
            let origin: &str = match (is_given(&self.relative_depth), is_given(&self.maps.height_scale)) {
                (true, _) => " at most",
                (false, true) => "",
                (false, false) => " (default)",
            };
            let owner: String = if are_alike { String::new() } else { format!("{name:?}: ") };
            let (scale, midlevel) = (number(relief.height_scale), number(relief.midlevel));
            report.line("scale", format!("{owner}height scale {scale}{origin}, midlevel {midlevel}"));
            report.set("height_scale", relief.height_scale);
        }
        Ok(())
    }

    /// A reader with every setting that does not need a file to be loaded.
    fn reader(&self) -> Outcome<ModelReader> {
        let filters: Filters = self.maps.filters;
        let mut reader: ModelReader = ModelReader::new().height_reader(self.maps.reader());
        reader = reader.height_filter(move |map, wrap| filters.apply(map, wrap));
        reader = each(reader, &self.maps.height_scale, Ok, ModelReader::height_scale, ModelReader::height_scale_for)?;
        reader = each(reader, &self.relative_depth, Ok, ModelReader::relative_depth, ModelReader::relative_depth_for)?;
        reader = each(reader, &self.midlevel, Ok, ModelReader::midlevel, ModelReader::midlevel_for)?;
        reader = self.uv_scale.into_iter().fold(reader, ModelReader::uv_scale);
        reader = self.edge_fade.into_iter().fold(reader, ModelReader::edge_fade);
        reader = self.crease_angle.into_iter().fold(reader, ModelReader::crease_angle);
        reader = self.alpha_cutoff.map(|cutoff| cutoff as f32).into_iter().fold(reader, ModelReader::alpha_cutoff);
        reader = self.wrap.map(Into::into).into_iter().fold(reader, ModelReader::wrap);
        reader = self.projection.map(Into::into).into_iter().fold(reader, ModelReader::projection);
        reader = self.height_projection.map(Into::into).into_iter().fold(reader, ModelReader::height_projection);
        reader = self.repeat_size.into_iter().fold(reader, ModelReader::repeat_size);
        reader = self.height_uv_set.map(|set| set as usize).into_iter().fold(reader, ModelReader::height_uv_set);
        reader = self.height_uv_scale.into_iter().fold(reader, ModelReader::height_uv_scale);
        reader = self.vertex_mask.map(Into::into).into_iter().fold(reader, ModelReader::vertex_mask);
        Ok(reader.hold(self.hold.unwrap_or_default().width(self.hold_width.unwrap_or(0.0))))
    }
}
