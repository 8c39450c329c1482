//! From a recipe to a patch: mesh the window or join its tiles, cut that to the footprint, then fade, bend, press and
//! mitre it.

use std::sync::Arc;

use glam::{DVec2, DVec3, DVec4, I64Vec2, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blank::{Blank, Content};
use super::clip::Boundary;
use super::draft::Draft;
use super::fit::{EdgeCut, Fit};
use super::hold::hold_samples;
use super::packed::{FIRST_EDGE_LABEL, Layout, Levels, Origin, Patch};
use super::recipe::Recipe;
use super::sheet::{Sheet, SheetVertex};
use super::tiles::{Tile, TileMesh, cell_of, mesh, tiles_under};
use crate::field::Field;
use crate::height::{Extent, Heights, Mip};
use crate::mesher::{Effort, GridVertex, Window, WindowMesh};
use crate::scene::Linear;

/// A level patch that stands in for another is refined to no more triangles than this.
const MOST_IN_STAND_IN: usize = 1024;
/// A vertex this near a pin, in cells, serves as the pin.
const PIN_SLACK: f64 = 1.0 / 512.0;
/// A vertex this near a side of the window, in cells, is on it.
const SIDE_SLACK: f64 = 1e-10;

impl Recipe {
    /// `tiles` are as [`tiles`](Self::tiles) lists them.
    pub fn build(&self, field: Field<'_>, tiles: &[Arc<Tile>]) -> Patch {
        let mut samples: Vec<f32> = Vec::new();
        let or_dense = |draft: Draft, heights: Heights<'_>| {
            let whole: Blank = Blank { mip: Mip(0), ..self.blank };
            self.faded_and_bent(draft).unwrap_or_else(|| self.dense(whole.read(heights, &mut Vec::new())))
        };
        match (self.blank.content, field) {
            (Content::Derived { range, .. }, Field::Map(heights)) => {
                self.finish(or_dense(self.derived(heights, tiles, range), heights), None, None)
            }
            (Content::Meshed { effort, shared_borders, .. }, Field::Map(heights)) => {
                let window: Window<'_> = self.blank.read(heights, &mut samples);
                self.finish(or_dense(self.meshed(window, effort, shared_borders), heights), Some(window), None)
            }
            (Content::Read { effort, shared_borders, reading, .. }, Field::Composite(composite)) => {
                let (draft, origin) = self.read(composite, reading, effort, shared_borders);
                self.finish(draft, None, Some(origin))
            }
            (Content::Flat { value, error }, _) => self.finish(self.level(value, error), None, None),
            _ => unreachable!("a recipe is built from the kind of field that it was made for"),
        }
    }

    /// Applies a draft's imprints, mitres and pins, and packs it.
    fn finish(&self, mut draft: Draft, samples: Option<Window<'_>>, origin: Option<Origin>) -> Patch {
        self.press.iter().for_each(|press| press.apply(&mut draft, &self.fit, self.blank.tolerance.into()));
        // Once imprints are applied, the window's samples no longer describe its surface.
        let (Draft { mut sheet, levels, error }, samples) = (draft, samples.filter(|_| self.press.is_none()));
        self.fit.crease_mitres(&mut sheet);
        self.fit.pin(&mut sheet);
        let lifted: bool = hold_samples(&mut sheet, &self.fit, samples, error);
        Patch::pack(&sheet, &self.fit, (levels, origin), error, lifted, self.press.is_some())
    }

    /// Clips faces to the window and the footprint. A vertex is a column, a row and a map value.
    pub(super) fn cut<const N: usize>(&self, vertices: impl Iterator<Item = DVec3>, faces: &[[u32; N]]) -> Sheet {
        let last: DVec2 = self.blank.window.cells().as_dvec2();
        let sides = [[0.0, 0.0, 1.0], [last.x, -1.0, 0.0], [last.y, 0.0, -1.0], [0.0, 1.0, 0.0]].into_iter().zip(0..);
        let sides = sides.map(|([base, du, dv], label)| (Linear { base, du, dv }, SIDE_SLACK, label));
        let edges = self.fit.cuts.iter().map(|cut| (cut.depth, cut.epsilon, FIRST_EDGE_LABEL + cut.edge));
        let boundary =
            |(depth, epsilon, label): (Linear<f64>, f64, u8)| Boundary { depth, epsilon, border: 1 << label };
        let boundaries: SmallVec<[Boundary; 8]> = sides.chain(edges).map(boundary).collect();
        Sheet::clipped(vertices.map(|at| SheetVertex { at, borders: 0 }).collect(), faces, &boundaries)
    }

    /// The error that fading may add. Bending may add as much again.
    pub(super) fn product_tolerance(&self) -> f64 {
        f64::from(self.blank.tolerance) * Fit::PRODUCT_SHARE
    }

    fn levels(&self, range: [f32; 2]) -> Levels {
        Levels::across(range, Layout::new(self.blank.window.cells()), self.most_rounding())
    }

    fn level(&self, value: f32, error: f32) -> Draft {
        let last: DVec2 = self.blank.window.cells().as_dvec2();
        let corners: [DVec2; 4] = [DVec2::ZERO, DVec2::Y * last, last, DVec2::X * last];
        let mut sheet: Sheet = self.cut(corners.into_iter().map(|cell| cell.extend(value.into())), &[[0, 1, 2, 3]]);
        let [faded, bent] = self.fit.fade_and_bend(&mut sheet, self.product_tolerance(), MOST_IN_STAND_IN);
        Draft { sheet, levels: self.levels([value; 2]), error: f64::from(error) * self.fit.gain() + faded + bent }
    }

    fn meshed(&self, window: Window<'_>, effort: Effort, shared_borders: bool) -> Draft {
        let Extent { low, high, .. } = Extent::of(window.samples);
        let levels: Levels = self.levels([low, high]);
        let tolerance: f64 = f64::from(self.blank.tolerance) * self.fit.mesher_share() - levels.rounding();
        let WindowMesh { vertices, triangles, error } =
            mesh(window, ((tolerance / self.fit.gain()) as f32).next_down().max(0.0), effort, shared_borders);
        let vertices = vertices.iter().map(|it| DVec3::new(it.column.into(), it.row.into(), levels.rounded(it.height)));
        Draft {
            sheet: self.cut(vertices, &triangles),
            levels,
            error: f64::from(error) * self.fit.gain() + levels.rounding(),
        }
    }

    /// Joins the tiles' triangles that may overlap the window.
    fn derived(&self, heights: Heights<'_>, tiles: &[Arc<Tile>], range: [f32; 2]) -> Draft {
        let (window, levels) = (self.blank.window, self.levels(range));
        let (mut vertices, mut faces, mut error) = (Vec::<DVec3>::new(), Vec::<[u32; 3]>::new(), 0.0_f32);
        let (mut numbers, mut on_sides) = (Vec::<u32>::new(), FxHashMap::<IVec2, u32>::default());
        for (place, tile) in tiles_under(window, self.blank.mip, heights).zip(tiles) {
            let tile @ TileMesh { mesh, .. } = tile.mesh(heights);
            let [shift, last, size] =
                [place.first - window.first, place.cells(), window.cells()].map(I64Vec2::as_ivec2);
            numbers.clear();
            numbers.resize(mesh.vertices.len(), u32::MAX);
            error = error.max(mesh.error);
            let mut add = |vertex: &GridVertex| -> u32 {
                let (own, next) = (cell_of(vertex), vertices.len() as u32);
                let is_on_side: bool = own.cmpeq(IVec2::ZERO).any() || own.cmpeq(last).any();
                let number: u32 = if is_on_side { *on_sides.entry(own + shift).or_insert(next) } else { next };
                if number == next {
                    vertices.push((own + shift).as_dvec2().extend(levels.rounded(vertex.height)));
                }
                number
            };
            tile.for_each_in([-shift, size - shift], |mut triangle| {
                for index in &mut triangle {
                    let number: &mut u32 = &mut numbers[*index as usize];
                    if *number == u32::MAX {
                        *number = add(&mesh.vertices[*index as usize]);
                    }
                    *index = *number;
                }
                faces.push(triangle);
            });
        }
        Draft {
            sheet: self.cut(vertices.into_iter(), &faces),
            levels,
            error: f64::from(error) * self.fit.gain() + levels.rounding(),
        }
    }

    /// `None` if meeting the tolerance takes more triangles than the window's full grid has.
    fn faded_and_bent(&self, mut draft: Draft) -> Option<Draft> {
        let most: usize = 2 * (self.blank.window.cells() + 1).element_product() as usize;
        let added: [f64; 2] = self.fit.fade_and_bend(&mut draft.sheet, self.product_tolerance(), most);
        draft.error += added[0] + added[1];
        added.iter().all(|&added| added <= self.product_tolerance()).then_some(draft)
    }

    /// Two triangles for each cell. Every sample is a vertex, so the error is zero however the vertices are then moved.
    fn dense(&self, Window { samples, columns, rows, .. }: Window<'_>) -> Draft {
        let vertex =
            |(index, &value): (u32, &f32)| DVec3::new((index % columns).into(), (index / columns).into(), value.into());
        let cells = (0..rows - 1).flat_map(|row| row * columns..(row + 1) * columns - 1);
        let corners = cells.map(|first| [first, first + 1, first + columns, first + columns + 1]);
        let whole = corners.filter(|corners| corners.iter().all(|&corner| !samples[corner as usize].is_nan()));
        let faces: Vec<[u32; 3]> = whole.flat_map(|[a, b, c, d]| [[a, d, b], [a, c, d]]).collect();
        let mut sheet: Sheet = self.cut((0..).zip(samples).map(vertex), &faces);
        self.fit.fade_and_bend(&mut sheet, 0.0, 0);
        Draft { sheet, levels: self.levels([Extent::of(samples).low; 2]), error: 0.0 }
    }
}

