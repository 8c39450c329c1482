//! A set of decals, and its edits.

use std::collections::{BTreeMap, BTreeSet};

use super::ids::DecalId;
use super::pieces::DecalFrame;
use super::projector::Projector;
use super::settings::Decal;
use super::tracker::Tracker;
use crate::error::{Error, ErrorKind, Result};
use crate::key::fresh_stamp;
use crate::limits;
use crate::tessellator::Frame;

/// A set of decals, and the triangles that they cover in the frames of one [channel](crate::View::channel).
///
/// The triangles are the frame's own, so a decal lies exactly on whichever level of detail is shown.
///
/// ```
/// # use basrelief::*;
/// # let (mut scene, mut tessellator) = (Scene::new(), Tessellator::new());
/// # let bricks = scene.add_material(Material::new(HeightMap::from_fn(64, 32, |x, y| f32::from(x > 3 && y > 3))?).height_scale(0.03))?;
/// # scene.add_polygon(Polygon::quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [16.0, 16.0]), bricks)?;
/// let mut decals = Decals::new();
/// let scorch = decals.add(Decal::new([2.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.8, 0.8, 0.2]))?;
///
/// // Every frame:
/// let frame = tessellator.frame(&scene, &View::look_at([1.0, 1.7, 2.0], [2.0, 1.0, 0.0], [1280, 720]))?;
/// let marks = decals.update(&frame)?;
/// assert!(marks.appeared().count() > 0 && marks.appeared().all(|piece| piece.decal() == scorch));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Default)]
pub struct Decals {
    decals: BTreeMap<DecalId, Decal>,
    /// The decals that were added, replaced or removed since the last update.
    edited: BTreeSet<DecalId>,
    tracker: Tracker,
}

fn stale(id: DecalId) -> Error {
    let (cause, remedy) = ("it was removed, or belongs to another set", "use the handle that this set gave for it");
    Error::new(ErrorKind::StaleHandle, id, cause, remedy)
}

impl Decals {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a decal. Like every edit, it takes effect at the next [update](Self::update).
    ///
    /// # Errors
    /// A setting is out of range, or the set is [full](limits::DECALS).
    pub fn add(&mut self, decal: Decal) -> Result<DecalId> {
        Projector::new(&decal)?;
        if self.decals.len() == limits::DECALS {
            let cause: String = format!("a set holds at most {}", limits::DECALS);
            return Err(Error::new(ErrorKind::LimitExceeded, "decal", cause, "remove some first"));
        }
        let id: DecalId = DecalId(fresh_stamp());
        self.decals.insert(id, decal);
        self.edited.insert(id);
        Ok(id)
    }

    /// Replaces a decal, for example to move it. If only its colours or its order change, it keeps its pieces.
    ///
    /// # Errors
    /// A setting is out of range, or the handle is stale.
    pub fn set(&mut self, id: DecalId, decal: Decal) -> Result<()> {
        Projector::new(&decal)?;
        *self.decals.get_mut(&id).ok_or_else(|| stale(id))? = decal;
        self.edited.insert(id);
        Ok(())
    }

    /// Removes a decal.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove(&mut self, id: DecalId) -> Result<()> {
        self.decals.remove(&id).ok_or_else(|| stale(id))?;
        match self.tracker.marks().laid.contains_key(&id) {
            true => self.edited.insert(id),
            false => self.edited.remove(&id),
        };
        Ok(())
    }

    /// The settings of a decal.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn get(&self, id: DecalId) -> Result<&Decal> {
        self.decals.get(&id).ok_or_else(|| stale(id))
    }

    /// Every decal, the oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (DecalId, &Decal)> {
        self.decals.iter().map(|(&id, decal)| (id, decal))
    }

    /// Applies the decals to a frame, and reports the changes since the last update.
    ///
    /// Any frame is accepted. For the next frame of the same channel, the cost depends on its deltas and the decals
    /// that they touch. For any other frame, or after a decal was added or moved, the box of every piece in view is
    /// tested too.
    ///
    /// # Errors
    /// The decals' pieces would exceed a [limit](limits::DECALS). The deltas of the next successful update are then
    /// relative to the last successful one.
    pub fn update<'a>(&'a mut self, frame: &'a Frame<'a>) -> Result<DecalFrame<'a>> {
        let projector = |id: DecalId| self.decals.get(&id).and_then(|decal| Projector::new(decal).ok());
        self.tracker.update(frame, std::mem::take(&mut self.edited).into_iter().map(|id| (id, projector(id))))?;
        self.frame(frame)
    }

    /// Returns the result of the last [update](Self::update) again. `frame` may also be a snapshot of that update's
    /// frame, or that frame [seen from](Frame::seen_from) another camera.
    ///
    /// # Errors
    /// The last update was of another frame, or failed.
    pub fn frame<'a>(&'a self, frame: &'a Frame<'a>) -> Result<DecalFrame<'a>> {
        if self.tracker.frame != Some(frame.stamp()) {
            let (cause, remedy) =
                ("the decals were last updated with another frame", "update them with this frame first");
            return Err(Error::new(ErrorKind::StaleHandle, "frame", cause, remedy));
        }
        Ok(DecalFrame { frame, decals: &self.decals, marks: self.tracker.marks() })
    }
}

impl std::fmt::Debug for Decals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Decals({}, in {} pieces)", self.decals.len(), self.tracker.marks().all.len())
    }
}
