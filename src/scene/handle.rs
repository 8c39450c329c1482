//! Handles that are never reused, and the slots that they refer to.

use std::fmt;

use crate::error::{Error, ErrorKind, Result};
use crate::key::fresh_stamp;

/// A slot, and the unique number (`stamp`) of the value that was put there. No number is used twice, even across
/// scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Handle {
    pub slot: u32,
    pub stamp: u64,
}

/// A polygon of a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PolygonId {
    /// The polygon's body, or its instance.
    pub(super) owner: Handle,
    pub(super) polygon: Handle,
    pub(super) is_instanced: bool,
}

/// A model of a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModelId(pub(super) Handle);

/// A prototype of a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PrototypeId(pub(super) Handle);

/// An instance in a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(pub(super) Handle);

/// A material of a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MaterialId(pub(super) Handle);

/// A stamp in a [`Scene`](super::Scene). The ids of later stamps compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StampId(pub(super) u64);

/// The slot of the body that holds a scene's loose polygons. Every other body is a model.
pub(super) const LOOSE: u32 = 0;

/// Identifies a face, and the facet that is built from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FacetId {
    pub(super) body: u32,
    pub(super) face: FaceId,
}

/// A face of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FaceId {
    /// The slot of its surface's first polygon.
    pub surface: u32,
    pub index: u32,
}

impl PolygonId {
    /// The id of one of the polygons that a model or a prototype was built from.
    fn listed(owner: Handle, index: usize, is_instanced: bool) -> Self {
        Self { owner, polygon: Handle { slot: index.try_into().unwrap_or(u32::MAX), stamp: LISTED }, is_instanced }
    }

    /// The model that the polygon belongs to; `None` for a loose polygon or an instance's.
    pub fn model(self) -> Option<ModelId> {
        (!self.is_instanced && self.owner.slot != LOOSE).then_some(ModelId(self.owner))
    }

    /// The instance that the polygon belongs to.
    pub fn instance(self) -> Option<InstanceId> {
        self.is_instanced.then_some(InstanceId(self.owner))
    }

    /// The polygon's index among the polygons or triangles that its model or prototype was built from; `None` for a
    /// loose polygon.
    pub fn index(self) -> Option<usize> {
        (self.is_instanced || self.owner.slot != LOOSE).then_some(self.polygon.slot as usize)
    }
}

impl ModelId {
    /// The polygon with this [index](PolygonId::index). If the model has no such polygon, the handle is stale.
    pub fn polygon(self, index: usize) -> PolygonId {
        PolygonId::listed(self.0, index, false)
    }
}

impl InstanceId {
    /// The polygon with this [index](PolygonId::index), as hits and pieces report it. It cannot be edited.
    pub fn polygon(self, index: usize) -> PolygonId {
        PolygonId::listed(self.0, index, true)
    }

    /// Converts a polygon id in the variant's scene to this instance's polygon id.
    pub(crate) fn copy_of(self, polygon: PolygonId) -> PolygonId {
        self.polygon(polygon.polygon.slot as usize)
    }

    /// A number that is unique to this instance, across all scenes.
    pub(crate) fn stamp(self) -> u64 {
        self.0.stamp
    }
}

impl fmt::Display for PolygonId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "polygon {}", self.polygon.slot)?;
        self.instance().map_or(Ok(()), |instance| write!(f, " of {instance}"))?;
        self.model().map_or(Ok(()), |model| write!(f, " of {model}"))
    }
}

impl fmt::Display for PrototypeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "prototype {}", self.0.slot)
    }
}

impl fmt::Display for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "instance {}", self.0.slot)
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "model {}", self.0.slot)
    }
}

impl fmt::Display for StampId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stamp {}", self.0)
    }
}

impl fmt::Display for MaterialId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "material {}", self.0.slot)
    }
}

pub(super) fn stale(name: impl fmt::Display) -> Error {
    let (cause, remedy) = ("it was removed, or belongs to another scene", "use the handle that this scene gave for it");
    Error::new(ErrorKind::StaleHandle, name, cause, remedy)
}

