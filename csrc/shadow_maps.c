#include "shadow_maps.h"

#include <string.h>

#include "fit.h"
#include "kernels.h"

static bool draw_depths(job *work, const ps_scene *scene, const ps_layer *fit, const uint8_t *wanted,
                        uint16_t *texels) {
    int size = fit->resolution;
    depth_target target = {
        .pass = raster_pass(&scene->list, layer_projection(fit), size, size, 0),
        .resolution = size,
        .gain = (float)(PS_ONE / (fit->far - fit->near) * (fit->perspective ? fit->far - fit->apex.z : 1)),
        .wanted = wanted,
    };
    target.texels = texels;
    target.pass.cull = fit->cull;
    target.pass.casters_only = true;
    arena tree = {NULL};
    bool drawn =
        build_pass(work, &tree, &target.pass) && job_run(work, divide_up(tile_count(size, size), DEPTH_TILES_PER_TASK),
                                                         work->kernels->draw_depth_tiles, &target, 0);
    arena_release(&tree);
    return drawn;
}

static face_forms forms_of(const lens *camera, const face_set *faces, const face *axes) {
    vec3 apex = along_axes(axes, faces->position);
    form across = form_after(form_of(axes->right, -apex.x), &camera->to_scene);
    form along = form_after(form_of(axes->down, -apex.y), &camera->to_scene);
    form w = form_after(form_of(axes->forward, -apex.z), &camera->to_scene);

    return (face_forms){narrowed(across), narrowed(along), narrowed(form_of(gradient(w), 0)), narrowed(w)};
}

static void aim_layer(layer *self, const lens *camera, const face_forms *axes) {
    const ps_layer *fit = &self->fit;
    projection seen = layer_projection(fit);
    seen = projection_after(&seen, &camera->to_scene);
    double depth_scale = PS_ONE / (fit->far - fit->near);
    self->column = narrowed(form_scaled(seen.x, 64));
    self->row = narrowed(form_scaled(seen.y, 64));
    self->w = narrowed(seen.w);
    self->depth = narrowed(form_scaled(form_after(form_of(fit->forward, -fit->near), &camera->to_scene), depth_scale));
    self->axes = axes;
    self->depth_scale = (float)depth_scale;
    self->slope_x = (float)(depth_scale / fit->scale_x);
    self->slope_y = (float)(depth_scale / fit->scale_y);
    self->texel_depth = (float)(depth_scale / greatest(fit->scale_x, fit->scale_y));
    self->texel_area = (float)(LENGTH_SCALE * LENGTH_SCALE / (fit->scale_x * fit->scale_y));
}

static range range_of(const sighting *seen) { return (range){widened(seen->low), widened(seen->high)}; }

static int tile_at(double texel, int resolution) { return (int)clamp(texel, 0, resolution - 1) / TILE; }

// Marks the tiles of a layer that one tile of the picture can read.
static void mark_tiles(uint8_t *wanted, const light *lit, const ps_layer *fit, range seen, vec3 origin) {
    vec3 size = upper(absolute(seen.low), absolute(seen.high));
    vec3 start = {dot(fit->right, origin), dot(fit->down, origin), dot(fit->forward, origin)};
    // The lookup rounds differently from the survey, and must never stray onto a tile that was not drawn.
    double rounding = 0x1p-19 * (size.x + size.y + size.z);
    if (fit->perspective) {
        double spread = 1 + size.x + size.y, least_w = greatest(seen.low.z + (start.z - fit->apex.z), 0);
        rounding = 0x1p-19 * spread * spread * (1 + 2 * length(widened(lit->vector)) / least_w);
        start.x = start.y = 0;
    }
    rounding = least(rounding, 0x1p60);
    int apron = apron_of(&lit->lamp.settings) + 1, resolution = fit->resolution;
    int left = tile_at((seen.low.x + start.x - rounding - fit->left) * fit->scale_x - apron, resolution);
    int right = tile_at((seen.high.x + start.x + rounding - fit->left) * fit->scale_x + apron, resolution);
    int top = tile_at((seen.low.y + start.y - rounding - fit->top) * fit->scale_y - apron, resolution);
    int bottom = tile_at((seen.high.y + start.y + rounding - fit->top) * fit->scale_y + apron, resolution);
    for (int row = top; row <= bottom && left <= right; row++)
        memset(wanted + (size_t)row * divide_up(resolution, TILE) + left, 1, right - left + 1);
}

static size_t map_bytes(const ps_settings *settings) {
    return sizeof(uint16_t) * (settings->resolution * settings->resolution + 1); // fetch_texels reads pairs
}

