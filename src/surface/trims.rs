//! Trims: the effects of a facet's neighbours on its relief. First the fades scale the relief, and then the mitres
//! slide it.

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles};
use smallvec::SmallVec;

use super::mitre::Mitre;
use super::point::{greater, lesser};
use crate::scene::{Linear, Room};

/// Where mitres meet at a sharp corner, they slide a point by at most this many times its depth behind either.
pub(super) const CORNER_GAIN: f64 = 4.0;
/// The most rounds in which the mitres are applied to one point.
pub(super) const MOST_ROUNDS: usize = 16;

/// One linear factor on the offset. The share of the offset that remains is the least of a facet's fades, clamped to
/// 0..1.
pub(crate) type Fade = Linear<f64>;

#[derive(Clone)]
pub(crate) struct Trims {
    pub fades: SmallVec<[Fade; 4]>,
    /// The least of these, if there are any, is added to the faded offset.
    pub lifts: Vec<Linear<f64>>,
    pub mitres: SmallVec<[Mitre; 4]>,
    pub room: Room,
}

impl Default for Trims {
    fn default() -> Self {
        Self { fades: SmallVec::new(), lifts: Vec::new(), mitres: SmallVec::new(), room: Room::AMPLE }
    }
}

impl Trims {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fades.is_empty() && self.mitres.is_empty()
    }

    /// The share of the offset that the fades leave.
    #[inline]
    pub fn share(&self, grid: DVec2) -> f64 {
        settled(self.fades.iter().map(|fade| fade.at(grid)).fold(1.0, lesser))
    }

    #[inline]
    pub fn lift(&self, grid: DVec2) -> f64 {
        self.lifts.iter().map(|lift| lift.at(grid)).reduce(lesser).map_or(0.0, |lift| greater(0.0, lift))
    }

    /// Applies the fades to an offset at a point.
    #[inline]
    pub fn faded_at(&self, grid: DVec2, offset: f64) -> f64 {
        offset * self.share(grid) + self.lift(grid)
    }

    /// Applies the fades to a range of offsets, lowest first, giving bounds over the convex hull of `points`.
    #[inline]
    pub fn faded(&self, points: &[DVec2], [low, high]: [f64; 2]) -> [f64; 2] {
        let (mut least, mut most): (f64, f64) = (1.0, 1.0);
        for fade in &self.fades {
            let shares = || points.iter().map(|&point| fade.at(point));
            (least, most) = (shares().fold(least, lesser), lesser(most, shares().fold(0.0, greater)));
        }
        let least: f64 = settled(least);
        let highest = |lift: &Linear<f64>| points.iter().map(|&point| lift.at(point)).fold(0.0, greater);
        let lifts: [f64; 2] = match self.lifts.iter().map(highest).reduce(lesser) {
            Some(highest) => [points.iter().map(|&point| self.lift(point)).fold(highest, lesser), highest],
            None => [0.0; 2],
        };
        [lesser(low * least, low * most) + lifts[0], greater(high * least, high * most) + lifts[1]]
    }

    /// Planes between which the share and the lift are linear. A plane's `w` is its constant term.
    pub fn fade_creases(&self) -> impl Iterator<Item = DVec4> + Clone + '_ {
        let plane = |fade: &Fade| DVec4::new(fade.du, fade.dv, 0.0, fade.base);
        let shares = self.fades.iter().enumerate().flat_map(move |(index, fade)| {
            [DVec4::W].into_iter().chain(self.fades[..index].iter().map(plane)).map(move |rival| plane(fade) - rival)
        });
        let lifts = self.lifts.iter().enumerate();
        shares.chain(
            lifts.flat_map(move |(index, lift)| self.lifts[..index].iter().map(move |it| plane(lift) - plane(it))),
        )
    }

    /// Slides a point along the face to its own side of every mitre, or as far as there is room.
    pub fn mitred(&self, home: DVec3) -> DVec3 {
        let behind: f64 = -self.mitres.iter().map(|mitre| mitre.clearance(home)).fold(0.0, lesser);
        if behind == 0.0 {
            return home;
        }
        let mut point: DVec3 = home;
        // At an acute corner each plane pushes the point over the other, by less each time.
        for _ in 0..MOST_ROUNDS {
            let before: DVec3 = point;
            self.mitres
                .iter()
                .for_each(|mitre| point -= (mitre.inward * lesser(0.0, mitre.clearance(point))).extend(0.0));
            if point == before {
                break;
            }
        }
        let (slide, allowed) = (self.mitres[0].length_of((point - home).xy()), self.allowed(behind, home.z));
        if slide > allowed { home + (point - home) * (allowed / slide) } else { point }
    }

    #[inline]
    pub(super) fn allowed(&self, behind: f64, offset: f64) -> f64 {
        lesser(CORNER_GAIN * behind, self.room.slide(offset))
    }

    /// A bound on how far the mitres move anything in the hull of some points, in world units.
    #[inline]
    pub fn slide(&self, points: impl IntoIterator<Item = DVec3> + Clone) -> f64 {
        let clearances = self.mitres.iter().map(|mitre| (mitre, mitre.least_clearance(points.clone())));
        let clearances: SmallVec<[(&Mitre, f64); 4]> = clearances.collect();
        let behind: f64 = -clearances.iter().map(|it| it.1).fold(0.0, lesser);
        if behind == 0.0 {
            return 0.0;
        }
        let allowed: f64 = self.allowed(behind, points.into_iter().map(|point| point.z.abs()).fold(0.0, greater));
        // One mitre alone moves a point by its depth behind the plane, which reduces another's clearance by less than
        // twice that.
        let mut near = clearances.iter().filter(|it| it.1 < 2.0 * behind);
        let needed: f64 = match (near.next(), near.next(), near.next()) {
            (_, None, _) => behind,
            // Two mitres that do not push towards each other act once each.
            (Some(&(a, first)), Some(&(b, second)), None) if !a.pushes_at(b) && !a.has_ends() && !b.has_ends() => {
                (lesser(0.0, first).powi(2) + lesser(0.0, second).powi(2)).sqrt()
            }
            _ => allowed,
        };
        1.001 * lesser(needed, allowed)
    }

    /// A bound on how far behind a mitre a point can remain after sliding, per unit of its offset, where only `mitres`
    /// act. `None` if there are more than two, or any has ends.
    pub fn shortfall(&self, mitres: &[&Mitre], depth: f64) -> Option<f64> {
        let cosine: f64 = match mitres {
            _ if mitres.iter().any(|mitre| mitre.has_ends()) => return None,
            [_] => 1.0,
            [a, b] => lesser(0.0, a.cosine_to(b)),
            _ => return None,
        };
        // No slide is longer than the distance to the corner, which is at most `gain` times the point's depth behind
        // either mitre.
        let gain: f64 = (2.0 / (1.0 + cosine)).sqrt();
        let slope: f64 = mitres.iter().map(|mitre| mitre.slope.abs()).fold(0.0, greater);
        let kept: f64 = lesser(1.0, self.allowed(slope * depth, depth) / (gain * slope * depth));
        // Each push after the first leaves the point behind the other plane by the cosine times the previous depth.
        let left: f64 = lesser(0.0, cosine).abs().powi(2 * MOST_ROUNDS as i32 - 3) * gain;
        Some(1.001 * (1.0 - kept + left) * slope).filter(|it| it.is_finite())
    }

    /// The trims that affect one window, relative to its first sample, so that windows which are trimmed identically
    /// have equal trims. `outline` is the window's part of the footprint, and `offsets` bound its faded relief.
    pub fn over(&self, first: DVec2, outline: &[DVec2], offsets: [f64; 2]) -> Self {
        let reaches = |fade: &&Fade| outline.iter().any(|&point| fade.at(point) < 1.0);
        let mut trims: Self = Self {
            fades: self.fades.iter().filter(reaches).map(|fade| fade.rebased(first)).collect(),
            ..Self::default()
        };
        // Nothing is lifted where nothing is scaled.
        trims.lifts.extend(self.lifts.iter().filter(|_| !trims.fades.is_empty()).map(|lift| lift.rebased(first)));
        let points = outline.iter().flat_map(|point| offsets.map(|offset| point.extend(offset)));
        let clearance = |mitre: &Mitre| mitre.least_clearance(points.clone());
        let biting: SmallVec<[&Mitre; 4]> = self.mitres.iter().filter(|mitre| clearance(mitre) < 0.0).collect();
        if biting.is_empty() {
            return trims;
        }
        let slide: f64 = self.slide(points.clone());
        let is_pushed_at = |mitre: &Mitre| biting.iter().any(|other| mitre.pushes_at(other));
        let matters = |mitre: &&Mitre| clearance(mitre) < if is_pushed_at(mitre) { slide } else { 0.0 };
        trims.mitres = self.mitres.iter().filter(matters).map(|mitre| mitre.rebased(first, outline)).collect();
        let deepest: f64 = offsets[0].abs().max(offsets[1].abs());
        if self.room.slide(deepest) < Room::AMPLE.slide(deepest) {
            trims.room = self.room;
        }
        trims
    }

    /// Passes every number in the trims to `add`, for a key.
    pub fn numbers(&self, mut add: impl FnMut(&[f64])) {
        add(&[self.fades.len() as f64, self.mitres.len() as f64, self.room.free, self.room.most]);
        add(&[self.lifts.len() as f64]);
        self.fades.iter().chain(&self.lifts).for_each(|fade| add(&[fade.base, fade.du, fade.dv]));
        for Mitre { distance, slope, inward, along, span } in &self.mitres {
            add(&[
                distance.base,
                distance.du,
                distance.dv,
                *slope,
                inward.x,
                inward.y,
                along.x,
                along.y,
                span[0],
                span[1],
            ]);
        }
    }
}

/// Snaps a nearly zero share to zero, so that rounding does not lift the edge off its plain neighbour.
#[inline]
fn settled(share: f64) -> f64 {
    if share < 1e-6 { 0.0 } else { share }
}
