// The header of ABI version 1, without its comments. A program built with it must run with every later library.

#ifndef BASRELIEF_H
#define BASRELIEF_H

#include <stddef.h>
#include <stdint.h>

#define BASRELIEF_ABI_VERSION 1

#define BASRELIEF_MATERIAL_TERRAIN 1

#define BASRELIEF_MATERIAL_SEE_THROUGH 2

#define BASRELIEF_DEFAULT_TOLERANCE -1.0

#define BASRELIEF_MESHER_NORMALS 1

#define BASRELIEF_MESHER_UVS 2

#define BASRELIEF_MESHER_LOCKED_BORDERS 4

#define BASRELIEF_POLYGON_TOLERANT 1

#define BASRELIEF_RAY_FRONT_FACES_ONLY 1

#define BASRELIEF_TESSELLATOR_STREAMING 1

#define BASRELIEF_VIEW_NO_DETAIL 1

#define BASRELIEF_VIEW_NO_CULLING 2

#define BASRELIEF_VIEW_OCCLUSION 4

#define BASRELIEF_VIEW_PREFILTER 8

#define BASRELIEF_VIEW_TWO_SIDED_SHADOWS 16

typedef struct BasreliefFrame BasreliefFrame;

typedef struct BasreliefHeightMap BasreliefHeightMap;

typedef struct BasreliefMesh BasreliefMesh;

typedef struct BasreliefScene BasreliefScene;

typedef struct BasreliefTessellator BasreliefTessellator;

typedef int32_t BasreliefStatus;

typedef struct BasreliefBuffers {
    size_t struct_size;
    size_t vertex_capacity;
    size_t triangle_capacity;
    float *positions;
    uint32_t *indices;
    float *normals;
    float *uvs;
    float *lightmap_uvs;
    float *tangents;
    double origin[3];
    uint64_t first_index;
} BasreliefBuffers;

typedef struct BasreliefShadowView {
    const double *planes;
    size_t plane_count;
    double towards_sun[3];
} BasreliefShadowView;

typedef struct BasreliefView {
    size_t struct_size;
    double eye[3];
    double forward[3];
    double up[3];
    uint32_t width;
    uint32_t height;
    double fov_degrees;
    double orthographic_height;
    double near_distance;
    double far_distance;
    double pixel_error;
    size_t max_triangles;
    const double *clip_planes;
    size_t clip_plane_count;
    const double *mirror;
    const struct BasreliefShadowView *shadow_views;
    uint32_t shadow_view_count;
    uint32_t channel;
    uint64_t flags;
    size_t max_new_triangles;
    double shadow_distance;
} BasreliefView;

typedef struct BasreliefFrameInfo {
    size_t vertex_count;
    size_t triangle_count;
    size_t piece_count;
    size_t appeared_count;
    size_t removed_count;
    size_t pending_patches;
    double error;
} BasreliefFrameInfo;

typedef struct BasreliefPolygonId {
    uint64_t value;
} BasreliefPolygonId;

typedef struct BasreliefMaterialId {
    uint64_t value;
} BasreliefMaterialId;

typedef struct BasreliefPiece {
    uint64_t id;
    struct BasreliefPolygonId polygon;
    struct BasreliefMaterialId material;
    size_t vertex_count;
    size_t triangle_count;
    double low[3];
    double high[3];
    uint32_t in_view;
    uint32_t shadow_views;
} BasreliefPiece;

typedef uint32_t BasreliefWrap;

typedef struct BasreliefMaterial {
    size_t struct_size;
    const struct BasreliefHeightMap *height_map;
    double height_scale;
    double midlevel;
    double edge_fade;
    double uv_transform[6];
    BasreliefWrap wrap[2];
    uint64_t flags;
} BasreliefMaterial;

typedef struct BasreliefMeshInfo {
    size_t part_count;
    size_t vertex_count;
    size_t triangle_count;
    double error;
    double tolerance;
} BasreliefMeshInfo;

typedef struct BasreliefMeshPart {
    struct BasreliefMaterialId material;
    size_t vertex_count;
    size_t triangle_count;
} BasreliefMeshPart;

typedef uint32_t BasreliefEffort;

typedef struct BasreliefMesherSettings {
    size_t struct_size;
    size_t max_triangles;
    double tolerance;
    double height_scale;
    double cell_size[2];
    double longest_edge;
    double skirt_depth;
    double base_thickness;
    BasreliefEffort effort;
    uint32_t flags;
} BasreliefMesherSettings;

