#include "light.h"

#include "fit.h"
#include "shadow_maps.h"

static bool is_texels(double value) { return value >= 0 && value <= PS_MAX_TEXELS; }

static bool map_is_valid(const ps_settings *map, int kind) {
    bool valid = within(map->resolution, PS_MIN_RESOLUTION, PS_MAX_SIZE) &&
                 within(map->fit, PS_FIT_VIEW, kind == PS_DIRECTIONAL ? PS_FIT_BOX : PS_FIT_SCENE) &&
                 (map->cascades == PS_AUTO || within(map->cascades, 1, PS_MAX_CASCADES)) &&
                 within(map->cull, PS_CULL_NONE, PS_CULL_FRONT) && within(map->bias, PS_AUTO, PS_ONE) &&
                 within(map->pcf, 1, PS_MAX_PCF) && map->pcf % 2 && is_texels(map->slope_bias) &&
                 is_texels(map->normal_offset) && is_texels(map->radius) && within(map->point_count, 0, PS_MAX_TAPS);
    for (int tap = 0; valid && tap < map->point_count; tap++)
        valid = dot(map->points[tap], map->points[tap]) <= 1.001;
    return valid;
}

bool lamp_is_valid(const ps_lamp *lamp) {
    const ps_settings *settings = &lamp->settings;
    for (int channel = 0; channel < 3; channel++)
        if (!within(lamp->source.brightness[channel], 0, PS_MAX_BRIGHTNESS))
            return false;
    return within(lamp->source.kind, PS_DIRECTIONAL, PS_POINT) && within(settings->technique, PS_NONE, PS_PLANAR) &&
           within(settings->strength, 0, PS_ONE) &&
           (settings->technique != PS_MAP || map_is_valid(settings, lamp->source.kind)) &&
           (settings->technique != PS_TRACED || within(settings->point_count, 1, PS_MAX_SAMPLES));
}

static bool same_vector(vec3 a, vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool same_shadows(const ps_lamp *first, const ps_lamp *second) {
    const ps_source *s = &first->source, *t = &second->source;
    const ps_settings *a = &first->settings, *b = &second->settings;
    if (s->kind != t->kind || !same_vector(s->vector, t->vector) || !same_vector(s->axis, t->axis) ||
        s->tan_outer != t->tan_outer || s->cos_outer != t->cos_outer || a->technique != b->technique ||
        !same_vector(a->anchor, b->anchor) || !same_vector(a->span, b->span))
        return false;
    if (a->technique == PS_MAP)
        return a->resolution == b->resolution && a->fit == b->fit && a->cascades == b->cascades && a->cull == b->cull &&
               apron_of(a) == apron_of(b);
    return a->technique != PS_TRACED || (a->radius == 0 && b->radius == 0 && a->point_count == b->point_count);
}

static void narrow(float narrowed[3], vec3 wide) {
    narrowed[0] = (float)wide.x;
    narrowed[1] = (float)wide.y;
    narrowed[2] = (float)wide.z;
}

static void aim_light(light *self, const ps_view *view) {
    const ps_source *source = &self->lamp.source;
    const affine *to_view = &view->lens.to_view;
    vec3 vector = light_vector(view->scene, source);
    double outer = 2 - 2 * source->cos_outer, inner = 2 - 2 * source->cos_inner;
    double falloff = source->falloff * view->scene->extent.unit;
    self->placed = source->kind != PS_DIRECTIONAL;
    self->spot = source->kind == PS_SPOT;
    narrow(self->vector, self->placed ? moved(to_view, vector) : turned(to_view, vector));
    narrow(self->axis, turned(to_view, source->axis));
    self->outer_chord = (float)outer;
    self->cone_gain = (float)(1 / greatest(outer - inner, 0x1p-60));
    self->per_falloff_squared = falloff > 0 ? (float)(1 / (falloff * falloff)) : 0;
}

static bool find_shadows(job *work, ps_view *view, light *self) {
    int technique = self->lamp.settings.technique;
    if (technique == PS_NONE)
        return true;
    if (technique == PS_MAP)
        return draw_shadow_maps(work, view, self);
    self->samples = technique == PS_TRACED ? self->lamp.settings.point_count : 1;
    self->blocked = job_allocate(work, &self->memory, sizeof *self->blocked * TILE_PIXELS * view->tile_count);
    return self->blocked && keep_camera_pass(work, view) &&
           (technique == PS_TRACED   ? trace_shadows
            : technique == PS_VOLUME ? count_volumes
                                     : project_shadows)(work, view, self);
}

bool prepare_light(job *work, ps_view *view, const ps_lamp *lamp, bool beyond_cone, light **slot) {
    light *self = *slot;
    if (!self) {
        if (!(self = *slot = ps_allocate(sizeof *self)))
            return job_fail(work, PS_NO_MEMORY);
        *self = (light){.has_shadows = false};
    }
    beyond_cone |= lamp->source.kind != PS_SPOT || lamp->source.cos_outer < WIDEST_CONE_COSINE;
    bool kept =
        view->shared && self->has_shadows && self->beyond_cone == beyond_cone && same_shadows(&self->lamp, lamp);
    self->lamp = *lamp;
    self->beyond_cone = beyond_cone;
    aim_light(self, view);
    if (!kept) {
        arena_release(&self->memory);
        self->maps = NULL;
        self->blocked = NULL;
        self->has_shadows = find_shadows(work, view, self);
    }
    return self->has_shadows;
}

void destroy_light(light *self) {
    if (self)
        arena_release(&self->memory);
    ps_release(self);
}
