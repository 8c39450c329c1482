//! Turns strips and caps into parts.
//!
//! A part is first drafted from its vertex references alone. Most parts of a long strip turn out unchanged, and are
//! reused.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};
use smallvec::SmallVec;

use super::Named;
use super::profile::Profile;
use super::unfolding::{Located, Unfolding};
use super::zip::{Point, Step, zip};
use crate::geometry::Aabb;
use crate::key::mix;
use crate::scene::{FacetId, Near, Rect, Scene, rect_around, rects_meet};
use crate::surface::{Basis, cap_triangles};
use crate::tessellator::part::{Geometry, Part, Parts, SeamMesh, SeamVertex};
use crate::tessellator::pool::recycle;

/// A strip with this many triangles starts a new part at the next patch, so that parts stay compact and seldom change.
const LONG_STRIP: usize = 24;

/// The id and slot of each part that one unit has made.
pub(super) type Written = SmallVec<[(u64, u32); 1]>;

/// Working memory.
#[derive(Default)]
pub(super) struct Draft {
    /// The unit's previous parts, and the parts that it has so far in this rebuild.
    old: Vec<(u64, u32)>,
    new: Vec<(u64, u32)>,
    /// The part being drafted. For each vertex of a strip, `origins` has its side, its index on that side, and the
    /// first side's index at that step.
    vertices: Vec<SeamVertex>,
    origins: Vec<[u32; 3]>,
    triangles: Vec<[u32; 3]>,
    located: Vec<Located>,
    own_border: Vec<Located>,
    profile: Profile,
}

/// Writes seams that one facet shades.
pub(super) struct Writer<'a> {
    draft: &'a mut Draft,
    parts: &'a mut Parts,
    scene: &'a Scene,
    id: FacetId,
    /// Identifies the strip or cap, independently of slots.
    rank: u64,
}

/// The points on both sides of a line, this facet's first.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    pub sides: [&'a [Point]; 2],
    pub turned_over: bool,
    /// The facet's edge that it lies on, if the second side is another facet's.
    pub edge: Option<u8>,
}

/// For each side of a strip, the last point added to the draft: its index on the side, and its index in the draft.
pub(super) struct Drafted([(usize, u32); 2]);

impl Drafted {
    pub const NONE: Self = Self([(usize::MAX, 0); 2]);
}

#[inline(always)]
fn locate(parts: &Parts, Named { part, vertex }: Named) -> Located {
    let part: &Part = &parts[part];
    match &part.geometry {
        Geometry::Patch(placement) => {
            let (cell, rise) = placement.patch.unpack(vertex);
            Located { position: placement.at(cell, rise), grid: part.grid_origin + cell }
        }
        _ => Located {
            position: parts.precise(part, vertex),
            grid: part.grid_origin + parts.grid(part, vertex).as_dvec2(),
        },
    }
}

impl Draft {
    /// Starts rebuilding a unit's parts.
    pub fn begin(&mut self, written: &Written) {
        self.old.extend(written.iter().rev());
    }

    /// Removes the previous parts that were not reused.
    pub fn end(&mut self, parts: &mut Parts, written: &mut Written) {
        self.old.drain(..).for_each(|(_, slot)| parts.remove(slot));
        written.clear();
        written.extend(self.new.drain(..));
    }

    /// How many parts the unit has so far.
    pub fn count(&self) -> u64 {
        self.new.len() as u64
    }

    pub fn writer<'a>(&'a mut self, parts: &'a mut Parts, scene: &'a Scene, id: FacetId, rank: u64) -> Writer<'a> {
        Writer { draft: self, parts, scene, id, rank }
    }

    /// Frees the capacity that a long seam has left.
    pub fn shrink(&mut self) {
        recycle(&mut self.vertices);
        recycle(&mut self.origins);
        recycle(&mut self.triangles);
        recycle(&mut self.located);
        recycle(&mut self.own_border);
        recycle(&mut self.profile.outline);
    }

    #[inline(always)]
    fn add(&mut self, Named { part, vertex }: Named) -> u32 {
        self.vertices.push(SeamVertex { part, vertex, grid: Vec2::ZERO });
        self.vertices.len() as u32 - 1
    }

    #[inline(always)]
    fn index(&mut self, strip: &Strip<'_>, drafted: &mut Drafted, side: usize, place: usize, own_place: usize) -> u32 {
        if drafted.0[side].0 != place {
            drafted.0[side] = (place, self.add(strip.sides[side][place].named));
            self.origins.push([side as u32, place as u32, own_place as u32]);
        }
        drafted.0[side].1
    }
}

