//! The resources.

use std::time::Duration;

use basrelief::Effort;
use bevy::prelude::*;

/// The quality of all relief. Change it at any time.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliefSettings {
    /// The tolerance: how many pixels a height sample may lie from the mesh. The default is 1.
    pub pixel_error: f32,
    /// The tolerance is raised until there are at most this many triangles, shadow casters included. By default there
    /// is no limit.
    pub max_triangles: Option<usize>,
    /// With detail off, the coarse faces are drawn, still shaded by the heights. It is on by default.
    pub detail: bool,
    /// Skips relief that no camera or light needs. Turn this off for a custom material that shows back faces.
    pub culling: bool,
    /// Skips relief that is hidden behind opaque relief. It is on by default. Turn it off for a custom material that
    /// discards pixels or moves vertices while its `alpha_mode` is opaque.
    pub occlusion: bool,
    /// Detail that is narrower than a pixel costs no triangles, and the tolerance applies to averages over a pixel. It
    /// is off by default. Turn it on for layered ground.
    pub prefilter: bool,
    /// Frames never wait: they show the best available patches while other threads build the rest. It is on by default.
    /// Changing it empties the cache.
    pub streaming: bool,
    /// The budget of the patch cache. The default is 256 MiB. Changing it empties the cache.
    pub cache_bytes: usize,
    /// How long the mesher spends on each patch. Changing it empties the cache.
    pub effort: Effort,
}

impl Default for ReliefSettings {
    fn default() -> Self {
        Self {
            pixel_error: 1.0,
            max_triangles: None,
            detail: true,
            culling: true,
            occlusion: true,
            prefilter: false,
            streaming: true,
            cache_bytes: 256 << 20,
            effort: Effort::default(),
        }
    }
}

/// Counters for the last frame.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReliefStats {
    /// Triangles in all chunks, those that only cast shadows included.
    pub triangles: usize,
    /// Triangles that were expanded and uploaded in this frame.
    pub uploaded_triangles: usize,
    /// Vertices in all chunks. A mesh that entities share counts for each.
    pub vertices: usize,
    /// Vertices that were uploaded in this frame.
    pub uploaded_vertices: usize,
    /// Triangles that draw decals and the colours of stamps. The other counts exclude them.
    pub decal_triangles: usize,
    /// Texels of height maps and weight maps that were converted in this frame, as they loaded or changed.
    pub converted_texels: usize,
    /// Texels of generated images, such as normal maps, that were uploaded in this frame.
    pub uploaded_texels: usize,
    /// Entities that are drawn as instances.
    pub instanced_entities: usize,
    /// The error reached, in pixels.
    pub error: f32,
    /// Patches that are still being built.
    pub pending_patches: usize,
    /// Entities whose mesh, material or height map has not loaded.
    pub waiting_entities: usize,
    /// Entities that are drawn plain because their relief cannot be used. A logged warning gives the reason.
    pub refused_entities: usize,
    /// Memory held by the patch cache.
    pub cache_bytes: usize,
    /// How long the [`ReliefSystems`](crate::ReliefSystems) took, with their commands.
    pub time: Duration,
}
