//! Poses: the transforms from a piece's own space to world space relative to the frame's origin.
//!
//! A pose is a point in fixed point (two rows) followed by three axes (one row each).
//!
//! | Pieces of | Pose | The pose's point |
//! |---|---|---|
//! | The world | The pose in the first five rows | The frame's origin |
//! | An instance with its own cut | One for the instance | The frame's origin in the instance's space |
//! | Any other instance | One for each piece | The chunk's origin in the world |
//!
//! In the second case the point is subtracted before the rotation, so a large instance keeps its precision. In the
//! third, the pose does not change when the frame's origin moves.
//!
//! The two rows after the world's pose are never written, and represent the point zero.

use std::collections::hash_map::Entry;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::pool::Pool;
use super::rows::{ROW, fixed_point, own_origin, row};
use super::store::{Area, Block, Store};
use crate::scene::InstanceId;
use crate::tessellator::{Form, Piece};

const WORDS: usize = 5 * ROW;

/// Which pose a piece has.
pub(super) enum Pose {
    World,
    Near(InstanceId),
    Own(Block),
}

/// The reference-counted pose of an instance with its own cut.
struct Near {
    block: Block,
    users: u32,
    transform: DAffine3,
    /// Whether `transform` has been uploaded.
    is_sent: bool,
}

#[derive(Default)]
pub(super) struct Poses {
    near: FxHashMap<InstanceId, Near>,
    /// The origin that was last uploaded.
    origin: Option<DVec3>,
}

impl Poses {
    /// A pose for a piece, and its row; `None` if there is no room. [`place`](Self::place) fills it.
    pub fn acquire(&mut self, piece: &Piece<'_>, pool: &mut Pool) -> Option<(Pose, u32)> {
        let Some(instance) = piece.instance() else { return Some((Pose::World, 0)) };
        if let Form::Copied(_) = piece.form {
            let block: Block = pool.allocate(Area::Rows, WORDS)?;
            let row: u32 = block.start;
            return Some((Pose::Own(block), row));
        }
        let near: &mut Near = match self.near.entry(instance) {
            Entry::Occupied(near) => near.into_mut(),
            Entry::Vacant(place) => place.insert(Near {
                block: pool.allocate(Area::Rows, WORDS)?,
                users: 0,
                transform: DAffine3::NAN,
                is_sent: false,
            }),
        };
        near.users += 1;
        Some((Pose::Near(instance), near.block.start))
    }

    /// Updates a piece's pose to the piece's current transform.
    pub fn place(&mut self, pose: &Pose, piece: &Piece<'_>, store: &mut Store) {
        let Some(now) = piece.pose.map(|it| it.now) else { return };
        match pose {
            Pose::World => {}
            Pose::Own(block) => write(store, block.start, now.transform_point3(own_origin(piece)), &now),
            Pose::Near(instance) => {
                let moved = self.near.get_mut(instance).filter(|near| near.transform != now);
                moved.into_iter().for_each(|near| (near.transform, near.is_sent) = (now, false));
            }
        }
    }

    pub fn release(&mut self, pose: Pose, store: &mut Store) {
        match pose {
            Pose::World => {}
            Pose::Own(block) => store.release(block),
            Pose::Near(instance) => _ = self.near.entry(instance).and_modify(|near| near.users -= 1),
        }
    }

    /// Ends a frame, and uploads the poses that depend on the frame's origin.
    pub fn send(&mut self, origin: DVec3, store: &mut Store) {
        self.near.extract_if(|_, near| near.users == 0).for_each(|(_, near)| store.release(near.block));
        let has_moved: bool = self.origin.replace(origin) != Some(origin);
        if has_moved {
            write(store, 0, origin, &DAffine3::IDENTITY);
        }
        for near in self.near.values_mut().filter(|near| has_moved || !near.is_sent) {
            write(store, near.block.start, near.transform.inverse().transform_point3(origin), &near.transform);
            near.is_sent = true;
        }
    }
}

fn write(store: &mut Store, first: u32, point: DVec3, transform: &DAffine3) {
    let ([high, low], axis) =
        (bytemuck::cast(fixed_point(point, [0; 2])), |it| row(transform.matrix3.col(it).extend(0.0)));
    store.write(Area::Rows, first, [high, low, axis(0), axis(1), axis(2)].as_flattened());
}
