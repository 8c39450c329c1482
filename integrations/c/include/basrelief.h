// basrelief: displacement-detail tessellation for game engines. MIT OR Apache-2.0.
//
// Errors    A function that can fail returns a BasreliefStatus, and basrelief_last_error() says why. It then changes
//           nothing, except that a handle that it would have made is set to NULL.
// Pointers  NULL is refused unless a comment allows it. Any other pointer must be valid for the size that goes with it.
//           No pointer to your memory is kept after a call.
// Handles   Free each once, in any order. Freeing NULL does nothing.
// Threads   Threads may share a handle that they all take as const. Any other use needs the handle to itself.
//           The library's own threads last as long as the process, so do not unload it.
// Growth    Later versions add fields at the ends of structs, and add functions, flags and statuses. Fill each struct
//           that you pass in with its init function first, and give `sizeof` the struct wherever `size` is asked for.
//           A program then runs with any later library.
// Space     Right-handed, with front faces counter-clockwise and the texture's origin at the top left.

#ifndef BASRELIEF_H
#define BASRELIEF_H

// Made by cbindgen. After a change to src/, run `UPDATE_HEADER=1 cargo test header`.

#include <stddef.h>
#include <stdint.h>

// Rises with each release that adds to this header.
#define BASRELIEF_ABI_VERSION 1

// The first and last samples stand at texture coordinates 0 and 1, not half a texel inside, so terrain tiles that
// share a row of samples meet. Use it with `BASRELIEF_WRAP_CLAMP`.
#define BASRELIEF_MATERIAL_TERRAIN 1

// Glass and the like: occlusion hides nothing behind it.
#define BASRELIEF_MATERIAL_SEE_THROUGH 2

// As a tolerance, this leaves the choice to the library.
#define BASRELIEF_DEFAULT_TOLERANCE -1.0

// The mesh has the normals of its triangles, and its vertices are split at creases.
#define BASRELIEF_MESHER_NORMALS 1

// The mesh has texture coordinates, from 0 at the first sample to 1 at the last.
#define BASRELIEF_MESHER_UVS 2

// Every sample on the border is a vertex, so maps that share a row of samples meet exactly.
#define BASRELIEF_MESHER_LOCKED_BORDERS 4

// A polygon that has no area, or whose texture coordinates have none, is kept as a plain face instead of refused.
// Real models need such faces to stay closed.
#define BASRELIEF_POLYGON_TOLERANT 1

// The ray passes through surfaces from behind, as a camera's sight does.
#define BASRELIEF_RAY_FRONT_FACES_ONLY 1

// Frames never wait. Each shows the best patches at hand, still without cracks, while other threads build the rest.
#define BASRELIEF_TESSELLATOR_STREAMING 1

// The frame holds the plain polygons.
#define BASRELIEF_VIEW_NO_DETAIL 1

// The frame keeps every polygon and patch, at the level it would have had.
#define BASRELIEF_VIEW_NO_CULLING 2

// What polygons and hills hide is left out. The picture stays the same, if glass is `BASRELIEF_MATERIAL_SEE_THROUGH`.
#define BASRELIEF_VIEW_OCCLUSION 4

// The error is measured against the relief filtered to a pixel.
#define BASRELIEF_VIEW_PREFILTER 8

// Back faces cast shadows too, so occlusion can leave out more of a sun's casters.
#define BASRELIEF_VIEW_TWO_SIDED_SHADOWS 16

// The geometry for one view, still in its compact form. It holds its scene and tessellator until it is freed.
typedef struct BasreliefFrame BasreliefFrame;

// A grid of heights, top row first. Materials share its samples, so it may be freed once they are added.
typedef struct BasreliefHeightMap BasreliefHeightMap;

// A meshed map, which has one part, or a baked scene, which has one for each material in use.
typedef struct BasreliefMesh BasreliefMesh;

// Coarse polygons and their materials. It cannot be edited until its frames are freed.
typedef struct BasreliefScene BasreliefScene;

// Makes frames and caches their patches. It has one frame at a time, and cannot be used until that is freed.
typedef struct BasreliefTessellator BasreliefTessellator;

