//! Finds a facet's trims, on its own edges and on those of the coplanar region that it belongs to. A triangle that
//! touches a cube's edge only with its tip must still respect that edge's mitre. Held borders also apply across smooth
//! edges.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::mitre::Mitre;
use super::rounding::{pinned, steady};
use super::trims::{Fade, Trims};
use crate::scene::{Facet, FacetId, GridCorner, Linear, Room, SAME_DIRECTION, STEEPEST_MITRE, Scene, Seam, Side};

/// The most facets that an edge fade or a mitre is carried across.
const LONGEST_WALK: usize = 64;
/// A new trim is compared with only this many of the latest, so that an edge with many junctions is not quadratic.
const COMPARED: usize = 16;

struct Survey<'a> {
    scene: &'a Scene,
    id: FacetId,
    facet: &'a Facet,
    /// The facet's corners, relative to the chart's origin.
    footprint: SmallVec<[DVec2; 4]>,
    /// The tolerance for comparing world-space distances.
    slack: f64,
    is_steady: bool,
    trims: Trims,
}

impl Trims {
    /// The trims of a facet with relief. They are computed on first use, and again after a nearby edit.
    #[inline]
    pub(super) fn of<'a>(scene: &Scene, id: FacetId, facet: &'a Facet) -> &'a Self {
        facet.surveyed.trims.get(|| Survey::run(scene, id, false))
    }

    /// Like [`of`](Self::of), for patches: world-space measurements are rounded by [`steady`], so that they can go into
    /// a key.
    #[inline]
    pub fn steady_of(scene: &Scene, id: FacetId) -> &Self {
        scene.facet(id).surveyed.steady_trims.get(|| Survey::run(scene, id, true))
    }
}

