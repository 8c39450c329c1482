//! The caps at a junction, and a bound on them.

use glam::DVec3;
use smallvec::SmallVec;

use super::probe::{Hull, Kind, Piece, Probe};
use crate::scene::{FacetId, Scene, Side, Weld, box_around};
use crate::surface::{Border, Joint, OpenEdges, SurfacePoint, cap_triangles};

/// A facet's point at the junction: the facet, and the edge that its outline leaves along. Plain facets all have the
/// junction itself, so they share `None`.
type Name = Option<(FacetId, usize)>;

pub(super) struct Cap {
    corner: DVec3,
    /// No point of it is farther from the corner.
    radius: f64,
    slack: f64,
    /// For each point that a triangle may have, a strip that ends at it, which end that is, and which side.
    sources: Box<[(Joint, usize, usize)]>,
    /// The edges that the strips leave open, between those points.
    rungs: Box<[[usize; 2]]>,
}

impl Cap {
    pub fn new(scene: &Scene, corner: Weld, joints: Vec<Joint>) -> Self {
        let end = |joint: &Joint| usize::from(joint.ends[1] == corner);
        let name = |joint: &Joint, side: usize| -> Name {
            let Side { facet, edge, places, .. } = [joint.hub, joint.other][side];
            let (corners, is_last) = (scene.facet(facet).corners.len(), places[end(joint)] == 1.0);
            scene.facet(facet).cells.map(|_| (facet, (usize::from(edge) + usize::from(is_last)) % corners))
        };
        let mut sources: Vec<(Name, &Joint, usize)> =
            joints.iter().flat_map(|joint| [0, 1].map(|side| (name(joint, side), joint, side))).collect();
        sources.sort_by_key(|source| source.0);
        sources.dedup_by_key(|source| source.0);
        let number = |name: Name| sources.partition_point(|source| source.0 < name);
        let rungs = joints.iter().map(|joint| joint.rung(end(joint), [0, 1].map(|side| number(name(joint, side)))));

        let (corner, mut radius, mut slack) = (corner.position(), 0.0_f64, 0.0_f64);
        for &(_, joint, side) in &sources {
            let border = joint.border(scene, side);
            let (points, margin) = border.shell_hull([end(joint) as f64; 2]);
            radius = points.iter().map(|point| point.distance(corner) + margin).fold(radius, f64::max);
            slack = slack.max(border.slack());
        }
        let rungs: Box<[[usize; 2]]> = rungs.collect();
        Self {
            corner,
            radius,
            slack,
            rungs,
            sources: sources.iter().map(|&(_, it, side)| (*it, end(it), side)).collect(),
        }
    }

    /// A box around it, for any heights that the shells have room for.
    pub fn bounds(&self, scene: &Scene) -> [DVec3; 2] {
        box_around(self.borders(scene).flat_map(|(border, end)| border.bounds([end as f64; 2])), 0.0)
    }

    /// For each of its points, a border and the end of it.
    pub fn borders<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = (Border<'a>, usize)> {
        self.sources.iter().map(move |&(joint, end, side)| (joint.border(scene, side), end))
    }

    #[inline]
    pub fn may_reach(&self, probe: &impl Probe) -> bool {
        probe.reaches(&Hull { points: &[self.corner], margin: self.radius, edges: &[] })
    }

    #[inline]
    pub fn visit(&self, scene: &Scene, probe: &mut impl Probe) {
        if self.may_reach(probe) {
            self.fill(scene, |border, end| border.end(end), probe);
        }
    }

    /// Hands a probe its triangles, given the point at an end of a border. There is none at a hole.
    pub fn fill(
        &self,
        scene: &Scene,
        point: impl Fn(&Border<'_>, usize) -> Option<SurfacePoint>,
        probe: &mut impl Probe,
    ) {
        let points: SmallVec<[Option<SurfacePoint>; 8]> =
            self.borders(scene).map(|(border, end)| point(&border, end)).collect();
        let positions: SmallVec<[DVec3; 8]> = points.iter().flatten().map(|point| point.position).collect();
        if positions.len() < 3 || !probe.reaches(&Hull { points: &positions, margin: self.slack, edges: &[] }) {
            return;
        }
        let mut open: OpenEdges<usize> = OpenEdges::default();
        open.edges.extend(self.rungs.iter().filter(|rung| rung.iter().all(|&number| points[number].is_some())));
        let is_displaced =
            |&number: &usize| points[number].is_some_and(|point| scene.facet(point.facet).cells.is_some());
        open.drain_loops(is_displaced, |outline| {
            for triangle in cap_triangles(outline.len()) {
                if let [Some(a), Some(b), Some(c)] = triangle.map(|place| points[outline[place]]) {
                    probe.take(&Piece::new([a, b, c], Kind::Cap, self.slack));
                }
            }
        });
    }
}
