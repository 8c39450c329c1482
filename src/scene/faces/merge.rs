//! Merges neighbours that share a plane, a material and a texture mapping into one surface.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::even::Evenness;
use super::face::Face;
use super::flatten::flatten;
use super::members::Members;
use super::shape::Shape;
use super::spans::{Member, Span, spans};
use crate::scene::chart::Corner;
use crate::scene::tree::box_around;
use crate::scene::weld::Weld;
use crate::threads::least_share;

pub(in crate::scene) struct Surface {
    /// The polygons' slots, ascending.
    pub polygons: Vec<u32>,
    pub faces: Vec<Face>,
    /// `None` if the surface has only one polygon.
    pub members: Option<Members>,
}

impl Surface {
    pub fn of_one(slot: u32, shape: &Shape) -> Self {
        Self { polygons: vec![slot], faces: shape.faces(), members: None }
    }
}

/// Finds the connected groups of mergeable members, and returns each group's surfaces. Most groups are one surface.
/// `members` must be sorted by slot.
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
        // Neighbours that match pairwise can still drift apart over a distance, or overlap. Then each half is tried.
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
    groups.into_par_iter().with_min_len(least_share(64)).map(surfaces).collect()
}

fn centre(shape: &Shape) -> DVec3 {
    shape.corners.iter().map(|corner| corner.position).sum::<DVec3>() / shape.corners.len() as f64
}

/// Splits two or more items at the median of their longest axis.
pub(in crate::scene) fn bisect<T: Copy>(things: Vec<T>, place: impl Fn(T) -> DVec3) -> [Vec<T>; 2] {
    let mut placed: Vec<(DVec3, T)> = things.into_iter().map(|thing| (place(thing), thing)).collect();
    let [low, high] = box_around(placed.iter().map(|&(place, _)| place), 0.0);
    let axis: usize = (high - low).max_position();
    placed.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    <[_; 2]>::from(placed.split_at(placed.len() / 2)).map(|half| half.iter().map(|&(_, thing)| thing).collect())
}

/// Merges the sorted members in `part`, given their spans. `None` if they do not form one surface.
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
    // A span's end may be a representative corner from a polygon outside `part`.
    let mut number = |point: Weld| -> usize {
        *numbers.entry(point).or_insert_with(|| {
            corners.push(evenness.corner_at(point.position()));
            corners.len() - 1
        })
    };
    // Consecutive boundary spans of one edge are rejoined, since the corners that split them need not lie exactly on
    // it.
    let (mut outer, mut is_open) = (Vec::<[Weld; 2]>::new(), false);
    for span in spans {
        let goes_on: bool = is_open && !span.is_first;
        is_open = span.partner.is_none_or(|partner| part.binary_search(&partner).is_err());
        match outer.last_mut() {
            Some(edge) if is_open && goes_on => edge[1] = span.ends[1],
            _ => outer.extend(is_open.then_some(span.ends)),
        }
    }
    let boundary: Vec<[usize; 2]> = outer.into_iter().map(|ends| ends.map(&mut number)).collect();
    let faces: Vec<Face> = flatten(&corners, &boundary, evenness.normal_like(shapes().next()?.normal?))?;
    let own_faces =
        |&member: &usize| members[member].shape.faces().into_iter().map(move |face| (members[member].slot, face));
    Some(Surface {
        polygons: part.iter().map(|&member| members[member].slot).collect(),
        faces,
        members: Some(Members::new(part.iter().flat_map(own_faces))),
    })
}
