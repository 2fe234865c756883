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

// The part of the automatic bias that is the same for all taps; docs/arithmetic.md explains each term.
INLINE vf automatic_bias(const lookup *self, const layer *map, const surface *s, vf w, vf per_cosine, vf slope) {
    vf texel_area = map->texel_area * w * w * per_cosine;
    vf roughness =
        texel_area / (texel_area + s->triangles->area * 0.5F); // near 1 where the plane tells little about a texel
    vf texels = (1 + 2 * self->reach) + roughness * (6 + 8 * self->reach);
    vf error = (self->error + self->error_per_z * s->point.z) * map->depth_scale * per_cosine;
    vf flat = vf_min(map->texel_depth * w * texels, vf_all(PS_ONE >> 4)); // or a coarse map would lose whole shadows
    return (2 + self->reach) + slope * (0.25F + 0.25F * roughness) + flat + error;
}

INLINE void probe_layer(const lookup *self, const layer *map, const surface *s, const incidence *in, vf cosine,
                        lookup_kind kind, probe *p) {
    const ps_settings *settings = &self->settings;
    vf3 point = s->point, face = s->triangles->face;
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
    vf across = vf3_along(&map->axes->across, face), along = vf3_along(&map->axes->along, face);
    // The plane's change of depth from one texel to the next.
    vf per_cosine = kind.placed ? w / (cosine * in->distance) : 1 / cosine, steepness = per_cosine * w;
    vf slope_x = across * map->slope_x * steepness, slope_y = along * map->slope_y * steepness;
    vf slope = vf_max(vf_abs(slope_x), vf_abs(slope_y));
    if (self->follows_surface)
        bias = slope * (float)settings->slope_bias;
    if (self->follows_surface && settings->normal_offset > 0) {
        float offset = (float)settings->normal_offset;
        column += across * (64 * offset);
        row += along * (64 * offset);
        depth += vf3_along(&map->axes->ahead, face) * w * (map->texel_depth * offset);
    }
    vi x = fixed(column), y = fixed(row);
    if (kind.automatic) {
        bias += automatic_bias(self, map, s, w, per_cosine, slope);
        p->tilt = fixed((slope_x * to_float(32 - (x & 63)) + slope_y * to_float(32 - (y & 63))) * (1.0F / 64));
        p->tilt_x = fixed(slope_x);
        p->tilt_y = fixed(slope_y);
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

// Returns the end of the visits. They are made later, by when the texels are on their way.
INLINE visit *plan_visits(const lookup *self, const surface *s, const incidence *in, vf cosine, vm asked,
                          lookup_kind kind, visit *out) {
    const shadow_maps *maps = self->light->maps;
    layer_choice choice = kind.layered ? choose_layers(maps, s->point, in) : (layer_choice){vi_all(0), vi_all(0)};
    for (int next = 0; next <= kind.layered; next++, asked &= vi_less(vi_all(0), choice.weight))
        for (vm left = asked, same = asked; vm_any(left);) {
            const layer *map = &maps->layers[kind.layered ? take_equal(choice.first, &left, &same) + next : 0];
            if (map->texels) { // only points that are not finite can choose a layer that the survey left out
                probe_layer(self, map, s, in, cosine, kind, &out->at);
                out->at.active = same;
                locate_boxes(self->settings.resolution, self->settings.pcf, &out->at, &out->corners);
                out->weight = next ? choice.weight : BLEND_STEPS - choice.weight;
                out->texels = map->texels;
                out->surface = s;
                out->is_next = next;
                if (out->corners.is_inside)
                    __builtin_prefetch(map->texels + out->corners.index[LANES - 1] +
                                       self->settings.resolution * (size_t)(self->settings.pcf - 1));
                out++;
            }
            if (!kind.layered)
                break;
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
