//! A composite's patch: a reading of its window is meshed, and cut to the window and the footprint.

use glam::{DVec2, UVec2};

use super::between::Between;
use super::draft::Draft;
use super::packed::{Layout, Levels, Origin};
use super::recipe::Recipe;
use super::sheet::Sheet;
use super::tiles::mesh;
use crate::field::{Composite, Reading, Values};
use crate::height::{Bilinear, Extent};
use crate::mesher::{Effort, GridVertex, Window, WindowMesh};

/// Where the bound must also hold between the values, the mesher gets this share of it. Few triangles then need
/// refining afterwards.
const AT_VALUES: f64 = 0.85;
/// The mesher's tolerance is at least this share of the values' own error. Otherwise a failed tile would be meshed
/// exactly.
const LEAST_SHARE: f64 = 0.1;
/// Fading and bending may take up to this many triangles for each value.
const MOST_TRIANGLES: usize = 16;

impl Recipe {
    pub(super) fn read(
        &self,
        composite: &Composite,
        reading: Reading,
        effort: Effort,
        shared_borders: bool,
    ) -> (Draft, Origin) {
        let Values { samples, size, ruler, datum, extent, slack, grain } =
            composite.read(self.blank.window, reading, shared_borders);
        let mut buffer: Vec<f32> = Vec::new();
        let window: Window<'_> = Window::new(&mut buffer, size, |out| *out = samples);
        let range: [f32; 2] = extent.range().unwrap_or_default();
        let Extent { low, high, .. } = Extent::of(window.samples);
        let used: [f32; 2] =
            [((f64::from(low) + datum) as f32).next_down(), ((f64::from(high) + datum) as f32).next_up()];
        let layout: Layout = Layout::new(UVec2::from(size).as_i64vec2() - 1);

        let allowed: f64 = f64::from(self.blank.tolerance) * self.fit.mesher_share() / self.fit.gain();
        let room: f64 = (allowed * (1.0 - 1e-6) - slack).max(slack * LEAST_SHARE);
        let used: [f32; 2] = used.map(|end| end.max(range[0]).min(range[1]));
        let levels: Levels = Levels::across(used, layout, self.most_rounding().min(room / 8.0));
        let share: f64 = if matches!(reading, Reading::Base(_)) { AT_VALUES } else { 1.0 };
        let tolerance: f32 = (((room - levels.rounding()) * share) as f32).next_down().max(0.0);
        let is_shared: bool = shared_borders && matches!(reading, Reading::Sum(_));
        let WindowMesh { vertices, triangles, error } = mesh(window, tolerance, effort, is_shared);

        let placed = |it: &GridVertex| {
            let value: f64 = f64::from(it.height) + datum;
            let is_in_range: bool = (f64::from(used[0])..=used[1].into()).contains(&value);
            ruler.at(DVec2::new(it.column.into(), it.row.into())).extend(if is_in_range {
                levels.rounded(value)
            } else {
                value
            })
        };
        let mut sheet: Sheet = self.cut(vertices.iter().map(placed), &triangles);
        let error: f64 = match reading {
            Reading::Sum(_) => f64::from(error) + levels.rounding(),
            Reading::Base(_) => {
                let values: Bilinear<'_> = Bilinear { samples: window.samples, columns: size[0], rows: size[1] };
                Between { values, ruler, datum }.hold(&mut sheet, range.map(f64::from), room)
            }
        };
        let most: usize = MOST_TRIANGLES * window.samples.len();
        let [faded, bent] = self.fit.fade_and_bend(&mut sheet, self.product_tolerance(), most);
        (Draft { sheet, levels, error: (error + slack) * self.fit.gain() + faded + bent }, Origin { ruler, grain })
    }
}
