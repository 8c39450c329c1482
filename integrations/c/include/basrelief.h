// basrelief: displacement-detail tessellation for game engines. MIT OR Apache-2.0.
//
// Errors    A function that can fail returns a BasreliefStatus, and basrelief_last_error() says why. It then changes
//           nothing, except that a handle that it would have made is set to NULL.
// Pointers  NULL is refused unless a comment allows it. Any other pointer must be valid for the size that goes with it.
//           No pointer to your memory is kept after a call, except callbacks and their contexts. A spawn callback's must
//           stay valid while its tessellator or job system is in use, and a height source's until it is released.
// Callbacks A callback must return, on the thread that called it: no exception and no longjmp may leave it.
// Ids       No value is used twice, even by another scene, and 0 is never used.
// Handles   Free each once, in any order. Freeing NULL does nothing.
// Threads   Threads may share a handle that they all take as const. Any other use needs the handle to itself.
//           The library's own threads last as long as the process, so do not unload it.
// Growth    Later versions add fields at the ends of structs, and add functions, flags and statuses. Fill each struct
//           that you pass in with its init function first, and give `sizeof` the struct wherever `size` is asked for.
//           A program then runs with any later library.
// Space     Right-handed, with front faces counter-clockwise and the texture's origin at the top left.
//           A transform in space is 12 numbers: the x, y and z axes, then the translation.

#ifndef BASRELIEF_H
#define BASRELIEF_H

// Made by cbindgen. After a change to src/, run `UPDATE_HEADER=1 cargo test header`.

#include <stddef.h>
#include <stdint.h>

// Increases with each release that adds to this header.
#define BASRELIEF_ABI_VERSION 2

// Writes a piece in its local space, which rigid moves do not change. Draw it with its `transform`.
#define BASRELIEF_BUFFERS_UNPLACED 1

// The decal skips all instances, so that a road marking does not appear on a cart.
#define BASRELIEF_DECAL_OFF_INSTANCES 1

// The number of samples along each side of a `BasreliefHeightTile`.
#define BASRELIEF_HEIGHT_TILE_SIDE 129

// The maximum number of layers in a material.
#define BASRELIEF_LIMIT_LAYERS 16

// The first and last samples are at texture coordinates 0 and 1, not half a texel inside, so terrain tiles that share
// a row of samples meet. Use it with `BASRELIEF_WRAP_CLAMP`.
#define BASRELIEF_MATERIAL_TERRAIN 1

// The material is not an occluder. Use it for glass and the like.
#define BASRELIEF_MATERIAL_SEE_THROUGH 2

// Frames keep the material's back faces, and rays always hit them.
#define BASRELIEF_MATERIAL_DOUBLE_SIDED 4

// A tolerance value that selects the library's default.
#define BASRELIEF_DEFAULT_TOLERANCE -1.0

// The mesh has normals computed from its triangles, and its vertices are split at creases.
#define BASRELIEF_MESHER_NORMALS 1

// The mesh has texture coordinates, from 0 at the first sample to 1 at the last.
#define BASRELIEF_MESHER_UVS 2

// Every sample on the border is a vertex, so maps that share a row of samples meet exactly.
#define BASRELIEF_MESHER_LOCKED_BORDERS 4

// A polygon with zero area, in space or in texture coordinates, is kept as a plain face instead of rejected. Real
// models need such faces to stay closed.
#define BASRELIEF_POLYGON_TOLERANT 1

// The ray ignores back faces, as a camera does.
#define BASRELIEF_RAY_FRONT_FACES_ONLY 1

// Holds the minimum-x face of the shape's bounding box.
#define BASRELIEF_HOLD_LOW_X 1

// Holds the minimum-y face.
#define BASRELIEF_HOLD_LOW_Y 2

// Holds the minimum-z face.
#define BASRELIEF_HOLD_LOW_Z 4

// Holds the maximum-x face.
#define BASRELIEF_HOLD_HIGH_X 8

// Holds the maximum-y face.
#define BASRELIEF_HOLD_HIGH_Y 16

// Holds the maximum-z face.
#define BASRELIEF_HOLD_HIGH_Z 32

// Holds every edge that has a polygon on one side only.
#define BASRELIEF_HOLD_OPEN_BORDERS 64

// The stamp lowers the surface by `depth * value`.
#define BASRELIEF_STAMP_CUT 0

// The stamp raises the surface by `depth * value`.
#define BASRELIEF_STAMP_ADD 1

// The stamp moves the surface towards the plane `depth` behind `point`, and reaches the plane where the value is 1.
#define BASRELIEF_STAMP_FLATTEN 2

// The stamp's point and directions are in the space of its instance's prototype, and not in the world.
#define BASRELIEF_STAMP_WITHIN_INSTANCE 1

// Frames never wait. Each shows the best available patches, still without cracks, while other threads build the rest.
#define BASRELIEF_TESSELLATOR_STREAMING 1

// The maximum number of samples along either side of tiled heights.
#define BASRELIEF_LIMIT_VIRTUAL_SIDE 2147483649

// The frame holds the plain polygons.
#define BASRELIEF_VIEW_NO_DETAIL 1

// The frame keeps every polygon and patch, at the level it would have had.
#define BASRELIEF_VIEW_NO_CULLING 2

// Geometry that polygons and hills hide is culled. The picture is unchanged, provided that glass has
// `BASRELIEF_MATERIAL_SEE_THROUGH`.
#define BASRELIEF_VIEW_OCCLUSION 4

// The error is measured against the relief filtered to a pixel.
#define BASRELIEF_VIEW_PREFILTER 8

// Back faces cast shadows too, so occlusion can cull more of a sun's shadow casters.
#define BASRELIEF_VIEW_TWO_SIDED_SHADOWS 16

// The frame covers every orientation of this perspective camera, so its pieces do not change as the camera turns. The
// far plane becomes a radius. Back faces and occluded geometry are kept.
#define BASRELIEF_VIEW_ALL_AROUND 32

// The shape of a stamp: a height map in which 0 has no effect. It may be freed once its stamps are added.
typedef struct BasreliefBrush BasreliefBrush;

// An image, top row first, whose alpha can cut holes in a material. It may be freed once its materials are added.
typedef struct BasreliefColorMap BasreliefColorMap;

// A set of decals, and their triangles in the frames of one channel. It references no scene or frame.
typedef struct BasreliefDecals BasreliefDecals;

// The geometry for one view, in compact form. Unless it is a snapshot, it locks its scene and tessellator until it is
// freed.
typedef struct BasreliefFrame BasreliefFrame;

// A grid of heights, top row first. Materials share its samples, so it may be freed once they are added.
typedef struct BasreliefHeightMap BasreliefHeightMap;

// Runs the library's parallel work on your threads. The output does not depend on the job system.
typedef struct BasreliefJobSystem BasreliefJobSystem;

// A meshed map, which has one part, or a baked scene, which has one for each material in use.
typedef struct BasreliefMesh BasreliefMesh;

// A static group of polygons, such as a level.
typedef struct BasreliefModel BasreliefModel;

// Prebuilt meshes that patches are cut from, at every tolerance. A pack depends only on heights and their wrap modes,
// so it suits any scene, camera and height scale. Tessellators share its data, so it may be freed once it is added.
typedef struct BasreliefPack BasreliefPack;

// Polygons in local space, which instances place in the world: a rock, a crate, a door.
typedef struct BasreliefPrototype BasreliefPrototype;

// Coarse polygons and their materials. A scene cannot be edited while it has a frame, other than a snapshot.
typedef struct BasreliefScene BasreliefScene;

// Work for one of your threads. Pass it exactly once to `basrelief_task_run` or `basrelief_task_free`. It may outlive
// the tessellator or job system that spawned it.
typedef struct BasreliefTask BasreliefTask;

// Makes frames and caches their patches. It has one frame at a time, and is locked until that frame is freed.
typedef struct BasreliefTessellator BasreliefTessellator;

// A height source and a cache of its recently used tiles. Materials share both, so the handle may be freed once they
// are added. Keep it to read the source's errors.
typedef struct BasreliefTiledHeights BasreliefTiledHeights;

// `BASRELIEF_OK` or a `BASRELIEF_ERROR_`. Treat any value that you do not know as a failure.
typedef int32_t BasreliefStatus;

