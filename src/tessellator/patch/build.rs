//! From a recipe to a patch: mesh the window, cut it to the footprint, then fade, bend and mitre it.

use glam::{DVec2, DVec3, DVec4, Vec2Swizzles, Vec3Swizzles};

use super::fit::{Cut, Fit};
use super::hold::hold_samples;
use super::outline::Outline;
use super::packed::{FIRST_EDGE_LABEL, Levels, Patch};
use super::recipe::{Content, Recipe};
use super::sheet::{Sheet, SheetVertex};
use crate::height::Extent;
use crate::mesher::{Effort, Window, WindowMesh, border_vertices, mesh_window};

/// A level patch that stands in for another is refined to no more triangles than this.
const MOST_IN_STAND_IN: usize = 1024;
/// A vertex this near a pin, in cells, serves as the pin.
const PIN_SLACK: f64 = 1.0 / 512.0;

/// A patch in the making.
struct Draft {
    sheet: Sheet,
    levels: Levels,
    /// In map values.
    error: f64,
}

impl Recipe {
    /// `samples` are those of the window; a flat patch needs none.
    pub fn build(&self, samples: &[f32]) -> Patch {
        let [columns, rows] = (self.window.cells() + 1).as_uvec2().to_array();
        let window: Window<'_> = Window { samples, columns, rows };
        let Draft { mut sheet, levels, error } = match self.content {
            Content::Flat { value, error } => self.level(value, error),
            Content::Meshed { effort, shared_borders, .. } => {
                self.meshed(window, effort, shared_borders).unwrap_or_else(|| self.dense(window))
            }
        };
        self.fit.crease_mitres(&mut sheet);
        self.fit.pin(&mut sheet);
        let lifted: bool = hold_samples(&mut sheet, &self.fit, (!samples.is_empty()).then_some(window), error);
        Patch::pack(&sheet, self, levels, error, lifted)
    }

    fn vertex(&self, cell: DVec2, value: f64) -> SheetVertex {
        let last: DVec2 = self.window.cells().as_dvec2();
        let sides: [bool; 4] = [cell.y == 0.0, cell.x == last.x, cell.y == last.y, cell.x == 0.0];
        SheetVertex { at: cell.extend(value), borders: (0..).zip(sides).map(|(bit, on)| u32::from(on) << bit).sum() }
    }

    /// What fading may add to the error, and what bending may.
    fn product_tolerance(&self) -> f64 {
        f64::from(self.tolerance) * Fit::PRODUCT_SHARE
    }

    fn level(&self, value: f32, error: f32) -> Draft {
        let last: DVec2 = self.window.cells().as_dvec2();
        let corners: [DVec2; 4] = [DVec2::ZERO, DVec2::Y * last, last, DVec2::X * last];
        let mut outline: Outline = Outline::new(corners.map(|corner| self.vertex(corner, value.into())));
        self.fit.cuts.iter().for_each(|cut| outline.cut(|at| cut.depth.at(at.xy()), cut.epsilon, cut.border()));
        let mut sheet: Sheet = outline.into_fan();
        let [faded, bent] = self.fit.fade_and_bend(&mut sheet, self.product_tolerance(), MOST_IN_STAND_IN);
        Draft { sheet, levels: Levels::exact(value), error: f64::from(error) + faded + bent }
    }

    /// `None` if fading or bending the mesh takes more triangles than the samples have.
    fn meshed(&self, window: Window<'_>, effort: Effort, shared_borders: bool) -> Option<Draft> {
        let (samples, columns, rows) = (window.samples, window.columns as usize, window.rows as usize);
        let tolerance: f64 = f64::from(self.tolerance) * self.fit.mesher_share();
        let levels: Levels = Levels::for_samples(samples, if shared_borders { 0.0 } else { tolerance });
        let tolerance: f32 = ((tolerance - levels.rounding()) as f32).next_down().max(0.0);
        let locked: Option<[Vec<u16>; 4]> = shared_borders.then(|| {
            let lines =
                [(0, 1, columns), (columns - 1, columns, rows), ((rows - 1) * columns, 1, columns), (0, columns, rows)];
            lines.map(|(start, step, count)| {
                let line: Vec<f32> = samples[start..].iter().step_by(step).take(count).copied().collect();
                border_vertices(&line, tolerance)
            })
        });
        let WindowMesh { vertices, triangles, error } = mesh_window(window, tolerance, effort, locked.as_ref());
        let vertices = vertices
            .iter()
            .map(|it| self.vertex(DVec2::new(it.column.into(), it.row.into()), levels.rounded(it.height)));
        let mut sheet: Sheet = Sheet { vertices: vertices.collect(), triangles };
        self.fit.cut(&mut sheet);
        let added: [f64; 2] = self.fit.fade_and_bend(&mut sheet, self.product_tolerance(), 2 * samples.len());
        let error: f64 = f64::from(error) + levels.rounding() + added[0] + added[1];
        added.iter().all(|&added| added <= self.product_tolerance()).then_some(Draft { sheet, levels, error })
    }

