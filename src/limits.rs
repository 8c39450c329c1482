//! Every size limit. Input that exceeds one is rejected with
//! [`ErrorKind::LimitExceeded`](crate::ErrorKind::LimitExceeded) before memory is allocated for it. A later release may
//! raise a limit.

/// Samples along either side of a height map or colour map.
pub const MAP_SIDE: u32 = 65_535;
/// Samples in a height map or colour map.
pub const MAP_SAMPLES: u64 = 32_769 * 32_769;
/// Samples in the resampled height map that a model's material gets for a mask map, a blended projection or holes.
pub const RESAMPLED_SAMPLES: u64 = 1 << 28;
/// Sets of texture coordinates, and sets of colours, that are kept for each vertex of a model.
pub const VERTEX_SETS: usize = 8;
/// Polygons in a scene, a model, a prototype or a bake. A scene counts each prototype once, and a bake each instance.
pub const POLYGONS: usize = 1 << 24;
/// Instances in a scene.
pub const INSTANCES: usize = 1 << 24;
/// Stamps in a scene.
pub const STAMPS: usize = 1 << 20;
/// Samples along either side of a [brush](crate::Brush)'s height map or colour map.
pub const BRUSH_SIDE: u32 = 2048;
/// Corners of one polygon.
pub const POLYGON_CORNERS: usize = 65_536;
/// Distance of a texture coordinate from zero, in repeats of the height map.
pub const TEXTURE_REPEATS: f64 = 100_000.0;
/// Distance from zero of any other texture coordinate: before a material's transform, on a plain material, or in a
/// lightmap.
pub const TEXTURE_COORDINATE: f64 = 1e12;
/// Magnitude of a material's height scale, midlevel and tint.
pub const MATERIAL_SETTING: f64 = 1e20;
/// Magnitude of a sample in a material's height map.
pub const HEIGHT_SAMPLE: f32 = 1e30;
/// Layers of one material.
pub const LAYERS: usize = 16;
/// Samples along either side of a [height source](crate::HeightSource). Also the distance from zero of a corner on a
/// material with layers, in the material's finest texels.
pub const VIRTUAL_SIDE: u32 = (1 << 31) + 1;
/// Patches in one frame or bake, beyond the first of each polygon.
pub const PATCHES: usize = 1 << 19;
/// Triangles in one mesh, bake or frame.
pub const TRIANGLES: usize = 200_000_000;
/// Triangles that one box query returns.
pub const QUERY_TRIANGLES: usize = 1 << 22;
/// Decals in one set, and their pieces in one frame. Their triangles count against [`TRIANGLES`] separately from the
/// frame's.
pub const DECALS: usize = 1 << 20;
/// Bytes in one pack.
pub const PACK_BYTES: usize = 1 << 30;
/// Pixels along either side of a picture.
pub const PICTURE_SIDE: u32 = 16_384;
/// Width of the renderer's guard band, in pixels.
pub const GUARD_BAND: u32 = 16_384;
/// Clip planes on one view.
pub const CLIP_PLANES: usize = 8;
/// Depth of a model's node tree.
pub const NODE_DEPTH: usize = 1024;
/// Depth of the XML or well-known text that describes a survey.
pub const METADATA_DEPTH: usize = 64;
/// Distance of a corner from the origin along any axis, and of the relief from its polygon, in world units.
pub const COORDINATE: f64 = 1e11;
/// Shadow views on one view.
pub const SHADOW_VIEWS: usize = 16;
/// [Visible volumes](crate::View::visible_volumes) on one view.
pub const VISIBLE_VOLUMES: usize = 1024;
