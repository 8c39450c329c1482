//! Bounds on where the mitres move a box of grid space: [`Trims::mitred`] in affine arithmetic, as in Comba and Stolfi,
//! "Affine Arithmetic and its Applications to Computer Graphics".
//!
//! The bound is exact where the mitres move the box affinely, and elsewhere its error shrinks with the box. Padding by
//! the whole slide would not shrink, so a ray would visit every cell within the slide's distance.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::mitre::Mitre;
use super::point::{greater, lesser};
use super::trims::{CORNER_GAIN, MOST_ROUNDS, Trims};

/// The first spokes span the box itself; the others are error terms.
const OWN_SPOKES: usize = 3;
const MOST_SPOKES: usize = 8;
/// Mitres whose cosine is within this of zero count as perpendicular.
pub(crate) const SQUARE: f64 = 1e-9;

/// A box of grid space as an affine form: `middle`, plus each *spoke* times a factor from −1 to 1, padded along the
/// face by `margin` world units.
#[derive(Clone, Copy)]
pub(crate) struct Parcel {
    pub middle: DVec3,
    /// Along the face, in grid coordinates. The first also adds `rise` to the offset.
    spokes: [DVec2; MOST_SPOKES],
    count: usize,
    pub rise: f64,
    margin: f64,
}

impl Parcel {
    /// A parallelogram of the grid, between two offsets.
    pub fn new(middle: DVec2, [first, second]: [DVec2; 2], [low, high]: [f64; 2]) -> Self {
        let mut spokes: [DVec2; MOST_SPOKES] = [DVec2::ZERO; MOST_SPOKES];
        (spokes[1], spokes[2]) = (first, second);
        Self {
            middle: middle.extend(low.midpoint(high)),
            spokes,
            count: OWN_SPOKES,
            rise: (high - low) / 2.0,
            margin: 0.0,
        }
    }

    /// The point with these factors, each from −1 to 1, for the box's own three spokes. Error terms are left out.
    pub fn at(&self, [up, first, second]: [f64; 3]) -> DVec3 {
        self.middle + (self.lean() * up + self.spokes[1] * first + self.spokes[2] * second).extend(self.rise * up)
    }

    /// How far its top is from its middle, along the face.
    #[inline]
    pub fn lean(&self) -> DVec2 {
        self.spokes[0]
    }

    /// How far the parcel's points can be from those [without error](Self::at), in world units. `mitre` is any of the
    /// facet's.
    pub fn error(&self, mitre: &Mitre) -> f64 {
        self.spokes[OWN_SPOKES..self.count].iter().map(|&spoke| mitre.length_of(spoke)).sum::<f64>() + self.margin
    }

    /// The parcel's half-width at a fixed offset. `measure` converts a grid step to world units along some direction.
    #[inline]
    pub fn spread(&self, measure: DVec2) -> f64 {
        self.spokes[1..self.count].iter().map(|spoke| measure.dot(*spoke).abs()).sum::<f64>() + self.margin
    }

    fn add_error(&mut self, spoke: DVec2, mitre: &Mitre) {
        match self.spokes.get_mut(self.count) {
            _ if spoke == DVec2::ZERO => {}
            Some(free) => (*free, self.count) = (spoke, self.count + 1),
            None => self.margin += mitre.length_of(spoke),
        }
    }

    /// The least and the greatest that the ends of a mitre add to its clearance.
    #[inline]
    fn gaps(&self, mitre: &Mitre) -> [f64; 2] {
        if !mitre.has_ends() {
            return [0.0; 2];
        }
        let spread: f64 = self.spread(mitre.along) + mitre.along.dot(self.lean()).abs();
        let [from, to] = [-spread, spread].map(|side| mitre.along.dot(self.middle.xy()) + side);
        [mitre.gap([from, to]), mitre.gap([to, from])]
    }