impl Writer<'_> {
    /// Adds one triangle of a strip.
    #[inline(always)]
    pub fn step(&mut self, strip: &Strip<'_>, drafted: &mut Drafted, Step { at, side }: Step) {
        let own: &[Point] = strip.sides[0];
        if side == 0 && self.draft.triangles.len() >= LONG_STRIP && own[at[0]].run != own[at[0] + 1].run {
            self.end_strip(strip);
            *drafted = Drafted::NONE;
        }
        let (first, second) =
            (self.draft.index(strip, drafted, 0, at[0], at[0]), self.draft.index(strip, drafted, 1, at[1], at[0]));
        let next: u32 = self.draft.index(strip, drafted, side, at[side] + 1, at[0]);
        self.draft.triangles.push(if strip.turned_over { [first, second, next] } else { [first, next, second] });
    }

    /// Ends the part that the last steps have drafted.
    pub fn end_strip(&mut self, strip: &Strip<'_>) {
        let (&[[.., first], .., [.., last]], own) = (&self.draft.origins[..], strip.sides[0]) else { return };
        let border: &[Point] = &own[first as usize..own.len().min(last as usize + 2)];
        // The point after the last one also affects the texture coordinates.
        let after: u64 = strip.edge.map_or(0, |_| self.parts[border[border.len() - 1].named.part].id);
        let Some(names) = self.name(after) else { return };
        let (Draft { origins, located, own_border, .. }, parts) = (&mut *self.draft, &*self.parts);
        own_border.clear();
        own_border.extend(border.iter().map(|point| locate(parts, point.named)));
        let unfolding: Option<Unfolding> =
            strip.edge.map(|edge| Unfolding::new(self.scene.facet(self.id), edge.into()));
        for &[side, place, own_place] in &*origins {
            if side == 0 {
                located.push(own_border[(place - first) as usize]);
                continue;
            }
            let point: &Point = &strip.sides[1][place as usize];
            let mut vertex: Located = locate(parts, point.named);
            if let Some(unfolding) = &unfolding {
                let before: usize = (own_place - first) as usize;
                let after: usize = (before + 1).min(border.len() - 1);
                let (from, to) = (border[before].t, border[after].t);
                let share: f64 = if to > from { ((point.t - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 };
                vertex.grid = unfolding.across(vertex.position, [own_border[before], own_border[after]], share);
            }
            located.push(vertex);
        }
        self.insert(names, strip.edge.is_some());
    }

    /// Fills the face between this facet's border on an edge and the two corners of a plain facet there.
    pub fn end_face(&mut self, Strip { sides: [border, plain], turned_over, .. }: Strip<'_>, edge: u8) {
        let outline = plain[..1].iter().chain(border).chain(&plain[1..]);
        outline.clone().for_each(|point| _ = self.draft.add(point.named));
        let Some(names) = self.name(1) else { return };
        let (Draft { located, triangles, profile, .. }, unfolding) =
            (&mut *self.draft, Unfolding::new(self.scene.facet(self.id), edge.into()));
        profile.outline.clear();
        for point in outline {
            let position: DVec3 = locate(self.parts, point.named).position;
            located.push(Located { position, grid: unfolding.on_end_face(position, point.t) });
            profile.outline.push(position);
        }
        profile.triangulate(|[a, b, c]| triangles.push(if turned_over { [a, c, b] } else { [a, b, c] }));
        self.insert(names, true);
    }

    /// Fills a whole strip whose second side is flat except for its imprints. Each long, straight stretch of that side
    /// gets an [end face](Self::end_face), as it would without imprints.
    pub fn level_side(&mut self, strip @ Strip { sides: [border, level], turned_over, .. }: Strip<'_>, edge: u8) {
        let across = |place: usize| match place {
            0 => 0,
            _ if place + 1 == level.len() => border.len() - 1,
            _ => border.partition_point(|point| point.t < level[place].t).min(border.len() - 1),
        };
        let between =
            |from: usize, to: usize| Strip { sides: [&border[across(from)..=across(to)], &level[from..=to]], ..strip };
        let long = (1..level.len()).filter(|&to| across(to) > across(to - 1) + 2);
        let mut done: usize = 0;
        for to in long.chain([level.len()]) {
            if done + 1 < to {
                let (short, mut drafted) = (between(done, to - 1), Drafted::NONE);
                zip(short.sides, turned_over, None, |step| self.step(&short, &mut drafted, step), drop);
                self.end_strip(&short);
            }
            if to < level.len() {
                self.end_face(between(to - 1, to), edge);
            }
            done = to;
        }
    }

    /// Fills a loop of open edges, which starts at its apex.
    pub fn cap(&mut self, outline: impl Iterator<Item = Named> + Clone, between_facets: bool) {
        outline.clone().for_each(|named| _ = self.draft.add(named));
        let Some(names) = self.name(2) else { return };
        let Draft { located, triangles, .. } = &mut *self.draft;
        located.extend(outline.map(|named| locate(self.parts, named)));
        let (steps, apex) = (self.scene.facet(self.id).steps_beyond(), located[0]);
        located.iter_mut().for_each(|vertex| vertex.grid = apex.grid + steps.of(vertex.position - apex.position));
        triangles.extend(cap_triangles(located.len()).map(|[a, b, c]| [a as u32, b as u32, c as u32]));
        self.insert(names, between_facets);
    }

    /// The draft's rank and content hash, with `more` mixed into the hash. `None` if there is nothing to insert,
    /// because the draft has no triangle or the unit already had the same part.
    fn name(&mut self, more: u64) -> Option<[u64; 2]> {
        let (draft, parts) = (&mut *self.draft, &*self.parts);
        let (mut content, mut sources) = (more, [(u32::MAX, 0); 2]);
        for (index, vertex) in draft.vertices.iter().enumerate() {
            // The sequence of sides fully determines a strip's triangles.
            let side: u32 = draft.origins.get(index).map_or(0, |origin| origin[0]);
            let source: &mut (u32, u64) = &mut sources[side as usize % 2];
            if source.0 != vertex.part {
                *source = (vertex.part, parts[vertex.part].id);
            }
            content = mix(content, source.1 ^ u64::from(vertex.vertex) << 1 ^ u64::from(side));
        }
        let names: Option<[u64; 2]> = draft.vertices.first().filter(|_| draft.vertices.len() > 2).map(|first| {
            // A part's rank comes from the patch that it starts at, so changes earlier in the strip leave its id alone.
            [
                mix(mix(self.rank, parts[first.part].rank), first.vertex.into()),
                mix(content, draft.triangles.len() as u64),
            ]
        });
        let is_same = |&(id, slot): &(u64, u32)| -> bool {
            let alike =
                |mesh: &SeamMesh| mesh.vertices.iter().map(|it| it.part).eq(draft.vertices.iter().map(|it| it.part));
            names.is_some_and(|[rank, content]| id == Part::id_of(rank, content))
                && matches!(&parts[slot].geometry, Geometry::Seam(mesh) if alike(mesh))
        };
        let kept: Option<usize> = draft.old.iter().rposition(is_same);
        draft.new.extend(kept.map(|place| draft.old.remove(place)));
        let names: Option<[u64; 2]> = names.filter(|_| kept.is_none());
        if names.is_none() {
            self.clear();
        }
        names
    }

    /// Inserts the draft as a part. `located` must be filled.
    fn insert(&mut self, [rank, content]: [u64; 2], between_facets: bool) {
        let Draft { vertices, triangles, located, new, .. } = &mut *self.draft;
        let (grid_origin, mut low, mut high): (DVec2, _, _) =
            (located[0].grid.floor(), located[0].position, located[0].position);
        for (vertex, Located { position, grid }) in vertices.iter_mut().zip(&*located) {
            (vertex.grid, low, high) = ((grid - grid_origin).as_vec2(), low.min(*position), high.max(*position));
        }
        let level: u8 = self.parts[vertices[0].part].level;
        let mesh: SeamMesh =
            SeamMesh { vertices: vertices[..].into(), triangles: triangles[..].into(), between_facets };
        let part: Part = Part::new(self.scene, self.id, [rank, content], Aabb::new(low, high), Geometry::Seam(mesh));
        let basis: Arc<Basis> = match self.scene.facet(self.id).imprints {
            Some(_) => part.basis.with(imprints_beside(self.parts, &part, located)),
            None => Arc::clone(&part.basis),
        };
        new.push((part.id, self.parts.insert_seam(Part { basis, grid_origin, level, ..part })));
        self.clear();
    }

    fn clear(&mut self) {
        self.draft.vertices.clear();
        self.draft.origins.clear();
        self.draft.triangles.clear();
        self.draft.located.clear();
    }
}

/// The imprints on a seam, in order. They are taken from the parts that it refers to, since its id depends on those
/// parts.
fn imprints_beside<'a>(parts: &'a Parts, seam: &Part, located: &[Located]) -> Near<'a> {
    let Geometry::Seam(mesh) = &seam.geometry else { return Near::new() };
    let rect: Rect = rect_around(located.iter().map(|vertex| vertex.grid - seam.basis.chart.origin));
    let mut sources: Vec<u32> = mesh.vertices.iter().map(|vertex| vertex.part).collect();
    sources.sort_unstable();
    sources.dedup();
    let own = sources.into_iter().map(|slot| &parts[slot]).filter(|part| part.facet == seam.facet);
    let mut near: Near<'a> = own.flat_map(|part| &part.basis.imprints).filter(|it| rects_meet(it.rect, rect)).collect();
    near.sort_unstable_by_key(|imprint| imprint.id);
    near.dedup_by_key(|imprint| imprint.id);
    near
}
