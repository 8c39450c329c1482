//! The cached form of a patch: fans over 4-byte vertices.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3, Vec3Swizzles};

use super::fit::Fit;
use super::sheet::Sheet;
use crate::field::{Grain, Ruler};
use crate::mesher::for_each_fan;
use crate::tessellator::pack::z_order;

/// Border labels below this are the window's sides: first row, last column, last row, first column.
/// This one and those above it are the facet's edges.
pub(crate) const FIRST_EDGE_LABEL: u8 = 4;

/// The labels that a dividing line has in the windows on its low and high sides: for a line along a column, and for one
/// along a row.
pub(crate) const LINE_LABELS: [[u8; 2]; 2] = [[1, 3], [2, 0]];

/// A vertex on a sample: its column, row and level, packed as a [`Layout`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Lattice(pub u32);

/// The number of bits of a vertex's column, and of its row. The remaining bits hold the level: a large patch is coarse,
/// and needs few levels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout(pub u8);

impl Layout {
    /// The most cells along a side of a patch that is not flat.
    pub const MOST_CELLS: i64 = (1 << 13) - 1;

    pub(super) fn new(cells: I64Vec2) -> Self {
        Self(cells.max_element().clamp(256, Self::MOST_CELLS).ilog2() as u8 + 1)
    }

    /// The highest column or row.
    #[inline]
    fn last_cell(self) -> u32 {
        (1 << self.0) - 1
    }

    pub fn top_level(self) -> u32 {
        u32::MAX >> (2 * self.0)
    }

    /// A vertex's column, row and level.
    #[inline(always)]
    pub fn unpack(self, vertex: Lattice) -> [u32; 3] {
        [vertex.0 & self.last_cell(), vertex.0 >> self.0 & self.last_cell(), vertex.0 >> (2 * self.0)]
    }
}

/// A vertex that fitting made or moved.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Loose {
    pub cell: Vec2,
    /// The map value minus the patch's `low`.
    pub rise: f32,
}

/// The map values that lattice vertices can take: `low + level × step`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub low: f32,
    /// Zero where values are not rounded.
    pub step: f32,
    pub layout: Layout,
}

impl Levels {
    /// Levels that span a range of values. Values are left unrounded if rounding would move one by more than `most`.
    pub(super) fn across([low, high]: [f32; 2], layout: Layout, most: f64) -> Self {
        let step: f32 = ((f64::from(high) - f64::from(low)) / f64::from(layout.top_level())) as f32;
        let levels: Self = Self { low, step, layout };
        if step > 0.0 && levels.rounding() <= most { levels } else { Self { step: 0.0, ..levels } }
    }

    /// The most that rounding moves a value.
    pub(super) fn rounding(self) -> f64 {
        f64::from(self.step) * 0.501
    }

    fn level(self, value: f64) -> f64 {
        if self.step == 0.0 {
            0.0
        } else {
            // The cast rounds down and stops at zero, and is much quicker than `round`.
            let level: u32 = ((value - f64::from(self.low)) / f64::from(self.step) + 0.5) as u32;
            level.min(self.layout.top_level()).into()
        }
    }

    fn value(self, level: f64) -> f64 {
        f64::from(self.low) + level * f64::from(self.step)
    }

    pub(super) fn rounded(self, value: impl Into<f64>) -> f64 {
        if self.step == 0.0 { value.into() } else { self.value(self.level(value.into())) }
    }
}

/// Concatenated lists of indices. The top bit marks the first index of each list.
enum Lists {
    Narrow(Box<[u16]>),
    Wide(Box<[u32]>),
}

const MARK: u32 = 1 << 31;
const LABEL_SHIFT: u32 = 27;

impl Lists {
    fn new(words: &[u32]) -> Self {
        match words.iter().all(|word| word & !MARK < 1 << 15) {
            true => Self::Narrow(words.iter().map(|word| (word >> 16 | word) as u16).collect()),
            false => Self::Wide(words.into()),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Narrow(words) => words.len(),
            Self::Wide(words) => words.len(),
        }
    }
}

#[inline]
fn widen(word: u16) -> u32 {
    // Sign extension carries the mark to the top.
    word as i16 as u32 & (MARK | 0x7fff)
}

