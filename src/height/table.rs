//! A table whose clones share each row until it is written to.

use std::sync::Arc;

#[derive(Clone)]
pub(super) struct Table<T>(Vec<Arc<[T]>>);

impl<T: Clone> Table<T> {
    /// There must be at least one row, and all must be equally long.
    pub fn new(rows: Vec<Arc<[T]>>) -> Self {
        Self(rows)
    }

    /// Columns and rows.
    pub fn size(&self) -> [u32; 2] {
        [self.0[0].len() as u32, self.0.len() as u32]
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[T] {
        &self.0[row as usize]
    }

    pub fn row_mut(&mut self, row: u32) -> &mut [T] {
        Arc::make_mut(&mut self.0[row as usize])
    }
}
