// The pyshadow core: shadowed pictures on the CPU, with the same bytes on every machine.
//
// Make a geometry per mesh and a texture per image, place them in a scene, take a view of it, and render the view.
// docs/arithmetic.md states every result; pyshadow/reference/ is the same arithmetic in Python.
//
// - Arrays are contiguous, row 0 at the top, and need to stay unchanged only during the call.
// - An object must outlive those that were made from it. Any threads may share one, but a view serves one at a time.
// - Counts, indices and enums are checked (PS_INVALID). Odd floats, NaN included, give odd pictures and no worse.
// - After a failure the outputs hold nothing of use, nothing has leaked, and every object still works.
#ifndef PYSHADOW_H
#define PYSHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PS_MAX_TRIANGLES = 200000000, // with padding, a triangle's place in the scene fits an int32
    PS_MAX_INSTANCES = 1000000,
    PS_MAX_SIZE = 16384, // of a picture, map or texture: Q6 coordinates in the guard band take 22 bits
    PS_MIN_RESOLUTION = 16,
    PS_MAX_LIGHTS = 32,
    PS_MAX_BRIGHTNESS = 128 << 16, // so that the sum over all lights fits 32 bits
    PS_MAX_PCF = 15,
    PS_MAX_CASCADES = 8,
    PS_MAX_LAYERS = 7 * PS_MAX_CASCADES, // a spot light's cone and the cube around it
    PS_MAX_TAPS = 256,
    PS_MAX_TEXELS = 64, // of a filter radius or normal offset
    PS_MAX_SAMPLES = 4096,
    PS_MAX_SHRINK = 8,
    PS_MAX_THREADS = 256,
    PS_ONE = 65536, // in Q16
    PS_EMPTY = 65535,
    PS_AUTO = -1,
};

typedef enum { PS_OK, PS_INVALID, PS_NO_MEMORY, PS_INTERRUPTED } ps_status;

typedef struct {
    double x, y, z;
} ps_vec3;

// ---- Running ----

typedef enum { PS_BASELINE, PS_AVX2, PS_AVX512, PS_NEON } ps_isa;

bool ps_supports(ps_isa isa);
// From now on, uses the best set that this CPU has and that is no wider than `cap`.
void ps_cap_isa(ps_isa cap);
ps_isa ps_current_isa(void);
// The number of cores that the calling thread may run on.
int ps_default_threads(void);

typedef struct {
    int threads;                        // 0 for ps_default_threads()
    bool (*interrupted)(void *context); // may be null; asked on the calling thread, about 20 times a second
    void *context;
} ps_run;

// 64-byte aligned memory from a bounded cache, which spares a frame its page faults. Null if there is none.
void *ps_allocate(size_t size);
void ps_release(void *memory); // may be null

// ---- Scenes ----

typedef struct ps_geometry ps_geometry;
typedef struct ps_texture ps_texture;
typedef struct ps_scene ps_scene;

typedef struct {
    int64_t vertex_count, face_count;
    const float *vertices;       // (V, 3), near unit size
    const int32_t *faces;        // (F, 3)
    const float *normals;        // (V, 3), or null to keep creases sharp and the rest smooth
    const uint8_t *vertex_color; // (V, 3) or null
    const uint8_t *face_color;   // (F, 3) or null
    const float *uv;             // (V, 2) or null
} ps_mesh;

ps_status ps_geometry_create(const ps_run *run, const ps_mesh *mesh, ps_geometry **created);
void ps_geometry_destroy(ps_geometry *geometry);
// The shading normals, (F, 3, 3) by face, corner and axis, times 32767; zeros stand for the face's own normal.
// `has_area` (F) is false for the faces that are never drawn.
ps_status ps_geometry_normals(const ps_geometry *geometry, int64_t face_count, bool *has_area, int16_t *normals);

typedef enum { PS_REPEAT, PS_CLAMP, PS_MIRROR } ps_wrap;

ps_status ps_texture_create(const ps_run *run, const uint8_t *rgba, int width, int height, int wrap,
                            ps_texture **created);
void ps_texture_destroy(ps_texture *texture);

// "Scene units" are (world - centre) * unit, in which every triangle lies within 1/2 of the origin.
typedef struct {
    ps_vec3 centre;
    ps_vec3 half; // of a box around the scene, in scene units
    double unit;
} ps_extent;

typedef struct {
    const ps_geometry *geometry;
    const ps_texture *texture; // may be null; needs uv
    double placement[3][4];    // from the geometry's vertices to scene units
    uint8_t color[3], ambient_color[3], specular[3];
    float shininess;
    uint8_t least_opaque_alpha; // the texture has holes below this
    bool has_ambient_color, casts_shadow, two_sided;
} ps_instance;

typedef struct {
    const ps_instance *instances;
    int instance_count;
    ps_extent extent;
    int ambient; // Q16
    uint8_t background[3];
} ps_world;

ps_status ps_scene_create(const ps_run *run, const ps_world *world, ps_scene **created);
void ps_scene_destroy(ps_scene *scene);

// ---- Lights ----

