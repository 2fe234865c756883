#include "fit.h"

#include "kernels.h"

enum { PACKETS_PER_TASK = 1024 };

int filter_reach(const ps_settings *settings) {
    return (settings->point_count ? (int)ceil(settings->radius) + 1 : settings->pcf / 2) +
           (int)ceil(settings->normal_offset);
}

int apron_of(const ps_settings *settings) {
    return greatest_int(least_int(PS_MAX_PCF / 2 + 1, settings->resolution / 8), filter_reach(settings) + 1);
}

static ps_layer layer_around(const face_set *faces, const face *axes, const ps_settings *settings, range bounds,
                             int apron) {
    int margin = least_int(apron, settings->resolution * 7 / 16), inner = settings->resolution - 2 * margin;
    double scale_x = inner / (bounds.high.x - bounds.low.x), scale_y = inner / (bounds.high.y - bounds.low.y);
    return (ps_layer){
        .resolution = settings->resolution,
        .cull = settings->cull,
        .perspective = faces->placed,
        .right = axes->right,
        .down = axes->down,
        .forward = axes->forward,
        .apex = faces->placed ? along_axes(axes, faces->position) : (vec3){0, 0, 0},
        .left = bounds.low.x - margin / scale_x,
        .top = bounds.low.y - margin / scale_y,
        .scale_x = scale_x,
        .scale_y = scale_y,
        .near = bounds.low.z,
        .far = bounds.high.z,
    };
}

static range padded(range bounds, vec3 pad) { return (range){subtract(bounds.low, pad), add(bounds.high, pad)}; }

typedef struct {
    const packet_list *list;
    affine axes;
    range found[PS_MAX_THREADS];
} measurement;

static bool could_extend(const range *known, const affine *to_axes, const box *bounds) {
    vec3 low = widened(bounds->low), high = widened(bounds->high), half = scaled(subtract(high, low), 0.5);
    vec3 centre = moved(to_axes, scaled(add(low, high), 0.5));
    vec3 spread = {dot(absolute(gradient(to_axes->x)), half), dot(absolute(gradient(to_axes->y)), half),
                   dot(absolute(gradient(to_axes->z)), half)};
    vec3 beyond = upper(subtract(known->low, centre), subtract(centre, known->high));
    return largest(add(beyond, spread)) > -0x1p-40;
}

// The exact bounds of the corners, from only those packets that could hold an extreme one.
static void measure_packets(void *context, int index, worker *self) {
    measurement *state = context;
    range known = state->found[self->index];
    const instance *placed = NULL;
    affine to_axes = state->axes;
    int end = least_int(state->list->packet_count, (index + 1) * PACKETS_PER_TASK);
    for (int number = index * PACKETS_PER_TASK; number < end; number++) {
        const instance *owner = owner_of(state->list, number);
        if (!placed || owner != placed)
            to_axes = affine_after(&state->axes, &owner->placement);
        placed = owner;
        if (could_extend(&known, &to_axes, box_of(owner, number)))
            known = joined(self->job->kernels->measure_packet(&to_axes, packet_of(owner, number)), known);
    }
    state->found[self->index] = known;
}

static bool measure_scene(job *work, const ps_scene *scene, const face *axes, range *bounds) {
    measurement state;
    state.list = &scene->list;
    state.axes = (affine){form_of(axes->right, 0), form_of(axes->down, 0), form_of(axes->forward, 0)};
    *bounds = scene->list.packet_count ? empty_range() : (range){{0, 0, 0}, {0, 0, 0}};
    for (int thread = 0; thread < work->run.threads; thread++)
        state.found[thread] = *bounds;
    bool done = job_run(work, divide_up(scene->list.packet_count, PACKETS_PER_TASK), measure_packets, &state, 0);
    for (int thread = 0; thread < work->run.threads; thread++)
        *bounds = joined(state.found[thread], *bounds);
    return done;
}

