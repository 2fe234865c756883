// Finds what each tile of the picture sees of each layer, to fit the layers and to draw no more of them than is read.

typedef struct {
    vf3 low, high;
} vector_range;

// Across and along a face, as tangents for a placed light, and ahead.
INLINE vf3 seen_from(const face_forms *axes, bool placed, vf3 point) {
    vf3 seen = {vf3_along(&axes->across, point), vf3_along(&axes->along, point), vf3_along(&axes->ahead, point)};
    if (!placed)
        return seen;
    vf per_w = 1 / (seen.z + axes->w.w);
    return (vf3){vf_clamp((seen.x + axes->across.w) * per_w, -2, 2), vf_clamp((seen.y + axes->along.w) * per_w, -2, 2),
                 seen.z};
}

INLINE void extend(vector_range *bounds, vf3 seen, vm where) {
    if (vm_bits(where) != ALL_LANES)
        seen = vf3_select(where, seen, (vf3){vf_all(NAN), vf_all(NAN), vf_all(NAN)});
    bounds->low = (vf3){vf_min(seen.x, bounds->low.x), vf_min(seen.y, bounds->low.y), vf_min(seen.z, bounds->low.z)};
    bounds->high =
        (vf3){vf_max(seen.x, bounds->high.x), vf_max(seen.y, bounds->high.y), vf_max(seen.z, bounds->high.z)};
}

INLINE void survey_pixels(const light *lit, bool placed, const tile_buffer *buffer, const tile_rays *rays,
                          const face_forms *const *axes, vector_range *bounds) {
    int latest = 0; // most vectors lie wholly in the layer of the one before
    for (int offset = 0; offset < TILE_PIXELS; offset += LANES) {
        prefetch_next_strip(buffer, offset);
        vm asked = covered_at(buffer, offset);
        if (!vm_any(asked))
            continue;
        vf3 point = point_at(rays, ray_steps(rays, offset), vf_load(buffer->key + offset));
        incidence in = incidence_at(lit, placed, point);
        layer_choice choice = choose_layers(lit->maps, point, &in);
        if (placed && !lit->beyond_cone)
            asked &= in.in_cone;
        if (!vm_any(asked & ~vi_equal((choice.first ^ latest) | choice.weight, vi_all(0)))) {
            extend(&bounds[latest], seen_from(axes[latest], placed, point), asked);
            continue;
        }
        for (vm left = asked, same; vm_any(left);) {
            latest = take_equal(choice.first, &left, &same);
            vf3 seen = seen_from(axes[latest], placed, point);
            vm blending = same & vi_less(vi_all(0), choice.weight);
            extend(&bounds[latest], seen, same);
            if (vm_any(blending))
                extend(&bounds[latest + 1], seen, blending);
        }
    }
}

static void survey_tile(void *context, int tile, worker *self) {
    (void)self;
    const survey *state = context;
    const light *lit = state->light;
    const shadow_maps *maps = lit->maps;
    const tile_buffer *buffer = &state->view->tiles[tile];
    tile_rays rays = rays_of(&state->view->lens, camera_area(state->view, tile));
    vf far = vf_all(INFINITY);
    vector_range bounds[PS_MAX_LAYERS];
    const face_forms *axes[PS_MAX_LAYERS];
    for (int index = 0; index < maps->layer_count; index++) {
        bounds[index] = (vector_range){{far, far, far}, {-far, -far, -far}};
        axes[index] = &maps->forms[index / maps->slices.count];
    }
    if (is_covered(state->view, tile) && lit->placed)
        survey_pixels(lit, true, buffer, &rays, axes, bounds);
    else if (is_covered(state->view, tile))
        survey_pixels(lit, false, buffer, &rays, axes, bounds);
    for (int index = 0; index < maps->layer_count; index++) {
        vf3 low = bounds[index].low, high = bounds[index].high;
        state->sightings[(size_t)tile * maps->layer_count + index] =
            (sighting){{vf_least(low.x), vf_least(low.y), vf_least(low.z)},
                       {vf_greatest(high.x), vf_greatest(high.y), vf_greatest(high.z)}};
    }
}