impl EdgeCut {
    fn border(&self) -> u32 {
        1 << (FIRST_EDGE_LABEL + self.edge)
    }
}

impl Fit {
    /// Fades the values, and subdivides for the fade and for a curved facet, up to `most` triangles. Returns the errors
    /// that fading and bending add.
    pub(super) fn fade_and_bend(&self, sheet: &mut Sheet, tolerance: f64, most: usize) -> [f64; 2] {
        let mut added: [f64; 2] = [0.0; 2];
        if !self.trims.fades.is_empty() {
            self.trims.fade_creases().for_each(|plane| sheet.crease(|at| plane.dot(at.extend(1.0)), 1e-7, |_| true));
            added[0] = sheet.refine(|a, b| (self.trims.share(a) - self.trims.share(b)).abs(), tolerance, most);
            for vertex in &mut sheet.vertices {
                let share: f64 = self.trims.share(vertex.cell());
                if share < 1.0 {
                    vertex.at.z = self.midlevel + (vertex.at.z - self.midlevel) * share;
                }
                if !self.trims.lifts.is_empty() {
                    vertex.at.z += self.trims.lift(vertex.cell()) / self.scale;
                }
            }
        }
        if self.bend.is_some() {
            added[1] = sheet.refine(|a, b| self.turn(b - a), tolerance, most);
        }
        added
    }

