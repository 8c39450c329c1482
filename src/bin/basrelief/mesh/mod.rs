//! `basrelief mesh`.

mod flags;
mod ground;

use std::path::PathBuf;
use std::time::Instant;

use basrelief::io::{HeightFile, MeshFormat, MeshWriter, Up};
use basrelief::{ColorMap, HeightMap, MeshedMap, Mesher, TopView, Wrap};

pub use self::flags::Flags;
use self::flags::PictureFlags;
use self::ground::{ColorSpan, Ground};
use crate::asset_flags::{Goal, Reached};
use crate::failure::{Failure, Outcome};
use crate::model_flags::is_model;
use crate::outputs::check_outputs;
use crate::progress;
use crate::report::Report;
use crate::terrain_scale::TerrainScale;
use crate::words::{count, milliseconds, number};

/// A smaller map is meshed in a few seconds at any tolerance, and an estimate would add much to that time.
const ESTIMATED_SAMPLES: u64 = 6_000_000;
const WIREFRAME_SIDE: u32 = 2048;
/// In millimetres. No printer is wider.
const WIDEST_PRINT: f64 = 2000.0;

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
    let mut file: HeightFile = flags.heights.open(&flags.map)?;
    let color: Option<ColorMap> = flags.heights.terrain_color(&mut file)?;
    let wrap: Wrap = flags.wrap.map_or(Wrap::Clamp, Into::into);

    // Time all the work on the decoded samples, including the search for their range.
    let start: Instant = Instant::now();
    progress::begin("preparing");
    let read: HeightMap = report.height_file(&flags.map, file);
    let Ground { map, shaded, scale, color_span } = Ground::new(flags, read, color.as_ref(), wrap, report)?;
    let about = |error: basrelief::Error| Failure::about(&flags.map, error);
    let mesher_for = |goal: Goal| mesher(flags, format, scale, goal);
    if u64::from(map.width()) * u64::from(map.height()) > ESTIMATED_SAMPLES {
        flags.asset.admit(&flags.map, mesher_for(flags.asset.goal(flags.error)).estimate(&map).map_err(about)?)?;
    }
    progress::begin("meshing");
    let mesh = |goal: Goal, progress: &(dyn Fn(f32) + Sync)| mesher_for(goal).mesh_with_progress(&map, progress);
    let reached =
        |it: &MeshedMap| Reached { triangles: it.mesh.triangles.len(), error: it.error, tolerance: it.tolerance };
    let mut levels: Vec<MeshedMap> = flags.asset.levels(flags.error, mesh, reached).map_err(about)?;
    let mesh_ms: f64 = milliseconds(start.elapsed());
    let (triangles, grid) =
        (levels[0].mesh.triangles.len(), 2 * (map.width() as usize - 1) * (map.height() as usize - 1));
    let share: f64 = 100.0 * triangles as f64 / grid as f64;
    report.line("mesh", format!("{} triangles, {share:.2}% of the full grid, in {mesh_ms:.0} ms", count(triangles)));
    report.set("mesh_ms", mesh_ms);

    if let Some(ColorSpan { margin, cells }) = color_span {
        let uvs = levels.iter_mut().flat_map(|level| &mut level.mesh.uvs);
        for (value, cells) in uvs.flat_map(|uv| uv.iter_mut().zip(cells)) {
            *value = (*value * (cells + 2.0 * margin) - margin) / cells.max(1.0);
        }
    }
    let view: TopView<'_> = TopView::new(&shaded).height_scale(scale.height_scale).cell_size(scale.cell_size);
    let view: TopView<'_> = view.sun(sun[0], sun[1]).wrap(wrap, wrap).overlap(flags.overlap.unwrap_or(0));
    let is_stl: bool = format == MeshFormat::Stl;
    let writer: MeshWriter<'_> = MeshWriter::terrain(view.clone(), &levels).up(if is_stl { Up::Z } else { Up::Y });
    // A colour map that was given for its alpha cutoff is omitted from an STL, which cannot store colours.
    let shown: Option<&ColorMap> = color.as_ref().filter(|_| !is_stl || flags.alpha_cutoff.is_none());
    let writer: MeshWriter<'_> = shown.into_iter().fold(writer, MeshWriter::color_map);
    let width: f64 = f64::from(map.width() - 1) * scale.cell_size[0];
    if is_stl && width > WIDEST_PRINT && flags.print.width.is_none() {
        report.line("note", format!("a slicer will take it to be {} mm wide; --width sets its size", number(width)));
    }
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
    mesher = flags.print.floor.into_iter().fold(mesher, Mesher::floor);
    flags.print.base.into_iter().fold(mesher, Mesher::base)
}
