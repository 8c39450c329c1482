// Draws tumbling crates the way an engine would: with its own worker threads and matrices, a pack, and snapshots that
// are read on a render thread. It needs POSIX threads, and compiles as C99 or C++.

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "basrelief.h"

#define REQUIRE(condition, why)                                     \
    do {                                                            \
        if (!(condition)) {                                         \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, why); \
            exit(EXIT_FAILURE);                                     \
        }                                                           \
    } while (0)
#define TRY(call) REQUIRE((call) == BASRELIEF_OK, basrelief_last_error())

enum { SIDE = 64, PLANK = 16, CRATES = 40, STEPS = 12, WORKERS = 2, QUEUE_ROOM = 8, MOST_DRAWS = 1 << 14 };

// Carries tasks to the workers, and snapshots to the render thread. NULL ends a thread.
typedef struct Queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void *items[QUEUE_ROOM];
    size_t pushed, popped;
} Queue;

static Queue tasks = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, {NULL}, 0, 0};
static Queue snapshots = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, {NULL}, 0, 0};

static void push(Queue *queue, void *item) {
    pthread_mutex_lock(&queue->lock);
    while (queue->pushed - queue->popped == QUEUE_ROOM) pthread_cond_wait(&queue->changed, &queue->lock);
    queue->items[queue->pushed++ % QUEUE_ROOM] = item;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static void *pop(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (queue->pushed == queue->popped) pthread_cond_wait(&queue->changed, &queue->lock);
    void *item = queue->items[queue->popped++ % QUEUE_ROOM];
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return item;
}

// Never blocks, since the queue can hold all the tasks that the library may have outstanding.
static void spawn(void *queue, BasreliefTask *task) { push((Queue *)queue, task); }

static void *work(void *queue) {
    for (void *task; (task = pop((Queue *)queue));) TRY(basrelief_task_run((BasreliefTask *)task));
    return NULL;
}

// The render thread.

typedef struct Vertex {
    float position[3];
    float normal[3];
    uint32_t color;
    float uv[2];
} Vertex;

typedef struct Renderer {
    BasreliefPiece draws[MOST_DRAWS];
    size_t draw_count, moves, switches, shared, patches;
} Renderer;

static BasreliefPiece *find(Renderer *renderer, uint64_t id) {
    size_t index = 0;
    while (index < renderer->draw_count && renderer->draws[index].id != id) index++;
    REQUIRE(index < renderer->draw_count, "a piece changed that never appeared");
    return &renderer->draws[index];
}

// Computes a position as a vertex shader would, up to rounding. docs/own-engine.md has the exact arithmetic.
static float expand(const BasreliefCompactPatch *patch, size_t vertex, int axis) {
    const BasreliefPatchPlacement *place = &patch->placement;
    float column, row, height;
    if (vertex < patch->lattice_count) {
        uint32_t word = patch->lattice[vertex], mask = (1u << place->bits) - 1;
        column = (float)(word & mask);
        row = (float)(word >> place->bits & mask);
        height = place->step * (float)(word >> 2 * place->bits);
    } else {
        const float *loose = &patch->loose[3 * (vertex - patch->lattice_count)];
        column = loose[0];
        row = loose[1];
        height = place->scale * loose[2];
    }
    float direction = place->direction[axis] + place->turn_column[axis] * column + place->turn_row[axis] * row;
    float base = place->corner[axis] + place->along_column[axis] * column + place->along_row[axis] * row;
    return base + direction * (place->low + height);
}

// Checks a piece's compact form against its expanded form.
static void compare_patch(const BasreliefFrame *frame, size_t index, const BasreliefBuffers *expanded) {
    BasreliefCompactPatch patch;
    TRY(basrelief_frame_patch(frame, index, expanded->origin, &patch, sizeof patch));
    uint32_t *indices = (uint32_t *)malloc(expanded->triangle_capacity * 3 * sizeof(uint32_t));
    TRY(basrelief_frame_patch_triangles(frame, index, indices, expanded->triangle_capacity));
    for (size_t at = 0; at < 3 * expanded->triangle_capacity; at++) {
        size_t corner = patch.placement.is_flipped ? at - at % 3 + (3 - at % 3) % 3 : at;
        const float *wanted = ((const Vertex *)expanded->vertices)[expanded->short_indices[at]].position;
        for (int axis = 0; axis < 3; axis++) {
            REQUIRE(fabsf(expand(&patch, indices[corner], axis) - wanted[axis]) < 1e-4f, "a compact patch differs");
        }
    }
    free(indices);
}

// An engine would write into mapped GPU memory, and keep the mesh while any piece has its mesh key.
static void upload(Renderer *renderer, const BasreliefFrame *frame, size_t index, const BasreliefPiece *piece) {
    Vertex *vertices = (Vertex *)malloc(piece->vertex_count * sizeof(Vertex));
    BasreliefBuffers buffers;
    TRY(basrelief_buffers_init(&buffers, sizeof buffers));
    buffers.vertex_capacity = piece->vertex_count;
    buffers.triangle_capacity = piece->triangle_count;
    buffers.vertices = vertices;
    buffers.vertex_stride = sizeof(Vertex);
    buffers.positions = vertices->position;
    buffers.normals = vertices->normal;
    buffers.uvs = vertices->uv;
    buffers.short_indices = (uint16_t *)malloc(piece->triangle_count * 3 * sizeof(uint16_t));
    buffers.flags = BASRELIEF_BUFFERS_UNPLACED;
    TRY(basrelief_frame_expand_piece(frame, index, &buffers));
    if (piece->is_patch) {
        compare_patch(frame, index, &buffers);
        renderer->patches++;
    }
    free(buffers.short_indices);
    free(vertices);
}

static void refresh(Renderer *renderer, const BasreliefFrame *frame, size_t first, size_t count) {
    for (size_t index = first; index < first + count; index++) {
        BasreliefPiece piece;
        TRY(basrelief_frame_piece(frame, index, &piece, sizeof piece));
        *find(renderer, piece.id) = piece;
    }
}

static void follow(Renderer *renderer, const BasreliefFrame *frame) {
    BasreliefFrameInfo info;
    TRY(basrelief_frame_info(frame, &info, sizeof info));

    uint64_t *removed = (uint64_t *)malloc(info.removed_count * sizeof(uint64_t));
    TRY(basrelief_frame_removed(frame, removed, info.removed_count));
    for (size_t index = 0; index < info.removed_count; index++) {
        BasreliefPiece *gone = find(renderer, removed[index]);
        *gone = renderer->draws[--renderer->draw_count];
    }
    free(removed);

    for (size_t index = 0; index < info.appeared_count; index++) {
        REQUIRE(renderer->draw_count < MOST_DRAWS, "there is no room for more pieces");
        BasreliefPiece *piece = &renderer->draws[renderer->draw_count++], *twin = renderer->draws;
        TRY(basrelief_frame_piece(frame, index, piece, sizeof *piece));
        while (twin->mesh_key != piece->mesh_key) twin++;
        if (twin == piece) upload(renderer, frame, index, piece);
        renderer->shared += twin != piece;
    }
    refresh(renderer, frame, info.first_moved, info.moved_count);
    refresh(renderer, frame, info.first_switched, info.switched_count);
    renderer->moves += info.moved_count;
    renderer->switches += info.switched_count;

    size_t drawn = 0;
    for (size_t index = 0; index < renderer->draw_count; index++) {
        drawn += renderer->draws[index].in_view * renderer->draws[index].triangle_count;
    }
    REQUIRE(drawn == info.triangle_count && renderer->draw_count == info.piece_count, "the deltas do not add up");
}

static void *render(void *renderer) {
    for (BasreliefFrame *snapshot; (snapshot = (BasreliefFrame *)pop(&snapshots));) {
        follow((Renderer *)renderer, snapshot);
        basrelief_frame_free(snapshot);
    }
    return NULL;
}

// The game's thread.

typedef struct Game {
    BasreliefScene *scene;
    BasreliefTessellator *tessellator;
    BasreliefJobSystem *this_thread;
    BasreliefFrame *frame;
    BasreliefInstanceId crates[CRATES];
    BasreliefView view;
    BasreliefShadowView sun;
    double world_to_view[16];
} Game;

// Column-major, with reversed infinite depth.
static const double PROJECTION[16] = {0.97, 0, 0, 0, 0, 1.73, 0, 0, 0, 0, 0, -1, 0, 0, 0.1, 0};

static void aim(Game *game, int step) {
    for (int index = 0; index < 16; index++) game->world_to_view[index] = index % 5 == 0;
    game->world_to_view[13] = -1.7;
    game->world_to_view[14] = 0.3 * step - 4;
}

// Each crate is farther off than the last, and spins.
static void place(int crate, int step, double transform[12]) {
    double turn = crate + 0.05 * step, x = crate % 2 ? 1.5 : -1.5, z = -0.2 * crate * crate - crate;
    const double columns[12] = {cos(turn), sin(turn), 0, -sin(turn), cos(turn), 0, 0, 0, 1, x, 1.5, z};
    for (int index = 0; index < 12; index++) transform[index] = columns[index];
}

static BasreliefMaterialId add_planks(BasreliefScene *scene) {
    static uint8_t levels[SIDE * SIDE];
    for (int index = 0; index < SIDE * SIDE; index++) {
        int x = index % PLANK;
        levels[index] = (uint8_t)(3 * x * (PLANK - x) + index / SIDE % 8 * 4);
    }
    BasreliefHeightMap *map;
    BasreliefMaterial material;
    BasreliefMaterialId id;
    TRY(basrelief_height_map_from_u8(SIDE, SIDE, levels, &map));
    TRY(basrelief_material_init(&material, sizeof material));
    material.height_map = map;
    TRY(basrelief_scene_add_material(scene, &material, &id));
    basrelief_height_map_free(map);
    return id;
}

static void add_floor(BasreliefScene *scene, BasreliefMaterialId planks) {
    const float positions[] = {-4, 0, 4, 4, 0, 4, 4, 0, -4, -4, 0, -4}, uvs[] = {0, 4, 4, 4, 4, 0, 0, 0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    BasreliefShape shape;
    TRY(basrelief_shape_init(&shape, sizeof shape));
    shape.vertex_count = 4;
    shape.positions = positions;
    shape.uvs = uvs;
    shape.index_count = 6;
    shape.indices = indices;
    shape.polygon_count = 2;
    shape.material = planks;

    BasreliefModel *model;
    BasreliefModelId id;
    TRY(basrelief_model_new(&shape, &model));
    TRY(basrelief_scene_add_model(scene, model, &id));
    basrelief_model_free(model);
}

static BasreliefPrototypeId add_cube(BasreliefScene *scene, BasreliefMaterialId planks) {
    const uint32_t corner_counts[6] = {4, 4, 4, 4, 4, 4};
    float positions[24][3], uvs[24][2];
    uint32_t indices[24];
    for (uint32_t vertex = 0; vertex < 24; vertex++) {
        uint32_t axis = vertex / 8;
        float side = vertex / 4 % 2 ? 1.0f : -1.0f, u = (float)((vertex + 1) / 2 % 2), v = (float)(vertex / 2 % 2);
        positions[vertex][axis] = side / 2;
        positions[vertex][(axis + 1) % 3] = side * (u - 0.5f);
        positions[vertex][(axis + 2) % 3] = v - 0.5f;
        uvs[vertex][0] = u;
        uvs[vertex][1] = v;
        indices[vertex] = vertex;
    }
    BasreliefShape shape;
    TRY(basrelief_shape_init(&shape, sizeof shape));
    shape.vertex_count = shape.index_count = 24;
    shape.positions = (const float *)positions;
    shape.uvs = (const float *)uvs;
    shape.indices = indices;
    shape.polygon_count = 6;
    shape.corner_counts = corner_counts;
    shape.material = planks;

    BasreliefPrototype *prototype;
    BasreliefPrototypeId id;
    TRY(basrelief_prototype_new(&shape, &prototype));
    TRY(basrelief_scene_add_prototype(scene, prototype, &id));
    basrelief_prototype_free(prototype);
    return id;
}

// A game would build the pack with its other assets, and ship the bytes as a file.
static void add_pack(Game *game) {
    BasreliefPackSettings settings;
    BasreliefPackInfo info;
    BasreliefPack *built, *loaded;
    TRY(basrelief_pack_settings_init(&settings, sizeof settings));
    settings.effort = BASRELIEF_EFFORT_FAST;
    TRY(basrelief_pack_from_scene(game->scene, &settings, &built));
    TRY(basrelief_pack_info(built, &info, sizeof info));

    BasreliefStatus cut_short = basrelief_pack_from_bytes(info.bytes, info.byte_count / 2, &loaded);
    REQUIRE(cut_short == BASRELIEF_ERROR_CORRUPT, "half a pack was taken");
    TRY(basrelief_pack_from_bytes(info.bytes, info.byte_count, &loaded));
    TRY(basrelief_tessellator_add_pack(game->tessellator, loaded));
    printf("pack     %zu meshes in %zu bytes\n", info.mesh_count, info.byte_count);
    basrelief_pack_free(built);
    basrelief_pack_free(loaded);
}

// The loading screen. The workers help with it.
static void load(void *context) {
    Game *game = (Game *)context;
    BasreliefMaterialId planks = add_planks(game->scene);
    add_floor(game->scene, planks);
    BasreliefPrototypeId cube = add_cube(game->scene, planks);
    for (int crate = 0; crate < CRATES; crate++) {
        double transform[12];
        place(crate, 0, transform);
        TRY(basrelief_scene_add_instance(game->scene, cube, transform, &game->crates[crate]));
    }
    add_pack(game);

    BasreliefCacheStats stats;
    TRY(basrelief_tessellator_warm(game->tessellator, game->scene, &game->view));
    TRY(basrelief_tessellator_cache_stats(game->tessellator, &stats, sizeof stats));
    REQUIRE(stats.unpacked > 0, "the pack was not used");
}

static void start(Game *game) {
    BasreliefTessellatorSettings settings;
    TRY(basrelief_tessellator_settings_init(&settings, sizeof settings));
    settings.spawn = spawn;
    settings.spawn_context = &tasks;
    settings.streaming_tasks = WORKERS;
    TRY(basrelief_tessellator_new(&settings, &game->tessellator));
    TRY(basrelief_scene_new(&game->scene));

    TRY(basrelief_view_init(&game->view, sizeof game->view));
    game->view.width = 1280;
    game->view.height = 720;
    game->view.view_matrix = game->world_to_view;
    game->view.projection_matrix = PROJECTION;
    game->sun.towards_sun[1] = game->sun.towards_sun[2] = 1;
    game->view.shadow_views = &game->sun;
    game->view.shadow_view_count = 1;
    aim(game, 0);

    BasreliefJobSystem *jobs;
    TRY(basrelief_job_system_new(WORKERS, spawn, &tasks, &jobs));
    TRY(basrelief_job_system_run(jobs, load, game));
    basrelief_job_system_free(jobs);
    TRY(basrelief_job_system_new(0, NULL, NULL, &game->this_thread));
}

// Outside a job system, this could start the library's own threads.
static void make_frame(void *context) {
    Game *game = (Game *)context;
    TRY(basrelief_frame_new(game->tessellator, game->scene, &game->view, &game->frame));
}

// Sends a frame to the render thread, and returns its number of pending patches.
static size_t present(Game *game) {
    BasreliefFrame *snapshot;
    BasreliefFrameInfo info;
    TRY(basrelief_job_system_run(game->this_thread, make_frame, game));
    TRY(basrelief_frame_info(game->frame, &info, sizeof info));
    TRY(basrelief_frame_snapshot(game->frame, &snapshot));
    basrelief_frame_free(game->frame);
    push(&snapshots, snapshot);
    return info.pending_patches;
}

// Hides the first crate that a ray along the right-hand row hits.
static void shoot(Game *game) {
    BasreliefRay ray;
    BasreliefHit hit;
    TRY(basrelief_ray_init(&ray, sizeof ray));
    ray.origin[0] = ray.origin[1] = 1.5;
    TRY(basrelief_scene_cast_ray(game->scene, &ray, &hit, sizeof hit));
    REQUIRE(hit.owner.instance.value == game->crates[1].value, "the shot missed its crate");
    TRY(basrelief_scene_hide_instance(game->scene, hit.owner.instance, 1));
    printf("shot     side %u of a crate, at %.3f\n", (unsigned)hit.owner.polygon_index, hit.distance);
}

static void play(Game *game) {
    size_t tasks_of_loading = tasks.pushed;
    REQUIRE(present(game) == 0, "the first frame is not complete");
    for (int step = 1; step <= STEPS; step++) {
        for (int crate = 0; crate < CRATES; crate++) {
            double transform[12];
            place(crate, step, transform);
            TRY(basrelief_scene_move_instance(game->scene, game->crates[crate], transform));
        }
        if (step == STEPS / 2) shoot(game);
        aim(game, step);
        present(game);
    }
    // A finer tolerance than the pack covers, so that streaming has patches to build.
    game->view.pixel_error = 0.25;
    for (time_t began = time(NULL); present(game) > 0; sched_yield()) {
        REQUIRE(difftime(time(NULL), began) < 60, "the stream does not settle");
    }
    REQUIRE(tasks_of_loading > 0 && tasks.pushed > tasks_of_loading, "the workers were given nothing");
}

int main(void) {
    static Game game;
    static Renderer renderer;
    pthread_t workers[WORKERS], render_thread;
    for (int index = 0; index < WORKERS; index++) {
        REQUIRE(pthread_create(&workers[index], NULL, work, &tasks) == 0, "a worker did not start");
    }
    REQUIRE(pthread_create(&render_thread, NULL, render, &renderer) == 0, "the render thread did not start");

    start(&game);
    play(&game);

    // Queued snapshots and tasks stay valid after these handles are freed.
    basrelief_job_system_free(game.this_thread);
    basrelief_tessellator_free(game.tessellator);
    basrelief_scene_free(game.scene);
    push(&snapshots, NULL);
    pthread_join(render_thread, NULL);
    for (int index = 0; index < WORKERS; index++) push(&tasks, NULL);
    for (int index = 0; index < WORKERS; index++) pthread_join(workers[index], NULL);

    REQUIRE(renderer.moves > 0 && renderer.switches > 0, "no piece moved, or none left the view");
    REQUIRE(renderer.shared > 0 && renderer.patches > 0, "no mesh was shared, or no piece was a patch");
    printf("drawn    %d steps of %d crates\n", STEPS, CRATES);
    return EXIT_SUCCESS;
}
