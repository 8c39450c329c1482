//! The flags of `basrelief mesh`.

use std::path::PathBuf;

use basrelief::limits;
use clap::Args;

use crate::asset_flags::AssetFlags;
use crate::map_flags::{MapFlags, WrapName};
use crate::typed;

/// Turn a height map into a terrain mesh
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief mesh dem.tif -o dem.glb --height-scale 1 --error 2
  basrelief mesh N46E007.hgt -o print.stl --width 150 --exaggeration 2 --base 3 --max-triangles 500k")]
pub struct Flags {
    /// Height map: PNG, JPEG, TGA, BMP, WebP, PGM, DDS, KTX2, TIFF, GeoTIFF, EXR, Esri ASCII, RAW or SRTM .hgt
    pub(super) map: PathBuf,

    /// Largest distance from any sample, in output units [default: 0.5% of the relief]
    #[arg(long, value_name = "E", value_parser = typed::not_negative)]
    pub(super) error: Option<f64>,

    /// World units between samples, or between columns and rows as in 30x25 [default: the file's own, else 1]
    #[arg(long, value_name = "C", value_parser = typed::cell_size)]
    pub(super) cell_size: Option<[f64; 2]>,

    /// Longest edge seen from above, for a mesh that will be bent
    #[arg(long, value_name = "L", value_parser = typed::positive)]
    pub(super) longest_edge: Option<f64>,

    /// Keep every border sample, so that separately meshed tiles meet exactly
    #[arg(long, alias = "locked-borders", conflicts_with = "quantize")]
    pub(super) lock_borders: bool,

    /// Hang a skirt this deep from the border, to hide gaps between tiles
    #[arg(long, value_name = "DEPTH", value_parser = typed::positive, conflicts_with_all = ["base", "floor"])]
    pub(super) skirt: Option<f64>,

    /// Do not mesh this many samples on each side; they overlap the neighbouring tiles, so that the shading matches
    #[arg(long, value_name = "N", value_parser = typed::count_in(0, limits::MAP_SIDE))]
    #[arg(conflicts_with_all = ["border", "wrap"])]
    pub(super) overlap: Option<u32>,

    /// Leave out the ground where the colour map's alpha is below this, from 0 to 1
    #[arg(long, value_name = "A", value_parser = typed::share, requires = "color")]
    pub(super) alpha_cutoff: Option<f64>,

    /// Surround the map with a flat border this many samples wide
    #[arg(long, value_name = "N", value_parser = typed::count_in(0, limits::MAP_SIDE))]
    pub(super) border: Option<u32>,

    /// The map value of that border [default: the lowest]
    #[arg(long, value_name = "V", value_parser = typed::finite, requires = "border")]
    pub(super) border_height: Option<f64>,

    /// Write positions only, without normals and texture coordinates
    #[arg(long, conflicts_with = "color")]
    pub(super) positions_only: bool,

    /// The wrap mode at the map's borders, for --blur and for normals [default: clamp]
    #[arg(long)]
    pub(super) wrap: Option<WrapName>,

    #[command(flatten)]
    pub(super) asset: AssetFlags,

    #[command(flatten)]
    pub(super) heights: MapFlags,

    #[command(flatten)]
    pub(super) print: PrintFlags,

    #[command(flatten)]
    pub(super) pictures: PictureFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Printing")]
pub(super) struct PrintFlags {
    /// Scale the whole terrain to this size from west to east; slicers read it as millimetres
    #[arg(long, value_name = "W", value_parser = typed::positive)]
    pub(super) width: Option<f64>,

    /// Multiply the heights by this; 1 is true to scale [default: enough for visible relief]
    #[arg(long, alias = "exaggerate", value_name = "K", value_parser = typed::positive)]
    pub(super) exaggeration: Option<f64>,

    /// Close the mesh, with a floor this far below the lowest sample
    #[arg(long, value_name = "THICKNESS", value_parser = typed::positive)]
    pub(super) base: Option<f64>,

    /// Close the mesh, with a floor at this height in output units, so that tiles share one floor level
    #[arg(long, value_name = "Y", value_parser = typed::finite, conflicts_with = "base")]
    pub(super) floor: Option<f64>,

    /// Leave the enclosed voids of a closed mesh open, instead of interpolating them from their edges
    #[arg(long)]
    pub(super) keep_holes: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Pictures from above")]
pub(super) struct PictureFlags {
    /// Also write a normal map, with green towards the first row
    #[arg(long, value_name = "PNG", value_parser = typed::png_path())]
    pub(super) normal_map: Option<PathBuf>,

    /// Also write a hillshade
    #[arg(long, value_name = "PNG", value_parser = typed::png_path())]
    pub(super) hillshade: Option<PathBuf>,

    /// Also write the mesh's edges over a hillshade
    #[arg(long, value_name = "PNG", value_parser = typed::png_path())]
    pub(super) wireframe: Option<PathBuf>,

    /// The hillshade's light direction, in degrees: clockwise from north, and above the horizon
    #[arg(long, value_name = "AZIMUTH,ALTITUDE", value_parser = typed::numbers::<2>, default_value = "315,45")]
    pub(super) sun: [f64; 2],
}
