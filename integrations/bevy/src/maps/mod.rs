//! Images as height maps, and their edits.

mod heights;
mod texels;
mod uploads;
mod write;

pub(crate) use heights::{Edit, HeightMaps, changed_assets, follow_images};
pub(crate) use texels::{Texels, places};
pub(crate) use uploads::{Region, upload_regions};
pub use write::ReliefMaps;
