//! What every piece has, whatever it is made of.

use glam::{DAffine3, DMat3};

use crate::geometry::Aabb;
use crate::key::mix;
use crate::scene::InstanceId;
use crate::tessellator::view::CAMERA;

/// Names a [`Piece`](crate::Piece) for as long as its triangles, their attributes and its material stay the same in its
/// [own space](crate::Piece::transform). No two pieces of a frame have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PieceId(pub(crate) u64);

impl From<PieceId> for u64 {
    fn from(id: PieceId) -> Self {
        id.0
    }
}

impl PieceId {
    /// That of a piece with this [id](Head::id), which all instances of a variant share.
    pub(crate) fn new(id: u64, pose: Option<&Pose>) -> Self {
        Self(pose.map_or(id, |pose| mix(id, pose.instance.stamp())))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Head {
    /// A hash of all that its triangles and their attributes rest on.
    pub id: u64,
    /// In the space of its list.
    pub bounds: Aabb,
    /// One bit for each view that needs it. With none, it is listed only because a seam may use its vertices, or so that
    /// it is ready.
    pub views: u32,
    /// Those of the channel's last frame.
    pub views_before: u32,
    pub vertex_count: u32,
    pub triangle_count: u32,
    /// It has no relief, so no tolerance takes any of its triangles away.
    pub is_plain: bool,
}

impl Head {
    /// No view needs it yet.
    pub fn new(id: u64, bounds: Aabb, [vertices, triangles]: [usize; 2], is_plain: bool) -> Self {
        let (vertex_count, triangle_count) = (vertices as u32, triangles as u32);
        Self { id, bounds, views: 0, views_before: 0, vertex_count, triangle_count, is_plain }
    }

    /// Whether the camera draws it. What it does not draw may still cast a shadow: see `views`.
    pub fn is_drawn(&self) -> bool {
        self.views & CAMERA != 0
    }

    /// Whether this frame and the last both have it.
    pub fn is_kept(&self) -> bool {
        self.views != 0 && self.views_before != 0
    }
}

/// What a list can hold.
pub(crate) trait Listed: Clone {
    /// Orders it in its list, whatever came before.
    type Rank: Ord;

    fn rank(&self) -> Self::Rank;
    fn head(&self) -> &Head;
    fn head_mut(&mut self) -> &mut Head;
}

/// Where the pieces of an instance are. Each transform leads from their own space to the world, and none mirrors.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub instance: InstanceId,
    pub now: DAffine3,
    /// In the channel's last frame.
    pub before: DAffine3,
    /// From the prototype's space to their own. No rigid move changes it.
    pub stretch: DMat3,
}
