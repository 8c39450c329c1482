//! A binary space partition of polygons, built with the stable clipper.

use std::ops::Range;

use glam::DVec3;
use smallvec::SmallVec;

use super::clip::side_of;
use super::{Aabb, Location, Plane, Side, split_polygon};
use crate::{Error, ErrorKind, Result, limits};

/// The number of polygons whose planes are tried at each node.
const CANDIDATES: usize = 6;
/// The number of polygons that each candidate plane is scored on.
const SAMPLES: usize = 64;
/// The cost of cutting one polygon, in polygons of imbalance.
const CUT_COST: usize = 4;

/// A BSP tree: it orders polygons from any eye, and locates points in the solid that they bound.
///
/// Each polygon carries a payload, such as a handle. A polygon that a plane cuts is returned as several fragments with
/// the same payload. No method recurses, so a deep tree cannot overflow the stack.
///
/// ```
/// use basrelief::geometry::{BspTree, Location};
///
/// let wall = |z: f64| [[0.0, 0.0, z], [1.0, 0.0, z], [1.0, 1.0, z], [0.0, 1.0, z]];
/// let walls = BspTree::new([(wall(1.0), 'b'), (wall(0.0), 'a'), (wall(2.0), 'c')], 1e-9)?;
/// let order: String = walls.front_to_back([0.5, 0.5, 9.0]).map(|(_corners, name)| name).collect();
/// assert_eq!(order, "cba");
///
/// let [o, x, y, z] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let tetrahedron = BspTree::new([[o, y, x], [o, x, z], [o, z, y], [x, y, z]].map(|face| (face, ())), 1e-9)?;
/// assert_eq!(tetrahedron.locate([0.2, 0.2, 0.2]), Location::Inside);
/// assert_eq!(tetrahedron.locate([0.2, 0.2, 0.0]), Location::Boundary);
/// assert_eq!(tetrahedron.locate([2.0, 2.0, 0.0]), Location::Outside);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BspTree<T> {
    partition: Partition,
    payloads: Vec<T>,
}

impl<T> BspTree<T> {
    /// Partitions polygons, each given as its corners and a payload. They may be concave and may cross each other.
    ///
    /// Points within `epsilon` of a plane count as on it (see [`Plane::side`]). Choose a value above the error in the
    /// corners and well below the smallest feature. The build terminates for any epsilon. A polygon that is non-planar
    /// by more than `epsilon` is accepted, but is ordered only approximately and its fragments may overlap.
    ///
    /// # Errors
    /// A polygon has no area or is not finite, or there would be more fragments than [`limits::POLYGONS`].
    pub fn new(
        polygons: impl IntoIterator<Item = (impl IntoIterator<Item = impl Into<DVec3>>, T)>,
        epsilon: f64,
    ) -> Result<Self> {
        let (mut fragments, mut payloads) = (Vec::new(), Vec::new());
        for (polygon, (corners, payload)) in polygons.into_iter().enumerate() {
            check_count(polygon + 1, limits::POLYGONS)?;
            fragments.push(Fragment { corners: corners.into_iter().map(Into::into).collect(), polygon });
            payloads.push(payload);
        }
        Ok(Self { partition: Partition::build(fragments, epsilon, limits::POLYGONS)?, payloads })
    }

    /// Every fragment's corners and payload, ordered so that no fragment hides an earlier one from `eye`.
    ///
    /// Coplanar fragments keep their input order.
    pub fn front_to_back(&self, eye: impl Into<DVec3>) -> impl Iterator<Item = (&[DVec3], &T)> {
        self.walk(eye.into(), 1.0)
    }

    /// The painter's order: as [`front_to_back`](Self::front_to_back), but no fragment hides a later one.
    pub fn back_to_front(&self, eye: impl Into<DVec3>) -> impl Iterator<Item = (&[DVec3], &T)> {
        self.walk(eye.into(), -1.0)
    }

    /// Locates a point. The polygons must form a closed surface and be counter-clockwise when seen from outside.
    ///
    /// The boundary is as thick as the tree's epsilon. [`Solid`](super::Solid) gives the exact answer.
    pub fn locate(&self, point: impl Into<DVec3>) -> Location {
        self.partition.locate(point.into())
    }

    fn walk(&self, eye: DVec3, direction: f64) -> impl Iterator<Item = (&[DVec3], &T)> {
        let nodes: &[Node] = &self.partition.nodes;
        let mut next: Option<usize> = self.partition.root();
        // Nodes whose first side is being traversed, each with the side to traverse next.
        let mut waiting: SmallVec<[(&Node, Option<usize>); 32]> = SmallVec::new();
        let in_order = std::iter::from_fn(move || {
            while let Some(node) = next.map(|index| &nodes[index]) {
                let first: usize = if node.plane.distance(eye) * direction >= 0.0 { FRONT } else { BACK };
                waiting.push((node, node.children[1 - first]));
                next = node.children[first];
            }
            let (node, second) = waiting.pop()?;
            next = second;
            Some(&self.partition.fragments[node.coplanar.clone()])
        });
        in_order.flatten().map(|fragment| (&fragment.corners[..], &self.payloads[fragment.polygon]))
    }
}

