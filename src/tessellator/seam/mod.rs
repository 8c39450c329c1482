//! Seams: the strips that join patches and facets, and the caps where strips meet.
//!
//! ```text
//!   one side   a0-------a1----a2-----------a3      Each side keeps its own vertices along a shared line.
//!              | \    /  \   /  \        / |       The strip between them uses no others, so it closes the
//!   the other  b0--b1------b2-----b3---b4--b5      mesh by construction, whatever the arithmetic gives.
//! ```
//!
//! A strip leaves edges open: the rung at each end, and the step from one patch to the next along a side. Nearly all
//! cancel against another strip's. Those left over form small loops, which get a cap.

mod borders;
mod lines;
mod profile;
mod writer;
mod zip;

pub(super) use lines::Seams;

/// A vertex of a plain facet or a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Named {
    part: u32,
    vertex: u32,
}