// `BASRELIEF_OK` or a `BASRELIEF_ERROR_`. Treat any value that you do not know as a failure.
typedef int32_t BasreliefStatus;

// Your own arrays, tightly packed and apart from each other. Each is written from its start.
typedef struct BasreliefBuffers {
    // Set by `basrelief_buffers_init`.
    size_t struct_size;
    // Vertices that `positions` and each attribute have room for.
    size_t vertex_capacity;
    // Triangles that `indices` has room for.
    size_t triangle_capacity;
    // 3 floats a vertex, relative to `origin`.
    float *positions;
    // 3 indices a triangle.
    uint32_t *indices;
    // 3 floats a vertex, or NULL. They come from the height map, so they hold still as levels change.
    float *normals;
    // 2 floats a vertex, or NULL. The material's transform is applied.
    float *uvs;
    // 2 floats a vertex, or NULL. Only frames have them.
    float *lightmap_uvs;
    // 4 floats a vertex, as in glTF, or NULL.
    float *tangents;
    // Keep it near the camera in a large world. Pieces expanded from one origin meet exactly, even across frames.
    double origin[3];
    // The index of the first vertex, where the arrays are a range of larger ones. Every index must fit 32 bits.
    uint64_t first_index;
} BasreliefBuffers;

// What a light needs beside the camera's pieces. It never grows, so it has no init function.
typedef struct BasreliefShadowView {
    // The light's volume: 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` inside.
    const double *planes;
    // With 0, the light is a sun, and the volume is everything that can shade what the camera sees.
    size_t plane_count;
    // The direction towards a sun.
    double towards_sun[3];
} BasreliefShadowView;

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
    // Unless it is 0, the default, the lens is orthographic and shows this many world units from bottom to top.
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
    // Unless it is NULL, the view is the camera's image in this plane of 4 numbers, which counts as a clip plane too.
    const double *mirror;
    // The frame also holds what is in these, and the tolerance also bounds how far their shadows move.
    const struct BasreliefShadowView *shadow_views;
    // Elements in `shadow_views`.
    uint32_t shadow_view_count;
    // Tells apart cameras that share a tessellator. Deltas and streaming follow each channel from frame to frame.
    uint32_t channel;
    // Any `BASRELIEF_VIEW_` flags.
    uint64_t flags;
    // A streamed view's patches are spread over frames, so that at most about this many triangles appear in one. 0, the
    // default, sets no cap.
    size_t max_new_triangles;
    // The depth up to which shadows are drawn. Nothing is spent on those beyond it. The default is infinity.
    double shadow_distance;
} BasreliefView;

// A frame's counts.
typedef struct BasreliefFrameInfo {
    // Vertices that the camera needs.
    size_t vertex_count;
    // Triangles that the camera needs.
    size_t triangle_count;
    // Pieces that the camera or a shadow view needs.
    size_t piece_count;
    // The pieces with an index below this are those that the channel's last frame did not have.
    size_t appeared_count;
    // Pieces that the channel's last frame had and this one does not.
    size_t removed_count;
    // Patches that a streamed frame still lacks.
    size_t pending_patches;
    // The error reached, in pixels. Never below the truth.
    double error;
} BasreliefFrameInfo;

// A polygon of a scene. No value is used twice, even by another scene, and 0 is never used.
typedef struct BasreliefPolygonId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefPolygonId;

// A material of a scene. No value is used twice, even by another scene, and 0 is never used.
typedef struct BasreliefMaterialId {
    // For comparing and hashing.
    uint64_t value;
} BasreliefMaterialId;

// A patch, a seam or a plain polygon of a frame.
typedef struct BasreliefPiece {
    // The same from frame to frame, for as long as its triangles and material are.
    uint64_t id;
    // A seam between polygons belongs to the one whose material it takes.
    struct BasreliefPolygonId polygon;
    // It has one.
    struct BasreliefMaterialId material;
    // Its vertices.
    size_t vertex_count;
    // Its triangles.
    size_t triangle_count;
    // The lowest corner of a box around it, in world space.
    double low[3];
    // The highest corner of that box.
    double high[3];
    // 1 if the camera needs it, or else 0.
    uint32_t in_view;
    // Bit `i` is set if shadow view `i` needs it.
    uint32_t shadow_views;
} BasreliefPiece;

