//! What a facet's neighbours mean for it: seams, mitres and edge fades.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use glam::{DVec2, DVec3, Vec2};
use smallvec::SmallVec;

use super::facet::Corner;
use super::query::KeptSeams;
use super::{Facet, FacetId, Linear, Material, Overlap, Scene};

/// A mitre moves a vertex along its face by at most this many times its offset, however sharp the edge.
const STEEPEST_MITRE: f64 = 4.0;
/// Unit vectors nearer than this are the same.
const SAME_DIRECTION: f64 = 1e-3;
/// The most facets that an edge fade or a mitre is carried across.
const LONGEST_WALK: usize = 64;

/// Another facet on one of this facet's edges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partner {
    pub edge: u8,
    pub facet: FacetId,
    pub its_edge: u8,
    /// It walks the edge the other way, as the two sides of a closed surface do.
    pub opposed: bool,
}

/// The plane that bisects a hard edge. A point is on its own side while `distance + slope × offset ≥ 0`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mitre {
    /// World distance from the edge into the face, by grid coordinates relative to the chart's origin.
    pub distance: Linear<f64>,
    pub slope: f64,
    /// The change of grid coordinates for one world unit into the face.
    pub inward: DVec2,
}

impl Mitre {
    /// Moves a point with this offset along the face, to its own side of every mitre.
    pub fn clamp(mitres: &[Self], mut point: DVec2, offset: f64) -> DVec2 {
        // At an acute corner each plane pushes a vertex over the other, by less each time.
        for _ in 0..16 {
            let before: DVec2 = point;
            for mitre in mitres {
                point -= mitre.inward * (mitre.distance.at(point) + mitre.slope * offset).min(0.0);
            }
            if point == before {
                break;
            }
        }
        point
    }
}

/// The share of the offset that is left near one edge, before it is clamped to 0..1 and the least is taken.
pub(crate) type Fade = Linear<f64>;

#[derive(Default)]
pub(crate) struct Neighbourhood {
    /// In order of edge, then of facet.
    pub partners: SmallVec<[Partner; 4]>,
    pub mitres: Vec<Mitre>,
    pub fades: Vec<Fade>,
    /// How far from the facet's outline its seams can lie.
    pub reach: f64,
    /// Listed by the first query that needs them.
    pub(super) kept_seams: OnceLock<KeptSeams>,
}

impl Neighbourhood {
    pub fn partners_on(&self, edge: usize) -> impl Iterator<Item = &Partner> {
        self.partners.iter().filter(move |partner| usize::from(partner.edge) == edge)
    }
}

impl Scene {
    /// Worked out when first asked for, and again after a neighbour changes.
    pub(crate) fn neighbourhood(&self, id: FacetId) -> &Neighbourhood {
        let facet: &Facet = self.facet(id);
        facet.neighbourhood.get_or_init(|| {
            self.surveyed.store(true, Ordering::Relaxed);
            let reach: f64 = self.touching(id).map(|other| self.shell_depth(other)).fold(0.0, f64::max);
            let mut all: Neighbourhood = Neighbourhood { partners: self.partners(id), reach, ..Default::default() };
            if facet.cells.is_some() {
                self.find_trims(id, &mut all);
            }
            all
        })
    }

