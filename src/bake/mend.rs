//! Leaves no triangle without area, and two faces at every edge that the input had two at.
//!
//! ```text
//!         d                 d          A triangle a, c, b has its corner b on its longest edge. It goes,
//!       ╱   ╲             ╱ │ ╲        and the neighbour on that edge is parted at b.
//!     a───────c   ─▶    a───b───c
//!      ‾‾‾b‾‾‾                         Where more than two faces share an edge, all pairs but one get a
//! ```
//! vertex of their own, just beside its middle.

use glam::{DVec3, IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::solid::{Kind, Solid, Triangle, Wedge};

struct Mender<'a> {
    solid: &'a mut Solid,
    /// For each point, the triangles that have had it.
    around: Vec<SmallVec<[u32; 6]>>,
    is_gone: Vec<bool>,
    /// How far mending has moved the triangles that it has changed, in stored units.
    drift: FxHashMap<u32, f64>,
    /// A triangle that is no higher than this is as good as a line.
    thinnest: f64,
}

/// `thinnest` and the result, which is the farthest that this moves the surface, are in stored units.
pub(super) fn mend(solid: &mut Solid, thinnest: f64) -> f64 {
    let around = vec![SmallVec::new(); solid.points.len()];
    let mut mender: Mender<'_> = Mender { solid, around, is_gone: Vec::new(), drift: FxHashMap::default(), thinnest };
    for triangle in std::mem::take(&mut mender.solid.triangles) {
        mender.add(triangle, 0.0);
    }
    mender.remove_lines();
    mender.part_crowded_edges();
    let Mender { solid, is_gone, drift, .. } = mender;
    let mut is_gone = is_gone.into_iter();
    solid.triangles.retain(|_| is_gone.next() == Some(false));
    drift.into_values().fold(0.0, f64::max)
}

/// The length of the longest side, the corner that it starts at, and the triangle's height over it.
fn measure(corners: [DVec3; 3]) -> (f64, usize, f64) {
    let lengths: DVec3 = DVec3::from([0, 1, 2].map(|side| corners[side].distance_squared(corners[(side + 1) % 3])));
    let (longest, [a, b, c]) = (lengths.max_element().sqrt(), corners);
    (longest, lengths.max_position(), (b - a).cross(c - a).length() / longest)
}

