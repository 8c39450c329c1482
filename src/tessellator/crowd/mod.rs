//! The instances that one channel shows. Each is shown in one of two ways:
//!
//! | It is | It gets | A move costs |
//! |---|---|---|
//! | Narrow for its distance | A *LOD*: its variant at one tolerance, as a few meshes that all such instances share | A new pose |
//! | Near | A cut of its own, made in its variant's space for the camera as it stands there | A frame of that cut |

// LODs.
mod chunks;
mod level;
mod lod;
mod lods;

// Who shows them.
mod member;
mod members;
mod near;

pub(super) use members::Crowd;
