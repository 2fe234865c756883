// From scene units to the pixels of a picture or the texels of a map.
#ifndef PROJECTION_H
#define PROJECTION_H

#include "scene.h"

// A point lands on (x / w, y / w), and is nearer the greater key / w is. That ratio is linear across a triangle's
// image, so one rasteriser serves every pass.
typedef struct {
    form x, y, w, key;
    bool perspective; // without it, w is 1
    double near;      // what is kept: w from here up under perspective, or else keys up to here
} projection;

// "View space" has x right, y down and z ahead, in scene units. A parallel view starts where the scene does.
typedef struct {
    int width, height;
    affine to_view, to_scene;
    projection projection;
    float far_key;
    // Pixel (i, j) looks along (x, y, 1), or from (x, y, 0) in a parallel view.
    form ray_x, ray_y;               // forms of (i, j, 0)
    float depth_scale, depth_offset; // from z to the world's units
    float error_per_z, error; // how far a visible point may lie off its triangle's plane, by snapping and rounding
} lens;

lens lens_of(const ps_scene *scene, const ps_camera *camera);
bool camera_is_valid(const ps_camera *camera);

// Keys fall to 0 at the layer's far end.
projection layer_projection(const ps_layer *layer);
bool layer_is_valid(const ps_layer *layer);

static inline projection projection_after(const projection *outer, const affine *inner) {
    return (projection){form_after(outer->x, inner),   form_after(outer->y, inner), form_after(outer->w, inner),
                        form_after(outer->key, inner), outer->perspective,          outer->near};
}

#endif
