// Scores a tile's shadows against the exact ones.

// A vector of pixels, with the excess of each tap in their first layer and in the next.
typedef struct {
    vi excess[2][PS_MAX_TAPS];
    vi weight, truth;
    int32_t shares[PS_MAX_TAPS + 1]; // of light, by the number of free taps
} tapped;

// Visits the biases at which one pixel gains light, in rising order. Returns the rank of the last.
INLINE int tally_pixel(tally *sums, const int32_t *ranks, const tapped *pixels, int taps, int lane) {
    int weight = pixels->weight[lane], low = INT32_MAX, high = 0;
    int64_t *gained = sums->light_gained[pixels->truth[lane]];
    if (taps == 1 && !weight) {
        high = ranks[pixels->excess[0][0][lane]];
        gained[high] += PS_ONE;
        return high;
    }
    for (int next = 0; next < (weight ? 2 : 1); next++)
        for (int tap = 0; tap < taps; tap++) {
            int rank = ranks[pixels->excess[next][tap][lane]];
            sums->freed[rank] += 1U << 16 * next;
            sums->touched[rank / 64] |= 1ULL << rank % 64;
            low = least_int(low, rank);
            high = greatest_int(high, rank);
        }
    uint32_t free_taps = 0;
    for (int word = low / 64, before = 0; word <= high / 64; sums->touched[word++] = 0)
        for (uint64_t bits = sums->touched[word]; bits; bits &= bits - 1) {
            int rank = word * 64 + __builtin_ctzll(bits);
            free_taps += sums->freed[rank];
            sums->freed[rank] = 0;
            int lit = (pixels->shares[free_taps & 0xffff] * (BLEND_STEPS - weight) +
                       pixels->shares[free_taps >> 16] * weight) >>
                      BLEND_BITS;
            gained[rank] += lit - before;
            before = lit;
        }
    return high;
}

INLINE vi truth_of(tally *sums, const light *lit, const surface *s, const uint16_t *exact) {
    vm facing = facing_light(lit, s), truly_lit = facing & vi_equal(blocked_at(exact, s->offset), vi_all(0));
    sums->facing += vm_count(facing);
    sums->truly_lit += vm_count(truly_lit);
    return vi_select(truly_lit, vi_all(TRULY_LIT), vi_where(facing, vi_all(TRULY_DARK)));
}

INLINE void tally_biases(tally *sums, const int32_t *ranks, const lookup *look, const surface *s, lookup_kind kind,
                         tapped *pixels) {
    incidence in = incidence_at(look->light, kind.placed, s->point);
    vf cosine = vf3_dot(s->triangles->face, in.to_light);
    vm turned = turned_to_light(s, cosine);
    visit visits[MOST_VISITS], *end = plan_visits(look, s, &in, cosine, turned, kind, visits);
    pixels->weight = vi_all(0);
    for (const visit *next = visits; next < end; next++) {
        make_visit(look, next, box_side(look), (tap_sink){vi_all(0), pixels->excess[next->is_next], false});
        if (next->is_next)
            pixels->weight = vi_select(next->at.active, next->weight, pixels->weight);
    }
    unsigned in_cone = vm_bits(in.in_cone);
    sums->reached += vm_count(turned & in.in_cone);
    FOR_EACH_BIT (lane, vm_bits(turned))
        sums->cleared[tally_pixel(sums, ranks, pixels, look->taps, (int)lane)] += in_cone >> lane & 1;
}

INLINE void tally_setting(tally *sums, const lookup *look, const surface_strip *strip, const uint16_t *exact) {
    strip_light reaching;
    light_strip(look, strip, &reaching);
    sums->reached += count_shadowed(&reaching, strip->count);
    vi on_lit = vi_all(0), on_dark = vi_all(0);
    for (int index = 0; index < strip->count; index++) {
        vi truth = truth_of(sums, look->light, &strip->found[index], exact);
        on_lit += vi_where(vi_equal(truth, vi_all(TRULY_LIT)), reaching.share[index]);
        on_dark += vi_where(vi_equal(truth, vi_all(TRULY_DARK)), reaching.share[index]);
    }
    sums->light_gained[TRULY_LIT][0] += vi_sum(on_lit);
    sums->light_gained[TRULY_DARK][0] += vi_sum(on_dark);
}

static void score_tile(void *context, int tile, worker *self) {
    const scoring *state = context;
    const ps_view *view = state->view;
    if (!is_covered(view, tile))
        return;
    tally sums = state->tallies[self->index];
    lookup look = lookup_of(view, view->lights[0], tile);
    const uint16_t *exact = view->truth->blocked + (size_t)tile * TILE_PIXELS;
    record_store store;
    open_store(&store, view, look.area, self->scratch);
    tapped pixels;
    for (int free_taps = 0; state->ranks && free_taps <= look.taps; free_taps++) {
        pixels.shares[free_taps] = free_taps * PS_ONE / look.taps;
        pixels.excess[0][free_taps % look.taps] = pixels.excess[1][free_taps % look.taps] = vi_all(0);
    }
    for (int row = 0; row * CELL < look.area.height; row++) {
        surface_strip strip;
        find_surfaces(&store, &view->tiles[tile], row, false, &strip);
        if (!state->ranks)
            tally_setting(&sums, &look, &strip, exact);
        for (const surface *s = strip.found; state->ranks && s < strip.found + strip.count; s++) {
            pixels.truth = truth_of(&sums, look.light, s, exact);
            lookup_kind kind = {look.light->placed, look.light->maps->layer_count > 1, false};
            tally_biases(&sums, state->ranks, &look, s, kind, &pixels);
        }
    }
    state->tallies[self->index] = sums;
}
