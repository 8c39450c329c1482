// Walks up to a tiled wall and uploads only the pieces that change, then dents the wall and bakes it. It compiles as
// C99 or C++.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "basrelief.h"

#define REQUIRE(condition, why)                                     \
    do {                                                            \
        if (!(condition)) {                                         \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, why); \
            exit(EXIT_FAILURE);                                     \
        }                                                           \
    } while (0)
#define TRY(call) REQUIRE((call) == BASRELIEF_OK, basrelief_last_error())

enum { SIDE = 128, TILE = 32, MOST_UPLOADS = 4096 };

// An engine would keep these in GPU memory.
typedef struct Upload {
    uint64_t id;
    BasreliefBuffers buffers;
} Upload;

static Upload uploads[MOST_UPLOADS];
static size_t upload_count;

static BasreliefBuffers allocate(size_t vertices, size_t triangles) {
    BasreliefBuffers buffers;
    TRY(basrelief_buffers_init(&buffers, sizeof buffers));
    buffers.vertex_capacity = vertices;
    buffers.triangle_capacity = triangles;
    buffers.positions = (float *)malloc(vertices * 3 * sizeof(float));
    buffers.uvs = (float *)malloc(vertices * 2 * sizeof(float));
    buffers.indices = (uint32_t *)malloc(triangles * 3 * sizeof(uint32_t));
    return buffers;
}

static void release(const BasreliefBuffers *buffers) {
    free(buffers->positions);
    free(buffers->uvs);
    free(buffers->indices);
}

static void forget(uint64_t id) {
    size_t index = 0;
    while (index < upload_count && uploads[index].id != id) index++;
    REQUIRE(index < upload_count, "a piece was removed that never appeared");
    release(&uploads[index].buffers);
    uploads[index] = uploads[--upload_count];
}

// Brings the uploads up to date with one frame.
static void draw(const char *label, BasreliefTessellator *tessellator, const BasreliefScene *scene,
                 const BasreliefView *view) {
    BasreliefFrame *frame;
    BasreliefFrameInfo info;
    TRY(basrelief_frame_new(tessellator, scene, view, &frame));
    TRY(basrelief_frame_info(frame, &info, sizeof info));

    uint64_t *removed = (uint64_t *)malloc(info.removed_count * sizeof(uint64_t));
    TRY(basrelief_frame_removed(frame, removed, info.removed_count));
    for (size_t index = 0; index < info.removed_count; index++) forget(removed[index]);
    free(removed);

    for (size_t index = 0; index < info.appeared_count; index++) {
        BasreliefPiece piece;
        TRY(basrelief_frame_piece(frame, index, &piece, sizeof piece));
        REQUIRE(upload_count < MOST_UPLOADS, "there is no room for more pieces");
        Upload *upload = &uploads[upload_count++];
        upload->id = piece.id;
        upload->buffers = allocate(piece.vertex_count, piece.triangle_count);
        TRY(basrelief_frame_expand_piece(frame, index, &upload->buffers));
    }
    basrelief_frame_free(frame);

    size_t held = 0;
    for (size_t index = 0; index < upload_count; index++) held += uploads[index].buffers.triangle_capacity;
    REQUIRE(held == info.triangle_count, "the deltas do not add up to the frame");
    printf("%-8s %6zu triangles, error %.2f px, %3zu pieces: %3zu new, %3zu gone\n", label, held, info.error,
           info.piece_count, info.appeared_count, info.removed_count);
}

// Square tiles, each a low dome.
static BasreliefHeightMap *make_tiles(void) {
    static uint16_t levels[SIDE * SIDE];
    for (int index = 0; index < SIDE * SIDE; index++) {
        int x = index % TILE, y = index / SIDE % TILE;
        levels[index] = (uint16_t)(x * (TILE - 1 - x) * y * (TILE - 1 - y));
    }
    BasreliefHeightMap *map;
    TRY(basrelief_height_map_from_u16(SIDE, SIDE, levels, &map));
    return map;
}

