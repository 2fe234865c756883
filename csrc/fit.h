// Where shadow maps lie.
#ifndef FIT_H
#define FIT_H

#include "faces.h"

// How many texels from a point's own its filter can read.
int filter_reach(const ps_settings *settings);
// Texels kept around what a layer serves. It is the same for all box filters, so that they can share a map.
int apron_of(const ps_settings *settings);

// One layer per face, around the scene or as a light box says.
bool fit_to_scene(job *work, const ps_scene *scene, const face_set *faces, const ps_settings *settings, ps_layer *fits);

// A layer around `seen`: across and along the face (as tangents, for a placed light), and ahead, from `origin`.
ps_layer fit_to_pixels(const face_set *faces, const face *axes, const ps_settings *settings, range seen, vec3 origin);

// Turns a sun's face so that its rows run across the picture, as the slices of the view do.
void roll_to_camera(face *axes, vec3 camera_right);

#endif
