//! The maps that are on the GPU, each with a reference count.

use glam::UVec2;
use guillotiere::AllocId;
use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::atlas::{Map, texture};
use super::shared::Shared;
use super::source::{Chain, Source};
use crate::gpu::device::Gpu;
use crate::shading::{ChainKey, MipChain};

/// The kind of owner of a map, which determines how the map is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::gpu) enum User {
    /// A material's map has its own texture. All other maps are in the shared texture.
    Material,
    Layer,
    /// A piece's map enters and leaves the view often, so it stays cached until its room is needed. It is never edited.
    Piece,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::gpu) struct Key {
    user: User,
    kind: u8,
    chain: ChainKey,
}

impl Key {
    pub fn new(source: Source<'_>, user: User) -> Self {
        let (kind, chain) = source.name();
        Self { user, kind, chain }
    }
}

/// The texture that stores a map.
enum Home {
    Own(wgpu::TextureView),
    Shared(AllocId),
    /// There was no room even for the map's last level.
    Nowhere,
}

struct Entry {
    map: Map,
    home: Home,
    kept: Option<Chain>,
    holders: u32,
}

pub(in crate::gpu) struct Library {
    gpu: Gpu,
    shared: Shared,
    entries: FxHashMap<Key, Entry>,
    /// The maps of pieces that have no references.
    idle: LruCache<Key, (), FxBuildHasher>,
    /// Other maps whose last reference was released since the last sweep.
    dropped: Vec<Key>,
    sent: usize,
}

impl Library {
    pub fn new(gpu: &Gpu) -> Self {
        let (entries, idle) = (FxHashMap::default(), LruCache::unbounded_with_hasher(FxBuildHasher));
        Self { gpu: gpu.clone(), shared: Shared::new(gpu), entries, idle, dropped: Vec::new(), sent: 0 }
    }

    /// The shared texture. Growing it replaces this view.
    pub fn shared(&self) -> &wgpu::TextureView {
        &self.shared.view
    }

    /// The layout of a map that is held, and its texture if it has its own.
    pub fn get(&self, key: Key) -> (Map, Option<&wgpu::TextureView>) {
        let Entry { map, home, .. } = &self.entries[&key];
        (*map, if let Home::Own(view) = home { Some(view) } else { None })
    }

    /// Adds a reference to a map, and uploads it if it is not resident.
    pub fn hold(&mut self, source: Source<'_>, user: User) -> Key {
        let key: Key = Key::new(source, user);
        let entry: Entry =
            self.entries.remove(&key).or_else(|| self.mend(key, source)).unwrap_or_else(|| self.add(source, user));
        self.entries.insert(key, Entry { holders: entry.holders + 1, ..entry });
        self.idle.pop(&key);
        key
    }

    pub fn release(&mut self, key: Key) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        entry.holders -= 1;
        match (entry.holders, key.user) {
            (0, User::Piece) => _ = self.idle.put(key, ()),
            (0, _) => self.dropped.push(key),
            _ => {}
        }
    }

    /// Ends a frame and frees the dropped maps. Returns the number of bytes uploaded during the frame.
    pub fn sweep(&mut self) -> usize {
        std::mem::take(&mut self.dropped).into_iter().for_each(|key| self.remove_unheld(key));
        std::mem::take(&mut self.sent)
    }

    fn remove_unheld(&mut self, key: Key) {
        if self.entries.get(&key).is_some_and(|entry| entry.holders == 0)
            && let Some(Entry { home: Home::Shared(id), .. }) = self.entries.remove(&key)
        {
            self.shared.free(id);
        }
    }

    /// Reuses the entry of another version of the map that has just been dropped, and uploads only the differences.
    fn mend(&mut self, key: Key, source: Source<'_>) -> Option<Entry> {
        let is_older = |other: &&Key| {
            let is_free = |entry: &Entry| entry.holders == 0 && entry.kept.is_some();
            (other.user, other.kind) == (key.user, key.kind)
                && other.chain.is_akin(key.chain)
                && self.entries.get(other).is_some_and(is_free)
        };
        let older: Key = *self.dropped.iter().find(is_older)?;
        let mut entry: Entry = self.entries.remove(&older)?;
        let mut chain: Chain = entry.kept.take()?;
        let changed: Vec<(UVec2, UVec2)> = chain.refresh(source);
        self.write(&entry, chain.levels(), &changed);
        Some(Entry { kept: Some(chain), ..entry })
    }

    /// A map that is too large for the device, or for the room that is left, loses its finest levels.
    fn add(&mut self, source: Source<'_>, user: User) -> Entry {
        // A material's offsets are read only at the finest level, as are a patch's own samples of a height source.
        let is_one_level: bool = matches!(
            (source, user),
            (Source::Values(_), User::Material | User::Piece) | (Source::Slopes(_), User::Piece)
        );
        let chain: Chain = source.chain();
        let placed = Map::choices(chain.levels(), is_one_level).find_map(|map| self.place(map, user));
        let (map, home) = placed.unwrap_or((Map::default(), Home::Nowhere));
        let entry: Entry = Entry { map, home, kept: None, holders: 0 };
        self.write(&entry, chain.levels(), &[(UVec2::ZERO, chain.levels().levels[0].size)]);
        Entry { kept: (user != User::Piece && source.expects_edits()).then_some(chain), ..entry }
    }

    fn place(&mut self, mut map: Map, user: User) -> Option<(Map, Home)> {
        let room: UVec2 =
            Some(map.room()).filter(|it| it.max_element() <= self.gpu.device.limits().max_texture_dimension_2d)?;
        if user == User::Material {
            return Some((map, Home::Own(texture(&self.gpu, room))));
        }
        let (id, corner) = loop {
            if let Some(found) = self.shared.allocate(room) {
                break found;
            }
            match self.idle.pop_lru() {
                Some((key, ())) => self.remove_unheld(key),
                None => break self.shared.allocate_by_growing(&self.gpu, room)?,
            }
        };
        map.corner = corner;
        Some((map, Home::Shared(id)))
    }

    fn write(&mut self, entry: &Entry, chain: &MipChain, changed: &[(UVec2, UVec2)]) {
        self.sent += match &entry.home {
            Home::Own(view) => entry.map.write(&self.gpu, view, chain, changed),
            Home::Shared(_) => entry.map.write(&self.gpu, &self.shared.view, chain, changed),
            Home::Nowhere => 0,
        };
    }
}
