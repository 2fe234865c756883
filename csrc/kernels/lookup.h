// From a visible point to its place in a layer, and its bias.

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

// How the receivers' planes lie in a layer.
typedef struct {
    vf across, along; // the normals, in the layer's axes
    vf per_cosine;
    vf slope_x, slope_y; // the change of depth from one texel to the next
    vi tilt_x, tilt_y;
    vf slope, automatic_bias;
} slant;

// docs/arithmetic.md explains each term of the automatic bias.
INLINE void find_slant(const lookup *self, const layer *map, const record *triangles, vf w, vf per_cosine,
                       bool automatic, slant *out) {
    out->across = vf3_along(&map->axes->across, triangles->face);
    out->along = vf3_along(&map->axes->along, triangles->face);
    out->per_cosine = per_cosine;
    out->slope_x = out->across * map->slope_x * (per_cosine * w);
    out->slope_y = out->along * map->slope_y * (per_cosine * w);
    out->slope = vf_max(vf_abs(out->slope_x), vf_abs(out->slope_y));
    if (!automatic)
        return;
    vf texel_area = map->texel_area * w * w * per_cosine;
    vf roughness = texel_area / (texel_area + triangles->area * 0.25F); // near 1 where a texel spans many triangles
    vf texels = (1 + 2 * self->reach) + roughness * (7 + 8 * self->reach);
    vf flat = vf_min(map->texel_depth * w * texels, vf_all(PS_ONE >> 4)); // or a coarse map would lose whole shadows
    out->automatic_bias = (2 + self->reach) + out->slope * (0.1875F + 0.125F * roughness) + flat;
    out->tilt_x = fixed(out->slope_x);
    out->tilt_y = fixed(out->slope_y);
}

INLINE vf w_at(const layer *map, bool placed, vf3 point) { return placed ? vf3_evaluate(&map->w, point) : vf_all(1); }

// Sets a probe's column and row, and its depth less a constant bias. `plane` may be null if there is no normal offset.
INLINE void place_probe(const lookup *self, const layer *map, const surface *s, bool placed, const slant *plane,
                        probe *p) {
    vf3 point = s->point;
    vf w = w_at(map, placed, point), per_w = 1 / w, depth = vf3_evaluate(&map->depth, point);
    vf column = vf3_evaluate(&map->column, point) * per_w, row = vf3_evaluate(&map->row, point) * per_w;
    if (plane) {
        float offset = (float)self->settings.normal_offset;
        column += plane->across * (64 * offset);
        row += plane->along * (64 * offset);
        depth += vf3_along(&map->axes->ahead, s->triangles->face) * w * (map->texel_depth * offset);
    }
    p->column = fixed(column);
    p->row = fixed(row);
    p->depth = fixed(depth) - greatest_int(self->settings.bias, 0);
}

// Applies the bias that depends on the receiver's plane.
INLINE void slant_probe(const lookup *self, const layer *map, const surface *s, bool automatic, const slant *plane,
                        probe *p) {
    vf bias = plane->slope * (float)self->settings.slope_bias;
    if (automatic) {
        bias += plane->automatic_bias +
                (self->error + self->error_per_z * s->point.z) * map->depth_scale * plane->per_cosine;
        vf to_centre = plane->slope_x * to_float(32 - (p->column & 63)) + plane->slope_y * to_float(32 - (p->row & 63));
        p->tilt = fixed(to_centre * (1.0F / 64));
        p->tilt_x = plane->tilt_x;
        p->tilt_y = plane->tilt_y;
    }
    p->depth -= fixed(bias);
}