    /// Two triangles for each cell. Every sample is a vertex, so there is no error, however they are then moved.
    fn dense(&self, Window { samples, columns, rows }: Window<'_>) -> Draft {
        let vertex = |(index, &value): (u32, &f32)| -> SheetVertex {
            self.vertex(DVec2::new((index % columns).into(), (index / columns).into()), value.into())
        };
        let cells = (0..rows - 1).flat_map(|row| row * columns..(row + 1) * columns - 1);
        let corners = cells.map(|first| [first, first + 1, first + columns, first + columns + 1]);
        let whole = corners.filter(|corners| corners.iter().all(|&corner| !samples[corner as usize].is_nan()));
        let mut sheet: Sheet = Sheet {
            vertices: (0..).zip(samples).map(vertex).collect(),
            triangles: whole.flat_map(|[a, b, c, d]| [[a, d, b], [a, c, d]]).collect(),
        };
        self.fit.cut(&mut sheet);
        self.fit.fade_and_bend(&mut sheet, 0.0, 0);
        Draft { sheet, levels: Levels::exact(Extent::of(samples).low), error: 0.0 }
    }
}

impl Cut {
    fn border(&self) -> u32 {
        1 << (FIRST_EDGE_LABEL + self.edge)
    }
}

impl Fit {
    fn cut(&self, sheet: &mut Sheet) {
        self.cuts.iter().for_each(|cut| sheet.cut(|at| cut.depth.at(at.xy()), cut.epsilon, cut.border()));
    }

    /// Fades the values, and makes the triangles small enough for that and for a curved facet, up to `most` of them.
    /// Returns the error that each of the two adds.
    fn fade_and_bend(&self, sheet: &mut Sheet, tolerance: f64, most: usize) -> [f64; 2] {
        let mut added: [f64; 2] = [0.0; 2];
        if !self.trims.fades.is_empty() {
            self.trims.fade_creases().for_each(|plane| sheet.crease(|at| plane.dot(at.extend(1.0)), 1e-7, |_| true));
            added[0] = sheet.refine(|a, b| (self.trims.share(a) - self.trims.share(b)).abs(), tolerance, most);
            for vertex in &mut sheet.vertices {
                let share: f64 = self.trims.share(vertex.cell());
                if share < 1.0 {
                    vertex.at.z = self.midlevel + (vertex.at.z - self.midlevel) * share;
                }
            }
        }
        if let Some(form) = self.bend {
            let turn = |a: DVec2, b: DVec2| form.dot((b - a).xxy() * (b - a).xyy()).max(0.0).sqrt();
            added[1] = sheet.refine(turn, tolerance, most);
        }
        added
    }

    /// Without a crease, sliding a vertex would shear the part of its triangles that stays.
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

    /// Puts a vertex at every pin. An edge with many is halved at the middle one, so they take few passes.
    fn pin(&self, sheet: &mut Sheet) {
        for cut in &self.cuts {
            let pins: Vec<f64> = self.pins.iter().filter(|pin| pin.0 == cut.edge).map(|pin| pin.1).collect();
            let share = |_: [u32; 2], ends: [&SheetVertex; 2]| -> Option<f64> {
                let [a, b] = ends.map(|end| cut.along(end.cell()));
                let first: usize = pins.partition_point(|&pin| pin <= a.min(b) + PIN_SLACK);
                let end: usize = pins.partition_point(|&pin| pin < a.max(b) - PIN_SLACK);
                let is_on_cut: bool = ends[0].borders & ends[1].borders & cut.border() != 0;
                (is_on_cut && first < end).then(|| (pins[first.midpoint(end)] - a) / (b - a))
            };
            while !pins.is_empty() && sheet.split(share) {}
        }
    }
}
