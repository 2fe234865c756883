// The light pass (Williams 1978): a light's layers, drawn where pixels will read them.
#ifndef SHADOW_MAPS_H
#define SHADOW_MAPS_H

#include "cascades.h"
#include "faces.h"
#include "light.h"

// A face's axes as forms of view space, measured from a placed light. `ahead` is `w` measured from the view's origin.
typedef struct {
    formf across, along, ahead, w;
} face_forms;

typedef struct {
    ps_layer fit;
    bool reported;
    uint16_t *texels;            // null if no pixel reads it
    formf column, row, w, depth; // forms of view space; column and row in Q6
    const face_forms *axes;
    float depth_scale;      // Q16 per scene unit
    float slope_x, slope_y; // Q16 per texel at a slope of 1 (and at w = 1, like the next two)
    float texel_depth;      // the shorter side of a texel, in Q16
    float texel_area;       // in the units of a record's `area`
} layer;

typedef struct shadow_maps {
    face_set faces;
    face_forms forms[1 + CUBE_FACES];
    cascades slices;
    int layer_count;
    bool is_whole;  // the one layer was drawn in full, and can outlive the light
    layer layers[]; // by face, then cascade
} shadow_maps;

// Areas are scaled by the square of this before they are narrowed, or those of tiny triangles would underflow.
#define LENGTH_SCALE 0x1p20

// What the pixels of one tile see of one layer: across, along and ahead, as in `face_forms`.
typedef box sighting;

typedef struct {
    const ps_view *view;
    const light *light;
    sighting *sightings; // (tiles, layers)
} survey;

typedef struct {
    pass pass;
    int resolution;
    float gain;            // from keys to depths
    const uint8_t *wanted; // per tile; null for all
    uint16_t *texels;
} depth_target;

bool draw_shadow_maps(job *work, ps_view *view, light *lit);
// Hands over the first layer if it is whole, to be freed by ps_release. The light has no shadows afterwards.
uint16_t *take_whole_map(light *lit);

#endif
