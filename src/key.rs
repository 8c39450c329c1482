//! Identifying numbers: *stamps*, which are unique within the process, and *keys*, which are hashes of content.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that is unique within this process.
pub(crate) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Combines `value` into the hash `key`. The result depends on the order of the values.
#[inline]
pub(crate) fn mix(key: u64, value: u64) -> u64 {
    let product: u128 = u128::from(key.rotate_left(23) ^ value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
