//! Who borders whom. An edge is parted at every corner that lies on it, and facets meet wherever they have the same
//! part.
//!
//! ```text
//!   ┌───────────────────┐
//!   │         A         │      A's lower edge has the chain p, q, r. Its two parts are seams:
//!   p─────────q─────────r      one with the sides A and B, and one with A and C. All three
//!   │    B    │    C    │      facets meet at the junction q.
//!   └─────────┴─────────┘
//! ```

#[cfg(feature = "io")]
mod contact;
mod edges;
mod junction;
mod outline;
mod seam;
mod survey;

#[cfg(feature = "io")]
pub(crate) use contact::touching;
pub(super) use edges::Edges;
pub(crate) use junction::Junction;
pub(crate) use outline::Outline;
pub(crate) use seam::{SAME_DIRECTION, Seam, Side};
pub(crate) use survey::Memo;
pub(super) use survey::{Survey, Surveyed};
