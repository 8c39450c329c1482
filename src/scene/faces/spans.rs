//! Finds the polygons of a model that are adjacent and could merge into one surface.

use std::sync::OnceLock;

use glam::DVec3;
use rayon::prelude::*;

use super::even::{Evenness, widest_triangle};
use super::shape::Shape;
use crate::scene::chain::{Chain, Chains, Wireframe, corner_box, edge_box};
use crate::scene::chart::Corner;
use crate::scene::handle::MaterialId;
use crate::scene::tree::BoxTree;
use crate::scene::weld::{Edge, Weld};
use crate::threads::least_share;

/// A polygon of a model.
pub(in crate::scene) struct Member {
    pub slot: u32,
    pub material: MaterialId,
    pub shape: Shape,
}

impl Member {
    fn edges(&self) -> impl Iterator<Item = [Weld; 2]> + '_ {
        let corners = self.shape.corners.iter().map(|corner| Weld::new(corner.position));
        corners.clone().zip(corners.cycle().skip(1)).filter(|(from, to)| from != to).map(Into::into)
    }
}

/// A segment of a member's edge with no corner inside it, in the member's direction.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub ends: [Weld; 2],
    pub member: usize,
    /// The span starts at a corner of the member.
    pub is_first: bool,
    /// The only other member on this span, if the two can merge.
    pub partner: Option<usize>,
}

struct Outlines<'a> {
    members: &'a [Member],
    corners: BoxTree<Weld>,
    /// Built lazily, since only a model with T-junctions needs it.
    edges: OnceLock<BoxTree<Edge>>,
}

fn tree_of<T: Copy + Ord>(mut values: Vec<T>, bounds: impl Fn(T) -> [DVec3; 2]) -> BoxTree<T> {
    values.sort_unstable();
    values.dedup();
    let mut tree: BoxTree<T> = BoxTree::default();
    tree.extend(values.into_iter().map(|value| (bounds(value), value)).collect());
    tree
}

impl Wireframe for Outlines<'_> {
    fn for_each_corner(&self, wanted: impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(Weld)) {
        self.corners.root().search(&wanted, &mut found);
    }

    fn for_each_edge(&self, wanted: impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(Edge)) {
        let all = || self.members.iter().flat_map(Member::edges).map(|[from, to]| Edge::new(from, to)).collect();
        self.edges.get_or_init(|| tree_of(all(), edge_box)).root().search(&wanted, &mut found);
    }
}

/// Every member's spans, in order of member and then along its outline.
pub(super) fn spans(members: &[Member]) -> Vec<Span> {
    let corners: Vec<Weld> = members.iter().flat_map(Member::edges).map(|[from, _]| from).collect();
    let outlines: Outlines<'_> = Outlines { members, corners: tree_of(corners, corner_box), edges: OnceLock::new() };
    let chains: Chains = Chains::default();
    let own_spans = |member: usize| {
        members[member].edges().flat_map({
            let (chains, outlines) = (&chains, &outlines);
            move |[from, to]| {
                let chain: Chain = chains.of(outlines, Edge::new(from, to));
                let last: usize = chain.points().len() - 1;
                let point = move |step: usize| chain.points()[if from < to { step } else { last - step }];
                (0..last).map(move |step| Span {
                    ends: [point(step), point(step + 1)],
                    member,
                    is_first: step == 0,
                    partner: None,
                })
            }
        })
    };
    let share: usize = least_share(256);
    let mut spans: Vec<Span> =
        (0..members.len()).into_par_iter().with_min_len(share).flat_map_iter(own_spans).collect();

    let edge = |span: &Span| Edge::new(span.ends[0], span.ends[1]);
    let bases: Vec<Option<[Corner; 3]>> = members.par_iter().with_min_len(share).map(|it| basis(&it.shape)).collect();
    let mut by_edge: Vec<&mut Span> = spans.iter_mut().collect();
    let order = |span: &&mut Span| (edge(span), span.member);
    if by_edge.len() > share {
        by_edge.par_sort_unstable_by_key(order)
    } else {
        by_edge.sort_unstable_by_key(order)
    }
    // An edge that a third polygon shares must be kept, so that the third polygon can be joined to it.
    for sides in by_edge.chunk_by_mut(|a, b| edge(a) == edge(b)) {
        if let [a, b] = sides
            && a.ends != b.ends
            && a.member != b.member
            && agree([a.member, b.member].map(|member| (&members[member], bases[member])))
        {
            (a.partner, b.partner) = (Some(b.member), Some(a.member));
        }
    }
    spans
}

/// Three corners that define a polygon's plane and mapping, if it is flat and affinely mapped.
fn basis(shape: &Shape) -> Option<[Corner; 3]> {
    let evenness: Evenness = shape.normal.and_then(|_| Evenness::new(&shape.corners))?;
    let is_even: bool = shape.corners.iter().all(|corner| evenness.adopt(corner).is_some());
    is_even.then(|| widest_triangle(&shape.corners).map(|index| shape.corners[index]))
}

/// Whether two members, each with its basis, can merge.
fn agree([(a, own), (b, its)]: [(&Member, Option<[Corner; 3]>); 2]) -> bool {
    let facing: f64 = a.shape.normal.zip(b.shape.normal).map_or(0.0, |(own, its)| own.dot(its));
    let Some((own, its)) = own.zip(its).filter(|_| a.material == b.material && facing > 0.9999) else { return false };
    let both: [[Corner; 3]; 2] = [own, its];
    let corners: &[Corner] = both.as_flattened();
    Evenness::new(corners).is_some_and(|evenness| corners.iter().all(|corner| evenness.adopt(corner).is_some()))
}
