//! A pack and its bytes. `docs/packs.md` has the layout.

use std::fmt::Display;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::key::MeshKey;
use super::meshes::{Counts, decode, encode};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::mesher::WindowMesh;

const MAGIC: [u8; 8] = *b"BRLFPACK";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 16;
const ENTRY_BYTES: usize = 32;
const CHECKSUM_BYTES: usize = 8;

/// The checksum of a pack's bytes.
pub(crate) type PackId = u64;

/// Relief that a [`Packer`](crate::Packer) has meshed ahead of time, for
/// [`Tessellator::add_pack`](crate::Tessellator::add_pack). Clones share their bytes.
///
/// The format is the same on every platform, and every later release can read it.
#[derive(Clone)]
pub struct Pack(Arc<Contents>);

struct Contents {
    bytes: Vec<u8>,
    id: PackId,
    /// Sorted by key and then by tolerance, each with the offset of its mesh in `bytes`.
    entries: Vec<(Entry, usize)>,
}

/// One mesh's entry in the table of contents.
#[derive(Clone, Copy)]
struct Entry {
    key: MeshKey,
    /// In map values, as is the error.
    tolerance: f32,
    error: f32,
    counts: Counts,
}

impl Entry {
    /// Tolerances are positive, so their bit patterns sort like their values.
    fn order(&self) -> (MeshKey, u32) {
        (self.key, self.tolerance.to_bits())
    }

    fn write(&self, out: &mut Vec<u8>) {
        let Self { key, tolerance, error, counts } = *self;
        out.extend([key.row, key.all].map(u64::to_le_bytes).as_flattened());
        let words: [u32; 4] = [tolerance.to_bits(), error.to_bits(), counts.vertices, counts.triangles];
        out.extend(words.map(u32::to_le_bytes).as_flattened());
    }

    fn read(bytes: &[u8; ENTRY_BYTES]) -> Self {
        let long = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        Self {
            key: MeshKey { row: long(0), all: long(1) },
            tolerance: f32::from_bits(word(4)),
            error: f32::from_bits(word(5)),
            counts: Counts { vertices: word(6), triangles: word(7) },
        }
    }
}

/// An encoded mesh with its entry, ready to be written to a pack.
pub(crate) struct Record {
    entry: Entry,
    mesh: Vec<u8>,
}

impl Record {
    pub fn new(key: MeshKey, tolerance: f32, mesh: &WindowMesh) -> Self {
        Self { entry: Entry { key, tolerance, error: mesh.error, counts: Counts::of(mesh) }, mesh: encode(mesh) }
    }

    /// The bytes that it adds to a pack.
    pub fn bytes(&self) -> usize {
        ENTRY_BYTES + self.mesh.len()
    }
}

fn damaged(detail: impl Display) -> Error {
    let cause: String = format!("it is damaged or cut short ({detail})");
    Error::new(ErrorKind::Corrupt, "pack", cause, "build or download it again")
}

