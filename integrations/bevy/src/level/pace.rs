//! A `Pace` is an entity's recent history of moves and shape changes.

use bevy::math::{Affine3A, Mat3A, Vec3A};

/// An entity is at rest once it has been still for this many frames.
const REST: u64 = 30;
/// Scales with a smaller relative difference count as equal, since a rotation accumulated over many frames drifts.
const SAME_SCALE: f32 = 1e-3;

/// Detects repeated change. One change is a teleport; a second within `REST` frames starts a streak.
#[derive(Clone, Copy, Default)]
struct Streak {
    last: Option<u64>,
    is_on: bool,
}

impl Streak {
    fn strike(&mut self, frame: u64) {
        if self.last != Some(frame) {
            *self = Self { is_on: self.last.is_some_and(|last| frame - last <= REST), last: Some(frame) };
        }
    }

    /// Returns whether the streak ends in this frame.
    fn expire(&mut self, frame: u64) -> bool {
        self.last.is_some_and(|last| frame - last > REST) && std::mem::take(&mut self.is_on)
    }
}

pub(super) struct Pace {
    moves: Streak,
    /// Changes of its scale, its mesh or its relief.
    reshapings: Streak,
    /// The entity's axes when their lengths, angles or handedness last changed.
    axes: Mat3A,
    /// Its transform before its last move.
    before: Affine3A,
}

impl Pace {
    pub fn new(transform: Affine3A) -> Self {
        Self { moves: Streak::default(), reshapings: Streak::default(), axes: transform.matrix3, before: transform }
    }

    /// Returns whether the move changes the entity's scale.
    pub fn shift(&mut self, from: Affine3A, to: Affine3A, frame: u64) -> bool {
        self.before = from;
        self.moves.strike(frame);
        let [old, new] = [self.axes, to.matrix3].map(|axes| axes.transpose() * axes);
        let lengths: Vec3A = Vec3A::new(old.x_axis.x, old.y_axis.y, old.z_axis.z).sqrt();
        let is_like =
            |axis: usize| (new.col(axis) - old.col(axis)).abs().cmple(lengths * lengths[axis] * 2.0 * SAME_SCALE).all();
        let is_mirrored: bool = (self.axes.determinant() < 0.0) != (to.matrix3.determinant() < 0.0);
        let is_stretched: bool = is_mirrored || !(0..3).all(is_like);
        if is_stretched {
            self.axes = to.matrix3;
            self.reshape(frame);
        }
        is_stretched
    }

    pub fn reshape(&mut self, frame: u64) {
        self.reshapings.strike(frame);
    }

    /// Returns whether the entity stops moving or changing shape in this frame.
    pub fn calms(&mut self, frame: u64) -> bool {
        self.moves.expire(frame) | self.reshapings.expire(frame)
    }

    pub fn has_moved(&self) -> bool {
        self.moves.last.is_some()
    }

    pub fn is_moving(&self) -> bool {
        self.moves.is_on
    }

    pub fn is_reshaping(&self) -> bool {
        self.reshapings.is_on
    }

    /// The entity's transform in the previous frame, given its current transform.
    pub fn previous(&self, now: Affine3A, frame: u64) -> Affine3A {
        if self.moves.last == Some(frame) { self.before } else { now }
    }
}
