//! Chooses a terrain's cell size and height scale.

use basrelief::HeightMap;

use crate::report::Report;
use crate::words::number;

/// The scale settings from the flags.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub cell_size: Option<[f64; 2]>,
    pub height_scale: Option<f64>,
    /// The values are lengths, even if they all lie between 0 and 1.
    pub is_measured: bool,
    /// The output's width along x, including `border` extra samples on each side.
    pub width: Option<f64>,
    pub border: u32,
    pub exaggeration: Option<f64>,
    /// Tiles must all get the same scale, so a tile's scale does not depend on its heights.
    pub is_tile: bool,
}

#[derive(Clone, Copy)]
pub struct TerrainScale {
    pub cell_size: [f64; 2],
    pub height_scale: f64,
}

impl TerrainScale {
    /// Fills in the defaults and reports the scale.
    pub fn choose(map: &HeightMap, wanted: Wanted, report: &mut Report) -> Self {
        let ground: [f64; 2] = wanted.cell_size.or(map.cell_size()).unwrap_or([1.0; 2]);
        let side: f64 = (f64::from(map.width() - 1) * ground[0]).max(f64::from(map.height() - 1) * ground[1]);
        let [low, high] = map.range().unwrap_or_default().map(f64::from);
        let measured: bool = wanted.is_measured || low < 0.0 || high > 1.0;
        let round = |scale: f64| format!("{scale:.0e}").parse().unwrap_or(scale);
        let natural: f64 = if measured { 1.0 } else { round(0.15 * side) };
        // The height of the relief as a fraction of the map's longer side.
        let share: f64 = (high - low) * natural / side;
        let rescaled: f64 = round(natural * if share < 0.01 { 0.05 } else { 0.15 } / share);
        let has_cells: bool = wanted.cell_size.or(map.cell_size()).is_some();
        let lacks_true_scale: bool = measured && !has_cells && wanted.width.is_some() && wanted.height_scale.is_none();
        if lacks_true_scale {
            report.warn("the file gives no cell size, so its true proportions are not known; give it with --cell-size");
        }
        let is_adjusted: bool = !(0.01..=0.5).contains(&share)
            && rescaled.is_normal()
            && !wanted.is_tile
            && (wanted.exaggeration.is_none() || lacks_true_scale);

        let columns: f64 = f64::from((map.width() - 1 + 2 * wanted.border).max(1));
        let shrink: f64 = wanted.width.map_or(1.0, |width| width / (columns * ground[0]));
        let cell_size: [f64; 2] = ground.map(|size| size * shrink);
        let default: f64 = shrink * if is_adjusted { rescaled } else { natural };
        let height_scale: f64 = wanted.height_scale.unwrap_or(default) * wanted.exaggeration.unwrap_or(1.0);

        let [across, down] = cell_size.map(number);
        let cells: String = if across == down { across } else { format!("{across} x {down}") };
        let source: &str = match (wanted.width.or(wanted.cell_size.map(|size| size[0])), map.cell_size()) {
            (Some(_), _) => "",
            (None, Some(_)) => " (the file's)",
            (None, None) => " (default)",
        };
        let is_default: bool = wanted.height_scale.or(wanted.exaggeration).is_none();
        let origin: String = match wanted.width {
            Some(_) if measured && has_cells => {
                let default: &str = if is_default { ", by default; --exaggeration sets it" } else { "" };
                format!(" ({} times the true one{default})", number(height_scale / shrink))
            }
            _ if !is_default => String::new(),
            None if is_adjusted && measured => " (default; --height-scale 1 keeps the file's units)".into(),
            _ => " (default)".into(),
        };
        report.line("scale", format!("cell size {cells}{source}, height scale {}{origin}", number(height_scale)));
        report.set("height_scale", height_scale);
        report.set("cell_size", cell_size.to_vec());
        Self { cell_size, height_scale }
    }
}
