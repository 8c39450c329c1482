//! Adds, removes and lists a scene's stamps.

use glam::DAffine3;

use super::stamp::{Space, Stamp};
use crate::error::{Error, ErrorKind, Result};
use crate::key::fresh_stamp;
use crate::limits;
use crate::scene::handle::{StampId, stale};
use crate::scene::world::Scene;

impl Scene {
    /// Presses a stamp into every surface that it reaches, on top of all earlier stamps. Only the patches under it are
    /// rebuilt.
    ///
    /// A stamp belongs to its position, so it also applies to a polygon that is put there later. It does not affect
    /// instances, unless it [follows](Stamp::following) one. It then affects only that instance, and is removed with
    /// it.
    ///
    /// # Errors
    /// A setting is out of range or not finite, its instance is stale or flattened by its transform, or the scene would
    /// pass a [limit](crate::limits).
    pub fn add_stamp(&mut self, stamp: Stamp) -> Result<StampId> {
        let (id, stamp) = (StampId(fresh_stamp()), self.checked_stamp(stamp)?);
        let instance = stamp.instance();
        self.insert_stamp(id, stamp);
        instance.into_iter().for_each(|instance| self.mark_instance(instance, id));
        Ok(id)
    }

    /// Removes a stamp. Later stamps are applied again to the relief that remains.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_stamp(&mut self, id: StampId) -> Result<()> {
        let stamp: Stamp = self.stamps.remove(id).ok_or_else(|| stale(id))?;
        match stamp.instance() {
            Some(instance) => self.mark_instance(instance, id),
            None => self.press_stamp(id, stamp.bounds()),
        }
        Ok(())
    }

    /// A stamp. An instance's stamp is returned in its [`within`](Stamp::within) form.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn stamp(&self, id: StampId) -> Result<&Stamp> {
        self.stamps.all.get(&id).ok_or_else(|| stale(id))
    }

    /// Every stamp, the oldest first. Adding them to an equal scene in this order gives the same relief.
    pub fn stamps(&self) -> impl ExactSizeIterator<Item = (StampId, &Stamp)> + DoubleEndedIterator + Clone {
        self.stamps.all.iter().map(|(&id, stamp)| (id, stamp))
    }

    /// Checks a stamp, and converts it to the form that the scene stores.
    pub(in crate::scene) fn checked_stamp(&self, stamp: Stamp) -> Result<Stamp> {
        if self.stamps.all.len() >= limits::STAMPS {
            let cause: String = format!("it would hold more than the limit of {} stamps", limits::STAMPS);
            return Err(Error::new(ErrorKind::LimitExceeded, "scene", cause, "remove the oldest"));
        }
        stamp.check()?;
        let Some(instance) = stamp.instance() else { return Ok(stamp) };
        let transform: DAffine3 = self.transform_of(instance)?;
        if stamp.space == Space::Within(instance) {
            return Ok(stamp);
        }
        let inside: Stamp = stamp.moved(&transform.inverse()).within(instance);
        let cause: &str = "its transform flattens it, and so has no inverse";
        let flattened = |_| Error::new(ErrorKind::InvalidSetting, instance, cause, "place the stamp within it");
        inside.check().map(|()| inside).map_err(flattened)
    }

    /// Inserts a stamp that has already been checked. Stamps are applied in order of id.
    pub(in crate::scene) fn insert_stamp(&mut self, id: StampId, stamp: Stamp) {
        let bounds = (stamp.space == Space::World).then(|| stamp.bounds());
        self.stamps.insert(id, stamp);
        bounds.into_iter().for_each(|bounds| self.press_stamp(id, bounds));
    }
}