/// The stamp of values from [`Slots::listed`]. Their slots are never refilled, so they need no unique stamp.
const LISTED: u64 = 0;

#[derive(Clone)]
pub(super) struct Slots<T> {
    noun: &'static str,
    slots: Vec<Option<(u64, T)>>,
    free: Vec<u32>,
    inserted: u64,
}

impl<T> Slots<T> {
    pub fn new(noun: &'static str) -> Self {
        Self { noun, slots: Vec::new(), free: Vec::new(), inserted: 0 }
    }

    pub fn listed(noun: &'static str, values: Vec<T>) -> Self {
        Self {
            noun,
            slots: values.into_iter().map(|value| Some((LISTED, value))).collect(),
            free: Vec::new(),
            inserted: 0,
        }
    }

    /// Maps the values, keeping their slots, so that the same handles stay valid.
    pub fn map<U>(&self, change: impl Fn(&T) -> U) -> Slots<U> {
        let slots = self.slots.iter().map(|held| held.as_ref().map(|(stamp, value)| (*stamp, change(value))));
        Slots { noun: self.noun, slots: slots.collect(), free: self.free.clone(), inserted: self.inserted }
    }

    /// A subset of another `Slots`, under the same handles. Nothing may be inserted into the result.
    pub fn some_of(noun: &'static str, values: impl Iterator<Item = (Handle, T)>) -> Self {
        let mut slots: Vec<Option<(u64, T)>> = Vec::new();
        for (Handle { slot, stamp }, value) in values {
            slots.resize_with(slots.len().max(slot as usize + 1), || None);
            slots[slot as usize] = Some((stamp, value));
        }
        Self { noun, slots, free: Vec::new(), inserted: 0 }
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// How many values have been [inserted](Self::insert), including any since removed.
    pub fn inserted(&self) -> u64 {
        self.inserted
    }

    /// The slot that the next value gets.
    pub fn next_slot(&self) -> u32 {
        self.free.last().copied().unwrap_or(self.slots.len() as u32)
    }

    pub fn insert(&mut self, value: T) -> Handle {
        let handle: Handle = Handle { slot: self.next_slot(), stamp: fresh_stamp() };
        self.inserted += 1;
        if self.free.pop().is_none() {
            self.slots.push(None);
        }
        self.slots[handle.slot as usize] = Some((handle.stamp, value));
        handle
    }

    pub fn get(&self, handle: Handle) -> Result<&T> {
        self.find(handle).ok_or_else(|| stale(format_args!("{} {}", self.noun, handle.slot)))
    }

    /// As [`get`](Self::get), for a caller that expects stale handles.
    pub fn find(&self, handle: Handle) -> Option<&T> {
        self.slots.get(handle.slot as usize)?.as_ref().filter(|held| held.0 == handle.stamp).map(|held| &held.1)
    }

    pub fn at(&self, slot: u32) -> Option<&T> {
        Some(&self.slots.get(slot as usize)?.as_ref()?.1)
    }

    /// Empties a slot that is in use.
    pub fn remove(&mut self, slot: u32) -> T {
        self.free.push(slot);
        self.slots[slot as usize].take().expect(IN_USE).1
    }

    /// The handle of a slot that is in use.
    pub fn handle(&self, slot: u32) -> Handle {
        Handle { slot, stamp: self.slots[slot as usize].as_ref().expect(IN_USE).0 }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(slot, held)| held.as_ref().map(|(stamp, value)| (Handle { slot, stamp: *stamp }, value)))
    }
}

const IN_USE: &str = "the scene refers only to slots that are in use";

impl<T> std::ops::Index<u32> for Slots<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        &self.slots[slot as usize].as_ref().expect(IN_USE).1
    }
}

impl<T> std::ops::IndexMut<u32> for Slots<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.slots[slot as usize].as_mut().expect(IN_USE).1
    }
}
