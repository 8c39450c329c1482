//! Joins the borders on each dividing line and each seam, and caps what that leaves open.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Named;
use super::borders::{Border, Borders, slack_in_cells, slack_on_edge};
use super::profile::Profile;
use super::writer::Writer;
use super::zip::{Point, zip};
use crate::scene::{Facet, FacetId, Scene, Seam, Side, Weld};
use crate::surface::{Joint, OpenEdges, pinned};
use crate::tessellator::cut::Chosen;
use crate::tessellator::part::{Geometry, Parts};

/// Working memory, kept from frame to frame.
#[derive(Default)]
pub(crate) struct Seams {
    borders: Borders,
    /// For each facet.
    has_patches: Vec<bool>,
    /// The ends of the seams that have been closed, the lesser first.
    closed: FxHashSet<[Weld; 2]>,
    sides: [Vec<Point>; 2],
    open: OpenEdges<Named>,
    profile: Profile,
    /// Plain facets meet at bit-equal points, so one name serves all that meet there.
    plain_points: FxHashMap<Weld, Named>,
}

/// The facets whose seams are closed, in order, and their parts.
struct Layout<'a> {
    scene: &'a Scene,
    facets: &'a [Chosen],
    has_patches: &'a [bool],
}

impl Layout<'_> {
    /// A facet's place in the list, if it has any part.
    fn find(&self, id: FacetId) -> Option<usize> {
        self.facets.binary_search_by_key(&id, |chosen| chosen.id).ok().filter(|&it| !self.facets[it].parts.is_empty())
    }
}

impl Seams {
    /// Appends the seams between the parts of some facets, which are in order. They are all in the camera's view.
    pub fn close(&mut self, scene: &Scene, facets: &[Chosen], parts: &mut Parts) {
        self.borders.gather(scene, facets, parts);
        for (border, sides) in self.borders.dividing_lines() {
            let Border::Dividing { chosen, along_row, .. } = border else { continue };
            let Chosen { id, complete, .. } = facets[chosen as usize];
            let facet: &Facet = scene.facet(id);
            // The low side's triangles walk up a row and down a column.
            let (low_ascends, slack) = (along_row != facet.flipped, (!complete).then(|| slack_in_cells(facet)));
            join(Writer::new(parts, scene, id, false), sides, low_ascends, slack, None, |edge| {
                self.open.edges.push(edge)
            });
        }

        self.closed.clear();
        self.plain_points.clear();
        let mut has_patches: Vec<bool> = std::mem::take(&mut self.has_patches);
        has_patches.clear();
        has_patches.extend(facets.iter().map(|it| it.parts.clone().take(1).any(|part| is_patch(parts, part))));
        let layout: Layout<'_> = Layout { scene, facets, has_patches: &has_patches };
        for (chosen, _) in facets.iter().zip(&has_patches).filter(|(_, has_patches)| **has_patches) {
            for (seam, ..) in scene.seams(chosen.id).filter(|(seam, ..)| seam.sides.len() > 1) {
                if self.closed.insert([seam.ends[0].min(seam.ends[1]), seam.ends[0].max(seam.ends[1])]) {
                    let is_displaced =
                        |side: &Side| layout.find(side.facet).is_some_and(|index| layout.has_patches[index]);
                    Joint::all(seam, is_displaced).for_each(|joint| self.join_sides(&layout, seam, joint, parts));
                }
            }
        }
        self.has_patches = has_patches;

        let owner = |named: &Named| facets.partition_point(|chosen| chosen.parts.end <= named.part);
        self.open.drain_loops(
            |named| self.has_patches[owner(named)],
            |outline| {
                let facet = |named: &Named| parts.list[named.part as usize].facet;
                let (own, between_facets) =
                    (facet(&outline[0]), outline.iter().any(|it| facet(it) != facet(&outline[0])));
                Writer::new(parts, scene, own, between_facets).cap(outline);
            },
        );
    }

