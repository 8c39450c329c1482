//! The flags that every command has: how a height map is read, filtered, scaled and coloured.

use std::path::{Path, PathBuf};

use basrelief::io::{Channel, Encoding, Files, HeightFile, HeightReader, MeshFormat};
use basrelief::{ColorMap, Effort, HeightMap, Wrap, limits};
use clap::{Args, ValueEnum};

use crate::failure::{Failure, Outcome, reading};
use crate::terrain_scale::Wanted;
use crate::typed::{self, Named};

#[derive(Clone, Copy, ValueEnum)]
pub enum ChannelName {
    #[value(alias = "red")]
    R,
    #[value(alias = "green")]
    G,
    #[value(alias = "blue")]
    B,
    #[value(alias = "alpha")]
    A,
    /// The brightness
    Luma,
}

impl From<ChannelName> for Channel {
    fn from(name: ChannelName) -> Self {
        match name {
            ChannelName::R => Self::Red,
            ChannelName::G => Self::Green,
            ChannelName::B => Self::Blue,
            ChannelName::A => Self::Alpha,
            ChannelName::Luma => Self::Luma,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum WrapName {
    Repeat,
    Clamp,
    Mirror,
}

impl From<WrapName> for Wrap {
    fn from(name: WrapName) -> Self {
        match name {
            WrapName::Repeat => Self::Repeat,
            WrapName::Clamp => Self::Clamp,
            WrapName::Mirror => Self::Mirror,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum EncodingName {
    #[value(aliases = ["terrainrgb", "terrain_rgb", "mapbox"])]
    TerrainRgb,
    Terrarium,
    R8,
    #[value(alias = "r16le")]
    R16,
    R16be,
    #[value(alias = "r32le")]
    R32,
    R32be,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EffortName {
    Fast,
    Balanced,
    Best,
}

impl From<EffortName> for Effort {
    fn from(name: EffortName) -> Self {
        match name {
            EffortName::Fast => Self::Fast,
            EffortName::Balanced => Self::Balanced,
            EffortName::Best => Self::Best,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Height map")]
pub struct MapFlags {
    /// World units per unit of map value; in a model, NAME=S is for one material [default: visible relief]
    #[arg(long, value_name = "S", value_parser = typed::named(typed::finite))]
    pub height_scale: Vec<Named<f64>>,

    /// Colour map; in a model, NAME=IMAGE is for one material
    #[arg(long, alias = "colour", value_name = "IMAGE", value_parser = typed::named_path())]
    pub color: Vec<Named<PathBuf>>,

    /// The channel that holds the heights of a coloured picture
    #[arg(long)]
    channel: Option<ChannelName>,

    /// How a packed or headerless file stores its heights
    #[arg(long)]
    encoding: Option<EncodingName>,

    /// The size of a headerless file that is not square
    #[arg(long, value_name = "WxH", value_parser = typed::size_up_to(limits::MAP_SIDE))]
    raw_size: Option<[u32; 2]>,

    /// The stored value that marks holes, for a file that does not declare it
    #[arg(long, alias = "no-data", value_name = "V", value_parser = typed::any_number)]
    nodata: Option<f64>,

    #[command(flatten)]
    pub filters: Filters,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Filters, applied in this order")]
pub struct Filters {
    /// Stretch the values to run from 0 to 1
    #[arg(long)]
    auto_level: bool,

    /// Invert the heights
    #[arg(long)]
    invert: bool,

    /// Gaussian blur, by its standard deviation in samples
    #[arg(long, value_name = "SIGMA", value_parser = typed::not_negative)]
    blur: Option<f64>,

    /// Raise the values to this power; above 1 sharpens peaks
    #[arg(long, value_name = "G", value_parser = typed::positive)]
    gamma: Option<f64>,
}

impl MapFlags {
    pub fn reader(&self) -> HeightReader {
        let mut reader: HeightReader =
            self.channel.map(Into::into).into_iter().fold(HeightReader::new(), HeightReader::channel);
        if let Some(encoding) = self.encoding {
            reader = reader.encoding(match encoding {
                EncodingName::TerrainRgb => Encoding::TerrainRgb,
                EncodingName::Terrarium => Encoding::Terrarium,
                EncodingName::R8 => Encoding::R8,
                EncodingName::R16 => Encoding::R16,
                EncodingName::R16be => Encoding::R16BigEndian,
                EncodingName::R32 => Encoding::R32,
                EncodingName::R32be => Encoding::R32BigEndian,
            });
        }
        reader = self.nodata.into_iter().fold(reader, HeightReader::nodata);
        self.raw_size.into_iter().fold(reader, |reader, [width, height]| reader.raw_size(width, height))
    }

    pub fn open(&self, path: &Path) -> Outcome<HeightFile> {
        crate::memory::blame(path);
        reading(|| self.reader().open_in(&Files::disk(), path))
    }

    pub fn color_files(&self) -> impl Iterator<Item = PathBuf> {
        self.color.iter().map(|color| color.value.clone())
    }

    /// The scale settings that these flags give for a terrain. `map` has been read and filtered with them.
    pub fn wanted_scale(&self, map: &HeightMap) -> Outcome<Wanted> {
        let is_packed: bool = matches!(self.encoding, Some(EncodingName::TerrainRgb | EncodingName::Terrarium));
        let is_measured: bool = (is_packed || map.cell_size().is_some()) && !self.filters.auto_level;
        let height_scale: Option<f64> = for_terrain("--height-scale", &self.height_scale)?.copied();
        Ok(Wanted { height_scale, is_measured, ..Wanted::default() })
    }

    pub fn terrain_color(&self, heights: &mut HeightFile) -> Outcome<Option<ColorMap>> {
        let read = |path: &PathBuf| reading(|| heights.open_colors_in(&Files::disk(), path));
        for_terrain("--color", &self.color)?.map(read).transpose()
    }
}

/// A flag's last value. Fails if any value names a material.
fn for_terrain<'a, T>(flag: &str, values: &'a [Named<T>]) -> Outcome<Option<&'a T>> {
    match values.iter().find_map(|value| value.material.as_ref()) {
        Some(name) => Err(Failure::usage(flag, format!("a terrain has no material {name:?}"), "give just the value")),
        None => Ok(values.last().map(|named| &named.value)),
    }
}

impl Filters {
    pub fn apply(&self, mut map: HeightMap, wrap: [Wrap; 2]) -> basrelief::Result<HeightMap> {
        if self.auto_level {
            map = map.auto_leveled();
        }
        if self.invert {
            map = map.inverted();
        }
        if let Some(sigma) = self.blur {
            map = map.blurred_wrapping(sigma, wrap)?;
        }
        self.gamma.map_or(Ok(map.clone()), |exponent| map.with_gamma(exponent))
    }
}

/// Rejects a flag that was `given` for a format other than GLB.
pub fn require_glb(flag: &str, given: bool, format: MeshFormat) -> Outcome {
    match given && format != MeshFormat::Glb {
        true => Err(Failure::usage(flag, "it needs a GLB output", "end the output's name in .glb")),
        false => Ok(()),
    }
}
