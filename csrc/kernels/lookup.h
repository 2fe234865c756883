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

// One light over one tile.
typedef struct {
    const light *light;
    ps_settings settings;
    tile_area area;
    const uint16_t *blocked;
    int taps;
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
        .reach = lit->maps ? (float)filter_reach(settings) : 0,
        .error_per_z = view->lens.error_per_z,
        .error = view->lens.error,
    };
}

INLINE vi fixed(vf a) { return rounded(vf_clamp(a, -0x1p21F, 0x1p21F)); }

// The part of the automatic bias that is the same for all taps; docs/arithmetic.md explains each term.
INLINE vf automatic_bias(const lookup *self, const layer *map, const surface *s, vf w, vf per_cosine, vf slope) {
    vf texel_area = map->texel_area * w * w * per_cosine;
    vf roughness = texel_area / (texel_area + s->area * 0.5F); // near 1 where the plane tells little about a texel
    vf texels = (1 + 2 * self->reach) + roughness * (6 + 8 * self->reach);
    vf error = (self->error + self->error_per_z * s->point.z) * map->depth_scale * per_cosine;
    vf flat = vf_min(map->texel_depth * w * texels, vf_all(PS_ONE >> 4)); // or a coarse map would lose whole shadows
    return (2 + self->reach) + slope * (0.25F + 0.25F * roughness) + flat + error;
}

INLINE probe probe_layer(const lookup *self, const layer *map, const surface *s, const incidence *in, vf cosine,
                         vm active, bool automatic) {
    const ps_settings *settings = &self->settings;
    vf column = vf3_evaluate(&map->column, s->point), row = vf3_evaluate(&map->row, s->point);
    vf depth = vf3_evaluate(&map->depth, s->point), w = vf_all(1);
    if (map->fit.perspective) {
        w = vf3_evaluate(&map->w, s->point);
        vf per_w = 1 / w;
        column *= per_w;
        row *= per_w;
    }
    probe p = {.active = active};
    if (!automatic && settings->slope_bias == 0 && settings->normal_offset == 0) {
        p.column = fixed(column);
        p.row = fixed(row);
        p.depth = fixed(depth) - settings->bias;
        return p;
    }
    vf across = vf3_along(&map->axes->across, s->face), along = vf3_along(&map->axes->along, s->face);
    if (settings->normal_offset > 0) {
        float offset = (float)settings->normal_offset;
        column += across * (64 * offset);
        row += along * (64 * offset);
        depth += vf3_along(&map->axes->ahead, s->face) * w * (map->texel_depth * offset);
    }
    p.column = fixed(column);
    p.row = fixed(row);
    // The plane's change of depth from one texel to the next.
    vf per_cosine = map->fit.perspective ? w / (cosine * in->distance) : 1 / cosine, steepness = per_cosine * w;
    vf slope_x = across * map->slope_x * steepness, slope_y = along * map->slope_y * steepness;
    vf slope = vf_max(vf_abs(slope_x), vf_abs(slope_y)), bias = slope * (float)settings->slope_bias;
    if (automatic) {
        bias += automatic_bias(self, map, s, w, per_cosine, slope);
        p.tilt =
            fixed((slope_x * to_float(32 - (p.column & 63)) + slope_y * to_float(32 - (p.row & 63))) * (1.0F / 64));
        p.tilt_x = fixed(slope_x);
        p.tilt_y = fixed(slope_y);
    }
    p.depth = fixed(depth) - fixed(bias) - (automatic ? 0 : settings->bias);
    return p;
}

INLINE vi filter_layer(const lookup *self, const layer *map, const surface *s, const probe *p, tap_sink sink) {
    const ps_settings *settings = &self->settings;
    if (settings->point_count) {
        vf2 turn =
            pixel_rotation(columns_at(s->offset) + self->area.x, rows_at(s->offset) + self->area.y, settings->seed);
        disk_taps(map->texels, settings, turn, p, &sink);
    } else if (settings->pcf == 1) {
        box_taps(map->texels, settings->resolution, 1, p, &sink);
    } else if (settings->pcf == 3) {
        box_taps(map->texels, settings->resolution, 3, p, &sink);
    } else {
        box_taps(map->texels, settings->resolution, settings->pcf, p, &sink);
    }
    return sink.occluded;
}

// The occluded taps of each `asked` lane in its own layer.
INLINE vi occluded_taps(const lookup *self, const surface *s, const incidence *in, vf cosine, vi layers, vm asked,
                        tap_sink sink) {
    vi occluded = vi_all(0);
    for (vm same; vm_any(asked);) {
        const layer *map = &self->light->maps->layers[take_equal(layers, &asked, &same)];
        if (!map->texels) // only points that are not finite can choose a layer that the survey left out
            continue;
        probe p = probe_layer(self, map, s, in, cosine, same, sink.tilted);
        occluded = vi_select(same, filter_layer(self, map, s, &p, sink), occluded);
    }
    return occluded;
}

// (total - hidden) * 65536 / total, rounded down. Floats get it right up to 256, and never too low.
INLINE vi lit_share(vi hidden, int total) {
    vi scaled = (total - hidden) << 16;
    if (total == 1)
        return scaled;
    vi share = truncated(to_float(scaled) / (float)total);
    return total > 256 ? share - vi_where(vi_less(scaled, share * total), vi_all(1)) : share;
}

INLINE vi mapped_light(const lookup *self, const surface *s, const incidence *in, vf cosine, vm asked, bool automatic) {
    layer_choice choice = choose_layers(self->light->maps, s->point, in);
    vi lit = vi_all(0);
    for (int next = 0; next < 2 && vm_any(asked); next++) {
        vi occluded =
            occluded_taps(self, s, in, cosine, choice.first + next, asked, (tap_sink){vi_all(0), NULL, automatic});
        vi share = lit_share(occluded, self->taps);
        lit = next ? (lit * (BLEND_STEPS - choice.weight) + share * choice.weight) >> BLEND_BITS : share;
        asked &= vi_less(vi_all(0), choice.weight);
    }
    return lit;
}

INLINE vi blocked_at(const uint16_t *blocked, int offset) { return load_shorts((const int16_t *)blocked + offset); }

// In Q16, and 0 in the lanes that are not `asked`.
INLINE vi light_reaching(const lookup *self, const surface *s, const incidence *in, vf cosine, vm asked) {
    vi lit = vi_all(PS_ONE);
    if (self->blocked)
        lit = lit_share(blocked_at(self->blocked, s->offset), self->light->samples);
    else if (self->light->maps && self->settings.bias == PS_AUTO)
        lit = mapped_light(self, s, in, cosine, asked, true);
    else if (self->light->maps)
        lit = mapped_light(self, s, in, cosine, asked, false);
    return vi_where(asked, lit);
}