impl Pack {
    /// Reads the bytes that [`as_bytes`](Self::as_bytes) returned.
    ///
    /// # Errors
    /// The bytes are not a pack, are damaged, come from a later release, or exceed [`limits::PACK_BYTES`].
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Into<Vec<u8>>) -> Result<Self> {
        let (id, entries) = read_contents(bytes.as_ref())?;
        Ok(Self(Arc::new(Contents { bytes: bytes.into(), id, entries })))
    }

    /// The pack in its file format.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The number of meshes: at most one for each tile, mip level and tolerance.
    pub fn mesh_count(&self) -> usize {
        self.0.entries.len()
    }

    /// The number of triangles in all meshes.
    pub fn triangle_count(&self) -> usize {
        self.0.entries.iter().map(|(entry, _)| entry.counts.triangles as usize).sum()
    }

    pub(crate) fn check_size(bytes: u64) -> Result<()> {
        if bytes <= limits::PACK_BYTES as u64 {
            return Ok(());
        }
        let cause: String = format!("it takes at least {bytes} bytes, past the limit of {}", limits::PACK_BYTES);
        Err(Error::new(ErrorKind::LimitExceeded, "pack", cause, "pack fewer maps at once, or pack them less finely"))
    }

    pub(crate) fn from_records(mut records: Vec<Record>) -> Result<Self> {
        records.sort_by_key(|record| record.entry.order());
        records.dedup_by_key(|record| record.entry.order());
        let size: usize = HEADER_BYTES + records.iter().map(Record::bytes).sum::<usize>() + CHECKSUM_BYTES;
        Self::check_size(size as u64)?;
        let mut bytes: Vec<u8> = Vec::with_capacity(size);
        bytes.extend(MAGIC);
        bytes.extend([VERSION, records.len() as u32].map(u32::to_le_bytes).as_flattened());
        records.iter().for_each(|record| record.entry.write(&mut bytes));
        records.into_iter().for_each(|record| bytes.extend(record.mesh));
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Self::from_bytes(bytes)
    }

    pub(crate) fn id(&self) -> PackId {
        self.0.id
    }

    pub(crate) fn memory(&self) -> usize {
        self.0.bytes.capacity() + size_of_val(&*self.0.entries)
    }

    /// Whether some key has this [`row`](MeshKey::row).
    pub(crate) fn has_row(&self, row: u64) -> bool {
        self.0.entries.binary_search_by_key(&row, |(entry, _)| entry.key.row).is_ok()
    }

    /// The finest tolerance at which the pack has a mesh for this key.
    pub(crate) fn finest(&self, key: MeshKey) -> Option<f32> {
        self.entries_of(key).first().map(|(entry, _)| entry.tolerance)
    }

    /// The coarsest mesh whose tolerance is at most `tolerance`. It is not yet [validated](super::is_sound).
    pub(crate) fn mesh(&self, key: MeshKey, tolerance: f32) -> Option<WindowMesh> {
        let (entry, start) = self.entries_of(key).iter().rfind(|(entry, _)| entry.tolerance <= tolerance)?;
        Some(decode(&self.0.bytes[*start..][..entry.counts.bytes() as usize], entry.counts, entry.error))
    }

    fn entries_of(&self, key: MeshKey) -> &[(Entry, usize)] {
        let rest: &[(Entry, usize)] = &self.0.entries[self.0.entries.partition_point(|(it, _)| it.key < key)..];
        &rest[..rest.partition_point(|(it, _)| it.key == key)]
    }
}

/// Validates everything but the meshes, which can only be checked against their height maps.
fn read_contents(bytes: &[u8]) -> Result<(PackId, Vec<(Entry, usize)>)> {
    Pack::check_size(bytes.len() as u64)?;
    if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
        let remedy: &str = "give one that `basrelief pack` or a `Packer` made";
        return Err(Error::new(ErrorKind::Corrupt, "pack", "it is not a pack", remedy));
    }
    let parts = bytes.split_last_chunk::<CHECKSUM_BYTES>().filter(|(body, _)| body.len() >= HEADER_BYTES);
    let (body, checksum) = parts.ok_or_else(|| damaged("it has no header"))?;
    let [version, count] = [2, 3].map(|index| u32::from_le_bytes(body.as_chunks().0[index]));
    if version != VERSION {
        let cause: String = format!("it has version {version}, and this release reads version {VERSION}");
        return Err(Error::new(ErrorKind::Unsupported, "pack", cause, "build it again, or use a later basrelief"));
    }
    let id: PackId = u64::from_le_bytes(*checksum);
    if xxh3_64(body) != id {
        return Err(damaged("its checksum is wrong"));
    }

    let table: Option<&[[u8; ENTRY_BYTES]]> = body[HEADER_BYTES..].as_chunks().0.get(..count as usize);
    let table: &[[u8; ENTRY_BYTES]] = table.ok_or_else(|| damaged(format!("it has no room for {count} meshes")))?;
    let (mut entries, mut start) = (Vec::with_capacity(table.len()), HEADER_BYTES + size_of_val(table));
    for entry in table.iter().map(Entry::read) {
        let is_in_order: bool = entries.last().is_none_or(|(last, _): &(Entry, usize)| last.order() < entry.order());
        let has_room: bool = entry.counts.bytes() <= (body.len() - start) as u64;
        if !(is_in_order && has_room && entry.tolerance.is_normal() && entry.tolerance > 0.0) {
            return Err(damaged(format!("the entry of mesh {} is invalid", entries.len())));
        }
        entries.push((entry, start));
        start += entry.counts.bytes() as usize;
    }
    if start == body.len() { Ok((id, entries)) } else { Err(damaged("it has extra bytes after its last mesh")) }
}

impl std::fmt::Debug for Pack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pack({} meshes, {} bytes)", self.mesh_count(), self.as_bytes().len())
    }
}
