//! Seams: the strips that join patches and facets, and the caps where strips meet.
//!
//! ```text
//!   one side   a0-------a1----a2-----------a3      Each side keeps its own vertices along a shared line.
//!              | \    /  \   /  \        / |       The strip between them uses no others, so it closes the
//!   the other  b0--b1------b2-----b3---b4--b5      mesh by construction, whatever the arithmetic gives.
//! ```
//!
//! A strip leaves edges open: the *rung* across each end, and the step from one patch to the next along a side. Nearly
//! all cancel against another strip's. The remaining edges form small loops, which get a cap.
//!
//! Seams are kept until one of their sides changes. Each is made by one of four kinds of *unit*, which are rebuilt in
//! this order:
//!
//! | Unit | One for each | Makes |
//! |---|---|---|
//! | line | dividing line of a facet | the strip between the windows on it |
//! | link | seam of the scene | the strips between the facets on it |
//! | corner | junction of the scene | the caps between the ends of its links |
//! | member | facet | the caps inside it, which only rounding makes necessary |

// Strips and caps.
mod borders;
mod profile;
mod unfolding;
mod writer;
mod zip;

// The state of the units.
mod corner;
mod line;
mod link;
mod member;
mod retained;
mod units;

// How each kind is rebuilt.
mod corners;
mod lines;
mod links;
mod members;

pub(super) use member::Cover;
pub(super) use retained::Seams;

/// A vertex of a plain facet or a patch: the part's slot, and the vertex's number in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Named {
    part: u32,
    vertex: u32,
}