/// A sheet's fans as lists, sorted by their centres along a Z curve. Neighbouring fans are then close in the order, so
/// their shared vertices hit a GPU's vertex cache.
fn fans(sheet: &Sheet) -> Vec<u32> {
    let (mut found, mut order) = (Vec::<u32>::with_capacity(sheet.triangles.len() * 2), Vec::<u64>::new());
    for_each_fan(&sheet.triangles, sheet.vertices.len(), |fan| {
        let centre: DVec3 = sheet.vertices[fan[0] as usize].at;
        order.push(u64::from(z_order(centre.x as u16, centre.y as u16)) << 32 | found.len() as u64);
        found.push(fan[0] | MARK);
        found.extend_from_slice(&fan[1..]);
    });
    order.sort_unstable();
    let mut words: Vec<u32> = Vec::with_capacity(found.len());
    for start in order.into_iter().map(|key| key as u32 as usize) {
        words.push(found[start]);
        words.extend(found[start + 1..].iter().take_while(|&word| word & MARK == 0));
    }
    words
}

/// A vertex on a patch's border.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BorderVertex {
    pub vertex: u32,
    /// Its position along the border before any mitre moved it, in cells from the window's first sample. It is measured
    /// in the direction of the triangles' edges.
    pub along: f32,
}

/// How a composite's patch was read.
pub(crate) struct Origin {
    /// Maps the stored columns and rows of the vertices to cells of the window.
    pub ruler: Ruler,
    pub grain: Grain,
}

/// Vertices are numbered through `lattice` and then `loose`. Triangles turn clockwise in (column, row).
pub(crate) struct Patch {
    pub lattice: Box<[Lattice]>,
    pub loose: Box<[Loose]>,
    /// The fans, each a centre and its rim.
    lists: Lists,
    /// *Runs*, which are unbroken stretches of the border, sorted by label. Each follows a header entry with the label
    /// in its high bits and the length in its low bits.
    runs: Box<[BorderVertex]>,
    pub triangle_count: u32,
    /// The least and greatest column, row and rise of any vertex. A mitre can slide one out of the window.
    pub bounds: [Vec3; 2],
    /// One bit for each label that some run has.
    pub labels: u32,
    pub levels: Levels,
    /// A conservative bound, in map values.
    pub error: f32,
    /// The least and greatest change of value per cell over the triangles, which bound their normals.
    pub slopes: [Vec2; 2],
    pub is_pressed: bool,
    origin: Option<Box<Origin>>,
}