const FRONT: usize = 0;
const BACK: usize = 1;

#[derive(Clone, Debug)]
struct Node {
    plane: Plane,
    coplanar: Range<usize>,
    /// A missing front child is empty space, and a missing back child is solid. A node whose plane is not a polygon's
    /// has both children.
    children: [Option<usize>; 2],
}

/// A polygon, or the part of it on one side of a cut.
#[derive(Clone, Debug)]
struct Fragment {
    corners: SmallVec<[DVec3; 4]>,
    polygon: usize,
}

impl Fragment {
    fn center(&self) -> DVec3 {
        Aabb::from_points(self.corners.iter().copied()).center()
    }
}

/// The tree without its payloads.
#[derive(Clone, Debug)]
struct Partition {
    nodes: Vec<Node>,
    fragments: Vec<Fragment>,
    epsilon: f64,
}

impl Partition {
    /// This terminates because a child's list is always shorter than its parent's: a fragment gives each side at most
    /// one piece, and [`choose_plane`] keeps at least one fragment out of each side.
    fn build(polygons: Vec<Fragment>, epsilon: f64, most_fragments: usize) -> Result<Self> {
        if !(epsilon >= 0.0 && epsilon.is_finite()) {
            return Err(Error::setting("BSP epsilon", epsilon, "zero or a positive number"));
        }
        // Fragments use their whole polygon's plane, because a plane computed from a sliver is unreliable.
        let planes: Vec<Plane> = polygons.iter().map(plane_of).collect::<Result<_>>()?;
        let mut tree: Self = Self { nodes: Vec::new(), fragments: Vec::new(), epsilon };
        let mut count: usize = polygons.len();
        let mut halves: [Vec<DVec3>; 2] = Default::default();
        let mut pending: Vec<(Vec<Fragment>, Option<[usize; 2]>)> = vec![(polygons, None)];

        while let Some((list, parent)) = pending.pop() {
            let Some((plane, owner)) = choose_plane(&list, &planes, epsilon) else { continue };
            let (index, first) = (tree.nodes.len(), tree.fragments.len());
            let mut sides: [Vec<Fragment>; 2] = Default::default();
            for fragment in list {
                let [front, back] = &mut halves;
                let side: Side = if owner == Some(fragment.polygon) {
                    Side::On // even if it is twisted
                } else {
                    split_polygon(&fragment.corners, &plane, epsilon, front, back)
                };
                match side {
                    Side::On => tree.fragments.push(fragment),
                    Side::Front => sides[FRONT].push(fragment),
                    Side::Back => sides[BACK].push(fragment),
                    Side::Spanning => {
                        count += 1;
                        check_count(count, most_fragments)?;
                        for (side, half) in sides.iter_mut().zip(&halves) {
                            side.push(Fragment { corners: half[..].into(), polygon: fragment.polygon });
                        }
                    }
                }
            }
            tree.nodes.push(Node { plane, coplanar: first..tree.fragments.len(), children: [None; 2] });
            if let Some([parent, side]) = parent {
                tree.nodes[parent].children[side] = Some(index);
            }
            pending.extend(sides.into_iter().zip([FRONT, BACK]).map(|(list, side)| (list, Some([index, side]))));
        }
        Ok(tree)
    }

    fn root(&self) -> Option<usize> {
        (!self.nodes.is_empty()).then_some(0)
    }

    /// A point on a plane descends both sides, and is on the boundary if it reaches both an empty and a solid leaf.
    fn locate(&self, point: DVec3) -> Location {
        let mut reached: [bool; 2] = [false; 2];
        let mut pending: SmallVec<[usize; 16]> = self.root().filter(|_| point.is_finite()).into_iter().collect();
        while let Some(node) = pending.pop().map(|index| &self.nodes[index]) {
            let sides: &[usize] = match node.plane.side(point, self.epsilon) {
                Side::Front => &[FRONT],
                Side::Back => &[BACK],
                Side::On | Side::Spanning => &[FRONT, BACK],
            };
            for &side in sides {
                match node.children[side] {
                    Some(child) => pending.push(child),
                    None => reached[side] = true,
                }
            }
        }
        match (reached[FRONT], reached[BACK]) {
            (true, true) => Location::Boundary,
            (false, true) => Location::Inside,
            (_, false) => Location::Outside,
        }
    }
}