    /// The clearance of `middle` from a mitre's plane, and the most that the spokes change it.
    #[inline]
    fn clearance(&self, mitre: &Mitre) -> (f64, f64) {
        let spread: f64 = (0..self.count).map(|spoke| self.change(spoke, mitre).abs()).sum();
        (mitre.plane().dot(self.middle.extend(1.0)), spread)
    }

    /// One spoke's contribution to the clearance.
    #[inline]
    fn change(&self, spoke: usize, mitre: &Mitre) -> f64 {
        mitre.distance.change(self.spokes[spoke]) + if spoke == 0 { mitre.slope * self.rise } else { 0.0 }
    }

    #[inline]
    fn may_be_behind(&self, mitre: &Mitre) -> bool {
        let (middle, spread) = self.clearance(mitre);
        middle - spread - self.margin + self.gaps(mitre)[0] < 0.0
    }

    /// Moves each point by `step` per unit that it is behind a mitre. Mitres never increase the distance between two
    /// points, so the margin is unchanged.
    fn push(&mut self, mitre: &Mitre, step: DVec2) {
        let ((middle, spread), [least, most]) = (self.clearance(mitre), self.gaps(mitre));
        let middle: f64 = middle + least.midpoint(most);
        let (behind, before) = (greater(0.0, spread - middle), greater(0.0, spread + middle));
        // Where the parcel straddles the plane, the depth behind it is approximated by a line, to within `error`.
        let share: f64 = behind / greater(f64::MIN_POSITIVE, behind + before);
        let error: f64 = share * before / 2.0;
        self.middle += (step * (share * (before - middle) - error)).extend(0.0);
        for spoke in 0..self.count {
            self.spokes[spoke] -= step * (share * self.change(spoke, mitre));
        }
        self.add_error(step * (error + (most - least) / 2.0), mitre);
    }
}

/// The mitres that may have moved a parcel.
pub(crate) type Acting<'a> = SmallVec<[&'a Mitre; 4]>;

fn is_among(mitre: &Mitre, mitres: &[&Mitre]) -> bool {
    mitres.iter().any(|&it| std::ptr::eq(it, mitre))
}

impl Trims {
    /// Bounds on the result of [`mitred`](Self::mitred) for the footprint's points in `home`, a [new](Parcel::new)
    /// parcel.
    pub fn mitred_parcel(&self, home: &Parcel) -> (Parcel, Acting<'_>) {
        let (mut moved, mut acting, mut is_tangled) = (*home, Acting::new(), false);
        for round in 1..=MOST_ROUNDS {
            for mitre in &self.mitres {
                if moved.may_be_behind(mitre) {
                    moved.push(mitre, mitre.inward);
                    acting.extend((!is_among(mitre, &acting)).then_some(mitre));
                }
            }
            let is_undone = |mitre: &&Mitre| {
                let undoes = |it: &Mitre| mitre.has_ends() || it.cosine_to(mitre) < -SQUARE;
                acting.iter().any(|&it| !std::ptr::eq(it, *mitre) && undoes(it)) && moved.may_be_behind(mitre)
            };
            let Some(undone) = self.mitres.iter().find(is_undone) else { break };
            is_tangled = true;
            if let (1, &[last] | &[_, last]) = (round, &acting[..])
                && acting.iter().all(|it| is_among(it, &[undone, last]))
                && !std::ptr::eq(undone, last)
                && let Some(cornered) = self.cornered(&moved, [undone, last])
            {
                (moved, acting) = (cornered, Acting::from_slice(&[undone, last]));
                break;
            }
        }
        let deepest: f64 = home.middle.z.abs() + home.rise;
        let slope: f64 = acting.iter().map(|mitre| mitre.slope.powi(2)).sum::<f64>().sqrt();
        if is_tangled || acting.len() > 2 || slope * deepest > self.room.slide(deepest) {
            self.stop_short(home, &mut moved, &acting);
        }
        // This covers rounding, and mitres that are nearly perpendicular.
        moved.margin += 100.0 * SQUARE * slope * deepest;
        (moved, acting)
    }

