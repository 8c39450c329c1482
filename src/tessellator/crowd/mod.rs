//! The instances that one channel shows. Each is shown in one of two ways:
//!
//! | Instance | Shown as | A move costs |
//! |---|---|---|
//! | Small for its distance | A *LOD*: its variant at one tolerance, as a few shared meshes | A new pose |
//! | Near | A cut of its own, with the camera moved into its variant's space | An update of that cut |

// LODs.
mod chunks;
mod level;
mod lod;
mod lods;

// The instances that show them.
mod member;
mod members;
mod near;

pub(super) use members::Crowd;
