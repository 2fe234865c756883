// A lamp as the pixels of one view see it, with its shadows prepared.
#ifndef LIGHT_H
#define LIGHT_H

#include "view.h"

typedef struct light {
    ps_lamp lamp;
    // In view space. The cone is measured by the squared chord between unit vectors, which stays exact when narrow.
    bool placed, spot;
    float vector[3], axis[3];
    float outer_chord, cone_gain, per_falloff_squared;
    bool beyond_cone; // whether pixels that the cone does not reach get their shadows too

    bool has_shadows; // for this lamp
    struct shadow_maps *maps;
    uint16_t *blocked; // for any other technique: how many of `samples` are hidden from each pixel of each tile
    int samples;
    arena memory;
} light;

bool lamp_is_valid(const ps_lamp *lamp);

// Makes `*slot` the light of `lamp`, keeping the shadows that it has if they are the same.
bool prepare_light(job *work, ps_view *view, const ps_lamp *lamp, bool beyond_cone, light **slot);
void destroy_light(light *self);

// The techniques that fill `blocked`.
bool trace_shadows(job *work, const ps_view *view, const light *lit);
bool count_volumes(job *work, const ps_view *view, const light *lit);
bool project_shadows(job *work, const ps_view *view, const light *lit);

#endif