impl Survey<'_> {
    fn run(scene: &Scene, id: FacetId, is_steady: bool) -> Trims {
        let facet: &Facet = scene.facet(id);
        let (Room { free, most }, near) = (facet.room, facet.bounds(scene.influence(id)));
        let mut survey: Survey<'_> = Survey {
            scene,
            id,
            facet,
            footprint: facet.footprint().collect(),
            slack: 1e-3 * free,
            is_steady,
            // Any room that fits in the shell is valid, so it is rounded down coarsely.
            trims: Trims { room: Room { free: coarse(free), most: coarse(most) }, ..Trims::default() },
        };
        survey.hold_faces();
        // The facets to visit, each with whether it is coplanar with this facet.
        let (mut face, mut next) = (SmallVec::<[(FacetId, bool); 8]>::from_slice(&[(id, true)]), 0);
        while let Some(&(member, is_flat)) = face.get(next) {
            next += 1;
            for (seam, own, _) in scene.seams_near(member, near) {
                survey.add_seam(seam, &seam.sides[own], is_flat, |other, is_flat| {
                    if face.len() < LONGEST_WALK && face.iter().all(|known| known.0 != other) {
                        face.push((other, is_flat));
                    }
                });
            }
        }
        survey.hold_corners();
        if !facet.is_level {
            survey.add_share();
        }
        let Survey { mut trims, footprint, .. } = survey;
        trims.mitres.iter_mut().for_each(|mitre| *mitre = mitre.rebased(DVec2::ZERO, &footprint));
        trims
    }

    fn rounded(&self, value: f64, scale: f64) -> f64 {
        if self.is_steady { steady(value, scale) } else { value }
    }

    fn hold_width(&self) -> f64 {
        if self.facet.is_level { 0.0 } else { self.scene.held(self.id).width(self.scene.own_depth(self.facet)) }
    }

    /// Fades the relief towards the held faces of its model's box.
    fn hold_faces(&mut self) {
        let (facet, width) = (self.facet, self.hold_width());
        for face in self.scene.held(self.id).faces().filter(|_| width > 0.0) {
            self.add_if_biting(facet.through(|corner| face.distance(corner.position) / width));
        }
    }

    fn add_if_biting(&mut self, fade: Fade) {
        if self.footprint.iter().any(|&corner| fade.at(corner) < 1.0 - 1e-9) {
            self.trims.fades.push(fade);
        }
    }

    /// Adds the facet's own share of the relief, after the fades towards its edges.
    fn add_share(&mut self) {
        let (scene, id, facet) = (self.scene, self.id, self.facet);
        let pivot: f64 = scene.pivot(facet);
        if let Some(limit) = facet.limit.as_ref().filter(|_| pivot > 0.0) {
            // Towards an edge the lift must fade out with the relief, or the relief would sink past the limit there.
            let edges = self.trims.fades.iter().map(|fade| fade.scaled(1.0 - limit.factors[0]));
            self.trims.lifts = edges.chain([limit.lift]).map(|lift| lift.scaled(pivot)).collect();
            self.trims.fades.iter_mut().for_each(|fade| *fade = fade.scaled(limit.factors[0] * facet.depth_share));
        }
        let is_relative: bool = scene.material_of(facet).relative_depth.is_some();
        self.add_if_biting(if is_relative && facet.corners.len() == 3 && facet.chart.is_curved() {
            let share = |corner: &GridCorner| facet.share.at(corner.grid - facet.chart.origin);
            facet.through(|corner| share(corner) * self.rounded_share(least_depth_share(scene, id, corner)))
        } else {
            facet.share.scaled(self.rounded_share(facet.depth_share))
        });
    }

    fn rounded_share(&self, share: f64) -> f64 {
        self.rounded(share, share)
    }

    /// Fades the relief towards each outline point that touches a held border, unless an edge's fade is already zero
    /// there.
    fn hold_corners(&mut self) {
        let (scene, id, facet, width) = (self.scene, self.id, self.facet, self.hold_width());
        if !scene.held(id).holds_borders() || width == 0.0 {
            return;
        }
        for (point, junction) in scene.outline(id).points.iter().zip(scene.junctions(id)) {
            let is_on_border: bool = junction.seams.iter().any(|seam| seam.sides.len() == 1);
            if is_on_border && self.trims.share(point.grid - facet.chart.origin) > 0.0 {
                let (edge, count) = (usize::from(point.edge), facet.corners.len());
                let before: usize = if point.place == 0.0 { (edge + count - 1) % count } else { edge };
                let inward: DVec3 = (facet.inward(edge) + facet.inward(before)).normalize_or_zero();
                let start: DVec3 = facet.chart.position.at(point.grid - facet.chart.origin);
                self.trims.fades.push(facet.through(|corner| (corner.position - start).dot(inward) / width));
            }
        }
    }

    /// Adds the trims for one side of a seam, and calls `goes_on` with each facet that the search continues into.
    /// `is_flat` means that `side` is coplanar with this facet.
    fn add_seam(&mut self, seam: &Seam, side: &Side, is_flat: bool, mut goes_on: impl FnMut(FacetId, bool)) {
        let holds_borders: bool = self.scene.held(self.id).holds_borders();
        let width: f64 = match seam.sides.len() {
            1 if holds_borders => self.hold_width(),
            2.. if is_flat && seam.meets_plain && !self.facet.is_level => self.scene.material_of(self.facet).edge_fade,
            _ => 0.0,
        };
        let is_faded: bool = width > 0.0;
        if is_faded && let Some((Mitre { distance, .. }, _)) = self.line(side) {
            self.add_fade(distance.scaled(width.recip()), width);
        }
        for neighbour in seam.neighbours(self.scene, side) {
            let other: &Facet = self.scene.facet(neighbour.facet);
            let stays_flat: bool = is_flat && other.normal.abs_diff_eq(self.facet.normal, SAME_DIRECTION);
            if stays_flat || (holds_borders && side.is_smooth_with(neighbour, self.scene)) {
                if other.has_own_relief() || self.facet.is_level {
                    goes_on(neighbour.facet, stays_flat);
                }
            } else if let Some(slope) = mitre_slope(self.scene, side, neighbour).filter(|_| is_flat && !is_faded)
                && let Some((line, ends)) = self.line(side)
            {
                self.add_mitre(Mitre { slope: self.rounded(slope, slope.abs().max(0.25)), ..line }, ends, side);
            }
        }
    }

    /// A side's edge in this facet's grid, as a mitre without slope, and the seam's ends on it. `None` if part of the
    /// facet is behind the line, as happens past the end of a concave outline's edge, where the line does not apply.
    fn line(&self, side: &Side) -> Option<(Mitre, [DVec2; 2])> {
        let (chart, cells) = (&self.facet.chart, self.facet.cells?.cells().max_element() as f64);
        let [from, to] = self.scene.facet(side.facet).edge(side.edge.into()).map(|end| {
            let own: Option<usize> = self.facet.corners.iter().position(|corner| corner.position == end.position);
            let measured =
                || chart.grid_step(end.position - chart.position.base).map(|at| self.rounded(at, cells / 4.0));
            own.map_or_else(measured, |corner| self.footprint[corner])
        });
        // The line is exact in grid space. Only its world-space scale and shear are measured and rounded.
        let along: DVec2 = (to - from).try_normalize()? + 0.0;
        let across: DVec2 = if self.facet.flipped { along.perp() } else { -along.perp() } + 0.0;
        let [run, rise] = [along, across].map(|step| chart.position.change(step));
        let shear: f64 = -rise.dot(run) / run.length_squared();
        let [length, width] = [run.length(), (rise + run * shear).length()].map(|size| self.rounded(size, size));
        let shear: f64 = self.rounded(shear, shear.abs().max(width / length));
        let line: Mitre = Mitre {
            distance: Linear { base: 0.0 - across.dot(from) * width, du: across.x * width, dv: across.y * width },
            slope: 0.0,
            inward: (across + along * shear) / width,
            along: (along - across * shear) * length,
            span: [f64::NEG_INFINITY, f64::INFINITY],
        };
        let is_in_front: bool = self.footprint.iter().all(|&corner| line.distance.at(corner) >= -self.slack);
        is_in_front.then(|| {
            (line, side.places.map(|place| from + (to - from) * if self.is_steady { pinned(place) } else { place }))
        })
    }

    fn add_fade(&mut self, fade: Fade, width: f64) {
        let is_same =
            |known: &Fade| self.footprint.iter().all(|&at| (known.at(at) - fade.at(at)).abs() * width < self.slack);
        if !self.trims.fades.iter().rev().take(COMPARED).any(is_same) {
            self.trims.fades.push(fade);
        }
    }

    /// Adds a mitre, or extends an existing mitre that it continues.
    fn add_mitre(&mut self, mitre: Mitre, ends: [DVec2; 2], side: &Side) {
        // The facet's next edge starts at its own corner, and the plane applies there too, so that end is unbounded.
        let reaches_corner = |end: usize| side.facet == self.id && side.places[end] == end as f64;
        let span =
            |on: &Mitre| [0, 1].map(|end| if reaches_corner(end) { mitre.span[end] } else { on.along.dot(ends[end]) });
        for known in self.trims.mitres.iter_mut().rev().take(COMPARED) {
            let [from, to] = span(known);
            if (known.slope - mitre.slope).abs() < 1e-4
                && known.cosine_to(&mitre) > 0.999
                && (from <= known.span[1] + self.slack && known.span[0] <= to + self.slack)
                && self.footprint.iter().all(|&at| (known.distance.at(at) - mitre.distance.at(at)).abs() < self.slack)
            {
                known.span = [known.span[0].min(from), known.span[1].max(to)];
                return;
            }
        }
        self.trims.mitres.push(Mitre { span: span(&mitre), ..mitre });
    }
}