static bool draw_sighted_layer(job *work, const survey *found, light *lit, int index) {
    const ps_view *view = found->view;
    const ps_settings *settings = &lit->lamp.settings;
    shadow_maps *maps = lit->maps;
    layer *self = &maps->layers[index];
    const sighting *first = found->sightings + index;
    vec3 origin = moved(&view->lens.to_scene, (vec3){0, 0, 0});
    range all = empty_range();
    for (size_t tile = 0; tile < (size_t)view->tile_count; tile++)
        all = joined(range_of(first + tile * maps->layer_count), all);
    if (all.low.x > all.high.x)
        return true;
    if (settings->fit == PS_FIT_VIEW)
        self->fit = fit_to_pixels(&maps->faces, &maps->faces.at[index / maps->slices.count], settings, all, origin);
    self->reported = true;

    size_t tiles = tile_count(settings->resolution, settings->resolution);
    uint8_t *wanted = job_allocate(work, &work->memory, tiles);
    if (!wanted || !(self->texels = job_allocate(work, &lit->memory, map_bytes(settings))))
        return false;
    memset(wanted, 0, tiles);
    for (size_t tile = 0; tile < (size_t)view->tile_count; tile++) {
        range seen = range_of(first + tile * maps->layer_count);
        if (seen.low.x <= seen.high.x)
            mark_tiles(wanted, lit, &self->fit, seen, origin);
    }
    return draw_depths(work, view->scene, &self->fit, wanted, self->texels);
}

static bool draw_sighted_layers(job *work, const ps_view *view, light *lit) {
    int layer_count = lit->maps->layer_count;
    survey found = {view, lit, job_allocate(work, &work->memory, sizeof(sighting) * view->tile_count * layer_count)};
    bool drawn = found.sightings && job_run(work, view->tile_count, work->kernels->survey_tile, &found, 0);
    for (int index = 0; drawn && index < layer_count; index++)
        drawn = draw_sighted_layer(work, &found, lit, index);
    return drawn;
}

// Gives the first `count` layers the fit that needs no camera.
static bool report_scene_fit(job *work, const ps_view *view, const light *lit, int count) {
    ps_layer fits[1 + CUBE_FACES];
    if (!fit_to_scene(work, view->scene, &lit->maps->faces, &lit->lamp.settings, fits))
        return false;
    for (int index = 0; index < count; index++)
        lit->maps->layers[index] = (layer){.fit = fits[index], .reported = true};
    return true;
}

static bool fit_and_draw(job *work, ps_view *view, light *lit) {
    shadow_maps *maps = lit->maps;
    if (lit->lamp.settings.fit == PS_FIT_VIEW) {
        bool any = false, drawn = draw_sighted_layers(work, view, lit);
        for (int index = 0; index < maps->layer_count; index++)
            any |= maps->layers[index].reported;
        return drawn && (any || report_scene_fit(work, view, lit, 1));
    }
    if (!report_scene_fit(work, view, lit, maps->layer_count))
        return false;
    // One fixed map is drawn whole, which spares keeping the camera pass; most who ask for it will read it.
    maps->is_whole = maps->layer_count == 1 && !view->shared && lit == view->lights[0];
    if (!maps->is_whole)
        return keep_camera_pass(work, view) && draw_sighted_layers(work, view, lit);
    layer *only = &maps->layers[0];
    only->texels = job_allocate(work, &lit->memory, map_bytes(&lit->lamp.settings));
    return only->texels && draw_depths(work, view->scene, &only->fit, NULL, only->texels);
}

bool draw_shadow_maps(job *work, ps_view *view, light *lit) {
    face_set faces = faces_of(view->scene, &lit->lamp.source, lit->beyond_cone);
    cascades slices = {.count = 1};
    if (lit->lamp.settings.fit == PS_FIT_VIEW) {
        if (!keep_camera_pass(work, view))
            return false;
        slices = slice_view(view, &lit->lamp);
        if (!faces.placed)
            roll_to_camera(&faces.at[0], gradient(view->lens.to_view.x));
    }
    int layer_count = faces.count * slices.count;
    shadow_maps *maps = lit->maps = job_allocate(work, &lit->memory, sizeof *maps + layer_count * sizeof(layer));
    if (!maps)
        return false;
    *maps = (shadow_maps){.faces = faces, .slices = slices, .layer_count = layer_count};
    memset(maps->layers, 0, layer_count * sizeof(layer));
    for (int index = 0; index < faces.count; index++)
        maps->forms[index] = forms_of(&view->lens, &faces, &faces.at[index]);
    if (!fit_and_draw(work, view, lit))
        return false;
    for (int index = 0; index < layer_count; index++)
        aim_layer(&maps->layers[index], &view->lens, &maps->forms[index / slices.count]);
    return true;
}

uint16_t *take_whole_map(light *lit) {
    if (!lit->maps || !lit->maps->is_whole)
        return NULL;
    lit->has_shadows = false;
    return arena_take_newest(&lit->memory);
}

ps_status ps_fit_layers(const ps_run *run, const ps_scene *scene, const ps_lamp *lamp, ps_layers *found) {
    if (!lamp_is_valid(lamp) || lamp->settings.technique != PS_MAP || lamp->settings.fit == PS_FIT_VIEW)
        return PS_INVALID;
    face_set faces = faces_of(scene, &lamp->source, false);
    job work;
    job_start(&work, run);
    found->count = faces.count;
    fit_to_scene(&work, scene, &faces, &lamp->settings, found->layers);
    return job_finish(&work);
}

ps_status ps_draw_layer(const ps_run *run, const ps_scene *scene, const ps_layer *layer, uint16_t *depths) {
    if (!layer_is_valid(layer))
        return PS_INVALID;
    job work;
    job_start(&work, run);
    draw_depths(&work, scene, layer, NULL, depths);
    return job_finish(&work);
}
