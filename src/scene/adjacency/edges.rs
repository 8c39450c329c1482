//! An index of a body's edges and corners. Each is stored once, however many faces share it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::scene::chain::{corner_box, edge_box};
use crate::scene::faces::Face;
use crate::scene::handle::FaceId;
use crate::scene::tree::{BoxTree, Limb};
use crate::scene::weld::{Edge, Weld};

#[derive(Default)]
pub(in crate::scene) struct Edges {
    /// The faces on each edge, sorted, each with the edge's index in that face.
    users: FxHashMap<Edge, SmallVec<[(FaceId, u8); 2]>>,
    /// How many edges end at each corner.
    degrees: FxHashMap<Weld, u32>,
    edges: BoxTree<Edge>,
    corners: BoxTree<Weld>,
}

impl Edges {
    pub fn edges(&self) -> Limb<'_, Edge> {
        self.edges.root()
    }

    pub fn corners(&self) -> Limb<'_, Weld> {
        self.corners.root()
    }

    pub fn prepare(&self) {
        self.edges.prepare();
        self.corners.prepare();
    }

    pub fn users(&self, edge: Edge) -> &[(FaceId, u8)] {
        self.users.get(&edge).map_or(&[], |users| users)
    }

    pub fn insert<'a>(&mut self, faces: impl Iterator<Item = (FaceId, &'a Face)>) {
        let (mut edges, mut corners) = (Vec::new(), Vec::new());
        for (user, edge) in faces.flat_map(|(id, face)| users(id, face)) {
            let users: &mut SmallVec<[(FaceId, u8); 2]> = self.users.entry(edge).or_default();
            users.insert(users.partition_point(|other| *other < user), user);
            if users.len() > 1 {
                continue;
            }
            edges.push((edge_box(edge), edge));
            for end in edge.0 {
                let degree: &mut u32 = self.degrees.entry(end).or_default();
                corners.extend((*degree == 0).then(|| (corner_box(end), end)));
                *degree += 1;
            }
        }
        self.edges.extend(edges);
        self.corners.extend(corners);
    }

    pub fn remove(&mut self, id: FaceId, face: &Face) {
        for (user, edge) in users(id, face) {
            let Some(users) = self.users.get_mut(&edge) else { continue };
            users.remove(users.partition_point(|other| *other < user));
            if !users.is_empty() {
                continue;
            }
            self.users.remove(&edge);
            self.edges.remove(edge_box(edge), edge);
            for end in edge.0 {
                if *self.degrees.entry(end).and_modify(|degree| *degree -= 1).or_default() == 0 {
                    self.degrees.remove(&end);
                    self.corners.remove(corner_box(end), end);
                }
            }
        }
    }
}

/// A face's edges. Skips zero-length edges, which a self-touching polygon can have and which border nothing.
fn users(id: FaceId, face: &Face) -> impl Iterator<Item = ((FaceId, u8), Edge)> + '_ {
    (0..).map(move |number| (id, number)).zip(face.edges()).filter(|(_, edge)| edge.0[0] != edge.0[1])
}
