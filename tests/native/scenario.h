// A use of every entry point of the core, scripted by choices.
#ifndef SCENARIO_H
#define SCENARIO_H

#include "choices.h"

enum { MOST_GEOMETRIES = 3 };

typedef struct {
    ps_geometry *geometries[MOST_GEOMETRIES];
    ps_texture *texture;
    ps_scene *scene; // null if a choice was invalid
    uint64_t hash;   // of the geometries' normals
} stage;

stage build_stage(choices *from, int threads);
void destroy_stage(const stage *built);
// Draws, scores and counts, and returns a hash of every result.
uint64_t use_scene(choices from, const ps_scene *scene, int threads);
// All three in turn.
uint64_t play(choices from, int threads);

#endif