impl Mender<'_> {
    fn corners(&self, number: u32) -> [u32; 3] {
        self.solid.corners(&self.solid.triangles[number as usize])
    }

    fn measure(&self, corners: [u32; 3]) -> (f64, usize, f64) {
        measure(corners.map(|point| self.solid.point(point)))
    }

    fn drift(&self, number: u32) -> f64 {
        self.drift.get(&number).copied().unwrap_or(0.0)
    }

    /// Adds a triangle, unless two of its corners are one.
    fn add(&mut self, triangle: Triangle, drift: f64) {
        let (number, [a, b, c]) = (self.is_gone.len() as u32, self.solid.corners(&triangle));
        if a != b && b != c && c != a {
            [a, b, c].into_iter().for_each(|point| self.around[point as usize].push(number));
            self.solid.triangles.push(triangle);
            self.is_gone.push(false);
            self.drift.extend((drift > 0.0).then_some((number, drift)));
        }
    }

    /// The triangles that walk an edge this way, each with the corner that it starts at.
    fn walking(&self, [from, to]: [u32; 2]) -> SmallVec<[(u32, usize); 2]> {
        let lists = [from, to].map(|point| &self.around[point as usize]);
        let near = lists[usize::from(lists[1].len() < lists[0].len())].iter().filter(|&&it| !self.is_gone[it as usize]);
        let walks = |&number: &u32| {
            let corners: [u32; 3] = self.corners(number);
            Some((number, (0..3).find(|&side| [corners[side], corners[(side + 1) % 3]] == [from, to])?))
        };
        near.filter_map(walks).collect()
    }

    /// Replaces a triangle by the two that a point on one of its sides makes of it.
    fn split(&mut self, (number, side): (u32, usize), point: u32, drift: f64) {
        let triangle: Triangle = self.solid.triangles[number as usize];
        let [from, to, apex] = [0, 1, 2].map(|step| triangle.wedges[(side + step) % 3]);
        let [a, b] = [from, to].map(|wedge| self.solid.wedges[wedge as usize]);
        let [start, end, at] = [a.point, b.point, point].map(|point| self.solid.point(point));
        let share: f64 = ((at - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        let middle: u32 = self.solid.wedges.len() as u32;
        let up: Vec3 = a.up.lerp(b.up, share as f32).normalize_or(a.up);
        self.solid.wedges.push(Wedge { point, grid: a.grid.lerp(b.grid, share), up });
        self.is_gone[number as usize] = true;
        for wedges in [[from, middle, apex], [middle, to, apex]] {
            self.add(Triangle { wedges, ..triangle }, drift);
        }
    }

    fn remove_lines(&mut self) {
        let thin = |mender: &Self, numbers: std::ops::Range<usize>| -> Vec<u32> {
            let numbers = numbers.map(|number| number as u32);
            numbers.filter(|&number| mender.measure(mender.corners(number)).2 <= mender.thinnest).collect()
        };
        let mut open: Vec<u32> = thin(self, 0..self.is_gone.len());
        // Every step shortens a thin triangle or removes it. The count only guards against rounding.
        let mut steps_left: usize = 64 * open.len();
        while let Some(start) = open.pop() {
            // A neighbour that is thin too, and longer, must go first.
            let mut chain: Vec<u32> = vec![start];
            while let Some(number) = chain.pop().filter(|_| steps_left > 0) {
                steps_left -= 1;
                let known: usize = self.is_gone.len();
                match self.remove_line(number) {
                    Some(longer) => chain.extend([number, longer]),
                    None if self.is_gone[number as usize] => open.extend(thin(self, known..self.is_gone.len())),
                    None => chain.clear(),
                }
            }
        }
    }

    /// Removes a thin triangle if it can, or names the neighbour that is in the way.
    fn remove_line(&mut self, number: u32) -> Option<u32> {
        if self.is_gone[number as usize] {
            return None;
        }
        let corners: [u32; 3] = self.corners(number);
        let (length, side, height) = self.measure(corners);
        let [from, to, middle] = [0, 1, 2].map(|step| corners[(side + step) % 3]);
        let neighbours = self.walking([to, from]);
        let apex = |&(other, side): &(u32, usize)| self.corners(other)[(side + 2) % 3];
        let neighbour: Option<&(u32, usize)> = neighbours.iter().min_by_key(|it| apex(it) != middle);
        let drift: f64 = height + self.drift(number).max(neighbour.map_or(0.0, |it| self.drift(it.0)));
        if height > 0.0 && drift > 2.0 * self.thinnest {
            return None;
        }
        if let Some(neighbour) = neighbour {
            let (its_length, _, its_height) = self.measure(self.corners(neighbour.0));
            let halves: [[u32; 3]; 2] = [[to, middle, apex(neighbour)], [middle, from, apex(neighbour)]];
            if its_height <= self.thinnest && its_length > length {
                return Some(neighbour.0);
            }
            if its_height > self.thinnest
                && height > 0.0
                && halves.iter().any(|&it| self.measure(it).2 <= self.thinnest)
            {
                return None;
            }
            self.split(*neighbour, middle, drift);
        }
        self.is_gone[number as usize] = true;
        self.drift.insert(number, drift);
        None
    }

    fn part_crowded_edges(&mut self) {
        let (mut crowded, mut ends) = (Vec::<[u32; 2]>::new(), Vec::<u32>::new());
        for (point, around) in (0..).zip(&self.around) {
            let corners = around.iter().filter(|&&it| !self.is_gone[it as usize]).map(|&number| self.corners(number));
            ends.clear();
            ends.extend(corners.filter_map(|it| Some(it[(it.iter().position(|&corner| corner == point)? + 1) % 3])));
            ends.sort_unstable();
            crowded.extend(ends.chunk_by(u32::eq).filter(|it| it.len() > 1 && it[0] > point).map(|it| [point, it[0]]));
        }
        crowded.iter().for_each(|&edge| self.cancel_folds(edge));
        let mut taken: FxHashSet<[u32; 3]> = FxHashSet::default();
        if !crowded.is_empty() {
            taken.extend(self.solid.points.iter().map(|point| point.map(f32::to_bits)));
        }
        for [from, to] in crowded {
            let [mut ahead, mut back] = [[from, to], [to, from]].map(|edge| self.walking(edge));
            let is_plain = |&(number, _): &(u32, usize)| self.solid.triangles[number as usize].kind == Kind::Plain;
            // The input itself has such an edge.
            if ahead.len() != back.len() || ahead.iter().chain(&back).all(is_plain) {
                continue;
            }
            for pair in ahead.drain(1.min(ahead.len())..).zip(back.drain(1.min(back.len())..)) {
                self.part(<[_; 2]>::from(pair), [from, to], &mut taken);
            }
        }
    }

    /// Removes the pairs of triangles on an edge that have the same corners and face opposite ways, if one is a seam.
    /// A sheet that the input has twice, back to back, stays.
    fn cancel_folds(&mut self, [from, to]: [u32; 2]) {
        for (number, side) in self.walking([from, to]) {
            let apex: u32 = self.corners(number)[(side + 2) % 3];
            let is_seam =
                |number: u32| matches!(self.solid.triangles[number as usize].kind, Kind::Seam | Kind::EndFace);
            let is_twin = |&(other, side): &(u32, usize)| {
                self.corners(other)[(side + 2) % 3] == apex && (is_seam(number) || is_seam(other))
            };
            if let Some((twin, _)) = self.walking([to, from]).into_iter().find(is_twin) {
                (self.is_gone[number as usize], self.is_gone[twin as usize]) = (true, true);
            }
        }
    }

    /// Gives two triangles on an edge a new vertex there, at the nearest point that is free and leaves all with area.
    fn part(&mut self, pair: [(u32, usize); 2], edge: [u32; 2], taken: &mut FxHashSet<[u32; 3]>) {
        let (storage, [from, to]) = (self.solid.storage, edge.map(|point| self.solid.point(point)));
        let apexes = pair.map(|(number, side)| self.solid.point(self.corners(number)[(side + 2) % 3]));
        let steps = (0..125).map(|index| IVec3::new(index % 5, index / 5 % 5, index / 25) - 2);
        let near = steps.map(|step| storage.rounded(from.midpoint(to) + step.as_dvec3() * storage.unit()));
        let off = |point: &[f32; 3]| {
            let at: DVec3 = Vec3::from(*point).as_dvec3();
            at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
        };
        let is_usable = |point: &[f32; 3]| {
            let at: DVec3 = Vec3::from(*point).as_dvec3();
            let has_area = |apex: &DVec3| [from, to].iter().all(|&end| measure([at, end, *apex]).2 > 0.0);
            !taken.contains(&point.map(f32::to_bits)) && apexes.iter().all(has_area)
        };
        let Some(point) = near.filter(is_usable).min_by(|a, b| off(a).total_cmp(&off(b))) else { return };
        taken.insert(point.map(f32::to_bits));
        self.solid.points.push(point);
        self.around.push(SmallVec::new());
        for side in pair {
            self.split(side, self.around.len() as u32 - 1, self.drift(side.0) + off(&point));
        }
    }
}
