// The core in a process of its own, so that Python can draw with a build that it cannot load. It answers the calls of
// tests/portability/remote_core.py on standard input and output, until the input ends.
//
// Every number travels as a double, and every array as its size in bytes and then those bytes.
#include <stdio.h>
#include <stdlib.h>

#include "pyshadow.h"

enum { MOST_BLOCKS = 64 };

static const ps_run RUN = {.threads = 3};
static void *blocks[MOST_BLOCKS]; // freed after each call
static int block_count;

static void require(bool met) {
    if (!met)
        abort();
}

static void *temporary(size_t size) {
    require(block_count < MOST_BLOCKS);
    return blocks[block_count++] = calloc(size + 1, 1);
}

static double read_real(void) {
    double value;
    require(fread(&value, sizeof value, 1, stdin) == 1);
    return value;
}

static int read_int(void) { return (int)read_real(); }

// Addresses have fewer bits than a double. Null travels as 0.
static void *read_object(void) { return (void *)(uintptr_t)read_real(); } // NOLINT(performance-no-int-to-ptr)

static void read_reals(int count, double *const *fields) {
    for (int index = 0; index < count; index++)
        *fields[index] = read_real();
}

static void read_ints(int count, int *const *fields) {
    for (int index = 0; index < count; index++)
        *fields[index] = read_int();
}

#define XYZ(vector) &(vector).x, &(vector).y, &(vector).z
#define READ_REALS(...) read_reals(sizeof((double *[]){__VA_ARGS__}) / sizeof(double *), (double *[]){__VA_ARGS__})
#define READ_INTS(...) read_ints(sizeof((int *[]){__VA_ARGS__}) / sizeof(int *), (int *[]){__VA_ARGS__})

// Null if it is empty. `size` may be null.
static void *read_array(size_t *size) {
    size_t count = (size_t)read_real();
    void *bytes = count ? temporary(count) : NULL;
    require(!count || fread(bytes, count, 1, stdin) == 1);
    if (size)
        *size = count;
    return bytes;
}

static void read_color(uint8_t color[3]) {
    for (int channel = 0; channel < 3; channel++)
        color[channel] = read_int();
}

static ps_camera read_camera(void) {
    ps_camera c;
    READ_INTS(&c.width, &c.height);
    c.perspective = read_int();
    READ_REALS(XYZ(c.eye), XYZ(c.right), XYZ(c.down), XYZ(c.forward));
    READ_REALS(&c.focal_x, &c.focal_y, &c.skew, &c.centre_x, &c.centre_y, &c.near, &c.far);
    return c;
}

static ps_layer read_layer(void) {
    ps_layer l;
    READ_INTS(&l.resolution, &l.cull);
    l.perspective = read_int();
    READ_REALS(XYZ(l.right), XYZ(l.down), XYZ(l.forward), XYZ(l.apex));
    READ_REALS(&l.left, &l.top, &l.scale_x, &l.scale_y, &l.near, &l.far);
    return l;
}

static ps_source read_source(void) {
    ps_source s = {.kind = read_int()};
    READ_REALS(XYZ(s.vector));
    READ_INTS(&s.brightness[0], &s.brightness[1], &s.brightness[2]);
    READ_REALS(&s.falloff, XYZ(s.axis), &s.tan_outer, &s.cos_outer, &s.cos_inner);
    return s;
}

static ps_settings read_settings(void) {
    ps_settings s;
    size_t size;
    READ_INTS(&s.technique, &s.strength, &s.resolution, &s.fit, &s.cascades, &s.cull, &s.bias, &s.pcf);
    READ_REALS(&s.slope_bias, &s.normal_offset);
    s.seed = (uint32_t)read_real();
    s.points = read_array(&size);
    s.point_count = (int)(size / sizeof(ps_vec3));
    READ_REALS(&s.radius, XYZ(s.anchor), XYZ(s.span));
    return s;
}

static void write_bytes(const void *bytes, size_t size) { require(!size || fwrite(bytes, size, 1, stdout) == 1); }

#define WRITE_REALS(...) write_bytes((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))
#define VALUES(vector) (vector).x, (vector).y, (vector).z

static void write_object(const void *object) { WRITE_REALS((double)(uintptr_t)object); }

static void write_array(const void *bytes, size_t size) {
    WRITE_REALS((double)size);
    write_bytes(bytes, size);
}

static void cap_isa(void) {
    ps_cap_isa(read_int());
    WRITE_REALS(ps_current_isa());
}

static void make_geometry(void) {
    ps_mesh mesh;
    mesh.vertex_count = read_int();
    mesh.face_count = read_int();
    mesh.vertices = read_array(NULL);
    mesh.faces = read_array(NULL);
    mesh.normals = read_array(NULL);
    mesh.vertex_color = read_array(NULL);
    mesh.face_color = read_array(NULL);
    mesh.uv = read_array(NULL);
    ps_geometry *geometry;
    require(ps_geometry_create(&RUN, &mesh, &geometry) == PS_OK);
    write_object(geometry);
}

