//! A body: the polygons of one model, or a scene's loose ones, with their faces and spatial indexes.

use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::adjacency::Edges;
use super::faces::{Face, Member, Members, Shape, Surface, bisect, merge};
use super::girth::Girth;
use super::handle::{FaceId, MaterialId, Slots};
use super::hold::Held;
use super::polygon::Polygon;
use super::tree::{BoxTree, box_around};

/// An edit merges a whole group again. A larger group is halved first, to keep that cheap.
const LARGEST_EDITED_GROUP: usize = 64;

pub(super) struct Body {
    pub polygons: Slots<Placed>,
    /// In a model, the slots of each set of polygons that merged, or nearly merged, into one surface.
    groups: Vec<Vec<u32>>,
    pub uses: FxHashMap<MaterialId, Use>,
    pub shells: BoxTree<FaceId>,
    pub edges: Edges,
    /// For a model in a scene, the greatest reach of its relief.
    pub margin: f64,
    /// The model's bounding box as stored in the scene's hierarchy.
    pub listed: Option<[DVec3; 2]>,
    pub held: Held,
}

#[derive(Clone)]
pub(super) struct Placed {
    pub polygon: Polygon,
    pub material: MaterialId,
    /// The slot of its surface's first polygon, which holds the surface's faces and members.
    pub surface: u32,
    pub faces: Box<[Face]>,
    pub members: Option<Box<Members>>,
    group: Option<u32>,
}

/// The polygons of a body that share one material. The bounds only grow: they cover every polygon that ever had it.
#[derive(Clone)]
pub(super) struct Use {
    pub polygons: FxHashSet<u32>,
    /// Bounds on both the colour and the height texture coordinates.
    pub uvs: [DVec2; 2],
    pub has_height_uvs: bool,
    pub girth: Girth,
}

impl Placed {
    /// It has no faces until it is [attached](Body::attach).
    pub fn new(polygon: Polygon, material: MaterialId) -> Self {
        Self { polygon, material, surface: 0, faces: Box::default(), members: None, group: None }
    }
}

impl Body {
    pub fn new(polygons: Slots<Placed>) -> Self {
        let (shells, edges) = (BoxTree::default(), Edges::default());
        let (groups, uses) = (Vec::new(), FxHashMap::default());
        Self { polygons, groups, uses, shells, edges, margin: 0.0, listed: None, held: Held::default() }
    }

    /// Builds a model's body. Each polygon is in one of the `sets` of slots, and is merged only within its set.
    pub fn of_model(polygons: Vec<Placed>, sets: impl IntoIterator<Item = Vec<u32>>) -> Self {
        let (slots, mut body) = (0..polygons.len() as u32, Self::new(Slots::listed("polygon", polygons)));
        slots.for_each(|slot| _ = body.add_use(slot));
        let surfaces: Vec<Surface> = sets.into_iter().flat_map(|set| body.merged(set)).collect();
        body.attach(surfaces, |_, _| 0.0);
        body.shells.prepare();
        body.edges.prepare();
        body
    }

    /// The same polygons and faces in the same slots, without facets or cached adjacency.
    pub fn copy(&self) -> Self {
        let mut copy: Self = Self {
            groups: self.groups.clone(),
            uses: self.uses.clone(),
            margin: self.margin,
            held: self.held,
            ..Self::new(self.polygons.clone())
        };
        copy.index(&self.polygons.iter().map(|(handle, _)| handle.slot).collect::<Vec<u32>>(), |_, face| face.margin);
        copy
    }