// The part of a placed light's face that the scene's box can fill.
static range crop_face(const ps_scene *scene, const face_set *faces, const face *axes) {
    vec3 half = scene->extent.half, apex = along_axes(axes, faces->position);
    range offsets = empty_range(), tangents = empty_range();
    for (int corner = 0; corner < 8; corner++) {
        vec3 point = {corner & 4 ? half.x : -half.x, corner & 2 ? half.y : -half.y, corner & 1 ? half.z : -half.z};
        vec3 offset = subtract(along_axes(axes, point), apex);
        offsets = including(offsets, offset);
        tangents = including(tangents, scaled(offset, 1 / offset.z));
    }
    double reach = axes->reach, farthest = offsets.high.z;
    if (offsets.low.z <= 0) { // then only a side of the box that lies wholly to one side of the axis bounds the view
        tangents.low.x = offsets.low.x >= 0 ? offsets.low.x / farthest : -reach;
        tangents.low.y = offsets.low.y >= 0 ? offsets.low.y / farthest : -reach;
        tangents.high.x = offsets.high.x <= 0 ? offsets.high.x / farthest : reach;
        tangents.high.y = offsets.high.y <= 0 ? offsets.high.y / farthest : reach;
    }
    range whole = {{-reach, -reach, apex.z}, {reach, reach, apex.z + 1}};
    range crop = {upper(tangents.low, whole.low), lower(tangents.high, whole.high)};
    if (!(farthest > 0 && crop.low.x <= crop.high.x && crop.low.y <= crop.high.y))
        return whole;
    double pad = 0x1p-20 / (1 + farthest);
    crop.low.z = apex.z + greatest(offsets.low.z, 0);
    crop.high.z = apex.z + farthest;
    return padded(crop, (vec3){pad, pad, 0x1p-8});
}

bool fit_to_scene(job *work, const ps_scene *scene, const face_set *faces, const ps_settings *settings,
                  ps_layer *fits) {
    for (int index = 0; index < faces->count; index++) {
        const face *axes = &faces->at[index];
        range bounds;
        int apron = 1; // nothing lies beyond a sun's map, so its filter may read past the edge
        if (faces->placed) {
            bounds = crop_face(scene, faces, axes);
            apron = apron_of(settings);
        } else if (settings->fit == PS_FIT_BOX) {
            vec3 centre = along_axes(axes, in_scene_units(scene, settings->anchor));
            vec3 span = scaled(settings->span, scene->extent.unit);
            bounds =
                (range){add(centre, (vec3){-span.x, -span.x, span.y}), add(centre, (vec3){span.x, span.x, span.z})};
            apron = 0;
        } else if (measure_scene(work, scene, axes, &bounds)) {
            bounds = padded(bounds, (vec3){0x1p-20, 0x1p-20, 0x1p-8});
        } else {
            return false;
        }
        fits[index] = layer_around(faces, axes, settings, bounds, apron);
    }
    return true;
}

ps_layer fit_to_pixels(const face_set *faces, const face *axes, const ps_settings *settings, range seen, vec3 origin) {
    vec3 start = along_axes(axes, origin), size = upper(absolute(seen.low), absolute(seen.high));
    double across = greatest(seen.high.x - seen.low.x, seen.high.y - seen.low.y), rounding = 0x1p-18 * largest(size);
    double pad = rounding;
    if (faces->placed) {
        across *= greatest(seen.low.z + (start.z - dot(axes->forward, faces->position)), 0);
        pad = 0x1p-18 * greatest(size.x, size.y);
        rounding = 0x1p-18 * size.z;
        start.x = start.y = 0;
    }
    // Room in front, or casters just above the nearest receivers would be clamped onto them.
    double span = greatest(seen.high.z - seen.low.z, across / 4) + rounding + 0x1p-40;
    range bounds = {add(seen.low, start), add(seen.high, start)};
    bounds = padded(bounds, (vec3){pad + 0x1p-40, pad + 0x1p-40, span / 64 + rounding});
    bounds.low.z -= span / 4;
    return layer_around(faces, axes, settings, bounds, apron_of(settings));
}

void roll_to_camera(face *axes, vec3 camera_right) {
    vec3 across = subtract(camera_right, scaled(axes->forward, dot(camera_right, axes->forward)));
    if (dot(across, across) > 0.01) {
        axes->right = normalised(across);
        axes->down = cross(axes->forward, axes->right);
    }
}