    /// The facets that share a corner with this one, itself included. Some come more than once.
    pub(crate) fn touching(&self, id: FacetId) -> impl Iterator<Item = FacetId> + '_ {
        self.facet(id).corners.iter().flat_map(|corner| self.junctions.at(corner)).copied()
    }

    pub(crate) fn meeting_at(&self, corner: &Corner) -> &[FacetId] {
        self.junctions.at(corner)
    }

    /// The change of offset a cell at a point of a facet's relief, edge fades included.
    pub(crate) fn slope(&self, id: FacetId, grid: DVec2) -> Vec2 {
        let facet: &Facet = self.facet(id);
        let material: &Material = self.material_of(facet);
        let Some(relief) = facet.cells.and(material.height_source()) else { return Vec2::ZERO };
        let slope: Vec2 = relief.gradient(grid) * material.height_scale as f32;
        let shares = self.neighbourhood(id).fades.iter().map(|fade| (fade.at(grid - facet.chart.origin), fade));
        let Some((share, fade)) = shares.filter(|(share, _)| *share < 1.0).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return slope;
        };
        let offset: f64 = material.offset(relief.at(grid.x.round() as i64, grid.y.round() as i64));
        slope * share.max(0.0) as f32
            + if offset.is_nan() { Vec2::ZERO } else { (DVec2::new(fade.du, fade.dv) * offset).as_vec2() }
    }

    fn partners(&self, id: FacetId) -> SmallVec<[Partner; 4]> {
        let facet: &Facet = self.facet(id);
        let mut partners: SmallVec<[Partner; 4]> = SmallVec::new();
        for edge in 0..facet.corners.len() {
            let [from, to] = facet.edge(edge);
            let (first, second) = (self.junctions.at(from), self.junctions.at(to));
            for &other in if first.len() < second.len() { first } else { second }.iter().filter(|&&other| other != id) {
                for its_edge in 0..self.facet(other).corners.len() {
                    let ends: [DVec3; 2] = self.facet(other).edge(its_edge).map(|corner| corner.position);
                    let opposed: bool = ends == [to.position, from.position];
                    if opposed || ends == [from.position, to.position] {
                        partners.push(Partner { edge: edge as u8, facet: other, its_edge: its_edge as u8, opposed });
                    }
                }
            }
        }
        partners.sort_unstable_by_key(|partner| (partner.edge, partner.facet));
        partners
    }

    /// Finds the mitres and fades on the facet's own edges and on those of the flat face that it is a part of.
    /// A triangle that only touches a cube's edge with its tip must still keep to that edge's mitre.
    fn find_trims(&self, id: FacetId, out: &mut Neighbourhood) {
        let facet: &Facet = self.facet(id);
        let fade_width: f64 = self.material_of(facet).edge_fade;
        let range: f64 = trim_range(self.material_of(facet), self.shell_depth(id));
        let near: [DVec3; 2] = facet.bounds(range);
        let mut face: SmallVec<[FacetId; 8]> = SmallVec::from_slice(&[id]);
        let mut next: usize = 0;
        while let Some(&member_id) = face.get(next) {
            next += 1;
            let member: &Facet = self.facet(member_id);
            for partner in self.partners(member_id) {
                let (edge, other) = (usize::from(partner.edge), self.facet(partner.facet));
                let ends: [DVec3; 2] = member.edge(edge).map(|corner| corner.position);
                if Overlap::of_boxes([ends[0].min(ends[1]), ends[0].max(ends[1])], near) == Overlap::Outside {
                    continue;
                }
                let coplanar: bool = other.normal.abs_diff_eq(facet.normal, SAME_DIRECTION);
                if coplanar && other.cells.is_some() {
                    if face.len() < LONGEST_WALK && !face.contains(&partner.facet) {
                        face.push(partner.facet);
                    }
                    continue;
                }
                let inward: DVec3 = member.inward(edge);
                let (position, depth) = (&facet.chart.position, |point: DVec3| inward.dot(point - ends[0]));
                // Past the end of a concave outline's edge, its line says nothing about this facet.
                if facet.corners.iter().any(|corner| depth(corner.position) < -1e-4 * ends[0].distance(ends[1])) {
                    continue;
                }
                let distance: Linear<f64> =
                    Linear { base: depth(position.base), du: inward.dot(position.du), dv: inward.dot(position.dv) };
                let same = |known: &Linear<f64>, new: &Linear<f64>, scale: f64| {
                    facet
                        .corners
                        .iter()
                        .map(|corner| corner.grid - facet.chart.origin)
                        .all(|at| (known.at(at) - new.at(at)).abs() < 1e-4 * scale)
                };
                if fade_width > 0.0 && self.material_of(other).height_source().is_none() {
                    let fade: Fade = Linear {
                        base: distance.base / fade_width,
                        du: distance.du / fade_width,
                        dv: distance.dv / fade_width,
                    };
                    if !out.fades.iter().any(|known| same(known, &fade, 1.0)) {
                        out.fades.push(fade);
                    }
                } else if let Some(slope) = mitre_slope(member, other, &partner).filter(|_| !coplanar)
                    && !out
                        .mitres
                        .iter()
                        .any(|known| (known.slope - slope).abs() < 1e-4 && same(&known.distance, &distance, range))
                {
                    out.mitres.push(Mitre { distance, slope, inward: facet.chart.grid_step(inward) });
                }
            }
        }
    }
}

/// How far from an edge its mitre or fade can have an effect.
pub(super) fn trim_range(material: &Material, shell_depth: f64) -> f64 {
    material.edge_fade.max(STEEPEST_MITRE * shell_depth)
}

/// The slope of the plane that bisects a shared edge, if the two reliefs can cross there.
fn mitre_slope(facet: &Facet, other: &Facet, partner: &Partner) -> Option<f64> {
    let own: [DVec3; 2] = facet.edge(partner.edge.into()).map(|corner| facet.direction_at(corner));
    let its: [DVec3; 2] = other.edge(partner.its_edge.into()).map(|corner| other.direction_at(corner));
    let smooth: bool = own[0].abs_diff_eq(its[1], SAME_DIRECTION) && own[1].abs_diff_eq(its[0], SAME_DIRECTION);
    if smooth || !partner.opposed {
        return None;
    }
    let inward: DVec3 = facet.inward(partner.edge.into());
    let bisector: DVec3 = inward - other.inward(partner.its_edge.into());
    let slope: f64 = bisector.dot((own[0] + own[1]) / 2.0) / bisector.dot(inward);
    // At an inner edge, relief may rest on a plain face: a mitre would cut a notch there.
    let wanted: bool = slope.is_finite() && slope.abs() > SAME_DIRECTION && (other.cells.is_some() || slope > 0.0);
    wanted.then(|| slope.clamp(-STEEPEST_MITRE, STEEPEST_MITRE))
}
