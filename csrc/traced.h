// Exact shadows. All rays to one point of a light are a projection, so the tree of a pass serves to find what they hit.
#ifndef TRACED_H
#define TRACED_H

#include "faces.h"
#include "light.h"

// The rays to one point of a light.
typedef struct {
    vec3 light; // in view space
    int face_count;
    pass faces[CUBE_FACES];
} beam;

typedef struct {
    const ps_view *view;
    const beam *beams;
    int beam_count;
    bool adding; // to `blocked`, which earlier beams have filled
    uint16_t *blocked;
} tracing;

// A triangle whose plane passes this near a placed light casts nothing: the light lies on it, but for rounding.
#define ON_SURFACE 0x1p-22

#endif