typedef struct BasreliefBakeSettings {
    size_t struct_size;
    size_t max_triangles;
    double tolerance;
    BasreliefEffort effort;
    uint32_t flags;
} BasreliefBakeSettings;

typedef struct BasreliefPolygon {
    size_t struct_size;
    size_t corner_count;
    const float *positions;
    const float *uvs;
    const float *normals;
    const float *lightmap_uvs;
    double transform[12];
    uint64_t flags;
} BasreliefPolygon;

typedef struct BasreliefRay {
    size_t struct_size;
    double origin[3];
    double direction[3];
    double near_distance;
    double far_distance;
    uint64_t flags;
} BasreliefRay;

typedef struct BasreliefHit {
    struct BasreliefPolygonId polygon;
    struct BasreliefMaterialId material;
    double distance;
    double position[3];
    double normal[3];
    double face_normal[3];
    double uv[2];
    double lightmap_uv[2];
} BasreliefHit;

typedef struct BasreliefTessellatorSettings {
    size_t struct_size;
    size_t cache_bytes;
    BasreliefEffort effort;
    uint32_t flags;
    uint64_t streaming_microseconds;
} BasreliefTessellatorSettings;

typedef struct BasreliefCacheStats {
    uint64_t hits;
    uint64_t misses;
    uint64_t evictions;
    size_t patches;
    size_t triangles;
    size_t bytes;
    size_t peak_bytes;
} BasreliefCacheStats;

#define BASRELIEF_WRAP_REPEAT 0

#define BASRELIEF_WRAP_CLAMP 1

#define BASRELIEF_WRAP_MIRROR 2

#define BASRELIEF_OK 0

#define BASRELIEF_ERROR_ARGUMENT 1

#define BASRELIEF_ERROR_SETTING 2

#define BASRELIEF_ERROR_MAP 3

#define BASRELIEF_ERROR_POLYGON 4

#define BASRELIEF_ERROR_VIEW 5

#define BASRELIEF_ERROR_STALE_ID 6

#define BASRELIEF_ERROR_LIMIT 7

#define BASRELIEF_ERROR_CAPACITY 8

#define BASRELIEF_ERROR_BUSY 9

#define BASRELIEF_ERROR_UNSUPPORTED 10

#define BASRELIEF_ERROR_INTERNAL 11

#define BASRELIEF_EFFORT_BALANCED 0

#define BASRELIEF_EFFORT_FAST 1

#define BASRELIEF_EFFORT_BEST 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

uint32_t basrelief_abi_version(void);

BasreliefStatus basrelief_buffers_init(struct BasreliefBuffers *buffers, size_t size);

BasreliefStatus basrelief_frame_new(struct BasreliefTessellator *tessellator,
                                    const struct BasreliefScene *scene,
                                    const struct BasreliefView *view,
                                    struct BasreliefFrame **out);

void basrelief_frame_free(struct BasreliefFrame *frame);

BasreliefStatus basrelief_frame_info(const struct BasreliefFrame *frame, struct BasreliefFrameInfo *out, size_t size);

BasreliefStatus basrelief_frame_expand(const struct BasreliefFrame *frame, const struct BasreliefBuffers *buffers);

BasreliefStatus basrelief_frame_piece(const struct BasreliefFrame *frame,
                                      size_t index,
                                      struct BasreliefPiece *out,
                                      size_t size);

BasreliefStatus basrelief_frame_expand_piece(const struct BasreliefFrame *frame,
                                             size_t index,
                                             const struct BasreliefBuffers *buffers);

BasreliefStatus basrelief_frame_removed(const struct BasreliefFrame *frame, uint64_t *ids, size_t capacity);

BasreliefStatus basrelief_height_map_from_f32(uint32_t width,
                                              uint32_t height,
                                              const float *values,
                                              struct BasreliefHeightMap **out);

BasreliefStatus basrelief_height_map_from_u16(uint32_t width,
                                              uint32_t height,
                                              const uint16_t *values,
                                              struct BasreliefHeightMap **out);

BasreliefStatus basrelief_height_map_from_u8(uint32_t width,
                                             uint32_t height,
                                             const uint8_t *values,
                                             struct BasreliefHeightMap **out);

void basrelief_height_map_free(struct BasreliefHeightMap *map);

BasreliefStatus basrelief_material_init(struct BasreliefMaterial *material, size_t size);

BasreliefStatus basrelief_mesh_info(const struct BasreliefMesh *mesh, struct BasreliefMeshInfo *out, size_t size);