    fn join_sides(&mut self, layout: &Layout<'_>, seam: &Seam, joint: Joint, parts: &mut Parts) {
        let Some((hub, other)) = layout.find(joint.hub.facet).zip(layout.find(joint.other.facet)) else { return };
        let (is_plain, is_opposed) = (!layout.has_patches[other], joint.is_opposed());
        let complete: bool = layout.facets[hub].complete && layout.facets[other].complete;
        let places: [f64; 2] = joint.hub.places.map(pinned);
        let mut slack: f64 = self.load(0, layout, hub, &joint.hub, places);
        // The open edges of different plain facets must cancel, so they get one name for each point.
        let mut aliases: [[Named; 2]; 2] = [[Named { part: u32::MAX, vertex: 0 }; 2]; 2];
        if is_plain {
            self.sides[1].clear();
            for (end, &point) in joint.ends.iter().enumerate() {
                let Side { facet, edge, places: its_places, .. } = joint.other;
                let vertex: u32 = layout.scene.outline(facet).find(edge, its_places[end], point.position());
                let named: Named = Named { part: layout.facets[other].parts.start, vertex };
                aliases[end] = [named, *self.plain_points.entry(point).or_insert(named)];
                self.sides[1].push(Point { named, t: places[end], run: 0 });
            }
        } else {
            slack = slack.max(self.load(1, layout, other, &joint.other, places));
        }
        let alias = |named: Named| aliases.iter().find(|it| it[0] == named).map_or(named, |it| it[1]);
        let mut open = |edge: [Named; 2]| self.open.edges.push(edge.map(alias));

        let (sides, edge) = ([&self.sides[0][..], &self.sides[1][..]], usize::from(joint.hub.edge));
        let mut writer: Writer<'_> = Writer::new(parts, layout.scene, joint.hub.facet, true);
        let is_whole: bool = layout.facets[hub].culled_edges >> edge & 1 == 0 && !sides[0].is_empty();
        if is_plain && is_whole && !seam.is_continuous {
            // The face has the outline that a strip would have, so it leaves the same edges open.
            zip(sides, None, drop, |[from, to]| open(if is_opposed { [to, from] } else { [from, to] }));
            writer.end_face(sides, is_opposed, edge, &mut self.profile);
        } else {
            join(writer, sides, is_opposed, (!complete).then_some(slack), Some(edge), open);
        }
    }

    /// Fills one of the two lists with a side's points. They run the hub's way, and are measured so that the seam's
    /// ends are at `onto`. Returns the side's slack in that measure.
    fn load(&mut self, list: usize, layout: &Layout<'_>, chosen: usize, side: &Side, onto: [f64; 2]) -> f64 {
        let [from, to] = side.places.map(pinned);
        let (span, slack) = ([from.min(to), from.max(to)], slack_on_edge(layout.scene.facet(side.facet), side.edge));
        let scale: f64 = if from == to { 0.0 } else { (onto[1] - onto[0]) / (to - from) };
        // Beside a hole or a culled patch, the nearest point may be far from the seam.
        let is_on_seam =
            |point: &&Point| layout.facets[chosen].complete || (span[0] - slack..=span[1] + slack).contains(&point.t);
        let points = self.borders.on_edge(chosen as u32, side.edge, span).iter().filter(is_on_seam);
        self.sides[list].clear();
        self.sides[list].extend(points.map(|point| Point { t: onto[0] + (point.t - from) * scale, ..*point }));
        if !side.forwards {
            self.sides[list].reverse();
        }
        slack * scale.abs()
    }
}

fn is_patch(parts: &Parts, part: u32) -> bool {
    matches!(parts.list[part as usize].geometry, Geometry::Patch(_))
}

/// Zips two sides. With `turned_over`, the second side's own triangles walk it downwards. `open` gets the edges that
/// the strip leaves open, as it walks them.
fn join(
    mut writer: Writer<'_>,
    sides: [&[Point]; 2],
    turned_over: bool,
    slack: Option<f64>,
    unfold: Option<usize>,
    mut open: impl FnMut([Named; 2]),
) {
    let mut open = |[from, to]: [Named; 2]| open(if turned_over { [to, from] } else { [from, to] });
    if sides.iter().all(|side| !side.is_empty()) {
        zip(sides, slack, |step| writer.step(sides, step, turned_over, unfold), open);
        writer.finish();
    } else if slack.is_none() {
        // Rounding took away one side of a very short line. The other's edges are left for a cap.
        for (side, points) in sides.into_iter().enumerate() {
            for pair in points.windows(2).filter(|pair| pair[0].run == pair[1].run) {
                open([pair[1 - side].named, pair[side].named]);
            }
        }
    }
}
