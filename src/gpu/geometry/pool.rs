//! Reference-counted meshes that pieces share. An unused mesh stays cached until its memory is needed.

use std::collections::hash_map::Entry;

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::store::{Area, Block, Store};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum MeshKey {
    /// The patch's digest, and whether its winding is reversed.
    Patch(u128, bool),
    Chunk(u64),
}

/// A mesh's triangles in the index buffer.
#[derive(Clone, Copy)]
pub(super) struct Indices {
    /// In words.
    pub address: u32,
    pub count: u32,
    /// Whether the indices have 32 bits and not 16.
    pub is_wide: bool,
}

/// A mesh's data, ready to upload.
#[derive(Default)]
pub(super) struct Packed {
    pub vertices: Vec<u32>,
    /// Empty for a mesh that is drawn in batches.
    pub indices: Vec<u32>,
}

struct Mesh {
    vertices: Block,
    indices: Option<Block>,
    users: u32,
}

pub(super) struct Pool {
    pub store: Store,
    used: FxHashMap<MeshKey, Mesh>,
    idle: LruCache<MeshKey, Mesh, FxBuildHasher>,
    /// The numbers of meshes uploaded and evicted during the current update.
    pub uploaded: usize,
    pub evicted: usize,
}

impl Pool {
    pub fn new(store: Store) -> Self {
        let idle = LruCache::unbounded_with_hasher(FxBuildHasher);
        Self { store, used: FxHashMap::default(), idle, uploaded: 0, evicted: 0 }
    }

    pub fn clear(&mut self) {
        self.evicted += (self.used.len() + self.idle.len()).saturating_sub(std::mem::take(&mut self.uploaded));
        self.store.clear();
        self.used.clear();
        self.idle.clear();
    }

    /// Allocates a block, evicting the least recently used idle meshes until there is room. `None` if there is still
    /// none.
    pub fn allocate(&mut self, area: Area, words: usize) -> Option<Block> {
        loop {
            if let Some(block) = self.store.allocate(area, words) {
                return Some(block);
            }
            let (_, Mesh { vertices, indices, .. }) = self.idle.pop_lru()?;
            std::iter::once(vertices).chain(indices).for_each(|block| self.store.release(block));
            self.evicted += 1;
        }
    }

    /// A new block that holds `words`.
    pub fn put(&mut self, area: Area, words: &[u32]) -> Option<Block> {
        let block: Block = self.allocate(area, words.len())?;
        self.store.write(area, block.start, words);
        Some(block)
    }

    /// Adds a reference to a mesh, and uploads it if it is not resident. Returns the addresses of its vertices and its
    /// indices.
    pub fn acquire(&mut self, key: MeshKey, pack: impl FnOnce() -> Packed) -> Option<(u32, Option<u32>)> {
        if !self.used.contains_key(&key) {
            let mesh: Mesh = self.idle.pop(&key).or_else(|| self.send(&pack()))?;
            self.used.insert(key, mesh);
        }
        let mesh: &mut Mesh = self.used.get_mut(&key)?;
        mesh.users += 1;
        Some((mesh.vertices.start, mesh.indices.as_ref().map(|block| block.start)))
    }

    pub fn release(&mut self, key: MeshKey) {
        if let Entry::Occupied(mut mesh) = self.used.entry(key) {
            mesh.get_mut().users -= 1;
            if mesh.get().users == 0 {
                self.idle.put(key, mesh.remove());
            }
        }
    }

    fn send(&mut self, Packed { vertices, indices }: &Packed) -> Option<Mesh> {
        let indices: Option<Block> = if indices.is_empty() { None } else { Some(self.put(Area::Indices, indices)?) };
        self.uploaded += 1;
        Some(Mesh { vertices: self.put(Area::Rows, vertices)?, indices, users: 0 })
    }
}
