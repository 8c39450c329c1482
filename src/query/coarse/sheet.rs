//! The triangles of a square of samples, in grid space.

use glam::{DVec3, I64Vec2};
use rustc_hash::FxHashMap;

use super::refine::Table;
use super::square::Square;
use crate::field::Field;
use crate::mesher::{Effort, Window, WindowMesh, border_vertices, mesh_window};

/// The fraction of the tolerance that the mesher gets. The mesher checks only samples, so with the full tolerance its
/// mesh would need more refinement.
const MESHER_SHARE: f64 = 0.9;

/// A mesh that is within a tolerance of the full-resolution triangles at every point, and has the same winding.
#[derive(Default)]
pub(super) struct Sheet {
    /// The position in cells from the first sample, and the height value.
    vertices: Box<[DVec3]>,
    triangles: Box<[[u32; 3]]>,
    /// Degenerate triangles between an edge on a side and the vertices that only this sheet has on that edge. They fill
    /// the gap that opens where the facet bends.
    webs: Box<[[u32; 3]]>,
}

impl Sheet {
    /// `stops` are the positions at which the first row, last column, last row and first column are split. The vertices
    /// between two stops depend only on the samples between them, so the neighbour has the same vertices.
    pub fn new(field: Field<'_>, square: Square, stops: &[Vec<u16>; 4], tolerance: f64) -> Self {
        let table: Table = Table::read(field, square);
        let Some(datum) = table.values.iter().find(|value| !value.is_nan()) else { return Self::default() };
        let (last, rough) = (square.side as usize, (tolerance * MESHER_SHARE) as f32);
        let on_side = |side: usize, step: usize| [[step, 0], [last, step], [step, last], [0, step]][side];
        let lines: [Vec<f64>; 4] =
            std::array::from_fn(|side| (0..=last).map(|it| table.at(on_side(side, it))).collect());
        let kept: [Vec<u16>; 4] = std::array::from_fn(|side| kept_on(&lines[side], &stops[side], rough / 2.0));

        // Any other vertex on a side takes its height from the neighbour's edge.
        let vertex = |[x, y]: [usize; 2]| -> DVec3 {
            let mut sides = [(y == 0, x), (x == last, y), (y == last, x), (x == 0, y)].into_iter().enumerate();
            let value: f64 = match sides.find(|(_, (is_on, _))| *is_on) {
                Some((side, (_, step))) => between(&lines[side], &kept[side], step),
                None => table.at([x, y]),
            };
            DVec3::new(x as f64, y as f64, value)
        };
        let mut buffer: Vec<f32> = Vec::new();
        let window: Window<'_> = Window::new(&mut buffer, [last as u32 + 1; 2], |out| {
            out.extend(table.values.iter().map(|value| (value - datum) as f32));
        });
        let WindowMesh { vertices, triangles, .. } = mesh_window(window, rough, Effort::Fast, Some(&kept));
        let vertices: Vec<DVec3> = vertices.iter().map(|it| vertex([it.column, it.row].map(usize::from))).collect();
        let cells = || table.halves().map(|half| half.map(vertex)).collect();
        let triangles: Vec<[DVec3; 3]> = table.refined(vertices, &triangles, tolerance).unwrap_or_else(cells);

        let (mut vertices, mut numbers) = (Vec::<DVec3>::new(), FxHashMap::<[u64; 2], u32>::default());
        let name = |vertex: DVec3| [vertex.x, vertex.y].map(f64::to_bits);
        let mut number = |vertex: DVec3| -> u32 {
            *numbers.entry(name(vertex)).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let triangles: Box<[[u32; 3]]> = triangles.into_iter().map(|triangle| triangle.map(&mut number)).collect();
        let mut webs: Vec<[u32; 3]> = Vec::new();
        for (side, edge) in (0..4).flat_map(|side| kept[side].windows(2).map(move |edge| (side, edge))) {
            let place = |step: u16| on_side(side, step.into()).map(|at| (at as f64).to_bits());
            let chain: Vec<u32> = (edge[0]..=edge[1]).filter_map(|step| numbers.get(&place(step)).copied()).collect();
            let fan = (2..chain.len()).map(|last| [chain[0], chain[last], chain[last - 1]]);
            webs.extend(fan.map(|[a, b, c]| if side < 2 { [a, b, c] } else { [a, c, b] }));
        }
        Self { vertices: vertices.into(), triangles, webs: webs.into() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.vertices) + size_of_val(&*self.triangles) + size_of_val(&*self.webs)
    }

    pub fn triangles(&self, with_webs: bool) -> impl Iterator<Item = [DVec3; 3]> {
        let webs: &[[u32; 3]] = if with_webs { &self.webs } else { &[] };
        self.triangles.iter().chain(webs).map(|triangle| triangle.map(|number| self.vertices[number as usize]))
    }
}

impl Table {
    fn read(field: Field<'_>, square: Square) -> Self {
        let side: usize = square.side as usize;
        if let Some(map) = field.map() {
            let mut values: Vec<f32> = Vec::new();
            map.read(square.window(), &mut values);
            return Self { values: values.into_iter().map(f64::from).collect(), side };
        }
        let mut values: Vec<f64> = vec![0.0; (side + 1).pow(2)];
        // The corners of every second cell cover all samples. The last cell is added so that no sample outside the
        // square is read.
        let starts = || (0..side).step_by(2).chain([side - 1]);
        for (x, y) in starts().flat_map(|y| starts().map(move |x| (x, y))) {
            let corners: [f64; 4] = field.cell(square.first + I64Vec2::new(x as i64, y as i64));
            for (row, pair) in (y..).zip(corners.chunks(2)) {
                values[row * (side + 1) + x..][..2].copy_from_slice(pair);
            }
        }
        Self { values, side }
    }
}

/// The vertices to keep on a line of samples that is split at `stops`.
fn kept_on(line: &[f64], stops: &[u16], tolerance: f32) -> Vec<u16> {
    let mut kept: Vec<u16> = vec![0];
    for pair in stops.windows(2) {
        let part: &[f64] = &line[pair[0].into()..=pair[1].into()];
        let datum: f64 = part.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
        let values: Vec<f32> = part.iter().map(|value| (value - datum) as f32).collect();
        kept.extend(border_vertices(&values, tolerance).into_iter().skip(1).map(|step| pair[0] + step));
    }
    kept.retain(|&step| step == 0 || usize::from(step) + 1 == line.len() || !line[usize::from(step)].is_nan());
    kept
}

/// The value at one step of a line, interpolated between the kept samples.
fn between(line: &[f64], kept: &[u16], step: usize) -> f64 {
    let Err(next) = kept.binary_search(&(step as u16)) else { return line[step] };
    let (from, to) = (usize::from(kept[next - 1]), usize::from(kept[next]));
    line[from] + (line[to] - line[from]) * (step - from) as f64 / (to - from) as f64
}
