#include "traced.h"

#include "kernels.h"

// A tile finds its receivers once for all the beams of a round, whose trees together hold about this many packets.
enum { PACKETS_PER_ROUND = 1 << 20, MOST_BEAMS = 64 };

static vec3 light_point(const ps_scene *scene, const ps_lamp *lamp, int sample) {
    vec3 centre = light_vector(scene, &lamp->source), point = lamp->settings.points[sample];
    double radius = lamp->settings.radius;
    if (radius == 0)
        return centre;
    if (lamp->source.kind != PS_DIRECTIONAL)
        return add(centre, scaled((vec3){point.x, point.z, point.y}, radius * scene->extent.unit));
    face axes = face_towards(scaled(centre, -1));
    return normalised(add(centre, scaled(add(scaled(axes.right, point.x), scaled(axes.down, point.y)), radius)));
}

static pass face_pass(const ps_scene *scene, const face_set *faces, const face *axes) {
    vec3 apex = along_axes(axes, faces->position);
    form ahead = form_of(axes->forward, -apex.z);
    projection through = {
        .x = form_of(axes->right, -apex.x),
        .y = form_of(axes->down, -apex.y),
        .w = faces->placed ? ahead : constant_form(1),
        .key = faces->placed ? constant_form(1) : form_scaled(ahead, -1),
        .perspective = faces->placed,
    };
    return (pass){.list = &scene->list,
                  .projection = through,
                  .casters_only = true,
                  .window = {-1.01F, -1.01F, 1.01F, 1.01F, -INFINITY},
                  .slack = 0x1p-30};
}

static bool aim_beam(job *work, arena *trees, const ps_view *view, const light *lit, int sample, beam *aimed) {
    vec3 point = light_point(view->scene, &lit->lamp, sample);
    aimed->light = lit->placed ? moved(&view->lens.to_view, point) : turned(&view->lens.to_view, point);
    face_set faces = faces_around(lit->placed, point);
    aimed->face_count = faces.count;
    for (int index = 0; index < faces.count; index++) {
        aimed->faces[index] = face_pass(view->scene, &faces, &faces.at[index]);
        if (!build_pass(work, trees, &aimed->faces[index]))
            return false;
    }
    return true;
}

bool trace_shadows(job *work, const ps_view *view, const light *lit) {
    int packets = (view->scene->list.packet_count + 1) * (lit->placed ? CUBE_FACES : 1);
    int per_round = least_int(least_int(divide_up(PACKETS_PER_ROUND, packets), MOST_BEAMS), lit->samples);
    beam *beams = job_allocate(work, &work->memory, per_round * sizeof *beams);
    bool traced = beams;
    for (int first = 0; traced && first < lit->samples; first += per_round) {
        tracing round = {view, beams, least_int(per_round, lit->samples - first), first > 0, lit->blocked};
        arena trees = {NULL};
        for (int index = 0; traced && index < round.beam_count; index++)
            traced = aim_beam(work, &trees, view, lit, first + index, &beams[index]);
        traced =
            traced && job_run(work, view->tile_count, work->kernels->trace_tile, &round, work->kernels->trace_scratch);
        arena_release(&trees);
    }
    return traced;
}