// Output arrays, which you allocate and which must not overlap. Each is written from its start. Every attribute is a
// separate, tightly packed array, unless `vertices` is set.
typedef struct BasreliefBuffers {
    // Set by `basrelief_buffers_init`.
    size_t struct_size;
    // The number of vertices that the arrays can hold.
    size_t vertex_capacity;
    // The number of triangles that the arrays can hold.
    size_t triangle_capacity;
    // 3 floats a vertex, relative to `origin`.
    float *positions;
    // 3 indices a triangle. It may be NULL if there are `short_indices`.
    uint32_t *indices;
    // 3 floats a vertex, or NULL. Normals come from the height map, so they are stable as levels change.
    float *normals;
    // 2 floats a vertex, or NULL. The material's transform is applied.
    float *uvs;
    // 2 floats a vertex, or NULL. Only frames have them.
    float *lightmap_uvs;
    // 4 floats a vertex, as in glTF, or NULL.
    float *tangents;
    // Keep the origin near the camera in a large world. Pieces that are expanded with the same origin meet exactly,
    // even across frames.
    double origin[3];
    // Added to every index, for arrays that are a range of larger buffers. Every index must fit its type.
    uint64_t first_index;
    // An array of interleaved vertices, or NULL. If it is set, each attribute points to its field in the first vertex
    // or is NULL, and `positions` may be NULL too. Other bytes are not written.
    void *vertices;
    // The size of one interleaved vertex, in bytes.
    size_t vertex_stride;
    // 3 indices a triangle, or NULL. Every index must be below 65535, so expand one piece or a few at a time.
    uint16_t *short_indices;
    // 2 floats a vertex, or NULL: height map coordinates, for sampling its normal map. Only frames have them.
    float *height_uvs;
    // Any `BASRELIEF_BUFFERS_` flags.
    uint64_t flags;
} BasreliefBuffers;

// The counts of the decal pieces on a frame, and their deltas from the previous update.
typedef struct BasreliefDecalsInfo {
    // The number of decal pieces. All are in the camera's view.
    size_t piece_count;
    // Their total number of triangles.
    size_t triangle_count;
    // The pieces with an index below this are new.
    size_t appeared_count;
    // The number of pieces, following the new ones, that already existed and have a new `transform`.
    size_t moved_count;
    // The number of pieces that were removed.
    size_t removed_count;
} BasreliefDecalsInfo;

// A decal in a set. Decals added later have greater values.
typedef struct BasreliefDecalId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefDecalId;

// The triangles of one frame piece that touch one decal's box. They are not clipped, and their positions are bit-equal
// to the frame piece's. Draw them with the same transform, a less-or-equal depth test and no depth bias.
typedef struct BasreliefDecalPiece {
    // Stable while the triangles and their decal coordinates are unchanged in local space.
    uint64_t id;
    // Its decal.
    struct BasreliefDecalId decal;
    // The id of the frame's piece that it lies on.
    uint64_t piece;
    // The number of vertices.
    size_t vertex_count;
    // The number of triangles.
    size_t triangle_count;
    // The frame piece's transform, from local to world space.
    double transform[12];
    // From local space to decal coordinates, for a shader that computes them.
    double projection[12];
} BasreliefDecalPiece;

// An instance in a scene.
typedef struct BasreliefInstanceId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefInstanceId;

// A box that projects an image onto the frame's geometry inside it.
typedef struct BasreliefDecal {
    // Set by `basrelief_decal_init`.
    size_t struct_size;
    // The centre of the box: a point on a surface.
    double point[3];
    // The direction that the surface faces. The image is projected in the opposite direction. The default is +Z.
    double facing[3];
    // The image's width and height, and the box's depth, which must contain all the relief. The default is 1 each.
    double size[3];
    // The direction of the image's top. All 0 gives +Y, or -Z on a level floor or ceiling.
    double up[3];
    // Rotates the image counter-clockwise from `up`.
    double turn_degrees;
    // Polygons whose plain normal is more than this angle from `facing` are skipped. From 0 to 180; the default is 80.
    double facing_limit_degrees;
    // If not 0, the decal applies only to this instance, and moves, rotates and scales with it.
    struct BasreliefInstanceId instance;
    // The instance's transform at the time when the box was specified. The default is the identity, for a box in the
    // prototype's space.
    double instance_transform[12];
    // Any `BASRELIEF_DECAL_` flags.
    uint64_t flags;
} BasreliefDecal;

// The volume of a light's shadow casters. It never grows, so it has no init function.
typedef struct BasreliefShadowView {
    // The light's volume: 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` inside.
    const double *planes;
    // With 0, the light is a sun, and the volume covers everything that can cast a shadow into the camera's view.
    size_t plane_count;
    // The direction towards a sun.
    double towards_sun[3];
} BasreliefShadowView;

// The clip space of a projection matrix: a `BASRELIEF_CLIP_` constant. Reversed and infinite depth use the same
// bounds.
typedef uint32_t BasreliefClipSpace;

// A convex volume. It never grows, so it has no init function.
typedef struct BasreliefVolume {
    // 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` inside.
    const double *planes;
    // Planes in `planes`.
    size_t plane_count;
} BasreliefVolume;

// A polygon of a scene: loose, or part of a model or an instance. An instance's polygons cannot be edited.
typedef struct BasreliefPolygonId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefPolygonId;

// A camera, and the quality wanted from it.
typedef struct BasreliefView {
    // Set by `basrelief_view_init`.
    size_t struct_size;
    // The default is the origin.
    double eye[3];
    // The direction of sight, of any length. The default is -z.
    double forward[3];
    // The default is +y.
    double up[3];
    // The picture's width in pixels. It must be set.
    uint32_t width;
    // The picture's height in pixels. It must be set.
    uint32_t height;
    // The vertical field of view. The default is 60.
    double fov_degrees;
    // If not 0, the default, the projection is orthographic and shows this many world units from bottom to top.
    double orthographic_height;
    // The default is 0.001.
    double near_distance;
    // The default is infinity.
    double far_distance;
    // The tolerance: how many pixels a height sample may lie from the mesh. The default is 1.
    double pixel_error;
    // The tolerance is raised until the frame has at most this many triangles. 0, the default, sets no cap.
    size_t max_triangles;
    // 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` kept. Pieces that straddle one are not cut.
    const double *clip_planes;
    // Planes in `clip_planes`.
    size_t clip_plane_count;
    // NULL, or a plane of 4 numbers. The camera is then reflected in the plane, which also acts as a clip plane.
    const double *mirror;
    // The frame also includes the geometry in these volumes, and the tolerance also bounds how far its shadows move.
    const struct BasreliefShadowView *shadow_views;
    // Elements in `shadow_views`.
    uint32_t shadow_view_count;
    // Distinguishes cameras that share a tessellator. Deltas and streaming are tracked per channel.
    uint32_t channel;
    // Any `BASRELIEF_VIEW_` flags.
    uint64_t flags;
    // A streamed view's patches are spread over frames, so that at most about this many triangles appear in one frame.
    // 0, the default, sets no cap.
    size_t max_new_triangles;
    // The view depth up to which shadows are drawn. Shadows beyond it add no geometry. The default is infinity.
    double shadow_distance;
    // NULL, or a column-major matrix of 16 numbers from world space to view space. The two matrices then replace
    // `eye`, `forward`, `up`, `fov_degrees` and `orthographic_height`. They also give the near and far planes, unless
    // `far_distance` is finite.
    const double *view_matrix;
    // A column-major matrix of 16 numbers from view space to `clip_space`. It may be orthographic, off-centre,
    // jittered, oblique, and reversed or infinite in depth.
    const double *projection_matrix;
    // The default is `BASRELIEF_CLIP_ZERO_TO_ONE`.
    BasreliefClipSpace clip_space;
    // 1 if view space looks along +z, which cannot be deduced from an orthographic matrix. The default is 0.
    uint32_t left_handed;
    // If not NULL, the frame includes everything that either eye sees, within the tolerance for both. Only the camera,
    // the picture's size and the occluder depths are read from the other view.
    const struct BasreliefView *stereo;
    // NULL, or a depth grid that covers the picture, top row first. Geometry behind it is culled. Each value is the
    // greatest depth in its cell, in world units along the view direction, and is infinite for sky.
    const float *occluder_depths;
    // That grid's columns and rows. More than 128 columns gain nothing.
    uint32_t occluder_size[2];
    // If not NULL, the camera sees nothing outside these volumes, such as its room and its portals' frustums.
    const struct BasreliefVolume *visible_volumes;
    // Elements in `visible_volumes`.
    size_t visible_volume_count;
    // Polygons that are hidden from the camera but still cast shadows. Ids of removed polygons are ignored.
    const struct BasreliefPolygonId *hidden_polygons;
    // Elements in `hidden_polygons`.
    size_t hidden_polygon_count;
} BasreliefView;

// A frame's counts, and its deltas from the previous frame of its channel.
typedef struct BasreliefFrameInfo {
    // Vertices that the camera needs.
    size_t vertex_count;
    // Triangles that the camera needs.
    size_t triangle_count;
    // Pieces that the camera or a shadow view needs.
    size_t piece_count;
    // Pieces with an index below this are new since the channel's previous frame.
    size_t appeared_count;
    // The number of pieces removed since the channel's previous frame.
    size_t removed_count;
    // Patches that a streamed frame still lacks.
    size_t pending_patches;
    // The error reached, in pixels. It is never below the true error.
    double error;
    // The index of the first piece that has moved.
    size_t first_moved;
    // The number of pieces, from `first_moved` on, that were in the previous frame and have a new `transform`.
    size_t moved_count;
    // The index of the first piece that has switched. A piece can have both moved and switched.
    size_t first_switched;
    // The number of pieces, from `first_switched` on, that were in the previous frame and have entered or left the
    // camera's view or a shadow view.
    size_t switched_count;
} BasreliefFrameInfo;

