#include "scenario.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "inputs.h"

typedef struct {
    choices from;
    ps_run run;
    uint64_t hash;
} player;

// Evaluates `call` until no planned fault stops it, and is true unless its arguments were invalid.
#define SUCCEEDS(from, call)                                                                                           \
    __extension__({                                                                                                    \
        ps_status status;                                                                                              \
        while (must_retry(status = (call))) {                                                                          \
        }                                                                                                              \
        assert(status == PS_OK || (from)->wild);                                                                       \
        status == PS_OK;                                                                                               \
    })

static void absorb(player *self, const void *result, size_t size) {
    for (size_t done = 0; result && done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)result + done, size - done < sizeof word ? size - done : sizeof word);
        self->hash = (self->hash ^ self->hash >> 32 ^ word) * 0x9e3779b97f4a7c15U;
    }
}

// The core refuses an invalid side before it touches an array.
static size_t area(int width, int height) {
    return width < 1 || height < 1 || width > PS_MAX_SIZE || height > PS_MAX_SIZE ? 0 : (size_t)width * height;
}

static ps_texture *build_texture(choices *from, const ps_run *run) {
    int width = choose_int(from, 1, 20), height = choose_int(from, 1, 20),
        wrap = choose_int(from, PS_REPEAT, PS_MIRROR);
    uint8_t *rgba = choose_array(from, 4 * area(width, height));
    ps_texture *texture;
    SUCCEEDS(from, ps_texture_create(run, rgba, width, height, wrap, &texture));
    free(rgba);
    return texture;
}

static uint64_t hash_normals(choices *from, const ps_geometry *geometry, int64_t face_count) {
    player self = {.hash = 0};
    int64_t count = from->wild && one_in(from, 16) ? face_count / 2 : face_count;
    bool *has_area = calloc(count, sizeof *has_area);
    int16_t(*normals)[9] = calloc(count, sizeof *normals);
    if (SUCCEEDS(from, ps_geometry_normals(geometry, count, has_area, (int16_t *)normals))) {
        absorb(&self, has_area, count * sizeof *has_area);
        absorb(&self, normals, count * sizeof *normals);
    }
    free(has_area);
    free(normals);
    return self.hash;
}

stage build_stage(choices *from, int threads) {
    ps_run run = {threads, is_interrupted, NULL};
    stage built = {.texture = build_texture(from, &run)};
    bool has_uv[MOST_GEOMETRIES] = {false}, valid = true;
    int geometry_count = 1 + choose_below(from, MOST_GEOMETRIES);
    for (int index = 0; index < geometry_count; index++) {
        ps_mesh mesh = choose_mesh(from);
        has_uv[index] = mesh.uv;
        valid &= SUCCEEDS(from, ps_geometry_create(&run, &mesh, &built.geometries[index]));
        if (valid)
            built.hash += hash_normals(from, built.geometries[index], mesh.face_count);
        free_mesh(&mesh);
    }
    ps_world world = choose_world(from);
    world.instance_count = choose_below(from, one_in(from, 32) ? 40 : 6);
    ps_instance *instances = malloc(world.instance_count * sizeof *instances);
    for (int index = 0; index < world.instance_count; index++) {
        int geometry = index % geometry_count;
        instances[index] = choose_instance(from);
        instances[index].geometry = built.geometries[geometry];
        instances[index].texture = has_uv[geometry] || (from->wild && one_in(from, 64)) ? built.texture : NULL;
    }
    world.instances = instances;
    if (valid)
        SUCCEEDS(from, ps_scene_create(&run, &world, &built.scene));
    free(instances);
    return built;
}

void destroy_stage(const stage *built) {
    ps_scene_destroy(built->scene);
    ps_texture_destroy(built->texture);
    for (int index = 0; index < MOST_GEOMETRIES; index++)
        ps_geometry_destroy(built->geometries[index]);
}

