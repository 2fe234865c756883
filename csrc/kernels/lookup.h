// From a visible point to its place in a layer, and its bias.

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
