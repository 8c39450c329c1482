//! The test that every node gets in every frame, eight at a time: who sees it, and what the camera allows it.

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