typedef enum { PS_DIRECTIONAL, PS_SPOT, PS_POINT } ps_kind;
typedef enum { PS_NONE, PS_MAP, PS_TRACED, PS_VOLUME, PS_PLANAR } ps_technique;
typedef enum { PS_FIT_VIEW, PS_FIT_SCENE, PS_FIT_BOX } ps_fit;
typedef enum { PS_CULL_NONE, PS_CULL_BACK, PS_CULL_FRONT } ps_cull;

typedef struct {
    int kind;
    ps_vec3 vector;    // the unit direction to a sun, or any other light's position in the world
    int brightness[3]; // Q16
    double falloff;    // the distance at which half is left, or 0
    ps_vec3 axis;      // of a spot's cone, which fades between two half-angles
    double tan_outer, cos_outer, cos_inner;
} ps_source;

typedef struct {
    int technique;
    int strength;                                   // Q16
    int resolution, fit, cascades, cull, bias, pcf; // of a map; `cascades` and `bias` may be PS_AUTO
    double slope_bias, normal_offset;               // in texels
    uint32_t seed;
    const ps_vec3 *points; // within the unit ball: a map's taps in place of its box, or the points of a traced light
    int point_count;
    double radius;  // of those points: in texels, as a tangent for a sun, or in world units
    ps_vec3 anchor; // a light box's centre, or a point of the plane
    ps_vec3 span;   // a light box's half, near and far, or the plane's unit normal
} ps_settings;

typedef struct {
    ps_source source;
    ps_settings settings;
} ps_lamp;

// Where one shadow map lies. Let (a, b, c) be a point in scene units along the three axes, and w be c - apex.z under
// perspective, or else 1. Its column is ((a - apex.x) / w - left) * scale_x, and its depth runs from `near` to `far`.
typedef struct {
    int resolution, cull;
    bool perspective;
    ps_vec3 right, down, forward, apex;
    double left, top, scale_x, scale_y, near, far;
} ps_layer;

typedef struct {
    int count;
    ps_layer layers[PS_MAX_LAYERS];
} ps_layers;

// The layers of a map whose fit needs no camera.
ps_status ps_fit_layers(const ps_run *run, const ps_scene *scene, const ps_lamp *lamp, ps_layers *found);
// `depths` is (resolution, resolution).
ps_status ps_draw_layer(const ps_run *run, const ps_scene *scene, const ps_layer *layer, uint16_t *depths);

// ---- Pictures ----

// A point at (x, y, z) along the axes from `eye` lands on column (focal_x * x + skew * y) / z + centre_x.
typedef struct {
    int width, height;
    bool perspective; // without it, z is taken as 1
    ps_vec3 eye, right, down, forward;
    double focal_x, focal_y, skew, centre_x, centre_y;
    double near, far; // a `near` of 0 follows from the scene; `far` may be infinite
} ps_camera;

// A camera on a scene. A shared one keeps its camera pass, its exact shadows and each light's latest maps.
typedef struct ps_view ps_view;

ps_status ps_view_create(const ps_scene *scene, const ps_camera *camera, bool shared, ps_view **created);
void ps_view_destroy(ps_view *view);

typedef struct {
    // The caller's arrays, (H, W) unless noted. All but `rgb` may be null.
    uint8_t *rgb;      // (H, W, 3)
    float *visibility; // (lights, H, W)
    uint8_t *facing;
    float *depth;
    float *normal; // (H, W, 3)
    int32_t *object_id, *triangle_id;
    ps_layers *layers; // (lights)
    // Set by the call.
    int64_t covered, shadow_pixels;
    uint16_t *first_map; // the first light's first layer if it was drawn in full, else null; ps_release() it
} ps_frame;

ps_status ps_render(const ps_run *run, ps_view *view, const ps_lamp *lamps, int lamp_count, ps_frame *frame);

typedef struct {
    int64_t shadow_pixels;
    int64_t false_shadow, missed_shadow; // Q16 sums over the facing pixels
} ps_score;

// Holds a lamp's shadows against exact ones: once for each of `biases`, which rise and take the place of its map's
// own, or once as it is if `bias_count` is 0.
ps_status ps_score_lamp(const ps_run *run, ps_view *view, const ps_lamp *lamp, const int32_t *biases, int bias_count,
                        int64_t *facing, ps_score *scores);

typedef struct {
    int64_t degenerate, casters, camera_culled, light_culled;
} ps_counts;

// Counts triangles. `layer` may be null.
ps_status ps_count(const ps_run *run, const ps_scene *scene, const ps_camera *camera, const ps_layer *layer,
                   ps_counts *counts);

// Writes the mean of each factor x factor square. `large` is (height * factor, width * factor, 3).
ps_status ps_shrink(const ps_run *run, const uint8_t *large, int factor, int width, int height, uint8_t *small);

// The shadow test on its own: how many taps of the box around each point are occluded.
typedef struct {
    const int32_t *depth, *column, *row; // Q16 and texels, each within 2^24
    int64_t count;
    const uint16_t *map;
    int resolution, bias, pcf;
    int32_t *occluded;
} ps_points;

ps_status ps_shadow_test(const ps_points *points);

#endif
