//! The components and resources that users set and read.

mod layers;
mod marks;
mod relief;
mod settings;

pub use layers::{ReliefLayer, ReliefLayers};
pub use marks::{ReliefDecal, ReliefStamp, ReliefStampMode};
pub(crate) use relief::{AnyChunk, NoChunk};
pub use relief::{Relief, ReliefCamera, ReliefChunk, ReliefDecalChunk};
pub use settings::{ReliefSettings, ReliefStats};