/// The plane that divides a sample of `list` best, and the polygon that it belongs to. `None` for an empty list.
///
/// Axis-aligned planes are tried too, because a convex model's own planes leave every polygon on one side and make the
/// build quadratic. An axis-aligned plane is accepted only if it has a whole fragment on each side.
fn choose_plane(list: &[Fragment], planes: &[Plane], epsilon: f64) -> Option<(Plane, Option<usize>)> {
    let spread = |most: usize| list.iter().step_by(list.len().div_ceil(most).max(1));
    let own = spread(CANDIDATES).map(|fragment| (planes[fragment.polygon], Some(fragment.polygon)));
    let medians = DVec3::AXES.into_iter().filter(|_| list.len() > CANDIDATES * 2).filter_map(|axis| {
        let mut places: SmallVec<[f64; SAMPLES]> = spread(SAMPLES).map(|f| f.center().dot(axis)).collect();
        let middle: usize = places.len() / 2;
        Some((Plane::new(axis, -*places.select_nth_unstable_by(middle, f64::total_cmp).1).ok()?, None))
    });
    let scored = own.chain(medians).filter_map(|(plane, owner)| {
        let (mut front, mut back, mut cut) = (0, 0, 0);
        for fragment in spread(SAMPLES) {
            match side_of(&fragment.corners, &|&corner| plane.place(corner, epsilon)) {
                Side::Front => front += 1,
                Side::Back => back += 1,
                Side::Spanning => cut += 1,
                Side::On => {}
            }
        }
        (owner.is_some() || front.min(back) > 0).then_some((front.max(back) + CUT_COST * cut, (plane, owner)))
    });
    scored.min_by_key(|&(cost, _)| cost).map(|(_, choice)| choice)
}

fn plane_of(polygon: &Fragment) -> Result<Plane> {
    Plane::from_polygon(polygon.corners.iter().copied())
        .map_err(|error| error.about(format_args!("polygon {}", polygon.polygon)))
}

fn check_count(fragments: usize, most: usize) -> Result<()> {
    if fragments <= most {
        return Ok(());
    }
    let cause: String = format!("it needs more than {most} fragments");
    Err(Error::new(ErrorKind::LimitExceeded, "BSP tree", cause, "give fewer polygons, or fewer that cross"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_past_the_fragment_limit_is_refused() {
        let [x, y, z] = DVec3::AXES;
        let crossing = || [[-x, x, y], [-z, z, y]].into_iter().zip(0..);
        let polygons = || crossing().map(|(corners, polygon)| Fragment { corners: corners[..].into(), polygon });
        assert_eq!(Partition::build(polygons().collect(), 0.0, 3).unwrap().fragments.len(), 3);
        assert_eq!(Partition::build(polygons().collect(), 0.0, 2).unwrap_err().kind(), ErrorKind::LimitExceeded);
    }

    #[test]
    fn a_deep_tree_needs_no_deep_stack() {
        // No plane divides the sides of a narrow, slanted cone, so they form one chain.
        const SIDES: usize = 1_000;
        let axis = DVec3::ONE.normalize();
        let turn = move |i: usize| i as f64 / SIDES as f64 * std::f64::consts::TAU;
        let rim = move |i: usize| DVec3::new(0.9, 1.1, 1.0).rotate_axis(axis, turn(i));
        let run = move || {
            let tree = BspTree::new((0..SIDES).map(|i| ([DVec3::ZERO, rim(i + 1), rim(i)], ())), 1e-12).unwrap();
            let depth = std::iter::successors(Some(0), |&i| tree.partition.nodes[i].children[BACK]).count();
            (depth, tree.front_to_back(axis).count(), tree.locate(axis))
        };
        let thread = std::thread::Builder::new().stack_size(32 << 10).spawn(run).unwrap();
        assert_eq!(thread.join().unwrap(), (SIDES, SIDES, Location::Inside));
    }

    #[test]
    fn a_convex_model_does_not_become_a_chain() {
        const SIDES: usize = 4_096;
        let rim = |i: usize| DVec3::X.rotate_z(i as f64 / SIDES as f64 * std::f64::consts::TAU);
        let sides = (0..SIDES).map(|i| ([rim(i), rim(i + 1), rim(i + 1) + DVec3::Z, rim(i) + DVec3::Z], ()));
        let nodes = BspTree::new(sides, 1e-12).unwrap().partition.nodes;
        let mut depths = vec![1; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            node.children.iter().flatten().for_each(|&child| depths[child] = depths[index] + 1);
        }
        assert!(depths.iter().all(|&depth| depth < 40) && nodes.len() < 2 * SIDES);
    }
}
