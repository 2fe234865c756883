// The vectorised steps. kernels/ has their one source, which is compiled for each instruction set.
#ifndef KERNELS_H
#define KERNELS_H

#include "view.h"

// A pass drawn over the camera's, to find the pixels in shadow.
typedef struct {
    const ps_view *view;
    pass pass;
    uint16_t *blocked;
    form height; // above the plane of projected shadows
} overlay;

// What lies within this of that plane is on it.
#define ON_PLANE 0x1p-20

typedef struct {
    const ps_view *view;
    int light_count;
    ps_frame *frame;
    _Atomic int64_t covered, shadow_pixels;
} shading;

enum truth { UNSCORED, TRULY_LIT, TRULY_DARK };

// From one bias to the next.
typedef struct {
    int64_t light_gained[3]; // by the pixel's `truth`
    int64_t cleared;         // pixels that lose the last of their shadow
} change;

// One thread's sums. The arrays go by rank: entry r lies between biases r - 1 and r.
typedef struct {
    int64_t facing, truly_lit;
    int64_t reached; // pixels that count as in shadow until they are cleared
    change *changes;
    uint64_t *touched; // zeros between pixels, like the next
    uint32_t *freed;
} tally;

typedef struct {
    const ps_view *view;
    const int32_t *ranks; // how many of the biases lie below each number up to PS_ONE + 1; null for one setting
    tally *tallies;
} scoring;

// Neighbours along a row, so that threads do not write to the same lines and pages of a map.
enum { DEPTH_TILES_PER_TASK = 4 };

typedef struct kernels {
    task *draw_camera_tile;                 // of a ps_view
    task *draw_depth_tiles;                 // of a depth_target
    task *survey_tile;                      // of a survey
    task *trace_tile;                       // of a tracing
    task *count_volume_tile, *project_tile; // of an overlay
    task *shade_tile, *score_tile;          // of a shading and a scoring
    size_t trace_scratch;
    size_t (*surface_scratch)(const ps_scene *scene); // for shading and scoring
    range (*measure_packet)(const affine *to_axes, const packet *source);
    void (*shadow_test)(const ps_points *points);
} kernels;

extern const kernels baseline_kernels, avx2_kernels, avx512_kernels, neon_kernels;

const kernels *current_kernels(void);

#endif
