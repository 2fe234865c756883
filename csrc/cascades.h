// How the view is sliced by distance (Zhang et al. 2006, parallel-split shadow maps).
#ifndef CASCADES_H
#define CASCADES_H

#include "view.h"

enum { BLEND_BITS = 8, BLEND_STEPS = 1 << BLEND_BITS };

// Past starts[k], a pixel moves from cascade k to the next at gains[k] steps of the blend per unit of z.
typedef struct {
    int count;
    float starts[PS_MAX_CASCADES - 1], gains[PS_MAX_CASCADES - 1];
} cascades;

// Needs the kept camera pass.
cascades slice_view(const ps_view *view, const ps_lamp *lamp);

#endif
