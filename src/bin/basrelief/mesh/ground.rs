//! Prepares a height map for meshing: hole filling, filters, overlap, scale and border.

use basrelief::{ColorMap, HeightMap, Wrap};

use super::flags::{Flags, PrintFlags};
use crate::failure::Outcome;
use crate::report::Report;
use crate::terrain_scale::{TerrainScale, Wanted};
use crate::words::count;

pub struct Ground {
    pub map: HeightMap,
    /// The map for shading. Unlike `map`, it includes the overlap.
    pub shaded: HeightMap,
    pub scale: TerrainScale,
    /// `None` if the colour map spans `map`.
    pub color_span: Option<ColorSpan>,
}

/// The extent of a colour map, which spans the samples of the input file.
pub struct ColorSpan {
    pub cells: [f32; 2],
    /// How many cells the mesh extends beyond the colour map on each side. It is negative for an overlap.
    pub margin: f32,
}

impl Ground {
    pub fn new(
        flags: &Flags,
        mut map: HeightMap,
        color: Option<&ColorMap>,
        wrap: Wrap,
        report: &mut Report,
    ) -> Outcome<Self> {
        let PrintFlags { width, exaggeration, base, floor, keep_holes } = flags.print;
        let cells: [f32; 2] = [map.width(), map.height()].map(|samples| (samples - 1) as f32);
        if base.or(floor).is_some() && !keep_holes {
            let filled: usize;
            (map, filled) = map.with_holes_filled();
            if filled > 0 {
                report.line(
                    "filled",
                    format!("{} samples in voids, from their rims; --keep-holes leaves them open", count(filled)),
                );
            }
            if map.has_holes() {
                report.line("note", "missing data that reaches the border stays cut away");
            }
            report.set("filled_samples", filled);
        }
        map = flags.heights.filters.apply(map, [wrap; 2])?;
        if let Some((color, cutoff)) = color.zip(flags.alpha_cutoff) {
            map = map.cut_out(color, cutoff as f32);
        }
        let overlapping: Option<HeightMap> = flags.overlap.map(|_| map.clone());
        map = flags.overlap.into_iter().try_fold(map, |map, samples| map.without_overlap(samples))?;

        let border: u32 = flags.border.unwrap_or(0);
        let is_tile: bool = flags.lock_borders || flags.skirt.or(floor).is_some() || flags.overlap.is_some();
        let wanted: Wanted = Wanted {
            cell_size: flags.cell_size,
            width,
            border,
            exaggeration,
            is_tile,
            ..flags.heights.wanted_scale(&map)?
        };
        let scale: TerrainScale = TerrainScale::choose(&map, wanted, report);
        if border > 0 {
            let lowest = || map.range().unwrap_or_default()[0];
            map = map.with_border(border, flags.border_height.map_or_else(lowest, |value| value as f32))?;
        }
        let margin: f32 = border as f32 - flags.overlap.unwrap_or(0) as f32;
        let color_span: Option<ColorSpan> = (color.is_some() && margin != 0.0).then_some(ColorSpan { cells, margin });
        Ok(Self { shaded: overlapping.unwrap_or_else(|| map.clone()), map, scale, color_span })
    }
}
