//! `basrelief mesh`.

use std::path::PathBuf;
use std::time::Instant;

use basrelief::io::{MeshFormat, MeshWriter};
use basrelief::{ColorMap, HeightMap, MeshedMap, Mesher, TopView, Wrap, limits};
use clap::Args;

use crate::asset_flags::{AssetFlags, Goal, Reached};
use crate::failure::{Failure, Outcome};
use crate::map_flags::{MapFlags, TerrainScale, WrapName, check_outputs};
use crate::model_flags::is_model;
use crate::report::{Report, count, milliseconds, progress_bar};
use crate::typed;

/// Turn a height map into a terrain mesh
#[derive(Args)]
#[command(after_help = "Examples:
  basrelief mesh dem.tif -o dem.glb --height-scale 1 --error 2
  basrelief mesh hills.png -o print.stl --height-scale 40 --max-triangles 100k --base 5")]
pub struct Flags {
    /// Height map: PNG, JPEG, TGA, BMP, WebP, PGM, DDS, KTX2, TIFF, GeoTIFF, EXR, Esri ASCII, RAW or SRTM .hgt
    map: PathBuf,

    /// Largest distance from any sample, in output units [default: 0.5% of the relief]
    #[arg(long, value_name = "E", value_parser = typed::not_negative)]
    error: Option<f64>,

    /// World units between samples, or between columns and rows as in 30x25 [default: the file's own, else 1]
    #[arg(long, value_name = "C", value_parser = typed::cell_size)]
    cell_size: Option<[f64; 2]>,

    /// Longest edge seen from above, for a mesh that will be bent
    #[arg(long, value_name = "L", value_parser = typed::positive)]
    longest_edge: Option<f64>,

    /// Keep every border sample, so that tiles meshed apart meet exactly
    #[arg(long, alias = "locked-borders", conflicts_with = "quantize")]
    lock_borders: bool,

    /// Hang a skirt this deep from the border, to hide gaps between tiles
    #[arg(long, value_name = "DEPTH", value_parser = typed::positive, conflicts_with = "base")]
    skirt: Option<f64>,

    /// Close the mesh for printing, with a floor this far below the lowest sample
    #[arg(long, value_name = "THICKNESS", value_parser = typed::positive)]
    base: Option<f64>,

    /// Surround the map with a flat border this many samples wide
    #[arg(long, value_name = "N", value_parser = typed::count_in(0, limits::MAP_SIDE))]
    border: Option<u32>,

    /// The map value of that border [default: the lowest]
    #[arg(long, value_name = "V", value_parser = typed::finite, requires = "border")]
    border_height: Option<f64>,

    /// Write positions only, without normals and texture coordinates
    #[arg(long, conflicts_with = "color")]
    positions_only: bool,

    /// What lies past the map's borders, for --blur and for normals [default: clamp]
    #[arg(long)]
    wrap: Option<WrapName>,

    #[command(flatten)]
    asset: AssetFlags,

    #[command(flatten)]
    heights: MapFlags,

    #[command(flatten)]
    pictures: PictureFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Pictures from above")]
struct PictureFlags {
    /// Also write a normal map, with green towards the first row
    #[arg(long, value_name = "PNG", value_parser = typed::png_path())]
    normal_map: Option<PathBuf>,

    /// Also write a hillshade
    #[arg(long, value_name = "PNG", value_parser = typed::png_path())]
    hillshade: Option<PathBuf>,

    /// Also write the mesh's edges over a hillshade
    #[arg(long, value_name = "PNG", value_parser = typed::png_path())]
    wireframe: Option<PathBuf>,

