#include "view.h"

#include "kernels.h"
#include "light.h"

#define FOUR(step, first, unit)                                                                                        \
    step(first), step((first) + (unit)), step((first) + 2 * (unit)), step((first) + 3 * (unit))
#define SIXTEEN(cell) FOUR(cell, 0, 4), FOUR(cell, 16, 4), FOUR(cell, 32, 4), FOUR(cell, 48, 4)
#define RISING(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SAME(n) (n), (n), (n), (n)
#define COLUMNS(n)                                                                                                     \
    { RISING(n), RISING(n), RISING(n), RISING(n) }
#define ROWS(n)                                                                                                        \
    { SAME(n), SAME((n) + 1), SAME((n) + 2), SAME((n) + 3) }

_Alignas(64) const float CELL_COLUMNS[CELLS_ACROSS][CELL_PIXELS] = {SIXTEEN(COLUMNS)};
_Alignas(64) const float CELL_ROWS[CELLS_ACROSS][CELL_PIXELS] = {SIXTEEN(ROWS)};

ps_status ps_view_create(const ps_scene *scene, const ps_camera *camera, bool shared, ps_view **created) {
    *created = NULL;
    if (!camera_is_valid(camera))
        return PS_INVALID;
    ps_view *view = *created = ps_allocate(sizeof *view);
    if (!view)
        return PS_NO_MEMORY;
    *view = (ps_view){.scene = scene,
                      .lens = lens_of(scene, camera),
                      .shared = shared,
                      .tile_count = tile_count(camera->width, camera->height)};
    view->pass = raster_pass(&scene->list, view->lens.projection, camera->width, camera->height, view->lens.far_key);
    return PS_OK;
}

void ps_view_destroy(ps_view *view) {
    if (!view)
        return;
    for (int index = 0; index < PS_MAX_LIGHTS; index++)
        destroy_light(view->lights[index]);
    destroy_light(view->truth);
    arena_release(&view->memory);
    ps_release(view);
}

// A step that fails leaves nothing behind, so that the next call starts afresh.
static bool forget_camera_pass(ps_view *view) {
    view->has_pass = false;
    view->tiles = NULL;
    arena_release(&view->memory);
    return false;
}

bool build_camera_pass(job *work, ps_view *view) {
    view->has_pass = view->has_pass || build_pass(work, &view->memory, &view->pass);
    return view->has_pass || forget_camera_pass(view);
}

bool keep_camera_pass(job *work, ps_view *view) {
    if (view->tiles)
        return true;
    view->tiles = job_allocate(work, &view->memory, view->tile_count * sizeof *view->tiles);
    view->keys = job_allocate(work, &view->memory, view->tile_count * sizeof *view->keys);
    bool drawn = view->tiles && view->keys && build_camera_pass(work, view) &&
                 job_run(work, view->tile_count, work->kernels->draw_camera_tile, view, 0);
    return drawn || forget_camera_pass(view);
}
