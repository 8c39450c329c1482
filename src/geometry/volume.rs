//! Convex volumes as intersections of half-spaces.

use glam::DVec3;
use smallvec::SmallVec;

use super::clip::{clip_in_place, clip_segment};
use super::{Aabb, ClipVertex, Plane, Side};

/// The points that are in front of or on all of a set of planes. It may be unbounded; with no planes it is all space.
///
/// ```
/// use basrelief::geometry::{Aabb, ConvexVolume, Plane};
///
/// // The slab 0 <= x <= 1.
/// let slab = ConvexVolume::new([Plane::new([1.0, 0.0, 0.0], 0.0)?, Plane::new([-1.0, 0.0, 0.0], 1.0)?]);
/// assert!(slab.contains([0.5, 9.0, 9.0], 0.0));
///
/// let segment = [[-1.0, 0.0, 0.0], [3.0, 4.0, 0.0]];
/// assert_eq!(slab.clip_segment(segment, 0.0), Some([[0.0, 1.0, 0.0], [1.0, 2.0, 0.0]]));
///
/// // This box straddles the second plane only, so nothing inside it need be tested against the first.
/// let parent = Aabb::new([0.5, 0.0, 0.0], [2.0, 1.0, 1.0]);
/// assert_eq!(slab.straddled(&parent, u32::MAX), Some(0b10));
/// assert_eq!(slab.straddled(&Aabb::new([1.5, 0.0, 0.0], parent.max()), 0b10), None);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ConvexVolume {
    planes: SmallVec<[Plane; 6]>,
    /// Set if the volume was made from a frustum.
    pub(super) outlook: Option<Outlook>,
}

/// The lines of sight of a frustum.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outlook {
    /// From this eye position.
    From(DVec3),
    /// In this unit direction.
    Along(DVec3),
    /// In this direction or its opposite. A matrix does not determine which, since its depth may be reversed.
    Parallel(DVec3),
}

impl PartialEq for ConvexVolume {
    fn eq(&self, other: &Self) -> bool {
        self.planes == other.planes
    }
}

impl ConvexVolume {
    /// The intersection of the half-spaces in front of these planes.
    pub fn new(planes: impl IntoIterator<Item = Plane>) -> Self {
        Self { planes: planes.into_iter().collect(), outlook: None }
    }

    pub(crate) fn outlook(&self) -> Option<Outlook> {
        self.outlook
    }

    /// Adds more planes, after the volume's own.
    #[must_use]
    pub fn with_planes(mut self, planes: impl IntoIterator<Item = Plane>) -> Self {
        self.planes.extend(planes);
        self
    }

    /// The volume's planes. Their normals point inwards.
    #[inline]
    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// Whether the point is no more than `epsilon` behind any plane.
    pub fn contains(&self, point: impl Into<DVec3>, epsilon: f64) -> bool {
        let point: DVec3 = point.into();
        self.planes.iter().all(|plane| plane.side(point, epsilon) != Side::Back)
    }

    /// Culls a box against the planes in `mask`. Returns `None` if the box is wholly behind one of them, or else the
    /// mask of the planes that cut it.
    ///
    /// Bit `i` is plane `i`; planes from the 32nd on share the top bit. Start with `u32::MAX`, and pass a box's result
    /// as the mask for the boxes inside it. `Some(0)` means wholly inside. The test is conservative: a box that shares
    /// a point with the volume is never culled, but a box just outside an edge may be kept.
    #[inline]
    pub fn straddled(&self, bounds: &Aabb, mask: u32) -> Option<u32> {
        if bounds.is_empty() {
            return None;
        }
        let mut straddled: u32 = 0;
        for (index, plane) in self.planes.iter().enumerate() {
            let bit: u32 = 1 << index.min(31);
            if mask & bit != 0 {
                match plane.extremes(bounds) {
                    [_, Side::Back] => return None,
                    [Side::Back, _] => straddled |= bit,
                    _ => {}
                }
            }
        }
        Some(straddled)
    }

    /// Cuts `polygon` down to its part inside, by [`clip_polygon`](super::clip_polygon) with each plane in turn.
    ///
    /// `scratch` is working space; keep it between calls to avoid allocation.
    pub fn clip_polygon<V: ClipVertex>(&self, polygon: &mut Vec<V>, epsilon: f64, scratch: &mut Vec<V>) {
        for plane in &self.planes {
            clip_in_place(polygon, |vertex| plane.place(vertex.position(), epsilon), scratch);
        }
    }

    /// The part of a segment inside, in the same direction.
    pub fn clip_segment<V: ClipVertex>(&self, segment: [V; 2], epsilon: f64) -> Option<[V; 2]> {
        self.planes.iter().try_fold(segment, |segment, plane| clip_segment(segment, plane, epsilon))
    }
}