    /// The light of a hillshade, in degrees: clockwise from north, and above the horizon
    #[arg(long, value_name = "AZIMUTH,ALTITUDE", value_parser = typed::numbers::<2>, default_value = "315,45")]
    sun: [f64; 2],
}

const WIREFRAME_SIDE: u32 = 2048;

pub fn run(flags: &Flags, report: &mut Report) -> Outcome {
    let PictureFlags { normal_map, hillshade, wireframe, sun } = &flags.pictures;
    let format: MeshFormat = flags.asset.format()?;
    if is_model(&flags.map) {
        return Err(Failure::usage(flags.map.display(), "it is a model, not a height map", "use `basrelief bake`"));
    }
    let inputs: Vec<PathBuf> = [&flags.map].into_iter().cloned().chain(flags.heights.color_files()).collect();
    check_outputs(
        [&flags.asset.output].into_iter().chain([normal_map, hillshade, wireframe].into_iter().flatten()),
        &inputs,
    )?;
    let read: HeightMap = flags.heights.open(&flags.map, report)?;
    let color: Option<ColorMap> = flags.heights.terrain_color()?;
    let wrap: Wrap = flags.wrap.map_or(Wrap::Clamp, Into::into);

    // The clock covers all the work on the decoded samples, the search for their range included.
    let start: Instant = Instant::now();
    let mut map: HeightMap = flags.heights.filters.apply(read, [wrap; 2])?;
    let tile: bool = flags.lock_borders || flags.skirt.is_some();
    let scale: TerrainScale = TerrainScale::choose(&map, &flags.heights, flags.cell_size, tile, report)?;
    let inner: [u32; 2] = [map.width(), map.height()];
    if let Some(samples) = flags.border {
        let lowest = || map.range().unwrap_or_default()[0];
        map = map.with_border(samples, flags.border_height.map_or_else(lowest, |value| value as f32))?;
    }
    let bar = progress_bar("meshing", 1000);
    let mesh = |goal: Goal| {
        mesher(flags, format, scale, goal).mesh_with_progress(&map, |done| bar.set_position((done * 1000.0) as u64))
    };
    let reached =
        |it: &MeshedMap| Reached { triangles: it.mesh.triangles.len(), error: it.error, tolerance: it.tolerance };
    let mut levels: Vec<MeshedMap> =
        flags.asset.levels(flags.error, mesh, reached).map_err(|error| Failure::about(&flags.map, error))?;
    let mesh_ms: f64 = milliseconds(start.elapsed());
    bar.set_message("writing");
    let (triangles, grid) =
        (levels[0].mesh.triangles.len(), 2 * (map.width() as usize - 1) * (map.height() as usize - 1));
    let share: f64 = 100.0 * triangles as f64 / grid as f64;
    report.line("mesh", format!("{} triangles, {share:.2}% of the full grid, in {mesh_ms:.0} ms", count(triangles)));
    report.set("mesh_ms", mesh_ms);

    if let Some(samples) = flags.border.filter(|_| color.is_some()) {
        // The colour map stays on the samples that it belongs to, and its edge runs on over the border.
        let uvs = levels.iter_mut().flat_map(|level| &mut level.mesh.uvs);
        for (value, size) in uvs.flat_map(|uv| uv.iter_mut().zip(inner)) {
            *value = (*value * (size - 1 + 2 * samples) as f32 - samples as f32) / (size - 1).max(1) as f32;
        }
    }
    let view: TopView<'_> = TopView::new(&map).height_scale(scale.height_scale).cell_size(scale.cell_size);
    let view: TopView<'_> = view.sun(sun[0], sun[1]).wrap(wrap, wrap);
    let writer: MeshWriter<'_> = color.iter().fold(MeshWriter::terrain(view.clone(), &levels), MeshWriter::color_map);
    flags.asset.write(writer, &levels.iter().map(reached).collect::<Vec<Reached>>(), flags.error, report)?;

    if let Some(path) = normal_map {
        report.write_picture(path, &view.normal_map()?)?;
    }
    if let Some(path) = hillshade {
        report.write_picture(path, &view.hillshade()?)?;
    }
    if let Some(path) = wireframe {
        report.write_picture(path, &view.wireframe(&levels[0].mesh, WIREFRAME_SIDE)?)?;
    }
    Ok(())
}

fn mesher(flags: &Flags, format: MeshFormat, scale: TerrainScale, goal: Goal) -> Mesher {
    let mut mesher: Mesher = Mesher::new()
        .effort(flags.asset.effort.into())
        .height_scale(scale.height_scale)
        .cell_size(scale.cell_size)
        .locked_borders(flags.lock_borders)
        .quantize(flags.asset.quantize)
        .uvs(format != MeshFormat::Stl && !flags.positions_only);
    mesher = goal.tolerance.into_iter().fold(mesher, Mesher::tolerance);
    mesher = goal.max_triangles.into_iter().fold(mesher, Mesher::max_triangles);
    mesher = flags.longest_edge.into_iter().fold(mesher, Mesher::longest_edge);
    mesher = flags.skirt.into_iter().fold(mesher, Mesher::skirt);
    flags.base.into_iter().fold(mesher, Mesher::base)
}
