// Splits each vector's lookups by layer, and runs their filters.

// The lanes of one vector that read one layer.
typedef struct {
    probe at;
    box_corners corners;
    vi weight; // out of BLEND_STEPS
    const uint16_t *texels;
    const surface *surface;
    bool is_next; // whether it is the second layer of a blend
} visit;

enum { MOST_VISITS = 2 * LANES }; // from one vector

// The visits of a strip are planned first and made later, by when their texels are on the way.
typedef struct {
    visit planned[STRIP_VECTORS + MOST_VISITS];
    slant planes[2]; // the latest in a first layer, and in a next
} visit_plan;

INLINE visit *begin_plan(visit_plan *plan) {
    plan->planes[0].triangles = plan->planes[1].triangles = NULL;
    return plan->planned;
}

INLINE visit *plan_visit(const lookup *self, const layer *map, const surface *s, vm lanes, vi weight, bool is_next,
                         visit *out) {
    int size = self->settings.resolution, pcf = self->settings.pcf;
    out->at.active = lanes;
    locate_boxes(size, pcf, &out->at, &out->corners);
    out->weight = weight;
    out->texels = map->texels;
    out->surface = s;
    out->is_next = is_next;
    // An address past the map does no harm here.
    uintptr_t last_row = (uintptr_t)map->texels + 2 * (out->corners.index[LANES - 1] + (uintptr_t)size * (pcf - 1));
    __builtin_prefetch((const void *)last_row); // NOLINT(performance-no-int-to-ptr)
    return out + (map->texels != NULL); // only points that are not finite can choose a layer that the survey left out
}

// Adds to the visits that end at `out`, and returns their new end.
INLINE visit *plan_visits(const lookup *self, const surface *s, const incidence *in, vf cosine, vm asked,
                          lookup_kind kind, visit_plan *plan, visit *out) {
    const shadow_maps *maps = self->light->maps;
    if (!kind.layered) {
        probe_layer(self, maps->layers, s, in, cosine, kind, plan->planes, &out->at);
        return plan_visit(self, maps->layers, s, asked, vi_all(BLEND_STEPS), false, out);
    }
    layer_choice choice = choose_layers(maps, s->point, in);
    for (int next = 0; next < 2; next++, asked &= vi_less(vi_all(0), choice.weight))
        for (vm left = asked, same; vm_any(left);) {
            const layer *map = &maps->layers[take_equal(choice.first, &left, &same) + next];
            probe_layer(self, map, s, in, cosine, kind, &plan->planes[next], &out->at);
            out = plan_visit(self, map, s, same, next ? choice.weight : BLEND_STEPS - choice.weight, next, out);
        }
    return out;
}

// `pcf` is that of the settings, or 0 for a disk.
INLINE vi make_visit(const lookup *self, const visit *to, int pcf, tap_sink sink) {
    const ps_settings *settings = &self->settings;
    if (pcf) {
        box_taps(to->texels, settings->resolution, pcf, &to->at, &to->corners, &sink);
    } else {
        int offset = to->surface->offset;
        vf2 turn = pixel_rotation(truncated(columns_at(offset)) + self->area.x,
                                  truncated(rows_at(offset)) + self->area.y, settings->seed);
        disk_taps(to->texels, settings, turn, &to->at, &sink);
    }
    return sink.occluded;
}

INLINE int box_side(const lookup *self) { return self->settings.point_count ? 0 : self->settings.pcf; }
