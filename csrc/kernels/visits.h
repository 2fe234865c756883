// Splits each vector's lookups by layer, and runs their filters.

// The lanes of one vector that read one layer.
typedef struct {
    probe at;
    box_corners corners;
    vi weight;       // out of BLEND_STEPS
    vf light_height; // above the receivers' planes; for a sun, the cosine
    const layer *map;
    const surface *surface;
    const slant *plane;
    bool is_next; // whether it is the second layer of a blend
} visit;

// Visits go through each step together: short loops keep more in flight, and their texels are on the way meanwhile.
// A queue that holds over STRIP_VECTORS must be emptied, since one vector can add 2 * LANES.
enum { QUEUED_VISITS = STRIP_VECTORS + 2 * LANES };

INLINE visit *add_visit(const layer *map, const surface *s, vf light_height, vm lanes, vi weight, bool is_next,
                        visit *out) {
    out->at.active = lanes;
    out->weight = weight;
    out->light_height = light_height;
    out->map = map;
    out->surface = s;
    out->is_next = is_next;
    return out + (map->texels != NULL); // only points that are not finite can choose a layer that the survey left out
}

// Adds to the visits that end at `out`, and returns their new end.
INLINE visit *plan_visits(const shadow_maps *maps, const surface *s, const incidence *in, vf cosine, vm asked,
                          visit *out) {
    vf height = cosine * in->distance;
    if (maps->layer_count == 1)
        return vm_any(asked) ? add_visit(maps->layers, s, height, asked, vi_all(BLEND_STEPS), false, out) : out;
    layer_choice choice = choose_layers(maps, s->point, in);
    for (int next = 0; next < 2; next++, asked &= vi_less(vi_all(0), choice.weight))
        for (vm left = asked, same; vm_any(left);) {
            const layer *map = &maps->layers[take_equal(choice.first, &left, &same) + next];
            out = add_visit(map, s, height, same, next ? choice.weight : BLEND_STEPS - choice.weight, next, out);
        }
    return out;
}

// Under a sun a slant depends on the triangles and the layer alone, so neighbours mostly share one.
INLINE void find_slants(const lookup *self, visit *first, const visit *end, bool placed, bool automatic, slant *room) {
    const visit *latest[2] = {NULL, NULL};
    for (visit *v = first; v < end; v++) {
        const visit *like = latest[v->is_next];
        if (!placed && like && like->map == v->map && like->surface->triangles == v->surface->triangles) {
            v->plane = like->plane;
            continue;
        }
        vf w = w_at(v->map, placed, v->surface->point);
        find_slant(self, v->map, v->surface->triangles, w, w / v->light_height, automatic, room);
        v->plane = room++;
        latest[v->is_next] = v;
    }
}

INLINE void aim_visits_as(const lookup *self, visit *first, const visit *end, bool placed, bool automatic) {
    slant slants[QUEUED_VISITS];
    bool slanted = automatic || self->follows_surface, offset = self->settings.normal_offset > 0;
    if (slanted)
        find_slants(self, first, end, placed, automatic, slants);
    for (visit *v = first; v < end; v++)
        place_probe(self, v->map, v->surface, placed, offset ? v->plane : NULL, &v->at);
    int size = self->settings.resolution, pcf = self->settings.pcf;
    for (visit *v = first; v < end; v++) {
        if (slanted)
            slant_probe(self, v->map, v->surface, automatic, v->plane, &v->at);
        locate_boxes(size, pcf, &v->at, &v->corners);
        // An address past the map does no harm here.
        uintptr_t last_row =
            (uintptr_t)v->map->texels + 2 * (v->corners.index[LANES - 1] + (uintptr_t)size * (pcf - 1));
        __builtin_prefetch((const void *)last_row); // NOLINT(performance-no-int-to-ptr)
    }
}

static __attribute__((noinline)) void aim_visits(const lookup *self, visit *first, const visit *end) {
    bool automatic = self->settings.bias == PS_AUTO;
    if (self->light->placed && automatic)
        aim_visits_as(self, first, end, true, true);
    else if (self->light->placed)
        aim_visits_as(self, first, end, true, false);
    else if (automatic)
        aim_visits_as(self, first, end, false, true);
    else
        aim_visits_as(self, first, end, false, false);
}

// `pcf` is that of the settings, or 0 for a disk.
INLINE vi make_visit(const lookup *self, const visit *to, int pcf, tap_sink sink) {
    const ps_settings *settings = &self->settings;
    if (pcf) {
        box_taps(to->map->texels, settings->resolution, pcf, &to->at, &to->corners, &sink);
    } else {
        int offset = to->surface->offset;
        vf2 turn = pixel_rotation(truncated(columns_at(offset)) + self->area.x,
                                  truncated(rows_at(offset)) + self->area.y, settings->seed);
        disk_taps(to->map->texels, settings, turn, &to->at, &sink);
    }
    return sink.occluded;
}

INLINE int box_side(const lookup *self) { return self->settings.point_count ? 0 : self->settings.pcf; }