// A square tile of one level of a height source. Adjacent tiles share a line of samples. Along each axis, sample `i`
// of the tile is sample `min(first + i * step, last)` of level 0.
typedef struct BasreliefHeightTile {
    // Level 0 has every sample, level 1 every second one, and so on until one tile covers the world.
    uint32_t level;
    // The spacing of the tile's samples, in columns or rows of level 0.
    uint32_t step;
    // Its column and row among the tiles of its level.
    uint32_t place[2];
    // The column and row of its first sample, at level 0.
    uint32_t first[2];
    // The same for its last sample, which is never past the world's edge.
    uint32_t last[2];
} BasreliefHeightTile;

// The bounds that a height source guarantees for one tile. Tighter bounds give fewer triangles.
typedef struct BasreliefTileBounds {
    // No height under the tile, at its level or a finer one, is below this.
    float low;
    // No such height is above this.
    float high;
    // The largest difference between a level 0 height and the tile's bilinearly interpolated height. Level 0 needs
    // none.
    float error;
} BasreliefTileBounds;

// Fills `out` for a tile without loading its samples. It is called on the thread that makes a frame, so it must be
// fast: use a table or a formula.
typedef void (*BasreliefBounds)(void *context, const struct BasreliefHeightTile *tile, struct BasreliefTileBounds *out);

// Fills `heights` with a tile's samples, row by row, and returns 0. It may be slow, and must give the same heights
// each time. Any other return value is a failure, and is quoted in the error message.
typedef int32_t (*BasreliefFetch)(void *context, const struct BasreliefHeightTile *tile, float *heights);

// Releases a height source. None of its callbacks is running or will be called again.
typedef void (*BasreliefRelease)(void *context);

// Heights that are loaded or generated a tile at a time, so that a world need not fit in memory.
//
// `bounds` and `fetch` are called concurrently: on threads that call the library, on the library's own threads, and on
// threads that run its tasks. No callback may call the library, or keep `tile`, `out` or `heights`.
typedef struct BasreliefHeightSource {
    // Set by `basrelief_height_source_init`.
    size_t struct_size;
    // Required.
    BasreliefBounds bounds;
    // Required.
    BasreliefFetch fetch;
    // Optional. It is called once, on whichever of those threads drops the last reference to the source. References
    // are held by its tiled heights and materials, and by the tessellators, tasks and frames that used them.
    BasreliefRelease release;
    // Passed to the callbacks.
    void *context;
} BasreliefHeightSource;

// A material of a scene.
typedef struct BasreliefMaterialId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefMaterialId;

// The indexed polygons of a model or a prototype. Neighbours in one plane, with one material and one texture mapping,
// are tessellated as one surface. Polygons without area are kept as plain faces.
typedef struct BasreliefShape {
    // Set by `basrelief_shape_init`.
    size_t struct_size;
    // Vertices in each of the next five arrays, which are as in `BasreliefPolygon`.
    size_t vertex_count;
    // 3 floats a vertex.
    const float *positions;
    // 2 floats a vertex, or NULL.
    const float *uvs;
    // 3 floats a vertex, or NULL.
    const float *normals;
    // 2 floats a vertex, or NULL.
    const float *lightmap_uvs;
    // 2 floats a vertex, or NULL.
    const float *height_uvs;
    // Elements in `indices`.
    size_t index_count;
    // The vertex of each corner, polygon after polygon.
    const uint32_t *indices;
    // The number of polygons.
    size_t polygon_count;
    // For each polygon, how many corners it has. With NULL all are triangles.
    const uint32_t *corner_counts;
    // For each polygon, its material in the scene that the shape will join. With NULL all have `material`.
    const struct BasreliefMaterialId *materials;
    // The material of every polygon, unless there are `materials`.
    struct BasreliefMaterialId material;
    // To world space for a model, and to local space for a prototype. The default is the identity.
    double transform[12];
    // Any `BASRELIEF_HOLD_` flags. The relief fades to zero there, so that modular pieces meet as their plain shapes
    // do.
    uint64_t hold;
    // The width of that fade. At least twice the relief's depth is used. The default is 0.
    double hold_width;
    // Any `BASRELIEF_POLYGON_` flags.
    uint64_t flags;
} BasreliefShape;

// A prototype of a scene.
typedef struct BasreliefPrototypeId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefPrototypeId;

// Hands a task to your job system. It may queue the task or run it in place, and must not wait for another thread to
// run it. It is called on the thread that called the library.
typedef void (*BasreliefSpawn)(void *context, struct BasreliefTask *task);

// A function of yours that calls the library, for `basrelief_job_system_run`.
typedef void (*BasreliefWork)(void *context);

// One repeating detail of a material: gravel, rock, mud or plaster. It displaces the surface by
// `weight * (value - 0.5) * depth`. The weight is the product of `weights`, `slopes` and `altitudes`, each of which
// counts as 1 if it is NULL.
typedef struct BasreliefLayer {
    // Set by `basrelief_layer_init`.
    size_t struct_size;
    // Required. The map must have no holes.
    const struct BasreliefHeightMap *heights;
    // The size of one repeat of the heights, in world units. The default is 1.
    double repeat;
    // The default is 0.05.
    double depth;
    // Colours that repeat with the heights, or NULL. They cut no holes.
    const struct BasreliefColorMap *color_map;
    // 3 floats, or NULL: linear red, green and blue that multiply the colour map, or give the colour if there is none.
    const float *tint;
    // Weights from 0 to 1, in a map of any size with the same texture coordinates as the material's heights.
    const struct BasreliefHeightMap *weights;
    // 3 numbers in degrees: the minimum and maximum angle between the base and its polygon, from 0 to 90, and the
    // width of the ramp around each. A limit of 0 or 90 has no ramp.
    const double *slopes;
    // 3 numbers in world units: the minimum and maximum height of the base above its polygon, which may be infinite,
    // and the width of the ramp around each.
    const double *altitudes;
} BasreliefLayer;

// How a map is sampled outside texture coordinates 0 to 1: a `BASRELIEF_WRAP_` constant.
typedef uint32_t BasreliefWrap;

// A material displaces a surface along its normal by `(value - midlevel) * height_scale`, in world units.
typedef struct BasreliefMaterial {
    // Set by `basrelief_material_init`.
    size_t struct_size;
    // With NULL, the default, the material is plain unless it has `tiled_heights` or `layers`.
    const struct BasreliefHeightMap *height_map;
    // The default is 0.05.
    double height_scale;
    // The default is 0.5.
    double midlevel;
    // The relief fades out over this width towards each edge shared with a plain face. The default is 0.
    double edge_fade;
    // The u axis, v axis and offset that transform texture coordinates. The default is the identity.
    double uv_transform[6];
    // Along u and along v. The default is `BASRELIEF_WRAP_REPEAT`.
    BasreliefWrap wrap[2];
    // Any `BASRELIEF_MATERIAL_` flags.
    uint64_t flags;
    // Optional. Its size may differ from the height map's.
    const struct BasreliefColorMap *color_map;
    // From 0, the default, to 1. Every height sample where the colour map's alpha is below this is a hole. Both maps
    // must then use the same texture coordinates.
    double alpha_cutoff;
    // NULL, or 6 numbers that replace `uv_transform` for the height map only.
    const double *height_uv_transform;
    // NULL, or 2 modes that replace `wrap` for the height map only.
    const BasreliefWrap *height_wrap;
    // If not NULL, it is used instead of `height_map`, and the material is terrain. Such heights cannot have holes, be
    // edited, or be used by a prototype.
    const struct BasreliefTiledHeights *tiled_heights;
    // Detail that is added to the material's own heights, the base. Layers use the height map's coordinates.
    const struct BasreliefLayer *layers;
    // Elements in `layers`.
    size_t layer_count;
    // The size in world units of texture coordinates 0 to 1: for terrain, the whole ground. Layers need it to measure
    // their repeats and slopes.
    double layers_size[2];
    // If not 0, the default, the highest layer takes the others' weight where they overlap. The value is the softness
    // of the borders, from 0.01 to 1. 0.1 suits most ground.
    double blend_by_height;
    // The material's query groups, one per bit, which a `BasreliefQuery` selects from. NULL means 1.
    const uint32_t *query_mask;
} BasreliefMaterial;