// What a map shows outside texture coordinates 0 to 1: a `BASRELIEF_WRAP_`.
typedef uint32_t BasreliefWrap;

// A surface moves along its normal by `(value - midlevel) * height_scale`, in world units.
typedef struct BasreliefMaterial {
    // Set by `basrelief_material_init`.
    size_t struct_size;
    // NULL, the default, gives a plain material.
    const struct BasreliefHeightMap *height_map;
    // The default is 0.05.
    double height_scale;
    // The default is 0.5.
    double midlevel;
    // The relief fades out over this width towards each edge shared with a plain face. The default is 0.
    double edge_fade;
    // The u axis, the v axis and the offset that texture coordinates are mapped by. The default changes nothing.
    double uv_transform[6];
    // Along u and along v. The default is `BASRELIEF_WRAP_REPEAT`.
    BasreliefWrap wrap[2];
    // Any `BASRELIEF_MATERIAL_` flags.
    uint64_t flags;
} BasreliefMaterial;

// A mesh's counts.
typedef struct BasreliefMeshInfo {
    // Its parts.
    size_t part_count;
    // Vertices in all the parts.
    size_t vertex_count;
    // Triangles in all the parts.
    size_t triangle_count;
    // No height sample is farther from the mesh than this, in world units.
    double error;
    // The tolerance used: the one given, the default, or the one that the cap on triangles allowed.
    double tolerance;
} BasreliefMeshInfo;

// One part of a mesh. Where two parts meet, their positions are bit-equal.
typedef struct BasreliefMeshPart {
    // 0 for a meshed map.
    struct BasreliefMaterialId material;
    // Its vertices.
    size_t vertex_count;
    // Its triangles.
    size_t triangle_count;
} BasreliefMeshPart;

// How much time is spent on removing triangles: a `BASRELIEF_EFFORT_`. Every effort meets the tolerance.
typedef uint32_t BasreliefEffort;

// How a map is meshed. A sample stands at `x = column * cell_size[0]`, `z = row * cell_size[1]`,
// `y = value * height_scale`.
typedef struct BasreliefMesherSettings {
    // Set by `basrelief_mesher_settings_init`.
    size_t struct_size;
    // A hard cap, which wins over the tolerance. 0, the default, sets none.
    size_t max_triangles;
    // The largest vertical distance from any sample to the mesh, in world units. The default is 0.5% of the map's
    // range, or 0 with a cap on triangles.
    double tolerance;
    // The default is 1.
    double height_scale;
    // The default is 1.
    double cell_size[2];
    // The longest edge, seen from above. 0, the default, sets no limit.
    double longest_edge;
    // Unless it is 0, a strip this deep hangs from the border.
    double skirt_depth;
    // Unless it is 0, the mesh is closed for printing, with a floor this far below its lowest sample.
    double base_thickness;
    // For the whole map.
    BasreliefEffort effort;
    // Any `BASRELIEF_MESHER_` flags.
    uint32_t flags;
} BasreliefMesherSettings;

// How a scene is baked.
typedef struct BasreliefBakeSettings {
    // Set by `basrelief_bake_settings_init`.
    size_t struct_size;
    // A hard cap, which wins over the tolerance. 0, the default, sets none.
    size_t max_triangles;
    // The largest distance from any height sample to the mesh, in world units. The default is 2% of the depth of the
    // shallowest relief, or 0 with a cap on triangles.
    double tolerance;
    // For each patch.
    BasreliefEffort effort;
    // There are none yet.
    uint32_t flags;
} BasreliefBakeSettings;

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
    // 3 floats a corner, for a curved surface. With NULL the relief stands square on the polygon.
    const float *normals;
    // 2 floats a corner. With NULL the texture coordinates are used.
    const float *lightmap_uvs;
    // To world space: the x, y and z axes, then the translation. It does not scale the relief's height.
    double transform[12];
    // Any `BASRELIEF_POLYGON_` flags.
    uint64_t flags;
} BasreliefPolygon;

