//! The SIMD test of every node in every frame, eight at a time: which views see it, and the error and width that the
//! camera allows it.

mod group;
mod impression;
mod optics;
mod page;
mod seeing;
mod shadows;
mod verdict;
mod viewer;

pub(crate) use group::{EXPIRED, NEEDED, RESTLESS};
pub(crate) use page::Lanes;
pub(super) use verdict::Tested;
pub(crate) use viewer::Viewer;