// A mesh's counts.
typedef struct BasreliefMeshInfo {
    // The number of parts.
    size_t part_count;
    // Vertices in all the parts.
    size_t vertex_count;
    // Triangles in all the parts.
    size_t triangle_count;
    // No height sample is farther from the mesh than this, in world units.
    double error;
    // The tolerance used: the one given, the default, or the one that `max_triangles` allowed.
    double tolerance;
} BasreliefMeshInfo;

// One part of a mesh. Where two parts meet, their positions are bit-equal.
typedef struct BasreliefMeshPart {
    // 0 for a meshed map.
    struct BasreliefMaterialId material;
    // The number of vertices.
    size_t vertex_count;
    // The number of triangles.
    size_t triangle_count;
} BasreliefMeshPart;

// How much time is spent on reducing the triangle count: a `BASRELIEF_EFFORT_` constant. Every effort meets the
// tolerance.
typedef uint32_t BasreliefEffort;

// How a map is meshed. A sample is at `x = column * cell_size[0]`, `z = row * cell_size[1]`,
// `y = value * height_scale`.
typedef struct BasreliefMesherSettings {
    // Set by `basrelief_mesher_settings_init`.
    size_t struct_size;
    // A hard limit, which overrides the tolerance. 0, the default, means no limit.
    size_t max_triangles;
    // The largest vertical distance from any sample to the mesh, in world units. The default is 0.5% of the map's
    // range, or 0 with a cap on triangles.
    double tolerance;
    // The default is 1.
    double height_scale;
    // The default is 1.
    double cell_size[2];
    // The maximum edge length, seen from above. 0, the default, means no limit.
    double longest_edge;
    // If not 0, a vertical strip of this depth is added along the border.
    double skirt_depth;
    // If not 0, the mesh is closed for printing, with a floor this far below its lowest sample.
    double base_thickness;
    // The effort for meshing the map.
    BasreliefEffort effort;
    // Any `BASRELIEF_MESHER_` flags.
    uint32_t flags;
} BasreliefMesherSettings;

// How a scene is baked.
typedef struct BasreliefBakeSettings {
    // Set by `basrelief_bake_settings_init`.
    size_t struct_size;
    // A hard limit, which overrides the tolerance. 0, the default, means no limit.
    size_t max_triangles;
    // The largest distance from any height sample to the mesh, in world units. The default is 2% of the depth of the
    // shallowest relief, or 0 with a cap on triangles.
    double tolerance;
    // The effort for meshing each patch.
    BasreliefEffort effort;
    // Reserved, and must be 0.
    uint32_t flags;
} BasreliefBakeSettings;

// A model of a scene.
typedef struct BasreliefModelId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefModelId;

// Receives the fraction of the work that is done, from 0 to 1. Any thread may call it, but only one at a time.
typedef void (*BasreliefProgress)(void *context, double share);

// How a pack is built.
typedef struct BasreliefPackSettings {
    // Set by `basrelief_pack_settings_init`.
    size_t struct_size;
    // The finest tolerance in the pack, as a fraction of each map's range. 0, the default, means 0.01, or 0.001 for
    // terrain.
    double finest;
    // Here the default is `BASRELIEF_EFFORT_BEST`.
    BasreliefEffort effort;
    // Reserved, and must be 0.
    uint32_t flags;
    // Optional.
    BasreliefProgress progress;
    // Passed to `progress`.
    void *progress_context;
} BasreliefPackSettings;

// A pack's bytes and counts.
typedef struct BasreliefPackInfo {
    // The pack's file contents, which are the same on every platform. They are valid until the pack is freed.
    const uint8_t *bytes;
    // The length of `bytes`.
    size_t byte_count;
    // The number of meshes: one for each tile, mip level and tolerance.
    size_t mesh_count;
    // Their total number of triangles.
    size_t triangle_count;
} BasreliefPackInfo;

// Places a patch in a piece's local space. It is 13 rows of 16 bytes and never grows, so it can be copied directly
// into a storage or constant buffer. `docs/own-engine.md` has the shader.
typedef struct BasreliefPatchPlacement {
    // The position of column 0 and row 0, relative to the origin.
    float corner[3];
    // The height of level 0.
    float low;
    // The change in position per column.
    float along_column[3];
    // The height of one level.
    float step;
    // The change in position per row.
    float along_row[3];
    // The height of one unit of a loose vertex's rise.
    float scale;
    // The change in position per unit of height, at the corner.
    float direction[3];
    // 1 if `turn_column` or `turn_row` may be other than zero, or else 0.
    uint32_t is_curved;
    // The change in `direction` per column.
    float turn_column[3];
    // 1 if each triangle's last two corners must be exchanged, or else 0.
    uint32_t is_flipped;
    // The change in `direction` per row.
    float turn_row[3];
    // How many bits a lattice vertex has for its column, and for its row: from 9 to 13.
    uint32_t bits;
    // The change in position per level, if the patch is not curved.
    float up[3];
    // The number of lattice vertices.
    uint32_t lattice_count;
    // For u and for v: the change per column, the change per row, the value at the corner, and 0.
    float uv[2][4];
    // The same for the lightmap.
    float lightmap_uv[2][4];
    // The same for the height map.
    float height_uv[2][4];
} BasreliefPatchPlacement;

// The patch of a piece. Upload its vertices and triangles once for each key, and its placement for each piece. The
// arrays are valid until the frame is freed.
typedef struct BasreliefCompactPatch {
    // The low and high halves of a 128-bit key. Patches with the same key have the same vertices and triangles,
    // whatever their position and material.
    uint64_t key[2];
    // The vertices that are on samples. Each packs its column, row and level, from the lowest bit up.
    const uint32_t *lattice;
    // Vertices in `lattice`.
    size_t lattice_count;
    // The other vertices, numbered after the lattice vertices. 3 floats each: column, row and rise.
    const float *loose;
    // Vertices in `loose`.
    size_t loose_count;
    // The patch's placement in this piece.
    struct BasreliefPatchPlacement placement;
} BasreliefCompactPatch;

// The model or instance that a polygon belongs to. Every field is 0 for a loose polygon. This struct never grows.
typedef struct BasreliefOwner {
    // Its model, or 0.
    struct BasreliefModelId model;
    // Its instance, or 0.
    struct BasreliefInstanceId instance;
    // The polygon's index in the `BasreliefShape` that it came from.
    uint64_t polygon_index;
} BasreliefOwner;

// A patch, a seam or a plain polygon of a frame. For a distant instance, one piece merges many of these.
typedef struct BasreliefPiece {
    // Stable from frame to frame while the piece's material and local-space triangles are unchanged.
    uint64_t id;
    // A seam between polygons belongs to the polygon whose material it uses. If the piece covers several polygons,
    // this is the first.
    struct BasreliefPolygonId polygon;
    // Each piece has one material.
    struct BasreliefMaterialId material;
    // The number of vertices.
    size_t vertex_count;
    // The number of triangles.
    size_t triangle_count;
    // The minimum corner of its bounding box, in world space.
    double low[3];
    // The maximum corner of that box.
    double high[3];
    // 1 if the camera needs it, or else 0.
    uint32_t in_view;
    // Bit `i` is set if shadow view `i` needs it.
    uint32_t shadow_views;
    // `in_view` in the last frame.
    uint32_t was_in_view;
    // `shadow_views` in the last frame.
    uint32_t previous_shadow_views;
    // The model or instance of its polygon.
    struct BasreliefOwner owner;
    // Pieces with the same key have the same material and the same local-space mesh. Upload the mesh once, with
    // `BASRELIEF_BUFFERS_UNPLACED`, and draw them with one instanced call.
    uint64_t mesh_key;
    // 1 if `basrelief_frame_patch` can describe it, or else 0.
    uint64_t is_patch;
    // From local to world space, or the identity outside an instance. It differs from the instance's transform, since
    // relief is built at the instance's scale. It never mirrors, and it scales only a piece without relief.
    double transform[12];
    // `transform` in the previous frame, for motion vectors. It is valid for a new piece too, unless the whole
    // instance was out of view.
    double previous_transform[12];
    // The minimum corner of its bounding box, in local space.
    double unplaced_low[3];
    // The maximum corner of that box.
    double unplaced_high[3];
} BasreliefPiece;

// A triangle, quad or n-gon, which may be concave or twisted. Polygons that share an edge are joined by a seam.
typedef struct BasreliefPolygon {
    // Set by `basrelief_polygon_init`.
    size_t struct_size;
    // Corners in each of the arrays.
    size_t corner_count;
    // 3 floats a corner.
    const float *positions;
    // 2 floats a corner. It may be NULL if the material is plain.
    const float *uvs;
    // 3 floats a corner, for a curved surface. With NULL the relief is perpendicular to the polygon.
    const float *normals;
    // 2 floats a corner. With NULL the texture coordinates are used.
    const float *lightmap_uvs;
    // To world space. It does not scale the relief's height.
    double transform[12];
    // Any `BASRELIEF_POLYGON_` flags.
    uint64_t flags;
    // 2 floats a corner, for the height map alone. With NULL the texture coordinates are used.
    const float *height_uvs;
    // Unless both are 0, the default, the polygon is a terrain's ground rectangle and must have no corners. It faces
    // +y and extends this far along x and z, with texture coordinates from 0 to 1.
    double ground[2];
} BasreliefPolygon;

