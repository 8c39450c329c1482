//! Displacement-detail tessellation for game engines.
//!
//! A game keeps large, plain polygons in a [`Scene`], each with a [`Material`] that has a [`HeightMap`]. For each
//! [`View`], a [`Tessellator`] gives a [`Frame`]: the relief in view as triangles, within a pixel of the truth and
//! without cracks.
//!
//! ```
//! use basrelief::{HeightMap, Material, Mesh, Polygon, Scene, Tessellator, View};
//!
//! let (mut scene, mut tessellator, mut mesh) = (Scene::new(), Tessellator::new(), Mesh::new());
//! let heights = HeightMap::from_fn(64, 32, |x, y| f32::from(x > 3 && y > 3))?;
//! let bricks = scene.add_material(Material::new(heights).height_scale(0.03))?;
//! scene.add_polygon(Polygon::quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [16.0, 16.0]), bricks)?;
//!
//! // Every frame:
//! let frame = tessellator.frame(&scene, &View::look_at([0.0, 1.7, 2.0], [2.0, 1.0, 0.0], [1920, 1080]))?;
//! frame.expand_into(&mut mesh);
//! assert!(frame.error() <= 1.0);
//! # Ok::<(), basrelief::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Load a level, on any thread | [`Model`] |
//! | Place a model many times, and move it | [`Prototype`] |
//! | Blend gravel, rock and mud, or plaster and brick | [`Layers`] |
//! | Fly over a world that does not fit in memory | [`HeightSource`] |
//! | Press a bullet hole, a footprint or a crater into a surface | [`Stamp`] |
//! | Lay a road, a puddle or a scorch mark on the relief | [`Decals`] |
//! | Upload only what changed | [`Frame::appeared`], [`Frame::removed`], [`Buffers`] |
//! | Draw on another thread | [`Snapshot`] |
//! | Expand patches in a shader of your own | [`CompactPatch`] |
//! | Use an engine's matrices, two eyes, or all directions | [`View::from_matrices`], [`View::stereo`], [`View::all_around`] |
//! | Never wait for a patch | [`Tessellator::streaming`] |
//! | Build patches ahead of time | [`Packer`] |
//! | Use an engine's threads, or none | [`JobSystem`] |
//! | Leave out what is hidden, or narrower than a pixel | [`View::occlusion`], [`View::prefilter`] |
//! | Draw a frame | [`raster`], or the module `gpu` with the feature `gpu` |
//! | Make a scene's relief real, once | [`Baker`] |
//! | Turn one height map into a mesh | [`Mesher`] |
//! | Cast rays at the relief | [`Ray`] |
//! | Collide with it, or filter what rays hit | [`Query`] |
//! | Save what play has done to a level | [`Changes`] |
//! | Read and write files | The module `io`, with the feature `io` |
//!
//! Space is right-handed with Y up, and front faces are counter-clockwise. Every failure is an [`Error`], and
//! [`limits`] states every limit on size.

mod clock;
mod error;
mod estimate;
mod key;
pub mod limits;
mod mesh;
#[cfg(feature = "meshopt")]
mod mesh_order;
mod progress;
mod sets;
mod simd;
mod threads;

mod bake;
mod decal;
mod field;
pub mod geometry;
mod height;
mod mesher;
mod query;
pub mod raster;
mod scene;
mod shading;
mod surface;
mod tessellator;

#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "io")]
pub mod io;

pub use glam;

pub use bake::{Baked, Baker};
pub use decal::{Decal, DecalFrame, DecalId, DecalPiece, DecalPieceId, Decals};
pub use error::{Error, ErrorKind, Result};
pub use estimate::Estimate;
pub use field::{HeightSource, HeightTile, Layer, Layers, TileBounds, TiledHeights};
pub use height::{ColorMap, HeightMap, TopView, Wrap};
pub use mesh::Mesh;
pub use mesher::{Effort, MeshedMap, Mesher};
pub use query::{Capsule, Contact, Hit, Query, Ray, Triangle};
pub use scene::{
    Brush, Hold, InstanceId, Material, MaterialId, Model, ModelId, Polygon, PolygonId, Prototype, PrototypeId, Scene,
    Stamp, StampId, StampMode,
};
pub use scene::{Changes, changes};
pub use tessellator::{
    Buffers, CacheStats, CompactPatch, Frame, Pack, Packer, PatchPlacement, Piece, PieceId, Snapshot, Tessellator,
    VertexLayout, View,
};
pub use threads::JobSystem;

/// Runs the manual's snippets.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/guide.md")]
    struct Guide;
    #[cfg(feature = "io")]
    #[doc = include_str!("../docs/baking.md")]
    struct Baking;
    #[doc = include_str!("../docs/cameras.md")]
    struct Cameras;
    #[doc = include_str!("../docs/decals.md")]
    struct Decals;
    #[doc = include_str!("../docs/first-level.md")]
    struct FirstLevel;
    #[cfg(feature = "gpu")]
    #[doc = include_str!("../docs/gpu.md")]
    struct Gpu;
    #[doc = include_str!("../docs/instances.md")]
    struct Instances;
    #[doc = include_str!("../docs/mesher.md")]
    struct Mesher;
    #[doc = include_str!("../docs/own-engine.md")]
    struct OwnEngine;
    #[doc = include_str!("../docs/packs.md")]
    struct Packs;
    #[doc = include_str!("../docs/queries.md")]
    struct Queries;
    #[doc = include_str!("../docs/renderer.md")]
    struct Renderer;
    #[cfg(feature = "serde")]
    #[doc = include_str!("../docs/saving.md")]
    struct Saving;
    #[doc = include_str!("../docs/stamps.md")]
    struct Stamps;
    #[doc = include_str!("../docs/terrain.md")]
    struct Terrain;
    #[doc = include_str!("../docs/threads.md")]
    struct Threads;
    #[doc = include_str!("../docs/visibility.md")]
    struct Visibility;
}
