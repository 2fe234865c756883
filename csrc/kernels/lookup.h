// From a visible point to the share of a light that reaches it.

// Which layers serve each point: `first`, and with a weight out of BLEND_STEPS the one after it.
typedef struct {
    vi first, weight;
} layer_choice;

INLINE vi cube_face(const face_forms *cube, vf3 to_light) {
    vf down = vf3_along(&cube[1].ahead, to_light), left = vf3_along(&cube[2].ahead, to_light),
       back = vf3_along(&cube[4].ahead, to_light);
    vf zero = vf_all(0);
    vi sideways = vi_select(vf_less(vf_abs(left), vf_abs(back)), vi_count(vi_all(4), vf_less(zero, back)),
                            vi_count(vi_all(2), vf_less(zero, left)));
    return vi_select(vf_less(vf_abs(down), vf_max(vf_abs(left), vf_abs(back))), sideways,
                     vi_count(vi_all(0), vf_less(down, zero)));
}

INLINE layer_choice choose_layers(const shadow_maps *maps, vf3 point, const incidence *in) {
    const face_set *faces = &maps->faces;
    vi place = vi_all(0), side = vi_all(0);
    for (int index = 0; index + 1 < maps->slices.count; index++)
        place +=
            truncated(vf_clamp((point.z - maps->slices.starts[index]) * maps->slices.gains[index], 0, BLEND_STEPS));
    if (faces->count == 1)
        return (layer_choice){place >> BLEND_BITS, place & (BLEND_STEPS - 1)};
    if (has_cube(faces))
        side = cube_face(maps->forms + faces->has_cone, in->to_light);
    if (faces->has_cone)
        side = vi_where(~(in->in_cone & vf_less(in->chord, vf_all(2 - 2 * WIDEST_CONE_COSINE))), side + 1);
    return (layer_choice){side * maps->slices.count + (place >> BLEND_BITS), place & (BLEND_STEPS - 1)};
}

// Constants that each loop over a strip is compiled for.
typedef struct {
    bool placed, layered, automatic;
} lookup_kind;

// One light over one tile.
typedef struct {
    const light *light;
    ps_settings settings;
    tile_area area;
    const uint16_t *blocked;
    int taps;
    bool follows_surface; // by a slope bias or a normal offset
    float reach;
    float error_per_z, error;
} lookup;

INLINE lookup lookup_of(const ps_view *view, const light *lit, int tile) {
    const ps_settings *settings = &lit->lamp.settings;
    return (lookup){
        .light = lit,
        .settings = *settings,
        .area = camera_area(view, tile),
        .blocked = lit->blocked ? lit->blocked + (size_t)tile * TILE_PIXELS : NULL,
        .taps = settings->point_count ? settings->point_count : settings->pcf * settings->pcf,
        .follows_surface = settings->slope_bias > 0 || settings->normal_offset > 0,
        .reach = lit->maps ? (float)filter_reach(settings) : 0,
        .error_per_z = view->lens.error_per_z,
        .error = view->lens.error,
    };
}

INLINE vi fixed(vf a) { return rounded(vf_clamp(a, -0x1p21F, 0x1p21F)); }

// How the receivers' planes lie in a layer. Under a sun it depends on the triangles alone, so it is kept while they
// are.
typedef struct {
    vf across, along; // the normals, in the layer's axes
    vf per_cosine;
    vf slope_x, slope_y; // the change of depth from one texel to the next
    vi tilt_x, tilt_y;
    vf slope, automatic_bias;
    const record *triangles;
    const layer *map;
} slant;

// docs/arithmetic.md explains each term of the automatic bias.
INLINE void find_slant(const lookup *self, const layer *map, const record *triangles, vf w, vf per_cosine,
                       bool automatic, slant *out) {
    out->triangles = triangles;
    out->map = map;
    out->across = vf3_along(&map->axes->across, triangles->face);
    out->along = vf3_along(&map->axes->along, triangles->face);
    out->per_cosine = per_cosine;
    out->slope_x = out->across * map->slope_x * (per_cosine * w);
    out->slope_y = out->along * map->slope_y * (per_cosine * w);
    out->slope = vf_max(vf_abs(out->slope_x), vf_abs(out->slope_y));
    if (!automatic)
        return;
    vf texel_area = map->texel_area * w * w * per_cosine;
    vf roughness = texel_area / (texel_area + triangles->area * 0.5F); // near 1 where a texel spans many triangles
    vf texels = (1 + 2 * self->reach) + roughness * (6 + 8 * self->reach);
    vf flat = vf_min(map->texel_depth * w * texels, vf_all(PS_ONE >> 4)); // or a coarse map would lose whole shadows
    out->automatic_bias = (2 + self->reach) + out->slope * (0.25F + 0.25F * roughness) + flat;
    out->tilt_x = fixed(out->slope_x);
    out->tilt_y = fixed(out->slope_y);
}

INLINE void probe_layer(const lookup *self, const layer *map, const surface *s, const incidence *in, vf cosine,
                        lookup_kind kind, slant *plane, probe *p) {
    const ps_settings *settings = &self->settings;
    vf3 point = s->point;
    vf column = vf3_evaluate(&map->column, point), row = vf3_evaluate(&map->row, point);
    vf depth = vf3_evaluate(&map->depth, point), w = vf_all(1), bias = vf_all(0);
    if (kind.placed) {
        w = vf3_evaluate(&map->w, point);
        vf per_w = 1 / w;
        column *= per_w;
        row *= per_w;
    }
    if (!kind.automatic && !self->follows_surface) {
        p->column = fixed(column);
        p->row = fixed(row);
        p->depth = fixed(depth) - settings->bias;
        return;
    }
    if (kind.placed || plane->triangles != s->triangles || plane->map != map)
        find_slant(self, map, s->triangles, w, kind.placed ? w / (cosine * in->distance) : 1 / cosine, kind.automatic,
                   plane);
    if (self->follows_surface)
        bias = plane->slope * (float)settings->slope_bias;
    if (self->follows_surface && settings->normal_offset > 0) {
        float offset = (float)settings->normal_offset;
        column += plane->across * (64 * offset);
        row += plane->along * (64 * offset);
        depth += vf3_along(&map->axes->ahead, s->triangles->face) * w * (map->texel_depth * offset);
    }
    vi x = fixed(column), y = fixed(row);
    if (kind.automatic) {
        bias +=
            plane->automatic_bias + (self->error + self->error_per_z * point.z) * map->depth_scale * plane->per_cosine;
        p->tilt =
            fixed((plane->slope_x * to_float(32 - (x & 63)) + plane->slope_y * to_float(32 - (y & 63))) * (1.0F / 64));
        p->tilt_x = plane->tilt_x;
        p->tilt_y = plane->tilt_y;
    }
    p->column = x;
    p->row = y;
    p->depth = fixed(depth) - fixed(bias) - (kind.automatic ? 0 : settings->bias);
}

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
    __builtin_prefetch(
        (const void *)((uintptr_t)map->texels + 2 * (out->corners.index[LANES - 1] + (uintptr_t)size * (pcf - 1))));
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