// The filter and tolerance of a ray, a sweep or a closest-point query. NULL means the defaults: the whole scene, at
// full resolution. Stale ids in the ignore lists are skipped.
typedef struct BasreliefQuery {
    // Set by `basrelief_query_init`.
    size_t struct_size;
    // If not 0, the default, the query searches a coarser surface that is within this distance of the true surface.
    double tolerance;
    // Only surfaces with one of these bits in their `query_mask` are tested. The default is all 32 bits.
    uint64_t mask;
    // Polygons to pass through.
    const struct BasreliefPolygonId *ignored_polygons;
    // Elements in `ignored_polygons`.
    size_t ignored_polygon_count;
    // Models to pass through.
    const struct BasreliefModelId *ignored_models;
    // Elements in `ignored_models`.
    size_t ignored_model_count;
    // Instances to pass through.
    const struct BasreliefInstanceId *ignored_instances;
    // Elements in `ignored_instances`.
    size_t ignored_instance_count;
} BasreliefQuery;

// A half-line or a segment. Distances along it are in world units.
typedef struct BasreliefRay {
    // Set by `basrelief_ray_init`.
    size_t struct_size;
    // The default is the origin of the world.
    double origin[3];
    // Of any length but 0. The default is -z.
    double direction[3];
    // The default is 0. A ray that starts on a surface needs a small positive value, or it may hit that surface.
    double near_distance;
    // The default is infinity.
    double far_distance;
    // Any `BASRELIEF_RAY_` flags.
    uint64_t flags;
    // The filter and tolerance. NULL, the default, tests the whole scene at full resolution.
    const struct BasreliefQuery *query;
} BasreliefRay;

// A point of the displaced surface. After a miss every field is 0, so test `polygon.value`.
typedef struct BasreliefHit {
    // The polygon whose relief it is on.
    struct BasreliefPolygonId polygon;
    // That polygon's material.
    struct BasreliefMaterialId material;
    // From the ray's origin.
    double distance;
    // In world space.
    double position[3];
    // The smooth unit normal that the surface is shaded with.
    double normal[3];
    // The front-facing unit normal of the triangle that was hit. Use it for bounces.
    double face_normal[3];
    // Texture coordinates, after the material's transform and before wrapping.
    double uv[2];
    // Lightmap coordinates.
    double lightmap_uv[2];
    // The model or instance of the polygon.
    struct BasreliefOwner owner;
    // The polygon's unit normal at this point, without relief. Use it to aim a stamp or a decal.
    double plain_normal[3];
} BasreliefHit;

// A brush that is pressed into the world at one point. Sizes are in world units.
typedef struct BasreliefStamp {
    // Set by `basrelief_stamp_init`.
    size_t struct_size;
    // Required.
    const struct BasreliefBrush *brush;
    // `BASRELIEF_STAMP_CUT`, which is the default, `_ADD` or `_FLATTEN`.
    uint64_t mode;
    // Half the length of the brush's longer side. The default is 1.
    double radius;
    // The default is 0.
    double depth;
    // The stamp's centre, such as a hit's `position`.
    double point[3];
    // The direction out of the surface, such as a hit's `plain_normal`. The default is +Y.
    double facing[3];
    // The direction of the brush's first row. All 0 gives +Y, or -Z on level ground.
    double up[3];
    // Rotates the brush counter-clockwise from `up`.
    double turn_degrees;
    // How far in front of and behind `point` surfaces are affected. The default, 0, gives `radius + |depth|`.
    double reach;
    // If not 0, the stamp applies only to this instance, moves with it, and is removed with it.
    struct BasreliefInstanceId instance;
    // `BASRELIEF_STAMP_WITHIN_INSTANCE`, or 0.
    uint64_t flags;
} BasreliefStamp;

// A stamp in a scene. Stamps added later have greater values.
typedef struct BasreliefStampId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefStampId;

// All points within a radius of a segment. This struct never grows.
typedef struct BasreliefCapsule {
    // The centre of one round end, in world space.
    double start[3];
    // The centre of the other end. For a sphere, it equals `start`.
    double end[3];
    // More than 0.
    double radius;
} BasreliefCapsule;

// The point where a shape touches the surface or is nearest to it. With no contact every field is 0, so test
// `polygon.value`.
typedef struct BasreliefContact {
    // The polygon whose relief it is on.
    struct BasreliefPolygonId polygon;
    // That polygon's material.
    struct BasreliefMaterialId material;
    // How far a swept shape went, or how far the closest point is from the shape. It is never negative.
    double distance;
    // The fraction of its motion that a swept shape completed.
    double fraction;
    // The penetration depth. Moving the shape this far along `normal` separates it from the contact.
    double depth;
    // The point of the surface, in world space.
    double position[3];
    // The unit vector from `position` to the shape's axis. Use it as the normal for sliding.
    double normal[3];
    // The unit normal of the triangle, on its front side.
    double face_normal[3];
    // The model or instance of the polygon.
    struct BasreliefOwner owner;
} BasreliefContact;

// How a tessellator works.
typedef struct BasreliefTessellatorSettings {
    // Set by `basrelief_tessellator_settings_init`.
    size_t struct_size;
    // The cache's budget. The default is 256 MiB.
    size_t cache_bytes;
    // The effort for meshing each patch.
    BasreliefEffort effort;
    // Any `BASRELIEF_TESSELLATOR_` flags.
    uint32_t flags;
    // If not 0, the default, frames stream without threads: each builds patches for about this many microseconds.
    uint64_t streaming_microseconds;
    // If not NULL, frames stream on your job system. A task ends when there is nothing left to build.
    BasreliefSpawn spawn;
    // Passed to `spawn`.
    void *spawn_context;
    // The maximum number of tasks outstanding at once. 0, the default, means 1.
    size_t streaming_tasks;
} BasreliefTessellatorSettings;

// The cache's counters, since the tessellator was made.
typedef struct BasreliefCacheStats {
    // Lookups that found a patch. A patch that stays in use from frame to frame is not looked up again.
    uint64_t hits;
    // Patches that had to be built.
    uint64_t misses;
    // Patches dropped to make room.
    uint64_t evictions;
    // Patches held now.
    size_t patches;
    // Triangles in those patches.
    size_t triangles;
    // Memory held now. Never above the budget.
    size_t bytes;
    // The most that `bytes` has been.
    size_t peak_bytes;
    // Misses that were cut entirely from a pack.
    uint64_t unpacked;
    // Misses that this tessellator had to mesh. The remaining misses are level patches, which need no meshing.
    uint64_t meshed;
    // Memory of the packs that were added. It is not part of `bytes`, or of the budget.
    size_t pack_bytes;
} BasreliefCacheStats;

// The map repeats.
#define BASRELIEF_WRAP_REPEAT 0

// The nearest border sample.
#define BASRELIEF_WRAP_CLAMP 1

// The map repeats, mirrored each time.
#define BASRELIEF_WRAP_MIRROR 2

// Success.
#define BASRELIEF_OK 0

// A pointer is NULL or misaligned, a struct was not filled by its init function, or an index is out of range.
#define BASRELIEF_ERROR_ARGUMENT 1

// A setting is out of range or not finite.
#define BASRELIEF_ERROR_SETTING 2

// A map is empty, or an edit is outside the map.
#define BASRELIEF_ERROR_MAP 3

// A polygon is degenerate, not finite or without usable texture coordinates.
#define BASRELIEF_ERROR_POLYGON 4

// A camera has no direction, or an impossible projection.
#define BASRELIEF_ERROR_VIEW 5

// An id belongs to something that was removed, or to another scene.
#define BASRELIEF_ERROR_STALE_ID 6

// The input exceeds a size limit.
#define BASRELIEF_ERROR_LIMIT 7

// A buffer is too small.
#define BASRELIEF_ERROR_CAPACITY 8

// The scene or tessellator is locked by a frame that has not been freed.
#define BASRELIEF_ERROR_BUSY 9

// A flag, constant, field or pack comes from a later version than the library's, or the polygon to edit belongs to an
// instance.
#define BASRELIEF_ERROR_UNSUPPORTED 10

// A bug in basrelief. A scene or tessellator that was being changed gives this status until it is freed.
#define BASRELIEF_ERROR_INTERNAL 11

// A pack is damaged or truncated, or the data is not a pack.
#define BASRELIEF_ERROR_CORRUPT 12

// A bug in basrelief stopped a patch from being built, in this call or in the background since the last frame. The
// tessellator stays usable and its deltas stay consistent. A later frame that needs the patch tries again.
#define BASRELIEF_ERROR_PANICKED 13

