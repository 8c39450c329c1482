//! The key of a mesh in a pack. Stored packs depend on every bit of it, so it may change only with the format's
//! version.

use xxhash_rust::xxh3::Xxh3;

use crate::mesher::Window;

/// Hashes of the meshed values alone. The map, the tile's position and the mip level are not part of the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MeshKey {
    /// The hash of the middle row, which distinguishes most tiles without reading all their samples.
    pub row: u64,
    pub all: u64,
}

impl MeshKey {
    pub fn of(Window { samples, columns, rows, .. }: Window<'_>) -> Self {
        let middle: &[f32] = &samples[(Self::middle_row(rows) * columns) as usize..][..columns as usize];
        Self { row: Self::of_row(middle), all: hash(samples, columns as usize) }
    }

    pub fn middle_row(rows: u32) -> u32 {
        rows / 2
    }

    pub fn of_row(values: &[f32]) -> u64 {
        hash(values, values.len())
    }
}

/// XXH3 of the number of columns and the values, all little-endian.
fn hash(values: &[f32], columns: usize) -> u64 {
    let (mut hasher, mut bytes) = (Xxh3::new(), Vec::<[u8; 4]>::with_capacity(columns));
    hasher.update(&(columns as u32).to_le_bytes());
    for row in values.chunks(columns) {
        bytes.clear();
        bytes.extend(row.iter().map(|value| value.to_le_bytes()));
        hasher.update(bytes.as_flattened());
    }
    hasher.digest()
}