static BasreliefMaterialId add_wall(BasreliefScene *scene, const BasreliefHeightMap *tiles) {
    BasreliefMaterial material;
    BasreliefMaterialId id;
    TRY(basrelief_material_init(&material, sizeof material));
    material.height_map = tiles;
    material.height_scale = 0.1;
    TRY(basrelief_scene_add_material(scene, &material, &id));

    const float positions[] = {0, 0, 0, 4, 0, 0, 4, 2, 0, 0, 2, 0};
    const float uvs[] = {0, 1, 2, 1, 2, 0, 0, 0};
    BasreliefPolygon wall;
    TRY(basrelief_polygon_init(&wall, sizeof wall));
    wall.corner_count = 4;
    wall.positions = positions;
    wall.uvs = uvs;
    TRY(basrelief_scene_add_polygon(scene, &wall, id, NULL));
    return id;
}

// Flattens 8x8 samples where the camera looks.
static void shoot(BasreliefScene *scene, const BasreliefView *view) {
    BasreliefRay ray;
    BasreliefHit before, after;
    TRY(basrelief_ray_init(&ray, sizeof ray));
    memcpy(ray.origin, view->eye, sizeof ray.origin);
    memcpy(ray.direction, view->forward, sizeof ray.direction);
    TRY(basrelief_scene_cast_ray(scene, &ray, &before, sizeof before));
    REQUIRE(before.polygon.value != 0, "the shot missed");

    const float dent[8 * 8] = {0};
    uint32_t column = (uint32_t)(before.uv[0] * SIDE) % SIDE, row = (uint32_t)(before.uv[1] * SIDE) % SIDE;
    TRY(basrelief_scene_write_heights(scene, before.material, column - 4, row - 4, 8, 8, dent));
    TRY(basrelief_scene_cast_ray(scene, &ray, &after, sizeof after));
    REQUIRE(after.distance > before.distance, "the shot left no dent");
    printf("shot     at %.3f, which left a dent %.3f deep\n", before.distance, after.distance - before.distance);
}

static void report_mesh(const char *label, BasreliefMesh *mesh) {
    BasreliefMeshInfo info;
    TRY(basrelief_mesh_info(mesh, &info, sizeof info));
    BasreliefBuffers buffers = allocate(info.vertex_count, info.triangle_count);
    TRY(basrelief_mesh_copy_part(mesh, 0, &buffers));
    printf("%-8s %6zu triangles, error %.4f of %.4f\n", label, info.triangle_count, info.error, info.tolerance);
    release(&buffers);
    basrelief_mesh_free(mesh);
}

int main(void) {
    REQUIRE(basrelief_abi_version() >= BASRELIEF_ABI_VERSION, "the library is older than its header");
    BasreliefHeightMap *tiles = make_tiles();
    BasreliefScene *scene;
    BasreliefTessellator *tessellator;
    TRY(basrelief_scene_new(&scene));
    TRY(basrelief_tessellator_new(NULL, &tessellator));
    BasreliefMaterialId material = add_wall(scene, tiles);

    BasreliefView view;
    TRY(basrelief_view_init(&view, sizeof view));
    view.width = 1280;
    view.height = 720;
    view.eye[0] = view.eye[1] = 1.25;
    for (view.eye[2] = 6; view.eye[2] > 2; view.eye[2] -= 1) draw("walk", tessellator, scene, &view);
    draw("stop", tessellator, scene, &view);
    shoot(scene, &view);
    draw("dent", tessellator, scene, &view);

    BasreliefMesh *mesh;
    TRY(basrelief_mesh_from_scene(scene, NULL, &mesh));
    report_mesh("bake", mesh);

    BasreliefMesherSettings settings;
    TRY(basrelief_mesher_settings_init(&settings, sizeof settings));
    settings.height_scale = 10;
    settings.tolerance = 0.25;
    settings.flags = BASRELIEF_MESHER_UVS;
    TRY(basrelief_mesh_from_map(tiles, &settings, &mesh));
    report_mesh("terrain", mesh);

    REQUIRE(basrelief_scene_remove_material(scene, material) != BASRELIEF_OK, "a material in use was removed");
    printf("refused  %s\n", basrelief_last_error());

    while (upload_count > 0) forget(uploads[0].id);
    basrelief_height_map_free(tiles);
    basrelief_scene_free(scene);
    basrelief_tessellator_free(tessellator);
    return EXIT_SUCCESS;
}