static void make_texture(void) {
    int height, width, wrap;
    READ_INTS(&height, &width, &wrap);
    ps_texture *texture;
    require(ps_texture_create(&RUN, read_array(NULL), width, height, wrap, &texture) == PS_OK);
    write_object(texture);
}

static void read_instance(ps_instance *made) {
    made->geometry = read_object();
    made->texture = read_object();
    read_color(made->color);
    made->has_ambient_color = read_int();
    read_color(made->ambient_color);
    read_color(made->specular);
    made->shininess = (float)read_real();
    made->least_opaque_alpha = read_int();
    made->casts_shadow = read_int();
    made->two_sided = read_int();
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            made->placement[row][column] = read_real();
}

static void make_scene(void) {
    ps_world world = {.instance_count = read_int()};
    ps_instance *instances = temporary(world.instance_count * sizeof *instances);
    for (int index = 0; index < world.instance_count; index++)
        read_instance(&instances[index]);
    world.instances = instances;
    READ_REALS(XYZ(world.extent.centre), XYZ(world.extent.half), &world.extent.unit);
    world.ambient = read_int();
    read_color(world.background);
    ps_scene *scene;
    require(ps_scene_create(&RUN, &world, &scene) == PS_OK);
    write_object(scene);
}

static void write_layers(const ps_layers *found) {
    WRITE_REALS(found->count);
    for (const ps_layer *l = found->layers; l < found->layers + found->count; l++)
        WRITE_REALS(l->resolution, l->cull, l->perspective, VALUES(l->right), VALUES(l->down), VALUES(l->forward),
                    VALUES(l->apex), l->left, l->top, l->scale_x, l->scale_y, l->near, l->far);
}

static void render(void) {
    const ps_scene *scene = read_object();
    ps_camera camera = read_camera();
    int lights = read_int();
    ps_lamp lamps[PS_MAX_LIGHTS] = {0};
    for (int index = 0; index < lights; index++) {
        lamps[index].source = read_source();
        lamps[index].settings = read_settings();
    }
    enum { OUTPUTS = 7 };
    size_t sizes[OUTPUTS];
    void *arrays[OUTPUTS];
    for (int index = 0; index < OUTPUTS; index++) {
        sizes[index] = (size_t)read_real();
        arrays[index] = sizes[index] ? temporary(sizes[index]) : NULL;
    }
    ps_frame frame = {arrays[0], arrays[1], arrays[2], arrays[3],
                      arrays[4], arrays[5], arrays[6], .layers = temporary(lights * sizeof(ps_layers))};
    ps_view *view;
    require(ps_view_create(scene, &camera, false, &view) == PS_OK);
    require(ps_render(&RUN, view, lamps, lights, &frame) == PS_OK);
    ps_view_destroy(view);

    for (int index = 0; index < OUTPUTS; index++)
        write_array(arrays[index], sizes[index]);
    WRITE_REALS((double)frame.covered, (double)frame.shadow_pixels);
    for (int index = 0; index < lights; index++)
        write_layers(&frame.layers[index]);
    size_t side = frame.first_map ? lamps->settings.resolution : 0;
    write_array(frame.first_map, side * side * sizeof(uint16_t));
    ps_release(frame.first_map);
}

static void draw_layer(void) {
    const ps_scene *scene = read_object();
    ps_layer layer = read_layer();
    size_t size = sizeof(uint16_t) * layer.resolution * layer.resolution;
    uint16_t *depths = temporary(size);
    require(ps_draw_layer(&RUN, scene, &layer, depths) == PS_OK);
    write_array(depths, size);
}

static void count(void) {
    const ps_scene *scene = read_object();
    ps_camera camera = read_camera();
    bool has_layer = read_int();
    ps_layer layer = has_layer ? read_layer() : (ps_layer){0};
    ps_counts found;
    require(ps_count(&RUN, scene, &camera, has_layer ? &layer : NULL, &found) == PS_OK);
    WRITE_REALS((double)found.degenerate, (double)found.casters, (double)found.camera_culled,
                (double)found.light_culled);
}

static void shrink(void) {
    int height, width, factor;
    READ_INTS(&height, &width, &factor);
    size_t size = (size_t)3 * width * height;
    uint8_t *small = temporary(size);
    require(ps_shrink(&RUN, read_array(NULL), factor, width, height, small) == PS_OK);
    write_array(small, size);
}

int main(void) {
    void (*const calls[])(void) = {cap_isa, make_geometry, make_texture, make_scene, render, draw_layer, count, shrink};
    for (int call; (call = getchar()) != EOF;) {
        require(call < (int)(sizeof calls / sizeof *calls));
        calls[call]();
        require(fflush(stdout) == 0);
        while (block_count)
            free(blocks[--block_count]);
    }
    return EXIT_SUCCESS;
}
