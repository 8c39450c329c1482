//! Inserts vertices into triangles of a sheet. Each original triangle becomes a Delaunay mesh of its own, so the
//! surface does not change.

use glam::{DVec2, DVec3};
use robust::{Coord, incircle, orient2d};
use rustc_hash::FxHashMap;

use super::sheet::{Sheet, SheetVertex};

/// The minimum distance of a new vertex from a corner or an edge, in barycentric coordinates.
const MARGIN: f64 = 0.02;
/// A vertex that is nearer to the longest edge than this share of its length is snapped onto it. An edge that cannot be
/// flipped would otherwise collect ever thinner triangles.
const ENCROACHING: f64 = 0.04;

/// Where a vertex goes in a triangle.
#[derive(Clone, Copy)]
pub(super) enum Spot {
    /// On the edge from this corner to the next, at a share of the way.
    Edge(usize, f64),
    /// At these barycentric coordinates.
    Inside(DVec3),
}

impl Spot {
    pub fn halving(corners: [DVec2; 3]) -> Self {
        Self::Edge(longest(corners), 0.5)
    }

    /// At or near the point with the barycentric coordinates `shares`.
    pub fn near(shares: DVec3, corners @ [a, b, c]: [DVec2; 3]) -> Self {
        let (edge, point) = (longest(corners), a + (b - a) * shares.y + (c - a) * shares.z);
        let (along, step) = (corners[(edge + 1) % 3] - corners[edge], point - corners[edge]);
        let on_edge = |edge: usize, share: f64| Self::Edge(edge, share.clamp(MARGIN, 1.0 - MARGIN));
        if along.perp_dot(step).abs() <= ENCROACHING * along.length_squared() {
            on_edge(edge, along.dot(step) / along.length_squared())
        } else if shares.min_element() < MARGIN {
            let edge: usize = (shares.min_position() + 1) % 3;
            on_edge(edge, shares[(edge + 1) % 3] / (1.0 - shares.min_element()))
        } else {
            Self::Inside(shares)
        }
    }
}

fn longest([a, b, c]: [DVec2; 3]) -> usize {
    DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)).max_position()
}

pub(super) struct Insertion<'a> {
    pub sheet: &'a mut Sheet,
    /// For each triangle, the original triangle that contains it.
    parents: Vec<u32>,
    /// The triangle that owns each directed edge.
    owners: FxHashMap<[u32; 2], u32>,
    /// The triangles that are new or modified, possibly with duplicates.
    pub changed: Vec<u32>,
}

impl<'a> Insertion<'a> {
    /// Vertices may be inserted only into the `open` triangles and their subdivisions.
    pub fn new(sheet: &'a mut Sheet, open: &[u32]) -> Self {
        let mut is_corner: Vec<bool> = vec![false; sheet.vertices.len()];
        open.iter().flat_map(|&it| sheet.triangles[it as usize]).for_each(|vertex| is_corner[vertex as usize] = true);
        let near =
            sheet.triangles.iter().zip(0..).filter(|(it, _)| it.iter().any(|&vertex| is_corner[vertex as usize]));
        let owners =
            near.flat_map(|(&[a, b, c], number)| [[a, b], [b, c], [c, a]].map(|edge| (edge, number))).collect();
        Self { parents: (0..sheet.triangles.len() as u32).collect(), sheet, owners, changed: Vec::new() }
    }

    pub fn insert(&mut self, number: u32, spot: Spot) {
        let corners @ [a, b, c] = self.sheet.triangles[number as usize];
        let (at, vertex) = (corners.map(|it| self.sheet.vertices[it as usize].at), self.sheet.vertices.len() as u32);
        let mut rim: Vec<[u32; 2]> = Vec::new();
        match spot {
            Spot::Inside(shares) => {
                let at: DVec3 = at[0] + (at[1] - at[0]) * shares.y + (at[2] - at[0]) * shares.z;
                self.sheet.vertices.push(SheetVertex { at, borders: 0 });
                self.fan(number, vertex, &[[a, b], [b, c], [c, a]], &mut rim);
            }
            Spot::Edge(edge, share) => {
                let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
                self.sheet.add_between([from, to], at[edge] + (at[(edge + 1) % 3] - at[edge]) * share);
                self.owners.remove(&[from, to]);
                let sides = [Some((number, from, to)), self.owners.remove(&[to, from]).map(|other| (other, to, from))];
                for (number, from, to) in sides.into_iter().flatten() {
                    let apex: u32 = self.apex(number, [from, to]);
                    self.fan(number, vertex, &[[to, apex], [apex, from]], &mut rim);
                }
            }
        }
        while let Some(edge) = rim.pop() {
            rim.extend(self.flip(edge, vertex).into_iter().flatten());
        }
    }

    /// Replaces a triangle by a fan from `vertex` to `edges`.
    fn fan(&mut self, number: u32, vertex: u32, edges: &[[u32; 2]], rim: &mut Vec<[u32; 2]>) {
        self.set(number, [edges[0][0], edges[0][1], vertex]);
        for &[from, to] in &edges[1..] {
            self.sheet.triangles.push([0; 3]);
            self.parents.push(self.parents[number as usize]);
            self.set(self.parents.len() as u32 - 1, [from, to, vertex]);
        }
        rim.extend(edges);
    }

    /// Flips the edge opposite a new vertex if it is not Delaunay. Returns the two edges that are then opposite the
    /// vertex.
    fn flip(&mut self, [from, to]: [u32; 2], vertex: u32) -> Option<[[u32; 2]; 2]> {
        let (own, other) = (*self.owners.get(&[from, to])?, *self.owners.get(&[to, from])?);
        let apex: u32 = self.apex(other, [to, from]);
        let [a, b, c, d] = [from, to, vertex, apex].map(|index| {
            let DVec2 { x, y } = self.sheet.vertices[index as usize].cell();
            Coord { x, y }
        });
        // Triangles are clockwise.
        let is_better = || incircle(a, b, c, d) < 0.0 && orient2d(a, d, c) < 0.0 && orient2d(d, b, c) < 0.0;
        (self.parents[own as usize] == self.parents[other as usize] && is_better()).then(|| {
            self.owners.remove(&[from, to]);
            self.owners.remove(&[to, from]);
            self.set(own, [from, apex, vertex]);
            self.set(other, [apex, to, vertex]);
            [[from, apex], [apex, to]]
        })
    }

    fn apex(&self, number: u32, [from, to]: [u32; 2]) -> u32 {
        self.sheet.triangles[number as usize].into_iter().fold(from ^ to, |rest, corner| rest ^ corner)
    }

    fn set(&mut self, number: u32, [a, b, c]: [u32; 3]) {
        self.sheet.triangles[number as usize] = [a, b, c];
        self.owners.extend([[a, b], [b, c], [c, a]].map(|edge| (edge, number)));
        self.changed.push(number);
    }
}