    /// Computes all rounds after the first in closed form, at an acute corner with no third mitre nearby. Each of the
    /// two mitres then pushes a point by a fixed share of the other's last push.
    fn cornered(&self, parcel: &Parcel, [first, second]: [&Mitre; 2]) -> Option<Parcel> {
        let share: f64 = -first.cosine_to(second);
        let rounds: f64 = (1..MOST_ROUNDS).fold(0.0, |sum, _| 1.0 + sum * share * share);
        let pushed = |step: DVec2| {
            let mut pushed: Parcel = *parcel;
            pushed.push(first, step);
            pushed
        };
        // The points zigzag from the parcel to the corner, and are farthest from that line after the first push.
        let way: [Parcel; 2] = [pushed(first.inward), pushed((first.inward + second.inward * share) * rounds)];
        let is_in_the_way = |mitre: &Mitre| match is_among(mitre, &[first, second]) {
            true => mitre.has_ends(),
            false => mitre.has_ends() || [parcel, &way[0], &way[1]].iter().any(|it| it.may_be_behind(mitre)),
        };
        (!self.mitres.iter().any(is_in_the_way)).then_some(way[1])
    }

    /// Reduces each slide to the allowed length.
    fn stop_short(&self, home: &Parcel, moved: &mut Parcel, acting: &[&Mitre]) {
        let behind = |mitre: &Mitre, point: DVec3| -mitre.plane().dot(point.extend(1.0));
        let deeper = |a: &&Mitre, b: &&Mitre| behind(a, home.middle).total_cmp(&behind(b, home.middle));
        let Some(first) = acting.iter().copied().max_by(deeper) else { return };
        let (deepest, widest_gap, error) = (home.middle.z.abs() + home.rise, home.gaps(first)[1], moved.error(first));
        // A slide's length is convex and this bound on the allowed length is concave, so the corners are the worst
        // case.
        let room: f64 = (self.room.slide(deepest) / greater(f64::MIN_POSITIVE, deepest)).copysign(home.middle.z);
        let (mut excess, mut least_kept, mut most_allowed): (f64, f64, f64) = (0.0, 1.0, 0.0);
        for corner in (0..8).map(|bits| [bits & 1, bits >> 1 & 1, bits >> 2].map(|bit| f64::from(2 * bit - 1))) {
            let point: DVec3 = home.at(corner);
            let slide: f64 = first.length_of((moved.at(corner) - point).xy()) + error;
            let allowed: f64 = lesser(CORNER_GAIN * (behind(first, point) - widest_gap), room * point.z);
            (excess, least_kept) = (greater(excess, slide - allowed), lesser(least_kept, allowed / slide));
            most_allowed = acting.iter().map(|it| self.allowed(behind(it, point), deepest)).fold(most_allowed, greater);
        }
        let slide: DVec2 = (moved.middle - home.middle).xy();
        let changes: [DVec2; MOST_SPOKES] = std::array::from_fn(|spoke| moved.spokes[spoke] - home.spokes[spoke]);
        let (length, lean) = (first.length_of(slide), first.length_of(changes[0]));
        let across: f64 = first.length_of(changes[1]) + first.length_of(changes[2]) + error;
        let shortest: f64 = length - lean - across;
        let (least_kept, most_kept) =
            (greater(0.0, least_kept), if shortest > most_allowed { most_allowed / shortest } else { 1.0 });
        let (lost, doubt) = (1.0 - least_kept.midpoint(most_kept), (most_kept - least_kept).abs() / 2.0);
        // Where the reduction is small, a margin gives the tighter bound.
        if excess <= doubt * (length + lean + across) / 4.0 {
            moved.margin += excess;
            return;
        }
        moved.middle -= (slide * lost).extend(0.0);
        moved.spokes.iter_mut().zip(changes).for_each(|(spoke, change)| *spoke -= change * lost);
        moved.add_error(slide * doubt, first);
        moved.add_error(changes[0] * doubt, first);
        moved.margin += across * doubt;
    }
}
