//! Where the mitres take a box of grid space: [`Trims::mitred`] in affine arithmetic, as in Comba and Stolfi, "Affine
//! Arithmetic and its Applications to Computer Graphics".
//!
//! The bound is exact where the mitres move the box evenly, and elsewhere its error shrinks with the box. A margin of
//! the whole slide does not, so a search under that visits every cell within the slide of a ray.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::mitre::Mitre;
use super::point::{greater, lesser};
use super::trims::{CORNER_GAIN, MOST_ROUNDS, Trims};

/// The points within `margin`, along the face and in world units, of `middle` plus from −1 to 1 times each spoke.
#[derive(Clone, Copy)]
pub(crate) struct Parcel {
    pub middle: DVec3,
    /// Along the face, in grid coordinates. The first also adds `rise` to the offset.
    pub spokes: [DVec2; 5],
    pub rise: f64,
    pub margin: f64,
}

impl Parcel {
    /// A parallelogram of the grid, between two offsets.
    pub fn new(middle: DVec2, [first, second]: [DVec2; 2], [low, high]: [f64; 2]) -> Self {
        let spokes: [DVec2; 5] = [DVec2::ZERO, first, second, DVec2::ZERO, DVec2::ZERO];
        Self { middle: middle.extend(low.midpoint(high)), spokes, rise: (high - low) / 2.0, margin: 0.0 }
    }

    /// The point at these shares of its first three spokes.
    pub fn at(&self, [up, first, second]: [f64; 3]) -> DVec3 {
        self.middle + (self.spokes[0] * up + self.spokes[1] * first + self.spokes[2] * second).extend(self.rise * up)
    }

    /// How far it reaches from its middle at one offset, by a measure that is in world units.
    #[inline]
    pub fn spread(&self, measure: DVec2) -> f64 {
        self.spokes[1..].iter().map(|spoke| measure.dot(*spoke).abs()).sum::<f64>() + self.margin
    }

    /// The least and the greatest that the ends of a mitre add to its clearance.
    #[inline]
    fn gaps(&self, mitre: &Mitre) -> [f64; 2] {
        let spread: f64 = self.spread(mitre.along) + mitre.along.dot(self.spokes[0]).abs();
        let [from, to] = [-spread, spread].map(|side| mitre.along.dot(self.middle.xy()) + side);
        [mitre.gap([from, to]), mitre.gap([to, from])]
    }

    /// The middle's clearance from a mitre's plane, and what each of the first three spokes adds.
    #[inline]
    fn clearance(&self, mitre: &Mitre) -> (f64, DVec3) {
        let changes: DVec3 = [0, 1, 2].map(|spoke| mitre.distance.change(self.spokes[spoke])).into();
        (mitre.plane().dot(self.middle.extend(1.0)), changes + DVec3::X * (mitre.slope * self.rise))
    }

    #[inline]
    fn may_be_behind(&self, mitre: &Mitre) -> bool {
        let (middle, changes) = self.clearance(mitre);
        middle - changes.abs().element_sum() - self.margin + self.gaps(mitre)[0] < 0.0
    }

    /// Slides it onto one mitre. That takes no two points farther apart, so the margin goes on as it is.
    fn push(&mut self, mitre: &Mitre) {
        let ((middle, changes), [least, most]) = (self.clearance(mitre), self.gaps(mitre));
        let (middle, spread) = (middle + least.midpoint(most), changes.abs().element_sum());
        let (behind, before) = (greater(0.0, spread - middle), greater(0.0, spread + middle));
        // Across the plane, the slide is within `error` of a line.
        let share: f64 = behind / greater(f64::MIN_POSITIVE, behind + before);
        let error: f64 = share * before / 2.0;
        self.middle += (mitre.inward * (share * (before - middle) - error)).extend(0.0);
        (0..3).for_each(|spoke| self.spokes[spoke] -= mitre.inward * (share * changes[spoke]));
        self.margin += error + (most - least) / 2.0;
    }
}

/// Those that may have moved a parcel.
pub(crate) type Acting<'a> = SmallVec<[&'a Mitre; 4]>;

