//! The records on the GPU, by [mesh key](Piece::mesh_key). Each is reference-counted by the pieces and seams that use
//! it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::encode::{self, Draft, Dresser};
use super::pool::{Indices, MeshKey, Pool};
use super::store::{Area, Block};
use crate::tessellator::{Form, Geometry, Piece};

struct Record {
    block: Block,
    users: u32,
    mesh: Option<MeshKey>,
    indices: Option<Indices>,
    /// The records that a seam refers to. The seam's key depends on their keys, so this list never changes.
    sources: SmallVec<[u64; 2]>,
}

#[derive(Default)]
pub(super) struct Records {
    all: FxHashMap<u64, Record>,
    draft: Draft,
}

impl Records {
    pub fn clear(&mut self, dresser: &mut impl Dresser) {
        self.all.drain().for_each(|(key, _)| dresser.undress(key));
    }

    /// Adds a reference to a piece's record, and uploads it if it is not resident. Returns its row; `None` if there is
    /// no room.
    pub fn acquire(&mut self, piece: Piece<'_>, pool: &mut Pool, dresser: &mut impl Dresser) -> Option<u32> {
        if let Some(record) = self.all.get_mut(&piece.mesh_key()) {
            record.users += 1;
            return Some(record.block.start);
        }
        // A seam's sources, sorted by slot, each with its record's row. A source is not necessarily in any view.
        let (mut rows, mut sources) = (SmallVec::<[(u32, u32); 4]>::new(), SmallVec::new());
        let (mut mesh, mut shared): (Option<MeshKey>, Option<(u32, Option<u32>)>) = (None, None);
        match piece.form {
            Form::Copied(copy) => {
                let key: MeshKey = *mesh.insert(MeshKey::Chunk(copy.chunk.key));
                shared = Some(pool.acquire(key, || encode::chunk(&piece, &copy.chunk))?);
            }
            Form::Part(parts, part) => match &part.geometry {
                Geometry::Plain(_) => {}
                Geometry::Patch(it) => {
                    let key: MeshKey = *mesh.insert(MeshKey::Patch(it.patch.digest(), it.flipped));
                    shared = Some(pool.acquire(key, || encode::patch(&piece, &it.patch))?);
                }
                Geometry::Seam(seam) => {
                    for slot in seam.vertices.iter().map(|named| named.part) {
                        let Err(place) = rows.binary_search_by_key(&slot, |it| it.0) else { continue };
                        let source: Piece<'_> = Piece::new(piece.materials, Form::Part(parts, &parts[slot]));
                        rows.insert(place, (slot, self.acquire(source, pool, dresser)?));
                        sources.push(source.mesh_key());
                    }
                }
            },
        }
        let source = |slot: u32| rows[rows.partition_point(|it| it.0 < slot)].1;
        self.draft.fill(piece, shared.map(|it| it.0), source, dresser);
        let Some(block) = pool.allocate(Area::Rows, self.draft.words.len()) else {
            dresser.undress(piece.mesh_key());
            return None;
        };
        self.draft.move_to(block.start);
        pool.store.write(Area::Rows, block.start, &self.draft.words);
        let (row, count, is_wide) = (block.start, 3 * piece.triangle_count() as u32, encode::is_wide(&piece));
        let indices: Option<Indices> = shared.and_then(|it| it.1).map(|address| Indices { address, count, is_wide });
        self.all.insert(piece.mesh_key(), Record { block, users: 1, mesh, indices, sources });
        Some(row)
    }

    /// The mesh that a record is an instance of; `None` if it is drawn in batches.
    pub fn mesh(&self, key: u64) -> Option<(MeshKey, Indices)> {
        self.all.get(&key).and_then(|record| record.mesh.zip(record.indices))
    }

    pub fn release(&mut self, key: u64, pool: &mut Pool, dresser: &mut impl Dresser) {
        let Entry::Occupied(mut record) = self.all.entry(key) else { return };
        record.get_mut().users -= 1;
        if record.get().users == 0 {
            let Record { block, mesh, sources, .. } = record.remove();
            pool.store.release(block);
            mesh.into_iter().for_each(|mesh| pool.release(mesh));
            dresser.undress(key);
            sources.into_iter().for_each(|source| self.release(source, pool, dresser));
        }
    }
}