static void draw_layer(player *self, const ps_scene *scene, const ps_camera *camera, const ps_layer *layer) {
    size_t size = sizeof(uint16_t) * area(layer->resolution, layer->resolution);
    uint16_t *depths = malloc(size);
    if (SUCCEEDS(&self->from, ps_draw_layer(&self->run, scene, layer, depths)))
        absorb(self, depths, size);
    free(depths);
    ps_counts counts;
    const ps_layer *counted = one_in(&self->from, 4) ? NULL : layer;
    if (SUCCEEDS(&self->from, ps_count(&self->run, scene, camera, counted, &counts)))
        absorb(self, &counts, sizeof counts);
}

static void absorb_layers(player *self, const ps_layers *found) {
    assert(found->count >= 0 && found->count <= PS_MAX_LAYERS);
    for (int index = 0; index < found->count; index++) {
        const ps_layer *layer = &found->layers[index];
        double place[] = {layer->left, layer->top, layer->scale_x, layer->scale_y, layer->near, layer->far};
        for (size_t field = 0; field < sizeof place / sizeof *place; field++)
            absorb(self, &(double){place[field] + 0}, sizeof(double)); // the sign of a zero reaches no pixel
    }
}

static void render(player *self, ps_view *view, size_t pixels, const ps_lamp *lamps, int lights) {
    const size_t sizes[] = {3 * pixels, 4 * pixels * lights, pixels, 4 * pixels, 12 * pixels, 4 * pixels, 4 * pixels};
    enum { OUTPUTS = sizeof sizes / sizeof *sizes };
    void *arrays[OUTPUTS];
    for (int index = 0; index < OUTPUTS; index++)
        arrays[index] = !index || one_in(&self->from, 2) ? calloc(sizes[index], 1) : NULL;
    ps_frame frame = {.rgb = arrays[0],
                      .visibility = arrays[1],
                      .facing = arrays[2],
                      .depth = arrays[3],
                      .normal = arrays[4],
                      .object_id = arrays[5],
                      .triangle_id = arrays[6],
                      .layers = one_in(&self->from, 4) ? NULL : malloc(lights * sizeof(ps_layers))};
    if (SUCCEEDS(&self->from, ps_render(&self->run, view, lamps, lights, &frame))) {
        for (int index = 0; index < OUTPUTS; index++)
            absorb(self, arrays[index], sizes[index]);
        absorb(self, (int64_t[]){frame.covered, frame.shadow_pixels}, 2 * sizeof(int64_t));
        for (int light = 0; frame.layers && light < lights; light++)
            absorb_layers(self, &frame.layers[light]);
        absorb(self, frame.first_map, sizeof(uint16_t) * area(lamps->settings.resolution, lamps->settings.resolution));
        ps_release(frame.first_map);
    }
    for (int index = 0; index < OUTPUTS; index++)
        free(arrays[index]);
    free(frame.layers);
}

static void score(player *self, ps_view *view, const ps_lamp *lamp) {
    static const int bounds[] = {0, 16, 512, 8192, PS_ONE + 1};
    int count = lamp->settings.technique == PS_MAP || self->from.wild ? choose_below(&self->from, 5) : 0;
    int32_t *biases = malloc(count * sizeof *biases);
    for (int index = 0; index < count; index++)
        biases[index] = choose_int(&self->from, bounds[index], bounds[index + 1] - 1);
    size_t size = (count ? count : 1) * sizeof(ps_score);
    ps_score *scores = malloc(size);
    int64_t facing;
    if (SUCCEEDS(&self->from, ps_score_lamp(&self->run, view, lamp, biases, count, &facing, scores))) {
        absorb(self, scores, size);
        absorb(self, &facing, sizeof facing);
    }
    free(scores);
    free(biases);
}

static void fit_layers(player *self, const ps_scene *scene, const ps_camera *camera, const ps_lamp *lamp) {
    bool needs_no_camera = lamp->settings.technique == PS_MAP && lamp->settings.fit != PS_FIT_VIEW;
    ps_layers found;
    if ((needs_no_camera || self->from.wild) && SUCCEEDS(&self->from, ps_fit_layers(&self->run, scene, lamp, &found))) {
        absorb_layers(self, &found);
        draw_layer(self, scene, camera, &found.layers[choose_below(&self->from, PS_MAX_LAYERS) % found.count]);
    }
}

