//! What a mesh is filed under. Stored packs rest on every bit of this, so it changes only with the format's version.

use xxhash_rust::xxh3::Xxh3;

use crate::mesher::Window;

/// Hashes of the values that were meshed, and of nothing else: not of the map, the place or the mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MeshKey {
    /// Of the middle row, which tells most tiles apart without reading them.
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