// A height source failed, or returned heights outside its bounds. Frames and rays still succeed, using a coarser
// level. `basrelief_tiled_heights_take_error` then returns this status.
#define BASRELIEF_ERROR_SOURCE 14

// Moves vertices and edges to where they fit best. The default.
#define BASRELIEF_EFFORT_BALANCED 0

// Only adds samples as vertices until the tolerance is met.
#define BASRELIEF_EFFORT_FAST 1

// Searches several times as long as the default, for the fewest triangles.
#define BASRELIEF_EFFORT_BEST 2

// `0 <= z <= w`, as in Direct3D, Metal and WebGPU, and in Vulkan with a viewport of negative height.
#define BASRELIEF_CLIP_ZERO_TO_ONE 0

// `-w <= z <= w`, as in OpenGL and WebGL.
#define BASRELIEF_CLIP_MINUS_ONE_TO_ONE 1

// `0 <= z <= w`, with y going down the picture, as in Vulkan.
#define BASRELIEF_CLIP_ZERO_TO_ONE_Y_DOWN 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `BASRELIEF_ABI_VERSION` of the library that is loaded.
uint32_t basrelief_abi_version(void);

// Sets every array to NULL and every number to 0.
BasreliefStatus basrelief_buffers_init(struct BasreliefBuffers *buffers, size_t size);

// Copies `width * height` pixels of 4 bytes: red, green, blue and straight alpha.
BasreliefStatus basrelief_color_map_from_rgba8(uint32_t width,
                                               uint32_t height,
                                               const uint8_t *values,
                                               struct BasreliefColorMap **out);

// Copies an alpha map of `width * height` bytes into a white image.
BasreliefStatus basrelief_color_map_from_alpha8(uint32_t width,
                                                uint32_t height,
                                                const uint8_t *values,
                                                struct BasreliefColorMap **out);

// Frees a colour map.
void basrelief_color_map_free(struct BasreliefColorMap *map);

// Reads the counts of the last update, which must have been given this frame.
BasreliefStatus basrelief_decals_info(const struct BasreliefDecals *decals,
                                      const struct BasreliefFrame *frame,
                                      struct BasreliefDecalsInfo *out,
                                      size_t size);

// Writes the ids of the `removed_count` removed decal pieces. `ids` may be NULL if there are none.
BasreliefStatus basrelief_decals_removed(const struct BasreliefDecals *decals,
                                         const struct BasreliefFrame *frame,
                                         uint64_t *ids,
                                         size_t capacity);

// Describes the decal piece at `index`, which is below `piece_count`.
BasreliefStatus basrelief_decals_piece(const struct BasreliefDecals *decals,
                                       const struct BasreliefFrame *frame,
                                       size_t index,
                                       struct BasreliefDecalPiece *out,
                                       size_t size);

// Writes the decal piece at `index` into your buffers. Use the same `origin` and `flags` as for the frame piece under
// it. All attributes equal that piece's.
BasreliefStatus basrelief_decals_expand_piece(const struct BasreliefDecals *decals,
                                              const struct BasreliefFrame *frame,
                                              size_t index,
                                              const struct BasreliefBuffers *buffers);

// Writes the decal coordinates of the decal piece at `index`: 3 floats a vertex, `stride` bytes apart, or tightly
// packed if `stride` is 0. `capacity` is the number of vertices that the array can hold.
//
// Inside the box the coordinates run from 0 to 1: from the image's left, from its top, and from the side that the
// decal's normal points to. Discard fragments with any coordinate outside that range.
BasreliefStatus basrelief_decals_coordinates(const struct BasreliefDecals *decals,
                                             const struct BasreliefFrame *frame,
                                             size_t index,
                                             float *coordinates,
                                             size_t stride,
                                             size_t capacity);

// Fills a decal with its defaults.
BasreliefStatus basrelief_decal_init(struct BasreliefDecal *decal, size_t size);

// Makes an empty set of decals.
BasreliefStatus basrelief_decals_new(struct BasreliefDecals **out);

// Frees a set of decals.
void basrelief_decals_free(struct BasreliefDecals *decals);

// Adds a decal. Like every edit, this takes effect at the next update. `scene` may be NULL if the decal has no
// `instance`.
BasreliefStatus basrelief_decals_add(struct BasreliefDecals *decals,
                                     const struct BasreliefScene *scene,
                                     const struct BasreliefDecal *decal,
                                     struct BasreliefDecalId *out);

// Replaces a decal, for example to move it. `scene` may be NULL if the decal has no `instance`.
BasreliefStatus basrelief_decals_set(struct BasreliefDecals *decals,
                                     const struct BasreliefScene *scene,
                                     struct BasreliefDecalId id,
                                     const struct BasreliefDecal *decal);

// Removes a decal.
BasreliefStatus basrelief_decals_remove(struct BasreliefDecals *decals, struct BasreliefDecalId id);

// Applies the decals to a frame. Read their pieces with that frame or its snapshot, until the next update.
//
// Any frame is accepted. For the next frame of the same channel, the cost depends on its deltas and the decals that
// they touch. For any other frame, or after a decal was added or moved, the bounding box of every piece in view is
// also tested. After `BASRELIEF_ERROR_LIMIT` there is nothing to read, and the next deltas are relative to the last
// successful update.
BasreliefStatus basrelief_decals_update(struct BasreliefDecals *decals, const struct BasreliefFrame *frame);

// Culls the scene, chooses its patches and closes its seams.
BasreliefStatus basrelief_frame_new(struct BasreliefTessellator *tessellator,
                                    const struct BasreliefScene *scene,
                                    const struct BasreliefView *view,
                                    struct BasreliefFrame **out);

// Makes a copy of a frame and its deltas that locks neither the scene nor the tessellator. Once the original is freed,
// another thread can read and free the copy while you edit the scene, make the next frame, or free both.
//
// The data is shared and copied on write, so the cost depends on how much changes while the snapshot exists. Its
// patches count as in use until it is freed.
BasreliefStatus basrelief_frame_snapshot(const struct BasreliefFrame *frame, struct BasreliefFrame **out);

// Frees a frame or a snapshot. Freeing a frame unlocks its scene and tessellator.
void basrelief_frame_free(struct BasreliefFrame *frame);

// Reads a frame's counts.
BasreliefStatus basrelief_frame_info(const struct BasreliefFrame *frame, struct BasreliefFrameInfo *out, size_t size);

// Writes all the geometry that the camera needs into your buffers.
BasreliefStatus basrelief_frame_expand(const struct BasreliefFrame *frame, const struct BasreliefBuffers *buffers);

// Writes the ids of the `removed_count` removed pieces. `ids` may be NULL if there are none.
BasreliefStatus basrelief_frame_removed(const struct BasreliefFrame *frame, uint64_t *ids, size_t capacity);

// The message of this thread's last failed call, as "subject: cause; remedy" in UTF-8. It is never NULL, and is valid
// until the thread's next failure.
const char *basrelief_last_error(void);

// Copies `width * height` heights. NaN and infinities are holes.
BasreliefStatus basrelief_height_map_from_f32(uint32_t width,
                                              uint32_t height,
                                              const float *values,
                                              struct BasreliefHeightMap **out);

// Copies `width * height` levels, and reads 0 to 65535 as 0 to 1.
BasreliefStatus basrelief_height_map_from_u16(uint32_t width,
                                              uint32_t height,
                                              const uint16_t *values,
                                              struct BasreliefHeightMap **out);

// Copies `width * height` levels, and reads 0 to 255 as 0 to 1.
BasreliefStatus basrelief_height_map_from_u8(uint32_t width,
                                             uint32_t height,
                                             const uint8_t *values,
                                             struct BasreliefHeightMap **out);

// Frees a height map.
void basrelief_height_map_free(struct BasreliefHeightMap *map);

// Initialises a height source with no callbacks.
BasreliefStatus basrelief_height_source_init(struct BasreliefHeightSource *source, size_t size);

// Prepares a prototype, as `basrelief_model_new` prepares a model.
BasreliefStatus basrelief_prototype_new(const struct BasreliefShape *shape, struct BasreliefPrototype **out);

// Frees a prototype, whether or not it was added.
void basrelief_prototype_free(struct BasreliefPrototype *prototype);

// Adds a prototype, and takes its contents as `basrelief_scene_add_model` does. Only its instances are drawn.
BasreliefStatus basrelief_scene_add_prototype(struct BasreliefScene *scene,
                                              struct BasreliefPrototype *prototype,
                                              struct BasreliefPrototypeId *out);

// Removes a prototype that has no instances.
BasreliefStatus basrelief_scene_remove_prototype(struct BasreliefScene *scene, struct BasreliefPrototypeId id);

