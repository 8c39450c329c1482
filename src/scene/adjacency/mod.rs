//! Adjacency between facets. An edge is split at every corner that lies on it, and facets are adjacent wherever they
//! share one of the resulting parts.
//!
//! ```text
//!   ┌───────────────────┐
//!   │         A         │      A's lower edge has the chain p, q, r. Its two parts are seams:
//!   p─────────q─────────r      one with the sides A and B, and one with A and C. All three
//!   │    B    │    C    │      facets meet at the junction q.
//!   └─────────┴─────────┘
//! ```

mod angles;
mod cache;
#[cfg(feature = "io")]
mod contact;
mod edges;
mod find;
mod junction;
mod outline;
mod seam;
mod survey;

pub(crate) use angles::SAME_DIRECTION;
pub(crate) use cache::Memo;
pub(super) use cache::{Survey, Surveyed};
#[cfg(feature = "io")]
pub(crate) use contact::touching;
pub(super) use edges::Edges;
pub(crate) use junction::Junction;
pub(crate) use outline::Outline;
pub(crate) use seam::{Seam, Side};