BasreliefStatus basrelief_mesh_part(const struct BasreliefMesh *mesh,
                                    size_t index,
                                    struct BasreliefMeshPart *out,
                                    size_t size);

BasreliefStatus basrelief_mesh_copy_part(const struct BasreliefMesh *mesh,
                                         size_t index,
                                         const struct BasreliefBuffers *buffers);

void basrelief_mesh_free(struct BasreliefMesh *mesh);

BasreliefStatus basrelief_mesher_settings_init(struct BasreliefMesherSettings *settings, size_t size);

BasreliefStatus basrelief_mesh_from_map(const struct BasreliefHeightMap *map,
                                        const struct BasreliefMesherSettings *settings,
                                        struct BasreliefMesh **out);

BasreliefStatus basrelief_bake_settings_init(struct BasreliefBakeSettings *settings, size_t size);

BasreliefStatus basrelief_mesh_from_scene(const struct BasreliefScene *scene,
                                          const struct BasreliefBakeSettings *settings,
                                          struct BasreliefMesh **out);

BasreliefStatus basrelief_polygon_init(struct BasreliefPolygon *polygon, size_t size);

BasreliefStatus basrelief_ray_init(struct BasreliefRay *ray, size_t size);

BasreliefStatus basrelief_scene_cast_ray(const struct BasreliefScene *scene,
                                         const struct BasreliefRay *ray,
                                         struct BasreliefHit *out,
                                         size_t size);

BasreliefStatus basrelief_scene_is_blocked(const struct BasreliefScene *scene,
                                           const struct BasreliefRay *ray,
                                           uint32_t *out);

BasreliefStatus basrelief_scene_ground_at(const struct BasreliefScene *scene,
                                          double x,
                                          double z,
                                          struct BasreliefHit *out,
                                          size_t size);

BasreliefStatus basrelief_scene_new(struct BasreliefScene **out);

void basrelief_scene_free(struct BasreliefScene *scene);

BasreliefStatus basrelief_scene_add_material(struct BasreliefScene *scene,
                                             const struct BasreliefMaterial *material,
                                             struct BasreliefMaterialId *out);

BasreliefStatus basrelief_scene_set_material(struct BasreliefScene *scene,
                                             struct BasreliefMaterialId id,
                                             const struct BasreliefMaterial *material);

BasreliefStatus basrelief_scene_remove_material(struct BasreliefScene *scene, struct BasreliefMaterialId id);

BasreliefStatus basrelief_scene_write_heights(struct BasreliefScene *scene,
                                              struct BasreliefMaterialId id,
                                              uint32_t column,
                                              uint32_t row,
                                              uint32_t width,
                                              uint32_t height,
                                              const float *values);

BasreliefStatus basrelief_scene_add_polygon(struct BasreliefScene *scene,
                                            const struct BasreliefPolygon *polygon,
                                            struct BasreliefMaterialId material,
                                            struct BasreliefPolygonId *out);

BasreliefStatus basrelief_scene_set_polygon(struct BasreliefScene *scene,
                                            struct BasreliefPolygonId id,
                                            const struct BasreliefPolygon *polygon,
                                            struct BasreliefMaterialId material);

BasreliefStatus basrelief_scene_move_polygon(struct BasreliefScene *scene,
                                             struct BasreliefPolygonId id,
                                             const double *transform);

BasreliefStatus basrelief_scene_remove_polygon(struct BasreliefScene *scene, struct BasreliefPolygonId id);

const char *basrelief_last_error(void);

BasreliefStatus basrelief_tessellator_settings_init(struct BasreliefTessellatorSettings *settings, size_t size);

BasreliefStatus basrelief_tessellator_new(const struct BasreliefTessellatorSettings *settings,
                                          struct BasreliefTessellator **out);

void basrelief_tessellator_free(struct BasreliefTessellator *tessellator);

BasreliefStatus basrelief_tessellator_warm(struct BasreliefTessellator *tessellator,
                                           const struct BasreliefScene *scene,
                                           const struct BasreliefView *view);

BasreliefStatus basrelief_tessellator_close_channel(struct BasreliefTessellator *tessellator, uint32_t channel);

BasreliefStatus basrelief_tessellator_cache_stats(struct BasreliefTessellator *tessellator,
                                                  struct BasreliefCacheStats *out,
                                                  size_t size);

BasreliefStatus basrelief_tessellator_cut_bytes(struct BasreliefTessellator *tessellator, size_t *out);

BasreliefStatus basrelief_view_init(struct BasreliefView *view, size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BASRELIEF_H */
