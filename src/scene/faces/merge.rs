//! Surfaces: neighbours in one plane, with one material and one mapping, as one.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::even::{Evenness, widest_triangle};
use super::face::Face;
use super::flatten::flatten;
use super::members::Members;
use super::shape::Shape;
use crate::scene::chart::Corner;
use crate::scene::handle::MaterialId;
use crate::scene::tree::{BoxTree, box_around};
use crate::scene::weld::{Edge, WELD_UNIT, Weld};

/// A polygon of a model.
pub(in crate::scene) struct Member {
    pub slot: u32,
    pub material: MaterialId,
    pub shape: Shape,
}

pub(in crate::scene) struct Surface {
    /// Their slots, ascending.
    pub polygons: Vec<u32>,
    pub faces: Vec<Face>,
    /// `None` for one polygon.
    pub members: Option<Members>,
}

impl Surface {
    pub fn of_one(slot: u32, shape: &Shape) -> Self {
        Self { polygons: vec![slot], faces: shape.faces(), members: None }
    }
}

/// A part of a member's edge that no corner lies on, in the member's direction.
#[derive(Clone, Copy)]
struct Span {
    ends: [Weld; 2],
    member: usize,
    /// The only other member on it, if the two can be one.
    partner: Option<usize>,
}

/// The surfaces of each group of members that could be one. Most groups are one surface. `members` are in order of slot.
pub(in crate::scene) fn merge(members: &[Member]) -> Vec<Vec<Surface>> {
    let spans: Vec<Span> = spans(members);
    let own = |member: usize| -> &[Span] {
        let rest: &[Span] = &spans[spans.partition_point(|span| span.member < member)..];
        &rest[..rest.iter().take_while(|span| span.member == member).count()]
    };
    let (mut grouped, mut groups) = (vec![false; members.len()], Vec::<Vec<usize>>::new());
    for first in 0..members.len() {
        let mut group: Vec<usize> = Vec::new();
        let mut open: Vec<usize> = vec![first];
        while let Some(member) = open.pop() {
            if !std::mem::replace(&mut grouped[member], true) {
                group.push(member);
                open.extend(own(member).iter().filter_map(|span| span.partner));
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    let surfaces = |group: Vec<usize>| -> Vec<Surface> {
        // Neighbours that agree can still drift apart over a distance, or overlap. Then each half is tried.
        let (mut open, mut surfaces) = (vec![group], Vec::new());
        while let Some(mut part) = open.pop() {
            part.sort_unstable();
            match part[..] {
                [only] => surfaces.push(Surface::of_one(members[only].slot, &members[only].shape)),
                _ => match join(members, &part, part.iter().flat_map(|&member| own(member))) {
                    Some(surface) => surfaces.push(surface),
                    None => open.extend(bisect(part, |member| centre(&members[member].shape))),
                },
            }
        }
        surfaces
    };
    groups.into_par_iter().with_min_len(64).map(surfaces).collect()
}

fn centre(shape: &Shape) -> DVec3 {
    shape.corners.iter().map(|corner| corner.position).sum::<DVec3>() / shape.corners.len() as f64
}

/// Parts two or more things into halves, across their longest extent.
pub(in crate::scene) fn bisect<T: Copy>(things: Vec<T>, place: impl Fn(T) -> DVec3) -> [Vec<T>; 2] {
    let mut placed: Vec<(DVec3, T)> = things.into_iter().map(|thing| (place(thing), thing)).collect();
    let [low, high] = box_around(placed.iter().map(|&(place, _)| place), 0.0);
    let axis: usize = (high - low).max_position();
    placed.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    <[_; 2]>::from(placed.split_at(placed.len() / 2)).map(|half| half.iter().map(|&(_, thing)| thing).collect())
}

/// Every member's spans, in order of member.
fn spans(members: &[Member]) -> Vec<Span> {
    let welds =
        |member: &Member| -> Vec<Weld> { member.shape.corners.iter().map(|it| Weld::new(it.position)).collect() };
    let mut points: Vec<Weld> = members.iter().flat_map(welds).collect();
    points.par_sort_unstable();
    points.dedup();
    let mut corners: BoxTree<Weld> = BoxTree::default();
    corners.extend(points.into_iter().map(|point| (point.bounds(WELD_UNIT), point)).collect());

    let own_spans = |(index, member): (usize, &Member)| -> Vec<Span> {
        let (outline, mut spans) = (welds(member), Vec::new());
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)).filter(|(from, to)| from != to) {
            let edge: Edge = Edge::new(from, to);
            let (reach, mut chain) = (edge.reach(), Vec::new());
            corners.root().search(&|bounds| edge.meets(bounds, reach), &mut |corner| {
                chain.extend(edge.passes(corner, reach).then_some(corner));
            });
            let mut chain: Vec<Weld> = edge.through(chain);
            if from > to {
                chain.reverse();
            }
            spans.extend(chain.windows(2).map(|ends| Span { ends: [ends[0], ends[1]], member: index, partner: None }));
        }
        spans
    };
    let mut spans: Vec<Span> = members.par_iter().enumerate().with_min_len(256).flat_map_iter(own_spans).collect();
    let edge = |span: &Span| Edge::new(span.ends[0], span.ends[1]);
    spans.par_sort_by_key(edge);
    let bases: Vec<Option<[Corner; 3]>> = members.iter().map(|member| basis(&member.shape)).collect();
    // An edge that a third polygon stands on must stay, for that one to be joined to.
    spans.par_chunk_by_mut(|a, b| edge(a) == edge(b)).for_each(|sides| {
        if let [a, b] = sides
            && a.ends != b.ends
            && a.member != b.member
            && agree([a.member, b.member].map(|member| (&members[member], bases[member])))
        {
            (a.partner, b.partner) = (Some(b.member), Some(a.member));
        }
    });
    spans.par_sort_by_key(|span| span.member);
    spans
}

/// Three corners that stand for a polygon, if it is flat and evenly mapped.
fn basis(shape: &Shape) -> Option<[Corner; 3]> {
    let evenness: Evenness = shape.normal.and_then(|_| Evenness::new(&shape.corners))?;
    let is_even: bool = shape.corners.iter().all(|corner| evenness.adopt(corner).is_some());
    is_even.then(|| widest_triangle(&shape.corners).map(|index| shape.corners[index]))
}

/// Whether two members, each with its basis, could be one.
fn agree([(a, own), (b, its)]: [(&Member, Option<[Corner; 3]>); 2]) -> bool {
    let facing: f64 = a.shape.normal.zip(b.shape.normal).map_or(0.0, |(own, its)| own.dot(its));
    let Some((own, its)) = own.zip(its).filter(|_| a.material == b.material && facing > 0.9999) else { return false };
    let both: [[Corner; 3]; 2] = [own, its];
    let corners: &[Corner] = both.as_flattened();
    Evenness::new(corners).is_some_and(|evenness| corners.iter().all(|corner| evenness.adopt(corner).is_some()))
}

/// One surface for some members, in order, with these spans. `None` if they are not one after all.
fn join<'a>(members: &[Member], part: &[usize], spans: impl Iterator<Item = &'a Span>) -> Option<Surface> {
    let shapes = || part.iter().map(|&member| &members[member].shape);
    let given: Vec<Corner> = shapes().flat_map(|shape| &shape.corners).copied().collect();
    let evenness: Evenness = Evenness::new(&given)?;
    let (mut corners, mut numbers) = (Vec::<Corner>::new(), FxHashMap::<Weld, usize>::default());
    for corner in &given {
        let adopted: Corner = evenness.adopt(corner)?;
        numbers.entry(Weld::new(corner.position)).or_insert_with(|| {
            corners.push(adopted);
            corners.len() - 1
        });
    }
    // A span may end at the corner of a polygon that is not one of these.
    let mut number = |point: Weld| -> usize {
        *numbers.entry(point).or_insert_with(|| {
            corners.push(evenness.corner_at(point.position()));
            corners.len() - 1
        })
    };
    let outer = spans.filter(|span| span.partner.is_none_or(|partner| part.binary_search(&partner).is_err()));
    let boundary: Vec<[usize; 2]> = outer.map(|span| span.ends.map(&mut number)).collect();
    let faces: Vec<Face> = flatten(&corners, &boundary, evenness.normal_like(shapes().next()?.normal?))?;
    let own_faces =
        |&member: &usize| members[member].shape.faces().into_iter().map(move |face| (members[member].slot, face));
    Some(Surface {
        polygons: part.iter().map(|&member| members[member].slot).collect(),
        faces,
        members: Some(Members::new(part.iter().flat_map(own_faces))),
    })
}