// Places a prototype with any transform. The relief keeps its depth in world units, and is not joined to surfaces that
// it touches. Instances with the same scale share their relief, whatever their rotation. `out` may be NULL.
BasreliefStatus basrelief_scene_add_instance(struct BasreliefScene *scene,
                                             struct BasreliefPrototypeId prototype,
                                             const double *transform,
                                             struct BasreliefInstanceId *out);

// Gives an instance a new transform. If the scale is unchanged, pieces that keep their level keep their ids.
BasreliefStatus basrelief_scene_move_instance(struct BasreliefScene *scene,
                                              struct BasreliefInstanceId id,
                                              const double *transform);

// Hides an instance from frames, shadows, rays and bakes, or shows it again if `hidden` is 0.
BasreliefStatus basrelief_scene_hide_instance(struct BasreliefScene *scene,
                                              struct BasreliefInstanceId id,
                                              uint32_t hidden);

// Removes an instance.
BasreliefStatus basrelief_scene_remove_instance(struct BasreliefScene *scene, struct BasreliefInstanceId id);

// Runs a task on this thread, and frees it.
BasreliefStatus basrelief_task_run(struct BasreliefTask *task);

// Frees a task without running it, for example when your job system shuts down.
void basrelief_task_free(struct BasreliefTask *task);

// Makes a job system that shares work between the calling thread and up to `tasks` tasks. With 0 tasks, the calling
// thread does all the work, and `spawn` may be NULL.
BasreliefStatus basrelief_job_system_new(size_t tasks,
                                         BasreliefSpawn spawn,
                                         void *context,
                                         struct BasreliefJobSystem **out);

// Calls `work` on this thread. Library functions called from it run on this thread and the job system's tasks only.
// Background streaming still follows the tessellator's settings.
//
// A task that has started occupies its thread until `work` returns, so `work` must not wait for your job system.
BasreliefStatus basrelief_job_system_run(const struct BasreliefJobSystem *jobs, BasreliefWork work, void *context);

// Frees a job system.
void basrelief_job_system_free(struct BasreliefJobSystem *jobs);

// Fills a layer with the defaults.
BasreliefStatus basrelief_layer_init(struct BasreliefLayer *layer, size_t size);

// Fills a material with the defaults.
BasreliefStatus basrelief_material_init(struct BasreliefMaterial *material, size_t size);

// Fills a material with the defaults for terrain: `BASRELIEF_MATERIAL_TERRAIN`, `BASRELIEF_WRAP_CLAMP`, a midlevel of
// 0 and a height scale of 1.
BasreliefStatus basrelief_material_init_terrain(struct BasreliefMaterial *material, size_t size);

// Reads a mesh's counts.
BasreliefStatus basrelief_mesh_info(const struct BasreliefMesh *mesh, struct BasreliefMeshInfo *out, size_t size);

// Describes the part at `index`, which is below `part_count`.
BasreliefStatus basrelief_mesh_part(const struct BasreliefMesh *mesh,
                                    size_t index,
                                    struct BasreliefMeshPart *out,
                                    size_t size);

// Writes the part at `index` into your buffers.
BasreliefStatus basrelief_mesh_copy_part(const struct BasreliefMesh *mesh,
                                         size_t index,
                                         const struct BasreliefBuffers *buffers);

// Frees a mesh.
void basrelief_mesh_free(struct BasreliefMesh *mesh);

// Fills the mesher's settings with the defaults.
BasreliefStatus basrelief_mesher_settings_init(struct BasreliefMesherSettings *settings, size_t size);

// Meshes a whole height map. `settings` may be NULL.
BasreliefStatus basrelief_mesh_from_map(const struct BasreliefHeightMap *map,
                                        const struct BasreliefMesherSettings *settings,
                                        struct BasreliefMesh **out);

// Fills a bake's settings with the defaults.
BasreliefStatus basrelief_bake_settings_init(struct BasreliefBakeSettings *settings, size_t size);

// Bakes a scene's relief, with normals, texture coordinates and tangents. A closed model stays closed. `settings` may
// be NULL.
BasreliefStatus basrelief_mesh_from_scene(const struct BasreliefScene *scene,
                                          const struct BasreliefBakeSettings *settings,
                                          struct BasreliefMesh **out);

// Prepares a model. This step does the work that grows with the polygon count. It needs no scene, so it can run on a
// loading thread.
BasreliefStatus basrelief_model_new(const struct BasreliefShape *shape, struct BasreliefModel **out);

// Frees a model, whether or not it was added.
void basrelief_model_free(struct BasreliefModel *model);

// Adds a model, and joins it to the polygons and models that it touches. The scene takes the model's contents even if
// it then rejects a polygon or exceeds a limit. After that the handle can only be freed.
BasreliefStatus basrelief_scene_add_model(struct BasreliefScene *scene,
                                          struct BasreliefModel *model,
                                          struct BasreliefModelId *out);

// Removes a model, with all its polygons.
BasreliefStatus basrelief_scene_remove_model(struct BasreliefScene *scene, struct BasreliefModelId id);

// Gives the id of the polygon at `index` in a model's shape, to edit it or to hide it from a view.
BasreliefStatus basrelief_scene_model_polygon(const struct BasreliefScene *scene,
                                              struct BasreliefModelId id,
                                              size_t index,
                                              struct BasreliefPolygonId *out);

// Fills a pack's settings with the defaults.
BasreliefStatus basrelief_pack_settings_init(struct BasreliefPackSettings *settings, size_t size);

// Builds a pack of every material in a scene. The scene needs no polygons. `settings` may be NULL.
BasreliefStatus basrelief_pack_from_scene(const struct BasreliefScene *scene,
                                          const struct BasreliefPackSettings *settings,
                                          struct BasreliefPack **out);

// Checks and copies the bytes of a pack.
BasreliefStatus basrelief_pack_from_bytes(const void *bytes, size_t byte_count, struct BasreliefPack **out);

// Reads a pack's bytes and counts.
BasreliefStatus basrelief_pack_info(const struct BasreliefPack *pack, struct BasreliefPackInfo *out, size_t size);

// Frees a pack.
void basrelief_pack_free(struct BasreliefPack *pack);

// Adds a pack. Patches are then cut from it wherever it covers their heights. Each channel's next frame chooses all
// its pieces again, so do this on a loading screen. Adding a pack twice has no effect.
BasreliefStatus basrelief_tessellator_add_pack(struct BasreliefTessellator *tessellator,
                                               const struct BasreliefPack *pack);

// Removes the pack that has the same bytes, if there is one. This costs as much as adding a pack.
BasreliefStatus basrelief_tessellator_remove_pack(struct BasreliefTessellator *tessellator,
                                                  const struct BasreliefPack *pack);

// Describes the patch of the piece at `index`. `origin` is 3 numbers in the piece's local space, or NULL for 0. Use
// the same origin as for expanding its seams.
BasreliefStatus basrelief_frame_patch(const struct BasreliefFrame *frame,
                                      size_t index,
                                      const double *origin,
                                      struct BasreliefCompactPatch *out,
                                      size_t size);

// Writes the triangles of that patch: 3 indices for each of the piece's `triangle_count`. They are counter-clockwise
// from the front, unless the placement is flipped.
BasreliefStatus basrelief_frame_patch_triangles(const struct BasreliefFrame *frame,
                                                size_t index,
                                                uint32_t *indices,
                                                size_t triangle_capacity);

// Describes the piece at `index`, which is below `piece_count`. The first call for a piece that has not appeared,
// moved or switched lists all the pieces, which takes longer than making the frame.
BasreliefStatus basrelief_frame_piece(const struct BasreliefFrame *frame,
                                      size_t index,
                                      struct BasreliefPiece *out,
                                      size_t size);

// Writes the piece at `index` into your buffers.
BasreliefStatus basrelief_frame_expand_piece(const struct BasreliefFrame *frame,
                                             size_t index,
                                             const struct BasreliefBuffers *buffers);

// Initialises a polygon with no corners and the identity transform.
BasreliefStatus basrelief_polygon_init(struct BasreliefPolygon *polygon, size_t size);

// Fills a query with the defaults.
BasreliefStatus basrelief_query_init(struct BasreliefQuery *query, size_t size);

// Overrides the `query_mask` of all an instance's materials. NULL removes the override.
BasreliefStatus basrelief_scene_set_instance_mask(struct BasreliefScene *scene,
                                                  struct BasreliefInstanceId id,
                                                  const uint32_t *mask);

// Sets the byte budget for caching the triangles of queries that have a tolerance. The default is 64 MiB. It affects
// their speed, never their results.
BasreliefStatus basrelief_scene_set_query_cache_bytes(struct BasreliefScene *scene, size_t bytes);

// Fills a ray with the defaults.
BasreliefStatus basrelief_ray_init(struct BasreliefRay *ray, size_t size);

// Finds a ray's first hit on the displaced surface. Nothing is tessellated, and a miss is not an error.
BasreliefStatus basrelief_scene_cast_ray(const struct BasreliefScene *scene,
                                         const struct BasreliefRay *ray,
                                         struct BasreliefHit *out,
                                         size_t size);

