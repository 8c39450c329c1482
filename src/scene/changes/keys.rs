//! The keys that stand for handles in saved changes. Places in a list would not do: a removal shifts or reuses them.

use std::fmt::{self, Display};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::data::MaterialKey;
use crate::error::{Error, ErrorKind, Result};
use crate::scene::handle::MaterialId;
use crate::scene::world::{Scene, Used};

/// Handles by their keys. `None` stands for a key that several have.
pub(super) struct Directory<K, Id>(FxHashMap<K, Option<Id>>);

impl<K: Hash + Eq, Id: Copy> Directory<K, Id> {
    fn new(entries: impl Iterator<Item = (K, Id)>) -> Self {
        let mut all: FxHashMap<K, Option<Id>> = FxHashMap::default();
        entries.for_each(|(key, id)| _ = all.entry(key).and_modify(|known| *known = None).or_insert(Some(id)));
        Self(all)
    }

    pub fn find(&self, key: &K, subject: impl Display) -> Result<Id> {
        let (kind, cause, remedy) = match self.0.get(key) {
            Some(&Some(id)) => return Ok(id),
            Some(None) => (ErrorKind::Ambiguous, "the scene has more than one", "give each its own name or key"),
            None => (ErrorKind::StaleHandle, "the scene has none", "build the level that was saved, and then restore"),
        };
        Err(Error::new(kind, subject, cause, remedy))
    }
}

impl Scene {
    /// Each material is in it by its number, and by its name if it has one.
    pub(super) fn material_directory(&self) -> Directory<MaterialKey, MaterialId> {
        Directory::new(self.materials.iter().flat_map(|(handle, used)| {
            name(used).into_iter().chain([number(used)]).map(move |key| (key, MaterialId(handle)))
        }))
    }
}

impl Directory<MaterialKey, MaterialId> {
    /// A name is better, since it holds even if the level gets more materials.
    pub fn key_of(&self, used: &Used) -> MaterialKey {
        name(used).filter(|name| matches!(self.0.get(name), Some(Some(_)))).unwrap_or(number(used))
    }
}

fn name(used: &Used) -> Option<MaterialKey> {
    Some(used.material.name()).filter(|name| !name.is_empty()).map(|name| MaterialKey::Name(name.into()))
}

fn number(used: &Used) -> MaterialKey {
    MaterialKey::Number(used.origin.number)
}

impl Display for MaterialKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "material {name:?}"),
            Self::Number(number) => write!(f, "material number {number}"),
        }
    }
}