// A half-line or a segment. Distances along it are in world units.
typedef struct BasreliefRay {
    // Set by `basrelief_ray_init`.
    size_t struct_size;
    // The default is the origin of the world.
    double origin[3];
    // Of any length but 0. The default is -z.
    double direction[3];
    // The default is 0. A ray that leaves a surface needs a little more, or it may hit its start.
    double near_distance;
    // The default is infinity.
    double far_distance;
    // Any `BASRELIEF_RAY_` flags.
    uint64_t flags;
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
    // The unit normal of the triangle that was hit, on its front side: the one to bounce off.
    double face_normal[3];
    // Texture coordinates, after the material's transform and before wrapping.
    double uv[2];
    // Lightmap coordinates.
    double lightmap_uv[2];
} BasreliefHit;

// How a tessellator works.
typedef struct BasreliefTessellatorSettings {
    // Set by `basrelief_tessellator_settings_init`.
    size_t struct_size;
    // The cache's budget. The default is 256 MiB.
    size_t cache_bytes;
    // For each patch.
    BasreliefEffort effort;
    // Any `BASRELIEF_TESSELLATOR_` flags.
    uint32_t flags;
    // Unless it is 0, the default, frames stream with no threads: each builds patches for about this many microseconds.
    uint64_t streaming_microseconds;
} BasreliefTessellatorSettings;

// The cache's counters, since the tessellator was made.
typedef struct BasreliefCacheStats {
    // Patches that were wanted and found. One that stays from frame to frame is not looked for again.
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
} BasreliefCacheStats;

// The map again.
#define BASRELIEF_WRAP_REPEAT 0

// The nearest border sample.
#define BASRELIEF_WRAP_CLAMP 1

// The map again, flipped each time.
#define BASRELIEF_WRAP_MIRROR 2

// Success.
#define BASRELIEF_OK 0

// A pointer is NULL or misaligned, a struct was not filled by its init function, or an index is out of range.
#define BASRELIEF_ERROR_ARGUMENT 1

// A setting is out of range or not finite.
#define BASRELIEF_ERROR_SETTING 2

// A height map is empty, or an edit leaves it.
#define BASRELIEF_ERROR_MAP 3

// A polygon is degenerate, not finite or without usable texture coordinates.
#define BASRELIEF_ERROR_POLYGON 4

// A camera has no direction, or an impossible projection.
#define BASRELIEF_ERROR_VIEW 5

// An id belongs to something that was removed, or to another scene.
#define BASRELIEF_ERROR_STALE_ID 6

// The input is past one of the limits on size.
#define BASRELIEF_ERROR_LIMIT 7

// A buffer has too little room.
#define BASRELIEF_ERROR_CAPACITY 8

// The scene or tessellator is held by a frame that has not been freed.
#define BASRELIEF_ERROR_BUSY 9

// A flag, constant or field comes from a later version than the library's.
#define BASRELIEF_ERROR_UNSUPPORTED 10

// A bug in basrelief. A scene or tessellator that was being changed gives this status until it is freed.
#define BASRELIEF_ERROR_INTERNAL 11

// Moves vertices and edges to where they fit best. The default.
#define BASRELIEF_EFFORT_BALANCED 0

// Only adds samples as vertices until the tolerance is met.
#define BASRELIEF_EFFORT_FAST 1

// Searches several times as long as the default, for the fewest triangles.
#define BASRELIEF_EFFORT_BEST 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `BASRELIEF_ABI_VERSION` of the library that is loaded.
uint32_t basrelief_abi_version(void);

// Sets every array to NULL and every number to 0.
BasreliefStatus basrelief_buffers_init(struct BasreliefBuffers *buffers, size_t size);

// Culls the scene, chooses its patches and closes its seams.
BasreliefStatus basrelief_frame_new(struct BasreliefTessellator *tessellator,
                                    const struct BasreliefScene *scene,
                                    const struct BasreliefView *view,
                                    struct BasreliefFrame **out);

// Frees a frame, and lets go of its scene and tessellator.
void basrelief_frame_free(struct BasreliefFrame *frame);

// Reads a frame's counts.
BasreliefStatus basrelief_frame_info(const struct BasreliefFrame *frame, struct BasreliefFrameInfo *out, size_t size);

// Writes all that the camera needs into your buffers.
BasreliefStatus basrelief_frame_expand(const struct BasreliefFrame *frame, const struct BasreliefBuffers *buffers);

