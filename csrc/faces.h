// The directions in which a light looks at the scene.
#ifndef FACES_H
#define FACES_H

#include "scene.h"

enum { CUBE_FACES = 6 };

typedef struct {
    vec3 right, down, forward;
    double reach; // a placed light's face serves points up to this tangent off its axis
} face;

// A sun has one face. So has a placed light far from the scene; a nearer one has a cube, in the order -y, +y, +x, -x,
// +z, -z. A spot light's cone comes before those.
typedef struct {
    bool placed, has_cone;
    vec3 position; // in scene units
    int count;
    face at[1 + CUBE_FACES];
} face_set;

face face_towards(vec3 forward);
// `vector` is the direction to a sun, or a placed light's position in scene units.
face_set faces_around(bool placed, vec3 vector);
// `beyond_cone`: whether what a spot light does not reach needs its shadows too.
face_set faces_of(const ps_scene *scene, const ps_source *source, bool beyond_cone);

// Half-angles past 60 degrees would stretch the cone's face too far, so the cube takes over there.
#define WIDEST_CONE_COSINE 0.5F

static inline bool has_cube(const face_set *faces) { return faces->count >= CUBE_FACES; }

static inline vec3 along_axes(const face *axes, vec3 point) {
    return (vec3){dot(axes->right, point), dot(axes->down, point), dot(axes->forward, point)};
}

static inline vec3 light_vector(const ps_scene *scene, const ps_source *source) {
    return source->kind == PS_DIRECTIONAL ? source->vector : in_scene_units(scene, source->vector);
}

#endif
