//! From a grid of heights and a tolerance to few triangles.

mod across;
mod border;
mod budget;
mod delaunay;
mod effort;
mod fans;
mod finish;
mod flats;
mod grid;
mod ground;
mod job;
mod optimise;
mod refine;
mod sampling;
mod scan;
mod settings;
mod sliver;
mod surface;
mod tile;
mod tiling;
mod topology;
mod walls;
mod weld;
mod whole_map;
mod window;

pub(crate) use border::border_vertices;
pub(crate) use budget::{Trial, search as search_tolerance};
pub use effort::Effort;
pub(crate) use fans::for_each_fan;
pub use finish::MeshedMap;
pub use settings::Mesher;
pub(crate) use window::{GridVertex, Window, WindowMesh, mesh_window};
