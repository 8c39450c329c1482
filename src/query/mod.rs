//! Queries on the displaced surface, without tessellating it.
//!
//! The surface is the limit of what the tessellator draws: two triangles for each cell of a height map, cut, faded and
//! mitred as a patch is, with strips and caps at the seams. A query makes only the triangles that are near it.
//!
//! ```text
//!   shells ─▶ facet ─┬▶ trace ─▶ march (a ray) ─┬▶ cell ─▶ pieces ─▶ probe
//!                    ├▶ sweep (any probe) ──────┘            ▲
//!                    └▶ seams ─▶ strips and caps ─▶ borders ─┘
//! ```

// What users see.
mod hit;
mod ray;
mod region;

// The search.
mod caps;
mod cast;
mod ground;
mod march;
mod probe;
mod seams;
mod strips;
mod sweep;
mod trace;
mod tube;
mod walk;

pub use hit::Hit;
pub use ray::Ray;
pub use region::Triangle;
