// Adds gravel and rock layers to a hill and paints their weights, then views a world that comes from a height source.
// It compiles as C99 or C++.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "basrelief.h"

#define REQUIRE(condition, why)                                      \
    do {                                                             \
        if (!(condition)) {                                          \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, why); \
            exit(EXIT_FAILURE);                                      \
        }                                                            \
    } while (0)
#define TRY(call) REQUIRE((call) == BASRELIEF_OK, basrelief_last_error())

// The hill and the world have one sample per unit, and a layer has 8.
enum { HILL = 17, DETAIL = 8, WORLD = 65537 };

static BasreliefHeightMap *make_map(uint32_t side, float (*sample)(uint32_t column, uint32_t row)) {
    float values[HILL * HILL];
    for (uint32_t index = 0; index < side * side; index++) values[index] = sample(index % side, index / side);
    BasreliefHeightMap *map;
    TRY(basrelief_height_map_from_f32(side, side, values, &map));
    return map;
}

static BasreliefMaterialId add_ground(BasreliefScene *scene, const BasreliefMaterial *material, double side) {
    BasreliefMaterialId id;
    BasreliefPolygon polygon;
    TRY(basrelief_scene_add_material(scene, material, &id));
    TRY(basrelief_polygon_init(&polygon, sizeof polygon));
    polygon.ground[0] = polygon.ground[1] = side;
    TRY(basrelief_scene_add_polygon(scene, &polygon, id, NULL));
    return id;
}

static double ground_at(const BasreliefScene *scene, double x, double z) {
    BasreliefHit hit;
    TRY(basrelief_scene_ground_at(scene, x, z, &hit, sizeof hit));
    REQUIRE(hit.polygon.value != 0, "there is no ground");
    return hit.position[1];
}

static float hill(uint32_t column, uint32_t row) { return 0.25f * (float)column + 0.125f * (float)row; }
static float gravel(uint32_t column, uint32_t row) { return (float)((3 * column + 5 * row) % 8) / 7; }
static float rock(uint32_t column, uint32_t row) { return (float)(column * row) / 49; }
static float half(uint32_t column, uint32_t row) { return (void)column, (void)row, 0.5f; }

// Checks the ground's height against base plus layers, at each layer texel in a unit square.
static void check_sum(const BasreliefScene *scene, double left, double top, double of_gravel, double of_rock) {
    for (uint32_t index = 0; index < DETAIL * DETAIL; index++) {
        uint32_t column = index % DETAIL, row = index / DETAIL;
        double x = left + (column + 0.5) / DETAIL, z = top + (row + 0.5) / DETAIL;
        double sum = 0.25 * x + 0.125 * z;
        sum += of_gravel * (gravel(column, row) - 0.5) * 0.04 + of_rock * (rock(column, row) - 0.5) * 0.3;
        REQUIRE(fabs(ground_at(scene, x, z) - sum) < 1e-5, "the ground is not the sum of its layers");
    }
}

static void paint_a_hill(void) {
    BasreliefHeightMap *maps[] = {make_map(HILL, hill), make_map(DETAIL, gravel), make_map(DETAIL, rock),
                                  make_map(HILL, half)};
    const double high_up[] = {4, INFINITY, 0.5};
    BasreliefLayer layers[2];
    TRY(basrelief_layer_init(&layers[0], sizeof layers[0]));
    layers[0].heights = maps[1];
    layers[0].depth = 0.04;
    layers[0].weights = maps[3];
    TRY(basrelief_layer_init(&layers[1], sizeof layers[1]));
    layers[1].heights = maps[2];
    layers[1].depth = 0.3;
    layers[1].altitudes = high_up;

    BasreliefMaterial material;
    TRY(basrelief_material_init_terrain(&material, sizeof material));
    material.height_map = maps[0];
    material.layers = layers;
    material.layer_count = 2;
    material.layers_size[0] = material.layers_size[1] = HILL - 1;

    BasreliefScene *scene;
    TRY(basrelief_scene_new(&scene));
    BasreliefMaterialId id = add_ground(scene, &material, HILL - 1);
    for (int index = 0; index < 4; index++) basrelief_height_map_free(maps[index]);
    check_sum(scene, 2, 3, 0.5, 0);
    check_sum(scene, 14, 12, 0.5, 1);

    const float stroke[] = {1, 1, 1, 1};
    double before = ground_at(scene, 2.0625, 3.0625);
    TRY(basrelief_scene_write_weights(scene, id, 0, 2, 3, 2, 2, stroke));
    check_sum(scene, 2, 3, 1, 0);
    check_sum(scene, 3, 1, 0.5, 0);
    printf("painted  from %.3f to %.3f\n", before, ground_at(scene, 2.0625, 3.0625));

    REQUIRE(basrelief_scene_write_weights(scene, id, 1, 2, 3, 2, 2, stroke) == BASRELIEF_ERROR_MAP, "rock was painted");
    printf("refused  %s\n", basrelief_last_error());
    basrelief_scene_free(scene);
}

