//! Which entities ask for relief, and what their materials mean for it.

mod finish;
mod hiding;
mod roots;

pub use finish::StandardBase;
pub(crate) use finish::{Finish, Knowledge, Traits, forget_materials, read_materials};
pub(crate) use hiding::{Drawn, Hidden, NOWHERE, Range};
pub(crate) use roots::{FromRoot, IsSource, apply_roots};