impl Patch {
    /// Slides the vertices to their own side of the mitres, and packs the sheet. `lifted` tells that a mitre has
    /// already moved some vertices.
    pub(super) fn pack(
        sheet: &Sheet,
        fit: &Fit,
        (levels, origin): (Levels, Option<Origin>),
        error: f64,
        lifted: bool,
        is_pressed: bool,
    ) -> Self {
        // Vertices are numbered as the fans first use them, which keeps expansion local and drops those cut away.
        let mut words: Vec<u32> = fans(sheet);
        let (mut lattice, mut loose): (Vec<Lattice>, Vec<Loose>) = Default::default();
        let mut numbers: Vec<Option<(bool, u32)>> = vec![None; sheet.vertices.len()];
        let (mut mitred, mut bounds) = (lifted, [DVec3::INFINITY, DVec3::NEG_INFINITY]);
        for index in words.iter().map(|word| (word & !MARK) as usize) {
            numbers[index].get_or_insert_with(|| {
                let at: DVec3 = sheet.vertices[index].at;
                let (cell, level) = (fit.trims.mitred(fit.to_offset(at)).xy(), levels.level(at.z));
                mitred |= cell != at.xy();
                let point: DVec3 = cell.extend(at.z - f64::from(levels.low));
                bounds = [bounds[0].min(point), bounds[1].max(point)];
                let stored: DVec2 = origin.as_ref().map_or(cell, |origin| origin.ruler.back(cell));
                let whole: [u32; 2] = [(stored.x + 0.5) as u32, (stored.y + 0.5) as u32];
                let on_lattice: DVec2 = whole.map(f64::from).into();
                if cell == at.xy()
                    && origin.as_ref().map_or(on_lattice, |origin| origin.ruler.at(on_lattice)) == cell
                    && whole[0].max(whole[1]) <= levels.layout.last_cell()
                    && levels.value(level) == at.z
                {
                    lattice.push(Lattice(whole[0] | (whole[1] | (level as u32) << levels.layout.0) << levels.layout.0));
                    (false, lattice.len() as u32 - 1)
                } else {
                    loose.push(Loose { cell: stored.as_vec2(), rise: point.z as f32 });
                    (true, loose.len() as u32 - 1)
                }
            });
        }
        let number = |index: u32| {
            numbers[index as usize]
                .map_or(0, |(is_loose, place)| place + if is_loose { lattice.len() as u32 } else { 0 })
        };
        words.iter_mut().for_each(|word| *word = *word & MARK | number(*word & !MARK));
        let (mut runs, mut labels, mut head, mut end) = (Vec::<BorderVertex>::new(), 0, 0, None::<(u32, u32)>);
        for (label, direction, [from, to]) in border_edges(sheet, fit) {
            let placed = |index: u32| BorderVertex {
                vertex: number(index),
                along: direction.dot(sheet.vertices[index as usize].cell()) as f32,
            };
            if end != Some((label, from)) {
                head = runs.len();
                runs.extend([BorderVertex { vertex: label << LABEL_SHIFT | 1, along: 0.0 }, placed(from)]);
            }
            runs.push(placed(to));
            runs[head].vertex += 1;
            (end, labels) = (Some((label, to)), labels | 1 << label);
        }
        Self {
            bounds: [bounds[0].as_vec3().map(f32::next_down), bounds[1].as_vec3().map(f32::next_up)],
            labels,
            lattice: lattice.into(),
            loose: loose.into(),
            lists: Lists::new(&words),
            runs: runs.into(),
            triangle_count: sheet.triangles.len() as u32,
            levels,
            error: if error > 0.0 { (error as f32).next_up() } else { 0.0 },
            slopes: if mitred { [Vec2::NEG_INFINITY, Vec2::INFINITY] } else { slopes(sheet) },
            is_pressed,
            origin: origin.map(Box::new),
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.lattice.len() + self.loose.len()
    }

    /// About how many vertices its borders have.
    pub fn border_length(&self) -> usize {
        self.runs.len()
    }

    /// The memory of the patch, including the struct itself.
    pub fn bytes(&self) -> usize {
        let word: usize = if matches!(self.lists, Lists::Narrow(_)) { 2 } else { 4 };
        size_of::<Self>()
            + size_of_val(&*self.lattice)
            + size_of_val(&*self.loose)
            + size_of_val(&*self.runs)
            + self.lists.len() * word
            + self.origin.as_ref().map_or(0, |origin| size_of::<Origin>() + origin.grain.bytes())
    }

    /// Maps the stored columns and rows of the vertices to cells of the window. `None` if they are the same.
    #[inline(always)]
    pub fn ruler(&self) -> Option<Ruler> {
        self.origin.as_ref().map(|origin| origin.ruler)
    }

    pub fn grain(&self) -> &Grain {
        self.origin.as_ref().map_or(Grain::LEVEL, |origin| &origin.grain)
    }

    /// A vertex's column and row in the window, and its rise.
    #[inline(always)]
    pub fn unpack(&self, vertex: u32) -> (DVec2, f64) {
        let (stored, rise): (DVec2, f64) = match self.lattice.get(vertex as usize) {
            Some(&vertex) => {
                let [column, row, level] = self.levels.layout.unpack(vertex);
                (DVec2::new(column.into(), row.into()), f64::from(level) * f64::from(self.levels.step))
            }
            None => {
                let loose: &Loose = &self.loose[vertex as usize - self.lattice.len()];
                (loose.cell.as_dvec2(), loose.rise.into())
            }
        };
        (self.ruler().map_or(stored, |ruler| ruler.at(stored)), rise)
    }

    /// Unrolls the fans into `out`, which holds `triangle_count` triangles, adding `base` to each index.
    pub fn unroll(&self, base: u32, flipped: bool, out: &mut [[u32; 3]]) {
        match &self.lists {
            Lists::Narrow(words) => unroll(words.iter().map(|&word| widen(word)), base, flipped, out),
            Lists::Wide(words) => unroll(words.iter().copied(), base, flipped, out),
        }
    }

    /// The runs of the border that have this label, in the direction of the triangles' edges.
    #[inline]
    pub fn runs(&self, label: u8) -> impl Iterator<Item = &[BorderVertex]> {
        let mut rest: &[BorderVertex] = &self.runs;
        let all = std::iter::from_fn(move || {
            let head: u32 = rest.split_off_first()?.vertex;
            Some(((head >> LABEL_SHIFT) as u8, rest.split_off(..(head % (1 << LABEL_SHIFT)) as usize)?))
        });
        all.take_while(move |(own, _)| *own <= label).filter(move |(own, _)| *own == label).map(|(_, run)| run)
    }
}

/// Fans are a few triangles long, so a branch at each fan's end would mostly be mispredicted. Instead every word
/// writes a triangle, and only the third and later words of a fan keep theirs.
#[inline]
fn unroll(words: impl Iterator<Item = u32>, base: u32, flipped: bool, out: &mut [[u32; 3]]) {
    let (mut centre, mut previous, mut after_centre, mut count) = (0, 0, false, 0);
    for word in words {
        let (is_centre, index) = (word & MARK != 0, (word & !MARK) + base);
        centre = std::hint::select_unpredictable(is_centre, index, centre);
        out[count] = if flipped { [centre, index, previous] } else { [centre, previous, index] };
        count += usize::from(!is_centre & !after_centre);
        (previous, after_centre) = (index, is_centre);
    }
}

/// The edges on the window's sides and the facet's edges, sorted by label and then along the border. Each comes with
/// the border's direction.
fn border_edges(sheet: &Sheet, fit: &Fit) -> Vec<(u32, DVec2, [u32; 2])> {
    let mut inward: [DVec2; 32] = [DVec2::ZERO; 32];
    inward[..4].copy_from_slice(&[DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y, DVec2::X]);
    for cut in &fit.cuts {
        inward[usize::from(FIRST_EDGE_LABEL + cut.edge)] = DVec2::new(cut.depth.du, cut.depth.dv);
    }
    let mut edges: Vec<(u32, f64, [u32; 2])> = Vec::new();
    let borders = |index: u32| sheet.vertices[index as usize].borders;
    let outer = sheet.triangles.iter().filter(|&&[a, b, c]| borders(a) | borders(b) | borders(c) != 0);
    for ends in outer.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let (from, to) = (&sheet.vertices[ends[0] as usize], &sheet.vertices[ends[1] as usize]);
        // Where a facet's edge lies on a side of the window, the edge's higher bit wins.
        if let Some(label) = (from.borders & to.borders).checked_ilog2() {
            edges.push((label, inward[label as usize].perp().dot(from.cell() + to.cell()), ends));
        }
    }
    edges.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    // A sliver along a border can have an inner edge there, which is then listed both ways.
    let is_inner = |index: usize| {
        let others = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| edges.get(other));
        others.map(|other| other.2).any(|[from, to]| [to, from] == edges[index].2)
    };
    (0..edges.len())
        .filter(|&index| !is_inner(index))
        .map(|index| (edges[index].0, inward[edges[index].0 as usize].perp(), edges[index].2))
        .collect()
}

fn slopes(sheet: &Sheet) -> [Vec2; 2] {
    let mut bounds: [DVec2; 2] = [DVec2::ZERO; 2];
    let at = |index: u32| sheet.vertices[index as usize].at;
    for &[a, b, c] in &sheet.triangles {
        let (a, b, c) = (at(a), at(b), at(c));
        let normal: DVec3 = (b - a).cross(c - a);
        let slope: DVec2 = normal.xy() / -normal.z.min(-1e-30);
        bounds = [bounds[0].min(slope), bounds[1].max(slope)];
    }
    bounds.map(|bound| bound.as_vec2() * 1.001)
}
