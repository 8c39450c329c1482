//! Which groups of polygons a scene would join to others.

use glam::DVec3;
use rayon::prelude::*;

use crate::scene::chain::corner_box;
use crate::scene::handle::MaterialId;
use crate::scene::polygon::Polygon;
use crate::scene::tree::{BoxTree, box_around, boxes_meet};
use crate::scene::weld::{Edge, Weld, join_distance};

type Group<'a> = &'a [(Polygon, MaterialId)];

/// A corner, and the number of its group.
type Corners = BoxTree<(Weld, usize)>;

/// For each group, whether one of its corners lies on another group's edge, or the reverse.
pub(crate) fn touching(groups: &[Group<'_>]) -> Vec<bool> {
    let (mut touches, mut corners) = (vec![false; groups.len()], Corners::default());
    if groups.iter().filter(|group| !group.is_empty()).count() < 2 {
        return touches;
    }
    for (number, group) in groups.iter().enumerate() {
        let mut own: Vec<Weld> = group.iter().flat_map(|(polygon, _)| polygon.corners().map(Weld::new)).collect();
        own.sort_unstable();
        own.dedup();
        corners.extend(own.into_iter().map(|corner| (corner_box(corner), (corner, number))).collect());
    }
    corners.prepare();
    let met: Vec<Vec<usize>> = groups.par_iter().enumerate().map(|(number, it)| met_by(it, number, &corners)).collect();
    for (number, others) in met.into_iter().enumerate() {
        touches[number] |= !others.is_empty();
        others.into_iter().for_each(|other| touches[other] = true);
    }
    touches
}

/// The other groups that have a corner on an edge of this one.
fn met_by(group: Group<'_>, number: usize, all: &Corners) -> Vec<usize> {
    let [low, high] = box_around(group.iter().flat_map(|(polygon, _)| polygon.corners()), 0.0);
    let region: [DVec3; 2] = box_around([low, high], join_distance((high - low).max(DVec3::ZERO).length()));
    let (mut foreign, mut near, mut met) = (Vec::new(), Corners::default(), Vec::<usize>::new());
    all.root().search(&|bounds| boxes_meet(bounds, region), &mut |(corner, other)| {
        foreign.extend((other != number).then(|| (corner_box(corner), (corner, other))));
    });
    if foreign.is_empty() {
        return met;
    }
    near.extend(foreign);
    for (polygon, _) in group {
        let corners: Vec<Weld> = polygon.corners().map(Weld::new).collect();
        for edge in corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| Edge::new(from, to)) {
            near.root().search(&edge.meeting(edge.reach()), &mut |(corner, other)| {
                met.extend(edge.is_near(corner).then_some(other));
            });
        }
    }
    met
}
