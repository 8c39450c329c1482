//! The rows that shading adds to a record: its fades, its layers and its imprints. Most records have none.
//!
//! The first row holds the number of fades, and the offsets of the layers and of the imprints, or 0 if there are none.
//! The fades follow, one row each.
//!
//! | Rows of the layers | Hold |
//! |---|---|
//! | 0 | Factors from slope per cell to slope per world unit; a level patch's offset; composite cells per record cell |
//! | 1 to 5 | For a patch's own samples of a height source: their texture coordinates, slope map and value map |
//! | Two for each layer | The texture coordinates of its heights, and of its weights |
//!
//! | Rows of an imprint | Hold |
//! |---|---|
//! | 0 | Its rectangle. The other rows use cells relative to the rectangle's first corner |
//! | 1, 2 | The brush coordinates from 0 to 1, with the fraction of the brush that a cell covers |
//! | 3 to 5 | The ramps |
//! | 6 | The depth or the level, with 1 if it flattens |
//! | 7 | The factor for its colours |
//! | 8 to 11 | The maps of its values and its colours. A map that has no effect is omitted |

use glam::{DVec2, DVec4};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::bins;
use crate::field::{Composite, Mapped, Placed, Ruler};
use crate::gpu::geometry::{ROW, affine_row, row};
use crate::gpu::maps::{Key, Library, Map, Source, User};
use crate::height::within_two_repeats;
use crate::scene::{Effect, Imprint, Linear, MaterialId, Rect};
use crate::shading::encode_srgb;
use crate::tessellator::{Piece, Span};

/// The references to maps that one record, or one piece's marks, holds.
#[derive(Default)]
pub(super) struct Held(SmallVec<[Key; 2]>);

impl Held {
    /// Holds the map of `source`, and returns its two rows.
    pub fn add(&mut self, source: Option<Source<'_>>, library: &mut Library) -> [u32; 2 * ROW] {
        let Some(source) = source else { return Map::default().words() };
        let key: Key = Key::new(source, User::Piece);
        if !self.0.contains(&key) {
            self.0.push(library.hold(source, User::Piece));
        }
        library.get(key).0.words()
    }

    pub fn release(self, library: &mut Library) {
        self.0.into_iter().for_each(|key| library.release(key));
    }
}

/// The state behind the rows that shading has added to records.
#[derive(Default)]
pub(super) struct Dress {
    /// By mesh key.
    held: FxHashMap<u64, Held>,
    imprinted: FxHashSet<u64>,
    /// The materials whose offsets, and not only slopes, some record has needed.
    pub offset_users: FxHashSet<MaterialId>,
}

impl Dress {
    pub fn has_imprints(&self) -> bool {
        !self.imprinted.is_empty()
    }

    /// As [`Dresser::dress`](crate::gpu::geometry::Dresser::dress).
    pub fn append(
        &mut self,
        piece: Piece<'_>,
        span: &Span<'_>,
        ruler: Ruler,
        library: &mut Library,
        words: &mut Vec<u32>,
    ) {
        let Span { basis, grid_origin, shows_relief, .. } = span;
        let (fades, composite) = (if *shows_relief { &*basis.fades } else { &[] }, piece.composite(basis));
        if fades.is_empty() && composite.is_none() && basis.imprints.is_empty() {
            return;
        }
        let (start, to_chart) = (words.len(), ruler.then(Ruler::new(DVec2::ONE, *grid_origin - basis.chart.origin)));
        let held: &mut Held = self.held.entry(piece.mesh_key()).or_default();
        words.extend([fades.len() as u32, 0, 0, 0]);
        words.extend(fades.iter().flat_map(|fade| affine_row(fade.after(to_chart), 0.0)));
        if let Some(composite) = composite {
            words[start + 1] = ((words.len() - start) / ROW) as u32;
            append_layers(piece, composite, ruler.then(Ruler::new(DVec2::ONE, *grid_origin)), (held, library), words);
        }
        if !basis.imprints.is_empty() {
            words[start + 2] = ((words.len() - start) / ROW) as u32;
            let items = basis.imprints.iter().map(|imprint| imprint_rows(imprint, to_chart, held, library));
            bins::append(&items.collect::<Vec<(Rect, Vec<u32>)>>(), words);
            self.imprinted.insert(piece.mesh_key());
        }
        let has_altitudes: bool = composite.is_some_and(|it| it.terms.iter().any(|term| term.altitudes.is_some()));
        if has_altitudes || !fades.is_empty() || basis.imprints.iter().any(|it| matches!(it.effect, Effect::Flatten(_)))
        {
            self.offset_users.insert(piece.material());
        }
    }

