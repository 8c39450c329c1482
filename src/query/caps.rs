//! The caps at a junction, and a bound on them.

use glam::DVec3;
use smallvec::SmallVec;

use super::probe::{Hull, Kind, Piece, Probe};
use crate::scene::{FacetId, Scene, Side, Weld, box_around};
use crate::surface::{Border, Joint, OpenEdges, SurfacePoint, cap_triangles};

/// Identifies a facet's point at the junction, by the facet and the edge along which its outline leaves. The point of
/// every plain facet is the junction itself, so they all use `None`.
type Name = Option<(FacetId, usize)>;

pub(super) struct Cap {
    corner: DVec3,
    /// No point of the cap is farther than this from `corner`.
    radius: f64,
    slack: f64,
    /// For each of the cap's points: a strip that ends there, which end of the strip, and which side.
    sources: Box<[(Joint, usize, usize)]>,
    /// The open edges at the ends of the strips, as indices into `sources`.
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

    /// A bounding box that is valid for any heights within the shells.
    pub fn bounds(&self, scene: &Scene) -> [DVec3; 2] {
        box_around(self.borders(scene).flat_map(|(border, end)| border.bounds([end as f64; 2])), 0.0)
    }

    /// For each of the cap's points, the border that it lies on and which end of that border.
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

    /// Passes a probe the cap's triangles. `point` gives the point at one end of a border, or `None` at a hole.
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