// The state changes only between library calls, and nothing streams, so the callbacks need no lock.
typedef struct Disk {
    int lacks_level_0;
    int releases;
} Disk;

// A slope, with a furrow along every odd column that only level 0 shows.
static float slope(uint32_t column, uint32_t row) { return (float)(column + 2 * row) / 1024; }
static float world(uint32_t column, uint32_t row) { return slope(column, row) - (float)(column % 2) / 4; }

static void bounds(void *context, const BasreliefHeightTile *tile, BasreliefTileBounds *out) {
    (void)context;
    out->low = slope(tile->first[0], tile->first[1]) - 0.25f;
    out->high = slope(tile->last[0], tile->last[1]);
    out->error = 0.25f;
}

static uint32_t along(const BasreliefHeightTile *tile, int axis, uint32_t index) {
    uint32_t sample = tile->first[axis] + index * tile->step;
    return sample < tile->last[axis] ? sample : tile->last[axis];
}

static int32_t fetch(void *context, const BasreliefHeightTile *tile, float *heights) {
    if (tile->level == 0 && ((const Disk *)context)->lacks_level_0) return 5;
    for (uint32_t row = 0; row < BASRELIEF_HEIGHT_TILE_SIDE; row++) {
        for (uint32_t column = 0; column < BASRELIEF_HEIGHT_TILE_SIDE; column++) {
            *heights++ = world(along(tile, 0, column), along(tile, 1, row));
        }
    }
    return 0;
}

static void release(void *context) { ((Disk *)context)->releases++; }

static BasreliefFrameInfo draw(BasreliefTessellator *tessellator, const BasreliefScene *scene) {
    BasreliefView view;
    TRY(basrelief_view_init(&view, sizeof view));
    view.width = 320;
    view.height = 200;
    view.eye[0] = view.eye[2] = 40000;
    view.eye[1] = slope(40000, 40000) + 2;
    view.forward[1] = -0.5;
    view.far_distance = 40;

    BasreliefFrame *frame;
    BasreliefFrameInfo info;
    TRY(basrelief_frame_new(tessellator, scene, &view, &frame));
    TRY(basrelief_frame_info(frame, &info, sizeof info));
    basrelief_frame_free(frame);
    return info;
}

static void stand_on_a_world(void) {
    Disk disk = {1, 0};
    BasreliefHeightSource source;
    BasreliefTiledHeights *heights;
    TRY(basrelief_height_source_init(&source, sizeof source));
    source.bounds = bounds;
    source.fetch = fetch;
    source.release = release;
    source.context = &disk;
    TRY(basrelief_tiled_heights_new(WORLD, WORLD, &source, &heights));
    TRY(basrelief_tiled_heights_set_cache_bytes(heights, 16 << 20));

    BasreliefMaterial material;
    BasreliefScene *scene;
    BasreliefTessellator *tessellator;
    TRY(basrelief_material_init_terrain(&material, sizeof material));
    material.tiled_heights = heights;
    TRY(basrelief_scene_new(&scene));
    TRY(basrelief_tessellator_new(NULL, &tessellator));
    BasreliefMaterialId id = add_ground(scene, &material, WORLD - 1);

    BasreliefFrameInfo coarse = draw(tessellator, scene);
    REQUIRE(coarse.triangle_count > 0 && coarse.error > 1, "a failed tile should give a coarser frame");
    REQUIRE(fabs(ground_at(scene, 40001, 39990) - slope(40001, 39990)) < 1e-4, "level 1 does not stand in");
    int errors = 0;
    for (; basrelief_tiled_heights_take_error(heights) == BASRELIEF_ERROR_SOURCE; errors++) {
        REQUIRE(strstr(basrelief_last_error(), "of level 0: its fetch returned 5"), basrelief_last_error());
    }
    REQUIRE(errors > 0, "the failure was not reported");
    printf("failed   %6zu triangles, error %.2f px\n", coarse.triangle_count, coarse.error);

    disk.lacks_level_0 = 0;
    TRY(basrelief_scene_retry_heights(scene, id));
    BasreliefFrameInfo fine = draw(tessellator, scene);
    REQUIRE(fine.triangle_count > coarse.triangle_count && fine.error <= 1, "the retry did not mend the frame");
    REQUIRE(fabs(ground_at(scene, 40001, 39990) - world(40001, 39990)) < 1e-4, "the furrow is missing");
    TRY(basrelief_tiled_heights_take_error(heights));
    printf("retried  %6zu triangles, error %.2f px\n", fine.triangle_count, fine.error);

    basrelief_tiled_heights_free(heights);
    basrelief_tessellator_free(tessellator);
    REQUIRE(disk.releases == 0, "the source was released while the scene held it");
    basrelief_scene_free(scene);
    REQUIRE(disk.releases == 1, "the source was not released once");
}

int main(void) {
    paint_a_hill();
    stand_on_a_world();
    return EXIT_SUCCESS;
}
