// Scores a tile's shadows against the exact ones.

// Sorting a pixel's taps in vectors takes time by their square; past this many, counting them by lane is faster.
enum { MOST_SORTED = 25 };

// A vector of pixels, with the excess of each tap in their first layer and in the next.
typedef struct {
    vi excess[2][PS_MAX_TAPS];
    vi weight, truth;
    vm turned, reached;
    int32_t shares[PS_MAX_TAPS + 1]; // of light, by the number of free taps
} tapped;

// Visits the biases at which one pixel gains light, in rising order. Returns the rank of the last.
INLINE int tally_pixel(tally *sums, const int32_t *ranks, const tapped *pixels, int taps, int lane) {
    int weight = pixels->weight[lane], low = INT32_MAX, high = 0;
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
            sums->changes[rank].light_gained[pixels->truth[lane]] += lit - before;
            before = lit;
        }
    return high;
}

// For pixels that blend no layers: with the taps in order, the nth to come free brings the nth step of light.
INLINE void tally_in_order(const tally *sums, const int32_t *ranks, tapped *pixels, int taps) {
    vi *excess = pixels->excess[0];
    for (int sorted = 1; sorted < taps; sorted++) {
        vi carried = excess[sorted];
        for (int place = 0; place < sorted; place++) {
            vi held = excess[place];
            excess[place] = vi_min(held, carried);
            carried = vi_max(held, carried);
        }
        excess[sorted] = carried;
    }
    vi reached = vi_where(pixels->reached, vi_all(1));
    KEEP_IN_MEMORY(reached);
    change *changes = sums->changes;
    for (int tap = 0; tap < taps; tap++) {
        int64_t step = pixels->shares[tap + 1] - pixels->shares[tap];
        for (int lane = 0; lane < LANES; lane++) {
            change *at = &changes[ranks[((const uint32_t *)&excess[tap])[lane]]];
            at->light_gained[((const uint32_t *)&pixels->truth)[lane]] += step;
            if (tap == taps - 1)
                at->cleared += ((const uint32_t *)&reached)[lane];
        }
    }
}

INLINE vi truth_of(tally *sums, const light *lit, const surface *s, const uint16_t *exact) {
    vm facing = facing_light(lit, s), truly_lit = facing & vi_equal(blocked_at(exact, s->offset), vi_all(0));
    sums->facing += vm_count(facing);
    sums->truly_lit += vm_count(truly_lit);
    return vi_select(truly_lit, vi_all(TRULY_LIT), vi_where(facing, vi_all(TRULY_DARK)));
}

// One vector, whose visits run from `first` to `end`. `pcf` is as for make_visit.
INLINE void tally_visits(tally *sums, const int32_t *ranks, const lookup *look, int pcf, const visit *first,
                         const visit *end, tapped *pixels) {
    int taps = pcf ? pcf * pcf : look->taps;
    bool blends = false;
    pixels->weight = vi_all(0);
    for (const visit *next = first; next < end; next++) {
        make_visit(look, next, pcf, (tap_sink){vi_all(0), pixels->excess[next->is_next], false});
        blends |= next->is_next;
        if (next->is_next)
            pixels->weight = vi_select(next->at.active, next->weight, pixels->weight);
    }
    if (!blends && taps <= MOST_SORTED)
        tally_in_order(sums, ranks, pixels, taps);
    else
        FOR_EACH_BIT (lane, vm_bits(pixels->turned))
            sums->changes[tally_pixel(sums, ranks, pixels, taps, (int)lane)].cleared +=
                vm_bits(pixels->reached) >> lane & 1;
}

INLINE void tally_biases(tally *sums, const int32_t *ranks, const lookup *look, const surface_strip *strip,
                         const uint16_t *exact, int pcf, tapped *pixels) {
    visit visits[QUEUED_VISITS], *ends[STRIP_VECTORS + 1];
    vm turned[STRIP_VECTORS], reached[STRIP_VECTORS];
    for (int planned = 0, done = 0; done < strip->count;) {
        ends[done] = visits;
        for (; planned < strip->count && ends[planned] <= visits + STRIP_VECTORS; planned++) {
            const surface *s = &strip->found[planned];
            incidence in = incidence_at(look->light, look->light->placed, s->point);
            vf cosine = vf3_dot(s->triangles->face, in.to_light);
            turned[planned] = turned_to_light(s, cosine);
            reached[planned] = turned[planned] & in.in_cone;
            ends[planned + 1] = plan_visits(look->light->maps, s, &in, cosine, turned[planned], ends[planned]);
        }
        aim_visits(look, visits, ends[planned]);
        for (; done < planned; done++) {
            pixels->truth = truth_of(sums, look->light, &strip->found[done], exact);
            pixels->turned = turned[done];
            pixels->reached = reached[done];
            sums->reached += vm_count(reached[done]);
            if (vm_any(turned[done]))
                tally_visits(sums, ranks, look, pcf, ends[done], ends[done + 1], pixels);
        }
    }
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
    sums->changes->light_gained[TRULY_LIT] += vi_sum(on_lit);
    sums->changes->light_gained[TRULY_DARK] += vi_sum(on_dark);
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
        else if (box_side(&look) == 1)
            tally_biases(&sums, state->ranks, &look, &strip, exact, 1, &pixels);
        else
            tally_biases(&sums, state->ranks, &look, &strip, exact, box_side(&look), &pixels);
    }
    state->tallies[self->index] = sums;
}