// Describes the piece at `index`, which is below `piece_count`. The first call with one that is not below
// `appeared_count` lists all the pieces, which takes longer than the frame did.
BasreliefStatus basrelief_frame_piece(const struct BasreliefFrame *frame,
                                      size_t index,
                                      struct BasreliefPiece *out,
                                      size_t size);

// Writes the piece at `index` into your buffers.
BasreliefStatus basrelief_frame_expand_piece(const struct BasreliefFrame *frame,
                                             size_t index,
                                             const struct BasreliefBuffers *buffers);

// Writes the ids of the `removed_count` pieces that are gone. `ids` may be NULL if there are none.
BasreliefStatus basrelief_frame_removed(const struct BasreliefFrame *frame, uint64_t *ids, size_t capacity);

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

// Fills a material with the defaults.
BasreliefStatus basrelief_material_init(struct BasreliefMaterial *material, size_t size);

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

// Turns a whole height map into few triangles. `settings` may be NULL.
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

// Gives a polygon no corners and a transform that changes nothing.
BasreliefStatus basrelief_polygon_init(struct BasreliefPolygon *polygon, size_t size);

// Fills a ray with the defaults.
BasreliefStatus basrelief_ray_init(struct BasreliefRay *ray, size_t size);

// Finds where a ray first meets the displaced surface. Nothing is tessellated, and a miss is no error.
BasreliefStatus basrelief_scene_cast_ray(const struct BasreliefScene *scene,
                                         const struct BasreliefRay *ray,
                                         struct BasreliefHit *out,
                                         size_t size);

// Writes 1 if a ray meets the surface anywhere, or else 0. It stops at the first hit that it finds.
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

// Replaces a material on all its polygons, and with it any heights that were written. Cached patches stay useful where
// the height map is the same.
BasreliefStatus basrelief_scene_set_material(struct BasreliefScene *scene,
                                             struct BasreliefMaterialId id,
                                             const struct BasreliefMaterial *material);

// Removes a material that no polygon uses.
BasreliefStatus basrelief_scene_remove_material(struct BasreliefScene *scene, struct BasreliefMaterialId id);

// Overwrites `width * height` samples of a material's heights, from `column` and `row` on. NaN makes a hole. Only the
// patches over them are built again. Other holders of the height map keep the old samples, so the first edit copies it
// if there are any.
BasreliefStatus basrelief_scene_write_heights(struct BasreliefScene *scene,
                                              struct BasreliefMaterialId id,
                                              uint32_t column,
                                              uint32_t row,
                                              uint32_t width,
                                              uint32_t height,
                                              const float *values);

// Adds a polygon. `out` may be NULL.
BasreliefStatus basrelief_scene_add_polygon(struct BasreliefScene *scene,
                                            const struct BasreliefPolygon *polygon,
                                            struct BasreliefMaterialId material,
                                            struct BasreliefPolygonId *out);

// Replaces a polygon's shape and material, and keeps its id.
BasreliefStatus basrelief_scene_set_polygon(struct BasreliefScene *scene,
                                            struct BasreliefPolygonId id,
                                            const struct BasreliefPolygon *polygon,
                                            struct BasreliefMaterialId material);

// Gives a polygon a new transform of 12 numbers, as in `BasreliefPolygon`.
BasreliefStatus basrelief_scene_move_polygon(struct BasreliefScene *scene,
                                             struct BasreliefPolygonId id,
                                             const double *transform);

// Removes a polygon.
BasreliefStatus basrelief_scene_remove_polygon(struct BasreliefScene *scene, struct BasreliefPolygonId id);

// Why this thread's last failed call failed, as "subject: cause; remedy" in UTF-8. It is never NULL, and is valid until
// the thread's next failure.
const char *basrelief_last_error(void);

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

// Reads how much memory the channels keep from frame to frame, beside the cache. It is counted anew on each call.
BasreliefStatus basrelief_tessellator_cut_bytes(struct BasreliefTessellator *tessellator, size_t *out);

// Fills a view with the defaults.
BasreliefStatus basrelief_view_init(struct BasreliefView *view, size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BASRELIEF_H */
