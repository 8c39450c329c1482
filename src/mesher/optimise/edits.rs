//! The edits that change which vertices are joined: flip, insert and collapse.

use smallvec::SmallVec;

use super::editor::{Editor, FaceState, Freedom, VertexState};
use super::fit::Cutoff;
use crate::mesher::grid::{Point, area};
use crate::mesher::scan;
use crate::mesher::topology::{Edge, Location, NONE, Spoke, face_of, next, previous};

/// Neighbours that a vertex can collapse into, each after the cost that ranks it.
pub(super) type Targets = SmallVec<[((f32, i64), u32); 12]>;

impl Editor<'_> {
    /// Flips an edge if that lowers the energy.
    pub(super) fn flip(&mut self, edge: Edge) -> bool {
        let twin: Edge = self.mesh.twin(edge);
        if twin == NONE {
            return false;
        }
        let (near, far) = (face_of(edge), face_of(twin));
        let (near_bit, far_bit) = (1 << (edge & 3), 1 << (twin & 3));
        if self.states[near].flips_tried & near_bit != 0 && self.states[far].flips_tried & far_bit != 0 {
            return false;
        }
        self.states[near].flips_tried |= near_bit;
        self.states[far].flips_tried |= far_bit;

        // Named as in `Triangulation::flip`.
        let (a, b) = (self.mesh.point(edge), self.mesh.point(twin));
        let (c, d) = (self.mesh.point(previous(edge)), self.mesh.point(previous(twin)));
        if area(a, d, c) <= 0 || area(d, b, c) <= 0 {
            return false;
        }
        let (old_near, old_far) = (&self.states[near], &self.states[far]);
        let (near_area, far_area) = (area(a, b, c) as f32, area(b, a, d) as f32);
        // Where the diagonals cross, the new one must be well nearer to the ground than the faces are at their worst.
        let along: f32 = far_area / (near_area + far_area);
        let crossing = |from: i32, to: i32| from + ((to - from) as f32 * along) as i32;
        let height: f32 = d.height + (c.height - d.height) * along;
        let error: f32 = (height - self.job.grid.surface_at(crossing(d.x, c.x), crossing(d.y, c.y))).abs() * self.scale;
        let too_far: bool = error > 0.6 * old_near.fit.error.max(old_far.fit.error);
        if (too_far && old_near.hidden.max(old_far.hidden) <= 1.0) || self.is_on_flat(near) || self.is_on_flat(far) {
            return false;
        }

        // The margin keeps rounding from flipping an edge back and forth.
        let before: f32 = (old_near.fit.energy + old_far.fit.energy) * 0.999;
        let Some(new_near) = self.propose(&[a, d, c], 0.0, before) else { return false };
        let Some(new_far) = self.propose(&[d, b, c], new_near.fit.energy, before) else { return false };
        self.record(near);
        self.record(far);
        self.mesh.flip(edge);
        self.set(near, FaceState { flips_tried: 1 << 1, ..new_near });
        self.set(far, FaceState { flips_tried: 1 << 2, ..new_far });
        true
    }

    /// The state of one more face of an edit whose others have `energy`, if the edit can then still succeed.
    #[inline]
    pub(super) fn propose(&self, triangle: &[Point; 3], energy: f32, energy_before: f32) -> Option<FaceState> {
        let state: FaceState = self.measure(triangle, Cutoff { energy: energy_before - energy, error: self.ceiling });
        (energy + state.fit.energy < energy_before && state.fit.error <= self.ceiling && !state.grazes).then_some(state)
    }

    fn is_on_flat(&self, face: usize) -> bool {
        self.mesh.corners(face).iter().all(|&corner| self.vertices[corner as usize].on_flat) && {
            let [a, b, c] = self.mesh.triangle(face);
            a.height == b.height && a.height == c.height
        }
    }

    /// Flips the edges of the faces around a vertex while that lowers the energy.
    pub(super) fn flip_around(&mut self, vertex: u32) -> bool {
        let mut star: Vec<Spoke> = std::mem::take(&mut self.star);
        let mut changed: bool = false;
        loop {
            self.mesh.star(self.vertices[vertex as usize].edge, &mut star);
            if !star.iter().any(|spoke| self.flip(spoke.edge) || self.flip(next(spoke.edge))) {
                self.star = star;
                return changed;
            }
            changed = true;
        }
    }

    /// Makes a face's worst sample a vertex, unless it is one or lies on a pinned edge.
    pub(super) fn insert_worst(&mut self, face: usize) -> Option<u32> {
        let triangle: [Point; 3] = self.mesh.triangle(face);
        let worst = || scan::worst(&self.job.grid, &self.scope, &triangle).place.map(i32::from);
        let point: Point = self.job.grid.point(self.job.off_level(&self.scope, &triangle).unwrap_or_else(worst));
        let location: Location = self.mesh.locate(face, point);
        let freedom: Freedom = match location {
            Location::Unusable => Freedom::Pinned,
            Location::OnEdge(edge) if self.mesh.twin(edge) == NONE => self.freedom_along(edge),
            Location::OnEdge(edge) => {
                self.record(face_of(self.mesh.twin(edge)));
                Freedom::Free
            }
            Location::Inside(_) => Freedom::Free,
        };
        if freedom == Freedom::Pinned {
            return None;
        }
        self.record(face);
        self.vertices.push(VertexState::new(freedom));
        let mut made: SmallVec<[usize; 4]> = SmallVec::new();
        self.mesh.insert(location, point, |face| made.push(face));
        self.states.resize(self.mesh.faces.len(), FaceState::default());
        for face in made {
            self.record(face);
            self.set(face, self.measure(&self.mesh.triangle(face), Cutoff::NONE));
        }
        Some(self.vertices.len() as u32 - 1)
    }

    /// The neighbours that a vertex can collapse into, the one that moves least volume first and then the nearest.
    pub(super) fn targets(&mut self, vertex: u32) -> Targets {
        let VertexState { edge, freedom, on_flat, .. } = self.vertices[vertex as usize];
        self.mesh.star(edge, &mut self.star);
        let (points, star) = (&self.mesh.points, &self.star);
        let centre: Point = points[vertex as usize];
        let cost = |target: u32| {
            let to: Point = points[target as usize];
            if on_flat && !(self.vertices[target as usize].on_flat && to.height == centre.height) {
                return None;
            }
            let mut volume: f32 = 0.0;
            for Spoke { rim, .. } in star.iter().filter(|spoke| !spoke.rim.contains(&target)) {
                let (b, c) = (points[rim[0] as usize], points[rim[1] as usize]);
                if area(to, b, c) <= 0 {
                    return None;
                }
                volume += ((to.height - centre.height) * area(centre, b, c) as f32
                    - (b.height - centre.height) * area(centre, to, c) as f32
                    - (c.height - centre.height) * area(centre, b, to) as f32)
                    .abs();
            }
            Some(((volume, i64::from(to.x - centre.x).pow(2) + i64::from(to.y - centre.y).pow(2)), target))
        };
        let mut targets: Targets = match freedom {
            Freedom::Free => star.iter().filter_map(|spoke| cost(spoke.rim[0])).collect(),
            Freedom::Pinned => Targets::new(),
            _ => [star[0].rim[0], star[star.len() - 1].rim[1]].into_iter().filter_map(cost).collect(),
        };
        targets.sort_unstable_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(a.0.total_cmp(&b.0)));
        targets
    }

    /// Collapses a vertex into one of its [`targets`](Self::targets), unless the error would be past repair. Returns
    /// the hidden error that the faces around it may have from now on: the limit, or what they had.
    pub(super) fn collapse(&mut self, vertex: u32, target: u32) -> Option<f32> {
        self.mesh.star(self.vertices[vertex as usize].edge, &mut self.star);
        if self.plan.moves_vertices() && self.error_left_behind(vertex, target) > self.plan.reach {
            return None;
        }
        self.proposed.clear();
        for Spoke { edge, .. } in self.star.iter().filter(|spoke| !spoke.rim.contains(&target)) {
            let mut triangle: [Point; 3] = self.mesh.triangle(face_of(*edge));
            triangle[*edge as usize & 3] = self.mesh.points[target as usize];
            let state: FaceState = self.measure(&triangle, Cutoff { error: self.plan.reach, ..Cutoff::NONE });
            if state.fit.error > self.plan.reach || state.grazes {
                return None;
            }
            self.proposed.push(state);
        }
        let hidden: f32 = self.star.iter().map(|spoke| self.states[face_of(spoke.edge)].hidden).fold(1.0, f32::max);
        for index in 0..self.star.len() {
            self.record(face_of(self.star[index].edge));
        }
        self.mesh.collapse(&self.star, target);
        self.vertices[vertex as usize].edge = NONE;
        for index in (0..self.star.len()).rev() {
            let face: usize = face_of(self.star[index].edge);
            match self.proposed.pop_if(|_| self.mesh.is_live(face)) {
                Some(state) => self.set(face, state),
                None => self.replace_state(face, FaceState::default()),
            }
        }
        Some(hidden)
    }

    /// The error that a collapse of `star` leaves where the vertex stood. Most that fail do so there, and this takes no scan.
    fn error_left_behind(&self, vertex: u32, target: u32) -> f32 {
        let [centre, to] = [vertex, target].map(|vertex| self.mesh.points[vertex as usize]);
        for Spoke { rim, .. } in self.star.iter().filter(|spoke| !spoke.rim.contains(&target)) {
            let (b, c) = (self.mesh.points[rim[0] as usize], self.mesh.points[rim[1] as usize]);
            let (second, third) = (area(to, centre, c), area(to, b, centre));
            if second >= 0 && third >= 0 {
                let rise: f32 = (b.height - to.height) * second as f32 + (c.height - to.height) * third as f32;
                let height: f32 = to.height + rise / area(to, b, c) as f32;
                return (height - self.job.grid.surface_at(centre.x, centre.y)).abs() * self.scale;
            }
        }
        0.0
    }
}
