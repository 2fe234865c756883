// A frame: each light's shadows, then the camera's tiles, shaded while they are in cache.
#include <string.h>

#include "kernels.h"
#include "shadow_maps.h"

static void report_layers(const shadow_maps *maps, ps_layers *reported) {
    reported->count = 0;
    for (int index = 0; maps && index < maps->layer_count; index++)
        if (maps->layers[index].reported)
            reported->layers[reported->count++] = maps->layers[index].fit;
}

ps_status ps_render(const ps_run *run, ps_view *view, const ps_lamp *lamps, int lamp_count, ps_frame *frame) {
    frame->first_map = NULL;
    if (!within(lamp_count, 0, PS_MAX_LIGHTS))
        return PS_INVALID;
    for (int index = 0; index < lamp_count; index++)
        if (!lamp_is_valid(&lamps[index]))
            return PS_INVALID;

    job work;
    job_start(&work, run);
    bool drawn = view->shared ? keep_camera_pass(&work, view) : build_camera_pass(&work, view);
    for (int index = 0; drawn && index < lamp_count; index++)
        drawn = prepare_light(&work, view, &lamps[index], frame->visibility, &view->lights[index]);
    shading state = {view, lamp_count, frame, 0, 0};
    if (drawn && job_run(&work, view->tile_count, work.kernels->shade_tile, &state,
                         work.kernels->surface_scratch(view->scene))) {
        frame->covered = state.covered;
        frame->shadow_pixels = state.shadow_pixels;
        for (int index = 0; frame->layers && index < lamp_count; index++)
            report_layers(view->lights[index]->maps, &frame->layers[index]);
        if (lamp_count)
            frame->first_map = take_whole_map(view->lights[0]);
    }
    return job_finish(&work);
}

ps_status ps_shadow_test(const ps_points *points) {
    if (!within(points->resolution, 1, PS_MAX_SIZE) || !within(points->bias, 0, PS_ONE) ||
        !within(points->pcf, 1, PS_MAX_PCF) || points->pcf % 2 == 0)
        return PS_INVALID;
    const int32_t *arrays[] = {points->depth, points->column, points->row};
    for (int array = 0; array < 3; array++)
        for (int64_t index = 0; index < points->count; index++)
            if (!within(arrays[array][index], -(1 << 24), 1 << 24))
                return PS_INVALID;
    if (points->resolution % 2 == 0) {
        current_kernels()->shadow_test(points);
        return PS_OK;
    }
    size_t size = sizeof *points->map * points->resolution * points->resolution;
    uint16_t *padded = ps_allocate(size + sizeof *padded); // as the kernels expect of an odd size
    if (!padded)
        return PS_NO_MEMORY;
    ps_points copy = *points;
    copy.map = memcpy(padded, points->map, size);
    current_kernels()->shadow_test(&copy);
    ps_release(padded);
    return PS_OK;
}
