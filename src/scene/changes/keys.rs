//! The keys that replace handles in saved changes. Slot indices would not work, since removals shift or reuse them.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;

use super::data::Key;
use crate::error::{Error, ErrorKind, Result};
use crate::scene::handle::{InstanceId, MaterialId};
use crate::scene::world::Scene;

/// A material's or an instance's insertion number, and its name, which may be empty.
pub(in crate::scene) type Label<'a> = (u64, &'a str);

/// A scene's materials, or its instances, by their keys.
pub(super) struct Directory<Id> {
    noun: &'static str,
    /// `None` marks a name that is not unique.
    ids: FxHashMap<Key, Option<Id>>,
}

impl<Id: Copy> Directory<Id> {
    fn new<'a>(noun: &'static str, entries: impl Iterator<Item = (Id, Label<'a>)>) -> Self {
        let mut ids: FxHashMap<Key, Option<Id>> = FxHashMap::default();
        for (id, label) in entries {
            keys(label).for_each(|key| _ = ids.entry(key).and_modify(|known| *known = None).or_insert(Some(id)));
        }
        Self { noun, ids }
    }

    /// The name if it is unique, otherwise the number.
    pub fn key(&self, label: Label<'_>) -> Key {
        keys(label).find(|key| matches!(self.ids.get(key), Some(Some(_)))).unwrap_or(Key::Number(label.0))
    }

    pub fn find(&self, key: &Key) -> Result<Id> {
        let (kind, cause, remedy) = match self.ids.get(key) {
            Some(&Some(id)) => return Ok(id),
            Some(None) => (ErrorKind::Ambiguous, "the scene has more than one", "give each a name of its own"),
            None => (
                ErrorKind::StaleHandle,
                "the scene has none",
                "add it with the same name or in the same order, and then restore",
            ),
        };
        Err(Error::new(kind, format!("{} {key}", self.noun), cause, remedy))
    }
}

/// The name comes first, since it stays valid even if the level is built in another order.
fn keys((number, name): Label<'_>) -> impl Iterator<Item = Key> {
    (!name.is_empty()).then(|| Key::Name(name.into())).into_iter().chain([Key::Number(number)])
}

impl Scene {
    pub(super) fn material_label(&self, id: MaterialId) -> Label<'_> {
        let used = &self.materials[id.0.slot];
        (used.origin.number, used.material.name())
    }

    pub(super) fn material_directory(&self) -> Directory<MaterialId> {
        Directory::new("material", self.materials().map(|(id, _)| (id, self.material_label(id))))
    }

    pub(super) fn instance_directory(&self) -> Directory<InstanceId> {
        Directory::new("instance", self.instances().map(|(id, ..)| (id, self.instance_label(id))))
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name:?}"),
            Self::Number(number) => write!(f, "number {number}"),
        }
    }
}