    /// The box around its shells; `None` if it has no faces.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.shells.bounds().map(|bounds| box_around(bounds, self.margin))
    }

    #[inline]
    pub fn face(&self, id: FaceId) -> &Face {
        &self.polygons[id.surface].faces[id.index as usize]
    }

    pub fn face_mut(&mut self, id: FaceId) -> &mut Face {
        &mut self.polygons[id.surface].faces[id.index as usize]
    }

    /// The faces stored in a polygon's slot. Only the first polygon of a surface has any.
    pub fn faces_of(&self, slot: u32) -> impl Iterator<Item = (FaceId, &Face)> {
        face_ids(slot).zip(&self.polygons[slot].faces)
    }

    /// Merges some polygons of a model into surfaces, and records their groups.
    pub fn merged(&mut self, mut slots: Vec<u32>) -> Vec<Surface> {
        slots.sort_unstable();
        let member = |&slot: &u32| -> Member {
            Member { slot, material: self.polygons[slot].material, shape: Shape::new(&self.polygons[slot].polygon) }
        };
        let groups: Vec<Vec<Surface>> = merge(&slots.iter().map(member).collect::<Vec<Member>>());
        for group in groups.iter().filter(|group| self.is_new_group(group)).collect::<Vec<&Vec<Surface>>>() {
            self.add_group(group.iter().flat_map(|surface| &surface.polygons).copied().collect());
        }
        groups.into_iter().flatten().collect()
    }

    /// A group persists through edits, so that polygons which are moved one at a time merge into a surface again.
    fn is_new_group(&self, surfaces: &[Surface]) -> bool {
        (surfaces.len() > 1 || surfaces[0].polygons.len() > 1) && self.polygons[surfaces[0].polygons[0]].group.is_none()
    }

    fn add_group(&mut self, slots: Vec<u32>) {
        slots.iter().for_each(|&slot| self.polygons[slot].group = Some(self.groups.len() as u32));
        self.groups.push(slots);
    }

    /// The polygons whose surfaces change if this one is edited, in sets that are each merged separately.
    pub fn affected(&mut self, slot: u32) -> Vec<Vec<u32>> {
        let Some(group) = self.polygons[slot].group else { return vec![vec![slot]] };
        let (mut own, mut sets) = (std::mem::take(&mut self.groups[group as usize]), Vec::new());
        while own.len() > LARGEST_EDITED_GROUP {
            let [a, b] = bisect(own, |slot| box_around(self.polygons[slot].polygon.corners(), 0.0)[0]);
            let rest: Vec<u32>;
            (own, rest) = if a.contains(&slot) { (a, b) } else { (b, a) };
            self.add_group(rest.clone());
            sets.push(rest);
        }
        self.groups[group as usize].clone_from(&own);
        sets.push(own);
        sets
    }

    /// Replaces or removes the polygon in a slot. Its surface must already be detached.
    pub fn replace(&mut self, slot: u32, new: Option<(Polygon, MaterialId)>) {
        let placed: &mut Placed = &mut self.polygons[slot];
        match new {
            Some(new) => (placed.polygon, placed.material) = new,
            None => {
                if let Some(group) = self.polygons.remove(slot).group {
                    self.groups[group as usize].retain(|&other| other != slot);
                }
            }
        }
    }

    /// Records that a polygon uses its material. Returns whether it is the body's first user of that material.
    pub fn add_use(&mut self, slot: u32) -> bool {
        let Placed { polygon, material, .. } = &self.polygons[slot];
        let first =
            || Use { polygons: FxHashSet::default(), uvs: [DVec2::ZERO; 2], has_height_uvs: false, girth: Girth::NONE };
        let used: &mut Use = self.uses.entry(*material).or_insert_with(first);
        let uvs = polygon.coordinates().into_iter().flatten();
        used.uvs = uvs.fold(used.uvs, |[low, high], &uv| [low.min(uv), high.max(uv)]);
        used.has_height_uvs |= !polygon.extras().height_uvs.is_empty();
        used.polygons.insert(slot);
        used.polygons.len() == 1
    }

    /// Reverses [`add_use`](Self::add_use). Returns whether the polygon was the last user.
    pub fn remove_use(&mut self, slot: u32) -> bool {
        let material: MaterialId = self.polygons[slot].material;
        let was_last: bool =
            self.uses.get_mut(&material).is_some_and(|used| used.polygons.remove(&slot) && used.polygons.is_empty());
        was_last && self.uses.remove(&material).is_some()
    }

    /// Stores surfaces in their polygons, and indexes the faces. `margin` gives the padding of each face's bounding
    /// box.
    pub fn attach(&mut self, surfaces: Vec<Surface>, margin: impl Fn(MaterialId, &Face) -> f64) {
        let firsts: Vec<u32> = surfaces.iter().map(|surface| surface.polygons[0]).collect();
        for (Surface { polygons, faces, members }, &first) in surfaces.into_iter().zip(&firsts) {
            polygons.iter().for_each(|&slot| self.polygons[slot].surface = first);
            let placed: &mut Placed = &mut self.polygons[first];
            if let Some(used) = self.uses.get_mut(&placed.material) {
                used.girth = faces.iter().fold(used.girth, |all, face| all.union(face.girth));
            }
            (placed.faces, placed.members) = (faces.into(), members.map(Box::new));
        }
        self.index(&firsts, margin);
    }

    fn index(&mut self, firsts: &[u32], margin: impl Fn(MaterialId, &Face) -> f64) {
        self.add_shells(firsts, margin);
        self.edges.insert(firsts.iter().flat_map(|&first| face_ids(first).zip(&self.polygons[first].faces)));
    }

    /// Removes the faces stored in a slot from the indexes, and drops them.
    pub fn detach(&mut self, slot: u32) {
        self.remove_shells(slot);
        self.polygons[slot].members = None;
        for (id, face) in face_ids(slot).zip(&std::mem::take(&mut self.polygons[slot].faces)) {
            self.edges.remove(id, face);
        }
    }

    /// Changes the padding of the bounding boxes of the faces stored in `slots`.
    pub fn pad(&mut self, slots: &[u32], margin: impl Fn(MaterialId, &Face) -> f64) {
        slots.iter().for_each(|&slot| self.remove_shells(slot));
        self.add_shells(slots, margin);
    }

    /// Like [`pad`](Self::pad), for one face.
    pub fn pad_face(&mut self, id: FaceId, margin: f64) {
        let face: &mut Face = self.face_mut(id);
        let [before, after] = [std::mem::replace(&mut face.margin, margin), margin].map(|margin| face.bounds(margin));
        self.shells.remove(before, id);
        self.shells.extend(vec![(after, id)]);
    }

    fn add_shells(&mut self, slots: &[u32], margin: impl Fn(MaterialId, &Face) -> f64) {
        let mut boxes: Vec<([DVec3; 2], FaceId)> = Vec::new();
        for &slot in slots {
            let Placed { material, faces, .. } = &mut self.polygons[slot];
            for (id, face) in face_ids(slot).zip(faces) {
                face.margin = margin(*material, face);
                boxes.push((face.bounds(face.margin), id));
            }
        }
        self.shells.extend(boxes);
    }

    fn remove_shells(&mut self, slot: u32) {
        for (id, face) in face_ids(slot).zip(&self.polygons[slot].faces) {
            self.shells.remove(face.bounds(face.margin), id);
        }
    }
}

fn face_ids(surface: u32) -> impl Iterator<Item = FaceId> {
    (0..).map(move |index| FaceId { surface, index })
}
