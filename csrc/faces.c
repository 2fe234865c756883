#include "faces.h"

#include <string.h>

static const double FAR_LIGHT = 4 * SCENE_RADIUS;

face face_towards(vec3 forward) {
    vec3 up = fabs(forward.y) < 0.999 ? (vec3){0, 1, 0} : (vec3){0, 0, -1};
    vec3 right = normalised(cross(forward, up));
    return (face){right, cross(forward, right), forward, 1};
}

face_set faces_around(bool placed, vec3 vector) {
    static const vec3 cube[CUBE_FACES] = {{0, -1, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    face_set faces = {.placed = placed, .count = 1};
    if (placed)
        faces.position = vector;
    if (placed && length(vector) <= FAR_LIGHT) {
        faces.count = CUBE_FACES;
        for (int index = 0; index < CUBE_FACES; index++)
            faces.at[index] = face_towards(cube[index]);
    } else {
        faces.at[0] = face_towards(scaled(placed ? normalised(vector) : vector, -1));
    }
    return faces;
}

face_set faces_of(const ps_scene *scene, const ps_source *source, bool beyond_cone) {
    face_set faces = faces_around(source->kind != PS_DIRECTIONAL, light_vector(scene, source));
    if (source->kind == PS_SPOT) {
        bool wide = source->cos_outer < WIDEST_CONE_COSINE;
        memmove(faces.at + 1, faces.at, CUBE_FACES * sizeof(face));
        faces.at[0] = face_towards(source->axis);
        faces.at[0].reach = wide ? 1.75 : 1.01 * source->tan_outer;
        faces.count = wide || beyond_cone ? faces.count + 1 : 1;
        faces.has_cone = true;
    }
    return faces;
}
