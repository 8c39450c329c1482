//! The data that all kinds of piece share.

use glam::{DAffine3, DMat3};

use crate::geometry::Aabb;
use crate::key::mix;
use crate::scene::{InstanceId, moved_box};
use crate::tessellator::view::CAMERA;

/// Identifies a [`Piece`](crate::Piece) for as long as its triangles, their attributes and its material stay the same
/// in its [own space](crate::Piece::transform). Ids are unique within a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PieceId(pub(crate) u64);

impl From<PieceId> for u64 {
    fn from(id: PieceId) -> Self {
        id.0
    }
}

impl PieceId {
    /// Combines a [`Head::id`], which all instances of a variant share, with the pose's instance.
    pub(crate) fn new(id: u64, pose: Option<&Pose>) -> Self {
        Self(pose.map_or(id, |pose| mix(id, pose.instance.stamp())))
    }
}

/// A piece's id, box, views and counts.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    /// A hash of everything that the piece's triangles and their attributes depend on.
    pub id: u64,
    /// In the space of its list.
    pub bounds: Aabb,
    /// One bit for each view that needs the piece. With no bit set, it is listed only because a seam may use its
    /// vertices, or to have it ready.
    pub views: u32,
    /// `views` in the channel's previous frame.
    pub views_before: u32,
    pub vertex_count: u32,
    pub triangle_count: u32,
    /// The piece has no relief, so a higher tolerance removes none of its triangles.
    pub is_plain: bool,
}

impl Head {
    /// A head that is in no view yet.
    pub fn new(id: u64, bounds: Aabb, [vertices, triangles]: [usize; 2], is_plain: bool) -> Self {
        let (vertex_count, triangle_count) = (vertices as u32, triangles as u32);
        Self { id, bounds, views: 0, views_before: 0, vertex_count, triangle_count, is_plain }
    }

    /// Whether the camera draws the piece. If not, it may still cast a shadow: see `views`.
    pub fn is_drawn(&self) -> bool {
        self.views & CAMERA != 0
    }

    /// Whether the piece is in both this frame and the previous one.
    pub fn is_kept(&self) -> bool {
        self.views != 0 && self.views_before != 0
    }
}

/// A piece that a [`List`](super::List) can hold.
pub(crate) trait Listed: Clone {
    /// The sort key in the list. It does not depend on earlier frames.
    type Rank: Ord;

    fn rank(&self) -> Self::Rank;
    fn head(&self) -> &Head;
    fn head_mut(&mut self) -> &mut Head;
}

/// The placement of an instance's pieces. Each transform maps their own space to the world, and never mirrors.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub instance: InstanceId,
    pub now: DAffine3,
    /// The transform in the channel's previous frame.
    pub before: DAffine3,
    /// Maps the prototype's space to the pieces' own space. Rigid moves do not change it.
    pub stretch: DMat3,
}

impl Pose {
    /// The world-space box around a box in the pieces' own space.
    pub fn world_box(&self, bounds: Aabb) -> Aabb {
        let [low, high] = moved_box([bounds.min(), bounds.max()], &self.now);
        Aabb::new(low, high)
    }
}