// What a sweep does between calls: most of the time, the shared view can keep its maps.
static void vary(choices *from, ps_lamp *lamp) {
    if (one_in(from, 3)) {
        free((void *)lamp->settings.points);
        lamp->settings = choose_settings(from, lamp->source.kind);
    } else if (one_in(from, 2))
        lamp->settings.bias = choose_int(from, PS_AUTO, 1024);
    else
        lamp->settings.pcf = choose_int(from, 1, PS_MAX_PCF) | 1;
}

static void use_view(player *self, const ps_scene *scene, const ps_camera *camera, ps_view *view) {
    choices *from = &self->from;
    int lights = one_in(from, 128) ? PS_MAX_LIGHTS : one_in(from, 4) ? choose_below(from, 4) : 1;
    ps_lamp lamps[PS_MAX_LIGHTS] = {0};
    for (int index = 0; index < lights; index++) {
        lamps[index].source = choose_source(from);
        lamps[index].settings = choose_settings(from, lamps[index].source.kind);
    }
    for (int calls = 1 + choose_below(from, 3); calls; calls--) {
        if (one_in(from, 3))
            score(self, view, lamps);
        else
            render(self, view, area(camera->width, camera->height), lamps, lights);
        if (one_in(from, 4))
            fit_layers(self, scene, camera, lamps);
        vary(from, lamps);
    }
    for (int index = 0; index < PS_MAX_LIGHTS; index++)
        free((void *)lamps[index].settings.points);
}

static void shrink(player *self) {
    choices *from = &self->from;
    int factor = choose_int(from, 1, PS_MAX_SHRINK), width = choose_int(from, 1, 40), height = choose_int(from, 1, 20);
    size_t size = 3 * area(width, height);
    uint8_t *large = choose_array(from, factor <= PS_MAX_SHRINK ? size * area(factor, factor) : 0),
            *small = malloc(size);
    if (SUCCEEDS(from, ps_shrink(&self->run, large, factor, width, height, small)))
        absorb(self, small, size);
    free(small);
    free(large);
}

static void test_points(player *self) {
    choices *from = &self->from;
    int count = choose_below(from, 40), resolution = choose_int(from, 1, 40), reach = one_in(from, 8) ? 1 << 24 : 48;
    size_t size = count * sizeof(int32_t);
    int32_t *depth = malloc(size), *column = malloc(size), *row = malloc(size), *occluded = malloc(size);
    choices many = generated(from);
    for (int index = 0; index < count; index++) {
        depth[index] = choose_int(&many, -reach, reach > PS_ONE ? reach : PS_ONE);
        column[index] = choose_int(&many, -reach, reach);
        row[index] = choose_int(&many, -reach, reach);
    }
    uint16_t *map = choose_array(from, sizeof *map * area(resolution, resolution));
    ps_points points = {depth, column, row, count, map, resolution, .occluded = occluded};
    points.bias = choose_int(from, 0, PS_ONE);
    points.pcf = choose_int(from, 1, PS_MAX_PCF) | !from->wild;
    if (SUCCEEDS(from, ps_shadow_test(&points)))
        absorb(self, occluded, size);
    void *arrays[] = {depth, column, row, occluded, map};
    for (size_t index = 0; index < sizeof arrays / sizeof *arrays; index++)
        free(arrays[index]);
}

uint64_t use_scene(choices from, const ps_scene *scene, int threads) {
    player self = {from, {threads, is_interrupted, NULL}, 0};
    ps_camera camera = choose_camera(&self.from);
    bool shared = one_in(&self.from, 2);
    ps_view *view;
    if (SUCCEEDS(&from, ps_view_create(scene, &camera, shared, &view)))
        use_view(&self, scene, &camera, view);
    ps_view_destroy(view);
    if (one_in(&self.from, 4)) {
        ps_layer layer = choose_layer(&self.from);
        draw_layer(&self, scene, &camera, &layer);
    }
    if (one_in(&self.from, 8))
        shrink(&self);
    if (one_in(&self.from, 8))
        test_points(&self);
    return self.hash;
}

uint64_t play(choices from, int threads) {
    stage built = build_stage(&from, threads);
    uint64_t hash = built.hash + (built.scene ? use_scene(from, built.scene, threads) : 0);
    destroy_stage(&built);
    return hash;
}