    /// Adds edges along the mitres. Otherwise sliding a vertex would shear the part of its triangles that must stay.
    fn crease_mitres(&self, sheet: &mut Sheet) {
        for mitre in &self.trims.mitres {
            let distance = |plane: DVec4, at: DVec3| plane.dot(self.to_offset(at).extend(1.0));
            let epsilon: f64 = mitre.thickness();
            for (index, plane) in mitre.creases().enumerate() {
                sheet.crease(
                    |at| distance(plane, at),
                    epsilon,
                    |at| index == 0 || distance(mitre.plane(), at) <= epsilon,
                );
            }
        }
    }

    /// Puts a vertex at every pin. An edge with many pins is split at the middle one, so few passes are needed.
    fn pin(&self, sheet: &mut Sheet) {
        for cut in &self.cuts {
            let pins: Vec<f64> = self.pins.iter().filter(|pin| pin.0 == cut.edge).map(|pin| pin.1).collect();
            let share = |ends: [&SheetVertex; 2]| -> Option<f64> {
                let [a, b] = ends.map(|end| cut.along(end.cell()));
                let first: usize = pins.partition_point(|&pin| pin <= a.min(b) + PIN_SLACK);
                let end: usize = pins.partition_point(|&pin| pin < a.max(b) - PIN_SLACK);
                (first < end).then(|| (pins[first.midpoint(end)] - a) / (b - a))
            };
            while !pins.is_empty() && sheet.split_border(cut.border(), share) {}
        }
    }
}
