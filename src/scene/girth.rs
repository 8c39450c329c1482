//! Bounds on the distance of a facet's relief from the facet. Shells are built before the neighbours are known, so
//! mitres are limited to the [`Room`] that is set here.

/// A mitre moves a point along its face by at most this many times its offset, however sharp the edge.
pub(crate) const STEEPEST_MITRE: f64 = 4.0;

/// How far a mitre may slide relief along one facet, in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Room {
    /// The slide that the facet's size allows: a quarter of its diameter.
    pub free: f64,
    /// On a curved facet, the distance over which the direction changes by its own length.
    pub most: f64,
}

impl Room {
    /// The room on a large, flat facet.
    pub const AMPLE: Self = Self { free: f64::INFINITY, most: f64::INFINITY };
    /// The lower and upper limit on the allowed slide, as multiples of the offset. The lower is enough for a cube's
    /// corner.
    const SLIDES: [f64; 2] = [1.5, 5.0];

    /// The longest slide of a point with this offset. It grows with the offset's size, at most proportionally.
    #[inline]
    pub fn slide(self, offset: f64) -> f64 {
        let [least, greatest] = Self::SLIDES.map(|offsets| offsets * offset.abs());
        self.free.max(least).min(greatest).min(self.most)
    }
}

/// The properties of a face's shape that, with the depth, determine how far its relief can reach.
#[derive(Clone, Copy, Debug)]
pub(super) struct Girth {
    pub room: Room,
    /// The sine of the largest angle between a direction and the face's normal.
    pub lean: f64,
}

impl Girth {
    /// The girth of a single point.
    pub const NONE: Self = Self { room: Room { free: 0.0, most: f64::INFINITY }, lean: 0.0 };

    /// No point of relief this deep is farther than this from the face.
    pub fn reach(self, depth: f64) -> f64 {
        let slide: f64 = self.room.slide(depth);
        reach(depth, slide, slide / self.room.most, self.lean)
    }

    /// Bounds that cover both, for [`widest_reach`](Self::widest_reach).
    pub fn union(self, other: Self) -> Self {
        let room: Room = Room { free: self.room.free.max(other.room.free), most: self.room.most.min(other.room.most) };
        Self { room, lean: self.lean.max(other.lean) }
    }

    /// An upper bound on the reach of every face in a [`union`](Self::union).
    pub fn widest_reach(self, depth: f64) -> f64 {
        let slide: f64 = Room { most: f64::INFINITY, ..self.room }.slide(depth);
        reach(depth, slide, (slide / self.room.most).min(1.0), self.lean)
    }
}

/// `turn` is how much the direction changes over the slide. The last factor covers the rounding of a recipe.
fn reach(depth: f64, slide: f64, turn: f64, lean: f64) -> f64 {
    (slide + depth * (lean + turn)).hypot(depth * (1.0 + turn)) * 1.001
}

/// Rounds a depth up to a power of √2, so that most edits do not change it.
pub(super) fn rounded_depth(depth: f64) -> f64 {
    ((depth.log2() * 2.0).ceil() / 2.0).exp2().max(depth)
}