/// The least relative depth of the facets that share a corner smoothly, so that they meet there without a step.
fn least_depth_share(scene: &Scene, id: FacetId, corner: &GridCorner) -> f64 {
    let own: &Facet = scene.facet(id);
    let is_smooth = |other: &&Facet| {
        let meets = |its: &GridCorner| {
            its.position == corner.position
                && other.direction_at(its.grid).abs_diff_eq(own.direction_at(corner.grid), SAME_DIRECTION)
        };
        other.material == own.material && other.has_own_relief() && other.corners.iter().any(meets)
    };
    let junction = scene.junctions(id).iter().filter(|junction| junction.point.position() == corner.position);
    let others = junction.flat_map(|junction| junction.facets()).map(|other| scene.facet(other));
    others.filter(is_smooth).map(|other| other.depth_share).fold(own.depth_share, f64::min)
}

/// Rounds down to a step of about a fifth of the value.
fn coarse(distance: f64) -> f64 {
    // The factor keeps round distances away from the steps.
    f64::from_bits((distance * 0.987).to_bits() & (u64::MAX << 50))
}

/// The slope of the plane that bisects a seam, if the reliefs on two sides of it can cross there.
fn mitre_slope(scene: &Scene, side: &Side, neighbour: &Side) -> Option<f64> {
    if side.is_smooth_with(neighbour, scene) {
        return None;
    }
    let (other, [first, last]) = (scene.facet(neighbour.facet), side.directions(scene));
    let inward: DVec3 = scene.facet(side.facet).inward(side.edge.into());
    let bisector: DVec3 = inward - other.inward(neighbour.edge.into());
    let slope: f64 = bisector.dot((first + last) / 2.0) / bisector.dot(inward);
    // Two faces back to back have no plane between them.
    let is_angled: bool = bisector.length() > SAME_DIRECTION && slope.abs() > SAME_DIRECTION;
    // At a concave edge, relief may stand against a plain face, where a mitre would cut a notch.
    let wanted: bool = is_angled && (other.has_own_relief() || slope > 0.0);
    wanted.then(|| slope.clamp(-STEEPEST_MITRE, STEEPEST_MITRE))
}
