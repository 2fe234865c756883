// Finds what each tile of the picture sees of each layer, to fit the layers and to draw no more of them than is read.

typedef struct {
    vf3 low, high;
} vector_range;

INLINE void extend(vector_range *bounds, const face_forms *axes, bool placed, vf3 point, vm where) {
    vf3 seen = {vf3_evaluate(&axes->across, point), vf3_evaluate(&axes->along, point), vf3_along(&axes->ahead, point)};
    if (placed) {
        vf per_w = 1 / (seen.z + axes->w.w);
        seen.x = vf_clamp(seen.x * per_w, -2, 2);
        seen.y = vf_clamp(seen.y * per_w, -2, 2);
    }
    seen = vf3_select(where, seen, (vf3){vf_all(NAN), vf_all(NAN), vf_all(NAN)});
    bounds->low = (vf3){vf_min(seen.x, bounds->low.x), vf_min(seen.y, bounds->low.y), vf_min(seen.z, bounds->low.z)};
    bounds->high =
        (vf3){vf_max(seen.x, bounds->high.x), vf_max(seen.y, bounds->high.y), vf_max(seen.z, bounds->high.z)};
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
    for (int offset = 0, end = is_covered(state->view, tile) ? TILE_PIXELS : 0; offset < end; offset += LANES) {
        vm asked = covered_at(buffer, offset);
        if (!vm_any(asked))
            continue;
        vf3 point = point_at(&rays, ray_steps(&rays, offset), vf_load(buffer->key + offset));
        incidence in = incidence_at(lit, lit->placed, point);
        layer_choice choice = choose_layers(maps, point, &in);
        if (!lit->beyond_cone)
            asked &= in.in_cone;
        for (int next = 0; next < 2; next++, asked &= vi_less(vi_all(0), choice.weight))
            for (vm left = asked, same; vm_any(left);) {
                int index = take_equal(choice.first, &left, &same) + next;
                extend(&bounds[index], axes[index], lit->placed, point, same);
            }
    }
    for (int index = 0; index < maps->layer_count; index++) {
        vf3 low = bounds[index].low, high = bounds[index].high;
        state->sightings[(size_t)tile * maps->layer_count + index] =
            (sighting){{vf_least(low.x), vf_least(low.y), vf_least(low.z)},
                       {vf_greatest(high.x), vf_greatest(high.y), vf_greatest(high.z)}};
    }
}