impl Trims {
    /// Bounds on what [`mitred`](Self::mitred) makes of the points of the footprint that are in a [new](Parcel::new)
    /// parcel.
    pub fn mitred_parcel(&self, home: &Parcel) -> (Parcel, Acting<'_>) {
        let (mut moved, mut acting, mut is_tangled) = (*home, Acting::new(), false);
        for _ in 0..MOST_ROUNDS {
            for mitre in &self.mitres {
                if moved.may_be_behind(mitre) {
                    moved.push(mitre);
                    acting.extend((!acting.iter().any(|&it| std::ptr::eq(it, mitre))).then_some(mitre));
                }
            }
            let is_undone = |mitre: &Mitre| {
                let undoes = |&it: &&Mitre| !std::ptr::eq(it, mitre) && (mitre.has_ends() || it.cosine_to(mitre) < -1e-9);
                acting.iter().any(undoes) && moved.may_be_behind(mitre)
            };
            if !self.mitres.iter().any(is_undone) {
                break;
            }
            is_tangled = true;
        }
        let deepest: f64 = home.middle.z.abs() + home.rise;
        let slope: f64 = acting.iter().map(|mitre| mitre.slope.powi(2)).sum::<f64>().sqrt();
        if is_tangled || acting.len() > 2 || slope * deepest > self.room.slide(deepest) {
            self.stop_short(home, &mut moved, &acting);
        }
        // This covers rounding, and mitres that are all but square.
        moved.margin += 1e-7 * slope * deepest;
        (moved, acting)
    }

    /// Takes back the share of each slide that is not allowed.
    fn stop_short(&self, home: &Parcel, moved: &mut Parcel, acting: &[&Mitre]) {
        let behind = |mitre: &Mitre| -home.clearance(mitre).0;
        let Some(first) = acting.iter().copied().max_by(|a, b| behind(a).total_cmp(&behind(b))) else { return };
        let (deepest, widest_gap) = (home.middle.z.abs() + home.rise, home.gaps(first)[1]);
        // A slide's length is convex, and this bound on what is allowed is concave, so the corners are the worst.
        let room_an_offset: f64 = (self.room.slide(deepest) / greater(f64::MIN_POSITIVE, deepest)).copysign(home.middle.z);
        let (mut excess, mut least_kept, mut most_allowed): (f64, f64, f64) = (0.0, 1.0, 0.0);
        for corner in (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })) {
            let point: DVec3 = home.at(corner);
            let slide: f64 = first.length_of((moved.at(corner) - point).xy()) + moved.margin;
            let behind = |mitre: &Mitre| -mitre.plane().dot(point.extend(1.0));
            let allowed: f64 = lesser(CORNER_GAIN * (behind(first) - widest_gap), room_an_offset * point.z);
            (excess, least_kept) = (greater(excess, slide - allowed), lesser(least_kept, allowed / slide));
            most_allowed = acting.iter().map(|it| self.allowed(behind(it), deepest)).fold(most_allowed, greater);
        }
        let slide: DVec2 = (moved.middle - home.middle).xy();
        let changes: [DVec2; 3] = [0, 1, 2].map(|spoke| moved.spokes[spoke] - home.spokes[spoke]);
        let [length, up, across, along] = [slide, changes[0], changes[1], changes[2]].map(|it| first.length_of(it));
        let shortest: f64 = length - up - across - along - moved.margin;
        let most_kept: f64 = if shortest > most_allowed { most_allowed / shortest } else { 1.0 };
        let least_kept: f64 = greater(0.0, least_kept);
        let (lost, doubt) = (1.0 - least_kept.midpoint(most_kept), (most_kept - least_kept).abs() / 2.0);
        if excess <= doubt * (length + up + across + along) / 4.0 {
            moved.margin += excess;
            return;
        }
        moved.middle -= (slide * lost).extend(0.0);
        (0..3).for_each(|spoke| moved.spokes[spoke] -= changes[spoke] * lost);
        (moved.spokes[3], moved.spokes[4]) = (slide * doubt, changes[0] * doubt);
        moved.margin += (across + along) * doubt;
    }
}
