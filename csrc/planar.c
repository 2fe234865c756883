// Projected shadows (Blinn 1988): the casters, flattened onto a plane, are drawn as a mask.
#include "faces.h"
#include "kernels.h"
#include "light.h"

// `f` of the point where the ray from the light through a point meets the plane, times a positive factor.
static form flattened(form f, form height, vec3 light, double light_w, double light_height) {
    return form_sum(form_scaled(f, light_height), form_scaled(height, -(dot(gradient(f), light) + f.w * light_w)));
}

bool project_shadows(job *work, const ps_view *view, const light *lit) {
    const ps_settings *settings = &lit->lamp.settings;
    vec3 light = light_vector(view->scene, &lit->lamp.source);
    form height = form_of(settings->span, -dot(settings->span, in_scene_units(view->scene, settings->anchor)));
    double light_w = lit->placed, light_height = dot(settings->span, light) + height.w * light_w;
    if (light_height < 0) {
        height = form_scaled(height, -1);
        light_height = -light_height;
    }
    // Keys are positive only for what lies above the plane, and w only for what lies below the light.
    const projection *camera = &view->lens.projection;
    projection through = {
        .x = flattened(camera->x, height, light, light_w, light_height),
        .y = flattened(camera->y, height, light, light_w, light_height),
        .w = flattened(camera->w, height, light, light_w, light_height),
        .key = form_sum(height, constant_form(-ON_PLANE)),
        .perspective = true,
        .near = 0x1p-30 * light_height + 0x1p-60,
    };
    overlay mask = {view, raster_pass(&view->scene->list, through, view->lens.width, view->lens.height, 0),
                    lit->blocked, height};
    mask.pass.casters_only = true;
    return build_pass(work, &work->memory, &mask.pass) &&
           job_run(work, view->tile_count, work->kernels->project_tile, &mask, 0);
}
