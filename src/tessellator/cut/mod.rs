//! The cut: which facets are needed, and which regions of each. It is kept from frame to frame.
//!
//! SIMD code tests every node in every frame. Only the nodes whose result has changed are visited:
//!
//! ```text
//!   edits ─▶ test ─▶ gather ─▶ plan ─▶ (build) ─▶ show ─▶ seams ─▶ views of the parts
//!            visibility and    what each node     what each node shows,
//!            size of a node    should show        of the patches built
//! ```

// Camera-independent data.
mod regions;
mod stamped;
mod stuff;
mod window;

// The test.
mod facing;
mod gauge;
mod goal;
mod lanes;
mod shell;

// The retained state, and the steps that update it.
mod edits;
mod forest;
mod frontier;
mod gather;
mod level;
mod node;
mod plan;
mod show;
mod survey;
mod update;
mod watch;

pub(super) use forest::Cut;
pub(super) use gauge::Gauge;
pub(super) use goal::{Goal, Streaming};
pub(super) use lanes::{EXPIRED, Lanes, NEEDED, RESTLESS, Viewer};
pub(super) use regions::{Outlines, Regions};
pub(super) use shell::Shell;
pub(super) use stuff::Stuff;
pub(super) use update::Outcome;