    pub fn remove(&mut self, mesh: u64, library: &mut Library) {
        if let Some(held) = self.held.remove(&mesh) {
            held.release(library);
            self.imprinted.remove(&mesh);
        }
    }
}

/// `to_grid` maps the record's cells to the composite's.
fn append_layers(
    piece: Piece<'_>,
    composite: &Composite,
    to_grid: Ruler,
    (held, library): (&mut Held, &mut Library),
    words: &mut Vec<u32>,
) {
    let coordinates = |map: Option<Placed<'_>>| {
        map.map_or([0; ROW], |Placed { heights, ruler }| {
            let uv: Ruler = to_grid.then(ruler).texture_coordinates(DVec2::ZERO, heights.size.as_dvec2());
            row(DVec4::from((uv.step, within_two_repeats(uv.offset, heights.wrap))))
        })
    };
    let patch = piece.tiled_patch();
    let samples: Option<Placed<'_>> = patch.and_then(|it| it.patch.grain().excerpt.as_ref()).map(|it| it.placed());
    let level: f64 = patch.map_or(0.0, |it| it.low_offset);
    words.extend(row((to_grid.step * composite.cell).recip().extend(level).extend(to_grid.step.element_product())));
    words.extend(coordinates(samples));
    words.extend(held.add(samples.map(|it| Source::Slopes(it.heights)), library));
    words.extend(held.add(samples.map(|it| Source::Values(it.heights)), library));
    let maps = composite.terms.iter().flat_map(|term| [Some(&term.heights), term.weights.as_ref()]);
    words.extend(maps.flat_map(|map| coordinates(map.map(Mapped::placed))));
}

/// `to_chart` maps the record's cells to the grid, relative to the chart's origin.
fn imprint_rows(imprint: &Imprint, to_chart: Ruler, held: &mut Held, library: &mut Library) -> (Rect, Vec<u32>) {
    let (rect, from_corner) = (imprint.rect.map(|end| to_chart.back(end)), Ruler::new(to_chart.step, imprint.rect[0]));
    let affine = |map: Linear<f64>, w: f64| affine_row(map.after(from_corner), w);
    let (effect, flattens) = match imprint.effect {
        Effect::Shift(depth) => (Linear::constant(depth), 0.0),
        Effect::Flatten(level) => (level, 1.0),
    };
    let cells: DVec2 = imprint.brush.cells();
    let share: f64 = imprint.texels(to_chart.step.element_product()) / cells.element_product();
    let tint = imprint.tint.map(|tint| tint.truncate().map(encode_srgb).powf(2.0).extend(1.0) * tint.w);
    let mut words: Vec<u32> = row(DVec4::from((rect[0], rect[1]))).into();
    words.extend([0, 1].map(|axis| affine(imprint.point.map(|it| it[axis] / cells[axis]), share)).as_flattened());
    words.extend(imprint.ramps.map(|ramp| affine(ramp, 0.0)).as_flattened());
    words.extend([affine(effect, flattens), row(tint.unwrap_or_default().as_dvec4())].as_flattened());
    words.extend(held.add(imprint.has_depth().then_some(Source::BrushValues(&imprint.brush)), library));
    words.extend(held.add(tint.map(|_| Source::BrushColors(&imprint.brush)), library));
    (rect, words)
}
