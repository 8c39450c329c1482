//! Queries on the displaced surface, without tessellating it.
//!
//! The surface is the limit of what the tessellator draws: two triangles for each cell of a height map, cut, faded and
//! mitred as a patch is, with strips and caps at the seams. A query makes only the triangles that are near it. With a
//! tolerance, it searches a [`coarse`] surface instead.
//!
//! ```text
//!   hierarchy ─┬▶ course, for a ray ─┬▶ shell ─▶ trace ─▶ march ─▶ cells ─────────┬▶ pieces ─▶ filter ─▶ probe
//!              │                     ├▶ stretches ─▶ cache, or strips and caps ───┤
//!              │                     └▶ flaps ─▶ march or parcels ─▶ cells ───────┤
//!              └▶ walk, for others ──┬▶ sweep ─▶ cells, and strips and caps ──────┤
//!                                    └▶ coarse ─▶ cache ─▶ bundles ───────────────┘
//! ```

// The public API.
mod capsule;
mod contact;
mod hit;
mod ray;
mod raycast;
mod region;
mod settings;

// The probes.
mod axis;
mod boxes;
mod cast;
mod filter;
mod glide;
mod nearest;
mod probe;

// The search.
mod bundle;
mod cache;
mod caps;
mod coarse;
mod course;
mod fit;
mod flaps;
mod ground;
mod hierarchy;
mod march;
mod plain;
mod seams;
mod shell;
mod stretches;
mod strips;
mod sweep;
mod trace;
mod tree;
mod tube;
mod walk;
mod windows;

pub use capsule::Capsule;
pub use contact::Contact;
pub use hit::Hit;
pub use ray::Ray;
pub use region::Triangle;
pub use settings::Query;
