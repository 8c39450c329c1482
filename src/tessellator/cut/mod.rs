//! The cut: which facets are needed, and which regions of each. It is kept from frame to frame.
//!
//! Every node is tested in every frame, by vector code. Only those whose answer has changed are visited:
//!
//! ```text
//!   edits ─▶ test ─▶ gather ─▶ plan ─▶ (build) ─▶ show ─▶ seams ─▶ views of the parts
//!            who sees a node,  what each          what each shows,
//!            and how large     should show        of what is built
//! ```

// What no camera changes.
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

// What is kept, and the steps that change it.
mod edits;
mod forest;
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