// Writes 1 if a ray hits the surface anywhere, or else 0. It stops at the first hit that it finds.
BasreliefStatus basrelief_scene_is_blocked(const struct BasreliefScene *scene,
                                           const struct BasreliefRay *ray,
                                           uint32_t *out);

// Finds the highest surface at `x` and `z`, with y up. The hit's distance has no meaning.
BasreliefStatus basrelief_scene_ground_at(const struct BasreliefScene *scene,
                                          double x,
                                          double z,
                                          struct BasreliefHit *out,
                                          size_t size);

// Makes an empty scene.
BasreliefStatus basrelief_scene_new(struct BasreliefScene **out);

// Frees a scene. Its frames stay usable.
void basrelief_scene_free(struct BasreliefScene *scene);

// Adds a material.
BasreliefStatus basrelief_scene_add_material(struct BasreliefScene *scene,
                                             const struct BasreliefMaterial *material,
                                             struct BasreliefMaterialId *out);

// Replaces a material on all its polygons, including any heights and weights that were written to it. Cached patches
// are reused where the height map is the same.
BasreliefStatus basrelief_scene_set_material(struct BasreliefScene *scene,
                                             struct BasreliefMaterialId id,
                                             const struct BasreliefMaterial *material);

// Removes a material that no polygon uses.
BasreliefStatus basrelief_scene_remove_material(struct BasreliefScene *scene, struct BasreliefMaterialId id);

// Overwrites `width * height` samples of a material's heights, starting at `column` and `row`. NaN makes a hole. Only
// the patches over those samples are rebuilt, and other users of the height map keep the old samples. The rectangle
// must start inside the map and be no larger than it. On a repeating map it may wrap past the edge.
BasreliefStatus basrelief_scene_write_heights(struct BasreliefScene *scene,
                                              struct BasreliefMaterialId id,
                                              uint32_t column,
                                              uint32_t row,
                                              uint32_t width,
                                              uint32_t height,
                                              const float *values);

// Paints a rectangle of one layer's weight map, as `basrelief_scene_write_heights` does for heights. Layers count from
// 0, and weights are from 0 to 1.
BasreliefStatus basrelief_scene_write_weights(struct BasreliefScene *scene,
                                              struct BasreliefMaterialId id,
                                              size_t layer,
                                              uint32_t column,
                                              uint32_t row,
                                              uint32_t width,
                                              uint32_t height,
                                              const float *values);

// Paints a rectangle of a material's colour map, as `basrelief_scene_write_heights` does for heights. A pixel is 4
// bytes: red, green, blue and straight alpha. Only patches whose alpha holes change are rebuilt.
BasreliefStatus basrelief_scene_write_colors(struct BasreliefScene *scene,
                                             struct BasreliefMaterialId id,
                                             uint32_t column,
                                             uint32_t row,
                                             uint32_t width,
                                             uint32_t height,
                                             const uint8_t *values);

// Allows the failed tiles of a material's height source to be fetched again. Until this call they stay coarse. If any
// had failed, all the material's patches are rebuilt, and streamed frames show the old patches meanwhile.
BasreliefStatus basrelief_scene_retry_heights(struct BasreliefScene *scene, struct BasreliefMaterialId id);

// Adds a loose polygon, which has pieces of its own in every frame. `out` may be NULL.
BasreliefStatus basrelief_scene_add_polygon(struct BasreliefScene *scene,
                                            const struct BasreliefPolygon *polygon,
                                            struct BasreliefMaterialId material,
                                            struct BasreliefPolygonId *out);

// Replaces a polygon's shape and material, and keeps its id.
BasreliefStatus basrelief_scene_set_polygon(struct BasreliefScene *scene,
                                            struct BasreliefPolygonId id,
                                            const struct BasreliefPolygon *polygon,
                                            struct BasreliefMaterialId material);

// Gives a polygon a new transform.
BasreliefStatus basrelief_scene_move_polygon(struct BasreliefScene *scene,
                                             struct BasreliefPolygonId id,
                                             const double *transform);

// Removes a polygon.
BasreliefStatus basrelief_scene_remove_polygon(struct BasreliefScene *scene, struct BasreliefPolygonId id);

// Initialises a shape with no polygons and the identity transform.
BasreliefStatus basrelief_shape_init(struct BasreliefShape *shape, size_t size);

// Makes a brush from a height map, which may then be freed. Make one brush for each shape and reuse it.
BasreliefStatus basrelief_brush_new(const struct BasreliefHeightMap *heights, struct BasreliefBrush **out);

// Frees a brush.
void basrelief_brush_free(struct BasreliefBrush *brush);

// Fills a stamp with its defaults.
BasreliefStatus basrelief_stamp_init(struct BasreliefStamp *stamp, size_t size);

// Applies a stamp to every surface within its reach, on top of all earlier stamps.
BasreliefStatus basrelief_scene_add_stamp(struct BasreliefScene *scene,
                                          const struct BasreliefStamp *stamp,
                                          struct BasreliefStampId *out);

// Removes a stamp. Later stamps then apply to the surface without it.
BasreliefStatus basrelief_scene_remove_stamp(struct BasreliefScene *scene, struct BasreliefStampId id);

// Moves a shape by `motion`, which is 3 numbers, and finds the first contact that stops it. A shape that rests on a
// surface can slide along it or leave it. A shape that starts inside the surface may move in any direction that takes
// it no deeper.
BasreliefStatus basrelief_scene_sweep(const struct BasreliefScene *scene,
                                      const struct BasreliefQuery *query,
                                      const struct BasreliefCapsule *shape,
                                      const double *motion,
                                      struct BasreliefContact *out,
                                      size_t size);

// Finds the surface point that is nearest to a shape, or deepest inside it, up to the distance `within`, which may be
// 0 or infinite. Here a sphere may have a radius of 0, to query a point.
BasreliefStatus basrelief_scene_closest_point(const struct BasreliefScene *scene,
                                              const struct BasreliefQuery *query,
                                              const struct BasreliefCapsule *shape,
                                              double within,
                                              struct BasreliefContact *out,
                                              size_t size);

// Fills a tessellator's settings with the defaults.
BasreliefStatus basrelief_tessellator_settings_init(struct BasreliefTessellatorSettings *settings, size_t size);

// Makes a tessellator. `settings` may be NULL.
BasreliefStatus basrelief_tessellator_new(const struct BasreliefTessellatorSettings *settings,
                                          struct BasreliefTessellator **out);

// Frees a tessellator. Its frame stays usable.
void basrelief_tessellator_free(struct BasreliefTessellator *tessellator);

// Builds the patches of a view now, so that its first streamed frame is complete. For loading screens.
BasreliefStatus basrelief_tessellator_warm(struct BasreliefTessellator *tessellator,
                                           const struct BasreliefScene *scene,
                                           const struct BasreliefView *view);

// Forgets a channel, so that its patches can be evicted. Every piece of its next frame is new.
BasreliefStatus basrelief_tessellator_close_channel(struct BasreliefTessellator *tessellator, uint32_t channel);

// Reads the cache's counters.
BasreliefStatus basrelief_tessellator_cache_stats(struct BasreliefTessellator *tessellator,
                                                  struct BasreliefCacheStats *out,
                                                  size_t size);

// Reads the memory that the channels keep between frames, excluding the cache. It is recomputed on each call.
BasreliefStatus basrelief_tessellator_cut_bytes(struct BasreliefTessellator *tessellator, size_t *out);

// Makes heights of `width` by `height` samples at level 0. It asks for the bounds of the coarsest tile, and fetches
// nothing yet. If it fails, `release` is not called.
BasreliefStatus basrelief_tiled_heights_new(uint32_t width,
                                            uint32_t height,
                                            const struct BasreliefHeightSource *source,
                                            struct BasreliefTiledHeights **out);

// Sets the budget for tiles, at any time. The default is 64 MiB. A tile takes 65 KiB, and there is always room for 64.
BasreliefStatus basrelief_tiled_heights_set_cache_bytes(const struct BasreliefTiledHeights *heights, size_t budget);

// Reads how much memory the tiles take now.
BasreliefStatus basrelief_tiled_heights_bytes(const struct BasreliefTiledHeights *heights, size_t *out);

// Takes the source's oldest error and returns `BASRELIEF_ERROR_SOURCE`, with a message that names the tile. It returns
// `BASRELIEF_OK` when none is left. Once more than 64 are waiting, older ones may be lost.
BasreliefStatus basrelief_tiled_heights_take_error(const struct BasreliefTiledHeights *heights);

// Frees tiled heights. Their materials keep the source.
void basrelief_tiled_heights_free(struct BasreliefTiledHeights *heights);

// Fills a view with the defaults.
BasreliefStatus basrelief_view_init(struct BasreliefView *view, size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BASRELIEF_H */
