//! Readers and writers for height maps, pictures, models and meshes.
//!
//! Every error names its file. Every file is written atomically.
//!
//! ```no_run
//! use basrelief::io::MeshWriter;
//! use basrelief::{HeightMap, Mesher};
//!
//! let meshed = Mesher::new().tolerance(2.0).mesh(&HeightMap::open("dem.tif")?)?;
//! MeshWriter::new(&meshed.mesh).save("dem.glb")?;
//! # Ok::<(), basrelief::Error>(())
//! ```

mod files;
mod height_file;
mod heights;
mod look;
mod meshes;
mod models;
mod outputs;
mod packs;
mod pictures;
mod source;
mod survey;

pub use files::Files;
pub use height_file::HeightFile;
pub use heights::{Channel, Encoding, HeightReader};
pub use meshes::{MeshFormat, MeshWriter, Normals, Up, Written};
pub use models::{Model, ModelReader, NodeInstance, Projection, Relief};
pub use outputs::Outputs;
