//! Transforms, which C passes as 12 numbers.

use crate::pointers::slice;
use crate::status::Result;

pub(crate) const IDENTITY: [f64; 12] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];

pub(crate) fn columns(transform: &[f64; 12]) -> [[f64; 3]; 4] {
    std::array::from_fn(|column| transform.as_chunks().0[column])
}

pub(crate) fn flattened(columns: [[f64; 3]; 4]) -> [f64; 12] {
    std::array::from_fn(|index| columns.as_flattened()[index])
}

pub(crate) unsafe fn read_transform(given: *const f64) -> Result<[[f64; 3]; 4]> {
    // SAFETY: by the contract, it has 12 numbers.
    Ok(unsafe { slice("transform", given.cast(), 1)? }[0])
}
